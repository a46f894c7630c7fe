//! Joins tables that have different columns: on a key, or side by side.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::reading::NAMES_LISTED;
use super::skipped::quote;
use super::{Kind, ReadingNote, Table};
use crate::error::refuse;
use crate::setting::Setting;
use crate::text::{count, counted, list};
use crate::{Result, names};

/// A key that is not known by its name is looked for in this many of a table's first columns.
const KEY_CANDIDATES: usize = 4;

/// What becomes of a row that has no partner in the other table.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    /// A fit must not learn from rows that lack the columns of a whole file.
    Drop,
    /// Every new row gets a prediction.
    Keep,
}

/// One of the two tables, with the cells of its key column if it has one.
struct JoinSide {
    table: Table,
    key: Option<usize>,
    keys: Vec<String>,
}

/// The largest table gives the rows their order, so that its cells need not be copied. `on` names the key.
pub fn join(mut tables: Vec<Table>, on: Option<&str>, unmatched: Unmatched, room: u64) -> Result<Table> {
    tables.sort_by_key(|table| Reverse(table.size()));
    let mut joined = tables.remove(0);
    for next in tables {
        let keys = key_columns(&joined, &next, on)?;
        let (left, right) = (
            JoinSide::new(joined, keys.map(|keys| keys[0]))?,
            JoinSide::new(next, keys.map(|keys| keys[1]))?,
        );
        joined = if keys.is_none() || left.keys == right.keys {
            side_by_side(left, right, room)?
        } else if right.repeated_key().is_none() {
            on_key(left, right, unmatched, room)?
        } else if let Some(repeated) = left.repeated_key() {
            let (a, b, key, repeated) = (left.file(), right.file(), left.key_name(), quote(repeated));
            refuse!(
                Table,
                "{a} and {b} cannot be joined on '{key}', since values such as {repeated} repeat in both; give one of them a single row for each, or give both the same columns to have them stacked"
            );
        } else {
            on_key(right, left, unmatched, room)?
        };
    }
    Ok(joined)
}

/// The key column of each table; `None` if they share nothing.
fn key_columns(left: &Table, right: &Table, on: Option<&str>) -> Result<Option<[usize; 2]>> {
    if let Some(on) = on {
        let find =
            |table: &Table| names::find(table.names(), on, &format!("column in {} named", table.parts[0]));
        return Ok(Some([find(left)?, find(right)?]));
    }
    // Without a header, `c1` is a place and not a name.
    let is_named = |table: &Table| table.reading.resolved.header != Some(false);
    let in_right: HashMap<String, usize> = right.names().map(str::to_lowercase).zip(0..).collect();
    let mut shared = Vec::new();
    if is_named(left) && is_named(right) {
        shared.extend(
            left.names().zip(0..).filter_map(|(name, at)| Some([at, *in_right.get(&name.to_lowercase())?])),
        );
    }
    let is_measured = |at: usize| {
        let column = &left.columns[at];
        column.kind == Kind::Vector || (column.kind == Kind::Number && !column.profile.whole)
    };
    match shared[..] {
        [] => keys_by_value(left, right),
        [only] if !is_measured(only[0]) => Ok(Some(only)),
        _ => {
            let (a, b) = (&left.parts[0], &right.parts[0]);
            let extra = |own: &Table, side: usize| {
                let shared: HashSet<usize> = shared.iter().map(|columns| columns[side]).collect();
                own.names().zip(0..).find(|(_, at)| !shared.contains(at)).map(|(name, _)| name.to_owned())
            };
            let (has, lacks, name) = match extra(right, 1) {
                Some(name) => (b, a, name),
                None => (a, b, extra(left, 0).unwrap_or_default()),
            };
            refuse!(
                Table,
                [
                    "{has} has a column '{name}' that {lacks} lacks; files are stacked if they have the same columns, and joined if they share only a key or ",
                    Setting::On,
                    " names one"
                ]
            )
        }
    }
}

/// The first few columns of a table that could name its rows, with their cells: all filled, and all distinct.
pub fn key_candidates(table: &Table, kinds: &[Kind]) -> Result<Vec<(usize, HashSet<String>)>> {
    let mut candidates = Vec::new();
    for (at, column) in table.columns.iter().enumerate().take(KEY_CANDIDATES) {
        if kinds.contains(&column.kind) && column.profile.missing == 0 {
            let keys: HashSet<String> = table.texts(at)?.into_iter().collect();
            if keys.len() == table.rows() {
                candidates.push((at, keys));
            }
        }
    }
    Ok(candidates)
}

/// Whether two sets of names are of the same things: at least half of the smaller is in the other.
pub fn overlap(a: &HashSet<String>, b: &HashSet<String>) -> bool {
    2 * a.intersection(b).count() >= a.len().min(b.len()).max(2)
}

/// A key that has another name in each table. Only text will do, since unrelated counters overlap too.
fn keys_by_value(left: &Table, right: &Table) -> Result<Option<[usize; 2]>> {
    let theirs = key_candidates(right, &[Kind::Text])?;
    let partner = |(at, keys): (usize, HashSet<String>)| {
        theirs.iter().find(|(_, others)| overlap(&keys, others)).map(|&(other, _)| [at, other])
    };
    Ok(key_candidates(left, &[Kind::Text])?.into_iter().find_map(partner))
}

fn side_by_side(left: JoinSide, right: JoinSide, room: u64) -> Result<Table> {
    let (a, b, rows) = (left.file(), right.file(), left.table.rows());
    if rows != right.table.rows() {
        let (rows, theirs) = (counted(rows, "row"), count(right.table.rows()));
        refuse!(
            Table,
            "{a} has {rows} and {b} has {theirs}; files that share no column are set side by side, so they must be equally long"
        );
    }
    if left.key.is_none() && left.table.reading.broken != right.table.reading.broken {
        refuse!(
            Table,
            "{a} and {b} cannot be set side by side, since broken or empty lines have shifted their rows; mend those, or give both a key column"
        );
    }
    let how = left.key.map_or("row by row".into(), |_| format!("on {}", left.key_name()));
    let partners: Vec<_> = (0..rows).map(Some).collect();
    attach(left.table, &right, &partners, &how, room)
}

/// Looks up each row of `left` in `right`, whose keys are distinct.
fn on_key(mut left: JoinSide, right: JoinSide, unmatched: Unmatched, room: u64) -> Result<Table> {
    let row_of: HashMap<&String, usize> =
        right.keys.iter().zip(0..).filter(|(key, _)| !key.is_empty()).collect();
    let mut partners: Vec<Option<usize>> = left.keys.iter().map(|key| row_of.get(key).copied()).collect();
    let (mut is_used, matched): (_, Vec<bool>) =
        (vec![false; right.keys.len()], partners.iter().map(Option::is_some).collect());
    partners.iter().flatten().for_each(|&row| is_used[row] = true);
    if !matched.contains(&true) {
        let (a, b, key) = (left.file(), right.file(), left.key_name());
        let (own, theirs) = (quote(&left.keys[0]), quote(&right.keys[0]));
        refuse!(
            Table,
            "{a} and {b} share only the column '{key}', and none of its values, such as {own} and {theirs}; write the keys alike to have them joined, or give both the same columns to have them stacked"
        );
    }
    let outcome = if unmatched == Unmatched::Keep {
        "so the cells from there are missing"
    } else {
        "and cannot be used"
    };
    let notes = [
        left.unmatched_note(&matched, &right, outcome),
        right.unmatched_note(&is_used, &left, "and cannot be used"),
    ];
    left.table.reading.notes.extend(notes.into_iter().flatten());
    let how = format!("on {}", left.key_name());
    if unmatched == Unmatched::Drop && matched.contains(&false) {
        let rows: Vec<usize> = (0..matched.len()).filter(|&row| matched[row]).collect();
        left.table = left.table.take(&rows, room)?;
        partners.retain(Option::is_some);
    }
    attach(left.table, &right, &partners, &how, room)
}

/// Adds the columns of `right`, but for its key, and its account of how it was read.
fn attach(
    mut table: Table,
    right: &JoinSide,
    partners: &[Option<usize>],
    how: &str,
    room: u64,
) -> Result<Table> {
    let (mut other, file) = (right.table.clone(), right.file());
    let columns: Vec<usize> = (0..other.columns.len()).filter(|&at| Some(at) != right.key).collect();
    let taken: HashSet<String> = table.names().map(str::to_lowercase).collect();
    for &at in &columns {
        let name = &right.table.columns[at].name;
        if taken.contains(&name.to_lowercase()) {
            other.columns[at].name = table.free_name(&format!("{name} ({file})"));
        }
        if other.reading.index_columns.contains(name) {
            table.reading.index_columns.push(other.columns[at].name.clone());
        }
    }
    table.add_columns(&other, &columns, partners, room)?;
    table.reading.facts.push(("joined", format!("{file} to {}, {how}", table.parts[0])));
    table.reading.notes.extend(other.reading.notes);
    Ok(table)
}

impl JoinSide {
    fn new(table: Table, key: Option<usize>) -> Result<Self> {
        let keys = key.map(|column| table.texts(column)).transpose()?.unwrap_or_default();
        Ok(Self { table, key, keys })
    }

    fn file(&self) -> &str {
        &self.table.parts[0]
    }

    fn key_name(&self) -> &str {
        self.key.map_or("", |column| &self.table.columns[column].name)
    }

    fn repeated_key(&self) -> Option<&String> {
        let mut seen = HashSet::default();
        self.keys.iter().find(|key| !key.is_empty() && !seen.insert(*key))
    }

    fn unmatched_note(&self, has_partner: &[bool], other: &Self, outcome: &str) -> Option<ReadingNote> {
        let alone: Vec<&String> =
            self.keys.iter().zip(has_partner).filter(|(_, has)| !**has).map(|(key, _)| key).collect();
        let (file, other, verb) = (self.file(), other.file(), if alone.len() == 1 { "has" } else { "have" });
        let (rows, keys) =
            (counted(alone.len(), "row"), list(alone.iter().map(|key| quote(key)), NAMES_LISTED));
        (!alone.is_empty()).then(|| ReadingNote {
            serious: true,
            columns: vec![self.key_name().into()],
            message: format!("{rows} of {file} {verb} no partner in {other}, {outcome}: {keys}."),
            advice: "Check that both files write the keys alike.".into(),
        })
    }
}
