//! The workflows and callers that this server knows, kept until the database's epoch moves on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use quick_cache::sync::Cache;
use superstep_store::{Statement, Unit, settings, workflows};
use superstep_workflow::{Program, Text, Versions, Workflow};

use crate::{Caller, Code, Error, Result, Runtime};

/// How long the catalog is used without a look at the epoch.
pub(super) const TRUSTED_FOR: Duration = Duration::from_millis(500);

pub struct Catalog {
    epoch: i64,
    entries: BTreeMap<Text, Arc<Entry>>,
    pub(super) revoked_calls: super::calls::Revoked,
    pub(crate) connections: crate::connections::Connections,
    /// By their tokens' hashes.
    pub(crate) callers: Cache<Vec<u8>, Arc<Caller>>,
    earlier: Cache<(Text, Arc<Versions>), Arc<Program>>,
}

/// The latest version of a workflow.
pub struct Entry {
    pub row: workflows::Workflow,
    pub source: Text,
    pub workflow: Arc<Workflow>,
    program: Result<Arc<Program>, String>,
}

#[derive(Default)]
pub(crate) struct Cached {
    current: RwLock<Option<(Instant, Arc<Catalog>)>>,
    refreshing: tokio::sync::Mutex<()>,
}

impl Catalog {
    pub fn get(&self, id: &str) -> Option<&Arc<Entry>> {
        self.entries.get(id)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    /// A unit that holds if the catalog is up to date, for rows that no server has cached.
    pub(crate) fn if_current(&self) -> Unit {
        Unit::guarded(settings::move_epoch(self.epoch, 0))
    }
}

impl Entry {
    /// Linked with the latest versions of its sub-workflows.
    pub fn program(&self) -> Result<Arc<Program>> {
        self.program.clone().map_err(unlinked)
    }
}

fn unlinked(cause: String) -> Error {
    Error::new(Code::WorkflowInvalid, cause)
}

impl Runtime {
    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        let trusted = self.catalog.current.read().clone().filter(|(checked, _)| checked.elapsed() < TRUSTED_FOR);
        match trusted {
            Some((_, catalog)) => Ok(catalog),
            None => Box::pin(self.refresh()).await,
        }
    }

    /// Commits a change to workflows, users, shares or tokens. It holds here at once, and elsewhere within a second.
    pub async fn commit_and_refresh(&self, unit: Unit) -> Result<bool> {
        let held = self.database.commit(unit.and([settings::next_epoch()])).await?;
        self.refresh().await?;
        Ok(held)
    }

    /// As [`Self::commit_and_refresh`], for a change that was decided on `catalog`. Gives false if that is out of date.
    pub(crate) async fn commit_on(
        &self,
        catalog: &Catalog,
        change: impl IntoIterator<Item = Statement>,
    ) -> Result<bool> {
        let held = self.database.commit(Unit::guarded(settings::move_epoch(catalog.epoch, 1)).and(change)).await?;
        self.refresh().await?;
        Ok(held)
    }

    /// The catalog as it is in the database now.
    pub async fn refresh(&self) -> Result<Arc<Catalog>> {
        let asked = Instant::now();
        let _turn = self.catalog.refreshing.lock().await;
        let (checked, current) = (Instant::now(), self.catalog.current.read().clone());
        let catalog = match current {
            Some((checked, catalog)) if checked > asked => return Ok(catalog),
            current => match (settings::epoch(&self.database).await?, current.map(|(_, catalog)| catalog)) {
                (epoch, Some(catalog)) if catalog.epoch == epoch => catalog,
                (epoch, old) => Arc::new(self.load_catalog(epoch, old).await?),
            },
        };
        *self.catalog.current.write() = Some((checked, catalog.clone()));
        Ok(catalog)
    }

    async fn load_catalog(&self, epoch: i64, old: Option<Arc<Catalog>>) -> Result<Catalog> {
        let connections = self.load_connections().await?;
        let mut loaded = BTreeMap::new();
        for row in workflows::list(&self.database).await? {
            let known =
                old.as_ref().and_then(|old| old.get(&row.id)).filter(|old| old.row.updated_at == row.updated_at);
            let (source, workflow) = match known {
                Some(known) => (known.source.clone(), known.workflow.clone()),
                None => self.read_version(&row.id, row.version).await?,
            };
            loaded.insert(row.id.clone(), (row, source, workflow));
        }
        let find = |id: &str| loaded.get(id).map(|(row, _, workflow)| (workflow.clone(), row.version));
        let entries = loaded.values().cloned().map(|(row, source, workflow)| {
            (row.id.clone(), Arc::new(Entry { program: Program::link(&row.id, &find), row, source, workflow }))
        });
        let entries = entries.collect();
        Ok(Catalog {
            epoch,
            revoked_calls: self.revoked_calls(&entries).await?,
            entries,
            connections,
            callers: Cache::new(10_000),
            earlier: Cache::new(256),
        })
    }

    /// A version's text, and the workflow in it.
    pub async fn read_version(&self, id: &str, version: i64) -> Result<(Text, Arc<Workflow>)> {
        let row = workflows::version(&self.database, id, version).await?;
        let row = row.ok_or_else(|| Error::missing(Code::VersionNotFound, "version", format!("{id}@{version}")))?;
        let source = String::from_utf8(row.source).map_err(Error::internal)?;
        Ok((source.as_str().into(), Arc::new(Workflow::read(&source).map_err(Error::internal)?)))
    }

    /// A workflow that the caller may run.
    pub async fn entry(&self, caller: &Caller, id: &str) -> Result<Arc<Entry>> {
        let entry = match self.catalog().await?.get(id) {
            Some(entry) => Some(entry.clone()),
            // It may have been imported a moment ago.
            None => Box::pin(self.refresh()).await?.get(id).cloned(),
        };
        entry
            .filter(|_| caller.access(id).is_some())
            .ok_or_else(|| Error::missing(Code::WorkflowNotFound, "workflow", id))
    }

    /// Workflow `id` with the given versions, and with the latest of any workflow that they do not name.
    pub async fn program(&self, id: &Text, versions: &Arc<Versions>) -> Result<Arc<Program>> {
        let catalog = self.catalog().await?;
        let latest = catalog.get(id).and_then(|entry| entry.program.as_ref().ok());
        if let Some(latest) = latest.filter(|latest| versions.is_empty() || latest.versions == *versions) {
            return Ok(latest.clone());
        } else if let Some(program) = catalog.earlier.get(&(id.clone(), versions.clone())) {
            return Ok(program);
        }
        let mut pinned = BTreeMap::new();
        for (id, &version) in versions.iter() {
            pinned.insert(&**id, (Box::pin(self.read_version(id, version)).await?.1, version));
        }
        let latest = |id: &str| catalog.get(id).map(|entry| (entry.workflow.clone(), entry.row.version));
        let program = Program::link(id, &|id| pinned.get(id).cloned().or_else(|| latest(id))).map_err(unlinked)?;
        catalog.earlier.insert((id.clone(), versions.clone()), program.clone());
        Ok(program)
    }
}
