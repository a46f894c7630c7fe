//! Taking the result away: to a file, or to the clipboard.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::typed_path;
use crate::diagnosis::{Diagnosis, Stage};
use crate::export::{self, Contents, ResultTable, TableExport, TableFormat};
use crate::options::command_line;
use crate::report::{self, Format, TextStyle};
use crate::store::{self, Access};
use crate::tui::app::{App, Effect};
use crate::tui::bench::Work;
use crate::tui::dialog::Menu;
use crate::tui::worker::{WorkerJob, plan_stages};

/// Even in three-byte letters, a file name with two parts of this length stays under the usual limit of 255 bytes.
const LONGEST_PART: usize = 40;
const CHARTS: &str = "Chart as SVG";

#[derive(Clone)]
enum Export {
    Report(Format),
    Model,
    Table(ResultTable),
    /// A chart that is already drawn.
    Chart(Arc<str>),
    ColumnNames,
    Command,
}

/// Each export with its title and the end of its usual file name.
const EXPORTS: [(&str, &str, Export); 12] = [
    ("Report as HTML", "report.html", Export::Report(Format::Html)),
    ("Report as Markdown", "report.md", Export::Report(Format::Markdown)),
    ("Report as text", "report.txt", Export::Report(Format::Text)),
    ("Report as JSON", "report.json", Export::Report(Format::Json)),
    ("Model, for sepscope predict", "model.json", Export::Model),
    ("Held-out score of each row", "scores.csv", Export::Table(ResultTable::Scores)),
    ("Share of each column", "columns.csv", Export::Table(ResultTable::Columns)),
    ("Markers of each class", "markers.csv", Export::Table(ResultTable::Markers)),
    ("Table of the chosen columns", "reduced.csv", Export::Table(ResultTable::Table)),
    ("Table on the discriminants", "projected.csv", Export::Table(ResultTable::Discriminants)),
    ("Names of the chosen columns", "columns.txt", Export::ColumnNames),
    ("Command line", "command.sh", Export::Command),
];

pub fn menu(app: &mut App) {
    let Some(diagnosis) = app.bench.diagnosis.clone() else {
        return app.say("There is no result to export yet");
    };
    let mut menu =
        Menu::new("Export", "A table is written as CSV, or as Parquet if its name ends in .parquet.");
    let stem = file_stem(&diagnosis);
    for (title, ending, export) in EXPORTS {
        let name = format!("{stem}-{ending}");
        menu.add(title, "", move |app| ask_path(app, title, export.clone(), &name));
    }
    let summary = crate::present::summary(&diagnosis);
    menu.add(format!("{CHARTS}…"), "", move |app| charts(app, diagnosis.clone()));
    let kept = if app.bench.keep.is_empty() { "none" } else { &app.bench.keep };
    menu.add("Columns to keep in each row…", kept, ask_keep);
    menu.add("Copy the command line", "", copy_command);
    menu.add("Copy the verdict", "", move |app| copy(app, "verdict", &summary));
    menu.show(app);
}

fn file_stem(diagnosis: &Diagnosis) -> String {
    for_file_name(diagnosis.data.table.split('.').find(|part| !part.is_empty()).unwrap_or("table"))
}

fn for_file_name(text: &str) -> String {
    let words =
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(LONGEST_PART).collect()
}

fn charts(app: &mut App, diagnosis: Arc<Diagnosis>) {
    app.menu_later(CHARTS, move || {
        let mut menu = Menu::new(CHARTS, "");
        for (title, svg) in report::charts_as_svg(&diagnosis)? {
            let name = format!("{}-{}.svg", file_stem(&diagnosis), for_file_name(&title.to_lowercase()));
            let chart = Export::Chart(svg.into());
            menu.add(title, "", move |app| ask_path(app, CHARTS, chart.clone(), &name));
        }
        Ok(menu)
    });
}

fn ask_keep(app: &mut App) {
    let about = "These columns, such as an id, come first in the scores and the tables. Join names or globs by commas.";
    app.ask("Columns to keep", about, app.bench.keep.clone(), |app, text| {
        let names: Vec<&str> = app.table().iter().flat_map(|table| table.names()).collect();
        crate::dataset::resolve(&names, &[text.into()], "column").map_err(|miss| miss.to_string())?;
        app.bench.keep = text.into();
        menu(app);
        Ok(())
    });
}

pub fn copy_command(app: &mut App) {
    match app.command() {
        Some(command) => copy(app, "command", &command),
        None => app.say("There is no result to reproduce yet"),
    }
}

fn copy(app: &mut App, what: &str, text: &str) {
    app.effects.push(Effect::Copy(crate::text::harmless(text).into()));
    app.say(format!("Sent the {what} to the terminal's clipboard"));
}

fn ask_path(app: &mut App, title: &'static str, export: Export, name: &str) {
    app.ask(title, "The file to write.", name, move |app, text| {
        if text.is_empty() {
            return Err("type a file name".into());
        }
        let contents = match export {
            Export::Report(format) => Contents::Report(format),
            Export::Model => Contents::Model,
            Export::Table(_) => Contents::Table,
            Export::Chart(_) => Contents::Chart,
            Export::ColumnNames | Export::Command => Contents::Text,
        };
        let (path, inputs) = (typed_path(text), export::inputs(&app.bench.sources, &app.bench.spec));
        let checked =
            export::check_name(&path, contents).and_then(|()| export::check_destination(&path, &inputs));
        checked.map_err(|refusal| refusal.to_string())?;
        if path.exists() {
            confirm(app, title, &export, &path);
        } else {
            write(app, export.clone(), path);
        }
        Ok(())
    });
}

fn confirm(app: &mut App, title: &'static str, export: &Export, path: &Path) {
    let (name, path, renamed, replacing) =
        (path.display().to_string(), path.to_owned(), export.clone(), export.clone());
    let mut menu = Menu::new("Overwrite?", format!("{name} already exists."));
    menu.add("keep it", "choose another name", move |app| ask_path(app, title, renamed.clone(), &name));
    menu.add("overwrite it", "", move |app| write(app, replacing.clone(), path.clone()));
    menu.show(app);
}

fn write(app: &mut App, export: Export, path: PathBuf) {
    let bench = &app.bench;
    let Some((session, shown)) = bench.session.clone().zip(bench.diagnosis.clone()) else {
        return app.complain("These choices give no result, so nothing was written");
    };
    let (sources, spec, stale) = (bench.sources.clone(), bench.spec.clone(), bench.work == Work::Fitting);
    let (keep, compare, memory) = ([bench.keep.clone()], app.launch.compare, app.launch.memory);
    app.say(format!("Writing {}…", path.display()));
    app.jobs.push(WorkerJob::Export(Box::new(move |task| {
        // The file must match the choices on screen, and hold every figure that belongs in it.
        let mut diagnosis =
            if stale { session.diagnose(&spec, task, &mut drop)? } else { Diagnosis::clone(&shown) };
        let needs = |stage: Stage| match export {
            Export::Table(table) => table.needs(stage),
            _ => matches!(export, Export::Report(_)),
        };
        plan_stages(&mut diagnosis, compare);
        diagnosis.pending.retain(|&stage| needs(stage));
        session.complete(&mut diagnosis, task, &mut |_| {})?;
        let (diagnosis, sources, format) = (&diagnosis, &sources[..], TableFormat::for_path(&path));
        store::write_atomically(&path, Access::Shared, |out| match export {
            Export::Report(format) => report::write(diagnosis, sources, format, TextStyle::default(), out),
            Export::Model => export::write_model(diagnosis, sources, out),
            Export::Table(table) => {
                TableExport { diagnosis, sources, keep: &keep, format, memory, task }.write(table, out)
            }
            Export::Chart(svg) => out.write_all(svg.as_bytes()),
            Export::ColumnNames => export::write_column_names(diagnosis, out),
            Export::Command => writeln!(out, "{}", command_line(sources, &diagnosis.spec)),
        })?;
        Ok(format!("Wrote {}", path.display()))
    })));
}
