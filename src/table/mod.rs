//! Files and pipes to typed column chunks. Knows nothing of labels or statistics.
//!
//! `folder` and `input` find the bytes. A `format` opens each file and cuts it into jobs, with `grid` finding the
//! table among the lines of text and sheets. `load` runs the jobs with a `parser` for each column, `builder` and
//! `cell` read the cells, `store` keeps them, and `finish` makes the table and says how it was read.

mod batch;
mod builder;
mod cell;
mod chunk;
mod factor;
mod finish;
mod folder;
mod format;
mod grid;
mod infer;
mod input;
mod instants;
mod limits;
mod load;
mod loaded;
mod options;
mod parser;
mod pick;
mod profile;
mod read_schema;
mod reading;
mod schema;
mod skipped;
mod spelling;
mod store;
mod view;

pub(crate) use chunk::{Cells, Chunk, MISSING};
pub(crate) use factor::Factor;
pub use limits::default_memory;
#[cfg(test)]
pub(crate) use load::read;
pub(crate) use load::{read_further, read_with_codes};
pub(crate) use loaded::{Column, Kind, Table};
pub use options::{NaRule, ReadOptions, Separator, Source};
pub(crate) use pick::{number_in, numbers_at, texts_at};
pub(crate) use profile::Profile;
pub(crate) use read_schema::{ReadAs, ReadSchema};
pub(crate) use reading::{Reading, ReadingNote};
pub(crate) use spelling::{level_key, sorted_order, spelling_key};

use self::cell::date;
use self::cell::number::{self, DecimalMark};
/// A cell's number as the reader would take it with a decimal point; `None` for anything else.
pub(crate) fn parse_number(cell: &str) -> Option<f64> {
    number::read(cell::trim(cell))
        .map(|spelled| spelled.value(DecimalMark::Point))
        .filter(|value| value.is_finite())
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub(crate) fn parse_truth(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|truth| truth as f64)
}

/// A date or time that can be read one way only, such as an ISO one, in the units of [`Table::instants`].
pub(crate) fn parse_instant(cell: &str) -> Option<f64> {
    date::read(cell::trim(cell))?.certain()
}
