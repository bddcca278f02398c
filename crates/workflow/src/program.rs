//! A workflow linked with the versions of its sub-workflows, ready to run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::format::{Action, Edge, Field, Node};
use crate::{Text, Workflow, limits};

/// The version of a workflow and of each sub-workflow below it, by id.
pub type Versions = BTreeMap<Text, i64>;

#[derive(Debug)]
pub struct Program {
    pub workflow: Arc<Workflow>,
    pub versions: Arc<Versions>,
    children: BTreeMap<Text, Arc<Program>>,
    outgoing: HashMap<Text, Vec<usize>>,
    /// The fields that nodes with named approvers write.
    approved_fields: BTreeSet<Text>,
    names_approvers: bool,
}

type Find<'a> = &'a dyn Fn(&str) -> Option<(Arc<Workflow>, i64)>;

impl Program {
    /// Links workflow `id`. `find` gives each workflow with its version.
    pub fn link(id: &str, find: Find) -> Result<Arc<Self>, String> {
        link_below(&mut Vec::new(), id, find, &mut BTreeMap::new())
    }

    /// Panics unless the workflow calls `id`.
    pub fn child(&self, id: &str) -> &Arc<Program> {
        &self.children[id]
    }

    /// The edges that leave `node`, with their indexes.
    pub fn edges_from(&self, node: &str) -> impl Iterator<Item = (usize, &Edge)> + Clone {
        self.outgoing.get(node).into_iter().flatten().map(|&index| (index, &self.workflow.edges[index]))
    }

    /// The declaration of a context field, here or in a sub-workflow.
    pub fn context_field(&self, name: &str) -> Option<&Field> {
        self.workflow.context.get(name).or_else(|| self.children.values().find_map(|child| child.context_field(name)))
    }

    pub fn version(&self) -> i64 {
        self.versions[&self.workflow.id]
    }

    /// Whether a question here or in a sub-workflow is for named approvers only.
    pub fn names_approvers(&self) -> bool {
        self.names_approvers
    }

    /// What an approval writes is never input, or a caller could approve their own request.
    pub fn is_input(&self, field: &str) -> bool {
        self.workflow.state.contains_key(field)
            && self.workflow.input.as_ref().is_none_or(|fields| fields.iter().any(|name| **name == *field))
            && !self.approved_fields.contains(field)
    }
}

fn link_below(
    callers: &mut Vec<Text>,
    id: &str,
    find: Find,
    linked: &mut BTreeMap<Text, Arc<Program>>,
) -> Result<Arc<Program>, String> {
    if callers.iter().any(|caller| **caller == *id) {
        return Err(format!("workflow `{id}` calls itself: {} → {id}", callers.join(" → ")));
    }
    if callers.len() > limits::SUBWORKFLOW_DEPTH {
        return Err(format!("sub-workflows are nested more than {} levels deep", limits::SUBWORKFLOW_DEPTH));
    }
    if let Some(program) = linked.get(id) {
        return Ok(program.clone());
    }
    let (workflow, version) = find(id).ok_or_else(|| format!("there is no workflow `{id}`"))?;
    let mut versions = Versions::from([(workflow.id.clone(), version)]);
    let mut children = BTreeMap::new();
    callers.push(workflow.id.clone());
    for called in workflow.calls() {
        let child = link_below(callers, called, find, linked)?;
        versions.extend(Versions::clone(&child.versions));
        children.insert(called.clone(), child);
    }
    callers.pop();

    let mut outgoing = HashMap::<Text, Vec<usize>>::default();
    for (index, edge) in workflow.edges.iter().enumerate() {
        edge.sources().iter().for_each(|source| outgoing.entry(source.clone()).or_default().push(index));
    }
    let guarded: Vec<_> = workflow.nodes.values().filter(|node| names_approvers(node, &children)).collect();
    let program = Arc::new(Program {
        approved_fields: guarded.iter().flat_map(|node| approved_fields(node, &children)).collect(),
        names_approvers: !guarded.is_empty(),
        workflow: workflow.clone(),
        versions: Arc::new(versions),
        children,
        outgoing,
    });
    linked.insert(workflow.id.clone(), program.clone());
    Ok(program)
}

fn names_approvers(node: &Node, children: &BTreeMap<Text, Arc<Program>>) -> bool {
    node.with_tools().iter().any(|node| {
        node.policies().any(|policy| !policy.approvers.is_empty())
            || matches!(&node.action, Action::Workflow(call) if children[&call.workflow].names_approvers)
    })
}

/// An agent's `history` stays an input: the calls that it runs never come from there.
fn approved_fields(node: &Node, children: &BTreeMap<Text, Arc<Program>>) -> Vec<Text> {
    match (&node.update, &node.action) {
        (Some(update), _) => update.keys().cloned().collect(),
        (None, Action::Workflow(call)) => children[&call.workflow].approved_fields.iter().cloned().collect(),
        (None, _) => Vec::new(),
    }
}
