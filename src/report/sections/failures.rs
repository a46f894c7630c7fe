//! The segments and the rows that the fit gets wrong.

use super::cells::{self, class_names, decimal, more_in_json, number, percent, words};
use crate::diagnosis::{Diagnosis, OddRow, RowView, Segments};
use crate::report::document::{Block, Cell, Table};
use crate::text::{self, counted};

const SEGMENTS: usize = 30;
const RECALLS: usize = 6;
const ROWS: usize = 8;

pub fn blocks(diagnosis: &Diagnosis) -> Vec<Block<'static>> {
    let names = class_names(diagnosis);
    let segments = diagnosis.segments.iter().flat_map(|segments| by_segment(&names, segments));
    segments.chain(diagnosis.rows.iter().flat_map(|view| odd_rows(&names, view))).collect()
}

fn by_segment(names: &[&str], segments: &Segments) -> Vec<Block<'static>> {
    let each_class = names.len() <= RECALLS;
    let mut header = vec![segments.column.clone(), "rows".into(), "AUC".into()];
    match each_class {
        true => header.extend(names.iter().map(|name| format!("recall of {name}"))),
        false => header.push("mean recall".into()),
    }
    let rows = segments.segments.iter().take(SEGMENTS).map(|segment| {
        let mut row = vec![words(&segment.name), cells::count(segment.rows), decimal(segment.auc)];
        if each_class {
            let of = |(recall, &rows): (&Option<f64>, &usize)| {
                Some(format!("{} of {}", text::percent((*recall)?), text::count(rows)))
            };
            row.extend(
                segment
                    .recall
                    .iter()
                    .zip(&segment.counts)
                    .map(|class| Cell::Number(of(class).unwrap_or_default())),
            );
        } else {
            let recalls = segment.recall.iter().flatten();
            row.push(percent(recalls.clone().sum::<f64>() / recalls.count() as f64));
        }
        row
    });
    let mut blocks = vec![
        Block::Heading(format!("By {}", segments.column)),
        Block::Table(Table::new(header, rows).without_empty_columns()),
        Block::Note(
            "These are the held-out scores of the one fit, split up; nothing was fitted again.".into(),
        ),
    ];
    blocks.extend(more_in_json(SEGMENTS, segments.segments.len(), "segment"));
    blocks
}

fn odd_rows(names: &[&str], view: &RowView) -> Vec<Block<'static>> {
    let mut blocks = Vec::new();
    if !view.misclassified.is_empty() {
        blocks.extend([
            Block::Heading(format!("{} misclassified out of fold", counted(view.misclassified_count, "row"))),
            Block::Paragraph(
                "The surest mistakes come first. They are the likeliest to carry a wrong label.".into(),
            ),
            row_table(names, &view.misclassified, "past the cut"),
        ]);
    }
    if !view.outliers.is_empty() {
        let limit = text::number(view.outlier_limit);
        blocks.extend([
            Block::Heading(counted(view.outlier_count, "outlier")),
            Block::Paragraph(format!(
                "The robust distance from their own class is above {limit}. The farthest come first."
            )),
            row_table(names, &view.outliers, "distance"),
        ]);
    }
    if view.misclassified.iter().chain(&view.outliers).any(|odd| odd.row.is_some()) {
        blocks.push(Block::Note(
            "A line is a place in the file. To leave rows out, give their row numbers to --set-aside.".into(),
        ));
    }
    blocks
}

fn row_table(names: &[&str], rows: &[OddRow], distance: &str) -> Block<'static> {
    let rows = rows.iter().take(ROWS).map(|odd| {
        let causes: Vec<_> =
            odd.causes.iter().take(3).map(|cause| format!("{} = {}", cause.column, cause.value)).collect();
        vec![
            words(odd.file.as_deref().unwrap_or_default()),
            Cell::Number(odd.line.to_string()),
            Cell::Number(odd.row.map(|row| (row + 1).to_string()).unwrap_or_default()),
            words(names[odd.class]),
            words(odd.predicted.filter(|&class| class != odd.class).map_or("", |class| names[class])),
            number(odd.distance),
            words(causes.join(", ")),
        ]
    });
    Block::Table(
        Table::new(["file", "line", "row", "class", "called", distance, "because of"], rows)
            .without_empty_columns(),
    )
}
