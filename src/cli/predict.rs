//! The `predict` command.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::Status;
use super::arguments::PredictArgs;
use super::commands::sources_of;
use super::console::{say, with_progress};
use super::destination::Destination;
use crate::export::{self, Contents};
use crate::model::Doubt;
use crate::table::{self, ReadOptions, ReadSchema, Source};
use crate::text::counted;
use crate::{Result, store};

pub fn run(arguments: PredictArgs) -> Result<Status> {
    let sources = sources_of(&arguments.files);
    let inputs = [&sources[..], &[Source::Path(arguments.model.clone())]].concat();
    let output = Destination::checked(arguments.output.path.as_deref(), Contents::Table, &inputs)?;
    let memory = arguments.resources.claim()?;
    let model = store::load_model(&arguments.model)?;
    let mut options = arguments.reading.0.alone().reading;
    options.na.extend(model.na.iter().cloned());
    let read = |schema: &ReadSchema, verbatim: Vec<String>| {
        let options = ReadOptions { verbatim, ..options.clone() };
        with_progress("reading", |task| table::read_further(&sources, &options, schema, memory, task))
            .map(Arc::new)
    };
    // The process is about to end, and freeing a large table takes time.
    let mut table = ManuallyDrop::new(read(&model.reading.keeping_every_line(), Vec::new())?);
    if table.rows() == 0 {
        // A file that holds nothing at all has none of the columns to keep.
        let mut schema = model.reading.keeping_every_line();
        arguments
            .output
            .keep
            .iter()
            .flat_map(|names| names.split(','))
            .for_each(|name| schema.keep_as_text(name));
        *table = read(&schema, Vec::new())?;
    }
    let kept = export::kept_columns(&table, &arguments.output.keep, &sources, |names| {
        read(&model.reading.keeping_every_line(), names)
    })?;
    let mut doubts = Vec::new();
    output.write_table(|format, task, out| {
        doubts = export::write_predictions(&model, &table, &kept, format, task, out)?;
        Ok(())
    })?;
    tell_of_unused(&table.reading, &doubts);
    Ok(Status::Done)
}

/// Says which lines and cells the predictions could not use.
fn tell_of_unused(reading: &table::Reading, doubts: &[Doubt]) {
    reading.notes.iter().for_each(|note| say(&format!("{} {}", note.message, note.advice)));
    if !reading.broken.is_empty() {
        say(&format!(
            "left {} of the output empty, for lines that were empty or broken",
            counted(reading.broken.len(), "row")
        ));
    }
    doubts.iter().for_each(|doubt| say(&doubt.to_string()));
}
