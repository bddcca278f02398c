//! A project's README.

use std::collections::BTreeMap;

use superstep_workflow::Value;
use superstep_workflow::format::Policy;

use crate::{Member, Members};

pub(crate) fn write(served: &[&Member], members: &Members, files: &BTreeMap<String, String>) -> String {
    let has = |path: &str| files.contains_key(path);
    let graphs: String = served.iter().map(|member| graph_row(member)).collect();
    let policies: String = members.values().flat_map(policy_rows).collect();
    let notes = [
        ("helpers/human.py", "An answer's `by` and `comment` are always null, and `expired` is false."),
        ("helpers/http.py", "There is no outbound guard: a request can reach any address that this process can."),
        (
            "helpers/code.py",
            "Code nodes (`graphs/code`) run in this process without a sandbox, and a timeout does not stop them.",
        ),
        ("helpers/store.py", "The store starts empty, and every caller and every `scope` shares it."),
        ("helpers/attempts.py", "A wait or a pause between retries starts again after a restart."),
    ];
    let notes: String = notes.iter().filter(|(path, _)| has(path)).map(|(_, note)| format!("- {note}\n")).collect();
    let mut readme = format!(
        include_str!("../project/README.md.in"),
        graphs = graphs,
        test = if has("tests/running.py") { "    pytest\n" } else { "" },
        module = served.first().map_or("NAME", |member| &member.module),
        notes = notes,
    );
    if !policies.is_empty() {
        readme += "\nThese settings are **not enforced** here. Anyone who can resume the thread can answer, nobody is \
                   notified, and no question expires.\n\n| Workflow | Node | Settings |\n| --- | --- | --- |\n";
    }
    readme + &policies
}

fn graph_row(member: &Member) -> String {
    let workflow = &member.program.workflow;
    let strategy = Value::of(workflow.default_strategy()).to_text();
    format!("| `{}` | `graphs/{}.py` | `{strategy}` |\n", workflow.id, member.module)
}

fn policy_rows(member: &Member) -> Vec<String> {
    let workflow = &member.program.workflow;
    let row = |node: &str, policy: &Policy| {
        let settings = Some(Value::of(policy).to_string()).filter(|settings| settings != "{}")?;
        Some(format!("| `{}` | {} | {} |\n", workflow.id, cell(node), cell(&settings)))
    };
    let nodes =
        workflow.nodes.iter().flat_map(|(name, node)| node.with_tools().into_iter().map(move |node| (name, node)));
    nodes.flat_map(|(name, node)| node.policies().filter_map(|policy| row(name, policy))).collect()
}

/// Any line of text as code in a table.
fn cell(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let (fence, margin) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{margin}{}{margin}{fence}", text.replace('|', "\\|"))
}
