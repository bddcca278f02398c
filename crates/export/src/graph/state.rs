//! The schemas of a graph: its state, input, output and context.

use std::collections::HashSet;

use superstep_workflow::format::{Field, FieldType, Reducer};
use superstep_workflow::{Text, Value};

use super::Writer;
use crate::python::{Py, is_identifier};

impl<'a> Writer<'a> {
    /// Writes the schemas, and gives the call that makes the graph's builder.
    pub(super) fn schemas(&mut self) -> Py {
        let (program, workflow) = (self.program, self.workflow);
        let state = workflow.state.iter().map(|(name, field)| (name, self.state_field(field))).collect();
        let mut builder =
            Py::call(self.module.import("langgraph.graph", "StateGraph")).arg(self.typed_dict("State", state));
        let inputs: Vec<_> = workflow.state.iter().filter(|(name, _)| program.is_input(name)).collect();
        let outputs: Vec<_> = workflow.state.iter().filter(|(name, _)| workflow.is_output(name)).collect();
        let parts = [("input_schema", "Input", inputs), ("output_schema", "Output", outputs)];
        for (parameter, class, fields) in parts.into_iter().filter(|(.., fields)| fields.len() < workflow.state.len()) {
            let fields = fields.into_iter().map(|(name, field)| (name, self.annotation(field, None, None))).collect();
            builder = builder.named(parameter, self.typed_dict(class, fields));
        }
        let fields = self.context_fields();
        if !fields.is_empty() {
            builder = builder.named("context_schema", self.typed_dict("Context", fields));
        }
        builder
    }

    /// A server drops the context that a graph does not declare, so those of sub-workflows are here too, without
    /// their defaults.
    fn context_fields(&mut self) -> Vec<(&'a Text, Py)> {
        let (own, members, mut seen) = (&self.workflow.context, self.members, HashSet::new());
        let below = self.program.versions.keys().flat_map(|id| members[id].program.workflow.context.iter());
        let fields = own.iter().chain(below).filter(|(name, _)| seen.insert(*name));
        fields
            .map(|(name, field)| (name, self.annotation(field, own.get(name).and(field.default.as_ref()), None)))
            .collect()
    }

    fn typed_dict(&mut self, class: &str, fields: Vec<(&Text, Py)>) -> Py {
        let base = self.module.import("typing_extensions", "TypedDict");
        self.module.gap();
        if !fields.is_empty() && fields.iter().all(|(name, _)| is_identifier(name)) {
            self.module.begin("class ", &Py::call(class).arg(Py::code(base)).named("total", Py::code("False")), "");
            fields.iter().for_each(|(name, annotation)| self.module.statement(&format!("{name}: "), annotation));
            self.module.end();
        } else {
            let call = Py::call(base).args([Py::text(class), Py::dict(fields)]).named("total", Py::code("False"));
            self.module.statement(&format!("{class} = "), &call);
        }
        Py::code(class)
    }

    fn state_field(&mut self, field: &Field) -> Py {
        let reducer = match field.reducer() {
            Reducer::Replace => None,
            Reducer::Messages => Some(Py::code(self.module.import("langgraph.graph", "add_messages"))),
            own => Some(Py::code(self.module.import("helpers.state", &Value::of(own).to_text()))),
        };
        // LangGraph starts from what the type's constructor gives, which is 0.0 for `float` and nothing for `Any`.
        let unlike = field.reducer().empty().filter(|_| matches!(field.kind, FieldType::Number | FieldType::Any));
        let channel = match field.default.clone().or(unlike) {
            None => reducer,
            Some(start) => Some(self.helper("state", "starts_at").arg(Py::value(&start)).args(reducer)),
        };
        self.annotation(field, None, channel)
    }

    fn annotation(&mut self, field: &Field, default: Option<&Value>, channel: Option<Py>) -> Py {
        let kind = Py::code(match field.kind {
            FieldType::String => "str".into(),
            FieldType::Integer => "int".into(),
            FieldType::Number => "float".into(),
            FieldType::Boolean => "bool".into(),
            FieldType::Array => "list".into(),
            FieldType::Object => "dict".into(),
            FieldType::Any => self.module.import("typing", "Any").into(),
            FieldType::Messages => format!("list[{}]", self.module.import("langchain_core.messages", "AnyMessage")),
        });
        let described = (default.is_some() || field.description.is_some()).then(|| {
            let call = Py::call(self.module.import("pydantic", "Field")).named("default", default.map(Py::value));
            call.named("description", field.description.as_deref().map(Py::text))
        });
        if described.is_none() && channel.is_none() {
            return kind;
        }
        Py::subscript(self.module.import("typing", "Annotated"), [kind].into_iter().chain(described).chain(channel))
    }
}
