//! One split's training and test rows, and the choice of a probe's settings inside the training rows.

use faer::Mat;
use fastrand::Rng;

use super::skip::ProbeResult;
use crate::linear::argmax;
use crate::matrix::{Assignment, FoldSet, Split};
use crate::metrics::{Distribution, Ranking};
use crate::spec::Metric;

/// Inner splits are added until they test this many rows of the rarer of two classes.
const TUNING_ROWS_EACH: usize = 300;
/// Or this many rows in all, when there are more classes and so no threshold to place.
const TUNING_ROWS: usize = 2000;
/// A row's credit rises from a miss to a hit over about this share of the typical margin.
const NEAR_MISS: f64 = 0.15;

pub struct SplitRows<'a> {
    pub assignment: &'a Assignment,
    pub folds: Split,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    /// Training rows by class.
    pub counts: Vec<usize>,
    seed: u64,
}

pub fn rows_of(assignment: &Assignment, set: FoldSet) -> Vec<usize> {
    assignment.used().filter(|&(_, _, fold)| set.contains(fold)).map(|(row, _, _)| row).collect()
}

impl<'a> SplitRows<'a> {
    pub fn of(assignment: &'a Assignment, folds: Split, seed: u64) -> Self {
        let tested = assignment.used().filter(|&(_, _, fold)| fold == folds.test);
        Self {
            assignment,
            folds,
            train: rows_of(assignment, folds.train),
            test: tested.map(|(row, _, _)| row).collect(),
            counts: assignment.class_counts(folds.train),
            seed: Rng::with_seed(seed).u64(..) ^ folds.test as u64,
        }
    }

    /// The splits that give the held-out figures.
    pub fn outer(assignment: &'a Assignment, seed: u64) -> Vec<Self> {
        assignment.outer().into_iter().map(|folds| Self::of(assignment, folds, seed)).collect()
    }

    /// One split that tests the rows of all `splits` in turn, for folds that have no AUC of their own.
    pub fn pooled(splits: &[Self]) -> Self {
        let assignment = splits[0].assignment;
        let all = Split { train: assignment.training(), ..splits[0].folds };
        let test = splits.iter().flat_map(|split| split.test.iter().copied()).collect();
        Self { test, ..Self::of(assignment, all, 0) }
    }

    #[inline]
    pub fn class(&self, row: usize) -> usize {
        usize::from(self.assignment.class[row])
    }

    pub fn trained_classes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.counts.len()).filter(|&class| self.counts[class] > 0)
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    pub fn by_class(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut classes = vec![Vec::new(); self.counts.len()];
        rows.into_iter().for_each(|row| classes[self.class(row)].push(row));
        classes
    }

    /// Scores for the test rows that predict no class until they are filled in.
    pub fn empty_scores(&self) -> Mat<f64> {
        Mat::full(self.test.len(), self.counts.len(), f64::NEG_INFINITY)
    }

    /// Lets the splits inside the training rows choose among `candidates` and place the threshold, then scores
    /// the test rows. `fit` gives a split's test scores under each candidate. The first wins a tie.
    pub fn tuned<C: Copy>(
        &self,
        candidates: &[C],
        fit: impl Fn(&SplitRows<'_>, &[C]) -> ProbeResult<Vec<Mat<f64>>>,
    ) -> ProbeResult<(C, Mat<f64>)> {
        let inner = self.inner();
        let scores = inner.iter().map(|split| fit(split, candidates)).collect::<ProbeResult<Vec<_>>>()?;
        let under = |candidate: usize| inner.iter().zip(scores.iter().map(move |scores| &scores[candidate]));
        let best = argmax((0..candidates.len()).map(|candidate| merit(under(candidate), self.counts.len())));
        let mut scores = fit(self, &candidates[best..=best])?.swap_remove(0);
        if self.counts.len() == 2 {
            move_threshold_to_zero(&mut scores, &ranking(under(best)));
        }
        Ok((candidates[best], scores))
    }

    /// As many inner splits as it takes to choose well, the latest first.
    fn inner(&self) -> Vec<Self> {
        let (mut splits, mut tested) = (Vec::new(), vec![0; self.counts.len()]);
        for folds in self.assignment.tuning(self.folds.train).into_iter().rev() {
            let mut split = Self::of(self.assignment, folds, self.seed);
            split.test = subsample(&mut self.by_class(split.test), TUNING_ROWS, &mut self.rng());
            split.test.iter().for_each(|&row| tested[self.class(row)] += 1);
            splits.push(split);
            let enough = match tested[..] {
                [negatives, positives] => negatives.min(positives) >= TUNING_ROWS_EACH,
                _ => tested.iter().sum::<usize>() >= TUNING_ROWS,
            };
            if enough {
                break;
            }
        }
        splits
    }
}

/// Draws about `most` of the rows. Small classes keep all of theirs, and the others share what is left evenly.
pub fn subsample(classes: &mut [Vec<usize>], most: usize, rng: &mut Rng) -> Vec<usize> {
    let mut sizes: Vec<usize> = classes.iter().map(Vec::len).collect();
    sizes.sort_unstable();
    let (mut left, mut cap) = (most, 0);
    for (served, size) in sizes.iter().enumerate() {
        cap = left.div_ceil(sizes.len() - served).max(1);
        left = left.saturating_sub(cap.min(*size));
    }
    let mut kept = Vec::new();
    for rows in classes {
        if rows.len() > cap {
            for drawn in 0..cap {
                let pick = rng.usize(drawn..rows.len());
                rows.swap(drawn, pick);
            }
        }
        kept.extend(rows.iter().take(cap));
    }
    kept
}

/// Shifts two classes' scores so that they tie at the cut with the best balanced accuracy `out_of_fold`.
pub fn move_threshold_to_zero(scores: &mut Mat<f64>, out_of_fold: &Ranking) {
    if !out_of_fold.rows().contains(&0) {
        let cut = out_of_fold.best_cut(Metric::Balanced);
        scores.col_as_slice_mut(1).iter_mut().for_each(|score| *score -= cut);
    }
}

fn ranking<'a>(scored: impl Iterator<Item = (&'a SplitRows<'a>, &'a Mat<f64>)>) -> Ranking {
    Ranking::of_rows(scored.flat_map(|(split, scores)| {
        split
            .test
            .iter()
            .enumerate()
            .map(|(i, &row)| (scores[(i, 1)] - scores[(i, 0)], split.class(row) == 1))
    }))
}

/// The AUC of two classes. For more, a balanced accuracy in which a near miss earns part of a hit, as a count
/// of hits is too noisy to choose by.
fn merit<'a>(scored: impl Iterator<Item = (&'a SplitRows<'a>, &'a Mat<f64>)>, classes: usize) -> f64 {
    if classes == 2 {
        return ranking(scored).auc().unwrap_or(0.0);
    }
    let mut margins = vec![Vec::new(); classes];
    for (split, scores) in scored {
        for (i, &row) in split.test.iter().enumerate() {
            margins[split.class(row)].push(margin(scores, i, split.class(row)));
        }
    }
    let typical =
        Distribution::of(margins.iter().flatten().map(|margin| margin.abs()).collect()).quantile(0.5);
    let width = (NEAR_MISS * typical).clamp(f64::MIN_POSITIVE, f64::MAX);
    let hits = |own: &Vec<f64>| own.iter().map(|margin| 1.0 / (1.0 + (-margin / width).exp())).sum::<f64>();
    margins.iter().map(|own| hits(own) / own.len().max(1) as f64).sum()
}

/// How far a row's score for `class` is above its best for any other.
pub fn margin(scores: &Mat<f64>, row: usize, class: usize) -> f64 {
    let others = (0..scores.ncols()).filter(|&other| other != class).map(|other| scores[(row, other)]);
    scores[(row, class)] - others.fold(f64::NEG_INFINITY, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subsampling_spares_a_rare_class() {
        let mut classes = [Vec::from_iter(0..1000), Vec::from_iter(1000..1010), Vec::new()];
        let kept = subsample(&mut classes, 100, &mut Rng::with_seed(0));
        assert_eq!((kept.len(), &kept[90..]), (100, &classes[1][..]));
        assert_eq!(subsample(&mut classes, 1010, &mut Rng::with_seed(0)).len(), 1010);
    }
}
