//! A workflow's `tests` as pytest tests.

use std::collections::BTreeMap;

use superstep_workflow::format::{Action, Node, TestCase};
use superstep_workflow::{Map, Text, Value, map};

use crate::Member;
use crate::graph::variables_in;
use crate::python::{Module, Names, Py};

/// `result_functions` names the function that gives the result of each mocked node.
pub(crate) fn write(member: &Member, result_functions: &BTreeMap<Text, String>) -> Vec<(String, String)> {
    let workflow = &member.program.workflow;
    if workflow.tests.is_empty() {
        return Vec::new();
    }
    let (mut module, mut names) = (Module::default(), Names::beside(""));
    module.import("graphs", &format!("{} as workflow", member.module));
    for case in &workflow.tests {
        module.define(&Py::call(names.fresh(&format!("test {}", case.name), "case")), false, "");
        module.docstring(&case.name);
        let mocks = case
            .mock
            .iter()
            .map(|(node, result)| (&result_functions[node], mock(&workflow.nodes[node], result, &mut module)));
        let mocks = Py::dict(mocks);
        write_case(case, mocks, &mut module);
        module.end();
    }
    vec![
        (format!("tests/test_{}.py", member.module), module.finish(&format!("The tests of {}.", workflow.id)).0),
        ("tests/running.py".into(), include_str!("../project/tests/running.py").into()),
        ("tests/__init__.py".into(), String::new()),
    ]
}

fn write_case(case: &TestCase, mocks: Py, module: &mut Module) {
    let unless_empty = |given: Map| (!given.is_empty()).then(|| Py::value(&given.into()));
    let answers = case.answers.iter().map(|(node, answers)| (node.clone(), answers.clone().into())).collect();
    let expects_error = case.expect.iter().any(|check| variables_in(check.source()).contains(&"error"));
    let run = Py::call(module.import("tests.running", "run"))
        .args([Py::code("workflow"), Py::value(&case.input.clone().into())])
        .named("context", unless_empty(case.context.clone()))
        .named("answers", unless_empty(answers))
        .named("mocks", (!case.mock.is_empty()).then_some(mocks))
        .named("may_fail", expects_error.then(|| Py::code("True")));
    module.statement(if case.expect.is_empty() { "" } else { "outcome = " }, &run);
    for check in &case.expect {
        let holds = Py::call(module.import("helpers.templates", "holds"));
        module.statement("assert ", &holds.arg(Py::text(check.source())).labelled("**", Py::code("outcome")));
    }
}

fn mock(node: &Node, result: &Value, module: &mut Module) -> Py {
    let members = result.as_map().cloned().unwrap_or_default();
    if node.model().is_some() {
        // A mock may give only `text` or `json`.
        let text = if result["text"].is_null() { &result["json"] } else { &result["text"] }.to_text();
        let reply =
            map! { "text" => text.clone(), "message" => map! { "type" => "ai", "content" => text } }.merged(&members);
        let messages = Py::list([Py::value(&reply["message"])]);
        Py::call(module.import("helpers.models", "Reply")).args([Py::value(&reply.into()), messages])
    } else if let Action::Workflow(_) = node.action {
        Py::call(module.import("helpers.subgraphs", "Output")).arg(Py::value(&members.into()))
    } else {
        Py::value(result)
    }
}
