//! The keys by which the rows of two tables are matched, and the search for the columns that hold them.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128;

use super::cell::number;
use super::chunk::Cells;
use super::{Kind, Table};
use crate::error::refuse;
use crate::setting::Setting;
use crate::{Result, names};

/// A key that is not known by its name is looked for in this many of a table's first columns.
const CANDIDATE_COLUMNS: usize = 4;

/// A hash of a cell's text, which is long enough that no two texts share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    pub const MISSING: Self = Self(0);

    pub fn of(text: &str) -> Self {
        if text.is_empty() { Self::MISSING } else { Self(xxh3_128(text.as_bytes())) }
    }
}

/// The key of each row.
pub fn of_column(table: &Table, column: usize) -> Result<Vec<Key>> {
    let mut keys = Vec::with_capacity(table.rows());
    for (index, rows) in table.chunk_rows.iter().enumerate() {
        match table.store.column_chunk(index, column)?.cells() {
            Cells::Text { codes, levels } => {
                let levels: Vec<Key> = levels.iter().map(Key::of).collect();
                keys.extend(codes.iter().map(|&code| levels.get(code as usize).unwrap_or(&Key::MISSING)));
            }
            Cells::Numbers(values) => keys.extend(values.iter().map(|&value| Key::of(&number::spell(value)))),
            Cells::Vectors { .. } => keys.resize(rows.end, Key::MISSING),
        }
    }
    Ok(keys)
}

/// The columns of a table that could name its rows, with their keys: all filled, and all distinct.
pub fn candidates(table: &Table, kinds: &[Kind]) -> Result<Vec<(usize, HashSet<Key>)>> {
    let mut candidates = Vec::new();
    for at in key_places(table).filter(|&at| could_be_key(table, at, kinds)) {
        let keys: HashSet<Key> = of_column(table, at)?.into_iter().collect();
        if keys.len() == table.rows() {
            candidates.push((at, keys));
        }
    }
    Ok(candidates)
}

/// Whether a table has a column of names, by its profiles alone.
pub fn has_names(table: &Table) -> bool {
    key_places(table).any(|at| could_be_key(table, at, &[Kind::Text]))
}

/// pandas saves its index last in Parquet and Arrow files.
fn key_places(table: &Table) -> impl Iterator<Item = usize> {
    let index = table.index_column().filter(|&at| at >= CANDIDATE_COLUMNS);
    (0..table.columns.len()).take(CANDIDATE_COLUMNS).chain(index)
}

fn could_be_key(table: &Table, column: usize, kinds: &[Kind]) -> bool {
    let (kind, profile) = (table.columns[column].kind, &table.columns[column].profile);
    let no_level_repeats = profile.levels.first().is_none_or(|&(_, rows)| rows == 1);
    kinds.contains(&kind) && profile.missing == 0 && no_level_repeats && !is_measured(table, column)
}

fn is_measured(table: &Table, column: usize) -> bool {
    let column = &table.columns[column];
    column.kind == Kind::Vector || (column.kind == Kind::Number && !column.profile.whole)
}

/// Whether two sets of names are of the same things: at least half of the smaller is in the other.
pub fn overlap(a: &HashSet<Key>, b: &HashSet<Key>) -> bool {
    2 * a.intersection(b).count() >= a.len().min(b.len()).max(2)
}

/// The column that `on` names or, without it, the one that two tables share; `None` if they share none.
pub fn by_name(left: &Table, right: &Table, on: Option<&str>) -> Result<Option<[usize; 2]>> {
    if let Some(on) = on {
        let find = |table: &Table| names::position(table.names(), on);
        return Ok(find(left).zip(find(right)).map(Into::into));
    }
    let shared = shared_columns(left, right);
    // pandas and R write each table's row numbers too, and those are the key only if nothing else is.
    let named: Vec<[usize; 2]> =
        shared.iter().copied().filter(|&[at, _]| !left.columns[at].unnamed).collect();
    match if named.is_empty() { &shared[..] } else { &named[..] } {
        [] => Ok(None),
        &[only] if !is_measured(left, only[0]) => Ok(Some(only)),
        _ => refuse_overlap(left, right, &shared),
    }
}

/// The names of the key columns that were read as numbers and lost something by it, such as the `A7` among counts.
/// Fractions such as `1.10` count only if `on` names them, since they are more often measurements.
pub fn misread(tables: &[Table], on: Option<&str>) -> Vec<String> {
    let mut names = Vec::new();
    for (at, left) in tables.iter().enumerate() {
        for right in &tables[at + 1..] {
            let Ok(Some([own, theirs])) = by_name(left, right, on) else { continue };
            let sides = [(left, own), (right, theirs)];
            let is_misread = |&(table, key): &(&Table, usize)| {
                !table.columns[key].odd_cells.is_empty() || is_measured(table, key)
            };
            if sides.iter().any(is_misread) {
                names.extend(sides.map(|(table, key)| table.columns[key].name.clone()));
            }
        }
    }
    names
}

fn shared_columns(left: &Table, right: &Table) -> Vec<[usize; 2]> {
    // Without a header, `c1` is a place and not a name.
    if [left, right].iter().any(|table| table.reading.resolved.header == Some(false)) {
        return Vec::new();
    }
    let in_right: HashMap<String, usize> = right.names().map(str::to_lowercase).zip(0..).collect();
    let pair = |(name, at): (&str, usize)| Some([at, *in_right.get(&name.to_lowercase())?]);
    // Row numbers in one table are no key to the row names in another.
    let is_alike = |&[own, theirs]: &[usize; 2]| {
        !left.columns[own].unnamed || left.columns[own].kind == right.columns[theirs].kind
    };
    left.names().zip(0..).filter_map(pair).filter(is_alike).collect()
}

fn refuse_overlap<T>(left: &Table, right: &Table, shared: &[[usize; 2]]) -> Result<T> {
    let extra = |own: &Table, side: usize| {
        let shared: HashSet<usize> = shared.iter().map(|columns| columns[side]).collect();
        own.names().zip(0..).find(|(_, at)| !shared.contains(at)).map(|(name, _)| name.to_owned())
    };
    let (has, lacks, name) = match extra(right, 1) {
        Some(name) => (&right.parts[0], &left.parts[0], name),
        None => (&left.parts[0], &right.parts[0], extra(left, 0).unwrap_or_default()),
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

/// A key that has another name in each table. Only text will do, since unrelated counters overlap too.
pub fn by_value(left: &Table, right: &Table) -> Result<Option<[usize; 2]>> {
    let theirs = candidates(right, &[Kind::Text])?;
    let partner = |(at, keys): (usize, HashSet<Key>)| {
        theirs.iter().find(|(_, others)| overlap(&keys, others)).map(|&(other, _)| [at, other])
    };
    Ok(candidates(left, &[Kind::Text])?.into_iter().find_map(partner))
}
