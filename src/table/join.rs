//! Joins tables that have different columns: on a key, or side by side.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::keys::{self, Key};
use super::reading::NAMES_LISTED;
use super::skipped::quote;
use super::{ReadingNote, Table, limits, texts_at};
use crate::error::refuse;
use crate::setting::Setting;
use crate::text::{count, counted};
use crate::{Result, names};

/// What matching by key takes for each row of both tables: its key, its place in a hash table, and its partner.
const BYTES_PER_KEY: u64 = 80;

/// What becomes of a row that has no partner in the other table.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    /// A fit must not learn from rows that lack the columns of a whole file.
    Drop,
    /// Every new row gets a prediction.
    Keep,
}

pub struct Join<'a> {
    /// The name of the key, if the user gave it.
    pub on: Option<&'a str>,
    pub unmatched: Unmatched,
    /// The whole budget. The tables have taken up to half of it.
    pub memory: u64,
}

/// One of the two tables, with its key column.
struct KeyedTable {
    table: Table,
    column: usize,
    keys: Vec<Key>,
}

impl Join<'_> {
    /// The largest table gives the rows their order, so that its cells need not be copied. The others follow in
    /// their own order, but one that shares a key goes before one that does not.
    pub fn all(&self, mut tables: Vec<Table>) -> Result<Table> {
        self.check_key_is_shared(&tables)?;
        let largest = (0..tables.len()).min_by_key(|&at| Reverse(tables[at].size())).unwrap_or(0);
        let mut joined = tables.remove(largest);
        while !tables.is_empty() {
            let mut keyed = None;
            for (at, table) in tables.iter().enumerate() {
                keyed = self.key_columns(&joined, table)?.map(|columns| (at, columns));
                if keyed.is_some() {
                    break;
                }
            }
            joined = match keyed {
                Some((at, [own, theirs])) => {
                    self.on_key(KeyedTable::new(joined, own)?, KeyedTable::new(tables.remove(at), theirs)?)?
                }
                None => self.side_by_side(joined, tables.remove(0))?,
            };
        }
        Ok(joined)
    }

    /// A table without the user's key may stand beside another, as an array does beside its names, but two must have it.
    fn check_key_is_shared(&self, tables: &[Table]) -> Result<()> {
        let Some(on) = self.on.filter(|_| tables.len() > 1) else { return Ok(()) };
        let find =
            |table: &Table| names::find(table.names(), on, &format!("column in {} named", table.parts[0]));
        let misses: Vec<_> = tables.iter().filter_map(|table| find(table).err()).collect();
        let found = tables.len() - misses.len();
        misses.into_iter().next().filter(|_| found < 2).map_or(Ok(()), Err)
    }

    fn key_columns(&self, left: &Table, right: &Table) -> Result<Option<[usize; 2]>> {
        let named = keys::by_name(left, right, self.on)?;
        if named.is_none() && !(keys::has_names(left) && keys::has_names(right)) {
            return Ok(None);
        }
        let needed = (left.rows() + right.rows()) as u64 * BYTES_PER_KEY;
        limits::check_join(&left.parts[0], &right.parts[0], 2 * needed, self.memory)?;
        if named.is_some() { Ok(named) } else { keys::by_value(left, right) }
    }

    fn side_by_side(&self, mut left: Table, right: Table) -> Result<Table> {
        let (a, b) = (&left.parts[0], &right.parts[0]);
        if left.rows() != right.rows() {
            return refuse_lengths(&left, &right);
        }
        if left.reading.broken != right.reading.broken {
            refuse!(
                Table,
                "{a} and {b} cannot be set side by side, since broken or empty lines have shifted their rows; mend those, or give both a key column"
            );
        }
        if keys::has_names(&left) && keys::has_names(&right) {
            let message =
                format!("{a} and {b} have no key in common, so their rows were matched by position.");
            let advice = "If their rows are not in the same order, give both a key, written alike.";
            left.reading.notes.push(ReadingNote { serious: true, ..ReadingNote::remark(message, advice) });
        }
        self.attach(left, right, None, Some, "row by row")
    }

    fn on_key(&self, left: KeyedTable, right: KeyedTable) -> Result<Table> {
        if left.keys == right.keys {
            let how = left.how(&right);
            return self.attach(left.table, right.table, Some(right.column), Some, &how);
        }
        if let Ok(rows) = right.rows_by_key() {
            return self.look_up(left, right, rows);
        }
        match left.rows_by_key() {
            Ok(rows) => self.look_up(right, left, rows),
            Err(row) => {
                let (a, b, key, repeated) =
                    (left.file(), right.file(), left.key_name(), left.quoted(&[row])?);
                refuse!(
                    Table,
                    "{a} and {b} cannot be joined on '{key}', since values such as {repeated} repeat in both; give one of them a single row for each, or give both the same columns to have them stacked"
                )
            }
        }
    }

    /// Gives each row of `left` its partner in `right`, whose keys are distinct.
    fn look_up(&self, mut left: KeyedTable, right: KeyedTable, row_of: HashMap<Key, usize>) -> Result<Table> {
        let mut partners: Vec<Option<usize>> = left.keys.iter().map(|key| row_of.get(key).copied()).collect();
        drop(row_of);
        let mut is_used = vec![false; right.keys.len()];
        partners.iter().flatten().for_each(|&row| is_used[row] = true);
        if !is_used.contains(&true) {
            let (a, b, key) = (left.file(), right.file(), left.key_name());
            let (own, theirs) = (left.quoted(&[0])?, right.quoted(&[0])?);
            refuse!(
                Table,
                "{a} and {b} share only the column '{key}', and none of its values, such as {own} and {theirs}; write the keys alike to have them joined, or give both the same columns to have them stacked"
            );
        }
        let outcome = match self.unmatched {
            Unmatched::Keep => "so the cells from there are missing",
            Unmatched::Drop => "and cannot be used",
        };
        let notes = [
            left.unmatched_note(|row| partners[row].is_some(), &right, outcome)?,
            right.unmatched_note(|row| is_used[row], &left, "and cannot be used")?,
        ];
        left.table.reading.notes.extend(notes.into_iter().flatten());
        let how = left.how(&right);
        if self.unmatched == Unmatched::Drop && partners.contains(&None) {
            let rows: Vec<usize> = (0..partners.len()).filter(|&row| partners[row].is_some()).collect();
            left.table = left.table.take(&rows, self.room())?;
            partners.retain(Option::is_some);
        }
        self.attach(left.table, right.table, Some(right.column), |row| partners[row], &how)
    }

    /// Adds the columns of `other`, but for its `key`, and its account of how it was read.
    fn attach(
        &self,
        mut table: Table,
        mut other: Table,
        key: Option<usize>,
        partner: impl Fn(usize) -> Option<usize>,
        how: &str,
    ) -> Result<Table> {
        let file = other.parts[0].clone();
        let columns: Vec<usize> = (0..other.columns.len()).filter(|&at| Some(at) != key).collect();
        let taken: HashSet<String> = table.names().map(str::to_lowercase).collect();
        for &at in &columns {
            let name = &mut other.columns[at].name;
            let (is_index, has_commas) =
                (other.reading.index_columns.contains(name), other.reading.decimal_commas.contains(name));
            if taken.contains(&name.to_lowercase()) {
                *name = table.free_name(&format!("{name} ({file})"));
            }
            table.reading.index_columns.extend(is_index.then(|| name.clone()));
            table.reading.decimal_commas.extend(has_commas.then(|| name.clone()));
        }
        table.add_columns(&other, &columns, partner, self.room())?;
        let combined = |(fact, _): &(&str, String)| ["turned", "joined"].contains(fact);
        table.reading.facts.extend(other.reading.facts.into_iter().filter(combined));
        table.reading.facts.push(("joined", format!("{file} to {}, {how}", table.parts[0])));
        table.reading.notes.extend(other.reading.notes);
        Ok(table)
    }

    /// What copied cells may take while the tables that they came from are still there.
    fn room(&self) -> u64 {
        self.memory / 4
    }
}

fn refuse_lengths<T>(left: &Table, right: &Table) -> Result<T> {
    let (a, b, rows, theirs) =
        (&left.parts[0], &right.parts[0], counted(left.rows(), "row"), count(right.rows()));
    // A sample sheet has a row for each column of the other table, but for the one with the rows' names.
    if left.columns.len() > 2 && [right.rows(), right.rows() + 1].contains(&left.columns.len()) {
        let name = quote(left.names().last().unwrap_or_default());
        refuse!(
            Table,
            [
                "{a} has {rows} and {b} has {theirs}; if the columns of {a} are samples, write their names, such as {name}, the same way in {b}, or add ",
                Setting::Transpose,
                " to match them by position"
            ]
        );
    }
    refuse!(
        Table,
        "{a} has {rows} and {b} has {theirs}; files that share no column are set side by side, so they must be equally long"
    )
}

impl KeyedTable {
    fn new(table: Table, column: usize) -> Result<Self> {
        Ok(Self { keys: keys::of_column(&table, column)?, table, column })
    }

    fn file(&self) -> &str {
        &self.table.parts[0]
    }

    fn key_name(&self) -> &str {
        &self.table.columns[self.column].name
    }

    fn how(&self, other: &Self) -> String {
        let (own, theirs) = (self.key_name(), other.key_name());
        if own.eq_ignore_ascii_case(theirs) { format!("on {own}") } else { format!("on {theirs} = {own}") }
    }

    /// The row of each key, or else the first row whose key an earlier one has.
    fn rows_by_key(&self) -> Result<HashMap<Key, usize>, usize> {
        let mut rows = HashMap::default();
        for (row, &key) in self.keys.iter().enumerate().filter(|(_, key)| **key != Key::MISSING) {
            if rows.insert(key, row).is_some() {
                return Err(row);
            }
        }
        Ok(rows)
    }

    /// The keys of some rows, as they are written.
    fn quoted(&self, rows: &[usize]) -> Result<String> {
        let keys = texts_at(&self.table, self.column, rows)?;
        Ok(keys.iter().map(|key| quote(key)).collect::<Vec<_>>().join(", "))
    }

    fn unmatched_note(
        &self,
        has_partner: impl Fn(usize) -> bool,
        other: &Self,
        outcome: &str,
    ) -> Result<Option<ReadingNote>> {
        let alone = || (0..self.keys.len()).filter(|&row| !has_partner(row));
        let (number, examples) =
            (alone().count(), self.quoted(&alone().take(NAMES_LISTED).collect::<Vec<_>>())?);
        let (file, other, rows) = (self.file(), other.file(), counted(number, "row"));
        let (verb, more) = (
            if number == 1 { "has" } else { "have" },
            if number > NAMES_LISTED { " and others" } else { "" },
        );
        Ok((number > 0).then(|| ReadingNote {
            serious: true,
            columns: vec![self.key_name().into()],
            message: format!("{rows} of {file} {verb} no partner in {other}, {outcome}: {examples}{more}."),
            advice: "Check that both files write the keys alike.".into(),
        }))
    }
}
