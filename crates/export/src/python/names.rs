use std::collections::HashSet;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// With `l`, `I` and `O`, which linters refuse as names.
const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield l I O";
const LONGEST: usize = 40;

/// Whether `name` can stand in source as it is. Python would normalise letters outside ASCII.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Hands out identifiers that resemble any given text and differ from each other.
pub(crate) struct Names {
    taken: HashSet<String>,
}

impl Names {
    /// `reserved` lists, between spaces, the names that are in use already.
    pub(crate) fn beside(reserved: &str) -> Self {
        Self { taken: reserved.split_whitespace().map(String::from).collect() }
    }

    /// `kind`, such as `node`, is added to a name that cannot stand alone.
    pub(crate) fn fresh(&mut self, text: &str, kind: &str) -> String {
        let plain: String = text.to_lowercase().replace('đ', "d").nfkd().filter(|c| !is_combining_mark(*c)).collect();
        let words: Vec<_> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut name = words.join("_").to_ascii_lowercase();
        name.truncate(LONGEST);
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name = format!("{kind}_{name}").trim_end_matches('_').into();
        }
        if !is_identifier(&name) || self.taken.contains(&name) {
            name = format!("{name}_{kind}");
        }
        if self.taken.contains(&name) {
            let mut numbered = (self.taken.len()..).map(|number| format!("{name}_{number}"));
            name = numbered.find(|name| !self.taken.contains(name)).expect("numbers do not run out");
        }
        self.taken.insert(name.clone());
        name
    }
}
