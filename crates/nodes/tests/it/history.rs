use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::server::Server;
use crate::{ask, conversation, openai, seeded};

fn message() -> impl Strategy<Value = Json> {
    let calls = || prop::collection::vec("[a-c]".prop_map(|id| json!({"id": id, "name": "f", "args": {}})), 0..3);
    prop_oneof![
        Just(json!({"type": "human", "content": "hi"})),
        "[a-d]".prop_map(|id| json!({"type": "tool", "tool_call_id": id, "content": format!("result of {id}")})),
        (calls(), calls()).prop_map(|(valid, invalid)| {
            json!({"type": "ai", "content": "", "tool_calls": valid, "invalid_tool_calls": invalid})
        }),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_tool_call_is_followed_by_exactly_one_result(history in prop::collection::vec(message(), 20..40)) {
        let sent = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let server = Server::start([openai::stream([], "stop")]).await;
            ask("openai", &server, conversation(history.into())).await.unwrap();
            server.last().json()
        });
        let mut messages = sent["messages"].as_array().unwrap().iter();
        while let Some(message) = messages.next() {
            prop_assert_ne!(&message["role"], "tool");
            let mut seen = std::collections::HashSet::new();
            for call in message["tool_calls"].as_array().into_iter().flatten() {
                let (id, result) = (call["id"].as_str().unwrap(), messages.next().unwrap());
                prop_assert!(seen.insert(id) && result["tool_call_id"] == id);
                let text = result["content"].as_str().unwrap();
                prop_assert!(text.strip_prefix("result of ") == Some(id) || text.contains("cancelled"));
            }
        }
    }
}
