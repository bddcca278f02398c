//! Python source text, laid out as `ruff format` would. It knows nothing of workflows.

mod expression;
mod module;
mod names;
mod text;

pub(crate) use expression::Py;
pub(crate) use module::Module;
pub(crate) use names::{Names, is_identifier};

pub(crate) const LINE_WIDTH: usize = 120;
const INDENT: &str = "    ";
