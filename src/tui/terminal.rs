//! The terminal: taking it over, writing only what changed, and giving it back on every exit.

use std::io::{self, BufWriter, Stdout, Write};
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Size;

/// ratatui's own terminal is not used: it writes on every draw, and asks for the cursor's place to clear.
pub struct Terminal {
    backend: CrosstermBackend<BufWriter<Stdout>>,
    shown: Buffer,
    mouse: bool,
}

/// Each step is tried whatever became of the one before.
fn restore(mouse: bool) {
    let mut out = io::stdout();
    if mouse {
        let _ = execute!(out, DisableMouseCapture);
    }
    let _ = execute!(out, DisableBracketedPaste);
    // A terminal with one screen only is left clean too.
    let wipe = terminal::Clear(terminal::ClearType::All);
    let _ = execute!(out, wipe, cursor::MoveTo(0, 0), LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn take(mouse: bool) -> io::Result<Self> {
        // The theme decides on colour. Left to NO_COLOR, crossterm would wipe bold and reverse too.
        crossterm::style::force_color_output(true);
        let (drawing, report) = (thread::current().id(), panic::take_hook());
        // A panic on another thread comes back to the screen as a message.
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == drawing {
                restore(mouse);
                report(panic);
            }
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let mut terminal = Self { backend, shown: Buffer::default(), mouse };
        terminal.enter()?;
        Ok(terminal)
    }

    /// Also makes the next frame a whole one.
    pub fn enter(&mut self) -> io::Result<()> {
        // A shell may have reset the modes while this process was stopped.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        self.shown = Buffer::default();
        if self.mouse {
            execute!(self.backend, EnableMouseCapture)?;
        }
        // Old Windows consoles lack it.
        let _ = execute!(self.backend, EnableBracketedPaste);
        execute!(self.backend, EnterAlternateScreen, cursor::Hide)
    }

    /// Returns when the shell resumes the process.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore(self.mouse);
        super::input::stop();
        self.enter()
    }

    pub fn size(&self) -> io::Result<Size> {
        self.backend.size()
    }

    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        if frame.area != self.shown.area {
            queue!(self.backend, terminal::Clear(terminal::ClearType::All))?;
            self.shown = Buffer::empty(frame.area);
        }
        if frame != self.shown {
            self.backend.draw(self.shown.diff(&frame).into_iter())?;
            self.shown = frame;
        }
        Write::flush(&mut self.backend)
    }

    /// Through OSC 52, which reaches the user's own clipboard over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(self.backend, CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !thread::panicking() {
            restore(self.mouse);
            drop(panic::take_hook());
        }
    }
}
