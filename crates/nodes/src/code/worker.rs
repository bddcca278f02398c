//! The worker process: it gives up what it does not need, then runs jobs until its input ends.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use monty::{MontyRun, RunProgress};
use monty_types::{
    AssertMessageAnnotations, CompileOptions, ExcType, MontyException, MontyObject, PrintWriter, ResourceLimits,
    ResourceTracker,
};
use quick_cache::unsync::Cache;
use superstep_workflow::{Failure, Text};

use super::{Job, MEMORY_BYTES, Outcome, convert, out_of_time};

const PROGRAMS_KEPT: usize = 64;
const SEALED: &str = "code has no files, environment or clock; pass what it needs through the state";
/// One line before the source. The interpreter's own `round` scales first, and so makes 2.68 of 2.675 where CPython,
/// which rounds the exact value, makes 2.67.
const PRELUDE: &str = "round = lambda number, ndigits=None: float(f'{number:.{ndigits}f}') \
    if isinstance(number, float) and isinstance(ndigits, int) and 0 <= ndigits < 400 else __round__(number, ndigits)";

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
    let program = program.expect("the cache takes every program");
    let round = MontyObject::builtin_function_from_name("round").expect("it is built in");
    let state = || vec![convert::to_python(&job.state.clone().into()), round.clone()];
    let limits = || ResourceTracker::new(ResourceLimits::default().max_duration(job.timeout).max_memory(MEMORY_BYTES));
    let exception = match program.run(state(), limits(), PrintWriter::Disabled) {
        Ok(result) => return convert::from_python(result),
        Err(exception) => exception,
    };
    if exception.exc_type() == ExcType::TimeoutError && exception.traceback().is_empty() {
        return Err(out_of_time(job.timeout));
    }
    // A call of the operating system ends a run without a line. The code is pure, so a run that can pause finds it.
    if exception.exc_type() == ExcType::NotImplementedError
        && let Ok(RunProgress::OsCall(call)) = program.clone().start(state(), limits(), PrintWriter::Disabled)
        && let Err(placed) =
            call.abort(MontyException::new(ExcType::OSError, Some(SEALED.into())), PrintWriter::Disabled)
    {
        return Err(failure(placed));
    }
    Err(failure(exception))
}

fn compile(source: &str) -> Result<MontyRun, MontyException> {
    let compile = |code| {
        let options = CompileOptions { assert_message_annotations: AssertMessageAnnotations::Off };
        MontyRun::new(format!("{PRELUDE}\n{code}"), "code", vec!["__state__".into(), "__round__".into()], options)
    };
    // The source is tried alone first, so that an unclosed bracket is not reported in the line that follows it.
    compile(source.trim_end().to_owned())?;
    compile(format!("{source}\n\nrun(__state__)"))
}

/// Names the innermost line of the source. The prelude and the call of `run` are none of its lines.
fn failure(exception: &MontyException, source: &str) -> Failure {
    let mut frames = exception.traceback().iter().rev();
    let place = frames.find_map(|frame| {
        let index = (frame.start.line as usize).checked_sub(2)?;
        let line = source.lines().nth(index)?;
        Some(format!("line {}: {:.200}", index + 1, line.trim()))
    });
    let message = match (exception.message().filter(|message| !message.is_empty()), place) {
        (Some(message), Some(place)) => format!("{message} ({place})"),
        (None, Some(place)) => place,
        (_, None) if exception.exc_type() == ExcType::NameError => "the source must define `run(state)`".into(),
        (message, None) => message.unwrap_or_default().into(),
    };
    Failure::new(exception.exc_type().into(), message)
}
