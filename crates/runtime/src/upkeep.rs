//! What a server does in the background, from its start to its shutdown.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::future::join_all;
use superstep_store::{items, links, servers, tokens};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use crate::{Hooks, Result, Runtime, clock, outbox};

const SECOND: Duration = Duration::from_secs(1);
/// How long a shutdown waits for calls that are under way, whose results would otherwise be lost.
const DRAIN: Duration = Duration::from_secs(8);

impl Runtime {
    /// Takes a lease, and from then on recovers runs, fires crons, empties the outbox and expires threads.
    pub async fn serve(self: &Arc<Self>, hooks: Arc<dyn Hooks>) -> Result<()> {
        if self.database.is_shared() {
            self.renew_lease().await?;
            self.every("the lease", self.settings.lease / 4, |runtime| async move { runtime.renew_lease().await });
        }
        self.join_cluster();
        tokio::spawn(self.clone().dispatch());
        self.every("retention", self.settings.retention.pause(), |runtime| async move { runtime.forget_old().await });
        self.every("waiting runs", SECOND, |runtime| async move { runtime.sweep_runs().await });
        self.every("expired threads", SECOND, |runtime| async move { runtime.expire_threads().await });
        self.every("Telegram", SECOND / 2, |runtime| async move { runtime.keep_listening().await });
        self.every("deadlines", SECOND / 2, |runtime| async move { runtime.keep_deadlines().await });
        self.every("expired rows", 600 * SECOND, |runtime| async move {
            Ok(runtime
                .database
                .write([
                    items::delete_expired(clock::now()),
                    tokens::forget_expired(clock::now()),
                    links::forget_expired(clock::now()),
                    servers::forget_expired(clock::now()),
                ])
                .await?)
        });
        self.every("deleted workflows", 5 * SECOND, |runtime| async move { runtime.finish_deletions().await });
        let crons = hooks.clone();
        self.every("crons", SECOND / 2, move |runtime| {
            let hooks = crons.clone();
            async move { runtime.fire_crons(&*hooks).await }
        });
        let room = Arc::new(Semaphore::new(outbox::AT_ONCE));
        self.every("the outbox", Duration::ZERO, move |runtime| {
            let (hooks, room) = (hooks.clone(), room.clone());
            async move {
                _ = tokio::time::timeout(SECOND, runtime.outbox_filled.notified()).await;
                runtime.deliver_due(&hooks, &room).await
            }
        });
        Ok(())
    }

    /// Does `job` again and again, with `pause` between, until the server stops.
    pub(crate) fn every<F>(
        self: &Arc<Self>,
        name: &'static str,
        pause: Duration,
        job: impl Fn(Arc<Self>) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send,
    {
        let runtime = self.clone();
        tokio::spawn(async move {
            let mut failing = false;
            while !*runtime.stopping.borrow() {
                let error = job(runtime.clone()).await.err();
                if let Some(error) = error.as_ref().filter(|_| !failing) {
                    tracing::warn!("the upkeep of {name} fails, and goes on being tried: {error}");
                }
                failing = error.is_some();
                sleep(pause).await;
            }
        });
    }

    async fn renew_lease(&self) -> Result<()> {
        Ok(self
            .database
            .write([servers::renew(self.server_id, clock::now() + clock::micros(self.settings.lease))])
            .await?)
    }

    /// Takes no more work, and leaves each unfinished run at its last checkpoint for the next server.
    pub async fn shut_down(&self) {
        self.stopping.send_replace(true);
        let deadline = Instant::now() + DRAIN.min(self.settings.lease * 3 / 4);
        while self.live.calls.load(Ordering::Relaxed) > 0 && Instant::now() < deadline {
            sleep(Duration::from_millis(20)).await;
        }
        join_all(self.live.ids().into_iter().map(|id| self.live.stop(id))).await;
        if let Err(error) = self.database.write([servers::release(self.server_id)]).await {
            tracing::warn!("the lease could not be given back, so other servers wait for it to end: {error}");
        }
    }
}
