//! The tables that a diagnosis can hand to the next model.

use std::io::{self, Write};
use std::ops::Range;

use super::predictions::for_each_block;
use super::writer::{OutputCells, OutputColumn, OutputKind, TableFormat, TableWriter};
use crate::dataset::Role;
use crate::diagnosis::{Diagnosis, ScoredRow};
use crate::table::{Cells, Column, Kind, MISSING};
use crate::text::harmless;
use crate::{Error, Task};

const BLOCK_ROWS: usize = 1 << 16;

pub fn write_scores(
    diagnosis: &Diagnosis,
    format: TableFormat,
    task: &Task,
    out: &mut dyn Write,
) -> io::Result<()> {
    if diagnosis.held_out.is_none() {
        return Err(io::Error::other(Error::Data(
            "no row was held out, so there are no scores to export".into(),
        )));
    }
    let in_parts = diagnosis.fitted.scored_rows().any(|row| row.file.is_some());
    let mut fields = place_fields(in_parts);
    fields.extend([
        OutputKind::Integer.named("fold"),
        OutputKind::Text.named(&diagnosis.data.label),
        OutputKind::Text.named("predicted"),
        OutputKind::Number.named(if diagnosis.data.classes.len() == 2 { "score" } else { "margin" }),
    ]);
    let mut writer = TableWriter::new(format, fields, out)?;
    let mut scored = diagnosis.fitted.scored_rows().peekable();
    while scored.peek().is_some() {
        task.check().map_err(io::Error::other)?;
        let rows: Vec<ScoredRow> = scored.by_ref().take(BLOCK_ROWS).collect();
        let mut columns = place_values(in_parts, rows.iter().map(|row| (row.file, row.line)));
        columns.extend([
            OutputCells::Numbers(rows.iter().map(|row| (row.fold + 1) as f64).collect()),
            class_names(diagnosis, rows.iter().map(|row| row.class)),
            class_names(diagnosis, rows.iter().map(|row| row.predicted)),
            OutputCells::Numbers(rows.iter().map(|row| row.score).collect()),
        ]);
        writer.append(&columns)?;
    }
    writer.finish()
}

/// Columns that steer the validation stay, so that the next model can be judged in the same way.
pub fn write_reduced(
    diagnosis: &Diagnosis,
    format: TableFormat,
    task: &Task,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (table, used) = (diagnosis.fitted.table(), UsedRows::of(diagnosis));
    let mut kept = chosen_columns(diagnosis);
    kept.extend(
        (0..table.columns.len()).filter(|&column| diagnosis.data.columns[column].role == Role::Validation),
    );
    let fields = kept.iter().map(|&column| field_of(&table.columns[column]));
    let mut writer = TableWriter::new(
        format,
        fields.chain([OutputKind::Text.named(&diagnosis.data.label)]).collect(),
        out,
    )?;
    for (index, range) in table.chunk_rows().iter().enumerate() {
        let chunk = task.check().and_then(|()| table.chunk_of(index, &kept)).map_err(io::Error::other)?;
        let rows = used.within(range);
        let places = || rows.iter().map(|(row, _)| row - range.start);
        let cells_of = |&column: &usize| match chunk.cells(column) {
            Cells::Numbers(numbers) => Ok(OutputCells::Numbers(places().map(|at| numbers[at]).collect())),
            Cells::Text { codes, levels } => Ok(OutputCells::Text(
                places().map(|at| (codes[at] != MISSING).then(|| levels.get(codes[at]))).collect(),
            )),
            Cells::Vectors { .. } => Err(io::Error::other("a column of vectors cannot be exported")),
        };
        let mut values = kept.iter().map(cells_of).collect::<io::Result<Vec<_>>>()?;
        values.push(class_names(diagnosis, rows.iter().map(|row| row.1)));
        writer.append(&values)?;
    }

    writer.finish()
}

pub fn write_projected(
    diagnosis: &Diagnosis,
    format: TableFormat,
    task: &Task,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (table, used, model) = (diagnosis.fitted.table(), UsedRows::of(diagnosis), diagnosis.model());
    let in_parts = table.part(0).is_some();
    let mut fields = place_fields(in_parts);
    fields.push(OutputKind::Text.named(&diagnosis.data.label));
    fields.extend(model.score_names().into_iter().map(|name| OutputKind::Number.named(name)));
    let mut writer = TableWriter::new(format, fields, out)?;
    for_each_block(&model, table, task, |block| {
        let rows = used.within(&block.rows);
        let mut columns =
            place_values(in_parts, rows.iter().map(|&(row, _)| (table.part(row), table.line(row))));
        columns.push(class_names(diagnosis, rows.iter().map(|row| row.1)));
        for scores in &block.scores {
            columns.push(OutputCells::Numbers(
                rows.iter().map(|(row, _)| scores[row - block.rows.start]).collect(),
            ));
        }
        writer.append(&columns)
    })?;
    writer.finish()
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

/// Table rows with their classes, ascending.
struct UsedRows(Vec<(usize, usize)>);

impl UsedRows {
    fn of(diagnosis: &Diagnosis) -> Self {
        Self(diagnosis.fitted.used_rows().collect())
    }

    fn within(&self, rows: &Range<usize>) -> &[(usize, usize)] {
        let before = |row: usize| self.0.partition_point(|used| used.0 < row);
        &self.0[before(rows.start)..before(rows.end)]
    }
}

fn field_of(column: &Column) -> OutputColumn {
    let profile = &column.profile;
    let kind = match column.kind {
        Kind::Number if profile.whole && profile.max.max(-profile.min) < i64::MAX as f64 => {
            OutputKind::Integer
        }
        Kind::Number => OutputKind::Number,
        _ => OutputKind::Text,
    };
    kind.named(&column.name)
}

fn class_names(diagnosis: &Diagnosis, classes: impl Iterator<Item = usize>) -> OutputCells<'_> {
    OutputCells::Text(classes.map(|class| Some(diagnosis.data.classes[class].name.as_str())).collect())
}

/// Where a row came from: its file, when there are several, and its line.
fn place_fields(in_parts: bool) -> Vec<OutputColumn> {
    let line = OutputKind::Integer.named("line");
    if in_parts { vec![OutputKind::Text.named("file"), line] } else { vec![line] }
}

fn place_values<'a>(
    in_parts: bool,
    places: impl Iterator<Item = (Option<&'a str>, usize)>,
) -> Vec<OutputCells<'a>> {
    let (files, lines) = places.map(|(file, line)| (file, line as f64)).unzip();
    let lines = OutputCells::Numbers(lines);
    if in_parts { vec![OutputCells::Text(files), lines] } else { vec![lines] }
}
