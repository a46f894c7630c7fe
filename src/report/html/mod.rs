//! A document as one HTML file: inline style and SVG, no script, and nothing fetched.

mod canvas;
mod plots;

use super::document::{Banner, Bar, Block, Cell, Document, Figure, Table};
use crate::diagnosis::{Finding, Severity};
use crate::text::harmless;

const STYLE: &str = include_str!("style.css");

pub fn render(document: &Document) -> String {
    let (title, subtitle, verdict) =
        (escaped(document.title), escaped(&document.subtitle), banner(&document.verdict));
    let sections = || document.sections.iter().enumerate();
    let links = each(sections(), |(at, section)| format!("<a href=\"#s{at}\">{}</a>", section.title));
    let body = each(sections(), |(at, section)| {
        format!(
            "<section id=\"s{at}\">\n<h2>{}</h2>\n{}</section>\n",
            section.title,
            each(&section.blocks, |one| block(one) + "\n")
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

fn banner(banner: &Banner) -> String {
    let doubted = if banner.caveat.is_some() { " doubted" } else { "" };
    format!(
        "<div class=\"verdict {}{doubted}\"><h2>{}{}</h2><p>{}</p><dl>{}</dl></div>",
        banner.separability.word(),
        banner.headline,
        each(banner.caveat, |caveat| format!(" <small>{}</small>", escaped(caveat))),
        escaped(banner.summary),
        each(&banner.figures, |(name, value)| format!(
            "<div><dt>{name}</dt><dd>{}</dd></div>",
            escaped(value)
        )),
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h3>{}</h3>", escaped(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", escaped(text)),
        Block::Note(text) => format!("<p class=\"note\">{}</p>", escaped(text)),
        Block::Facts(facts) => {
            let facts =
                each(facts, |(name, value)| format!("<dt>{}</dt><dd>{}</dd>", escaped(name), escaped(value)));
            format!("<dl class=\"facts\">{facts}</dl>")
        }
        Block::Finding(found) => finding(found),
        Block::Table(rows) => table(rows),
        Block::Figures(figures) => format!("<div class=\"figures\">{}</div>", each(figures, figure)),
        Block::Code(lines) => format!("<pre>{}</pre>", each(lines, |line| escaped(line) + "\n").trim_end()),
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

fn table(table: &Table) -> String {
    let header = each(table.header.iter().enumerate(), |(column, name)| {
        format!("<th{}>{}</th>", if table.holds_numbers(column) { " class=\"n\"" } else { "" }, escaped(name))
    });
    let rows = each(&table.rows, |row| {
        format!(
            "<tr{}>{}</tr>\n",
            if row.stressed { " class=\"stressed\"" } else { "" },
            each(&row.cells, cell)
        )
    });
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>"
    )
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Words(text) => format!("<td>{}</td>", escaped(text)),
        Cell::Indented(text) => format!("<td class=\"level\">{}</td>", escaped(text)),
        Cell::Number(text) => format!("<td class=\"n\">{}</td>", escaped(text)),
        Cell::Shaded(text, shade) => {
            // The square root lets a few mistakes show beside a full diagonal.
            format!(
                "<td class=\"n shaded\" style=\"--shade:{:.2}\">{}</td>",
                shade.clamp(0.0, 1.0).sqrt(),
                escaped(text)
            )
        }
        Cell::Bar(bar) => format!("<td>{}</td>", inline_bar(*bar)),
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

fn figure(figure: &Figure) -> String {
    let class = if figure.plot.is_wide() { " class=\"wide\"" } else { "" };
    let (svg, legend) = (plots::draw(&figure.plot).finish(&figure.title), plots::legend(&figure.plot));
    format!("<figure{class}><figcaption>{}</figcaption>{svg}{legend}</figure>", escaped(&figure.title))
}
