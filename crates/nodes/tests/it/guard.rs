use serde_json::json;
use superstep_nodes::{Outside, Settings};

use crate::outside;
use crate::server::{Answer, Server};

/// `check_url` only reads the text: nothing is resolved or called.
fn passes(allow_hosts: &[&str], host: &str) -> bool {
    outside(allow_hosts).check_url(&format!("http://{host}/")).is_ok()
}

#[test]
fn only_public_addresses_pass_however_they_are_spelled() {
    let private = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 \
                   169.254.0.1 100.64.0.1 224.0.0.1 [::1] [::] [::ffff:10.0.0.1] [64:ff9b::a00:1] [fd00::1] [fe80::1] \
                   localhost LOCALHOST. app.localhost example.com@127.0.0.1";
    for host in private.split(' ') {
        assert!(!passes(&[], host), "{host}");
    }
    for host in ["93.184.215.14", "[2606:2800:21f::1]", "example.com"] {
        assert!(passes(&[], host), "{host}");
    }
    assert!(outside(&[]).check_url("file:///data").is_err());
}

#[test]
fn allowed_hosts_pass_and_their_neighbours_do_not() {
    let allowed = ["10.1.0.0/16", " 192.168.0.7 ", "::1", "*.App.localhost", ""];
    for host in ["10.1.9.9", "192.168.0.7:81", "[::1]", "a.app.localhost"] {
        assert!(passes(&allowed, host), "{host}");
    }
    for host in ["10.2.0.1", "192.168.0.8", "myapp.localhost"] {
        assert!(!passes(&allowed, host), "{host}");
    }
}

#[test]
fn an_entry_that_would_match_nothing_is_refused() {
    for entry in ["http://api.internal", "api.internal:8080", "*", "10.0.0.0/40"] {
        let error = Outside::new(Settings { allow_hosts: vec![entry.into()] }).err().unwrap();
        assert!(error.contains(entry), "{error}");
    }
}

#[tokio::test]
async fn a_webhook_is_guarded_and_follows_no_redirect() {
    let server = Server::start([Answer::json(200, json!({})), Answer::redirect(307, "/elsewhere")]).await;
    let url = format!("{}/hook", server.url);
    let refusal = outside(&[]).post(&url, &[], Vec::new()).await.unwrap_err();
    assert!(refusal.message.contains("STUDIO_ALLOW_HOSTS") && refusal.passing.is_none());
    assert!(server.requests().is_empty());

    let allowed = outside(&["127.0.0.1"]);
    allowed.post(&url, &[("x-signature", "s".into())], b"{}".into()).await.unwrap();
    assert_eq!((server.last().header("x-signature"), server.last().json()), (Some("s"), json!({})));
    assert!(allowed.post(&url, &[], Vec::new()).await.unwrap_err().message.contains("307"));
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn a_name_is_checked_by_what_it_resolves_to() {
    let server = Server::start([Answer::json(200, json!({}))]).await;
    // The URL passes as written, since 127.0.0.1 is allowed, and the resolver then keeps only that address.
    outside(&["127.0.0.1"]).post(&server.url.replace("127.0.0.1", "localhost"), &[], Vec::new()).await.unwrap();
    assert_eq!(server.requests().len(), 1);
}
