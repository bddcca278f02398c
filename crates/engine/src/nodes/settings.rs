//! Settings rendered into the types that their nodes need.

use superstep_workflow::template::{Scope, Template};
use superstep_workflow::{Failure, Map, Text, Value};

pub(super) fn invalid(message: String) -> Failure {
    Failure::new("TemplateError", message)
}

fn wrong(name: &str, expected: &str, found: &Value) -> Failure {
    invalid(format!("`{name}` must be {expected}, not {}", found.kind()))
}

/// Null if the setting is left out.
pub(super) fn optional(template: &Option<Template>, scope: &Scope) -> Result<Value, Failure> {
    Ok(template.as_ref().map(|template| template.render(scope)).transpose()?.unwrap_or_default())
}

pub(super) fn optional_text(template: &Option<Template>, scope: &Scope) -> Result<Option<Text>, Failure> {
    Ok(Some(optional(template, scope)?.to_text()).filter(|text| !text.is_empty()))
}

pub(super) fn number(name: &str, template: &Template, scope: &Scope) -> Result<f64, Failure> {
    let value = template.render(scope)?;
    value.as_f64().ok_or_else(|| wrong(name, "a number", &value))
}

pub(super) fn optional_number(name: &str, template: &Option<Template>, scope: &Scope) -> Result<Option<f64>, Failure> {
    match optional(template, scope)? {
        Value::Null => Ok(None),
        value => value.as_f64().map(Some).ok_or_else(|| wrong(name, "a number", &value)),
    }
}

pub(super) fn optional_count(name: &str, template: &Option<Template>, scope: &Scope) -> Result<Option<u32>, Failure> {
    match optional_number(name, template, scope)? {
        Some(count) if count < 1.0 || count.fract() != 0.0 => {
            Err(invalid(format!("`{name}` must be a whole number from 1, not {count}")))
        }
        count => Ok(count.map(|count| count as u32)),
    }
}

/// Empty if the setting is left out or null.
pub(super) fn object(name: &str, template: &Option<Template>, scope: &Scope) -> Result<Map, Failure> {
    match optional(template, scope)? {
        Value::Null => Ok(Map::default()),
        Value::Map(object) => Ok(object),
        other => Err(wrong(name, "an object", &other)),
    }
}

/// One text or a list of them.
pub(super) fn texts(template: &Template, scope: &Scope) -> Result<Vec<Text>, Failure> {
    Ok(match template.render(scope)? {
        Value::List(items) => items.iter().map(Value::to_text).collect(),
        one => vec![one.to_text()],
    })
}
