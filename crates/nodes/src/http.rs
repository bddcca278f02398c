//! The `http` node, and the POST that webhooks use.

use percent_encoding::percent_decode_str;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, Response, StatusCode};
use superstep_workflow::call::{HttpBody, HttpCall, is_credential};
use superstep_workflow::value::{JsonError, from_json};
use superstep_workflow::{Failure, Map, Text, Value, format, map};
use url::{Position, Url};

use crate::connection::{HttpApi, add_secret_query};
use crate::web::{self, DEFAULT_TIMEOUT, Web};

const KIND: &str = "HttpError";
const RESPONSE_BYTES: usize = 10 << 20;
const REDIRECTS: usize = 10;

fn failure(message: impl ToString) -> Failure {
    Failure::new(KIND, message)
}

pub fn parse_url(text: &str) -> Result<Url, Failure> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let shown = text.split('?').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
        failure(format!("`{}` is not a URL that starts with http:// or https://", shown.escape_debug()))
    })
}

/// A URL without the parts that hold credentials.
fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

/// The credentials that the node itself puts into headers.
pub fn credentials(call: &HttpCall) -> impl Iterator<Item = Text> {
    call.headers.iter().filter(|(name, _)| is_credential(name)).map(|(_, value)| value.to_text())
}

/// Null leaves a parameter out, and a list repeats it.
fn pairs(map: &Map) -> impl Iterator<Item = (&Text, Text)> {
    map.iter().flat_map(|(name, value)| {
        let values: Vec<&Value> = value.as_list().map_or_else(|| vec![value], |list| list.iter().collect());
        values.into_iter().filter(|value| !value.is_null()).map(move |value| (name, value.to_text()))
    })
}

fn is_below(url: &Url, base: &Url) -> bool {
    // Some servers decode a path before they resolve its dots.
    let climbs = percent_decode_str(url.path()).decode_utf8_lossy().split(['/', '\\', ';']).any(|part| part == "..");
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && !climbs && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// One request of a call that may be redirected.
struct Hop {
    method: Method,
    url: Url,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
}

impl Hop {
    fn first(api: Option<&HttpApi>, call: &HttpCall, idempotency_key: &str) -> Result<Self, Failure> {
        let mut url = match api {
            Some(api) => Self::bound(api, call)?,
            None => parse_url(&call.url)?,
        };
        for (name, value) in pairs(&call.query) {
            url.query_pairs_mut().append_pair(name, &value);
        }
        let mut headers = HeaderMap::new();
        for (name, value) in pairs(&call.headers) {
            let (name, value) = web::header(name, &value).map_err(failure)?;
            if name == "content-length" || name == "transfer-encoding" || (name == "host" && api.is_some()) {
                return Err(failure(format!("a node cannot set the header `{name}`")));
            }
            headers.append(name, value);
        }
        let (name, key) = web::header("idempotency-key", idempotency_key).map_err(failure)?;
        headers.entry(name).or_insert(key);
        let body = call.body.as_ref().map(|body| {
            let (kind, text) = match body {
                HttpBody::Json(value) => ("application/json", value.to_string()),
                HttpBody::Text(text) => ("text/plain; charset=utf-8", text.to_string()),
                HttpBody::Form(fields) => (
                    "application/x-www-form-urlencoded",
                    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs(fields)).finish(),
                ),
            };
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
            text.into_bytes()
        });
        let method = match call.method {
            format::Method::Get => Method::GET,
            format::Method::Post => Method::POST,
            format::Method::Put => Method::PUT,
            format::Method::Patch => Method::PATCH,
            format::Method::Delete => Method::DELETE,
            format::Method::Head => Method::HEAD,
        };
        Ok(Self { method, url, headers, body })
    }

    fn bound(api: &HttpApi, call: &HttpCall) -> Result<Url, Failure> {
        let url = match Url::parse(&call.url) {
            Ok(url) if url.has_host() => url,
            _ if call.url.is_empty() || call.url.starts_with('?') => {
                parse_url(&format!("{}{}", api.base_url.0, call.url))?
            }
            _ => parse_url(&api.base_url.below(call.url.trim_start_matches('/')))?,
        };
        if is_below(&url, &api.base_url.0) {
            return Ok(url);
        }
        let name = call.connection.as_deref().unwrap_or_default();
        Err(failure(format!(
            "{} is not below {}, the base URL of the connection `{name}`",
            shown(&url),
            api.base_url.0
        )))
    }

    fn name(&self) -> String {
        format!("{} {}", self.method, shown(&self.url))
    }

    /// Only what is below the connection's base URL gets its credentials, and passes the guard unasked.
    async fn send(&self, web: &Web, api: Option<&HttpApi>) -> Result<Response, Failure> {
        let (mut url, mut headers) = (self.url.clone(), self.headers.clone());
        let client = match api.filter(|api| is_below(&url, &api.base_url.0)) {
            Some(api) => {
                headers.extend(api.headers().map_err(failure)?);
                add_secret_query(&mut url, &api.secret_query);
                web.trusted()?
            }
            None => web.guarded(&url)?,
        };
        let mut request = client.request(self.method.clone(), url).headers(headers);
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        } else if matches!(self.method, Method::POST | Method::PUT | Method::PATCH) {
            request = request.header("content-length", 0);
        }
        request.send().await.map_err(|error| web::unanswered(KIND, self.name(), error))
    }

    /// Turns into the next request, if the response is a redirect.
    fn follow(&mut self, response: &Response) -> Result<bool, Failure> {
        let status = response.status().as_u16();
        let Some(location) = response.headers().get(LOCATION).filter(|_| matches!(status, 301..=303 | 307 | 308))
        else {
            return Ok(false);
        };
        let next = self.url.join(&String::from_utf8_lossy(location.as_bytes()));
        let next = parse_url(next.map_err(|_| failure(format!("{} redirects to no URL", self.name())))?.as_str())?;
        if next.origin() != self.url.origin() {
            let own = self.headers.keys().filter(|name| is_credential(name.as_str()) || *name == "host");
            for name in own.cloned().collect::<Vec<_>>() {
                self.headers.remove(name);
            }
        }
        if (status == 303 && self.method != Method::HEAD) || (status < 303 && self.method == Method::POST) {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        self.url = next;
        Ok(true)
    }
}

pub async fn request(web: &Web, api: Option<&HttpApi>, call: &HttpCall, key: &str) -> Result<Value, Failure> {
    let mut hop = Hop::first(api, call, key)?;
    web::within(call.timeout.unwrap_or(DEFAULT_TIMEOUT), hop.name(), async {
        for _ in 0..=REDIRECTS {
            let response = hop.send(web, api).await?;
            if !hop.follow(&response)? {
                return result(&hop.name(), response).await;
            }
        }
        Err(failure(format!("{} was reached after more than {REDIRECTS} redirects", hop.name())))
    })
    .await
}

async fn result(who: &str, response: Response) -> Result<Value, Failure> {
    let status = response.status().as_u16();
    if status >= 400 {
        return Err(web::refused(KIND, who, response, str::to_owned).await);
    }
    let joined = |name| {
        let values = response.headers().get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    let headers: Map = response.headers().keys().map(|name| (name.as_str().into(), joined(name).into())).collect();
    let text = web::read_text(response, RESPONSE_BYTES).await.map_err(|error| web::unanswered(KIND, who, error))?;
    let text = text.ok_or_else(|| failure(format!("{who} answered with more than {} MiB", RESPONSE_BYTES >> 20)))?;
    let json = match from_json(text.as_bytes()) {
        Ok(json) => json,
        Err(error) if !matches!(error, JsonError::Syntax(_)) && headers["content-type"].to_text().contains("json") => {
            return Err(failure(format!("the JSON from {who} cannot be read: {error}")));
        }
        Err(_) => Value::Null,
    };
    Ok(map! { "status" => status, "headers" => headers, "text" => text, "json" => json }.into())
}

pub async fn post(web: &Web, url: &str, headers: &[(&str, String)], body: Vec<u8>) -> Result<(), Failure> {
    let headers = headers.iter().map(|(name, value)| web::header(name, value)).collect::<Result<_, _>>();
    let hop = Hop { method: Method::POST, url: parse_url(url)?, headers: headers.map_err(failure)?, body: Some(body) };
    // A webhook's path is often its credential.
    let who = hop.url.origin().ascii_serialization();
    web::within(DEFAULT_TIMEOUT, &who, async {
        let response = hop
            .send(web, None)
            .await
            .map_err(|failure| Failure { message: failure.message.replace(&hop.name(), &who).into(), ..failure })?;
        if response.status().is_success() {
            Ok(())
        } else {
            Err(web::refused(KIND, &who, response, |_| String::new()).await)
        }
    })
    .await
}

/// Many APIs have nothing at their base URL, so only a refusal of the credentials or a server's fault counts.
pub async fn probe(web: &Web, api: &HttpApi) -> Result<String, Failure> {
    let hop = Hop { method: Method::GET, url: api.base_url.0.clone(), headers: HeaderMap::new(), body: None };
    let response = hop.send(web, Some(api)).await?;
    let status = response.status();
    if status.is_server_error() || matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return Err(web::refused(KIND, hop.name(), response, str::to_owned).await);
    }
    Ok(format!("{} answered {status}", hop.name()))
}
