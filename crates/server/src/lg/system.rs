use axum::extract::State;
use serde::Deserialize;
use superstep_workflow::map;
use utoipa_axum::routes;

use crate::auth::Auth;
use crate::error::Result;
use crate::json::{Flag, Json, Object, Query};
use crate::{App, Routes};

/// The release of LangChain's server whose API this is. Clients compare it to decide what they may ask for.
const API_VERSION: &str = "0.16.7";

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(ok)).routes(routes!(info))
}

#[derive(Deserialize)]
struct Checks {
    #[serde(default)]
    check_db: Flag,
}

/// Answers once the server is ready; with `check_db`, only if the database does.
#[utoipa::path(get, path = "/ok", security(()), params(("check_db" = Option<bool>, Query)), responses((status = 200, body = Object)))]
async fn ok(State(app): State<App>, Query(checks): Query<Checks>) -> Result<Json<Object>> {
    if checks.check_db.0 {
        superstep_store::settings::get(&app.database, "").await?;
    }
    Ok(Json(map! { "ok" => true }))
}

/// The versions and capabilities of the server.
#[utoipa::path(get, path = "/info", responses((status = 200, body = Object)))]
async fn info(_: Auth) -> Json<Object> {
    Json(map! {
        "version" => API_VERSION,
        "superstep_version" => env!("CARGO_PKG_VERSION"),
        "flags" => map! { "assistants" => true, "crons" => true, "langsmith" => false, "strict_resume" => true },
        "host" => map! { "kind" => "self-hosted" },
    })
}
