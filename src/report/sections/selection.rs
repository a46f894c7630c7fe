//! How few columns would do.

use super::cells::{self, decimal, number, percent, three_places, words};
use crate::diagnosis::Selection;
use crate::report::document::{Block, Cell, Figure, Plot, Row, Stroke, Table, Trace};
use crate::text::{count, counted};

const STEPS: usize = 8;

pub fn blocks(selection: &Selection) -> Vec<Block<'_>> {
    let [first, .., last] = selection.curve[..] else { return Vec::new() };
    let (all, auc) = (count(selection.all_columns), three_places(selection.all_columns_auc));
    let answer = match selection.enough {
        Some(enough) if enough < selection.all_columns => format!(
            "Forward selection comes within 0.01 of the AUC of all {all} columns ({auc}) \
             with {}: try --select {enough}.",
            counted(enough, "column")
        ),
        Some(_) => format!("It takes all {all} columns to come within 0.01 of their AUC ({auc})."),
        None => format!(
            "No selection of up to {} comes within 0.01 of the AUC of all {all} ({auc}).",
            counted(last.columns, "column")
        ),
    };
    let rows = selection.order.iter().take(STEPS).enumerate().map(|(step, column)| {
        let at = selection.curve.iter().position(|point| point.columns == step + 1);
        let point = at.map(|at| selection.curve[at]);
        let chosen =
            at.and_then(|at| column.chosen.get(at)).map(|folds| format!("{folds} of {}", selection.folds));
        Row::stressed_if(
            selection.enough == Some(step + 1),
            vec![
                cells::count(step + 1),
                words(&column.name),
                number(column.wilks_lambda),
                Cell::Number(chosen.unwrap_or_default()),
                decimal(point.map(|point| point.auc)),
                percent(point.map(|point| point.balanced_accuracy)),
            ],
        )
    });
    let ends = [first.columns as f64, last.columns as f64];
    let points = selection.curve.iter().map(|point| [point.columns as f64, point.auc]);
    let heights = points.clone().map(|point| point[1]).chain([selection.all_columns_auc]);
    let plot = Plot::Lines {
        axes: ["columns", "held-out AUC"],
        ranges: [ends, cells::range_around(heights, 0.05)],
        traces: vec![
            Trace::new("all columns", Stroke::Reference, ends.map(|end| [end, selection.all_columns_auc])),
            Trace::new("selected", Stroke::Series(0), points),
        ],
    };
    let header = ["step", "adds", "Wilks' Λ", "folds that agree", "held-out AUC", "balanced accuracy"];
    let mut blocks = vec![
        Block::Heading("How few would do?".into()),
        Block::Paragraph(answer),
        Block::Table(Table::new(header, rows).without_empty_columns()),
        Block::Note(
            "The names are those chosen on all rows. For the held-out figures, each fold chooses by itself."
                .into(),
        ),
    ];
    if selection.curve.len() > STEPS {
        blocks.push(Block::Figures(vec![Figure { title: "Held-out AUC as columns are added".into(), plot }]));
    }
    blocks
}
