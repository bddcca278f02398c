//! The `agent` node. Each reply and each tool's result is noted, so a pause or a crash repeats no finished call.

use futures::future::join_all;
use superstep_workflow::call::{Call, McpCall, ModelCall, ToolSpec};
use superstep_workflow::format::{Agent, Node, Policy, Tool};
use superstep_workflow::template::{Scope, Variable};
use superstep_workflow::{Failure, Map, Text, Value, map};

use super::{Produced, model};
use crate::question::Decision;
use crate::task::{Stop, TaskRun};
use crate::{Frame, TaskEvent, messages};

const MAX_TURNS: u32 = 25;
/// Begins the keys of the notes that hold what a waiting agent has said so far.
const DRAFT: &str = "draft";

/// A tool as the model knows it, and the declaration that it comes from.
type Offered<'a> = (ToolSpec, &'a Tool);

/// A call that the model asked for.
struct ToolCall<'a> {
    id: Text,
    name: Text,
    args: Map,
    /// The tool to run, or what to tell the model instead.
    tool: Result<&'a Tool, Text>,
}

impl TaskRun<'_> {
    pub(super) async fn agent(&self, node: &Node, agent: &Agent, scope: &Scope, key: &str) -> Result<Produced, Stop> {
        let offered = self.offer(node, &agent.tools, key).await?;
        let tools = offered.iter().map(|(spec, _)| spec.clone()).collect();
        let mut request = ModelCall { tools, ..self.model_call(&agent.llm, scope)? };
        let (max_turns, earlier) = (agent.max_turns.unwrap_or(MAX_TURNS), request.messages.len());
        let is_node = key.is_empty();
        for turn in 1..=max_turns {
            let key = format!("{key}{turn}/");
            let reply = self.once(&key, self.reply(node, request.clone(), &key)).await?;
            if !model::asks_for_tools(&reply) {
                let made = request.messages.iter().skip(earlier).cloned().chain([reply]);
                return Ok(model::produced(&agent.llm, made.collect())?);
            } else if turn == max_turns {
                break;
            }
            let used = self.use_tools(&reply, &offered, scope, &key).await;
            if let (Err(Stop::Waiting), Some(field), true) = (&used, &agent.llm.history, is_node) {
                let said: Value = request.messages.iter().skip(earlier).cloned().chain([reply]).collect();
                self.once(&format!("{DRAFT}{turn}"), async { Ok(map! { field.clone() => said }.into()) }).await?;
            }
            request.messages.extend(used?);
        }
        Err(Failure::new("AgentError", format!("the model still asks for tools after {max_turns} turns")).into())
    }

    /// Gives the reply as it was carried out, and the tools' messages.
    async fn use_tools(
        &self,
        reply: &Value,
        offered: &[Offered<'_>],
        scope: &Scope,
        key: &str,
    ) -> Result<Vec<Value>, Stop> {
        let mut calls = calls_in(reply, offered);
        self.approve(&mut calls, key)?;
        let keys: Vec<_> = (0..calls.len()).map(|index| format!("{key}{index}/")).collect();
        let results = calls.iter().zip(&keys).map(|(call, key)| self.once(key, self.run_tool(call, scope, key)));
        [Ok(with_edits(reply, &calls))].into_iter().chain(join_all(results).await).collect()
    }

    async fn offer<'a>(&self, node: &Node, tools: &'a [Tool], key: &str) -> Result<Vec<Offered<'a>>, Stop> {
        let mut offered: Vec<Offered> = Vec::new();
        for (index, tool) in tools.iter().enumerate() {
            let specs = match tool {
                Tool::Node(own) => vec![ToolSpec {
                    name: own.name.clone(),
                    description: own.description.clone().unwrap_or_default(),
                    parameters: own.parameters.complete_json_schema(),
                }],
                Tool::Mcp(server) => {
                    let (call, key) = (Call::McpTools { connection: server.mcp.clone() }, format!("{key}tools{index}"));
                    let list = async {
                        let _permit = self.permit(&call).await;
                        self.attempts(node, true, || self.call(&call, &key, &|_| {})).await
                    };
                    let listed =
                        self.once(&key, list).await?.parse().map_err(|error| Failure::new("McpError", error))?;
                    only(listed, server.only.as_deref(), &server.mcp)?
                }
            };
            for spec in specs {
                if offered.iter().any(|(other, _)| other.name == spec.name) {
                    return Err(Failure::new("AgentError", format!("two tools are named `{}`", spec.name)).into());
                }
                offered.push((spec, tool));
            }
        }
        Ok(offered)
    }

    /// Asks about the calls that need approval: one question for those that have the same approvers.
    fn approve(&self, calls: &mut [ToolCall], key: &str) -> Result<(), Stop> {
        let mut groups: Vec<(&Policy, Vec<&mut ToolCall>)> = Vec::new();
        for call in calls {
            let Some(policy) = call.tool.as_ref().ok().and_then(|tool| tool.approval()) else { continue };
            match groups.iter_mut().find(|(other, _)| Value::of(other) == Value::of(policy)) {
                Some((_, group)) => group.push(call),
                None => groups.push((policy, vec![call])),
            }
        }
        let asked = groups.iter().enumerate().map(|(index, (policy, group))| {
            self.ask(&format!("{key}approval{index}"), approval_request(group), policy)
        });
        // Every question is asked before the first open one stops the task.
        let answers = asked.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        for ((_, group), (question, answer)) in groups.into_iter().zip(answers) {
            let decisions = question.decisions(&answer.value).map_err(|cause| Failure::new("ValueError", cause))?;
            for (call, decision) in group.into_iter().zip(decisions) {
                match decision {
                    Decision::Approve => {}
                    Decision::Edit { edited_action } => call.take(edited_action.args),
                    Decision::Reject { message } => {
                        let reason = message.or(answer.comment.clone()).map(|reason| format!(": {reason}"));
                        call.tool =
                            Err(format!("A person rejected this call{}", reason.as_deref().unwrap_or(".")).into());
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the tool's message. A failure goes back to the model in it.
    async fn run_tool(&self, call: &ToolCall<'_>, scope: &Scope, key: &str) -> Result<Value, Stop> {
        self.emit(TaskEvent::ToolStarted { id: call.id.clone(), name: call.name.clone(), input: call.args.clone() });
        let (content, status) = match &call.tool {
            Err(refusal) => (refusal.clone(), "error"),
            Ok(tool) => match self.tool_result(tool, call, scope, key).await {
                Ok(result) => (result.to_text(), "success"),
                Err(Stop::Failed(failure)) => (failure.to_string().into(), "error"),
                Err(Stop::Waiting) => return Err(Stop::Waiting),
            },
        };
        let message = map! {
            "type" => "tool",
            "content" => content,
            "name" => call.name.clone(),
            "tool_call_id" => call.id.clone(),
            "status" => status,
        };
        let message = messages::normalise_one(&message.into(), &mut self.at.id_source(self.task, key))?;
        self.emit(TaskEvent::ToolFinished(message.clone()));
        self.emit(TaskEvent::Message { message: message.clone(), handed_up: false });
        Ok(message)
    }

    async fn tool_result(&self, tool: &Tool, call: &ToolCall<'_>, scope: &Scope, key: &str) -> Result<Value, Stop> {
        match tool {
            Tool::Node(tool) => {
                let scope = scope.clone().with(Variable::Args, tool.parameters.defaults().merged(&call.args));
                let result = self.perform(&tool.node, &scope, key).await?.result;
                let scope = self.with_result(&tool.node, &scope, result.clone())?;
                Ok(tool.returns.as_ref().map_or(Ok(result), |returns| returns.render(&scope))?)
            }
            Tool::Mcp(server) => {
                let (connection, tool, arguments) = (server.mcp.clone(), call.name.clone(), call.args.clone());
                let call = Call::Mcp(McpCall { connection, tool, arguments });
                let _permit = self.permit(&call).await;
                let result = self.call(&call, key, &|_| {}).await?;
                Ok(if result["text"].to_text().is_empty() { &result["json"] } else { &result["text"] }.clone())
            }
        }
    }
}

impl Frame {
    /// `state` with the messages that its waiting agents have not written yet. Chat pages show a request for approval
    /// only below the message that asks for the tool.
    pub fn with_drafts(&self, mut state: Map) -> Map {
        let unfinished = self.tasks.iter().filter(|progress| progress.finished.is_none());
        let drafts = unfinished.filter_map(|progress| progress.notes.iter().rfind(|(key, _)| key.starts_with(DRAFT)));
        for (field, said) in drafts.filter_map(|(_, draft)| draft.as_map()?.iter().next()) {
            let lists = [&state[field], said].into_iter().filter_map(Value::as_list);
            let all: Value = lists.flat_map(|list| list.iter().cloned()).collect();
            state.insert(field.clone(), all);
        }
        state
    }
}

impl ToolCall<'_> {
    /// Takes `args`; the call is refused if they do not fit the tool's parameters.
    fn take(&mut self, args: Map) {
        if let Ok(Tool::Node(tool)) = self.tool
            && let Err(cause) = tool.parameters.check_complete(&args)
        {
            self.tool = Err(format!("Invalid arguments: {cause}").into());
        }
        self.args = args;
    }
}

fn only(mut listed: Vec<ToolSpec>, wanted: Option<&[Text]>, server: &str) -> Result<Vec<ToolSpec>, Failure> {
    if let Some(missing) = wanted.into_iter().flatten().find(|name| listed.iter().all(|spec| spec.name != **name)) {
        return Err(Failure::new("McpError", format!("the MCP server `{server}` has no tool `{missing}`")));
    }
    listed.retain(|spec| wanted.is_none_or(|wanted| wanted.contains(&spec.name)));
    Ok(listed)
}

/// The valid calls in their order, then those whose arguments could not be read.
fn calls_in<'a>(reply: &Value, offered: &[Offered<'a>]) -> Vec<ToolCall<'a>> {
    let listed = |key: &str| reply[key].as_list().into_iter().flat_map(|calls| calls.iter());
    let read = |call: &Value, tool| ToolCall {
        id: call["id"].to_text(),
        name: call["name"].to_text(),
        args: Map::default(),
        tool,
    };
    let valid = listed("tool_calls").map(|given| {
        let name = given["name"].to_text();
        let tool = offered.iter().find(|(spec, _)| spec.name == name).map(|(_, tool)| *tool);
        let mut call = read(given, tool.ok_or_else(|| format!("There is no tool `{name}`.").into()));
        call.take(given["args"].as_map().cloned().unwrap_or_default());
        call
    });
    let cut_off = "The arguments were not complete JSON, so the tool did not run.";
    valid.chain(listed("invalid_tool_calls").map(|given| read(given, Err(cut_off.into())))).collect()
}

/// The reply with the arguments that its calls really ran with.
fn with_edits(reply: &Value, calls: &[ToolCall]) -> Value {
    let asked = reply["tool_calls"].as_list().into_iter().flat_map(|asked| asked.iter()).filter_map(Value::as_map);
    let ran: Value =
        asked.zip(calls).map(|(asked, call)| asked.clone().merged(&map! { "args" => call.args.clone() })).collect();
    reply.as_map().cloned().unwrap_or_default().merged(&map! { "tool_calls" => ran }).into()
}

/// In the shape of LangChain's human-in-the-loop middleware, which Agent Chat UI shows as a form.
fn approval_request(calls: &[&mut ToolCall]) -> Value {
    let request = |call: &&mut ToolCall| {
        map! { "name" => call.name.clone(), "args" => call.args.clone(), "description" => format!("Run `{}`?", call.name) }
    };
    let review = |call: &&mut ToolCall| {
        map! { "action_name" => call.name.clone(), "allowed_decisions" => Value::from_iter(["approve", "edit", "reject"]) }
    };
    let (requests, reviews): (Value, Value) = (calls.iter().map(request).collect(), calls.iter().map(review).collect());
    map! { "action_requests" => requests, "review_configs" => reviews }.into()
}
