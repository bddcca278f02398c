//! Deleting a workflow with all that is its own, so that a later one of the same id inherits nothing.

use std::sync::Arc;

use superstep_store::thread_search::{self, Filter, SortBy};
use superstep_store::workflow_removal::{self as removal, Usage};
use superstep_store::{Micros, Owner, Page, Visible};
use superstep_workflow::{Text, Value, Workflow, map};

use super::catalog::TRUSTED_FOR;
use crate::{Caller, Catalog, Code, Error, Result, Right, Runtime, audit, clock};

/// After this long, a deletion that is not finished is taken for one that a crash cut short.
const OVERDUE: Micros = 2 * clock::SECOND;

impl Catalog {
    /// The workflows that call `id`. Those that the caller may not see are not named.
    fn callers_of(&self, caller: &Caller, id: &str) -> Vec<Text> {
        let calling = self.entries().filter(|entry| entry.workflow.calls().any(|called| **called == *id));
        let name = |id: &Text| if caller.access(id).is_some() { id.clone() } else { "(not shared with you)".into() };
        calling.map(|entry| name(&entry.row.id)).collect()
    }
}

impl Runtime {
    /// What a deletion would take along, and the workflows that prevent it.
    pub async fn workflow_usage(&self, caller: &Caller, id: &str) -> Result<(Usage, Vec<Text>)> {
        let catalog = self.refresh().await?;
        catalog.workflow(caller, id, Right::Own)?;
        Ok((removal::usage(&self.database, id).await?, catalog.callers_of(caller, id)))
    }

    pub async fn delete_workflow(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<()> {
        let now = clock::tick();
        loop {
            let catalog = self.refresh().await?;
            let last = catalog.workflow(caller, id, Right::Own)?.row.version;
            let callers = catalog.callers_of(caller, id);
            if !callers.is_empty() {
                let error = Error::new(Code::WorkflowInUse, format!("`{id}` is called by {}", callers.join(", ")));
                return Err(error.with_details(map! { "called_by" => Value::of(callers) }));
            }
            let entry = audit::entry(&caller.name, "workflow.deleted", id, map! {});
            // Other workflows' checkpoints may name its versions, and must never resume in a stranger's workflow.
            let retire = self.was_ever_called(&catalog, id).await?.then(|| removal::retire_versions(id, last));
            if self.commit_on(&catalog, removal::withdraw(id, now).into_iter().chain([entry]).chain(retire)).await? {
                break;
            }
        }
        if self.database.is_shared() {
            // Until then other servers may admit runs of it.
            tokio::time::sleep(TRUSTED_FOR).await;
        }
        self.remove_workflow(&(id.into(), now)).await
    }

    pub(crate) async fn finish_deletions(self: &Arc<Self>) -> Result<()> {
        for withdrawn in removal::withdrawn(&self.database).await? {
            if withdrawn.1 + OVERDUE < clock::now() {
                self.remove_workflow(&withdrawn).await?;
            }
        }
        Ok(())
    }

    async fn was_ever_called(&self, catalog: &Catalog, id: &str) -> Result<bool> {
        let calls = |source: &str| {
            source.contains(id) && Workflow::read(source).is_ok_and(|workflow| workflow.calls().any(|to| **to == *id))
        };
        for other in catalog.entries().filter(|entry| *entry.row.id != *id) {
            let sources = removal::sources(&self.database, &other.row.id).await?;
            if sources.iter().any(|(source,)| str::from_utf8(source).is_ok_and(calls)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The number that a new workflow's first version gets, if its id is free.
    pub(super) async fn first_version(&self, id: &Text) -> Result<i64> {
        if removal::withdrawn(&self.database).await?.iter().any(|(withdrawn, _)| withdrawn == id) {
            return Err(Error::new(Code::WorkflowExists, format!("`{id}` is still being deleted; try again shortly")));
        }
        Ok(removal::last_retired(&self.database, id).await? + 1)
    }

    async fn remove_workflow(self: &Arc<Self>, withdrawn: &(Text, Micros)) -> Result<()> {
        let (id, withdrawn_at) = withdrawn;
        let of_workflow = Filter { workflow_id: Some(id.clone()), unlisted: true, ..Filter::new(Visible::All) };
        let of_its_tokens = Filter::new(Visible::Some { owner: Owner::workflow(id), workflows: Vec::new() });
        for filter in [of_workflow, of_its_tokens] {
            loop {
                let page = Page { limit: 500, offset: 0 };
                let found = thread_search::search(&self.database, &filter, SortBy::UpdatedAt, false, page).await?;
                // If another server has finished meanwhile, these may be the threads of a new workflow.
                if found.is_empty() || !removal::withdrawn(&self.database).await?.contains(withdrawn) {
                    break;
                }
                let ids = Some(found.iter().map(|thread| thread.id).collect());
                self.delete_threads(&Filter { ids, unlisted: true, ..Filter::new(Visible::All) }).await?;
            }
        }
        self.commit_and_refresh(removal::remove(id, *withdrawn_at)).await.map(drop)
    }
}
