use std::time::Duration;

use serde_json::{Value as Json, json};
use superstep_nodes::Connection;
use superstep_workflow::Failure;
use superstep_workflow::call::{Call, HttpBody, HttpCall};
use superstep_workflow::format::Method;

use crate::server::{Answer, End, Server};
use crate::{KEY, connection, object, outside};

fn get(url: &str) -> HttpCall {
    HttpCall { url: url.into(), ..Default::default() }
}

async fn send(allow_hosts: &[&str], api: Option<&Connection>, call: HttpCall) -> Result<Json, Failure> {
    let call = Call::Http(HttpCall { connection: api.map(|_| "shop".into()), ..call });
    Ok(outside(allow_hosts).call(&call, api, "key-1", &|_| {}).await?.to_json())
}

async fn fetch(answer: Answer) -> Result<Json, Failure> {
    let server = Server::start([answer]).await;
    send(&["127.0.0.1"], None, get(&format!("{}/a?token=in-query", server.url))).await
}

fn shop(server: &Server) -> Connection {
    let base_url = format!("{}/v1/", server.url);
    connection(json!({"kind": "http", "base_url": base_url, "token": KEY, "secret_query": {"sig": "signature/1"}}))
}

#[tokio::test]
async fn a_request_and_its_result() {
    let server = Server::start([Answer::json(201, json!({"a": "x\0y", "n": 9007199254740993_u64}))]).await;
    let call = HttpCall {
        method: Method::Post,
        query: object(json!({"q": "a&b=c", "tag": [1, 2], "none": null})),
        headers: object(json!({"X-Count": 3})),
        body: Some(HttpBody::Form(object(json!({"name": "Ân &"})))),
        ..get(&format!("{}/orders?v=1", server.url))
    };
    let result = send(&["127.0.0.1"], None, call).await.unwrap();
    assert_eq!((&result["status"], &result["headers"]["content-type"]), (&json!(201), &json!("application/json")));
    assert_eq!(result["json"], json!({"a": "x\0y", "n": 9007199254740993_u64}));
    let request = server.last();
    assert_eq!(request.line, "POST /orders?v=1&q=a%26b%3Dc&tag=1&tag=2");
    assert_eq!(request.body, "name=%C3%82n+%26");
    assert_eq!((request.header("x-count"), request.header("idempotency-key")), (Some("3"), Some("key-1")));
}

#[tokio::test]
async fn a_body_is_read_in_its_character_set_and_within_limits() {
    let latin = fetch(Answer::new(200, "text/plain; charset=iso-8859-1", *b"caf\xe9")).await.unwrap();
    assert_eq!((&latin["text"], &latin["json"]), (&json!("café"), &Json::Null));
    assert_eq!(fetch(Answer::new(200, "application/json", "\u{feff}[1]")).await.unwrap()["json"], json!([1]));
    let huge = fetch(Answer::new(200, "application/json", "[18446744073709551616]")).await.unwrap_err();
    assert!(huge.message.contains("18446744073709551616"));
    assert!(fetch(Answer::new(200, "text/plain", vec![b'a'; 11 << 20])).await.unwrap_err().message.contains("10 MiB"));
}

#[tokio::test]
async fn passing_faults_are_told_from_lasting_ones() {
    let answer = |status| Answer::new(status, "text/plain", "why");
    let missing = fetch(answer(404)).await.unwrap_err();
    assert!(missing.message.ends_with("/a answered 404 Not Found: why") && missing.passing.is_none(), "{missing}");
    assert_eq!(fetch(answer(429).with("retry-after", "7")).await.unwrap_err().passing, Some(Duration::from_secs(7)));
    let dated = fetch(answer(503).with("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")).await.unwrap_err();
    assert!(dated.passing.unwrap() > Duration::from_secs(86_400));
    let dropped = fetch(Answer { end: End::Dropped, ..answer(200) }).await.unwrap_err();
    assert!(dropped.passing.is_some() && !dropped.message.contains("in-query"));

    let server = Server::start([Answer { end: End::Silent, ..answer(200) }]).await;
    let call = HttpCall { timeout: Some(Duration::from_millis(50)), ..get(&server.url) };
    assert_eq!(&*send(&["127.0.0.1"], None, call).await.unwrap_err().kind, "TimeoutError");
}

#[tokio::test]
async fn a_line_break_cannot_add_a_header() {
    let server = Server::start([Answer::json(200, json!({}))]).await;
    let call = HttpCall { headers: object(json!({"X-Note": "a\r\nX-Admin: 1"})), ..get(&server.url) };
    assert!(send(&["127.0.0.1"], None, call).await.unwrap_err().message.contains("X-Note"));
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_connection_is_bound_to_its_base_url() {
    let (server, other) =
        (Server::start([Answer::json(200, json!({}))]).await, Server::start([Answer::default()]).await);
    let shop = shop(&server);
    for url in ["orders/1", "/orders/1", &format!("{}/v1/orders/1", server.url)] {
        send(&[], Some(&shop), get(url)).await.unwrap();
        assert_eq!(server.last().line, "GET /v1/orders/1?sig=signature%2F1");
        assert_eq!(server.last().header("authorization").unwrap(), format!("Bearer {KEY}"));
    }
    for url in [&format!("{}/v1/", other.url), &format!("{}/v12", server.url), "../admin", "a/..%2F..%2Fadmin"] {
        let refusal = send(&["127.0.0.1"], Some(&shop), get(url)).await.unwrap_err();
        assert!(refusal.message.contains("is not below"), "{url}: {refusal}");
    }
    assert_eq!((server.requests().len(), other.requests().len()), (3, 0));
}

#[tokio::test]
async fn a_redirect_is_guarded_and_carries_no_credentials_away() {
    let other = Server::start([Answer::json(200, json!("there"))]).await;
    let server = Server::start([Answer::redirect(302, &other.url)]).await;
    let call = HttpCall {
        method: Method::Post,
        headers: object(json!({"X-Api-Key": "the node's own", "Accept": "a/b"})),
        body: Some(HttpBody::Text("body".into())),
        ..get("moved")
    };
    assert_eq!(&*send(&[], Some(&shop(&server)), call.clone()).await.unwrap_err().kind, "HostNotAllowed");
    assert!(other.requests().is_empty());

    assert_eq!(send(&["127.0.0.1"], Some(&shop(&server)), call).await.unwrap()["json"], "there");
    let request = other.last();
    assert_eq!((&*request.line, &*request.body, request.header("accept")), ("GET /", "", Some("a/b")));
    assert_eq!(["authorization", "x-api-key", "referer"].map(|name| request.header(name)), [None; 3]);
    assert!(fetch(Answer::redirect(307, "/again")).await.unwrap_err().message.contains("10 redirects"));
}

#[tokio::test]
async fn secrets_that_a_server_repeats_are_hidden() {
    let echo =
        format!(r#"{{"seen": "Bearer {}", "url": "?sig=signature%2F1", "own": "own-key-1"}}"#, KEY.replace('/', "\\/"));
    let answer = |status| Answer::new(status, "application/json", &*echo).with("x-seen", KEY);
    let server = Server::start([answer(200), answer(401)]).await;
    let call = HttpCall { headers: object(json!({"X-Api-Key": "own-key-1"})), ..get("me") };
    let result = send(&[], Some(&shop(&server)), call.clone()).await.unwrap();
    assert_eq!(result["json"], json!({"seen": "Bearer [hidden]", "url": "?sig=[hidden]", "own": "[hidden]"}));
    let failure = send(&[], Some(&shop(&server)), call).await.unwrap_err();
    for shown in [result.to_string(), failure.to_string()] {
        assert!(!["0123456789", "signature", "own-key"].iter().any(|part| shown.contains(part)), "{shown}");
    }
}
