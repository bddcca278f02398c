//! Warnings about how a run would flow through the graph.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Report;
use crate::diagnostic::Path;
use crate::format::{Edge, EdgeKind, Reducer};
use crate::{END, START, Text, Workflow};

/// How many pairs of nodes are followed; a larger graph gets the warnings found until then.
const PAIR_BUDGET: usize = 200_000;

struct Graph<'a> {
    outgoing: HashMap<&'a str, Vec<&'a Edge>>,
}

pub(super) fn check(workflow: &Workflow, report: &mut Report) {
    // Parts with errors were replaced, so the graph is not the writer's.
    if report.has_errors() {
        return;
    }
    let mut graph = Graph { outgoing: HashMap::new() };
    for edge in &workflow.edges {
        edge.sources().iter().for_each(|source| graph.outgoing.entry(source).or_default().push(edge));
    }
    let reached = graph.reach(|_| true);
    for name in workflow.nodes.keys().filter(|name| !reached.contains(&***name)) {
        report.warning(&Path::of("nodes").at(name), format!("node `{name}` is never reached from `__start__`"));
    }
    for (index, edge) in workflow.edges.iter().enumerate() {
        let path = Path::of("edges").at(index);
        match edge.kind() {
            EdgeKind::Join => graph.why_never_filled(edge, &reached).into_iter().for_each(|reason| {
                report.warning(&path, format!("this join can never fill: {reason}"));
            }),
            EdgeKind::Each(_) => replaced_by(workflow, &edge.to).for_each(|field| {
                let message = format!("each task of `{}` writes `{field}`, which has no reducer", edge.to);
                report.warning(&Path::of("nodes").at(&edge.to).at("update").at(field), message);
            }),
            _ => {}
        }
    }
    for (first, second) in graph.same_superstep() {
        for field in replaced_by(workflow, second).filter(|field| replaced_by(workflow, first).any(|f| f == *field)) {
            let message = format!("`{first}` and `{second}` can write `{field}` in parallel, and it has no reducer");
            report.warning(&Path::of("nodes").at(second).at("update").at(field), message);
        }
    }
}

fn replaced_by<'a>(workflow: &'a Workflow, node: &str) -> impl Iterator<Item = &'a Text> + use<'a> {
    let update = workflow.nodes.get(node).and_then(|node| node.update.as_ref());
    let fields = update.into_iter().flat_map(|update| update.keys());
    fields.filter(|field| workflow.state[*field].reducer() == Reducer::Replace)
}

/// Whether two edges of one node never fire together.
fn exclusive(a: &Edge, b: &Edge) -> bool {
    a.on_error != b.on_error || (a.otherwise && b.when.is_some()) || (b.otherwise && a.when.is_some())
}

impl<'a> Graph<'a> {
    fn from(&self, node: &str) -> &[&'a Edge] {
        self.outgoing.get(node).map_or(&[], Vec::as_slice)
    }

    /// The nodes that can run if only the edges that `open` accepts fire.
    fn reach(&self, open: impl Fn(&Edge) -> bool) -> HashSet<&'a str> {
        let (mut reached, mut pending) = (HashSet::from([START]), vec![START]);
        while let Some(node) = pending.pop() {
            for edge in self.from(node).iter().filter(|edge| open(edge)) {
                if edge.sources().iter().all(|source| reached.contains(&**source)) && reached.insert(&edge.to) {
                    pending.push(&edge.to);
                }
            }
        }
        reached
    }

    fn why_never_filled(&self, join: &Edge, reached: &HashSet<&str>) -> Option<String> {
        if let Some(source) = join.sources().iter().find(|source| !reached.contains(&***source)) {
            return Some(format!("`{source}` never runs before it"));
        }
        let needs = |closed: &dyn Fn(&Edge) -> bool| {
            let reached = self.reach(|edge| !closed(edge));
            join.sources().iter().find(|source| !reached.contains(&***source))
        };
        let mut alternatives: Vec<_> = self.outgoing.values().flatten().filter(|e| e.otherwise || e.on_error).collect();
        alternatives.sort_by_key(|edge| (&edge.sources()[0], &edge.to));
        alternatives.into_iter().find_map(|alternative| {
            let fork = &alternative.sources()[0];
            let leaves_fork = |edge: &Edge| edge.sources().contains(fork);
            let same_side =
                |edge: &Edge| (edge.otherwise, edge.on_error) == (alternative.otherwise, alternative.on_error);
            let one = needs(&|edge| leaves_fork(edge) && same_side(edge))?;
            let other = needs(&|edge| leaves_fork(edge) && exclusive(edge, alternative))?;
            (!self.loops(fork)).then(|| format!("`{fork}` leads to either `{other}` or `{one}`, never both"))
        })
    }

    fn loops(&self, node: &str) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![node]);
        while let Some(from) = pending.pop() {
            pending.extend(self.from(from).iter().map(|edge| &*edge.to).filter(|to| seen.insert(*to)));
        }
        seen.contains(node)
    }

    /// Pairs of nodes that can run in one superstep. Two `when` edges of a node are taken to be alternatives.
    fn same_superstep(&self) -> BTreeSet<(&'a str, &'a str)> {
        let mut pending: Vec<_> = self.outgoing.keys().map(|node| (*node, *node)).collect();
        let mut pairs = BTreeSet::new();
        let mut budget = PAIR_BUDGET;
        while let Some((one, other)) = pending.pop() {
            let onward = |node| self.from(node).iter().filter(|edge| edge.sources().len() == 1 && *edge.to != *END);
            for (a, b) in onward(one).flat_map(|a| onward(other).map(move |b| (a, b))).take(budget) {
                budget -= 1;
                let apart = one == other && (exclusive(a, b) || (a.when.is_some() && b.when.is_some()));
                if a.to < b.to && !apart && pairs.insert((&*a.to, &*b.to)) {
                    pending.extend([(&*a.to, &*b.to), (&*b.to, &*a.to)]);
                }
            }
        }
        pairs
    }
}
