//! Chooses the separator that makes the most even table of the first lines.

use super::aligned::Aligned;
use super::split::{Dialect, Records};
use crate::table::Separator;
use crate::table::grid::{CellKind, Record, is_comment, usual_width};

/// On a tie the earlier wins, since a comma is the likeliest to stand inside a value.
const USUAL: [char; 4] = ['\t', ';', '|', ','];
const LINES: usize = 40;
/// Enough lines of a wide table.
const BYTES: usize = 1 << 19;

/// How well a dialect suits the sample.
struct Fit {
    dialect: Dialect,
    width: usize,
    /// The share of lines that have that width.
    evenness: f64,
    /// The share of cells that are numbers or dates.
    values: f64,
}

pub fn dialect(head: &str, chosen: Option<Separator>) -> Dialect {
    let fit = |separator| fit_with_quotes(head, separator);
    if let Some(separator) = chosen {
        return fit(separator).map_or(Dialect::new(separator), |fit| fit.dialect);
    }
    let present = USUAL.into_iter().filter(|&separator| head.contains(separator)).map(Separator::Char);
    let mut fits: Vec<Fit> =
        present.chain(head.contains([' ', '\t']).then_some(Separator::Blanks)).filter_map(fit).collect();
    // Blanks between words alone make a table only if nearly every line agrees.
    fits.retain(|fit| fit.dialect.separator != Separator::Blanks || fit.values > 0.0 || fit.evenness > 0.9);
    if fits.iter().all(|fit| fit.evenness < 0.5) {
        fits.extend(unusual_separator(head).and_then(fit));
    }
    let tab = fits.iter().find(|fit| fit.dialect.separator == Separator::Char('\t'));
    let score = |fit: &Fit| {
        // Blanks stand inside values too, so they must do clearly better, unless they only mend uneven tabs.
        let mends_tabs = tab.is_some_and(|tab| tab.width == fit.width && tab.evenness < fit.evenness);
        let handicap = if fit.dialect.separator == Separator::Blanks && !mends_tabs { 0.2 } else { 0.0 };
        fit.evenness + 0.3 * fit.values - handicap
    };
    let best =
        fits.iter().rev().filter(|fit| fit.evenness > 0.15).max_by(|a, b| score(a).total_cmp(&score(b)));
    best.map_or(Dialect::new(Separator::Char(',')), |fit| fit.dialect)
}

/// The sniffing library knows rarer separators, but takes longer than reading a small table does.
fn unusual_separator(head: &str) -> Option<Separator> {
    let sample = &head.as_bytes()[..head.floor_char_boundary(1 << 14)];
    let separator = csv_nose::Sniffer::new().sniff_bytes(sample).ok()?.dialect.delimiter;
    (separator.is_ascii() && !b" /".contains(&separator)).then_some(Separator::Char(separator.into()))
}

fn fit_with_quotes(head: &str, separator: Separator) -> Option<Fit> {
    let double = fit(head, Dialect::new(separator))?;
    if separator == Separator::Blanks && double.evenness < 0.98 {
        let lines = head.lines().filter(|line| !is_comment(line) && !line.trim().is_empty());
        let aligned = Aligned::of(lines.take(25 * LINES));
        let padded = aligned.and_then(|_| fit(head, Dialect { aligned, ..double.dialect }));
        if padded.as_ref().is_some_and(|padded| padded.evenness > double.evenness) {
            return padded;
        }
    }
    let may_gain = double.evenness < 1.0 && head.contains('\'');
    let single = may_gain.then(|| fit(head, Dialect { quotes: *b"\"'", ..double.dialect })).flatten();
    Some(single.filter(|single| single.evenness > double.evenness).unwrap_or(double))
}

fn fit(head: &str, dialect: Dialect) -> Option<Fit> {
    let comments: usize = head.split_inclusive('\n').take_while(|line| is_comment(line)).map(str::len).sum();
    let text = if comments < head.len() { &head[comments..] } else { head };
    let (mut records, mut cells) = (Records::new(text, 1, dialect), Vec::new());
    let (mut widths, mut seen, mut values) = (Vec::new(), 0, 0);
    while widths.len() < 3 * LINES
        && (records.at < BYTES || widths.len() < 3)
        && records.next(&mut cells).is_some()
    {
        let start = Record::new(0, &cells[..cells.len().min(if widths.len() < LINES { 16 } else { 2 })]);
        if !start.is_blank() || cells.iter().skip(2).any(|cell| !cell.is_empty()) {
            widths.push(cells.len());
            seen += start.cells.len();
            values += start.filled().filter(|cell| CellKind::of(cell) == CellKind::Value).count();
        }
    }
    let (width, count) = usual_width(widths.iter().copied())?;
    Some(Fit {
        dialect,
        width,
        evenness: count as f64 / widths.len() as f64,
        values: values as f64 / seen as f64,
    })
}
