//! Named credentials. A field is a secret because its schema says `writeOnly`; everything here follows from that.

mod channels;
mod environment;
mod kinds;
mod parts;
mod vault;

use std::sync::LazyLock;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use superstep_workflow::{Failure, Map, Text, Value};

pub use channels::{SignedWebhook, SlackApp, TeamsWebhook, TelegramBot};
pub(crate) use channels::{given, webhook_url};
pub use environment::FROM_ENVIRONMENT;
pub use kinds::{HttpApi, McpCommand, McpServer, ModelProvider, OpenAiApi, Provider, Security, Smtp};
pub(crate) use parts::add_secret_query;
pub use parts::{BaseUrl, Secret, SecretMap};
pub use vault::Vault;

/// Where a service is, and the credentials for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Connection {
    /// A provider of models, for `llm` and `agent` nodes and for embeddings.
    #[schemars(title = "Model provider")]
    Model(ModelProvider),
    /// An API for `http` nodes.
    #[schemars(title = "HTTP API")]
    Http(HttpApi),
    /// An MCP server that speaks streamable HTTP.
    #[schemars(title = "MCP server")]
    Mcp(McpServer),
    /// An MCP server that is a program on the server's machine. Only the command line can set one up.
    #[schemars(title = "MCP program")]
    McpStdio(McpCommand),
    /// A mail server.
    #[schemars(title = "SMTP server")]
    Smtp(Smtp),
    /// A Slack app, through which people are asked and answer.
    #[schemars(title = "Slack")]
    Slack(SlackApp),
    /// A Telegram bot, through which people are asked and answer.
    #[schemars(title = "Telegram")]
    Telegram(TelegramBot),
    /// A Teams channel that gets each question with a link to answer it.
    #[schemars(title = "Microsoft Teams")]
    Teams(TeamsWebhook),
    /// A URL that gets each question as signed JSON.
    #[schemars(title = "Webhook")]
    Webhook(SignedWebhook),
}

/// The fields that say where secrets are sent.
const DESTINATION: [&str; 9] = ["kind", "provider", "base_url", "url", "host", "port", "security", "command", "args"];

impl Connection {
    /// A JSON Schema without references: `oneOf` with one object for each kind.
    pub fn schema() -> &'static Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
            let mut settings = SchemaSettings::draft2020_12();
            (settings.inline_subschemas, settings.meta_schema) = (true, None);
            Value::of(settings.into_generator().into_root_schema_for::<Connection>())
        });
        &SCHEMA
    }

    /// The schema of one kind.
    pub fn schema_of(kind: &str) -> Option<&'static Value> {
        let mut kinds = Self::schema()["oneOf"].as_list()?.iter();
        kinds.find(|schema| schema["properties"]["kind"]["const"].as_str() == Some(kind))
    }

    /// Reads and checks settings as someone gave them. A secret that they leave out is taken from `previous`, unless
    /// it would then be sent somewhere else. Null clears a field.
    pub fn from_settings(settings: &Map, previous: Option<&Self>) -> Result<Self, String> {
        let read = |settings: &Map| {
            let given = settings.filtered(|field| !settings[field].is_null() && settings[field].as_str() != Some(""));
            Value::from(given).parse::<Self>().map_err(|error| {
                // The reader quotes a value of the wrong type, which may be a secret.
                let error = error.to_string();
                match error.strip_prefix("invalid type").and_then(|rest| rest.rsplit_once(", expected")) {
                    Some((_, expected)) => format!("a setting has the wrong type: expected{expected}"),
                    None => error,
                }
            })
        };
        let mut connection = read(settings)?;
        if let Some(previous) = previous.filter(|previous| previous.kind() == connection.kind()) {
            let (old, new) = (previous.fields(), connection.fields());
            let kept = previous.secret_fields().filtered(|field| settings.get(field).is_none());
            let moved = DESTINATION.iter().find(|field| old[field] != new[field]);
            if let (Some(moved), Some(secret)) = (moved, kept.keys().next()) {
                return Err(format!("`{moved}` changed, so `{secret}` must be given again, or cleared"));
            }
            connection = read(&kept.merged(settings))?;
        }
        connection.check()?;
        Ok(connection)
    }

    fn check(&self) -> Result<(), String> {
        match self {
            Self::Model(provider) => provider.check(),
            Self::Http(api) => api.headers().map(drop),
            Self::Mcp(server) => server.headers().map(drop),
            Self::McpStdio(_) => Ok(()),
            Self::Smtp(server) => server.check(),
            Self::Slack(app) => app.check(),
            Self::Telegram(bot) => bot.token().map(drop),
            Self::Teams(hook) => webhook_url(&hook.webhook_url).map(drop),
            Self::Webhook(hook) => webhook_url(&hook.webhook_url).and(hook.key()).map(drop),
        }
    }

    pub fn kind(&self) -> Text {
        self.fields()["kind"].to_text()
    }

    /// The settings that may be shown.
    pub fn public_fields(&self) -> Map {
        let secret = self.secret_fields();
        self.fields().filtered(|field| secret.get(field).is_none())
    }

    /// The names of the secrets that are set.
    pub fn secret_names(&self) -> Vec<Text> {
        self.secret_fields().keys().cloned().collect()
    }

    /// Every text that must never be shown.
    pub(crate) fn secrets(&self) -> Vec<Text> {
        let mut secrets = Vec::new();
        for (_, value) in self.secret_fields().iter() {
            match value {
                Value::Map(values) => secrets.extend(values.iter().map(|(_, value)| value.to_text())),
                value => secrets.push(value.to_text()),
            }
        }
        if let Self::Http(api) = self {
            secrets.extend(api.basic().map(Text::from));
        }
        secrets
    }

    /// The settings that are set.
    fn fields(&self) -> Map {
        let all = Value::of(self).as_map().cloned().unwrap_or_default();
        all.filtered(|field| !all[field].is_null() && all[field] != Map::default().into())
    }

    fn secret_fields(&self) -> Map {
        let fields = self.fields();
        let schema = Self::schema_of(&fields["kind"].to_text()).expect("every kind has a schema");
        fields.filtered(|field| schema["properties"][field]["writeOnly"] == true.into())
    }
}

/// The failure of a call whose connection is missing, or is not of the `kind` that it needs.
pub fn unusable(name: &str, kind: &str, found: Option<&Connection>) -> Failure {
    let message = match found {
        Some(found) => format!("the connection `{name}` is of kind `{}`, and `{kind}` is needed here", found.kind()),
        None => {
            let variable = FROM_ENVIRONMENT.iter().find(|(provider, _)| *provider == name && kind == "model");
            format!(
                "there is no connection named `{name}`. An admin can add it under Connections in the studio or with \
                 `superstep connection set {name} --kind {kind}`{}",
                variable.map(|(_, variable)| format!(", or set {variable} for the server")).unwrap_or_default()
            )
        }
    };
    Failure::new("ConnectionError", message)
}
