use std::borrow::Cow;
use std::fmt::Write;

use super::{Cell, ToCell};

/// SQL that both databases take, with `?1`, `?2` … for its parameters.
#[derive(Clone, Debug)]
pub struct Statement {
    pub(crate) sql: Cow<'static, str>,
    pub(crate) parameters: Vec<Cell>,
}

/// A [`Statement`] from its text and its parameters.
macro_rules! sql {
    ($sql:expr $(, $parameter:expr)* $(,)?) => {
        $crate::Statement { sql: $sql.into(), parameters: vec![$($crate::db::ToCell::to_cell(&$parameter)),*] }
    };
}

impl Statement {
    /// Appends text, in which each `?` stands for the next of `parameters`.
    pub(crate) fn push(&mut self, text: &str, parameters: &[&dyn ToCell]) {
        let (sql, mut parameters) = (self.sql.to_mut(), parameters.iter());
        for part in text.split_inclusive('?') {
            sql.push_str(part);
            if part.ends_with('?') {
                self.parameters.push(parameters.next().expect("a parameter for each `?`").to_cell());
                _ = write!(sql, "{}", self.parameters.len());
            }
        }
    }

    /// Appends `(?, ?, …)`; with no values, a list that nothing is in.
    pub(crate) fn push_list(&mut self, values: &[impl ToCell]) {
        let marks = if values.is_empty() { "NULL".into() } else { vec!["?"; values.len()].join(", ") };
        self.push(&format!("({marks})"), &values.iter().map(|value| value as &dyn ToCell).collect::<Vec<_>>());
    }

    pub(crate) fn paged(mut self, page: crate::Page) -> Self {
        self.push(" LIMIT ? OFFSET ?", &[&page.limit, &page.offset]);
        self
    }

    pub(super) fn has_nul_in_text(&self) -> bool {
        self.parameters.iter().any(|cell| matches!(cell, Cell::Text(text) if text.contains('\0')))
    }
}

/// Statements that are stored together or not at all.
///
/// A guard must change exactly one row, or the rest is not run. Within one commit the guards of all units may run
/// before their other statements, so a guard may depend only on rows that guards write.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub(super) guard: Option<Statement>,
    pub(super) statements: Vec<Statement>,
}

impl Unit {
    pub fn new(statements: impl IntoIterator<Item = Statement>) -> Self {
        Self { guard: None, statements: statements.into_iter().collect() }
    }

    pub fn guarded(guard: Statement) -> Self {
        Self { guard: Some(guard), statements: Vec::new() }
    }

    #[must_use]
    pub fn and(mut self, statements: impl IntoIterator<Item = Statement>) -> Self {
        self.statements.extend(statements);
        self
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Statement> {
        self.guard.iter().chain(&self.statements)
    }
}
