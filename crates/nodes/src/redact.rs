//! Keeps credentials out of what is stored and shown, also when the other side repeats them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use superstep_workflow::{Failure, Map, Text, Value};

use crate::Connection;

const HIDDEN: &str = "[hidden]";
const MESSAGE_CHARS: usize = 1500;
/// Shorter secrets are also ordinary words and numbers; replacing those would corrupt a result.
const SHORTEST_IN_RESULT: usize = 8;
const SHORTEST_IN_FAILURE: usize = 4;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Every spelling of some secrets, longest first.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(connection: Option<&Connection>) -> Self {
        Self(Vec::new()).and(connection.into_iter().flat_map(Connection::secrets))
    }

    pub fn and(mut self, secrets: impl Iterator<Item = Text>) -> Self {
        for secret in secrets {
            let secret = secret.trim();
            let scheme = secret.split_once(' ').filter(|(scheme, _)| {
                ["bearer", "basic", "token", "bot", "key", "apikey"].contains(&scheme.to_lowercase().as_str())
            });
            let secret = scheme.map_or(secret, |(_, credential)| credential.trim());
            let quoted = Value::from(secret).to_string();
            let in_json = &quoted[1..quoted.len() - 1];
            self.0.extend([
                secret.to_owned(),
                in_json.to_owned(),
                in_json.replace('/', "\\/"),
                utf8_percent_encode(secret, RESERVED).to_string(),
                url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            ]);
        }
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
        self
    }

    pub fn hide_in_outcome(&self, outcome: Result<Value, Failure>) -> Result<Value, Failure> {
        match outcome {
            Ok(value) if self.0.is_empty() => Ok(value),
            Ok(value) => Ok(self.hide_in_value(&value)),
            Err(failure) => Err(self.hide_in_failure(failure)),
        }
    }

    /// Shortens the message too, and only now, since a secret that was cut would not be found.
    pub fn hide_in_failure(&self, failure: Failure) -> Failure {
        let mut message = self.hide(&failure.message, SHORTEST_IN_FAILURE);
        if let Some((end, _)) = message.char_indices().nth(MESSAGE_CHARS) {
            message = format!("{}…", &message[..end]).into();
        }
        Failure { message, ..failure }
    }

    fn hide_in_value(&self, value: &Value) -> Value {
        match value {
            Value::Text(text) => self.hide(text, SHORTEST_IN_RESULT).into(),
            Value::List(list) => list.iter().map(|item| self.hide_in_value(item)).collect(),
            Value::Map(map) => {
                let hide = |(key, item)| (self.hide(key, SHORTEST_IN_RESULT), self.hide_in_value(item));
                Map::from_iter(map.iter().map(hide)).into()
            }
            plain => plain.clone(),
        }
    }

    fn hide(&self, text: &Text, shortest: usize) -> Text {
        let secrets = self.0.iter().take_while(|secret| secret.len() >= shortest);
        secrets.fold(
            text.clone(),
            |text, secret| {
                if text.contains(secret) { text.replace(secret, HIDDEN).into() } else { text }
            },
        )
    }
}
