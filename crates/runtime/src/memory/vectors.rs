//! Each owner's vectors in memory, for exact searches that read nothing but their results from the database.
//!
//! New vectors are found by their stamps. Those of deleted items are forgotten when a search meets them.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use quick_cache::{Weighter, unsync::Cache};
use superstep_store::Owner;
use superstep_store::items::Address;

use super::search::Ranked;

const KEPT_BYTES: u64 = 2 << 30;
/// About what an entry and an index take beside their vectors.
const OVERHEAD: usize = 128;
const LANES: usize = 16;

pub(crate) struct Indexes(Mutex<Cache<Owner, (Arc<Index>, u64), Weight>>);

#[derive(Clone)]
struct Weight;

impl Weighter<Owner, (Arc<Index>, u64)> for Weight {
    fn weight(&self, _: &Owner, (_, bytes): &(Arc<Index>, u64)) -> u64 {
        *bytes
    }
}

impl Default for Indexes {
    fn default() -> Self {
        Self(Mutex::new(Cache::with_weighter(KEPT_BYTES, Weight)))
    }
}

impl Indexes {
    pub(super) fn of(&self, owner: &Owner) -> Arc<Index> {
        let known = self.0.lock().get(owner).map(|(index, _)| index.clone());
        known.unwrap_or_else(|| {
            let index = Arc::default();
            self.weigh(owner, &index);
            index
        })
    }

    pub(super) fn weigh(&self, owner: &Owner, index: &Arc<Index>) {
        let bytes = index.vectors.read().bytes + 8 * OVERHEAD;
        self.0.lock().insert(owner.clone(), (index.clone(), bytes as u64));
    }
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) catching_up: tokio::sync::Mutex<()>,
    vectors: RwLock<Vectors>,
}

#[derive(Default)]
struct Vectors {
    stamp: i64,
    bytes: usize,
    entries: BTreeMap<Arc<[u8]>, Entry>,
}

struct Entry {
    stamp: i64,
    /// One vector after another, each of length 1.
    numbers: Box<[f32]>,
}

pub(super) struct Ranking {
    pub(super) ranked: Ranked,
    /// The index's stamp when it was made.
    pub(super) stamp: i64,
}

impl Vectors {
    fn remove(&mut self, address: &[u8]) {
        self.bytes -= self.entries.remove(address).map_or(0, |entry| size_of_val(&*entry.numbers) + OVERHEAD);
    }
}

impl Index {
    pub(super) fn stamp(&self) -> i64 {
        self.vectors.read().stamp
    }

    /// Gives whether there were any rows.
    pub(super) fn add(&self, model: &str, rows: Vec<(i64, Address, String, Vec<u8>)>) -> bool {
        if rows.is_empty() {
            return false;
        }
        let vectors = &mut *self.vectors.write();
        for (stamp, address, made_by, bytes) in rows {
            vectors.remove(&address);
            vectors.stamp = stamp;
            if made_by == model && !bytes.is_empty() {
                let numbers = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
                vectors.bytes += bytes.len() + OVERHEAD;
                vectors.entries.insert(address.into(), Entry { stamp, numbers });
            }
        }
        true
    }

    /// An entry that is newer than `stamp` stays: its item was put again after it was found missing.
    pub(super) fn forget(&self, gone: &[Arc<[u8]>], stamp: i64) {
        for address in gone {
            let vectors = &mut *self.vectors.write();
            if vectors.entries.get(address).is_some_and(|entry| entry.stamp <= stamp) {
                vectors.remove(address);
            }
        }
    }

    /// By the cosine of each item's closest vector. None if the lengths do not fit.
    pub(super) fn rank(&self, query: &[f32], range: &Range<Address>) -> Option<Ranking> {
        let vectors = self.vectors.read();
        let within = vectors.entries.range::<[u8], _>((Bound::Included(&*range.start), Bound::Excluded(&*range.end)));
        let scored = within.map(|(address, entry)| {
            let cosines = entry.numbers.chunks(query.len()).map(|vector| dot(vector, query));
            entry.numbers.len().is_multiple_of(query.len()).then(|| (cosines.reduce(f32::max), address.clone()))
        });
        let mut ranked: Ranked = scored.collect::<Option<_>>()?;
        ranked.sort_by(|a, b| b.0.unwrap_or_default().total_cmp(&a.0.unwrap_or_default()));
        Some(Ranking { ranked, stamp: vectors.stamp })
    }
}

/// Separate sums let the compiler use vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

pub(super) fn normalised(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|number| *number /= length);
    vector
}
