//! An encoder at work on one table: columns matched by name, and cells turned into features.

use std::ops::Range;
use std::sync::Arc;

use faer::MatMut;
use foldhash::{HashMap, HashMapExt};

use super::encoder::{Encoder, Encoding, Form, Level, Transform};
use super::values::{level_key, number_in};
use crate::error::refuse;
use crate::linear::{prefetch, vectorised};
use crate::matrix::{Move, column_mut, consecutive};
use crate::table::{Cells, Chunk, Kind, ReadAs, Table, parse_number, parse_truth};
use crate::text::list;
use crate::{Result, names};

/// The slot of a level that has no feature.
const BASELINE: u16 = u16::MAX - 1;
/// The slot of a level that the encoder never saw. It counts as the baseline.
const UNSEEN: u16 = u16::MAX;

/// Cells of one column that the encoder has no place for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unseen {
    pub column: String,
    pub cells: usize,
    pub example: String,
}

/// One encoding, with its column and its levels' slots. A table may have read the column as another kind
/// than the training table did, so levels are found by name or by number.
#[derive(Debug)]
pub(super) struct Bound {
    column: usize,
    first_feature: usize,
    slots: Option<Box<Slots>>,
}

#[derive(Debug)]
struct Slots {
    by_name: HashMap<String, u16>,
    by_bits: HashMap<u64, u16>,
    /// By lower case; [`UNSEEN`] where that would not tell two levels apart.
    by_lower: HashMap<String, u16>,
    gap: u16,
    other: u16,
}

/// What each of a chunk's own levels means.
pub(super) enum Opened {
    Numbers,
    Values(Vec<f64>),
    Slots(Vec<u16>),
}

impl Slots {
    fn of_number(&self, value: f64) -> u16 {
        if value.is_nan() {
            self.gap
        } else {
            let find = |value: f64| self.by_bits.get(&(value + 0.0).to_bits()).copied();
            find(value).or_else(|| find(single(value)).filter(|_| self.other == UNSEEN)).unwrap_or(self.other)
        }
    }

    fn of_name(&self, name: &str) -> u16 {
        self.by_name
            .get(name)
            .or_else(|| self.by_name.get(&level_key(name)))
            .or_else(|| self.by_lower.get(&name.to_lowercase()).filter(|_| self.other == UNSEEN))
            .copied()
            .or_else(|| level_value(name).map(|value| self.of_number(value)))
            .unwrap_or(self.other)
    }
}

fn level_value(name: &str) -> Option<f64> {
    parse_number(name).or_else(|| parse_truth(name))
}

/// A fraction as a single-precision file holds it.
fn single(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { f64::from(value as f32) }
}

impl Bound {
    pub fn new(encoding: &Encoding, column: usize, first_feature: usize) -> Self {
        let Form::Levels { features, baseline } = &encoding.form else {
            return Self { column, first_feature, slots: None };
        };
        let mut slots = Slots {
            by_name: HashMap::new(),
            by_bits: HashMap::new(),
            by_lower: HashMap::new(),
            gap: UNSEEN,
            other: UNSEEN,
        };
        let mut rounded = Vec::new();
        for (level, slot) in baseline.iter().map(|level| (level, BASELINE)).chain(features.iter().zip(0..)) {
            match level {
                Level::Missing => slots.gap = slot,
                Level::Other => slots.other = slot,
                Level::Named(name) => {
                    slots.by_name.extend([(name.clone(), slot), (level_key(name), slot)]);
                    slots
                        .by_lower
                        .entry(name.to_lowercase())
                        .and_modify(|slot| *slot = UNSEEN)
                        .or_insert(slot);
                    if let Some(value) = level_value(name) {
                        slots.by_bits.entry((value + 0.0).to_bits()).or_insert(slot);
                        rounded.push((single(value), slot));
                    }
                }
            }
        }
        for (value, slot) in rounded {
            slots.by_bits.entry((value + 0.0).to_bits()).or_insert(slot);
        }
        slots.by_bits.extend(encoding.gaps.iter().map(|value| ((value + 0.0).to_bits(), slots.gap)));
        Self { column, first_feature, slots: Some(Box::new(slots)) }
    }

    pub fn open(&self, chunk: &Chunk) -> Opened {
        match (chunk.cells(self.column), &self.slots) {
            (Cells::Numbers(_), _) => Opened::Numbers,
            (Cells::Text { levels, .. }, None) => Opened::Values(levels.iter().map(number_in).collect()),
            (Cells::Text { levels, .. }, Some(slots)) => {
                Opened::Slots(levels.iter().map(|name| slots.of_name(name)).collect())
            }
        }
    }

    /// NaN for a gap.
    #[inline]
    fn number(encoding: &Encoding, opened: &Opened, cells: Cells<'_>, row: usize) -> f64 {
        let value = match (cells, opened) {
            (Cells::Numbers(values), _) => values[row],
            (Cells::Text { codes, .. }, Opened::Values(values)) => {
                values.get(codes[row] as usize).copied().unwrap_or(f64::NAN)
            }
            _ => f64::NAN,
        };
        if encoding.gaps.contains(&value) { f64::NAN } else { value }
    }

    /// The slot of the 0/1 feature that a row sets; one beyond the encoding's width if it sets none.
    #[inline]
    pub fn slot(&self, encoding: &Encoding, opened: &Opened, cells: Cells<'_>, row: usize) -> u16 {
        match (&self.slots, cells, opened) {
            (Some(slots), Cells::Numbers(values), _) => slots.of_number(values[row]),
            (Some(slots), Cells::Text { codes, .. }, Opened::Slots(own)) => {
                own.get(codes[row] as usize).copied().unwrap_or(slots.gap)
            }
            _ if Self::number(encoding, opened, cells, row).is_nan() => 1,
            _ => BASELINE,
        }
    }

    fn fill(
        &self,
        encoding: &Encoding,
        opened: &Opened,
        chunk: &Chunk,
        moves: &[Move],
        start: u32,
        out: &mut MatMut<'_, f64>,
    ) {
        let cells = chunk.cells(self.column);
        let steps = moves.iter().map(|step| ((step.from - start) as usize, step.to as usize));
        if let Form::Number { transform, mean, .. } = &encoding.form {
            let (column, mean) = (column_mut(out, self.first_feature), *mean);
            let centred = move |value: f64| centred(value, mean);
            match (cells, transform) {
                (Cells::Numbers(values), Transform::None) if encoding.gaps.is_empty() => {
                    let span = steps.clone().next().map_or(0, |first| first.0)
                        ..steps.clone().next_back().map_or(0, |last| last.0 + 1);
                    if span.len() == moves.len() && moves.len() >= 64 {
                        scatter(&values[span], moves, column, mean);
                    } else {
                        steps.clone().for_each(|(from, to)| column[to] = centred(values[from]));
                    }
                }
                _ => steps.clone().for_each(|(from, to)| {
                    column[to] = centred(transform.apply(Self::number(encoding, opened, cells, from)))
                }),
            }
        }
        let width = encoding.width();
        if width > 0 && encoding.is_indicator(width - 1) {
            for (from, to) in steps {
                let slot = usize::from(self.slot(encoding, opened, cells, from));
                if slot < width {
                    out[(to, self.first_feature + slot)] = 1.0;
                }
            }
        }
    }
}

/// A gap is filled with the mean.
#[inline(always)]
fn centred(value: f64, mean: f64) -> f64 {
    let gap = value - mean;
    if gap.is_nan() { 0.0 } else { gap }
}

/// The hot loop of a tall table, in which every row of a stretch is wanted. Values are centred a batch at a time,
/// which vectorises, and later ones are asked for early, so that reading overlaps the scattered writes.
fn scatter(values: &[f64], moves: &[Move], column: &mut [f64], mean: f64) {
    const BATCH: usize = 64;
    vectorised(
        #[inline(always)]
        move || {
            let ((batches, rest), (steps, last_steps)) =
                (values.as_chunks::<BATCH>(), moves.as_chunks::<BATCH>());
            let mut near = [0.0; BATCH];
            for (batch, steps) in batches.iter().zip(steps) {
                prefetch(batch, 3 * BATCH, BATCH);
                near.iter_mut().zip(batch).for_each(|(near, &value)| *near = centred(value, mean));
                steps.iter().zip(&near).for_each(|(step, &value)| column[step.to as usize] = value);
            }
            last_steps
                .iter()
                .zip(rest)
                .for_each(|(step, &value)| column[step.to as usize] = centred(value, mean));
        },
    );
}

#[derive(Debug)]
pub struct Binding {
    bound: Vec<Bound>,
    /// The table's column for each encoding.
    pub columns: Vec<usize>,
    indicators: Vec<usize>,
}

/// The chunk that a reader last worked on.
pub struct OpenChunk {
    index: usize,
    chunk: Arc<Chunk>,
    opened: Vec<Opened>,
}

impl Binding {
    /// Matches the encoder's columns by name, and names the ones that are missing.
    pub fn new(encoder: &Encoder, table: &Table) -> Result<Self> {
        let exact: HashMap<&str, usize> = table.names().zip(0..).collect();
        let mut missing = Vec::new();
        let mut find = |name: &str| {
            let found = exact
                .get(name)
                .copied()
                .or_else(|| names::position(table.names(), name).filter(|_| missing.len() < 100));
            found.or_else(|| {
                missing.push(format!("'{name}'"));
                None
            })
        };
        let columns: Vec<usize> =
            encoder.columns.iter().filter_map(|encoding| find(&encoding.column)).collect();
        if !missing.is_empty() {
            let noun = if missing.len() == 1 { "column" } else { "columns" };
            refuse!(Data, "{} lacks the {noun} {}, which the fit uses", table.name, list(missing, 6));
        }
        for column in columns.iter().map(|&at| &table.columns[at]) {
            if let (Some(found), ReadAs::Number { unit }) = (&column.other_unit, &column.read_as) {
                let fitted = unit.as_ref().map_or("plain numbers".into(), |unit| format!("'{unit}'"));
                refuse!(
                    Data,
                    "column '{}' of {} is in '{found}', and the fit used {fitted}; convert it",
                    column.name,
                    table.name
                );
            }
        }
        Ok(Self::at(encoder, columns))
    }

    pub(super) fn at(encoder: &Encoder, columns: Vec<usize>) -> Self {
        let features = consecutive(encoder.columns.iter().map(Encoding::width));
        let placed = encoder.columns.iter().zip(&columns).zip(features);
        let bound =
            placed.map(|((encoding, &column), own)| Bound::new(encoding, column, own.start)).collect();
        let indicators =
            encoder.features().enumerate().filter(|(_, (encoding, slot))| encoding.is_indicator(*slot));
        Self { bound, columns, indicators: indicators.map(|feature| feature.0).collect() }
    }

    /// Readies the first `rows` rows of `out` for [`Binding::fill`], which sets only the 0/1 features that are 1.
    pub fn clear(&self, rows: usize, out: &mut MatMut<'_, f64>) {
        self.indicators.iter().for_each(|&feature| column_mut(out, feature)[..rows].fill(0.0));
    }

    /// Carries out `moves`, whose rows count from `offset` at the table's first.
    pub fn fill(
        &self,
        (encoder, table): (&Encoder, &Table),
        mut moves: &[Move],
        offset: usize,
        open: &mut Option<OpenChunk>,
        out: &mut MatMut<'_, f64>,
    ) -> Result<()> {
        while let Some(first) = moves.first() {
            let index = table.chunk_rows().partition_point(|rows| rows.end + offset <= first.from as usize);
            let Range { start, end } = table.chunk_rows()[index];
            let current = match open.take() {
                Some(current) if current.index == index => current,
                _ => self.open(table, index)?,
            };
            let (own, rest) =
                moves.split_at(moves.partition_point(|step| (step.from as usize) < end + offset));
            for ((bound, encoding), opened) in self.bound.iter().zip(&encoder.columns).zip(&current.opened) {
                bound.fill(encoding, opened, &current.chunk, own, (start + offset) as u32, out);
            }
            (moves, *open) = (rest, Some(current));
        }
        Ok(())
    }

    fn open(&self, table: &Table, index: usize) -> Result<OpenChunk> {
        let chunk = table.chunk_of(index, &self.columns)?;
        let opened = self.bound.iter().map(|bound| bound.open(&chunk)).collect();
        Ok(OpenChunk { index, chunk, opened })
    }

    /// Levels that the encoder never saw, and words where it expects numbers.
    pub fn unseen(&self, encoder: &Encoder, table: &Table) -> Result<Vec<Unseen>> {
        let mut found = Vec::new();
        for (bound, encoding) in self.bound.iter().zip(&encoder.columns) {
            let mut unseen = Unseen { column: encoding.column.clone(), cells: 0, example: String::new() };
            let plain = bound.slots.is_none() && table.columns[bound.column].kind == Kind::Number;
            for (index, rows) in table.chunk_rows().iter().enumerate().filter(|_| !plain) {
                let chunk = table.chunk_of(index, &[bound.column])?;
                let (opened, cells) = (bound.open(&chunk), chunk.cells(bound.column));
                let is_unseen = |&row: &usize| match (cells, &opened) {
                    (Cells::Text { codes, .. }, Opened::Values(values)) => {
                        values.get(codes[row] as usize).is_some_and(|value| value.is_nan())
                    }
                    _ => bound.slot(encoding, &opened, cells, row) == UNSEEN,
                };
                for row in (0..rows.len()).filter(is_unseen) {
                    if unseen.example.is_empty() {
                        unseen.example = chunk.text(bound.column, row);
                    }
                    unseen.cells += 1;
                }
            }
            if unseen.cells > 0 {
                unseen.example =
                    if unseen.example.is_empty() { Level::Missing.name().into() } else { unseen.example };
                found.push(unseen);
            }
        }
        Ok(found)
    }
}
