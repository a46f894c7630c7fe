//! The workbench's settings, from a TOML file that the user writes.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::chart::ThemeName;
use crate::error::refuse;
use crate::options::{self, Given};
use crate::spec::Spec;
use crate::{Error, Result, names};

const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    pub theme: Option<ThemeName>,
    pub mouse: bool,
    /// What a table starts with, before its workspace and the command line.
    pub defaults: Spec,
    pub keys: Vec<KeyOverride>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyOverride {
    pub action: String,
    pub keys: Vec<String>,
    /// The file and line, for an error.
    pub place: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    version: Option<Spanned<u32>>,
    theme: Option<ThemeName>,
    mouse: bool,
    defaults: BTreeMap<String, Spanned<Value>>,
    keys: BTreeMap<String, Spanned<String>>,
}

/// A value of the config as it would be typed after the option's flag.
fn as_given(value: &Value) -> Given {
    match value {
        Value::Boolean(on) => Given::switch(*on),
        Value::String(text) => Given::each([text]),
        Value::Array(values) => Given(values.iter().flat_map(|value| as_given(value).0).collect()),
        other => Given::each([other]),
    }
}

impl Config {
    /// The user's config, or the defaults if there is none.
    pub fn load() -> Result<Self> {
        super::folders()
            .map_or_else(|| Ok(Self::default()), |all| Self::read(&all.config_dir().join("config.toml")))
    }

    pub fn read(path: &Path) -> Result<Self> {
        match fs::read_to_string(path) {
            Ok(text) => Self::parse(&text, path),
            Err(error) if error.kind() == io::ErrorKind::InvalidData || path.exists() => {
                refuse!(Config, "cannot read {}: {error}", path.display())
            }
            Err(_) => Ok(Self::default()),
        }
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let place = |at: usize| {
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            format!("{}, line {line}", path.display())
        };
        let written: ConfigFile = toml::from_str(text).map_err(|error| {
            Error::Config(
                format!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()).into(),
            )
        })?;
        if let Some(version) = written.version.filter(|version| *version.get_ref() != VERSION) {
            refuse!(
                Config,
                "{}: this sepscope reads version {VERSION} of the config",
                place(version.span().start)
            );
        }
        let mut defaults = Spec::default();
        for (name, value) in &written.defaults {
            let wrong = |why: String| Error::Config(format!("{}: {why}", place(value.span().start)).into());
            let options: Vec<_> = options::all().collect();
            let found = names::find(options.iter().map(|option| option.name), name, "option");
            let option = options[found.map_err(|miss| wrong(miss.to_string()))?];
            option
                .replace(&mut defaults, &as_given(value.get_ref()))
                .map_err(|why| wrong(format!("{name}: {why}")))?;
        }
        let keys = written.keys.into_iter().map(|(action, keys)| KeyOverride {
            action,
            place: place(keys.span().start),
            keys: keys.get_ref().split_whitespace().map(String::from).collect(),
        });
        Ok(Self { theme: written.theme, mouse: written.mouse, defaults, keys: keys.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Metric;

    fn parse(text: &str) -> Result<Config> {
        Config::parse(text, Path::new("config.toml"))
    }

    #[test]
    fn a_version_1_config_is_read() {
        let config = parse(include_str!("../../tests/fixtures/config-v1.toml")).unwrap();
        assert_eq!((config.theme, config.mouse), (Some(ThemeName::Light), true));
        assert_eq!((config.defaults.folds, config.defaults.metric), (Some(10), Metric::F1));
        assert_eq!(
            (&*config.keys[0].action, &config.keys[0].keys[..]),
            ("undo", &["z".into(), "f2".into()][..])
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in [
            "theme = 'pink'",
            "colour = 1",
            "mouse = ",
            "version = 2",
            "defaults.folds = 1",
            "defaults.metric = 'x'",
            "defaults.fold = 3",
        ] {
            let message = parse(&format!("# mine\n\n{bad}\n")).unwrap_err().to_string();
            assert!(message.starts_with("config.toml, line 3: "), "{message}");
        }
    }

    #[test]
    fn no_file_means_the_defaults() {
        assert_eq!(Config::read(&tempfile::tempdir().unwrap().path().join("none")), Ok(Config::default()));
    }
}
