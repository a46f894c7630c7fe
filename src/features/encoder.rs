//! The encodings of all columns, as a saved model holds them.

use serde::{Deserialize, Serialize};

use super::encoding::Encoding;
use super::levels::LevelEncoding;
use super::numbers::NumberEncoding;
use crate::matrix::Feature;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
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
}

impl ColumnEncoding {
    pub(super) fn encoding(&self) -> &dyn Encoding {
        match &self.kind {
            EncodingKind::Number(encoding) => encoding,
            EncodingKind::Levels(encoding) => encoding,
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
        }
    }
}

impl Encoder {
    pub fn width(&self) -> usize {
        self.columns.iter().map(|column| column.describe().len()).sum()
    }
}
