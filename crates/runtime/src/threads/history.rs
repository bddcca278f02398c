//! A thread's past checkpoints.

use std::sync::Arc;

use superstep_engine::{Frame, Kind, Seq, Timeline};
use superstep_store::journal;
use superstep_store::threads::Thread;

use super::segments::decode;
use super::timelines::require;
use crate::{Result, Runtime};

pub struct HistoryQuery<'a> {
    /// Empty for the top-level graph.
    pub namespace: &'a str,
    /// Only checkpoints up to this position.
    pub last: Option<Seq>,
    pub limit: usize,
    pub keep: &'a (dyn Fn(&Frame) -> bool + Sync),
}

impl HistoryQuery<'_> {
    /// Newest first.
    fn select(&self, timeline: &Timeline) -> Vec<Arc<Frame>> {
        let mut later_run = None;
        let shown = |frame: &&Arc<Frame>| {
            let origin = &frame.checkpoint.origin;
            let superseded = origin.last_only && later_run == Some(origin.run_id);
            later_run = Some(origin.run_id);
            !superseded && self.last.is_none_or(|last| frame.checkpoint.seq <= last) && (self.keep)(frame)
        };
        let frames: Box<dyn Iterator<Item = _>> = match self.namespace {
            "" => Box::new(timeline.history()),
            namespace => Box::new(timeline.subgraph_history(namespace)),
        };
        frames.filter(shown).take(self.limit).cloned().collect()
    }

    fn is_answered_by(&self, timeline: &Timeline) -> bool {
        // A subgraph is known whole or not at all.
        if self.namespace.is_empty() {
            self.select(timeline).len() == self.limit
        } else {
            timeline.subgraph_history(self.namespace).next().is_some()
        }
    }
}

impl Runtime {
    /// The checkpoints that `query` asks for, newest first, with the timeline that they are part of.
    pub async fn history(&self, thread: &Thread, query: &HistoryQuery<'_>) -> Result<(Arc<Timeline>, Vec<Arc<Frame>>)> {
        let last = query.last.filter(|_| query.namespace.is_empty());
        let timeline = self.timeline_past(thread, last, |timeline| query.is_answered_by(timeline)).await?;
        let frames = query.select(&timeline);
        Ok((timeline, frames))
    }

    /// How many checkpoints the thread has, its subgraphs' too, and how many bytes its journal takes.
    pub async fn storage_of(&self, thread: &Thread) -> Result<(usize, usize)> {
        let (mut checkpoints, mut bytes, mut last) = (0, 0, thread.seq);
        while last > 0 {
            let page = journal::before(&self.database, thread.key, last, 64, 0).await?;
            last = page.last().map_or(0, |oldest| oldest.seq - 1);
            for mut segment in page {
                bytes += segment.records.len() + segment.stream.take().map_or(0, |stream| stream.len());
                let records = decode(segment)?.records;
                checkpoints += records.iter().filter(|record| matches!(record.2, Kind::Checkpoint(_))).count();
            }
        }
        Ok((checkpoints, bytes))
    }

    /// A part of the thread's timeline that has the checkpoint at `seq`, which must exist.
    pub async fn timeline_around(&self, thread: &Thread, seq: Seq) -> Result<Arc<Timeline>> {
        require(self.timeline_past(thread, Some(seq), |timeline| timeline.frame(seq).is_some()).await?, Some(seq))
    }

    /// Looking far back in a long thread need not read all that came after `last`, only the rest of its superstep.
    async fn timeline_past(
        &self,
        thread: &Thread,
        last: Option<Seq>,
        enough: impl Fn(&Timeline) -> bool,
    ) -> Result<Arc<Timeline>> {
        if let Some(last) = last
            && let Some(end) = journal::end_after(&self.database, thread.key, last, 32).await?
        {
            let timeline = self.timeline_until(thread, end, &enough).await?;
            if timeline.head().is_some_and(|head| head.checkpoint.seq > last) {
                return Ok(Arc::new(timeline));
            }
        }
        self.timeline_with(thread, enough).await
    }
}
