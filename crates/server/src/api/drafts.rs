//! Trying a text that is not saved.

use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::shapes::{items, words};
use super::workflows::WorkflowSource;
use crate::auth::Auth;
use crate::error::Result;
use crate::json::{Json, Path};
use crate::{App, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(validate)).routes(routes!(create)).routes(routes!(test))
}

words!(Severity = ["error", "warning"]);

#[derive(Serialize, ToSchema)]
struct Diagnostic {
    line: u64,
    column: u64,
    #[schema(value_type = Severity)]
    severity: superstep_workflow::Severity,
    message: String,
    /// A JSON Pointer to the part of the document at fault.
    path: String,
}

#[derive(Serialize, ToSchema)]
struct Validation {
    diagnostics: Vec<Diagnostic>,
}

/// Every error and warning of a text. It may call the workflows that the caller may run.
#[utoipa::path(post, path = "/validate", request_body = WorkflowSource, responses((status = 200, body = Validation)))]
async fn validate(
    State(app): State<App>,
    Auth(caller): Auth,
    Json(text): Json<WorkflowSource>,
) -> Result<Json<Validation>> {
    let shown = |superstep_workflow::Diagnostic { line, column, severity, message, path }| Diagnostic {
        line,
        column,
        severity,
        message,
        path,
    };
    Ok(Json(Validation { diagnostics: app.validate(&caller, &text.source).await?.into_iter().map(shown).collect() }))
}

#[derive(Serialize, ToSchema)]
struct Draft {
    /// Runs the draft at `/api/lg`, for the workflow's editors.
    assistant_id: String,
    version: i64,
}

/// Makes a text runnable without saving it. The same text gives the same draft.
#[utoipa::path(post, path = "/workflows/{id}/drafts", request_body = WorkflowSource, responses((status = 200, body = Draft)))]
async fn create(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(text): Json<WorkflowSource>,
) -> Result<Json<Draft>> {
    let version = app.create_draft(&caller, &id, &text.source).await?;
    Ok(Json(Draft { assistant_id: format!("{id}@{version}"), version }))
}

items!(TestResultList of TestResult);

#[derive(Serialize, ToSchema)]
struct TestResult {
    name: String,
    passed: bool,
    failures: Vec<String>,
    duration_ms: f64,
}

/// Runs the `tests` in a text. They reach nothing outside and store nothing.
#[utoipa::path(post, path = "/workflows/{id}/tests", request_body = WorkflowSource, responses((status = 200, body = TestResultList)))]
async fn test(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(text): Json<WorkflowSource>,
) -> Result<Json<TestResultList>> {
    Ok(TestResultList::of(app.test_draft(&caller, &id, &text.source).await?.into_iter().map(|result| TestResult {
        name: result.name.to_string(),
        passed: result.failures.is_empty(),
        failures: result.failures,
        duration_ms: result.duration.as_micros() as f64 / 1000.0,
    })))
}
