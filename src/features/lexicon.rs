//! Words or levels with their numbers, as a saved model holds them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// A word or level in fewer training rows could point to a person, so a model holds only its hash.
pub const LEAST_QUOTED_ROWS: usize = 5;

/// The same in every release, and short enough for any JSON reader to keep whole.
pub fn text_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 11
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lexicon {
    common: Vec<String>,
    rare: Vec<u64>,
    /// The same count for each entry: first those of `common`, then those of `rare`.
    values: Vec<f32>,
}

impl Lexicon {
    /// Of the `texts` that have training `rows`. `values_of` takes a text's position.
    pub fn new<V: IntoIterator<Item = f32>>(
        texts: &[String],
        rows: &[usize],
        values_of: impl Fn(usize) -> V,
    ) -> Self {
        let trained = (0..texts.len()).filter(|&text| rows[text] > 0);
        let (common, rare): (Vec<_>, Vec<_>) = trained.partition(|&text| rows[text] >= LEAST_QUOTED_ROWS);
        Self {
            values: common.iter().chain(&rare).flat_map(|&text| values_of(text)).collect(),
            common: common.iter().map(|&text| texts[text].clone()).collect(),
            rare: rare.iter().map(|&text| text_hash(&texts[text])).collect(),
        }
    }

    /// Ready for looking up, with `width` values an entry. `None` if that does not add up, as after an edit by hand.
    pub fn index(&self, width: usize) -> Option<LexiconIndex> {
        let hashes = self.common.iter().map(|text| text_hash(text)).chain(self.rare.iter().copied());
        let adds_up = self.values.len() == width * (self.common.len() + self.rare.len());
        adds_up.then(|| LexiconIndex {
            entries: hashes.zip(0..).collect(),
            values: self.values.clone(),
            width,
        })
    }
}

#[derive(Debug)]
pub struct LexiconIndex {
    entries: HashMap<u64, u32>,
    values: Vec<f32>,
    width: usize,
}

impl LexiconIndex {
    pub fn find(&self, text: &str) -> Option<u32> {
        self.entries.get(&text_hash(text)).copied()
    }

    pub fn values(&self, entry: u32) -> &[f32] {
        &self.values[entry as usize * self.width..][..self.width]
    }
}
