//! The outbox's rows for a question's channels.

use serde::{Deserialize, Serialize};
use superstep_store::Statement;
use superstep_store::outbox::Delivery;
use superstep_store::questions::Question;
use superstep_workflow::{Text, Value};
use uuid::Uuid;

use crate::clock;

pub(super) const NOTICE: &str = "question";
pub(super) const CLOSING: &str = "question_closed";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Occasion {
    Asked,
    Reminder,
    Escalated,
}

/// A message that puts a question to people.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notice {
    pub(super) question: Uuid,
    pub(super) workflow_id: Text,
    pub(super) occasion: Occasion,
    pub(super) connection: Text,
    /// A chat or an address, as the workflow has it.
    pub(super) to: Option<Text>,
    /// Without `to`, the approver's email address; with neither, it is for each approver.
    pub(super) person: Option<Text>,
}

/// Takes the buttons off a question's chat messages.
#[derive(Serialize, Deserialize)]
pub(super) struct Closing {
    pub(super) question: Uuid,
    pub(super) workflow_id: Text,
    /// What the messages say instead.
    pub(super) outcome: String,
}

pub(super) fn notices(question: &Question, occasion: Occasion) -> impl Iterator<Item = Statement> {
    question.policy.channels.iter().map(move |channel| {
        let (workflow_id, connection, to) =
            (question.workflow_id.clone(), channel.connection.clone(), channel.to.clone());
        let notice = Notice { question: question.id, workflow_id, occasion, connection, to, person: None };
        Delivery::new(NOTICE, Some(question.thread_key), Value::of(notice), clock::tick()).insert()
    })
}

pub(super) fn closing(question: &Question, outcome: impl FnOnce() -> String) -> Option<Statement> {
    (!question.policy.channels.is_empty()).then(|| {
        let closing = Closing { question: question.id, workflow_id: question.workflow_id.clone(), outcome: outcome() };
        // It must outlive the thread.
        Delivery::new(CLOSING, None, Value::of(closing), clock::tick()).insert()
    })
}
