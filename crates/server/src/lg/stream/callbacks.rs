//! The mode `events`: LangChain's `astream_events`, for graphs, nodes, models and tools.

use sha2::{Digest, Sha256};
use superstep_engine::{Checkpoint, Ending, Event, Kind, Source, TaskEvent, messages};
use superstep_workflow::{Map, START, Value, map};
use uuid::Uuid;

use super::{messages::Chunk, payloads};
use crate::lg::snapshot;

/// What an event is about, as LangChain would trace it.
struct Span {
    name: Value,
    id: Uuid,
    /// The outermost first.
    parents: Vec<Uuid>,
    tags: Vec<String>,
    metadata: Map,
}

impl Span {
    fn of_graph(run_id: Uuid, at: &Checkpoint) -> Self {
        let (name, metadata) = (at.graph.id.clone().into(), snapshot::metadata(at));
        match &at.subgraph {
            None => Self { name, id: run_id, parents: Vec::new(), tags: Vec::new(), metadata },
            Some(below) => Self::of_task(run_id, &below.caller, below.task).child(name, &below.namespace),
        }
    }

    fn of_task(run_id: Uuid, at: &Checkpoint, task: u32) -> Self {
        let Self { id, mut parents, .. } = Self::of_graph(run_id, at);
        parents.push(id);
        let (name, tags) = (at.task(task).node.clone().into(), vec![format!("graph:step:{}", at.saved.step + 1)]);
        Self { name, id: at.task_id(task), parents, tags, metadata: payloads::task_metadata(at, task) }
    }

    /// A part of a task's work. `key` tells it from the task's other parts.
    fn child(mut self, name: Value, key: &str) -> Self {
        let hash = Sha256::new().chain_update(self.id).chain_update(key).finalize();
        let id = uuid::Builder::from_random_bytes(*hash.first_chunk().expect("32 bytes")).into_uuid();
        self.parents.push(self.id);
        Self { name, id, tags: Vec::new(), ..self }
    }

    fn report(&self, events: impl IntoIterator<Item = (&'static str, Map)>) -> Vec<Map> {
        let report = |(event, data): (&str, Map)| {
            map! {
                "event" => event,
                "name" => self.name.clone(),
                "run_id" => self.id.to_string(),
                "parent_ids" => Value::of(&self.parents),
                "tags" => Value::of(&self.tags),
                "metadata" => self.metadata.clone(),
                "data" => data,
            }
        };
        events.into_iter().map(report).collect()
    }
}

fn error(cause: Value) -> (&'static str, Map) {
    ("on_chain_error", map! { "error" => cause })
}

fn interruption() -> Value {
    map! { "error" => "GraphInterrupt", "message" => "it waits for an answer" }.into()
}

pub(super) fn project(run_id: Uuid, event: &Event, at: &Checkpoint) -> Vec<Map> {
    let of_graph = match &event.kind {
        Kind::Task(task, happened) if *at.task(*task).node != *START => return of_task(run_id, at, *task, happened),
        // The input is what `__start__` writes.
        Kind::Task(_, TaskEvent::Finished(input)) if at.saved.source == Source::Input => {
            ("on_chain_start", map! { "input" => input.changes.to_map() })
        }
        Kind::Entered { resumed: true } => ("on_chain_start", map! { "input" => () }),
        Kind::Left(Ending::Failed(failure)) => error(Value::of(failure)),
        Kind::Left(Ending::Paused(_)) if at.subgraph.is_some() => error(interruption()),
        Kind::Left(_) => ("on_chain_end", map! { "output" => at.output() }),
        _ => return Vec::new(),
    };
    Span::of_graph(run_id, at).report([of_graph])
}

fn of_task(run_id: Uuid, at: &Checkpoint, task: u32, event: &TaskEvent) -> Vec<Map> {
    let span = Span::of_task(run_id, at, task);
    let input = || map! { "input" => payloads::input(at, task) };
    let model = |span: Span, id: &str| span.child("ChatModel".into(), id);
    match event {
        TaskEvent::Started => span.report([("on_chain_start", input())]),
        TaskEvent::Finished(finished) | TaskEvent::Repeated(finished) => {
            let output = Some(finished.changes.to_map()).filter(|written| !written.is_empty());
            let end = input().merged(&map! { "output" => output.clone() });
            span.report([("on_chain_stream", map! { "chunk" => output }), ("on_chain_end", end)])
        }
        TaskEvent::Failed(failure) => span.report([error(Value::of(failure))]),
        TaskEvent::Waiting { .. } => span.report([error(interruption())]),
        TaskEvent::Token { id, delta, first } => {
            let chunk = ("on_chat_model_stream", map! { "chunk" => Value::of(Chunk::of(id, delta)) });
            model(span, id).report(first.then(|| ("on_chat_model_start", Map::default())).into_iter().chain([chunk]))
        }
        TaskEvent::Streamed(message) => {
            model(span, &message["id"].to_text()).report([("on_chat_model_end", map! { "output" => message.clone() })])
        }
        TaskEvent::ToolStarted { id, name, input } => {
            span.child(name.clone().into(), id).report([("on_tool_start", map! { "input" => input.clone() })])
        }
        TaskEvent::ToolFinished(message) => {
            let ending = match message["status"].as_str() {
                Some("error") => ("on_tool_error", map! { "error" => messages::text_of(message) }),
                _ => ("on_tool_end", map! { "output" => message.clone() }),
            };
            span.child(message["name"].clone(), &message["tool_call_id"].to_text()).report([ending])
        }
        _ => Vec::new(),
    }
}
