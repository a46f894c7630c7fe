//! Hands a clean block to polars, and checks for the faults that polars would pass over in silence.

use memchr::{memchr_iter, memmem};
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowDataType;
use polars_core::prelude::{DataType, Field, Schema};
use polars_io::csv::read::_csv_read_internal::{NullValuesCompiled, read_chunk};
use polars_io::csv::read::CsvParseOptions;

use super::split::Dialect;
use crate::table::Separator;
use crate::table::builder::ParsedColumn;
use crate::table::cell::missing;
use crate::table::cell::number::{DecimalMark, EXACT};
use crate::table::format::arrow;
use crate::table::grid::{Record, TableLayout};
use crate::table::parser::{ColumnParser, ReadAs};

/// How the first rows spell each column's cells.
pub struct SampledSpellings {
    columns: Vec<Spellings>,
}

#[derive(Clone, PartialEq)]
enum Spellings {
    /// Plain numbers and empty cells.
    Numbers,
    /// Those, and one word for a missing value.
    NumbersOr(String),
    Other,
}

pub struct PolarsReader {
    options: CsvParseOptions,
    schema: Schema,
    columns: Vec<usize>,
    missing: Option<NullValuesCompiled>,
    /// The longest name, whose presence in a block may mean a repeated header.
    name: Option<memmem::Finder<'static>>,
}

impl SampledSpellings {
    pub fn new<'a>(rows: impl Iterator<Item = &'a Record<'a>>, width: usize) -> Self {
        let mut columns = vec![Spellings::Numbers; width];
        for row in rows {
            for (column, cell) in columns.iter_mut().zip(&row.cells) {
                match column {
                    Spellings::Other => {}
                    _ if cell.is_empty() || fast_float2::parse::<f64, _>(&**cell).is_ok() => {}
                    Spellings::NumbersOr(word) if word == cell => {}
                    Spellings::Numbers if missing::in_text(cell) => {
                        *column = Spellings::NumbersOr(cell.to_string())
                    }
                    _ => *column = Spellings::Other,
                }
            }
        }
        Self { columns }
    }

    #[cfg(test)]
    pub fn without_polars(self) -> Self {
        Self { columns: vec![Spellings::Other; self.columns.len()] }
    }
}

impl PolarsReader {
    /// polars parses the columns of plain numbers, and only splits off the others. `None` if the file is known to need
    /// reading line by line.
    pub fn new(
        dialect: Dialect,
        layout: &TableLayout,
        sample: &SampledSpellings,
        parsers: &[&ColumnParser],
    ) -> Option<Self> {
        let Separator::Char(separator) = dialect.separator else { return None };
        let is_plain = |(parser, spellings): (&&ColumnParser, &Spellings)| {
            matches!(parser.read_as, ReadAs::Number { .. })
                && parser.mark == DecimalMark::Point
                && *spellings != Spellings::Other
        };
        let plain: Vec<bool> = parsers.iter().zip(&sample.columns).map(is_plain).collect();
        // Failing to parse a number is what gives a title or a repeated header away.
        if dialect.quotes != [b'"'; 2] || !plain.contains(&true) || layout.omits_empty_fields {
            return None;
        }
        let word = |column: usize| match &sample.columns[column] {
            Spellings::NumbersOr(word) if plain[column] => Some(word.as_str()),
            _ => None,
        };
        // A text column gets no such word, because its `NA` may be a region.
        let missing = (0..plain.len()).find_map(word).map(|usual| {
            let of_column = |column| word(column).unwrap_or(if plain[column] { usual } else { "" }).into();
            NullValuesCompiled::Columns((0..plain.len()).map(of_column).collect())
        });
        let field = |(at, &plain): (usize, &bool)| {
            Field::new(at.to_string().into(), if plain { DataType::Float64 } else { DataType::String })
        };
        let numbered = plain
            .iter()
            .zip(&layout.names)
            .all(|(plain, name)| !plain || name.parse::<f64>().is_ok() || name.is_empty());
        let name =
            layout.names.iter().max_by_key(|name| name.len()).filter(|name| numbered && !name.is_empty());
        Some(Self {
            options: CsvParseOptions::default().with_separator(separator as u8),
            schema: plain.iter().enumerate().map(field).collect(),
            columns: (0..parsers.len()).collect(),
            missing,
            name: name.map(|name| memmem::Finder::new(name).into_owned()),
        })
    }

    /// The columns of `lines` lines; `None` unless each is a plain row.
    pub fn parse(
        &self,
        text: &str,
        first_line: usize,
        lines: usize,
        parsers: &[&ColumnParser],
    ) -> Option<Vec<ParsedColumn>> {
        let bytes = text.as_bytes();
        if self.name.as_ref().is_some_and(|name| name.find(bytes).is_some()) {
            return None;
        }
        let quoted_separators = self.quoted_separators(bytes)?;
        let Self { options, schema, columns, missing, .. } = self;
        let frame = read_chunk(
            bytes,
            options,
            schema,
            false,
            columns,
            0,
            lines,
            missing.as_ref(),
            usize::MAX,
            bytes.len(),
            Some(0),
        );
        let frame = frame.ok().filter(|frame| frame.height() == lines)?;
        // polars refuses a long line, but pads a short one with nulls.
        if frame.columns().last()?.has_nulls()
            && memchr_iter(options.separator, bytes).count() - quoted_separators
                != lines * (columns.len() - 1)
        {
            return None;
        }
        let arrays = frame
            .into_columns()
            .into_iter()
            .map(|column| column.as_materialized_series().chunks().first().cloned());
        let arrays: Vec<_> = arrays.collect::<Option<_>>()?;
        let blank = |row| arrays.iter().all(|array| array.is_null(row));
        if arrays.iter().all(|array| array.has_nulls()) && (0..lines).any(blank) {
            return None;
        }
        let build = |(array, parser): (Box<dyn Array>, &&ColumnParser)| {
            let mut column = arrow::build(&*array, parser, first_line).ok()?;
            let summary = column.stats.summary;
            column.stats.unseen_spellings = *array.dtype() == ArrowDataType::Float64;
            let may_be_long = column.stats.unseen_spellings
                && summary.filled > 0
                && !summary.fractional
                && summary.max.max(-summary.min) >= EXACT;
            (!may_be_long).then_some(column)
        };
        let columns: Vec<ParsedColumn> = arrays.into_iter().zip(parsers).map(build).collect::<Option<_>>()?;
        // A word where a line should start with a number may be a title or a comment.
        (parsers[0].is_text() || columns[0].stats.odd == 0).then_some(columns)
    }

    /// The separators inside quotes; `None` unless all quotes wrap whole fields within one line, as polars assumes.
    fn quoted_separators(&self, bytes: &[u8]) -> Option<usize> {
        let separator = self.options.separator;
        let (mut quotes, mut count) = (memchr_iter(b'"', bytes), 0);
        while let Some(open) = quotes.next() {
            let close = quotes.next()?;
            let opens = bytes[..open].last().is_none_or(|byte| [separator, b'\n', b'"'].contains(byte));
            let closes = matches!(bytes[close + 1..], [b'\n' | b'"', ..] | [b'\r', b'\n', ..])
                || bytes[close + 1] == separator;
            let inside = &bytes[open + 1..close];
            if !opens || !closes || inside.contains(&b'\n') {
                return None;
            }
            count += inside.iter().filter(|&&byte| byte == separator).count();
        }
        Some(count)
    }
}
