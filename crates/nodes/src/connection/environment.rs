//! The variables that each provider's own tools read.

use super::{BaseUrl, Connection, ModelProvider, Provider, SecretMap};

/// The connections that the environment can supply, each with the variable that sets it up.
pub const FROM_ENVIRONMENT: [(&str, &str); 4] = [
    ("openai", "OPENAI_API_KEY"),
    ("anthropic", "ANTHROPIC_API_KEY"),
    ("gemini", "GEMINI_API_KEY"),
    ("ollama", "OLLAMA_HOST"),
];

impl Connection {
    pub fn from_env(name: &str) -> Option<Self> {
        Self::from_variables(name, |variable| std::env::var(variable).ok())
    }

    /// None if the URL cannot be read, since its key must not go to the provider's default address instead.
    pub fn from_variables(name: &str, read: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let first = |variables: &[&str]| {
            let values = variables.iter().filter_map(|variable| read(variable));
            values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
        };
        let (provider, key, url) = match name {
            "openai" => (Provider::OpenAi, first(&["OPENAI_API_KEY"]), first(&["OPENAI_BASE_URL", "OPENAI_API_BASE"])),
            "anthropic" => (Provider::Anthropic, first(&["ANTHROPIC_API_KEY"]), first(&["ANTHROPIC_BASE_URL"])),
            "gemini" => {
                (Provider::Gemini, first(&["GOOGLE_API_KEY", "GEMINI_API_KEY"]), first(&["GOOGLE_GEMINI_BASE_URL"]))
            }
            "ollama" => (Provider::Ollama, first(&["OLLAMA_API_KEY"]), first(&["OLLAMA_HOST"]).map(ollama_url)),
            _ => return None,
        };
        let base_url = url.map(BaseUrl::try_from).transpose().inspect_err(|error| {
            tracing::warn!("the environment's URL for the connection `{name}` is of no use: {error}");
        });
        let provider = ModelProvider {
            provider,
            api_key: key.map(Into::into),
            base_url: base_url.ok()?,
            secret_headers: SecretMap::new(),
            api: None,
            stall_seconds: None,
        };
        provider.check().is_ok().then_some(Self::Model(provider))
    }
}

/// `OLLAMA_HOST` may lack the scheme, and then the port too.
fn ollama_url(host: String) -> String {
    if host.contains("://") {
        return host;
    }
    let has_port =
        host.rsplit_once(':').is_some_and(|(_, port)| port.starts_with(|first: char| first.is_ascii_digit()));
    let machine = if host.starts_with(':') { "127.0.0.1" } else { "" };
    format!("http://{machine}{host}{}", if has_port && !host.ends_with(']') { "" } else { ":11434" })
}
