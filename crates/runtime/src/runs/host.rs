//! The world as the engine sees it during one run.

use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::task::Poll;

use futures::FutureExt;
use futures::future::{BoxFuture, poll_fn};
use parking_lot::Mutex;
use superstep_engine::{Host, Journal, Permit, Seq};
use superstep_nodes::connection_name;
use superstep_store::Owner;
use superstep_workflow::call::{Call, Delta};
use superstep_workflow::{Failure, Value};
use tokio::sync::{Semaphore, watch};

use crate::{Runtime, clock};

/// How long pure steps run before other work, and the commit behind them, get the processor.
const SLICE_MICROS: i64 = 2000;
/// How far pure steps may run ahead of their commits.
const AHEAD_BYTES: usize = 4 << 20;
const CALLS_AT_ONCE: u32 = 64;

pub(super) struct RunHost<'a> {
    pub(super) runtime: &'a Runtime,
    pub(super) journal: &'a Mutex<Journal>,
    /// A run acts as its thread's owner, whoever started it.
    pub(super) owner: Owner,
    /// The position up to which events have been dealt with.
    pub(super) stored: watch::Sender<Seq>,
    pub(super) slice_began: AtomicI64,
    pub(super) calls: Semaphore,
}

pub(super) fn call_slots(max_concurrency: Option<u32>) -> Semaphore {
    Semaphore::new(max_concurrency.unwrap_or(CALLS_AT_ONCE) as usize)
}

struct UnderWay<'a>(&'a AtomicUsize);

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl RunHost<'_> {
    async fn all_stored(&self) {
        let last = self.journal.lock().last;
        _ = self.stored.subscribe().wait_for(|stored| *stored >= last).await;
    }

    async fn carry_out(
        &self,
        call: &Call,
        key: &str,
        on_delta: &(dyn Fn(Delta) + Send + Sync),
    ) -> Result<Value, Failure> {
        let connection = match (call, connection_name(call)) {
            (Call::Store(call), _) => return Box::pin(self.runtime.call_store(&self.owner, call)).await,
            (_, Some(name)) => self.runtime.connection(name).await?,
            (_, None) => None,
        };
        self.runtime.outside.call(call, connection.as_deref(), key, on_delta).await
    }
}

impl Host for RunHost<'_> {
    fn permit_call(&self) -> BoxFuture<'_, Permit<'_>> {
        Box::pin(async {
            let slot = self.calls.acquire().await;
            self.all_stored().await;
            // A server that is shutting down leaves new calls to the one that takes the run over.
            if *self.runtime.stopping.borrow() {
                std::future::pending::<()>().await;
            }
            self.runtime.live.calls.fetch_add(1, Ordering::Relaxed);
            Box::new((slot, UnderWay(&self.runtime.live.calls))) as Permit
        })
    }

    fn pause(&self) -> Option<BoxFuture<'_, ()>> {
        if self.journal.lock().fresh_size > AHEAD_BYTES {
            return Some(self.all_stored().boxed());
        }
        let mut yielded = false;
        // Unlike Tokio's own yield, waking oneself also makes a set of parallel tasks give way.
        let give_way = poll_fn(move |context| {
            if std::mem::replace(&mut yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        });
        (clock::now() - self.slice_began.load(Ordering::Relaxed) > SLICE_MICROS).then(|| give_way.boxed())
    }

    fn sleep_until(&self, time: i64) -> BoxFuture<'_, ()> {
        clock::sleep_until(time).boxed()
    }

    fn call<'a>(
        &'a self,
        call: &'a Call,
        idempotency_key: &'a str,
        on_delta: &'a (dyn Fn(Delta) + Send + Sync),
    ) -> BoxFuture<'a, Result<Value, Failure>> {
        self.carry_out(call, idempotency_key, on_delta).boxed()
    }
}
