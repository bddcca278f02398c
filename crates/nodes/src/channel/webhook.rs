//! Webhooks that are signed as the Standard Webhooks specification says.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use superstep_workflow::Failure;

use super::{Channel, Message, Sent, failure};
use crate::connection::{SignedWebhook, webhook_url};

/// `id` stays the same across attempts.
pub fn signed_headers(key: &[u8], id: &str, body: &[u8]) -> [(&'static str, String); 4] {
    let timestamp = jiff::Timestamp::now().as_second().to_string();
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes any key");
    let signature = mac.chain_update(format!("{id}.{timestamp}.")).chain_update(body).finalize().into_bytes();
    [
        ("content-type", "application/json".into()),
        ("webhook-id", id.into()),
        ("webhook-timestamp", timestamp),
        ("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature))),
    ]
}

/// All events on one question count as one message, so that it is closed once.
pub(super) async fn send(channel: &Channel<'_>, hook: &SignedWebhook, message: &Message) -> Result<Sent, Failure> {
    let body = message.event.to_string();
    let headers = signed_headers(&hook.key().map_err(failure)?, &format!("msg_{}", message.id), body.as_bytes());
    let request = channel.web.trusted()?.post(webhook_url(&hook.webhook_url).map_err(failure)?).body(body);
    channel.post(headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))).await?;
    Ok(Sent { chat: "".into(), message: message.event["data"]["id"].to_text(), body: "".into() })
}
