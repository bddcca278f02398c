//! The JSON of threads, runs and their results.

use superstep_engine::{Ending, Event, Interrupt, Kind, Opening, Timeline};
use superstep_runtime::{Plan, clock};
use superstep_store::runs::{Run, Status};
use superstep_store::threads::Thread;
use superstep_workflow::{Map, Value, map};

use crate::error::Result;

pub(super) const THREAD_KEYS: &[&str] = &[
    "thread_id",
    "created_at",
    "updated_at",
    "state_updated_at",
    "metadata",
    "config",
    "context",
    "status",
    "values",
    "interrupts",
    "error",
];

pub(super) const RUN_KEYS: &[&str] = &[
    "run_id",
    "thread_id",
    "assistant_id",
    "created_at",
    "updated_at",
    "status",
    "metadata",
    "kwargs",
    "multitask_strategy",
    "cancel_reason",
    "usage",
];

/// Without its timeline, the keys that come from its state are empty.
pub(super) fn thread(thread: &Thread, timeline: Option<&Timeline>) -> Map {
    let mut metadata = thread.metadata.0.clone();
    for (key, id) in [("graph_id", &thread.workflow_id), ("assistant_id", &thread.assistant_id)] {
        id.iter().for_each(|id| metadata.insert(key, id.clone()));
    }
    let head = timeline.and_then(|timeline| Some((timeline, timeline.head()?)));
    let interrupts = head.into_iter().flat_map(|(timeline, head)| {
        let open = head.in_order().map(move |(task, ..)| (task, timeline.open_questions_of(head, task)));
        open.filter(|(_, open)| !open.is_empty()).map(|(task, open)| {
            (
                head.current.task_id(task).to_string().into(),
                open.iter().map(|asked| interrupt(&asked.interrupt())).collect(),
            )
        })
    });
    let context = head.map(|(_, head)| head.current.origin.context.clone()).unwrap_or_default();
    map! {
        "thread_id" => thread.id.to_string(),
        "created_at" => clock::iso(thread.created_at),
        "updated_at" => clock::iso(thread.updated_at),
        "state_updated_at" => clock::iso(thread.seq.max(thread.created_at)),
        "metadata" => metadata,
        "config" => if context.is_empty() { Map::default() } else { map! { "configurable" => context.clone() } },
        "context" => context,
        "status" => thread.shown_status().as_str(),
        "values" => head.map(|(_, head)| head.current.state.clone()),
        "interrupts" => interrupts.collect::<Map>(),
        "error" => thread.error.as_ref().map(|error| Value::of(&error.0)),
    }
}

pub(super) fn run(run: &Run) -> Result<Map> {
    let Plan { opening, strategy, settings, context, .. } = Plan::of(run)?;
    let breakpoints = |nodes: &superstep_engine::Breakpoints| (!nodes.0.is_empty()).then(|| Value::of(nodes));
    let kwargs = map! {
        "input" => if let Opening::Input(input) = opening { Some(input) } else { None },
        "command" => (),
        "config" => Map::default(),
        "context" => context,
        "stream_mode" => Value::of(&settings.stream.modes),
        "subgraphs" => settings.stream.subgraphs,
        "resumable" => settings.stream.resumable,
        "interrupt_before" => breakpoints(&settings.options.interrupt_before),
        "interrupt_after" => breakpoints(&settings.options.interrupt_after),
        "webhook" => settings.webhook,
    };
    let (input, output) = (run.input_tokens, run.output_tokens);
    Ok(map! {
        "run_id" => run.id.to_string(),
        "thread_id" => run.thread_id.to_string(),
        "assistant_id" => run.assistant_id.clone(),
        "created_at" => clock::iso(run.created_at),
        "updated_at" => clock::iso(run.updated_at),
        "status" => run.status.as_str(),
        "metadata" => run.metadata.0.clone(),
        "kwargs" => kwargs.merged(&settings.echo),
        "multitask_strategy" => Value::of(strategy),
        "cancel_reason" => (run.status == Status::Interrupted).then_some("cancelled"),
        "usage" => map! { "input_tokens" => input, "output_tokens" => output, "total_tokens" => input.saturating_add(output) },
    })
}

pub(super) fn interrupt(interrupt: &Interrupt) -> Value {
    map! { "value" => interrupt.value.clone(), "id" => interrupt.id.clone() }.into()
}

pub(super) fn interrupt_in_output(open: &Interrupt) -> Value {
    map! { "value" => open.value.clone(), "id" => open.id.clone(), "response_schema" => () }.into()
}

/// `values` with the key `__interrupt__`.
pub(super) fn with_interrupts(mut values: Map, interrupts: &[Interrupt]) -> Map {
    values.insert("__interrupt__", interrupts.iter().map(interrupt_in_output).collect::<Value>());
    values
}

/// What waiting for a run gives, from its last event.
pub fn output_of(last: &Event) -> Map {
    let values = last.at.as_ref().map(|at| at.output()).unwrap_or_default();
    match &last.kind {
        Kind::RunEnded(Ending::Failed(failure)) => map! { "__error__" => Value::of(failure) },
        Kind::RunEnded(Ending::Paused(interrupts)) => with_interrupts(values, interrupts),
        _ => values,
    }
}
