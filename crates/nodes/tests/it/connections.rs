use serde_json::{Value as Json, json};
use superstep_nodes::{Connection, Vault};
use superstep_workflow::Value;
use superstep_workflow::call::{Call, ModelCall};

use crate::{KEY, connection, hello, object, outside};

#[test]
fn no_kind_shows_a_secret() {
    let (url, secrets) = ("https://api.example.com/", json!({"X-Key": KEY}));
    let kinds = [
        json!({"kind": "model", "provider": "openai", "api_key": KEY, "secret_headers": secrets}),
        json!({"kind": "http", "base_url": url, "token": KEY, "secret_headers": secrets, "secret_query": secrets}),
        json!({"kind": "http", "base_url": url, "username": "u", "password": KEY}),
        json!({"kind": "mcp", "url": url, "token": KEY, "secret_headers": secrets, "secret_query": secrets}),
        json!({"kind": "mcp_stdio", "command": "x", "secret_env": secrets}),
        json!({"kind": "smtp", "host": "h", "from": "a@example.com", "username": "u", "password": KEY}),
    ];
    for settings in kinds {
        let connection = connection(settings);
        let shown = format!("{connection:?} {}", Value::from(connection.public_fields()));
        assert!(!shown.contains(KEY) && !connection.secret_names().is_empty(), "{shown}");
    }
}

#[test]
fn a_secret_is_kept_only_while_its_destination_is() {
    let api = |base_url: &str, more: Json| object(json!({"kind": "http", "base_url": base_url})).merged(&object(more));
    let saved = Connection::from_settings(&api("https://a.example", json!({"token": KEY})), None).unwrap();
    let change = |base_url, more| Connection::from_settings(&api(base_url, more), Some(&saved));
    assert_eq!(change("https://a.example", json!({})).unwrap(), saved);
    assert!(change("https://a.example", json!({"token": null})).unwrap().secret_names().is_empty());
    assert!(change("https://b.example", json!({})).unwrap_err().contains("`token` must be given again"));
    assert!(change("https://b.example", json!({"token": "new"})).is_ok());
}

#[test]
fn bad_settings_are_refused_without_repeating_a_secret() {
    let cases = [
        (json!({"kind": "http", "base_url": "https://u:0123456789@a.example"}), "password"),
        (json!({"kind": "http", "base_url": "a.example"}), "https://"),
        (json!({"kind": "http", "base_url": "https://a.example", "secret_headers": KEY}), "wrong type"),
        (json!({"kind": "model", "provider": "openai", "apikey": KEY}), "api_key"),
        (json!({"kind": "model", "provider": "gemini"}), "api_key"),
        (json!({"kind": "smtp", "host": "h", "from": "nobody"}), "mail address"),
    ];
    for (settings, cause) in cases {
        let error = Connection::from_settings(&object(settings), None).unwrap_err();
        assert!(error.contains(cause) && !error.contains("0123456789"), "{error}");
    }
}

#[test]
fn providers_variables_make_connections() {
    let url = |name, variables: Json| {
        let found = Connection::from_variables(name, |name| variables[name].as_str().map(str::to_owned))?;
        if let Connection::Model(provider) = found { Some(provider.url("models")) } else { None }
    };
    assert_eq!(url("openai", json!({"OPENAI_API_KEY": "k"})).unwrap(), "https://api.openai.com/v1/models");
    assert_eq!(url("openai", json!({"OPENAI_API_KEY": " "})), None);
    assert_eq!(url("openai", json!({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "gateway:1"})), None);
    assert_eq!(url("anthropic", json!({"ANTHROPIC_BASE_URL": "http://a/v1/"})).unwrap(), "http://a/v1/models");
    assert_eq!(url("ollama", json!({"OLLAMA_HOST": "box"})).unwrap(), "http://box:11434/v1/models");
    assert_eq!(url("ollama", json!({"OLLAMA_HOST": "box:1"})).unwrap(), "http://box:1/v1/models");
}

#[tokio::test]
async fn a_missing_connection_says_how_to_add_it() {
    let call = Call::Model(ModelCall { connection: "anthropic".into(), ..hello() });
    let failure = outside(&[]).call(&call, None, "key", &|_| {}).await.unwrap_err();
    assert!(failure.message.contains("ANTHROPIC_API_KEY") && failure.message.contains("superstep connection set"));
}

#[test]
fn what_is_sealed_opens_only_with_its_key_and_name() {
    let vault = Vault::new("one key");
    let sealed = vault.seal("shop", b"secret");
    assert_ne!(sealed, vault.seal("shop", b"secret"));
    assert_eq!(vault.open("shop", &sealed).unwrap(), b"secret");
    assert_eq!(
        [vault.open("other", &sealed), Vault::new("another").open("shop", &sealed), vault.open("shop", "AA==")],
        [None, None, None]
    );
}
