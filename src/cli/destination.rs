//! Where a command's result goes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::console::{self, with_progress};
use crate::export::{self, Contents, TableFormat};
use crate::store::{self, Access};
use crate::table::Source;
use crate::{Result, Task};

/// A file, or standard output.
#[derive(Clone, Copy)]
pub struct Destination<'a>(pub Option<&'a Path>);

impl<'a> Destination<'a> {
    /// This is done before the work, so that a slip does not cost the wait.
    pub fn checked(path: Option<&'a Path>, contents: Contents, inputs: &[Source]) -> Result<Self> {
        let path = path.filter(|path| path.as_os_str() != "-");
        if let Some(path) = path {
            export::check_destination(path, inputs)?;
            export::check_name(path, contents)?;
        }
        Ok(Self(path))
    }

    pub fn is_terminal(self) -> bool {
        self.0.is_none() && io::stdout().is_terminal()
    }

    pub fn write(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.0 {
            Some(path) => store::write_atomically(path, Access::Shared, write),
            None => console::print(write),
        }
    }

    pub fn write_table(
        self,
        write: impl FnOnce(TableFormat, &Task, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.is_terminal() {
            // A progress bar would be drawn across the rows as they scroll by.
            return self.write(|out| write(TableFormat::Screen, &Task::default(), out));
        }
        let format = self.0.map_or(TableFormat::Csv, TableFormat::for_path);
        with_progress("writing", |task| self.write(|out| write(format, task, out)))
    }
}
