//! What each type of node calls to get its result.

use superstep_workflow::Value;
use superstep_workflow::format::{Action, Code, Http, Human, Node, Store, StoreOp, Subworkflow};

use super::nodes::Work;
use super::{CARRIED, Writer};
use crate::environment::Kind;
use crate::python::Py;

impl Writer<'_> {
    /// It may first write what the call refers to.
    pub(super) fn work(&mut self, node: &Node) -> Work {
        let timeout = timeout(node);
        let call = match &node.action {
            Action::Set => return Work::Nothing,
            Action::Fail(fail) => {
                return Work::Raise(self.helper("errors", "WorkflowError").arg(self.text(&fail.message)));
            }
            Action::Human(human) => return Work::Call(self.human(human)),
            Action::Llm(llm) => return Work::Call(self.llm(node, llm).awaited()),
            Action::Agent(agent) => return Work::Call(self.agent(node, agent).named("timeout", timeout).awaited()),
            Action::Wait(wait) => {
                let wait = self.helper("attempts", "wait").arg(self.value(&wait.seconds));
                return Work::Call(wait.named("timeout", timeout).awaited());
            }
            Action::Http(http) => self.http(http),
            Action::Code(code) => self.code(code),
            Action::Workflow(call) => self.subworkflow(call),
            Action::Store(store) => self.store(store),
            Action::Mcp(mcp) => {
                let call = self
                    .helper("mcp", "call_mcp")
                    .args([self.connection(Kind::Mcp, &mcp.connection), Py::text(&mcp.tool)]);
                call.args(self.optional(&mcp.arguments))
            }
            Action::Email(email) => {
                (self.helper("mail", "send_mail").arg(self.connection(Kind::Mail, &email.connection)))
                    .named("to", self.value(&email.to))
                    .named("subject", self.value(&email.subject))
                    .named("body", self.value(&email.body))
            }
        };
        Work::Call(call.named("retry", self.retry(node)).named("timeout", timeout).awaited())
    }

    pub(super) fn retry(&mut self, node: &Node) -> Option<Py> {
        let retry = node.retry?;
        let policy = Py::call(self.module.import("langgraph.types", "RetryPolicy"));
        Some(
            policy
                .named("max_attempts", retry.attempts.map(Py::code))
                .named("initial_interval", retry.backoff_seconds.map(Py::code)),
        )
    }

    fn human(&mut self, human: &Human) -> Py {
        let entries = [
            ("node", Some(Py::text(self.node))),
            ("question", Some(self.text(&human.question))),
            ("details", self.optional(&human.details)),
            ("choices", self.optional(&human.choices)),
            ("form", human.form.as_ref().map(|form| Py::value(&Value::of(form)))),
        ];
        let question = Py::dict(entries.into_iter().filter_map(|(key, value)| Some((key, value?))));
        let ask = match human.form {
            Some(_) => self.helper("human", "fill_in"),
            None => Py::call(self.module.import("langgraph.types", "interrupt")),
        };
        self.helper("human", "answered").arg(ask.arg(question))
    }

    fn http(&mut self, http: &Http) -> Py {
        let call = self.helper("http", "request").args([Py::value(&Value::of(http.method)), self.url(&http.url)]);
        let call = call.named("connection", http.connection.as_ref().map(|name| self.connection(Kind::Http, name)));
        let parts = [
            ("query", &http.query),
            ("headers", &http.headers),
            ("json", &http.json),
            ("form", &http.form),
            ("body", &http.body),
        ];
        parts.into_iter().fold(call, |call, (part, template)| {
            call.named(part, template.as_ref().map(|template| self.without_secrets(part, template)))
        })
    }

    fn code(&mut self, code: &Code) -> Py {
        let file = format!("{}/{}.py", self.member.module, self.code_names.fresh(self.node, "code"));
        self.code_files.push((format!("graphs/code/{file}"), code.source.to_string()));
        let mut given = self.variable("state");
        let is_sent_to = self.sent_to.contains(self.node);
        if is_sent_to || self.in_tool {
            given = Py::merged([given].into_iter().chain(is_sent_to.then(|| self.variable(CARRIED))));
        }
        if self.in_tool {
            given = given.entry("args", Py::code("args"));
        }
        self.helper("code", "run_code").args([Py::text(&file), given])
    }

    /// The variable that holds a sub-workflow's graph.
    pub(super) fn subgraph(&mut self, call: &Subworkflow) -> Py {
        let module = &self.members[&call.workflow].module;
        let name = self
            .subgraphs
            .entry(call.workflow.clone())
            .or_insert_with(|| self.names.fresh(&format!("{module} graph"), "sub"));
        self.module.import(&format!("graphs.{module}"), &format!("graph as {name}"));
        Py::code(name)
    }

    fn subworkflow(&mut self, call: &Subworkflow) -> Py {
        let input = match &call.input {
            Some(input) => Py::dict(input.iter().map(|(field, value)| (field, self.value(value)))),
            None if self.in_tool => Py::merged([self.variable("state"), Py::code("args")]),
            None => self.variable("state"),
        };
        self.helper("subgraphs", "run_subgraph").args([self.subgraph(call), input])
    }

    fn store(&mut self, store: &Store) -> Py {
        self.environment.searches_by_meaning |= store.query.is_some();
        let function = match store.op {
            StoreOp::Get => "get_item",
            StoreOp::Put => "put_item",
            StoreOp::Delete => "delete_item",
            StoreOp::Search => "search_items",
        };
        let call = self.helper("store", function).arg(self.value(&store.namespace));
        let settings = [
            ("key", &store.key),
            ("value", &store.value),
            ("query", &store.query),
            ("filter", &store.filter),
            ("limit", &store.limit),
        ];
        settings.into_iter().fold(call, |call, (name, template)| call.named(name, self.optional(template)))
    }
}

pub(super) fn timeout(node: &Node) -> Option<Py> {
    node.timeout_seconds.map(Py::code)
}
