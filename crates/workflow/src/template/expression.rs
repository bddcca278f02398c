use super::{Scope, Snippet, TemplateError, compiled_from, environment::ENVIRONMENT};
use crate::{Text, Value};

/// A bare Jinja expression.
pub struct Expression {
    source: Text,
    compiled: Result<minijinja::Expression<'static, 'static>, TemplateError>,
}

compiled_from!(Expression, Text, {"type": "string", "description": "A Jinja expression, without braces."});

impl Expression {
    pub fn new(source: Text) -> Self {
        let compiled = ENVIRONMENT.compile_expression_owned(source.to_string());
        Self { compiled: compiled.map_err(|error| TemplateError::new(&error, &source)), source }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn evaluate(&self, scope: &Scope) -> Result<Value, TemplateError> {
        self.evaluate_as(scope, |value| Value::from_jinja(&value))
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool, TemplateError> {
        self.evaluate_as(scope, |value| Ok(value.is_true()))
    }

    fn evaluate_as<T>(
        &self,
        scope: &Scope,
        convert: impl FnOnce(minijinja::Value) -> Result<T, minijinja::Error>,
    ) -> Result<T, TemplateError> {
        let compiled = self.compiled.as_ref().map_err(Clone::clone)?;
        compiled.eval(scope.to_jinja()).and_then(convert).map_err(|error| TemplateError::new(&error, &self.source))
    }

    pub(crate) fn snippet(&self) -> Snippet<'_> {
        Snippet::Expression(&self.source)
    }
}
