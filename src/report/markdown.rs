//! A document as GitHub-flavoured Markdown, with the text report's charts in code blocks.

use super::document::{Block, Cell, Document, Table};
use super::text::{figures, print};
use crate::chart::{Look, ThemeName};
use crate::diagnosis::Severity;
use crate::text::harmless;

const CHART_WIDTH: usize = 92;

pub fn render(document: &Document) -> String {
    let verdict = &document.verdict;
    let caveat = verdict.caveat.map(|caveat| format!(" ({})", inline(caveat))).unwrap_or_default();
    let mut parts = vec![
        format!("# {}", inline(document.title)),
        paragraph(&document.subtitle),
        format!("## {}{caveat}", verdict.headline),
        paragraph(verdict.summary),
        bullets(verdict.figures.iter().map(|(name, value)| (*name, &**value))),
    ];
    for section in &document.sections {
        parts.push(format!("## {}", section.title));
        parts.extend(section.blocks.iter().map(block));
    }
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {}", inline(text)),
        Block::Paragraph(text) => paragraph(text),
        Block::Note(text) => format!("*{}*", inline(text)),
        Block::Facts(facts) => bullets(facts.iter().map(|(name, value)| (&**name, &**value))),
        Block::Finding(finding) => {
            let severity = if finding.severity == Severity::Warning { "Warning" } else { "Note" };
            let (message, advice) = (inline(&finding.message), paragraph(&finding.advice.to_string()));
            format!("- **{severity}: {}.** {message}\n\n  {advice}", finding.code.name())
        }
        Block::Table(rows) => table(rows),
        Block::Figures(row) => {
            fenced(&print(&figures::lines(&Look::new(false, ThemeName::Mono), row, CHART_WIDTH), false))
        }
        Block::Code(lines) => {
            fenced(&lines.iter().map(|line| format!("{}\n", harmless(line))).collect::<String>())
        }
    }
}

fn bullets<'a>(facts: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    facts
        .map(|(name, value)| format!("- **{}:** {}", inline(name), inline(value)))
        .collect::<Vec<_>>()
        .join("\n")
}

fn table(table: &Table) -> String {
    let line = |cell: &dyn Fn(usize) -> String| {
        let columns = (0..table.header.len()).filter(|&column| !table.holds_bars(column));
        format!("| {} |", columns.map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut lines = vec![
        line(&|column| inline(&table.header[column])),
        line(&|column| if table.holds_numbers(column) { "--:" } else { "---" }.into()),
    ];
    lines.extend(table.rows.iter().map(|row| {
        line(
            &|column| match (&row.cells[column], inline(row.cells[column].text().unwrap_or_default().trim()))
            {
                (Cell::Indented(_), text) => format!("&emsp;{text}"),
                (_, text) if row.stressed && !text.is_empty() => format!("**{text}**"),
                (_, text) => text,
            },
        )
    }));
    lines.join("\n")
}

/// Text that no renderer takes for markup, HTML, mathematics or a link.
fn inline(text: &str) -> String {
    let (text, mut escaped) = (harmless(text), String::new());
    for (at, sign) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + sign.len_utf8()..]);
        let active = match sign {
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => "\\`*[]|#~$@".contains(sign),
        };
        match sign {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.extend(active.then_some('\\').into_iter().chain([sign])),
        }
    }
    escaped
}

/// Like [`inline`], where the start could also open a list.
fn paragraph(text: &str) -> String {
    let mut text = inline(text.trim_start());
    let rest = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
    if rest.starts_with(". ") || rest.starts_with(") ") || text.starts_with(['-', '+', '=']) {
        text.insert(text.len() - rest.len(), '\\');
    }
    text
}

/// The fence is longer than any run of backticks within it.
fn fenced(lines: &str) -> String {
    let fence = "`".repeat(lines.split(|sign| sign != '`').map(|run| run.len() + 1).fold(3, usize::max));
    format!("{fence}text\n{lines}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(inline("a_b _c_ <i>|![x](http://y)\n"), r"a_b \_c\_ &lt;i&gt;\|!\[x\](http\://y)\\n");
        assert_eq!(["1. first", "- x", "1.5 m"].map(paragraph), [r"1\. first", r"\- x", "1.5 m"]);
        assert_eq!(fenced("```\n"), "````text\n```\n````");
    }
}
