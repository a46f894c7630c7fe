//! New tables from the rows and columns of others. Cells are shared where they can be, and copied where they must be.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::ChunkLines;
use super::chunk::{Cells, ColumnChunk, Levels, MISSING};
use super::reading::NAMES_LISTED;
use super::store::{Store, StoreWriter};
use super::{Column, Kind, ReadingNote, Table};
use crate::Result;
use crate::error::refuse;
use crate::text::list;

/// The name of the column that tells two stacked tables apart.
const ORIGIN_COLUMN: &str = "table";

/// Rows of a table that make up one new chunk.
struct RowPicks {
    length: usize,
    /// By their row in the table. A place that none fills is missing.
    picks: Vec<RowPick>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowPick {
    chunk: usize,
    row_in_chunk: usize,
    place: usize,
}

impl Table {
    /// The table of some rows, given in ascending order. Past `room` bytes, its cells spill to disk.
    pub fn take(&self, rows: &[usize], room: u64) -> Result<Self> {
        let (mut spans, mut chunk_rows, mut start) = (Vec::new(), Vec::new(), 0);
        for own in rows.chunk_by(|&a, &b| self.chunk_at(a) == self.chunk_at(b)) {
            let mut lines = ChunkLines::default();
            own.iter().for_each(|&row| lines.push(self.line(row)));
            spans.push((self.spans[self.chunk_at(own[0])].0, lines));
            chunk_rows.push(start..start + own.len());
            start += own.len();
        }
        let all: Vec<usize> = (0..self.columns.len()).collect();
        let store = self.gather(&all, |place| Some(rows[place]), &chunk_rows, room)?;
        let mut taken = Self { spans, chunk_rows, store, ..self.clone() };
        taken.update_profiles(0..all.len())?;
        Ok(taken)
    }

    /// Adds some columns of another table. `partner` gives the row there for each row here.
    pub(super) fn add_columns(
        &mut self,
        other: &Self,
        columns: &[usize],
        partner: impl Fn(usize) -> Option<usize>,
        room: u64,
    ) -> Result<()> {
        let first_new = self.columns.len();
        self.store.add_columns(&other.gather(columns, partner, &self.chunk_rows, room)?);
        self.columns.extend(columns.iter().map(|&column| other.columns[column].clone()));
        self.update_profiles(first_new..self.columns.len())
    }

    /// The rows of this table and then those of another, in the columns that both have. A last column holds the name
    /// of each row's table.
    pub(super) fn stacked(&self, new: &Self) -> Result<Self> {
        let in_new: HashMap<String, usize> = new.names().map(str::to_lowercase).zip(0..).collect();
        let exactly: HashMap<&str, usize> = new.names().zip(0..).collect();
        let (mut columns, mut old_columns, mut new_columns) = (Vec::new(), Vec::new(), Vec::new());
        for (at, column) in self.columns.iter().enumerate() {
            if let Some(&partner) =
                exactly.get(&*column.name).or_else(|| in_new.get(&column.name.to_lowercase()))
            {
                columns.push(if column.kind == Kind::Empty { &new.columns[partner] } else { column }.clone());
                old_columns.push(at);
                new_columns.push(partner);
            }
        }
        if columns.is_empty() {
            refuse!(Data, "{} and {} share no column, so there is nothing to compare", self.name, new.name);
        }
        let sides = if self.name == new.name {
            [format!("old {}", self.name), format!("new {}", new.name)]
        } else {
            [self.name.clone(), new.name.clone()]
        };
        let mut both = Self {
            name: format!("{} against {}", sides[0], sides[1]),
            columns,
            reading: self.reading.clone(),
            chunk_rows: Vec::new(),
            spans: Vec::new(),
            parts: Vec::new(),
            store: Store::default(),
        };
        both.reading.notes.extend_from_slice(&new.reading.notes);
        both.reading.index_columns.extend_from_slice(&new.reading.index_columns);
        both.add_rows(self, &old_columns, &sides[0]);
        both.add_rows(new, &new_columns, &sides[1]);
        both.update_profiles(0..both.columns.len())?;

        let mut levels = Levels::default();
        let codes =
            [vec![levels.push(&sides[0]); self.rows()], vec![levels.push(&sides[1]); new.rows()]].concat();
        both.with_column(&both.free_name(ORIGIN_COLUMN), Cells::Text { codes: &codes, levels: &levels })
    }

    /// Adds the rows of `other`, whose `columns` match this table's, and notes the columns that it alone has.
    fn add_rows(&mut self, other: &Self, columns: &[usize], name: &str) {
        let mut store = other.store.select(columns);
        for (at, (column, &theirs)) in self.columns.iter().zip(columns).enumerate() {
            if other.columns[theirs].kind == Kind::Empty {
                store.replace(at, other.chunk_rows.iter().map(|rows| missing(column, rows.len())).collect());
            }
        }
        self.store.add_chunks(store);
        let (first_row, first_part) = (self.rows(), self.parts.len());
        self.chunk_rows
            .extend(other.chunk_rows.iter().map(|rows| first_row + rows.start..first_row + rows.end));
        self.spans.extend(other.spans.iter().map(|(part, lines)| (first_part + part, lines.clone())));
        self.parts.extend_from_slice(&other.parts);

        let mut is_shared = vec![false; other.columns.len()];
        columns.iter().for_each(|&column| is_shared[column] = true);
        let alone: Vec<&str> =
            other.names().zip(is_shared).filter(|&(_, shared)| !shared).map(|(name, _)| name).collect();
        if !alone.is_empty() {
            let message = format!(
                "Only {name} has these columns, so they were left out: {}.",
                list(&alone, 4 * NAMES_LISTED)
            );
            let note =
                ReadingNote::remark(message, "If one was renamed, give it the same name in both tables.");
            self.reading
                .notes
                .push(ReadingNote { columns: alone.into_iter().map(Into::into).collect(), ..note });
        }
    }

    /// `wanted`, with a number after it if a column has that name.
    pub(super) fn free_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        for copy in 2.. {
            if self.names().all(|taken| !taken.eq_ignore_ascii_case(&name)) {
                break;
            }
            name = format!("{wanted}_{copy}");
        }
        name
    }

    fn update_profiles(&mut self, columns: Range<usize>) -> Result<()> {
        let all = vec![true; self.rows()];
        let profiles: Result<Vec<_>> =
            columns.clone().into_par_iter().map(|column| self.profile(column, &all)).collect();
        self.columns[columns]
            .iter_mut()
            .zip(profiles?)
            .for_each(|(column, profile)| column.set_profile(profile));
        Ok(())
    }

    /// A store of `columns` cut into chunks as `chunk_rows` say. `row_at` gives the row for each place, if it has one.
    fn gather(
        &self,
        columns: &[usize],
        row_at: impl Fn(usize) -> Option<usize>,
        chunk_rows: &[Range<usize>],
        room: u64,
    ) -> Result<Store> {
        let mut writer = StoreWriter::new(columns.len(), room);
        for range in chunk_rows {
            let pick = |place: usize| {
                let row = row_at(range.start + place)?;
                let chunk = self.chunk_at(row);
                Some(RowPick { chunk, row_in_chunk: row - self.chunk_rows[chunk].start, place })
            };
            let mut picks: Vec<RowPick> = (0..range.len()).filter_map(pick).collect();
            picks.sort_unstable();
            let picks = RowPicks { length: range.len(), picks };
            let cells: Result<Vec<_>> =
                columns.par_iter().map(|&column| self.gather_column(column, &picks)).collect();
            cells?.into_iter().enumerate().try_for_each(|(at, cells)| writer.push(at, cells))?;
        }
        let kinds: Vec<_> = columns.iter().map(|&column| self.columns[column].kind).enumerate().collect();
        writer.finish(&kinds, chunk_rows.iter().map(Range::len))
    }

    fn gather_column(&self, column: usize, rows: &RowPicks) -> Result<ColumnChunk> {
        let (mut numbers, mut vectors, mut codes) = (Vec::new(), Vec::new(), Vec::new());
        let (mut levels, mut known) = (Levels::default(), HashMap::<Box<str>, u32>::default());
        for picks in rows.picks.chunk_by(|a, b| a.chunk == b.chunk) {
            match self.store.column_chunk(picks[0].chunk, column)?.cells() {
                Cells::Numbers(values) => {
                    numbers.resize(rows.length, f64::NAN);
                    picks.iter().for_each(|pick| numbers[pick.place] = values[pick.row_in_chunk]);
                }
                Cells::Vectors { width, values } => {
                    vectors.resize(rows.length * width, f32::NAN);
                    for pick in picks {
                        vectors[pick.place * width..][..width]
                            .copy_from_slice(&values[pick.row_in_chunk * width..][..width]);
                    }
                }
                Cells::Text { codes: theirs, levels: their_levels } => {
                    codes.resize(rows.length, MISSING);
                    for pick in picks.iter().filter(|pick| theirs[pick.row_in_chunk] != MISSING) {
                        let level = their_levels.get(theirs[pick.row_in_chunk]);
                        codes[pick.place] = match known.get(level) {
                            Some(&code) => code,
                            None => *known.entry(level.into()).or_insert(levels.push(level)),
                        };
                    }
                }
            }
        }
        Ok(match self.columns[column].kind {
            _ if rows.picks.is_empty() => missing(&self.columns[column], rows.length),
            Kind::Number => ColumnChunk::Numbers(numbers.into()),
            Kind::Vector => {
                ColumnChunk::Vectors { width: vectors.len() / rows.length, values: vectors.into() }
            }
            Kind::Text | Kind::Date | Kind::Empty => ColumnChunk::text(codes, levels),
        })
    }
}

/// Missing cells, as a column of that kind stores them.
fn missing(column: &Column, rows: usize) -> ColumnChunk {
    match (column.kind, column.profile.width) {
        (Kind::Number, _) => ColumnChunk::Numbers(vec![f64::NAN; rows].into()),
        (Kind::Vector, width) => ColumnChunk::Vectors { width, values: vec![f32::NAN; rows * width].into() },
        _ => ColumnChunk::text(vec![MISSING; rows], Levels::default()),
    }
}
