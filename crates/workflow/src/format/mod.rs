//! The types of a workflow document. Their doc comments are the descriptions in its JSON Schema.

mod approval;
mod edge;
mod field;
mod model;
mod node;
mod outside;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

pub use approval::{Approval, Channel, Deadline, Duration, Escalation, Human, Policy};
pub use edge::{Edge, EdgeKind, Source};
pub use field::{Field, FieldType, Fields, Reducer};
pub use model::{Agent, Llm, McpTools, NodeTool, Tool};
pub use node::{Action, Fail, Node, Retry, Subworkflow, Wait};
pub use outside::{Code, Email, Http, Mcp, Method, Store, StoreOp, StoreScope};

use crate::{Map, Text, Value, template::Expression};

pub const START: &str = "__start__";
pub const END: &str = "__end__";

/// A Superstep workflow.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Workflow {
    /// The assistant id, the graph id and the editor's URL: lower-case letters, digits, `_` and `-`.
    pub id: Text,
    /// Shown in the studio and as the assistant's name.
    pub name: Option<Text>,
    /// Shown in the studio and as the assistant's description.
    pub description: Option<Text>,
    /// The fields that nodes read and write.
    pub state: Fields,
    /// The state fields that a run's input may set. Default: all.
    pub input: Option<Vec<Text>>,
    /// The state fields that a run returns. Default: all.
    pub output: Option<Vec<Text>>,
    /// Settings of an assistant or a run, declared like state fields.
    #[serde(default)]
    pub context: Fields,
    /// What a run that names no strategy gets on a busy thread.
    pub multitask_strategy: Option<MultitaskStrategy>,
    pub nodes: IndexMap<Text, Node>,
    pub edges: Vec<Edge>,
    /// Where each node is drawn, as `[x, y]`. It never changes what a run does.
    #[serde(default)]
    pub layout: IndexMap<Text, [f64; 2]>,
    #[serde(default)]
    pub tests: Vec<TestCase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MultitaskStrategy {
    Reject,
    Enqueue,
    Interrupt,
    Rollback,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct TestCase {
    pub name: Text,
    #[serde(default)]
    pub input: Map,
    #[serde(default)]
    pub context: Map,
    /// For each node that asks, its answers in order.
    #[serde(default)]
    pub answers: IndexMap<Text, Vec<Value>>,
    /// For each node that is not to run, its `result`.
    #[serde(default)]
    pub mock: Map,
    /// Expressions over the final `state` that must hold.
    #[serde(default)]
    pub expect: Vec<Expression>,
}

impl Workflow {
    pub fn title(&self) -> &Text {
        self.name.as_ref().unwrap_or(&self.id)
    }

    /// Chat pages cannot name a strategy and would lose a refused message, so conversations queue.
    pub fn default_strategy(&self) -> MultitaskStrategy {
        let chats = self.state.values().any(|field| field.kind == FieldType::Messages);
        self.multitask_strategy.unwrap_or(if chats { MultitaskStrategy::Enqueue } else { MultitaskStrategy::Reject })
    }

    pub fn is_output(&self, field: &str) -> bool {
        self.output.as_ref().is_none_or(|fields| fields.iter().any(|name| **name == *field))
    }

    /// The part of `state` that a run returns.
    pub fn output_of(&self, state: &Map) -> Map {
        state.filtered(|field| self.is_output(field))
    }

    /// Every node, and every node that is a tool of one.
    pub fn all_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().flat_map(Node::with_tools)
    }

    /// The ids of the workflows that this one calls.
    pub fn calls(&self) -> impl Iterator<Item = &Text> {
        self.all_nodes().filter_map(|node| match &node.action {
            Action::Workflow(call) => Some(&call.workflow),
            _ => None,
        })
    }
}

/// Tells an explicit `null` from a missing key.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
