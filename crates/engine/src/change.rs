//! Writes to the state, and the reducers that apply them.

use serde::{Deserialize, Serialize};
use superstep_workflow::format::{Fields, Reducer};
use superstep_workflow::value::Number;
use superstep_workflow::{Failure, Map, Text, Value, limits};
use uuid::Uuid;

use crate::messages;

/// A write to one field. It names its reducer, so that applying it needs no workflow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change(pub Text, pub Reducer, pub Value);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes(pub Vec<Change>);

pub(crate) fn invalid_update(message: impl ToString) -> Failure {
    Failure::new("InvalidUpdateError", message)
}

impl Changes {
    /// Checks `update` for what each field's reducer needs, and drops the fields that are not declared.
    pub(crate) fn resolve(
        fields: &Fields,
        update: impl IntoIterator<Item = (Text, Value)>,
        mut new_id: impl FnMut() -> Uuid,
    ) -> Result<Self, Failure> {
        let declared = update.into_iter().filter_map(|(name, value)| Some((fields.get(&name)?.reducer(), name, value)));
        let resolved = declared.map(|(reducer, name, value)| match (reducer, &value) {
            (Reducer::Messages, _) => Ok(Change(name, reducer, messages::normalise(&value, &mut new_id)?.into())),
            (Reducer::Replace, _)
            | (Reducer::Append, Value::List(_))
            | (Reducer::Add, Value::Number(_))
            | (Reducer::Merge, Value::Map(_)) => Ok(Change(name, reducer, value)),
            _ => Err(mismatch(&name, reducer, "an update", &value)),
        });
        resolved.collect::<Result<_, _>>().map(Self)
    }

    /// Gives each field with a reducer that `state` lacks its empty value.
    pub(crate) fn empties(fields: &Fields, state: &Map) -> Self {
        let missing = fields.iter().filter(|(name, _)| state.get(name).is_none());
        let empty = missing.filter_map(|(name, field)| Some((name, field.reducer().empty()?)));
        Self(empty.map(|(name, value)| Change(name.clone(), Reducer::Replace, value)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|Change(field, _, value)| field.len() + 16 + value.size()).sum()
    }

    /// The update, before its reducers.
    pub fn to_map(&self) -> Map {
        self.0.iter().map(|Change(field, _, value)| (field.clone(), value.clone())).collect()
    }

    pub(crate) fn apply_to(&self, state: &mut Map) -> Result<(), Failure> {
        for Change(field, reducer, update) in &self.0 {
            let value = reduce(field, *reducer, state.take(field), update)?;
            if value.depth() > limits::NESTING {
                return Err(too_large(format!("`{field}` is nested more than {} levels deep", limits::NESTING)));
            }
            state.insert(field.clone(), value);
            if state.size() > limits::STATE_BYTES {
                return Err(too_large(format!("`{field}` takes the state past {} MiB", limits::STATE_BYTES >> 20)));
            }
        }
        Ok(())
    }
}

pub(crate) fn too_large(message: String) -> Failure {
    Failure::new("LimitError", message)
}

fn mismatch(field: &str, reducer: Reducer, what: &str, found: &Value) -> Failure {
    let needed = reducer.empty().map_or("", |empty| if reducer == Reducer::Add { "a number" } else { empty.kind() });
    invalid_update(format!("the reducer of `{field}` needs {what} that is {needed}, not {}", found.kind()))
}

fn reduce(field: &str, reducer: Reducer, current: Value, update: &Value) -> Result<Value, Failure> {
    let current = if current.is_null() { reducer.empty().unwrap_or_default() } else { current };
    match (reducer, current, update) {
        (Reducer::Replace, _, _) => Ok(update.clone()),
        (Reducer::Append, Value::List(mut list), Value::List(added)) => {
            list.extend(added.iter().cloned());
            Ok(list.into())
        }
        (Reducer::Add, Value::Number(total), Value::Number(added)) => {
            sum(&total, added, 1).ok_or_else(|| invalid_update(format!("the sum in `{field}` does not fit in 64 bits")))
        }
        (Reducer::Merge, Value::Map(map), Value::Map(added)) => Ok(map.merged(added).into()),
        (Reducer::Messages, Value::List(list), Value::List(added)) => messages::add(list, added).map(Value::from),
        (_, current, _) => Err(mismatch(field, reducer, "a current value", &current)),
    }
}

/// `a + sign * b`; integers stay exact.
pub(crate) fn sum(a: &Number, b: &Number, sign: i8) -> Option<Value> {
    let sum = match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => Number::from_i128(a + i128::from(sign) * b),
        _ => Number::from_f64(a.as_f64()? + f64::from(sign) * b.as_f64()?),
    };
    sum.map(Value::Number)
}
