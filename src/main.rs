use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

use color_eyre::config::{HookBuilder, Theme};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> color_eyre::Result<ExitCode> {
    // A fault of the program gets color-eyre's full report. Bad input gets one line, from `cli::run`.
    let theme = if stderr().is_terminal() { Theme::dark() } else { Theme::new() };
    HookBuilder::default().theme(theme).install()?;
    Ok(sepscope::cli::run())
}
