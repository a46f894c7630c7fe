//! Sources to the files behind them. A folder stands for its part files, as Spark, Hive and pandas write them.

use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::input::{Input, open_error};
use super::{ReadingNote, Source};
use crate::error::refuse;
use crate::text::list;
use crate::{Result, Task};

/// Ends the search if links among the folders form a loop.
const DEEPEST: usize = 16;
/// From the surest sign of a table to the least sure.
const EXTENSIONS: [&str; 19] = [
    "parquet", "parq", "pq", "arrow", "feather", "ipc", "csv", "tsv", "jsonl", "ndjson", "json", "arff",
    "xlsx", "xls", "ods", "data", "dat", "txt", "",
];

pub struct FoundFile {
    pub input: Input,
    /// Columns that are constant in the file, from its `key=value` folders.
    pub partitions: Vec<(String, String)>,
}

pub fn parts(source: &Source, notes: &mut Vec<ReadingNote>, task: &Task) -> Result<Vec<FoundFile>> {
    let input = match source {
        Source::Path(path) if path.is_dir() => return in_folder(path, notes, task),
        Source::Path(path) => Input::file(source.name(), path, task),
        Source::Stdin => Input::pipe(source.name(), Path::new(""), task, || Ok(std::io::stdin())),
        Source::Bytes { name, bytes } => Input::bytes(name.clone(), bytes.clone()),
    };
    Ok(vec![FoundFile { input: input?, partitions: Vec::new() }])
}

/// The files of the most table-like type in the folder, so that a README or a manifest beside them does no harm.
fn in_folder(folder: &Path, notes: &mut Vec<ReadingNote>, task: &Task) -> Result<Vec<FoundFile>> {
    let mut files = Vec::new();
    walk(folder, 0, &mut files, task)?;
    let Some(best) = files.iter().filter_map(|file| rank(file)).min() else {
        refuse!(Table, "the folder {} holds no table", folder.display());
    };

    // Shorter first, so that part-2 comes before part-10.
    files
        .sort_by_cached_key(|file| (file.parent().map(Path::to_owned), file.as_os_str().len(), file.clone()));
    let others: Vec<PathBuf> = files.extract_if(.., |file| rank(file) != Some(best)).collect();
    let tables: Vec<_> = others
        .iter()
        .filter(|file| rank(file).is_some())
        .filter_map(|file| file.file_name()?.to_str())
        .collect();
    if !tables.is_empty() {
        let message = format!("Files of another type than the parts were passed over: {}.", list(&tables, 5));
        notes.push(ReadingNote::remark(message, "To read them too, name each file."));
    }

    let part = |file: &PathBuf| {
        let inside = file.strip_prefix(folder).unwrap_or(file);
        let partitions = inside
            .parent()
            .into_iter()
            .flatten()
            .filter_map(|name| partition(&name.to_string_lossy()))
            .collect();
        Ok(FoundFile { input: Input::file(inside.to_string_lossy().into(), file, task)?, partitions })
    };
    files.iter().map(part).collect()
}

fn walk(folder: &Path, depth: usize, files: &mut Vec<PathBuf>, task: &Task) -> Result<()> {
    task.check()?;
    for entry in fs::read_dir(folder).map_err(|error| open_error(folder, &error))? {
        let entry = entry.map_err(|error| open_error(folder, &error))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name == "_delta_log" {
            refuse!(
                Table,
                "{} is a Delta table, whose folder also keeps deleted rows; export it as Parquet",
                folder.display()
            );
        } else if name.starts_with(['.', '_', '~']) && !name.contains('=') {
            continue;
        } else if path.is_file() {
            files.push(path);
        } else if depth < DEEPEST && entry.file_type().is_ok_and(|kind| kind.is_dir() || name.contains('=')) {
            walk(&path, depth + 1, files, task)?;
        }
    }
    Ok(())
}

/// The place of a file's extension in [`EXTENSIONS`]; `None` if the file is no table.
fn rank(file: &Path) -> Option<usize> {
    let name = file.file_name()?.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_prose = ["readme", "licen", "notice"].iter().any(|start| name.starts_with(start));
    EXTENSIONS.iter().position(|known| *known == extension).filter(|_| !is_prose)
}

/// The column and value that a `key=value` folder names.
fn partition(folder: &str) -> Option<(String, String)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (key, value) = folder.split_once('=')?;
    Some((decode(key), if value == "__HIVE_DEFAULT_PARTITION__" { String::new() } else { decode(value) }))
}
