use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, ensure};
use clap::Args;
use superstep_export::Project;
use superstep_runtime::{Caller, check_together};
use superstep_workflow::Program;

use crate::files::Files;
use crate::settings::Storage;

#[derive(Args)]
#[command(
    after_help = "Sub-workflows are looked for among the files and in their folders, then among the saved workflows \
                        if any id is given. Credentials are never written out."
)]
pub struct Export {
    /// Workflow files, or the ids of saved workflows
    #[arg(required = true, value_name = "ID-OR-FILE")]
    workflows: Vec<PathBuf>,
    /// A new or empty folder
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

impl Export {
    pub async fn run(self) -> Result<ExitCode> {
        let is_empty = self.out.read_dir().map_or(!self.out.exists(), |mut entries| entries.next().is_none());
        ensure!(is_empty, "{} is not an empty folder, and an export overwrites nothing", self.out.display());
        let (ids, paths): (Vec<_>, Vec<_>) = self.workflows.iter().cloned().partition(|given| is_id(given));
        let (mut named, mut library) = (Vec::new(), BTreeMap::new());
        if !ids.is_empty() {
            let runtime = self.storage.open().await?;
            for id in ids {
                named.push(runtime.entry(&Caller::operator(), &id.to_string_lossy()).await?.workflow.id.clone());
            }
            library
                .extend(runtime.catalog().await?.entries().map(|entry| (entry.row.id.clone(), entry.workflow.clone())));
        }
        let files = Files::read(&paths)?.with_subworkflows();
        let checked = check_together(&files.sources, &|id| library.get(id).cloned());
        let Some(workflows) = files.report(checked) else { return Ok(ExitCode::FAILURE) };
        named.extend(workflows.iter().take(paths.len()).map(|workflow| workflow.id.clone()));
        named.sort();
        named.dedup();
        library.extend(workflows.into_iter().map(|workflow| (workflow.id.clone(), workflow)));

        let link = |id: &str| Program::link(id, &|id| Some((library.get(id)?.clone(), 0))).map_err(Error::msg);
        let project = Project::new(&named.iter().map(|id| link(id)).collect::<Result<Vec<_>>>()?);
        for (path, text) in &project.files {
            let path = self.out.join(path);
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("{} cannot be written", path.display()))?;
        }
        named.iter().for_each(|id| println!("{id}: {}", self.out.join(&project.graphs[id].path).display()));
        Ok(ExitCode::SUCCESS)
    }
}

/// An id has neither a dot nor a slash.
fn is_id(given: &Path) -> bool {
    !given.is_file() && given.extension().is_none() && given.components().count() == 1
}
