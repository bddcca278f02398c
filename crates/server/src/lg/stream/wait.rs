//! The reply to waiting for a run.

use std::io;

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_LOCATION, CONTENT_TYPE, HeaderName, LOCATION};
use axum::response::{IntoResponse, Response};
use superstep_runtime::Feed;
use superstep_workflow::map;

use super::sse::{failure_of, passes};
use crate::error::ApiError;
use crate::json::{Json, encode};
use crate::lg::shapes::output_of;

/// Sends the headers at once, then a newline every few seconds until the output of the run at `path` is there.
pub(crate) fn output(mut feed: Feed, path: String) -> Response {
    let locations = [(LOCATION, format!("{path}/join")), (CONTENT_LOCATION, path)];
    if let Some(last) = feed.ending_if_known() {
        return (locations, Json(output_of(&last))).into_response();
    }
    let chunks = futures::stream::unfold(Some(Box::new(feed)), async |feed| {
        let mut feed = feed?;
        Some(match feed.ending().await.map_err(ApiError) {
            Ok(None) => (Ok(Bytes::from_static(b"\n")), Some(feed)),
            Ok(Some(last)) => (Ok(encode(&output_of(&last))), None),
            Err(error) if passes(&error) => (Err(io::Error::other(error.0)), None),
            Err(error) => (Ok(encode(&map! { "__error__" => failure_of(error) })), None),
        })
    });
    let headers = [(CONTENT_TYPE, "application/json"), (HeaderName::from_static("x-accel-buffering"), "no")];
    (locations, headers, Body::from_stream(chunks)).into_response()
}
