//! Which rows are in use, with their classes and folds. The rows of a test file follow the table's own.

mod copies;
mod hashes;
mod keys;
mod matched;
mod recognition;
mod room;
mod subjects;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

pub use self::copies::Repeats;
use self::copies::{ComparedRows, Copies};
pub use self::hashes::{NO_VALUE, ZERO, hashes_at};
use self::keys::RowKeys;
use self::room::Room;
use self::subjects::Subjects;
pub use self::subjects::is_named_like_a_subject;

use super::classes::{self, as_spelled};
use super::encodings::EncodingCache;
use super::folding::{Folded, Undealt, deal};
use super::label::{Labels, MergedClass, class_counts, class_key};
use super::roles::{ColumnState, Role};
use crate::budget::Budget;
use crate::error::refuse;
use crate::expression::Strictness;
use crate::matrix::{Assignment, Class, NO_CLASS, Sample, count_rows};
use crate::message::message;
use crate::setting::Setting;
use crate::spec::{Condition, Folding, Spec, TestSet};
use crate::table::Table;
use crate::text::{counted, list};
use crate::{Error, Result, names};

#[derive(Debug)]
pub struct Cohort {
    /// With the user's missing codes and derived columns, like `test_table`.
    pub table: Arc<Table>,
    pub test_table: Option<Arc<Table>>,
    pub label: String,
    pub classes: Vec<String>,
    pub assignment: Assignment,
    /// By row, when groups are held out whole: those that the user named, or else subjects or copies.
    pub groups: Option<Vec<u32>>,
    /// What was found in the table, whether or not the folds heed it.
    pub subjects: Option<Subjects>,
    pub repeats: Repeats,
    pub left_out: LeftOut,
    pub merged: Vec<MergedClass>,
    /// The part of the spec that made it.
    spec: Spec,
    pub(super) encodings: EncodingCache,
    /// What the table and the rows leave of the memory.
    pub(super) budget: Budget,
}

/// Rows that are not in use, other than by the user's own conditions.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LeftOut {
    pub unlabelled: usize,
    pub untimed: usize,
    pub set_aside: usize,
    pub copies: usize,
    pub tiny_classes: Vec<TinyClass>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TinyClass {
    pub name: String,
    pub rows: usize,
}

/// The choices that a cohort depends on.
fn row_choices(spec: &Spec) -> Spec {
    let mut choices = Spec { folds: spec.folds, seed: spec.seed, ..Spec::default() };
    (choices.label, choices.classes, choices.positive) =
        (spec.label.clone(), spec.classes.clone(), spec.positive.clone());
    (choices.filters, choices.set_aside) = (spec.filters.clone(), spec.set_aside.clone());
    (choices.folding, choices.test, choices.reading) =
        (spec.folding.clone(), spec.test.clone(), spec.reading.clone());
    (choices.derive, choices.distinct) = (spec.derive.clone(), spec.distinct);
    choices
}

impl Cohort {
    /// Whether `spec` would give the same rows, classes and folds.
    pub fn serves(&self, spec: &Spec) -> bool {
        self.spec == row_choices(spec)
    }

    pub fn new(
        table: Arc<Table>,
        test_table: Option<Arc<Table>>,
        states: &[ColumnState],
        spec: &Spec,
        memory: u64,
    ) -> Result<Self> {
        let mut size = table.memory();
        size.resident += test_table.as_ref().map_or(0, |test| test.memory().resident);
        let rows = table.rows() + test_table.as_ref().map_or(0, |test| test.rows());
        let room = Room { rows, budget: Budget::new(memory, size) };
        let budget = room.to_score()?;
        let label = spec.label.as_deref().unwrap_or_default();
        let mut labels = Labels::of(&table, label, Strictness::Training)?;
        if spec.against.is_some() {
            labels.put_first_row_first();
        }
        let (mut class, names) = (std::mem::take(&mut labels.class), &labels.names);
        let mut left_out = LeftOut { unlabelled: unlabelled(&class), ..LeftOut::default() };
        filter(&table, spec.filters.iter(), Strictness::Training, &mut class)?;
        let mut aside = set_aside(&table, &spec.set_aside, &mut class)?;
        left_out.set_aside = aside.len();

        let mut in_test = match &spec.test {
            Some(TestSet::Where(condition)) => {
                condition.meets(&table, Strictness::Training)?.iter().map(|&met| met == Some(true)).collect()
            }
            _ => vec![false; table.rows()],
        };
        let mut times = Vec::new();
        if let Folding::Time(name) = &spec.folding {
            room.to_sort("put them in time order")?;
            times = table.instants(table.column(name)?)?;
            left_out.untimed = leave_out(&mut class, |row| times[row].is_nan() && !in_test[row]);
        }
        if let Some(test) = &test_table {
            class.extend(test_classes(test, label, names, spec, &mut left_out)?);
            in_test.resize(class.len(), true);
        }

        let columns = compared_columns(&table, states, spec);
        let compared = ComparedRows {
            table: &table,
            test_table: test_table.as_deref(),
            columns: &columns,
            class: &[],
            classes: names.len(),
            in_test: &in_test,
            room,
        };
        if spec.distinct {
            let spare = Copies::of_every_repeat(ComparedRows { class: &class, ..compared })?.spare(&class);
            spare.iter().for_each(|&row| class[row] = NO_CLASS);
            left_out.copies = spare.len();
        }

        let counts = count_rows(class.len(), names.len(), |row| {
            usize::from(if in_test[row] { NO_CLASS } else { class[row] })
        });
        if spec.test.is_some() && !(0..class.len()).any(|row| in_test[row] && class[row] != NO_CLASS) {
            refuse!(Data, "the test set has no labelled rows");
        }
        if spec.test.is_some() && counts.iter().all(|&rows| rows == 0) {
            refuse!(Data, "the test set leaves no training rows");
        }
        let chosen = classes::choose(&labels, &counts, spec)?;
        if !chosen.renumbered.iter().copied().eq(0..names.len() as Class) {
            let rows = class_counts(class.iter().copied(), names.len());
            let tiny = chosen.tiny.iter().filter(|&&own| rows[own] > 0);
            left_out.tiny_classes =
                tiny.map(|&own| TinyClass { name: names[own].clone(), rows: rows[own] }).collect();
            renumber(class.iter_mut().chain(aside.iter_mut().map(|(_, class)| class)), &chosen.renumbered);
        }

        // Rows set aside still count as evidence and are still dealt. The others then keep their folds, and a change
        // in the figures is not the luck of a new deal.
        let (classes, mut dealt) = (chosen.names, Cow::Borrowed(&class[..]));
        aside.iter().for_each(|&(row, class)| dealt.to_mut()[row] = class);
        let compared = ComparedRows { class: &dealt, classes: classes.len(), ..compared };
        let repeats = Repeats::find(compared)?;
        let (subjects, groups) = groups(compared, repeats.copies(), states, spec)?;
        let Folded { assignment, groups } =
            deal(&table, spec, Undealt { class, in_test, times, aside, groups }, &classes)?;
        let Labels { title, merged, .. } = labels;
        let (spec, encodings) = (row_choices(spec), EncodingCache::default());
        Ok(Self {
            table,
            test_table,
            label: title,
            classes,
            assignment,
            groups,
            subjects,
            repeats,
            left_out,
            merged,
            spec,
            encodings,
            budget,
        })
    }

    /// The subjects that were found and are held out whole. Their column is then no feature.
    pub fn held_out_subjects(&self) -> Option<&Subjects> {
        self.subjects.as_ref().filter(|_| self.groups.is_some())
    }

    /// Whether the copies that were found share their folds.
    pub fn keeps_copies_together(&self) -> bool {
        self.repeats.copies().is_some() && self.groups.is_some() && self.spec.folding == Folding::Stratified
    }

    /// The share of the held-out rows that copy a row of their training set.
    pub fn share_of_seen_copies(&self) -> f64 {
        self.repeats.copies().map_or(0.0, |copies| self.share_seen(|row| copies.unit(row).into()))
    }

    /// The share of the held-out rows whose subject is in their training set too.
    pub fn share_of_seen_subjects(&self) -> Result<f64> {
        let Some(Subjects { key, .. }) = self.subjects else { return Ok(0.0) };
        let rows: Vec<usize> = (0..self.assignment.class.len()).collect();
        let keys = self
            .read_at(key.column, &rows, NO_VALUE, |table, column, rows| key.hashes_at(table, column, rows))?;
        Ok(self.share_seen(|row| if keys[row] == NO_VALUE { row as u64 } else { keys[row] }))
    }

    fn share_seen(&self, unit: impl Fn(usize) -> u64) -> f64 {
        // The folds of each unit, as bits.
        let mut folds = HashMap::<u64, u64>::default();
        self.assignment.used().for_each(|(row, _, fold)| *folds.entry(unit(row)).or_default() |= 1 << fold);
        let mut trains = vec![None; self.assignment.counts.len()];
        for split in self.assignment.outer() {
            trains[split.test] = Some(split.train.folds().map(|fold| 1 << fold).sum::<u64>());
        }
        let (mut held_out, mut seen) = (0, 0);
        for (row, train) in self.assignment.used().filter_map(|(row, _, fold)| Some((row, trains[fold]?))) {
            held_out += 1;
            seen += usize::from(folds[&unit(row)] & train != 0);
        }
        seen as f64 / held_out.max(1) as f64
    }

    /// The sample without the copies that lie in another fold than their original. `None` if too little is left.
    pub fn without_parted_copies<'a>(&self, sample: Cow<'a, Sample>) -> Result<Option<Cow<'a, Sample>>> {
        let fold = &self.assignment.fold;
        let is_parted =
            |row: usize| self.repeats.copies().is_some_and(|own| fold[own.unit(row) as usize] != fold[row]);
        if sample.rows.iter().any(|&row| is_parted(row)) {
            Ok(sample.without(is_parted)?.map(Cow::Owned))
        } else {
            Ok(Some(sample))
        }
    }

    /// The table that a row is in, and its place there.
    pub fn locate(&self, row: usize) -> (&Table, usize) {
        match &self.test_table {
            Some(test) if row >= self.table.rows() => (test, row - self.table.rows()),
            _ => (&self.table, row),
        }
    }

    /// What `read` finds in a column at `rows`, which ascend, in whichever table each is. A test file
    /// without the column gives `missing`.
    pub fn read_at<T: Clone>(
        &self,
        column: usize,
        rows: &[usize],
        missing: T,
        read: impl Fn(&Table, usize, &[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let (own, tested) = rows.split_at(rows.partition_point(|&row| row < self.table.rows()));
        let mut found = read(&self.table, column, own)?;
        if let Some(test) = &self.test_table
            && let Some(column) = names::position(test.names(), &self.table.columns[column].name)
        {
            let in_test: Vec<usize> = tested.iter().map(|row| row - self.table.rows()).collect();
            found.extend(read(test, column, &in_test)?);
        }
        found.resize(rows.len(), missing);
        Ok(found)
    }
}

/// The subjects that the table shows, and by row the group that must stay in one fold.
fn groups(
    rows: ComparedRows<'_>,
    copies: Option<&Copies>,
    states: &[ColumnState],
    spec: &Spec,
) -> Result<(Option<Subjects>, Option<Vec<u32>>)> {
    let table = rows.table;
    if let Folding::Group(name) = &spec.folding {
        rows.room.to_sort("keep each group in one fold")?;
        let keys = RowKeys::of_column(table, table.column(name)?, |cell| Some(cell))?;
        // Rows without a group might belong together, so they stay together.
        return Ok((None, Some(keys.first_rows(|_, _| true, rows.in_test))));
    }
    let is_judged = |row: usize| !rows.in_test[row] && copies.is_none_or(|own| own.unit(row) as usize == row);
    let mut found = subjects::find(rows, states, is_judged)?;
    if found.is_none() {
        found = subjects::find_matched(rows, states)?;
    }
    let (subjects, by_subject) = found.unzip();
    let by_copy = || copies.map(|copies| (0..table.rows()).map(|row| copies.unit(row)).collect());
    Ok((subjects, if spec.folding == Folding::Stratified { by_subject.or_else(by_copy) } else { None }))
}

/// Copies may differ in their label, their identifier and their fold. Which columns are switched on does not
/// matter, so that a toggle never deals the folds anew.
fn compared_columns(table: &Table, states: &[ColumnState], spec: &Spec) -> Vec<usize> {
    let key = match &spec.folding {
        Folding::Group(name) | Folding::Time(name) => names::position(table.names(), name),
        _ => None,
    };
    let describes_row = |&column: &usize| {
        let ColumnState { role, starts_off, .. } = states[column];
        (matches!(role, Role::Feature | Role::Off) && starts_off.is_none()) || key == Some(column)
    };
    (0..states.len()).filter(describes_row).collect()
}

fn unlabelled(class: &[Class]) -> usize {
    class.iter().filter(|&&class| class == NO_CLASS).count()
}

fn renumber<'a>(classes: impl Iterator<Item = &'a mut Class>, renumbered: &[Class]) {
    for class in classes {
        *class = renumbered.get(usize::from(*class)).copied().unwrap_or(NO_CLASS);
    }
}

/// Takes out the rows for which `is_out` holds, and counts those that were in use.
fn leave_out(class: &mut [Class], is_out: impl Fn(usize) -> bool) -> usize {
    let mut rows = 0;
    for (row, class) in class.iter_mut().enumerate() {
        if *class != NO_CLASS && is_out(row) {
            *class = NO_CLASS;
            rows += 1;
        }
    }
    rows
}

fn filter<'a>(
    table: &Table,
    conditions: impl Iterator<Item = &'a Condition>,
    strictness: Strictness,
    class: &mut [Class],
) -> Result<()> {
    for condition in conditions {
        let met = condition.meets(table, strictness)?;
        leave_out(class, |row| met[row] != Some(true));
        if class.iter().all(|&class| class == NO_CLASS) {
            refuse!(Data, "no labelled row of {} meets '{condition}'", table.name);
        }
    }
    Ok(())
}

/// Takes `rows` out, and returns those that were in use, each with the class it had.
fn set_aside(table: &Table, rows: &[usize], class: &mut [Class]) -> Result<Vec<(usize, Class)>> {
    let mut aside = Vec::new();
    for &row in rows {
        if row >= table.rows() {
            refuse!(
                Data,
                "cannot set aside row {}: {} has {}",
                row + 1,
                table.name,
                counted(table.rows(), "row")
            );
        }
        if class[row] != NO_CLASS {
            aside.push((row, std::mem::replace(&mut class[row], NO_CLASS)));
        }
    }
    Ok(aside)
}

/// The test file's rows under the training table's classes.
fn test_classes(
    test: &Table,
    label: &str,
    names: &[String],
    spec: &Spec,
    left_out: &mut LeftOut,
) -> Result<Vec<Class>> {
    let in_file = |error: Error| match error {
        Error::Data(cause) => Error::Data(message![format!("test file {}: ", test.name), cause]),
        error => Error::Data(format!("test file {}: {error}", test.name).into()),
    };
    let mut own = Labels::of(test, label, Strictness::NewRows).map_err(in_file)?;
    left_out.unlabelled += unlabelled(&own.class);
    // A test file need not have the columns that only narrow the training rows.
    let applies = |condition: &&Condition| condition.columns(test).is_ok();
    filter(test, spec.filters.iter().filter(applies), Strictness::NewRows, &mut own.class)?;

    let in_training = |name: &String| {
        let key = class_key(&as_spelled(names, name));
        names.iter().position(|known| class_key(known) == key).map_or(NO_CLASS, |class| class as Class)
    };
    let renumbered: Vec<Class> = own.names.iter().map(in_training).collect();
    let counts = class_counts(own.class.iter().copied(), own.names.len());
    let unknown: Vec<_> =
        (0..counts.len()).filter(|&class| renumbered[class] == NO_CLASS && counts[class] > 0).collect();
    if !unknown.is_empty() && (spec.classes.is_empty() || renumbered.iter().all(|&class| class == NO_CLASS)) {
        let unknown = list(unknown.iter().map(|&class| format!("'{}'", own.names[class])), 4);
        let known = list(names.iter().map(|name| format!("'{name}'")), 4);
        refuse!(
            Data,
            [
                format!("test file {} has labels that training lacks: {unknown}, against {known}", test.name),
                "; spell them alike, or name the ones to keep with ",
                Setting::Classes
            ]
        );
    }
    renumber(own.class.iter_mut(), &renumbered);
    Ok(own.class)
}
