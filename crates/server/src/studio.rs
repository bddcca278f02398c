//! The studio's files, embedded in a release build and read from `web/dist` by a debug build.

use std::borrow::Cow;

use axum::body::Bytes;
use axum::http::header::{self, HeaderMap};
use axum::http::{HeaderValue, Method, Uri};
use axum::response::{IntoResponse, Response};
use rust_embed::{Embed, EmbeddedFile};
use superstep_runtime::{Code, Error};

use crate::error::Result;

/// CodeMirror injects styles.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
/// The build leaves compressed copies with these endings beside an asset. The smallest comes first.
const ENCODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];

#[derive(Embed)]
#[folder = "$STUDIO_FILES"]
#[allow_missing = true]
struct Files;

/// Answers whatever no route does. Outside `/api` and `/assets`, a path that is no file is a page of the studio.
pub(crate) async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    let (is_api, is_asset) = (path.split('/').next() == Some("api"), path.starts_with("assets/"));
    let unknown = || Error::missing(Code::NotFound, "route", uri.path());
    if is_api || ![Method::GET, Method::HEAD].contains(&method) {
        return Err(unknown().into());
    }
    let not_built = || Error::new(Code::NotFound, "the studio is not built; run `npm ci && npm run build` in web/");
    let file = match Files::get(path) {
        Some(file) => file,
        None if is_asset => return Err(unknown().into()),
        None => Files::get("index.html").ok_or_else(not_built)?,
    };
    let fixed = [
        // An asset's name holds a hash of it.
        (header::CACHE_CONTROL, if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" }),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::VARY, "accept-encoding"),
    ];
    let kind = [(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())];
    let mut accepted = ENCODINGS.iter().filter(|(name, _)| accepts(&headers, name));
    let compressed = accepted.find_map(|(name, ending)| Some((*name, Files::get(&format!("{path}.{ending}"))?)));
    let encoding = compressed.as_ref().map(|(name, _)| [(header::CONTENT_ENCODING, HeaderValue::from_static(name))]);
    Ok((fixed, kind, encoding, bytes(compressed.map_or(file, |(_, file)| file))).into_response())
}

fn bytes(file: EmbeddedFile) -> Bytes {
    match file.data {
        Cow::Borrowed(data) => data.into(),
        Cow::Owned(data) => data.into(),
    }
}

fn accepts(headers: &HeaderMap, encoding: &str) -> bool {
    crate::auth::text(headers, "accept-encoding").unwrap_or_default().split(',').any(|choice| {
        let (name, weight) = choice.split_once(';').unwrap_or((choice, ""));
        name.trim() == encoding && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
