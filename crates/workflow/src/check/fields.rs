//! The id, the declared fields and the lists that name them.

use super::{Report, places, reserved, unknown_key};
use crate::diagnostic::Path;
use crate::format::{Action, FieldType, Fields, Reducer};
use crate::{Value, Workflow};

pub(super) fn check(workflow: &Workflow, report: &mut Report) {
    let mut letters = workflow.id.chars();
    let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    if !(letters.next().is_some_and(plain) && letters.all(|c| plain(c) || "_-".contains(c)) && workflow.id.len() <= 100)
    {
        let rule = "at most 100 lower-case letters, digits, `_` and `-`, and starts with a letter or digit";
        report.error(&Path::of("id"), format!("an id has {rule}"));
    }
    declared(&workflow.state, &Path::of("state"), true, report);
    declared(&workflow.context, &Path::of("context"), false, report);
    for place in places(workflow) {
        if let Action::Human(human) = &place.node.action {
            human.form.iter().for_each(|form| declared(form, &place.path.at("form"), false, report));
        }
        if let (Some(tool), Some(path)) = (place.tool, place.path.parent()) {
            declared(&tool.parameters, &path.at("parameters"), false, report);
        }
    }
    for (key, names) in [("input", &workflow.input), ("output", &workflow.output)] {
        for (index, name) in names.iter().flatten().enumerate() {
            if let Some(message) = unknown_key("field", name, &workflow.state) {
                report.error(&Path::of(key).at(index), message);
            }
        }
    }
    for (index, case) in workflow.tests.iter().enumerate() {
        let path = Path::of("tests").at(index);
        let nodes =
            (case.answers.keys().map(|node| ("answers", node))).chain(case.mock.keys().map(|node| ("mock", node)));
        let faults = nodes.map(|(key, node)| (path.at(key).at(node), unknown_key("node", node, &workflow.nodes)));
        let inputs = case.input.iter().map(|(name, value)| {
            let fault = workflow.state.get(name).and_then(|field| field.check(name, value).err());
            (path.at("input").at(name), fault.or_else(|| unknown_key("field", name, &workflow.state)))
        });
        for (path, fault) in faults.chain(inputs) {
            fault.into_iter().for_each(|message| report.key_error(&path, message));
        }
    }
}

fn declared(fields: &Fields, path: &Path, is_state: bool, report: &mut Report) {
    for (name, field) in fields.iter() {
        let path = path.at(name);
        if name.is_empty() || name.starts_with("__") || name.contains(char::is_control) {
            report.key_error(&path, "a field's name cannot be empty, start with `__` or hold control characters");
        }
        reserved(name).filter(|_| is_state).into_iter().for_each(|message| report.key_error(&path, message));
        let needed: &[_] = match field.reducer {
            None => &[],
            Some(_) if !is_state || field.kind == FieldType::Messages => {
                let message = "only state fields have a reducer, and a `messages` field has its own";
                report.key_error(&path.at("reducer"), message);
                &[]
            }
            Some(Reducer::Replace | Reducer::Messages) => &[],
            Some(Reducer::Append) => &[FieldType::Array],
            Some(Reducer::Add) => &[FieldType::Number, FieldType::Integer],
            Some(Reducer::Merge) => &[FieldType::Object],
        };
        if !needed.is_empty() && field.kind != FieldType::Any && !needed.contains(&field.kind) {
            let reducer = Value::of(field.reducer).to_text();
            report.error(&path.at("reducer"), format!("the reducer `{reducer}` needs type {}", needed[0].name()));
        }
        if let Some(Err(message)) = field.default.as_ref().map(|default| field.check(name, default)) {
            report.error(&path.at("default"), format!("the default of {message}"));
        }
    }
}
