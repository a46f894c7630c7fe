//! The commands, and the options that say how to run them. The doc comments here are the help.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, Parser, Subcommand};
use clap_complete::Shell;

use super::options::{Options, Reading};
use super::values;
use crate::chart::ThemeName;
use crate::report::Format;
use crate::samples;

const EPILOGUE: &str = "\
Examples:
  sepscope demo
  sepscope tumours.csv -l diagnosis
  sepscope report wines.csv -l 'quality>=7' -o wines.html

Exit status: 0 done, 1 bad input, 2 bad usage, 3 under --fail-under.";

/// Tells whether the classes of a labelled table separate, which columns do the work, whether to trust that,
/// and whether a bigger model would help
#[derive(Debug, Parser)]
#[command(name = "sepscope", version, args_conflicts_with_subcommands = true)]
#[command(max_term_width = 110, after_help = EPILOGUE)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The table to open in the workbench: files, a folder of part files, or - for standard input. With none, a
    /// picker opens
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub workbench: Workbench,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the workbench on a built-in sample
    Demo(Demo),
    /// Write the diagnosis as text, JSON, Markdown or HTML
    Report(Report),
    /// Fit the discriminant and save it as a model file
    Fit(Fit),
    /// Classify the rows of a table with a saved model
    Predict(Predict),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Debug, Args)]
pub struct Workbench {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Debug, Args)]
pub struct Demo {
    /// The sample to open
    #[arg(value_parser = sample_names(), default_value = samples::ALL[0].name)]
    pub name: String,
    #[command(flatten)]
    pub workbench: Workbench,
}

#[derive(Debug, Args)]
pub struct Report {
    /// The format [default: by the name after -o, else text]
    #[arg(long)]
    pub format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub batch: Batch,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Debug, Args)]
pub struct Fit {
    /// The model file to write, or - for standard output
    #[arg(short, long, value_name = "MODEL.json")]
    pub output: PathBuf,
    #[command(flatten)]
    pub batch: Batch,
}

/// What `report` and `fit` share.
#[derive(Debug, Args)]
pub struct Batch {
    /// The table: files, a folder of part files, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "sample")]
    pub files: Vec<PathBuf>,
    /// Read a built-in sample in place of a file
    #[arg(long, value_name = "NAME", conflicts_with = "files")]
    #[arg(value_parser = sample_names(), hide_possible_values = true)]
    pub sample: Option<String>,
    /// Exit with status 3 if the held-out AUC is below this, or nothing could be held out
    #[arg(long, value_name = "AUC", value_parser = values::share)]
    pub fail_under: Option<f64>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Debug, Args)]
pub struct Predict {
    /// A model file from `sepscope fit` or the workbench
    #[arg(value_name = "MODEL.json")]
    pub model: PathBuf,
    /// The table to classify: files, a folder of part files, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write to this file, not to standard output; a name ending in .parquet gets Parquet, any other CSV
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub struct Resources {
    /// Keep at most this much of the table in memory, as in 512M or 4G; the rest spills to a temporary file
    /// [default: a share of what the machine allows]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    pub memory: Option<u64>,
    /// Threads to work with; the figures do not depend on it [default: one per core]
    #[arg(long, value_name = "N", value_parser = values::between(1, 1024))]
    pub threads: Option<usize>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub struct Showing {
    /// Skip the other models, which tell whether a bigger one would help
    #[arg(long)]
    pub no_compare: bool,
    /// Draw with ASCII only; a locale that is not UTF-8 does the same
    #[arg(long)]
    pub ascii: bool,
    /// When to use colour; auto means on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// The colours that suit the terminal: dark, light or mono
    #[arg(long, value_name = "NAME")]
    pub theme: Option<ThemeName>,
}

fn sample_names() -> PossibleValuesParser {
    samples::ALL
        .iter()
        .map(|sample| clap::builder::PossibleValue::new(sample.name).help(sample.about))
        .collect::<Vec<_>>()
        .into()
}
