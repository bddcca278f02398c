use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;
use superstep_engine::{Answer, Command, Ending, Event, Interrupt, Kind, Opening};
use superstep_runtime::{Caller, Code, Interest, NewRun, Resume, Runtime, Settings, Target};
use superstep_store::Location;
use superstep_workflow::format::{Action, Node};
use superstep_workflow::value::from_json;
use superstep_workflow::{Map, Value};

use crate::files::Files;
use crate::settings::{Outbound, Storage, new_secret_key, settings};

#[derive(Args)]
#[command(
    after_help = "Questions are asked on the terminal. An answer is text; `true`, `false` and objects are read as JSON.\n\
                  The run uses the stored connections, if there is a database, and leaves nothing in it."
)]
pub struct Run {
    /// A YAML or JSON file; its sub-workflows are looked for in its folder
    file: PathBuf,
    /// The run's input, as a JSON object
    #[arg(long, default_value = "{}", value_name = "JSON", value_parser = object)]
    input: Map,
    /// The run's context, as a JSON object
    #[arg(long, default_value = "{}", value_name = "JSON", value_parser = object)]
    context: Map,
    #[command(flatten)]
    outbound: Outbound,
    #[command(flatten)]
    storage: Storage,
}

fn object(json: &str) -> Result<Map, String> {
    from_json(json.as_bytes()).map_err(|error| error.to_string())
}

fn uses_connection(node: &Node) -> bool {
    match &node.action {
        Action::Http(http) => http.connection.is_some(),
        other => matches!(other, Action::Llm(_) | Action::Agent(_) | Action::Mcp(_) | Action::Email(_)),
    }
}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        let files = Files::read(&[self.file])?.with_subworkflows();
        let Some(workflows) = files.check() else { return Ok(ExitCode::FAILURE) };
        let settings = Settings { allow_hosts: self.outbound.hosts(), ..settings(Location::Memory, new_secret_key()) };
        let runtime = Runtime::open(settings).await?;
        if self.storage.exists() && workflows.iter().any(|workflow| workflow.all_nodes().any(uses_connection)) {
            runtime.copy_connections(&*self.storage.open().await?).await?;
        }
        runtime.import(&files.by_id(&workflows)).await?;

        let thread = Target::CreateIfMissing(uuid::Uuid::new_v4());
        let new = |opening| NewRun::new(workflows[0].id.clone(), thread, opening);
        let mut last = finish(&runtime, NewRun { context: self.context, ..new(Opening::Input(self.input)) }).await?;
        while let Kind::RunEnded(Ending::Paused(open)) = &last.kind {
            let resume = Some(Resume::ById(vec![(open[0].id.clone(), ask(&open[0])?)]));
            match finish(&runtime, NewRun { resume, ..new(Opening::Command(Command::default())) }).await {
                Err(refusal) if refusal.code == Code::ValidationError => eprintln!("{refusal}"),
                answered => last = answered?,
            }
        }
        if let Kind::RunEnded(Ending::Failed(failure)) = &last.kind {
            bail!("{failure}");
        }
        println!("{:#}", Value::from(superstep_server::output_of(&last)).to_json());
        Ok(ExitCode::SUCCESS)
    }
}

async fn finish(runtime: &Arc<Runtime>, run: NewRun) -> superstep_runtime::Result<Event> {
    let (_, mut feed) = runtime.start_and_follow(&Arc::new(Caller::at_terminal()), run, Interest::Ending).await?;
    loop {
        if let Some(last) = feed.ending().await? {
            return Ok(last);
        }
    }
}

fn ask(Interrupt { value, .. }: &Interrupt) -> Result<Answer> {
    eprintln!("{}", value["question"].as_str().unwrap_or("May these tools run?"));
    for key in ["details", "choices", "form", "action_requests"].into_iter().filter(|key| !value[key].is_null()) {
        eprintln!("  {key}: {}", value[key].to_text());
    }
    eprint!("> ");
    std::io::stderr().flush()?;
    let line = std::io::stdin().lock().lines().next().context("a question is open, and standard input has ended")??;
    let structured = from_json(line.as_bytes()).ok().filter(|json| matches!(json, Value::Bool(_) | Value::Map(_)));
    Ok(Answer { value: structured.unwrap_or_else(|| line.into()), ..Answer::default() })
}
