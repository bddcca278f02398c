//! The nodes that call a model.

use superstep_workflow::format::{Agent, Llm, Node, Tool};

use super::{Writer, calls::timeout};
use crate::environment::Kind;
use crate::python::Py;

impl Writer<'_> {
    pub(super) fn llm(&mut self, node: &Node, llm: &Llm) -> Py {
        let model = self.model(node, llm).named("timeout", timeout(node));
        self.module.statement("model = ", &model);
        self.with_conversation(Py::call("model.ask"), llm)
    }

    pub(super) fn agent(&mut self, node: &Node, agent: &Agent) -> Py {
        let outside = std::mem::replace(&mut self.in_tool, true);
        let tools = agent.tools.iter().fold(Py::list([]), |tools, tool| {
            let approval = tool.approval().map(|_| Py::code("True"));
            let label = if let Tool::Mcp(_) = tool { "*" } else { "" };
            tools.labelled(label, self.tool(tool).named("approval", approval))
        });
        self.in_tool = outside;
        let model = self.model(node, &agent.llm);
        self.module.statement("model = ", &model);
        self.module.statement("tools = ", &tools);
        let call = self.helper("agents", "run_agent").arg(Py::code("model"));
        self.with_conversation(call, &agent.llm)
            .named("tools", Py::code("tools"))
            .named("max_turns", agent.max_turns.map(Py::code))
    }

    fn model(&mut self, node: &Node, llm: &Llm) -> Py {
        let (connection, name) = llm.provider_and_name().unwrap_or_default();
        (self.helper("models", "Model").args([self.connection(Kind::Model, connection), Py::text(name)]))
            .named("system", self.optional(&llm.system))
            .named("schema", llm.schema.clone().map(|schema| Py::value(&schema.into())))
            .named("temperature", self.optional(&llm.temperature))
            .named("max_tokens", self.optional(&llm.max_tokens))
            .named("retry", self.retry(node))
    }

    fn with_conversation(&mut self, call: Py, llm: &Llm) -> Py {
        let history = llm.history.as_ref().map(|field| {
            self.variable("state");
            Py::call("state.get").args([Py::text(field), Py::list([])])
        });
        call.named("history", history).named("prompt", self.optional(&llm.prompt))
    }

    fn tool(&mut self, tool: &Tool) -> Py {
        match tool {
            Tool::Node(tool) => {
                let function = Py::code(self.tool_function(tool));
                let parameters = (!tool.parameters.is_empty()).then(|| tool.parameters.complete_json_schema().into());
                (self.helper("tools", "Tool").args([Py::text(&tool.name), function]))
                    .named("description", tool.description.as_deref().map(Py::text))
                    .named("parameters", parameters.as_ref().map(Py::value))
            }
            Tool::Mcp(server) => {
                let only = server.only.as_ref().map(|names| Py::list(names.iter().map(|name| Py::text(name))));
                self.helper("mcp", "mcp_tools")
                    .arg(self.connection(Kind::Mcp, &server.mcp))
                    .named("only", only)
                    .awaited()
            }
        }
    }
}
