//! Runs, from their admission to their end.

mod admit;
pub mod cancel;
mod executor;
pub mod feed;
mod host;
pub mod live;
pub mod plan;
mod queue;
mod recorder;
pub mod seats;

use superstep_engine::{Ending, Event, Journal, Kind, Timeline};
use superstep_store::runs::{self, Run};
use superstep_store::threads::Thread;
use uuid::Uuid;

use crate::{Caller, Code, Error, Result, Runtime, clock};

pub(crate) fn not_found(id: Uuid) -> Error {
    Error::missing(Code::RunNotFound, "run", id)
}

impl Runtime {
    /// A run with its thread. If `thread_id` is given, the run must be that thread's.
    pub async fn run(&self, caller: &Caller, thread_id: Option<Uuid>, id: Uuid) -> Result<(Thread, Run)> {
        let run = runs::get(&self.database, id).await?;
        let thread = match (thread_id, &run) {
            (Some(thread_id), _) => self.thread(caller, thread_id).await?,
            (None, Some(run)) => self.thread_if_any(caller, run.thread_id).await.ok().flatten().ok_or(not_found(id))?,
            (None, None) => return Err(not_found(id)),
        };
        run.filter(|run| run.thread_key == thread.key).map(|run| (thread, run)).ok_or_else(|| not_found(id))
    }

    /// Deletes the record of a run that has ended. Its checkpoints stay.
    pub async fn delete_run(&self, caller: &Caller, thread_id: Uuid, id: Uuid) -> Result<()> {
        let (_, run) = self.run(caller, Some(thread_id), id).await?;
        if run.status.is_open() {
            return Err(Error::new(Code::RunNotFinished, "the run has not ended; cancel it first"));
        }
        Ok(self.database.write([runs::delete(id)]).await?)
    }

    /// The last event of a run that has ended, with the state as it was then.
    pub async fn ending_of(&self, thread: &Thread, run: &Run) -> Result<Event> {
        let ending =
            run.ending.as_deref().map_or(Ok(Ending::Cancelled), serde_json::from_str).map_err(Error::internal)?;
        let then = match run.last_seq.filter(|last| *last < thread.seq) {
            Some(last) => Some(self.timeline_until(thread, last, |_| true).await?),
            None => None,
        };
        // If its checkpoints were pruned, the latest is all that there is.
        let timeline = match then.filter(|then| then.head().is_some()) {
            Some(then) => then,
            None => Timeline::clone(&*self.timeline(thread).await?),
        };
        let mut journal = Journal::new(timeline, 0, clock::now);
        recorder::end(&mut journal, ending);
        let event = journal.fresh.pop().filter(|event| matches!(event.kind, Kind::RunEnded(_)));
        Ok(Event { seq: run.last_seq.unwrap_or(0), ..event.expect("the ending was just added") })
    }
}
