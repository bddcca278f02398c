//! Which of an item's text a search by `query` looks at.

use superstep_store::items::Item;
use superstep_workflow::Value;

/// Embedding models refuse more than about 8,000 tokens.
const TEXT_BYTES: usize = 8000;
const TEXTS: usize = 256;

/// The path to the whole value.
pub const WHOLE: &str = "$";

/// Paths are such as `title`, `author.name`, `chapters[0]` or `chapters[*].text`.
pub fn check(paths: &[String]) -> Result<(), String> {
    match paths.iter().find(|path| path.contains(['{', '}']) || steps(path).next().is_none()) {
        Some(path) => Err(format!("`index` cannot hold `{path}`; list paths such as `title` or `parts[*].text`")),
        None => Ok(()),
    }
}

/// One text for each place that a path leads to.
pub fn texts(item: &Item) -> Vec<String> {
    let value = Value::from(item.value.0.clone());
    let places = item.indexed.iter().flat_map(|path| {
        steps(path)
            .fold(vec![&value], |places, step| places.into_iter().flat_map(|place| follow(place, step)).collect())
    });
    let texts = places.map(|place| {
        let mut text = String::new();
        write_plain(place, &mut text);
        text.trim().to_owned()
    });
    texts.filter(|text| !text.is_empty()).take(TEXTS).collect()
}

pub fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_BYTES)]
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty())
}

fn follow<'a>(place: &'a Value, step: &str) -> Vec<&'a Value> {
    match (place, step) {
        (_, WHOLE) => vec![place],
        (Value::List(items), "*") => items.iter().collect(),
        (Value::Map(members), "*") => members.iter().map(|(_, member)| member).collect(),
        (Value::List(items), _) => {
            let index = step.parse().ok().and_then(|index: isize| {
                if index < 0 { items.len().checked_add_signed(index) } else { Some(index.unsigned_abs()) }
            });
            index.and_then(|index| items.get(index)).into_iter().collect()
        }
        _ => vec![&place[step]],
    }
}

/// Without JSON's escapes, which would join a line break to the next word.
fn write_plain(value: &Value, text: &mut String) {
    match value {
        Value::List(items) => items.iter().for_each(|item| write_plain(item, text)),
        Value::Map(members) => {
            for (key, member) in members.iter() {
                text.extend([key, ": "]);
                write_plain(member, text);
            }
        }
        plain => text.extend([&plain.to_text(), "\n"]),
    }
}
