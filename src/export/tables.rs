//! The tables that a diagnosis can hand on.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::Value;

use super::cells::{CopiedColumn, kept_columns};
use super::predictions::for_each_block;
use super::writer::{OutputCells, OutputColumn, OutputKind, TableFormat, TableWriter};
use crate::dataset::Role;
use crate::diagnosis::{Diagnosis, ScoredRow, Session, Stage};
use crate::spec::{Spec, TestSet};
use crate::table::{self, ReadOptions, ReadSchema, Source, Table};
use crate::text::harmless;
use crate::{Error, Result, Task};

/// A block of this many cells is small beside any memory budget, and large beside the cost of starting one.
const BLOCK_CELLS: usize = 1 << 19;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ResultTable {
    /// Each row's held-out score, and how likely its own label is
    Scores,
    /// Each column's part in the separation
    Columns,
    /// The columns that mark each class
    Markers,
    /// The rows in use, with the columns of the fit and the label
    Table,
    /// The rows in use, on the discriminants
    Discriminants,
}

impl ResultTable {
    /// Whether it has a row for each row of the data, to which columns can be added.
    pub fn is_by_row(self) -> bool {
        !matches!(self, Self::Columns | Self::Markers)
    }

    /// Whether it holds figures that this stage brings.
    pub fn needs(self, stage: Stage) -> bool {
        !self.is_by_row() && stage != Stage::Models
    }
}

/// What the export of a table needs.
pub struct TableExport<'a> {
    pub diagnosis: &'a Diagnosis,
    pub sources: &'a [Source],
    /// Names and globs of the columns to put first.
    pub keep: &'a [String],
    pub format: TableFormat,
    pub memory: u64,
    pub task: &'a Task,
}

impl TableExport<'_> {
    pub fn write(&self, which: ResultTable, out: &mut dyn Write) -> io::Result<()> {
        match which {
            ResultTable::Scores => self.scores(out),
            ResultTable::Columns => {
                self.records(serde_json::to_value(&self.diagnosis.column_importance)?, out)
            }
            ResultTable::Markers => self.markers(out),
            ResultTable::Table => self.reduced(out),
            ResultTable::Discriminants => self.discriminants(out),
        }
    }

    /// The kept columns of the table that was fitted.
    fn kept(&self) -> io::Result<Vec<CopiedColumn>> {
        let Diagnosis { spec, fitted, .. } = self.diagnosis;
        let read_verbatim = |categorical: Vec<String>| {
            let reading = ReadOptions { verbatim: categorical.clone(), ..spec.reading.clone() };
            let against = spec.against.clone();
            let spec = Spec { categorical, reading, against, label: spec.label.clone(), ..Spec::default() };
            Ok(Session::open(self.sources, &spec, self.memory, self.task)?.table().clone())
        };
        kept_columns(fitted.table(), self.keep, self.sources, read_verbatim).map_err(io::Error::other)
    }

    /// The kept columns of the table whose rows were held out.
    fn kept_of_held_out(&self) -> io::Result<Vec<CopiedColumn>> {
        let Diagnosis { spec, fitted, .. } = self.diagnosis;
        let (Some(TestSet::File(path)), Some(test)) = (&spec.test, fitted.test_table()) else {
            return self.kept();
        };
        let sources = [Source::Path(path.clone())];
        let read_verbatim = |verbatim| -> Result<Arc<Table>> {
            let schema = ReadSchema::of(test, 0..test.columns.len(), "");
            table::read_further(
                &sources,
                &ReadOptions { verbatim, ..spec.read_options() },
                &schema,
                self.memory,
                self.task,
            )
            .map(Arc::new)
        };
        kept_columns(test, self.keep, &sources, read_verbatim).map_err(io::Error::other)
    }

    fn scores(&self, out: &mut dyn Write) -> io::Result<()> {
        let Diagnosis { data, fitted, held_out, .. } = self.diagnosis;
        if held_out.is_none() {
            return Err(io::Error::other(Error::Data(
                "no row was held out, so there are no scores to export".into(),
            )));
        }
        let (kept, in_parts) = (self.kept_of_held_out()?, fitted.scored_rows().any(|row| row.file.is_some()));
        let mut headings = leading_headings(&kept, in_parts);
        headings.extend([
            OutputKind::Integer.named("fold"),
            OutputKind::Text.named(&data.label),
            OutputKind::Text.named("predicted"),
            OutputKind::Number.named(if data.classes.len() == 2 { "score" } else { "margin" }),
            OutputKind::Number.named("p_label"),
        ]);
        let block_rows = BLOCK_CELLS / headings.len() + 1;
        let mut writer = TableWriter::new(self.format, headings, out)?;
        let mut p_labels = fitted.label_probabilities().map_err(io::Error::other)?.into_iter();
        let mut scored = fitted.scored_rows().peekable();
        while scored.peek().is_some() {
            self.task.check().map_err(io::Error::other)?;
            let rows: Vec<ScoredRow> = scored.by_ref().take(block_rows).collect();
            let mut cells = copied_cells(&kept, &rows.iter().map(|row| row.own_row).collect::<Vec<_>>())?;
            cells.extend(place_cells(in_parts, rows.iter().map(|row| (row.file, row.line))));
            cells.extend([
                OutputCells::Numbers(rows.iter().map(|row| (row.fold + 1) as f64).collect()),
                self.class_names(rows.iter().map(|row| row.class)),
                self.class_names(rows.iter().map(|row| row.predicted)),
                OutputCells::Numbers(rows.iter().map(|row| row.score).collect()),
                OutputCells::Numbers(p_labels.by_ref().take(rows.len()).map(|row| row.p_label).collect()),
            ]);
            writer.append(&cells)?;
        }
        writer.finish()
    }

    /// Columns that steer the validation stay, so that the next model can be judged in the same way.
    fn reduced(&self, out: &mut dyn Write) -> io::Result<()> {
        let (data, table) = (&self.diagnosis.data, self.diagnosis.fitted.table());
        let steering =
            (0..table.columns.len()).filter(|&column| data.columns[column].role == Role::Validation);
        let own: Vec<usize> = chosen_columns(self.diagnosis).into_iter().chain(steering).collect();
        let mut copied = self.kept()?;
        let is_new = |&&column: &&usize| copied.iter().all(|kept| kept.name() != table.columns[column].name);
        let own: Vec<_> = own.iter().filter(is_new).map(|&column| CopiedColumn::new(table, column)).collect();
        copied.extend(own);
        let mut headings: Vec<_> = copied.iter().map(CopiedColumn::heading).collect();
        headings.push(OutputKind::Text.named(&data.label));
        let mut writer = TableWriter::new(self.format, headings, out)?;
        let (rows, classes): (Vec<usize>, Vec<usize>) = self.diagnosis.fitted.used_rows().unzip();
        let block_rows = BLOCK_CELLS / (self.diagnosis.importance.len() + copied.len()) + 1;
        for (rows, classes) in rows.chunks(block_rows).zip(classes.chunks(block_rows)) {
            self.task.check().map_err(io::Error::other)?;
            let mut cells = copied_cells(&copied, rows)?;
            cells.push(self.class_names(classes.iter().copied()));
            writer.append(&cells)?;
        }
        writer.finish()
    }

    fn discriminants(&self, out: &mut dyn Write) -> io::Result<()> {
        let (table, model, kept) =
            (self.diagnosis.fitted.table(), self.diagnosis.model().map_err(io::Error::other)?, self.kept()?);
        let in_parts = table.part(0).is_some();
        let mut headings = leading_headings(&kept, in_parts);
        headings.push(OutputKind::Text.named(&self.diagnosis.data.label));
        headings.extend(model.score_names().into_iter().map(|name| OutputKind::Number.named(name)));
        let mut writer = TableWriter::new(self.format, headings, out)?;
        let (used, classes): (Vec<usize>, Vec<usize>) = self.diagnosis.fitted.used_rows().unzip();
        for_each_block(&model, table, self.task, |block| {
            let [from, to] =
                [block.rows.start, block.rows.end].map(|end| used.partition_point(|&row| row < end));
            let rows = &used[from..to];
            let mut cells = copied_cells(&kept, rows)?;
            cells.extend(place_cells(in_parts, rows.iter().map(|&row| (table.part(row), table.line(row)))));
            cells.push(self.class_names(classes[from..to].iter().copied()));
            for scores in &block.scores {
                cells.push(OutputCells::Numbers(
                    rows.iter().map(|row| scores[row - block.rows.start]).collect(),
                ));
            }
            writer.append(&cells)
        })?;
        writer.finish()
    }

    fn markers(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut markers = serde_json::to_value(&self.diagnosis.markers)?;
        for marker in markers.as_array_mut().into_iter().flatten() {
            // The JSON gives a class as its place in a list, which a table does not have.
            if let Some(class) = marker["class"].as_u64() {
                marker["class"] = self.diagnosis.data.classes[class as usize].name.as_str().into();
            }
        }
        self.records(markers, out)
    }

    /// A list of the JSON report as a table, with a column for each key. A nested value stays JSON.
    fn records(&self, list: Value, out: &mut dyn Write) -> io::Result<()> {
        let records = list.as_array().map_or(&[][..], Vec::as_slice);
        let mut keys: Vec<&String> = Vec::new();
        for key in records.iter().filter_map(Value::as_object).flat_map(|record| record.keys()) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        if keys.is_empty() {
            return Err(io::Error::other(Error::Data("this table has no such figures to export".into())));
        }
        let column = |key: &String| {
            let values = records.iter().map(|record| &record[key]);
            if values.clone().all(|value| value.is_number() || value.is_null()) {
                let numbers = values.map(|value| value.as_f64().unwrap_or(f64::NAN)).collect();
                return (OutputKind::Number.named(key), OutputCells::Numbers(numbers));
            }
            let text = |value: &Value| match value {
                Value::Null => None,
                Value::String(text) => Some(Cow::from(text.clone())),
                other => Some(other.to_string().into()),
            };
            (OutputKind::Text.named(key), OutputCells::Text(values.map(text).collect()))
        };
        let (headings, cells): (Vec<_>, Vec<_>) = keys.into_iter().map(column).unzip();
        let mut writer = TableWriter::new(self.format, headings, out)?;
        writer.append(&cells)?;
        writer.finish()
    }

    fn class_names(&self, classes: impl Iterator<Item = usize>) -> OutputCells<'_> {
        OutputCells::Text(
            classes.map(|class| Some(self.diagnosis.data.classes[class].name.as_str().into())).collect(),
        )
    }
}

pub fn write_column_names(diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
    let columns = &diagnosis.fitted.table().columns;
    chosen_columns(diagnosis)
        .into_iter()
        .try_for_each(|column| writeln!(out, "{}", harmless(&columns[column].name)))
}

/// In the table's order.
fn chosen_columns(diagnosis: &Diagnosis) -> Vec<usize> {
    let mut columns: Vec<usize> = diagnosis.column_importance.iter().map(|entry| entry.column).collect();
    columns.sort_unstable();
    columns
}

/// The kept columns, and then where a row came from: its file, when there are several, and its line.
fn leading_headings(kept: &[CopiedColumn], in_parts: bool) -> Vec<OutputColumn> {
    let mut headings: Vec<_> = kept.iter().map(CopiedColumn::heading).collect();
    if in_parts {
        headings.push(OutputKind::Text.named("file"));
    }
    headings.push(OutputKind::Integer.named("line"));
    headings
}

fn copied_cells<'a>(columns: &[CopiedColumn], rows: &[usize]) -> io::Result<Vec<OutputCells<'a>>> {
    columns.iter().map(|column| column.cells(rows)).collect()
}

fn place_cells<'a>(
    in_parts: bool,
    places: impl Iterator<Item = (Option<&'a str>, usize)>,
) -> Vec<OutputCells<'a>> {
    let (files, lines) = places.map(|(file, line)| (file.map(Cow::from), line as f64)).unzip();
    let lines = OutputCells::Numbers(lines);
    if in_parts { vec![OutputCells::Text(files), lines] } else { vec![lines] }
}
