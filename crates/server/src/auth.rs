use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, header, request::Parts};
use superstep_runtime::{Caller, Code, Error};

use crate::App;
use crate::error::{ApiError, Result};

/// A browser cannot put a header on a WebSocket, but it can offer this subprotocol with the token after it.
pub(crate) const KEY_SUBPROTOCOL: &str = "superstep-key.";

/// The caller. A handler without it is public.
pub(crate) struct Auth(pub(crate) Arc<Caller>);

impl FromRequestParts<App> for Auth {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let required = || Error::new(Code::AuthRequired, "send a token in `x-api-key` or as `Authorization: Bearer`");
        Ok(Self(app.authenticate(token(&parts.headers).ok_or_else(required)?).await?))
    }
}

fn token(headers: &HeaderMap) -> Option<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim).filter(|text| !text.is_empty());
    let bearer = || {
        text(header::AUTHORIZATION.as_str())?
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    };
    let offered =
        || text("sec-websocket-protocol")?.split(',').find_map(|name| name.trim().strip_prefix(KEY_SUBPROTOCOL));
    // The SDKs fill `x-api-key` from LANGSMITH_API_KEY unasked, so a header that someone chose comes first.
    text("x-workflow-token").or_else(|| Some(bearer()?.1.trim())).or_else(|| text("x-api-key")).or_else(offered)
}
