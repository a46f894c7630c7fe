//! Getting in: recent files, the samples, and a walk through folders.

use std::fs;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::typed_path;
use crate::table::Source;
use crate::text::list;
use crate::tui::app::App;
use crate::tui::dialog::Menu;
use crate::{Error, samples, store};

const TITLE: &str = "Open a table";

pub fn picker(app: &mut App) {
    let mut menu = Menu::new(TITLE, "Any table with a column of classes: CSV, Parquet, Excel and more.");
    let recent = app.folder.as_deref().map(store::recent).unwrap_or_default();
    for files in recent.into_iter().filter(|files| files.iter().all(|file| file.exists())) {
        let Some(folder) = files.first().and_then(|file| file.parent()) else { continue };
        let detail = format!("recent: {}", folder.display());
        let sources: Vec<_> = files.into_iter().map(Source::Path).collect();
        menu.add(list(sources.iter().map(Source::name), 1), detail, move |app| app.open(sources.clone()));
    }
    menu.add("browse…", "the files in this folder", |app| browse(app, Path::new(".")));
    menu.add("type a path…", "a file, or a folder of part files", |app| {
        app.ask(TITLE, "A file, or a folder of part files.", "", |app, text| {
            let path = typed_path(text);
            path.metadata().map_err(|error| error.to_string())?;
            app.open(vec![Source::Path(path)]);
            Ok(())
        });
    });
    for sample in samples::ALL {
        menu.add(sample.name, format!("sample: {}", sample.about), |app| app.open(vec![sample.source()]));
    }
    menu.show(app);
}

fn browse(app: &mut App, folder: &Path) {
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
    app.menu_later(TITLE, move || {
        let entries = fs::read_dir(&folder);
        let entries = entries
            .map_err(|error| Error::File(format!("cannot list {}: {error}", folder.display()).into()))?;
        let visible =
            entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut paths: Vec<(bool, PathBuf)> =
            visible.map(|entry| (entry.path().is_dir(), entry.path())).collect();
        paths.sort();
        let mut menu = Menu::new(TITLE, folder.display());
        if let Some(parent) = folder.parent().map(PathBuf::from) {
            menu.add("../", "", move |app| browse(app, &parent));
        }
        for (is_folder, path) in paths {
            let source = Source::Path(path.clone());
            if is_folder {
                menu.add(source.name() + "/", "", move |app| browse(app, &path));
            } else {
                let size = ByteSize(path.metadata().map_or(0, |facts| facts.len()));
                menu.add(source.name(), size, move |app| app.open(vec![source.clone()]));
            }
        }
        menu.cursor = usize::from(menu.items.len() > 1);
        Ok(menu)
    });
}
