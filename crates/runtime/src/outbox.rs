//! Delivering what the outbox holds, at least once.

use std::sync::Arc;
use std::time::Duration;

use superstep_store::outbox::{self, Delivery};
use superstep_store::{Micros, Unit};
use superstep_workflow::Failure;
use tokio::sync::Semaphore;

use crate::{Hooks, Result, Runtime, clock};

pub(crate) const AT_ONCE: usize = 64;
/// Longer than an attempt takes; after it, one that a dead server began is made again.
const CLAIMED_FOR: Micros = 60 * clock::SECOND;
/// The pauses between attempts, in seconds: about a day in all.
const PAUSES: [i64; 10] = [1, 5, 30, 120, 600, 1800, 3600, 7200, 21_600, 43_200];
const POSTPONED: &str = "Postponed";

/// Has a delivery tried again after `pause`, without counting as an attempt.
pub(crate) fn postponed(pause: Duration) -> Failure {
    Failure::new(POSTPONED, "it is not its turn").passing(pause)
}

impl Runtime {
    /// Starts as many of the deliveries that are due as there is room for.
    pub(crate) async fn deliver_due(self: &Arc<Self>, hooks: &Arc<dyn Hooks>, room: &Arc<Semaphore>) -> Result<()> {
        let due = outbox::due(&self.database, clock::tick(), room.available_permits() as i64).await?;
        let claim =
            |delivery: &Delivery| self.database.commit(Unit::guarded(delivery.claim(clock::now() + CLAIMED_FOR)));
        let claims: Vec<_> = due.iter().map(claim).collect();
        for (delivery, claim) in due.into_iter().zip(claims) {
            if claim.await? {
                let (runtime, hooks, permit) = (self.clone(), hooks.clone(), room.clone().acquire_owned().await);
                tokio::spawn(async move {
                    runtime.deliver(&*hooks, &delivery).await;
                    drop(permit);
                    runtime.outbox_filled.notify_one();
                });
            }
        }
        Ok(())
    }

    async fn deliver(self: &Arc<Self>, hooks: &dyn Hooks, delivery: &Delivery) {
        let attempt = match self.deliver_to_channel(delivery).await {
            Some(attempt) => attempt,
            None => hooks.deliver(self, delivery).await,
        };
        let outcome = match attempt {
            Ok(()) => delivery.delete(),
            Err(Failure { kind, passing: Some(pause), .. }) if *kind == *POSTPONED => {
                delivery.postpone(clock::now().saturating_add(clock::micros(pause)))
            }
            Err(failure) => {
                let asked = clock::micros(failure.passing.unwrap_or_default());
                let pause = PAUSES.get(delivery.attempts as usize).map(|pause| asked.max(pause * clock::SECOND));
                tracing::warn!(kind = %delivery.kind, again = pause.is_some(), "a delivery failed: {}", failure.message);
                delivery.fail(&failure.message, pause.map(|pause| clock::now().saturating_add(pause)))
            }
        };
        if let Err(error) = self.database.write([outcome]).await {
            tracing::warn!("a delivery's outcome could not be stored, so it will be made again: {error}");
        }
    }
}
