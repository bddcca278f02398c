//! Says why an expectation does not hold.

use std::sync::LazyLock;

use regex::Regex;
use superstep_workflow::Value;
use superstep_workflow::template::{Expression, Scope};

const SHOWN_CHARS: usize = 500;

/// None if it holds.
pub fn unmet(expectation: &Expression, scope: &Scope) -> Option<String> {
    let source = expectation.source().trim();
    match expectation.holds(scope) {
        Ok(true) => None,
        Ok(false) => {
            let found = sides(source, scope).unwrap_or_else(|| fields(source, scope));
            Some(found.iter().fold(format!("expected {source}"), |text, line| format!("{text}\n  but {line}")))
        }
        Err(error) => Some(format!("could not evaluate {source}: {error}")),
    }
}

fn value(source: &str, scope: &Scope) -> Option<Value> {
    Expression::new(source.into()).evaluate(scope).ok()
}

fn describe(source: &str, scope: &Scope) -> Option<String> {
    let shown = value(source, scope)?.to_string();
    let more = if shown.chars().nth(SHOWN_CHARS).is_some() { "…" } else { "" };
    Some(format!("{} is {shown:.SHOWN_CHARS$}{more}", source.trim()))
}

/// The sides of a lone comparison that are not constants. An operator in a string or in brackets has no valid sides.
fn sides(source: &str, scope: &Scope) -> Option<Vec<String>> {
    static OPERATOR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[=!<>]=|[<>]|\b(not in|in|and|or)\b").expect("a valid pattern"));
    let mut splits = OPERATOR.find_iter(source).filter_map(|operator| {
        let sides = [&source[..operator.start()], &source[operator.end()..]];
        sides.iter().all(|side| value(side, scope).is_some()).then_some(sides)
    });
    let sides = splits.next().filter(|_| splits.next().is_none())?;
    Some(sides.into_iter().filter(|side| VARIABLE.is_match(side)).filter_map(|side| describe(side, scope)).collect())
}

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(state|context|error)\b(\.\w+)?").expect("a valid pattern"));

fn fields(source: &str, scope: &Scope) -> Vec<String> {
    let names: std::collections::BTreeSet<_> = VARIABLE.find_iter(source).map(|name| name.as_str()).collect();
    names.into_iter().filter_map(|name| describe(name, scope)).collect()
}

pub fn is_about_error(expectation: &Expression) -> bool {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|\.\w+|\w+"#).expect("a valid pattern"));
    ERROR.find_iter(expectation.source()).any(|token| token.as_str() == "error")
}
