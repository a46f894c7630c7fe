//! A few coded columns that together decide the label, as the parts of its own definition do.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::alone::decides;
use super::suspect::Suspect;
use crate::diagnosis::findings::coded::CodedColumn;
use crate::diagnosis::findings::evidence::Evidence;
use crate::linear::argmax;
use crate::metrics::Confusion;
use crate::text::{list, percent};

/// Enough columns decide any label, so only this many, of this many values each, are a sign.
const MOST_COLUMNS: usize = 3;
const MOST_VALUES: usize = 12;
/// A definition has next to no exceptions.
const LEAST_SKILL: f64 = 0.99;
/// The columns that say most about the label are tried, on about this many rows.
const COLUMNS_TRIED: usize = 30;
const ROWS_TRIED: usize = 2000;

pub(super) fn suspect(evidence: &Evidence<'_>) -> Option<Suspect> {
    let mut columns: Vec<&CodedColumn> =
        evidence.coded.iter().filter(|own| own.encoded.is_some() && own.values <= MOST_VALUES).collect();
    columns.sort_by(|a, b| b.association.explained.total_cmp(&a.association.explained));
    columns.truncate(COLUMNS_TRIED);
    // By row of the sample, a hash of its values in the chosen columns.
    let (mut cells, mut chosen) = (vec![0u64; evidence.sample.rows.len()], Vec::new());
    while chosen.len() < MOST_COLUMNS {
        let with = |column: &CodedColumn| {
            let mut cells = cells.clone();
            for row in column.rows() {
                cells[row.position as usize] =
                    FixedState::default().hash_one((cells[row.position as usize], row.value));
            }
            cells
        };
        let skills = columns.iter().map(|column| leave_one_out(evidence, &with(column)).skill());
        let best = (!columns.is_empty()).then(|| argmax(skills))?;
        cells = with(columns[best]);
        chosen.extend(columns.remove(best).encoded);
        let confusion = leave_one_out(evidence, &cells);
        if chosen.len() > 1 && confusion.skill() >= LEAST_SKILL && decides(evidence, chosen[0], &confusion) {
            let names = list(chosen.iter().map(|&column| evidence.name(column)), MOST_COLUMNS);
            let (label, score) = (&evidence.diagnosis.data.label, percent(confusion.balanced_accuracy()));
            return Some(Suspect {
                columns: chosen,
                claim: format!("{names} together decide {label} ({score} balanced accuracy)"),
                marked_class: None,
            });
        }
    }
    None
}

/// Each row goes to the class that has the largest share of its other rows in the same cell.
fn leave_one_out(evidence: &Evidence<'_>, cells: &[u64]) -> Confusion {
    let (class_rows, class) = (&evidence.class_rows, &evidence.sample.assignment.class);
    let rows = cells.iter().zip(class).step_by(cells.len().div_ceil(ROWS_TRIED));
    let mut rows: Vec<(u64, usize)> = rows.map(|(&cell, &class)| (cell, class.into())).collect();
    rows.sort_unstable();
    let mut confusion = Confusion::new(class_rows.len());
    for cell in rows.chunk_by(|(a, _), (b, _)| a == b) {
        let counts: Vec<(usize, usize)> =
            cell.chunk_by(|a, b| a == b).map(|same| (same[0].1, same.len())).collect();
        for &(own, rows) in &counts {
            let share = |&(class, rows): &(usize, usize)| {
                (rows - usize::from(class == own)) as f64 / class_rows[class] as f64
            };
            let (winner, _) = counts[argmax(counts.iter().map(share))];
            // A row that is alone in its cell cannot be told, and counts as an error.
            let predicted = if cell.len() > 1 { winner } else { (own + 1) % class_rows.len() };
            confusion.0[own][predicted] += rows;
        }
    }
    confusion
}
