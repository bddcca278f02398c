//! What nodes ask of the outside, once their settings are rendered: made by the engine, carried out elsewhere.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::format::{Method, StoreScope};
use crate::template::TemplateError;
use crate::{List, Map, Text, Value};

#[derive(Clone, Debug)]
pub enum Call {
    /// Gives the reply as an `ai` message in LangChain's form.
    Model(ModelCall),
    /// Gives `{status, headers, text, json}`.
    Http(HttpCall),
    /// Gives what `run` returns.
    Code(CodeCall),
    /// Gives `{text, json}`.
    Mcp(McpCall),
    /// Gives an MCP server's tools as a list of [`ToolSpec`].
    McpTools { connection: Text },
    /// Gives the item or null, or the items.
    Store(StoreCall),
    /// Gives null.
    Email(EmailCall),
}

#[derive(Clone, Debug, Default)]
pub struct ModelCall {
    pub connection: Text,
    pub model: Text,
    pub system: Option<Text>,
    /// In LangChain's form.
    pub messages: List,
    pub tools: Vec<ToolSpec>,
    /// The JSON Schema to ask for. The caller checks the reply against it.
    pub schema: Option<Map>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: Text,
    pub description: Text,
    /// A JSON Schema.
    pub parameters: Map,
}

/// A piece of a model's reply, as it arrives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delta {
    Text(Text),
    /// More of the arguments of the reply's tool call number `index`. Its first piece has the id and the name.
    ToolCall {
        index: u32,
        id: Option<Text>,
        name: Option<Text>,
        arguments: Text,
    },
}

#[derive(Clone, Debug, Default)]
pub struct HttpCall {
    pub connection: Option<Text>,
    pub method: Method,
    pub url: String,
    pub query: Map,
    pub headers: Map,
    pub body: Option<HttpBody>,
    /// The node's `timeout_seconds`, in place of the default.
    pub timeout: Option<Duration>,
}

/// Whether a header of this name carries a credential.
pub fn is_credential(header: &str) -> bool {
    const SIGNS: [&str; 8] =
        ["authorization", "auth-token", "access-token", "private-token", "api-key", "apikey", "secret", "cookie"];
    let header = header.to_ascii_lowercase();
    SIGNS.iter().any(|sign| header.contains(sign))
}

#[derive(Clone, Debug)]
pub enum HttpBody {
    Json(Value),
    Form(Map),
    Text(Text),
}

#[derive(Clone, Debug)]
pub struct CodeCall {
    pub source: Text,
    /// What `run` is given: the state, with `item` and `index`, `error` or `args` added where the node has them.
    pub state: Map,
    /// The node's `timeout_seconds`, in place of the default.
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct McpCall {
    pub connection: Text,
    pub tool: Text,
    pub arguments: Map,
}

#[derive(Clone, Debug)]
pub struct StoreCall {
    /// The id of the workflow that the node is in.
    pub workflow: Text,
    pub scope: StoreScope,
    pub namespace: Vec<Text>,
    pub operation: StoreOperation,
}

#[derive(Clone, Debug)]
pub enum StoreOperation {
    Get { key: Text },
    Put { key: Text, value: Map },
    Delete { key: Text },
    Search { query: Option<Text>, filter: Map, limit: u32 },
}

#[derive(Clone, Debug)]
pub struct EmailCall {
    pub connection: Text,
    pub to: Vec<Text>,
    pub subject: Text,
    pub body: Text,
}

/// Why a node or a run failed. It is stored and shown, so it never holds a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{kind}: {message}")]
pub struct Failure {
    /// The error's type, such as `WorkflowError`.
    #[serde(rename = "error")]
    pub kind: Text,
    pub message: Text,
    /// Set if trying again may help: the least time to wait first.
    #[serde(skip)]
    pub passing: Option<Duration>,
}

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.into(), message: message.to_string().into(), passing: None }
    }

    #[must_use]
    pub fn passing(self, retry_after: Duration) -> Self {
        Self { passing: Some(retry_after), ..self }
    }
}

impl From<TemplateError> for Failure {
    fn from(error: TemplateError) -> Self {
        Self::new("TemplateError", error)
    }
}
