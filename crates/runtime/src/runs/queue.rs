//! Starting the runs that wait: for their thread, for their time, or for a server after theirs has gone.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use superstep_store::runs::{self, Status};
use superstep_store::{Micros, threads};
use uuid::Uuid;

use super::executor::{Launch, Rows};
use crate::hub::Slot;
use crate::{Cancel, Code, Plan, Result, Runtime, clock};

/// A run that is due later than this is left to the upkeep, so that it holds no memory meanwhile.
const TIMED_AHEAD: Micros = 60 * clock::SECOND;

impl Runtime {
    /// At `due_at`, starts the thread's next run if the thread is free. If it is not, its executor will.
    pub(super) fn start_when_due(self: &Arc<Self>, slot: &Arc<Slot>, due_at: Micros) {
        slot.has_queue.store(true, Ordering::Relaxed);
        if due_at - clock::now() < TIMED_AHEAD {
            let (runtime, slot) = (self.clone(), slot.clone());
            tokio::spawn(async move {
                clock::sleep_until(due_at).await;
                runtime.start_next(slot, None).await;
            });
        }
    }

    /// Takes over the run `orphan`, or without one starts the next that is due. The upkeep repeats what fails here.
    fn start_next(self: &Arc<Self>, slot: Arc<Slot>, orphan: Option<(Uuid, Uuid)>) -> BoxFuture<'_, ()> {
        async move {
            if let Err(error) = self.try_start_next(&slot, orphan).await {
                tracing::warn!(thread = %slot.thread_id, "a waiting run could not be started: {error}");
            }
        }
        .boxed()
    }

    /// `orphan` is a run with the server that it was seen to name.
    async fn try_start_next(self: &Arc<Self>, slot: &Arc<Slot>, orphan: Option<(Uuid, Uuid)>) -> Result<()> {
        while !*self.stopping.borrow() {
            let turn = slot.turn().await;
            let Some(thread) = threads::get(&self.database, slot.thread_id).await? else { break };
            let run = match (thread.active_run, orphan) {
                (None, None) => runs::next_due(&self.database, thread.key, clock::tick()).await?,
                (Some(active), Some((id, server))) if active == id && !self.live.contains(id) => {
                    runs::get(&self.database, id)
                        .await?
                        .filter(|run| run.status == Status::Running && run.server_id == Some(server))
                }
                _ => None,
            };
            let Some(run) = run else { break };
            let (id, plan) = (run.id, Plan::of(&run)?);
            match self.launch(Launch { slot: slot.clone(), turn, thread, run, plan, rows: Rows::BothStored }).await {
                Ok(true) => break,
                Ok(false) => {}
                // It could never start, and would keep its thread busy for ever.
                Err(error) if matches!(error.code, Code::WorkflowInvalid | Code::VersionNotFound) => {
                    self.end_run(slot, id, Cancel::Fail(&error.message)).await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The safety net behind the notifications: starts what is due, takes over what has no server, and lets go of
    /// what another server has ended or taken.
    pub(crate) async fn sweep_runs(self: &Arc<Self>) -> Result<()> {
        let (executing, now) = (self.live.ids(), clock::now());
        let running = runs::running_unless_leased_elsewhere(&self.database, self.server_id, now).await?;
        let ours: HashSet<_> =
            running.iter().filter(|(.., server)| *server == self.server_id).map(|(_, id, _)| *id).collect();
        for id in executing.into_iter().filter(|id| !ours.contains(id) && self.live.contains(*id)) {
            let run = runs::get(&self.database, id).await?;
            let taken = |run: runs::Run| {
                run.status == Status::Interrupted || run.server_id.is_some_and(|s| s != self.server_id)
            };
            if run.is_some_and(taken) {
                self.live.stop(id).await;
            }
        }
        let orphans = running.into_iter().filter(|(_, id, _)| !self.live.contains(*id));
        let due = runs::threads_with_due_runs(&self.database, now).await?.into_iter().map(|thread| (thread, None));
        let waiting: Vec<_> = orphans.map(|(thread, id, server)| (thread, Some((id, server)))).chain(due).collect();
        for some in waiting.chunks(128) {
            join_all(some.iter().map(|(thread, orphan)| self.start_next(self.hub.slot(*thread), *orphan))).await;
        }
        Ok(())
    }
}
