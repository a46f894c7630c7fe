//! A document as one HTML file: inline style and SVG, no script, and nothing fetched.

mod canvas;
mod plots;

use super::document::ReportDocument;
use crate::diagnosis::{Finding, Severity};
use crate::present::{Alignment, Bar, Chart, Content, Element, Emphasis, ListingCell, ListingPage};
use crate::text::harmless;

const STYLE: &str = include_str!("style.css");

pub fn render(document: &ReportDocument) -> String {
    let (title, subtitle, verdict) = (escaped(document.title), escaped(&document.subtitle), banner(document));
    let sections = || document.sections.iter().enumerate();
    let links = each(sections(), |(at, section)| format!("<a href=\"#s{at}\">{}</a>", section.title));
    let body = each(sections(), |(at, section)| {
        format!(
            "<section id=\"s{at}\">\n<h2>{}</h2>\n{}</section>\n",
            section.title,
            each(&section.elements, |one| element(one) + "\n")
        )
    });
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title} · sepscope</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <header><h1>{title}</h1><p class=\"note\">{subtitle}</p></header>\n{verdict}\n<nav>{links}</nav>\n\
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

fn banner(document: &ReportDocument) -> String {
    let ((headline, emphasis), summary) = (document.headline, escaped(&document.summary));
    format!("<div class=\"verdict {}\"><h2>{headline}</h2><p>{summary}</p></div>", class(emphasis))
}

fn element(element: &Element) -> String {
    match element {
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
        Element::Charts(charts) => format!("<div class=\"figures\">{}</div>", each(charts, figure)),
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
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>"
    )
}

fn cell(cell: &ListingCell, side: &str) -> String {
    match &cell.content {
        Content::Bar(bar) => format!("<td>{}</td>", inline_bar(*bar)),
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

fn inline_bar(bar: Bar) -> String {
    let width = if matches!(bar, Bar::Interval { .. }) { 200.0 } else { 110.0 };
    let span = |class: &str, from: f64, to: f64, height: f64| {
        let (x, length, y) = (from.min(to) * width, (to - from).abs() * width, 7.0 - height / 2.0);
        format!("<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y}\" width=\"{length:.1}\" height=\"{height}\"/>")
    };
    let tick = |at: f64| span("axis-mark", at - 0.5 / width, at + 0.5 / width, 14.0);
    let shapes = match bar {
        Bar::Share(share) => span("track", 0.0, 1.0, 9.0) + &span("c0", 0.0, share, 9.0),
        Bar::Signed(value) if value.is_nan() => tick(0.5),
        Bar::Signed(value) => {
            span(if value < 0.0 { "c0" } else { "c1" }, 0.5, 0.5 + value / 2.0, 9.0) + &tick(0.5)
        }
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

fn figure(chart: &Chart) -> String {
    let class = if chart.is_wide() { " class=\"wide\"" } else { "" };
    let (svg, legend) = (plots::draw(&chart.plot).finish(&chart.title), plots::legend(&chart.plot));
    format!("<figure{class}><figcaption>{}</figcaption>{svg}{legend}</figure>", escaped(&chart.title))
}
