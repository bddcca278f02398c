//! The document against the format's JSON Schema.

use std::sync::LazyLock;

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{ValidationError, Validator};
use serde_json::{Value as Json, json};

use super::{Report, unknown};
use crate::diagnostic::Path;
use crate::{Value, json_schema};

/// Reports what does not fit, and puts something harmless in its place, so that the other checks can go on.
pub(super) fn check_and_mend(document: &mut Json, report: &mut Report) {
    static VALIDATOR: LazyLock<Validator> =
        LazyLock::new(|| jsonschema::validator_for(json_schema()).expect("a valid schema"));
    let mut broken = Vec::new();
    VALIDATOR.iter_errors(document).for_each(|error| explain(&error, report, &mut broken));
    broken.iter().for_each(|path| mend(document, &path.keys()));
}

fn path_of(error: &ValidationError) -> Path {
    Path(error.instance_path().to_string())
}

fn explain(error: &ValidationError, report: &mut Report, broken: &mut Vec<Path>) {
    let path = path_of(error);
    let subject = path.keys().pop().map_or("a workflow".into(), |key| match key.parse::<usize>() {
        Ok(_) => "this item".into(),
        Err(_) => format!("`{key}`"),
    });
    let message = match error.kind() {
        Kind::AdditionalProperties { unexpected } => {
            let schema = Path(error.schema_path().to_string()).parent().unwrap_or_default().at("properties");
            let known = json_schema().pointer(&schema.0).and_then(Json::as_object);
            for key in unexpected {
                report.key_error(&path.at(key), unknown("key", key, known.into_iter().flat_map(|known| known.keys())));
            }
            return;
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => match meant(&path, context) {
            Some(errors) => return errors.iter().for_each(|error| explain(error, report, broken)),
            None => {
                let types = json_schema()["$defs"]["Node"]["oneOf"].as_array().into_iter().flatten();
                let types = types.filter_map(|node| node["properties"]["type"]["const"].as_str());
                report.error(&path.at("type"), unknown("node type", &text(&error.instance()["type"]), types));
                return broken.push(path);
            }
        },
        Kind::Required { property } => format!("{subject} needs the key `{}`", text(property)),
        Kind::Enum { options } => {
            let options: Vec<_> = options.as_array().into_iter().flatten().map(text).collect();
            format!("{subject} must be one of {}, not `{}`", options.join(", "), text(error.instance()))
        }
        Kind::Type { kind } => {
            let expected: Vec<_> = match kind {
                TypeKind::Single(one) => vec![one.to_string()],
                TypeKind::Multiple(some) => {
                    some.iter().map(|one| one.to_string()).filter(|one| one != "null").collect()
                }
            };
            let found = Value::from(error.instance().clone().into_owned()).kind();
            format!("{subject} must be of type {}, not {found}", expected.join(" or "))
        }
        _ => format!("{subject}: {error}"),
    };
    report.error(&path, message);
    broken.push(path);
}

/// The errors of the alternative that the writer most likely meant. None if a node's `type` fits no alternative.
fn meant<'a, 'e>(path: &Path, alternatives: &'a [Vec<ValidationError<'e>>]) -> Option<&'a [ValidationError<'e>]> {
    let wrong_tag = |error: &ValidationError| matches!(error.kind(), Kind::Constant { .. });
    let distance = |error: &ValidationError| match error.kind() {
        _ if path_of(error) != *path => 0,
        Kind::Type { .. } => 1000,
        Kind::AdditionalProperties { unexpected } => unexpected.len(),
        _ => 1,
    };
    let candidates = alternatives.iter().filter(|errors| !errors.iter().any(wrong_tag));
    candidates.min_by_key(|errors| errors.iter().map(distance).sum::<usize>()).map(Vec::as_slice)
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn mend(document: &mut Json, keys: &[String]) {
    let (path, harmless) = match keys {
        [section, name, ..] if section == "nodes" => (Path::of(section).at(name), json!({"type": "set"})),
        [section, name, ..] if section == "state" || section == "context" => {
            (Path::of(section).at(name), json!({"type": "any"}))
        }
        [section, index, ..] if section == "edges" => {
            (Path::of(section).at(index), json!({"from": crate::START, "to": crate::END}))
        }
        [section, ..] if !["id", "state", "nodes", "edges"].contains(&section.as_str()) => {
            document.as_object_mut().map(|document| document.shift_remove(section));
            return;
        }
        _ => return,
    };
    if let Some(part) = document.pointer_mut(&path.0) {
        *part = harmless;
    }
}
