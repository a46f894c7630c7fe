//! A model's answer for each row of a table.

use std::io::{self, Write};

use super::cells::CopiedColumn;
use super::writer::{OutputCells, OutputColumn, OutputKind, TableFormat, TableWriter};
use crate::model::{Doubt, Model, Predictions};
use crate::table::Table;
use crate::{Error, Task};

/// Writes the kept columns, `predicted`, the scores and the class probabilities. A line that could not be read gets
/// an empty row, so that the output lines up with the input.
pub fn write_predictions(
    model: &Model,
    table: &Table,
    kept: &[CopiedColumn],
    format: TableFormat,
    task: &Task,
    out: &mut dyn Write,
) -> io::Result<Vec<Doubt>> {
    let headings: Vec<_> = kept.iter().map(CopiedColumn::heading).chain(headings(model)).collect();
    let kinds: Vec<OutputKind> = headings.iter().map(|heading| heading.kind).collect();
    let mut writer = TableWriter::new(format, headings, out)?;
    let mut broken = table.reading.broken.iter().peekable();
    let doubts = for_each_block(model, table, task, |block| {
        let rows: Vec<usize> = block.rows.clone().collect();
        let mut cells = kept.iter().map(|column| column.cells(&rows)).collect::<io::Result<Vec<_>>>()?;
        cells.push(OutputCells::Text(
            block.predicted.iter().map(|&class| Some(model.classes[class].as_str().into())).collect(),
        ));
        cells.extend(block.scores.iter().chain(&block.probabilities).cloned().map(OutputCells::Numbers));

        let mut places = Vec::with_capacity(rows.len());
        for (place, row) in rows.into_iter().enumerate() {
            while broken.next_if(|&&rows_before| rows_before <= row).is_some() {
                places.push(None);
            }
            places.push(Some(place));
        }
        writer.append(&cells.iter().map(|column| column.spread(&places)).collect::<Vec<_>>())
    })?;
    let last: Vec<Option<usize>> = broken.map(|_| None).collect();
    writer.append(&kinds.iter().map(|kind| kind.no_cells().spread(&last)).collect::<Vec<_>>())?;
    writer.finish()?;
    Ok(doubts)
}

fn headings(model: &Model) -> Vec<OutputColumn> {
    let probabilities = model.classes.iter().map(|class| format!("p_{class}"));
    let figures =
        model.score_names().into_iter().chain(probabilities).map(|name| OutputKind::Number.named(name));
    [OutputKind::Text.named("predicted")].into_iter().chain(figures).collect()
}

/// [`Model::predict`] for a writer, whose own failure stops the work and is the one returned.
pub(super) fn for_each_block(
    model: &Model,
    table: &Table,
    task: &Task,
    mut write: impl FnMut(&Predictions) -> io::Result<()>,
) -> io::Result<Vec<Doubt>> {
    let mut failure = None;
    let outcome = model.predict(table, task, &mut |block| {
        write(block).map_err(|error| {
            failure = Some(error);
            Error::Cancelled
        })
    });
    outcome.map_err(|error| failure.unwrap_or_else(|| io::Error::other(error)))
}
