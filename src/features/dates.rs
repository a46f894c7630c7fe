//! A date column: its trend, its month, weekday and hour as levels, and the days since another date.
//! The single day is a level score.

use std::sync::Arc;

use chrono::{Datelike, Month, Weekday};
use faer::MatMut;
use serde::{Deserialize, Serialize};

use super::breakdown::{Breakdown, BreakdownEntry, BreakdownPart};
use super::clock::{Clock, DAY, Instants, civil_date, whole_hours};
use super::encoding::{ChunkRows, EncoderInput, Encoding, Filler, MissingAs, TrainingFacts};
use super::numbers::{centred, is_worth_marking};
use super::training::TrainingRows;
use crate::Result;
use crate::linear::argmax;
use crate::matrix::{Feature, FeatureKind, column_mut};

/// With fewer rows for each month, weekday or hour, their features would add more noise than they could explain.
const LEAST_ROWS_PER_LEVEL: usize = 10;

/// Days since 1970, or with `since` a signed log of the days since another date, less the mean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ElapsedEncoding {
    clock: Clock,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    since: Option<OtherDate>,
    mean: f64,
    /// A second, 0/1 feature marks the missing cells.
    companion: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct OtherDate {
    column: String,
    clock: Clock,
    /// One of the two has no time of day, so the other's is ignored.
    whole_days: bool,
}

impl ElapsedEncoding {
    pub fn fit_trend(
        training: &TrainingRows<'_>,
        column: usize,
        clock: Clock,
    ) -> Result<(Self, TrainingFacts)> {
        let (mut encoding, mut facts) = Self::fit(training, column, clock, None)?;
        if is_worth_marking(facts.missing, training.count()) {
            (encoding.companion, facts.varies, facts.missing_as) = (true, true, MissingAs::MarkedMean);
        }
        Ok((encoding, facts))
    }

    pub fn fit_interval(
        training: &TrainingRows<'_>,
        column: usize,
        clock: Clock,
        since: usize,
        other_clock: Clock,
    ) -> Result<(Self, TrainingFacts)> {
        let both = [training.input.instants(column, clock)?, training.input.instants(since, other_clock)?];
        let always = |instants: &Instants, holds: fn(f64) -> bool| {
            training.rows().map(|row| instants[row]).all(|time| time.is_nan() || holds(time))
        };
        let whole_days = both.iter().any(|instants| always(instants, |time| time % DAY == 0.0));
        let other =
            OtherDate { column: training.table.columns[since].name.clone(), clock: other_clock, whole_days };
        let (encoding, mut facts) = Self::fit(training, column, clock, Some(other))?;
        // A time of day without a date has no distance from a date.
        let [own, other] = both.map(|instants| always(&instants, |time| (0.0..=DAY).contains(&time)));
        facts.varies &= own == other;
        Ok((encoding, facts))
    }

    fn fit(
        training: &TrainingRows<'_>,
        column: usize,
        clock: Clock,
        since: Option<OtherDate>,
    ) -> Result<(Self, TrainingFacts)> {
        let mut encoding = Self { clock, since, mean: 0.0, companion: false };
        let filler = encoding.filler(training.input, column)?;
        let (mut filled, mut first, mut total, mut varies) = (0, None, 0.0, false);
        for value in training.rows().map(|row| filler.value(row)).filter(|value| !value.is_nan()) {
            let from_first = value - *first.get_or_insert(value);
            (filled, total, varies) = (filled + 1, total + from_first, varies || from_first != 0.0);
        }
        encoding.mean = first.map_or(0.0, |first| first + total / filled as f64);
        Ok((
            encoding,
            TrainingFacts { varies, missing: training.count() - filled, ..TrainingFacts::default() },
        ))
    }

    fn filler(&self, input: EncoderInput<'_>, column: usize) -> Result<ElapsedFiller> {
        let since = match &self.since {
            Some(other) => Some(input.instants(input.table.column(&other.column)?, other.clock)?),
            None => None,
        };
        Ok(ElapsedFiller { encoding: self.clone(), instants: input.instants(column, self.clock)?, since })
    }
}

impl Encoding for ElapsedEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        let (name, term) = match &self.since {
            None => (column.into(), format!("days({column})")),
            Some(OtherDate { column: other, .. }) => {
                (format!("{column} - {other}"), format!("signed_ln(days({column} - {other}))"))
            }
        };
        let mut features = vec![Feature { name, kind: FeatureKind::Continuous, term, centre: self.mean }];
        features.extend(self.companion.then(|| Feature::missing_mark(column)));
        features
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        Ok(Arc::new(self.filler(input, column)?))
    }

    fn other_column(&self) -> Option<&str> {
        self.since.as_ref().map(|other| other.column.as_str())
    }
}

#[derive(Debug)]
struct ElapsedFiller {
    encoding: ElapsedEncoding,
    instants: Instants,
    since: Option<Instants>,
}

impl ElapsedFiller {
    #[inline]
    fn value(&self, row: usize) -> f64 {
        let own = self.instants[row] / DAY;
        let (Some(other), Some(instants)) = (&self.encoding.since, &self.since) else { return own };
        let start = instants[row] / DAY;
        let days = if other.whole_days { own.floor() - start.floor() } else { own - start };
        days.abs().ln_1p().copysign(days)
    }
}

impl Filler for ElapsedFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        for (row, to) in rows.table_steps() {
            let value = self.value(row);
            out[(to, 0)] = centred(value, self.encoding.mean);
            if self.encoding.companion {
                column_mut(&mut out, 1)[to] = value.is_nan().into();
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cycle {
    Month,
    Weekday,
    Hour,
}

/// The longest cycle has this many levels.
const HOURS: usize = 24;

impl Cycle {
    /// From 0, which is January, Monday or midnight.
    #[inline]
    fn level(self, seconds: f64) -> Option<usize> {
        let hours = (!seconds.is_nan()).then(|| whole_hours(seconds))?;
        Some(match self {
            Self::Month => civil_date(seconds)?.month0() as usize,
            // 1970 began on a Thursday.
            Self::Weekday => (hours.div_euclid(HOURS as i64) + Weekday::Thu as i64).rem_euclid(7) as usize,
            Self::Hour => hours.rem_euclid(HOURS as i64) as usize,
        })
    }

    fn level_name(self, level: u8) -> String {
        match self {
            Self::Month => {
                Month::try_from(level.saturating_add(1)).map_or("?", |month| &month.name()[..3]).into()
            }
            Self::Weekday => Weekday::try_from(level).map_or("?".into(), |day| day.to_string()),
            Self::Hour => format!("{level:02}h"),
        }
    }
}

/// A 0/1 feature for each month, weekday or hour of the training rows but the most common.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CycleEncoding {
    clock: Clock,
    cycle: Cycle,
    features: Vec<u8>,
}

impl CycleEncoding {
    pub fn fit(
        training: &TrainingRows<'_>,
        column: usize,
        clock: Clock,
        cycle: Cycle,
    ) -> Result<(Self, TrainingFacts)> {
        let (instants, totals) = (training.input.instants(column, clock)?, training.class_counts());
        let mut counts = vec![vec![0; totals.len()]; HOURS];
        for row in training.rows() {
            if let Some(level) = cycle.level(instants[row]) {
                counts[level][training.class(row)] += 1;
            }
        }
        let seen: Vec<(u8, BreakdownEntry)> = (0..HOURS as u8)
            .zip(counts)
            .filter(|(_, counts)| counts.iter().any(|&rows| rows > 0))
            .map(|(level, counts)| (level, BreakdownEntry::new(cycle.level_name(level), counts, &totals)))
            .collect();
        let (mut features, entries): (Vec<_>, Vec<_>) = seen.into_iter().unzip();
        let filled: usize = entries.iter().map(|entry| entry.rows).sum();
        let varies = entries.len() > 1 && filled >= LEAST_ROWS_PER_LEVEL * entries.len();
        if varies {
            features.remove(argmax(entries.iter().map(|entry| entry.rows as f64)));
        }
        let part = match cycle {
            Cycle::Month => BreakdownPart::Month,
            Cycle::Weekday => BreakdownPart::Weekday,
            Cycle::Hour => BreakdownPart::Hour,
        };
        let breakdown = Some(Breakdown { part, distinct: entries.len(), entries });
        let facts = TrainingFacts {
            varies,
            missing: training.count() - filled,
            breakdown,
            ..TrainingFacts::default()
        };
        Ok((Self { clock, cycle, features }, facts))
    }
}

impl Encoding for CycleEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        self.features.iter().map(|&level| Feature::level(column, &self.cycle.level_name(level))).collect()
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        let feature_of =
            std::array::from_fn(|level| self.features.iter().position(|&own| usize::from(own) == level));
        Ok(Arc::new(CycleFiller {
            cycle: self.cycle,
            instants: input.instants(column, self.clock)?,
            feature_of,
        }))
    }
}

#[derive(Debug)]
struct CycleFiller {
    cycle: Cycle,
    instants: Instants,
    feature_of: [Option<usize>; HOURS],
}

impl Filler for CycleFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        for (row, to) in rows.table_steps() {
            if let Some(feature) =
                self.cycle.level(self.instants[row]).and_then(|level| self.feature_of[level])
            {
                out[(to, feature)] = 1.0;
            }
        }
    }
}
