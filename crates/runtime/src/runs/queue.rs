//! Starting the runs that wait: for their thread, their time or a seat, or for a server after theirs has gone.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use superstep_store::runs::{self, Status};
use superstep_store::{Micros, threads};
use superstep_workflow::Text;

use super::executor::{Launch, Rows};
use super::seats::{Seat, Waiting};
use crate::hub::Slot;
use crate::{Cancel, Code, Plan, Result, Runtime, clock};

/// A run that is due later than this is left to the upkeep, so that it holds no memory meanwhile.
const TIMED_AHEAD: Micros = 60 * clock::SECOND;

impl Runtime {
    /// From `due_at`, starts the thread's next run if the thread is free. If it is not, its executor will.
    pub(super) fn start_when_due(self: &Arc<Self>, slot: &Slot, workflow: &Text, due_at: Micros) {
        slot.has_queue.store(true, Ordering::Relaxed);
        let waiting = Waiting { thread_id: slot.thread_id, orphan: None };
        match due_at - clock::tick() {
            ..=0 => self.seats.queue(workflow, waiting),
            TIMED_AHEAD.. => {}
            _ => {
                let (runtime, workflow) = (self.clone(), workflow.clone());
                tokio::spawn(async move {
                    clock::sleep_until(due_at).await;
                    runtime.seats.queue(&workflow, waiting);
                });
            }
        }
    }

    /// Gives each free seat to the next in line. The upkeep repeats what fails here.
    pub(crate) async fn dispatch(self: Arc<Self>) {
        loop {
            let ((seat, waiting), runtime) = (self.seats.next().await, self.clone());
            tokio::spawn(async move {
                if let Err(error) = runtime.start_waiting(seat, waiting).await {
                    tracing::warn!(thread = %waiting.thread_id, "a waiting run could not be started: {error}");
                }
            });
        }
    }

    async fn start_waiting(self: &Arc<Self>, seat: Seat, waiting: Waiting) -> Result<()> {
        let slot = self.hub.slot(waiting.thread_id);
        let turn = slot.turn().await;
        let thread = threads::get(&self.database, slot.thread_id).await?;
        let Some(thread) = thread.filter(|_| !*self.stopping.borrow()) else { return Ok(()) };
        let run = match (thread.active_run, waiting.orphan) {
            (None, None) => runs::next_due(&self.database, thread.key, clock::tick()).await?,
            (Some(active), Some((id, server))) if active == id && !self.live.contains(id) => {
                let unclaimed = |run: &runs::Run| run.status == Status::Running && run.server_id == Some(server);
                runs::get(&self.database, id).await?.filter(unclaimed)
            }
            _ => None,
        };
        let Some(run) = run else { return Ok(()) };
        let (id, workflow, plan) = (run.id, run.workflow_id.clone(), Plan::of(&run)?);
        match self.launch(Launch { slot: slot.clone(), turn, seat, thread, run, plan, rows: Rows::BothStored }).await {
            Ok(true) => {}
            Ok(false) => self.seats.queue(&workflow, waiting),
            // It could never start, and would keep its thread busy for ever.
            Err(error) if matches!(error.code, Code::WorkflowInvalid | Code::VersionNotFound) => {
                self.end_run(&slot, id, Cancel::Fail(&error.message)).await?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The safety net behind the notices: queues what is due and what has no server, and lets go of what another
    /// server has ended or taken.
    pub(crate) async fn sweep_runs(self: &Arc<Self>) -> Result<()> {
        let (executing, now) = (self.live.ids(), clock::now());
        let running = runs::running_unless_leased_elsewhere(&self.database, self.server_id, now).await?;
        let ours: HashSet<_> =
            running.iter().filter(|(.., server)| *server == self.server_id).map(|(_, _, id, _)| *id).collect();
        for id in executing.into_iter().filter(|id| !ours.contains(id)) {
            let taken =
                |run: runs::Run| !run.status.is_open() || run.server_id.is_some_and(|server| server != self.server_id);
            if self.live.contains(id) && runs::get(&self.database, id).await?.is_some_and(taken) {
                self.live.ask_to_stop(id);
            }
        }
        for (workflow, thread_id, id, server) in running.into_iter().filter(|(_, _, id, _)| !self.live.contains(*id)) {
            self.seats.queue(&workflow, Waiting { thread_id, orphan: Some((id, server)) });
        }
        for (workflow, thread_id) in runs::threads_with_due_runs(&self.database, now).await? {
            self.seats.queue(&workflow, Waiting { thread_id, orphan: None });
        }
        Ok(())
    }
}
