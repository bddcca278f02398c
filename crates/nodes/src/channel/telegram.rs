//! Telegram's Bot API, by long polling. Messages have no `parse_mode`, so they are plain text.

use std::time::Duration;

use serde_json::{Value as Json, json};
use superstep_workflow::{Failure, Value};

use super::{CUT_NOTE, Channel, Incoming, Message, Response, Said, Sent, failure, fit};
use crate::connection::TelegramBot;
use crate::{Connection, web};

/// In UTF-16 units.
const MESSAGE_UNITS: usize = 4096;
/// The rest is for the link, and later the outcome.
const BODY_UNITS: usize = 3200;
const LABEL_UNITS: usize = 60;
const ALERT_UNITS: usize = 200;
const POLL: Duration = Duration::from_secs(25);

fn cut(text: &str, limit: usize) -> String {
    fit(text, limit, char::len_utf16, "…").0
}

async fn call(channel: &Channel<'_>, bot: &TelegramBot, method: &str, arguments: Json) -> Result<Value, Failure> {
    let path = format!("bot{}/{method}", bot.token().map_err(failure)?);
    let url = bot.base_url.as_ref().map_or(format!("https://api.telegram.org/{path}"), |base| base.below(&path));
    let exchange = async {
        let response = channel.web.trusted()?.post(url).json(&arguments).send().await;
        let reply = response.map_err(|error| channel.unanswered(error))?.json::<Value>().await;
        reply.map_err(|error| channel.unanswered(error))
    };
    let reply = exchange.await?;
    if reply["ok"].as_bool() == Some(true) {
        return Ok(reply["result"].clone());
    }
    let refusal = failure(format!("{} answered {}", channel.who(), reply["description"].to_text()));
    let wait =
        reply["parameters"]["retry_after"].as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Err(Failure { passing: wait, ..refusal })
}

fn text_in(chat: impl serde::Serialize, text: &str) -> Json {
    json!({"chat_id": chat, "text": cut(text, MESSAGE_UNITS), "link_preview_options": {"is_disabled": true}})
}

pub(super) async fn probe(channel: &Channel<'_>, bot: &TelegramBot) -> Result<String, Failure> {
    Ok(format!("Telegram knows the bot as @{}", call(channel, bot, "getMe", json!({})).await?["username"].to_text()))
}

pub(super) async fn send(
    channel: &Channel<'_>,
    bot: &TelegramBot,
    to: &str,
    message: &Message,
) -> Result<Sent, Failure> {
    let (body, whole) = fit(&message.text, BODY_UNITS, char::len_utf16, CUT_NOTE);
    let hint = message.write.as_ref().map(|_| "Reply to this message to answer in words.");
    let parts: Vec<_> = [Some(body.as_str()), hint, message.link.as_deref()].into_iter().flatten().collect();
    let mut post = text_in(to, &parts.join("\n\n"));
    if whole && !message.buttons.is_empty() {
        let button =
            |(label, action): &(String, String)| json!({"text": cut(label, LABEL_UNITS), "callback_data": action});
        let rows: Vec<Vec<_>> = message.buttons.chunks(2).map(|row| row.iter().map(button).collect()).collect();
        post["reply_markup"] = json!({"inline_keyboard": rows});
    }
    let posted = call(channel, bot, "sendMessage", post).await?;
    Ok(Sent { chat: posted["chat"]["id"].to_text(), message: posted["message_id"].to_text(), body: body.into() })
}

/// An edit without `reply_markup` takes the buttons away.
pub(super) async fn close(channel: &Channel<'_>, bot: &TelegramBot, sent: &Sent, outcome: &str) -> Result<(), Failure> {
    let mut edit = text_in(&sent.chat, &format!("{}\n\n{outcome}", sent.body));
    edit["message_id"] = sent.message.parse::<i64>().map_err(failure)?.into();
    let needless = ["message is not modified", "message to edit not found"];
    match call(channel, bot, "editMessageText", edit).await {
        Err(failure) if !needless.iter().any(|reason| failure.message.contains(reason)) => Err(failure),
        _ => Ok(()),
    }
}

fn read(update: &Value) -> Option<Incoming> {
    let (press, message) = (&update["callback_query"], &update["message"]);
    let (raw, said) = match (press["data"].as_str(), &message["reply_to_message"]) {
        (Some(action), _) => (press, Said::Pressed(action.into())),
        (None, earlier) if earlier["from"]["is_bot"].as_bool() == Some(true) => {
            let (chat, text) = (message["chat"]["id"].to_text(), message["text"].as_str()?.into());
            (message, Said::Replied { chat, message: earlier["message_id"].to_text(), text })
        }
        _ if message["chat"]["type"].as_str() == Some("private") => {
            (message, Said::Code(message["text"].as_str()?.split_whitespace().last()?.into()))
        }
        _ => return None,
    };
    let name = raw["from"]["username"].as_str().or(raw["from"]["first_name"].as_str()).unwrap_or_default();
    Some(Incoming { account: raw["from"]["id"].to_text(), name: name.into(), said, raw: raw.clone() })
}

impl Channel<'_> {
    /// Confirms the updates before `offset`, and waits for more. Gives each with the offset that confirms it.
    pub async fn poll_telegram(&self, offset: i64) -> Result<Vec<(i64, Option<Incoming>)>, Failure> {
        let Connection::Telegram(bot) = self.connection else {
            return Err(Self::unusable(self.name, Some(self.connection)));
        };
        let poll =
            json!({"offset": offset, "timeout": POLL.as_secs(), "allowed_updates": ["message", "callback_query"]});
        let updates = self.attempt(POLL + web::DEFAULT_TIMEOUT, call(self, bot, "getUpdates", poll)).await?;
        let updates = updates.as_list().into_iter().flat_map(|updates| updates.iter());
        Ok(updates.filter_map(|update| Some((update["update_id"].as_i64()? + 1, read(update)))).collect())
    }

    pub async fn respond_in_telegram(&self, incoming: &Incoming, response: Response) -> Result<(), Failure> {
        let (Connection::Telegram(bot), raw) = (self.connection, &incoming.raw) else { return Ok(()) };
        let alert = matches!(response, Response::Tell(_));
        let (Response::Decided(text) | Response::Tell(text) | Response::Dialog { text, .. }) = response;
        let (method, arguments) = match incoming.said {
            Said::Pressed(_) => (
                "answerCallbackQuery",
                json!({"callback_query_id": raw["id"], "text": cut(&text, ALERT_UNITS), "show_alert": alert}),
            ),
            _ if alert => ("sendMessage", text_in(&raw["chat"]["id"], &text)),
            _ => return Ok(()),
        };
        self.attempt(web::DEFAULT_TIMEOUT, call(self, bot, method, arguments)).await.map(drop)
    }
}
