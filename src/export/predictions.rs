//! A model's answer for each row of a table.

use std::io::{self, Write};

use super::writer::{OutputCells, OutputKind, TableFormat, TableWriter};
use crate::model::{Doubt, Model, Predictions};
use crate::table::Table;
use crate::{Error, Task};

/// Writes `predicted`, the scores and the class probabilities. A line that could not be read gets an empty
/// row, so that the output lines up with the input.
pub fn write_predictions(
    model: &Model,
    table: &Table,
    format: TableFormat,
    task: &Task,
    out: &mut dyn Write,
) -> io::Result<Vec<Doubt>> {
    let probabilities = model.classes.iter().map(|class| format!("p_{class}"));
    let figures =
        model.score_names().into_iter().chain(probabilities).map(|name| OutputKind::Number.named(name));
    let mut writer = TableWriter::new(
        format,
        [OutputKind::Text.named("predicted")].into_iter().chain(figures).collect(),
        out,
    )?;
    let mut broken = table.reading.broken.iter().peekable();
    let doubts = for_each_block(model, table, task, |block| {
        let mut places = Vec::with_capacity(block.rows.len());
        for (place, row) in block.rows.clone().enumerate() {
            places.extend(std::iter::from_fn(|| broken.next_if(|&&before| before <= row).map(|_| None)));
            places.push(Some(place));
        }
        if block.rows.end == table.rows() {
            places.extend(broken.by_ref().map(|_| None));
        }
        let class = |place: &Option<usize>| Some(model.classes[block.predicted[(*place)?]].as_str());
        let mut columns = vec![OutputCells::Text(places.iter().map(class).collect())];
        for figures in block.scores.iter().chain(&block.probabilities) {
            columns.push(OutputCells::Numbers(
                places.iter().map(|place| place.map_or(f64::NAN, |at| figures[at])).collect(),
            ));
        }
        writer.append(&columns)
    })?;
    writer.finish()?;
    Ok(doubts)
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
