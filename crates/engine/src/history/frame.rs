use std::sync::Arc;

use foldhash::HashSet;
use superstep_workflow::format::Reducer;
use superstep_workflow::{Failure, Map, Text, Value};

use super::checkpoint::{Checkpoint, Task};
use super::event::{Finished, TaskEvent, Usage};
use super::ids::Seq;
use crate::change::invalid_update;
use crate::{Answer, Change, Changes, Question};

/// A checkpoint, and how far the superstep that starts from it has come.
#[derive(Clone, Debug)]
pub struct Frame {
    pub checkpoint: Arc<Checkpoint>,
    /// The checkpoint with the amendments of commands.
    pub current: Arc<Checkpoint>,
    /// One for each task of `current`.
    pub tasks: Vec<Progress>,
    /// See [`crate::CheckpointId::round`].
    pub round: u16,
    pub(super) answered_this_round: bool,
    /// Whether named approvers have answered here or in a subgraph.
    pub(crate) approved: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub finished: Option<Arc<Finished>>,
    pub failure: Option<Failure>,
    pub usage: Option<Usage>,
    pub(crate) notes: Vec<(Text, Value)>,
    pub(crate) questions: Vec<(Arc<Question>, Option<Arc<Answer>>)>,
    /// The latest checkpoint of each subgraph that it runs, by the call's key.
    pub subgraphs: Vec<(Text, Seq)>,
}

impl Frame {
    pub fn new(checkpoint: Arc<Checkpoint>) -> Self {
        let tasks = vec![Progress::default(); checkpoint.saved.tasks.len()];
        Self { current: checkpoint.clone(), checkpoint, tasks, round: 0, answered_this_round: false, approved: false }
    }

    /// The tasks in the order that their writes apply: plain ones by name, then the others as they were sent.
    pub fn in_order(&self) -> impl Iterator<Item = (u32, &Task, &Progress)> {
        let mut tasks: Vec<_> = (0..).zip(&self.current.saved.tasks).zip(&self.tasks).collect();
        tasks.sort_by_key(|((_, task), _)| (task.with.is_some(), task.with.is_none().then_some(&task.node)));
        tasks.into_iter().map(|((index, task), progress)| (index, task, progress))
    }

    pub fn has_unfinished_tasks(&self) -> bool {
        self.tasks.iter().any(|progress| progress.finished.is_none())
    }

    pub(crate) fn writes(&self) -> impl Iterator<Item = &Changes> {
        self.in_order().filter_map(|(_, _, progress)| Some(&progress.finished.as_ref()?.changes))
    }

    /// The state with the writes of the tasks that have finished.
    pub(crate) fn reduce(&self) -> Result<Map, Failure> {
        let mut state = self.current.state.clone();
        let mut replaced = HashSet::default();
        for changes in self.writes() {
            for Change(field, reducer, _) in changes.0.iter().filter(|_| self.tasks.len() > 1) {
                if *reducer == Reducer::Replace && !replaced.insert(field) {
                    let message = format!("`{field}` was written twice in one superstep; give it a reducer");
                    return Err(invalid_update(message));
                }
            }
            changes.apply_to(&mut state)?;
        }
        Ok(state)
    }

    /// The state as far as it is known; writes that conflict are left out.
    pub fn state_so_far(&self) -> Map {
        self.reduce().unwrap_or_else(|_| self.current.state.clone())
    }

    pub(super) fn amend(&mut self, changes: &Changes, added: &[Task]) -> Result<(), Failure> {
        let mut amended = Checkpoint::clone(&self.current);
        changes.apply_to(&mut amended.state)?;
        let tasks = &mut Arc::make_mut(&mut amended.saved).tasks;
        for task in added {
            if task.with.is_some() || !tasks.contains(task) {
                tasks.push(task.clone());
            }
        }
        self.tasks.resize(tasks.len(), Progress::default());
        self.current = Arc::new(amended);
        Ok(())
    }
}

impl Progress {
    pub(super) fn apply(&mut self, event: &TaskEvent) {
        match event {
            TaskEvent::Finished(finished) => (self.finished, self.failure) = (Some(finished.clone()), None),
            TaskEvent::Failed(failure) => self.failure = Some(failure.clone()),
            TaskEvent::Noted(key, value) => self.notes.push((key.clone(), value.clone())),
            TaskEvent::Used(usage) => *self.usage.get_or_insert_default() += *usage,
            TaskEvent::Asked(question) => {
                self.failure = None;
                self.questions.retain(|(asked, _)| asked.key != question.key);
                self.questions.push((question.clone(), None));
            }
            TaskEvent::Answered(key, answer) => {
                let answered = self.questions.iter_mut().filter(|(asked, _)| asked.key == *key);
                answered.for_each(|(_, slot)| *slot = Some(answer.clone()));
            }
            _ => {}
        }
    }

    pub(crate) fn question(&self, key: &str) -> Option<&(Arc<Question>, Option<Arc<Answer>>)> {
        self.questions.iter().find(|(question, _)| *question.key == *key)
    }

    pub(crate) fn subgraph(&self, key: &str) -> Option<Seq> {
        self.subgraphs.iter().find(|(call, _)| **call == *key).map(|(_, latest)| *latest)
    }
}
