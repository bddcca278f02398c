//! Microsoft Teams: an Adaptive Card, posted to a workflow's webhook.

use serde_json::json;
use superstep_workflow::Failure;

use super::{CUT_NOTE, Channel, Message, failure, fit};
use crate::connection::{TeamsWebhook, webhook_url};

/// A message may have 28 KB, counted in UTF-16; an escape in JSON takes up to six characters.
const TEXT_UNITS: usize = 10_000;

fn weight(character: char) -> usize {
    if character.is_control() || "\"\\".contains(character) { 6 } else { character.len_utf16() }
}

pub(super) async fn send(channel: &Channel<'_>, hook: &TeamsWebhook, message: &Message) -> Result<(), Failure> {
    // Unlike a TextBlock, a TextRun is not Markdown.
    let text = json!({"type": "TextRun", "text": fit(&message.text, TEXT_UNITS, weight, CUT_NOTE).0});
    let open = message.link.iter().map(|link| json!({"type": "Action.OpenUrl", "title": "Answer", "url": link}));
    let card = json!({
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [text]}],
        "actions": open.collect::<Vec<_>>(),
    });
    let attachment =
        json!({"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card});
    let request = channel.web.trusted()?.post(webhook_url(&hook.webhook_url).map_err(failure)?);
    channel.post(request.json(&json!({"type": "message", "attachments": [attachment]}))).await.map(drop)
}
