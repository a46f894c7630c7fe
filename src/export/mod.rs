//! Everything that can be taken away from a diagnosis, and the guards on where it is written.

mod cells;
mod destination;
mod parquet;
mod predictions;
mod tables;
mod writer;

use std::io::{self, Write};

pub use cells::kept_columns;
pub use destination::{Contents, check_destination, check_name, inputs};
pub use predictions::write_predictions;
pub use tables::{ResultTable, TableExport, write_column_names};
pub use writer::TableFormat;

use crate::diagnosis::Diagnosis;
use crate::options::command;
use crate::store;
use crate::table::Source;

pub fn write_model(diagnosis: &Diagnosis, sources: &[Source], out: &mut dyn Write) -> io::Result<()> {
    let command = command("fit", sources, &diagnosis.spec) + " -o model.json";
    store::write_model(&diagnosis.model().map_err(io::Error::other)?, &command, out)
}
