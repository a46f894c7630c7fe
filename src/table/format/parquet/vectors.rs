//! Lists of fractions, decoded page by page straight into vectors. polars would decode a whole row group at once, on
//! one thread, and a file of embeddings is often a single group.

use std::collections::VecDeque;

use half::f16;
use polars_error::{PolarsResult, polars_bail, polars_ensure, polars_err};
use polars_parquet::parquet::encoding::Encoding;
use polars_parquet::parquet::encoding::hybrid_rle::{HybridRleChunk, HybridRleDecoder};
use polars_parquet::parquet::page::{DataPage, split_buffer};
use polars_parquet::parquet::read::levels::get_bit_width;
use polars_parquet::parquet::schema::types::{PhysicalType, PrimitiveLogicalType};
use polars_parquet::read::ColumnChunkMetadata;

use super::pages::StoredPage;
use crate::table::builder::ParsedColumn;
use crate::table::vector::VectorBuilder;

pub struct VectorDecoder<'a> {
    column: &'a ColumnChunkMetadata,
    precision: Precision,
    dictionary: Vec<f32>,
    /// The decoded values that no chunk has taken yet. A missing list has one, which is NaN.
    values: Vec<f32>,
    /// Where rows start among them.
    starts: VecDeque<usize>,
    /// The place of the first of them among the column's values.
    first_value: usize,
    page_buffer: Vec<u8>,
}

#[derive(Clone, Copy)]
pub enum Precision {
    Half = 2,
    Single = 4,
    Double = 8,
}

impl Precision {
    /// `None` unless the column holds plain lists of fractions.
    pub fn of(column: &ColumnChunkMetadata) -> Option<Self> {
        let descriptor = &column.descriptor().descriptor;
        let precision = match (column.physical_type(), descriptor.primitive_type.logical_type) {
            (PhysicalType::FixedLenByteArray(2), Some(PrimitiveLogicalType::Float16)) => Self::Half,
            (PhysicalType::Float, _) => Self::Single,
            (PhysicalType::Double, _) => Self::Double,
            _ => return None,
        };
        (descriptor.max_rep_level == 1).then_some(precision)
    }

    fn append(self, bytes: &[u8], out: &mut Vec<f32>) {
        match self {
            Self::Half => {
                out.extend(bytes.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()))
            }
            Self::Single => out.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))),
            Self::Double => {
                out.extend(bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32))
            }
        }
    }
}

impl<'a> VectorDecoder<'a> {
    /// Starts at the row that begins with the column's value `first_value`.
    pub fn new(
        column: &'a ColumnChunkMetadata,
        precision: Precision,
        dictionary: Option<&StoredPage>,
        first_value: usize,
    ) -> PolarsResult<Self> {
        let mut decoded = Vec::new();
        if let Some(stored) = dictionary
            && let Some(page) = stored.decompressor(column, Vec::new())?.read_dict_page()?
        {
            precision.append(&page.buffer, &mut decoded);
        }
        let (values, starts, page_buffer) = Default::default();
        Ok(Self { column, precision, dictionary: decoded, values, starts, first_value, page_buffer })
    }

    /// The next `rows` vectors, from as many of the pages as they need.
    pub fn chunk(
        &mut self,
        mut next_page: impl FnMut() -> PolarsResult<Option<StoredPage>>,
        (rows, width): (usize, usize),
        first_line: usize,
    ) -> PolarsResult<ParsedColumn> {
        let mut builder = VectorBuilder::new(width, rows);
        for line in first_line..first_line + rows {
            // A row ends where the next one starts, which may be on a later page.
            while self.starts.len() < 2
                && let Some(page) = next_page()?
            {
                self.add_page(&page)?;
            }
            let Some(start) = self.starts.pop_front() else {
                polars_bail!(ComputeError: "a page is damaged")
            };
            match &self.values[start..self.starts.front().copied().unwrap_or(self.values.len())] {
                [only] if only.is_nan() => builder.push(&[], line),
                vector => builder.push(vector, line),
            }
        }
        Ok(builder.finish())
    }

    fn add_page(&mut self, stored: &StoredPage) -> PolarsResult<()> {
        let taken = self.starts.front().copied().unwrap_or(0);
        self.values.drain(..taken);
        self.starts.iter_mut().for_each(|start| *start -= taken);
        self.first_value += taken;

        let mut pages = stored.decompressor(self.column, std::mem::take(&mut self.page_buffer))?;
        let page = pages.next().ok_or_else(|| polars_err!(ComputeError: "a page is damaged"))??;
        let page = page.decompress(&mut pages)?;
        let (levels, count) = (split_buffer(&page)?, page.num_values());
        let defined = self.column.descriptor().descriptor.max_def_level;
        // Repetition level 0 starts a row, and a definition level below the highest is a missing value.
        let starts = places(levels.rep, 1, count, |level| level == 0)?;
        let missing = places(levels.def, defined, count, |level| level < defined as u32)?;

        let before = self.values.len();
        self.add_values(&page, levels.values, count - missing.len())?;
        polars_ensure!(self.values.len() + missing.len() == before + count, ComputeError: "a page is damaged");
        if !missing.is_empty() {
            let mut filled = self.values.split_off(before).into_iter();
            for place in missing {
                self.values.extend(filled.by_ref().take(before + place - self.values.len()));
                self.values.push(f32::NAN);
            }
            self.values.extend(filled);
        }
        // The first page may begin with rows of the chunk before.
        let skipped = self.first_value.saturating_sub(stored.values.start);
        let skipped = if before == 0 { skipped.min(count) } else { 0 };
        self.values.drain(..skipped);
        self.starts.extend(starts.iter().filter_map(|start| (before + start).checked_sub(skipped)));
        polars_ensure!(self.starts.front() == Some(&0), ComputeError: "its vectors are not all equally long");
        pages.reuse_page_buffer(page);
        self.page_buffer = pages.into_inner();
        Ok(())
    }

    fn add_values(&mut self, page: &DataPage, bytes: &[u8], count: usize) -> PolarsResult<()> {
        let size = self.precision as usize;
        match (page.encoding(), bytes) {
            _ if count == 0 => {}
            (Encoding::Plain, _) => self.precision.append(&bytes[..count * size], &mut self.values),
            // All first bytes come first, then all second bytes, and so on.
            (Encoding::ByteStreamSplit, _) => {
                let joined: Vec<u8> =
                    (0..count * size).map(|at| bytes[at % size * count + at / size]).collect();
                self.precision.append(&joined, &mut self.values);
            }
            (Encoding::RleDictionary | Encoding::PlainDictionary, [bits, codes @ ..]) => {
                let codes = HybridRleDecoder::new(codes, (*bits).into(), count).collect()?;
                self.values.extend(codes.iter().map(|&code| self.dictionary[code as usize]));
            }
            (other, _) => polars_bail!(ComputeError: "its vectors have the unknown encoding {other:?}"),
        }
        Ok(())
    }
}

/// The places of the wanted ones among `count` levels that go up to `highest`.
fn places(
    bytes: &[u8],
    highest: i16,
    count: usize,
    is_wanted: impl Fn(u32) -> bool,
) -> PolarsResult<Vec<usize>> {
    let (mut found, mut levels, mut next) = (Vec::new(), Vec::new(), 0);
    for run in HybridRleDecoder::new(bytes, get_bit_width(highest), count).into_chunk_iter() {
        let run = run?;
        let places = next..next + run.len();
        next = places.end;
        match run {
            HybridRleChunk::Rle(level, _) if is_wanted(level) => found.extend(places),
            HybridRleChunk::Rle(..) => {}
            HybridRleChunk::Bitpacked(packed) => {
                levels.clear();
                packed.collect_into(&mut levels);
                found.extend(
                    places.zip(&levels).filter(|&(_, &level)| is_wanted(level)).map(|(place, _)| place),
                );
            }
        }
    }
    Ok(found)
}
