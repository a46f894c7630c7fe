//! Runs the program as a user would, in a folder of its own.
//!
//! Set `SEPSCOPE` to the full path of another build, such as the last release, to run that one.
#![expect(clippy::unwrap_used, reason = "a failed step of a test should panic")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sepscope");

/// A file of the project, such as `sample-data/iris.csv`.
pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(project_file(&format!("sample-data/{name}.csv"))).unwrap()
}

/// A file in `tests/fixtures/`.
pub fn fixture(name: &str) -> String {
    fs::read_to_string(project_file(&format!("tests/fixtures/{name}"))).unwrap()
}

/// A temporary working folder, which is also the program's home.
pub struct Folder(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self::empty();
        folder.write(name, contents);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` is split as a shell would split it.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(std::env::var_os("SEPSCOPE").unwrap_or(BINARY.into()));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0).stdin(Stdio::null());
        command.env("HOME", self.0.path()).env("LC_ALL", "C.UTF-8").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "sepscope {arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    /// `sepscope report ARGUMENTS --format json`.
    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.output(&format!("report {arguments} --format json"))).unwrap()
    }

    /// The one line with which a command refuses bad input.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let outcome = Outcome::from(self.command(arguments).env("RUST_BACKTRACE", "1").output().unwrap());
        assert_eq!(
            (outcome.status, &*outcome.stdout),
            (Some(1), ""),
            "sepscope {arguments}: {}",
            outcome.stderr
        );
        assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
        outcome.stderr
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}
