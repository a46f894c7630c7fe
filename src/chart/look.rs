//! The glyphs and theme in use, and the one door through which text reaches a terminal.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Theme, ThemeName};
use crate::text::harmless;

#[derive(Debug, PartialEq)]
pub struct Glyphs {
    /// A cell filled from below, by eighths from none to all.
    pub rising: [char; 9],
    /// A cell filled from the left, likewise. It is a thin stroke, so that bars in adjacent rows stay apart.
    pub widening: [char; 9],
    /// From empty to solid.
    pub shades: [char; 5],
    pub horizontal: char,
    pub heavy: char,
    pub vertical: char,
    pub corner: char,
    /// A threshold or another line of reference.
    pub cut: char,
    /// The two ends of an interval.
    pub ends: [char; 2],
    pub point: char,
    pub dot: char,
    pub ellipsis: char,
}

const UNICODE: Glyphs = Glyphs {
    rising: [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'],
    widening: [' ', '╸', '╸', '╸', '╸', '╸', '━', '━', '━'],
    shades: [' ', '·', '░', '▒', '█'],
    horizontal: '─',
    heavy: '━',
    vertical: '│',
    corner: '└',
    cut: '┊',
    ends: ['├', '┤'],
    point: '●',
    dot: '·',
    ellipsis: '…',
};

const ASCII: Glyphs = Glyphs {
    rising: [' ', '_', '_', '.', ':', ':', '#', '#', '#'],
    widening: [' ', '.', '.', ':', ':', ':', '#', '#', '#'],
    shades: [' ', '.', ':', '+', '#'],
    horizontal: '-',
    heavy: '=',
    vertical: '|',
    corner: '+',
    cut: '|',
    ends: ['[', ']'],
    point: 'O',
    dot: '.',
    ellipsis: '~',
};

/// Signs whose general transliteration would lose their meaning here. Longer ones come first.
const SPELLINGS: [(&str, &str); 17] = [
    (" · ", " | "),
    ("·", "*"),
    ("λ", "lambda"),
    ("Λ", "Lambda"),
    ("Σ", "Sigma"),
    ("Δ", "change"),
    ("≈", "~"),
    ("≥", ">="),
    ("≤", "<="),
    ("±", "+/-"),
    ("→", "->"),
    ("←", "<-"),
    ("↑", "^"),
    ("↓", "v"),
    ("²", "^2"),
    ("∞", "inf"),
    ("√", "sqrt "),
];

/// Any text as text that cannot drive a terminal, and as pure ASCII on request.
pub fn fold(text: &str, ascii: bool) -> Cow<'_, str> {
    let text = harmless(text);
    if !ascii || text.is_ascii() {
        return text;
    }
    let spelled = SPELLINGS.iter().fold(text.into_owned(), |text, (sign, word)| text.replace(sign, word));
    harmless(&deunicode::deunicode_with_tofu_cow(&spelled, "?")).into_owned().into()
}

/// The cells that folded text takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Folds text and breaks it at blanks only, so that an option or a negative number stays whole.
pub fn wrap(look: &Look, text: &str, cells: usize) -> Vec<String> {
    let options = textwrap::Options::new(cells.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&look.text(text), options).into_iter().map(String::from).collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Look {
    pub ascii: bool,
    pub glyphs: &'static Glyphs,
    pub theme: Theme,
}

impl Look {
    pub fn new(ascii: bool, theme: ThemeName) -> Self {
        Self { ascii, glyphs: if ascii { &ASCII } else { &UNICODE }, theme: Theme::new(theme) }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        fold(text, self.ascii)
    }

    /// Folded text, cut with an ellipsis if it takes more than `cells`.
    pub fn clip(&self, text: &str, cells: usize) -> String {
        let text = self.text(text);
        if width(&text) <= cells {
            return text.into_owned();
        }
        let ends = text.char_indices().map(|(at, _)| at);
        let end = ends.take_while(|&end| width(&text[..end]) < cells).last();
        end.map_or_else(String::new, |end| format!("{}{}", &text[..end], self.glyphs.ellipsis))
    }

    /// Like [`Self::clip`], but it keeps the end too, which is often all that tells two names apart.
    pub fn clip_name(&self, name: &str, cells: usize) -> String {
        let name = self.text(name);
        if width(&name) <= cells {
            return name.into_owned();
        }
        let starts = name.char_indices().rev().map(|(at, _)| at);
        let start =
            starts.take_while(|&start| width(&name[start..]) <= cells * 2 / 5).last().unwrap_or(name.len());
        self.clip(&name, cells - width(&name[start..])) + &name[start..]
    }

    /// Writes text at a column and row of `area`, clipped to it.
    pub fn put(&self, buffer: &mut Buffer, area: Rect, (x, y): (usize, usize), text: &str, style: Style) {
        if let Some((left, top)) = place(area, x, y) {
            let text = self.clip(text, usize::from(area.width) - x);
            buffer.set_string(left, top, &text, style);
            // The second cell of a wide character too, so that it is wiped along with the first.
            buffer.set_style(Rect::new(left, top, width(&text) as u16, 1), style);
        }
    }
}

fn place(area: Rect, x: usize, y: usize) -> Option<(u16, u16)> {
    (x < area.width.into() && y < area.height.into()).then(|| (area.x + x as u16, area.y + y as u16))
}

/// Sets one cell of `area`; one outside it is ignored.
pub(super) fn set(buffer: &mut Buffer, area: Rect, (x, y): (usize, usize), glyph: char, style: Style) {
    if let Some(cell) = place(area, x, y).and_then(|at| buffer.cell_mut(at)) {
        cell.reset();
        cell.set_char(glyph).set_style(style);
    }
}
