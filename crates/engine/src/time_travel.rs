//! Branching off from an earlier checkpoint, and editing the state.

use std::sync::Arc;

use superstep_workflow::template::{Scope, Variable};
use superstep_workflow::{END, Failure, Map, Program, START, Text};
use uuid::Uuid;

use crate::begin::input_changes;
use crate::change::invalid_update;
use crate::graph::context_of;
use crate::{Changes, Checkpoint, Finished, Graph, Journal, Kind, Origin, Saved, Seq, Source, TaskEvent, route};

/// As the first update's node, it has the checkpoint copied before the other updates apply.
pub const COPY: &str = "__copy__";

#[derive(Clone, Debug)]
pub struct StateUpdate {
    pub values: Map,
    /// The node to act as. Default: the one that wrote last. `__end__` leaves nothing to run.
    pub as_node: Option<Text>,
}

/// Makes a copy of the checkpoint at `seq` the latest one. Its tasks start afresh.
pub(crate) fn fork(journal: &mut Journal, seq: Seq, origin: &Arc<Origin>) -> Result<Arc<Checkpoint>, Failure> {
    let frame = journal.frame(seq).clone();
    let Saved { tasks, joins, writers, approved, .. } = Saved::clone(&frame.checkpoint.saved);
    let saved = Saved { source: Source::Fork, tasks, joins, writers, approved, ..Saved::default() };
    let copy = branch(journal, &frame.current, saved, origin)?;
    // `__start__` cannot run again: its result is the input.
    if let (Some(task), Some(progress)) = (copy.saved.tasks.first(), frame.tasks.first())
        && let Some(input) = progress.finished.clone().filter(|_| *task.node == *START)
    {
        journal.emit(Some(copy.seq), Kind::Task(0, TaskEvent::Finished(input)));
    }
    Ok(copy)
}

/// Saves `saved` as the child of `parent`. If that is in a subgraph that is no longer running, the graphs above
/// it are forked first.
fn branch(
    journal: &mut Journal,
    parent: &Checkpoint,
    mut saved: Saved,
    origin: &Arc<Origin>,
) -> Result<Arc<Checkpoint>, Failure> {
    (saved.parent, saved.step) = (Some(parent.seq), parent.saved.step + 1);
    if let Some(subgraph) = parent.subgraph.as_ref().filter(|_| !is_running(journal, parent)) {
        if subgraph.task as usize >= journal.frame(subgraph.caller.seq).checkpoint.saved.tasks.len() {
            return Err(invalid_update("a subgraph that `goto` started cannot be forked once it has ended"));
        }
        let caller = fork(journal, subgraph.caller.seq, origin)?;
        saved.caller = Some((caller.seq, subgraph.task, subgraph.key.clone()));
        (saved.parent, saved.snapshot, saved.graph) = (None, Some(parent.state.clone()), Some(parent.graph.clone()));
    }
    journal.checkpoint(saved, origin)
}

/// Whether the thread would go on inside the graph that `checkpoint` belongs to.
fn is_running(journal: &Journal, checkpoint: &Checkpoint) -> bool {
    let Some(subgraph) = &checkpoint.subgraph else { return true };
    let caller = &subgraph.caller;
    let latest = match &caller.subgraph {
        None => journal.timeline.head().map(|head| head.checkpoint.seq),
        Some(above) => journal.frame(above.caller.seq).tasks[above.task as usize].subgraph(&above.key),
    };
    let unfinished = journal.frame(caller.seq).tasks[subgraph.task as usize].finished.is_none();
    latest == Some(caller.seq) && unfinished && is_running(journal, caller)
}

/// Saves a checkpoint as if the nodes in `updates` had just written their values, after the checkpoint `from` or
/// else the thread's latest. `program` is the top-level one.
pub fn update_state(
    journal: &mut Journal,
    program: &Program,
    origin: &Arc<Origin>,
    from: Option<Seq>,
    updates: &[StateUpdate],
) -> Result<Arc<Checkpoint>, Failure> {
    let frame = from.map(|seq| journal.frame(seq)).or(journal.timeline.head()).cloned();
    let parent = frame.as_ref().map(|frame| frame.current.clone());
    let acts_as = |update: &StateUpdate, node| update.as_node.as_deref() == Some(node);
    if let Some((_, rest)) = updates.split_first().filter(|(first, _)| acts_as(first, COPY)) {
        let copy = fork(journal, parent.ok_or_else(|| invalid_update("there is no checkpoint to copy"))?.seq, origin)?;
        return if rest.is_empty() { Ok(copy) } else { update_state(journal, program, origin, Some(copy.seq), rest) };
    }
    let program = parent.as_ref().map_or(program, |parent| program_of(program, parent));
    let fields = &program.workflow.state;
    let mut state = parent.as_ref().map(|parent| parent.state.clone()).unwrap_or_default();
    let mut changes = Changes::empties(fields, &state);
    changes.0.extend(input_changes(program, parent.as_deref(), &Map::default(), Uuid::new_v4)?.0);
    // Ending a superstep keeps what its finished tasks wrote.
    if let Some(frame) =
        frame.filter(|frame| updates.iter().any(|update| acts_as(update, END)) && frame.reduce().is_ok())
    {
        changes.0.extend(frame.writes().flat_map(|written| written.0.iter().cloned()));
    }
    changes.apply_to(&mut state)?;
    let scope = Scope::default().with(Variable::State, state).with(Variable::Context, context_of(program, origin));

    let mut finished = Vec::new();
    for update in updates {
        let node = acting_node(program, parent.as_deref(), update)?;
        fields.check(&update.values).map_err(invalid_update)?;
        let values = update.values.iter().map(|(field, value)| (field.clone(), value.clone()));
        let written = Changes::resolve(fields, values, Uuid::new_v4)?;
        changes.0.extend(written.0.iter().cloned());
        finished.push((route::follow(program, &node, &scope, written)?, node));
    }
    let cleared = finished.iter().any(|(_, node)| **node == *END);
    let joins = parent.as_ref().map_or(&[][..], |parent| &parent.saved.joins);
    let joins = if cleared { route::unfilled(joins) } else { joins.to_vec() };
    let finished = finished.iter().map(|(finished, node): &(Finished, Text)| (node, finished));
    let saved = Saved { source: Source::Update, changes, ..route::plan(program, joins, finished)? };
    match parent {
        Some(parent) => {
            let Saved { writers, approved, .. } = Saved::clone(&parent.saved);
            branch(journal, &parent, Saved { writers, approved, ..saved }, origin)
        }
        None => {
            journal.checkpoint(Saved { graph: Some(Graph::of(&program.workflow)), writers: vec![], ..saved }, origin)
        }
    }
}

fn program_of<'a>(top: &'a Program, checkpoint: &Checkpoint) -> &'a Program {
    checkpoint.subgraph.as_ref().map_or(top, |subgraph| program_of(top, &subgraph.caller).child(&checkpoint.graph.id))
}

fn acting_node(program: &Program, parent: Option<&Checkpoint>, update: &StateUpdate) -> Result<Text, Failure> {
    let node = match (&update.as_node, parent.map_or(&[][..], |parent| &parent.saved.writers)) {
        (Some(node), _) if **node == *"__input__" => START.into(),
        (Some(node), _) | (None, [node]) => node.clone(),
        (None, []) => START.into(),
        (None, several) => {
            return Err(invalid_update(format!("{} ran last together; name one in `as_node`", several.join(" and "))));
        }
    };
    let known = [START, END].contains(&&*node) || program.workflow.nodes.contains_key(&node);
    if known { Ok(node) } else { Err(invalid_update(format!("there is no node `{node}`"))) }
}
