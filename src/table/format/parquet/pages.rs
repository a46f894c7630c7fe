//! The pages of one column in one row group, fetched a few at a time so that a large group needs little memory.

use std::collections::VecDeque;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::Field;
use polars_error::{PolarsResult, polars_err};
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::parquet::schema::types::PrimitiveConvertedType;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays,
};
use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

use super::interval;
use crate::table::format::arrow::FieldPath;
use crate::table::input::InputCursor;

/// Enough for a page's header, unless it quotes long texts as statistics.
const HEADER_BYTES: usize = 256;
const MOST_HEADER_BYTES: usize = 64 << 20;
/// Decoders reserve what a page claims to hold, and an absurd claim would abort the program.
const MOST_PAGE_VALUES: usize = 1 << 28;

/// Where a page lies. Its bytes are read by the job that decodes it, so that they are still in cache by then.
#[derive(Clone)]
pub struct StoredPage {
    reader: InputCursor,
    /// With its header.
    bytes: Range<u64>,
    pub unpacked_size: usize,
    /// The places of its values among the column's. A missing value or list has a place too. A dictionary has none.
    pub values: Range<usize>,
}

pub struct PageStream<'a> {
    pub column: &'a ColumnChunkMetadata,
    reader: InputCursor,
    unread: Range<u64>,
    seen_values: usize,
    dictionary: Option<StoredPage>,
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
    /// `buffer` is reused for the unpacked page.
    pub fn decompressor(
        &self,
        column: &ColumnChunkMetadata,
        buffer: Vec<u8>,
    ) -> PolarsResult<BasicDecompressor> {
        Ok(BasicDecompressor::new(page_reader(&[self], column.into())?, buffer))
    }

    fn size(&self) -> usize {
        (self.bytes.end - self.bytes.start) as usize
    }
}

fn page_reader(pages: &[&StoredPage], metadata: PageMetaData) -> PolarsResult<PageReader> {
    let mut bytes = vec![0; pages.iter().map(|page| page.size()).sum()];
    let mut start = 0;
    for page in pages {
        let mut reader = page.reader.clone();
        reader.seek(SeekFrom::Start(page.bytes.start))?;
        reader.read_exact(&mut bytes[start..][..page.size()])?;
        start += page.size();
    }
    Ok(PageReader::new_with_page_meta(Cursor::new(bytes.into()), metadata, Vec::new(), usize::MAX))
}

impl<'a> PageStream<'a> {
    pub fn new(reader: InputCursor, column: &'a ColumnChunkMetadata) -> Self {
        Self {
            column,
            reader,
            unread: column.byte_range(),
            seen_values: 0,
            dictionary: None,
            held: VecDeque::new(),
        }
    }

    /// The next page of values.
    pub fn next_page(&mut self) -> PolarsResult<Option<StoredPage>> {
        let damaged = || polars_err!(ComputeError: "a page is damaged");
        let all = self.column.num_values() as usize;
        while self.seen_values < all {
            let mut reader = BufReader::with_capacity(HEADER_BYTES, self.reader.clone());
            reader.seek(SeekFrom::Start(self.unread.start))?;
            let header = PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(
                &mut reader,
                MOST_HEADER_BYTES,
            ))
            .map_err(|_| damaged())?;
            let values = (header.data_page_header.map(|page| page.num_values))
                .or(header.data_page_header_v2.map(|page| page.num_values));
            let [count, size, unpacked_size] =
                [values.unwrap_or(0), header.compressed_page_size, header.uncompressed_page_size]
                    .map(|number| number as u32 as usize);
            let bytes = self.unread.start..reader.stream_position()? + size as u64;
            if bytes.end > self.unread.end || count > MOST_PAGE_VALUES.min(all - self.seen_values) {
                return Err(damaged());
            }
            let page = StoredPage {
                reader: reader.into_inner(),
                bytes,
                unpacked_size,
                values: self.seen_values..self.seen_values + count,
            };
            (self.unread.start, self.seen_values) = (page.bytes.end, page.values.end);
            if values.is_some() {
                return Ok(Some(page));
            }
            self.dictionary = Some(page);
        }
        Ok(None)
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

    pub fn whole(mut self) -> PolarsResult<PageWindow<'a>> {
        self.window(0..usize::MAX)
    }
}

impl PageWindow<'_> {
    pub fn values(&self) -> Range<usize> {
        let start = self.pages.first().map_or(0, |page| page.values.start);
        start..self.pages.last().map_or(0, |page| page.values.end)
    }

    /// Has polars decode the pages: all of their rows, or some that are counted from the first page.
    pub fn decode(&self, path: &FieldPath, rows: Option<Range<usize>>) -> PolarsResult<Box<dyn Array>> {
        let pages: Vec<&StoredPage> = self.dictionary.iter().chain(&self.pages).collect();
        let metadata = PageMetaData { num_values: self.values().len() as i64, ..self.column.into() };
        let stored = &self.column.descriptor().descriptor.primitive_type;
        let is_interval = path.outer.dtype == interval::READ
            && stored.converted_type == Some(PrimitiveConvertedType::Interval);
        let dtype = if is_interval { interval::STORED } else { path.outer.dtype.clone() };
        let (mut arrays, _) = column_iter_to_arrays(
            vec![BasicDecompressor::new(page_reader(&pages, metadata)?, Vec::new())],
            vec![stored],
            Field { dtype, ..path.outer.clone() },
            rows.map(Filter::Range),
        )?;
        let cells = path.cells(match arrays.len() {
            1 => arrays.swap_remove(0),
            _ => concatenate(&arrays.iter().map(|array| &**array).collect::<Vec<_>>())?,
        })?;
        Ok(is_interval.then(|| interval::durations(&*cells)).flatten().unwrap_or(cells))
    }
}
