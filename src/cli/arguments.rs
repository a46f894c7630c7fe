//! The commands, and the options that say how to run them. The doc comments here are the help.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, Parser, Subcommand};
use clap_complete::Shell;

use super::options::SpecArgs;
use crate::chart::ThemeName;
use crate::export::ResultTable;
use crate::options::{MEMORY_FLAG, NO_COMPARE_FLAG, whole_number};
use crate::report::Format;
use crate::samples;

/// More than any machine has, so that only a slip of the finger is refused.
const MOST_THREADS: usize = 1024;

const EPILOGUE: &str = "\
Examples:
  sepscope demo
  sepscope tumours.csv -l diagnosis
  sepscope report wines.csv -l 'quality>=7' -o wines.html
  sepscope export scores tumours.csv -l diagnosis --keep id -o scores.csv
  sepscope report last-year.csv --against this-year.csv

Exit status: 0 done, 1 bad input, 2 bad usage, 3 under --fail-under.";

/// Tells whether the classes of a labelled table separate, which columns do the work, whether to trust that,
/// and whether a bigger model would help
#[derive(Parser)]
#[command(name = "sepscope", version, args_conflicts_with_subcommands = true)]
#[command(max_term_width = 110, after_help = EPILOGUE)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The table to open in the workbench: files, a folder of part files, or - for standard input. Several files
    /// are stacked or joined. With none, a picker opens
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub workbench: WorkbenchArgs,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Open the workbench on a built-in sample
    Demo(DemoArgs),
    /// Write the diagnosis as text, JSON, Markdown or HTML
    Report(ReportArgs),
    /// Fit the discriminant and save it as a model file
    Fit(FitArgs),
    /// Classify the rows of a table with a saved model
    Predict(PredictArgs),
    /// Write the scores, the columns' figures, the markers or the chosen columns as a table
    Export(ExportArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct WorkbenchArgs {
    #[command(flatten)]
    pub options: SpecArgs<true>,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Args)]
pub struct DemoArgs {
    /// The sample to open
    #[arg(value_parser = sample_names(), default_value = samples::ALL[0].name)]
    pub name: String,
    #[command(flatten)]
    pub workbench: WorkbenchArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The format [default: by the name after -o, else text]
    #[arg(long)]
    pub format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Args)]
pub struct FitArgs {
    /// The model file to write, or - for standard output
    #[arg(short, long, value_name = "MODEL.json")]
    pub output: PathBuf,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The table to write
    #[arg(value_name = "WHAT")]
    pub table: ResultTable,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    #[command(flatten)]
    pub output: TableOutput,
}

// What `export` and `predict` share. A doc comment here would replace theirs in the help.
#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
pub struct TableOutput {
    /// Put these columns of the input, such as an id, first in each row
    #[arg(long, value_name = "COLUMNS")]
    pub keep: Vec<String>,
    /// Write to this file, not to standard output: CSV, or by its name .tsv or .parquet
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    pub path: Option<PathBuf>,
}

// What `report`, `fit` and `export` share.
#[derive(Args)]
pub struct AnalysisArgs {
    /// The table: files, a folder of part files, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "sample")]
    pub files: Vec<PathBuf>,
    /// Read a built-in sample in place of a file
    #[arg(long, value_name = "NAME", conflicts_with = "files")]
    #[arg(value_parser = sample_names(), hide_possible_values = true)]
    pub sample: Option<String>,
    /// Exit with status 3 if the held-out AUC is below this, or nothing could be held out
    #[arg(long, value_name = "AUC", value_parser = share)]
    pub fail_under: Option<f64>,
    #[command(flatten)]
    pub options: SpecArgs<true>,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Args)]
pub struct PredictArgs {
    /// A model file from `sepscope fit` or the workbench
    #[arg(value_name = "MODEL.json")]
    pub model: PathBuf,
    /// The table to classify: files, a folder of part files, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub output: TableOutput,
    #[command(flatten)]
    pub reading: SpecArgs<false>,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Resources {
    /// Stay within this much memory, as in 512M or 4G; a larger table spills to a temporary file
    /// [default: half of what the machine allows]
    #[arg(long = MEMORY_FLAG, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Threads to work with; the figures do not depend on it [default: one per core]
    #[arg(long, value_name = "N", value_parser = |text: &str| whole_number(text, 1..=MOST_THREADS))]
    pub threads: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Showing {
    /// Skip the other models, which tell whether a bigger one would help
    #[arg(long = NO_COMPARE_FLAG)]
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

fn share(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1")
}

/// A bare number is bytes, so the lower limit catches a forgotten unit.
fn size(text: &str) -> Result<u64, &'static str> {
    match text.parse::<ByteSize>() {
        Ok(size) if size >= ByteSize::mb(1) => Ok(size.as_u64()),
        _ => Err("expected a size from 1M, such as 512M or 4G"),
    }
}
