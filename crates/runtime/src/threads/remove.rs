//! Deleting threads, and pruning their history.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use superstep_engine::{Kind, Record, Seq};
use superstep_store::journal::{self, Segment};
use superstep_store::thread_search::{self, Filter, SortBy};
use superstep_store::threads::{self, Thread};
use superstep_store::{Page, Statement};
use uuid::Uuid;

use super::busy;
use super::segments::{decode, encode};
use crate::{Caller, Cancel, Code, Result, Runtime, clock};

impl Runtime {
    /// Its runs are cancelled first.
    pub async fn delete_thread(self: &Arc<Self>, caller: &Caller, id: Uuid) -> Result<()> {
        let slot = self.hub.slot(id);
        loop {
            let turn = slot.turn().await;
            let thread = self.thread(caller, id).await?;
            if thread.open_runs > 0 {
                drop(turn);
                self.cancel_all_on(&thread, Cancel::Interrupt).await?;
            } else if self.database.commit(self.deletion_of(&thread).await?).await? {
                self.timelines.forget(&thread);
                return Ok(());
            }
        }
    }

    /// Deletes the threads, or all of their history but the latest checkpoint. Gives how many of them there were.
    pub async fn prune_threads(self: &Arc<Self>, caller: &Caller, ids: Vec<Uuid>, keep_latest: bool) -> Result<usize> {
        let prune = |id| async move {
            match if keep_latest { self.keep_latest(caller, id).await } else { self.delete_thread(caller, id).await } {
                Err(error) if error.code == Code::ThreadNotFound => Ok(0),
                pruned => pruned.map(|()| 1),
            }
        };
        let pruned: Vec<usize> = stream::iter(ids).map(prune).buffer_unordered(64).try_collect().await?;
        Ok(pruned.iter().sum())
    }

    /// Deletes every thread that `filter` finds.
    pub async fn delete_threads(self: &Arc<Self>, filter: &Filter) -> Result<()> {
        loop {
            let page = Page { limit: 500, offset: 0 };
            let found = thread_search::search(&self.database, filter, SortBy::UpdatedAt, false, page).await?;
            if found.is_empty() {
                return Ok(());
            }
            self.prune_threads(&Caller::operator(), found.iter().map(|thread| thread.id).collect(), false).await?;
        }
    }

    async fn keep_latest(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let slot = self.hub.slot(id);
        let _turn = slot.turn().await;
        loop {
            let thread = self.thread(caller, id).await?;
            if thread.open_runs > 0 {
                return Err(busy(id));
            } else if self.try_keep_latest(thread).await? {
                return Ok(());
            }
        }
    }

    /// Gives false if something has written to the thread since it was read.
    async fn try_keep_latest(&self, mut thread: Thread) -> Result<bool> {
        let rewritten = self.latest_only(&thread).await?;
        // Moving on makes every server's copy of the timeline stale.
        thread.seq += i64::from(thread.seq > 0);
        Ok(self.database.commit(thread.save().and(rewritten)).await?)
    }

    /// Replaces the journal with its latest checkpoint and what its tasks have done, so that a paused run can go on.
    async fn latest_only(&self, thread: &Thread) -> Result<Vec<Statement>> {
        let Some(head) = self.timeline(thread).await?.head().map(|head| head.checkpoint.clone()) else {
            return Ok(Vec::new());
        };
        let (mut later, mut before) = (Vec::new(), thread.seq);
        while before >= head.seq {
            let page = journal::before(&self.database, thread.key, before, 16, Seq::MAX).await?;
            before = page.last().map_or(0, |oldest| oldest.seq - 1);
            for segment in page {
                later.extend(decode(segment)?.records.into_iter().filter(|record| record.0 > head.seq).rev());
            }
        }
        let first = Record(head.seq, None, Kind::Checkpoint(Arc::new(head.standalone())));
        let records = encode([first].into_iter().chain(later.into_iter().rev()));
        let segment = Segment { thread_key: thread.key, seq: thread.seq, run_id: None, records, stream: None };
        Ok(vec![journal::delete_from(thread.key, 0), segment.insert()])
    }

    pub(crate) async fn expire_threads(&self) -> Result<()> {
        let expire = |id| async move {
            let slot = self.hub.slot(id);
            let _turn = slot.turn().await;
            let due =
                |thread: &Thread| thread.open_runs == 0 && thread.expires_at.is_some_and(|time| time <= clock::now());
            match threads::get(&self.database, id).await?.filter(due) {
                Some(thread) if thread.ttl_keeps_latest => {
                    self.try_keep_latest(Thread { expires_at: None, ..thread }).await
                }
                Some(thread) => Ok(self.database.commit(self.deletion_of(&thread).await?).await?),
                None => Ok(false),
            }
        };
        let expired = threads::expired(&self.database, clock::now()).await?;
        stream::iter(expired).map(expire).buffer_unordered(64).try_collect::<Vec<_>>().await.map(drop)
    }
}
