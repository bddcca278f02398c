//! The limit on the runs that one server executes, and the fair queue behind it.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use superstep_workflow::Text;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use uuid::Uuid;

pub(super) type Seat = OwnedSemaphorePermit;

/// A thread with a run to start, or with one to take over from the server that it names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Waiting {
    pub(super) thread_id: Uuid,
    pub(super) orphan: Option<(Uuid, Uuid)>,
}

pub(crate) struct Seats {
    free: Arc<Semaphore>,
    backlog: Mutex<Backlog>,
    filled: Notify,
}

/// Only an order: the runs themselves are in the database.
#[derive(Default)]
struct Backlog {
    /// The workflows that have something waiting, in the order of their turns.
    turns: VecDeque<Text>,
    queues: HashMap<Text, VecDeque<Waiting>>,
    listed: HashSet<Waiting>,
}

impl Seats {
    pub(crate) fn new(count: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), backlog: Mutex::default(), filled: Notify::new() }
    }

    /// A freed seat goes to whoever waits for one, so this never jumps the queue.
    pub(super) fn take_if_free(&self) -> Option<Seat> {
        self.free.clone().try_acquire_owned().ok()
    }

    pub(super) async fn take(&self) -> Seat {
        self.free.clone().acquire_owned().await.expect("the seats are never closed")
    }

    pub(super) fn waiting_for(&self, workflow: &str) -> usize {
        self.backlog.lock().queues.get(workflow).map_or(0, VecDeque::len)
    }

    pub(super) fn queue(&self, workflow: &Text, waiting: Waiting) {
        let Backlog { turns, queues, listed } = &mut *self.backlog.lock();
        if listed.insert(waiting) {
            let queue = queues.entry(workflow.clone()).or_default();
            turns.extend(queue.is_empty().then(|| workflow.clone()));
            queue.push_back(waiting);
            self.filled.notify_one();
        }
    }

    /// The next in line with a seat for it: workflows take turns. For one consumer only.
    pub(super) async fn next(&self) -> (Seat, Waiting) {
        while self.backlog.lock().turns.is_empty() {
            self.filled.notified().await;
        }
        let seat = self.take().await;
        let Backlog { turns, queues, listed } = &mut *self.backlog.lock();
        let workflow = turns.pop_front().expect("only this takes from the backlog");
        let queue = queues.get_mut(&workflow).expect("a workflow with a turn has a queue");
        let waiting = queue.pop_front().expect("an empty queue is removed");
        if queue.is_empty() {
            _ = queues.remove(&workflow)
        } else {
            turns.push_back(workflow)
        }
        listed.remove(&waiting);
        (seat, waiting)
    }
}
