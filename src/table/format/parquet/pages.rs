//! The pages of one column in one row group, fetched a few at a time so that a large group needs little memory.

use std::collections::VecDeque;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_buffer::Buffer;
use polars_error::{PolarsResult, polars_bail, polars_ensure};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays,
};

use crate::table::format::arrow::FieldPath;
use crate::table::input::InputCursor;

/// Several pages of the usual 1 MB.
const BLOCK_BYTES: usize = 4 << 20;
/// Decoders reserve what a page claims to hold, and an absurd claim would abort the program.
const MOST_PAGE_VALUES: usize = 1 << 28;

/// A page as it is stored, with its header.
#[derive(Clone)]
pub struct StoredPage {
    bytes: Buffer<u8>,
    /// The places of its values among the column's. A missing value or list has a place too. A dictionary has none.
    pub values: Range<usize>,
}

pub struct PageStream<'a> {
    pub column: &'a ColumnChunkMetadata,
    reader: InputCursor,
    unread: Range<u64>,
    /// Read from the file, and not yet cut into pages.
    block: Buffer<u8>,
    seen_values: usize,
    pub dictionary: Option<StoredPage>,
    /// The pages that the last window ended with, which the next may need again.
    held: VecDeque<StoredPage>,
}

/// Consecutive pages, with what it takes to decode them.
pub struct PageWindow<'a> {
    pub column: &'a ColumnChunkMetadata,
    pub dictionary: Option<StoredPage>,
    pub pages: Vec<StoredPage>,
}

impl StoredPage {
    pub fn decompressor(&self, column: &ColumnChunkMetadata, buffer: Vec<u8>) -> BasicDecompressor {
        BasicDecompressor::new(page_reader(self.bytes.clone(), column.into()), buffer)
    }
}

fn page_reader(bytes: Buffer<u8>, metadata: PageMetaData) -> PageReader {
    PageReader::new_with_page_meta(Cursor::new(bytes), metadata, Vec::new(), usize::MAX)
}

impl<'a> PageStream<'a> {
    pub fn new(reader: InputCursor, column: &'a ColumnChunkMetadata) -> Self {
        let (unread, block) = (column.byte_range(), Buffer::new());
        Self { column, reader, unread, block, seen_values: 0, dictionary: None, held: VecDeque::new() }
    }

    /// The next page of values.
    pub fn next_page(&mut self) -> PolarsResult<Option<StoredPage>> {
        while self.seen_values < self.column.num_values() as usize {
            let mut reader = page_reader(self.block.clone(), self.column.into());
            let values = match reader.next() {
                Some(Ok(CompressedPage::Data(page))) => Some(page.num_values()),
                Some(Ok(CompressedPage::Dict(_))) => None,
                // The block ends inside the page.
                _ if !self.unread.is_empty() => {
                    self.read_block(BLOCK_BYTES.max(self.block.len()))?;
                    continue;
                }
                _ => polars_bail!(ComputeError: "a page is damaged"),
            };
            let most = MOST_PAGE_VALUES.min(self.column.num_values() as usize - self.seen_values);
            polars_ensure!(values.unwrap_or(0) <= most, ComputeError: "a page is damaged");
            let length = reader.into_inner().0.position() as usize;
            let bytes = self.block.clone().sliced(..length);
            self.block = self.block.clone().sliced(length..);
            let page = StoredPage { bytes, values: self.seen_values..self.seen_values + values.unwrap_or(0) };
            self.seen_values = page.values.end;
            if values.is_some() {
                return Ok(Some(page));
            }
            self.dictionary = Some(page);
        }
        Ok(None)
    }

    fn read_block(&mut self, most: usize) -> PolarsResult<()> {
        let length = (self.unread.end - self.unread.start).min(most as u64);
        let mut block = vec![0; self.block.len() + length as usize];
        let (kept, fresh) = block.split_at_mut(self.block.len());
        kept.copy_from_slice(&self.block);
        self.reader.seek(SeekFrom::Start(self.unread.start))?;
        self.reader.read_exact(fresh)?;
        (self.block, self.unread.start) = (block.into(), self.unread.start + length);
        Ok(())
    }

    /// The pages that hold some values. Windows must be asked for in order.
    pub fn window(&mut self, values: Range<usize>) -> PolarsResult<PageWindow<'a>> {
        self.held.retain(|page| page.values.end > values.start);
        while self.seen_values < values.end
            && let Some(page) = self.next_page()?
        {
            self.held.push_back(page);
        }
        let pages = self.held.iter().take_while(|page| page.values.start < values.end).cloned().collect();
        Ok(PageWindow { column: self.column, dictionary: self.dictionary.clone(), pages })
    }

    /// All pages, read in one piece.
    pub fn whole(mut self) -> PolarsResult<PageWindow<'a>> {
        self.read_block(usize::MAX)?;
        let bytes = self.block.clone();
        while self.next_page()?.is_some() {}
        let pages = vec![StoredPage { bytes, values: 0..self.seen_values }];
        Ok(PageWindow { column: self.column, dictionary: None, pages })
    }
}

impl PageWindow<'_> {
    pub fn values(&self) -> Range<usize> {
        let start = self.pages.first().map_or(0, |page| page.values.start);
        start..self.pages.last().map_or(0, |page| page.values.end)
    }

    /// Has polars decode the pages: all of their rows, or some that are counted from the first page.
    pub fn decode(&self, path: &FieldPath, rows: Option<Range<usize>>) -> PolarsResult<Box<dyn Array>> {
        let bytes = match (&self.dictionary, &self.pages[..]) {
            (None, [only]) => only.bytes.clone(),
            _ => {
                let pages = self.dictionary.iter().chain(&self.pages);
                pages.map(|page| &page.bytes[..]).collect::<Vec<_>>().concat().into()
            }
        };
        let metadata = PageMetaData { num_values: self.values().len() as i64, ..self.column.into() };
        let (mut arrays, _) = column_iter_to_arrays(
            vec![BasicDecompressor::new(page_reader(bytes, metadata), Vec::new())],
            vec![&self.column.descriptor().descriptor.primitive_type],
            path.outer.clone(),
            rows.map(Filter::Range),
        )?;
        path.cells(match arrays.len() {
            1 => arrays.swap_remove(0),
            _ => concatenate(&arrays.iter().map(|array| &**array).collect::<Vec<_>>())?,
        })
    }
}
