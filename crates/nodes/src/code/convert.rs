//! Values to and from the interpreter.

use monty_types::MontyObject;
use superstep_workflow::limits::{NESTING, STATE_BYTES};
use superstep_workflow::{Failure, Map, Value};

use super::Outcome;

pub fn to_python(value: &Value) -> MontyObject {
    match value {
        Value::Null => MontyObject::None,
        Value::Bool(flag) => MontyObject::Bool(*flag),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(integer), _) => MontyObject::Int(integer),
            (_, Some(large)) => MontyObject::BigInt(large.into()),
            _ => MontyObject::Float(number.as_f64().unwrap_or_default()),
        },
        Value::Text(text) => MontyObject::String(text.to_string()),
        Value::List(list) => MontyObject::List(list.iter().map(to_python).collect()),
        Value::Map(map) => MontyObject::Dict(
            map.iter().map(|(key, value)| (MontyObject::String(key.to_string()), to_python(value))).collect(),
        ),
    }
}

pub fn from_python(object: MontyObject) -> Outcome {
    let value = convert(object, NESTING)?;
    if value.size() > STATE_BYTES { Err(refusal(format!("more than {} MiB", STATE_BYTES >> 20))) } else { Ok(value) }
}

fn refusal(what: impl std::fmt::Display) -> Failure {
    Failure::new("TypeError", format!("`run` returned {what}, which the state cannot hold"))
}

fn convert(object: MontyObject, levels: u32) -> Outcome {
    let inner = |object| {
        convert(object, levels.checked_sub(1).ok_or_else(|| refusal(format!("more than {NESTING} levels of nesting")))?)
    };
    Ok(match object {
        MontyObject::None => Value::Null,
        MontyObject::Bool(flag) => flag.into(),
        MontyObject::Int(integer) => integer.into(),
        MontyObject::BigInt(large) => {
            u64::try_from(large).map_err(|_| refusal("an integer of more than 64 bits"))?.into()
        }
        MontyObject::Float(number) if number.is_finite() => number.into(),
        MontyObject::Float(number) => return Err(refusal(number)),
        MontyObject::String(text) => text.into(),
        MontyObject::List(items) | MontyObject::Tuple(items) | MontyObject::NamedTuple { values: items, .. } => {
            items.into_iter().map(inner).collect::<Outcome>()?
        }
        MontyObject::Dict(pairs) => {
            let members = pairs.into_iter().map(|(key, value)| match inner(key)? {
                Value::List(_) => Err(refusal("a dict with a tuple as a key")),
                Value::Null => Ok(("null".into(), inner(value)?)),
                key => Ok((key.to_text(), inner(value)?)),
            });
            members.collect::<Result<Map, Failure>>()?.into()
        }
        MontyObject::Cycle(..) => return Err(refusal("a value that contains itself")),
        other => return Err(refusal(format!("a value of type `{}`", other.type_name()))),
    })
}
