//! The workbench. Keys become actions by one table, `update` changes the state, and drawing only reads it.
//! It computes no figure itself: all of them come from the worker, as a `Diagnosis`.

mod app;
mod bench;
mod columns;
mod dialog;
mod draw;
mod history;
mod input;
mod keys;
mod menus;
mod runner;
mod screens;
mod terminal;
mod update;
mod worker;

use std::io::{self, Write};

use crate::chart::ThemeName;
use crate::error::refuse;
use crate::options::Overrides;
use crate::store::{self, Config};
use crate::table::Source;
use crate::{Error, Result};

/// What the workbench starts with.
pub struct Launch {
    /// Empty for the picker.
    pub sources: Vec<Source>,
    /// The options of the command line. They win over the config's defaults and a restored workspace.
    pub overrides: Overrides,
    pub config: Config,
    pub memory: u64,
    pub ascii: bool,
    pub color: bool,
    pub theme: Option<ThemeName>,
    /// Run the probes of the Models screen.
    pub compare: bool,
}

/// Runs until the user leaves, then prints the verdict and the command that reproduces it.
pub fn run(launch: Launch) -> Result<()> {
    for source in &launch.sources {
        if let Source::Path(path) = source
            && let Err(error) = path.metadata()
        {
            refuse!(File, "cannot open {}: {error}", path.display());
        }
    }
    let mouse = launch.config.mouse;
    let mut runner = runner::Runner::new(app::App::new(launch, store::state_folder())?);
    let outcome = runner.run(mouse);
    let (app, export) = runner.finish();
    outcome.map_err(|error| Error::File(format!("cannot use the terminal: {error}").into()))?;
    // The terminal may be gone by now.
    let _ = io::stdout().write_all(app.farewell().as_bytes());
    if let Some(signal) = app.signal {
        input::die_of(signal);
    }
    export?;
    // Having never seen an answer is a failure, as it is for `report`.
    app.bench.failure.filter(|_| app.bench.history.tries.is_empty()).map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests;
