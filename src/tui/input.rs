//! The threads that turn keys and signals into events.

use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event as Raw, KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use signal_hook::consts::SIGTERM;
use signal_hook::low_level::emulate_default_handler;

use super::app::Event;
use super::keys::{Action, Key};

/// On a dead terminal crossterm spins until its timeout, and no SIGHUP need come.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn listen(events: Sender<Event>) {
    thread::spawn(move || {
        while let Ok(batch) = next() {
            if batch.into_iter().any(|event| events.send(event).is_err()) {
                return;
            }
        }
        let _ = events.send(Event::Signal(SIGTERM));
    });
}

fn next() -> io::Result<Vec<Event>> {
    if !event::poll(PATIENCE)? {
        #[cfg(unix)]
        crossterm::terminal::window_size()?;
        return Ok(Vec::new());
    }
    Ok(match event::read()? {
        Raw::Key(key) if !key.is_release() => {
            // Over a slow link, Esc and the next key arrive together and read as Alt.
            let escape =
                (key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT).then(|| KeyCode::Esc.into());
            escape.into_iter().chain([key]).filter_map(Key::pressed).map(Event::Key).collect()
        }
        Raw::Paste(text) => vec![Event::Paste(text)],
        Raw::Resize(..) => vec![Event::Resized],
        Raw::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => vec![Event::Action(Action::Up)],
            MouseEventKind::ScrollDown => vec![Event::Action(Action::Down)],
            MouseEventKind::Down(MouseButton::Left) => vec![Event::Click((mouse.column, mouse.row).into())],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    })
}

#[cfg(unix)]
pub fn watch_signals(events: Sender<Event>) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTSTP};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGCONT])?;
    thread::spawn(move || {
        for signal in &mut signals {
            let event = match signal {
                SIGTSTP => Event::Action(Action::Suspend),
                SIGCONT => Event::Action(Action::Redraw),
                _ => Event::Signal(signal),
            };
            if events.send(event).is_err() {
                die_of(signal);
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn watch_signals(_: Sender<Event>) -> io::Result<()> {
    Ok(())
}

/// Does what the signal would have done, so that the parent sees why the process ended.
pub fn die_of(signal: i32) {
    let _ = emulate_default_handler(signal);
}

pub fn stop() {
    #[cfg(unix)]
    let _ = emulate_default_handler(signal_hook::consts::SIGTSTP);
}
