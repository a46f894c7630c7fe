//! The libraries for binary formats panic on some damaged files. This makes that an error like any other.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Result;
use crate::table::input::Input;

thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });

pub fn guarded<T>(input: &Input, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                report(panic);
            }
        }));
    });
    let before = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    GUARDED.set(before);
    result.unwrap_or_else(|_| Err(input.error("it is damaged, or uses a rare feature; if other programs open it, save it again in another format")))
}
