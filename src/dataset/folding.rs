//! Turns the validation choices into a fold for every row.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::label::class_counts;
use crate::error::refuse;
use crate::matrix::{self, Assignment, Class, Fold, FoldPlan, NO_CLASS};
use crate::spec::{Folding, MAX_FOLDS, Spec};
use crate::table::{Factor, MISSING, Table, sorted_order};
use crate::{Error, Result};

const DEFAULT_FOLDS: usize = 5;
/// With fewer rows in a class, nothing is held out.
const LEAST_ROWS: usize = 3;

pub struct Folded {
    pub assignment: Assignment,
    pub groups: Option<Vec<u32>>,
}

pub struct Undealt {
    pub class: Vec<Class>,
    pub in_test: Vec<bool>,
    /// With `--time`.
    pub times: Vec<f64>,
    /// Rows that the user set aside, each with the class it had.
    pub aside: Vec<(usize, Class)>,
}

pub fn deal(table: &Table, spec: &Spec, rows: Undealt, classes: &[String]) -> Result<Folded> {
    let Undealt { class, in_test, times, aside } = rows;
    let wanted = spec.folds.unwrap_or(DEFAULT_FOLDS);
    if !(2..=MAX_FOLDS).contains(&wanted) {
        return Err(Error::Usage(format!("--folds must be from 2 to {MAX_FOLDS}").into()));
    }
    let hide_test_rows = |(&class, &in_test): (&Class, &bool)| if in_test { NO_CLASS } else { class };
    let mut training: Vec<Class> = class[..table.rows()].iter().zip(&in_test).map(hide_test_rows).collect();
    let mut counts = matrix::count_rows(training.len(), classes.len(), |row| usize::from(training[row]));
    let rarest = counts.iter().copied().min().unwrap_or(0);

    let (mut groups, mut independent) = (None, None);
    let (mut fold, folds) = match &spec.folding {
        _ if rarest < LEAST_ROWS => (Vec::new(), 1),
        Folding::Stratified => {
            // Rows set aside are dealt too. The others then keep their folds, and a change in the figures
            // is not the luck of a new deal.
            for &(row, class) in aside.iter().filter(|row| !in_test[row.0] && row.1 != NO_CLASS) {
                training[row] = class;
                counts[usize::from(class)] += 1;
            }
            (matrix::stratified(&training, &counts, wanted.min(rarest), spec.seed), wanted.min(rarest))
        }
        Folding::Column(name) => by_column(table, name, &training)?,
        Folding::Time(name) => match matrix::by_time(&training, &times, wanted + 1) {
            (_, 1) => {
                refuse!(Data, "--time: every row has the same '{name}', so there is no past to train on")
            }
            periods => periods,
        },
        Folding::Group(name) => {
            // Rows without a group might belong together, so they stay together.
            let group = Factor::merged(table, table.column(name)?)?.codes;
            let (spread, pure) = groups_by_class(&training, &group, classes.len());
            let Some(folds) = spread
                .iter()
                .copied()
                .filter(|&groups| groups > 1)
                .min()
                .filter(|_| spread.iter().filter(|&&groups| groups > 1).count() > 1)
            else {
                let lonely = &classes[spread.iter().position(|&groups| groups < 2).unwrap_or(0)];
                refuse!(
                    Data,
                    "--group: every row of class '{lonely}' has the same '{name}', so none can be held out"
                )
            };
            let fold = matrix::by_group(&training, &counts, &group, wanted.min(folds), spec.seed);
            independent = (pure && spec.test.is_none()).then_some(spread);
            groups = Some(group);
            (fold, wanted.min(folds))
        }
    };
    fold.resize(class.len(), 0);
    if spec.test.is_some() {
        fold.iter_mut().zip(&in_test).filter(|row| *row.1).for_each(|row| *row.0 = folds as Fold);
    }
    let plan = FoldPlan {
        folds,
        forward_only: matches!(spec.folding, Folding::Time(_)),
        test_set: spec.test.is_some(),
    };
    Ok(Folded {
        assignment: Assignment { independent, ..Assignment::new(class, fold, classes.len(), plan) },
        groups,
    })
}

/// How many groups hold each class, and whether (nearly) every group holds one class only.
fn groups_by_class(class: &[Class], group: &[u32], classes: usize) -> (Vec<usize>, bool) {
    let cells: HashSet<(u32, Class)> =
        group.iter().copied().zip(class.iter().copied()).filter(|row| row.1 != NO_CLASS).collect();
    let groups = cells.iter().map(|cell| cell.0).collect::<HashSet<_>>().len();
    (class_counts(cells.iter().map(|cell| cell.1), classes), cells.len() * 10 <= groups * 11)
}

fn by_column(table: &Table, name: &str, class: &[Class]) -> Result<(Vec<Fold>, usize)> {
    let coded = Factor::merged(table, table.column(name)?)?;
    let used = coded.codes.iter().zip(class).enumerate().filter(|(_, row)| *row.1 != NO_CLASS);
    if let Some((row, _)) = used.clone().find(|(_, row)| *row.0 == MISSING) {
        refuse!(Data, "--fold-column: line {} has no '{name}'", table.line(row));
    }
    let present: HashSet<u32> = used.map(|(_, row)| *row.0).collect();
    if !(2..=MAX_FOLDS).contains(&present.len()) {
        refuse!(
            Data,
            "--fold-column needs 2 to {MAX_FOLDS} folds, and '{name}' gives {}; to keep rows together, use --group",
            present.len()
        );
    }
    let mut fold_of = HashMap::new();
    for code in
        sorted_order(&coded.names).into_iter().map(|code| code as u32).filter(|code| present.contains(code))
    {
        fold_of.insert(code, fold_of.len() as Fold);
    }
    Ok((coded.codes.iter().map(|code| fold_of.get(code).copied().unwrap_or(0)).collect(), present.len()))
}
