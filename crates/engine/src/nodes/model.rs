//! The `llm` node, and the call of a model that it shares with the `agent` node.

use std::time::Duration;

use parking_lot::Mutex;
use superstep_workflow::call::{Call, Delta, ModelCall};
use superstep_workflow::format::{Llm, Node};
use superstep_workflow::template::Scope;
use superstep_workflow::value::from_json;
use superstep_workflow::{Failure, Map, Text, Value, map};
use uuid::Uuid;

use super::{Produced, settings};
use crate::task::{Stop, TaskRun};
use crate::{TaskEvent, Usage, messages};

impl TaskRun<'_> {
    pub(super) async fn llm(&self, node: &Node, llm: &Llm, scope: &Scope, key: &str) -> Result<Produced, Stop> {
        let reply = self.reply(node, self.model_call(llm, scope)?, key).await?;
        Ok(produced(llm, vec![reply])?)
    }

    pub(super) fn model_call(&self, llm: &Llm, scope: &Scope) -> Result<ModelCall, Failure> {
        let history = llm.history.as_ref().and_then(|field| scope.state()[field].as_list().cloned());
        let mut messages = history.unwrap_or_default();
        if let Some(prompt) = &llm.prompt {
            let content = match prompt.render(scope)? {
                Value::List(blocks) if blocks.iter().all(|block| block["type"].as_str().is_some()) => blocks.into(),
                other => Value::from(other.to_text()),
            };
            let prompt = map! { "role" => "user", "content" => content };
            messages.push(messages::normalise_one(&prompt.into(), &mut Uuid::new_v4)?);
        }
        let (connection, model) = llm.provider_and_name().unwrap_or_default();
        Ok(ModelCall {
            connection: connection.into(),
            model: model.into(),
            system: settings::optional_text(&llm.system, scope)?,
            messages,
            tools: Vec::new(),
            schema: llm.schema.clone(),
            temperature: settings::optional_number("temperature", &llm.temperature, scope)?,
            max_tokens: settings::optional_count("max_tokens", &llm.max_tokens, scope)?,
        })
    }

    /// Calls the model, streams its tokens, and gives its message.
    pub(super) async fn reply(&self, node: &Node, call: ModelCall, key: &str) -> Result<Value, Stop> {
        let (schema, call) = (call.schema.clone(), Call::Model(call));
        let relay = Mutex::new(Relay::default());
        let on_delta = |delta| relay.lock().pass(delta, |event| self.emit(event));
        let _permit = self.permit(&call).await;
        let attempt = || async {
            relay.lock().restart();
            let reply = self.call(&call, key, &on_delta).await?;
            if let Ok(Some(usage)) = reply["usage_metadata"].parse() {
                self.emit(TaskEvent::Used(usage));
            }
            if let Some(schema) = schema.as_ref().filter(|_| !asks_for_tools(&reply)) {
                structured(&reply, schema)?;
            }
            Ok(reply.as_map().cloned().unwrap_or_default())
        };
        let reply = self.attempts(node, true, attempt).await?;
        let id = relay.lock().finish(|event| self.emit(event));
        let identified = reply.merged(&map! { "id" => id.clone().unwrap_or_else(new_message_id) });
        let message = messages::normalise_one(&identified.into(), &mut Uuid::new_v4)?;
        self.emit(match id {
            Some(_) => TaskEvent::Streamed(message.clone()),
            None => TaskEvent::Message { message: message.clone(), handed_up: false },
        });
        Ok(message)
    }
}

pub(super) fn asks_for_tools(reply: &Value) -> bool {
    ["tool_calls", "invalid_tool_calls"].iter().any(|key| reply[key].as_list().is_some_and(|calls| !calls.is_empty()))
}

fn new_message_id() -> Text {
    format!("lc_run--{}", Uuid::new_v4()).into()
}

/// The reply as JSON that fits `schema`. A model may do better when asked again.
fn structured(reply: &Value, schema: &Map) -> Result<Value, Failure> {
    let unfit =
        |cause: String| Failure::new("OutputError", format!("the model's reply {cause}")).passing(Duration::ZERO);
    let text = messages::text_of(reply);
    // Where a server does not enforce the schema, models wrap their JSON in a Markdown code block.
    let fenced = text.trim().strip_prefix("```").and_then(|text| text.trim_start_matches("json").strip_suffix("```"));
    let json = from_json::<Value>(fenced.unwrap_or(&text).as_bytes());
    let json = json.map_err(|error| unfit(format!("is not JSON: {error}")))?;
    match jsonschema::validate(&Value::from(schema.clone()).to_json(), &json.to_json()) {
        Ok(()) => Ok(json),
        Err(error) => Err(unfit(format!("does not fit `schema` at `{}`: {error}", error.instance_path()))),
    }
}

/// The node's result from the messages that it made, of which the last is the reply.
pub(super) fn produced(llm: &Llm, made: Vec<Value>) -> Result<Produced, Failure> {
    let reply = made.last().cloned().unwrap_or_default();
    let mut usage = Usage::default();
    made.iter().filter_map(|message| message["usage_metadata"].parse().ok()).for_each(|used| usage += used);
    let result = map! {
        "text" => messages::text_of(&reply),
        "json" => llm.schema.as_ref().map(|schema| structured(&reply, schema)).transpose()?,
        "message" => reply,
        "usage" => Value::of(usage),
    };
    Ok(Produced {
        result: result.into(),
        writes: llm.history.iter().map(|field| (field.clone(), made.clone().into())).collect(),
    })
}

/// A mock may give only `text` or `json`.
pub(super) fn mocked(llm: &Llm, result: Value) -> Produced {
    let text = if result["text"].is_null() { &result["json"] } else { &result["text"] }.to_text();
    let filled = map! { "text" => text.clone(), "message" => map! { "type" => "ai", "content" => text } };
    let result = filled.merged(&result.as_map().cloned().unwrap_or_default());
    let writes = llm.history.iter().map(|field| (field.clone(), vec![result["message"].clone()].into())).collect();
    Produced { result: result.into(), writes }
}

/// Passes tokens on so that a retry doubles nothing: what repeats the failed attempt is held back, and a reply
/// that differs from it becomes a new message.
#[derive(Default)]
struct Relay {
    id: Option<Text>,
    sent: Vec<Delta>,
    /// How many of `sent` this attempt has made too.
    repeated: usize,
}

impl Relay {
    fn restart(&mut self) {
        self.repeated = 0;
    }

    fn pass(&mut self, delta: Delta, emit: impl Fn(TaskEvent)) {
        if self.sent.get(self.repeated) != Some(&delta) {
            self.finish(&emit);
            self.send(delta, &emit);
        }
        self.repeated += 1;
    }

    /// The id of the message whose tokens are exactly this attempt's, if it has any.
    fn finish(&mut self, emit: impl Fn(TaskEvent)) -> Option<Text> {
        if self.repeated < self.sent.len() {
            self.id = None;
            std::mem::take(&mut self.sent).into_iter().take(self.repeated).for_each(|delta| self.send(delta, &emit));
        }
        self.id.clone()
    }

    fn send(&mut self, delta: Delta, emit: impl Fn(TaskEvent)) {
        let id = self.id.get_or_insert_with(new_message_id).clone();
        emit(TaskEvent::Token { id, delta: delta.clone(), first: self.sent.is_empty() });
        self.sent.push(delta);
    }
}
