//! The worker process: it gives up what it does not need, then runs jobs until its input ends.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use monty::MontyRun;
use monty_types::{
    AssertMessageAnnotations, CompileOptions, ExcType, MontyException, PrintWriter, ResourceLimits, ResourceTracker,
};
use quick_cache::unsync::Cache;
use superstep_workflow::{Failure, Text};

use super::{Job, MEMORY_BYTES, Outcome, convert};

const PROGRAMS_KEPT: usize = 64;
const STATE: &str = "__state__";

pub fn serve_code_worker() -> ExitCode {
    confine();
    if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The interpreter offers no files, network or processes; these limits hold even if it has a fault.
fn confine() {
    #[cfg(unix)]
    {
        use rlimit::Resource;
        let none = [Resource::NOFILE, Resource::NPROC, Resource::FSIZE, Resource::CORE].map(|resource| (resource, 0));
        for (resource, limit) in none.into_iter().chain([(Resource::DATA, MEMORY_BYTES as u64)]) {
            // It fails where the limit is lower already.
            let _ = resource.set(limit, limit);
        }
    }
}

fn serve() -> io::Result<()> {
    let mut programs = Cache::new(PROGRAMS_KEPT);
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let mut answer = serde_json::to_vec(&run(&serde_json::from_str(&line?)?, &mut programs))?;
        answer.push(b'\n');
        output.write_all(&answer)?;
        output.flush()?;
    }
    Ok(())
}

fn run(job: &Job, programs: &mut Cache<Text, MontyRun>) -> Outcome {
    let failure = |exception| failure(&exception, &job.source);
    let program = programs.get_or_insert_with(&job.source, || compile(&job.source)).map_err(failure)?;
    let limits = ResourceLimits::default().max_duration(job.timeout).max_memory(MEMORY_BYTES);
    let state = convert::to_python(&job.state.clone().into());
    let program = program.expect("the cache takes every program");
    convert::from_python(
        program.run(vec![state], ResourceTracker::new(limits), PrintWriter::Disabled).map_err(failure)?,
    )
}

fn compile(source: &str) -> Result<MontyRun, MontyException> {
    let options = CompileOptions { assert_message_annotations: AssertMessageAnnotations::Off };
    MontyRun::new(format!("{source}\n\nrun({STATE})"), "code", vec![STATE.into()], options)
}

/// Names the innermost line of the source. The call of `run` that follows the source is none of its lines.
fn failure(exception: &MontyException, source: &str) -> Failure {
    let mut frames = exception.traceback().iter().rev();
    let place = frames.find_map(|frame| {
        let line = source.lines().nth((frame.start.line as usize).checked_sub(1)?)?;
        Some(format!("line {}: {}", frame.start.line, line.trim()))
    });
    let message = match (exception.message().filter(|message| !message.is_empty()), place) {
        (Some(message), Some(place)) => format!("{message} ({place})"),
        (None, Some(place)) => place,
        (_, None) if exception.exc_type() == ExcType::NameError => "the source must define `run(state)`".into(),
        (message, None) => message.unwrap_or_default().into(),
    };
    Failure::new(exception.exc_type().into(), message)
}
