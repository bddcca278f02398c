//! Slack's Web API, and the signed requests of its buttons, dialogs and slash commands.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value as Json, json};
use sha2::Sha256;
use superstep_workflow::value::from_json;
use superstep_workflow::{Failure, Map, Text, Value};

use super::{CUT_NOTE, Channel, Incoming, Message, Response, Said, Sent, failure, fit};
use crate::connection::{SlackApp, given};
use crate::{Connection, web};

const SECTION_CHARS: usize = 3000;
const LABEL_CHARS: usize = 75;
const PREVIEW_CHARS: usize = 300;
/// An older request may be a recording.
const FRESH_SECONDS: u64 = 300;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// At least what a character takes once it is escaped.
fn weight(character: char) -> usize {
    if "&<>".contains(character) { "&amp;".len() } else { character.len_utf16() }
}

fn plain(text: &str, limit: usize) -> Json {
    let text = if text.trim().is_empty() { "…" } else { text };
    json!({"type": "plain_text", "text": escape(&fit(text, limit, weight, "…").0), "emoji": false})
}

fn section(text: &str) -> Json {
    json!({"type": "section", "text": plain(text, SECTION_CHARS)})
}

/// What a notification shows.
fn preview(text: &str) -> String {
    escape(&fit(text, PREVIEW_CHARS, weight, "…").0)
}

async fn call(channel: &Channel<'_>, app: &SlackApp, method: &str, arguments: Json) -> Result<Value, Failure> {
    let url = app.base_url.as_ref().map_or(format!("https://slack.com/api/{method}"), |base| base.below(method));
    let request = channel.web.trusted()?.post(url).bearer_auth(given(&app.bot_token, "bot_token").map_err(failure)?);
    let request = request.header("content-type", "application/json; charset=utf-8").body(arguments.to_string());
    let reply: Value = channel.post(request).await?.json().await.map_err(|error| channel.unanswered(error))?;
    match reply["ok"].as_bool() {
        Some(true) => Ok(reply),
        _ => Err(failure(format!("{} answered {}", channel.who(), reply["error"].to_text()))),
    }
}

pub(super) async fn probe(channel: &Channel<'_>, app: &SlackApp) -> Result<String, Failure> {
    let bot = call(channel, app, "auth.test", json!({})).await?;
    Ok(format!("Slack knows the bot as {} in {}", bot["user"].to_text(), bot["team"].to_text()))
}

pub(super) async fn send(channel: &Channel<'_>, app: &SlackApp, to: &str, message: &Message) -> Result<Sent, Failure> {
    let (body, whole) = fit(&message.text, SECTION_CHARS, weight, CUT_NOTE);
    let write = message.write.clone().map(|action| ("Write an answer".to_owned(), action));
    let button = |(label, action): &(String, String)| json!({"type": "button", "text": plain(label, LABEL_CHARS), "action_id": action});
    let buttons: Vec<_> = message.buttons.iter().chain(&write).filter(|_| whole).map(button).collect();
    let mut blocks = vec![section(&body)];
    blocks.extend((!buttons.is_empty()).then(|| json!({"type": "actions", "elements": buttons})));
    blocks.extend(message.link.as_ref().map(|link| {
        json!({"type": "context", "elements": [{"type": "mrkdwn", "text": format!("<{}|Open in the inbox>", escape(link))}]})
    }));
    let post = json!({"channel": to, "text": preview(&body), "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
    let posted = call(channel, app, "chat.postMessage", post).await?;
    Ok(Sent { chat: posted["channel"].to_text(), message: posted["ts"].to_text(), body: body.into() })
}

pub(super) async fn close(channel: &Channel<'_>, app: &SlackApp, sent: &Sent, outcome: &str) -> Result<(), Failure> {
    let blocks = [section(&sent.body), section(outcome)];
    let update =
        json!({"channel": sent.chat, "ts": sent.message, "text": preview(outcome), "blocks": blocks, "parse": "none"});
    match call(channel, app, "chat.update", update).await {
        Err(failure) if !failure.message.ends_with("message_not_found") => Err(failure),
        _ => Ok(()),
    }
}

fn dialog(question: &str, text: &str) -> Json {
    let input = |name: &str, label: &str, optional: bool| {
        let element = json!({"type": "plain_text_input", "action_id": "text", "multiline": true});
        json!({"type": "input", "block_id": name, "label": plain(label, LABEL_CHARS), "optional": optional, "element": element})
    };
    json!({
        "type": "modal",
        "private_metadata": question,
        "title": plain("Answer", LABEL_CHARS),
        "submit": plain("Send", LABEL_CHARS),
        "blocks": [section(text), input("answer", "Your answer", false), input("comment", "Comment", true)],
    })
}

fn is_signed(secret: &str, timestamp: &str, signature: &str, body: &[u8]) -> Option<()> {
    let age = jiff::Timestamp::now().as_second().abs_diff(timestamp.parse().ok()?);
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?.chain_update(format!("v0:{timestamp}:"));
    mac.chain_update(body).verify_slice(&hex::decode(signature.strip_prefix("v0=")?).ok()?).ok()?;
    (age <= FRESH_SECONDS).then_some(())
}

fn read(body: &[u8]) -> Option<Incoming> {
    let form: Map =
        url::form_urlencoded::parse(body).map(|(name, value)| (Text::from(name), Value::from(&*value))).collect();
    if form.get("command").is_some() {
        let code = form["text"].to_text().split_whitespace().last().unwrap_or_default().into();
        let (account, name) = (form["user_id"].to_text(), form["user_name"].to_text());
        return Some(Incoming { account, name, said: Said::Code(code), raw: form.into() });
    }
    let raw: Value = from_json(form["payload"].as_str()?.as_bytes()).ok()?;
    let typed = |block: &str| raw["view"]["state"]["values"][block]["text"]["value"].as_str().map(Text::from);
    let said = match raw["type"].as_str()? {
        "block_actions" => Said::Pressed(raw["actions"].as_list()?.iter().next()?["action_id"].to_text()),
        "view_submission" => Said::Wrote {
            question: raw["view"]["private_metadata"].to_text(),
            text: typed("answer")?,
            comment: typed("comment"),
        },
        _ => return None,
    };
    Some(Incoming { account: raw["user"]["id"].to_text(), name: raw["user"]["username"].to_text(), said, raw })
}

impl Channel<'_> {
    /// What a request from Slack says, if it is about anything of ours. An error unless it is signed and fresh.
    pub fn read_slack_request(
        &self,
        timestamp: &str,
        signature: &str,
        body: &[u8],
    ) -> Result<Option<Incoming>, Failure> {
        let secret =
            if let Connection::Slack(app) = self.connection { given(&app.signing_secret, "").ok() } else { None };
        let signed = secret.and_then(|secret| is_signed(secret, timestamp, signature, body));
        signed
            .map(|()| read(body))
            .ok_or_else(|| failure("the request's signature is wrong, or older than five minutes"))
    }

    /// Responds so that only the account sees it. Gives the body of the reply to Slack's request, if that needs one.
    pub async fn respond_in_slack(&self, incoming: &Incoming, response: Response) -> Result<Option<Json>, Failure> {
        let (Connection::Slack(app), raw) = (self.connection, &incoming.raw) else { return Ok(None) };
        let (method, arguments) = match (&incoming.said, response) {
            (_, Response::Decided(_)) => return Ok(None),
            (Said::Code(_), Response::Tell(text)) => {
                return Ok(Some(
                    json!({"response_type": "ephemeral", "text": preview(&text), "blocks": [section(&text)]}),
                ));
            }
            (Said::Wrote { .. }, Response::Tell(text)) => {
                return Ok(Some(json!({"response_action": "errors", "errors": {"answer": text}})));
            }
            (_, Response::Tell(text)) => {
                let (chat, blocks) = (&raw["channel"]["id"], [section(&text)]);
                (
                    "chat.postEphemeral",
                    json!({"channel": chat, "user": incoming.account, "text": preview(&text), "blocks": blocks}),
                )
            }
            (_, Response::Dialog { question, text }) => {
                ("views.open", json!({"trigger_id": raw["trigger_id"], "view": dialog(&question, &text)}))
            }
        };
        self.attempt(web::DEFAULT_TIMEOUT, call(self, app, method, arguments)).await.map(|_| None)
    }
}
