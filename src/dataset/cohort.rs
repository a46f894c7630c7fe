//! Which rows are in use, with their classes and folds. The rows of a test file follow the table's own.

use std::sync::Arc;

use super::conditions::meets;
use super::encodings::EncodingCache;
use super::folding::{Folded, Undealt, deal};
use super::label::{Labels, class_counts};
use super::patterns::{Match, resolve};
use crate::error::refuse;
use crate::matrix::{Assignment, Class, NO_CLASS, count_rows};
use crate::spec::{Folding, Spec, TestSet};
use crate::table::{Table, spelling_key};
use crate::text::{counted, list};
use crate::{Error, Result, names};

/// A class with fewer rows is set aside, if two others remain.
const TINY_CLASS: usize = 5;

#[derive(Debug)]
pub struct Cohort {
    /// With the user's missing codes applied, like `test_table`.
    pub table: Arc<Table>,
    pub test_table: Option<Arc<Table>>,
    pub label: String,
    pub classes: Vec<String>,
    pub assignment: Assignment,
    /// By row, with `--group`.
    pub groups: Option<Vec<u32>>,
    pub left_out: LeftOut,
    /// Each class that has other spellings, with them.
    pub merged: Vec<(String, Vec<String>)>,
    /// The part of the spec that made it.
    spec: Spec,
    pub(super) encodings: EncodingCache,
}

/// Rows that are not in use, other than by the user's own conditions.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LeftOut {
    pub unlabelled: usize,
    pub untimed: usize,
    pub set_aside: usize,
    pub tiny_classes: Vec<(String, usize)>,
}

fn row_choices(spec: &Spec) -> Spec {
    let Spec { label, classes, positive, filters, set_aside, folds, seed, folding, test, reading, .. } =
        spec.clone();
    Spec {
        label,
        classes,
        positive,
        filters,
        set_aside,
        folds,
        seed,
        folding,
        test,
        reading,
        ..Spec::default()
    }
}

/// Takes out the rows for which `out` holds, and counts those that were in use.
fn leave_out(class: &mut [Class], out: impl Iterator<Item = bool>) -> usize {
    class.iter_mut().zip(out).filter(|row| row.1 && *row.0 != NO_CLASS).map(|row| *row.0 = NO_CLASS).count()
}

fn filter(table: &Table, spec: &Spec, class: &mut [Class]) -> Result<()> {
    for condition in &spec.filters {
        leave_out(class, meets(table, condition)?.iter().map(|&met| met != Some(true)));
        if class.iter().all(|&class| class == NO_CLASS) {
            refuse!(Data, "no labelled row of {} meets '{condition}'", table.name);
        }
    }
    Ok(())
}

impl Cohort {
    /// Whether `spec` would give the same rows, classes and folds.
    pub fn serves(&self, spec: &Spec) -> bool {
        self.spec == row_choices(spec)
    }

    pub fn new(table: Arc<Table>, test_table: Option<Arc<Table>>, label: &str, spec: &Spec) -> Result<Self> {
        let table = table.with_missing_codes(&spec.reading.na)?;
        let test_table = test_table.map(|test| test.with_missing_codes(&spec.reading.na)).transpose()?;
        let Labels { title, names, mut class, merged } = Labels::of(&table, label)?;
        let mut left_out = LeftOut {
            unlabelled: class.iter().filter(|&&class| class == NO_CLASS).count(),
            ..LeftOut::default()
        };
        filter(&table, spec, &mut class)?;
        let mut aside = Vec::new();
        for &row in &spec.set_aside {
            let Some(class) = class.get_mut(row) else {
                refuse!(
                    Data,
                    "cannot set aside row {}: {} has {}",
                    row + 1,
                    table.name,
                    counted(table.rows(), "row")
                )
            };
            aside.push((row, std::mem::replace(class, NO_CLASS)));
        }
        aside.retain(|row| row.1 != NO_CLASS);
        left_out.set_aside = aside.len();

        let mut in_test = match &spec.test {
            Some(TestSet::Where(condition)) => {
                meets(&table, condition)?.iter().map(|&met| met == Some(true)).collect()
            }
            _ => vec![false; table.rows()],
        };
        let times = if let Folding::Time(name) = &spec.folding {
            table.instants(table.column(name)?)?
        } else {
            Vec::new()
        };
        left_out.untimed = leave_out(
            &mut class,
            times.iter().zip(&in_test).map(|(time, in_test)| time.is_nan() && !in_test),
        );
        if let Some(test) = &test_table {
            let (test_class, unlabelled) = test_classes(test, label, &names, spec)?;
            left_out.unlabelled += unlabelled;
            class.extend(test_class);
            in_test.resize(class.len(), true);
        }

        let counts = count_rows(class.len(), names.len(), |row| {
            usize::from(if in_test[row] { NO_CLASS } else { class[row] })
        });
        if spec.test.is_some() {
            let tested = class.iter().zip(&in_test).any(|row| *row.1 && *row.0 != NO_CLASS);
            if !tested || counts.iter().all(|&rows| rows == 0) {
                refuse!(
                    Data,
                    "the test set {} rows",
                    if tested { "leaves no training" } else { "has no labelled" }
                );
            }
        }
        let (classes, renumbered) = choose_classes(&title, &names, &counts, spec)?;
        if !spec.classes.is_empty() || !renumbered.iter().copied().eq(0..names.len() as Class) {
            let all = class_counts(class.iter().copied(), names.len());
            let asked = asked_for(&names, spec)?;
            let dropped =
                (0..names.len()).filter(|&old| asked[old] && renumbered[old] == NO_CLASS && all[old] > 0);
            left_out.tiny_classes = dropped.map(|old| (names[old].clone(), all[old])).collect();
            class
                .iter_mut()
                .for_each(|class| *class = renumbered.get(usize::from(*class)).copied().unwrap_or(NO_CLASS));
        }

        aside.iter_mut().for_each(|row| row.1 = renumbered[usize::from(row.1)]);
        let rows = Undealt { class, in_test, times, aside };
        let Folded { assignment, groups } = deal(&table, spec, rows, &classes)?;
        let (spec, encodings) = (row_choices(spec), EncodingCache::default());
        Ok(Self {
            table,
            test_table,
            label: title,
            classes,
            assignment,
            groups,
            left_out,
            merged,
            spec,
            encodings,
        })
    }

    /// The table that a row is in, and its place there.
    pub fn locate(&self, row: usize) -> (&Table, usize) {
        match &self.test_table {
            Some(test) if row >= self.table.rows() => (test, row - self.table.rows()),
            _ => (&self.table, row),
        }
    }

    /// What `read` finds in a column at `rows`, which ascend, in whichever table each is. A test file
    /// without the column gives gaps.
    pub fn read_at<T: Clone>(
        &self,
        column: usize,
        rows: &[usize],
        gap: T,
        read: impl Fn(&Table, usize, &[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let (own, tested) = rows.split_at(rows.partition_point(|&row| row < self.table.rows()));
        let mut found = read(&self.table, column, own)?;
        if let Some(test) = &self.test_table
            && let Some(column) = names::position(test.names(), &self.table.columns[column].name)
        {
            found.extend(read(
                test,
                column,
                &tested.iter().map(|row| row - self.table.rows()).collect::<Vec<_>>(),
            )?);
        }
        found.resize(rows.len(), gap);
        Ok(found)
    }
}

/// The test file's rows under the training table's classes, and how many have no label.
fn test_classes(test: &Table, label: &str, names: &[String], spec: &Spec) -> Result<(Vec<Class>, usize)> {
    let in_file = |error: Error| Error::Data(format!("test file {}: {error}", test.name).into());
    let mut own = Labels::of(test, label).map_err(in_file)?;
    let unlabelled = own.class.iter().filter(|&&class| class == NO_CLASS).count();
    // A test file need not have the columns that only narrow the training rows.
    let shared =
        spec.filters.iter().filter(|condition| names::position(test.names(), &condition.column).is_some());
    filter(test, &Spec { filters: shared.cloned().collect(), ..spec.clone() }, &mut own.class)?;

    let known = |name: &String| {
        let key = spelling_key(&as_spelled(names, name));
        names.iter().position(|known| spelling_key(known) == key)
    };
    let shared: Vec<Class> =
        own.names.iter().map(|name| known(name).map_or(NO_CLASS, |class| class as Class)).collect();
    let counts = class_counts(own.class.iter().copied(), own.names.len());
    let unknown: Vec<_> = (0..shared.len())
        .filter(|&at| shared[at] == NO_CLASS && counts[at] > 0)
        .map(|at| format!("'{}'", own.names[at]))
        .collect();
    if !unknown.is_empty() && (spec.classes.is_empty() || shared.iter().all(|&class| class == NO_CLASS)) {
        refuse!(
            Data,
            "test file {} has labels that training lacks: {}, against {}; spell them alike, or name the ones to keep with --classes",
            test.name,
            list(unknown, 4),
            list(names.iter().map(|name| format!("'{name}'")), 4)
        );
    }
    Ok((
        own.class.iter().map(|&class| shared.get(usize::from(class)).copied().unwrap_or(NO_CLASS)).collect(),
        unlabelled,
    ))
}

/// `1.0` and `+1` name the class `1`.
fn as_spelled(names: &[String], wanted: &str) -> String {
    let same_number =
        |name: &&String| wanted.trim().parse::<f64>().is_ok_and(|value| name.parse() == Ok(value));
    names
        .iter()
        .find(|name| *name == wanted)
        .or(names.iter().find(same_number))
        .map_or(wanted, String::as_str)
        .into()
}

/// Which of a label's classes `spec.classes` keeps.
pub fn asked_for(names: &[String], spec: &Spec) -> Result<Vec<bool>> {
    let respelled =
        |entry: &String| entry.split(',').map(|part| as_spelled(names, part)).collect::<Vec<_>>().join(",");
    let entries: Vec<String> = spec.classes.iter().map(respelled).collect();
    let found = resolve(&names.iter().map(String::as_str).collect::<Vec<_>>(), &entries, "class")?;
    Ok(found.iter().map(|&found| entries.is_empty() || found != Match::No).collect())
}

/// The classes to tell apart, the positive one last, and which of them each of `names` becomes.
fn choose_classes(
    label: &str,
    names: &[String],
    counts: &[usize],
    spec: &Spec,
) -> Result<(Vec<String>, Vec<Class>)> {
    let asked = asked_for(names, spec)?;
    let mut kept: Vec<usize> = (0..names.len()).filter(|&class| asked[class] && counts[class] > 0).collect();
    match kept[..] {
        [] => refuse!(Data, "the label '{label}' has no class with rows to train on"),
        [only] => {
            refuse!(
                Data,
                "the label '{label}' has only one class, '{}'; two are needed to tell apart",
                names[only]
            )
        }
        _ => {}
    }
    let mut renumbered = vec![NO_CLASS; names.len()];
    if let Some(wanted) = &spec.positive {
        let among = kept.iter().map(|&class| names[class].as_str());
        let positive = kept[names::find(among, &as_spelled(names, wanted), "class")?];
        kept.retain(|&class| class != positive);
        (0..names.len())
            .filter(|&class| asked[class])
            .for_each(|class| renumbered[class] = Class::from(class == positive));
        let negative =
            if let [only] = kept[..] { names[only].clone() } else { format!("not {}", names[positive]) };
        return Ok((vec![negative, names[positive].clone()], renumbered));
    }
    if kept.iter().filter(|&&class| counts[class] >= TINY_CLASS).count() >= 2 {
        kept.retain(|&class| counts[class] >= TINY_CLASS);
    }
    kept.iter().enumerate().for_each(|(new, &old)| renumbered[old] = new as Class);
    Ok((kept.iter().map(|&class| names[class].clone()).collect(), renumbered))
}
