//! A node as a function: it gets its result, emits, and returns its update.

use std::ops::Range;

use superstep_workflow::Text;
use superstep_workflow::format::{Action, Node, NodeTool};
use superstep_workflow::template::Template;

use super::{CARRIED, Writer};
use crate::python::Py;

/// How a node gets its result.
pub(super) enum Work {
    Nothing,
    Raise(Py),
    Call(Py),
}

impl<'a> Writer<'a> {
    /// Gives the positions of the lines that it wrote.
    pub(super) fn node(&mut self, name: &'a Text, node: &Node, function: &str) -> Range<usize> {
        self.node = name;
        let is_mocked = self.workflow.tests.iter().any(|case| case.mock.get(name).is_some());
        let mocked = is_mocked.then(|| self.result_function(name, node, function));
        let first = self.module.define(&Py::call(function).arg(Py::code("state: State")), waits(node), " -> State");
        node.description.iter().for_each(|description| self.module.docstring(description));
        let (body, catches) = (self.module.position(), self.catches(name));
        self.used.clear();
        if catches {
            self.module.begin("try", &Py::code(""), "");
        }
        let work = match &mocked {
            Some((_, call, parameters)) => {
                self.used.extend(parameters);
                Work::Call(call.clone())
            }
            None => self.work(node),
        };
        self.conclude(node, work, |writer| writer.update(node));
        if catches {
            self.module.end();
            self.module.begin("except ", &Py::code("Exception as error"), "");
            let caught = self.helper("edges", "caught").args([Py::text(name), Py::code("error")]);
            self.module.statement("return ", &caught);
            self.module.end();
        }
        self.define_node_variables(body);
        self.module.end();
        mocked.map_or(first, |(first, ..)| first)..self.module.position()
    }

    /// A node that a test mocks gets its result from a function of its own, which the test replaces.
    /// Gives that function's position, its call and the variables that the call uses.
    fn result_function(&mut self, name: &Text, node: &Node, function: &str) -> (usize, Py, Vec<&'static str>) {
        let function = self.names.fresh(&format!("{function} result"), "function");
        let variables = if self.sent_to.contains(&**name) { vec!["state", CARRIED] } else { vec!["state"] };
        // LangGraph finds a subgraph only if the node's own function names it.
        let subgraph = if let Action::Workflow(call) = &node.action { Some(self.subgraph(call)) } else { None };
        let call = Py::call(&function).args(subgraph).args(variables.iter().map(Py::code));
        let first = self.module.define(&call, waits(node), "");
        let body = self.module.position();
        self.used.clear();
        match self.work(node) {
            Work::Nothing => self.module.line("return None"),
            Work::Raise(error) => self.module.statement("raise ", &error),
            Work::Call(call) => self.module.statement("return ", &call),
        }
        self.define_variables(body);
        self.module.end();
        self.result_functions.insert(name.clone(), function);
        (first, if waits(node) { call.awaited() } else { call }, variables)
    }

    /// Writes a tool's function inside its agent's, and gives its name.
    pub(super) fn tool_function(&mut self, tool: &NodeTool) -> String {
        let function = self.names.fresh(&tool.name, "tool");
        self.module.define(&Py::call(&function).arg(Py::code("args: dict")), true, "");
        tool.node.description.iter().for_each(|description| self.module.docstring(description));
        let work = self.work(&tool.node);
        self.conclude(&tool.node, work, |writer| {
            writer.optional(&tool.returns).unwrap_or_else(|| writer.variable("result"))
        });
        self.module.end();
        self.module.line("");
        function
    }

    /// Does the work, emits, and returns what `returned` gives.
    fn conclude(&mut self, node: &Node, work: Work, returned: impl FnOnce(&mut Self) -> Py) {
        if let Work::Raise(error) = work {
            return self.module.statement("raise ", &error);
        }
        let (emit, returned) = (self.optional(&node.emit), returned(self));
        match (work, self.used.remove("result")) {
            (Work::Call(call), is_used) => self.module.statement(if is_used { "result = " } else { "" }, &call),
            (_, true) => self.module.line("result = None"),
            _ => {}
        }
        if let Some(emit) = emit {
            let writer = self.module.import("langgraph.config", "get_stream_writer");
            self.module.statement("", &Py::call(format!("{writer}()")).arg(emit));
        }
        self.module.statement("return ", &returned);
    }

    fn update(&mut self, node: &Node) -> Py {
        let implied = match (&node.update, &node.action) {
            (None, Action::Code(_)) => {
                Some(self.helper("code", "as_update").args([Py::code("State"), self.variable("result")]))
            }
            (None, Action::Workflow(_)) => {
                self.variable("result");
                Some(Py::call("result.added_to").arg(Py::code("builder")))
            }
            _ => None,
        };
        let for_router = self.router_reads_carried(self.node);
        let for_router = for_router.then(|| self.helper("edges", "carry").labelled("**", self.variable(CARRIED)));
        match (implied, for_router) {
            (Some(implied), None) => implied,
            (Some(implied), Some(carried)) => Py::merged([implied, carried]),
            (None, carried) => {
                carried.into_iter().fold(self.fields_written(node), |update, carried| update.labelled("**", carried))
            }
        }
    }

    /// A model's reply goes to its `history` first.
    fn fields_written(&mut self, node: &Node) -> Py {
        let update: Vec<(&Text, &Template)> = node.update.iter().flatten().collect();
        let history = node.model().and_then(|llm| llm.history.as_ref());
        let replies = history.map(|field| {
            self.variable("result");
            let replies = Py::code("result.messages");
            let Some((_, more)) = update.iter().find(|(written, _)| *written == field) else { return (field, replies) };
            let more = self.helper("values", "as_list").arg(self.value(more));
            (field, Py::list([]).labelled("*", replies).labelled("*", more))
        });
        let others = update.iter().filter(|(field, _)| Some(*field) != history);
        Py::dict(replies.into_iter().chain(others.map(|(field, value)| (*field, self.value(value)))))
    }
}

fn waits(node: &Node) -> bool {
    !matches!(node.action, Action::Set | Action::Fail(_) | Action::Human(_))
}
