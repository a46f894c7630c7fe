//! Keeps chunks in memory within a budget, and the rest in a temporary file that has no name.

use std::cell::LazyCell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::Kind;
use super::chunk::{Cells, Chunk, ColumnChunk, Levels, MISSING};
use super::input::{disk_error, read_exact_at};
use crate::Result;

/// What the allocator adds to each buffer for its header, and the reference count to each shared one.
const BUFFER_OVERHEAD: u64 = 96;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub struct Store {
    chunks: Vec<StoredChunk>,
    file: Option<Arc<File>>,
}

/// One chunk: the columns in memory, and where the others lie on disk (empty if none does).
#[derive(Debug, Clone)]
struct StoredChunk {
    resident: Arc<Chunk>,
    spilled: Vec<Option<SpillLocation>>,
}

/// Numbers take one section of the file; text takes three, for codes, level ends and level text.
#[derive(Debug, Clone, Copy)]
struct SpillLocation {
    offset: u64,
    rows: u32,
    levels: Option<u32>,
}

pub struct StoreWriter {
    chunks: Vec<StoredChunk>,
    /// The next chunk of each column.
    next: Vec<usize>,
    /// The bytes that may still be kept in memory.
    room: u64,
    file: Option<BufWriter<File>>,
    written: u64,
}

impl StoreWriter {
    pub fn new(columns: usize, room: u64) -> Self {
        Self { chunks: Vec::new(), next: vec![0; columns], room, file: None, written: 0 }
    }

    /// Adds a column's next chunk.
    pub fn push(&mut self, column: usize, values: ColumnChunk) -> Result<()> {
        let (index, width) = (self.next[column], self.next.len());
        self.next[column] += 1;
        if index == self.chunks.len() {
            let resident = Arc::new(Chunk { columns: vec![ColumnChunk::Absent; width] });
            self.chunks.push(StoredChunk { resident, spilled: Vec::new() });
        }
        let (rows, levels, sections): (_, _, [&[u8]; 3]) = match values.cells() {
            Cells::Numbers(numbers) => (numbers.len(), None, [cast_slice(numbers), &[], &[]]),
            Cells::Text { codes, levels } => {
                let sections = [cast_slice(codes), cast_slice(&levels.ends), levels.text.as_bytes()];
                (codes.len(), Some(levels.ends.len() as u32), sections)
            }
        };
        let bytes: u64 = sections.iter().map(|section| section.len() as u64).sum();
        // The allocator rounds sizes up, by an eighth at most.
        let cost = bytes + bytes / 8 + BUFFER_OVERHEAD;
        if self.file.is_none() && cost <= self.room {
            self.room -= cost;
            Arc::make_mut(&mut self.chunks[index].resident).columns[column] = values;
            return Ok(());
        }
        self.write(sections).map_err(disk_error)?;
        let spilled = &mut self.chunks[index].spilled;
        spilled.resize(width, None);
        spilled[column] = Some(SpillLocation { offset: self.written, rows: rows as u32, levels });
        self.written += bytes;
        Ok(())
    }

    fn write(&mut self, sections: [&[u8]; 3]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::with_capacity(WRITE_BUFFER_BYTES, tempfile::tempfile()?)),
        };
        sections.iter().try_for_each(|section| file.write_all(section))
    }

    /// The store of the columns to `keep`, given with their kinds. `rows` are the lengths of the chunks.
    pub fn finish(self, keep: &[(usize, Kind)], rows: impl Iterator<Item = usize>) -> Result<Store> {
        let file = self.file.map(BufWriter::into_inner).transpose();
        let keep_columns = |(stored, rows): (StoredChunk, usize)| {
            let missing = LazyCell::new(|| ColumnChunk::text(vec![MISSING; rows], Levels::default()));
            let values = |&(column, kind): &(usize, Kind)| match kind {
                Kind::Empty => missing.clone(),
                _ => stored.resident.columns[column].clone(),
            };
            let resident = Arc::new(Chunk { columns: keep.iter().map(values).collect() });
            let place = |&(column, kind): &(usize, Kind)| {
                Some(stored.spilled.get(column)?.filter(|_| kind != Kind::Empty))
            };
            StoredChunk { resident, spilled: keep.iter().filter_map(place).collect() }
        };
        let chunks = self.chunks.into_iter().zip(rows).map(keep_columns).collect();
        Ok(Store { chunks, file: file.map_err(|error| disk_error(error.into_error()))?.map(Arc::new) })
    }
}

impl Store {
    /// Gives a column other cells, a run for each chunk. They stay in memory.
    pub fn replace(&mut self, column: usize, cells: Vec<ColumnChunk>) {
        for (stored, values) in self.chunks.iter_mut().zip(cells) {
            Arc::make_mut(&mut stored.resident).columns[column] = values;
            if let Some(place) = stored.spilled.get_mut(column) {
                *place = None;
            }
        }
    }

    /// A chunk with at least `columns` in memory.
    pub fn chunk(&self, index: usize, columns: impl Iterator<Item = usize>) -> Result<Arc<Chunk>> {
        let stored = &self.chunks[index];
        let mut chunk = stored.resident.clone();
        if let Some(file) = self.file.as_ref().filter(|_| !stored.spilled.is_empty()) {
            for (column, place) in columns.filter_map(|column| Some((column, stored.spilled[column]?))) {
                Arc::make_mut(&mut chunk).columns[column] = read_back(file, place).map_err(disk_error)?;
            }
        }
        Ok(chunk)
    }
}

fn read_back(
    file: &File,
    SpillLocation { mut offset, rows, levels }: SpillLocation,
) -> io::Result<ColumnChunk> {
    fn section<T: Pod>(file: &File, offset: &mut u64, count: usize) -> io::Result<Vec<T>> {
        let mut items = vec![T::zeroed(); count];
        read_exact_at(file, cast_slice_mut(&mut items), *offset)?;
        *offset += size_of_val(items.as_slice()) as u64;
        Ok(items)
    }
    let Some(levels) = levels else {
        return Ok(ColumnChunk::Numbers(section(file, &mut offset, rows as usize)?.into()));
    };
    let codes = section(file, &mut offset, rows as usize)?;
    let ends: Vec<usize> = section(file, &mut offset, levels as usize)?;
    let text = section(file, &mut offset, ends.last().copied().unwrap_or(0))?;
    let text = String::from_utf8(text).map_err(io::Error::other)?;
    Ok(ColumnChunk::text(codes, Levels { text, ends }))
}
