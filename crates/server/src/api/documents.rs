//! The public descriptions of the API and of the workflow format.

use std::sync::LazyLock;

use serde_json::Value;
use utoipa_axum::routes;

use crate::Routes;
use crate::json::Json;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(openapi)).routes(routes!(workflow_schema))
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", security(()), responses((status = 200, body = Object)))]
async fn openapi() -> Json<&'static Value> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(crate::openapi);
    Json(&DOCUMENT)
}

/// The JSON Schema of the workflow format.
#[utoipa::path(get, path = "/workflow.schema.json", security(()), responses((status = 200, body = Object)))]
async fn workflow_schema() -> Json<&'static Value> {
    Json(superstep_workflow::json_schema())
}
