//! A document as GitHub-flavoured Markdown, with the text report's charts in code blocks.

use super::document::ReportDocument;
use super::text::{charts, print};
use crate::chart::{Look, ThemeName};
use crate::diagnosis::Severity;
use crate::present::{Alignment, Element, Emphasis, ListingCell, ListingPage};
use crate::text::harmless;

const CHART_WIDTH: usize = 92;

pub fn render(document: &ReportDocument) -> String {
    let mut parts = vec![format!("# {}", inline(document.title)), paragraph(&document.subtitle)];
    parts.extend(document.answers.iter().map(element));
    parts.push(element(&Element::aside(document.explanation)));
    for section in &document.sections {
        parts.push(format!("## {}", section.title));
        parts.extend(section.elements.iter().map(element));
    }
    parts.join("\n\n") + "\n"
}

fn element(element: &Element) -> String {
    match element {
        Element::Answer(answer) => {
            format!("**{}** {} {}", answer.question, answer.word, inline(&answer.detail.to_string()))
        }
        Element::Heading(text) => format!("### {}", inline(text)),
        Element::Text(text, Emphasis::Faint) => format!("*{}*", inline(&text.to_string())),
        Element::Text(text, _) => paragraph(&text.to_string()),
        Element::Facts(facts) => {
            let bullets =
                facts.iter().map(|fact| format!("- **{}:** {}", inline(&fact.name), inline(&fact.value)));
            bullets.collect::<Vec<_>>().join("\n")
        }
        Element::Finding(finding) => {
            let severity = if finding.severity == Severity::Warning { "Warning" } else { "Note" };
            let (message, advice) = (inline(&finding.message), paragraph(&finding.advice.to_string()));
            format!("- **{severity}: {}.** {message}\n\n  {advice}", finding.code.name())
        }
        Element::Listing(listing) if !listing.is_titled() => bullets(&listing.reported_page()),
        Element::Listing(listing) => table(&listing.reported_page()),
        Element::Charts(row) => {
            fenced(&print(&charts::lines(&Look::new(false, ThemeName::Mono), row, CHART_WIDTH), false))
        }
        Element::Code(line) => fenced(&format!("{}\n", harmless(line))),
    }
}

/// A table must have a heading, so a listing without one becomes a list.
fn bullets(page: &ListingPage) -> String {
    let bullet = |row: &Vec<ListingCell>| {
        let texts: Vec<_> =
            row.iter().filter_map(ListingCell::text).filter(|text| !text.is_empty()).collect();
        format!("- {}", paragraph(&texts.join(" · ")))
    };
    page.rows.iter().map(bullet).collect::<Vec<_>>().join("\n")
}

fn table(page: &ListingPage) -> String {
    let line = |cell: &dyn Fn(usize) -> String| {
        let columns = (0..page.heads.len()).filter(|&column| page.heads[column].alignment != Alignment::Bars);
        format!("| {} |", columns.map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut lines = vec![
        line(&|column| inline(&page.heads[column].title)),
        line(&|column| if page.heads[column].alignment == Alignment::Figures { "--:" } else { "---" }.into()),
    ];
    for (at, row) in page.rows.iter().enumerate() {
        lines.push(line(&|column| match row[column].text().unwrap_or_default() {
            text if text.starts_with(' ') => format!("&emsp;{}", inline(text.trim())),
            text if page.stressed == Some(at) && !text.is_empty() => format!("**{}**", inline(text.trim())),
            text => inline(text),
        }));
    }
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
