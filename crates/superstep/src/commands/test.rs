use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use superstep_nodes::Outside;
use superstep_runtime::run_tests;
use superstep_workflow::Program;

use crate::files::Files;

#[derive(Args)]
#[command(after_help = "Tests reach nothing outside. The exit status is 1 if one fails, or if there is none.")]
pub struct Test {
    /// YAML or JSON files; their sub-workflows are looked for among them and in their folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Test {
    pub async fn run(self) -> Result<ExitCode> {
        let Some(workflows) = Files::read(&self.files)?.with_subworkflows().check() else {
            return Ok(ExitCode::FAILURE);
        };
        let find =
            |id: &str| workflows.iter().find(|workflow| *workflow.id == *id).map(|workflow| (workflow.clone(), 0));
        let outside = Outside::new(Default::default()).map_err(|cause| anyhow!(cause))?;
        let (mut passed, mut failed) = (0, 0);
        for workflow in &workflows[..self.files.len()] {
            let program = Program::link(&workflow.id, &find).map_err(|cause| anyhow!(cause))?;
            for result in run_tests(&outside, &program).await {
                let (verdict, count) =
                    if result.failures.is_empty() { ("ok  ", &mut passed) } else { ("FAIL", &mut failed) };
                *count += 1;
                println!("{verdict} {}: {}", workflow.id, result.name);
                result.failures.iter().flat_map(|failure| failure.lines()).for_each(|line| println!("     {line}"));
            }
        }
        ensure!(passed + failed > 0, "these workflows have no `tests`");
        println!("{passed} passed, {failed} failed");
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
