//! Turns the validation choices into a fold for every row.

use rayon::prelude::*;

use super::label::class_counts;
use crate::Result;
use crate::error::refuse;
use crate::matrix::{self, Assignment, Class, Fold, FoldPlan, NO_CLASS};
use crate::setting::Setting;
use crate::spec::{Folding, MAX_FOLDS, Spec};
use crate::table::{Factor, MISSING, Table, sorted_order};

const DEFAULT_FOLDS: usize = 5;
/// Nested folds need a row of each class to test, one to tune on and one to train on.
const LEAST_ROWS: usize = 3;
/// Groups count as being of one class each up to this many classes a group, on average.
const NEARLY_PURE: f64 = 1.1;

pub struct Undealt {
    pub class: Vec<Class>,
    pub in_test: Vec<bool>,
    /// By row, when the folds follow time.
    pub times: Vec<f64>,
    /// Rows that the user set aside, each with the class it had.
    pub aside: Vec<(usize, Class)>,
    /// By row, the group, subject or set of copies that must stay in one fold.
    pub groups: Option<Vec<u32>>,
}

pub struct Folded {
    pub assignment: Assignment,
    pub groups: Option<Vec<u32>>,
}

pub fn deal(table: &Table, spec: &Spec, rows: Undealt, classes: &[String]) -> Result<Folded> {
    let Undealt { class, in_test, times, aside, groups } = rows;
    let wanted = spec.folds.unwrap_or(DEFAULT_FOLDS);
    let mut training: Vec<Class> =
        (0..table.rows()).map(|row| if in_test[row] { NO_CLASS } else { class[row] }).collect();
    let mut counts = matrix::count_rows(training.len(), classes.len(), |row| usize::from(training[row]));
    let rarest = counts.iter().copied().min().unwrap_or(0);

    if !matches!(spec.folding, Folding::Column(_) | Folding::Time(_)) {
        for &(row, class) in aside.iter().filter(|&&(row, class)| !in_test[row] && class != NO_CLASS) {
            training[row] = class;
            counts[usize::from(class)] += 1;
        }
    }

    let groups = groups.filter(|_| rarest >= LEAST_ROWS);
    let spread = groups.as_ref().map(|group| GroupSpread::of(&training, group, classes.len()));
    let (mut fold, folds) = match (&spec.folding, groups.as_ref().zip(spread.as_ref())) {
        _ if rarest < LEAST_ROWS => (Vec::new(), 1),
        (Folding::Column(name), _) => by_column(table, name, &training)?,
        (Folding::Time(name), _) => match matrix::by_time(&training, &times, wanted + 1) {
            (_, 1) => refuse!(
                Data,
                [Setting::Time, ": every row has the same '{name}', so there is no past to train on"]
            ),
            periods => periods,
        },
        (folding, Some((group, spread))) => match (spread.most_folds(), folding) {
            (Some(most), _) => {
                (matrix::by_group(&training, &counts, group, wanted.min(most), spec.seed), wanted.min(most))
            }
            (None, Folding::Group(name)) => {
                let lonely = &classes[spread.by_class.iter().position(|&groups| groups < 2).unwrap_or(0)];
                refuse!(
                    Data,
                    [
                        Setting::Group,
                        ": every row of class '{lonely}' has the same '{name}', so none can be held out"
                    ]
                )
            }
            // A class that is one row and its copies cannot be tested.
            (None, _) => (Vec::new(), 1),
        },
        (_, None) => {
            (matrix::stratified(&training, &counts, wanted.min(rarest), spec.seed), wanted.min(rarest))
        }
    };
    let independent =
        spread.filter(|spread| spread.are_pure && spec.test.is_none()).map(|spread| spread.by_class);
    fold.resize(class.len(), 0);
    if spec.test.is_some() {
        for row in (0..class.len()).filter(|&row| in_test[row]) {
            fold[row] = folds as Fold;
        }
    }
    let plan = FoldPlan {
        folds,
        forward_only: matches!(spec.folding, Folding::Time(_)),
        test_set: spec.test.is_some(),
    };
    let assignment = Assignment { independent, ..Assignment::new(class, fold, classes.len(), plan) };
    Ok(Folded { assignment, groups })
}

/// How groups are spread over the classes.
struct GroupSpread {
    /// How many groups hold each class.
    by_class: Vec<usize>,
    /// Nearly every group holds one class only.
    are_pure: bool,
}

impl GroupSpread {
    fn of(class: &[Class], group: &[u32], classes: usize) -> Self {
        let rows = group.iter().copied().zip(class.iter().copied());
        let mut cells: Vec<(u32, Class)> = rows.filter(|&(_, class)| class != NO_CLASS).collect();
        cells.par_sort_unstable();
        cells.dedup();
        let groups = cells.chunk_by(|(a, _), (b, _)| a == b).count();
        let by_class = class_counts(cells.iter().map(|&(_, class)| class), classes);
        Self { by_class, are_pure: cells.len() as f64 / groups as f64 <= NEARLY_PURE }
    }

    /// As many folds as the fewest groups of a class that has several. Two classes must have several.
    fn most_folds(&self) -> Option<usize> {
        let several = self.by_class.iter().copied().filter(|&groups| groups > 1);
        several.clone().min().filter(|_| several.count() >= 2)
    }
}

fn by_column(table: &Table, name: &str, class: &[Class]) -> Result<(Vec<Fold>, usize)> {
    let Factor { names, codes, .. } = Factor::merged(table, table.column(name)?)?;
    let mut is_present = vec![false; names.len()];
    for row in (0..class.len()).filter(|&row| class[row] != NO_CLASS) {
        if codes[row] == MISSING {
            refuse!(Data, [Setting::FoldColumn, format!(": line {} has no '{name}'", table.line(row))]);
        }
        is_present[codes[row] as usize] = true;
    }
    let present: Vec<usize> = sorted_order(&names).into_iter().filter(|&level| is_present[level]).collect();
    let folds = present.len();
    if !(2..=MAX_FOLDS).contains(&folds) {
        refuse!(
            Data,
            [
                Setting::FoldColumn,
                " needs 2 to {MAX_FOLDS} folds, and '{name}' gives {folds}; to keep rows together, use ",
                Setting::Group
            ]
        );
    }
    let mut fold_of = vec![0; names.len()];
    for (fold, level) in present.into_iter().enumerate() {
        fold_of[level] = fold as Fold;
    }
    Ok((codes.iter().map(|&code| fold_of.get(code as usize).copied().unwrap_or(0)).collect(), folds))
}
