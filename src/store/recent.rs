//! The tables opened lately, newest first.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Access, write_atomically};
use crate::Result;

const VERSION: u32 = 1;
const FILE: &str = "recent.json";
/// The picker shows these above the samples, on a screen of 24 lines.
const KEPT: usize = 8;

#[derive(Serialize, Deserialize)]
struct RecentFile {
    version: u32,
    tables: Vec<Vec<PathBuf>>,
}

/// Each table is one or more files. A damaged list is an empty one.
pub fn recent(folder: &Path) -> Vec<Vec<PathBuf>> {
    let saved =
        fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice::<RecentFile>(&bytes).ok());
    saved.filter(|saved| saved.version == VERSION).map_or_else(Vec::new, |saved| saved.tables)
}

pub fn remember(folder: &Path, files: &[PathBuf]) -> Result<()> {
    let others = recent(folder).into_iter().filter(|table| table != files);
    let saved = RecentFile {
        version: VERSION,
        tables: [files.to_vec()].into_iter().chain(others).take(KEPT).collect(),
    };
    write_atomically(&folder.join(FILE), Access::Private, |out| {
        Ok(serde_json::to_writer_pretty(out, &saved)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_comes_first_and_only_once() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b", "a"] {
            remember(folder.path(), &[name.into()]).unwrap();
        }
        assert_eq!(recent(folder.path()), [[PathBuf::from("a")], [PathBuf::from("b")]]);
    }
}
