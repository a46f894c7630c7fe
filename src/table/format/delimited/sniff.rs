//! Chooses the separator that makes the most even table of the first lines.

use super::aligned::Aligned;
use super::split::{Dialect, Records, USUAL_SEPARATORS};
use crate::table::grid::{CellKind, Record, is_comment, line_with_names, usual_width};
use crate::table::{ReadSchema, Separator};

/// A dialect is scored on at most this many lines and, once it has seen a few lines, this many bytes.
const LINES: usize = 120;
const BYTES: usize = 1 << 19;
const FEWEST_LINES: usize = 3;
/// Looking for numbers is the slow part, so only the first lines have many of their cells looked at.
const CLOSELY_READ_LINES: usize = 40;
const CLOSELY_READ_CELLS: usize = 16;
/// The lines from which the places of aligned columns are found.
const ALIGNED_LINES: usize = 1000;
/// The bytes that the sniffing library is shown.
const LIBRARY_BYTES: usize = 1 << 14;
/// Blanks between words make a table with no numbers only if this share of its lines agree.
const EVEN_WORDS: f64 = 0.9;
/// If splitting at blanks is less even than this, some values may hold blanks.
const EVEN_BLANKS: f64 = 0.98;
/// If no usual separator is this even, rarer ones are tried.
const EVEN_USUAL: f64 = 0.5;
/// A separator that is less even than this only occurs in the text of a single column.
const EVEN_AT_ALL: f64 = 0.15;
/// Among separators that are about as even, the one that yields numbers wins.
const VALUES_WEIGHT: f64 = 0.3;
/// Blanks stand inside values too, so they must do this much better than another separator.
const BLANKS_HANDICAP: f64 = 0.2;

/// How well a dialect suits the sample.
struct DialectScore {
    dialect: Dialect,
    width: usize,
    /// The share of lines that have that width.
    evenness: f64,
    /// The share of cells that are numbers or dates.
    values: f64,
}

pub fn dialect(head: &str, chosen: Option<Separator>) -> Dialect {
    let score = |separator| score_with_quotes(head, separator);
    if let Some(separator) = chosen {
        return score(separator).map_or(Dialect::new(separator), |score| score.dialect);
    }
    let present =
        USUAL_SEPARATORS.into_iter().filter(|&separator| head.contains(separator)).map(Separator::Char);
    let mut scores: Vec<DialectScore> =
        present.chain(head.contains([' ', '\t']).then_some(Separator::Blanks)).filter_map(score).collect();

    scores.retain(|score| {
        score.dialect.separator != Separator::Blanks || score.values > 0.0 || score.evenness > EVEN_WORDS
    });
    if scores.iter().all(|score| score.evenness < EVEN_USUAL) {
        scores.extend(unusual_separator(head).and_then(score));
    }
    // A sign that parts every line alike beats one that the header lacks, however many numbers that yields.
    let is_sign = |score: &DialectScore| score.dialect.separator != Separator::Blanks;
    if scores.iter().any(|score| is_sign(score) && score.evenness == 1.0) {
        scores.retain(|score| !is_sign(score) || score.evenness == 1.0);
    }
    let tab = scores.iter().find(|score| score.dialect.separator == Separator::Char('\t'));
    let merit = |score: &DialectScore| {
        let mends_tabs = tab.is_some_and(|tab| tab.width == score.width && tab.evenness < score.evenness);
        let handicap =
            if score.dialect.separator == Separator::Blanks && !mends_tabs { BLANKS_HANDICAP } else { 0.0 };
        score.evenness + VALUES_WEIGHT * score.values - handicap
    };
    let best = scores
        .iter()
        .rev()
        .filter(|score| score.evenness > EVEN_AT_ALL)
        .max_by(|a, b| merit(a).total_cmp(&merit(b)));
    best.map_or(Dialect::new(Separator::Char(',')), |score| score.dialect)
}

/// The separator that splits some line into the most of the fit's column names. On a tie the fit's own wins. It also
/// serves if there are no names and the first line has it.
pub fn separator_of_new_rows(head: &str, fitted: &ReadSchema) -> Option<Separator> {
    let own = fitted.separator();
    let names_found = |separator| {
        let (mut records, mut cells, mut lines) =
            (Records::new(head, 1, Dialect::new(separator)), Vec::new(), Vec::new());
        while lines.len() < CLOSELY_READ_LINES
            && records.at < BYTES
            && let Some(line) = records.next(&mut cells)
        {
            lines.push(Record::new(line, &cells));
        }
        let (_, names) = line_with_names(lines.iter(), fitted)?;
        Some((names, separator))
    };
    let candidates = own.into_iter().chain(USUAL_SEPARATORS.map(Separator::Char)).chain([Separator::Blanks]);
    let best = candidates.filter_map(names_found).rev().max_by_key(|&(names, _)| names);
    let in_first_line = |own: &Separator| matches!(own, Separator::Char(own) if head.lines().next().is_some_and(|line| line.contains(*own)));
    best.map(|(_, separator)| separator)
        .or(own.filter(|own| fitted.headerless_width().is_some() && in_first_line(own)))
}

/// The sniffing library knows rarer separators, but takes longer than reading a small table does.
fn unusual_separator(head: &str) -> Option<Separator> {
    let sample = &head.as_bytes()[..head.floor_char_boundary(LIBRARY_BYTES)];
    let separator = csv_nose::Sniffer::new().sniff_bytes(sample).ok()?.dialect.delimiter;
    (separator.is_ascii() && !b" /".contains(&separator)).then_some(Separator::Char(separator.into()))
}

fn score_with_quotes(head: &str, separator: Separator) -> Option<DialectScore> {
    let double = score(head, Dialect::new(separator))?;
    if separator == Separator::Blanks && double.evenness < EVEN_BLANKS {
        let lines = head.lines().filter(|line| !is_comment(line) && !line.trim().is_empty());
        let aligned = Aligned::of(lines.take(ALIGNED_LINES));
        let padded = aligned.and_then(|_| score(head, Dialect { aligned, ..double.dialect }));
        if padded.as_ref().is_some_and(|padded| padded.evenness > double.evenness) {
            return padded;
        }
    }
    let may_gain = double.evenness < 1.0 && head.contains('\'');
    let single = may_gain.then(|| score(head, Dialect { quotes: *b"\"'", ..double.dialect })).flatten();
    Some(single.filter(|single| single.evenness > double.evenness).unwrap_or(double))
}

fn score(head: &str, dialect: Dialect) -> Option<DialectScore> {
    let comments: usize = head.split_inclusive('\n').take_while(|line| is_comment(line)).map(str::len).sum();
    let text = if comments < head.len() { &head[comments..] } else { head };
    let (mut records, mut cells) = (Records::new(text, 1, dialect), Vec::new());
    let (mut widths, mut seen, mut values) = (Vec::new(), 0, 0);
    while widths.len() < LINES
        && (records.at < BYTES || widths.len() < FEWEST_LINES)
        && records.next(&mut cells).is_some()
    {
        let start = Record::new(
            0,
            &cells[..cells.len().min(if widths.len() < CLOSELY_READ_LINES { CLOSELY_READ_CELLS } else { 2 })],
        );
        if !start.is_blank() || cells.iter().skip(2).any(|cell| !cell.is_empty()) {
            widths.push(cells.len());
            seen += start.cells.len();
            values += start.filled().filter(|cell| CellKind::of(cell) == CellKind::Value).count();
        }
    }
    let (width, count) = usual_width(widths.iter().copied())?;
    Some(DialectScore {
        dialect,
        width,
        evenness: count as f64 / widths.len() as f64,
        values: values as f64 / seen as f64,
    })
}
