//! Reads a reply's server-sent events.

use std::sync::LazyLock;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, future::ready};
use regex::{Captures, Regex};
use reqwest::{Response, header::CONTENT_TYPE};
use sse_stream::SseStream;
use superstep_workflow::Failure;
use tokio::time::timeout;

use super::{Endpoint, Fault, REPLY_BYTES, Reply};

/// Adds the data of one event to the reply. It changes nothing if the data cannot be parsed.
pub type Reader = fn(&str, &mut Reply) -> Result<(), Fault>;

/// How long the end of the body is awaited after the last event, which lets the connection be used again.
const LINGER: Duration = Duration::from_millis(50);

pub async fn read(
    endpoint: &Endpoint<'_>,
    response: Response,
    reader: Reader,
    reply: &mut Reply<'_>,
) -> Result<(), Failure> {
    let kind = response.headers().get(CONTENT_TYPE).map(|kind| kind.as_bytes()).unwrap_or_default();
    if kind.starts_with(b"application/json") || kind.starts_with(b"text/html") {
        // A server that cannot stream sends the whole reply as one object.
        return add(&endpoint.text(response).await?, reader, reply).map_err(|fault| endpoint.failure(fault));
    }
    let mut received = 0;
    let bytes = response.bytes_stream().try_filter(|chunk| ready(!chunk.is_empty())).map(move |chunk| {
        let chunk = chunk.map_err(|error| std::io::Error::other(crate::web::root_cause(&error.without_url())))?;
        received += chunk.len();
        if received > REPLY_BYTES { Err(std::io::Error::other("it is too long")) } else { Ok(chunk) }
    });
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bytes));
    let failure = loop {
        if reply.closed {
            let _ = timeout(LINGER, events.next()).await;
            return Ok(());
        }
        let cause = match timeout(endpoint.stall(), events.next()).await {
            Ok(Some(Ok(event))) => {
                if let Some(data) = event.data.filter(|data| !data.is_empty()) {
                    add(&data, reader, reply).map_err(|fault| endpoint.failure(fault))?;
                }
                continue;
            }
            Ok(Some(Err(error))) => format!("broke off its reply: {}", crate::web::root_cause(&error)),
            Ok(None) => "ended its reply early".to_owned(),
            Err(_) => break endpoint.stalled(),
        };
        break endpoint.failure(Fault::Passing(cause));
    };
    // Once the reason for finishing has come, only the count of tokens can be missing.
    if reply.finish_reason.is_some() { Ok(()) } else { Err(failure) }
}

fn add(data: &str, reader: Reader, reply: &mut Reply) -> Result<(), Fault> {
    /// A whole pair, or half of one (captured), or another escape.
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.").expect("a valid pattern"));
    reader(data, reply).or_else(|fault| {
        // Half of a surrogate pair is no character, and the JSON reader refuses it.
        let mended =
            ESCAPE.replace_all(data, |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned());
        if mended == data { Err(fault) } else { reader(&mended, reply) }
    })?;
    if reply.size() > superstep_workflow::limits::STATE_BYTES { Err(Fault::too_long()) } else { Ok(()) }
}
