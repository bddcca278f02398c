use super::{Report, unknown};
use crate::diagnostic::Path;
use crate::format::{Action, EdgeKind, Source};
use crate::{END, START, Workflow};

pub(super) fn check(workflow: &Workflow, report: &mut Report) {
    if !workflow.edges.iter().any(|edge| edge.sources().iter().any(|source| **source == *START)) {
        report.error(&Path::of("edges"), "no edge leaves `__start__`, so nothing would run");
    }
    let fault = |name: &str, end: &'static str| {
        let known = workflow.nodes.keys().map(|name| &**name).chain([end]);
        (name != end && !workflow.nodes.contains_key(name)).then(|| unknown("node", name, known))
    };
    for (index, edge) in workflow.edges.iter().enumerate() {
        let path = Path::of("edges").at(index);
        for (position, source) in edge.sources().iter().enumerate() {
            let path = if matches!(edge.from, Source::All(_)) { path.at("from").at(position) } else { path.at("from") };
            let repeated = edge.sources()[..position].contains(source).then(|| format!("`{source}` is listed twice"));
            fault(source, START).or(repeated).into_iter().for_each(|message| report.error(&path, message));
        }
        fault(&edge.to, END).into_iter().for_each(|message| report.error(&path.at("to"), message));
        if edge.sources().is_empty() {
            report.error(&path.at("from"), "`from` names no node");
        }
        if edge.on_error && edge.sources().iter().any(|source| **source == *START) {
            report.warning(&path, "`__start__` cannot fail, so this edge never fires".into());
        }
        if edge.kinds().count() > 1 {
            report.error(&path, "an edge has only one of `when`, `otherwise`, `each`, `on_error` and a list in `from`");
        }
        if let EdgeKind::Each(_) = edge.kind() {
            let target = workflow.nodes.get(&edge.to);
            if *edge.to == *END {
                report.error(&path.at("to"), "an `each` edge must lead to a node");
            } else if target.is_some_and(|node| matches!(node.action, Action::Workflow(_)) && node.update.is_none()) {
                report.error(&path.at("to"), "a `workflow` node behind an `each` edge must have `update`");
            }
        }
    }
    for name in workflow.layout.keys().filter(|name| ***name != *START) {
        fault(name, END).into_iter().for_each(|message| report.warning(&Path::of("layout").at(name), message));
    }
}
