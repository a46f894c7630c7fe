//! What the reading of a fit's table settled. Further rows are read the same way, whatever rows stand beside them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Kind, ReadAs, ReadingNote, Table};
use crate::Result;
use crate::error::refuse;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadSchema {
    pub columns: BTreeMap<String, ReadAs>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    headerless: Option<Headerless>,
}

/// A table whose columns are known by their places alone.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Headerless {
    width: usize,
    ends_with_label: bool,
}

impl ReadSchema {
    pub fn of(table: &Table, columns: impl Iterator<Item = usize>, label: &str) -> Self {
        let filled = columns.map(|at| &table.columns[at]).filter(|column| column.kind != Kind::Empty);
        let (width, ends_with_label) = (table.columns.len(), table.names().last() == Some(label));
        Self {
            columns: filled.map(|column| (column.name.clone(), column.read_as.clone())).collect(),
            headerless: (table.reading.resolved.header == Some(false))
                .then_some(Headerless { width, ends_with_label }),
        }
    }

    /// Keeps a column's cells as they are written, unless the fit read it some other way.
    pub fn keep_as_text(&mut self, name: &str) {
        self.columns.entry(name.into()).or_insert(ReadAs::Text { keeps_na: true });
    }

    /// Refuses a table in which `c2` may be another column. Its lines have `fields` fields, of which the last may be empty.
    pub(super) fn check_places(&self, table: &mut Table, fields: usize) -> Result<()> {
        let (name, found) = (&table.name, table.columns.len());
        let Some(Headerless { width, ends_with_label }) = self.headerless else { return Ok(()) };
        if table.reading.resolved.header != Some(false) || [found, fields].contains(&width) {
            return Ok(());
        }
        let advice = format!("the same columns, or a header that names them from c1 to c{width}");
        if !(ends_with_label && found + 1 == width) {
            refuse!(
                Table,
                "{name} has {found} columns and no header, and the fit's table had {width}, so they cannot be matched by place; give it {advice}"
            );
        }
        table.reading.notes.push(ReadingNote {
            serious: true,
            columns: Vec::new(),
            message: format!("{name} is one column short, which was taken to be the label, c{width}."),
            advice: format!("If it is another, give it {advice}.").into(),
        });
        Ok(())
    }
}
