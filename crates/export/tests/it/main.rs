//! What can be checked without Python. `tests/export/` in the repository's root runs the exported projects.

use superstep_export::Project;
use superstep_workflow::{Program, check};

fn export(source: &str) -> Project {
    let checked = check(source, &|_| None);
    let workflow = checked.workflow.unwrap_or_else(|| panic!("{:?}", checked.diagnostics));
    Project::new(&[Program::link(&workflow.id, &|_| Some((workflow.clone(), 1))).unwrap()])
}

fn with_node(node: &str) -> Project {
    export(&format!(
        "{{id: one, state: {{a: {{type: any}}}}, nodes: {{call: {node}}}, edges: [{{from: __start__, to: call}}]}}"
    ))
}

#[test]
fn a_nodes_lines_are_its_functions() {
    let project = export(include_str!("../../../../templates/document-qa.yaml"));
    let graph = &project.graphs["document-qa"];
    let lines: Vec<_> = project.files[&graph.path].lines().collect();
    let ends: Vec<_> =
        graph.nodes.iter().map(|(name, at)| (&**name, lines[at.start() - 1], lines[*at.end()])).collect();
    let expected = [
        ("search", "async def search_result(state):", ""),
        ("answer", "async def answer_result(state):", ""),
        ("no_documents", "def no_documents(state: State) -> State:", ""),
    ];
    assert_eq!(ends, expected);
    assert!(graph.nodes.iter().all(|(_, at)| lines[at.end() - 1].ends_with('}')));
}

#[test]
fn credentials_in_a_request_become_variables() {
    let project = with_node(
        "{type: http, method: POST, url: 'https://an:hush-1@example.com/{{ state.a }}?page=2&api_key=hush-2', \
         headers: {Authorization: Bearer hush-3, Accept: text/plain}, query: {key: hush-4}, json: {client_secret: hush-5}}",
    );
    assert!(project.files.values().all(|text| !text.contains("hush")));
    let variables = "CALL_LOGIN=\nCALL_API_KEY=\nCALL_KEY=\nCALL_AUTHORIZATION=\nCALL_CLIENT_SECRET=\n";
    assert!(project.files[".env.example"].ends_with(variables));
    assert!(["page=2", "text/plain"].iter().all(|kept| project.files["graphs/one.py"].contains(kept)));
}

#[test]
fn a_project_has_only_the_helpers_and_packages_that_it_needs() {
    let project = with_node("{type: fail, message: No}");
    let helpers: Vec<_> = project.files.keys().filter(|path| path.starts_with("helpers/")).collect();
    assert_eq!(helpers, ["helpers/__init__.py", "helpers/errors.py"]);
    assert!(!project.files["pyproject.toml"].contains("langchain"));
    assert!(
        with_node("{type: llm, model: 'anthropic:x', prompt: Hi}").files["pyproject.toml"]
            .contains("langchain-anthropic")
    );
}

#[test]
fn the_readme_lists_what_only_the_server_enforces() {
    let project = with_node("{type: human, question: Go?, approvers: [a|b@example.com], deadline: {after: 2d}}");
    let row = project.files["README.md"].lines().last().unwrap();
    assert!(
        row.starts_with(r#"| `one` | `call` | `{"approvers":["a\|b@example.com"],"deadline":{"after":"2d""#),
        "{row}"
    );
}

#[test]
fn names_that_langgraph_reserves_are_refused() {
    let source = "{id: one, state: {checkpoint_id: {type: any}}, nodes: {configurable: {type: set}}, \
                  edges: [{from: __start__, to: configurable}]}";
    let diagnostics = check(source, &|_| None).diagnostics;
    assert_eq!(diagnostics.iter().filter(|found| found.message.contains("LangGraph reserves")).count(), 2);
}
