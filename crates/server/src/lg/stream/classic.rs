//! Events as the classic stream modes.

use std::hash::BuildHasher;

use serde::Serialize;
use superstep_engine::{Checkpoint, Ending, Event, Kind, Seq, Source, TaskEvent};
use superstep_runtime::{Publisher, clock};
use superstep_workflow::{Map, START, Value, map};

use super::messages::Messages;
use super::modes::{Mode, Modes};
use super::payloads;
use super::sse::{Projection, write_event};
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
                let state = payloads::checkpoint(at).merged(&map! { "checkpoint" => snapshot::address(at, at.id(0)) });
                parts.write(0, "state_update", &map! { "state" => state });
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
                parts.send(Mode::Lifecycle, || payloads::subgraph_lifecycle(event));
                if namespace.is_empty() || publisher.stream.subgraphs {
                    match &event.kind {
                        Kind::Task(task, happened) => {
                            self.messages.write(publisher, at, *task, happened, &mut parts);
                            write_task(publisher, event, at, *task, happened, &mut parts);
                        }
                        _ => write_graph(publisher, event, at, &mut parts),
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

fn write_graph(publisher: &Publisher, event: &Event, at: &Checkpoint, parts: &mut Parts) {
    let interrupts = if let Kind::Left(Ending::Paused(interrupts)) = &event.kind { &interrupts[..] } else { &[] };
    parts.send(Mode::Updates, || {
        matches!(event.kind, Kind::Left(Ending::Breakpoint)).then(|| shapes::with_interrupts(Map::default(), &[]))
    });
    parts.send(Mode::Values, || {
        payloads::values(event)
            .map(|values| if interrupts.is_empty() { values } else { shapes::with_interrupts(values, interrupts) })
    });
    let just_forked = at.saved.source == Source::Fork && at.origin.run_id == publisher.run_id;
    if matches!(event.kind, Kind::Checkpoint(_))
        || (matches!(event.kind, Kind::Entered { resumed: true }) && !just_forked)
    {
        parts.send(Mode::Checkpoints, || Some(payloads::checkpoint(at)));
        parts.send(Mode::Debug, || Some(debug("checkpoint", at.saved.step, event, payloads::checkpoint(at))));
    }
    parts.send(Mode::Events, || {
        let (phase, data) = match &event.kind {
            _ if at.subgraph.is_some() => return None,
            Kind::Entered { .. } => ("on_chain_start", map! { "input" => at.state.clone() }),
            Kind::Left(Ending::Failed(_)) => return None,
            Kind::Left(_) => ("on_chain_end", map! { "output" => at.output() }),
            _ => return None,
        };
        Some(callback(phase, &at.graph.id, publisher.run_id?, Vec::new(), snapshot::metadata(at), data))
    });
}

fn write_task(
    publisher: &Publisher,
    event: &Event,
    at: &Checkpoint,
    task: u32,
    happened: &TaskEvent,
    parts: &mut Parts,
) {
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
    parts.send(Mode::Events, || {
        let (phase, data) = match happened {
            _ if **node == *START => return None,
            TaskEvent::Started => ("on_chain_start", map! { "input" => payloads::input(at, task) }),
            TaskEvent::Finished(finished) => ("on_chain_end", map! { "output" => finished.changes.to_map() }),
            TaskEvent::Streamed(message) => ("on_chat_model_end", map! { "output" => message.clone() }),
            _ => return None,
        };
        let callers = std::iter::successors(at.subgraph.as_ref(), |subgraph| subgraph.caller.subgraph.as_ref());
        let mut parents: Vec<_> =
            callers.map(|below| below.caller.task_id(below.task)).chain(publisher.run_id).collect();
        parents.reverse();
        Some(callback(phase, node, at.task_id(task), parents, payloads::task_metadata(at, task), data))
    });
}

/// An event of LangChain's `astream_events`.
pub(super) fn callback(
    event: &str,
    name: &str,
    id: uuid::Uuid,
    parents: Vec<uuid::Uuid>,
    metadata: Map,
    data: Map,
) -> Map {
    map! {
        "event" => event,
        "name" => name,
        "run_id" => id.to_string(),
        "parent_ids" => Value::of(parents),
        "tags" => Vec::new(),
        "metadata" => metadata,
        "data" => data,
    }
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
