//! The bounds past which a table is refused before it can exhaust the machine.

use std::io::{self, Read};

use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Result;
use crate::error::refuse;
use crate::setting::Setting;
use crate::text::count;

/// Several times the widest real tables, which have a column for each gene or transcript.
pub const COLUMNS: usize = 200_000;
/// Without a limit, a file that lacks line ends would be held in memory whole.
pub const LINE_BYTES: usize = 32 << 20;
/// A pipe is copied to disk, which an endless one would fill.
const PIPE_BYTES: u64 = 32 << 30;
/// Compressed data may grow to this size, or by `UNPACKED_RATIO` if that is more.
const UNPACKED_BYTES: u64 = 1 << 30;
const UNPACKED_RATIO: u64 = 200;
/// A file that needs no more than this is opened under any budget, since the program itself takes about as much.
const ALWAYS_AFFORDABLE: u64 = 64 << 20;
/// Stands in where the system does not tell its memory.
const ASSUMED_MEMORY: u64 = 4 << 30;

/// The default memory budget in bytes: half of what the machine or its control group allows.
pub fn default_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = if system.total_memory() > 0 { system.total_memory() } else { ASSUMED_MEMORY };
    // The process's own group counts the limits of those above it. A container may show only its root group.
    let own = sysinfo::get_current_pid().ok().and_then(|id| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[id]),
            false,
            ProcessRefreshKind::nothing().without_tasks(),
        );
        system.process(id)?.cgroup_limits()
    });
    own.or_else(|| system.cgroup_limits()).map_or(machine, |group| group.total_memory.min(machine)) / 2
}

pub fn check_columns(file: &str, columns: usize) -> Result<()> {
    if columns > COLUMNS {
        refuse!(
            Table,
            "{file} has over {} columns, which is the limit; are its rows and columns swapped?",
            count(COLUMNS)
        );
    }
    Ok(())
}

/// A vector's elements count as columns do.
pub fn check_vector(file: &str, width: usize) -> Result<()> {
    if width > COLUMNS {
        refuse!(Table, "{file} has vectors of length {}, and the limit is {}", count(width), count(COLUMNS));
    }
    Ok(())
}

/// For formats that a library holds in memory at once.
pub fn check_whole(file: &str, needed: u64, memory: u64, instead: &str) -> Result<()> {
    if needed > memory.max(ALWAYS_AFFORDABLE) {
        let (needed, memory) = (ByteSize(needed), ByteSize(memory));
        refuse!(
            Memory,
            [
                "{file} needs about {needed} to open and the budget is {memory}; raise ",
                Setting::Memory,
                " or save it as {instead}"
            ]
        );
    }
    Ok(())
}

/// The keys of a join are held in memory.
pub fn check_join(left: &str, right: &str, needed: u64, memory: u64) -> Result<()> {
    if needed > memory.max(ALWAYS_AFFORDABLE) {
        let (needed, memory) = (ByteSize(needed), ByteSize(memory));
        refuse!(
            Memory,
            [
                "joining {left} and {right} needs about {needed} and the budget is {memory}; raise ",
                Setting::Memory
            ]
        );
    }
    Ok(())
}

/// `block` is the latest of the `size` bytes that have come.
pub fn check_pipe(name: &str, size: u64, block: &[u8]) -> Result<()> {
    if size > PIPE_BYTES {
        refuse!(
            Table,
            "{name} has sent over {}, the limit for a pipe; save it as a file",
            ByteSize(PIPE_BYTES)
        );
    }
    if size > 0 && size == block.len() as u64 && block.iter().all(|&byte| byte == 0) {
        refuse!(Table, "{name} is not a table: it holds only zero bytes");
    }
    Ok(())
}

/// Fails once a decompressor has given implausibly much.
pub struct Unpacked<R> {
    decoder: R,
    limit: u64,
    given: u64,
}

impl<R> Unpacked<R> {
    pub fn new(decoder: R, packed_size: u64) -> Self {
        Self { decoder, limit: packed_size.saturating_mul(UNPACKED_RATIO).max(UNPACKED_BYTES), given: 0 }
    }

    /// Counts what other members of the same archive have given already.
    pub fn after(self, given: u64) -> Self {
        Self { given, ..self }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| io::Error::other(format!("the compressed data is damaged or cut short ({error})"));
        let count = self.decoder.read(buffer).map_err(damaged)?;
        self.given += count as u64;
        if self.given > self.limit {
            return Err(io::Error::other(format!(
                "it unpacks to over {}; unpack it first",
                ByteSize(self.limit)
            )));
        }
        Ok(count)
    }
}
