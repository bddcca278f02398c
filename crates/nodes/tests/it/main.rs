mod connections;
mod documents;
mod guard;
mod history;
mod http;
mod openai;
mod providers;
mod server;
mod templates;

use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use superstep_nodes::{Connection, Outside, Settings};
use superstep_workflow::call::{Call, Delta, ModelCall};
use superstep_workflow::{Failure, Map, Value};

use server::Server;

const KEY: &str = "sk-test/0123456789+abcdef";

fn outside(allow_hosts: &[&str]) -> Outside {
    Outside::new(Settings { allow_hosts: allow_hosts.iter().map(ToString::to_string).collect() }).unwrap()
}

fn object(json: Json) -> Map {
    Value::from(json).as_map().unwrap().clone()
}

fn connection(settings: Json) -> Connection {
    Connection::from_settings(&object(settings), None).unwrap()
}

/// The name may be followed by `/` and an `api`.
fn provider(name: &str, server: &Server) -> Connection {
    let (name, api) = name.split_once('/').map_or((name, None), |(name, api)| (name, Some(api)));
    connection(
        json!({"kind": "model", "provider": name, "api": api, "base_url": server.url, "api_key": KEY, "stall_seconds": 1}),
    )
}

fn conversation(messages: Json) -> ModelCall {
    let messages = Value::from(messages).as_list().unwrap().clone();
    ModelCall { connection: "main".into(), model: "m".into(), messages, ..Default::default() }
}

fn hello() -> ModelCall {
    conversation(json!([{"type": "human", "content": "hello"}]))
}

/// The reply of a provider of that name, and its pieces.
async fn ask(name: &str, server: &Server, call: ModelCall) -> Result<(Json, Vec<Delta>), Failure> {
    let deltas = Mutex::new(Vec::new());
    let connection = provider(name, server);
    let reply =
        outside(&[]).call(&Call::Model(call), Some(&connection), "key", &|delta| deltas.lock().push(delta)).await?;
    Ok((reply.to_json(), deltas.into_inner()))
}

/// The same cases on every run.
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, cases: 16, ..Default::default() }
}
