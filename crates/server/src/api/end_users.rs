use std::time::Duration;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use superstep_runtime::clock;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::auth::Auth;
use crate::error::Result;
use crate::json::Json;
use crate::{App, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(create))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewEndUserToken {
    /// The backend's own id for its user.
    user: String,
    /// Default: an hour. At most a day.
    expires_in_seconds: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct EndUserToken {
    token: String,
    expires_at: String,
}

/// Makes a short-lived token, fit for a browser, that sees only one end user's threads. It takes a workflow token.
#[utoipa::path(post, path = "/end-user-tokens", request_body = NewEndUserToken, responses((status = 200, body = EndUserToken)))]
async fn create(
    State(app): State<App>,
    Auth(caller): Auth,
    Json(new): Json<NewEndUserToken>,
) -> Result<Json<EndUserToken>> {
    let life = Duration::from_secs(new.expires_in_seconds.unwrap_or(3600).into());
    let issued = app.create_end_user_token(&caller, &new.user, life).await?;
    Ok(Json(EndUserToken { token: issued.secret, expires_at: clock::iso(issued.token.expires_at.unwrap_or_default()) }))
}
