//! What a question's message says, and what its buttons mean.

use superstep_nodes::channel::Message;
use superstep_store::questions::Question;
use superstep_workflow::{Value, map};

use crate::approvals::outgoing::{Notice, Occasion};
use crate::{Runtime, clock, headline};

/// Slack takes 25 buttons in a row. With more choices than this, they are offered only in the inbox.
const MOST_BUTTONS: usize = 20;
/// After the question's id and a colon: the button that opens a dialog. The others have their answer's index.
pub(super) const WRITE: &str = "write";

/// The answers that have buttons, with their labels.
pub(super) fn offered(question: &Question) -> Vec<(String, Value)> {
    match question.value["choices"].as_list().filter(|choices| !choices.is_empty()) {
        _ if !takes_text(question) => Vec::new(),
        Some(choices) if choices.len() > MOST_BUTTONS => Vec::new(),
        Some(choices) => {
            let labelled = choices.iter().map(|choice| (choice.to_text().trim().to_owned(), choice.clone()));
            labelled.filter(|(label, _)| !label.is_empty()).collect()
        }
        None => vec![("Approve".into(), true.into()), ("Reject".into(), false.into())],
    }
}

/// A form is filled in on a page.
pub(super) fn takes_text(question: &Question) -> bool {
    question.value["form"].is_null()
}

fn lines(value: &Value) -> String {
    match value.as_map() {
        Some(named) => {
            named.iter().map(|(name, value)| format!("{name}: {}", value.to_text())).collect::<Vec<_>>().join("\n")
        }
        None => value.to_text().to_string(),
    }
}

/// The question with all that an approver must see to decide.
pub(super) fn text(question: &Question) -> String {
    let calls = question.value["action_requests"].as_list().into_iter().flat_map(|calls| calls.iter());
    // As JSON, an argument with line breaks cannot pass for several.
    let calls = calls.map(|call| format!("{} {}", call["name"].to_text(), call["args"]));
    let parts = [headline(&question.value), lines(&question.value["details"])].into_iter().chain(calls);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(super) fn message(question: &Question, notice: &Notice, id: String, link: String) -> Message {
    let (prefix, kind) = match notice.occasion {
        Occasion::Asked => ("", "question.asked"),
        Occasion::Reminder => ("Reminder: ", "question.reminder"),
        Occasion::Escalated => ("Escalated: ", "question.escalated"),
    };
    let (question_id, expiry) = (question.id.simple(), Runtime::expiry_of(question));
    let until = expiry.map(|time| clock::timestamp(time).strftime(", until %Y-%m-%d %H:%M UTC").to_string());
    let data = map! {
        "id" => question_id.to_string(),
        "workflow_id" => question.workflow_id.clone(),
        "thread_id" => question.thread_id.to_string(),
        "node" => question.node.clone(),
        "question" => headline(&question.value),
        "value" => question.value.0.clone(),
        "approvers" => question.people().into_iter().collect::<Value>(),
        "to" => notice.to.clone(),
        "url" => link.clone(),
        "expires_at" => expiry.map(clock::iso),
    };
    let buttons = offered(question).into_iter().enumerate();
    Message {
        id,
        text: format!("{prefix}{}\n\nAsked by {}{}", text(question), question.workflow_id, until.unwrap_or_default()),
        link: Some(link),
        buttons: buttons.map(|(index, (label, _))| (label, format!("{question_id}:{index}"))).collect(),
        write: takes_text(question).then(|| format!("{question_id}:{WRITE}")),
        event: Message::event(kind, data.into()),
    }
}
