//! What to read, and the choices that override the reader's guesses.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cell::date::DateOrder;

/// Where a table comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// A file, a named pipe or a folder of part files.
    Path(PathBuf),
    /// Standard input. It is kept, so that it can be read again with other options.
    Stdin,
    /// A table already in memory, such as a built-in sample.
    Bytes {
        /// The name to show.
        name: String,
        /// The content, in any format that a file may have.
        bytes: Arc<[u8]>,
    },
}

impl Source {
    /// The name to show: a file's own name, without its folders.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(),
            Self::Stdin => "standard input".into(),
            Self::Bytes { name, .. } => name.clone(),
        }
    }
}

/// How to read a table. `None` leaves a choice to the reader.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// What separates the fields of delimited text.
    pub separator: Option<Separator>,
    /// Whether the first line holds the names of the columns.
    pub header: Option<bool>,
    /// Lines (or sheet rows) above the table.
    pub skip_rows: Option<usize>,
    /// Whether `1,234` is a little over one.
    pub decimal_comma: Option<bool>,
    /// What a date such as `01/02/2024` starts with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// A WHATWG encoding label, such as `windows-1252`.
    pub encoding: Option<String>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    /// Further spellings of a missing value.
    pub na: Vec<NaRule>,
    /// The column by which files with different columns are joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
    /// Whether the samples are in the file's columns, and not in its rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transpose: bool,
    /// Columns that are read as text in which no word, not even `NA`, is a missing value.
    #[serde(skip)]
    pub verbatim: Vec<String>,
}

/// What separates the fields of delimited text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Separator {
    /// One ASCII character.
    Char(char),
    /// Any run of blanks and tabs, as in aligned columns.
    Blanks,
}

impl std::str::FromStr for Separator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self::Char(match (text, text.as_bytes()) {
            ("blanks" | "space" | " ", _) => return Ok(Self::Blanks),
            ("comma", _) => ',',
            ("semicolon", _) => ';',
            ("tab" | "\\t", _) => '\t',
            ("pipe", _) => '|',
            (_, &[sign]) if !b"\"\r\n".contains(&sign) => sign.into(),
            _ => return Err("expected one ASCII character, or comma, semicolon, tab, pipe or blanks".into()),
        }))
    }
}

impl std::fmt::Display for Separator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Blanks => f.write_str("blanks"),
            Self::Char('\t') => f.write_str("tab"),
            Self::Char(sign) => write!(f, "{sign}"),
        }
    }
}

/// A spelling that stands for a missing value, in one column or in all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NaRule {
    /// The name of the column, or `None` for all columns.
    pub column: Option<String>,
    /// The spelling. A number matches however it is written.
    pub value: String,
}
