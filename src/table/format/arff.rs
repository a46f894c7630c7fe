//! Weka's ARFF, with dense or sparse rows.

use std::borrow::Cow;

use super::text::{TextBlock, TextFile};
use super::{FormatReader, InferredType, OpenFile, Parsers};
use crate::error::refuse;
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::cell::Cell;
use crate::table::grid::{ChunkBuilder, TableLayout};
use crate::table::parser::ColumnParser;
use crate::table::skipped::SkipReason;
use crate::table::{Reading, limits};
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
    'header: for block in text.lines(1, 1, None)? {
        let block = block?;
        for (line, number) in text.decode(&block)?.lines().map(str::trim).zip(block.first_line..) {
            if after_keyword(line, "@data").is_some() {
                (layout.header_line, layout.first_line) = (Some(number), number + 1);
                break 'header;
            }
            let Some((name, kind)) =
                after_keyword(line, "@attribute").map(|rest| token(rest, &[' ', '\t', '{']))
            else {
                continue;
            };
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
            let first_level = levels.map(|levels| token(levels, &[',', '}']).0.into_owned());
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

/// The first name or value in `text`, and what follows it. It is in quotes, with backslash escapes, or else it runs to
/// one of the `ends`.
fn token<'a>(text: &'a str, ends: &[char]) -> (Cow<'a, str>, &'a str) {
    let text = text.trim_start();
    if let Some(quote @ ('\'' | '"')) = text.chars().next() {
        let (mut value, mut chars) = (String::new(), text[1..].chars());
        while let Some(c) = chars.next() {
            value.push(match c {
                '\\' => match chars.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    other => other.unwrap_or(c),
                },
                _ if c == quote => return (value.into(), chars.as_str().trim_start()),
                _ => c,
            });
        }
    }
    let (mut value, mut rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
    // By the specification any `%` starts a comment, but files have levels such as `10%`.
    if let Some((comment, _)) =
        value.match_indices('%').find(|&(at, _)| at == 0 || value[..at].ends_with([' ', '\t']))
    {
        (value, rest) = (&value[..comment], "");
    }
    (value.trim_end().into(), rest.trim_start())
}

/// The values of a row that lists them all, and the weight or comment that follows them.
fn dense(mut line: &str, width: usize) -> (Vec<Cell<'_>>, &str) {
    let mut cells = Vec::new();
    let ends: &[char] = if line.contains(',') { &[','] } else { &[' ', '\t'] };
    while !(line.is_empty() || line.starts_with('%') || (cells.len() >= width && line.starts_with('{'))) {
        let (value, rest) = token(line, ends);
        cells.push(Cell::Text(value));
        line = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    (cells, line)
}

impl FormatReader for Arff {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let blocks = self.text.lines(self.layout.first_line, parsers.len(), Some(task))?;
        Ok(Box::new(blocks.map(move |block| {
            let (block, parsers) = (block?, parsers.clone());
            Ok(Box::new(move || self.read(&block, &parsers)) as ReadJob)
        })))
    }
}

impl Arff {
    fn read(&self, block: &TextBlock, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let mut rows = ChunkBuilder::new(&self.layout, parsers, block.lines);
        for (line, number) in self.text.decode(block)?.lines().map(str::trim).zip(block.first_line..) {
            let row = match line.strip_prefix('{') {
                _ if line.starts_with('%') => continue,
                Some(pairs) => self.sparse(pairs),
                None => Some(dense(line, parsers.len())),
            };
            let Some((mut cells, rest)) = row else {
                rows.set_aside_broken(number, || "a sparse row names no known column".into());
                continue;
            };
            if rest.starts_with('{') {
                rows.skipped.set_aside(SkipReason::Weight, number, String::new);
            }
            rows.sort(number, &mut cells);
        }
        Ok(rows.finish())
    }

    /// The cells of `1 2.5, 7 'a b'}`, and the weight or comment that follows them.
    fn sparse<'a>(&'a self, mut pairs: &'a str) -> Option<(Vec<Cell<'a>>, &'a str)> {
        let mut cells: Vec<Cell> = self.defaults.iter().map(|value| Cell::Text(value.into())).collect();
        loop {
            pairs = pairs.trim_start_matches([',', ' ', '\t']);
            if let Some(rest) = pairs.strip_prefix('}') {
                return Some((cells, rest.trim_start_matches([',', ' ', '\t'])));
            }
            let (column, rest) = pairs.split_once([' ', '\t'])?;
            let (value, rest) = token(rest, &[',', '}']);
            *cells.get_mut(column.parse::<usize>().ok()?)? = Cell::Text(value);
            pairs = rest;
        }
    }
}
