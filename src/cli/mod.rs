//! Arguments to a checked [`Spec`](crate::spec::Spec), and the commands. Knows no statistics.

mod arguments;
mod commands;
mod console;
mod destination;
mod manual;
mod options;
mod pages;
mod predict;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
pub use pages::allow_huge_pages;

use crate::{Error, Result};

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    BadInput = 1,
    BadUsage = 2,
    UnderTheBar = 3,
}

/// Every command and option: the source of the help, the man page, the completions and the docs.
pub fn definition() -> clap::Command {
    Arguments::command()
}

/// Runs the program on its own arguments.
pub fn run() -> Result<ExitCode> {
    dispatch(Arguments::parse()).map(|status| ExitCode::from(status as u8))
}

/// Prints a failure and its causes as one line, and returns the exit status that goes with it.
pub fn report_failure(failure: &color_eyre::Report) -> ExitCode {
    console::say(&format!("{failure:#}"));
    let is_usage = matches!(failure.downcast_ref(), Some(Error::Usage(_)));
    ExitCode::from(if is_usage { Status::BadUsage } else { Status::BadInput } as u8)
}

fn dispatch(arguments: Arguments) -> Result<Status> {
    match arguments.command {
        None => commands::open(arguments.files, arguments.workbench),
        Some(Command::Demo(demo)) => commands::demo(demo),
        Some(Command::Report(report)) => commands::report(report),
        Some(Command::Fit(fit)) => commands::fit(fit),
        Some(Command::Predict(predict)) => predict::run(predict),
        Some(Command::Export(export)) => commands::export(export),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man_page(),
    }
}
