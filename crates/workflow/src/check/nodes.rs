//! The settings of nodes, apart from their templates and sub-workflows.

use std::collections::HashSet;

use super::{Place, Report, places, reserved, unknown_key};
use crate::diagnostic::Path;
use crate::format::{Action, FieldType, Llm, Policy, Store, StoreOp, Tool};
use crate::{Text, Value, Workflow};

pub(super) fn check(workflow: &Workflow, report: &mut Report) {
    for name in workflow.nodes.keys() {
        if name.is_empty() || name.starts_with("__") || name.contains(|c: char| c.is_control() || ":|".contains(c)) {
            let message = "a node's name cannot be empty, start with `__`, or hold `:`, `|` or control characters";
            report.key_error(&Path::of("nodes").at(name), message);
        } else if let Some(message) = reserved(name) {
            report.key_error(&Path::of("nodes").at(name), message);
        }
    }
    for place in places(workflow) {
        updates(workflow, &place, report);
        place.node.model().iter().for_each(|llm| model(workflow, llm, &place, report));
        let path = &place.path;
        match &place.node.action {
            Action::Wait(wait) if wait.seconds.constant().is_some_and(|s| s.as_f64().is_none_or(|s| s < 0.0)) => {
                report.error(&path.at("seconds"), "`seconds` must be a number, 0 or more");
            }
            Action::Human(human) => {
                policy(&human.policy, path, report);
                if place.node.timeout_seconds.is_some() {
                    report.key_error(&path.at("timeout_seconds"), "a question's time is limited by `deadline`");
                }
            }
            Action::Http(http) if [&http.json, &http.form, &http.body].into_iter().flatten().count() > 1 => {
                report.error(path, "a request has only one of `json`, `form` and `body`");
            }
            Action::Agent(agent) => tools(&agent.tools, &path.at("tools"), report),
            Action::Store(settings) => store(settings, path, report),
            _ => {}
        }
    }
}

fn updates(workflow: &Workflow, place: &Place, report: &mut Report) {
    let path = place.path.at("update");
    if place.tool.is_some() && place.node.update.is_some() {
        return report.key_error(&path, "a tool cannot write to the state; `returns` says what goes back to the model");
    }
    for field in place.node.update.iter().flat_map(|update| update.keys()) {
        if let Some(message) = unknown_key("field", field, &workflow.state) {
            report.key_error(&path.at(field), message);
        }
    }
}

fn model(workflow: &Workflow, llm: &Llm, place: &Place, report: &mut Report) {
    let path = &place.path;
    if llm.provider_and_name().is_none() {
        report.error(&path.at("model"), "write the model as `provider:name`, such as `openai:gpt-5-mini`");
    }
    match &llm.history {
        None if llm.prompt.is_none() => report.error(path, "a model needs a `prompt` or a `history`"),
        Some(name) if workflow.state.get(name).is_none_or(|field| field.kind != FieldType::Messages) => {
            let message = unknown_key("field", name, &workflow.state);
            report.error(&path.at("history"), message.unwrap_or(format!("`{name}` must be of type messages")));
        }
        _ => {}
    }
    let schema = llm.schema.as_ref().map(|schema| Value::from(schema.clone()).to_json());
    if let Some(Err(error)) = schema.as_ref().map(jsonschema::validator_for) {
        report.error(&path.at("schema"), format!("`schema` is not a valid JSON Schema: {error}"));
    }
}

fn tools(tools: &[Tool], path: &Path, report: &mut Report) {
    let mut names = HashSet::new();
    for (index, tool) in tools.iter().enumerate() {
        let path = path.at(index);
        tool.approval().iter().for_each(|approval| policy(approval, &path.at("approval"), report));
        let Tool::Node(tool) = tool else { continue };
        let plain = tool.name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
        if !plain || !(1..=64).contains(&tool.name.len()) {
            report.error(&path.at("name"), "a tool's name has 1 to 64 ASCII letters, digits, `_` and `-`");
        } else if !names.insert(&tool.name) {
            report.error(&path.at("name"), format!("there is already a tool `{}`", tool.name));
        }
    }
}

fn store(store: &Store, path: &Path, report: &mut Report) {
    let search = store.op == StoreOp::Search;
    let settings = [
        ("key", &store.key, !search, true),
        ("value", &store.value, store.op == StoreOp::Put, true),
        ("query", &store.query, search, false),
        ("filter", &store.filter, search, false),
        ("limit", &store.limit, search, false),
    ];
    for (key, given, used, required) in settings {
        match given {
            None if used && required => report.error(path, format!("this `op` needs `{key}`")),
            Some(_) if !used => report.key_error(&path.at(key), format!("this `op` does not use `{key}`")),
            _ => {}
        }
    }
}

fn policy(policy: &Policy, path: &Path, report: &mut Report) {
    people(&policy.approvers, &path.at("approvers"), report);
    let Some(deadline) = &policy.deadline else { return };
    let path = path.at("deadline");
    let escalate = deadline.escalate.as_ref();
    escalate.iter().for_each(|escalate| people(&escalate.to, &path.at("escalate").at("to"), report));
    let lengths = [
        (path.at("after"), deadline.after.as_ref()),
        (path.at("remind_every"), deadline.remind_every.as_ref()),
        (path.at("escalate").at("after"), escalate.map(|escalate| &escalate.after)),
    ];
    for (path, _) in lengths.iter().filter(|(_, given)| given.is_some_and(|given| given.length().is_none())) {
        report.error(path, "write a length of time such as `90s`, `30m`, `4h` or `2d`");
    }
    if deadline.answer.is_some() && deadline.after.is_none() {
        report.key_error(&path.at("answer"), "an answer on expiry needs `after`");
    }
}

fn people(people: &[Text], path: &Path, report: &mut Report) {
    for (index, person) in people.iter().enumerate() {
        if !person.contains('@') && !["role:admin", "role:editor", "role:viewer"].contains(&&**person) {
            report.error(&path.at(index), "name an email address, `role:admin`, `role:editor` or `role:viewer`");
        }
    }
}
