//! The loop of supersteps, for the top-level graph and for subgraphs alike.

use std::sync::Arc;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use superstep_workflow::template::{Scope, Variable};
use superstep_workflow::{Failure, Map, Program, START, Text, limits};

use crate::change::too_large;
use crate::task::{Stop, TaskRun};
use crate::{AskedQuestion, Checkpoint, Ending, Host, Journal, Kind, Origin, Saved, Seq, Source, TaskEvent, route};

/// One run of a workflow on a thread.
pub struct Execution<'a> {
    pub journal: &'a Mutex<Journal>,
    pub host: &'a dyn Host,
    pub program: &'a Program,
    pub origin: Arc<Origin>,
    pub options: &'a Options,
    /// What templates see as `run`.
    pub run: Map,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub recursion_limit: i64,
    #[serde(skip_serializing_if = "Breakpoints::is_empty")]
    pub interrupt_before: Breakpoints,
    #[serde(skip_serializing_if = "Breakpoints::is_empty")]
    pub interrupt_after: Breakpoints,
}

/// Names of nodes, or `*` for all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Breakpoints(pub Vec<Text>);

impl Default for Options {
    fn default() -> Self {
        Self { recursion_limit: 10_007, interrupt_before: Breakpoints(vec![]), interrupt_after: Breakpoints(vec![]) }
    }
}

impl Breakpoints {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn stop_at(&self, node: &str) -> bool {
        node != START && self.0.iter().any(|name| **name == *node || **name == *"*")
    }
}

pub(crate) fn context_of(program: &Program, origin: &Origin) -> Map {
    program.workflow.context.defaults().merged(&origin.context)
}

impl Execution<'_> {
    /// Runs from the thread's latest checkpoint until there is nothing more to do for now.
    pub async fn run(&self) -> Ending {
        let Some(head) = self.journal.lock().timeline.head().map(|head| head.current.clone()) else {
            return Ending::Completed;
        };
        self.run_graph(self.program, head, self.origin.began_at).await.0
    }

    /// Tells listeners where the thread stands, and runs nothing.
    pub fn observe(&self) -> Ending {
        let journal = &mut *self.journal.lock();
        let Some(head) = journal.timeline.head().map(|head| head.checkpoint.seq) else { return Ending::Completed };
        journal.emit(Some(head), Kind::Entered { resumed: true });
        let ending = match pause(journal, head) {
            Ending::Paused(interrupts) if interrupts.is_empty() => Ending::Completed,
            paused => paused,
        };
        journal.emit(Some(head), Kind::Left(ending.clone()));
        ending
    }

    pub(crate) fn scope(&self, program: &Program) -> Scope {
        Scope::default()
            .with(Variable::Context, context_of(program, &self.origin))
            .with(Variable::Run, self.run.clone())
    }

    /// Gives the ending and the last checkpoint. The recursion limit counts from step `began_at`.
    pub(crate) async fn run_graph(
        &self,
        program: &Program,
        mut at: Arc<Checkpoint>,
        began_at: i64,
    ) -> (Ending, Arc<Checkpoint>) {
        let scope = self.scope(program);
        let resumed = at.saved.source != Source::Input || at.origin.run_id != self.origin.run_id;
        self.journal.lock().emit(Some(at.seq), Kind::Entered { resumed });
        let ending = loop {
            if let Some(ending) = self.reason_to_stop(&at, began_at) {
                break ending;
            }
            let stepped = self.run_tasks(program, &at, scope.clone().with(Variable::State, at.state.clone())).await;
            match stepped.and_then(|()| Ok(self.save_step(program, at.seq)?)) {
                Ok(next) => at = next,
                Err(Stop::Waiting) => {
                    // Nobody is asked if writes conflict already. As in LangGraph, a subgraph finds out later.
                    let journal = &mut *self.journal.lock();
                    let conflict = journal.frame(at.seq).reduce().err().filter(|_| at.subgraph.is_none());
                    break conflict.map_or_else(|| pause(journal, at.seq), Ending::Failed);
                }
                Err(Stop::Failed(failure)) => break Ending::Failed(failure),
            }
        };
        self.journal.lock().emit(Some(at.seq), Kind::Left(ending.clone()));
        (ending, at)
    }

    /// This depends on the checkpoint alone, so a recovered run stops where the first would have.
    fn reason_to_stop(&self, at: &Checkpoint, began_at: i64) -> Option<Ending> {
        let Options { recursion_limit, interrupt_before, interrupt_after } = self.options;
        let Saved { source, step, tasks, writers, .. } = &*at.saved;
        let breaks = at.subgraph.is_none() && *source == Source::Loop && at.origin.run_id == self.origin.run_id;
        if breaks && writers.iter().any(|node| interrupt_after.stop_at(node)) {
            Some(Ending::Breakpoint)
        } else if *step > began_at + recursion_limit + 1 {
            let message = format!("the run reached its recursion limit of {recursion_limit} supersteps");
            Some(Ending::Failed(Failure::new("GraphRecursionError", message)))
        } else if tasks.is_empty() {
            Some(Ending::Completed)
        } else {
            (breaks && tasks.iter().any(|task| interrupt_before.stop_at(&task.node))).then_some(Ending::Breakpoint)
        }
    }

    /// Runs the unfinished tasks side by side. A failure abandons those that are still waiting for something.
    async fn run_tasks(&self, program: &Program, at: &Arc<Checkpoint>, scope: Scope) -> Result<(), Stop> {
        let unfinished = announce(&mut self.journal.lock(), at.seq);
        let run = |task| TaskRun::new(self, program, at, task, &scope).run();
        if let [task] = unfinished[..] {
            return run(task).await.map(drop);
        }
        let mut running: FuturesUnordered<_> = unfinished.into_iter().map(run).collect();
        let (mut outcome, mut written) = (Ok(()), 0);
        while let Some(result) = running.next().await {
            match result {
                Ok(size) => written += size,
                Err(Stop::Waiting) => outcome = Err(Stop::Waiting),
                Err(failed) => {
                    while let Some(Some(_)) = running.next().now_or_never() {}
                    return Err(failed);
                }
            }
            if written > 2 * limits::STATE_BYTES {
                return Err(
                    too_large(format!("a superstep may write at most {} MiB", limits::STATE_BYTES >> 19)).into()
                );
            }
        }
        outcome
    }

    fn save_step(&self, program: &Program, parent: Seq) -> Result<Arc<Checkpoint>, Failure> {
        let journal = &mut *self.journal.lock();
        let frame = journal.frame(parent);
        let before = &frame.current.saved;
        let finished = frame.in_order().filter_map(|(_, task, done)| Some((&task.node, done.finished.as_deref()?)));
        let saved = Saved {
            parent: Some(parent),
            step: before.step + 1,
            approved: before.approved || journal.frame(frame.current.root().seq).approved,
            ..route::plan(program, route::unfilled(&before.joins), finished)?
        };
        let checkpoint = journal.checkpoint(saved, &self.origin)?;
        journal.timeline.trim();
        Ok(checkpoint)
    }
}

/// Tells of a superstep's tasks, and gives those that have yet to finish.
fn announce(journal: &mut Journal, at: Seq) -> Vec<u32> {
    let tasks = journal.frame(at).in_order().filter(|(_, task, done)| *task.node != *START || done.finished.is_none());
    let tasks: Vec<_> = tasks.map(|(index, _, progress)| (index, progress.finished.clone())).collect();
    tasks.iter().for_each(|(task, _)| journal.emit(Some(at), Kind::Task(*task, TaskEvent::Started)));
    let mut unfinished = Vec::with_capacity(tasks.len());
    for (task, finished) in tasks {
        match finished {
            Some(finished) => journal.emit(Some(at), Kind::Task(task, TaskEvent::Repeated(finished))),
            None => unfinished.push(task),
        }
    }
    unfinished
}

/// Waiting tasks are announced only now, so that the top-level ones are committed with the end of the run: a
/// client that answers at once must find the thread free.
fn pause(journal: &mut Journal, at: Seq) -> Ending {
    let frame = journal.frame(at);
    let waiting: Vec<_> =
        frame.in_order().map(|(task, ..)| (task, journal.timeline.open_questions_of(frame, task))).collect();
    let mut all = Vec::new();
    for (task, open) in waiting.into_iter().filter(|(_, open)| !open.is_empty()) {
        let own = open.iter().filter(|asked| asked.at.seq == at).count();
        let interrupts: Vec<_> = open.iter().map(AskedQuestion::interrupt).collect();
        all.extend(interrupts.iter().cloned());
        journal.emit(Some(at), Kind::Task(task, TaskEvent::Waiting { interrupts, own }));
    }
    Ending::Paused(all)
}
