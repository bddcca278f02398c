use std::sync::Arc;

use minijinja::{Value as Jinja, value::Object};

use crate::{Map, Value};

/// A name that templates can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    State,
    Context,
    Run,
    Item,
    Index,
    Result,
    Error,
    Args,
}

impl Variable {
    pub const NAMES: [&str; 8] = ["state", "context", "run", "item", "index", "result", "error", "args"];
}

/// The values of the names that a template can use.
#[derive(Clone, Debug, Default)]
pub struct Scope(Arc<Variables>);

#[derive(Clone, Debug, Default)]
struct Variables([Option<Value>; Variable::NAMES.len()]);

impl Scope {
    #[must_use]
    pub fn with(mut self, variable: Variable, value: impl Into<Value>) -> Self {
        Arc::make_mut(&mut self.0).0[variable as usize] = Some(value.into());
        self
    }

    pub fn get(&self, variable: Variable) -> Option<&Value> {
        self.0.0[variable as usize].as_ref()
    }

    pub fn state(&self) -> Map {
        self.get(Variable::State).and_then(Value::as_map).cloned().unwrap_or_default()
    }

    pub(super) fn to_jinja(&self) -> Jinja {
        Jinja::from_dyn_object(self.0.clone())
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, name: &Jinja) -> Option<Jinja> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Jinja> {
        self.0[Variable::NAMES.iter().position(|known| *known == name)?].as_ref().map(Value::to_jinja)
    }
}
