//! Which rows and classes count.

use crate::options::declaration::{Declaration, Takes};
use crate::options::given::{Given, whole_number};
use crate::setting::Setting;

pub const OPTIONS: &[Declaration] = &[
    Declaration {
        setting: Setting::Classes,
        name: "classes",
        takes: Takes::Several("A,B"),
        dashed: true,
        help: "Keep only these classes",
        get: |spec| Given::names(&spec.classes),
        set: |spec, given| given.texts().map(|classes| spec.classes = classes),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Positive,
        name: "positive",
        takes: Takes::One("NAME"),
        dashed: true,
        help: "The positive class; among several, it stands against the rest",
        default: "1, true or yes; else the abnormal, the rare or the last one",
        get: |spec| Given::each(&spec.positive),
        set: |spec, given| given.one().map(|class| spec.positive = class),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Where,
        name: "where",
        takes: Takes::Several("CONDITION"),
        title: "rows where",
        help: "Keep only the rows that meet a condition such as 'age>=18'",
        default: "all rows",
        get: |spec| Given::each(&spec.filters),
        set: |spec, given| given.all().map(|filters| spec.filters = filters),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::SetAside,
        name: "set-aside",
        takes: Takes::Several("ROWS"),
        help: "Leave out these data rows, counted from 1 and joined by commas",
        get: |spec| Given::joined(spec.set_aside.iter().map(|row| row.saturating_add(1))),
        set: |spec, given| {
            spec.set_aside = given.split(|row| Ok(whole_number(row, 1..=usize::MAX)? - 1))?;
            Ok(())
        },
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Distinct,
        name: "distinct",
        title: "distinct rows",
        help: "Keep one row of each set of copies",
        get: |spec| Given::switch(spec.distinct),
        set: |spec, given| {
            spec.distinct = given.is_on();
            Ok(())
        },
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::By,
        name: "by",
        takes: Takes::Column,
        title: "segments by",
        help: "Split the held-out figures by this column's levels or quantiles",
        get: |spec| Given::each(&spec.by),
        set: |spec, given| given.one().map(|column| spec.by = column),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Against,
        name: "against",
        takes: Takes::File,
        title: "against file",
        help: "Ask whether the data has changed: this table and the first are the two classes",
        excludes: &[Setting::Test],
        get: |spec| Given(spec.against.iter().map(Into::into).collect()),
        set: |spec, given| {
            spec.against = given.path();
            Ok(())
        },
        ..Declaration::PLAIN
    },
];
