use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Agent, Code, Email, Http, Human, Llm, Mcp, Policy, Store, Tool};
use crate::{Text, template::Template};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = crate::schema::close_each_node_type)]
pub struct Node {
    #[serde(flatten)]
    pub action: Action,
    pub description: Option<Text>,
    /// State fields and the values to write to them.
    pub update: Option<IndexMap<Text, Template>>,
    /// A value for the `custom` stream.
    pub emit: Option<Template>,
    pub retry: Option<Retry>,
    /// How long one attempt may take.
    #[schemars(range(min = 0.001, max = 31_536_000))]
    pub timeout_seconds: Option<f64>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a node is parsed once and never moved")]
pub enum Action {
    /// Writes to the state.
    Set,
    /// Fails the run.
    Fail(Fail),
    /// Waits for some time.
    Wait(Wait),
    /// Asks a person and waits for the answer.
    Human(Human),
    /// Calls a model.
    Llm(Llm),
    /// Lets a model use tools until it has a reply.
    Agent(Agent),
    /// Sends an HTTP request.
    Http(Box<Http>),
    /// Runs Python in a sandbox.
    Code(Code),
    /// Runs another workflow as a subgraph.
    Workflow(Subworkflow),
    /// Calls a tool of an MCP server.
    Mcp(Mcp),
    /// Reads, writes or searches long-term memory.
    Store(Store),
    /// Sends a mail.
    Email(Email),
}

/// Tries a failed node again, whatever the error.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Retry {
    /// Tries in all, the first included. Default: 3.
    #[schemars(range(min = 1, max = 100))]
    pub attempts: Option<u32>,
    /// The pause after the first failure; it doubles each time. Default: 0.5.
    #[schemars(range(min = 0, max = 86_400))]
    pub backoff_seconds: Option<f64>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Fail {
    pub message: Template,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Wait {
    pub seconds: Template,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Subworkflow {
    /// The id of the workflow to run.
    pub workflow: Text,
    /// Its input. Default: the fields of the same name.
    pub input: Option<IndexMap<Text, Template>>,
}

impl Node {
    pub fn tools(&self) -> &[Tool] {
        if let Action::Agent(agent) = &self.action { &agent.tools } else { &[] }
    }

    /// This node and, at any depth, the nodes that are its tools.
    pub fn with_tools(&self) -> Vec<&Node> {
        std::iter::once(self).chain(self.tools().iter().filter_map(Tool::node).flat_map(Node::with_tools)).collect()
    }

    pub fn model(&self) -> Option<&Llm> {
        match &self.action {
            Action::Llm(llm) | Action::Agent(Agent { llm, .. }) => Some(llm),
            _ => None,
        }
    }

    /// Who is asked by this node itself and before its tools run.
    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        let own = if let Action::Human(human) = &self.action { Some(&human.policy) } else { None };
        own.into_iter().chain(self.tools().iter().filter_map(Tool::approval))
    }
}

impl Action {
    /// The node's `type`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Set => "set",
            Self::Fail(_) => "fail",
            Self::Wait(_) => "wait",
            Self::Human(_) => "human",
            Self::Llm(_) => "llm",
            Self::Agent(_) => "agent",
            Self::Http(_) => "http",
            Self::Code(_) => "code",
            Self::Workflow(_) => "workflow",
            Self::Mcp(_) => "mcp",
            Self::Store(_) => "store",
            Self::Email(_) => "email",
        }
    }

    /// The settings that are templates, by key. A URL and a sub-workflow's input have their own types.
    pub(crate) fn templates(&self) -> Vec<(&'static str, &Template)> {
        macro_rules! settings {
            ($node:expr; $($required:ident)*; $($optional:ident)*) => {
                [$((stringify!($required), Some(&$node.$required)),)* $((stringify!($optional), $node.$optional.as_ref()),)*]
                    .into_iter()
                    .filter_map(|(key, template)| Some((key, template?)))
                    .collect()
            };
        }
        match self {
            Self::Set | Self::Code(_) | Self::Workflow(_) => Vec::new(),
            Self::Fail(node) => settings!(node; message;),
            Self::Wait(node) => settings!(node; seconds;),
            Self::Human(node) => settings!(node; question; details choices),
            Self::Llm(llm) | Self::Agent(Agent { llm, .. }) => settings!(llm; ; system prompt temperature max_tokens),
            Self::Http(node) => settings!(node; ; query headers json form body),
            Self::Mcp(node) => settings!(node; ; arguments),
            Self::Store(node) => settings!(node; namespace; key value query filter limit),
            Self::Email(node) => settings!(node; to subject body;),
        }
    }
}
