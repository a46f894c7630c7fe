//! Writing a file so that a reader, or a crash, meets the old one or the whole new one.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The program's own state, for the user's eyes alone. Missing folders are made.
    Private,
    /// A result. It gets the usual permissions, or those of the file that it replaces.
    Shared,
}

/// Writes to a draft beside `path`, then renames it. The draft has no name until it is complete, so a signal that
/// ends the program leaves nothing behind. An [`Error`] that `write` wraps with [`io::Error::other`] comes back as it is.
pub fn write_atomically(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace(path, access, write).map_err(|error| {
        error
            .downcast()
            .unwrap_or_else(|error| Error::File(format!("cannot write {}: {error}", path.display()).into()))
    })
}

fn replace(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    match &existing {
        // A device or a pipe takes the bytes where it stands; a rename would destroy it.
        Some(existing) if !existing.is_file() => return fill(&File::create(path)?, write),
        Some(existing) if existing.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        _ => {}
    }
    // A link keeps pointing at the new contents.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    if access == Access::Private {
        make_private_folder(folder)?;
    }
    let unnamed = create_unnamed(folder, access)?;
    fill(&unnamed, write)?;
    // Private state is saved on every change and its readers survive damage, so it skips this wait.
    let settle = |file: &File| match (access, &existing) {
        (Access::Private, _) => Ok(()),
        (Access::Shared, None) => file.sync_data(),
        (Access::Shared, Some(old)) => {
            file.set_permissions(old.permissions()).and_then(|()| file.sync_data())
        }
    };
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(".sepscope-");
    let linked = settle(&unnamed).and_then(|()| drafts.make_in(folder, |path| link(&unnamed, path)));
    let draft = match linked {
        Ok(draft) => draft.into_temp_path(),
        // Where a file cannot be given a name, its bytes are copied to one that has.
        Err(_) => {
            let draft = drafts.make_in(folder, |path| options(access).create_new(true).open(path))?;
            settle(draft.as_file())?;
            (&unnamed).rewind()?;
            io::copy(&mut &unnamed, &mut draft.as_file())?;
            settle(draft.as_file())?;
            draft.into_temp_path()
        }
    };
    draft.persist(path).map_err(|failure| failure.error)
}

#[cfg(target_os = "linux")]
fn create_unnamed(folder: &Path, access: Access) -> io::Result<File> {
    let mut options = options(access);
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::TMPFILE.bits() as i32);
    options.open(folder).or_else(|_| create_unlinked(folder))
}

#[cfg(not(target_os = "linux"))]
fn create_unnamed(folder: &Path, _: Access) -> io::Result<File> {
    create_unlinked(folder)
}

/// Only the kind of an error is passed on, since its text names the draft, which means nothing to the user.
fn create_unlinked(folder: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder).map_err(|error| error.kind().into())
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn fill(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = BufWriter::with_capacity(1 << 16, file);
    write(&mut buffered)?;
    buffered.flush()
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn options(access: Access) -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if access == Access::Private { 0o600 } else { 0o666 },
    );
    options.read(true).write(true);
    options
}

fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(path: &Path, access: Access, text: &str) -> Result<()> {
        write_atomically(path, access, |out| out.write_all(text.as_bytes()))
    }

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.txt");
        put(&path, Access::Shared, "old").unwrap();
        let failure = write_atomically(&path, Access::Shared, |out| {
            out.write_all(b"half")?;
            Err(io::Error::other(Error::Cancelled))
        });
        assert_eq!(failure, Err(Error::Cancelled));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_draft_has_no_name_that_a_signal_could_leave_behind() {
        let folder = tempfile::tempdir().unwrap();
        let written = write_atomically(&folder.path().join("report.txt"), Access::Shared, |out| {
            out.write_all(b"half")?;
            assert_eq!(fs::read_dir(folder.path())?.count(), 0);
            Ok(())
        });
        assert_eq!((written, fs::read_dir(folder.path()).unwrap().count()), (Ok(()), 1));
    }

    #[test]
    fn a_missing_folder_is_made_for_private_state_only() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a/b/state.json");
        let refusal = put(&path, Access::Shared, "x").unwrap_err().to_string();
        assert!(refusal.contains("state.json") && !refusal.contains(".sepscope-"), "{refusal}");
        assert_eq!(put(&path, Access::Private, "x"), Ok(()));
    }

    #[cfg(unix)]
    #[test]
    fn a_private_file_stays_private_and_a_link_stays_a_link() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        put(&file, Access::Private, "old").unwrap();
        symlink(&file, &link).unwrap();
        put(&link, Access::Shared, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    }
}
