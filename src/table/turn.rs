//! Turns a table that has a column for each sample, as laboratories save them, so that it has a row for each.
//!
//! The cells are written out as text the other way round, and that text is read like any other. So a row of labels
//! becomes a column of text, and each gene a column of numbers.

use std::io::Seek;

use foldhash::HashSet;

use super::format;
use super::input::Input;
use super::join::{key_candidates, overlap};
use super::reading::NAMES_LISTED;
use super::schema::{PartFile, Schema};
use super::temporary::{disk_error, temporary_file};
use super::{Kind, ReadAs, ReadOptions, ReadSchema, ReadingNote, Separator, Table, limits};
use crate::error::refuse;
use crate::text::{counted, list};
use crate::{Result, Task, names};

/// The name of the column that the header becomes, unless it has a better one.
const SAMPLE_COLUMN: &str = "sample";

/// How one table is to be turned.
pub struct Turn {
    /// The first column names the rows, and so gives the new header.
    has_row_names: bool,
    /// The name of the column that the header becomes.
    key: String,
    /// The columns that become rows.
    samples: Vec<usize>,
    /// Why any others do not.
    left_out_because: String,
}

impl Turn {
    /// For each table, how to turn it: if its header holds another table's keys, if `row_name` is no column but
    /// names one of its rows, or, failing those, if the user has `asked` and it is the largest.
    pub fn needed(
        schemas: &[Schema],
        tables: &[Table],
        asked: bool,
        row_name: Option<&str>,
    ) -> Result<Vec<Option<Self>>> {
        let is_column =
            |name: &str| tables.iter().any(|table| names::position(table.names(), name).is_some());
        let mut turns = Vec::new();
        for (at, (schema, table)) in schemas.iter().zip(tables).enumerate() {
            let others = tables[..at].iter().chain(&tables[at + 1..]);
            let mut turn = Self::to_match_keys(table, others, asked)?;
            if let (None, Some(name)) = (&turn, row_name)
                && (is_header_of_classes(schema, name) || (!is_column(name) && names_a_row(table, name)?))
            {
                turn = Some(Self::new(schema, table));
            }
            turns.push(turn);
        }
        if asked && turns.iter().all(Option::is_none) {
            let largest = (0..tables.len()).max_by_key(|&at| tables[at].size()).unwrap_or(0);
            turns[largest] = Some(Self::new(&schemas[largest], &tables[largest]));
        }
        Ok(turns)
    }

    /// Where most columns hold numbers, those that hold text describe the rows, as a gene's symbol does.
    fn new(schema: &Schema, table: &Table) -> Self {
        let is_number = |at: &usize| table.columns[*at].kind == Kind::Number;
        let has_row_names = table.reading.resolved.header != Some(false) || !is_number(&0);
        let mut samples: Vec<usize> = (usize::from(has_row_names)..table.columns.len()).collect();
        if 2 * samples.iter().filter(|at| is_number(at)).count() > samples.len() {
            samples.retain(is_number);
        }
        let corner = &table.columns[0].name;
        let key = if is_header_of_classes(schema, corner) { corner } else { SAMPLE_COLUMN };
        Self { has_row_names, key: key.into(), samples, left_out_because: "hold no numbers".into() }
    }

    /// Numbered columns match any counter, so numbers are taken for keys only if the user has `asked` for a turn.
    fn to_match_keys<'a>(
        table: &Table,
        others: impl Iterator<Item = &'a Table>,
        asked: bool,
    ) -> Result<Option<Self>> {
        let kinds: &[Kind] = if asked { &[Kind::Text, Kind::Number] } else { &[Kind::Text] };
        for other in others.filter(|_| table.columns.len() > 2) {
            let header: HashSet<String> = table.names().skip(1).map(String::from).collect();
            if let Some((column, keys)) =
                key_candidates(other, kinds)?.into_iter().find(|(_, keys)| overlap(&header, keys))
            {
                return Ok(Some(Self {
                    has_row_names: !keys.contains(&table.columns[0].name),
                    key: other.columns[column].name.clone(),
                    samples: table
                        .names()
                        .zip(0..)
                        .filter(|(name, _)| keys.contains(*name))
                        .map(|(_, at)| at)
                        .collect(),
                    left_out_because: format!("have no partner in {}", other.parts[0]),
                }));
            }
        }
        Ok(None)
    }

    /// Has every cell read as it is spelled.
    pub fn as_text(schema: &Schema) -> ReadSchema {
        let mut read_schema = ReadSchema::default();
        read_schema
            .columns
            .extend(schema.names.iter().map(|name| (name.clone(), ReadAs::Text { keeps_na: true })));
        read_schema
    }

    /// The turned file, from the table as [`Turn::as_text`] reads it.
    pub fn apply(&self, schema: &Schema, table: &Table, memory: u64, task: &Task) -> Result<PartFile> {
        let name = &table.parts[0];
        if schema.parts[0].file.inferred.iter().any(|inferred| inferred.parser.vector_width().is_some()) {
            refuse!(Table, "{name} holds vectors, which cannot be turned; save its transpose instead");
        }
        limits::check_columns(&format!("{name}, once turned,"), table.rows())?;
        let input = self.write(schema, table, task)?;
        let has_header = self.has_row_names;
        let options = ReadOptions {
            separator: Some(Separator::Char(',')),
            header: Some(has_header),
            skip_rows: Some(0),
            encoding: Some("utf-8".into()),
            ..ReadOptions::default()
        };
        let Some(mut file) = format::open(&input, &options, None, memory, task)? else {
            refuse!(Table, "{name} is empty")
        };

        // The account is that of the file which the user has, not of our copy.
        file.reading = table.reading.clone();
        let reading = &mut file.reading;
        reading.facts.retain(|(fact, _)| *fact != "decimal mark");
        reading
            .facts
            .push(("turned", format!("{} of {name} became the rows", counted(self.samples.len(), "column"))));
        (reading.resolved.transpose, reading.resolved.header) = (true, Some(has_header));
        (reading.subheadings, reading.broken) = Default::default();
        let is_sample: HashSet<usize> = self.samples.iter().copied().collect();
        let others =
            (usize::from(self.has_row_names)..table.columns.len()).filter(|at| !is_sample.contains(at));
        let others: Vec<&String> = others.map(|at| &table.columns[at].name).collect();
        if !others.is_empty() {
            let (because, columns) = (&self.left_out_because, counted(others.len(), "column"));
            let message = format!(
                "Columns of {name} that {because} were left out: {} ({columns}).",
                list(others, NAMES_LISTED)
            );
            reading.notes.push(ReadingNote::remark(message, "Check that none of them is a sample."));
        }
        Ok(PartFile { input, file, partitions: Vec::new(), columns: Vec::new() })
    }

    fn write(&self, schema: &Schema, table: &Table, task: &Task) -> Result<Input> {
        let failed = |error: csv::Error| disk_error(error.into());
        let mut out = csv::Writer::from_writer(temporary_file().map_err(disk_error)?);
        let written = &schema.parts[0].file.names;
        let has_header = table.reading.resolved.header != Some(false);
        let in_file: foldhash::HashMap<&String, usize> = schema.names.iter().zip(0..).collect();
        for column in self.has_row_names.then_some(0).iter().chain(&self.samples).copied() {
            task.check()?;
            let (name, is_names) = (&table.columns[column].name, self.has_row_names && column == 0);
            let place = in_file[name];
            if has_header {
                out.write_field(if is_names { &self.key } else { written.get(place).unwrap_or(name) })
                    .map_err(failed)?;
            }
            for line in &table.reading.subheadings {
                out.write_field(line.get(place).map_or("", String::as_str)).map_err(failed)?;
            }
            out.write_record(table.texts(column)?).map_err(failed)?;
        }
        let mut file = out.into_inner().map_err(|error| disk_error(error.into_error()))?;
        let size = file.stream_position().map_err(disk_error)?;
        Input::temporary(table.parts[0].clone(), file, size)
    }
}

/// Whether exactly one row starts with `name`. A class that the user gave in place of its column would start many.
fn names_a_row(table: &Table, name: &str) -> Result<bool> {
    let mut starts = if table.columns[0].kind == Kind::Text { table.texts(0)? } else { Vec::new() };
    starts.extend(table.reading.subheadings.iter().filter_map(|line| line.first().cloned()));
    let name = name.trim().to_lowercase();
    Ok(starts.iter().filter(|start| start.to_lowercase() == name).count() == 1)
}

/// Whether the header is itself the row called `name`, as in `class,tumour,tumour,normal`: its names mostly repeat.
fn is_header_of_classes(schema: &Schema, name: &str) -> bool {
    let Some((corner, others)) = schema.parts[0].file.names.split_first() else { return false };
    let is_filled = || others.iter().all(|name| !name.is_empty());
    corner.eq_ignore_ascii_case(name)
        && !others.is_empty()
        && is_filled()
        && 2 * others.iter().collect::<HashSet<_>>().len() <= others.len()
}
