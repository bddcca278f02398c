//! The runs that this process is executing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;
use uuid::Uuid;

type Stops = Mutex<HashMap<Uuid, watch::Sender<bool>>>;

#[derive(Default)]
pub(crate) struct LiveRuns {
    stops: Arc<Stops>,
    /// How many calls outside are under way.
    pub(crate) calls: AtomicUsize,
}

/// Marks a run as executing until it is dropped.
pub(super) struct Live {
    id: Uuid,
    stop: watch::Receiver<bool>,
    all: Arc<Stops>,
}

impl LiveRuns {
    pub(super) fn register(&self, id: Uuid) -> Live {
        let (sender, stop) = watch::channel(false);
        self.stops.lock().insert(id, sender);
        Live { id, stop, all: self.stops.clone() }
    }

    pub(crate) fn contains(&self, id: Uuid) -> bool {
        self.stops.lock().contains_key(&id)
    }

    pub(crate) fn ids(&self) -> Vec<Uuid> {
        self.stops.lock().keys().copied().collect()
    }

    /// Has the run store what it has done and stop executing. Its status stays as it is.
    pub(crate) fn ask_to_stop(&self, id: Uuid) -> Option<watch::Sender<bool>> {
        self.stops.lock().get(&id).cloned().inspect(|stop| _ = stop.send_replace(true))
    }

    /// As [`Self::ask_to_stop`], and waits until it has.
    pub(crate) async fn stop(&self, id: Uuid) {
        if let Some(stop) = self.ask_to_stop(id) {
            stop.closed().await;
        }
    }
}

impl Live {
    pub(super) async fn stop_requested(&self) {
        _ = self.stop.clone().wait_for(|stop| *stop).await;
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let mut all = self.all.lock();
        // A second attempt at the same run may have registered already.
        if all.get(&self.id).is_some_and(|stop| stop.subscribe().same_channel(&self.stop)) {
            all.remove(&self.id);
        }
    }
}
