//! The `code` node. The interpreter can crash or exhaust memory, so it runs in worker processes of this program.

mod convert;
mod pool;
mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use superstep_workflow::{Failure, Map, Text, Value};

pub use pool::Pool;
pub use worker::serve_code_worker;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MEMORY_BYTES: usize = 512 << 20;

/// A line of JSON to a worker, which answers with a line that holds an [`Outcome`].
#[derive(Serialize, Deserialize)]
struct Job {
    source: Text,
    state: Map,
    timeout: Duration,
}

type Outcome = Result<Value, Failure>;

fn out_of_time(limit: Duration) -> Failure {
    let seconds = limit.as_secs_f64();
    Failure::new("TimeoutError", format!("the code ran for more than {seconds} s; `timeout_seconds` sets the limit"))
}
