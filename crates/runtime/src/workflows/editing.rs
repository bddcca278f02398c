//! Making and changing workflows in the studio.

use std::collections::BTreeSet;
use std::sync::Arc;

use superstep_store::Json;
use superstep_store::users::Role;
use superstep_store::workflows::{self, Version, VersionInfo};
use superstep_workflow::{Checked, Diagnostic, Severity, Text, Value, Workflow, check, map};
use uuid::Uuid;

use super::import::{new_version, save_by};
use crate::{Caller, Catalog, Code, Entry, Error, Result, Right, Runtime};

const LONGEST_NOTE: usize = 1000;

pub struct Save<'a> {
    pub source: &'a str,
    /// The version that the text was made from.
    pub base_version: i64,
    pub note: Option<&'a str>,
}

impl Catalog {
    /// A workflow may call those that the caller may run, whatever they call in turn.
    async fn check(self: &Arc<Self>, caller: &Caller, source: &str) -> Result<Checked> {
        let (catalog, caller, source) = (self.clone(), caller.clone(), source.to_owned());
        let validate = move || {
            let called = std::cell::LazyCell::new(|| {
                Workflow::read(&source).map(|workflow| workflow.calls().cloned().collect::<BTreeSet<_>>())
            });
            let allowed = |id: &str| caller.access(id).is_some() || called.as_ref().is_ok_and(|ids| !ids.contains(id));
            check(&source, &|id| catalog.get(id).filter(|_| allowed(id)).map(|entry| entry.workflow.clone()))
        };
        tokio::task::spawn_blocking(validate).await.map_err(Error::internal)
    }

    /// The workflow in `source`, which must have no error, and the id `id` if that is given.
    pub(crate) async fn valid(
        self: &Arc<Self>,
        caller: &Caller,
        id: Option<&str>,
        source: &str,
    ) -> Result<Arc<Workflow>> {
        let Checked { workflow, diagnostics } = self.check(caller, source).await?;
        let workflow = workflow.ok_or_else(|| invalid(diagnostics))?;
        match id {
            Some(id) if *id != *workflow.id => {
                Err(wrong_id(format!("the id must stay `{id}`; duplicate the workflow to give it another")))
            }
            _ => Ok(workflow),
        }
    }
}

fn invalid(diagnostics: Vec<Diagnostic>) -> Error {
    let first = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    let message = first.map(|first| format!("line {}: {}", first.line, first.message)).unwrap_or_default();
    Error::new(Code::WorkflowInvalid, message).with_details(map! { "diagnostics" => Value::of(diagnostics) })
}

fn wrong_id(message: String) -> Error {
    invalid(vec![Diagnostic { line: 1, column: 1, severity: Severity::Error, message, path: "/id".into() }])
}

pub(super) fn version_by(caller: &Caller, id: &Text, version: i64, source: &str) -> Version {
    Version { author_id: caller.user.as_ref().map(|user| user.id), ..new_version(id, version, source) }
}

impl Runtime {
    pub async fn validate(&self, caller: &Caller, source: &str) -> Result<Vec<Diagnostic>> {
        caller.require_role(Role::Viewer, "validate workflows")?;
        Ok(self.catalog().await?.check(caller, source).await?.diagnostics)
    }

    /// The caller becomes its owner.
    pub async fn create_workflow(&self, caller: &Caller, source: &str) -> Result<Arc<Entry>> {
        caller.require_role(Role::Editor, "create workflows")?;
        loop {
            let catalog = self.refresh().await?;
            let id = &catalog.valid(caller, None, source).await?.id.clone();
            if id.parse::<Uuid>().is_ok() {
                return Err(wrong_id("a UUID is kept for assistants; choose another id".into()));
            } else if catalog.get(id).is_some() {
                return Err(Error::new(Code::WorkflowExists, format!("there is already a workflow `{id}`")));
            }
            let first = version_by(caller, id, self.first_version(id).await?, source);
            if let Some(entry) = self.store(&catalog, caller, &first).await? {
                return Ok(entry);
            }
        }
    }

    /// Makes a new version, unless the text is that of the latest.
    pub async fn save_workflow(&self, caller: &Caller, id: &str, save: Save<'_>) -> Result<Arc<Entry>> {
        let note = save.note.map(str::trim).filter(|note| !note.is_empty());
        loop {
            let catalog = self.refresh().await?;
            let latest = catalog.workflow(caller, id, Right::Edit)?;
            let workflows::Workflow { id, version, .. } = &latest.row;
            if *latest.source == *save.source {
                return Ok(latest.clone());
            } else if *version != save.base_version {
                let message =
                    format!("the text was made from version {}, but the latest is {version}", save.base_version);
                return Err(Error::new(Code::VersionConflict, message).with_details(map! { "version" => *version }));
            } else if note.is_some_and(|note| note.chars().count() > LONGEST_NOTE) {
                return Err(Error::invalid(format!("a note has at most {LONGEST_NOTE} characters")));
            }
            catalog.valid(caller, Some(id), save.source).await?;
            let new = Version {
                note: note.map(|note| Json(note.into())),
                ..version_by(caller, id, version + 1, save.source)
            };
            if let Some(entry) = self.store(&catalog, caller, &new).await? {
                return Ok(entry);
            }
        }
    }

    /// The workflow as it was stored; none if the catalog has changed meanwhile.
    async fn store(&self, catalog: &Catalog, caller: &Caller, new: &Version) -> Result<Option<Arc<Entry>>> {
        if self.commit_on(catalog, save_by(caller, new)).await? {
            self.entry(&Caller::operator(), &new.workflow_id).await.map(Some)
        } else {
            Ok(None)
        }
    }

    /// The saved versions below `before`, newest first.
    pub async fn versions(&self, caller: &Caller, id: &str, before: i64, limit: i64) -> Result<Vec<VersionInfo>> {
        self.workflow(caller, id, Right::View).await?;
        Ok(workflows::versions(&self.database, id, before, limit).await?)
    }

    /// A saved version or, for an editor, a draft.
    pub async fn version(&self, caller: &Caller, id: &str, version: i64) -> Result<Version> {
        let may_edit = caller.may_edit(&self.workflow(caller, id, Right::View).await?.row.id);
        let found = workflows::version(&self.database, id, version).await?.filter(|_| version > 0 || may_edit);
        found.ok_or_else(|| Error::missing(Code::VersionNotFound, "version", format!("{id}@{version}")))
    }
}
