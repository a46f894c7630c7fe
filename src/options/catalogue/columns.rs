//! The label, the features, and how each column is treated.

use crate::options::declaration::{Declaration, Takes};
use crate::options::given::Given;
use crate::setting::Setting;

/// An option whose values are a list of columns in the spec.
macro_rules! column_list {
    ($setting:ident, $field:ident, $help:literal) => {
        Declaration {
            setting: Setting::$setting,
            name: stringify!($field),
            takes: Takes::Several("COLUMNS"),
            help: $help,
            get: |spec| Given::names(&spec.$field),
            set: |spec, given| given.texts().map(|names| spec.$field = names),
            ..Declaration::PLAIN
        }
    };
}

pub const OPTIONS: &[Declaration] = &[
    Declaration {
        setting: Setting::Label,
        name: "label",
        short: Some('l'),
        takes: Takes::Column,
        help: "The column that holds the classes, or a condition such as 'quality>=7'",
        default: "guessed",
        get: |spec| Given::each(&spec.label),
        set: |spec, given| given.one().map(|label| spec.label = label),
        ..Declaration::PLAIN
    },
    Declaration {
        short: Some('f'),
        ..column_list!(Features, features, "Use only these columns: names or globs, joined by commas")
    },
    Declaration { short: Some('x'), ..column_list!(Exclude, exclude, "Leave these columns out") },
    column_list!(Categorical, categorical, "Treat these coded numbers as levels"),
    column_list!(Log, log, "Take the log of these columns; safe for zeros and negatives"),
    column_list!(Rank, rank, "Replace these columns by their ranks"),
];
