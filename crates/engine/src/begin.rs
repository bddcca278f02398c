//! How a run or a subgraph begins: with input, with answers, or from an earlier checkpoint.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use superstep_workflow::format::Reducer;
use superstep_workflow::template::{Scope, Variable};
use superstep_workflow::{END, Failure, Map, Program, START, Text};
use uuid::Uuid;

use crate::graph::Execution;
use crate::time_travel::{StateUpdate, fork, update_state};
use crate::{Answer, Changes, Checkpoint, Graph, Journal, Kind, Origin, Saved, Seq, Source, Task, TaskEvent, route};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    Input(Map),
    /// Goes on from a checkpoint; an empty command does no more than that.
    Command(Command),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// By question id. If there are answers and none is to an open question, the run changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Vec<(Text, Answer)>>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub update: Map,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goto: Vec<Task>,
}

/// Writes a run's opening to the journal, starting from the checkpoint `from` or else the thread's latest.
///
/// Gives whether there is anything to execute. After that, a recovery needs only [`Execution::run`].
pub fn begin(execution: &Execution, opening: &Opening, from: Option<Seq>) -> Result<bool, Failure> {
    let Execution { program, origin, .. } = execution;
    let journal = &mut *execution.journal.lock();
    let head = journal.timeline.head().map(|head| head.checkpoint.seq);
    let command = match opening {
        Opening::Input(input) => {
            let parent = from.or(head).map(|seq| journal.frame(seq).current.root().clone());
            let changes = |at: &Checkpoint| input_changes(program, parent.as_ref(), input, at.id_source(0, ""));
            let saved = input_checkpoint(program, parent.as_ref());
            return take_input(journal, program, saved, origin, &execution.scope(program), changes).map(|_| true);
        }
        Opening::Command(command) => command,
    };
    if let Some(answers) = &command.answers
        && !answer(journal, answers)
    {
        return Ok(false);
    }
    let amends = !command.update.is_empty() || !command.goto.is_empty();
    match (head, from) {
        (None, _) if !amends => return Err(Failure::new("EmptyInputError", "a thread's first run needs input")),
        (None, _) => {
            let nothing = StateUpdate { values: Map::default(), as_node: Some(END.into()) };
            update_state(journal, program, origin, None, &[nothing])?;
        }
        (_, Some(from)) if command.answers.is_none() && Some(from) != head => _ = fork(journal, from, origin)?,
        _ => {}
    }
    if amends {
        let head = journal.timeline.head().expect("a checkpoint was found or made").checkpoint.seq;
        let update = command.update.iter().map(|(field, value)| (field.clone(), value.clone()));
        let changes = Changes::resolve(&program.workflow.state, update, Uuid::new_v4)?;
        let goto = command.goto.iter().filter(|task| program.workflow.nodes.contains_key(&task.node));
        journal.amend(head, changes, goto.cloned().collect())?;
    }
    Ok(true)
}

/// Gives whether any of the questions was open.
fn answer(journal: &mut Journal, answers: &[(Text, Answer)]) -> bool {
    let answers: foldhash::HashMap<_, _> = answers.iter().map(|(id, answer)| (id, answer)).collect();
    let before = journal.last;
    for asked in journal.timeline.open_questions() {
        if let Some(&answer) = answers.get(&asked.id()) {
            let answered = TaskEvent::Answered(asked.question.key.clone(), Arc::new(answer.clone()));
            journal.emit(Some(asked.at.seq), Kind::Task(asked.task, answered));
        }
    }
    journal.last != before
}

/// The checkpoint that holds the state before an input. What its parent had left to do is dropped.
pub(crate) fn input_checkpoint(program: &Program, parent: Option<&Checkpoint>) -> Saved {
    let workflow = &program.workflow;
    let mut joins = parent.map(|parent| route::unfilled(&parent.saved.joins)).unwrap_or_default();
    joins.retain(|join| workflow.edges.iter().any(|edge| edge.to == join.to && edge.sources() == join.from));
    Saved {
        parent: parent.map(|parent| parent.seq),
        step: parent.map_or(-1, |parent| parent.saved.step + 1),
        source: Source::Input,
        tasks: vec![Task::plain(START.into())],
        joins,
        changes: Changes::empties(&workflow.state, &parent.map(|parent| parent.state.clone()).unwrap_or_default()),
        graph: Some(Graph::of(workflow)),
        ..Saved::default()
    }
}

/// The defaults that have not been written yet, then the input.
pub(crate) fn input_changes(
    program: &Program,
    parent: Option<&Checkpoint>,
    input: &Map,
    new_id: impl FnMut() -> Uuid,
) -> Result<Changes, Failure> {
    let fields = &program.workflow.state;
    let input = input.filtered(|field| program.is_input(field));
    // A thread's first checkpoint has the empty values of the reducers, but not yet the defaults.
    let written = parent.filter(|parent| parent.saved.step >= 0).map(|parent| &parent.state);
    let defaults = fields.iter().filter_map(|(name, field)| {
        let replaced = field.reducer() == Reducer::Replace && input.get(name).is_some();
        let due = !replaced && written.is_none_or(|state| state.get(name).is_none());
        Some((name.clone(), field.default.clone().filter(|_| due)?))
    });
    Changes::resolve(fields, defaults.chain(input.iter().map(|(name, value)| (name.clone(), value.clone()))), new_id)
}

/// Saves an input checkpoint whose `__start__` task has finished with the input.
pub(crate) fn take_input(
    journal: &mut Journal,
    program: &Program,
    saved: Saved,
    origin: &Arc<Origin>,
    scope: &Scope,
    changes: impl FnOnce(&Checkpoint) -> Result<Changes, Failure>,
) -> Result<Arc<Checkpoint>, Failure> {
    let at = journal.checkpoint(saved, origin)?;
    let scope = scope.clone().with(Variable::State, at.state.clone());
    let finished = changes(&at).and_then(|changes| route::follow(program, START, &scope, changes)).map(Arc::new);
    let event = match &finished {
        Ok(finished) => TaskEvent::Finished(finished.clone()),
        Err(failure) => TaskEvent::Failed(failure.clone()),
    };
    journal.emit(Some(at.seq), Kind::Task(0, event));
    finished.map(|_| at)
}
