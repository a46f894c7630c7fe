//! The declarations, in a file for each section and in the order of [`Setting`].

mod columns;
mod fit;
mod reading;
mod rows;
mod validation;

use super::declaration::{Declaration, Section};
use crate::setting::Setting;

/// These two settings are no part of a spec, so they have a flag and no declaration.
pub const MEMORY_FLAG: &str = "memory";
pub const NO_COMPARE_FLAG: &str = "no-compare";

impl Section {
    pub fn options(self) -> &'static [Declaration] {
        match self {
            Self::Columns => columns::OPTIONS,
            Self::Rows => rows::OPTIONS,
            Self::Fit => fit::OPTIONS,
            Self::Validation => validation::OPTIONS,
            Self::Reading => reading::OPTIONS,
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Declaration> {
    Section::ALL.into_iter().flat_map(Section::options)
}

/// `None` for those two.
pub fn declaration(setting: Setting) -> Option<&'static Declaration> {
    all().find(|option| option.setting == setting)
}

impl Declaration {
    /// The options that cannot go with this one.
    pub fn rivals(&self) -> impl Iterator<Item = &'static Self> {
        all().filter(|other| self.excludes.contains(&other.setting) || other.excludes.contains(&self.setting))
    }
}
