//! The HTTP clients, and what every caller of them needs: bounded reads, and faults told from passing ones.

use std::error::Error;
use std::fmt::Display;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, ClientBuilder, Response, StatusCode};
use superstep_workflow::Failure;

use crate::guard::Guard;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const ERROR_BYTES: usize = 64 << 10;

/// No client follows a redirect to another origin, which would carry credentials along.
pub struct Web {
    pub guard: Guard,
    guarded: OnceLock<Result<Client, Failure>>,
    trusted: OnceLock<Result<Client, Failure>>,
    following: OnceLock<Result<Client, Failure>>,
}

impl Web {
    pub fn new(guard: Guard) -> Self {
        Self { guard, guarded: OnceLock::new(), trusted: OnceLock::new(), following: OnceLock::new() }
    }

    /// For a URL that a workflow or a caller chose. A proxy would resolve the name out of the guard's sight.
    pub fn guarded(&self, url: &url::Url) -> Result<&Client, Failure> {
        self.guard.check(url)?;
        let client = self
            .guarded
            .get_or_init(|| build(Client::builder().no_proxy().dns_resolver(self.guard.clone()), Policy::none()));
        client.as_ref().map_err(Clone::clone)
    }

    /// For a connection's address, which an admin chose.
    pub fn trusted(&self) -> Result<&Client, Failure> {
        self.trusted.get_or_init(|| build(Client::builder(), Policy::none())).as_ref().map_err(Clone::clone)
    }

    /// As [`Self::trusted`], but it follows a few redirects within the origin.
    pub fn following(&self) -> Result<&Client, Failure> {
        let decide = |attempt: Attempt| {
            let earlier = attempt.previous();
            let stays = earlier.len() < 4 && earlier.iter().all(|url| url.origin() == attempt.url().origin());
            if stays { attempt.follow() } else { attempt.stop() }
        };
        self.following.get_or_init(|| build(Client::builder(), Policy::custom(decide))).as_ref().map_err(Clone::clone)
    }
}

fn build(builder: ClientBuilder, redirects: Policy) -> Result<Client, Failure> {
    // It fails only if a provider is installed already.
    #[allow(deprecated, reason = "the other provider takes minutes to compile")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    builder
        .redirect(redirects)
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("superstep/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(|error| Failure::new("HttpError", format!("no HTTP client could be made: {}", root_cause(&error))))
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

/// A request that got no complete answer. The URL is left out, since its query may hold a credential.
pub fn unanswered(kind: &str, who: impl Display, error: reqwest::Error) -> Failure {
    let error = error.without_url();
    if let Some(refusal) = causes(&error).find_map(|cause| cause.downcast_ref::<Failure>()) {
        return refusal.clone();
    }
    let what = if error.is_connect() { "could not be reached" } else { "gave no complete answer" };
    let failure = Failure::new(kind, format!("{who} {what}: {}", root_cause(&error)));
    if error.is_builder() { failure } else { failure.passing(Duration::ZERO) }
}

pub fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504 | 506..)
}

/// An answer whose status is an error. `explain` finds the reason in its body.
pub async fn refused(
    kind: &str,
    who: impl Display,
    response: Response,
    explain: impl FnOnce(&str) -> String,
) -> Failure {
    let (status, wait) = (response.status(), retry_after(response.headers()));
    let reason = explain(read_text(response, ERROR_BYTES).await.ok().flatten().unwrap_or_default().trim());
    let separator = if reason.is_empty() { "" } else { ": " };
    let phrase = status.canonical_reason().map(|phrase| format!(" {phrase}")).unwrap_or_default();
    let failure = Failure::new(kind, format!("{who} answered {}{phrase}{separator}{reason}", status.as_u16()));
    if is_passing(status) { failure.passing(wait.unwrap_or_default()) } else { failure }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let moment = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    moment.duration_since(jiff::Timestamp::now()).try_into().ok()
}

/// The body in the character set that it declares, or None if it is longer than `limit` bytes.
pub async fn read_text(mut response: Response, limit: usize) -> Result<Option<String>, reqwest::Error> {
    let mut whole = http::Response::new(Vec::new());
    while let Some(chunk) = response.chunk().await? {
        if whole.body().len() + chunk.len() > limit {
            return Ok(None);
        }
        whole.body_mut().extend_from_slice(&chunk);
    }
    *whole.headers_mut() = std::mem::take(response.headers_mut());
    Response::from(whole).text().await.map(Some)
}

pub fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), String> {
    let parsed = name.parse().map_err(|_| format!("`{}` is not the name of a header", name.escape_debug()))?;
    let value = HeaderValue::from_bytes(value.trim().as_bytes())
        .map_err(|_| format!("the header `{name}` would hold a line break or a control character"))?;
    Ok((parsed, value))
}

pub async fn within<T>(
    limit: Duration,
    who: impl Display,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        let message = format!("{who} did not answer within {} s", limit.as_secs_f64());
        Err(Failure::new("TimeoutError", message).passing(Duration::ZERO))
    })
}
