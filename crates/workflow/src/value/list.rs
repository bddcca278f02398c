use std::sync::Arc;

use super::{Text, Value};

#[derive(Clone, Debug, Default)]
pub struct List(pub(super) Arc<ListData>);

#[derive(Clone, Debug, Default)]
pub(super) struct ListData {
    items: Items,
    /// The places of its objects by their `id`, once that has been asked of a long list.
    places: Option<Box<imbl::HashMap<Text, usize>>>,
    size: usize,
    depth: u32,
}

#[derive(Clone, Debug)]
enum Items {
    Compact(Vec<Value>),
    /// A long list that is being changed: its versions share their items, so an append costs what it adds.
    Shared(imbl::Vector<Value>),
}

const LONGEST_COPIED: usize = 32;

impl Default for Items {
    fn default() -> Self {
        Self::Compact(Vec::new())
    }
}

impl ListData {
    pub(super) fn len(&self) -> usize {
        match &self.items {
            Items::Compact(items) => items.len(),
            Items::Shared(items) => items.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Option<&Value> {
        match &self.items {
            Items::Compact(items) => items.get(index),
            Items::Shared(items) => items.get(index),
        }
    }

    fn index(&mut self, item: &Value, place: usize) {
        if let (Some(places), Value::Text(id)) = (&mut self.places, &item["id"]) {
            places.insert(id.clone(), place);
        }
    }

    fn count(&mut self, item: &Value) {
        self.size = self.size.saturating_add(item.size());
        self.depth = self.depth.max(item.depth());
    }
}

impl List {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<&Value> {
        self.0.get(index)
    }

    pub fn last(&self) -> Option<&Value> {
        self.get(self.len().checked_sub(1)?)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Value> + Send {
        let (compact, shared) = match &self.0.items {
            Items::Compact(items) => (items.as_slice(), None),
            Items::Shared(items) => (&[][..], Some(items)),
        };
        compact.iter().chain(shared.into_iter().flatten())
    }

    pub fn size(&self) -> usize {
        self.0.size.saturating_add(3)
    }

    pub fn depth(&self) -> u32 {
        self.0.depth + 1
    }

    pub fn push(&mut self, item: Value) {
        let data = self.edit();
        data.count(&item);
        data.index(&item, data.len());
        match &mut data.items {
            Items::Compact(items) => items.push(item),
            Items::Shared(items) => items.push_back(item),
        }
    }

    /// Panics if `index` is past the end.
    pub fn set(&mut self, index: usize, item: Value) {
        let data = self.edit();
        data.count(&item);
        if data.get(index).is_some_and(|old| old["id"] != item["id"]) {
            data.places = None;
        }
        let old = match &mut data.items {
            Items::Compact(items) => std::mem::replace(&mut items[index], item),
            Items::Shared(items) => items.set(index, item),
        };
        data.size -= old.size();
    }

    /// The place of the last object with this `id`. A long list keeps an index, which its later versions share.
    pub fn place_of_id(&mut self, id: &str) -> Option<usize> {
        if self.len() < LONGEST_COPIED {
            return (0..self.len()).rfind(|place| self.get(*place).is_some_and(|item| item["id"].as_str() == Some(id)));
        }
        if self.0.places.is_none() {
            let (items, data) = (self.clone(), self.edit());
            data.places = Some(Box::default());
            items.iter().enumerate().for_each(|(place, item)| data.index(item, place));
        }
        self.0.places.as_ref()?.get(id).copied()
    }

    fn edit(&mut self) -> &mut ListData {
        let data = Arc::make_mut(&mut self.0);
        if let Items::Compact(items) = &mut data.items
            && items.len() >= LONGEST_COPIED
        {
            data.items = Items::Shared(items.drain(..).collect());
        }
        data
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> Self {
        let mut data = ListData::default();
        items.iter().for_each(|item| data.count(item));
        data.items = Items::Compact(items);
        Self(Arc::new(data))
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other.iter())
    }
}
