//! One workflow as a Python module: its state, a function for each node, its routers, and the graph.

mod calls;
mod edges;
mod models;
mod nodes;
mod secrets;
mod state;
mod templates;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use superstep_workflow::format::EdgeKind;
use superstep_workflow::{Program, Text, Workflow};

use crate::environment::{Environment, Kind};
use crate::python::{Module, Names, Py};
use crate::{Member, Members};
use templates::CARRIED;
pub(crate) use templates::variables_in;

/// What generated code may import or assign, and the built-in names that it uses.
const RESERVED: &str = "add add_messages answered append args as_list as_text as_update bool builder call_mcp carried \
    carry caught context context_of current_run delete_item dict elements enumerate error evaluate fill_in float \
    get_item get_stream_writer graph holds index int interrupt item list mcp_tools merge model put_item receive render \
    render_url request result run run_agent run_code run_subgraph search_items secret send_mail \
    skip_joins_on_failure starts_at state str targets tools unpack wait";

pub(crate) struct Graph {
    pub(crate) source: String,
    pub(crate) nodes: Vec<(Text, RangeInclusive<usize>)>,
    pub(crate) code_files: Vec<(String, String)>,
    /// For each node that a test mocks, the function that gives its result.
    pub(crate) result_functions: BTreeMap<Text, String>,
}

struct Writer<'a> {
    program: &'a Program,
    workflow: &'a Workflow,
    member: &'a Member<'a>,
    members: &'a Members<'a>,
    environment: &'a mut Environment,
    module: Module,
    names: Names,
    /// The names under which the graphs of sub-workflows are imported, by id.
    subgraphs: BTreeMap<Text, String>,
    /// The nodes that a `Send` leads to.
    sent_to: BTreeSet<&'a str>,
    /// The graph's node that is being written, also while a tool of it is.
    node: &'a str,
    /// The variables that the present function has used so far.
    used: BTreeSet<&'static str>,
    /// Whether a tool is being written, so that there are `args`.
    in_tool: bool,
    code_names: Names,
    code_files: Vec<(String, String)>,
    result_functions: BTreeMap<Text, String>,
}

pub(crate) fn write(member: &Member, members: &Members, environment: &mut Environment) -> Graph {
    let workflow = &*member.program.workflow;
    let sends = workflow.edges.iter().filter(|edge| matches!(edge.kind(), EdgeKind::Each(_) | EdgeKind::OnError));
    let mut writer = Writer {
        program: member.program,
        workflow,
        member,
        members,
        environment,
        module: Module::default(),
        names: Names::beside(RESERVED),
        subgraphs: BTreeMap::new(),
        sent_to: sends.map(|edge| &*edge.to).collect(),
        node: "",
        used: BTreeSet::new(),
        in_tool: false,
        code_names: Names::beside(""),
        code_files: Vec::new(),
        result_functions: BTreeMap::new(),
    };
    let functions: Vec<_> = workflow.nodes.keys().map(|name| writer.names.fresh(name, "node")).collect();
    let builder = writer.schemas();
    let written = workflow.nodes.iter().zip(&functions);
    let ranges: Vec<_> = written.map(|((name, node), function)| (name, writer.node(name, node, function))).collect();
    writer.graph(&builder, &functions);

    let title = workflow.title();
    let summary = workflow.description.as_ref().map_or(title.to_string(), |text| format!("{title}: {text}"));
    let (source, moved) = writer.module.finish(&summary);
    let nodes = ranges.into_iter().map(|(name, lines)| (name.clone(), lines.start + moved + 1..=lines.end + moved));
    Graph { source, nodes: nodes.collect(), code_files: writer.code_files, result_functions: writer.result_functions }
}

impl Writer<'_> {
    /// A call of a function of the helper `module`.
    fn helper(&mut self, module: &str, function: &str) -> Py {
        Py::call(self.module.import(&format!("helpers.{module}"), function))
    }

    fn connection(&mut self, kind: Kind, name: &str) -> Py {
        Py::text(self.environment.connection(kind, name))
    }

    fn variable(&mut self, name: &'static str) -> Py {
        self.used.insert(name);
        Py::code(name)
    }

    /// Defines, at `position`, those variables of the present function that come from the run.
    fn define_variables(&mut self, position: usize) {
        if self.used.remove("run") {
            self.module.import("helpers.state", "current_run");
            self.module.insert(position, "run = current_run()");
        }
        if self.used.remove("context") {
            self.module.import("helpers.state", "context_of");
            let schema = if self.workflow.context.is_empty() { "dict" } else { "Context" };
            self.module.insert(position, &format!("context = context_of({schema})"));
        }
    }

    /// In a node's function: the same, and its state if a `Send` leads to it.
    fn define_node_variables(&mut self, position: usize) {
        self.define_variables(position);
        if self.sent_to.contains(self.node) && (self.used.contains("state") || self.used.contains(CARRIED)) {
            self.module.import("helpers.edges", "receive");
            self.module.insert(position, "state, carried = receive(State, state)");
        }
    }
}
