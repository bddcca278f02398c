//! Questions to people. Their rows are written in units that their thread guards.

use serde::{Deserialize, Serialize};
use superstep_workflow::format::Policy;
use superstep_workflow::{Text, Value};
use uuid::Uuid;

use crate::{Database, Json, Micros, Owner, Position, Result, Statement};

word! {
    pub enum Stage {
        /// Whoever sees the thread may answer.
        Open = "open",
        /// Only its approvers may.
        Reserved = "reserved",
        Closed = "closed",
    }
}

word! {
    /// Where an answer was given.
    pub enum Via {
        /// A run of the LangGraph API.
        Api = "api",
        Inbox = "inbox",
        Slack = "slack",
        Telegram = "telegram",
        Email = "email",
        Teams = "teams",
        Webhook = "webhook",
        Deadline = "deadline",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub answer: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<Text>,
    /// An email address, or the name of a token, an end user or a connection.
    pub by: Text,
    /// What the workflow sees as `result.by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<Text>,
    pub via: Via,
    pub at: Micros,
}

row! {
    pub struct Question in "questions" {
        /// The interrupt's id.
        pub id: Uuid,
        pub thread_key: i64,
        pub thread_id: Uuid,
        /// The account of the thread's owner.
        pub owner: Text,
        pub workflow_id: Text,
        /// The run that asked.
        pub run_id: Option<Uuid>,
        pub node: Text,
        /// The interrupt's value.
        pub value: Json<Value>,
        pub policy: Json<Policy>,
        pub stage: Stage,
        /// Of its asking, and later of its closing.
        pub position: Position,
        pub escalated: bool,
        /// The thread went on without it, or without its decision.
        pub withdrawn: bool,
        pub decision: Option<Json<Decision>>,
        /// The run that has yet to bring the decision to the thread.
        pub held_by: Option<Uuid>,
        pub asked_at: Micros,
        /// Its next reminder, escalation or expiry; once closed, when its decision is to get a new run.
        pub due_at: Option<Micros>,
    }
}

impl Question {
    pub fn is_open(&self) -> bool {
        self.stage != Stage::Closed
    }

    pub fn account(&self) -> Owner {
        Owner { account: self.owner.clone(), end_user: Text::default() }
    }

    /// The email addresses and roles that it has been put to so far.
    pub fn people(&self) -> Vec<Text> {
        let escalation = self.policy.deadline.as_ref().and_then(|deadline| deadline.escalate.as_ref());
        let later = escalation.filter(|_| self.escalated).into_iter().flat_map(|escalation| &escalation.to);
        self.policy.approvers.iter().chain(later).map(|person| person.to_lowercase().into()).collect()
    }

    /// Stores it, whether or not it was stored before.
    pub fn save(&self) -> Vec<Statement> {
        let mut upsert = self.insert();
        upsert.push(
            " ON CONFLICT (id) DO UPDATE SET value = excluded.value, stage = excluded.stage,
             position = excluded.position, escalated = excluded.escalated, withdrawn = excluded.withdrawn,
             decision = excluded.decision, held_by = excluded.held_by, asked_at = excluded.asked_at,
             due_at = excluded.due_at",
            &[],
        );
        let clear = "DELETE FROM approvers WHERE thread_key = ?1 AND question_id = ?2";
        let clear = self.may_name_people().then(|| sql!(clear, self.thread_key, self.id));
        let insert = "INSERT INTO approvers (thread_key, question_id, person, workflow_id, closed, position)
                      VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING";
        let named = |person: Text| {
            sql!(insert, self.thread_key, self.id, person, self.workflow_id, !self.is_open(), self.position)
        };
        [upsert].into_iter().chain(clear).chain(self.people().into_iter().map(named)).collect()
    }

    /// Closes it as of its `position`, and keeps a decision that it has.
    pub fn withdraw(&self) -> impl Iterator<Item = Statement> + use<> {
        let question = "UPDATE questions SET stage = 'closed', withdrawn = 1, held_by = NULL, due_at = NULL,
                        position = ?2 WHERE id = ?1";
        let people = "UPDATE approvers SET closed = 1, position = ?3 WHERE thread_key = ?1 AND question_id = ?2";
        let people = self.may_name_people().then(|| sql!(people, self.thread_key, self.id, self.position));
        [sql!(question, self.id, self.position)].into_iter().chain(people)
    }

    fn may_name_people(&self) -> bool {
        !self.policy.approvers.is_empty() || self.policy.deadline.is_some()
    }
}

pub fn reword(id: Uuid, value: &Value) -> Statement {
    sql!("UPDATE questions SET value = ?2 WHERE id = ?1", id, Json(value))
}

/// The thread's journal has the decision now.
pub fn release(id: Uuid) -> Statement {
    sql!("UPDATE questions SET held_by = NULL, due_at = NULL WHERE id = ?1", id)
}

pub async fn get(database: &Database, id: Uuid) -> Result<Option<Question>> {
    database.one(sql!(Question::select("WHERE id = ?1"), id)).await
}

pub async fn open_on(database: &Database, thread_key: i64) -> Result<Vec<Question>> {
    // The expression keeps SQLite from choosing an index that begins with the stage.
    database.few(sql!(Question::select("WHERE thread_key = ?1 AND stage || '' <> 'closed'"), thread_key)).await
}

pub async fn held_by(database: &Database, thread_key: i64, run: Uuid) -> Result<Vec<Question>> {
    database.few(sql!(Question::select("WHERE thread_key = ?1 AND held_by = ?2"), thread_key, run)).await
}

/// The ids and threads of some of the questions that are due.
pub async fn due(database: &Database, now: Micros, limit: i64) -> Result<Vec<(Uuid, Uuid)>> {
    database
        .few(sql!("SELECT id, thread_id FROM questions WHERE due_at <= ?1 ORDER BY due_at LIMIT ?2", now, limit))
        .await
}
