//! Rows that come from the same subject: a patient, an animal, a photograph.
//!
//! A key names subjects when its values repeat, each in one class, and the other columns recognise them. A model
//! could then learn each subject by heart. If the other columns do not recognise them, the key is a leak,
//! unless its name says that it is a subject.

use std::cell::Cell;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::copies::ComparedRows;
use super::hashes::{NO_VALUE, hash, hashes_at};
use super::keys::RowKeys;
use super::matched;
use super::recognition::{Triple, recognises};
use crate::Result;
use crate::dataset::guess::name_words;
use crate::dataset::roles::{ColumnState, Role};
use crate::matrix::{Class, NO_CLASS};
use crate::table::{Kind, Table, sorted_order, texts_at};

/// Two classes must have this many subjects each: one to test, one to tune on and one to train on.
const LEAST_SUBJECTS: usize = 3;
/// If a smaller share of the rows repeat a subject, the figures hardly move.
const LEAST_REPEATS: f64 = 0.1;
/// A subject's rows may differ in class this often, as a share of what chance gives, since labels have errors.
const MOST_DISAGREEMENT: f64 = 0.1;
/// Chance must predict this many disagreements, plus the log of the number of keys, for their absence to tell.
const LEAST_EXPECTED: f64 = 5.0;
/// Most columns are ruled out on a glance at this many rows, by this many disagreements that are this share of chance's.
const GLANCE_ROWS: usize = 1024;
const RULED_OUT_COUNT: f64 = 20.0;
const RULED_OUT_SHARE: f64 = 0.5;
/// The others are judged on this many.
const JUDGED_ROWS: usize = 20_000;
/// Rows are taken in runs, which keeps a subject's rows together when the file is sorted by subject.
const RUNS: usize = 16;
/// The most parts that the stem of an identifier has: `TCGA-AB-1234` has three.
const MOST_STEM_PARTS: usize = 4;
/// Recognition reads every column, so it is tried for this many keys at most.
const MOST_TRIED: usize = 4;

/// Things that a table may measure many times each.
const SUBJECT_WORDS: [&str; 16] = [
    "account",
    "animal",
    "client",
    "customer",
    "device",
    "donor",
    "id",
    "individual",
    "mouse",
    "participant",
    "patient",
    "person",
    "speaker",
    "student",
    "subject",
    "user",
];

pub fn is_named_like_a_subject(name: &str) -> bool {
    name_words(name).last().is_some_and(|word| SUBJECT_WORDS.contains(&word.as_str()))
}

/// `patient` and `patient_id` are, and so is a bare `id`. `reason_id` may name anything.
fn is_surely_a_subject(name: &str) -> bool {
    match &name_words(name)[..] {
        [.., thing, last] if last == "id" => is_named_like_a_subject(thing),
        _ => is_named_like_a_subject(name),
    }
}

/// A column, or the first parts of its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SubjectKey {
    pub column: usize,
    /// With 1, `P07_3` belongs to subject `P07`.
    pub stem_parts: Option<usize>,
}

#[derive(Debug)]
pub struct Subjects {
    pub key: SubjectKey,
    /// How many there are among the rows in use.
    pub count: usize,
    /// Each holds the same mix of classes, and not one class.
    pub are_matched: bool,
}

impl SubjectKey {
    /// `patient`, or `the stem of sample_id`.
    pub fn name(self, table: &Table) -> String {
        let name = &table.columns[self.column].name;
        if self.stem_parts.is_some() { format!("the stem of {name}") } else { name.clone() }
    }

    /// The key at `rows`, which ascend, in a table that has it in `column`.
    pub(super) fn hashes_at(self, table: &Table, column: usize, rows: &[usize]) -> Result<Vec<u64>> {
        let Some(parts) = self.stem_parts else { return hashes_at(table, column, rows) };
        Ok(texts_at(table, column, rows)?
            .iter()
            .map(|cell| stem(cell, parts).map_or(NO_VALUE, hash))
            .collect())
    }

    fn part_of(self, cell: &str) -> Option<&str> {
        self.stem_parts.map_or(Some(cell), |parts| stem(cell, parts)).filter(|part| !part.is_empty())
    }

    /// Those of `rows` that have a subject. Subjects are numbered in the order of their names.
    fn ranked(self, table: &Table, rows: &[usize]) -> Result<Vec<SubjectRow>> {
        let cells = texts_at(table, self.column, rows)?;
        let named =
            rows.iter().zip(&cells).filter_map(|(&row, cell)| Some((row, self.part_of(cell)?.to_owned())));
        let (rows, names): (Vec<usize>, Vec<String>) = named.unzip();
        let mut ranked = Vec::new();
        for (subject, same) in sorted_order(&names).chunk_by(|&a, &b| names[a] == names[b]).enumerate() {
            ranked.extend(same.iter().map(|&place| SubjectRow { row: rows[place], subject }));
        }
        Ok(ranked)
    }

    /// By row, the first row of its subject, and the number of subjects. Rows without one need not belong together.
    fn subjects(self, rows: ComparedRows<'_>) -> Result<(Vec<u32>, usize)> {
        rows.room.to_sort("keep each subject in one fold")?;
        let with_subject = Cell::new(0);
        let takes_part = |row: usize, key: u64| {
            let has_subject = rows.class[row] != NO_CLASS && key != NO_VALUE;
            with_subject.set(with_subject.get() + usize::from(has_subject));
            has_subject
        };
        let keys = RowKeys::of_column(rows.table, self.column, |cell| self.part_of(cell))?;
        let first = keys.first_rows(takes_part, rows.in_test);
        let repeats = first.iter().zip(0..).filter(|&(&first, row)| first != row).count();
        Ok((first, with_subject.get() - repeats))
    }
}

#[derive(Clone, Copy)]
struct SubjectRow {
    row: usize,
    subject: usize,
}

/// The first `parts` parts of a cell, if it has more. A part ends at punctuation, or where a letter follows a digit.
fn stem(cell: &str, parts: usize) -> Option<&str> {
    let neighbours = cell.chars().zip(cell.char_indices().skip(1));
    let mut ends = neighbours.filter(|&(before, (_, next))| {
        (before.is_alphanumeric() && !next.is_alphanumeric())
            || (before.is_ascii_digit() && next.is_alphabetic())
    });
    ends.nth(parts - 1).map(|(_, (end, _))| &cell[..end])
}

/// How the rows that repeat a key agree in class with the first row that has it.
#[derive(Default)]
struct Agreement {
    repeats: f64,
    disagreements: f64,
    /// The disagreements that chance would give.
    expected: f64,
    /// By class.
    subjects: Vec<usize>,
}

impl Agreement {
    fn of(table: &Table, key: SubjectKey, rows: &[usize], class: &[Class], classes: usize) -> Result<Self> {
        let mut keyed: Vec<(u64, usize)> = key
            .hashes_at(table, key.column, rows)?
            .into_iter()
            .zip(rows.iter().map(|&row| usize::from(class[row])))
            .collect();
        keyed.retain(|&(key, _)| key != NO_VALUE);
        let mut shares = vec![0.0; classes];
        keyed.iter().for_each(|&(_, class)| shares[class] += 1.0 / keyed.len() as f64);
        let mut agreement = Self { subjects: vec![0; classes], ..Self::default() };
        let mut first_class = HashMap::with_capacity(keyed.len());
        for (key, class) in keyed {
            if let Some(&first) = first_class.get(&key) {
                agreement.repeats += 1.0;
                agreement.disagreements += f64::from(class != first);
                agreement.expected += 1.0 - shares[first];
            } else {
                first_class.insert(key, class);
                agreement.subjects[class] += 1;
            }
        }
        Ok(agreement)
    }
}

fn candidate_keys(table: &Table, columns: &[usize]) -> Vec<SubjectKey> {
    let mut keys = Vec::new();
    for &column in columns {
        let (own, profile) = (&table.columns[column], &table.columns[column].profile);
        let most_values = match own.kind {
            Kind::Number if profile.whole => (profile.max - profile.min + 1.0) as usize,
            Kind::Text | Kind::Date => profile.distinct,
            _ => 0,
        };
        if most_values >= 2 * LEAST_SUBJECTS {
            keys.push(SubjectKey { column, stem_parts: None });
        }
        let is_identifier =
            own.kind == Kind::Text && 2 * profile.distinct > profile.filled && profile.mean_words < 3.0;
        if is_identifier {
            keys.extend((1..=MOST_STEM_PARTS).map(|parts| SubjectKey { column, stem_parts: Some(parts) }));
        }
    }
    keys
}

/// The subjects that some column names, and each row's. Only rows for which `is_judged` holds are evidence.
pub(super) fn find(
    rows: ComparedRows<'_>,
    states: &[ColumnState],
    is_judged: impl Fn(usize) -> bool,
) -> Result<Option<(Subjects, Vec<u32>)>> {
    let ComparedRows { table, class, classes, .. } = rows;
    let columns: Vec<usize> = (0..states.len())
        .filter(|&column| matches!(states[column].role, Role::Feature | Role::Off))
        .collect();
    let keys = candidate_keys(table, &columns);
    if keys.is_empty() {
        return Ok(None);
    }
    let runs = |size: usize| -> Vec<usize> {
        let start = |run: usize| run * table.rows() / RUNS;
        let rows = (0..RUNS).flat_map(|run| (start(run)..start(run + 1)).take(size / RUNS));
        rows.filter(|&row| class[row] != NO_CLASS && is_judged(row)).collect()
    };
    let (glance, judged) = (runs(GLANCE_ROWS), runs(JUDGED_ROWS));
    // Of a shuffled table, a sample holds a repeat only if it also holds the row that is repeated.
    let least_repeats =
        LEAST_REPEATS * judged.len() as f64 * (JUDGED_ROWS as f64 / table.rows() as f64).min(1.0);
    let subjects_if_pure = |&key: &SubjectKey| -> Result<Option<(SubjectKey, usize)>> {
        let first = Agreement::of(table, key, &glance, class, classes)?;
        if first.disagreements >= RULED_OUT_COUNT.max(RULED_OUT_SHARE * first.expected) {
            return Ok(None);
        }
        let own = if judged.len() > glance.len() {
            Agreement::of(table, key, &judged, class, classes)?
        } else {
            first
        };
        let is_pure = own.repeats >= least_repeats
            && own.expected >= LEAST_EXPECTED + (keys.len() as f64).ln()
            && own.disagreements <= MOST_DISAGREEMENT * own.expected
            && own.subjects.iter().filter(|&&subjects| subjects >= LEAST_SUBJECTS).count() >= 2;
        Ok(is_pure.then(|| (key, own.subjects.iter().sum())))
    };
    let mut pure: Vec<_> =
        keys.par_iter().filter_map(|key| subjects_if_pure(key).transpose()).collect::<Result<_>>()?;
    // A name is likelier to be the key than a subject's age is. The fewest subjects keep the most rows together.
    pure.sort_by_key(|&(key, subjects)| {
        let column = &table.columns[key.column];
        (column.kind != Kind::Text && !is_named_like_a_subject(&column.name), subjects)
    });

    // Two spellings of one code would recognise each other, and a row number recognises any key of a sorted file.
    let others: Vec<usize> = columns
        .iter()
        .copied()
        .filter(|&column| {
            states[column].starts_off.is_none() && pure.iter().all(|(key, _)| key.column != column)
        })
        .collect();
    for &(key, _) in pure.iter().take(MOST_TRIED) {
        let is_named = key.stem_parts.is_none() && is_surely_a_subject(&table.columns[key.column].name);
        if is_named || recognises(table, &others, &triples(key.ranked(table, &judged)?, class))? {
            let (subject, count) = key.subjects(rows)?;
            return Ok(Some((Subjects { key, count, are_matched: false }, subject)));
        }
    }
    Ok(None)
}

/// The matched sets that some column names, and each row's.
pub(super) fn find_matched(
    rows: ComparedRows<'_>,
    states: &[ColumnState],
) -> Result<Option<(Subjects, Vec<u32>)>> {
    let Some(column) = matched::column(rows, states)? else { return Ok(None) };
    let key = SubjectKey { column, stem_parts: None };
    let (set, count) = key.subjects(rows)?;
    Ok(Some((Subjects { key, count, are_matched: true }, set)))
}

/// Each row that repeats a subject, with a row of the next subject of its class. If the key were a measurement,
/// that stranger would be about as near as the row's mate.
fn triples(mut rows: Vec<SubjectRow>, class: &[Class]) -> Vec<Triple> {
    // Rows are mixed within a subject, or neighbours in a file that is sorted by something else would be mates.
    rows.sort_by_cached_key(|own| (class[own.row], own.subject, hash(own.row)));
    let mut triples = Vec::new();
    for of_class in rows.chunk_by(|a, b| class[a.row] == class[b.row]) {
        let subjects: Vec<&[SubjectRow]> = of_class.chunk_by(|a, b| a.subject == b.subject).collect();
        for (place, own) in subjects.iter().enumerate().filter(|_| subjects.len() > 1) {
            let strangers = subjects.get(place + 1).unwrap_or_else(|| &subjects[place - 1]);
            for (pair, stranger) in own.windows(2).zip(strangers.iter().cycle()) {
                triples.push(Triple { row: pair[0].row, mate: pair[1].row, stranger: stranger.row });
            }
        }
    }
    triples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_ends_at_punctuation_or_after_a_number() {
        assert_eq!(
            ["P07_3", "P07b", "p07/img3.png", "P07"].map(|cell| stem(cell, 1)),
            [Some("P07"), Some("P07"), Some("p07"), None]
        );
        assert_eq!(stem("TCGA-AB-1234-01A", 3), Some("TCGA-AB-1234"));
    }
}
