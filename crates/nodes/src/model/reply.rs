//! A reply as it arrives, and as a message in LangChain's form.

use superstep_workflow::call::{Delta, ModelCall};
use superstep_workflow::limits::NESTING;
use superstep_workflow::value::from_json;
use superstep_workflow::{Map, Text, Value, map};

use super::Fault;
use crate::connection::Provider;

/// The providers' words for a reply that ran out of tokens, and for one that ended as it should.
const CUT_OFF: [&str; 4] = ["length", "max_tokens", "MAX_TOKENS", "model_context_window_exceeded"];
const COMPLETE: [&str; 7] = ["stop", "STOP", "eos", "end_turn", "stop_sequence", "tool_calls", "tool_use"];

pub struct Reply<'a> {
    on_delta: &'a (dyn Fn(Delta) + Send + Sync),
    text: String,
    argument_bytes: usize,
    pub calls: Vec<ToolCall>,
    /// What the provider wants back with the next request; it becomes `additional_kwargs`.
    pub kept: serde_json::Map<String, serde_json::Value>,
    pub usage: Option<Usage>,
    pub model: Option<String>,
    pub finish_reason: Option<String>,
    /// The provider has said that nothing follows.
    pub closed: bool,
}

pub struct ToolCall {
    /// The provider's number and id for it, by which later pieces find it.
    pub index: Option<u64>,
    pub given_id: Option<String>,
    /// Always there, and unique in the reply.
    pub id: Text,
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// The part of the input that came from the provider's cache.
    pub cached: u64,
    /// The part of the output that was reasoning.
    pub reasoning: u64,
}

impl<'a> Reply<'a> {
    pub fn new(on_delta: &'a (dyn Fn(Delta) + Send + Sync)) -> Self {
        let (text, argument_bytes, calls, kept, usage, model, finish_reason, closed) = Default::default();
        Self { on_delta, text, argument_bytes, calls, kept, usage, model, finish_reason, closed }
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.argument_bytes
    }

    pub fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(text);
            (self.on_delta)(Delta::Text(text.into()));
        }
    }

    /// Begins a tool call and gives its place in `calls`.
    pub fn begin_call(&mut self, index: Option<u64>, given_id: Option<&str>, name: &str, arguments: &str) -> usize {
        let unique = given_id.filter(|id| self.calls.iter().all(|call| *call.id != **id));
        let id: Text = unique.map_or_else(|| format!("call_{}", uuid::Uuid::new_v4().simple()).into(), Into::into);
        let place = self.calls.len();
        (self.on_delta)(Delta::ToolCall {
            index: place as u32,
            id: Some(id.clone()),
            name: Some(name.into()),
            arguments: arguments.into(),
        });
        self.argument_bytes += arguments.len();
        let given_id = given_id.map(str::to_owned);
        self.calls.push(ToolCall { index, given_id, id, name: name.into(), arguments: arguments.into() });
        place
    }

    pub fn add_arguments(&mut self, place: usize, arguments: &str) {
        if !arguments.is_empty() {
            self.argument_bytes += arguments.len();
            self.calls[place].arguments.push_str(arguments);
            (self.on_delta)(Delta::ToolCall { index: place as u32, id: None, name: None, arguments: arguments.into() });
        }
    }

    /// The member of `kept` under `key`, which is null at first.
    pub fn keep(&mut self, key: &str) -> &mut serde_json::Value {
        self.kept.entry(key).or_insert(serde_json::Value::Null)
    }

    pub fn into_message(self, call: &ModelCall, provider: Provider) -> Result<Value, Fault> {
        let reason = self.finish_reason.as_deref();
        let cut_off = reason.is_some_and(|reason| CUT_OFF.contains(&reason));
        if self.text.is_empty() && self.calls.is_empty() {
            match reason {
                Some(reason) if COMPLETE.contains(&reason) => {}
                Some(_) if cut_off => {
                    return Err(Fault::Lasting(
                        "ran out of tokens before it gave any reply; raise `max_tokens`".into(),
                    ));
                }
                Some(reason) => return Err(Fault::Lasting(format!("gave no reply, for the reason `{reason}`"))),
                None => return Err(Fault::Passing("gave no reply".into())),
            }
        }
        let (mut valid, mut invalid) = (Vec::<Value>::new(), Vec::<Value>::new());
        for (place, call) in self.calls.iter().enumerate() {
            let named = |args: Value| map! { "name" => call.name.as_str(), "args" => args, "id" => call.id.clone() };
            match arguments(&call.arguments, cut_off && place + 1 == self.calls.len()) {
                Ok(args) => valid.push(named(args.into()).merged(&map! { "type" => "tool_call" }).into()),
                Err(error) => {
                    let fault = map! { "error" => error, "type" => "invalid_tool_call" };
                    invalid.push(named(call.arguments.as_str().into()).merged(&fault).into());
                }
            }
        }
        let metadata = map! {
            "finish_reason" => reason,
            "model_name" => self.model.as_deref().unwrap_or(&call.model),
            "model_provider" => Value::of(provider),
            "connection" => call.connection.clone(),
        };
        let message = map! {
            "content" => self.text,
            "additional_kwargs" => serde_json::Value::Object(self.kept),
            "response_metadata" => metadata,
            "type" => "ai",
            "name" => Value::Null,
            "id" => Value::Null,
            "tool_calls" => valid,
            "invalid_tool_calls" => invalid,
            "usage_metadata" => self.usage.map(Usage::metadata),
        };
        Ok(message.into())
    }
}

/// No text means no arguments, unless the reply ended before they could come.
fn arguments(text: &str, cut_off: bool) -> Result<Map, String> {
    match from_json::<Value>(text.as_bytes()) {
        // The state, its field, the message, its list of calls and the call are five more levels.
        Ok(Value::Map(arguments)) if arguments.depth() + 5 > NESTING => {
            Err("the arguments are nested too deeply".into())
        }
        Ok(Value::Map(arguments)) => Ok(arguments),
        _ if cut_off => Err("the arguments were cut off, because the reply reached its limit of tokens".into()),
        Ok(Value::Null) => Ok(Map::default()),
        Err(_) if text.trim().is_empty() => Ok(Map::default()),
        Ok(other) => Err(format!("the arguments must be an object, not {}", other.kind())),
        Err(error) => Err(format!("the arguments are not valid JSON: {error}")),
    }
}

impl Usage {
    fn metadata(self) -> Map {
        let total = self.input.saturating_add(self.output);
        let mut usage = map! { "input_tokens" => self.input, "output_tokens" => self.output, "total_tokens" => total };
        if self.cached > 0 {
            usage.insert("input_token_details", map! { "cache_read" => self.cached });
        }
        if self.reasoning > 0 {
            usage.insert("output_token_details", map! { "reasoning" => self.reasoning });
        }
        usage
    }
}

/// A count of tokens in a provider's report.
pub fn count(value: &Value) -> u64 {
    value.as_i64().and_then(|count| count.try_into().ok()).unwrap_or_default()
}

/// Adds to a JSON string that arrives in pieces.
pub fn append(target: &mut serde_json::Value, piece: &str) {
    match target {
        serde_json::Value::String(text) => text.push_str(piece),
        _ => *target = piece.into(),
    }
}

/// Adds to a JSON list that may not exist yet.
pub fn push(target: &mut serde_json::Value, item: serde_json::Value) {
    match target {
        serde_json::Value::Array(items) => items.push(item),
        _ => *target = vec![item].into(),
    }
}
