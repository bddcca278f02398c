//! Any text as a string literal or a docstring.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A literal in the quotes that need the fewest escapes.
pub(super) fn literal(text: &str) -> String {
    let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
    format!("{quote}{}{quote}", escaped(text, quote))
}

/// What cannot be seen, or could end the line or turn its direction, is written as an escape.
fn escaped(text: &str, quote: char) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            _ if letter == '\\' || letter == quote => escaped.extend(['\\', letter]),
            _ if letter == ' ' || (!letter.is_whitespace() && letter.width().is_some_and(|width| width > 0)) => {
                escaped.push(letter);
            }
            ..='\u{ffff}' => escaped.push_str(&format!("\\u{:04x}", letter as u32)),
            _ => escaped.push_str(&format!("\\U{:08x}", letter as u32)),
        }
    }
    escaped
}

/// Literals that add up to `text`: one for each line, cut at spaces to fit `width`.
pub(super) fn pieces(text: &str, width: usize) -> Vec<String> {
    let lines = text.split_inclusive('\n').flat_map(|line| fill(line, width.saturating_sub(2)));
    lines.map(|piece| literal(&piece)).collect()
}

fn fill(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0);
    for word in text.split_inclusive(' ') {
        let needed = escaped(word, '"').width();
        match lines.last_mut() {
            Some(line) if used + needed <= width => line.push_str(word),
            _ => {
                lines.push(word.into());
                used = 0;
            }
        }
        used += needed;
    }
    lines
}

/// The lines of a docstring that holds the words of `text`.
pub(super) fn docstring(text: &str, width: usize) -> Vec<String> {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let filled = fill(&words, width.saturating_sub(7));
    let mut lines: Vec<_> = filled.iter().map(|line| escaped(line.trim_end(), '"')).collect();
    match &mut lines[..] {
        [] => {}
        [only] => *only = format!("\"\"\"{only}\"\"\""),
        [first, ..] => {
            first.insert_str(0, "\"\"\"");
            lines.push("\"\"\"".into());
        }
    }
    lines
}
