//! Who sees which questions.

use superstep_store::questions::{self, Question, Stage};
use superstep_store::users::Role;
use superstep_store::{Position, inbox};
use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Caller, Code, Error, Result, Runtime};

/// Counting stops here, so that it takes no longer with any number of questions.
const COUNTED: i64 = 1000;

pub struct InboxQuery {
    /// `Open` also has the reserved ones that the caller may answer; `Reserved` has all on the caller's threads.
    pub stage: Stage,
    pub workflow_id: Option<Text>,
    pub thread_id: Option<Uuid>,
    pub before: Option<Position>,
    pub limit: i64,
}

pub(super) fn not_found(id: &str) -> Error {
    Error::missing(Code::ApprovalNotFound, "question", id)
}

impl Caller {
    pub fn sees_thread_of(&self, question: &Question) -> bool {
        self.visible.includes(&question.account(), Some(&question.workflow_id))
    }

    pub fn may_answer(&self, question: &Question) -> bool {
        let by_thread = question.stage == Stage::Open && self.sees_thread_of(question);
        by_thread || (question.is_open() && self.is_among(&question.people()))
    }

    /// Every name that [`Self::is_among`] knows it by.
    fn names(&self) -> Vec<Text> {
        let Some(user) = &self.user else { return Vec::new() };
        let roles = [Role::Viewer, Role::Editor, Role::Admin].into_iter().filter(|role| *role <= user.role);
        roles.map(|role| format!("role:{}", role.as_str()).into()).chain([user.email.clone()]).collect()
    }

    fn filter(
        &self,
        InboxQuery { stage, workflow_id, thread_id, before, limit }: InboxQuery,
    ) -> Result<inbox::Filter<'_>> {
        self.refuse_end_user(USE_THE_INBOX)?;
        let people = if stage == Stage::Reserved { Vec::new() } else { self.names() };
        Ok(inbox::Filter { stage, visible: &self.visible, people, workflow_id, thread_id, before, limit })
    }
}

/// It shows who approves, and their comments.
const USE_THE_INBOX: &str = "use the inbox; it answers by resuming its thread";

impl Runtime {
    /// Newest first.
    pub async fn inbox(&self, caller: &Caller, query: InboxQuery) -> Result<Vec<Question>> {
        Ok(inbox::list(&self.database, &caller.filter(query)?).await?)
    }

    /// How many questions the caller may answer, up to a thousand.
    pub async fn inbox_count(&self, caller: &Caller) -> Result<i64> {
        let all = InboxQuery { stage: Stage::Open, workflow_id: None, thread_id: None, before: None, limit: COUNTED };
        Ok(inbox::count(&self.database, &caller.filter(all)?).await?)
    }

    /// A question that is on one of the caller's threads, or names the caller.
    pub async fn question(&self, caller: &Caller, id: &str) -> Result<Question> {
        caller.refuse_end_user(USE_THE_INBOX)?;
        let question = questions::get(&self.database, id.parse().map_err(|_| not_found(id))?).await?;
        let seen = |question: &Question| caller.sees_thread_of(question) || caller.is_among(&question.people());
        question.filter(seen).ok_or_else(|| not_found(id))
    }
}
