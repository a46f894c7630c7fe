//! Arguments to a checked [`Spec`](crate::spec::Spec), and the commands. Knows no statistics.

mod arguments;
mod commands;
mod console;
mod manual;
mod options;
mod values;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};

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
pub fn run() -> ExitCode {
    let status = dispatch(Arguments::parse()).unwrap_or_else(|error| {
        console::say(&error.to_string());
        if matches!(error, Error::Usage(_)) { Status::BadUsage } else { Status::BadInput }
    });
    ExitCode::from(status as u8)
}

fn dispatch(arguments: Arguments) -> Result<Status> {
    match arguments.command {
        None => commands::open(arguments.files, arguments.workbench),
        Some(Command::Demo(demo)) => commands::demo(demo),
        Some(Command::Report(report)) => commands::report(report),
        Some(Command::Fit(fit)) => commands::fit(fit),
        Some(Command::Predict(predict)) => commands::predict(predict),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man_page(),
    }
}
