//! NumPy and safetensors files. Each array is a column: of vectors if it has more than one value for each row.

mod numpy;
mod safetensors;
mod stored;

pub use self::numpy::{open_npy, open_npz};
pub use self::safetensors::{is_safetensors, open_safetensors};
use self::stored::StoredArray;
use super::{FormatReader, OpenFile, Parsers, arrow};
use crate::error::refuse;
use crate::table::batch::{ChunkBatch, ChunkLines, ReadJob, ReadJobs};
use crate::text::count;
use crate::{Result, Task};

struct Arrays {
    arrays: Vec<StoredArray>,
    rows: usize,
}

/// The largest array sets the number of rows. Arrays of another length, such as the names of the classes, are left
/// out with those that are `unreadable`.
fn open(format: &str, file: &str, arrays: Vec<StoredArray>, unreadable: &[String]) -> Result<OpenFile> {
    let Some(rows) = arrays.iter().rev().max_by_key(|array| array.rows * array.width).map(|array| array.rows)
    else {
        refuse!(
            Table,
            "{file} holds no array of numbers, text or dates with a value or a vector for each row"
        );
    };
    let (arrays, others): (Vec<_>, Vec<_>) = arrays.into_iter().partition(|array| array.rows == rows);
    let columns: Vec<_> = arrays.iter().map(|array| (array.name.clone(), array.parser())).collect();
    let mut file = OpenFile::typed(format, columns, Arrays { arrays, rows });
    let others: Vec<_> =
        others.iter().map(|array| format!("{} ({})", array.name, count(array.rows))).collect();
    file.leave_out(&others, &format!("Arrays that do not have {} rows", count(rows)));
    file.leave_out(unreadable, "Single values and arrays of rare types");
    Ok(file)
}

impl FormatReader for Arrays {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let chunks = arrow::chunks(self.rows, arrow::row_cells(&parsers)).into_iter();
        let parts = chunks.flat_map(|rows| (0..self.arrays.len()).map(move |column| (rows.clone(), column)));
        Ok(Box::new(parts.map(move |(rows, column)| {
            let (array, parser) = (&self.arrays[column], parsers[column]);
            Ok(Box::new(move || {
                let (line, mut batch) = (rows.start + 1, ChunkBatch::default());
                let cells = array.read(rows.clone(), task)?;
                let parsed = arrow::build(&*cells, parser, line).map_err(|error| array.input.error(error))?;
                batch.add_column(column, parsed, ChunkLines::consecutive(line, rows.len()));
                Ok(batch)
            }) as ReadJob)
        })))
    }
}
