use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use superstep_runtime::{Caller, Imported};

use crate::files::Files;
use crate::settings::Storage;

#[derive(Args)]
#[command(after_help = "If any file has an error, none is saved. A running server sees the change within a second.")]
pub struct Import {
    /// YAML or JSON files, in any order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    storage: Storage,
}

impl Import {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (files, runtime) = (Files::read(&self.files)?, self.storage.open().await?);
        let checked = runtime.check_workflows(&Caller::operator(), &files.sources).await?;
        let Some(workflows) = files.report(checked) else { return Ok(ExitCode::FAILURE) };
        for Imported { id, version, changed } in runtime.import(&files.by_id(&workflows)).await? {
            println!("{id}: {} version {version}", if changed { "saved as" } else { "unchanged at" });
        }
        Ok(ExitCode::SUCCESS)
    }
}
