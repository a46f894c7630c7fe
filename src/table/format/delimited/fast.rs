//! Hands a clean block to polars, and checks for the faults that polars would pass over in silence.

use memchr::{memchr_iter, memmem};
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

/// What the first rows say about the file.
pub struct SampledSpellings {
    /// The columns in which polars could not read every cell as a number or a missing value.
    messy: Vec<bool>,
    missing: Vec<String>,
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
        let mut sample = Self { messy: vec![false; width], missing: Vec::new() };
        for (column, cell) in rows.flat_map(|row| row.cells.iter().enumerate()) {
            if cell.is_empty() || sample.messy[column] || fast_float2::parse::<f64, _>(&**cell).is_ok() {
                continue;
            } else if !missing::in_text(cell) {
                sample.messy[column] = true;
            } else if !sample.missing.iter().any(|known| known == cell) {
                sample.missing.push(cell.to_string());
            }
        }
        sample
    }

    #[cfg(test)]
    pub fn without_polars(self) -> Self {
        Self { messy: vec![true; self.messy.len()], ..self }
    }
}

impl PolarsReader {
    /// `None` if the file is known to need to be read line by line.
    pub fn new(
        dialect: Dialect,
        layout: &TableLayout,
        sample: &SampledSpellings,
        parsers: &[&ColumnParser],
    ) -> Option<Self> {
        let Separator::Char(separator) = dialect.separator else { return None };
        let plain = |(parser, &messy): (&&ColumnParser, &bool)| {
            parser.is_text() || (!messy && parser.mark == DecimalMark::Point)
        };
        // Failing to parse a number is what gives a title or a repeated header away.
        let has_numbers = parsers.iter().any(|parser| !parser.is_text());
        if dialect.quotes != [b'"'; 2] || !has_numbers || !parsers.iter().zip(&sample.messy).all(plain) {
            return None;
        }
        let keeps_na = parsers.iter().any(|parser| parser.read_as == ReadAs::Text { keeps_na: true });
        let missing: Vec<_> =
            sample.missing.iter().filter(|_| !keeps_na).map(|spelling| spelling.as_str().into()).collect();
        let field = |(at, parser): (usize, &&ColumnParser)| {
            Field::new(
                at.to_string().into(),
                if parser.is_text() { DataType::String } else { DataType::Float64 },
            )
        };
        let numbered = parsers
            .iter()
            .zip(&layout.names)
            .all(|(parser, name)| parser.is_text() || name.parse::<f64>().is_ok() || name.is_empty());
        let name =
            layout.names.iter().max_by_key(|name| name.len()).filter(|name| numbered && !name.is_empty());
        Some(Self {
            options: CsvParseOptions::default().with_separator(separator as u8),
            schema: parsers.iter().enumerate().map(field).collect(),
            columns: (0..parsers.len()).collect(),
            missing: (!missing.is_empty()).then_some(NullValuesCompiled::AllColumns(missing)),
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
        let build = |(array, parser): (Box<_>, &&ColumnParser)| {
            let mut built = arrow::build(&*array, parser, first_line).ok()?;
            built.stats.unseen_spellings = !parser.is_text();
            let summary = built.stats.summary;
            let may_be_long = !parser.is_text()
                && summary.filled > 0
                && !summary.fractional
                && summary.max.max(-summary.min) >= EXACT;
            (!may_be_long).then_some(built)
        };
        arrays.into_iter().zip(parsers).map(build).collect()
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
