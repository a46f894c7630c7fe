//! The workbench's settings, from a TOML file that the user writes.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use toml::Spanned;

use crate::chart::ThemeName;
use crate::error::refuse;
use crate::spec::{MAX_FOLDS, Metric, Priors, Spec, ThresholdRule};
use crate::{Error, Result};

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
struct Written {
    version: Option<Spanned<u32>>,
    theme: Option<ThemeName>,
    mouse: bool,
    defaults: Defaults,
    keys: BTreeMap<String, Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Defaults {
    folds: Option<Spanned<usize>>,
    seed: u64,
    priors: Priors,
    metric: Metric,
    threshold: ThresholdRule,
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
        let written: Written = toml::from_str(text).map_err(|error| {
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
        let Defaults { folds, seed, priors, metric, threshold } = written.defaults;
        if let Some(folds) = folds.as_ref().filter(|folds| !(2..=MAX_FOLDS).contains(folds.get_ref())) {
            refuse!(Config, "{}: folds must be from 2 to {MAX_FOLDS}", place(folds.span().start));
        }
        let keys = written.keys.into_iter().map(|(action, keys)| KeyOverride {
            action,
            place: place(keys.span().start),
            keys: keys.get_ref().split_whitespace().map(String::from).collect(),
        });
        let folds = folds.map(Spanned::into_inner);
        let defaults = Spec { folds, seed, priors, metric, threshold, ..Spec::default() };
        Ok(Self { theme: written.theme, mouse: written.mouse, defaults, keys: keys.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
