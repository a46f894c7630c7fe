//! Sources to the files behind them. A folder or an archive stands for its part files, as Spark, Hive and pandas
//! write them.

use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::archive::Archive;
use super::input::{Input, open_error};
use super::reading::NAMES_LISTED;
use super::{ReadOptions, ReadingNote, Source};
use crate::error::refuse;
use crate::text::list;
use crate::{Result, Task, names};

/// Ends the search if links among the folders form a loop.
const DEEPEST: usize = 16;
/// The extensions of each type of file, from the surest sign of a table to the least sure.
const FILE_TYPES: [&[&str]; 16] = [
    &["parquet", "parq", "pq", "pqt"],
    &["arrow", "arrows", "feather", "ipc"],
    &["csv"],
    &["tsv", "tab"],
    &["jsonl", "ndjson"],
    &["npy", "npz", "safetensors"],
    &["json"],
    &["arff"],
    &["svm", "libsvm"],
    &["xlsx", "xlsb"],
    &["xls"],
    &["ods"],
    &["data"],
    &["dat"],
    &["txt"],
    &[""],
];
const PARQUET: usize = 0;
const WORKBOOKS: Range<usize> = 9..12;
const COMPRESSIONS: [&str; 9] = ["gz", "gzip", "zst", "zstd", "snappy", "lz4", "brotli", "bz2", "xz"];

/// A column that a `key=value` folder names, and its value in the files below.
pub type Partition = (String, String);

pub struct FoundFile {
    pub input: Input,
    /// From the folders between the source and the file.
    pub partitions: Vec<Partition>,
    /// From the folders in the source's own path.
    pub outer_partitions: Vec<Partition>,
    /// The name of the archive that holds it.
    pub archive: Option<String>,
}

pub fn files(
    source: &Source,
    options: &ReadOptions,
    notes: &mut Vec<ReadingNote>,
    task: &Task,
) -> Result<Vec<FoundFile>> {
    let mut outer_partitions = Vec::new();
    if let Source::Path(path) = source {
        let folders = path.ancestors().skip(usize::from(!path.is_dir()));
        outer_partitions
            .extend(folders.map_while(|folder| partition(&folder.file_name()?.to_string_lossy())));
        outer_partitions.reverse();
    }
    let found = |input, inside: &Path| {
        let folders = inside.parent().into_iter().flatten();
        let partitions = folders.filter_map(|name| partition(&name.to_string_lossy())).collect();
        FoundFile { input, partitions, outer_partitions: outer_partitions.clone(), archive: None }
    };
    let input = match source {
        Source::Path(folder) if folder.is_dir() => {
            check_not_versioned(folder)?;
            let paths = walk(folder, task)?;
            let is_parquet = |path: &Path| {
                let mut mark = [0; 4];
                File::open(folder.join(path)).and_then(|mut file| file.read_exact(&mut mark)).is_ok()
                    && &mark == b"PAR1"
            };
            let parts = choose_parts(&format!("the folder {}", folder.display()), &paths, is_parquet, notes)?;
            let open = |path: &PathBuf| {
                Ok(found(Input::file(path.to_string_lossy().into(), &folder.join(path), task)?, path))
            };
            return parts.into_iter().map(|at| open(&paths[at])).collect();
        }
        Source::Path(path) => Input::file(source.name(), path, task)?,
        Source::Stdin => Input::pipe(source.name(), Path::new(""), task, || Ok(std::io::stdin()))?,
        Source::Bytes { name, bytes } => Input::bytes(name.clone(), bytes.clone())?,
    };
    let Some(mut archive) = Archive::open(&input, task)? else {
        return Ok(vec![found(input, Path::new(""))]);
    };
    if let Some(format) = archive.paths.iter().find_map(|path| versioned_format(path)) {
        return refuse_versioned(&input.name, format);
    }
    let named =
        options.sheet.as_ref().and_then(|name| archive.paths.iter().position(|path| path.ends_with(name)));
    let mut parts = match named {
        Some(member) => vec![member],
        None => choose_parts(&input.name, &archive.paths, |_| false, notes)?,
    };
    // Unless the archive holds a workbook, the name was meant for one of its files.
    let is_workbook = |&at: &usize| {
        file_type(&archive.paths[at].to_string_lossy()).is_some_and(|own| WORKBOOKS.contains(&own))
    };
    if let (Some(name), None) = (&options.sheet, named)
        && !parts.iter().any(is_workbook)
    {
        let files: Vec<_> = archive.paths.iter().map(|path| path.to_string_lossy()).collect();
        parts = vec![names::find(files.iter().map(|file| &**file), name, "file")?];
    }
    let members = archive.extract(&parts, task)?;
    let inside = |(member, at): (Input, usize)| FoundFile {
        archive: Some(input.name.clone()),
        ..found(member, &archive.paths[at])
    };
    Ok(members.into_iter().zip(parts).map(inside).collect())
}

/// The files of the most table-like type, in reading order, so that a README or a manifest beside them does no harm.
fn choose_parts(
    container: &str,
    paths: &[PathBuf],
    is_parquet: impl Fn(&Path) -> bool,
    notes: &mut Vec<ReadingNote>,
) -> Result<Vec<usize>> {
    let name = |at: usize| paths[at].file_name().unwrap_or_default().to_string_lossy();
    let is_prose =
        |at| ["readme", "licen", "notice"].iter().any(|start| name(at).to_lowercase().starts_with(start));
    let is_shown = |at: usize| {
        !paths[at]
            .components()
            .any(|part| matches!(part, Component::Normal(name) if is_hidden(&name.to_string_lossy())))
    };
    // Hugging Face keeps the results of `map` and `filter` beside a data set's own files.
    let marks =
        paths.iter().filter(|path| path.ends_with("dataset_info.json") || path.ends_with("state.json"));
    let data_sets: Vec<_> = marks.map(|mark| mark.parent()).collect();
    let is_cache = |at: usize| name(at).starts_with("cache-") && data_sets.contains(&paths[at].parent());
    let mut files: Vec<usize> =
        (0..paths.len()).filter(|&at| is_shown(at) && !is_prose(at) && !is_cache(at)).collect();
    // Shorter first, so that part-2 comes before part-10.
    files.sort_by_key(|&at| (paths[at].parent(), paths[at].as_os_str().len(), &paths[at]));

    // A Parquet part may have any name, but one such as `a.parquet.old` is more likely a copy than a part.
    let mentions =
        |at, file_type: usize| name(at).split('.').skip(1).any(|word| FILE_TYPES[file_type].contains(&word));
    let type_of = |at: usize| match file_type(&name(at)) {
        Some(known) if FILE_TYPES[known] != [""] => Some(known),
        _ if !mentions(at, PARQUET) && is_parquet(&paths[at]) => Some(PARQUET),
        other => other,
    };
    if files.len() == 1 {
        return Ok(files);
    }
    let typed: Vec<(usize, Option<usize>)> = files.into_iter().map(|at| (at, type_of(at))).collect();
    let Some(best) = typed.iter().filter_map(|&(_, file_type)| file_type).min() else {
        refuse!(Table, "{container} holds no table");
    };
    let of_type = |is_best: bool| {
        typed.iter().filter(move |(_, own)| (*own == Some(best)) == is_best).map(|&(at, _)| at)
    };
    if of_type(false).next().is_some() {
        let names = list(of_type(false).map(name), NAMES_LISTED);
        let message = format!("Files of another type than the parts were passed over: {names}.");
        let serious = of_type(false).any(|at| mentions(at, best));
        notes.push(ReadingNote {
            serious,
            ..ReadingNote::remark(message, "To read them too, name each file.")
        });
    }
    Ok(of_type(true).collect())
}

/// The place of a file's extension in [`FILE_TYPES`].
fn file_type(name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    let extension =
        name.split('.').skip(1).filter(|word| !COMPRESSIONS.contains(word)).last().unwrap_or_default();
    FILE_TYPES.iter().position(|extensions| extensions.contains(&extension))
}

/// Writers mark their own bookkeeping in these ways.
fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_', '~']) && !name.contains('=')
}

/// The paths of the live files in a folder and below it, from the folder on.
pub fn walk(folder: &Path, task: &Task) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inside) = waiting.pop() {
        task.check()?;
        let here = folder.join(&inside);
        if let Some(live) = hugging_face_files(&here) {
            files.extend(live.iter().map(|name| inside.join(name)));
            continue;
        }
        for entry in fs::read_dir(&here).map_err(|error| open_error(&here, &error))? {
            let entry = entry.map_err(|error| open_error(&here, &error))?;
            let (path, name) =
                (inside.join(entry.file_name()), entry.file_name().to_string_lossy().into_owned());
            if let Some(format) = versioned_format(&path) {
                return refuse_versioned(&folder.display().to_string(), format);
            } else if is_hidden(&name) {
                continue;
            } else if entry.path().is_file() {
                files.push(path);
            } else if path.iter().count() <= DEEPEST
                && entry.file_type().is_ok_and(|kind| kind.is_dir() || name.contains('='))
            {
                waiting.push(path);
            }
        }
    }
    Ok(files)
}

/// Hugging Face's `save_to_disk` lists the live files.
fn hugging_face_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let state: Value = serde_json::from_slice(&fs::read(folder.join("state.json")).ok()?).ok()?;
    let name = |file: &Value| Some(Path::new(file["filename"].as_str()?).file_name()?.into());
    state["_data_files"].as_array()?.iter().map(name).collect()
}

/// The table format whose log this path belongs to.
fn versioned_format(path: &Path) -> Option<&'static str> {
    let has = |name: &str| path.iter().any(|part| part == name);
    if has("_delta_log") {
        Some("a Delta Lake table")
    } else if has(".hoodie") {
        Some("a Hudi table")
    } else if has("metadata") && path.to_string_lossy().ends_with(".metadata.json") {
        Some("an Iceberg table")
    } else {
        None
    }
}

/// Refuses a folder that holds the files of a table whose log lies above it.
pub fn check_not_versioned(folder: &Path) -> Result<()> {
    let whole = fs::canonicalize(folder).map_err(|error| open_error(folder, &error))?;
    for above in whole.ancestors() {
        let logs =
            ["_delta_log", ".hoodie"].map(PathBuf::from).into_iter().filter(|log| above.join(log).is_dir());
        let metadata = fs::read_dir(above.join("metadata")).into_iter().flatten().flatten();
        let mut marks = logs.chain(metadata.map(|entry| Path::new("metadata").join(entry.file_name())));
        if let Some(format) = marks.find_map(|mark| versioned_format(&mark)) {
            return refuse_versioned(&folder.display().to_string(), format);
        }
        // Only partitions and Iceberg's `data` stand between a table's files and its log.
        if !above.file_name().is_some_and(|name| name == "data" || name.to_string_lossy().contains('=')) {
            break;
        }
    }
    Ok(())
}

fn refuse_versioned<T>(place: &str, format: &str) -> Result<T> {
    refuse!(
        Table,
        "{place} holds files of {format}, which also keeps its deleted and replaced rows; export the table as Parquet"
    )
}

fn partition(folder: &str) -> Option<Partition> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (key, value) = folder.split_once('=')?;
    Some((decode(key), if value == "__HIVE_DEFAULT_PARTITION__" { String::new() } else { decode(value) }))
}
