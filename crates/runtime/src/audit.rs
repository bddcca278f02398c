//! The audit log: who answered, and who changed what others may do.

use superstep_store::audit::{self, Entry, Filter};
use superstep_store::users::Role;
use superstep_store::{Json, Statement};
use superstep_workflow::Map;

use crate::{Caller, Result, Runtime, clock};

/// An entry, for the unit of the change that it records. `details` must hold no secret.
pub(crate) fn entry(actor: &str, action: &str, target: &str, details: Map) -> Statement {
    let (actor, target) = (Json(actor.into()), Json(target.into()));
    Entry { position: clock::position(), actor, action: action.into(), target, details: Json(details) }.insert()
}

impl Runtime {
    /// Newest first.
    pub async fn audit_log(&self, caller: &Caller, filter: &Filter, limit: i64) -> Result<Vec<Entry>> {
        caller.require_role(Role::Admin, "read the audit log")?;
        Ok(audit::search(&self.database, filter, limit).await?)
    }
}
