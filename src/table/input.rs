//! Bytes that can be read more than once, wherever they come from, and unpacked if they are compressed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::limits;
use super::temporary::{disk_error, temporary_file};
use crate::error::refuse;
use crate::message::message;
use crate::text::harmless;
use crate::{Error, Result, Task};

#[derive(Debug, Clone)]
pub struct Input {
    pub name: String,
    /// As stored, so before unpacking.
    pub size: u64,
    pub compression: Option<Compression>,
    location: Location,
    /// Where its bytes start there. Only a member of an archive starts past 0.
    start: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

#[derive(Debug, Clone)]
enum Location {
    /// Opened anew for each read, since a folder may hold more files than a process may have open.
    Path {
        path: PathBuf,
        size: u64,
        modified: Option<SystemTime>,
    },
    Held(Handle),
}

#[derive(Debug, Clone)]
enum Handle {
    File(Arc<File>),
    Bytes(Arc<[u8]>),
}

/// A position in an input. Clones move independently.
#[derive(Debug, Clone)]
pub struct InputCursor {
    handle: Handle,
    start: u64,
    size: u64,
    at: u64,
    /// Is told of every byte read.
    task: Option<Task>,
}

impl Input {
    pub fn bytes(name: String, bytes: Arc<[u8]>) -> Result<Self> {
        Self::new(name, bytes.len() as u64, Location::Held(Handle::Bytes(bytes)))
    }

    pub fn file(name: String, path: &Path, task: &Task) -> Result<Self> {
        let failed = |error| open_error(path, &error);
        let metadata = fs::metadata(path).map_err(failed)?;
        #[cfg(unix)]
        if std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type()) {
            refuse!(File, "{} is a device, not a table", path.display());
        }
        if !metadata.is_file() {
            return Self::pipe(name, path, task, || File::open(path).map_err(failed));
        }
        Self::new(
            name,
            metadata.len(),
            Location::Path { path: path.into(), size: metadata.len(), modified: metadata.modified().ok() },
        )
    }

    /// A pipe gives its bytes once, so they are kept on disk under `key` for as long as the program runs.
    pub fn pipe<R: Read>(
        name: String,
        key: &Path,
        task: &Task,
        open: impl FnOnce() -> Result<R>,
    ) -> Result<Self> {
        static DRAINED: Mutex<BTreeMap<PathBuf, Result<Input>>> = Mutex::new(BTreeMap::new());
        let mut drained = DRAINED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(input) = drained.get(key) {
            return input.clone();
        }
        task.begin(None);
        // Not cancellable: the next read would get half a table.
        let input = Self::spool(name, open()?, |bytes| {
            task.advance(bytes);
            Ok(())
        });
        drained.entry(key.into()).or_insert(input).clone()
    }

    fn spool(name: String, mut from: impl Read, copied: impl Fn(u64) -> Result<()>) -> Result<Self> {
        let mut file = temporary_file().map_err(disk_error)?;
        let (mut block, mut size) = (Vec::new(), 0);
        loop {
            block.clear();
            from.by_ref().take(1 << 20).read_to_end(&mut block).map_err(|error| read_error(&name, error))?;
            file.write_all(&block).map_err(disk_error)?;
            size += block.len() as u64;
            copied(block.len() as u64)?;
            limits::check_pipe(&name, size, &block)?;
            if block.is_empty() {
                return Self::temporary(name, file, size);
            }
        }
    }

    /// The `size` bytes that have been written to a temporary file.
    pub fn temporary(name: String, file: File, size: u64) -> Result<Self> {
        Self::new(name, size, Location::Held(Handle::File(Arc::new(file))))
    }

    /// Some of the stored bytes, as an input of their own.
    pub fn slice(&self, name: String, start: u64, size: u64) -> Result<Self> {
        if start.checked_add(size).is_none_or(|end| end > self.size) {
            return Err(self.error("it is cut short"));
        }
        Self { name, size, compression: None, location: self.location.clone(), start: self.start + start }
            .with_compression()
    }

    fn new(name: String, size: u64, location: Location) -> Result<Self> {
        Self { name, size, compression: None, location, start: 0 }.with_compression()
    }

    fn with_compression(mut self) -> Result<Self> {
        self.compression = match self.head(4)?.as_slice() {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Compression::Zstd),
            _ => None,
        };
        Ok(self)
    }

    /// The stored bytes. Reading them advances `task`.
    pub fn reader(&self, task: Option<&Task>) -> Result<InputCursor> {
        let handle = match &self.location {
            Location::Path { path, .. } => {
                Handle::File(Arc::new(File::open(path).map_err(|error| open_error(path, &error))?))
            }
            Location::Held(handle) => handle.clone(),
        };
        Ok(InputCursor { handle, start: self.start, size: self.size, at: 0, task: task.cloned() })
    }

    /// The unpacked bytes, from the start.
    pub fn stream(&self, task: Option<&Task>) -> Result<Box<dyn Read + Send>> {
        let reader = self.reader(task)?;
        let Some(compression) = self.compression else { return Ok(Box::new(reader)) };
        let packed = BufReader::with_capacity(1 << 16, reader);
        Ok(match compression {
            Compression::Gzip => {
                Box::new(limits::Unpacked::new(flate2::bufread::MultiGzDecoder::new(packed), self.size))
            }
            Compression::Zstd => {
                let decoder = zstd::Decoder::with_buffer(packed).map_err(|error| self.error(error))?;
                Box::new(limits::Unpacked::new(decoder, self.size))
            }
        })
    }

    /// Up to `most` unpacked bytes from the start.
    pub fn head(&self, most: usize) -> Result<Vec<u8>> {
        let mut head = Vec::with_capacity(most.min(self.size as usize));
        self.stream(None)?.take(most as u64).read_to_end(&mut head).map_err(|error| self.error(error))?;
        Ok(head)
    }

    /// The same content without compression, for formats that jump about.
    pub fn unpacked(&self, task: &Task) -> Result<Self> {
        match self.compression {
            Some(_) => Self::spool(self.name.clone(), self.stream(None)?, |_| task.check()),
            None => Ok(self.clone()),
        }
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if let Location::Path { path, size, modified } = &self.location
            && !fs::metadata(path).is_ok_and(|now| now.len() == *size && now.modified().ok() == *modified)
        {
            refuse!(
                File,
                "{} changed while it was read; try again once it is complete, or use a copy",
                self.name
            );
        }
        Ok(())
    }

    pub fn error(&self, error: impl ToString) -> Error {
        read_error(&self.name, error)
    }
}

impl Read for InputCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.size.saturating_sub(self.at).min(buffer.len() as u64) as usize;
        match &self.handle {
            _ if count == 0 => {}
            Handle::File(file) => read_exact_at(file, &mut buffer[..count], self.start + self.at)?,
            Handle::Bytes(bytes) => {
                buffer[..count].copy_from_slice(&bytes[(self.start + self.at) as usize..][..count])
            }
        }
        self.at += count as u64;
        if let Some(task) = &self.task {
            task.advance(count as u64);
        }
        Ok(count)
    }
}

impl Seek for InputCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(not(unix))]
pub fn read_exact_at(mut file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    static CURSOR: Mutex<()> = Mutex::new(());
    let _turn = CURSOR.lock();
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

pub fn open_error(path: &Path, error: &io::Error) -> Error {
    let message = match error.kind() {
        io::ErrorKind::NotFound => format!("no such file: {}", path.display()),
        kind => format!("cannot open {}: {kind}", path.display()),
    };
    Error::File(message.into())
}

pub fn read_error(name: &str, error: impl ToString) -> Error {
    let cause = harmless(error.to_string().lines().next().unwrap_or_default()).to_string();
    Error::Table(message!["cannot read {name}: {cause}"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_grows_after_it_was_opened_is_refused() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"x\n1\n").unwrap();
        let input = Input::file("t".into(), file.path(), &Task::default()).unwrap();
        assert_eq!(input.check_unchanged(), Ok(()));
        file.write_all(b"2\n").unwrap();
        assert!(input.check_unchanged().unwrap_err().to_string().contains("changed while it was read"));
    }
}
