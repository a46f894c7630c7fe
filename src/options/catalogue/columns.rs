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
        excludes: &[Setting::Against],
        get: |spec| Given::each(spec.label.as_ref().filter(|_| spec.against.is_none())),
        set: |spec, given| given.one().map(|label| spec.label = label),
        ..Declaration::PLAIN
    },
    Declaration {
        short: Some('f'),
        ..column_list!(Features, features, "Use only these columns: names or globs, joined by commas")
    },
    Declaration { short: Some('x'), ..column_list!(Exclude, exclude, "Leave these columns out") },
    column_list!(
        Categorical,
        categorical,
        "Treat each value of these columns as a level, even if it is a number or a sentence"
    ),
    column_list!(Log, log, "Take the log of these columns; safe for zeros and negatives"),
    column_list!(Rank, rank, "Replace these columns by their ranks"),
    column_list!(
        Numeric,
        numeric,
        "Treat these columns as amounts, although they look like codes or timestamps"
    ),
    column_list!(Words, words, "Read these text columns word by word"),
    Declaration {
        setting: Setting::SkipPart,
        name: "skip-part",
        takes: Takes::Several("COLUMN:PART"),
        help: "Switch off a part of a date column: trend, month, weekday, hour, day or intervals",
        get: |spec| Given::each(&spec.skip_parts),
        set: |spec, given| given.all().map(|parts| spec.skip_parts = parts),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Derive,
        name: "derive",
        takes: Takes::Several("NAME=EXPRESSION"),
        help: "Add a column that is computed from others, as in 'ratio = paid / owed'",
        get: |spec| Given::each(&spec.derive),
        set: |spec, given| given.all().map(|derive| spec.derive = derive),
        ..Declaration::PLAIN
    },
];
