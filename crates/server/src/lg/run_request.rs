//! The body that creates a run.

use std::time::Duration;

use serde::Deserialize;
use superstep_engine::{Answer, Argument, Breakpoints, CheckpointId, Command, Opening, Options, Task};
use superstep_runtime::{Caller, NewRun, Resume, RunSettings, StreamSettings, Target};
use superstep_workflow::format::MultitaskStrategy;
use superstep_workflow::{Text, Value, map};
use utoipa::ToSchema;
use uuid::Uuid;

use super::state::{CheckpointAddress, fields_of};
use super::stream::Modes;
use crate::App;
use crate::error::{ApiError, Result};
use crate::json::Object;

const HIGHEST_RECURSION_LIMIT: i64 = 1_000_000;
const LONGEST_DELAY_SECONDS: f64 = 10.0 * 365.0 * 86_400.0;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RunRequest {
    /// An assistant's id, or a workflow's.
    pub(super) assistant_id: String,
    /// Only in a batch.
    pub(super) thread_id: Option<Uuid>,
    pub(super) input: Option<Object>,
    pub(super) command: Option<RunCommand>,
    pub(super) config: Option<Object>,
    pub(super) context: Option<Object>,
    pub(super) metadata: Option<Object>,
    pub(super) checkpoint: Option<CheckpointAddress>,
    pub(super) checkpoint_id: Option<Uuid>,
    /// A mode or a list of them.
    pub(super) stream_mode: Option<Value>,
    pub(super) stream_subgraphs: Option<bool>,
    pub(super) stream_resumable: Option<bool>,
    /// A list of nodes, or `*`.
    pub(super) interrupt_before: Option<Value>,
    pub(super) interrupt_after: Option<Value>,
    #[schema(value_type = Option<String>)]
    pub(super) multitask_strategy: Option<MultitaskStrategy>,
    pub(super) if_not_exists: Option<IfNotExists>,
    pub(super) on_disconnect: Option<OnDisconnect>,
    pub(super) on_completion: Option<OnCompletion>,
    pub(super) after_seconds: Option<f64>,
    pub(super) webhook: Option<String>,
    pub(super) durability: Option<Durability>,
    pub(super) checkpoint_during: Option<bool>,
    pub(super) strict_resume: Option<bool>,
    /// Not supported.
    pub(super) feedback_keys: Option<Vec<String>>,
    /// Not supported.
    pub(super) langsmith_tracer: Option<Object>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RunCommand {
    /// An answer, or answers by interrupt id.
    pub(super) resume: Option<Value>,
    pub(super) update: Option<Value>,
    /// A node, a `Send`, or a list of those.
    pub(super) goto: Option<Value>,
    /// LangGraph.js names the class of a command that it sends.
    #[serde(rename = "lg_name")]
    pub(super) _class: Option<String>,
}

macro_rules! choices {
    ($($name:ident { $($choice:ident),+ })*) => {$(
        #[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($choice),+ }
    )*};
}

choices! {
    IfNotExists { Create, Reject }
    OnDisconnect { Cancel, Continue }
    OnCompletion { Delete, Keep }
    Durability { Sync, Async, Exit }
}

/// What is read of a LangChain config. Its other keys, such as `tags`, only label traces.
pub(super) struct Config {
    pub(super) configurable: Object,
    recursion_limit: Option<i64>,
    max_concurrency: Option<i64>,
}

impl Config {
    pub(super) fn read(config: &Object) -> Result<Self> {
        let count = |key: &str, highest: i64| match (&config[key], config[key].as_i64()) {
            (Value::Null, _) => Ok(None),
            (_, Some(count)) if (1..=highest).contains(&count) => Ok(Some(count)),
            _ => Err(ApiError::invalid(format!("`config.{key}` must be a whole number from 1 to {highest}"))),
        };
        let configurable = match &config["configurable"] {
            Value::Null => Object::default(),
            given => {
                given.as_map().cloned().ok_or_else(|| ApiError::invalid("`config.configurable` must be an object"))?
            }
        };
        let (recursion_limit, max_concurrency) =
            (count("recursion_limit", HIGHEST_RECURSION_LIMIT)?, count("max_concurrency", 1000)?);
        Ok(Self { configurable, recursion_limit, max_concurrency })
    }
}

/// One text or a list of them.
fn texts(key: &str, given: Option<Value>) -> Result<Vec<Text>> {
    let texts = match given.unwrap_or_default() {
        Value::Null => Some(Vec::new()),
        Value::Text(text) => Some(vec![text]),
        Value::List(items) => items.iter().map(|item| item.as_str().map(Text::from)).collect(),
        _ => None,
    };
    texts.ok_or_else(|| ApiError::invalid(format!("`{key}` must be a text or a list of texts")))
}

/// An object whose keys are all interrupt ids holds an answer for each.
fn resume_of(resume: Value) -> Resume {
    let is_id = |key: &Text| key.len() == 32 && key.bytes().all(|digit| digit.is_ascii_hexdigit());
    let answer = |value: &Value| Answer { value: value.clone(), ..Answer::default() };
    match &resume {
        Value::Map(by_id) if by_id.keys().all(is_id) => {
            Resume::ById(by_id.iter().map(|(id, value)| (id.clone(), answer(value))).collect())
        }
        bare => Resume::Bare(answer(bare)),
    }
}

fn tasks_of(goto: &Value) -> Result<Vec<Task>> {
    let input = if goto["input"].is_null() { &goto["args"] } else { &goto["input"] };
    match (goto, &goto["node"], input) {
        (Value::Null, ..) => Ok(Vec::new()),
        (Value::Text(node), ..) => Ok(vec![Task::plain(node.clone())]),
        (Value::List(targets), ..) => Ok(targets.iter().map(tasks_of).collect::<Result<Vec<_>>>()?.concat()),
        (_, Value::Text(node), Value::Map(_) | Value::Null) => {
            let input = input.as_map().cloned().unwrap_or_default();
            let item =
                input.get("item").map(|item| Argument::Item(input["index"].as_i64().unwrap_or(0) as u32, item.clone()));
            Ok(vec![Task { node: node.clone(), with: Some(item.unwrap_or(Argument::State(input))) }])
        }
        _ => Err(ApiError::invalid("`goto` is a node's name, `{node, input}`, or a list of those")),
    }
}

impl RunRequest {
    /// As [`Self::into_run`], but knows how `RemoteGraph` resumes as a node of another graph: it sends its first
    /// input again with a mark in the config, and the answers beside the mark.
    pub(super) async fn resolve(mut self, app: &App, caller: &Caller, thread_id: Option<Uuid>) -> Result<NewRun> {
        let configurable = self.config.as_ref().map(|config| config["configurable"].clone()).unwrap_or_default();
        if let Some(id) =
            thread_id.filter(|_| configurable["__pregel_resuming"] == true.into() && self.command.is_none())
            && app.thread_if_any(caller, id).await?.is_some_and(|thread| thread.seq > 0)
        {
            let resume = configurable["__pregel_resume_map"].as_map().filter(|answers| !answers.is_empty()).cloned();
            self.command = Some(RunCommand { resume: resume.map(Value::from), ..RunCommand::default() });
        }
        self.into_run(thread_id)
    }

    pub(super) fn into_run(self, thread_id: Option<Uuid>) -> Result<NewRun> {
        if self.feedback_keys.is_some_and(|keys| !keys.is_empty())
            || self.langsmith_tracer.is_some_and(|t| !t.is_empty())
        {
            return Err(ApiError::invalid(
                "`feedback_keys` and `langsmith_tracer` need LangSmith, and are not supported",
            ));
        } else if self.thread_id.is_some_and(|named| Some(named) != thread_id) {
            return Err(ApiError::invalid("`thread_id` belongs in the path, except in a batch"));
        }
        let delay = self.after_seconds.unwrap_or(0.0);
        if !(0.0..=LONGEST_DELAY_SECONDS).contains(&delay) {
            return Err(ApiError::invalid("`after_seconds` must be from 0 to 10 years"));
        }
        let Config { configurable, recursion_limit, max_concurrency } =
            Config::read(&self.config.clone().unwrap_or_default())?;
        let in_config =
            ["checkpoint_id", "thread_ts"].iter().find_map(|key| configurable[key].as_str()).map(Uuid::parse_str);
        let in_config =
            in_config.transpose().map_err(|error| ApiError::invalid(format!("`checkpoint_id`: {error}")))?;
        let from = self.checkpoint.and_then(|address| address.checkpoint_id).or(self.checkpoint_id).or(in_config);
        let modes = Some(texts("stream_mode", self.stream_mode)?).filter(|modes| !modes.is_empty());
        let modes = modes.unwrap_or_else(|| vec!["values".into()]);
        Modes::parse(&modes)?;

        let mut echo = self.config.map(|config| map! { "config" => config }).unwrap_or_default();
        let (opening, resume) = match (self.command, self.input) {
            (None, Some(input)) => (Opening::Input(input), None),
            (None, None) => (Opening::Command(Command::default()), None),
            (Some(RunCommand { resume, update, goto, .. }), _) => {
                let given = map! { "resume" => resume.clone(), "update" => update.clone(), "goto" => goto.clone() };
                echo.insert("command", given.filtered(|key| !given[key].is_null()));
                let command =
                    Command { answers: None, update: fields_of(update)?, goto: tasks_of(&goto.unwrap_or_default())? };
                (Opening::Command(command), resume.map(resume_of))
            }
        };
        let settings = RunSettings {
            options: Options {
                interrupt_before: Breakpoints(texts("interrupt_before", self.interrupt_before)?),
                interrupt_after: Breakpoints(texts("interrupt_after", self.interrupt_after)?),
                ..Options::default()
            },
            stream: StreamSettings {
                modes,
                subgraphs: self.stream_subgraphs == Some(true),
                resumable: self.stream_resumable == Some(true),
            },
            webhook: self.webhook.map(Text::from),
            last_only: self.durability.map_or(self.checkpoint_during == Some(false), |given| given == Durability::Exit),
            strict: self.strict_resume == Some(true),
            max_concurrency: max_concurrency.map(|count| count as u32),
            echo,
            ..RunSettings::default()
        };
        let thread = match (thread_id, self.if_not_exists) {
            (Some(id), Some(IfNotExists::Create)) => Target::CreateIfMissing(id),
            (Some(id), _) => Target::Existing(id),
            (None, _) => Target::Temporary { keep: self.on_completion == Some(OnCompletion::Keep) },
        };
        Ok(NewRun {
            resume,
            from: from.map(CheckpointId::from_uuid),
            strategy: self.multitask_strategy,
            recursion_limit,
            delay: Duration::from_secs_f64(delay),
            metadata: self.metadata.unwrap_or_default(),
            context: configurable.merged(&self.context.unwrap_or_default()),
            settings,
            ..NewRun::new(self.assistant_id.into(), thread, opening)
        })
    }
}
