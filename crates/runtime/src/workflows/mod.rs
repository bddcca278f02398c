//! The saved workflows.

mod calls;
pub mod catalog;
mod drafts;
pub mod editing;
pub mod history;
pub mod import;
mod removal;
