//! A [`Diagnosis`] as text, JSON, Markdown or HTML. Does not know how a figure is computed.
//!
//! The three formats for people share one document of `present`'s topics, and each format decides only how it looks.

mod document;
mod html;
mod json;
mod markdown;
mod text;

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::chart::ThemeName;
use crate::diagnosis::{Diagnosis, Stage};
use crate::options::command_line;
use crate::present::Element;
use crate::table::Source;

/// The form of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[expect(missing_docs, reason = "clap would print a variant's documentation in the help")]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
}

impl Format {
    /// The usual end of its files' names, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Json => "json",
            Self::Markdown => "md",
            Self::Html => "html",
        }
    }

    /// The format that a file's name asks for.
    pub fn for_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" => Some(Self::Json),
            "md" | "markdown" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

/// How the text format is drawn. The default suits a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TextStyle {
    /// The terminal's columns.
    pub width: Option<u16>,
    /// Use no other characters.
    pub ascii: bool,
    /// `None` for no escape sequences at all.
    pub theme: Option<ThemeName>,
}

/// What a reader needs to make the report again.
#[derive(Debug, Serialize)]
struct Origin {
    sepscope: &'static str,
    inputs: Vec<String>,
    command: String,
}

impl Origin {
    fn new(diagnosis: &Diagnosis, sources: &[Source], format: Format) -> Self {
        let input = |source: &Source| match source {
            Source::Path(path) => path.display().to_string(),
            other => other.name(),
        };
        let compared = diagnosis.comparison.is_some() || diagnosis.pending.contains(&Stage::Models);
        let compare = if compared || diagnosis.held_out.is_none() { "" } else { " --no-compare" };
        let format = match format {
            Format::Text => "",
            Format::Json => " --format json",
            Format::Markdown => " --format markdown",
            Format::Html => " --format html",
        };
        Self {
            sepscope: crate::VERSION,
            inputs: sources.iter().map(input).collect(),
            command: command_line(sources, &diagnosis.spec) + compare + format,
        }
    }
}

/// Writes the report of a diagnosis of `sources`.
pub fn write(
    diagnosis: &Diagnosis,
    sources: &[Source],
    format: Format,
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    let origin = Origin::new(diagnosis, sources, format);
    let render: &dyn Fn(&document::ReportDocument) -> String = match format {
        Format::Json => return json::write(diagnosis, &origin, out),
        Format::Text => &|document| text::render(document, style),
        Format::Markdown => &markdown::render,
        Format::Html => &html::render,
    };
    let views = document::column_views(diagnosis).map_err(io::Error::other)?;
    let page = render(&document::compose(diagnosis, &views, &origin));
    out.write_all(page.as_bytes())
}

/// Every chart of the report as its title and an SVG file.
pub(crate) fn charts_as_svg(diagnosis: &Diagnosis) -> crate::Result<Vec<(String, String)>> {
    let (views, origin) = (document::column_views(diagnosis)?, Origin::new(diagnosis, &[], Format::Html));
    let document = document::compose(diagnosis, &views, &origin);
    let charts =
        document.sections.iter().flat_map(|section| &section.elements).flat_map(|element| match element {
            Element::Charts(charts) => &charts[..],
            _ => &[],
        });
    Ok(charts.map(|chart| (chart.title.clone(), html::standalone(chart))).collect())
}
