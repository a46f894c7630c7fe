//! d′, the Fisher criterion out of fold, from the test folds' moments alone.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::between_folds::{BetweenFolds, of_difference};
use super::moments::Moments;
use super::path::RidgePath;
use super::settings::LambdaIndex;
use crate::linear::{LANES, vectorised};
use crate::metrics::{normal_cdf, normal_quantile, pairs_by_tile};

/// The d′ of one pair is kept within these, beyond which its error rate rounds to 1 or to 0.
const D_PRIME_RANGE: (f64, f64) = (-10.0, 40.0);
/// Scores that spread less than this are tied, as in [`round_for_ties`](crate::metrics::round_for_ties).
const LEAST_SPREAD: f64 = 1e-9;
/// Keeps the log odds of classes without any spread finite.
const MOST_CALIBRATION: f64 = 1e6;
/// The values of λ are taken in batches of about this many columns of weights: enough to share a pass over a large
/// scatter, and few enough that many classes stay in cache.
const BATCH_COLUMNS: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Separation {
    pub lambda: LambdaIndex,
    /// The distance between the class means of the scores, over their pooled spread.
    pub d_prime: f64,
    /// What closeness must be multiplied by to be the log odds of these rows; near 1 for a fit that holds.
    pub calibration: f64,
}

/// A path, with the moments of the fold that tests it.
#[derive(Clone, Copy)]
pub(super) struct TestedPath<'a> {
    pub path: &'a RidgePath,
    pub fold: &'a Moments,
}

/// The moments of a fold's closeness to each class but the first, at some values of λ.
struct Projected {
    /// True classes by the columns of each λ in turn.
    means: Mat<f64>,
    /// For each λ, the pooled scatter.
    scatters: Vec<Mat<f64>>,
}

impl Projected {
    fn of(TestedPath { path, fold }: TestedPath<'_>, lambdas: &Range<usize>) -> Self {
        let width = path.classes() - 1;
        let first = path.position(LambdaIndex(lambdas.start)) * width;
        let columns = first..first + lambdas.len() * width;
        Self {
            scatters: fold.scatter.quadratic(path.weights.get(.., columns.clone()), width),
            means: path.closeness_in(columns, fold.means.get(..path.weights.nrows(), ..).transpose()),
        }
    }
}

/// The separation at each λ, when each path scores its fold. `None` if no pair of classes is scored.
pub(super) fn separation(folds: &[TestedPath<'_>], lambdas: Range<usize>) -> Option<Vec<Separation>> {
    folds.first()?;
    separation_by(folds, lambdas, BetweenFolds::of(folds))
}

fn separation_by(
    folds: &[TestedPath<'_>],
    lambdas: Range<usize>,
    shortcut: Option<BetweenFolds>,
) -> Option<Vec<Separation>> {
    let per_batch = (BATCH_COLUMNS / (folds[0].path.classes() - 1)).max(1);
    let of_batch = |first: usize| {
        let batch = first..lambdas.end.min(first + per_batch);
        let projected: Vec<_> = folds.par_iter().map(|&fold| Projected::of(fold, &batch)).collect();
        let of_lambda = |lambda: usize| {
            let scores = PairScores::new(folds, &projected, lambda - first, LambdaIndex(lambda));
            let shortcut = shortcut.as_ref().map(|own| own.at(folds, LambdaIndex(lambda)));
            vectorised(
                #[inline(always)]
                || scores.separation(shortcut.as_ref()),
            )
        };
        batch.into_par_iter().map(of_lambda).collect::<Option<Vec<_>>>()
    };
    let batches: Option<Vec<_>> = lambdas.clone().into_par_iter().step_by(per_batch).map(of_batch).collect();
    Some(batches?.concat())
}

/// A figure for each true class and fold. The folds of [`LANES`] classes lie together, and 0 pads the last.
type ByClassAndFold = Vec<[f64; LANES]>;

fn by_class_and_fold(classes: usize, folds: usize, figure: impl Fn(usize, usize) -> f64) -> ByClassAndFold {
    let mut figures = vec![[0.0; LANES]; classes.div_ceil(LANES) * folds];
    for fold in 0..folds {
        (0..classes)
            .for_each(|class| figures[class / LANES * folds + fold][class % LANES] = figure(class, fold));
    }
    figures
}

/// The moments from which the score of any pair of classes follows, at one λ.
struct PairScores<'a> {
    folds: &'a [TestedPath<'a>],
    lambda: LambdaIndex,
    /// By fold.
    scatters: Vec<&'a Mat<f64>>,
    /// √n.
    roots: ByClassAndFold,
    /// For each class, √n times the mean closeness to it.
    means: Vec<ByClassAndFold>,
}

/// The rows of the folds that score a pair.
struct ScoredRows {
    /// By true class; 0 for one without rows.
    inverse_counts: Vec<[f64; LANES]>,
    freedom: f64,
}

impl ScoredRows {
    fn of<'a>(classes: usize, folds: impl Iterator<Item = &'a TestedPath<'a>> + Clone) -> Self {
        let rows = |class: usize| folds.clone().map(|own| own.fold.counts[class]).sum::<usize>();
        let inverse = |class, _| if rows(class) > 0 { (rows(class) as f64).recip() } else { 0.0 };
        let freedom = (0..classes).map(|class| rows(class).saturating_sub(1)).sum::<usize>().max(1) as f64;
        Self { inverse_counts: by_class_and_fold(classes, 1, inverse), freedom }
    }

    fn inverse_count(&self, class: usize) -> f64 {
        self.inverse_counts.as_flattened()[class]
    }
}

impl<'a> PairScores<'a> {
    /// `at` is the place of `lambda` among those that were projected.
    fn new(folds: &'a [TestedPath<'a>], projected: &'a [Projected], at: usize, lambda: LambdaIndex) -> Self {
        let classes = folds[0].path.classes();
        let root = |class: usize, fold: usize| (folds[fold].fold.counts[class] as f64).sqrt();
        let roots = by_class_and_fold(classes, folds.len(), root);
        let means_of = |to: usize| {
            let columns: Vec<_> =
                projected.iter().map(|own| own.means.col_as_slice(at * (classes - 1) + to)).collect();
            let mut means = by_class_and_fold(classes, folds.len(), |class, fold| columns[fold][class]);
            means
                .as_flattened_mut()
                .iter_mut()
                .zip(roots.as_flattened())
                .for_each(|(mean, root)| *mean *= root);
            means
        };
        let first_class = vec![[0.0; LANES]; roots.len()];
        let means = std::iter::once(first_class).chain((0..classes - 1).map(means_of)).collect();
        Self {
            folds,
            lambda,
            scatters: projected.iter().map(|own| &own.scatters[at]).collect(),
            roots,
            means,
        }
    }

    /// Pairs are averaged as Gaussian error rates, so the worst ones count.
    #[inline(always)]
    fn separation(&self, shortcut: Option<&BetweenFolds>) -> Option<Separation> {
        let (classes, lambda) = (self.means.len(), self.lambda);
        let (mut errors, mut scored_pairs, mut found, mut claimed) = (0.0, 0, 0.0, 0.0);
        let (of_all_folds, mut scales) =
            (ScoredRows::of(classes, self.folds.iter()), vec![0.0; self.folds.len()]);
        for (a, b) in pairs_by_tile(classes) {
            let knows = |own: &&TestedPath<'_>| own.path.knows(a) && own.path.knows(b);
            let scoring = self.folds.iter().filter(knows);
            let of_some = (scoring.clone().count() < self.folds.len())
                .then(|| ScoredRows::of(classes, scoring.clone()));
            let rows = of_some.as_ref().unwrap_or(&of_all_folds);
            if rows.inverse_count(a) == 0.0 || rows.inverse_count(b) == 0.0 {
                continue;
            }
            for (scale, own) in scales.iter_mut().zip(self.folds) {
                *scale = if knows(&own) { own.path.score_scale(lambda, a, b) } else { 0.0 };
            }
            let between = match shortcut {
                Some(shortcut) if of_some.is_none() => shortcut.scatter((a, b), &scales),
                _ => self.between_folds((a, b), &scales, rows),
            };
            let squares = self.within_folds((a, b), &scales) + between;
            let variance = squares / rows.freedom;
            let mean = |class: usize| self.total((a, b), &scales, class) * rows.inverse_count(class);
            let distance = mean(b) - mean(a);
            let d_prime = distance / variance.sqrt().max(LEAST_SPREAD);
            errors += normal_cdf(-d_prime.clamp(D_PRIME_RANGE.0, D_PRIME_RANGE.1) / 2.0);
            scored_pairs += 1;
            found += distance;
            let last = self.folds.iter().rfind(knows);
            claimed += variance * last.map_or(0.0, |own| own.path.squared_distance(lambda, a, b) / 2.0);
        }
        let calibration = if claimed > 0.0 { (found / claimed).clamp(0.0, MOST_CALIBRATION) } else { 1.0 };
        let d_prime = || -2.0 * normal_quantile(errors / f64::from(scored_pairs)) + 0.0;
        (scored_pairs > 0).then(|| Separation { lambda, d_prime: d_prime(), calibration })
    }

    /// The sum of a pair's scores over the rows of one class. `scales` turn each fold's closeness into its score.
    #[inline(always)]
    fn total(&self, (a, b): (usize, usize), scales: &[f64], class: usize) -> f64 {
        let (first, lane) = (class / LANES * scales.len(), class % LANES);
        let of_fold = |(at, scale): (usize, &f64)| {
            scale * self.roots[at][lane] * (self.means[b][at][lane] - self.means[a][at][lane])
        };
        (first..).zip(scales).map(of_fold).sum()
    }

    /// The scatter of a pair's score about its mean in each class and fold.
    #[inline(always)]
    fn within_folds(&self, (a, b): (usize, usize), scales: &[f64]) -> f64 {
        let of_fold =
            |(scatter, scale): (&&Mat<f64>, &f64)| of_difference(scatter, (a, b)).max(0.0) * scale * scale;
        self.scatters.iter().zip(scales).map(of_fold).sum()
    }

    /// The scatter of those means about each class's mean over all folds: Σ n·m² − (Σ n·m)² / Σ n.
    #[inline(always)]
    fn between_folds(&self, (a, b): (usize, usize), scales: &[f64], rows: &ScoredRows) -> f64 {
        let [to_a, to_b, roots] =
            [&self.means[a], &self.means[b], &self.roots].map(|own| own.chunks(scales.len()));
        let mut scatter = [0.0; LANES];
        for (((to_a, to_b), roots), inverse_counts) in to_a.zip(to_b).zip(roots).zip(&rows.inverse_counts) {
            let (mut totals, mut squares) = ([0.0; LANES], [0.0; LANES]);
            for (((to_a, to_b), roots), scale) in to_a.iter().zip(to_b).zip(roots).zip(scales) {
                for lane in 0..LANES {
                    let score = (to_b[lane] - to_a[lane]) * scale;
                    totals[lane] += score * roots[lane];
                    squares[lane] += score * score;
                }
            }
            for lane in 0..LANES {
                scatter[lane] += squares[lane] - totals[lane] * totals[lane] * inverse_counts[lane];
            }
        }
        std::hint::black_box(scatter).iter().sum::<f64>().max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Task;
    use crate::fisher::{FitSettings, FoldMoments, NestedFits};
    use crate::matrix::{Assignment, FoldPlan, Matrix};

    #[test]
    fn the_shortcut_for_many_classes_changes_nothing() {
        let (mut rng, task) = (fastrand::Rng::with_seed(0), Task::default());
        // The last class has one row, so one fold's fit does not know it.
        let class: Vec<u16> = (0..400).map(|row| if row == 0 { 7 } else { rng.u16(..7) }).collect();
        let x = Mat::from_fn(400, 3, |i, j| rng.f64() + f64::from(class[i] >> j & 1));
        let plan = FoldPlan { folds: 4, forward_only: false, test_set: false };
        let assignment = Assignment::new(class, (0..400).map(|row| (row % 4) as u8).collect(), 8, plan);
        let moments = FoldMoments::of(&Matrix { x: &x, assignment: &assignment }, &task).unwrap();
        let fits =
            NestedFits::outer(&moments, &assignment, &FitSettings::among(vec![0.0, 1.0]), &task).unwrap();
        let splits = fits.tuning.iter();
        let folds: Vec<_> = splits
            .map(|own| TestedPath { path: fits.path(own.train), fold: &moments.folds[own.test] })
            .collect();

        let [plain, short] = [None, Some(BetweenFolds::over_features(&folds))]
            .map(|way| separation_by(&folds, 0..2, way).unwrap());
        for (plain, short) in plain.iter().zip(short) {
            assert!(
                plain.d_prime > 1.0 && (plain.d_prime - short.d_prime).abs() < 1e-12,
                "{plain:?} {short:?}"
            );
        }
    }
}
