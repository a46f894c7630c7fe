//! Sources to one table. Files with the same columns are stacked, tables with samples in columns are turned, and
//! what is still apart is then joined.

use std::path::Path;

use super::join::{Join, Unmatched};
use super::load::load;
use super::schema::{Schema, name_arrays_as_fitted, open_files, table_name};
use super::turn::{Turn, has_classes_in_a_line};
use super::{ReadAs, ReadOptions, ReadSchema, Source, Table, keys};
use crate::error::refuse;
use crate::message::message;
use crate::setting::Setting;
use crate::{Error, Result, Task, names};

struct TableReader<'a> {
    sources: &'a [Source],
    options: &'a ReadOptions,
    /// The fit's schema, if the sources are a test set or rows to classify.
    new_rows: Option<&'a ReadSchema>,
    memory: u64,
    task: &'a Task,
}

/// Reads one table from the sources. Past `memory` bytes, chunks spill to disk.
#[cfg(test)]
pub fn read(sources: &[Source], options: &ReadOptions, memory: u64, task: &Task) -> Result<Table> {
    read_for_label(sources, options, None, memory, task, |_| Vec::new())
}

/// Reads one table from the sources, and then again if `codes` finds columns whose spellings must be kept. The table
/// is turned if `label` names one of its rows.
pub fn read_for_label(
    sources: &[Source],
    options: &ReadOptions,
    label: Option<&str>,
    memory: u64,
    task: &Task,
    codes: impl FnOnce(&Table) -> Vec<usize>,
) -> Result<Table> {
    let reader = TableReader { sources, options, new_rows: None, memory, task };
    let mut read_schema = ReadSchema::default();
    let (mut schemas, mut table) = reader.read(&read_schema, label)?;
    // The label may be a condition, so any column's name within it counts.
    let has_label = label.is_some_and(|label| table.names().any(|name| label.contains(name)));
    if !has_label && !table.reading.resolved.transpose && has_classes_in_a_line(&table)? {
        drop(table);
        let options = &ReadOptions { transpose: true, ..options.clone() };
        (schemas, table) = TableReader { options, ..reader }.read(&read_schema, label)?;
    }
    if let (Some(why), [only]) = (&table.reading.left_out, &table.columns[..]) {
        refuse!(Table, "{} has no column that can be read but '{}'. {why}", table.name, only.name);
    }
    if options.on.is_some() && schemas.len() == 1 {
        refuse!(
            Usage,
            [Setting::On, " joins files with different columns, and there is no such second file"]
        );
    }
    for name in options.na.iter().filter_map(|rule| rule.column.as_ref()) {
        table.column(name)?;
    }
    read_schema
        .columns
        .extend(codes(&table).iter().map(|&at| (table.columns[at].name.clone(), ReadAs::Codes)));
    if read_schema.columns.is_empty() {
        return Ok(table);
    }
    drop(table);
    reader.join(reader.load_each(&schemas, &read_schema)?)
}

/// Reads a test set or new rows. The `na` rules and the schema may name columns that it lacks.
pub fn read_further(
    sources: &[Source],
    options: &ReadOptions,
    read_schema: &ReadSchema,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    let reader = TableReader { sources, options, new_rows: Some(read_schema), memory, task };
    let (schemas, mut table) = reader.read(read_schema, first_number(read_schema))?;
    if let [only] = &schemas[..] {
        read_schema.check_places(&mut table, only.names.len())?;
    }
    Ok(table)
}

/// Reads two tables as one: the columns that they share, the `old` rows first, and a last column with the name of
/// each row's table. The new cells are read as the old ones were, so that a change of spelling is no change of kind.
pub fn read_pair(
    old: &[Source],
    new: &Path,
    options: &ReadOptions,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    let reader = TableReader { sources: old, options, new_rows: None, memory: memory / 2, task };
    let (_, old) = reader.read(&ReadSchema::default(), None)?;
    let read_schema = ReadSchema::of(&old, 0..old.columns.len(), "");
    let sources = &[Source::Path(new.into())];
    let (_, new) = TableReader { sources, ..reader }.read(&read_schema, first_number(&read_schema))?;
    old.stacked(&new)
}

/// A column that further rows must have, and that would name a row if their samples were in columns.
fn first_number(fitted: &ReadSchema) -> Option<&str> {
    let mut columns = fitted.columns.iter();
    columns.find(|(_, read_as)| matches!(read_as, ReadAs::Number { .. })).map(|(name, _)| name.as_str())
}

impl TableReader<'_> {
    /// `row_name` is a name that the table must have as a column. It is turned if that names one of its rows.
    fn read(&self, read_schema: &ReadSchema, row_name: Option<&str>) -> Result<(Vec<Schema>, Table)> {
        let Self { sources, options, new_rows, memory, task } = *self;
        let mut notes = Vec::new();
        let mut parts = open_files(sources, options, new_rows, &mut notes, memory, task)?;
        name_arrays_as_fitted(&mut parts, read_schema);
        let mut schemas = Schema::group(parts);
        let Some(first) = schemas.first_mut() else {
            if read_schema.keeps_every_line {
                return Ok((schemas, read_schema.empty_table(table_name(sources))));
            }
            refuse!(Table, "{} is empty", table_name(sources))
        };
        first.notes.clone_from(&notes);
        let mut tables = self.load_each(&schemas, read_schema)?;
        let turns = Turn::needed(&schemas, &tables, options.transpose, row_name, self.unmatched())?;
        if turns.iter().any(Option::is_some) {
            let mut parts = Vec::new();
            for ((schema, mut table), turn) in schemas.into_iter().zip(tables).zip(turns) {
                let Some(turn) = turn else {
                    parts.extend(schema.parts);
                    continue;
                };
                if let Some(spellings) = turn.spellings(&table) {
                    drop(table);
                    table = self.load_one(&schema, &spellings, memory)?;
                }
                table.reading.notes.retain(|note| !notes.contains(note));
                parts.push(turn.apply(&schema, table, memory)?);
            }
            schemas = Schema::group(parts);
            schemas[0].notes = notes;
            tables = self.load_each(&schemas, read_schema)?;
        }
        Ok((schemas, self.join(tables)?))
    }

    /// The table with the largest files gets three quarters of the memory, and any others share the rest.
    fn load_each(&self, schemas: &[Schema], read_schema: &ReadSchema) -> Result<Vec<Table>> {
        let size = |at: &usize| schemas[*at].parts.iter().map(|part| part.input.size).sum::<u64>();
        let largest = (0..schemas.len()).max_by_key(size);
        // A turned table is read from another that is still in memory.
        let is_turned = schemas.iter().any(|schema| schema.parts[0].file.reading.resolved.transpose);
        let memory = if is_turned { self.memory / 2 } else { self.memory };
        let share = |at: usize| match schemas.len() as u64 - 1 {
            0 => memory,
            _ if Some(at) == largest => memory / 4 * 3,
            others => memory / 4 / others,
        };
        let load = |read_schema: &ReadSchema| -> Result<Vec<Table>> {
            schemas
                .iter()
                .enumerate()
                .map(|(at, schema)| self.load_one(schema, read_schema, share(at)))
                .collect()
        };
        let tables = load(read_schema)?;
        let misread_keys = keys::misread(&tables, self.options.on.as_deref());
        if misread_keys.is_empty() {
            return Ok(tables);
        }
        drop(tables);
        let mut read_schema = read_schema.clone();
        misread_keys.iter().for_each(|name| read_schema.keep_as_text(name));
        load(&read_schema)
    }

    fn load_one(&self, schema: &Schema, read_schema: &ReadSchema, memory: u64) -> Result<Table> {
        let has = |name: &String| names::position(schema.names.iter().map(String::as_str), name).is_some();
        let mut options = self.options.clone();
        options.na.retain(|rule| rule.column.as_ref().is_none_or(has));
        let mut table = load(self.sources, schema, &options, read_schema, memory, self.task)?;
        let index = schema.parts[0].file.index.iter();
        table.reading.index_columns = index.map(|&column| schema.names[column].clone()).collect();
        table.reading.resolved.na.clone_from(&self.options.na);
        Ok(table)
    }

    fn unmatched(&self) -> Unmatched {
        if self.new_rows.is_some() { Unmatched::Keep } else { Unmatched::Drop }
    }

    fn join(&self, tables: Vec<Table>) -> Result<Table> {
        let is_archive =
            tables.iter().all(|table| table.reading.facts.iter().any(|(fact, _)| *fact == "archive"));
        let joined =
            Join { on: self.options.on.as_deref(), unmatched: self.unmatched(), memory: self.memory }
                .all(tables);
        joined.map_err(|error| match error {
            Error::Table(why) if is_archive => Error::Table(
                why.then(message!["; to read one file of an archive, name it with ", Setting::Sheet]),
            ),
            other => other,
        })
    }
}
