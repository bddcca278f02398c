//! Where a thread's writers take turns and its listeners get their events, within this process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::Mutex;
use superstep_engine::{Event, Kind, Seq};
use superstep_store::Owner;
use superstep_store::threads::Thread;
use superstep_workflow::Text;
use tokio::sync::{OwnedMutexGuard, mpsc, watch};
use uuid::Uuid;

use crate::StreamSettings;

/// A listener that falls this many bytes of events behind is dropped.
const LONGEST_BACKLOG: usize = 64 << 20;

/// The events of one commit, or the tokens between two.
pub struct Batch {
    pub publisher: Arc<Publisher>,
    pub events: Vec<Event>,
    /// The position of the event before these, where another server may have written that.
    pub(crate) follows: Seq,
    /// Lets listeners that want the same bytes encode them once; absent if only one listens.
    encodings: Option<Mutex<Vec<(u64, Bytes)>>>,
}

pub struct Publisher {
    /// None for a state update.
    pub run_id: Option<Uuid>,
    pub stream: StreamSettings,
    pub workflow_id: Option<Text>,
    pub(crate) owner: Owner,
}

/// What a listener to a run wants of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    Ending,
    Everything,
}

impl Publisher {
    pub(crate) fn new(thread: &Thread, run_id: Option<Uuid>, stream: StreamSettings) -> Arc<Self> {
        Arc::new(Self { run_id, stream, workflow_id: thread.workflow_id.clone(), owner: thread.owner() })
    }
}

impl Batch {
    pub(crate) fn new(publisher: Arc<Publisher>, events: Vec<Event>) -> Self {
        Self { publisher, events, follows: 0, encodings: None }
    }

    pub(crate) fn following(self, follows: Seq) -> Self {
        Self { follows, ..self }
    }

    pub fn ends_run(&self) -> bool {
        self.events.last().is_some_and(|event| matches!(event.kind, Kind::RunEnded(_)))
    }

    /// What another listener made of all of the events in the same `format`.
    pub fn encoding(&self, format: u64) -> Option<Bytes> {
        self.encodings.as_ref()?.lock().iter().find(|(known, _)| *known == format).map(|(_, bytes)| bytes.clone())
    }

    pub fn share_encoding(&self, format: u64, bytes: &Bytes) {
        self.encodings.iter().for_each(|encodings| encodings.lock().push((format, bytes.clone())));
    }

    fn size(&self) -> usize {
        self.events.iter().map(|event| event.kind.size() + 256).sum()
    }
}

type Slots = Mutex<HashMap<Uuid, Weak<Slot>>>;

#[derive(Default)]
pub(crate) struct Hub(Arc<Slots>);

/// Exists for as long as something in this process uses its thread.
pub(crate) struct Slot {
    pub(crate) thread_id: Uuid,
    /// Held from reading the thread to publishing what was committed, so listeners see events in their order.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// Whether a run may be waiting for the one that is executing.
    pub(crate) has_queue: AtomicBool,
    audience: Mutex<Audience>,
    /// Tells listeners that another server has written to the thread.
    changed: watch::Sender<()>,
    hub: Arc<Slots>,
}

pub(crate) type Turn = OwnedMutexGuard<()>;

#[derive(Default)]
struct Audience {
    listeners: Vec<Listener>,
    /// Resumable events that have been published but not stored yet.
    unsaved: Vec<Arc<Batch>>,
}

struct Listener {
    run: Option<(Uuid, Interest)>,
    sender: mpsc::UnboundedSender<(Arc<Batch>, usize)>,
    backlog: Arc<AtomicUsize>,
}

pub(crate) struct Subscription {
    pub(crate) slot: Arc<Slot>,
    /// What was published but not stored when it began.
    pub(crate) unsaved: Vec<Arc<Batch>>,
    changed: watch::Receiver<()>,
    receiver: mpsc::UnboundedReceiver<(Arc<Batch>, usize)>,
    backlog: Arc<AtomicUsize>,
}

pub(crate) enum Received {
    Batch(Arc<Batch>),
    /// Another server has written to the thread.
    Changed,
    /// The listener was too slow.
    Dropped,
}

impl Hub {
    pub(crate) fn find(&self, thread_id: Uuid) -> Option<Arc<Slot>> {
        self.0.lock().get(&thread_id).and_then(Weak::upgrade)
    }

    /// The threads that have listeners, and the most that those want. Of runs, only those `elsewhere` count.
    pub(crate) fn listening(&self, elsewhere: impl Fn(Uuid) -> bool) -> Vec<(Uuid, Interest)> {
        let slots: Vec<_> = self.0.lock().values().cloned().collect();
        let wanted = |listener: &Listener| match listener.run {
            _ if listener.sender.is_closed() => None,
            Some((run_id, interest)) => elsewhere(run_id).then_some(interest),
            None => Some(Interest::Everything),
        };
        let most =
            |slot: Arc<Slot>| Some((slot.thread_id, slot.audience.lock().listeners.iter().filter_map(wanted).max()?));
        slots.iter().filter_map(Weak::upgrade).filter_map(most).collect()
    }

    pub(crate) fn slot(&self, thread_id: Uuid) -> Arc<Slot> {
        let mut slots = self.0.lock();
        slots.get(&thread_id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (turn, has_queue, audience, changed) = Default::default();
            let slot = Arc::new(Slot { thread_id, turn, has_queue, audience, changed, hub: self.0.clone() });
            slots.insert(thread_id, Arc::downgrade(&slot));
            slot
        })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut slots = self.hub.lock();
        if slots.get(&self.thread_id).is_some_and(|slot| slot.strong_count() == 0) {
            slots.remove(&self.thread_id);
        }
    }
}

impl Slot {
    pub(crate) async fn turn(&self) -> Turn {
        self.turn.clone().lock_owned().await
    }

    pub(crate) fn free_turn(&self) -> Option<Turn> {
        self.turn.clone().try_lock_owned().ok()
    }

    /// Listens to one run, or to the whole thread.
    pub(crate) fn subscribe(self: &Arc<Self>, run: Option<(Uuid, Interest)>) -> Subscription {
        let ((sender, receiver), backlog) = (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
        let mut audience = self.audience.lock();
        audience.listeners.retain(|listener| !listener.sender.is_closed());
        audience.listeners.push(Listener { run, sender, backlog: backlog.clone() });
        Subscription {
            slot: self.clone(),
            unsaved: audience.unsaved.clone(),
            changed: self.changed.subscribe(),
            receiver,
            backlog,
        }
    }

    /// Never waits for a listener. `stored` says that everything up to these events is in the database.
    pub(crate) fn publish(&self, mut batch: Batch, stored: bool) {
        let Audience { listeners, unsaved } = &mut *self.audience.lock();
        batch.encodings = (listeners.len() > 1).then(Mutex::default);
        let (size, batch) = (if listeners.is_empty() { 0 } else { batch.size() }, Arc::new(batch));
        listeners.retain(|listener| match listener.run {
            Some((run_id, _)) if batch.publisher.run_id != Some(run_id) => true,
            Some((_, Interest::Ending)) if !batch.ends_run() => true,
            _ => {
                listener.backlog.fetch_add(size, Ordering::Relaxed) < LONGEST_BACKLOG
                    && listener.sender.send((batch.clone(), size)).is_ok()
            }
        });
        if stored {
            unsaved.clear();
        } else if batch.publisher.stream.resumable {
            unsaved.push(batch);
        }
    }

    pub(crate) fn wake(&self) {
        self.changed.send_replace(());
    }

    pub(crate) fn unsaved(&self) -> Vec<Arc<Batch>> {
        self.audience.lock().unsaved.clone()
    }
}

impl Subscription {
    pub(crate) async fn receive(&mut self) -> Received {
        tokio::select! {
            biased;
            received = self.receiver.recv() => received.map_or(Received::Dropped, |batch| Received::Batch(self.count(batch))),
            _ = self.changed.changed() => Received::Changed,
        }
    }

    pub(crate) fn try_receive(&mut self) -> Option<Arc<Batch>> {
        let received = self.receiver.try_recv().ok()?;
        Some(self.count(received))
    }

    fn count(&self, (batch, size): (Arc<Batch>, usize)) -> Arc<Batch> {
        self.backlog.fetch_sub(size, Ordering::Relaxed);
        batch
    }
}
