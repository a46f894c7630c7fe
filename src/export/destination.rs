//! Whether a path may be written: output never replaces an input.

use std::path::Path;

use same_file::{Handle, is_same_file};

use crate::Result;
use crate::error::refuse;
use crate::spec::Spec;
use crate::table::Source;

/// Everything that a diagnosis reads: the table, and any test file or second table.
pub fn inputs(sources: &[Source], spec: &Spec) -> Vec<Source> {
    let mut inputs = sources.to_vec();
    inputs.extend(spec.clone().other_files().into_iter().map(|path| Source::Path(path.clone())));
    inputs
}

pub fn check_destination(path: &Path, inputs: &[Source]) -> Result<()> {
    let name = path.display();
    if path.is_dir() {
        refuse!(File, "{name} is a folder; name a file to write");
    }
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        refuse!(File, "cannot write {name}: there is no folder {}", folder.display());
    }
    if path.is_file() && inputs.iter().any(|input| reads(input, path)) {
        refuse!(File, "{name} is an input, and output never replaces one; choose another name");
    }
    Ok(())
}

/// Compares files and not names, so that no link or other spelling gets past.
fn reads(input: &Source, file: &Path) -> bool {
    match input {
        Source::Path(folder) if folder.is_dir() => match (file.canonicalize(), folder.canonicalize()) {
            (Ok(file), Ok(folder)) => file.starts_with(folder),
            _ => false,
        },
        // Opening a named pipe would wait for its writer.
        Source::Path(path) => path.is_file() && is_same_file(path, file).unwrap_or(false),
        Source::Stdin => {
            matches!((Handle::stdin(), Handle::from_path(file)), (Ok(stdin), Ok(file)) if stdin == file)
        }
        Source::Bytes { .. } => false,
    }
}
