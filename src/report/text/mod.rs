//! A document as lines for a terminal or a plain file.

pub mod charts;
mod table;

use std::fmt::Write;

use ratatui::backend::IntoCrossterm;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::TextStyle;
use super::document::ReportDocument;
use crate::chart::{Look, ThemeName, answer_lines, width, wrap};
use crate::diagnosis::{Finding, Severity};
use crate::present::{Element, Fact};

/// Prose is hard to read in longer lines.
const WIDEST: u16 = 100;
const NARROWEST: u16 = 40;

pub fn render(document: &ReportDocument, style: TextStyle) -> String {
    let look = Look::new(style.ascii, style.theme.unwrap_or(ThemeName::Mono));
    let width = style.width.filter(|&width| width > 0).map_or(WIDEST, |width| width.clamp(NARROWEST, WIDEST));
    let mut page = TextPage { look, width: width.into(), lines: Vec::new() };
    page.wrapped(document.title, look.theme.strong);
    page.wrapped(&document.subtitle, look.theme.plain);
    for element in &document.answers {
        match element {
            Element::Answer(_) => page.spaced(element),
            Element::Text(text, emphasis) => {
                page.hanging(Span::default(), 2, &text.to_string(), look.theme.style(*emphasis))
            }
            _ => page.element(element),
        }
    }
    page.spaced(&Element::aside(document.explanation));
    for section in &document.sections {
        page.rule(section.title);
        section.elements.iter().for_each(|element| page.spaced(element));
    }
    // On a terminal the top has scrolled away by now.
    if style.width.is_some() {
        page.blank_line();
        page.wrapped(&document.summary, look.theme.strong);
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

struct TextPage {
    look: Look,
    width: usize,
    lines: Vec<Line<'static>>,
}

impl TextPage {
    fn spaced(&mut self, element: &Element) {
        self.blank_line();
        self.element(element);
    }

    fn element(&mut self, element: &Element) {
        let (look, theme) = (self.look, self.look.theme);
        match element {
            Element::Answer(answer) => {
                self.lines.extend(answer_lines(&look, answer, &answer.detail.to_string(), self.width))
            }
            Element::Heading(text) => self.wrapped(text, theme.accent),
            Element::Text(text, emphasis) => self.wrapped(&text.to_string(), theme.style(*emphasis)),
            Element::Facts(facts) => self.facts(facts),
            Element::Finding(finding) => self.finding(finding),
            Element::Listing(listing) => {
                self.lines.extend(table::lines(&look, &listing.reported_page(), self.width))
            }
            Element::Charts(charts) => self.lines.extend(charts::lines(&look, charts, self.width)),
            Element::Code(line) => self.lines.push(format!("  {}", look.text(line)).into()),
        }
    }

    fn blank_line(&mut self) {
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
        self.blank_line();
        self.lines.push(Line::from(vec![
            Span::styled(dash.repeat(2), theme.faint),
            Span::styled(format!(" {title} "), theme.accent.bold()),
            Span::styled(rest, theme.faint),
        ]));
    }

    fn facts(&mut self, facts: &[Fact]) {
        let names = facts.iter().map(|fact| width(&self.look.text(&fact.name)));
        let margin = names.max().unwrap_or(0).min(self.width / 2);
        for Fact { name, value } in facts {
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
        let (arrow, advice) = (format!("  {} ", self.look.text("→")), finding.advice.to_string());
        if !advice.is_empty() {
            self.hanging(Span::styled(arrow.clone(), theme.accent), width(&arrow), &advice, theme.plain);
        }
    }
}
