//! Two tables as the classes: which columns moved, and which could not be compared.

use super::{Bar, Element, Listing};
use crate::diagnosis::drift::moved_columns;
use crate::diagnosis::{Diagnosis, Stage};
use crate::text::{auc, count, list};

const NAMED_COLUMNS: usize = 3;
const LISTED_COLUMNS: usize = 5;

/// The columns that moved, as a sentence.
pub(super) fn moved(diagnosis: &Diagnosis) -> Option<String> {
    let names: Vec<_> = moved_columns(diagnosis).iter().map(|column| column.name).collect();
    match names.len() {
        _ if diagnosis.pending.contains(&Stage::Findings) => None,
        0 => Some("No column moved by itself, but how they go together has changed.".into()),
        1..=NAMED_COLUMNS => Some(format!("{} moved.", list(names, NAMED_COLUMNS))),
        many => Some(format!("{} columns moved, {} most.", count(many), names[0])),
    }
}

pub(super) fn listing(diagnosis: &Diagnosis) -> Element<'_> {
    Listing::of(moved_columns(diagnosis).iter().take(LISTED_COLUMNS).map(|column| (column.name, column.auc)))
        .words("", |(name, _)| name)
        .figures("", |(_, own)| format!("AUC {} alone", auc(own)))
        .bars("", |(_, own)| Bar::Share(2.0 * own - 1.0))
        .done()
}

pub(super) fn not_compared(diagnosis: &Diagnosis) -> Option<String> {
    let table = diagnosis.fitted.table();
    let noted = table.reading.notes.iter().flat_map(|note| &note.columns);
    let unshared = noted.filter(|name| table.names().all(|kept| kept != *name));
    let unshared = unshared.map(|name| format!("{name} (in one table only)"));
    let off = diagnosis.data.excluded.iter().map(|off| format!("{} ({})", off.column, off.reason));
    let names = list(unshared.chain(off), LISTED_COLUMNS);
    (!names.is_empty()).then(|| format!("Not compared: {names}."))
}
