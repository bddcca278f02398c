//! Routers, and the lines that put the graph together.

use std::collections::HashSet;

use superstep_workflow::format::{Edge, EdgeKind};
use superstep_workflow::{END, START, Text};

use super::Writer;
use super::templates::{CARRIED, CARRIED_NAMES, variables_in};
use crate::python::Py;

impl<'a> Writer<'a> {
    /// `functions` are those of the nodes, in their order.
    pub(super) fn graph(&mut self, builder: &Py, functions: &[String]) {
        let workflow = self.workflow;
        let sources = [START].into_iter().chain(workflow.nodes.keys().map(|name| &**name));
        let routers: Vec<_> = sources.filter_map(|source| Some((source, self.router(source)?))).collect();
        self.module.gap();
        self.module.statement("builder = ", builder);
        for (name, function) in workflow.nodes.keys().zip(functions) {
            self.module.statement("", &Py::call("builder.add_node").args([Py::text(name), Py::code(function)]));
        }
        for edge in &workflow.edges {
            self.plain_edge(edge);
        }
        for (source, router) in routers {
            let mut targets: Vec<&Text> = self.routed(source).map(|edge| &edge.to).collect();
            let mut seen = HashSet::new();
            targets.retain(|target| seen.insert(*target));
            let targets = Py::list(targets.into_iter().map(|target| self.name(target)));
            let call = Py::call("builder.add_conditional_edges").args([self.name(source), Py::code(router), targets]);
            self.module.statement("", &call);
        }
        self.module.statement("graph = ", &Py::call("builder.compile").named("name", Py::text(&workflow.id)));
        for name in workflow.nodes.keys() {
            if self.catches(name) && self.edges(name).any(|edge| edge.sources().len() > 1) {
                let call = self.helper("edges", "skip_joins_on_failure").args([Py::code("graph"), Py::text(name)]);
                self.module.statement("", &call);
            }
        }
    }

    /// Nothing catches a failure of `__start__`.
    pub(super) fn catches(&self, node: &str) -> bool {
        node != START && self.edges(node).any(|edge| edge.on_error)
    }

    pub(super) fn router_reads_carried(&self, node: &str) -> bool {
        let mut expressions = self.edges(node).filter_map(|edge| edge.when.as_ref().or(edge.each.as_ref()));
        expressions.any(|expression| variables_in(expression.source()).iter().any(|name| CARRIED_NAMES.contains(name)))
    }

    fn edges(&self, node: &str) -> std::vec::IntoIter<&'a Edge> {
        Vec::from_iter(self.program.edges_from(node).map(|(_, edge)| edge)).into_iter()
    }

    /// The edges of a node that its router decides on.
    fn routed(&self, node: &str) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let catches = self.catches(node);
        self.edges(node).filter(move |edge| match edge.kind() {
            EdgeKind::Always | EdgeKind::OnError => catches,
            kind => !matches!(kind, EdgeKind::Join),
        })
    }

    fn name(&mut self, node: &str) -> Py {
        match node {
            START => Py::code(self.module.import("langgraph.graph", "START")),
            END => Py::code(self.module.import("langgraph.graph", "END")),
            _ => Py::text(node),
        }
    }

    fn plain_edge(&mut self, edge: &Edge) {
        let call = match (edge.kind(), edge.sources()) {
            (EdgeKind::Always, [source]) if !self.catches(source) => {
                Py::call("builder.add_edge").args([self.name(source), self.name(&edge.to)])
            }
            (EdgeKind::Join, sources) => {
                let names: Vec<_> = sources.iter().map(|source| self.name(source)).collect();
                if sources.iter().any(|source| **source == *START) {
                    // `add_edge` refuses START in a join, though LangGraph runs such a join well.
                    let join = Py::call("").args([Py::call("").args(names), self.name(&edge.to)]);
                    Py::call("builder.waiting_edges.add").arg(join)
                } else {
                    Py::call("builder.add_edge").args([Py::list(names), self.name(&edge.to)])
                }
            }
            // LangGraph wants an edge from START, and this is one that never fires.
            (EdgeKind::OnError, [source]) if **source == *START => {
                Py::call("builder.add_edge").args([self.name(START), self.name(END)])
            }
            _ => return,
        };
        self.module.statement("", &call);
    }

    /// Writes the router of `source` if it needs one, and gives its name.
    fn router(&mut self, source: &str) -> Option<String> {
        let edges: Vec<_> = self.routed(source).collect();
        edges.first()?;
        let function = self.names.fresh(&format!("after {source}"), "router");
        let unpacks = self.catches(source) || self.router_reads_carried(source);
        let parameter = if unpacks { "state: dict" } else { "state: State" };
        self.module.define(&Py::call(&function).arg(Py::code(parameter)), false, " -> list");
        if unpacks {
            let unpack = self.helper("edges", "unpack").arg(Py::code("state"));
            self.module.statement(&format!("state, {CARRIED} = "), &unpack);
        }
        let body = self.module.position();
        self.used.clear();
        if self.catches(source) {
            self.route_failure(&edges);
        }
        self.route_success(&edges);
        self.define_variables(body);
        self.module.end();
        Some(function)
    }

    fn route_failure(&mut self, edges: &[&Edge]) {
        let handlers = edges.iter().filter(|edge| edge.on_error && *edge.to != *END);
        let sends: Vec<_> = handlers.map(|edge| self.send(edge, &[("error", "carried[\"failure\"]")])).collect();
        self.module.begin("if ", &Py::code("\"failure\" in carried"), "");
        self.module.statement("return ", &Py::list(sends));
        self.module.end();
    }

    fn route_success(&mut self, edges: &[&Edge]) {
        let mut targets_of = |wanted: fn(EdgeKind) -> bool| -> Vec<Py> {
            edges.iter().filter(|edge| wanted(edge.kind())).map(|edge| self.name(&edge.to)).collect()
        };
        let otherwise = targets_of(|kind| matches!(kind, EdgeKind::Otherwise));
        let always = targets_of(|kind| matches!(kind, EdgeKind::Always));
        if edges.iter().all(|edge| edge.when.is_none() && edge.each.is_none()) {
            return self.module.statement("return ", &Py::list(always.into_iter().chain(otherwise)));
        }
        self.module.line("targets = []");
        for (edge, condition) in edges.iter().filter_map(|edge| Some((edge, edge.when.as_ref()?))) {
            let (holds, target) = (self.expression("holds", condition), self.name(&edge.to));
            self.append_in("if ", &holds, target);
        }
        if !otherwise.is_empty() {
            self.module.begin("if ", &Py::code("not targets"), "");
            self.module.statement("targets = ", &Py::list(otherwise));
            self.module.end();
        }
        for (edge, list) in edges.iter().filter_map(|edge| Some((edge, edge.each.as_ref()?))) {
            let elements = Py::call("enumerate").arg(self.expression("elements", list));
            let send = self.send(edge, &[("item", "item"), ("index", "index")]);
            self.append_in("for index, item in ", &elements, send);
        }
        let all =
            if always.is_empty() { Py::code("targets") } else { Py::list(always).labelled("*", Py::code("targets")) };
        self.module.statement("return ", &all);
    }

    fn append_in(&mut self, keyword: &str, head: &Py, target: Py) {
        self.module.begin(keyword, head, "");
        self.module.statement("", &Py::call("targets.append").arg(target));
        self.module.end();
    }

    fn send(&mut self, edge: &Edge, carried: &[(&str, &str)]) -> Py {
        let carry =
            carried.iter().fold(self.helper("edges", "carry"), |call, (name, code)| call.named(name, Py::code(code)));
        Py::call(self.module.import("langgraph.types", "Send")).args([Py::text(&edge.to), carry])
    }
}
