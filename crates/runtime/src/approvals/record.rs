//! How a question ended, in words.

use serde::Serialize;
use superstep_engine::approves;
use superstep_store::Statement;
use superstep_store::questions::{Decision, Question, Via};
use superstep_workflow::{Text, Value, map};

use crate::{Code, Error, audit, clock};

pub(super) const WITHDRAWN: &str = "Withdrawn: this question needs no answer any more.";
/// Of a question, an answer or a comment in the audit log.
const RECORDED_CHARS: usize = 2000;
const QUOTED_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Open,
    Approved,
    Rejected,
    /// With text, a form, or tool calls of which some were edited or rejected.
    Answered,
    Expired,
    Withdrawn,
}

impl Outcome {
    pub fn of(question: &Question) -> Self {
        let Some(decision) = question.decision.as_deref().filter(|_| !question.withdrawn) else {
            return if question.is_open() { Self::Open } else { Self::Withdrawn };
        };
        let calls = decision.answer["decisions"].as_list().filter(|_| !question.value["action_requests"].is_null());
        let all = |kind| calls.is_some_and(|calls| calls.iter().all(|call| call["type"].as_str() == Some(kind)));
        match &decision.answer {
            _ if decision.via == Via::Deadline => Self::Expired,
            answer if approves(answer) || all("approve") => Self::Approved,
            answer if answer.as_bool() == Some(false) || all("reject") => Self::Rejected,
            _ => Self::Answered,
        }
    }
}

fn shorten(text: &str, chars: usize) -> Text {
    text.char_indices().nth(chars).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// One sentence on a question that is closed.
pub(super) fn sentence(question: &Question) -> String {
    let Some(Decision { answer, by, via, .. }) = question.decision.as_deref() else { return WITHDRAWN.into() };
    let place = match via {
        Via::Api => "through the API",
        Via::Inbox => "in the inbox",
        Via::Slack => "in Slack",
        Via::Telegram => "in Telegram",
        Via::Email | Via::Teams | Via::Webhook | Via::Deadline => "through a link",
    };
    let who = format!("by {} {place}", shorten(by, QUOTED_CHARS));
    match Outcome::of(question) {
        Outcome::Approved => format!("Approved {who}."),
        Outcome::Rejected => format!("Rejected {who}."),
        Outcome::Answered => format!("Answered {who}: {}", shorten(&answer.to_text(), QUOTED_CHARS)),
        Outcome::Expired => "Expired: nobody answered in time.".into(),
        Outcome::Open | Outcome::Withdrawn => WITHDRAWN.into(),
    }
}

pub(super) fn already_decided(question: &Question) -> Error {
    let decision = question.decision.as_deref();
    let details = map! {
        "status" => Value::of(Outcome::of(question)),
        "by" => decision.map(|decision| decision.by.clone()),
        "via" => decision.map(|decision| decision.via.as_str()),
        "at" => clock::iso(clock::time_of(question.position)),
    };
    Error::new(Code::ApprovalAlreadyDecided, format!("This question is closed. {}", sentence(question)))
        .with_details(details)
}

/// The audit log's entry on a decision. It stays when the thread is deleted.
pub(super) fn entry(action: &str, question: &Question, decision: &Decision) -> Statement {
    let short = |value: &Value| match value.size() > RECORDED_CHARS {
        true => shorten(&value.to_text(), RECORDED_CHARS).into(),
        false => value.clone(),
    };
    let details = map! {
        "id" => question.id.simple().to_string(),
        "thread_id" => question.thread_id.to_string(),
        "question" => short(&question.value),
        "answer" => short(&decision.answer),
        "comment" => short(&decision.comment.clone().into()),
        "via" => decision.via.as_str(),
    };
    audit::entry(&decision.by, action, &question.workflow_id, details)
}

/// What an interrupt's value asks.
pub fn headline(value: &Value) -> String {
    let Some(calls) = value["action_requests"].as_list() else { return value["question"].to_text().to_string() };
    format!("Run {}?", calls.iter().map(|call| call["name"].to_text()).collect::<Vec<_>>().join(", "))
}
