//! What the reading of a fit's table settled. Further rows are read the same way, whatever rows stand beside them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::cell::number::DecimalMark;
use super::grid::LineHabits;
use super::store::Store;
use super::{Column, Kind, ReadAs, Reading, ReadingNote, Separator, Table};
use crate::Result;
use crate::error::refuse;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadSchema {
    pub columns: BTreeMap<String, ReadAs>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    headerless: Option<Headerless>,
    /// `None` in a model of version 1, which did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) dialect: Option<FittedDialect>,
    /// The rows are to be classified, so each line must keep its place, whatever it looks like.
    #[serde(skip)]
    pub(super) keeps_every_line: bool,
    /// The fit's label, which a test set must have too.
    #[serde(skip)]
    pub(super) label: String,
}

/// How the fit's table was written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FittedDialect {
    /// `None` unless it was delimited text.
    pub separator: Option<Separator>,
    /// The columns that were read with a decimal comma.
    pub decimal_commas: BTreeSet<String>,
    encoding: Option<String>,
    /// The cells of each line of units or further headings under the names.
    subheadings: Vec<BTreeSet<String>>,
    #[serde(flatten)]
    habits: LineHabits,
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
        let columns: BTreeMap<String, ReadAs> =
            filled.map(|column| (column.name.clone(), column.read_as.clone())).collect();
        let reading = &table.reading;
        let dialect = FittedDialect {
            separator: reading.resolved.separator,
            decimal_commas: reading
                .decimal_commas
                .iter()
                .filter(|name| columns.contains_key(*name))
                .cloned()
                .collect(),
            subheadings: reading.subheadings.iter().map(|cells| cells.iter().cloned().collect()).collect(),
            encoding: reading.resolved.encoding.clone(),
            habits: reading.habits,
        };
        let headerless =
            (reading.resolved.header == Some(false)).then_some(Headerless { width, ends_with_label });
        Self { columns, headerless, dialect: Some(dialect), keeps_every_line: false, label: label.into() }
    }

    /// For rows that are to be classified.
    pub fn keeping_every_line(&self) -> Self {
        Self { keeps_every_line: true, ..self.clone() }
    }

    /// The decimal mark with which the fit read a column.
    pub(super) fn mark_of(&self, column: &str) -> Option<DecimalMark> {
        let is_comma = self.dialect.as_ref()?.decimal_commas.contains(column);
        Some(if is_comma { DecimalMark::Comma } else { DecimalMark::Point })
    }

    pub(super) fn separator(&self) -> Option<Separator> {
        self.dialect.as_ref()?.separator
    }

    pub(super) fn headerless_width(&self) -> Option<usize> {
        self.headerless.map(|headerless| headerless.width).filter(|&width| width > 0)
    }

    pub(super) fn habits(&self) -> LineHabits {
        self.dialect.as_ref().map(|dialect| dialect.habits).unwrap_or_default()
    }

    pub(super) fn encoding(&self) -> Option<&str> {
        self.dialect.as_ref()?.encoding.as_deref()
    }

    pub(super) fn subheadings(&self) -> &[BTreeSet<String>] {
        self.dialect.as_ref().map_or(&[], |dialect| &dialect.subheadings)
    }

    /// What a batch is when its file holds nothing at all: the fit's columns, without rows.
    pub(super) fn empty_table(&self, name: String) -> Table {
        let column = |(name, read_as): (&String, &ReadAs)| Column {
            read_as: read_as.clone(),
            ..Column::made(name, Kind::Empty)
        };
        Table {
            name,
            columns: self.columns.iter().map(column).collect(),
            reading: Reading::default(),
            chunk_rows: Vec::new(),
            spans: Vec::new(),
            parts: Vec::new(),
            store: Store::default(),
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
