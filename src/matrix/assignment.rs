//! Which class and fold each row has, and which folds train for which.

use rayon::prelude::*;

pub type Class = u16;
pub type Fold = u8;

/// The class of a row that is not in use.
pub const NO_CLASS: Class = Class::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FoldSet(u64);

impl FoldSet {
    /// Folds 0 to `count` − 1.
    pub fn first(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    pub fn without(self, fold: usize) -> Self {
        Self(self.0 & !(1 << fold))
    }

    pub fn contains(self, fold: usize) -> bool {
        self.0 >> fold & 1 == 1
    }

    pub fn folds(self) -> impl Iterator<Item = usize> + Clone {
        (0..64).filter(move |&fold| self.contains(fold))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Split {
    pub train: FoldSet,
    pub test: usize,
}

/// Pairs of training folds and test fold. They cover nesting, groups, time and test sets alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FoldPlan {
    /// Folds of training rows. With one, there is no cross-validation.
    pub folds: usize,
    /// Folds are in time order, and only the past may train.
    pub forward_only: bool,
    /// One more fold, the last, holds a test set.
    pub test_set: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    /// By row; [`NO_CLASS`] for a row that is not in use.
    pub class: Vec<Class>,
    pub fold: Vec<Fold>,
    pub classes: usize,
    pub plan: FoldPlan,
    /// Rows by fold and class.
    pub counts: Vec<Vec<usize>>,
    /// Held-out groups by class, when a group's rows are not independent evidence.
    pub independent: Option<Vec<usize>>,
}

impl Assignment {
    pub fn new(class: Vec<Class>, fold: Vec<Fold>, classes: usize, plan: FoldPlan) -> Self {
        let folds = plan.folds + usize::from(plan.test_set);
        let cells = count_rows(class.len(), folds * classes, |row| {
            usize::from(fold[row]) * classes + usize::from(class[row])
        });
        let counts = cells.chunks(classes).map(Vec::from).collect();
        Self { class, fold, classes, plan, counts, independent: None }
    }

    /// The assignment of some of the rows.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let (class, fold) = rows.iter().map(|&row| (self.class[row], self.fold[row])).unzip();
        Self { independent: self.independent.clone(), ..Self::new(class, fold, self.classes, self.plan) }
    }

    /// Each row in use, with its class and fold.
    pub fn used(&self) -> impl Iterator<Item = (usize, usize, usize)> + Clone {
        let rows = self.class.iter().zip(&self.fold).enumerate().filter(|(_, row)| *row.0 != NO_CLASS);
        rows.map(|(row, (&class, &fold))| (row, usize::from(class), usize::from(fold)))
    }

    pub fn rows_used(&self) -> usize {
        self.counts.iter().flatten().sum()
    }

    /// How many independent pieces of evidence a class's held-out rows are: groups, if there are any.
    pub fn units(&self, class: usize, rows: usize) -> f64 {
        self.independent.as_ref().map_or(rows, |groups| groups[class].min(rows)).max(1) as f64
    }

    /// The folds of the final fit: all but a test set.
    pub fn training(&self) -> FoldSet {
        FoldSet::first(self.plan.folds)
    }

    pub fn class_counts(&self, set: FoldSet) -> Vec<usize> {
        (0..self.classes).map(|class| set.folds().map(|fold| self.counts[fold][class]).sum()).collect()
    }

    /// The splits inside `set` by which a model trained on `set` chooses its settings.
    pub fn tuning(&self, set: FoldSet) -> Vec<Split> {
        let others = |test: usize| if self.plan.forward_only { (1 << test) - 1 } else { !(1 << test) };
        let usable = |split: &Split| {
            let trained = self.class_counts(split.train).iter().filter(|&&rows| rows > 0).count();
            trained >= 2 && self.counts[split.test].iter().any(|&rows| rows > 0)
        };
        set.folds().map(|test| Split { train: FoldSet(set.0 & others(test)), test }).filter(usable).collect()
    }

    /// The splits that give the held-out figures.
    pub fn outer(&self) -> Vec<Split> {
        if self.plan.test_set {
            vec![Split { train: self.training(), test: self.plan.folds }]
        } else {
            self.tuning(self.training())
        }
    }
}

/// How many of `rows` rows fall into each of `bins` bins; a row whose bin lies past those is not counted.
pub fn count_rows(rows: usize, bins: usize, bin_of: impl Fn(usize) -> usize + Sync) -> Vec<usize> {
    let share = rows.div_ceil(rayon::current_num_threads()).max(1 << 16);
    let of_share = |first: usize| {
        let mut counts = vec![0; bins + 1];
        (first..rows.min(first + share)).for_each(|row| counts[bin_of(row).min(bins)] += 1);
        counts.pop();
        counts
    };
    let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    (0..rows.max(1)).into_par_iter().step_by(share).map(of_share).reduce_with(add).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn assignment(forward_only: bool) -> Assignment {
        let plan = FoldPlan { folds: 5, forward_only, test_set: false };
        Assignment::new((0..20).map(|row| row % 2).collect(), (0..20).map(|row| row / 4).collect(), 2, plan)
    }

    #[test]
    fn five_nested_folds_need_sixteen_training_sets() {
        let assignment = assignment(false);
        let inner = assignment.outer().into_iter().flat_map(|split| assignment.tuning(split.train));
        let sets: BTreeSet<_> =
            inner.chain(assignment.outer()).map(|split| split.train).chain([assignment.training()]).collect();
        assert_eq!(sets.len(), 16);
    }

    #[test]
    fn time_trains_on_the_past_only() {
        let outer = assignment(true).outer();
        assert_eq!(outer.len(), 4);
        assert!(outer.iter().all(|split| split.train == FoldSet::first(split.test)));
    }
}
