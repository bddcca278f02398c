//! The conversation as providers need it: each tool call followed by exactly one result.

use std::collections::HashMap;

use superstep_workflow::call::ModelCall;
use superstep_workflow::{List, Map, Text, Value};

use super::content::{self, Block};

const NO_RESULT: &str = "This call was cancelled, and gave no result.";

pub enum Turn {
    System(Text),
    Human(Vec<Block>),
    Ai {
        text: Text,
        calls: Vec<Exchange>,
        /// What the provider wanted back. It is null for a reply of another connection, which might refuse it.
        kept: Value,
    },
}

pub struct Exchange {
    pub id: Text,
    pub name: Text,
    pub args: Map,
    pub result: Text,
    pub failed: bool,
}

impl Exchange {
    pub fn arguments(&self) -> String {
        Value::from(self.args.clone()).to_string()
    }
}

/// A result joins the latest call with its id, wherever it stands. One without a call, or a second one, is left out.
pub fn turns(call: &ModelCall) -> Result<Vec<Turn>, String> {
    let mut turns: Vec<Turn> = call.system.iter().filter(|text| !text.is_empty()).cloned().map(Turn::System).collect();
    let mut open = HashMap::new();
    for message in call.messages.iter() {
        let content = &message["content"];
        match message["type"].as_str() {
            Some("system") => turns.push(Turn::System(content::text(content))),
            Some("ai") => {
                let (text, mut calls) = (content::text(content), Vec::<Exchange>::new());
                let lists = [&message["tool_calls"], &message["invalid_tool_calls"]];
                for asked in lists.into_iter().filter_map(Value::as_list).flat_map(List::iter) {
                    let given = asked["id"].to_text();
                    let usable = !given.is_empty() && calls.iter().all(|call| call.id != given);
                    let id = if usable { given } else { format!("call_{}_{}", turns.len(), calls.len()).into() };
                    open.insert(id.clone(), (turns.len(), calls.len()));
                    let args = asked["args"].as_map().cloned().unwrap_or_default();
                    calls.push(Exchange {
                        id,
                        name: asked["name"].to_text(),
                        args,
                        result: NO_RESULT.into(),
                        failed: true,
                    });
                }
                let author = message["response_metadata"]["connection"].as_str();
                let own = author.is_none_or(|author| *author == *call.connection);
                let kept = if own { message["additional_kwargs"].clone() } else { Value::Null };
                if !text.trim().is_empty() || !calls.is_empty() {
                    turns.push(Turn::Ai { text, calls, kept });
                }
            }
            Some("tool") => {
                if let Some((turn, place)) = open.remove(&message["tool_call_id"].to_text())
                    && let Turn::Ai { calls, .. } = &mut turns[turn]
                {
                    calls[place].result = content::text(content);
                    calls[place].failed = message["status"].as_str() == Some("error");
                }
            }
            _ => turns.push(Turn::Human(content::blocks(content)?)),
        }
    }
    if turns.is_empty() {
        Err("there is nothing to send to the model: the prompt and the history are empty".into())
    } else {
        Ok(turns)
    }
}

/// All system messages as one text, for providers that take it apart from the conversation.
pub fn instructions(turns: &[Turn]) -> Option<String> {
    let texts = turns.iter().filter_map(|turn| if let Turn::System(text) = turn { Some(&**text) } else { None });
    Some(texts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
}
