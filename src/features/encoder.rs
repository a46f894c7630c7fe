//! The encodings of all columns, as a saved model holds them.

use serde::{Deserialize, Serialize};

use super::dates::{CycleEncoding, ElapsedEncoding};
use super::encoding::Encoding;
use super::level_scores::LevelScoreEncoding;
use super::levels::LevelEncoding;
use super::numbers::NumberEncoding;
use super::vectors::VectorEncoding;
use super::word_scores::WordScoreEncoding;
use crate::matrix::Feature;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// A date or a text may have several in a row.
    pub columns: Vec<ColumnEncoding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnEncoding {
    pub column: String,
    #[serde(flatten)]
    pub(super) kind: EncodingKind,
}

/// Every kind of encoding, under the name that a model file gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum EncodingKind {
    Number(NumberEncoding),
    Levels(LevelEncoding),
    LevelScore(LevelScoreEncoding),
    WordScore(WordScoreEncoding),
    Elapsed(ElapsedEncoding),
    Cycle(CycleEncoding),
    Vector(VectorEncoding),
}

impl ColumnEncoding {
    pub(super) fn encoding(&self) -> &dyn Encoding {
        match &self.kind {
            EncodingKind::Number(encoding) => encoding,
            EncodingKind::Levels(encoding) => encoding,
            EncodingKind::LevelScore(encoding) => encoding,
            EncodingKind::WordScore(encoding) => encoding,
            EncodingKind::Elapsed(encoding) => encoding,
            EncodingKind::Cycle(encoding) => encoding,
            EncodingKind::Vector(encoding) => encoding,
        }
    }

    pub fn describe(&self) -> Vec<Feature> {
        self.encoding().describe(&self.column)
    }

    /// Takes away a 0/1 feature that has a [signature](super::TrainingFacts::signatures).
    pub(super) fn remove(&mut self, feature: usize) {
        match &mut self.kind {
            EncodingKind::Number(encoding) => encoding.remove_companion(),
            EncodingKind::Levels(encoding) => encoding.remove(feature),
            _ => {}
        }
    }

    /// With hashes in place of rare levels. Scores hold nothing else in the first place.
    pub fn without_rare_text(&self) -> Self {
        let mut copy = self.clone();
        if let EncodingKind::Levels(encoding) = &mut copy.kind {
            encoding.hash_rare_levels();
        }
        copy
    }
}

impl Encoder {
    /// Every column that it reads; some more than once.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns
            .iter()
            .flat_map(|own| [own.column.as_str()].into_iter().chain(own.encoding().other_column()))
    }

    pub fn width(&self) -> usize {
        self.columns.iter().map(|column| column.describe().len()).sum()
    }
}
