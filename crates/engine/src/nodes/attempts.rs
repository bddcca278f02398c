//! Retries and timeouts.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use superstep_workflow::Failure;
use superstep_workflow::format::{Action, Node};

use crate::task::{Stop, TaskRun};

const ATTEMPTS: u32 = 3;
const BACKOFF_SECONDS: f64 = 0.5;
/// Without `retry`, a service that asks for a longer pause is given up on.
const LONGEST_DEFAULT_PAUSE: Duration = Duration::from_secs(120);
const LONGEST_PAUSE_SECONDS: f64 = 86_400.0;

impl TaskRun<'_> {
    pub(super) fn after(&self, seconds: f64) -> i64 {
        self.now() + (seconds * 1e6).ceil() as i64
    }

    pub(super) async fn within<T>(
        &self,
        seconds: Option<f64>,
        work: impl Future<Output = Result<T, Stop>>,
    ) -> Result<T, Stop> {
        let Some(seconds) = seconds else { return work.await };
        match select(pin!(work), self.execution.host.sleep_until(self.after(seconds))).await {
            Either::Left((result, _)) => result,
            Either::Right(_) => {
                let message = format!("node `{}` took more than {seconds} s", self.at.task(self.task).node);
                Err(Failure::new("TimeoutError", message).passing(Duration::ZERO).into())
            }
        }
    }

    /// Tries as often as the node's `retry` says. Without one, work that is `repeatable` is retried on passing faults.
    pub(super) async fn attempts<T, F: Future<Output = Result<T, Stop>>>(
        &self,
        node: &Node,
        repeatable: bool,
        attempt: impl Fn() -> F,
    ) -> Result<T, Stop> {
        // An agent's timeout is for all of its turns, and its `retry` for each call of the model. Code is timed
        // by its worker, so that waiting for a free one does not count.
        let timeout = node.timeout_seconds.filter(|_| !matches!(node.action, Action::Agent(_) | Action::Code(_)));
        let mut left = node.retry.and_then(|retry| retry.attempts).unwrap_or(ATTEMPTS);
        let mut backoff = node.retry.and_then(|retry| retry.backoff_seconds).unwrap_or(BACKOFF_SECONDS);
        loop {
            let failure = match self.within(timeout, attempt()).await {
                Err(Stop::Failed(failure)) => failure,
                other => return other,
            };
            left -= 1;
            let passes = repeatable && failure.passing.is_some_and(|pause| pause <= LONGEST_DEFAULT_PAUSE);
            if left == 0 || !(passes || node.retry.is_some()) {
                return Err(failure.into());
            }
            let pause = backoff.max(failure.passing.unwrap_or_default().as_secs_f64()).min(LONGEST_PAUSE_SECONDS);
            self.execution.host.sleep_until(self.after(pause)).await;
            backoff *= 2.0;
        }
    }
}
