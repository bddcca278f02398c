use superstep_workflow::map;
use utoipa_axum::routes;

use crate::Routes;
use crate::auth::Auth;
use crate::json::{Json, Object};

/// The release of LangChain's server whose API this is. Clients compare it to decide what they may ask for.
const API_VERSION: &str = "0.16.7";

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(ok)).routes(routes!(info))
}

/// Answers once the server is ready.
#[utoipa::path(get, path = "/ok", security(()), responses((status = 200, body = Object)))]
async fn ok() -> Json<Object> {
    Json(map! { "ok" => true })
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
