//! Events as the classic stream modes.

use std::hash::BuildHasher;

use serde::Serialize;
use superstep_engine::{Checkpoint, Ending, Event, Kind, Seq, Source, TaskEvent};
use superstep_runtime::{Publisher, clock};
use superstep_workflow::{Map, Value, map};

use super::messages::Messages;
use super::modes::{Mode, Modes};
use super::sse::{Projection, write_event};
use super::{callbacks, payloads};
use crate::lg::{shapes, snapshot};

/// An event's position, and which of the parts that it is sent as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct EventId(pub(super) Seq, pub(super) u8);

#[derive(Clone, Copy, Hash)]
pub(super) struct ThreadModes {
    pub(super) lifecycle: bool,
    pub(super) state_update: bool,
}

pub(super) struct Classic {
    /// Of the modes that a run was created with, those to send.
    filter: Modes,
    /// Set on a thread's stream.
    thread: Option<ThreadModes>,
    /// What the client has already.
    after: Option<EventId>,
    messages: Messages,
}

/// Writes the parts of one event.
pub(super) struct Parts<'a> {
    out: &'a mut Vec<u8>,
    pub(super) modes: Modes,
    namespace: &'a str,
    seq: Seq,
    with_ids: bool,
    after: Option<EventId>,
}

impl Parts<'_> {
    pub(super) fn write(&mut self, part: u8, name: &str, data: &impl Serialize) {
        if Some(EventId(self.seq, part)) > self.after || self.seq == 0 {
            let name = [name, if self.namespace.is_empty() { "" } else { "|" }, self.namespace];
            write_event(self.out, &name, self.with_ids.then_some(format_args!("{}-{part}", self.seq)), data);
        }
    }

    /// A part's number depends on its mode alone, so that ids are the same under every filter.
    fn send<T: Into<Value>>(&mut self, mode: Mode, data: impl FnOnce() -> Option<T>) {
        if let Some(data) = self.modes.has(mode).then(data).flatten() {
            self.write(2 * mode as u8 + 1, mode.name(), &data.into());
        }
    }
}

impl Classic {
    pub(super) fn new(filter: Modes, thread: Option<ThreadModes>, after: Option<EventId>) -> Self {
        Self { filter, thread, after, messages: Messages::default() }
    }

    fn modes(&self, publisher: &Publisher) -> Modes {
        Modes::parse(&publisher.stream.modes).unwrap_or(Modes::NONE).and(self.filter)
    }

    fn write_run(&self, publisher: &Publisher, event: &Event, parts: &mut Parts) {
        let run_id = || publisher.run_id.map(|id| id.to_string());
        match (&event.kind, self.thread, &event.at) {
            (Kind::StateUpdated, Some(ThreadModes { state_update: true, .. }), Some(at)) => {
                let update = map! { "state" => snapshot::of_new(at), "thread_id" => at.thread.id.to_string() };
                parts.namespace = "";
                parts.write(0, "state_update", &update);
            }
            (_, Some(ThreadModes { lifecycle: false, .. }), _) => {}
            (Kind::RunStarted { attempt }, ..) => {
                parts.write(0, "metadata", &map! { "run_id" => run_id(), "attempt" => *attempt })
            }
            (Kind::RunEnded(ending), thread, _) => {
                if let Ending::Failed(failure) = ending {
                    parts.write(0, "error", failure);
                }
                thread
                    .iter()
                    .for_each(|_| parts.write(1, "metadata", &map! { "run_id" => run_id(), "status" => "run_done" }));
            }
            _ => {}
        }
    }
}

impl Projection for Classic {
    fn write(&mut self, publisher: &Publisher, event: &Event, out: &mut Vec<u8>) {
        let with_ids = event.seq > 0 && (publisher.stream.resumable || self.thread.is_some());
        let namespace = event.at.as_ref().map_or("", |at| at.namespace());
        let mut parts =
            Parts { out, modes: self.modes(publisher), namespace, seq: event.seq, with_ids, after: self.after };
        match (&event.kind, &event.at) {
            (Kind::RunStarted { .. } | Kind::RunEnded(_) | Kind::StateUpdated, _) | (_, None) => {
                self.write_run(publisher, event, &mut parts);
            }
            (_, Some(at)) => {
                parts.send(Mode::Lifecycle, || classic_lifecycle(event, namespace));
                if namespace.is_empty() || publisher.stream.subgraphs {
                    match &event.kind {
                        Kind::Task(task, happened) => {
                            self.messages.write(publisher, at, *task, happened, &mut parts);
                            write_task(event, at, *task, happened, &mut parts);
                        }
                        _ => write_graph(event, at, &mut parts),
                    }
                }
                // Callbacks tell of subgraphs by their parents, not by a namespace.
                if let Some(run_id) = publisher.run_id.filter(|_| parts.modes.has(Mode::Events)) {
                    parts.namespace = "";
                    for (part, callback) in (2 * Mode::Events as u8..).zip(callbacks::project(run_id, event, at)) {
                        parts.write(part, Mode::Events.name(), &callback);
                    }
                }
            }
        }
    }

    fn format(&self, publisher: &Publisher) -> Option<u64> {
        let modes = self.modes(publisher);
        (!modes.has(Mode::Messages))
            .then(|| foldhash::fast::FixedState::default().hash_one(("classic", modes, self.thread, self.after)))
    }
}

fn debug(kind: &str, step: i64, event: &Event, payload: Map) -> Map {
    map! { "type" => kind, "step" => step, "timestamp" => clock::iso(event.seq), "payload" => payload }
}

fn write_graph(event: &Event, at: &Checkpoint, parts: &mut Parts) {
    parts.send(Mode::Updates, || {
        matches!(event.kind, Kind::Left(Ending::Breakpoint)).then(|| shapes::with_interrupts(Map::default(), &[]))
    });
    parts.send(Mode::Values, || payloads::values(event));
    // A fork's copy is announced when the run goes on from it.
    if matches!(event.kind, Kind::Entered { resumed: true })
        || (matches!(event.kind, Kind::Checkpoint(_)) && at.saved.source != Source::Fork)
    {
        parts.send(Mode::Checkpoints, || Some(payloads::checkpoint(at)));
        parts.send(Mode::Debug, || Some(debug("checkpoint", at.saved.step, event, payloads::debug_checkpoint(at))));
    }
}

fn write_task(event: &Event, at: &Checkpoint, task: u32, happened: &TaskEvent, parts: &mut Parts) {
    let node = &at.task(task).node;
    match happened {
        TaskEvent::Token { .. } => return,
        TaskEvent::Custom(value) => parts.send(Mode::Custom, || Some(value.clone())),
        TaskEvent::Waiting { interrupts, .. } => {
            parts.send(Mode::Updates, || Some(shapes::with_interrupts(Map::default(), interrupts)));
            parts.send(Mode::Values, || Some(shapes::with_interrupts(at.output(), interrupts)));
        }
        _ => {
            parts.send(Mode::Tools, || payloads::tool(happened).map(classic_tool));
            parts.send(Mode::Updates, || {
                let mut update = map! { node.clone() => payloads::update(at, task, happened)? };
                if matches!(happened, TaskEvent::Repeated(_)) {
                    update.insert("__metadata__", map! { "cached" => true });
                }
                Some(update)
            });
        }
    }
    let kind = if matches!(happened, TaskEvent::Started) { "task" } else { "task_result" };
    parts.send(Mode::Tasks, || payloads::task(at, task, happened));
    parts.send(Mode::Debug, || Some(debug(kind, at.saved.step + 1, event, payloads::task(at, task, happened)?)));
}

fn classic_lifecycle(event: &Event, namespace: &str) -> Option<Map> {
    let mut phase = payloads::subgraph_lifecycle(event)?;
    phase.insert("namespace", namespace.split('|').collect::<Value>());
    if let Kind::Left(Ending::Failed(failure)) = &event.kind {
        phase.insert("error", Value::of(failure));
    }
    Some(phase)
}

/// The `tools` mode has the thread protocol's events under the names that the SDKs' hooks read.
fn classic_tool(tool: Map) -> Map {
    let (event, name, detail) = match tool["event"].as_str() {
        Some("tool-started") => ("on_tool_start", &tool["tool_name"], map! { "input" => tool["input"].clone() }),
        Some("tool-error") => ("on_tool_error", &tool["tool_name"], map! { "error" => tool["message"].clone() }),
        _ => ("on_tool_end", &tool["output"]["name"], map! { "output" => tool["output"].clone() }),
    };
    map! { "event" => event, "toolCallId" => tool["tool_call_id"].clone(), "name" => name.clone() }.merged(&detail)
}
