//! The one mapping from errors to HTTP.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use superstep_runtime::{Code, Error};
use superstep_workflow::Value;
use utoipa::ToSchema;

use crate::json::Json;

pub(crate) type Result<T, E = ApiError> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct ApiError(pub(crate) Error);

#[derive(Serialize, ToSchema)]
pub(crate) struct ErrorEnvelope {
    error: ErrorBody,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ErrorBody {
    #[schema(value_type = String)]
    pub(crate) code: Code,
    pub(crate) message: String,
    details: Value,
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl ApiError {
    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self(Error::invalid(message))
    }

    pub(crate) fn status(&self) -> StatusCode {
        use Code::*;
        match self.0.code {
            InvalidUpdate => StatusCode::BAD_REQUEST,
            AuthInvalidCredentials | AuthRequired | AuthTokenInvalid => StatusCode::UNAUTHORIZED,
            CrossSiteRequest | PermissionDenied | WrongPassword => StatusCode::FORBIDDEN,
            AssistantNotFound | CheckpointNotFound | CronNotFound | NotFound | RunNotFound => StatusCode::NOT_FOUND,
            ThreadNotFound | TokenNotFound | UserNotFound | VersionNotFound | WorkflowNotFound => StatusCode::NOT_FOUND,
            ConnectionNotFound => StatusCode::NOT_FOUND,
            EmbeddingFailed => StatusCode::BAD_GATEWAY,
            ApprovalLinkInvalid => StatusCode::GONE,
            ApprovalNotFound | DeliveryNotFound => StatusCode::NOT_FOUND,
            ApprovalAlreadyDecided => StatusCode::CONFLICT,
            MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            AssistantExists | RunNotFinished | ThreadBusy | ThreadExists => StatusCode::CONFLICT,
            ThreadWorkflowMismatch | UserExists | VersionConflict => StatusCode::CONFLICT,
            LastAdmin | WorkflowExists | WorkflowInUse => StatusCode::CONFLICT,
            LinkInvalid => StatusCode::GONE,
            PayloadTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ValidationError | WorkflowInvalid => StatusCode::UNPROCESSABLE_ENTITY,
            RateLimited | StreamTooSlow => StatusCode::TOO_MANY_REQUESTS,
            InternalError => StatusCode::INTERNAL_SERVER_ERROR,
            DatabaseUnavailable | ServerStopping => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// What a client may be told. The causes of the server's own faults go to the log instead.
    pub(crate) fn into_body(self) -> ErrorBody {
        let Error { code, message, details } = self.0;
        let shown = match code {
            Code::InternalError => "the server failed; its log says why",
            Code::DatabaseUnavailable => "the database is unavailable; try again shortly",
            _ => return ErrorBody { code, message, details },
        };
        tracing::error!("{message}");
        ErrorBody { code, message: shown.into(), details }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (status, wait) = (self.status(), self.0.details["retry_after_seconds"].as_i64().unwrap_or(1));
        let mut response = (status, Json(ErrorEnvelope { error: self.into_body() })).into_response();
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(wait));
        }
        response
    }
}
