//! Files and pipes to typed column chunks. Knows nothing of labels or statistics.
//!
//! `folder`, `archive` and `input` find the bytes. A `format` opens each file and cuts it into jobs, with `grid`
//! finding the table among the lines of text and sheets. `load` runs the jobs with a `parser` for each column,
//! `builder` and `cell` read the cells, `store` keeps them, and `finish` makes the table and says how it was read.
//! `open` leads all this, and has `turn`, `keys` and `join` make one table of several.

mod archive;
mod batch;
mod builder;
mod cell;
mod cell_notes;
mod chunk;
mod combine;
mod date_style;
mod decimal_marks;
mod factor;
mod finish;
mod folder;
mod format;
mod grid;
mod infer;
mod input;
mod instants;
mod join;
mod keys;
mod limits;
mod load;
mod loaded;
mod open;
mod options;
mod parser;
mod pass;
mod pick;
mod profile;
mod read_schema;
mod reading;
mod schema;
mod skipped;
mod spelling;
mod stats;
mod store;
mod temporary;
mod turn;
mod vector;
mod view;

pub use cell::date::DateOrder;
pub(crate) use cell::{parse_instant, parse_number, parse_truth};
pub(crate) use chunk::{Cells, Chunk, MISSING};
pub(crate) use factor::Factor;
pub(crate) use folder::walk as files_in;
pub use limits::default_memory;
pub(crate) use loaded::{Column, Kind, Table};
#[cfg(test)]
pub(crate) use open::read;
pub(crate) use open::{read_for_label, read_further, read_pair};
pub use options::{NaRule, ReadOptions, Separator, Source};
pub(crate) use parser::ReadAs;
pub(crate) use pick::{number_in, numbers_at, texts_at};
pub(crate) use profile::Profile;
pub(crate) use read_schema::ReadSchema;
pub(crate) use reading::{Reading, ReadingNote};
pub(crate) use spelling::{level_key, sorted_order, spelling_key};
