use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::environment::{ENVIRONMENT, TextTemplate};
use super::{Expression, Scope, Snippet, TemplateError, compiled_from, tree::leading_expression};
use crate::Text;

/// The colon stays, so that a value can be `host:port`.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// A URL whose values are percent-encoded, except one at its very start (a base URL) and those marked `| safe`.
pub struct UrlTemplate {
    source: Text,
    base: Option<Expression>,
    rest: TextTemplate,
}

compiled_from!(UrlTemplate, Text, {"type": "string", "description": "A Jinja template whose values are percent-encoded."});

/// The expression that a URL template starts with, if any, and the rest of the template.
pub fn split_base(source: &str) -> (Option<&str>, &str) {
    leading_expression(source).map_or((None, source), |(base, rest)| (Some(base), rest))
}

impl UrlTemplate {
    pub fn new(source: Text) -> Self {
        let mut escaping = ENVIRONMENT.clone();
        escaping.set_formatter(|out, _, value| {
            let text = value.to_string();
            Ok(if value.is_safe() {
                out.write_str(&text)
            } else {
                write!(out, "{}", utf8_percent_encode(&text, ESCAPED))
            }?)
        });
        let (base, rest) = split_base(&source);
        let (base, rest) = (base.map(|base| Expression::new(base.into())), TextTemplate::new(rest.into(), escaping));
        Self { source, base, rest }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn render(&self, scope: &Scope) -> Result<String, TemplateError> {
        let base = self.base.as_ref().map(|base| base.evaluate(scope)).transpose()?.unwrap_or_default();
        let url = format!("{}{}", base.to_text(), self.rest.render(scope)?).trim().to_owned();
        // No escaping keeps a URL parser from reading these segments as "here" and "up".
        let path = url.split(['?', '#']).next().unwrap_or_default();
        if path.split(['/', '\\']).any(|part| matches!(&*percent_decode_str(part).decode_utf8_lossy(), "." | "..")) {
            return Err(TemplateError(format!("the path of `{}` would hold a `.` or `..` segment", self.source)));
        }
        Ok(url)
    }

    pub(crate) fn snippet(&self) -> Snippet<'_> {
        Snippet::Template(&self.source)
    }
}
