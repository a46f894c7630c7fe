//! Weka's ARFF, with dense or sparse rows.

use super::delimited::split::{Dialect, Records};
use super::text::{TextBlock, TextFile};
use super::{FormatReader, InferredType, OpenFile, Parsers};
use crate::error::refuse;
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::cell::{self, Cell};
use crate::table::grid::{ChunkBuilder, TableLayout};
use crate::table::parser::ColumnParser;
use crate::table::{Reading, Separator, limits};
use crate::{Result, Task};

struct Arff {
    text: TextFile,
    layout: TableLayout,
    /// What a sparse row means by leaving a column out.
    defaults: Vec<String>,
}

pub fn recognises(head: &str) -> bool {
    let mut lines = head.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'));
    lines.next().is_some_and(|line| after_keyword(line, "@relation").is_some())
}

pub fn open(text: TextFile) -> Result<OpenFile> {
    let file = &text.input.name;
    let (mut layout, mut inferred, mut defaults) = (TableLayout::default(), Vec::new(), Vec::new());
    'header: for piece in text.lines(1, 1, None)? {
        let piece = piece?;
        for (line, number) in text.decode(&piece)?.lines().map(str::trim).zip(piece.first_line..) {
            if after_keyword(line, "@data").is_some() {
                (layout.header_line, layout.first_line) = (Some(number), number + 1);
                break 'header;
            }
            let Some((name, kind)) = after_keyword(line, "@attribute").map(split_name) else { continue };
            if after_keyword(kind, "relational").is_some() {
                refuse!(
                    Table,
                    "{file}, line {number}: '{name}' holds a table in each cell, which is not supported"
                );
            }
            let levels = kind.strip_prefix('{').map(|levels| levels.trim_end_matches('}'));
            let nominal = levels.is_some() || after_keyword(kind, "string").is_some();
            let parser = if nominal {
                ColumnParser::declared_text()
            } else if after_keyword(kind, "date").is_some() {
                ColumnParser::text()
            } else {
                ColumnParser::default()
            };
            let first_level = levels
                .and_then(|levels| Some(fields(&format!("{levels}\n"), ',').first()?.text().into_owned()));
            defaults.push(first_level.unwrap_or_else(|| "0".into()));
            inferred.push(InferredType { parser, ..InferredType::default() });
            layout.names.push(name.into());
            limits::check_columns(file, inferred.len())?;
        }
    }
    if layout.header_line.is_none() || inferred.is_empty() {
        refuse!(Table, "{file} starts like an ARFF file, but lacks its @attribute or @data lines");
    }
    let mut reading = Reading::default();
    text.describe(&mut reading);
    let opened =
        OpenFile::new("ARFF", layout.names.clone(), inferred, reading, Arff { text, layout, defaults });
    Ok(OpenFile { likely_cause: "the @attribute lines do not match the data".into(), ..opened })
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim_start())
}

/// A name, perhaps in quotes, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    let (name, rest) =
        quoted.unwrap_or_else(|| text.split_at(text.find([' ', '\t', '{']).unwrap_or(text.len())));
    (name, rest.trim())
}

fn fields(line: &str, separator: char) -> Vec<Cell<'_>> {
    let separator = if separator == ' ' { Separator::Blanks } else { Separator::Char(separator) };
    let mut cells = Vec::new();
    Records::new(line, 0, Dialect { quotes: *b"\"'", ..Dialect::new(separator) }).next(&mut cells);
    cells
}

impl FormatReader for Arff {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let pieces = self.text.lines(self.layout.first_line, parsers.len(), Some(task))?;
        Ok(Box::new(pieces.map(move |piece| {
            let (piece, parsers) = (piece?, parsers.clone());
            Ok(Box::new(move || self.read(&piece, &parsers)) as ReadJob)
        })))
    }
}

impl Arff {
    fn read(&self, piece: &TextBlock, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let mut rows = ChunkBuilder::new(&self.layout, parsers, piece.lines);
        for (line, number) in self.text.decode(piece)?.split_inclusive('\n').zip(piece.first_line..) {
            if let Some(pairs) = line.trim().strip_prefix('{') {
                match self.sparse(pairs) {
                    Some(cells) => rows.push(number, cells.into_iter()),
                    None => rows.set_aside_broken(number, || "a sparse row names no known column".into()),
                }
            } else if !line.trim_start().starts_with('%') {
                let mut cells = fields(line, if line.contains(',') { ',' } else { ' ' });
                // A row may end with its weight in braces, or with a comment.
                cells.pop_if(|last| last.text().starts_with('{') && last.text().ends_with('}'));
                if let Some(Cell::Text(last)) = cells.last_mut()
                    && let Some((value, _)) = last.split_once(" %").filter(|_| !line.contains(['\'', '"']))
                {
                    *last = value.to_string().into();
                }
                rows.sort(number, &mut cells);
            }
        }
        Ok(rows.finish())
    }

    /// From `1 2.5, 7 'a b'}`.
    fn sparse<'a>(&'a self, mut pairs: &'a str) -> Option<Vec<Cell<'a>>> {
        let mut cells: Vec<Cell> = self.defaults.iter().map(|value| Cell::Text(value.into())).collect();
        while !pairs.trim_start().starts_with('}') {
            let (column, rest) = pairs.trim_start().split_once([' ', '\t'])?;
            let rest = rest.trim_start();
            let (value, rest) = if rest.starts_with(['\'', '"']) {
                split_name(rest)
            } else {
                rest.split_at(rest.find([',', '}'])?)
            };
            *cells.get_mut(column.parse::<usize>().ok()?)? = Cell::Text(cell::trim(value).into());
            pairs = rest.trim_start_matches(',');
        }
        Some(cells)
    }
}
