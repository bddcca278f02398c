//! Workflow files named on the command line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use superstep_runtime::check_together;
use superstep_workflow::{Checked, Text, Workflow};

pub struct Files {
    pub paths: Vec<PathBuf>,
    pub sources: Vec<String>,
}

fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("{} cannot be read", path.display()))?;
    String::from_utf8(bytes).with_context(|| format!("{} is not UTF-8; save it in that encoding", path.display()))
}

impl Files {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        Ok(Self { paths: paths.to_vec(), sources: paths.iter().map(|path| read(path)).collect::<Result<_>>()? })
    }

    /// Adds the files beside these that hold the sub-workflows which they call.
    pub fn with_subworkflows(mut self) -> Self {
        let (mut beside, mut known, mut next) = (None, Vec::new(), 0);
        known.extend(self.sources.iter().map(|source| Workflow::read(source).ok()));
        while let Some(workflow) = known.get(next) {
            let called: Vec<_> = workflow.iter().flat_map(Workflow::calls).cloned().collect();
            for id in called {
                if known.iter().flatten().all(|other| other.id != id)
                    && let Some((path, source, workflow)) = beside.get_or_insert_with(|| self.neighbours()).remove(&id)
                {
                    self.paths.push(path);
                    self.sources.push(source);
                    known.push(Some(workflow));
                }
            }
            next += 1;
        }
        self
    }

    /// The workflows in the folders of these files, by id. A file that is named after its id wins.
    fn neighbours(&self) -> BTreeMap<Text, (PathBuf, String, Workflow)> {
        let folders: std::collections::BTreeSet<_> = self.paths.iter().map(|path| path.with_file_name(".")).collect();
        let paths = folders
            .iter()
            .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
            .map(|entry| entry.path());
        let paths = paths.filter(|path| {
            path.extension().is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known))
        });
        let mut found: Vec<_> = paths
            .filter_map(|path| {
                let source = read(&path).ok()?;
                Some((path.components().collect::<PathBuf>(), Workflow::read(&source).ok()?, source))
            })
            .collect();
        found.sort_by_key(|(path, workflow, _)| {
            (path.file_stem().is_some_and(|stem| *stem == *workflow.id), path.clone())
        });
        found.into_iter().map(|(path, workflow, source)| (workflow.id.clone(), (path, source, workflow))).collect()
    }

    /// Validates them against each other, prints the diagnostics, and gives the workflows if all are valid.
    pub fn check(&self) -> Option<Vec<Arc<Workflow>>> {
        self.report(check_together(&self.sources, &|_| None))
    }

    /// Prints the diagnostics, and gives the workflows if all are valid.
    pub fn report(&self, checked: Vec<Checked>) -> Option<Vec<Arc<Workflow>>> {
        for (path, checked) in self.paths.iter().zip(&checked) {
            checked.diagnostics.iter().for_each(|diagnostic| eprintln!("{}:{diagnostic}", path.display()));
        }
        checked.into_iter().map(|checked| checked.workflow).collect()
    }

    pub fn by_id(self, workflows: &[Arc<Workflow>]) -> BTreeMap<Text, String> {
        workflows.iter().map(|workflow| workflow.id.clone()).zip(self.sources).collect()
    }
}
