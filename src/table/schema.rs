//! Opens every file, groups the files that have the same columns, and names those columns.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::folder::{self, FoundFile, Partition};
use super::format::{self, OpenFile};
use super::input::Input;
use super::parser::ColumnParser;
use super::{ReadAs, ReadOptions, ReadSchema, ReadingNote, Source, cell, limits};
use crate::{Result, Task};

/// Files with the same columns, whose rows are stacked.
pub struct Schema {
    /// Unique and never empty.
    pub names: Vec<String>,
    /// At least one. The first gives the order of the columns.
    pub parts: Vec<PartFile>,
    pub notes: Vec<ReadingNote>,
}

pub struct PartFile {
    pub input: Input,
    pub file: OpenFile,
    /// The columns that have one value in the whole file, which its folders name or its records all lack.
    pub partitions: Vec<Partition>,
    /// The table's column for each of its own, and then for each partition.
    pub columns: Vec<usize>,
}

/// Opens the files that hold anything. `new_rows` is the fit's schema, if they are a test set or rows to classify.
pub fn open_files(
    sources: &[Source],
    options: &ReadOptions,
    new_rows: Option<&ReadSchema>,
    notes: &mut Vec<ReadingNote>,
    memory: u64,
    task: &Task,
) -> Result<Vec<PartFile>> {
    let mut files = Vec::new();
    for source in sources {
        files.extend(folder::files(source, options, notes, task)?);
        // A shell pattern names a table's dead files along with its live ones.
        if let (Source::Path(path), [_, _, ..]) = (source, sources)
            && let Some(above) = path.parent().filter(|above| path.is_file() && above.is_dir())
        {
            folder::check_not_versioned(above)?;
        }
    }
    add_outer_partitions(&mut files, new_rows);
    let open = |FoundFile { input, mut partitions, archive, .. }| {
        task.check()?;
        let file = format::open(&input, options, new_rows, memory, task);
        input.check_unchanged()?;
        let Some(mut file) = file? else { return Ok(None) };
        file.reading.facts.extend(archive.map(|name| ("archive", name)));
        limits::check_columns(&input.name, file.names.len())?;
        let widths = file.inferred.iter().filter_map(|inferred| inferred.parser.vector_width());
        limits::check_vector(&input.name, widths.max().unwrap_or(0))?;
        partitions.retain(|(key, _)| !file.names.contains(key));
        Ok(Some(PartFile { input, file, partitions, columns: Vec::new() }))
    };
    let opened: Vec<Result<_>> = files.into_par_iter().map(open).collect();
    let mut parts: Vec<PartFile> = opened.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    add_omitted_columns(&mut parts, new_rows);
    add_omitted_index(&mut parts);
    Ok(parts)
}

/// A `key=value` folder in a source's own path makes a column if every file has that key, and it tells them apart
/// or the fit used it.
fn add_outer_partitions(files: &mut [FoundFile], new_rows: Option<&ReadSchema>) {
    let candidates = files.first().map(|file| file.outer_partitions.clone()).unwrap_or_default();
    for (key, first_value) in candidates.into_iter().rev() {
        let value = |file: &FoundFile| file.outer_partitions.iter().find(|(own, _)| *own == key).cloned();
        let Some(values) = files.iter().map(value).collect::<Option<Vec<Partition>>>() else { continue };
        let is_fitted = new_rows.is_some_and(|fitted| fitted.columns.contains_key(&key));
        if is_fitted || values.iter().any(|(_, value)| *value != first_value) {
            files.iter_mut().zip(values).for_each(|(file, partition)| file.partitions.insert(0, partition));
        }
    }
}

/// A key that all records of a JSON file lack is missing there, just as if only some of them lacked it. It is known
/// from the other parts, or from the fit. Files that share one key at most are different tables, to be joined.
fn add_omitted_columns(parts: &mut [PartFile], new_rows: Option<&ReadSchema>) {
    if !parts.iter().all(|part| part.file.omits_missing) {
        return;
    }
    let lower = |names: &[String]| names.iter().map(|name| name.to_lowercase()).collect::<HashSet<_>>();
    let own: Vec<Vec<String>> = parts.iter().map(PartFile::names).collect();
    let Some(first) = own.first().map(|names| lower(names)) else { return };
    if own[1..].iter().any(|names| lower(names).intersection(&first).count() <= 1) {
        return;
    }
    let mut all = own.concat();
    let fitted: Vec<String> = new_rows.iter().flat_map(|fitted| fitted.columns.keys().cloned()).collect();
    // A file with keys, but none of the fit's columns is the wrong file.
    if all.is_empty() || !lower(&fitted).is_disjoint(&lower(&all)) {
        all.extend(fitted);
    }
    for (part, own) in parts.iter_mut().zip(&own) {
        let mut known = lower(own);
        let omitted = all.iter().filter(|name| known.insert(name.to_lowercase()));
        part.partitions.extend(omitted.map(|name| (name.clone(), String::new())));
    }
}

/// pandas saves its row numbers only if they are out of order, so some parts of one table may lack them.
fn add_omitted_index(parts: &mut [PartFile]) {
    let without_index = |file: &OpenFile| {
        let (last, others) = file.names.split_last()?;
        (last.is_empty() && file.index == [others.len()]).then(|| others.to_vec())
    };
    let Some(names) = parts.iter().find_map(|part| without_index(&part.file)) else { return };
    for part in parts.iter_mut().filter(|part| part.file.names == names) {
        part.partitions.insert(0, Partition::default());
        part.file.index.push(names.len());
    }
}

/// An array is named after its file, and new rows come in another file. So an array that the fit does not know stands
/// for the fit's vector column, if just one is left that no file has. In a test set, one with a single
/// value for each row stands for the label.
pub fn name_arrays_as_fitted(parts: &mut [PartFile], fitted: &ReadSchema) {
    let is_absent = |name: &String| parts.iter().all(|part| !part.file.names.contains(name));
    let absent: Vec<(&String, usize)> = (fitted.columns.iter())
        .filter_map(|(name, read_as)| match read_as {
            ReadAs::Vector { width } if is_absent(name) => Some((name, *width)),
            _ => None,
        })
        .collect();
    let mut label =
        Some(&fitted.label).filter(|label| !label.is_empty() && !fitted.keeps_every_line && is_absent(label));
    let is_unknown =
        |file: &&mut OpenFile| file.is_named_after_file && !fitted.columns.contains_key(&file.names[0]);
    for file in parts.iter_mut().map(|part| &mut part.file).filter(is_unknown) {
        let Some(width) = file.inferred[0].parser.vector_width() else {
            file.names[0] = label.take().unwrap_or(&file.names[0]).clone();
            continue;
        };
        // A lone vector of another width is taken too, so that the refusal names the widths.
        let mut suitable = absent.iter().filter(|&&(_, own)| own == width || absent.len() == 1);
        if let (Some((name, _)), None) = (suitable.next(), suitable.next()) {
            file.names[0].clone_from(name);
        }
    }
}

impl Schema {
    /// One schema for each set of files with the same columns, in any order and letter case.
    pub fn group(parts: Vec<PartFile>) -> Vec<Self> {
        let mut schemas: Vec<Self> = Vec::new();
        for mut part in parts {
            let names = part.names();
            let alike = schemas.iter_mut().find_map(|schema| Some((schema.match_columns(&names)?, schema)));
            if let Some((columns, schema)) = alike {
                part.columns = columns;
                schema.widen_vectors(&part);
                schema.parts.push(part);
            } else {
                part.columns = (0..names.len()).collect();
                schemas.push(Self { names, parts: vec![part], notes: Vec::new() });
            }
        }
        schemas
    }

    /// The schema's column for each of `own`; `None` unless they are the same columns.
    fn match_columns(&self, own: &[String]) -> Option<Vec<usize>> {
        if own.len() != self.names.len() {
            return None;
        }
        let mut unmatched: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        let exact: Vec<Option<usize>> = own.iter().map(|name| unmatched.remove(name)).collect();
        let mut by_lower_case: HashMap<String, usize> =
            unmatched.into_iter().map(|(name, column)| (name.to_lowercase(), column)).collect();
        exact
            .into_iter()
            .zip(own)
            .map(|(exact, name)| exact.or_else(|| by_lower_case.remove(&name.to_lowercase())))
            .collect()
    }

    /// The first part decides how a column is read, so it learns of longer vectors in the others. A sparse file
    /// shows no more of the width than it uses.
    fn widen_vectors(&mut self, next: &PartFile) {
        for (inferred, &column) in next.file.inferred.iter().zip(&next.columns) {
            if let (Some(width), Some(first)) =
                (inferred.parser.vector_width(), self.parts[0].file.inferred.get_mut(column))
                && first.parser.vector_width() < Some(width)
            {
                first.parser = ColumnParser::vector(width);
            }
        }
    }
}

impl PartFile {
    /// An empty name becomes `c` and its position; a repeated one gains `_2`, `_3` and so on.
    fn names(&self) -> Vec<String> {
        let written = self.file.names.iter().chain(self.partitions.iter().map(|(key, _)| key));
        let mut names: Vec<String> = written.map(|name| one_line(&cell::clean(name))).collect();
        let mut taken = HashSet::default();
        let lacking: Vec<usize> =
            (0..names.len()).filter(|&at| names[at].is_empty() || !taken.insert(names[at].clone())).collect();
        let mut copies: HashMap<String, usize> = HashMap::default();
        for at in lacking {
            let stem = if names[at].is_empty() { format!("c{}", at + 1) } else { names[at].clone() };
            let copy = copies.entry(stem.clone()).or_insert(1);
            names[at] = stem.clone();
            while !taken.insert(names[at].clone()) {
                *copy += 1;
                names[at] = format!("{stem}_{copy}");
            }
        }
        names
    }
}

/// A heading wrapped inside its cell, as one line that can be typed.
fn one_line(name: &str) -> String {
    if name.contains('\n') { name.split_whitespace().collect::<Vec<_>>().join(" ") } else { name.into() }
}

pub fn table_name(sources: &[Source]) -> String {
    match sources {
        [] => "the list of files".into(),
        [only] => only.name(),
        [first, rest @ ..] => format!("{} and {} more", first.name(), rest.len()),
    }
}
