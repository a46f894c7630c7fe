//! The size of memory pages. Huge ones speed up a large table, but clearing two of them can take as long as all the
//! work on a small one.

use crate::table::Source;

/// Two huge pages.
const SMALL_FILE_BYTES: u64 = 4 << 20;

/// Lets Linux hand out huge pages from now on, or not.
pub fn allow_huge_pages(allowed: bool) {
    // A refusal costs only time or memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = allowed;
}

pub(super) fn suit_pages_to(sources: &[Source]) {
    let is_small = |file: std::fs::Metadata| file.is_file() && file.len() < SMALL_FILE_BYTES;
    if let [Source::Path(path)] = sources
        && path.metadata().is_ok_and(is_small)
    {
        allow_huge_pages(false);
    }
}
