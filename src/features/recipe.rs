//! Which encodings a column gets, and fitting one.

use std::sync::Arc;

use super::clock::Clock;
use super::column_kind::{ColumnKind, has_repeats};
use super::dates::{Cycle, CycleEncoding, ElapsedEncoding};
use super::encoder::{ColumnEncoding, EncodingKind};
use super::encoding::{EncoderInput, Filler, MissingAs, TrainingFacts};
use super::level_scores::LevelScoreEncoding;
use super::levels::{LevelEncoding, MOST_LEVELS};
use super::numbers::NumberEncoding;
use super::training::TrainingRows;
use super::vectors::VectorEncoding;
use super::word_scores::WordScoreEncoding;
use crate::matrix::{Feature, Scores};
use crate::spec::{DatePart, Treatment};
use crate::table::{Column, Kind, Table};
use crate::{Result, Task};

/// A score has a feature for each class but one, and versions of each. With fewer levels than this many times
/// the classes, 0/1 features are cheaper.
const LEVELS_PER_SCORE: usize = 3;

/// All that an encoding depends on, given its column and the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recipe {
    Number(Treatment),
    /// 0/1 features, or a level score if the training rows turn out to have too many levels.
    Levels,
    LevelScore,
    WordScore,
    Vector,
    Trend(Clock),
    Cycle(Clock, Cycle),
    DayScore(Clock),
    Interval {
        clock: Clock,
        since: usize,
        other_clock: Clock,
    },
}

/// An encoding with what fitting it found, at work on the table that it was fitted on.
#[derive(Debug, Clone)]
pub struct FittedEncoding {
    pub encoding: ColumnEncoding,
    pub facts: TrainingFacts,
    pub features: Vec<Feature>,
    pub(super) column: usize,
    /// `None` for a learned score, whose values on this table are the cross-fitted ones in `facts`.
    pub(super) filler: Option<Arc<dyn Filler>>,
}

impl Recipe {
    /// `other_dates` are the columns to count the days from, if this one is a date.
    pub fn for_column(
        column: &Column,
        kind: ColumnKind,
        treatment: Treatment,
        classes: usize,
        other_dates: &[(usize, Clock)],
    ) -> Vec<Self> {
        let profile = &column.profile;
        let has_few_levels = profile.distinct <= MOST_LEVELS.min(LEVELS_PER_SCORE * (classes - 1));
        match (kind, Clock::of(column)) {
            (ColumnKind::Date, Some(clock)) => {
                let cycles =
                    [Cycle::Month, Cycle::Weekday, Cycle::Hour].map(|cycle| Self::Cycle(clock, cycle));
                let intervals = other_dates.iter().map(|&(since, other_clock)| Self::Interval {
                    clock,
                    since,
                    other_clock,
                });
                [Self::Trend(clock)]
                    .into_iter()
                    .chain(cycles)
                    .chain([Self::DayScore(clock)])
                    .chain(intervals)
                    .collect()
            }
            (ColumnKind::Number | ColumnKind::Date, _) => vec![Self::Number(treatment)],
            (ColumnKind::LevelScore, _) if column.kind == Kind::Number || !has_few_levels => {
                vec![Self::LevelScore]
            }
            (ColumnKind::Levels | ColumnKind::LevelScore, _) => vec![Self::Levels],
            // A title that repeats says more than its words do.
            (ColumnKind::Words, _) if has_repeats(profile.distinct, profile.filled) => {
                vec![Self::WordScore, Self::LevelScore]
            }
            (ColumnKind::Words, _) => vec![Self::WordScore],
            (ColumnKind::Vector, _) => vec![Self::Vector],
        }
    }

    /// About the most memory that fitting it takes, and that it then keeps.
    pub fn bytes(self, table: &Table, column: usize, rows: usize, classes: usize) -> Result<usize> {
        let own = &table.columns[column];
        let scores = Scores::bytes(rows, classes);
        Ok(match self {
            Self::LevelScore => {
                let levels =
                    if own.kind == Kind::Number { table.distinct(column)? } else { own.profile.distinct };
                scores + LevelScoreEncoding::bytes(rows, levels)
            }
            Self::DayScore(_) => scores + LevelScoreEncoding::bytes(rows, 0),
            Self::WordScore => scores + WordScoreEncoding::bytes(rows, own.profile.mean_words),
            // The instants, which the other parts of a date share; and the sorted values.
            Self::Trend(_) | Self::Number(Treatment::Log | Treatment::Rank) => size_of::<f64>() * rows,
            Self::Number(_) | Self::Levels | Self::Vector | Self::Cycle(..) | Self::Interval { .. } => 0,
        })
    }

    pub fn clock(self) -> Option<Clock> {
        match self {
            Self::Trend(clock)
            | Self::Cycle(clock, _)
            | Self::DayScore(clock)
            | Self::Interval { clock, .. } => Some(clock),
            _ => None,
        }
    }

    pub fn date_part(self) -> Option<DatePart> {
        match self {
            Self::Trend(_) => Some(DatePart::Trend),
            Self::Cycle(_, Cycle::Month) => Some(DatePart::Month),
            Self::Cycle(_, Cycle::Weekday) => Some(DatePart::Weekday),
            Self::Cycle(_, Cycle::Hour) => Some(DatePart::Hour),
            Self::DayScore(_) => Some(DatePart::Day),
            Self::Interval { .. } => Some(DatePart::Intervals),
            _ => None,
        }
    }

    pub fn fit(self, training: &TrainingRows<'_>, column: usize, task: &Task) -> Result<FittedEncoding> {
        fn wrap<E>(
            fit: Result<(E, TrainingFacts)>,
            kind: fn(E) -> EncodingKind,
        ) -> Result<(EncodingKind, TrainingFacts)> {
            fit.map(|(encoding, facts)| (kind(encoding), facts))
        }
        let (kind, facts) = match self {
            Self::Number(treatment) => {
                wrap(NumberEncoding::fit(training, column, treatment), EncodingKind::Number)
            }
            Self::Levels => match LevelEncoding::fit(training, column).transpose() {
                Some(fit) => wrap(fit, EncodingKind::Levels),
                None => return Self::LevelScore.fit(training, column, task),
            },
            Self::LevelScore => {
                wrap(LevelScoreEncoding::fit(training, column, None, task), EncodingKind::LevelScore)
            }
            Self::WordScore => wrap(WordScoreEncoding::fit(training, column, task), EncodingKind::WordScore),
            Self::Vector => wrap(VectorEncoding::fit(training, column), EncodingKind::Vector),
            Self::Trend(clock) => {
                wrap(ElapsedEncoding::fit_trend(training, column, clock), EncodingKind::Elapsed)
            }
            Self::Cycle(clock, cycle) => {
                wrap(CycleEncoding::fit(training, column, clock, cycle), EncodingKind::Cycle)
            }
            Self::DayScore(clock) => {
                wrap(LevelScoreEncoding::fit(training, column, Some(clock), task), EncodingKind::LevelScore)
            }
            Self::Interval { clock, since, other_clock } => wrap(
                ElapsedEncoding::fit_interval(training, column, clock, since, other_clock),
                EncodingKind::Elapsed,
            ),
        }?;
        let encoding = ColumnEncoding { column: training.table.columns[column].name.clone(), kind };
        FittedEncoding::new(encoding, facts, training.input, column)
    }
}

impl FittedEncoding {
    fn new(
        encoding: ColumnEncoding,
        facts: TrainingFacts,
        input: EncoderInput<'_>,
        column: usize,
    ) -> Result<Self> {
        let filler =
            if facts.learned.is_some() { None } else { Some(encoding.encoding().bind(input, column)?) };
        Ok(Self { features: encoding.describe(), encoding, facts, column, filler })
    }

    /// The same without some 0/1 features, which ascend.
    pub fn without(&self, features: &[usize], input: EncoderInput<'_>) -> Result<Self> {
        let (mut encoding, mut facts) = (self.encoding.clone(), self.facts.clone());
        features.iter().rev().for_each(|&feature| encoding.remove(feature));
        if facts.missing_as == MissingAs::MarkedMean {
            facts.missing_as = MissingAs::Mean;
        }
        Self::new(encoding, facts, input, self.column)
    }
}
