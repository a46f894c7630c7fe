//! Pinning a state, and comparing the ones that were tried.

use crate::tui::app::App;
use crate::tui::bench::Work;
use crate::tui::dialog::Menu;

pub fn pin(app: &mut App) {
    if app.diagnosis().is_none() || app.bench.work == Work::Fitting {
        return app.say("There is no result to pin yet");
    }
    let history = &mut app.bench.history;
    history.pinned = history.current.filter(|_| history.pinned != history.current);
}

pub fn menu(app: &mut App) {
    let history = &app.bench.history;
    let Some(base) = history.tries.get(history.pinned.unwrap_or(0)) else {
        return app.say("Nothing was tried yet");
    };
    let against = if history.pinned.is_some() { "the pinned one" } else { "the first" };
    let about = format!("Each against {against}. The best of many tries on the same rows is optimistic.");
    let mut menu = Menu::new("States tried", about);
    for (at, tried) in history.tries.iter().enumerate() {
        let (number, mark) = (at + 1, if history.pinned == Some(at) { " (pinned)" } else { "" });
        let figures = tried.against(base).replace("balanced accuracy", "balanced");
        menu.add(format!("{number}{mark} {}", tried.what), figures, move |app| {
            let spec = app.bench.history.tries[at].spec.clone();
            app.change(format!("return to state {number}"), |chosen| *chosen = spec);
        });
        menu.prefer_last_if(history.current == Some(at));
    }
    menu.show(app);
}
