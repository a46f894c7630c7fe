//! Opens every part, names the table's columns, and matches each part's columns to them.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::format::{self, OpenFile};
use super::input::Input;
use super::{ReadOptions, ReadSchema, ReadingNote, Source, cell, folder, limits};
use crate::error::refuse;
use crate::{Result, Task, names};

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
    /// The columns that only its folders name, with their values.
    pub partitions: Vec<(String, String)>,
    /// The table's column for each of its own, and then for each key.
    pub columns: Vec<usize>,
}

impl Schema {
    pub fn open(
        sources: &[Source],
        options: &ReadOptions,
        new_rows: Option<&ReadSchema>,
        memory: u64,
        task: &Task,
    ) -> Result<Self> {
        let (mut files, mut notes) = (Vec::new(), Vec::new());
        for source in sources {
            files.extend(folder::parts(source, &mut notes, task)?);
        }
        let open = |folder::FoundFile { input, mut partitions }| {
            task.check()?;
            let opened = format::open(&input, options, new_rows, memory, task);
            input.check_unchanged()?;
            let Some(opened) = opened? else { return Ok(None) };
            limits::check_columns(&input.name, opened.names.len())?;
            partitions.retain(|(key, _)| !opened.names.contains(key));
            Ok(Some(PartFile { input, file: opened, partitions, columns: Vec::new() }))
        };
        let opened: Vec<Result<_>> = files.into_par_iter().map(open).collect();
        let mut parts: Vec<PartFile> =
            opened.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        let Some(first) = parts.first() else { refuse!(Table, "{} is empty", table_name(sources)) };
        let (names, first_file) = (first.names(), first.input.name.clone());
        parts[0].columns = (0..names.len()).collect();
        for part in &mut parts[1..] {
            part.columns = match_columns(&names, &first_file, &part.names(), &part.input.name)?;
        }
        Ok(Self { names, parts, notes })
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

fn match_columns(names: &[String], first_file: &str, own: &[String], file: &str) -> Result<Vec<usize>> {
    const RULE: &str = "files read together must have the same columns";
    let exact: HashMap<&String, usize> = names.iter().zip(0..).collect();
    let mut matched = vec![false; names.len()];
    let mut columns = Vec::new();
    for name in own {
        match exact.get(name).copied().or_else(|| names::position(names.iter().map(String::as_str), name)) {
            Some(column) if !std::mem::replace(&mut matched[column], true) => columns.push(column),
            _ => refuse!(Table, "{file} has a column '{name}' that {first_file} lacks; {RULE}"),
        }
    }
    match matched.iter().position(|matched| !matched) {
        Some(column) => refuse!(Table, "{file} lacks the column '{}' of {first_file}; {RULE}", names[column]),
        None => Ok(columns),
    }
}

pub fn table_name(sources: &[Source]) -> String {
    match sources {
        [] => "the list of files".into(),
        [only] => only.name(),
        [first, rest @ ..] => format!("{} and {} more", first.name(), rest.len()),
    }
}
