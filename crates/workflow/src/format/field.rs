use std::ops::Deref;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::present;
use crate::{List, Map, Text, Value, map};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fields(IndexMap<Text, Field>);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Field {
    #[serde(rename = "type")]
    pub kind: FieldType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Text>,
    /// The value before the first write.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// How an update combines with the value. Default: `replace`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reducer: Option<Reducer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldType {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Any,
    Messages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reducer {
    Replace,
    Append,
    Add,
    Merge,
    /// That of every field of type `messages`; a document cannot name it.
    #[schemars(skip)]
    Messages,
}

impl Reducer {
    /// The value before the first write.
    pub fn empty(self) -> Option<Value> {
        match self {
            Self::Replace => None,
            Self::Append | Self::Messages => Some(List::default().into()),
            Self::Add => Some(0.into()),
            Self::Merge => Some(Map::default().into()),
        }
    }
}

impl FieldType {
    pub fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Integer, Value::Number(number)) => number.as_f64().is_some_and(|number| number.fract() == 0.0),
            (Self::Any, _)
            | (Self::String, Value::Text(_))
            | (Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::Array, Value::List(_))
            | (Self::Object, Value::Map(_))
            | (Self::Messages, Value::Text(_) | Value::List(_) | Value::Map(_)) => true,
            _ => false,
        }
    }

    pub fn name(self) -> Text {
        Value::of(self).to_text()
    }
}

impl Field {
    pub fn reducer(&self) -> Reducer {
        if self.kind == FieldType::Messages { Reducer::Messages } else { self.reducer.unwrap_or(Reducer::Replace) }
    }

    /// Checks a value from outside. Null fits every field that is replaced.
    pub fn check(&self, name: &str, value: &Value) -> Result<(), String> {
        let fits = if value.is_null() { self.reducer() == Reducer::Replace } else { self.kind.accepts(value) };
        if fits { Ok(()) } else { Err(format!("`{name}` must be of type {}, not {}", self.kind.name(), value.kind())) }
    }

    fn json_schema(&self, name: &Text) -> Value {
        let mut schema = match self.kind {
            FieldType::Any => Map::default(),
            FieldType::Array => map! { "type" => "array", "items" => Map::default() },
            FieldType::Messages => map! { "type" => "array", "items" => map! { "type" => "object" } },
            kind => map! { "type" => kind.name() },
        };
        schema.insert("title", name.clone());
        self.description.iter().for_each(|description| schema.insert("description", description.clone()));
        self.default.iter().for_each(|default| schema.insert("default", default.clone()));
        schema.into()
    }
}

impl Fields {
    pub fn defaults(&self) -> Map {
        self.iter().filter_map(|(name, field)| Some((name.clone(), field.default.clone()?))).collect()
    }

    /// Checks the members of `given` that are declared.
    pub fn check(&self, given: &Map) -> Result<(), String> {
        given.iter().try_for_each(|(name, value)| self.get(name).map_or(Ok(()), |field| field.check(name, value)))
    }

    /// Checks a form's answer or a tool's arguments: no other keys, and a value for each field without a default.
    pub fn check_complete(&self, given: &Map) -> Result<(), String> {
        if let Some(stray) = given.keys().find(|name| !self.contains_key(*name)) {
            return Err(format!("`{stray}` is not one of the fields"));
        }
        match self.required().find(|name| given[name].is_null()) {
            Some(missing) => Err(format!("`{missing}` is missing")),
            None => self.check(given),
        }
    }

    /// The JSON Schema of an object with the fields that `keep` accepts, all optional.
    pub fn json_schema(&self, keep: impl Fn(&str) -> bool) -> Map {
        let kept = self.iter().filter(|(name, _)| keep(name));
        let properties: Map = kept.map(|(name, field)| (name.clone(), field.json_schema(name))).collect();
        map! { "type" => "object", "properties" => properties }
    }

    /// The JSON Schema of what [`Self::check_complete`] accepts.
    pub fn complete_json_schema(&self) -> Map {
        self.json_schema(|_| true).merged(&map! { "required" => self.required().cloned().collect::<Value>() })
    }

    fn required(&self) -> impl Iterator<Item = &Text> {
        self.iter().filter(|(_, field)| field.default.is_none()).map(|(name, _)| name)
    }
}

impl Deref for Fields {
    type Target = IndexMap<Text, Field>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
