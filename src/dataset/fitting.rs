//! Fits one column's encoding, from training rows and without looking at the label.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::binding::Bound;
use super::encoder::{Encoding, Form, Level, Transform};

use super::values::{level_key, numbers_at};
use crate::Result;
use crate::matrix::Assignment;
use crate::metrics::Distribution;
use crate::spec::Treatment;
use crate::table::{Kind, Profile, Table, parse_instant, parse_number};
use crate::text::significant;

/// Levels past this many are pooled.
const MOST_LEVELS: usize = 50;
/// Only a column with a value this large is checked for a mean that would drown the rest.
const HUGE: f64 = 1e7;
/// A column with this share of gaps gains a 0/1 companion.
const COMPANION_GAPS: f64 = 0.05;
const RANK_KNOTS: usize = 1000;

/// All that an encoding depends on, given the rows.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ColumnKey {
    pub column: usize,
    pub treatment: Treatment,
    /// The bits of the numbers that stand for a gap.
    pub gaps: Vec<u64>,
}

#[derive(Debug, Clone)]
pub struct FittedColumn {
    pub encoding: Encoding,
    /// It does not vary in the training rows.
    pub constant: bool,
    /// Training rows without a value.
    pub gaps: usize,
    /// Spellings that were taken for a more common one, each with that one.
    pub respelled: Vec<[String; 2]>,
    /// For each 0/1 feature, a hash of the training rows in which it is 1.
    pub signatures: Vec<u64>,
}

pub struct TrainingRows<'a> {
    table: &'a Table,
    assignment: &'a Assignment,
    /// By row of the table; `None` when every row trains.
    mask: Option<Vec<bool>>,
}

impl<'a> TrainingRows<'a> {
    pub fn new(table: &'a Table, assignment: &'a Assignment) -> Self {
        let mut rows = Self { table, assignment, mask: None };
        if assignment.class_counts(assignment.training()).iter().sum::<usize>() < table.rows() {
            let mut mask = vec![false; table.rows()];
            rows.up_to(assignment.plan.folds).into_iter().for_each(|row| mask[row] = true);
            rows.mask = Some(mask);
        }
        rows
    }

    /// The rows of the first `folds` folds.
    fn up_to(&self, folds: usize) -> Vec<usize> {
        self.assignment.used().filter(|row| row.2 < folds).map(|row| row.0).collect()
    }

    fn profile(&self, column: usize) -> Result<Cow<'a, Profile>> {
        match &self.mask {
            None => Ok(Cow::Borrowed(&self.table.columns[column].profile)),
            Some(mask) => self.table.profile(column, mask).map(Cow::Owned),
        }
    }

    fn values(&self, column: usize, gaps: &[f64], folds: usize) -> Result<(Distribution, usize)> {
        let mut values = numbers_at(self.table, column, &self.up_to(folds))?;
        let rows = values.len();
        values.retain(|value| !gaps.contains(value));
        let values = Distribution::of(values);
        let missing = rows - values.rows();
        Ok((values, missing))
    }

    /// The first training values of a column.
    fn pilot(&self, column: usize) -> Result<Distribution> {
        let training = self.assignment.used().filter(|row| row.2 < self.assignment.plan.folds);
        numbers_at(self.table, column, &training.map(|row| row.0).take(200).collect::<Vec<_>>())
            .map(Distribution::of)
    }

    pub fn fit(&self, key: &ColumnKey) -> Result<FittedColumn> {
        let column = &self.table.columns[key.column];
        let gaps: Vec<f64> = key.gaps.iter().map(|&bits| f64::from_bits(bits)).collect();
        let iso_dates =
            || column.profile.levels.iter().take(20).all(|level| parse_instant(&level.0).is_some());
        let is_tick_box = column.profile.min == column.profile.max && column.profile.missing > 0;
        let mut respelled = Vec::new();
        let (form, constant, missing) = match (column.kind, key.treatment) {
            // One value and gaps make a tick box, whose two states are levels.
            (Kind::Number, treatment) if treatment == Treatment::Categorical || is_tick_box => {
                let (values, missing) = self.values(key.column, &gaps, self.assignment.plan.folds)?;
                let mut counted: Vec<(f64, usize)> = values.iter().collect();
                counted.sort_by_key(|level| std::cmp::Reverse(level.1));
                let named =
                    counted.iter().take(MOST_LEVELS).map(|&(value, rows)| ((value + 0.0).to_string(), rows));
                levels(named.collect(), values.rows(), missing)
            }
            (Kind::Number, _) => self.number(key, &gaps)?,
            (Kind::Date, _) if iso_dates() => self.number(key, &gaps)?,
            _ => {
                let profile = self.profile(key.column)?;
                let is_gap = |level: &(String, usize)| {
                    parse_number(&level.0).is_some_and(|value| gaps.contains(&value))
                };
                let (missing_codes, named): (Vec<_>, Vec<_>) =
                    profile.levels.iter().cloned().partition(is_gap);
                let more: usize = missing_codes.iter().map(|level| level.1).sum();
                levels(merge_spellings(named, &mut respelled), profile.filled - more, profile.missing + more)
            }
        };
        let encoding = Encoding { column: column.name.clone(), gaps, form };
        let signatures = self.signatures(&encoding, key.column)?;
        Ok(FittedColumn { encoding, constant, gaps: missing, respelled, signatures })
    }

    fn number(&self, key: &ColumnKey, gaps: &[f64]) -> Result<(Form, bool, usize)> {
        let form = |transform, mean, filled: usize, missing: usize, varies: bool| {
            let companion = filled > 0 && missing as f64 >= COMPANION_GAPS * (filled + missing) as f64;
            (Form::Number { transform, mean, companion }, !varies && !companion, missing)
        };
        let (column, plan) = (&self.table.columns[key.column], self.assignment.plan);
        let as_read = column.kind == Kind::Number && key.treatment == Treatment::Plain && gaps.is_empty();
        if as_read && !(plan.forward_only && column.profile.missing > 0) {
            let profile = self.profile(key.column)?;
            // A summed mean may miss a constant by a rounding error, which a z-score would blow up.
            let mean = if profile.filled > 0 { profile.mean.clamp(profile.min, profile.max) } else { 0.0 };
            let mean = if profile.max.max(-profile.min) < HUGE {
                mean
            } else {
                usable_mean(mean, &self.pilot(key.column)?)
            };
            return Ok(form(
                Transform::None,
                mean,
                profile.filled,
                profile.missing,
                profile.min < profile.max,
            ));
        }

        let (all, missing) = self.values(key.column, gaps, plan.folds)?;
        // In time order, only the first period is the past of every split.
        let earliest =
            if plan.forward_only { self.values(key.column, gaps, 1)?.0 } else { Distribution::default() };
        let known = if earliest.distinct().len() > 1 { &earliest } else { &all };
        let transform = Transform::fit(key.treatment, known);
        let mean = match known.distinct() {
            [] => 0.0,
            [only] => transform.apply(*only),
            _ => {
                known.iter().map(|(value, rows)| transform.apply(value) * rows as f64).sum::<f64>()
                    / known.rows() as f64
            }
        };
        let mean = if transform == Transform::None { usable_mean(mean, known) } else { mean };
        Ok(form(transform, mean, all.rows(), missing, all.distinct().len() > 1))
    }

    fn signatures(&self, encoding: &Encoding, column: usize) -> Result<Vec<u64>> {
        if matches!(encoding.form, Form::Number { companion: false, .. }) {
            return Ok(Vec::new());
        }
        let (mut sums, hasher) = (vec![0u64; encoding.width()], FixedState::default());
        let bound = Bound::new(encoding, column, 0);
        for (index, rows) in self.table.chunk_rows().iter().enumerate() {
            let chunk = self.table.chunk_of(index, &[column])?;
            let (opened, cells) = (bound.open(&chunk), chunk.cells(column));
            for row in rows.clone().filter(|&row| self.mask.as_ref().is_none_or(|mask| mask[row])) {
                if let Some(sum) =
                    sums.get_mut(usize::from(bound.slot(encoding, &opened, cells, row - rows.start)))
                {
                    *sum = sum.wrapping_add(hasher.hash_one(row));
                }
            }
        }
        Ok(sums)
    }
}

/// The mean, unless a value such as 3.4e38 has dragged it so far that subtracting it would round every
/// other value away. Then the median, which leaves that value for the findings to name.
fn usable_mean(mean: f64, values: &Distribution) -> f64 {
    let (median, spread) = (values.quantile(0.5), values.robust_deviation());
    let size = if spread > 0.0 { spread.max(median.abs()) } else { median.abs().max(1.0) };
    if (mean - median).abs() > 1e6 * size { median } else { mean }
}

/// Levels come in order of their rows, so the most common spelling names the merged level.
fn merge_spellings(named: Vec<(String, usize)>, respelled: &mut Vec<[String; 2]>) -> Vec<(String, usize)> {
    let (mut merged, mut place) = (Vec::<(String, usize)>::new(), HashMap::default());
    for (name, rows) in named {
        let at = *place.entry(level_key(&name)).or_insert(merged.len());
        if let Some(first) = merged.get_mut(at) {
            first.1 += rows;
            respelled.push([name, first.0.clone()]);
        } else {
            merged.push((name, rows));
        }
    }
    merged.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    merged
}

/// One feature for each level but the most common, from `named` levels in order of their rows.
fn levels(named: Vec<(String, usize)>, filled: usize, missing: usize) -> (Form, bool, usize) {
    let mut counted: Vec<_> =
        named.into_iter().take(MOST_LEVELS).map(|(name, rows)| (Level::Named(name), rows)).collect();
    let pooled = filled - counted.iter().map(|level| level.1).sum::<usize>();
    counted
        .extend([(Level::Missing, missing), (Level::Other, pooled)].into_iter().filter(|level| level.1 > 0));
    counted.sort_by_key(|level| (level.0 == Level::Other, std::cmp::Reverse(level.1)));
    let mut baseline: Vec<Level> = counted.into_iter().map(|level| level.0).collect();
    let features = baseline.split_off(baseline.len().min(1));
    let constant = features.is_empty();
    (Form::Levels { features, baseline }, constant, missing)
}

impl Transform {
    pub fn fit(treatment: Treatment, values: &Distribution) -> Self {
        match (treatment, values.distinct().first()) {
            (Treatment::Log, Some(&lowest)) if lowest > 0.0 => Self::Log { floor: lowest / 2.0 },
            (Treatment::Log, Some(_)) => {
                // A tenth of the typical size, so that the column's units do not matter.
                let sizes =
                    values.iter().filter(|value| value.0 != 0.0).map(|(value, rows)| (value.abs(), rows));
                let mut sizes: Vec<_> = sizes.collect();
                sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
                let typical = Distribution::from_sorted(sizes.into_iter()).quantile(0.5);
                Self::SignedLog { unit: significant(typical / 10.0, 2).parse().unwrap_or(1.0) }
            }
            (Treatment::Rank, Some(_)) => {
                let mut knots: Vec<f64> =
                    (0..=RANK_KNOTS).map(|i| values.quantile(i as f64 / RANK_KNOTS as f64)).collect();
                knots.dedup();
                let through = |value: f64| values.at_or_below(value) as f64 / values.rows() as f64;
                Self::Rank {
                    knots: knots
                        .into_iter()
                        .map(|value| [value, f64::midpoint(through(value.next_down()), through(value))])
                        .collect(),
                }
            }
            _ => Self::None,
        }
    }
}
