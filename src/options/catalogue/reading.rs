//! Corrections to how a file is read.

use crate::options::declaration::{Declaration, Takes};
use crate::options::given::Given;
use crate::setting::Setting;
use crate::table::DateOrder;
use crate::table::NaRule;

/// One of two switches that settle a guess, each with its own answer.
macro_rules! settles {
    ($field:ident, $answer:expr) => {
        Declaration {
            get: |spec| Given::switch(spec.reading.$field == Some($answer)),
            set: |spec, given| {
                spec.reading.$field = given.is_on().then_some($answer);
                Ok(())
            },
            ..Declaration::PLAIN
        }
    };
}

/// A column's name and a missing code may both hold `=`. The rule splits at one that follows a name and is no
/// part of a sign such as `<=`. With a leading `=`, the whole rest is a code for every column.
fn na_rule(text: String) -> NaRule {
    if let Some(value) = text.strip_prefix('=').filter(|rest| rest.contains(char::is_alphanumeric)) {
        return NaRule { column: None, value: value.into() };
    }
    let is_name = |head: &str| head.contains(char::is_alphanumeric) && !head.ends_with(['<', '>', '!', '=']);
    let mut splits = text.match_indices('=').filter(|(at, _)| is_name(&text[..*at]));
    // A number holds no `=`, so the rest is the column's name. Any other code may hold one.
    let before_number = splits.clone().find(|(at, _)| text[at + 1..].trim().parse::<f64>().is_ok());
    match before_number.or(splits.next()) {
        Some((at, _)) => NaRule { column: Some(text[..at].into()), value: text[at + 1..].into() },
        None => NaRule { column: None, value: text },
    }
}

fn as_typed(rule: &NaRule) -> String {
    match &rule.column {
        Some(column) => format!("{column}={}", rule.value),
        None if na_rule(rule.value.clone()) == *rule => rule.value.clone(),
        None => format!("={}", rule.value),
    }
}

pub const OPTIONS: &[Declaration] = &[
    Declaration {
        setting: Setting::Separator,
        name: "separator",
        takes: Takes::One("SEPARATOR"),
        title: "separator",
        help: "One character, or comma, semicolon, tab, pipe, or blanks for aligned columns",
        get: |spec| Given::each(spec.reading.separator),
        set: |spec, given| given.one().map(|separator| spec.reading.separator = separator),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Header,
        name: "header",
        title: "header",
        help: "The first row holds the column names",
        excludes: &[Setting::NoHeader],
        ..settles!(header, true)
    },
    Declaration {
        setting: Setting::NoHeader,
        name: "no-header",
        title: "no header",
        help: "The first row is data; columns are named c1, c2 and so on",
        ..settles!(header, false)
    },
    Declaration {
        setting: Setting::SkipRows,
        name: "skip-rows",
        takes: Takes::One("N"),
        title: "skip rows",
        help: "Skip this many lines above the table",
        get: |spec| Given::each(spec.reading.skip_rows),
        set: |spec, given| given.whole(0..=usize::MAX).map(|rows| spec.reading.skip_rows = rows),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::DecimalComma,
        name: "decimal-comma",
        title: "decimal comma",
        help: "Read 1,5 as one and a half",
        excludes: &[Setting::DecimalPoint],
        ..settles!(decimal_comma, true)
    },
    Declaration {
        setting: Setting::DecimalPoint,
        name: "decimal-point",
        title: "decimal point",
        help: "Read 1,500 as fifteen hundred",
        ..settles!(decimal_comma, false)
    },
    Declaration {
        setting: Setting::DayFirst,
        name: "day-first",
        title: "day first",
        help: "Read 01/02/2024 as the first of February",
        excludes: &[Setting::MonthFirst],
        ..settles!(date_order, DateOrder::DayFirst)
    },
    Declaration {
        setting: Setting::MonthFirst,
        name: "month-first",
        title: "month first",
        help: "Read 01/02/2024 as the second of January",
        ..settles!(date_order, DateOrder::MonthFirst)
    },
    Declaration {
        setting: Setting::Encoding,
        name: "encoding",
        takes: Takes::One("NAME"),
        title: "encoding",
        help: "The text encoding, such as utf-8, windows-1252 or gbk",
        get: |spec| Given::each(&spec.reading.encoding),
        set: |spec, given| given.one().map(|encoding| spec.reading.encoding = encoding),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Sheet,
        name: "sheet",
        takes: Takes::One("NAME"),
        title: "sheet",
        help: "The sheet of a workbook, by name or by number from 1",
        get: |spec| Given::each(&spec.reading.sheet),
        set: |spec, given| given.one().map(|sheet| spec.reading.sheet = sheet),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Na,
        name: "na",
        takes: Takes::Several("[COLUMN=]VALUE"),
        dashed: true,
        help: "Read this value as missing, in one column or in all",
        get: |spec| Given::each(spec.reading.na.iter().map(as_typed)),
        set: |spec, given| {
            given.texts().map(|rules| spec.reading.na = rules.into_iter().map(na_rule).collect())
        },
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::On,
        name: "on",
        takes: Takes::One("COLUMN"),
        title: "join on",
        help: "Join files with different columns on this key",
        get: |spec| Given::each(&spec.reading.on),
        set: |spec, given| given.one().map(|key| spec.reading.on = key),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Transpose,
        name: "transpose",
        title: "samples in columns",
        help: "The file has a column for each sample; turn it",
        get: |spec| Given::switch(spec.reading.transpose),
        set: |spec, given| {
            spec.reading.transpose = given.is_on();
            Ok(())
        },
        ..Declaration::PLAIN
    },
];
