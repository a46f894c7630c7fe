//! Standard output for results; standard error for messages and progress; and what each can show.

use std::env;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Error, Result, Task, chart};

/// Writes a result to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error
            .downcast()
            .unwrap_or_else(|error| Error::File(format!("cannot write the output: {error}").into()))),
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn say(message: &str) {
    let message = chart::fold(message, lacks_unicode(&io::stderr()));
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "sepscope: {message}");
}

/// Whether the locale rules out UTF-8. With no locale, as under cron, only a terminal is doubted.
pub fn lacks_unicode(stream: &impl IsTerminal) -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(|name| env::var(name).ok().filter(|v| !v.is_empty()));
    match locale {
        Some(locale) => !locale.to_lowercase().replace('-', "").contains("utf8"),
        None => cfg!(unix) && stream.is_terminal(),
    }
}

/// Whether to use colour.
pub fn settle_color(choice: ColorChoice, on_terminal: bool) -> bool {
    let no_color = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let dumb = env::var_os("TERM").is_some_and(|term| term == "dumb");
    if choice == ColorChoice::Always {
        // crossterm would otherwise heed NO_COLOR over the option.
        crossterm::style::force_color_output(true);
    }
    choice == ColorChoice::Always || (choice == ColorChoice::Auto && on_terminal && !no_color && !dumb)
}

/// Runs `work`, with a progress bar if it lasts long enough to read one and standard error is a terminal.
pub fn with_progress<T>(doing: &'static str, work: impl FnOnce(&Task) -> T) -> T {
    let task = &Task::default();
    if !io::stderr().is_terminal() {
        return work(task);
    }
    let (running, watched) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length().with_message(doing);
            while watched.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                draw(&bar, task);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(task)
    })
}

fn draw(bar: &ProgressBar, task: &Task) {
    let (done, total) = task.progress();
    let template = if total.is_some() { "{msg} [{bar:30}] {percent}% {elapsed}" } else { "{msg} {elapsed}" };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.update(|state| {
        state.set_len(total.unwrap_or(0));
        state.set_pos(done);
    });
}
