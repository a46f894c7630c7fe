//! Which rows are held out.

use crate::options::declaration::{Declaration, Takes};
use crate::options::given::Given;
use crate::setting::Setting;
use crate::spec::{Folding, MAX_FOLDS, TestSet};

/// These give p-values down to 1e-5, and each shuffle is a refit.
const MOST_PERMUTATIONS: usize = 100_000;

/// An option that folds the rows by a column.
macro_rules! folding {
    ($variant:ident) => {
        Declaration {
            takes: Takes::Column,
            get: |spec| match &spec.folding {
                Folding::$variant(column) => Given::each([column]),
                _ => Given::default(),
            },
            set: |spec, given| {
                spec.folding = given.one()?.map(Folding::$variant).unwrap_or_default();
                Ok(())
            },
            ..Declaration::PLAIN
        }
    };
}

pub const OPTIONS: &[Declaration] = &[
    Declaration {
        setting: Setting::Folds,
        name: "folds",
        takes: Takes::One("K"),
        title: "folds",
        help: "How many parts the rows are dealt into",
        default: "5, or the rarest class's rows",
        excludes: &[Setting::FoldColumn],
        // A workspace can hold both, and the column then decides.
        get: |spec| Given::each(spec.folds.filter(|_| !matches!(spec.folding, Folding::Column(_)))),
        set: |spec, given| given.whole(2..=MAX_FOLDS).map(|folds| spec.folds = folds),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Seed,
        name: "seed",
        takes: Takes::One("N"),
        title: "seed",
        help: "Another seed draws other folds and samples, which shows how much is luck",
        default: "0",
        get: |spec| Given::unless_default(spec.seed),
        set: |spec, given| given.whole(0..=usize::MAX).map(|seed| spec.seed = seed.unwrap_or(0) as u64),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::FoldColumn,
        name: "fold-column",
        title: "fold column",
        help: "Make each value of this column a fold",
        excludes: &[Setting::Group, Setting::Time],
        ..folding!(Column)
    },
    Declaration {
        setting: Setting::Group,
        name: "group",
        title: "group by",
        help: "Keep the rows that share this column's value, such as a patient's, in one fold",
        excludes: &[Setting::Time],
        ..folding!(Group)
    },
    Declaration {
        setting: Setting::NoGroup,
        name: "no-group",
        title: "no groups",
        help: "Hold out rows one by one, even if they seem to come from repeated subjects",
        excludes: &[Setting::FoldColumn, Setting::Group, Setting::Time],
        get: |spec| Given::switch(spec.folding == Folding::Ungrouped),
        set: |spec, given| {
            spec.folding = if given.is_on() { Folding::Ungrouped } else { Folding::Stratified };
            Ok(())
        },
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Time,
        name: "time",
        title: "time order",
        help: "Train on the past only, in the order of this column",
        ..folding!(Time)
    },
    Declaration {
        setting: Setting::Test,
        name: "test",
        takes: Takes::File,
        title: "test file",
        help: "Measure the held-out figures on another table with the same columns",
        excludes: &[Setting::TestWhere],
        get: |spec| match &spec.test {
            Some(TestSet::File(path)) => Given(vec![path.into()]),
            _ => Given::default(),
        },
        set: |spec, given| {
            spec.test = given.path().map(TestSet::File);
            Ok(())
        },
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::TestWhere,
        name: "test-where",
        takes: Takes::One("CONDITION"),
        title: "test rows where",
        help: "Measure on the rows that meet a condition such as 'year>=2024', and train on the others",
        get: |spec| match &spec.test {
            Some(TestSet::Where(condition)) => Given::each([condition]),
            _ => Given::default(),
        },
        set: |spec, given| given.one().map(|condition| spec.test = condition.map(TestSet::Where)),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Permutations,
        name: "permutations",
        takes: Takes::One("N"),
        title: "p-value shuffles",
        help: "Shuffle the labels this many times, 999 say, for a p-value",
        get: |spec| Given::unless_default(spec.permutations),
        set: |spec, given| {
            given.whole(0..=MOST_PERMUTATIONS).map(|times| spec.permutations = times.unwrap_or(0))
        },
        ..Declaration::PLAIN
    },
];
