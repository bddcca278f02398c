//! A workflow as a LangGraph project.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use superstep_export::Project;
use superstep_runtime::{Caller, Error, Right};
use superstep_workflow::Program;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::workflows::WorkflowSource;
use crate::auth::Auth;
use crate::error::Result;
use crate::json::{Json, Path};
use crate::{App, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_files)).routes(routes!(export_archive))
}

#[derive(Serialize, ToSchema)]
struct ExportedProject {
    files: Vec<ExportedFile>,
    /// The path of the workflow's own graph.
    graph_file: String,
    nodes: Vec<NodeLines>,
}

#[derive(Serialize, ToSchema)]
struct ExportedFile {
    path: String,
    content: String,
}

/// Where a node is in `graph_file`, counted from 1.
#[derive(Serialize, ToSchema)]
struct NodeLines {
    node: String,
    first_line: usize,
    last_line: usize,
}

/// The files of the LangGraph project for a text of the workflow.
#[utoipa::path(post, path = "/workflows/{id}/export", request_body = WorkflowSource, params(("id" = String, Path)), responses((status = 200, body = ExportedProject)))]
async fn export_files(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(request): Json<WorkflowSource>,
) -> Result<Json<ExportedProject>> {
    let program = app.link_draft(&caller, &id, Right::View, &request.source).await?;
    let mut project = export(&caller, program).await?;
    let graph = project.graphs.remove(&*id).expect("a project has its own workflow");
    let files = project.files.into_iter().map(|(path, content)| ExportedFile { path, content }).collect();
    let nodes = graph.nodes.iter().map(|(node, lines)| NodeLines {
        node: node.to_string(),
        first_line: *lines.start(),
        last_line: *lines.end(),
    });
    Ok(Json(ExportedProject { files, nodes: nodes.collect(), graph_file: graph.path }))
}

/// The LangGraph project for the saved workflow, as a zip archive.
#[utoipa::path(get, path = "/workflows/{id}/export.zip", params(("id" = String, Path)), responses((status = 200, content_type = "application/zip")))]
async fn export_archive(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    let program = app.workflow(&caller, &id, Right::View).await?.program()?;
    let archive = export(&caller, program).await?.to_zip(&id).map_err(Error::internal)?;
    let attachment = format!("attachment; filename=\"{id}.zip\"");
    Ok(([(header::CONTENT_TYPE, "application/zip".to_owned()), (header::CONTENT_DISPOSITION, attachment)], archive))
}

/// A project holds its sub-workflows too, so the caller must be able to read each.
async fn export(caller: &Caller, program: Arc<Program>) -> Result<Project> {
    if program.versions.keys().any(|id| caller.access(id).is_none()) {
        return Err(Error::denied("the export would hold a sub-workflow that is not shared with you").into());
    }
    Ok(tokio::task::spawn_blocking(|| Project::new(&[program])).await.map_err(Error::internal)?)
}
