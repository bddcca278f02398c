//! The settings of each kind of connection. Their doc comments label the studio's forms.

use std::num::NonZeroU32;

use base64::{Engine, prelude::BASE64_STANDARD};
use lettre::message::Mailbox;
use reqwest::header::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parts::{BaseUrl, Secret, SecretMap, bearer, secret_headers};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelProvider {
    /// Whose API it speaks. Choose `openai` for any OpenAI-compatible server.
    pub provider: Provider,
    /// The provider's API key.
    pub api_key: Option<Secret>,
    /// Default: the provider's own. For `openai` it usually ends in `/v1`.
    pub base_url: Option<BaseUrl>,
    /// More headers that carry credentials.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_headers: SecretMap,
    /// For `openai`. Default: `responses` at OpenAI itself, `chat_completions` at any other base URL.
    pub api: Option<OpenAiApi>,
    /// How long a reply may stay silent before it counts as stalled. Default: 300.
    pub stall_seconds: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OpenAiApi {
    Responses,
    ChatCompletions,
}

impl ModelProvider {
    pub fn uses_responses(&self) -> bool {
        let host = self.base_url.as_ref().and_then(|base| base.0.host_str());
        self.api.map_or(host.is_none_or(|host| host.ends_with("api.openai.com")), |api| api == OpenAiApi::Responses)
    }

    /// The URL of `path` in the provider's API. A base URL is taken with or without the API's version.
    pub fn url(&self, path: &str) -> String {
        let (default, version) = match self.provider {
            Provider::OpenAi => ("https://api.openai.com/v1", ""),
            Provider::Anthropic => ("https://api.anthropic.com", "/v1"),
            Provider::Gemini => ("https://generativelanguage.googleapis.com", "/v1beta"),
            Provider::Ollama => ("http://127.0.0.1:11434", "/v1"),
        };
        let base = self.base_url.as_ref().map_or(default, |base| base.0.as_str()).trim_end_matches('/');
        format!("{}{version}/{path}", base.strip_suffix(version).unwrap_or(base))
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap, String> {
        let key = self.api_key.as_ref().map(|key| match self.provider {
            Provider::OpenAi | Provider::Ollama => bearer(key),
            Provider::Anthropic => ("x-api-key", key.expose().to_owned()),
            Provider::Gemini => ("x-goog-api-key", key.expose().to_owned()),
        });
        secret_headers(key, &self.secret_headers)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.api.is_some() && self.provider != Provider::OpenAi {
            return Err("only the provider `openai` has a choice of `api`".into());
        }
        if self.api_key.is_none() && self.base_url.is_none() && self.provider != Provider::Ollama {
            return Err("give an `api_key`, or the `base_url` of a server that needs none".into());
        }
        self.headers().map(drop)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpApi {
    /// The credentials are sent only to URLs below this one.
    pub base_url: BaseUrl,
    /// Sent as `Authorization: Bearer …`.
    pub token: Option<Secret>,
    /// For basic authentication.
    pub username: Option<String>,
    /// For basic authentication.
    pub password: Option<Secret>,
    /// Headers that carry credentials, such as `X-Api-Key`.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_headers: SecretMap,
    /// Query parameters that carry credentials.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_query: SecretMap,
}

impl HttpApi {
    pub(super) fn basic(&self) -> Option<String> {
        let (user, password) = (self.username.as_deref(), self.password.as_ref().map(Secret::expose));
        user.or(password)?;
        Some(BASE64_STANDARD.encode(format!("{}:{}", user.unwrap_or_default(), password.unwrap_or_default())))
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap, String> {
        let basic = self.basic().map(|basic| ("authorization", format!("Basic {basic}")));
        if basic.is_some() && self.token.is_some() {
            return Err("give a `token`, or a `username` and a `password`, but not both".into());
        }
        secret_headers(basic.or(self.token.as_ref().map(bearer)), &self.secret_headers)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct McpServer {
    /// The server's endpoint, which usually ends in `/mcp`.
    pub url: BaseUrl,
    /// Sent as `Authorization: Bearer …`.
    pub token: Option<Secret>,
    /// Headers that carry credentials.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_headers: SecretMap,
    /// Query parameters that carry credentials.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_query: SecretMap,
}

impl McpServer {
    pub(crate) fn headers(&self) -> Result<HeaderMap, String> {
        secret_headers(self.token.as_ref().map(bearer), &self.secret_headers)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct McpCommand {
    /// The program to start.
    pub command: String,
    /// Its arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// Its environment variables.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    pub secret_env: SecretMap,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Smtp {
    /// The server's name, such as `smtp.example.com`.
    pub host: String,
    /// Default: 587 for `starttls`, 465 for `tls` and 25 for `none`.
    pub port: Option<u16>,
    /// How the connection is encrypted. Default: `tls` on port 465, otherwise `starttls`.
    pub security: Option<Security>,
    /// The account to log in with.
    pub username: Option<String>,
    /// The account's password.
    pub password: Option<Secret>,
    /// The sender, such as `Support <support@example.com>`.
    pub from: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Security {
    StartTls,
    Tls,
    None,
}

impl Smtp {
    pub(crate) fn sender(&self) -> Result<Mailbox, String> {
        self.from.parse().map_err(|_| format!("`from` must be a mail address, not `{}`", self.from))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if url::Host::parse(&self.host).is_err() && self.host.parse::<std::net::IpAddr>().is_err() {
            return Err("`host` must be a name or an address, without a scheme or a port".into());
        }
        if self.username.is_some() != self.password.is_some() {
            return Err("give both a `username` and a `password`, or neither".into());
        }
        self.sender().map(drop)
    }
}
