//! A model's held-out result for every row, which is all that the figures need of it.

use faer::Mat;
use rayon::prelude::*;

use super::skip::{ProbeResult, SkipReason};
use super::split::{SplitRows, margin};
use crate::fisher::{NestedFits, NestedScores, OuterFit};
use crate::linear::argmax;
use crate::matrix::{Assignment, Class, NO_CLASS, RowSource};
use crate::metrics::{Confusion, FoldAuc, PairAucs, pair_aucs, pairs};
use crate::text::number;

/// A row's placement is taken against the classes this near its own in number. It serves only a standard error,
/// and a few classes estimate that as well as hundreds.
const PLACEMENT_REACH: usize = 4;

/// A probe's scores for the test rows of one split.
pub struct SplitScores {
    /// Test rows by classes. The largest is the prediction, and a class absent from training has −∞.
    pub scores: Mat<f64>,
    pub detail: String,
}

/// Fisher's nested fits, and what they made of the rows of `assignment`.
#[derive(Clone, Copy)]
pub struct ScoredFits<'a> {
    pub assignment: &'a Assignment,
    pub fits: &'a NestedFits,
    pub scores: &'a NestedScores,
}

impl<'a> ScoredFits<'a> {
    /// The fit that gives a row its held-out score.
    pub fn holding_out(self, row: usize) -> Option<&'a OuterFit> {
        self.fits.nested.iter().find(|outer| outer.split.test == usize::from(self.assignment.fold[row]))
    }
}

pub struct HeldOutScores {
    /// By row. For two classes the score; for more, the true class's margin over the best other.
    pub scores: Vec<f64>,
    /// By row; [`NO_CLASS`] for a row that is never held out.
    pub predicted: Vec<Class>,
    /// By row, the share of other classes' rows that it is rightly ordered against (DeLong et al. 1988).
    pub placements: Vec<f64>,
    pub auc: f64,
    pub detail: String,
}

/// What is kept of a split's scores, by test row.
struct SplitResult {
    margins: Vec<f64>,
    predicted: Vec<Class>,
    placements: Vec<f64>,
    aucs: Vec<Option<f64>>,
    detail: String,
}

impl HeldOutScores {
    /// From Fisher's fits. `position` finds one of `rows` among those that the fits scored.
    pub fn of_fisher(
        rows: &dyn RowSource,
        fisher: ScoredFits<'_>,
        position: impl Fn(usize) -> usize + Sync,
    ) -> ProbeResult<Self> {
        let (ScoredFits { fits, scores, .. }, splits) = (fisher, SplitRows::outer(rows.assignment(), 0));
        let mut held_out = Self::of_splits(&splits, |split| {
            let outer = fisher.holding_out(position(split.test[0])).ok_or(SkipReason::TooFewRows)?;
            let scores =
                fits.path(outer.split.train).closeness(outer.lambda, rows.gather(&split.test)?.as_ref());
            Ok(SplitScores { scores, detail: lambda_in_words(fits.lambda(outer.lambda)) })
        })?;
        // The fits' own figures have their thresholds, and agree with the headline to the last digit.
        for &row in splits.iter().flat_map(|split| &split.test) {
            held_out.scores[row] = scores.by_row[position(row)];
            held_out.predicted[row] = scores.predicted[position(row)];
        }
        if splits.len() == fits.nested.len() {
            held_out.auc = scores.pair_aucs.mean().ok_or(SkipReason::TooFewRows)?;
        }
        Ok(held_out)
    }

    /// Runs `score` on each of `splits`.
    pub fn of_splits(
        splits: &[SplitRows<'_>],
        score: impl Fn(&SplitRows<'_>) -> ProbeResult<SplitScores> + Sync,
    ) -> ProbeResult<Self> {
        let assignment = splits.first().ok_or(SkipReason::TooFewRows)?.assignment;
        let each = splits.par_iter().with_max_len(1);
        if FoldAuc::of(assignment) == FoldAuc::Averaged {
            let results = each.map(|split| Ok(SplitResult::of(split, score(split)?)));
            return Self::of_results(splits, results.collect::<ProbeResult<_>>()?);
        }
        let scored: Vec<SplitScores> = each.map(&score).collect::<ProbeResult<_>>()?;
        let rows: Vec<_> = scored.iter().flat_map(|own| own.scores.row_iter()).collect();
        let scores = Mat::from_fn(rows.len(), assignment.classes, |i, class| rows[i][class]);
        let detail = commonest(&Vec::from_iter(scored.into_iter().map(|own| own.detail)));
        let pooled = SplitRows::pooled(splits);
        let result = SplitResult::of(&pooled, SplitScores { scores, detail });
        Self::of_results(&[pooled], vec![result])
    }

    fn of_results(splits: &[SplitRows<'_>], results: Vec<SplitResult>) -> ProbeResult<Self> {
        let aucs = PairAucs::over_folds(results.iter().map(|result| result.aucs.iter().copied()));
        let rows = splits[0].assignment.class.len();
        let mut held_out = Self {
            scores: vec![0.0; rows],
            predicted: vec![NO_CLASS; rows],
            placements: vec![0.0; rows],
            auc: aucs.mean().ok_or(SkipReason::TooFewRows)?,
            detail: commonest(&Vec::from_iter(results.iter().map(|result| result.detail.clone()))),
        };
        for (split, result) in splits.iter().zip(results) {
            for (i, &row) in split.test.iter().enumerate() {
                held_out.scores[row] = if result.margins[i].is_finite() { result.margins[i] } else { 0.0 };
                held_out.predicted[row] = result.predicted[i];
                held_out.placements[row] = result.placements[i];
            }
        }
        Ok(held_out)
    }

    pub fn confusion(&self, assignment: &Assignment) -> Confusion {
        let rows = held_out_rows(assignment, &self.predicted);
        Confusion::of(assignment.classes, rows.map(|(row, class)| (class, self.predicted[row].into())))
    }
}

/// Each row that has a prediction, with its true class.
pub fn held_out_rows(assignment: &Assignment, predicted: &[Class]) -> impl Iterator<Item = (usize, usize)> {
    assignment.used().filter(|&(row, _, _)| predicted[row] != NO_CLASS).map(|(row, class, _)| (row, class))
}

impl SplitResult {
    fn of(split: &SplitRows<'_>, SplitScores { scores, detail }: SplitScores) -> Self {
        let classes = split.counts.len();
        let rows = split.test.iter().map(|&row| split.class(row)).enumerate();
        let trained = rows.clone().filter(|&(_, class)| split.counts[class] > 0);
        Self {
            margins: rows
                .clone()
                .map(|(i, class)| margin(&scores, i, if classes == 2 { 1 } else { class }))
                .collect(),
            predicted: rows.map(|(i, _)| argmax(scores.row(i).iter().copied()) as Class).collect(),
            placements: placements(split, &scores),
            aucs: pair_aucs(classes, trained, |row, class| scores[(row, class)]),
            detail,
        }
    }
}

/// By test row. The AUC of two classes is the mean of either one's placements.
fn placements(split: &SplitRows<'_>, scores: &Mat<f64>) -> Vec<f64> {
    let mut members = vec![Vec::new(); split.counts.len()];
    split.test.iter().enumerate().for_each(|(i, &row)| members[split.class(row)].push(i));
    let usable = |class: usize| split.counts[class] > 0 && !members[class].is_empty();
    let (mut sums, mut rivals) = (vec![0.0; split.test.len()], vec![0usize; members.len()]);
    for (a, b) in pairs(members.len()).filter(|&(a, b)| b - a <= PLACEMENT_REACH && usable(a) && usable(b)) {
        for (own, other) in [(a, b), (b, a)] {
            let score = |i: usize| scores[(i, own)] - scores[(i, other)];
            let mut others: Vec<f64> = members[other].iter().map(|&i| score(i)).collect();
            others.sort_unstable_by(f64::total_cmp);
            for &i in &members[own] {
                let (below, through) =
                    (others.partition_point(|&s| s < score(i)), others.partition_point(|&s| s <= score(i)));
                sums[i] += (below + through) as f64 / (2 * others.len()) as f64;
            }
            rivals[own] += 1;
        }
    }
    sums.iter().zip(&split.test).map(|(sum, &row)| sum / rivals[split.class(row)].max(1) as f64).collect()
}

pub fn lambda_in_words(lambda: f64) -> String {
    format!("λ {}", number(lambda))
}

/// What most folds chose, and how many did if some chose otherwise.
fn commonest(choices: &[String]) -> String {
    let votes = |choice: &String| choices.iter().filter(|&other| other == choice).count();
    match choices.get(argmax(choices.iter().map(|choice| votes(choice) as f64))) {
        Some(choice) if votes(choice) < choices.len() => {
            format!("{choice} ({} of {} folds)", votes(choice), choices.len())
        }
        choice => choice.cloned().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::FoldPlan;

    #[test]
    fn placements_count_ties_as_half() {
        let plan = FoldPlan { folds: 1, forward_only: false, test_set: true };
        let assignment = Assignment::new(vec![0, 1, 0, 0, 1, 1], vec![0, 0, 1, 1, 1, 1], 2, plan);
        let scores = faer::mat![[0.0, 1.0], [0.0, 3.0], [0.0, 3.0], [0.0, 4.0]];
        assert_eq!(placements(&SplitRows::outer(&assignment, 0)[0], &scores), [1.0, 0.75, 0.75, 1.0]);
    }
}
