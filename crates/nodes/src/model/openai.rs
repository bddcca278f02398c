//! OpenAI's Chat Completions API, which Ollama and most other servers speak too.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use superstep_workflow::call::ModelCall;
use superstep_workflow::{List, Value};

use super::content::{self, Block, Source};
use super::history::{Exchange, Turn};
use super::reply::{Reply, Usage, append, count, push};
use super::{Fault, Request, drop_nulls, unless_empty};
use crate::connection::{ModelProvider, Provider};

/// What compatible servers add to a reply and want back with it.
const REASONING: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_details"];
/// By tool call id, the `extra_content` in which Gemini's compatible API keeps a thought signature.
const EXTRA: &str = "tool_call_extra_content";

pub fn request(call: &ModelCall, turns: &[Turn], provider: &ModelProvider) -> Request {
    let mut messages = Vec::new();
    for turn in turns {
        match turn {
            Turn::System(text) => messages.push(json!({"role": "system", "content": text})),
            Turn::Human(blocks) => messages.push(json!({"role": "user", "content": user_content(blocks)?})),
            Turn::Ai { text, calls, kept } => {
                messages.push(assistant(text, calls, kept));
                let results =
                    calls.iter().map(|call| json!({"role": "tool", "tool_call_id": call.id, "content": call.result}));
                messages.extend(results);
            }
        }
    }
    let mut body = json!({
        "model": call.model,
        "stream": true,
        "stream_options": {"include_usage": true},
        "temperature": call.temperature,
        "tools": unless_empty(call.tools.iter().map(|tool| json!({"type": "function", "function": tool}))),
        "response_format": call.schema.as_ref().map(|schema| {
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}})
        }),
    });
    body["messages"] = messages.into();
    body[limit_key(&call.model, provider)] = json!(call.max_tokens);
    Ok(("chat/completions".into(), body))
}

/// OpenAI's reasoning models refuse the older name, which is the only one that many other servers know.
fn limit_key(model: &str, provider: &ModelProvider) -> &'static str {
    let generation = model.strip_prefix("gpt-").or(model.strip_prefix('o'));
    let of_openai = provider.base_url.is_none() || generation.is_some_and(|rest| rest.starts_with(char::is_numeric));
    if of_openai && provider.provider == Provider::OpenAi { "max_completion_tokens" } else { "max_tokens" }
}

fn user_content(blocks: &[Block]) -> Result<Json, String> {
    if let [Block::Text(text)] = blocks {
        return Ok(json!(text));
    }
    let parts = blocks.iter().map(|block| match block {
        Block::Text(text) => Ok(json!({"type": "text", "text": text})),
        Block::Media(image) if image.is_image => Ok(json!({"type": "image_url", "image_url": {"url": image.url()}})),
        Block::Media(file) => match (&file.source, file.mime().strip_prefix("audio/")) {
            (Source::Url(_), _) => Err("takes a file only as base64, not as a URL".to_owned()),
            (Source::Base64(data), Some(format)) => {
                let format = if format == "mpeg" { "mp3" } else { format };
                Ok(json!({"type": "input_audio", "input_audio": {"data": data, "format": format}}))
            }
            (Source::Base64(_), None) => {
                Ok(json!({"type": "file", "file": {"filename": file.file_name(), "file_data": file.url()}}))
            }
        },
    });
    parts.collect()
}

fn assistant(text: &str, calls: &[Exchange], kept: &Value) -> Json {
    let calls = calls.iter().map(|call| {
        let function = json!({"name": call.name, "arguments": call.arguments()});
        let mut call =
            json!({"id": call.id, "type": "function", "function": function, "extra_content": kept[EXTRA][&call.id]});
        drop_nulls(&mut call);
        call
    });
    let mut message = json!({"role": "assistant", "tool_calls": unless_empty(calls)});
    for key in REASONING {
        message[key] = kept[key].to_json();
    }
    drop_nulls(&mut message);
    message["content"] = json!(Some(text).filter(|text| !text.is_empty()));
    message
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow, default)]
    model: Option<Borrowed<'a>>,
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Choice {
    delta: Option<Piece>,
    /// The whole reply, from a server that does not stream.
    message: Option<Piece>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Piece {
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<Json>>,
    tool_calls: Option<List>,
}

pub fn read(data: &str, reply: &mut Reply) -> Result<(), Fault> {
    if data.trim() == "[DONE]" {
        reply.closed = true;
        return Ok(());
    }
    let chunk: Chunk = serde_json::from_str(data)?;
    if let Some(error) = &chunk.error {
        return Err(Fault::reported(error));
    }
    if reply.model.is_none() {
        reply.model = chunk.model.map(|model| model.0.into_owned()).filter(|model| !model.is_empty());
    }
    if let Some(usage) = chunk.usage {
        reply.usage = Some(Usage {
            input: count(&usage["prompt_tokens"]),
            output: count(&usage["completion_tokens"]),
            cached: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
        });
    }
    let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
    if let Some(piece) = choice.delta.or(choice.message) {
        add_piece(piece, reply);
    }
    match choice.finish_reason.filter(|reason| !reason.is_empty()) {
        Some(reason) if reason == "error" => return Err(Fault::Passing("broke off its reply with an error".into())),
        Some(reason) => reply.finish_reason = Some(reason),
        None => {}
    }
    Ok(())
}

fn add_piece(piece: Piece, reply: &mut Reply) {
    if let Some(content) = &piece.content {
        reply.add_text(&content::text(content));
    }
    reply.add_text(piece.refusal.as_deref().unwrap_or_default());
    for (key, text) in [("reasoning_content", piece.reasoning_content), ("reasoning", piece.reasoning)] {
        if let Some(text) = text {
            append(reply.keep(key), &text);
        }
    }
    for detail in piece.reasoning_details.into_iter().flatten() {
        push(reply.keep("reasoning_details"), detail);
    }
    for call in piece.tool_calls.iter().flat_map(List::iter) {
        add_call(call, reply);
    }
}

/// Some servers number no call, or give all the number 0, or repeat the id and the name in every piece.
fn add_call(piece: &Value, reply: &mut Reply) {
    let index = piece["index"].as_i64().map(i64::unsigned_abs);
    let id = piece["id"].as_str().filter(|id| !id.is_empty());
    let name = piece["function"]["name"].as_str().unwrap_or_default();
    let arguments = piece["function"]["arguments"].to_text();
    let known = reply.calls.iter().rposition(|call| {
        let same_number = index.is_none() || call.index == index;
        match id {
            Some(id) => call.given_id.as_deref() == Some(id) && (same_number || name.is_empty()),
            None => same_number,
        }
    });
    let known = known.filter(|&place| {
        let call = &reply.calls[place];
        let complete = || serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok();
        name.is_empty() || call.name.is_empty() || (call.name == name && !(arguments.starts_with('{') && complete()))
    });
    // A piece without a name cannot begin a call, whatever its id.
    let last = || reply.calls.iter().rposition(|call| name.is_empty() && (index.is_none() || call.index == index));
    let place = match known.or_else(last) {
        Some(place) => {
            if reply.calls[place].name.is_empty() {
                reply.calls[place].name = name.into();
            }
            reply.add_arguments(place, &arguments);
            place
        }
        None => reply.begin_call(index, id, name, &arguments),
    };
    if !piece["extra_content"].is_null() {
        let id = reply.calls[place].id.clone();
        reply.keep(EXTRA)[&*id] = piece["extra_content"].to_json();
    }
}
