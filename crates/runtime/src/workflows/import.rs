//! Saving workflows as new versions.

use std::collections::BTreeMap;
use std::sync::Arc;

use superstep_store::settings::Setting;
use superstep_store::{Statement, Unit, workflows};
use superstep_workflow::{Checked, Diagnostic, Library, Severity, Text, Workflow, check, map};

use crate::{Caller, Result, Runtime, audit, clock};

pub struct Imported {
    pub id: Text,
    pub version: i64,
    pub changed: bool,
}

/// Validates workflows that may call each other, and those in `library`.
pub fn check_together(sources: &[String], library: Library) -> Vec<Checked> {
    let read = sources.iter().filter_map(|source| Workflow::read(source).ok());
    let together: BTreeMap<_, _> = read.map(|workflow| (workflow.id.clone(), Arc::new(workflow))).collect();
    let find = |id: &str| together.get(id).cloned().or_else(|| library(id));
    let mut checked: Vec<_> = sources.iter().map(|source| check(source, &find)).collect();
    let mut ids = BTreeMap::new();
    for (Checked { workflow, diagnostics }, source) in checked.iter_mut().zip(sources) {
        if let Some(twin) = workflow.take_if(|new| *ids.entry(new.id.clone()).or_insert(source) != source) {
            let message = format!("an earlier file has the id `{}` too", twin.id);
            diagnostics.push(Diagnostic { line: 1, column: 1, severity: Severity::Error, message, path: "/id".into() });
        }
    }
    checked
}

impl Runtime {
    /// Validates workflows against each other and against the saved ones that the caller may run.
    pub async fn check_workflows(&self, caller: &Caller, sources: &[String]) -> Result<Vec<Checked>> {
        let catalog = self.refresh().await?;
        let saved = |id: &str| caller.access(id).and(catalog.get(id)).map(|entry| entry.workflow.clone());
        Ok(check_together(sources, &saved))
    }

    /// Saves valid workflows, by their ids and texts: all or none, and each as a new version unless it is unchanged.
    pub async fn import(&self, sources: &BTreeMap<Text, String>) -> Result<Vec<Imported>> {
        let (catalog, mut unit, mut imported) = (self.refresh().await?, Unit::default(), Vec::new());
        for (id, source) in sources {
            let latest = catalog.get(id);
            let changed = latest.is_none_or(|latest| *latest.source != **source);
            let version = match latest {
                Some(latest) => latest.row.version + i64::from(changed),
                None => self.first_version(id).await?,
            };
            if changed {
                unit = unit.and(save_by(&Caller::operator(), &new_version(id, version, source)));
            }
            imported.push(Imported { id: id.clone(), version, changed });
        }
        self.commit_and_refresh(unit).await?;
        Ok(imported)
    }

    /// Saves a first workflow, if no server has run here before and nothing was imported. Gives whether it did.
    pub async fn install_if_new(&self, id: &str, source: &str) -> Result<bool> {
        let empty = self.catalog().await?.entries().next().is_none();
        let first_start = Setting { name: "first start".into(), value: clock::iso(clock::now()) }.insert_if_new();
        let install = workflows::save(&new_version(&id.into(), 1, source)).into_iter().filter(|_| empty);
        Ok(self.commit_and_refresh(Unit::guarded(first_start).and(install)).await? && empty)
    }
}

/// Saves a version, with its entry in the audit log.
pub(super) fn save_by(caller: &Caller, new: &workflows::Version) -> impl Iterator<Item = Statement> + use<> {
    let details = map! { "version" => new.version, "note" => new.note.as_deref().cloned() };
    workflows::save(new).into_iter().chain([audit::entry(&caller.name, "workflow.saved", &new.workflow_id, details)])
}

pub(super) fn new_version(id: &Text, version: i64, source: &str) -> workflows::Version {
    workflows::Version {
        workflow_id: id.clone(),
        version,
        source: source.into(),
        author_id: None,
        created_at: clock::tick(),
        note: None,
        disposable: false,
    }
}
