//! The workbench in a real pseudo-terminal.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a failed step of a test should panic")]

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sepscope");
const IRIS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data/iris.csv");
/// Only so that a hang fails the test.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    bursts: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    output: Vec<u8>,
    _home: TempDir,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn cells(count: u16) -> NonZeroU16 {
    count.try_into().unwrap()
}

impl Terminal {
    /// Runs a shell script in an empty home, with `$S` for the program and `$IRIS` for a table.
    pub fn run(script: &str) -> Self {
        let (home, pty) = (tempfile::tempdir().unwrap(), native_pty_system().openpty(size(80, 24)).unwrap());
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", script]);
        command.env_clear();
        command.cwd(home.path());
        command.env("HOME", home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        for (name, value) in [("TERM", "xterm-256color"), ("LANG", "C.UTF-8"), ("S", PROGRAM), ("IRIS", IRIS)]
        {
            command.env(name, value);
        }
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, bursts)) = (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut burst = [0; 1 << 14];
            while let Ok(len @ 1..) = reader.read(&mut burst) {
                let _ = sender.send(burst[..len].to_vec());
            }
        });
        let (keys, parser) = (pty.master.take_writer().unwrap(), vt100::Parser::new(cells(24), cells(80), 0));
        Self { child, master: pty.master, keys, bursts, parser, output: Vec::new(), _home: home }
    }

    fn read(&mut self) -> bool {
        let Ok(burst) = self.bursts.recv_timeout(PATIENCE) else { return false };
        self.parser.process(&burst);
        self.output.extend(burst);
        true
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        while !self.parser.screen().contents().contains(text) {
            assert!(self.read(), "no {text:?} on:\n{}", self.parser.screen().contents());
        }
        self
    }

    pub fn contents(&self) -> String {
        self.parser.screen().contents()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    fn assert_restored(&self) {
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    }

    /// Returns whether the program ended well.
    #[track_caller]
    pub fn end(&mut self) -> bool {
        while self.read() {}
        self.assert_restored();
        self.child.wait().unwrap().success()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

#[test]
fn leaving_restores_the_terminal_and_prints_the_command() {
    for key in ["q", "\x03"] {
        let mut terminal = Terminal::run(r#"cp "$IRIS" a.csv; "$S" a.csv && stty -a | grep -o ' icanon'"#);
        assert!(terminal.wait_for("AUC").press(key).end());
        terminal.wait_for("sepscope report a.csv -l species").wait_for(" icanon");
    }
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in ["TERM", "HUP", "INT"] {
        let mut terminal = Terminal::run(r#"exec "$S" demo iris"#);
        terminal.wait_for("AUC").signal(signal);
        assert!(!terminal.end());
    }
}

#[test]
fn a_dead_terminal_leaves_no_process_even_without_a_hangup_signal() {
    let pty = native_pty_system().openpty(size(80, 24)).unwrap();
    // The shell alone is told of the hangup, and ignores it.
    let (home, mut command) = (tempfile::tempdir().unwrap(), CommandBuilder::new("/bin/sh"));
    command.args(["-c", r#"trap '' HUP; "$0" demo iris; true"#, PROGRAM]);
    command.env_clear();
    command.env("HOME", home.path());
    let mut child = pty.slave.spawn_command(command).unwrap();
    let mut reader = pty.master.try_clone_reader().unwrap();
    let mut output = Vec::new();
    while !output.ends_with(b"AUC") {
        let mut byte = [0];
        reader.read_exact(&mut byte).unwrap();
        output.extend(byte);
    }
    drop((reader, pty));
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait().is_ok()));
    assert_eq!(ended.recv_timeout(PATIENCE), Ok(true));
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_fg() {
    let mut terminal = Terminal::run(r#"set -m; "$S" demo iris; echo in the shell; read line; fg"#);
    terminal.wait_for("AUC").press("\x1a").wait_for("in the shell").assert_restored();
    assert!(terminal.press("\n").wait_for("AUC").press("9").wait_for("[Table]").press("q").end());
}

#[test]
fn keys_work_when_the_table_is_piped_in() {
    let mut terminal = Terminal::run(r#"cat "$IRIS" | "$S" -"#);
    assert!(terminal.wait_for("AUC").press("c ").wait_for("Columns 3/4").press("q").end());
}

#[test]
fn the_screen_is_up_and_can_be_left_before_any_data_comes() {
    let mut terminal = Terminal::run(r#"mkfifo slow.csv; "$S" slow.csv"#);
    assert!(terminal.wait_for("slow.csv").wait_for("Waiting for data").press("q").end());
}

#[test]
fn a_plain_terminal_gets_ascii_and_no_colour() {
    let mut terminal = Terminal::run(r#"LC_ALL=C NO_COLOR=1 "$S" demo iris"#);
    terminal.wait_for("AUC").press("2").wait_for("lambda path").press("?").wait_for("Keys");
    let screen = terminal.parser.screen();
    let cells = || (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
    assert!(cells().all(|cell| cell.fgcolor() == vt100::Color::Default) && cells().any(|cell| cell.bold()));
    assert!(terminal.press("q").end() && terminal.output.is_ascii());
}

#[test]
fn a_threshold_step_is_a_few_bytes_and_a_resize_is_followed() {
    let mut terminal = Terminal::run(r#""$S" demo gaussians --no-compare"#);
    let before = terminal
        .wait_for("AUC")
        .press("8")
        .wait_for("Least likely")
        .press("3")
        .wait_for("own fold chose")
        .output
        .len();
    assert!(terminal.press("l").wait_for("put it back").output.len() - before < 4096);
    terminal.parser.set_size(cells(30), cells(120));
    terminal.master.resize(size(120, 30)).unwrap();
    terminal.wait_for("Columns 2/2");
}

#[test]
fn a_bad_config_line_is_named_before_the_screen_opens() {
    let folder = tempfile::tempdir().unwrap();
    for place in [".config/sepscope", "Library/Application Support/sepscope"] {
        fs::create_dir_all(folder.path().join(place)).unwrap();
        fs::write(folder.path().join(place).join("config.toml"), "[keys]\nudno = 'z'\n").unwrap();
    }
    let mut terminal = Terminal::run(&format!(r#"HOME='{}' "$S" demo"#, folder.path().display()));
    assert!(!terminal.end());
    assert!(String::from_utf8_lossy(&terminal.output).contains("line 2: no action 'udno'"));
}
