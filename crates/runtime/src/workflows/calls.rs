//! Which workflow may call which. A saved one calls with the rights of its owner and of its latest version's author.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use superstep_store::workflows;
use superstep_workflow::{Program, Text, Versions};

use crate::{Caller, Code, Entry, Error, Result, Runtime};

/// Pairs of a workflow and one that it calls, though that is no longer shared with those who made the call.
pub(super) type Revoked = BTreeSet<(Text, Text)>;

fn not_shared(id: &str, called: &str) -> Error {
    let message = format!("`{id}` calls `{called}`, which is no longer shared with those who made it");
    Error::new(Code::WorkflowInvalid, message)
}

impl Runtime {
    pub(super) async fn revoked_calls(&self, entries: &BTreeMap<Text, Arc<Entry>>) -> Result<Revoked> {
        let calls =
            entries.iter().flat_map(|(id, entry)| entry.workflow.calls().map(|called| (id.clone(), called.clone())));
        let mut revoked = Revoked::new();
        for (id, called) in calls.collect::<BTreeSet<_>>() {
            if !workflows::may_call(&self.database, &id, &called).await? {
                revoked.insert((id, called));
            }
        }
        Ok(revoked)
    }

    /// Refuses to start a program in which a workflow that is not `pinned` makes a revoked call.
    pub(crate) async fn require_calls_shared(&self, program: &Program, pinned: &Versions) -> Result<()> {
        if program.versions.len() == 1 {
            return Ok(());
        }
        let catalog = self.catalog().await?;
        let made = |(id, _): &&(Text, Text)| program.versions.contains_key(id) && !pinned.contains_key(id);
        catalog.revoked_calls.iter().find(made).map_or(Ok(()), |(id, called)| Err(not_shared(id, called)))
    }

    /// An earlier version or a draft may call what the caller may run, and what the latest version may call.
    pub(super) async fn require_pinned_calls(&self, caller: &Caller, latest: &Entry, pinned: &Program) -> Result<()> {
        let (catalog, id) = (self.catalog().await?, &latest.row.id);
        let by_latest = |called: &Text| {
            latest.workflow.calls().any(|id| id == called)
                && !catalog.revoked_calls.contains(&(id.clone(), called.clone()))
        };
        let hidden = pinned.workflow.calls().find(|called| caller.access(called).is_none() && !by_latest(called));
        hidden.map_or(Ok(()), |called| Err(not_shared(id, called)))
    }
}
