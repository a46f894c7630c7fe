//! Whether a path may be written: output never replaces an input, and its name never promises another format.

use std::path::Path;

use same_file::{Handle, is_same_file};

use crate::Result;
use crate::error::refuse;
use crate::report::Format;
use crate::spec::Spec;
use crate::table::Source;

/// Endings that other programs take for a format. Any other, such as `.txt` or `.out`, promises nothing.
const TELLING_ENDINGS: [&str; 33] = [
    "csv", "tsv", "parquet", "json", "jsonl", "html", "htm", "md", "markdown", "svg", "png", "jpg", "pdf",
    "docx", "pptx", "xlsx", "xls", "ods", "arrow", "feather", "npy", "npz", "h5", "pkl", "joblib", "onnx",
    "xml", "yaml", "gz", "zst", "bz2", "xz", "zip",
];

/// What a file will hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Report(Format),
    Model,
    Table,
    Chart,
    Text,
}

pub fn check_name(path: &Path, contents: Contents) -> Result<()> {
    let (what, endings): (&str, &[&str]) = match contents {
        Contents::Report(Format::Html) => ("an HTML report", &["html", "htm"]),
        Contents::Report(Format::Markdown) => ("a Markdown report", &["md", "markdown"]),
        Contents::Report(Format::Json) => ("a JSON report", &["json"]),
        Contents::Report(Format::Text) => ("a text report", &["txt"]),
        Contents::Model => ("a model", &["json"]),
        Contents::Table => ("a table", &["csv", "tsv", "parquet"]),
        Contents::Chart => ("a chart", &["svg"]),
        Contents::Text => ("plain text", &["txt"]),
    };
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if TELLING_ENDINGS.contains(&&*ending) && !endings.contains(&&*ending) {
        let fitting = endings.join(" or .");
        refuse!(
            Usage,
            "{} would hold {what}, which is no .{ending} file; end the name in .{fitting}",
            path.display()
        );
    }
    Ok(())
}

/// Everything that a diagnosis reads: the table, and any test file or second table.
pub fn inputs(sources: &[Source], spec: &Spec) -> Vec<Source> {
    let mut inputs = sources.to_vec();
    inputs.extend(spec.clone().other_files().into_iter().map(|path| Source::Path(path.clone())));
    inputs
}

pub fn check_destination(path: &Path, inputs: &[Source]) -> Result<()> {
    let name = path.display();
    if path.is_dir() {
        refuse!(File, "{name} is a folder; name a file to write");
    }
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        refuse!(File, "cannot write {name}: there is no folder {}", folder.display());
    }
    if path.is_file() && inputs.iter().any(|input| reads(input, path)) {
        refuse!(File, "{name} is an input, and output never replaces one; choose another name");
    }
    Ok(())
}

/// Compares files and not names, so that no link or other spelling gets past.
fn reads(input: &Source, file: &Path) -> bool {
    match input {
        Source::Path(folder) if folder.is_dir() => match (file.canonicalize(), folder.canonicalize()) {
            (Ok(file), Ok(folder)) => file.starts_with(folder),
            _ => false,
        },
        // Opening a named pipe would wait for its writer.
        Source::Path(path) => path.is_file() && is_same_file(path, file).unwrap_or(false),
        Source::Stdin => {
            matches!((Handle::stdin(), Handle::from_path(file)), (Ok(stdin), Ok(file)) if stdin == file)
        }
        Source::Bytes { .. } => false,
    }
}
