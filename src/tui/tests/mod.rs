//! The workbench driven by keys, with the real engine behind it and a test backend in front.

mod getting_around;
mod remembering;
mod screens;

use std::path::Path;
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Size;

use super::Launch;
use super::app::{App, Event};
use super::bench::Work;
use super::keys::Key;
use super::runner::Runner;
use crate::samples;
use crate::spec::Spec;
use crate::table::Source;

struct Driver(Runner);

fn launch(sources: Vec<Source>) -> Launch {
    let (overrides, config) = Default::default();
    Launch {
        sources,
        overrides,
        config,
        memory: 1 << 30,
        ascii: false,
        color: true,
        theme: None,
        compare: false,
    }
}

fn sample(name: &str) -> Launch {
    launch(vec![samples::find(name).unwrap().source()])
}

fn table(csv: String) -> Launch {
    launch(vec![Source::Bytes { name: "made.csv".into(), bytes: csv.into_bytes().into() }])
}

impl Driver {
    fn new(launch: Launch) -> Self {
        Self::at_home(launch, None)
    }

    fn at_home(launch: Launch, folder: Option<&Path>) -> Self {
        let mut driver = Self(Runner::new(App::new(launch, folder.map(Into::into)).unwrap()));
        driver.wait();
        driver
    }

    fn wait_until(&mut self, done: impl Fn(&App) -> bool) {
        self.0.app.prepare();
        self.0.start_jobs();
        while !done(&self.0.app) {
            let event = self.0.events.recv_timeout(Duration::from_secs(600)).expect("the worker went silent");
            self.0.app.handle(event);
            self.0.app.prepare();
            self.0.start_jobs();
        }
    }

    fn wait(&mut self) {
        self.wait_until(|app| matches!(app.bench.work, Work::Idle | Work::Stopped) && app.fetching == 0);
    }

    /// Does not wait for any work.
    fn hit(&mut self, key: &str) {
        self.0.app.handle(Event::Key(Key::parse(key).expect(key)));
    }

    /// Keys separated by blanks; a word that is no key is typed.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            match Key::parse(key) {
                Some(_) => self.hit(key),
                None => key.chars().for_each(|letter| self.hit(&letter.to_string())),
            }
            self.wait();
        }
        self
    }

    fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.0.app.size = Size::new(columns, rows);
        self
    }

    fn screen(&mut self) -> String {
        self.wait_until(|app| app.fetching == 0);
        let app = &self.0.app;
        let mut terminal = Terminal::new(TestBackend::new(app.size.width, app.size.height)).unwrap();
        terminal.draw(|frame| *frame.buffer_mut() = super::draw::frame(app)).unwrap();
        let rows = terminal.backend().buffer().content.chunks(app.size.width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n")
            .collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} on:\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} on:\n{screen}");
        self
    }

    fn spec(&self) -> &Spec {
        &self.0.app.bench.spec
    }

    /// Waits for the last save.
    fn quit(self) {
        self.0.finish().1.unwrap();
    }
}
