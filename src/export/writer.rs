//! A table written block by block, as CSV or Parquet.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use super::parquet::ParquetWriter;
use crate::text::harmless;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    Tsv,
    /// CSV for a terminal, with control characters spelled out.
    Screen,
    Parquet,
}

impl TableFormat {
    pub fn for_path(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("parquet") => Self::Parquet,
            Some("tsv") => Self::Tsv,
            _ => Self::Csv,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    Number,
    Integer,
    Text,
    Vector,
}

pub struct OutputColumn {
    pub name: String,
    pub kind: OutputKind,
}

impl OutputKind {
    pub fn no_cells(self) -> OutputCells<'static> {
        match self {
            Self::Number | Self::Integer => OutputCells::Numbers(Vec::new()),
            Self::Text => OutputCells::Text(Vec::new()),
            Self::Vector => OutputCells::Vectors(Vec::new()),
        }
    }

    pub fn named(self, name: impl Into<String>) -> OutputColumn {
        OutputColumn { name: name.into(), kind: self }
    }
}

/// Some rows of one column.
pub enum OutputCells<'a> {
    /// NaN is missing.
    Numbers(Vec<f64>),
    Text(Vec<Option<Cow<'a, str>>>),
    /// A vector that is all NaN is missing.
    Vectors(Vec<Vec<f32>>),
}

impl OutputCells<'_> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(cells) => cells.len(),
            Self::Vectors(vectors) => vectors.len(),
        }
    }

    /// A cell for each of `places`, which is missing where there is no place.
    pub fn spread(&self, places: &[Option<usize>]) -> Self {
        fn pick<T: Clone>(cells: &[T], places: &[Option<usize>], missing: T) -> Vec<T> {
            places.iter().map(|place| place.map_or(&missing, |at| &cells[at]).clone()).collect()
        }
        match self {
            Self::Numbers(values) => Self::Numbers(pick(values, places, f64::NAN)),
            Self::Text(cells) => Self::Text(pick(cells, places, None)),
            Self::Vectors(vectors) => Self::Vectors(pick(vectors, places, Vec::new())),
        }
    }
}

pub enum TableWriter<'w> {
    Csv { writer: Box<csv::Writer<&'w mut dyn Write>>, on_screen: bool, header: Option<Vec<String>> },
    Parquet(Box<ParquetWriter<'w>>),
}

impl<'w> TableWriter<'w> {
    /// Writes nothing yet, so that a failure before the first block leaves the output empty.
    pub fn new(
        format: TableFormat,
        mut fields: Vec<OutputColumn>,
        out: &'w mut dyn Write,
    ) -> io::Result<Self> {
        make_names_distinct(&mut fields);
        Ok(match format {
            TableFormat::Parquet => Self::Parquet(Box::new(ParquetWriter::new(&fields, out)?)),
            _ => Self::Csv {
                writer: Box::new(
                    csv::WriterBuilder::new()
                        .delimiter(if format == TableFormat::Tsv { b'\t' } else { b',' })
                        .from_writer(out),
                ),
                on_screen: format == TableFormat::Screen,
                header: Some(fields.into_iter().map(|field| field.name).collect()),
            },
        })
    }

    pub fn append(&mut self, columns: &[OutputCells]) -> io::Result<()> {
        let (writer, on_screen, header) = match self {
            Self::Parquet(writer) => return writer.append(columns),
            Self::Csv { writer, on_screen, header } => (writer, *on_screen, header),
        };
        let mut record = csv::ByteRecord::new();
        let push_text = |record: &mut csv::ByteRecord, cell: &str| {
            let cell = as_text(cell);
            record.push_field(if on_screen { harmless(&cell) } else { Cow::from(&*cell) }.as_bytes());
        };
        if let Some(names) = header.take() {
            names.iter().for_each(|name| push_text(&mut record, name));
            writer.write_byte_record(&record).map_err(io_error)?;
        }
        let mut digits = ryu::Buffer::new();
        for row in 0..columns.first().map_or(0, OutputCells::rows) {
            record.clear();
            for column in columns {
                match column {
                    OutputCells::Text(cells) => {
                        push_text(&mut record, cells[row].as_deref().unwrap_or_default())
                    }
                    OutputCells::Vectors(vectors) if vectors[row].iter().all(|value| value.is_nan()) => {
                        record.push_field(b"")
                    }
                    OutputCells::Vectors(vectors) => {
                        record.push_field(format!("{:?}", vectors[row]).as_bytes())
                    }
                    OutputCells::Numbers(values) if values[row].is_nan() => record.push_field(b""),
                    OutputCells::Numbers(values) => {
                        let text = digits.format(values[row]);
                        record.push_field(text.strip_suffix(".0").unwrap_or(text).as_bytes());
                    }
                }
            }
            writer.write_byte_record(&record).map_err(io_error)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.append(&[])?;
        match self {
            Self::Csv { mut writer, .. } => writer.flush(),
            Self::Parquet(writer) => writer.finish(),
        }
    }
}

/// Keeps the kind of the failure, so that a closed pipe is still known as one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// A user's column may be called `line` or `score`, like one of ours.
fn make_names_distinct(fields: &mut [OutputColumn]) {
    let mut taken = HashSet::new();
    for OutputColumn { name, .. } in fields {
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
}

/// A cell that a spreadsheet would run as a formula gets a leading `'`. Numbers and bare signs stay as they are.
fn as_text(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start();
    let formula = start.starts_with(['=', '+', '-', '@'])
        && start.len() > 1
        && !start.parse().is_ok_and(f64::is_finite);
    if formula { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_missing_cells_stay_empty() {
        let mut out = Vec::new();
        let fields = vec![OutputKind::Text.named("=a"), OutputKind::Number.named("=a")];
        let mut writer = TableWriter::new(TableFormat::Csv, fields, &mut out).unwrap();
        let cells = [Some("=1+1"), Some("-1"), Some("+"), Some("\t@x, y"), None]
            .map(|cell| cell.map(Cow::from))
            .into();
        writer
            .append(&[OutputCells::Text(cells), OutputCells::Numbers(vec![10.0, -0.5, 1e-9, f64::NAN, 0.0])])
            .unwrap();
        writer.finish().unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "'=a,'=a_\n'=1+1,10\n-1,-0.5\n+,1e-9\n\"'\t@x, y\",\n,0\n"
        );
    }
}
