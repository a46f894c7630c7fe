//! Everything that can be taken away from a diagnosis, and the guard that keeps it off the inputs.

mod destination;
mod parquet;
mod predictions;
mod tables;
mod writer;

use std::io::{self, Write};
use std::path::Path;

pub use destination::{check_destination, inputs};
pub use predictions::write_predictions;
pub use writer::TableFormat;

use crate::diagnosis::Diagnosis;
use crate::options::{command, command_line};
use crate::report::{self, Format, TextStyle};
use crate::store::{self, Access};
use crate::table::Source;
use crate::{Result, Task};

/// Even in three-byte letters, a file name with this many stays under the usual limit of 255 bytes.
const LONGEST_STEM: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    Report(Format),
    Model,
    /// Each row's held-out score, with its line in the file.
    Scores,
    /// The rows in use, with the columns in the fit.
    Reduced,
    /// The rows in use, on the discriminants.
    Projected,
    /// The names of the columns in the fit.
    Columns,
    Command,
}

impl Export {
    pub const ALL: [Self; 10] = [
        Self::Report(Format::Html),
        Self::Report(Format::Markdown),
        Self::Report(Format::Text),
        Self::Report(Format::Json),
        Self::Model,
        Self::Scores,
        Self::Reduced,
        Self::Projected,
        Self::Columns,
        Self::Command,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Report(Format::Html) => "Report as HTML",
            Self::Report(Format::Markdown) => "Report as Markdown",
            Self::Report(Format::Text) => "Report as text",
            Self::Report(Format::Json) => "Report as JSON",
            Self::Model => "Model, for sepscope predict",
            Self::Scores => "Out-of-fold scores (.csv or .parquet)",
            Self::Reduced => "Table of the chosen columns (.csv or .parquet)",
            Self::Projected => "Table on the discriminants (.csv or .parquet)",
            Self::Columns => "List of the chosen columns",
            Self::Command => "Command line",
        }
    }

    /// The table's name with an ending that says what the file holds: `iris-scores.csv`.
    pub fn default_file_name(self, diagnosis: &Diagnosis) -> String {
        let stem = diagnosis.data.table.split('.').find(|part| !part.is_empty()).unwrap_or("table");
        let stem: String = stem
            .chars()
            .take(LONGEST_STEM)
            .map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' })
            .collect();
        let (what, extension) = match self {
            Self::Report(format) => ("report", format.extension()),
            Self::Model => ("model", "json"),
            Self::Scores => ("scores", "csv"),
            Self::Reduced => ("reduced", "csv"),
            Self::Projected => ("projected", "csv"),
            Self::Columns => ("columns", "txt"),
            Self::Command => ("command", "sh"),
        };
        format!("{}-{what}.{extension}", stem.trim_start_matches('-'))
    }
}

/// Writes atomically, and refuses to replace an input. A table is Parquet if `path` ends in `.parquet`.
pub fn write(
    export: Export,
    diagnosis: &Diagnosis,
    sources: &[Source],
    path: &Path,
    task: &Task,
) -> Result<()> {
    check_destination(path, &inputs(sources, &diagnosis.spec))?;
    let format = TableFormat::for_path(path);
    store::write_atomically(path, Access::Shared, |out| match export {
        Export::Report(format) => report::write(diagnosis, sources, format, TextStyle::default(), out),
        Export::Model => write_model(diagnosis, sources, out),
        Export::Scores => tables::write_scores(diagnosis, format, task, out),
        Export::Reduced => tables::write_reduced(diagnosis, format, task, out),
        Export::Projected => tables::write_projected(diagnosis, format, task, out),
        Export::Columns => tables::write_column_names(diagnosis, out),
        Export::Command => writeln!(out, "{}", command_line(sources, &diagnosis.spec)),
    })
}

pub fn write_model(diagnosis: &Diagnosis, sources: &[Source], out: &mut dyn Write) -> io::Result<()> {
    let command = command("fit", sources, &diagnosis.spec) + " -o model.json";
    store::write_model(&diagnosis.model(), &command, out)
}
