use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Text, template::Expression};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Edge {
    /// A node, `__start__`, or a list of nodes that must all have finished.
    pub from: Source,
    /// A node or `__end__`.
    pub to: Text,
    /// Fires if this holds.
    pub when: Option<Expression>,
    /// Fires if no `when` edge of the same node did.
    #[serde(default)]
    pub otherwise: bool,
    /// Fires once for each element of this list, in parallel.
    pub each: Option<Expression>,
    /// Fires if the node fails, instead of its other edges.
    #[serde(default)]
    pub on_error: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Source {
    One(Text),
    All(Vec<Text>),
}

#[derive(Clone, Copy, Debug)]
pub enum EdgeKind<'a> {
    Always,
    When(&'a Expression),
    Otherwise,
    Join,
    Each(&'a Expression),
    OnError,
}

impl Edge {
    pub fn sources(&self) -> &[Text] {
        match &self.from {
            Source::One(node) => std::slice::from_ref(node),
            Source::All(nodes) => nodes,
        }
    }

    pub fn kind(&self) -> EdgeKind<'_> {
        self.kinds().next().unwrap_or(EdgeKind::Always)
    }

    /// A valid edge has at most one.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = EdgeKind<'_>> {
        let kinds = [
            (self.sources().len() > 1).then_some(EdgeKind::Join),
            self.when.as_ref().map(EdgeKind::When),
            self.otherwise.then_some(EdgeKind::Otherwise),
            self.each.as_ref().map(EdgeKind::Each),
            self.on_error.then_some(EdgeKind::OnError),
        ];
        kinds.into_iter().flatten()
    }
}
