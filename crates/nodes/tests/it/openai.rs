//! Chat Completions as OpenAI documents it, and as compatible servers bend it.

use std::time::Duration;

use serde_json::{Value as Json, json};
use superstep_workflow::call::{Delta, ModelCall};

use crate::server::{Answer, End, Server};
use crate::{KEY, ask, conversation, hello};

fn delta(delta: Json) -> Json {
    json!({"model": "m-1", "choices": [{"index": 0, "delta": delta, "finish_reason": null}], "usage": null})
}

pub fn stream(deltas: impl IntoIterator<Item = Json>, reason: &str) -> Answer {
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 2}});
    let end = [
        json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}),
        json!({"choices": [], "usage": usage}),
        json!("[DONE]"),
    ];
    Answer::events(deltas.into_iter().map(delta).chain(end))
}

fn piece(index: Option<u32>, id: Option<&str>, name: Option<&str>, arguments: &str) -> Json {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
}

async fn reply(answer: Answer) -> Json {
    ask("openai", &Server::start([answer]).await, hello()).await.unwrap().0
}

#[tokio::test]
async fn text_survives_a_stream_that_comes_a_byte_at_a_time() {
    let words = ["Xin chào ", "\u{2028}\u{85}\r", "👍🏽\0"];
    let answer = stream(words.map(|word| json!({"content": word})), "stop");
    let server = Server::start([Answer { byte_by_byte: true, ..answer }]).await;
    let (reply, deltas) = ask("openai", &server, hello()).await.unwrap();
    assert_eq!(deltas, words.map(|word| Delta::Text(word.into())));
    assert_eq!((&reply["type"], &reply["content"]), (&json!("ai"), &json!(words.concat())));
    let usage =
        json!({"input_tokens": 9, "output_tokens": 4, "total_tokens": 13, "input_token_details": {"cache_read": 2}});
    assert_eq!((&reply["usage_metadata"], &reply["response_metadata"]["model_name"]), (&usage, &json!("m-1")));
    assert_eq!(server.last().header("authorization").unwrap(), format!("Bearer {KEY}"));
}

#[tokio::test]
async fn half_a_surrogate_pair_becomes_a_replacement_character() {
    let chunk = r#"{"choices": [{"delta": {"content": "\ud83d|\ud83d\ude00|\\ud83d"}, "finish_reason": "stop"}]}"#;
    assert_eq!(reply(Answer::events([json!(chunk)])).await["content"], "\u{fffd}|😀|\\ud83d");
}

#[tokio::test]
async fn tool_calls_are_told_apart_however_they_are_numbered() {
    let (a, b, f) = (Some("a"), Some("b"), Some("f"));
    let whole = |index, ids: [Option<&str>; 2]| {
        vec![piece(index, ids[0], f, r#"{"n":1}"#), piece(index, ids[1], f, r#"{"n":2}"#)]
    };
    let halves = |index, id, n: &str| [piece(index, id, f, r#"{"n":"#), piece(index, None, None, &format!("{n}}}"))];
    let ([a1, a2], [b1, b2]) = (halves(Some(0), a, "1"), halves(Some(1), b, "2"));
    let repeated =
        [(a, r#"{"n":"#), (a, "1}"), (b, r#"{"n":"#), (b, "2}")].map(|(id, text)| piece(Some(0), id, f, text));
    let spellings = [
        vec![a1, b1, a2, b2],
        [halves(None, a, "1"), halves(None, b, "2")].concat(),
        [halves(Some(0), a, "1"), halves(Some(0), b, "2")].concat(),
        repeated.to_vec(),
        whole(Some(0), [None, None]),
        whole(None, [a, a]),
    ];
    for pieces in spellings {
        let calls = &reply(stream(pieces.clone(), "tool_calls")).await["tool_calls"];
        assert_eq!(
            [&calls[0]["args"], &calls[1]["args"], &calls[2]],
            [&json!({"n": 1}), &json!({"n": 2}), &Json::Null],
            "{pieces:?}"
        );
        assert_ne!(calls[0]["id"].as_str().unwrap(), calls[1]["id"].as_str().unwrap());
    }
}

#[tokio::test]
async fn arguments_that_were_cut_off_make_no_call() {
    let call = |arguments| [piece(Some(0), Some("a"), Some("pay"), arguments)];
    for arguments in [r#"{"amount": 1"#, ""] {
        let cut = reply(stream(call(arguments), "length")).await;
        assert_eq!((&cut["tool_calls"], &cut["invalid_tool_calls"][0]["args"]), (&json!([]), &json!(arguments)));
        assert!(cut["invalid_tool_calls"][0]["error"].as_str().unwrap().contains("cut off"));
    }
    let empty = reply(stream(call(""), "tool_calls")).await;
    assert_eq!(empty["tool_calls"], json!([{"name": "pay", "args": {}, "id": "a", "type": "tool_call"}]));
}

#[tokio::test]
async fn reasoning_and_signatures_go_back_only_to_their_own_connection() {
    let signed = json!({"google": {"thought_signature": "c2ln"}});
    let mut call = piece(Some(0), Some("a"), Some("f"), "{}");
    call["tool_calls"][0]["extra_content"] = signed.clone();
    let thoughts = [json!({"reasoning_content": "Let me "}), json!({"reasoning_content": "see."}), call];
    let server = Server::start([stream(thoughts, "tool_calls")]).await;
    let history = conversation(json!([ask("openai", &server, hello()).await.unwrap().0]));
    ask("openai", &server, history.clone()).await.unwrap();
    let sent = &server.last().json()["messages"][0];
    assert_eq!((&sent["reasoning_content"], &sent["tool_calls"][0]["extra_content"]), (&json!("Let me see."), &signed));

    ask("openai", &server, ModelCall { connection: "other".into(), ..history }).await.unwrap();
    assert!(!server.last().body.contains("Let me") && !server.last().body.contains("c2ln"));
}

#[tokio::test]
async fn faults_name_the_provider_and_the_cause() {
    let error =
        |status, message: &str, code: &str| Answer::json(status, json!({"error": {"message": message, "code": code}}));
    let begun = || Answer::events([delta(piece(Some(0), Some("a"), Some("pay"), "{}"))]);
    let now = Some(Duration::ZERO);
    let cases = [
        (
            error(429, "Slow down", "rate_limit_exceeded").with("retry-after", "2"),
            "Slow down",
            Some(Duration::from_secs(2)),
        ),
        (error(429, "No credit", "insufficient_quota"), "No credit", None),
        (error(401, &format!("Incorrect API key: {KEY}"), "invalid_api_key"), "key: [hidden]", None),
        (Answer::new(502, "text/html", "<h1>Bad Gateway</h1>"), "502", now),
        (Answer::new(200, "text/html", "<html>"), "check the base URL", None),
        (Answer::events([json!({"error": {"message": "Oops", "type": "server_error"}})]), "Oops", now),
        (stream([], "content_filter"), "content_filter", None),
        (begun(), "ended its reply early", now),
        (Answer { end: End::Dropped, ..begun() }, "broke off", now),
        (Answer { end: End::Silent, ..begun() }, "stalled", now),
    ];
    for (answer, cause, passing) in cases {
        let failure = ask("openai", &Server::start([answer]).await, hello()).await.unwrap_err();
        assert!(
            failure.message.starts_with("the model provider `main` ") && failure.message.contains(cause),
            "{failure}"
        );
        assert_eq!(failure.passing, passing, "{failure}");
    }
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let whole = json!({"choices": [{"message": {"role": "assistant", "content": "hi"}, "finish_reason": "stop"}]});
    assert_eq!(reply(Answer::json(200, whole)).await["content"], "hi");
}
