//! Questions to people: what is asked, of whom, where, and for how long.

use jiff::{SignedDuration, Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fields;
use crate::{Text, Value, template::Template};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Human {
    pub question: Template,
    /// Shown with the question.
    pub details: Option<Template>,
    /// Answers offered as buttons. They do not restrict the answer.
    pub choices: Option<Template>,
    /// The fields of an answer that is an object. Those without a default are required.
    pub form: Option<Fields>,
    #[serde(flatten)]
    pub policy: Policy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Policy {
    /// Who alone may answer: email addresses, or `role:admin`, `role:editor`, `role:viewer`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub approvers: Vec<Text>,
    /// Where the question is sent, beside the inbox.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<Channel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Deadline>,
}

/// `true`, or who must approve.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Approval {
    Required(bool),
    By(Policy),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Channel {
    pub connection: Text,
    /// A chat channel or an address. Default: each approver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Text>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Deadline {
    /// When the question expires.
    pub after: Option<Duration>,
    pub remind_every: Option<Duration>,
    pub escalate: Option<Escalation>,
    /// The answer on expiry. Default: `false`.
    pub answer: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Escalation {
    pub after: Duration,
    /// Who may answer from then on, beside the approvers.
    pub to: Vec<Text>,
}

/// A length of time such as `90s`, `30m`, `4h` or `2d`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Duration(pub Text);

impl Duration {
    /// None unless the text is a positive length of time.
    pub fn length(&self) -> Option<SignedDuration> {
        let length = self.0.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        length.is_positive().then_some(length)
    }
}

impl Approval {
    pub fn policy(&self) -> Option<&Policy> {
        static ANYONE: Policy = Policy { approvers: Vec::new(), channels: Vec::new(), deadline: None };
        match self {
            Self::Required(required) => required.then_some(&ANYONE),
            Self::By(policy) => Some(policy),
        }
    }
}
