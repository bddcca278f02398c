//! The saved workflows.

pub mod catalog;
pub mod import;
