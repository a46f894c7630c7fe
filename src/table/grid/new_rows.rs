//! Lays out rows that are to be classified. The fit says what a header is, so the rows of a batch have no say in how
//! each other are read.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::layout::TableLayout;
use super::record::{CellKind, Record};
use crate::table::{ReadAs, ReadOptions, ReadSchema};

impl TableLayout {
    /// `None` if the lines are laid out in some way that the fit's were not.
    pub(super) fn as_fitted(sample: &[Record], options: &ReadOptions, fitted: &ReadSchema) -> Option<Self> {
        let named = || Self::under_fitted_names(sample, fitted);
        let mut layout = match options.header {
            Some(true) => named(),
            Some(false) => Self::in_fitted_places(sample, fitted),
            None if starts_with_names(sample, fitted) => named(),
            None => named().or_else(|| Self::in_fitted_places(sample, fitted)),
        }?;
        layout.habits.omits_empty_fields |= fitted.habits().omits_empty_fields;
        Some(layout)
    }

    fn under_fitted_names(sample: &[Record], fitted: &ReadSchema) -> Option<Self> {
        let records: Vec<&Record> = sample.iter().filter(|record| !record.is_blank()).collect();
        let (header, _) = line_with_names(records.iter().copied(), fitted)?;
        let (names, subheadings) = (records[header], count_subheadings(&records[header + 1..], fitted));
        let rows = &records[header + 1 + subheadings..];
        let is_commented = names.cell(0) == "#" && rows.iter().all(|row| row.cells.len() < names.cells.len());
        let width = names.cells.len() - usize::from(is_commented);
        let longer = rows.iter().filter(|row| row.cells.len() == width + 1).count();
        let mut layout = Self::default();
        // R writes no name over its row names. Unless the fit had those, a single longer line is more likely broken.
        layout.habits.has_row_names = fitted.habits().has_row_names && longer * 2 > rows.len();
        let has_extra_field = layout.habits.has_row_names || (longer > 1 && longer == rows.len());
        layout.names = vec![String::new(); width + usize::from(has_extra_field)];
        layout.name_columns(names, rows);
        layout.start_below(sample, &records[header..=header + subheadings]);
        layout.set_aside_above(&records[..header]);
        Some(layout)
    }

    /// For a fit that had no header. The lines have its columns, or all but one.
    fn in_fitted_places(sample: &[Record], fitted: &ReadSchema) -> Option<Self> {
        let fitted_width = fitted.headerless_width()?;
        let lines_of = |width| sample.iter().filter(|record| record.cells.len() == width).count();
        let width = [fitted_width - 1, fitted_width].into_iter().max_by_key(|&width| lines_of(width))?;
        let first = sample
            .iter()
            .find(|record| !record.is_comment())
            .filter(|_| lines_of(width) * 2 >= sample.len())?;
        let mut layout = Self::default();
        (layout.names, layout.first_line) = (vec![String::new(); width], first.line);
        Some(layout)
    }
}

/// The first line has only words although the fit used numbers, or it counts from zero, as pandas' default names do.
fn starts_with_names(sample: &[Record], fitted: &ReadSchema) -> bool {
    let Some(first) = sample.iter().find(|record| !record.is_blank() && !record.is_comment()) else {
        return false;
    };
    let uses_numbers = fitted.columns.values().any(|read_as| matches!(read_as, ReadAs::Number { .. }));
    let counts =
        first.cells.len() > 2 && first.filled().zip(0..).all(|(cell, place)| cell.parse() == Ok(place));
    counts
        || (uses_numbers
            && first.has_no_values()
            && first.filled().any(|cell| CellKind::of(cell) == CellKind::Word))
}

/// How many of the first `records` repeat the lines of units or further headings that the fit's table had. Their
/// columns may be in another order, and some may be new or gone.
fn count_subheadings(records: &[&Record], fitted: &ReadSchema) -> usize {
    let matches = records.iter().zip(fitted.subheadings()).take_while(|(record, known)| {
        let new: Vec<&str> = record.filled().filter(|cell| !known.contains(*cell)).collect();
        new.len() * 2 < record.filled().count()
            && new.iter().all(|cell| CellKind::of(cell) != CellKind::Value)
    });
    matches.count()
}

/// The place of the first record that has the most of the fit's column names, and how many it has. A name may also
/// stand in a further heading under it.
pub fn line_with_names<'a>(
    records: impl Iterator<Item = &'a Record<'a>>,
    fitted: &ReadSchema,
) -> Option<(usize, usize)> {
    let records: Vec<&Record> = records.collect();
    let names: HashSet<String> = fitted.columns.keys().map(|name| name.to_lowercase()).collect();
    let count = |at: usize| {
        let headings = &records[at..=at + count_subheadings(&records[at + 1..], fitted)];
        let cells = headings.iter().flat_map(|record| record.filled());
        let cells: HashSet<String> = cells.map(|cell| cell.trim_start_matches("# ").to_lowercase()).collect();
        cells.intersection(&names).count()
    };
    let (at, count) =
        (0..records.len()).map(|at| (at, count(at))).max_by_key(|&(at, count)| (count, Reverse(at)))?;
    // A cell of data can equal a name by chance, but hardly half of the names.
    (count > 0 && count * 2 >= names.len()).then_some((at, count))
}
