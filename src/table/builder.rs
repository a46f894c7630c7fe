//! Turns one column's cells into stored values under its plan, and tallies them on the way.

use std::borrow::Cow;

use foldhash::HashMap;
use polars_buffer::Buffer;

use super::cell::{self, Cell, date, missing, number};
use super::chunk::{ColumnChunk, Levels, MISSING};
use super::plan::{Plan, Tally};
use super::profile::NumberSummary;

/// One column of one chunk.
#[derive(Debug)]
pub struct Built {
    pub values: ColumnChunk,
    pub tally: Tally,
}

pub struct Builder<'a> {
    plan: &'a Plan,
    tally: Tally,
    numbers: Vec<f64>,
    text: Option<Box<Dictionary<'a>>>,
}

#[derive(Default)]
struct Dictionary<'a> {
    /// Both as written and as cleaned, so that a cell seen before needs no cleaning.
    known: HashMap<Cow<'a, str>, u32>,
    levels: Levels,
    codes: Vec<u32>,
}

impl Built {
    /// From numbers that a library has parsed, with NaN for nulls. They are copied only if some must become missing.
    pub fn from_numbers(mut values: Buffer<f64>, mut tally: Tally, plan: &Plan) -> Self {
        let named = plan.gap_numbers();
        tally.summary = NumberSummary::of(&values);
        let infinite = tally.summary.missing > 0 && values.iter().any(|value| value.is_infinite());
        if infinite || !named.is_empty() {
            let is_gap = |value: &f64| value.is_infinite() || named.contains(value);
            values = values.iter().map(|value| if is_gap(value) { f64::NAN } else { *value }).collect();
            tally.summary = NumberSummary::of(&values);
        }
        tally.numbers = tally.summary.filled;
        Self { values: ColumnChunk::Numbers(values), tally }
    }
}

impl<'a> Builder<'a> {
    pub fn new(plan: &'a Plan, rows: usize) -> Self {
        let text =
            plan.text.then(|| Box::new(Dictionary { codes: Vec::with_capacity(rows), ..Default::default() }));
        Self {
            plan,
            tally: Tally::default(),
            numbers: Vec::with_capacity(if plan.text { 0 } else { rows }),
            text,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell<'a>, line: usize) {
        match (&mut self.text, cell) {
            (None, Cell::Number(value)) => self.numbers.push(value),
            (None, Cell::Text(text)) => {
                let text = cell::trim(&text);
                let is_gap = text.is_empty() || self.plan.names_gap(text);
                self.numbers.push(if is_gap { f64::NAN } else { self.tally.read(text, 1, line, self.plan) });
            }
            (Some(dictionary), cell) => {
                let text = match cell {
                    Cell::Text(text) => text,
                    Cell::Number(value) => number::spell(value).into(),
                };
                let code = dictionary.code(text, self.plan, &mut self.tally);
                dictionary.codes.push(code);
            }
        }
    }

    pub fn finish(self) -> Built {
        let Self { plan, mut tally, mut numbers, text } = self;
        let Some(dictionary) = text else {
            numbers.shrink_to_fit();
            return Built::from_numbers(numbers.into(), tally, plan);
        };
        let Dictionary { mut levels, codes, .. } = *dictionary;
        for (level, count) in levels.iter().zip(levels.counts(&codes)) {
            // No spelling of a date is also one of a number, and dates are the cheaper to rule out.
            if !plan.duration && date::read(level).is_some() {
                tally.see_date(level, count);
            } else {
                numbers.push(tally.read(level, count, 0, plan));
            }
        }
        tally.summary = NumberSummary::of(&numbers);
        levels.text.shrink_to_fit();
        levels.ends.shrink_to_fit();
        Built { values: ColumnChunk::text(codes, levels), tally }
    }
}

impl<'a> Dictionary<'a> {
    fn code(&mut self, text: Cow<'a, str>, plan: &Plan, tally: &mut Tally) -> u32 {
        if let Some(&code) = self.known.get(&*text) {
            return code;
        }
        let level = cell::clean(&text);
        let code = if level != text {
            self.code(level.into_owned().into(), plan, tally)
        } else {
            tally.see_level(&level);
            if is_gap(&level, plan) { MISSING } else { self.levels.push(&level) }
        };
        if self.known.len() == 100 && self.codes.len() < 110 {
            // So far all differ, as identifiers and times do.
            self.known.reserve(self.codes.capacity());
        }
        self.known.insert(text, code);
        code
    }
}

fn is_gap(level: &str, plan: &Plan) -> bool {
    let named = plan.gap_numbers();
    let spelled_as_gap = match level {
        "" | "?" => true,
        "NA" if plan.keeps_na => false,
        _ if plan.codes => missing::in_numbers(level),
        _ => !plan.nominal && missing::in_text(level),
    };
    spelled_as_gap
        || plan.names_gap(level)
        || (!named.is_empty()
            && number::read(level).is_some_and(|number| named.contains(&number.value(plan.mark))))
}
