use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;

use super::{NULL, Text, Value};

/// A JSON object. Keys keep their order.
#[derive(Clone, Debug)]
pub struct Map(pub(super) Arc<MapData>);

#[derive(Clone, Debug, Default)]
pub(super) struct MapData {
    pub(super) entries: IndexMap<Text, Value, foldhash::fast::RandomState>,
    size: usize,
    depth: u32,
}

impl MapData {
    fn insert(&mut self, key: Text, value: Value) {
        let key_size = key.len() + 3;
        self.size = self.size.saturating_add(value.size()).saturating_add(key_size);
        self.depth = self.depth.max(value.depth());
        if let Some(old) = self.entries.insert(key, value) {
            self.size -= old.size() + key_size;
        }
    }
}

impl Map {
    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.entries.get(key)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        self.0.entries.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.0.entries.keys()
    }

    pub fn size(&self) -> usize {
        self.0.size.saturating_add(3)
    }

    pub fn depth(&self) -> u32 {
        self.0.depth + 1
    }

    pub fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        Arc::make_mut(&mut self.0).insert(key.into(), value.into());
    }

    /// Leaves null in the member's place, so that its value can be changed without a copy.
    pub fn take(&mut self, key: &str) -> Value {
        let data = Arc::make_mut(&mut self.0);
        let Some(value) = data.entries.get_mut(key).map(std::mem::take) else { return Value::Null };
        data.size = data.size - value.size() + NULL.size();
        value
    }

    /// This object with the top-level keys of `other` laid over it.
    pub fn merged(mut self, other: &Map) -> Map {
        if self.is_empty() {
            return other.clone();
        }
        other.iter().for_each(|(key, value)| self.insert(key.clone(), value.clone()));
        self
    }

    /// The members whose keys `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(&str) -> bool) -> Map {
        if self.keys().all(|key| keep(key)) {
            return self.clone();
        }
        self.iter().filter(|(key, _)| keep(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Whether every member of `part` is here; nested objects are compared in the same way.
    pub fn includes(&self, part: &Map) -> bool {
        part.iter().all(|(key, wanted)| match (self.get(key), wanted) {
            (Some(Value::Map(found)), Value::Map(wanted)) => found.includes(wanted),
            (found, wanted) => found.is_some_and(|found| found.same_as(wanted)),
        })
    }
}

impl Default for Map {
    fn default() -> Self {
        static EMPTY: LazyLock<Arc<MapData>> = LazyLock::new(Arc::default);
        Self(EMPTY.clone())
    }
}

/// A member, or null.
impl std::ops::Index<&str> for Map {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut data = MapData::default();
        data.entries.reserve(entries.size_hint().0);
        entries.for_each(|(key, value)| data.insert(key, value));
        Self(Arc::new(data))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.entries == other.0.entries
    }
}

/// No value holds a NaN.
impl Eq for Map {}
