//! What comes back from channels, and linking chat accounts.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use superstep_runtime::{Code, Error, clock};
use superstep_workflow::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::approvals::{ApprovalQuestion, NewAnswer};
use crate::auth::Auth;
use crate::error::Result;
use crate::json::{Json, Path};
use crate::{App, Routes};

const SLACK_BYTES: usize = 1 << 20;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(slack))
        .routes(routes!(inspect_link))
        .routes(routes!(answer_by_link))
        .routes(routes!(chats))
        .routes(routes!(new_code, unlink))
}

/// The request URL for a Slack app's interactivity and its slash command. Slack's signature stands in for a token.
#[utoipa::path(post, path = "/channels/{name}/slack", security(()), responses((status = 200)))]
async fn slack(State(app): State<App>, Path(name): Path<String>, headers: HeaderMap, body: Body) -> Result<Response> {
    let too_large = |_| Error::new(Code::PayloadTooLarge, "a request from Slack may have at most 1 MiB");
    let body = axum::body::to_bytes(body, SLACK_BYTES).await.map_err(too_large)?;
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let reply = app.hear_slack(&name, header("x-slack-request-timestamp"), header("x-slack-signature"), &body).await?;
    Ok(reply.map_or(StatusCode::OK.into_response(), |reply| Json(reply).into_response()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ApprovalLink {
    /// What follows the `#` in the link.
    secret: String,
}

/// The question that a link from a mail, a Teams card or a webhook is for. It changes nothing.
#[utoipa::path(post, path = "/approval-links/inspect", security(()), request_body = ApprovalLink, responses((status = 200, body = ApprovalQuestion)))]
async fn inspect_link(State(app): State<App>, Json(link): Json<ApprovalLink>) -> Result<Json<ApprovalQuestion>> {
    Ok(Json((&app.question_of_link(&link.secret).await?).into()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LinkAnswer {
    secret: String,
    answer: Value,
    comment: Option<String>,
}

/// Answers a question as whoever its link was sent to.
#[utoipa::path(post, path = "/approval-links/answer", security(()), request_body = LinkAnswer, responses((status = 200, body = ApprovalQuestion)))]
async fn answer_by_link(State(app): State<App>, Json(given): Json<LinkAnswer>) -> Result<Json<ApprovalQuestion>> {
    let LinkAnswer { secret, answer, comment } = given;
    Ok(Json((&app.answer_by_link(&secret, NewAnswer { answer, comment }.into()).await?).into()))
}

#[derive(Serialize, ToSchema)]
struct ChatAccount {
    connection: String,
    /// `slack` or `telegram`.
    kind: &'static str,
    /// The name of the caller's account there, if one is linked.
    #[schema(required)]
    name: Option<String>,
    #[schema(required)]
    linked_at: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ChatAccountList {
    items: Vec<ChatAccount>,
}

/// Lists the Slack and Telegram connections, with the caller's linked accounts.
#[utoipa::path(get, path = "/chat-accounts", responses((status = 200, body = ChatAccountList)))]
async fn chats(State(app): State<App>, Auth(caller): Auth) -> Result<Json<ChatAccountList>> {
    let items = app.chats(&caller).await?.into_iter().map(|chat| ChatAccount {
        connection: chat.connection.to_string(),
        kind: chat.via.as_str(),
        name: chat.account.as_ref().map(|account| account.name.to_string()),
        linked_at: chat.account.map(|account| clock::iso(account.linked_at)),
    });
    Ok(Json(ChatAccountList { items: items.collect() }))
}

#[derive(Serialize, ToSchema)]
struct ChatCode {
    code: String,
    expires_at: String,
}

/// Makes a code that links the chat account which sends it to the bot. It holds once, for ten minutes.
#[utoipa::path(post, path = "/chat-accounts/{name}", responses((status = 200, body = ChatCode)))]
async fn new_code(State(app): State<App>, Auth(caller): Auth, Path(name): Path<String>) -> Result<Json<ChatCode>> {
    let (code, expires_at) = app.new_link_code(&caller, &name).await?;
    Ok(Json(ChatCode { code, expires_at: clock::iso(expires_at) }))
}

#[utoipa::path(delete, path = "/chat-accounts/{name}", responses((status = 204)))]
async fn unlink(State(app): State<App>, Auth(caller): Auth, Path(name): Path<String>) -> Result<StatusCode> {
    app.unlink_chat(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
