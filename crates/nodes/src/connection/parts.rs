//! The types that connections are made of.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use reqwest::header::HeaderMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::web;

/// Text that only its serialised form and [`Secret::expose`] give away.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "", extend("writeOnly" = true, "format" = "password"))]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("[hidden]")
    }
}

/// A field of this type needs `#[schemars(extend("writeOnly" = true))]`.
pub type SecretMap = BTreeMap<String, Secret>;

/// `own`, and then `extra`, which wins.
pub fn secret_headers(own: Option<(&str, String)>, extra: &SecretMap) -> Result<HeaderMap, String> {
    let own = own.iter().map(|(name, value)| (*name, value.as_str()));
    let mut headers = HeaderMap::new();
    for (name, value) in own.chain(extra.iter().map(|(name, value)| (name.as_str(), value.expose()))) {
        let (name, mut value) = web::header(name, value)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

/// A redirect may have brought a parameter along already.
pub fn add_secret_query(url: &mut Url, parameters: &SecretMap) {
    for (name, value) in parameters {
        if !url.query_pairs().any(|pair| pair.0 == *name && pair.1 == value.expose()) {
            url.query_pairs_mut().append_pair(name, value.expose());
        }
    }
}

pub fn bearer(token: &Secret) -> (&'static str, String) {
    ("authorization", format!("Bearer {}", token.expose().trim()))
}

/// An HTTP URL that can be shown: it has no password and no query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BaseUrl(pub Url);

impl BaseUrl {
    pub fn below(&self, path: &str) -> String {
        format!("{}/{path}", self.0.as_str().trim_end_matches('/'))
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url = crate::http::parse_url(&text).map_err(|failure| failure.message.to_string())?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err("a connection's URL is shown, so it cannot hold a user, a password, a query or a fragment; \
                        put credentials into the secret fields"
                .into());
        }
        Ok(Self(url))
    }
}

impl From<BaseUrl> for String {
    fn from(url: BaseUrl) -> Self {
        url.0.into()
    }
}

impl JsonSchema for BaseUrl {
    fn schema_name() -> Cow<'static, str> {
        "BaseUrl".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "uri"})
    }
}
