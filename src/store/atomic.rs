//! Writing a file so that a reader, or a crash, meets the old one or the whole new one.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The program's own state, for the user's eyes alone. Missing folders are made.
    Private,
    /// A result. It gets the usual permissions, or those of the file that it replaces.
    Shared,
}

/// Writes to a draft beside `path`, then renames it. An [`Error`] that `write` wraps with
/// [`io::Error::other`] comes back as it is.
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
    // Opened here so that an error does not name the draft, which means nothing to the user.
    let draft = tempfile::Builder::new().prefix(".sepscope-").make_in(folder, |path| create(path, access))?;
    if let (Access::Shared, Some(existing)) = (access, existing) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file(), write)?;
    // Private state is saved on every change and its readers survive damage, so it skips this wait.
    if access == Access::Shared {
        draft.as_file().sync_data()?;
    }
    draft.into_temp_path().persist(path).map_err(|failure| failure.error)
}

fn fill(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = BufWriter::with_capacity(1 << 16, file);
    write(&mut buffered)?;
    buffered.flush()
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn create(path: &Path, access: Access) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if access == Access::Private { 0o600 } else { 0o666 },
    );
    options.write(true).create_new(true).open(path)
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
