//! The JSON Schema of the format, made from its types.

use std::sync::LazyLock;

use schemars::Schema;
use serde_json::Value as Json;

use crate::Workflow;

pub fn json_schema() -> &'static Json {
    static SCHEMA: LazyLock<Json> = LazyLock::new(|| schemars::schema_for!(Workflow).into());
    &SCHEMA
}

/// Gives each node type all of its keys in one object, which refuses any other. Editors can then complete them.
pub(crate) fn close_each_node_type(node: &mut Schema) {
    let shared = node.remove("properties").unwrap_or_default();
    for node_type in node.get_mut("oneOf").and_then(Json::as_array_mut).into_iter().flatten() {
        for (key, schema) in shared.as_object().into_iter().flatten() {
            node_type["properties"][key] = schema.clone();
        }
        node_type["additionalProperties"] = false.into();
    }
}
