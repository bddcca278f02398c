//! Questions to people, and their answers.

use serde::{Deserialize, Serialize};
use superstep_workflow::format::{Fields, Policy};
use superstep_workflow::{Map, Text, Value};
use unicode_normalization::UnicodeNormalization;

const APPROVING_WORDS: [&str; 6] = ["approved", "approve", "yes", "ok", "duyệt", "đồng ý"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    /// Tells apart the questions of one task.
    pub key: Text,
    /// What clients see as the interrupt's value.
    pub value: Value,
    #[serde(flatten)]
    pub policy: Policy,
}

/// An open question as clients see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interrupt {
    pub id: Text,
    pub value: Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub value: Value,
    /// The email address of the user who answered; none for a token or a deadline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<Text>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
}

/// What a person decided about one tool call.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Decision {
    Approve,
    Edit { edited_action: EditedAction },
    Reject { message: Option<Text> },
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct EditedAction {
    name: Option<Text>,
    pub(crate) args: Map,
}

/// Only `true` or a plain word of approval approves: "not approved" must never pay out a refund.
pub fn approves(answer: &Value) -> bool {
    match answer {
        Value::Text(text) => APPROVING_WORDS.contains(&text.trim().to_lowercase().nfc().collect::<String>().as_str()),
        other => other.as_bool() == Some(true),
    }
}

impl Question {
    /// Whether `answer` fits the question's form or its tool calls.
    pub fn check(&self, answer: &Value) -> Result<(), String> {
        match (&self.value["form"], answer) {
            _ if self.value["action_requests"].as_list().is_some() => self.decisions(answer).map(drop),
            (form @ Value::Map(_), Value::Map(given)) => {
                form.parse::<Fields>().map_err(|error| error.to_string())?.check_complete(given)
            }
            _ => Ok(()),
        }
    }

    /// One decision for each tool call. A plain answer decides them all.
    pub(crate) fn decisions(&self, answer: &Value) -> Result<Vec<Decision>, String> {
        let requests = self.value["action_requests"].as_list().cloned().unwrap_or_default();
        if matches!(answer, Value::Bool(_) | Value::Text(_)) {
            let rejection = Decision::Reject { message: answer.as_str().map(Text::from) };
            return Ok(vec![if approves(answer) { Decision::Approve } else { rejection }; requests.len()]);
        }
        let decisions: Vec<Decision> = answer["decisions"].parse().map_err(|error| format!("`decisions`: {error}"))?;
        if decisions.len() != requests.len() {
            return Err(format!("there are {} decisions for {} tool calls", decisions.len(), requests.len()));
        }
        // Another tool may have other approvers.
        let renamed = decisions.iter().zip(requests.iter()).any(|(decision, request)| match decision {
            Decision::Edit { edited_action: EditedAction { name: Some(name), .. } } => {
                *name != request["name"].to_text()
            }
            _ => false,
        });
        if renamed { Err("an edit can change a call's arguments, but not its tool".into()) } else { Ok(decisions) }
    }
}
