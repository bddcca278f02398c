//! What servers that share a database tell each other.
//!
//! Notices only hurry things: the journal holds the events and guarded writes decide, so a lost notice costs
//! no more than the wait for the next poll.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

use crate::{Interest, Runtime};

const RENEW_WATCHES: Duration = Duration::from_secs(5);
const WATCH_LASTS: Duration = Duration::from_secs(16);
/// A notification holds under 8,000 bytes.
const NOTICES_AT_ONCE: usize = 200;

#[derive(Clone, Copy)]
pub(crate) enum Notice {
    /// Someone listens to this thread.
    Watch(Uuid, Interest),
    /// This thread's journal has grown, or one of its runs has ended.
    Changed(Uuid),
    /// A run waits for this thread.
    Queued(Uuid),
    /// This run was cancelled.
    Stop(Uuid),
}

impl Notice {
    fn encode(self) -> String {
        let (letter, id) = match self {
            Self::Watch(id, Interest::Ending) => ('e', id),
            Self::Watch(id, Interest::Everything) => ('w', id),
            Self::Changed(id) => ('c', id),
            Self::Queued(id) => ('q', id),
            Self::Stop(id) => ('s', id),
        };
        format!(" {letter}{}", id.simple())
    }

    fn decode(word: &str) -> Option<Self> {
        let (letter, id) = word.split_at_checked(1)?;
        let id = id.parse().ok()?;
        Some(match letter {
            "e" => Self::Watch(id, Interest::Ending),
            "w" => Self::Watch(id, Interest::Everything),
            "c" => Self::Changed(id),
            "q" => Self::Queued(id),
            "s" => Self::Stop(id),
            _ => return None,
        })
    }
}

type Outgoing = (Notice, Option<oneshot::Sender<()>>);

#[derive(Default)]
pub(crate) struct Cluster {
    /// Unset on a database of one's own.
    outgoing: std::sync::OnceLock<mpsc::UnboundedSender<Outgoing>>,
    /// Until when other servers want a thread's endings, and all of its events.
    watched: Mutex<HashMap<Uuid, [Option<Instant>; 2]>>,
}

impl Cluster {
    pub(crate) fn tell(&self, notice: Notice) {
        self.outgoing.get().into_iter().for_each(|outgoing| _ = outgoing.send((notice, None)));
    }

    /// Resolves once the other servers have been told, so that they store what happens from now on.
    pub(crate) async fn watch(&self, thread_id: Uuid, interest: Interest) {
        let (told, outcome) = oneshot::channel();
        if self
            .outgoing
            .get()
            .is_some_and(|outgoing| outgoing.send((Notice::Watch(thread_id, interest), Some(told))).is_ok())
        {
            _ = outcome.await;
        }
    }

    /// The most that a listener on another server wants of this thread.
    pub(crate) fn interest_in(&self, thread_id: Uuid) -> Option<Interest> {
        self.outgoing.get()?;
        let until = *self.watched.lock().get(&thread_id)?;
        [Interest::Everything, Interest::Ending].into_iter().find(|interest| until[*interest as usize].is_some())
    }

    /// Wakes the listeners on other servers, if there are any.
    pub(crate) fn changed(&self, thread_id: Uuid) {
        self.interest_in(thread_id).into_iter().for_each(|_| self.tell(Notice::Changed(thread_id)));
    }

    fn forget_old_watches(&self) {
        let now = Instant::now();
        self.watched.lock().retain(|_, until| {
            until.iter_mut().for_each(|until| _ = until.take_if(|until| *until < now));
            until.iter().any(Option::is_some)
        });
    }
}

impl Runtime {
    pub(crate) fn join_cluster(self: &Arc<Self>) {
        let Some(mut heard) = self.database.listen() else { return };
        let (outgoing, unsent) = mpsc::unbounded_channel();
        _ = self.cluster.outgoing.set(outgoing);
        tokio::spawn(self.clone().send_notices(unsent));
        let runtime = self.clone();
        tokio::spawn(async move {
            while let Some(notification) = heard.recv().await {
                let mut words = notification.split(' ');
                if words.next().and_then(|sender| sender.parse().ok()) != Some(runtime.server_id) {
                    words.filter_map(Notice::decode).for_each(|notice| runtime.hear(notice));
                }
            }
        });
        self.every("the watches", RENEW_WATCHES, |runtime| async move {
            runtime.cluster.forget_old_watches();
            for (thread_id, interest) in runtime.hub.listening(|run| !runtime.live.contains(run)) {
                runtime.cluster.tell(Notice::Watch(thread_id, interest));
            }
            Ok(())
        });
    }

    async fn send_notices(self: Arc<Self>, mut unsent: mpsc::UnboundedReceiver<Outgoing>) {
        let mut batch = Vec::new();
        while unsent.recv_many(&mut batch, NOTICES_AT_ONCE).await > 0 {
            let notices: String = batch.iter().map(|(notice, _)| notice.encode()).collect();
            if self.database.notify(&format!("{}{notices}", self.server_id)).await.is_err() {
                // They would be stale by the time that the database is back.
                while unsent.try_recv().is_ok() {}
            }
            batch.clear();
        }
    }

    fn hear(&self, notice: Notice) {
        match notice {
            Notice::Watch(thread_id, interest) => {
                self.cluster.watched.lock().entry(thread_id).or_default()[interest as usize] =
                    Some(Instant::now() + WATCH_LASTS);
            }
            Notice::Changed(thread_id) => self.hub.find(thread_id).iter().for_each(|slot| slot.wake()),
            Notice::Queued(thread_id) => {
                self.hub.find(thread_id).iter().for_each(|slot| slot.has_queue.store(true, Ordering::Relaxed));
            }
            Notice::Stop(run_id) => _ = self.live.ask_to_stop(run_id),
        }
    }
}
