use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

use color_eyre::config::{HookBuilder, Theme};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Rust allocates before `main`, and would be given huge pages before the size of the table is known. The loader
/// calls the functions in this section earlier still.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the function makes one system call, and needs nothing to be set up")]
#[unsafe(link_section = ".init_array")]
#[used]
static START_WITH_SMALL_PAGES: extern "C" fn() = {
    extern "C" fn start() {
        sepscope::cli::allow_huge_pages(false);
    }
    start
};

fn main() -> ExitCode {
    run().unwrap_or_else(|failure| sepscope::cli::report_failure(&failure))
}

/// color-eyre words an error as one line. Only a panic, which is a fault of the program, gets its full report.
fn run() -> color_eyre::Result<ExitCode> {
    let theme = if stderr().is_terminal() { Theme::dark() } else { Theme::new() };
    HookBuilder::default().theme(theme).install()?;
    Ok(sepscope::cli::run()?)
}
