//! The label: a column's classes under their most common spellings, or the two sides of a condition.

use foldhash::{HashMap, HashMapExt};

use crate::error::refuse;
use crate::expression::Strictness;
use crate::matrix::{Class, NO_CLASS};
use crate::message::message;
use crate::metrics::Distribution;
use crate::setting::Setting;
use crate::spec::Condition;
use crate::table::{Factor, Kind, Table, numbers_at, parse_truth, sorted_order, spelling_key};
use crate::text::{count, significant};
use crate::{Error, Result, names};

/// A class must fit in a byte where rows are sorted by value and class together.
pub const MAX_CLASSES: usize = 256;
/// A column may spell each class in several ways.
const MOST_SPELLINGS: usize = 4 * MAX_CLASSES;
/// A column of up to this many values can be a label whatever they are.
const FEW_VALUES: usize = 10;
/// With more values, they must be whole numbers or text, and have this many rows each on average.
const LEAST_REPEATS: usize = 3;
/// The median of this many rows is close enough to offer as a split.
const ROWS_FOR_MEDIAN: usize = 20_000;
/// A rounder split may move one row in this many to the other side.
const ROWS_PER_MOVE: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub enum LabelSource {
    Column(usize),
    Condition(Condition),
}

impl LabelSource {
    /// A column's name wins, even if it reads as a condition.
    pub fn of(table: &Table, label: &str) -> Result<Self> {
        match label.parse::<Condition>() {
            Ok(condition) if names::position(table.names(), label).is_none() => {
                Ok(Self::Condition(condition))
            }
            _ => table.column(label).map(Self::Column),
        }
    }

    pub fn columns(&self, table: &Table) -> Result<Vec<usize>> {
        match self {
            Self::Column(column) => Ok(vec![*column]),
            Self::Condition(condition) => condition.columns(table),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    /// The column's own name, or the condition.
    pub title: String,
    /// Sorted.
    pub names: Vec<String>,
    pub class: Vec<Class>,
    pub merged: Vec<MergedClass>,
    /// The second of two classes is the positive one, whatever its name.
    pub is_ordered: bool,
}

/// A class with the other spellings that were taken for it.
#[derive(Debug, Clone, PartialEq)]
pub struct MergedClass {
    pub name: String,
    pub spellings: Vec<String>,
}

impl Labels {
    pub fn of(table: &Table, label: &str, strictness: Strictness) -> Result<Self> {
        match LabelSource::of(table, label)? {
            LabelSource::Condition(condition) => {
                let [fails, meets] = condition.sides(table)?;
                let sides = condition.meets(table, strictness)?;
                let class = sides.iter().map(|side| side.map_or(NO_CLASS, Class::from)).collect();
                Ok(Self {
                    title: meets.clone(),
                    names: vec![fails, meets],
                    class,
                    merged: Vec::new(),
                    is_ordered: true,
                })
            }
            LabelSource::Column(column) => match Self::of_column(table, column)? {
                Some(labels) => Ok(labels),
                None => too_many_values(table, column),
            },
        }
    }

    /// `None` for a column whose values are measurements or names, and not classes.
    pub(super) fn of_column(table: &Table, column: usize) -> Result<Option<Self>> {
        let Some(coded) = Factor::of(table, column, MOST_SPELLINGS)? else { return Ok(None) };
        let own = &table.columns[column];
        let mut spellings = HashMap::<String, Vec<usize>>::new();
        for (code, name) in coded.names.iter().enumerate() {
            if coded.counts[code] > 0 {
                spellings.entry(class_key(name)).or_default().push(code);
            }
        }
        let mut groups: Vec<Vec<usize>> = spellings.into_values().collect();
        let fractions = own.kind == Kind::Number && !own.profile.whole;
        let seldom_repeat = LEAST_REPEATS * groups.len() > own.profile.filled;
        if groups.len() > MAX_CLASSES || (groups.len() > FEW_VALUES && (fractions || seldom_repeat)) {
            return Ok(None);
        }

        for codes in &mut groups {
            codes.sort_by_key(|&code| (std::cmp::Reverse(coded.counts[code]), &coded.names[code]));
        }
        let order =
            sorted_order(&groups.iter().map(|codes| coded.names[codes[0]].clone()).collect::<Vec<_>>());
        let (mut class_of, mut names, mut merged) =
            (vec![NO_CLASS; coded.names.len()], Vec::new(), Vec::new());
        for codes in order.into_iter().map(|at| &groups[at]) {
            codes.iter().for_each(|&code| class_of[code] = names.len() as Class);
            names.push(coded.names[codes[0]].clone());
            if codes.len() > 1 {
                let spellings = codes[1..].iter().map(|&code| coded.names[code].clone()).collect();
                merged.push(MergedClass { name: coded.names[codes[0]].clone(), spellings });
            }
        }
        let class = coded
            .codes
            .iter()
            .map(|&code| class_of.get(code as usize).copied().unwrap_or(NO_CLASS))
            .collect();
        Ok(Some(Self { title: own.name.clone(), names, class, merged, is_ordered: false }))
    }

    /// Makes the first row's class the negative one, as the old table is beside the new.
    pub(super) fn put_first_row_first(&mut self) {
        self.is_ordered = true;
        if self.names.len() == 2 && self.class.first() == Some(&1) {
            self.names.reverse();
            self.class.iter_mut().for_each(|class| *class = Class::from(*class == 0));
        }
    }

    pub(super) fn counted(self) -> Vec<(String, usize)> {
        let counts = class_counts(self.class.iter().copied(), self.names.len());
        self.names.into_iter().zip(counts).collect()
    }
}

/// What the spellings of one class share: case does not matter, and `True` is `1`.
pub(super) fn class_key(name: &str) -> String {
    parse_truth(name.trim()).map_or_else(|| spelling_key(name), |truth| truth.to_string())
}

pub fn class_counts(class: impl Iterator<Item = Class>, classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    class.filter(|&class| class != NO_CLASS).for_each(|class| counts[usize::from(class)] += 1);
    counts
}

fn too_many_values<T>(table: &Table, column: usize) -> Result<T> {
    let own = &table.columns[column];
    match split_offer(table, column)? {
        Some(split) => Err(Error::ContinuousLabel {
            message: message![
                format!("the label '{}' is continuous, not a set of classes; split it, as in ", own.name),
                Setting::Label.set_to(&split)
            ],
            split: split.to_string(),
        }),
        None => refuse!(
            Data,
            "the label '{}' has {} different values in {} rows; choose a column with at most {MAX_CLASSES} classes that repeat",
            own.name,
            count(own.profile.distinct),
            count(own.profile.filled)
        ),
    }
}

/// Every class of a label with its rows, before any is left out.
pub fn label_classes(table: &Table, label: &str) -> Result<Vec<(String, usize)>> {
    Labels::of(table, label, Strictness::Training).map(Labels::counted)
}

/// A condition that splits a number column near its median.
fn split_offer(table: &Table, column: usize) -> Result<Option<Condition>> {
    if table.columns[column].kind != Kind::Number {
        return Ok(None);
    }
    let rows: Vec<usize> = (0..table.rows()).step_by(table.rows() / ROWS_FOR_MEDIAN + 1).collect();
    let values = Distribution::of(numbers_at(table, column, &rows)?);
    let Some(&second) = values.distinct().get(1) else { return Ok(None) };
    let median = values.quantile(0.5).max(second);
    // The shortest spelling that makes nearly the same split.
    let from = |cut: f64| values.above(cut.next_down());
    let close = |text: &String| {
        text.parse().is_ok_and(|cut| from(cut).abs_diff(from(median)) <= values.rows() / ROWS_PER_MOVE)
    };
    let value =
        (2..17).map(|digits| significant(median, digits)).find(close).unwrap_or_else(|| median.to_string());
    Ok(Some(Condition::at_least(&table.columns[column].name, &value)))
}
