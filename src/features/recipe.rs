//! Which encoding a column gets, and fitting it.

use std::sync::Arc;

use super::encoder::{ColumnEncoding, EncodingKind};
use super::encoding::{Filler, MissingAs, TrainingFacts};
use super::levels::LevelEncoding;
use super::numbers::NumberEncoding;
use super::training::TrainingRows;
use crate::Result;
use crate::matrix::Feature;
use crate::spec::Treatment;
use crate::table::{Column, Kind, Table, parse_instant};

/// This many of a date column's most common values tell whether it can be read one way only.
const DATES_CHECKED: usize = 20;

/// All that an encoding depends on, given its column and the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recipe {
    Number(Treatment),
    Levels,
}

/// An encoding with what fitting it found, at work on the table that it was fitted on.
#[derive(Debug, Clone)]
pub struct FittedEncoding {
    pub encoding: ColumnEncoding,
    pub facts: TrainingFacts,
    pub features: Vec<Feature>,
    pub(super) column: usize,
    pub(super) filler: Arc<dyn Filler>,
}

impl Recipe {
    pub fn for_column(column: &Column, treatment: Treatment) -> Self {
        let profile = &column.profile;
        // One value and missing cells make a tick box, whose two states are levels.
        let is_tick_box = profile.min == profile.max && profile.missing > 0;
        let is_certain = |(date, _): &(String, usize)| parse_instant(date).is_some();
        match column.kind {
            Kind::Number if treatment != Treatment::Categorical && !is_tick_box => Self::Number(treatment),
            Kind::Date if profile.levels.iter().take(DATES_CHECKED).all(is_certain) => {
                Self::Number(treatment)
            }
            _ => Self::Levels,
        }
    }

    pub fn fit(self, training: &TrainingRows<'_>, column: usize) -> Result<FittedEncoding> {
        let (kind, facts) = match self {
            Self::Number(treatment) => {
                let (encoding, facts) = NumberEncoding::fit(training, column, treatment)?;
                (EncodingKind::Number(encoding), facts)
            }
            Self::Levels => {
                let (encoding, facts) = LevelEncoding::fit(training, column)?;
                (EncodingKind::Levels(encoding), facts)
            }
        };
        let encoding = ColumnEncoding { column: training.table.columns[column].name.clone(), kind };
        FittedEncoding::new(encoding, facts, training.table, column)
    }
}

impl FittedEncoding {
    fn new(encoding: ColumnEncoding, facts: TrainingFacts, table: &Table, column: usize) -> Result<Self> {
        let filler = encoding.encoding().bind(table, column)?;
        Ok(Self { features: encoding.describe(), encoding, facts, column, filler })
    }

    /// The same without some 0/1 features, which ascend.
    pub fn without(&self, features: &[usize], table: &Table) -> Result<Self> {
        let mut encoding = self.encoding.clone();
        features.iter().rev().for_each(|&feature| encoding.remove(feature));
        let mut facts = self.facts.clone();
        if facts.missing_as == MissingAs::MarkedMean {
            facts.missing_as = MissingAs::Mean;
        }
        Self::new(encoding, facts, table, self.column)
    }
}
