//! Ranks by shared words (BM25), for servers that have no embedding model.

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

pub struct Ranking<K> {
    /// The query's words, each with its number.
    words: HashMap<String, usize>,
    /// For each word, how many items have it.
    spread: Vec<u32>,
    matches: Vec<Match<K>>,
    items: usize,
    total_length: usize,
}

struct Match<K> {
    key: K,
    length: usize,
    counts: HashMap<usize, u32>,
}

fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// "Refunds" finds "refund".
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_words().map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word))
}

impl<K> Ranking<K> {
    pub fn new(query: &str) -> Self {
        let mut numbered = HashMap::new();
        for word in words(&folded(query)) {
            let next = numbered.len();
            numbered.entry(word.to_owned()).or_insert(next);
        }
        Self { spread: vec![0; numbered.len()], words: numbered, matches: Vec::new(), items: 0, total_length: 0 }
    }

    pub fn add(&mut self, key: K, text: &str) {
        let (mut length, mut counts) = (0, HashMap::new());
        for word in words(&folded(text)) {
            length += 1;
            if let Some(&number) = self.words.get(word) {
                *counts.entry(number).or_default() += 1;
            }
        }
        self.items += 1;
        self.total_length += length;
        counts.keys().for_each(|&number| self.spread[number] += 1);
        if !counts.is_empty() {
            self.matches.push(Match { key, length, counts });
        }
    }

    /// The items that share a word with the query, best first.
    pub fn finish(self) -> Vec<(f32, K)> {
        let (items, mean_length) = (self.items as f32, self.total_length as f32 / self.items as f32);
        let score = |found: &Match<K>| {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * found.length as f32 / mean_length);
            let terms = found.counts.iter().map(|(&number, &count)| {
                let (spread, count) = (self.spread[number] as f32, count as f32);
                f64::from(
                    ((items - spread + 0.5) / (spread + 0.5)).ln_1p() * count * (SATURATION + 1.0) / (count + damping),
                )
            });
            terms.sum::<f64>() as f32
        };
        let mut ranked: Vec<_> = self.matches.into_iter().map(|found| (score(&found), found.key)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }
}
