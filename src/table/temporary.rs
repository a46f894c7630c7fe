//! Temporary files. They have no name, so none can be left behind.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::message::message;

/// Where Unix systems keep temporary files that must be on a disk.
const ON_DISK: &str = "/var/tmp";

pub fn temporary_file() -> io::Result<File> {
    tempfile::tempfile_in(folder_on_disk(std::env::temp_dir()))
}

/// The usual folder, unless it is in memory, where a file would free none, and another is at hand.
fn folder_on_disk(usual: PathBuf) -> PathBuf {
    if !is_in_memory(&usual) {
        return usual;
    }
    let cache = directories::BaseDirs::new().map(|folders| folders.cache_dir().to_owned());
    let mut others = [PathBuf::from(ON_DISK)].into_iter().chain(cache);
    others.find(|folder| !is_in_memory(folder) && tempfile::tempfile_in(folder).is_ok()).unwrap_or(usual)
}

#[cfg(target_os = "linux")]
fn is_in_memory(folder: &Path) -> bool {
    // The kernel's numbers for tmpfs and ramfs.
    const IN_MEMORY: [u32; 2] = [0x0102_1994, 0x8584_58f6];
    rustix::fs::statfs(folder).is_ok_and(|system| IN_MEMORY.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_in_memory(_: &Path) -> bool {
    false
}

pub fn disk_error(error: io::Error) -> Error {
    let (folder, cause) = (folder_on_disk(std::env::temp_dir()).display().to_string(), error.kind());
    Error::File(message![
        "cannot keep a temporary file in {folder} ({cause}); free some space, or point TMPDIR at another folder"
    ])
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_in_memory_gives_way_to_one_on_disk() {
        let (memory, disk) = (Path::new("/dev/shm"), Path::new(ON_DISK));
        assert!(is_in_memory(memory));
        if !is_in_memory(disk) && tempfile::tempfile_in(disk).is_ok() {
            assert_eq!(folder_on_disk(memory.into()), disk);
            assert_eq!(folder_on_disk(disk.into()), disk);
        }
    }
}
