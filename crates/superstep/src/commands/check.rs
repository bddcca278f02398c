use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::files::Files;

#[derive(Args)]
#[command(
    after_help = "Diagnostics are printed as `file:line:column: message`; the exit status is 1 if any is an error."
)]
pub struct Check {
    /// YAML or JSON files; their sub-workflows are looked for among them and in their folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Some(workflows) = Files::read(&self.files)?.with_subworkflows().check() else {
            return Ok(ExitCode::FAILURE);
        };
        workflows.iter().for_each(|workflow| println!("{} is valid", workflow.id));
        Ok(ExitCode::SUCCESS)
    }
}
