//! Forgetting what is older than the operator wants to keep.

use std::sync::Arc;
use std::time::Duration;

use superstep_store::{Micros, journal, runs, threads};

use crate::{Caller, Result, Runtime, clock};

#[derive(Clone, Copy)]
pub struct Retention {
    /// For the records of runs that have ended; none keeps them for ever.
    pub runs: Option<Duration>,
    /// For the events that only resumable streams need.
    pub stream_events: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self { runs: None, stream_events: Duration::from_secs(86_400) }
    }
}

fn ago(length: Duration) -> Micros {
    clock::now().saturating_sub(clock::micros(length))
}

impl Retention {
    /// How often to look.
    pub(crate) fn pause(self) -> Duration {
        self.runs
            .unwrap_or(Duration::MAX)
            .min(self.stream_events)
            .clamp(Duration::from_secs(1), Duration::from_secs(60))
    }
}

impl Runtime {
    /// Works in small commits, so that no run waits long for the writer.
    pub(crate) async fn forget_old(self: &Arc<Self>) -> Result<()> {
        let Retention { runs: keep_runs, stream_events } = self.settings.retention;
        while let forget @ [_, ..] = &journal::forget_streams(&self.database, ago(stream_events)).await?[..] {
            self.database.write(forget.to_vec()).await?;
        }
        let Some(before) = keep_runs.map(ago) else { return Ok(()) };
        for entry in self.catalog().await?.entries() {
            // Such a thread exists only for its run, unless it waits for an answer.
            while let ids @ [_, ..] = &threads::unlisted_and_done(&self.database, &entry.row.id, before).await?[..] {
                self.prune_threads(&Caller::operator(), ids.to_vec(), false).await?;
            }
            while let forget @ [_, ..] = &runs::forget_ended(&self.database, &entry.row.id, before).await?[..] {
                self.database.write(forget.to_vec()).await?;
            }
        }
        Ok(())
    }
}
