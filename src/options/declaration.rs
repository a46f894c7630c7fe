//! What is declared about an option.

use super::given::{Given, Parsed};
use crate::setting::Setting;
use crate::spec::Spec;

pub struct Declaration {
    pub setting: Setting,
    /// The long flag without its dashes, which is also its key in the config.
    pub name: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    /// Its value may start with a dash, as a negative number does.
    pub dashed: bool,
    /// Its entry in the workbench's menus. It is empty if the workbench has a better way, such as a key on a column.
    pub title: &'static str,
    pub help: &'static str,
    /// What holds when it is not given, if that needs saying.
    pub default: &'static str,
    /// Its usual values, each with its meaning. One that ends in `…` has more to type.
    pub choices: &'static [(&'static str, &'static str)],
    /// The options that cannot go with it. Either of two may name the other.
    pub excludes: &'static [Setting],
    /// Its values in a spec.
    pub get: fn(&Spec) -> Given,
    /// Checks the values and stores them.
    pub set: fn(&mut Spec, &Given) -> Parsed<()>,
}

/// What follows the flag. The text stands for the value in the help.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// The flag may be repeated.
    Several(&'static str),
    Column,
    File,
}

/// Options that are listed together, under one heading of the help.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Columns,
    Rows,
    Fit,
    Validation,
    Reading,
}

impl Section {
    pub const ALL: [Self; 5] = [Self::Columns, Self::Rows, Self::Fit, Self::Validation, Self::Reading];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Columns => "Columns",
            Self::Rows => "Rows",
            Self::Fit => "Fit and decision",
            Self::Validation => "Validation",
            Self::Reading => "Reading (each overrides a guess)",
        }
    }
}

impl Declaration {
    /// What a declaration leaves unsaid.
    pub const PLAIN: Self = Self {
        setting: Setting::Memory,
        name: "",
        short: None,
        takes: Takes::Nothing,
        dashed: false,
        title: "",
        help: "",
        default: "",
        choices: &[],
        excludes: &[],
        get: |_| Given(Vec::new()),
        set: |_, _| Ok(()),
    };

    pub fn is_set(&self, spec: &Spec) -> bool {
        (self.get)(spec).is_on()
    }
}
