//! The choices made for a table, kept between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::{Access, write_atomically};
use crate::spec::Spec;
use crate::table::{self, Source};
use crate::{Result, Task};

const VERSION: u32 = 1;

/// Where the choices for some files are kept, and how those files stood when they were opened.
#[derive(Debug, Clone, PartialEq)]
pub struct Workspace {
    path: PathBuf,
    files: Vec<PathBuf>,
    stamps: Vec<Stamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    /// Seconds and nanoseconds since 1970.
    modified: (u64, u32),
    /// A checksum of the stamps of a folder's parts. Its own time stays as it is when one is rewritten.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct WorkspaceFile {
    version: u32,
    files: Vec<PathBuf>,
    stamps: Vec<Stamp>,
    spec: Spec,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Restored {
    Nothing,
    /// Damaged, or from a later version.
    Unreadable,
    /// If the files have `changed`, rows that were set aside are forgotten: their numbers now mean other rows.
    Choices {
        spec: Box<Spec>,
        changed: bool,
    },
}

/// The folder for workspaces and the list of recent files.
pub fn state_folder() -> Option<PathBuf> {
    super::folders().map(|all| all.state_dir().unwrap_or(all.data_local_dir()).into())
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let facts = fs::metadata(path).ok().filter(|facts| facts.is_file() || facts.is_dir())?;
        let age = facts.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let parts = if facts.is_dir() { Some(Self::of_parts(path)?) } else { None };
        Some(Self { bytes: facts.len(), modified: (age.as_secs(), age.subsec_nanos()), parts })
    }

    fn of_parts(folder: &Path) -> Option<u32> {
        let (mut parts, mut checksum) = (table::files_in(folder, &Task::default()).ok()?, flate2::Crc::new());
        parts.sort_unstable();
        for part in parts {
            let Self { bytes, modified, .. } = Self::of(&folder.join(&part))?;
            checksum.update(format!("{} {bytes} {modified:?}", part.display()).as_bytes());
        }
        Some(checksum.sum())
    }

    /// A workspace of the first release says nothing of a folder's parts.
    fn still_holds(&self, now: &Self) -> bool {
        *now == Self { parts: self.parts.or(now.parts), ..*self }
    }
}

impl Workspace {
    /// `None` for a pipe or a sample, which cannot be known again.
    pub fn of(folder: &Path, sources: &[Source]) -> Option<Self> {
        let known = |source: &Source| {
            let Source::Path(path) = source else { return None };
            let stamp = Stamp::of(path)?;
            Some((fs::canonicalize(path).ok().filter(|path| path.to_str().is_some())?, stamp))
        };
        let (files, stamps): (Vec<_>, _) = sources.iter().map(known).collect::<Option<_>>()?;
        let mut name = flate2::Crc::new();
        files.iter().for_each(|file| name.update(file.as_os_str().as_encoded_bytes()));
        let path = folder.join("workspaces").join(format!("{:08x}.json", name.sum()));
        (!files.is_empty()).then_some(Self { path, files, stamps })
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn restore(&self) -> Restored {
        let Ok(bytes) = fs::read(&self.path) else { return Restored::Nothing };
        match serde_json::from_slice::<WorkspaceFile>(&bytes) {
            Ok(saved) if saved.version != VERSION => Restored::Unreadable,
            Ok(saved) if saved.files != self.files => Restored::Nothing,
            Ok(WorkspaceFile { mut spec, stamps, .. }) => {
                let changed = stamps.len() != self.stamps.len()
                    || stamps.iter().zip(&self.stamps).any(|(then, now)| !then.still_holds(now));
                if changed {
                    spec.set_aside.clear();
                }
                Restored::Choices { spec: spec.into(), changed }
            }
            Err(_) => Restored::Unreadable,
        }
    }

    pub fn save(&self, mut spec: Spec) -> Result<()> {
        // The next run may start in another folder.
        for path in spec.other_files() {
            if let Ok(absolute) = std::path::absolute(&path) {
                *path = absolute;
            }
        }
        let saved =
            WorkspaceFile { version: VERSION, files: self.files.clone(), stamps: self.stamps.clone(), spec };
        write_atomically(&self.path, Access::Private, |out| Ok(serde_json::to_writer_pretty(out, &saved)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{Folding, Metric};

    #[test]
    fn choices_come_back_and_a_changed_file_loses_only_its_row_numbers() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.csv");
        let workspace = || Workspace::of(folder.path(), &[Source::Path(file.clone())]).unwrap();
        fs::write(&file, "x").unwrap();
        assert_eq!(workspace().restore(), Restored::Nothing);
        let spec = Spec { seed: 4, set_aside: vec![7], ..Spec::default() };
        workspace().save(spec.clone()).unwrap();
        assert_eq!(workspace().restore(), Restored::Choices { spec: spec.into(), changed: false });
        fs::write(&file, "longer").unwrap();
        let kept = Spec { seed: 4, ..Spec::default() };
        assert_eq!(workspace().restore(), Restored::Choices { spec: kept.into(), changed: true });
        fs::write(workspace().path, "{\"version\": 1, \"fi").unwrap();
        assert_eq!(workspace().restore(), Restored::Unreadable);
        assert_eq!(Workspace::of(folder.path(), &[Source::Stdin]), None);
    }

    #[test]
    fn a_rewritten_part_voids_the_row_numbers_of_its_folder() {
        let (state, parts) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let workspace = || Workspace::of(state.path(), &[Source::Path(parts.path().into())]).unwrap();
        fs::write(parts.path().join("a.csv"), "x").unwrap();
        workspace().save(Spec { set_aside: vec![7], ..Spec::default() }).unwrap();
        assert!(matches!(workspace().restore(), Restored::Choices { changed: false, .. }));
        fs::write(parts.path().join("a.csv"), "longer").unwrap();
        assert_eq!(workspace().restore(), Restored::Choices { spec: Spec::default().into(), changed: true });
    }

    #[test]
    fn a_version_1_workspace_is_read() {
        let workspace = Workspace {
            path: concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/workspace-v1.json").into(),
            files: vec!["/data/patients.csv".into()],
            stamps: vec![Stamp { bytes: 1200, modified: (1_700_000_000, 0), parts: None }],
        };
        let Restored::Choices { spec, changed: false } = workspace.restore() else { panic!("not restored") };
        assert_eq!((spec.label.as_deref(), spec.metric), (Some("outcome"), Metric::Recall(0.9)));
        assert_eq!((spec.folding, spec.set_aside), (Folding::Group("patient".into()), vec![3, 17]));
        assert_eq!((spec.filters[0].to_string(), spec.reading.na.len()), ("age>=18".into(), 1));
    }
}
