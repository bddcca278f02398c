//! The settings of the kinds of connection that carry questions to people. Their doc comments label the studio's forms.

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parts::{BaseUrl, Secret};
use crate::http::parse_url;

/// The least that the Standard Webhooks specification allows.
const SIGNING_KEY_BYTES: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SlackApp {
    /// The bot's token, which begins with `xoxb-`.
    pub bot_token: Option<Secret>,
    /// From the app's Basic Information.
    pub signing_secret: Option<Secret>,
    /// Default: the service's own.
    pub base_url: Option<BaseUrl>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TelegramBot {
    /// The token from @BotFather.
    pub bot_token: Option<Secret>,
    /// Default: the service's own.
    pub base_url: Option<BaseUrl>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamsWebhook {
    /// The URL of a Teams workflow that posts to a channel when it gets a webhook request.
    pub webhook_url: Option<Secret>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignedWebhook {
    /// Where questions are posted.
    pub webhook_url: Option<Secret>,
    /// `whsec_` and at least 24 random bytes in base64.
    pub signing_secret: Option<Secret>,
}

/// A secret is optional only so that a change may leave it out.
pub(crate) fn given<'a>(secret: &'a Option<Secret>, name: &str) -> Result<&'a str, String> {
    let text = secret.as_ref().map(|secret| secret.expose().trim()).filter(|text| !text.is_empty());
    text.ok_or_else(|| format!("give a `{name}`"))
}

pub(crate) fn webhook_url(secret: &Option<Secret>) -> Result<url::Url, String> {
    parse_url(given(secret, "webhook_url")?).map_err(|_| "`webhook_url` must be an http or https URL".into())
}

impl SlackApp {
    pub(super) fn check(&self) -> Result<(), String> {
        given(&self.bot_token, "bot_token").and(given(&self.signing_secret, "signing_secret")).map(drop)
    }
}

impl TelegramBot {
    pub(crate) fn token(&self) -> Result<&str, String> {
        let token = given(&self.bot_token, "bot_token")?;
        let plain = token.chars().all(|character| character.is_ascii_alphanumeric() || ":_-".contains(character));
        if plain && token.contains(':') { Ok(token) } else { Err("`bot_token` must look like `123456:ABC-DEF`".into()) }
    }
}

impl SignedWebhook {
    pub(crate) fn key(&self) -> Result<Vec<u8>, String> {
        let encoded = given(&self.signing_secret, "signing_secret")?.strip_prefix("whsec_");
        let key = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        key.filter(|key| key.len() >= SIGNING_KEY_BYTES).ok_or_else(|| {
            format!("`signing_secret` must be `whsec_` and then what `openssl rand -base64 {SIGNING_KEY_BYTES}` prints")
        })
    }
}
