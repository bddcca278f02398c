//! Messages in LangChain's form, and LangGraph's `add_messages`.

use foldhash::{HashMap, HashSet};
use superstep_workflow::value::from_json;
use superstep_workflow::{Failure, List, Map, Text, Value, map};
use uuid::Uuid;

const REMOVE_ALL: &str = "__remove_all__";
const KNOWN_KEYS: [&str; 13] = [
    "type",
    "role",
    "content",
    "id",
    "name",
    "additional_kwargs",
    "response_metadata",
    "tool_calls",
    "invalid_tool_calls",
    "usage_metadata",
    "tool_call_id",
    "status",
    "artifact",
];

fn invalid(message: impl ToString) -> Failure {
    Failure::new("ValueError", message)
}

/// One message or a list of them, in any spelling, as a list in the one stored form.
pub(crate) fn normalise(given: &Value, new_id: &mut impl FnMut() -> Uuid) -> Result<List, Failure> {
    match given {
        Value::List(items) => items.iter().map(|item| normalise_one(item, new_id)).collect(),
        single => [normalise_one(single, new_id)].into_iter().collect(),
    }
}

pub(crate) fn normalise_one(given: &Value, new_id: &mut impl FnMut() -> Uuid) -> Result<Value, Failure> {
    let given = &match given {
        Value::Text(_) => map! { "role" => "user", "content" => given.clone() },
        Value::List(pair) if pair.len() == 2 => {
            map! { "role" => pair.get(0).cloned(), "content" => pair.last().cloned() }
        }
        Value::Map(serialised) if serialised["type"].as_str() == Some("constructor") => from_constructor(serialised),
        Value::Map(message) => message.clone(),
        other => {
            return Err(invalid(format!("a message is a text, `[role, text]` or an object, not {}", other.kind())));
        }
    };
    let role = given["role"].as_str().or(given["type"].as_str());
    let kind = match role.ok_or_else(|| invalid("a message needs a `role` or a `type`"))? {
        "human" | "user" | "HumanMessage" | "HumanMessageChunk" => "human",
        "ai" | "assistant" | "AIMessage" | "AIMessageChunk" => "ai",
        "system" | "developer" | "SystemMessage" => "system",
        "tool" | "ToolMessage" => "tool",
        "remove" | "RemoveMessage" => return Ok(removal(given["id"].to_text())),
        other => return Err(invalid(format!("unknown message role `{other}`; use user, assistant, system or tool"))),
    };
    let content = match given.get("content") {
        Some(content @ (Value::Text(_) | Value::List(_))) => content.clone(),
        Some(Value::Null) => "".into(),
        _ => return Err(invalid("a message needs a `content` that is a text or a list of blocks")),
    };
    let object = |key: &str| given[key].as_map().cloned().unwrap_or_default();
    let id = Some(given["id"].to_text()).filter(|id| !id.is_empty()).unwrap_or_else(|| new_id().to_string().into());
    let mut message = map! {
        "content" => content,
        "additional_kwargs" => given.filtered(|key| !KNOWN_KEYS.contains(&key)).merged(&object("additional_kwargs")),
        "response_metadata" => object("response_metadata"),
        "type" => kind,
        "name" => given["name"].clone(),
        "id" => id,
    };
    if kind == "ai" {
        let calls = |key: &str| given[key].as_list().cloned().unwrap_or_default();
        message.insert("tool_calls", calls("tool_calls").iter().map(tool_call).collect::<Result<Value, _>>()?);
        message.insert("invalid_tool_calls", calls("invalid_tool_calls"));
        message.insert("usage_metadata", given["usage_metadata"].clone());
    } else if kind == "tool" {
        let answered = given.get("tool_call_id").ok_or_else(|| invalid("a tool message needs a `tool_call_id`"))?;
        message.insert("tool_call_id", answered.to_text());
        message.insert("artifact", given["artifact"].clone());
        message.insert("status", given["status"].as_str().unwrap_or("success"));
    }
    Ok(message.into())
}

/// LangChain.js sends a message object as its class's path and its constructor's arguments.
fn from_constructor(serialised: &Map) -> Map {
    let class = serialised["id"].as_list().and_then(List::last).cloned();
    serialised["kwargs"].as_map().cloned().unwrap_or_default().merged(&map! { "role" => class })
}

/// Takes LangChain's form or OpenAI's.
fn tool_call(given: &Value) -> Result<Value, Failure> {
    let function = &given["function"];
    let (name, args) =
        if function.is_null() { (&given["name"], &given["args"]) } else { (&function["name"], &function["arguments"]) };
    let args = match args {
        Value::Text(json) if !json.is_empty() => from_json(json.as_bytes()).map_err(invalid)?,
        other => other.as_map().cloned().unwrap_or_default(),
    };
    let name = name.as_str().ok_or_else(|| invalid("a tool call needs a `name`"))?;
    Ok(map! { "name" => name, "args" => args, "id" => given["id"].clone(), "type" => "tool_call" }.into())
}

fn removal(id: Text) -> Value {
    map! { "type" => "remove", "id" => id, "content" => "" }.into()
}

pub(crate) fn is_removal(message: &Value) -> bool {
    message["type"].as_str() == Some("remove")
}

fn id_of(message: &Value) -> &str {
    message["id"].as_str().unwrap_or_default()
}

/// The text of a message's content, without its other blocks.
pub fn text_of(message: &Value) -> Text {
    match &message["content"] {
        Value::List(blocks) => {
            blocks.iter().filter_map(|block| block.as_str().or(block["text"].as_str())).collect::<String>().into()
        }
        content => content.to_text(),
    }
}

/// Appends new ids, replaces known ones in place, and carries out removals.
pub(crate) fn add(mut messages: List, update: &List) -> Result<List, Failure> {
    let mut update: Vec<_> = update.iter().collect();
    if let Some(wipe) = update.iter().rposition(|message| is_removal(message) && id_of(message) == REMOVE_ALL) {
        (messages, update) = (List::default(), update.split_off(wipe + 1));
    }
    let mut removed = HashSet::default();
    for message in update {
        let id = id_of(message);
        match (messages.place_of_id(id), is_removal(message)) {
            (None, true) => return Err(invalid(format!("there is no message with the id `{id}` to remove"))),
            (Some(place), true) => _ = removed.insert(place),
            (Some(place), false) => {
                removed.remove(&place);
                messages.set(place, message.clone());
            }
            (None, false) => messages.push(message.clone()),
        }
    }
    if removed.is_empty() {
        return Ok(messages);
    }
    Ok(messages
        .iter()
        .enumerate()
        .filter(|(place, _)| !removed.contains(place))
        .map(|(_, kept)| kept.clone())
        .collect())
}

/// The update that turns `before` into `after`.
pub(crate) fn difference(before: &List, after: &List) -> List {
    let mut gone: HashMap<&str, &Value> = before.iter().map(|message| (id_of(message), message)).collect();
    let changed: Vec<_> =
        after.iter().filter(|message| gone.remove(id_of(message)) != Some(message)).cloned().collect();
    let removals = before.iter().map(id_of).filter(|id| gone.contains_key(id)).map(|id| removal(id.into()));
    removals.chain(changed).collect()
}
