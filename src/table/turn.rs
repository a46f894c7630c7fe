//! Decides which tables have a column for each sample, as laboratories save them, and turns them.

use foldhash::{HashMap, HashSet};

use super::format::TurnedTable;
use super::join::Unmatched;
use super::keys::{self, Key};
use super::reading::NAMES_LISTED;
use super::schema::{PartFile, Schema};
use super::skipped::SkipReason;
use super::{Column, Kind, ReadSchema, ReadingNote, Table, limits};
use crate::error::refuse;
use crate::text::{count, counted, list};
use crate::{Result, names};

/// The name of the column that the header becomes, unless it has a better one.
const SAMPLE_COLUMN: &str = "sample";
/// The names of numbers that describe a gene and are no sample, as in featureCounts' and cBioPortal's tables.
const ROW_DESCRIPTIONS: [&str; 8] =
    ["chr", "start", "end", "length", "genelength", "position", "geneid", "entrezgeneid"];
/// What cannot go to disk for each row that becomes a column: its statistics, and its cells in the jobs under way.
const BYTES_PER_NEW_COLUMN: u64 = 5 << 10;
/// A line is one of classes only if they recur, with this many samples each on average.
const SAMPLES_PER_CLASS: usize = 3;
/// A column with fewer distinct numbers could be a label.
const FEWEST_MEASURED_VALUES: usize = 20;

/// How one table is to be turned.
pub struct Turn {
    /// The column that names the rows, and so gives the new header.
    row_names: Option<usize>,
    /// The name of the column that the header becomes.
    key: String,
    /// The columns that become rows.
    samples: Vec<usize>,
    /// The table whose keys chose the samples.
    partner: Option<String>,
}

impl Turn {
    /// For each table, how to turn it: if its header holds another table's keys, if `row_name` is no column but
    /// names one of its rows, or, failing those, if the user has `asked` and it is the largest.
    pub fn needed(
        schemas: &[Schema],
        tables: &[Table],
        asked: bool,
        row_name: Option<&str>,
        unmatched: Unmatched,
    ) -> Result<Vec<Option<Self>>> {
        let is_column =
            |name: &str| tables.iter().any(|table| names::position(table.names(), name).is_some());
        let mut turns = Vec::new();
        for (at, (schema, table)) in schemas.iter().zip(tables).enumerate() {
            let others = tables[..at].iter().chain(&tables[at + 1..]);
            let mut turn = Self::to_match_keys(table, others, asked, unmatched)?;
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

    /// Where most columns hold numbers, those that hold none describe the rows, as a gene's symbol does.
    fn new(schema: &Schema, table: &Table) -> Self {
        let is_number = |at: &usize| table.columns[*at].kind == Kind::Number;
        let has_header = table.reading.resolved.header != Some(false);
        let row_names = Some(row_names_of(table)).filter(|at| has_header || !is_number(at));
        let mut samples: Vec<usize> = (0..table.columns.len()).filter(|&at| Some(at) != row_names).collect();
        if 2 * samples.iter().filter(|at| is_number(at)).count() > samples.len() {
            samples.retain(|&at| could_be_sample(&table.columns[at]));
        }
        let corner = &table.columns[0].name;
        let key = if is_header_of_classes(schema, corner) { corner } else { SAMPLE_COLUMN };
        Self { row_names, key: key.into(), samples, partner: None }
    }

    fn to_match_keys<'a>(
        table: &Table,
        others: impl Iterator<Item = &'a Table>,
        asked: bool,
        unmatched: Unmatched,
    ) -> Result<Option<Self>> {
        // A key and one other column could match by chance. A sample sheet has no more rows than a header has names.
        for other in others.filter(|other| table.columns.len() > 2 && other.rows() <= limits::COLUMNS) {
            let row_names = row_names_of(table);
            let names = table.names().zip(0..).filter(|&(_, at)| at != row_names);
            let header: HashSet<Key> = names.map(|(name, _)| Key::of(name)).collect();
            for (column, keys) in keys::candidates(other, &[Kind::Text, Kind::Number])? {
                // Numbered columns overlap with any counter, so numbers must show more than names do.
                let is_sure = other.columns[column].kind == Kind::Text
                    || asked
                    || (header == keys && table.rows() != other.rows());
                if is_sure && keys::overlap(&header, &keys) {
                    let is_sample = |&at: &usize| keys.contains(&Key::of(&table.columns[at].name));
                    let is_kept = |&at: &usize| {
                        is_sample(&at)
                            || (unmatched == Unmatched::Keep
                                && at != row_names
                                && could_be_sample(&table.columns[at]))
                    };
                    return Ok(Some(Self {
                        row_names: Some(row_names).filter(|at| !is_sample(at)),
                        key: other.columns[column].name.clone(),
                        samples: (0..table.columns.len()).filter(is_kept).collect(),
                        partner: Some(other.parts[0].clone()),
                    }));
                }
            }
        }
        Ok(None)
    }

    /// How to read the table again before it is turned, if words were lost among its numbers, as labels are.
    pub fn spellings(&self, table: &Table) -> Option<ReadSchema> {
        let mut spelled = Vec::new();
        for columns in [self.row_names.as_slice(), &self.samples] {
            if columns.iter().any(|&at| !table.columns[at].odd_cells.is_empty()) {
                spelled.extend(columns.iter().map(|&at| &table.columns[at].name));
            }
        }
        let mut read_schema = ReadSchema::default();
        spelled.iter().for_each(|name| read_schema.keep_as_text(name));
        (!spelled.is_empty()).then_some(read_schema)
    }

    /// The turned table, as a file that is yet to be read.
    pub fn apply(self, schema: &Schema, mut table: Table, memory: u64) -> Result<PartFile> {
        let name = table.parts[0].clone();
        if table.columns.iter().any(|column| column.kind == Kind::Vector) {
            refuse!(Table, "{name} holds vectors, which cannot be turned; save its transpose instead");
        }
        if table.rows() > limits::COLUMNS {
            let (rows, most) = (count(table.rows()), count(limits::COLUMNS));
            refuse!(Table, "{name} would have {rows} columns once turned, and the limit is {most}");
        }
        if self.samples.is_empty() {
            refuse!(Table, "{name} has only one column, so it cannot be turned");
        }
        let needed = table.rows() as u64 * BYTES_PER_NEW_COLUMN;
        limits::check_whole(&name, needed, memory, "a table with a row for each sample")?;
        let (mut names, headings) = self.headings(schema, &table);
        if let Some(column) = self.row_names {
            names.extend(table.texts(column)?);
        }
        names.resize(headings.len() + table.rows(), String::new());
        self.account(schema, &mut table);
        let file = TurnedTable { table, samples: self.samples, headings }.open(names)?;
        let input = schema.parts[0].input.clone();
        Ok(PartFile { input, file, partitions: Vec::new(), columns: Vec::new() })
    }

    /// The name of each line above the rows, and its cells in the samples.
    fn headings(&self, schema: &Schema, table: &Table) -> (Vec<String>, Vec<Vec<String>>) {
        let in_file: HashMap<&String, usize> = schema.names.iter().zip(0..).collect();
        let of_samples = |line: &Vec<String>| {
            let cell = |&at: &usize| line.get(in_file[&table.columns[at].name]).cloned().unwrap_or_default();
            self.samples.iter().map(cell).collect()
        };
        let (mut names, mut headings) = (Vec::new(), Vec::new());
        if table.reading.resolved.header != Some(false) {
            names.push(self.key.clone());
            headings.push(of_samples(&schema.parts[0].file.names));
        }
        for line in &table.reading.subheadings {
            names.push(self.row_names.and_then(|at| line.get(at)).cloned().unwrap_or_default());
            headings.push(of_samples(line));
        }
        (names, headings)
    }

    /// Rewrites the account of how the table was read for its turned form.
    fn account(&self, schema: &Schema, table: &mut Table) {
        let mut is_used = vec![false; table.columns.len()];
        self.samples.iter().chain(&self.row_names).for_each(|&at| is_used[at] = true);
        let (name, reading) = (&table.parts[0], &mut table.reading);
        let headings_set_aside = schema.parts[0].file.skipped.note(SkipReason::SecondHeader, name);
        let samples: HashSet<&String> = self.samples.iter().map(|&at| &table.columns[at].name).collect();
        reading.notes.retain_mut(|note| {
            let columns = std::mem::take(&mut note.columns);
            let still_holds = columns.is_empty() || columns.iter().any(|column| samples.contains(column));
            still_holds && Some(&*note) != headings_set_aside.as_ref()
        });
        reading.facts.retain(|(fact, _)| *fact != "decimal mark");
        let columns = counted(self.samples.len(), "column");
        reading.facts.push(("turned", format!("{columns} of {name} became the rows")));
        (reading.resolved.transpose, reading.resolved.header) = (true, Some(self.row_names.is_some()));
        (reading.subheadings, reading.broken, reading.decimal_commas, reading.index_columns) =
            Default::default();

        let left_out: Vec<usize> = (0..is_used.len()).filter(|&at| !is_used[at]).collect();
        if left_out.is_empty() {
            return;
        }
        let because = match &self.partner {
            Some(partner) => format!("had no partner in {partner}"),
            None => "seemed to describe its rows".into(),
        };
        let columns = counted(left_out.len(), "column");
        let names = list(left_out.iter().map(|&at| &table.columns[at].name), NAMES_LISTED);
        let message = format!("{columns} of {name} {because}, and could not be used: {names}.");
        reading.notes.push(ReadingNote {
            serious: left_out.iter().any(|&at| could_be_sample(&table.columns[at])),
            ..ReadingNote::remark(message, "Check that none of them is a sample.")
        });
    }
}

fn could_be_sample(column: &Column) -> bool {
    let name = column.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    column.mostly_numbers && !ROW_DESCRIPTIONS.contains(&&*name)
}

fn row_names_of(table: &Table) -> usize {
    table.index_column().unwrap_or(0)
}

/// Whether a table's classes run along a line, while its columns hold only measurements and so no label. A line of
/// units may look like one of classes, but then some column holds the label.
pub fn has_classes_in_a_line(table: &Table) -> Result<bool> {
    let samples = table.columns.get(1..).unwrap_or_default();
    let holds_classes = |cells: &[String]| {
        let classes: HashSet<&String> = cells.iter().collect();
        classes.len() > 1
            && classes.len() * SAMPLES_PER_CLASS <= cells.len()
            && !cells.contains(&String::new())
    };
    // The line stands under the header, or is the one word in each column of numbers.
    let only_word =
        |column: &Column| column.odd_cells.first().filter(|_| column.profile.missing == 1).cloned();
    let words: Option<Vec<String>> = samples.iter().map(only_word).collect();
    let subheadings = table.reading.subheadings.iter().filter_map(|line| line.get(1..));
    if !subheadings.chain(words.as_deref()).any(holds_classes) {
        return Ok(false);
    }
    for (column, at) in samples.iter().zip(1..) {
        if column.kind != Kind::Number || table.distinct(at)? < FEWEST_MEASURED_VALUES {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether exactly one row starts with `name`. A class that the user gave in place of its column would start many.
fn names_a_row(table: &Table, name: &str) -> Result<bool> {
    let column = row_names_of(table);
    if table.rows() > limits::COLUMNS || table.columns[column].kind == Kind::Vector {
        return Ok(false);
    }
    let mut starts = table.texts(column)?;
    starts.extend(table.reading.subheadings.iter().filter_map(|line| line.first().cloned()));
    // Among numbered rows, such as wavelengths, a name is an odd cell.
    starts.extend_from_slice(&table.columns[column].odd_cells);
    let name = name.trim().to_lowercase();
    Ok(starts.iter().filter(|start| start.trim().to_lowercase() == name).count() == 1)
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
