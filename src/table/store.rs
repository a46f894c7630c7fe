//! Keeps chunks in memory within a budget, and the rest in temporary files that have no name.

use std::cell::LazyCell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::Kind;
use super::chunk::{Cells, Chunk, ColumnChunk, Levels, MISSING};
use super::input::read_exact_at;
use super::temporary::{disk_error, temporary_file};
use crate::Result;
use crate::budget::TableSize;

/// What the allocator adds to each buffer for its header, and the reference count to each shared one.
const BUFFER_OVERHEAD: u64 = 96;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// The cells of a table. Clones, and stores made from its columns, share them.
#[derive(Debug, Clone, Default)]
pub struct Store {
    chunks: Vec<StoredChunk>,
}

/// One chunk: the columns in memory, and where the others lie on disk. `spilled` ends with the last of those.
#[derive(Debug, Clone, Default)]
struct StoredChunk {
    resident: Arc<Chunk>,
    spilled: Vec<Option<SpillLocation>>,
}

#[derive(Debug, Clone)]
struct SpillLocation {
    file: Arc<File>,
    offset: u64,
    rows: u32,
    layout: SpillLayout,
}

/// Numbers and vectors take one section of the file. Text takes three, for codes, level ends and level text.
#[derive(Debug, Clone, Copy)]
enum SpillLayout {
    Numbers,
    Text { levels: u32 },
    Vectors { width: u32 },
}

pub struct StoreWriter {
    store: Store,
    /// The next chunk of each column.
    next: Vec<usize>,
    /// The bytes that may still be kept in memory.
    room: u64,
    file: Option<BufWriter<Arc<File>>>,
    written: u64,
}

impl StoreWriter {
    pub fn new(columns: usize, room: u64) -> Self {
        Self { store: Store::default(), next: vec![0; columns], room, file: None, written: 0 }
    }

    /// Adds a column's next chunk.
    pub fn push(&mut self, column: usize, values: ColumnChunk) -> Result<()> {
        let index = self.next[column];
        self.next[column] += 1;
        if index == self.store.chunks.len() {
            let resident = Arc::new(Chunk { columns: vec![ColumnChunk::Absent; self.next.len()] });
            self.store.chunks.push(StoredChunk { resident, spilled: Vec::new() });
        }
        let (rows, layout, sections): (_, _, [&[u8]; 3]) = match values.cells() {
            Cells::Numbers(numbers) => (numbers.len(), SpillLayout::Numbers, [cast_slice(numbers), &[], &[]]),
            Cells::Text { codes, levels } => {
                let sections = [cast_slice(codes), cast_slice(&levels.ends), levels.text.as_bytes()];
                (codes.len(), SpillLayout::Text { levels: levels.ends.len() as u32 }, sections)
            }
            Cells::Vectors { width, values } => (
                values.len() / width,
                SpillLayout::Vectors { width: width as u32 },
                [cast_slice(values), &[], &[]],
            ),
        };
        let bytes: u64 = sections.iter().map(|section| section.len() as u64).sum();
        // The allocator rounds sizes up, by an eighth at most.
        let cost = bytes + bytes / 8 + BUFFER_OVERHEAD;
        if self.file.is_none() && cost <= self.room {
            self.room -= cost;
            self.store.chunks[index].set(column, values, None);
            return Ok(());
        }
        let file = self.write(sections).map_err(disk_error)?;
        let location = SpillLocation { file, offset: self.written, rows: rows as u32, layout };
        self.store.chunks[index].set(column, ColumnChunk::Absent, Some(location));
        self.written += bytes;
        Ok(())
    }

    fn write(&mut self, sections: [&[u8]; 3]) -> io::Result<Arc<File>> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::with_capacity(WRITE_BUFFER_BYTES, Arc::new(temporary_file()?))),
        };
        sections.iter().try_for_each(|section| file.write_all(section))?;
        Ok(file.get_ref().clone())
    }

    /// The store of the columns to `keep`, given with their kinds. `rows` are the lengths of the chunks.
    pub fn finish(self, keep: &[(usize, Kind)], rows: impl Iterator<Item = usize>) -> Result<Store> {
        if let Some(mut file) = self.file {
            file.flush().map_err(disk_error)?;
        }
        let keep_columns = |(all, rows): (StoredChunk, usize)| {
            let missing = LazyCell::new(|| ColumnChunk::text(vec![MISSING; rows], Levels::default()));
            let mut kept = StoredChunk::default();
            for &(column, kind) in keep {
                match kind {
                    Kind::Empty => kept.push(missing.clone(), None),
                    _ => kept.push_from(&all, column),
                }
            }
            kept
        };
        Ok(Store { chunks: self.store.chunks.into_iter().zip(rows).map(keep_columns).collect() })
    }
}

impl StoredChunk {
    fn location(&self, column: usize) -> Option<&SpillLocation> {
        self.spilled.get(column)?.as_ref()
    }

    fn set(&mut self, column: usize, values: ColumnChunk, location: Option<SpillLocation>) {
        Arc::make_mut(&mut self.resident).columns[column] = values;
        if location.is_some() && self.spilled.len() <= column {
            self.spilled.resize(column + 1, None);
        }
        if let Some(own) = self.spilled.get_mut(column) {
            *own = location;
        }
    }

    fn push(&mut self, values: ColumnChunk, location: Option<SpillLocation>) {
        Arc::make_mut(&mut self.resident).columns.push(ColumnChunk::Absent);
        self.set(self.resident.columns.len() - 1, values, location);
    }

    fn push_from(&mut self, other: &Self, column: usize) {
        self.push(other.resident.columns[column].clone(), other.location(column).cloned());
    }
}

impl Store {
    pub fn size(&self) -> TableSize {
        let resident = self.chunks.iter().flat_map(|chunk| &chunk.resident.columns);
        let bytes = |values: &ColumnChunk| match values.cells() {
            Cells::Numbers(numbers) => size_of_val(numbers),
            Cells::Text { codes, levels } => {
                size_of_val(codes) + size_of_val(&*levels.ends) + levels.text.len()
            }
            Cells::Vectors { values, .. } => size_of_val(values),
        };
        TableSize {
            resident: resident.map(bytes).sum::<usize>() as u64,
            has_spilled: self.chunks.iter().any(|chunk| !chunk.spilled.is_empty()),
        }
    }

    /// Gives a column other cells, a run for each chunk. They stay in memory.
    pub fn replace(&mut self, column: usize, cells: Vec<ColumnChunk>) {
        self.chunks.iter_mut().zip(cells).for_each(|(stored, values)| stored.set(column, values, None));
    }

    /// Adds a column, with a run of cells for each chunk. They stay in memory.
    pub fn add_column(&mut self, cells: Vec<ColumnChunk>) {
        self.chunks.iter_mut().zip(cells).for_each(|(stored, values)| stored.push(values, None));
    }

    /// Adds all columns of a store that has the same chunks.
    pub fn add_columns(&mut self, other: &Self) {
        for (stored, theirs) in self.chunks.iter_mut().zip(&other.chunks) {
            (0..theirs.resident.columns.len()).for_each(|column| stored.push_from(theirs, column));
        }
    }

    /// Adds all chunks of a store that has the same columns.
    pub fn add_chunks(&mut self, other: Self) {
        self.chunks.extend(other.chunks);
    }

    /// The store of some columns.
    pub fn select(&self, columns: &[usize]) -> Self {
        let mut selected = Self { chunks: vec![StoredChunk::default(); self.chunks.len()] };
        for (stored, all) in selected.chunks.iter_mut().zip(&self.chunks) {
            columns.iter().for_each(|&column| stored.push_from(all, column));
        }
        selected
    }

    /// A chunk with at least `columns` in memory.
    pub fn chunk(&self, index: usize, columns: impl Iterator<Item = usize>) -> Result<Arc<Chunk>> {
        let stored = &self.chunks[index];
        let mut chunk = stored.resident.clone();
        if !stored.spilled.is_empty() {
            for column in columns.filter(|&column| stored.location(column).is_some()) {
                Arc::make_mut(&mut chunk).columns[column] = self.column_chunk(index, column)?;
            }
        }
        Ok(chunk)
    }

    /// One column of one chunk, at a cost that does not grow with the number of columns.
    pub fn column_chunk(&self, index: usize, column: usize) -> Result<ColumnChunk> {
        let stored = &self.chunks[index];
        match stored.location(column) {
            Some(location) => location.read().map_err(disk_error),
            None => Ok(stored.resident.columns[column].clone()),
        }
    }
}

impl SpillLocation {
    fn read(&self) -> io::Result<ColumnChunk> {
        let (mut offset, rows) = (self.offset, self.rows as usize);
        Ok(match self.layout {
            SpillLayout::Numbers => ColumnChunk::Numbers(self.section(&mut offset, rows)?.into()),
            SpillLayout::Vectors { width } => {
                let width = width as usize;
                ColumnChunk::Vectors { width, values: self.section(&mut offset, rows * width)?.into() }
            }
            SpillLayout::Text { levels } => {
                let codes = self.section(&mut offset, rows)?;
                let ends: Vec<usize> = self.section(&mut offset, levels as usize)?;
                let text = self.section(&mut offset, ends.last().copied().unwrap_or(0))?;
                ColumnChunk::text(
                    codes,
                    Levels { text: String::from_utf8(text).map_err(io::Error::other)?, ends },
                )
            }
        })
    }

    fn section<T: Pod>(&self, offset: &mut u64, count: usize) -> io::Result<Vec<T>> {
        let mut items = vec![T::zeroed(); count];
        read_exact_at(&self.file, cast_slice_mut(&mut items), *offset)?;
        *offset += size_of_val(items.as_slice()) as u64;
        Ok(items)
    }
}
