use std::sync::{Arc, LazyLock};

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{NULL, Text, Value};

/// A JSON object. Keys keep their order.
#[derive(Clone, Debug)]
pub struct Map(pub(super) Arc<MapData>);

#[derive(Clone, Debug, Default)]
pub(super) struct MapData {
    entries: Entries,
    size: usize,
    depth: u32,
}

#[derive(Clone, Debug)]
enum Entries {
    Compact(IndexMap<Text, Value, RandomState>),
    /// A large object that is being changed: its versions share their members, so a write costs what it writes.
    Shared(Box<(imbl::Vector<(Text, Value)>, Positions)>),
}

type Positions = imbl::HashMap<Text, usize>;

const LARGEST_COPIED: usize = 128;

impl Default for Entries {
    fn default() -> Self {
        Self::Compact(IndexMap::default())
    }
}

impl MapData {
    pub(super) fn len(&self) -> usize {
        match &self.entries {
            Entries::Compact(entries) => entries.len(),
            Entries::Shared(shared) => shared.0.len(),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        match &self.entries {
            Entries::Compact(entries) => entries.get(key),
            Entries::Shared(shared) => shared.1.get(key).map(|place| &shared.0[*place].1),
        }
    }

    /// Panics if `place` is past the end.
    pub(super) fn at(&self, place: usize) -> (&Text, &Value) {
        match &self.entries {
            Entries::Compact(entries) => entries.get_index(place).expect("a place in the object"),
            Entries::Shared(shared) => (&shared.0[place].0, &shared.0[place].1),
        }
    }

    /// Gives the value that it replaced.
    fn insert(&mut self, key: Text, value: Value) -> Option<Value> {
        let key_size = key.len() + 3;
        self.size = self.size.saturating_add(value.size()).saturating_add(key_size);
        self.depth = self.depth.max(value.depth());
        let old = match &mut self.entries {
            Entries::Compact(entries) => entries.insert(key, value),
            Entries::Shared(shared) => match *shared.1.entry(key.clone()).or_insert(shared.0.len()) {
                place if place < shared.0.len() => Some(shared.0.set(place, (key, value)).1),
                _ => {
                    shared.0.push_back((key, value));
                    None
                }
            },
        };
        old.inspect(|old| self.size -= old.size() + key_size)
    }
}

impl Map {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        (0..self.len()).map(|place| self.0.at(place))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.iter().map(|(key, _)| key)
    }

    pub fn size(&self) -> usize {
        self.0.size.saturating_add(3)
    }

    pub fn depth(&self) -> u32 {
        self.0.depth + 1
    }

    pub fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        self.edit().insert(key.into(), value.into());
    }

    fn edit(&mut self) -> &mut MapData {
        let must_copy = Arc::strong_count(&self.0) > 1;
        let data = Arc::make_mut(&mut self.0);
        if let Entries::Compact(entries) = &mut data.entries
            && must_copy
            && entries.len() > LARGEST_COPIED
        {
            let places = entries.keys().cloned().zip(0..).collect();
            data.entries = Entries::Shared(Box::new((entries.drain(..).collect(), places)));
        }
        data
    }

    /// Leaves null in the member's place, so that its value can be changed without a copy.
    pub fn take(&mut self, key: &Text) -> Value {
        self.edit().insert(key.clone(), Value::Null).unwrap_or_default()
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
        let room = IndexMap::with_capacity_and_hasher(entries.size_hint().0, RandomState::default());
        let mut data = MapData { entries: Entries::Compact(room), ..MapData::default() };
        entries.for_each(|(key, value)| _ = data.insert(key, value));
        Self(Arc::new(data))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

/// No value holds a NaN.
impl Eq for Map {}
