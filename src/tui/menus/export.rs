//! Taking the result away: to a file, or to the clipboard.

use std::path::PathBuf;

use super::typed_path;
use crate::diagnosis::Diagnosis;
use crate::export::{self, Export};
use crate::tui::app::{App, Effect};
use crate::tui::bench::Work;
use crate::tui::dialog::Menu;
use crate::tui::worker::WorkerJob;

pub fn menu(app: &mut App) {
    let Some(diagnosis) = app.diagnosis() else { return app.say("There is no result to export yet") };
    let mut menu = Menu::new("Export", "");
    for export in Export::ALL {
        let name = export.default_file_name(diagnosis);
        menu.add(export.title(), "", move |app| ask_path(app, export, &name));
    }
    menu.add("Copy the command line", "", copy_command);
    let summary = crate::present::summary(diagnosis);
    menu.add("Copy the verdict", "", move |app| copy(app, "verdict", &summary));
    menu.show(app);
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

fn ask_path(app: &mut App, export: Export, name: &str) {
    app.ask(export.title(), "The file to write.", name, move |app, text| {
        if text.is_empty() {
            return Err("type a file name".into());
        }
        let (path, inputs) = (typed_path(text), export::inputs(&app.bench.sources, &app.bench.spec));
        export::check_destination(&path, &inputs).map_err(|refusal| refusal.to_string())?;
        match path.exists() {
            true => confirm(app, export, path),
            false => write(app, export, path),
        }
        Ok(())
    });
}

fn confirm(app: &mut App, export: Export, path: PathBuf) {
    let name = path.display().to_string();
    let mut menu = Menu::new("Overwrite?", format!("{name} already exists."));
    menu.add("keep it", "choose another name", move |app| ask_path(app, export, &name));
    menu.add("overwrite it", "", move |app| write(app, export, path.clone()));
    menu.show(app);
}

fn write(app: &mut App, export: Export, path: PathBuf) {
    let bench = &app.bench;
    let Some((session, shown)) = bench.session.clone().zip(bench.diagnosis.clone()) else {
        return app.complain("These choices give no result, so nothing was written");
    };
    let (sources, spec, stale) = (bench.sources.clone(), bench.spec.clone(), bench.work == Work::Fitting);
    let compare = app.launch.compare;
    app.say(format!("Writing {}…", path.display()));
    app.jobs.push(WorkerJob::Export(Box::new(move |task| {
        // The file must match the choices on screen, and a report must be whole.
        let mut diagnosis =
            if stale { session.diagnose(&spec, task, &mut drop)? } else { Diagnosis::clone(&shown) };
        if matches!(export, Export::Report(_)) {
            crate::tui::worker::plan_stages(&mut diagnosis, compare);
            session.complete(&mut diagnosis, task, &mut |_| {})?;
        }
        export::write(export, &diagnosis, &sources, &path, task)?;
        Ok(format!("Wrote {}", path.display()))
    })));
}
