//! A document as one HTML file: inline style and SVG, no script, and nothing fetched.

mod canvas;
mod plots;

use super::document::ReportDocument;
use crate::diagnosis::{Finding, Severity};
use crate::present::{Alignment, Answer, Bar, Chart, Content, Element, Emphasis, ListingCell, ListingPage};
use crate::text::harmless;

const PAGE_STYLE: &str = include_str!("page.css");
const CHART_STYLE: &str = include_str!("chart.css");
/// The variables of the style sheets, on a light page.
const PALETTE: [(&str, &str); 9] = [
    ("paper", "#fff"),
    ("ink", "#1c2127"),
    ("faint", "#5d6773"),
    ("rule", "#dfe3e8"),
    ("panel", "#f5f7f9"),
    ("good", "#14784b"),
    ("warning", "#a35c00"),
    ("bad", "#b3261e"),
    ("blue", "#0072b2"),
];

pub fn render(document: &ReportDocument) -> String {
    let (title, subtitle) = (escaped(document.title), escaped(&document.subtitle));
    let (answers, palette) = (
        each(&document.answers, element) + &element(&Element::aside(document.explanation)),
        each(PALETTE, |(name, colour)| format!("--{name}: {colour}; ")),
    );
    let body = each(&document.sections, |section| {
        let open = if section.is_appendix { "" } else { " open" };
        let elements = each(&section.elements, |one| element(one) + "\n");
        format!("<details{open}>\n<summary><h2>{}</h2></summary>\n{elements}</details>\n", section.title)
    });
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title} · sepscope</title>\n<style>\n:root {{ {palette}}}\n{PAGE_STYLE}{CHART_STYLE}</style>\n</head>\n<body>\n\
         <header><h1>{title}</h1><p class=\"note\">{subtitle}</p></header>\n<div class=\"answers\">{answers}</div>\n\
         <main>\n{body}</main>\n</body>\n</html>\n"
    )
}

/// The one door through which text reaches the page. Safe between tags and within double quotes.
fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&harmless(text)).into_owned()
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// The class of the style sheet that shows an emphasis.
fn class(emphasis: Emphasis) -> &'static str {
    match emphasis {
        Emphasis::Plain | Emphasis::Accent | Emphasis::Class(_) => "plain",
        Emphasis::Strong => "strong",
        Emphasis::Faint => "note",
        Emphasis::Good => "good",
        Emphasis::Warning => "warning",
        Emphasis::Bad => "bad",
    }
}

fn element(element: &Element) -> String {
    match element {
        Element::Answer(Answer { question, word, emphasis, detail }) => {
            let word = if word.is_empty() {
                String::new()
            } else {
                format!("<strong class=\"{}\">{word}</strong> ", class(*emphasis))
            };
            format!("<p class=\"answer\"><b>{question}</b> {word}{}</p>", escaped(&detail.to_string()))
        }
        Element::Heading(text) => format!("<h3>{}</h3>", escaped(text)),
        Element::Text(text, emphasis) => {
            format!("<p class=\"{}\">{}</p>", class(*emphasis), escaped(&text.to_string()))
        }
        Element::Facts(facts) => {
            let facts = each(facts, |fact| {
                format!("<dt>{}</dt><dd>{}</dd>", escaped(&fact.name), escaped(&fact.value))
            });
            format!("<dl class=\"facts\">{facts}</dl>")
        }
        Element::Finding(found) => finding(found),
        Element::Listing(listing) => table(&listing.reported_page()),
        Element::Charts(charts) => {
            format!("<div class=\"figures\">{}</div>", each(charts, |chart| figure(chart, charts.len() == 1)))
        }
        Element::Code(line) => format!("<pre>{}</pre>", escaped(line)),
    }
}

fn finding(finding: &Finding) -> String {
    let (class, severity) = match finding.severity {
        Severity::Warning => ("finding warning", "Warning"),
        Severity::Note => ("finding", "Note"),
    };
    let (code, message, advice) =
        (finding.code.name(), escaped(&finding.message), escaped(&finding.advice.to_string()));
    format!(
        "<div class=\"{class}\"><p><b>{severity}: {code}</b> {message}</p><p class=\"advice\">{advice}</p></div>"
    )
}

fn table(page: &ListingPage) -> String {
    let side = |column: usize| if page.heads[column].alignment == Alignment::Figures { "n" } else { "w" };
    let header = each(0..page.heads.len(), |column| {
        format!("<th class=\"{}\">{}</th>", side(column), escaped(&page.heads[column].title))
    });
    let rows = each(page.rows.iter().enumerate(), |(at, row)| {
        let stressed = if page.stressed == Some(at) { " class=\"stressed\"" } else { "" };
        format!("<tr{stressed}>{}</tr>\n", each(0..row.len(), |column| cell(&row[column], side(column))))
    });
    let header = if page.is_titled() { format!("<thead><tr>{header}</tr></thead>") } else { String::new() };
    format!("<div class=\"scroll\"><table>\n{header}\n<tbody>\n{rows}</tbody></table></div>")
}

fn cell(cell: &ListingCell, side: &str) -> String {
    match &cell.content {
        Content::Bar(bar) => format!("<td>{}</td>", inline_bar(*bar, cell.emphasis)),
        // The square root lets a few mistakes show beside a full diagonal.
        Content::Text(text) if cell.shade > 0.0 => {
            format!(
                "<td class=\"n shaded\" style=\"--shade:{:.2}\">{}</td>",
                cell.shade.sqrt(),
                escaped(text)
            )
        }
        Content::Text(text) => {
            format!("<td class=\"{side} {}\">{}</td>", class(cell.emphasis), escaped(text))
        }
    }
}

fn inline_bar(bar: Bar, emphasis: Emphasis) -> String {
    let colour = plots::colour(if let Emphasis::Class(class) = emphasis { class } else { 0 });
    let width = if matches!(bar, Bar::Interval { .. }) { 140.0 } else { 160.0 };
    let span = |class: &str, from: f64, to: f64, height: f64| {
        let (x, length, y) = (from.min(to) * width, (to - from).abs() * width, 7.0 - height / 2.0);
        format!("<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y}\" width=\"{length:.1}\" height=\"{height}\"/>")
    };
    let tick = |at: f64| span("axis-mark", at - 0.5 / width, at + 0.5 / width, 14.0);
    let shapes = match bar {
        Bar::Share(share) => span(&colour, 0.0, share, 9.0),
        Bar::Interval { value, interval, reference, range: [low, high] } => {
            let place = |value: f64| 0.03 + 0.94 * (value - low) / (high - low);
            let point = format!("<circle class=\"c0\" cx=\"{:.1}\" cy=\"7\" r=\"4\"/>", place(value) * width);
            each(reference.map(place), tick)
                + &span("c0", place(interval[0]), place(interval[1]), 2.0)
                + &point
        }
    };
    format!("<svg class=\"bar\" width=\"{width}\" height=\"14\" aria-hidden=\"true\">{shapes}</svg>")
}

fn figure(chart: &Chart, is_alone: bool) -> String {
    let (class, width) = if chart.is_wide() {
        ("wide", plots::FULL_WIDTH)
    } else if is_alone {
        ("alone", plots::LONE_WIDTH)
    } else {
        ("half", plots::HALF_WIDTH)
    };
    format!("<figure class=\"{class}\">{}</figure>", plots::draw(&chart.plot, width).in_page(&chart.title))
}

/// A chart as an SVG file. Its colours are spelled out, since few programs but browsers know CSS variables.
pub fn standalone(chart: &Chart) -> String {
    let sheet = format!("{CHART_STYLE}.paper {{ fill: var(--paper); }}");
    let sheet =
        PALETTE.iter().fold(sheet, |sheet, (name, colour)| sheet.replace(&format!("var(--{name})"), colour));
    let width = if chart.is_wide() { plots::FULL_WIDTH } else { plots::LONE_WIDTH };
    plots::draw(&chart.plot, width).as_file(&chart.title, &sheet)
}
