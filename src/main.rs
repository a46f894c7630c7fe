use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

use color_eyre::config::{HookBuilder, Theme};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run().unwrap_or_else(|failure| sepscope::cli::report_failure(&failure))
}

/// color-eyre words an error as one line. Only a panic, which is a fault of the program, gets its full report.
fn run() -> color_eyre::Result<ExitCode> {
    let theme = if stderr().is_terminal() { Theme::dark() } else { Theme::new() };
    HookBuilder::default().theme(theme).install()?;
    Ok(sepscope::cli::run()?)
}
