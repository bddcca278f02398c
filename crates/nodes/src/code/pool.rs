//! Starts workers when they are needed and keeps them for the next call.

use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use superstep_workflow::Failure;
use superstep_workflow::call::CodeCall;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;

use super::{DEFAULT_TIMEOUT, Job, MEMORY_BYTES, Outcome, out_of_time};

/// Time for a worker to start, and to stop by itself when its time runs out, before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// A worker that was busy for longer may hold much memory, and a new one costs little beside such a job.
const LONGEST_JOB_BEFORE_REUSE: Duration = Duration::from_millis(250);

pub struct Pool {
    idle: Mutex<Vec<Worker>>,
    places: Semaphore,
}

impl Default for Pool {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Self { idle: Mutex::default(), places: Semaphore::new((cores * 2).max(8)) }
    }
}

impl Pool {
    /// The worker is out of the pool meanwhile, so dropping this future kills it.
    pub async fn run(&self, call: &CodeCall) -> Outcome {
        let _place = self.places.acquire().await;
        let timeout = call.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let job = Job { source: call.source.clone(), state: call.state.clone(), timeout };
        let mut worker =
            self.take().map_err(|error| Failure::new("CodeError", format!("no worker started: {error}")))?;
        let started = Instant::now();
        match tokio::time::timeout(timeout + GRACE, worker.run(&job)).await {
            Ok(Ok(outcome)) => {
                if started.elapsed() < LONGEST_JOB_BEFORE_REUSE {
                    self.idle.lock().push(worker);
                }
                outcome
            }
            Ok(Err(_)) => Err(worker.cause_of_death().await),
            Err(_) => Err(out_of_time(timeout)),
        }
    }

    fn take(&self) -> io::Result<Worker> {
        let mut idle = std::iter::from_fn(|| self.idle.lock().pop());
        let alive = idle.find_map(|mut worker| matches!(worker.process.try_wait(), Ok(None)).then_some(worker));
        alive.map_or_else(Worker::start, Ok)
    }
}

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        // This link still leads to the running program after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        #[cfg(unix)]
        command.arg0("superstep").process_group(0);
        let mut process = command
            .arg("code-worker")
            .env_clear()
            // By default the allocator reserves a gibibyte before the limit is set, which would then be free to use.
            .env("MIMALLOC_ARENA_RESERVE", "32MiB")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, input, output: BufReader::new(output) })
    }

    async fn run(&mut self, job: &Job) -> io::Result<Outcome> {
        let mut line = serde_json::to_vec(job)?;
        line.push(b'\n');
        self.input.write_all(&line).await?;
        line.clear();
        self.output.read_until(b'\n', &mut line).await?;
        Ok(serde_json::from_slice(&line)?)
    }

    async fn cause_of_death(mut self) -> Failure {
        let _ = self.process.start_kill();
        let last_words = self.process.wait_with_output().await.map(|output| output.stderr).unwrap_or_default();
        let last_words = String::from_utf8_lossy(&last_words);
        if last_words.contains("memory allocation") {
            Failure::new("MemoryError", format!("the code needed more than {} MiB", MEMORY_BYTES >> 20))
        } else if last_words.contains("overflowed its stack") {
            Failure::new("RecursionError", "the code or its data is nested too deeply")
        } else {
            Failure::new("CodeError", "the process that ran the code ended unexpectedly")
        }
    }
}
