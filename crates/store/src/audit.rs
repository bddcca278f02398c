//! The audit log. An entry is committed with what it records, and is never changed.

use superstep_workflow::{Map, Text};

use crate::{Database, Json, Position, Result};

row! {
    pub struct Entry in "audit" {
        pub position: Position,
        pub actor: Json<Text>,
        /// `subject.verb`, such as `token.created`.
        pub action: Text,
        pub target: Json<Text>,
        pub details: Json<Map>,
    }
}

#[derive(Clone, Default)]
pub struct Filter {
    /// Each must be somewhere in the entry; the case of ASCII letters does not matter.
    pub words: Vec<String>,
    /// What the action begins with.
    pub action: Option<String>,
    pub from: Option<Position>,
    pub before: Option<Position>,
}

fn like_pattern(text: &str) -> String {
    text.to_ascii_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_")
}

/// Newest first.
pub async fn search(database: &Database, filter: &Filter, limit: i64) -> Result<Vec<Entry>> {
    let range = Entry::select("WHERE position >= ?1 AND position < ?2");
    let mut query = sql!(range, filter.from.unwrap_or(0), filter.before.unwrap_or(Position::MAX));
    if let Some(action) = &filter.action {
        query.push(" AND action LIKE ? ESCAPE '!'", &[&format!("{}%", like_pattern(action))]);
    }
    for word in &filter.words {
        let stored = serde_json::to_string(word).expect("text serialises");
        let pattern = format!("%{}%", like_pattern(&stored[1..stored.len() - 1]));
        query.push(" AND lower(actor || action || target || details) LIKE ? ESCAPE '!'", &[&pattern]);
    }
    query.push(" ORDER BY position DESC LIMIT ?", &[&limit]);
    database.all(query).await
}
