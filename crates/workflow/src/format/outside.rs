//! The nodes that reach outside the run, apart from models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Text;
use crate::template::{Template, UrlTemplate};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Http {
    #[serde(default)]
    pub method: Method,
    /// With a connection, it may be a path below the connection's base URL.
    pub url: UrlTemplate,
    /// Query parameters, as an object.
    pub query: Option<Template>,
    pub headers: Option<Template>,
    /// A body that is sent as JSON.
    pub json: Option<Template>,
    /// A body that is sent as a form.
    pub form: Option<Template>,
    /// A body that is sent as it is.
    pub body: Option<Template>,
    /// The connection that supplies the base URL and the credentials.
    pub connection: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[default]
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Head,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Code {
    /// Python that defines `run(state)`.
    pub source: Text,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Mcp {
    pub connection: Text,
    pub tool: Text,
    pub arguments: Option<Template>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Store {
    pub op: StoreOp,
    /// A list of labels; for `search`, a prefix.
    pub namespace: Template,
    pub key: Option<Template>,
    /// The object to `put`.
    pub value: Option<Template>,
    /// Text to `search` for by meaning.
    pub query: Option<Template>,
    /// What the values that `search` finds must match.
    pub filter: Option<Template>,
    /// How many items `search` finds. Default: 10.
    pub limit: Option<Template>,
    /// Whose store: that of the thread's `owner`, or the one that the `workflow`'s tokens see.
    #[serde(default)]
    pub scope: StoreScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoreOp {
    Get,
    Put,
    Delete,
    Search,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoreScope {
    #[default]
    Owner,
    Workflow,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Email {
    pub connection: Text,
    /// An address or a list of them.
    pub to: Template,
    pub subject: Template,
    /// Plain text.
    pub body: Template,
}
