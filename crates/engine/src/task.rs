//! One task: its node runs, its update is rendered, its edges are followed.

use std::sync::Arc;

use superstep_workflow::format::{Action, Node, Policy, Reducer};
use superstep_workflow::template::{Scope, TemplateError, Variable};
use superstep_workflow::{Failure, Program, Text, Value};

use crate::nodes::Produced;
use crate::{Answer, Argument, Change, Changes, Checkpoint, Execution, Finished, Kind, Progress, Question, TaskEvent};
use crate::{messages, route};

/// Why a task did not finish.
#[derive(Debug)]
pub(crate) enum Stop {
    /// For an answer.
    Waiting,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<TemplateError> for Stop {
    fn from(error: TemplateError) -> Self {
        Self::Failed(error.into())
    }
}

/// A task runs again from its start after a pause or a crash. What must not happen twice, it notes under a key.
pub(crate) struct TaskRun<'a> {
    pub(crate) execution: &'a Execution<'a>,
    pub(crate) program: &'a Program,
    pub(crate) at: &'a Checkpoint,
    pub(crate) task: u32,
    step_scope: &'a Scope,
}

impl<'a> TaskRun<'a> {
    pub(crate) fn new(
        execution: &'a Execution<'a>,
        program: &'a Program,
        at: &'a Checkpoint,
        task: u32,
        step_scope: &'a Scope,
    ) -> Self {
        Self { execution, program, at, task, step_scope }
    }

    /// Gives about how many bytes it wrote.
    pub(crate) async fn run(self) -> Result<usize, Stop> {
        if let Some(pause) = self.execution.host.pause() {
            pause.await;
        }
        let began = self.now();
        match self.finish().await {
            Ok(finished) => {
                let size = finished.size();
                self.emit(TaskEvent::Finished(Arc::new(Finished { micros: self.now() - began, ..finished })));
                Ok(size)
            }
            Err(Stop::Failed(failure)) => {
                self.emit(TaskEvent::Failed(failure.clone()));
                Err(failure.into())
            }
            Err(Stop::Waiting) => Err(Stop::Waiting),
        }
    }

    async fn finish(&self) -> Result<Finished, Stop> {
        let task = self.at.task(self.task);
        let node = self.program.workflow.nodes.get(&task.node);
        let node = node.ok_or_else(|| Failure::new("EmptyInputError", "the last input was refused; send new input"))?;
        let scope = self.step_scope.clone();
        let scope = match task.with.clone() {
            None => scope,
            Some(Argument::Item(index, item)) => scope.with(Variable::Index, index).with(Variable::Item, item),
            Some(Argument::Error(error)) => scope.with(Variable::Error, error),
            Some(Argument::State(state)) => scope.with(Variable::State, state),
        };
        let mock = self.execution.host.mock(&task.node).filter(|_| self.at.subgraph.is_none());
        let produced = match mock {
            Some(result) => self.mocked(node, result),
            // Most tasks are of this kind, and they need none of the machinery of the others.
            None if matches!(node.action, Action::Set) => Ok(Produced::default()),
            None => self.perform(node, &scope, "").await,
        };
        let update = match produced.and_then(|produced| Ok(self.conclude(node, &scope, produced)?)) {
            Err(Stop::Failed(failure)) => return Ok(route::catch(self.program, &task.node, failure)?),
            other => other?,
        };
        let changes = Changes::resolve(&self.program.workflow.state, update, self.at.id_source(self.task, ""))?;
        if node.model().is_none() {
            self.announce_messages(&changes, matches!(node.action, Action::Workflow(_)));
        }
        let scope = scope.with(Variable::State, self.at.state.clone());
        Ok(route::follow(self.program, &task.node, &scope, changes)?)
    }

    /// Renders `emit` and `update`, and gives all that the node writes.
    fn conclude(&self, node: &Node, scope: &Scope, produced: Produced) -> Result<Vec<(Text, Value)>, Failure> {
        let Produced { result, mut writes } = produced;
        let scope = self.with_result(node, scope, result)?;
        for (field, template) in node.update.iter().flatten() {
            let value = template.render(&scope)?;
            match writes.iter_mut().find(|(written, _)| written == field) {
                // The reply goes to the node's `history` first.
                Some((_, Value::List(reply))) => match value {
                    Value::List(more) => reply.extend(more.iter().cloned()),
                    one => reply.push(one),
                },
                _ => writes.push((field.clone(), value)),
            }
        }
        Ok(writes)
    }

    /// The scope of `update` and `returns`, once `emit` has been sent.
    pub(crate) fn with_result(&self, node: &Node, scope: &Scope, result: Value) -> Result<Scope, Failure> {
        let is_set = matches!(node.action, Action::Set) && result.is_null();
        let scope = if is_set { scope.clone() } else { scope.clone().with(Variable::Result, result) };
        if let Some(emit) = &node.emit {
            self.emit(TaskEvent::Custom(emit.render(&scope)?));
        }
        Ok(scope)
    }

    fn announce_messages(&self, changes: &Changes, handed_up: bool) {
        let written = changes.0.iter().filter(|Change(_, reducer, _)| *reducer == Reducer::Messages);
        for message in written.filter_map(|Change(.., list)| list.as_list()).flat_map(|list| list.iter()) {
            if !messages::is_removal(message) {
                self.emit(TaskEvent::Message { message: message.clone(), handed_up });
            }
        }
    }

    pub(crate) fn now(&self) -> i64 {
        self.execution.journal.lock().now()
    }

    pub(crate) fn emit(&self, event: TaskEvent) {
        self.execution.journal.lock().emit(Some(self.at.seq), Kind::Task(self.task, event));
    }

    pub(crate) fn progress<T>(&self, read: impl FnOnce(&Progress) -> T) -> T {
        read(&self.execution.journal.lock().frame(self.at.seq).tasks[self.task as usize])
    }

    /// What was noted under `key`, or else what `work` gives, which is then noted.
    pub(crate) async fn once(&self, key: &str, work: impl Future<Output = Result<Value, Stop>>) -> Result<Value, Stop> {
        let noted = |progress: &Progress| progress.notes.iter().find(|(noted, _)| **noted == *key).cloned();
        if let Some((_, value)) = self.progress(noted) {
            return Ok(value);
        }
        let value = work.await?;
        self.emit(TaskEvent::Noted(key.into(), value.clone()));
        Ok(value)
    }

    /// The answer to the question under `key`, which is asked if it has none.
    pub(crate) fn ask(&self, key: &str, value: Value, policy: &Policy) -> Result<(Arc<Question>, Arc<Answer>), Stop> {
        match self.progress(|progress| progress.question(key).cloned()) {
            Some((question, Some(answer))) => return Ok((question, answer)),
            Some((question, None)) if question.value == value => {}
            _ => self.emit(TaskEvent::Asked(Arc::new(Question { key: key.into(), value, policy: policy.clone() }))),
        }
        Err(Stop::Waiting)
    }
}
