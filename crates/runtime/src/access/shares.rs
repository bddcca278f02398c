//! Who has which right to a workflow.

use std::sync::Arc;

use superstep_store::users::{self, Access, Role, User};
use superstep_workflow::map;
use uuid::Uuid;

use crate::{Caller, Catalog, Code, Entry, Error, Result, Runtime, audit};

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    View,
    Edit,
    /// Also share and delete.
    Own,
}

impl Caller {
    pub fn right_to(&self, entry: &Entry) -> Option<Right> {
        Some(match self.access(&entry.row.id)? {
            Access::View => Right::View,
            Access::Edit if self.is_admin() || entry.row.owner_id == self.owner.user_id() => Right::Own,
            Access::Edit => Right::Edit,
        })
    }
}

impl Catalog {
    /// As [`Runtime::workflow`].
    pub(crate) fn workflow(&self, caller: &Caller, id: &str, needed: Right) -> Result<&Arc<Entry>> {
        caller.require_role(Role::Viewer, "read or manage workflows")?;
        match self.get(id).and_then(|entry| Some((entry, caller.right_to(entry)?))) {
            Some((entry, right)) if right >= needed => Ok(entry),
            Some(_) if needed == Right::Own => {
                Err(Error::denied(format!("only admins and the owner of `{id}` may share or delete it")))
            }
            Some(_) => Err(Error::denied(format!("you may view `{id}`, but not edit it"))),
            None => Err(Error::missing(Code::WorkflowNotFound, "workflow", id)),
        }
    }
}

impl Runtime {
    /// A workflow as it is now, if the caller is a user with this right to it. Its own tokens only run it.
    pub async fn workflow(&self, caller: &Caller, id: &str, needed: Right) -> Result<Arc<Entry>> {
        self.refresh().await?.workflow(caller, id, needed).cloned()
    }

    /// All that the user may view.
    pub async fn workflows(&self, caller: &Caller) -> Result<Vec<Arc<Entry>>> {
        caller.require_role(Role::Viewer, "list workflows")?;
        Ok(self.refresh().await?.entries().filter(|entry| caller.right_to(entry).is_some()).cloned().collect())
    }

    pub async fn shares(&self, caller: &Caller, workflow: &str) -> Result<Vec<(User, Access)>> {
        self.workflow(caller, workflow, Right::Own).await?;
        let shares = users::shares_in(&self.database, workflow).await?;
        let access = |user: &User| Some(shares.iter().find(|share| share.user_id == user.id)?.access);
        let users = users::list(&self.database).await?.into_iter();
        Ok(users.filter_map(|user| access(&user).map(|access| (user, access))).collect())
    }

    /// With no access, stops sharing.
    pub async fn share(&self, caller: &Caller, workflow: &str, user: Uuid, access: Option<Access>) -> Result<User> {
        loop {
            let catalog = self.refresh().await?;
            let id = catalog.workflow(caller, workflow, Right::Own)?.row.id.clone();
            let user = self.user(user).await?;
            let action = if access.is_some() { "share.set" } else { "share.removed" };
            let details = map! { "user" => user.email.clone(), "access" => access.map(Access::as_str) };
            let entry = audit::entry(&caller.name, action, &id, details);
            if self.commit_on(&catalog, [users::share(user.id, id, access), entry]).await? {
                return Ok(user);
            }
        }
    }
}
