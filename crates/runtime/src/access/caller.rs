use std::collections::BTreeMap;

use superstep_store::runs::CallerKind;
use superstep_store::threads::Thread;
use superstep_store::tokens::Token;
use superstep_store::users::{self, Access, Role, User};
use superstep_store::{Owner, Visible};
use superstep_workflow::{Program, Text};
use uuid::Uuid;

use crate::{Error, Result, Runtime};

#[derive(Clone, Debug)]
pub struct Caller {
    pub kind: CallerKind,
    /// An email address, a token's name or an end user's id.
    pub name: Text,
    /// Whose the things are that it makes.
    pub owner: Owner,
    pub visible: Visible,
    pub user: Option<User>,
    /// The token that it came with.
    pub token: Option<Token>,
    /// Whether it stands in for every approver.
    answers_all: bool,
    /// None for all of them.
    workflows: Option<BTreeMap<Text, Access>>,
}

/// Whether the user is one of these email addresses and roles. A role includes those above it.
pub(crate) fn is_among(user: &User, people: &[Text]) -> bool {
    people.iter().any(|person| match person.strip_prefix("role:") {
        Some(role) => role.parse().is_ok_and(|role: Role| user.role >= role),
        None => *user.email == person.to_lowercase(),
    })
}

impl Caller {
    /// Whoever has the database itself: the command line, and the server's own upkeep.
    pub fn operator() -> Self {
        let (kind, name, owner) = (CallerKind::User, "operator".into(), Owner::user(Uuid::nil()));
        Self { kind, name, owner, visible: Visible::All, user: None, token: None, answers_all: false, workflows: None }
    }

    /// Someone who runs a file of their own without a server, where there are no users to approve.
    pub fn at_terminal() -> Self {
        Self { answers_all: true, ..Self::operator() }
    }

    /// Whoever has been given the right to answer one question: its deadline, or the holder of its link.
    pub(crate) fn entitled(name: Text) -> Self {
        Self { name, ..Self::at_terminal() }
    }

    /// The same person, with what it takes to resume a thread that they may not see.
    pub(crate) fn for_one_answer(&self) -> Self {
        Self { visible: Visible::All, workflows: None, ..self.clone() }
    }

    /// A workflow's token, or that of one of its end users.
    pub fn of_workflow(id: &Text, name: Text, end_user: Option<Text>) -> Self {
        let kind = if end_user.is_some() { CallerKind::EndUser } else { CallerKind::Token };
        let owner = Owner { end_user: end_user.clone().unwrap_or_default(), ..Owner::workflow(id) };
        let visible = Visible::Some { owner: owner.clone(), workflows: Vec::new() };
        let workflows = Some([(id.clone(), Access::View)].into());
        Self {
            kind,
            name: end_user.unwrap_or(name),
            owner,
            visible,
            user: None,
            token: None,
            answers_all: false,
            workflows,
        }
    }

    pub fn is_admin(&self) -> bool {
        self.workflows.is_none()
    }

    pub fn access(&self, workflow: &str) -> Option<Access> {
        self.workflows.as_ref().map_or(Some(Access::Edit), |workflows| workflows.get(workflow).copied())
    }

    pub fn may_edit(&self, workflow: &str) -> bool {
        self.access(workflow) == Some(Access::Edit)
    }

    pub fn sees(&self, thread: &Thread) -> bool {
        self.visible.includes(&thread.owner(), thread.workflow_id.as_deref())
    }

    pub fn is_among(&self, people: &[Text]) -> bool {
        self.answers_all || self.user.as_ref().is_some_and(|user| is_among(user, people))
    }

    /// Refuses what would get round a workflow's named approvers, unless the caller could change them anyway.
    pub(crate) fn may_steer(&self, program: &Program, what: &str) -> Result<()> {
        if program.names_approvers() && !self.may_edit(&program.workflow.id) {
            return Err(Error::denied(format!("this workflow names its approvers, so only its editors may {what}")));
        }
        Ok(())
    }

    /// The user behind a session or a personal token.
    pub fn person(&self) -> Result<&User> {
        self.user.as_ref().ok_or_else(|| Error::denied("this takes a user's session or personal token"))
    }

    /// Refuses workflows' and end users' tokens, and users below `least`.
    pub fn require_role(&self, least: Role, what: &str) -> Result<()> {
        match &self.user {
            Some(user) if user.role < least => Err(Error::denied(format!("{}s cannot {what}", user.role.as_str()))),
            None if !self.is_admin() => Err(Error::denied(format!("a workflow's token cannot {what}"))),
            _ => Ok(()),
        }
    }

    /// For what a workflow's token may do, but a viewer may not.
    pub(crate) fn refuse_viewer(&self, what: &str) -> Result<()> {
        if self.user.is_some() { self.require_role(Role::Editor, what) } else { Ok(()) }
    }

    /// An end user's token is in a browser that anyone may control.
    pub fn refuse_end_user(&self, what: &str) -> Result<()> {
        if self.kind == CallerKind::EndUser {
            Err(Error::denied(format!("an end user's token cannot {what}")))
        } else {
            Ok(())
        }
    }
}

impl Runtime {
    /// None if the user is unknown or disabled.
    pub async fn caller_of_user(&self, id: Uuid) -> Result<Option<Caller>> {
        let Some(user) = users::get(&self.database, id).await?.filter(|user| !user.disabled) else { return Ok(None) };
        let (owner, name) = (Owner::user(id), user.email.clone());
        let mut caller = Caller { name, owner, user: Some(user.clone()), ..Caller::operator() };
        if user.role == Role::Admin {
            return Ok(Some(caller));
        }
        let catalog = self.catalog().await?;
        let shared =
            users::shares_of(&self.database, id).await?.into_iter().map(|share| (share.workflow_id, share.access));
        let owned = catalog.entries().filter(|entry| entry.row.owner_id == Some(id));
        let most = if user.role == Role::Viewer { Access::View } else { Access::Edit };
        let rights = shared.chain(owned.map(|entry| (entry.row.id.clone(), Access::Edit)));
        let rights: BTreeMap<_, _> = rights.map(|(workflow, access)| (workflow, access.min(most))).collect();
        let edited = rights.iter().filter(|(_, access)| **access == Access::Edit).map(|(workflow, _)| workflow.clone());
        caller.visible = Visible::Some { owner: caller.owner.clone(), workflows: edited.collect() };
        caller.workflows = Some(rights);
        Ok(Some(caller))
    }
}
