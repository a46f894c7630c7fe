//! The files inside zip and tar archives. Nothing is ever written under a member's name.

use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;

use zip::{CompressionMethod, ZipArchive};

use super::input::{Input, InputCursor};
use super::limits::Unpacked;
use super::temporary::{disk_error, temporary_file};
use crate::{Result, Task};

/// Where a tar header holds the word `ustar`.
const TAR_MARK: Range<usize> = 257..262;

pub struct Archive {
    input: Input,
    /// The path of each file in it.
    pub paths: Vec<PathBuf>,
    members: ArchiveMembers,
}

enum ArchiveMembers {
    /// Each file's number among the entries.
    Zip { archive: ZipArchive<InputCursor>, entries: Vec<usize> },
    /// Each file's bytes.
    Tar(Vec<Range<u64>>),
}

/// Several formats are zip files inside.
#[derive(Debug, PartialEq)]
pub enum ZipContents {
    Workbook,
    Arrays,
    Pickle,
    Files,
}

impl Archive {
    /// `None` unless the input is an archive of ordinary files.
    pub fn open(input: &Input, task: &Task) -> Result<Option<Self>> {
        let head = input.head(TAR_MARK.end)?;
        if head.starts_with(b"PK\x03\x04") {
            let archive = Self::zip(&input.unpacked(task)?)?;
            return Ok((archive.contents() == ZipContents::Files).then_some(archive));
        }
        // The name in a header is padded with zeros, which text does not have.
        if head.get(TAR_MARK) == Some(b"ustar") && head.contains(&0) {
            return Self::tar(input.unpacked(task)?).map(Some);
        }
        Ok(None)
    }

    pub fn zip(input: &Input) -> Result<Self> {
        let damaged = |error| input.error(format!("it is damaged or cut short ({error})"));
        let archive = ZipArchive::new(input.reader(None)?).map_err(damaged)?;
        let (mut paths, mut entries) = (Vec::new(), Vec::new());
        for (entry, name) in archive.file_names().enumerate() {
            let name = name.map_err(damaged)?.replace('\\', "/");
            if !name.ends_with('/') {
                paths.push(name.into());
                entries.push(entry);
            }
        }
        Ok(Self { input: input.clone(), paths, members: ArchiveMembers::Zip { archive, entries } })
    }

    fn tar(input: Input) -> Result<Self> {
        let (mut archive, mut paths, mut places) =
            (tar::Archive::new(input.reader(None)?), Vec::new(), Vec::new());
        let mut list = || -> io::Result<()> {
            for entry in archive.entries_with_seek()? {
                let entry = entry?;
                if entry.header().entry_type().is_file() {
                    paths.push(entry.path()?.into_owned());
                    places.push(
                        entry.raw_file_position()..entry.raw_file_position().saturating_add(entry.size()),
                    );
                }
            }
            Ok(())
        };
        list().map_err(|error| input.error(error))?;
        Ok(Self { input, paths, members: ArchiveMembers::Tar(places) })
    }

    pub fn contents(&self) -> ZipContents {
        let has = |name: &str| self.paths.iter().any(|path| path.as_os_str() == name);
        if ["_rels/.rels", "[Content_Types].xml", "xl/workbook.xml", "content.xml"].into_iter().any(has) {
            ZipContents::Workbook
        } else if self.paths.iter().all(|path| path.extension().is_some_and(|extension| extension == "npy")) {
            ZipContents::Arrays
        } else if self.paths.iter().any(|path| path.ends_with("data.pkl")) {
            ZipContents::Pickle
        } else {
            ZipContents::Files
        }
    }

    /// The files at these places among `paths`. Compressed ones are unpacked into one temporary file.
    pub fn extract(&mut self, wanted: &[usize], task: &Task) -> Result<Vec<Input>> {
        let (input, mut unpacked) = (&self.input, None);
        // For each file its bytes, and whether they lie in the temporary file.
        let (mut places, mut unpacked_size) = (Vec::new(), 0);
        for &at in wanted {
            task.check()?;
            let member = match &mut self.members {
                ArchiveMembers::Tar(stored) => {
                    places.push((stored[at].clone(), false));
                    continue;
                }
                ArchiveMembers::Zip { archive, entries } => archive.by_index(entries[at]),
            };
            let member = member.map_err(|error| input.error(error))?;
            if let (CompressionMethod::Stored, Some(start)) = (member.compression(), member.data_start()) {
                places.push((start..start.saturating_add(member.size()), false));
                continue;
            }
            let file = match &mut unpacked {
                Some(file) => file,
                none => none.insert(io::BufWriter::new(temporary_file().map_err(disk_error)?)),
            };
            let mut bytes = Unpacked::new(member, input.size).after(unpacked_size);
            let size = io::copy(bytes.by_ref(), file).map_err(|error| match error.raw_os_error() {
                Some(_) => disk_error(error),
                None => input.error(error),
            })?;
            places.push((unpacked_size..unpacked_size + size, true));
            unpacked_size += size;
        }
        let unpacked = match unpacked {
            Some(file) => {
                let file = file.into_inner().map_err(|error| disk_error(error.into_error()))?;
                Input::temporary(input.name.clone(), file, unpacked_size)?
            }
            None => input.clone(),
        };
        let member = |(&at, (bytes, is_unpacked)): (&usize, (Range<u64>, bool))| {
            let name = self.paths[at].to_string_lossy().into();
            if is_unpacked { &unpacked } else { input }.slice(name, bytes.start, bytes.end - bytes.start)
        };
        wanted.iter().zip(places).map(member).collect()
    }
}
