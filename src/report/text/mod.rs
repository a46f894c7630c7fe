//! A document as lines for a terminal or a plain file.

pub mod figures;
mod table;

use std::fmt::Write;

use ratatui::backend::IntoCrossterm;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::TextStyle;
use super::document::{Banner, Block, Document};
use crate::chart::{Look, ThemeName, width};
use crate::diagnosis::{Finding, Separability, Severity};

/// Prose is hard to read in longer lines.
const WIDEST: u16 = 100;
const NARROWEST: u16 = 40;

pub fn render(document: &Document, style: TextStyle) -> String {
    let look = Look::new(style.ascii, style.theme.unwrap_or(ThemeName::Mono));
    let width = style.width.filter(|&width| width > 0).map_or(WIDEST, |width| width.clamp(NARROWEST, WIDEST));
    let mut page = Page { look, width: width.into(), lines: Vec::new() };
    page.wrapped(document.title, look.theme.strong);
    page.wrapped(&document.subtitle, look.theme.plain);
    page.headline(&document.verdict);
    page.gap();
    page.wrapped(document.verdict.summary, look.theme.plain);
    for section in &document.sections {
        page.rule(section.title);
        section.blocks.iter().for_each(|block| page.block(block));
    }
    // On a terminal the top has scrolled away by now.
    if style.width.is_some() {
        page.headline(&document.verdict);
    }
    print(&page.lines, style.theme.is_some())
}

/// Lines as text, with their styles as escape sequences if `styled`.
pub fn print(lines: &[Line], styled: bool) -> String {
    let mut text = String::new();
    for line in lines {
        for run in line.spans.chunk_by(|a, b| a.style == b.style) {
            let content: String = run.iter().map(|span| &*span.content).collect();
            if styled && run[0].style != Style::new() && !content.trim().is_empty() {
                let _ = write!(text, "{}", run[0].style.into_crossterm().apply(content));
            } else {
                text.push_str(&content);
            }
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

/// Breaks at blanks only, so that an option or a negative number stays whole.
fn wrap(look: &Look, text: &str, cells: usize) -> Vec<String> {
    let options = textwrap::Options::new(cells.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&look.text(text), options).into_iter().map(String::from).collect()
}

struct Page {
    look: Look,
    width: usize,
    lines: Vec<Line<'static>>,
}

impl Page {
    fn block(&mut self, block: &Block) {
        let theme = self.look.theme;
        self.gap();
        match block {
            Block::Heading(text) => self.wrapped(text, theme.strong),
            Block::Paragraph(text) => self.wrapped(text, theme.plain),
            Block::Note(text) => self.wrapped(text, theme.faint),
            Block::Facts(facts) => self.facts(facts),
            Block::Finding(finding) => self.finding(finding),
            Block::Table(table) => self.lines.extend(table::lines(&self.look, table, self.width)),
            Block::Figures(figures) => self.lines.extend(figures::lines(&self.look, figures, self.width)),
            Block::Code(code) => {
                self.lines.extend(code.iter().map(|line| format!("  {}", self.look.text(line)).into()))
            }
        }
    }

    fn gap(&mut self) {
        self.lines.push(Line::default());
    }

    fn wrapped(&mut self, text: &str, style: Style) {
        self.hanging(Span::default(), 0, text, style);
    }

    /// Text indented by `indent` cells, with `label` in the margin of its first line.
    fn hanging(&mut self, label: Span<'static>, indent: usize, text: &str, style: Style) {
        let mut label = Some(label);
        for line in wrap(&self.look, text, self.width.saturating_sub(indent)) {
            let label = label.take().unwrap_or_default();
            let padding = " ".repeat(indent.saturating_sub(label.width()));
            self.lines.push(Line::from(vec![label, padding.into(), Span::styled(line, style)]));
        }
    }

    fn rule(&mut self, title: &str) {
        let (theme, dash) = (self.look.theme, self.look.glyphs.horizontal.to_string());
        let rest = dash.repeat(self.width.saturating_sub(title.len() + 4));
        self.gap();
        self.lines.push(Line::from(vec![
            Span::styled(dash.repeat(2), theme.faint),
            Span::styled(format!(" {title} "), theme.accent.bold()),
            Span::styled(rest, theme.faint),
        ]));
    }

    fn headline(&mut self, banner: &Banner) {
        let theme = self.look.theme;
        let tone = match banner.separability {
            Separability::Good | Separability::Clean if banner.caveat.is_none() => theme.good,
            Separability::None | Separability::Weak => theme.bad,
            _ => theme.warning,
        };
        let caveat = banner.caveat.map(|caveat| format!(" ({caveat})")).unwrap_or_default();
        self.gap();
        self.wrapped(&(banner.headline.to_uppercase() + &caveat), tone.bold());
        self.facts(
            &banner.figures.iter().map(|(name, value)| ((*name).into(), value.clone())).collect::<Vec<_>>(),
        );
    }

    fn facts(&mut self, facts: &[(String, String)]) {
        let names = facts.iter().map(|fact| width(&self.look.text(&fact.0)));
        let margin = names.max().unwrap_or(0).min(self.width / 2);
        for (name, value) in facts {
            let label = Span::styled(format!("  {}", self.look.clip(name, margin)), self.look.theme.faint);
            self.hanging(label, margin + 4, value, self.look.theme.plain);
        }
    }

    fn finding(&mut self, finding: &Finding) {
        let theme = self.look.theme;
        let (severity, style) = match finding.severity {
            Severity::Warning => ("WARNING", theme.warning.bold()),
            Severity::Note => ("note", theme.strong),
        };
        self.wrapped(&format!("{severity}: {}", finding.code.name()), style);
        self.hanging(Span::default(), 2, &finding.message, theme.plain);
        if !finding.advice.to_string().is_empty() {
            let arrow = format!("  {} ", self.look.text("→"));
            self.hanging(
                Span::styled(arrow.clone(), theme.accent),
                width(&arrow),
                &finding.advice.to_string(),
                theme.plain,
            );
        }
    }
}
