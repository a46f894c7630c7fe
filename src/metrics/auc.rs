//! The area under the ROC curve: of two sets of scores, over class pairs and folds, and its interval.

use rayon::prelude::*;

use super::distribution::sort;
use crate::linear::{LANES, nearest_whole, vectorised};
use crate::matrix::Assignment;

/// Up to this many pairs of rows, comparing them all beats sorting.
const COMPARED_PAIRS: usize = 60_000;
/// Up to this many, it also beats looking for the overlap of the classes.
const FEW_PAIRS: usize = 10_000;
/// Up to this many scores in each class, [`quick_auc`] compares them in single precision.
const FEW_SCORES: usize = 128;
/// The even bins of [`quick_auc`].
const BINS: usize = 2048;
/// [`quick_auc`] sorts after all if more than this share of the pairs of rows fall into the same bin.
const MOST_TIED: f64 = 0.001;
/// The normal deviations that cover 95%.
const Z_95: f64 = 1.96;

/// Every pair of classes, in the order (0, 1), (0, 2), …, (1, 2), ….
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |a| (a + 1..classes).map(move |b| (a, b)))
}

/// The same pairs, with a few classes meeting each later one together, so that their figures stay in cache.
pub fn pairs_by_tile(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    const TILE: usize = 8;
    let of_tile =
        move |first| (first..classes).flat_map(move |b| (first..b.min(first + TILE)).map(move |a| (a, b)));
    (0..classes).step_by(TILE).flat_map(of_tile)
}

/// Where a pair stands among [`pairs`].
#[inline]
pub fn pair_position(classes: usize, (a, b): (usize, usize)) -> usize {
    a * (2 * classes - a - 1) / 2 + b - a - 1
}

/// The score that `is_beyond` all others, or `start` if there is none.
#[inline(always)]
fn extreme(scores: &[f64], start: f64, is_beyond: impl Fn(f64, f64) -> bool) -> f64 {
    let further = |known: f64, &score: &f64| if is_beyond(score, known) { score } else { known };
    let ((batches, rest), mut lanes) = (scores.as_chunks::<LANES>(), [start; LANES]);
    for batch in batches {
        lanes = std::array::from_fn(|lane| further(lanes[lane], &batch[lane]));
    }
    lanes.iter().chain(rest).fold(start, further)
}

fn lowest(scores: &[f64]) -> f64 {
    extreme(scores, f64::INFINITY, |score, known| score < known)
}

fn highest(scores: &[f64]) -> f64 {
    extreme(scores, f64::NEG_INFINITY, |score, known| score > known)
}

/// Twice the pairs in which the negative outscores the positive, plus the ties. NaN, which is neither above nor
/// below anything, pads `negative` to a multiple of [`LANES`], and `positive` to one of `WIDTH`.
#[inline(always)]
fn twice_lost_by_comparing<T: Copy + PartialOrd, Count, const WIDTH: usize>(
    negative: &[T],
    positive: &[T],
) -> u64
where
    Count: Copy + Default + From<bool> + Into<u64> + std::ops::AddAssign,
{
    let mut lost = [Count::default(); WIDTH];
    for others in positive.as_chunks::<WIDTH>().0 {
        for scores in negative.as_chunks::<LANES>().0 {
            for lane in 0..WIDTH {
                // A sum of its own need not wait for the last addition to `lost`.
                let mut own = Count::default();
                for &score in scores {
                    own += Count::from(others[lane] < score);
                    own += Count::from(others[lane] <= score);
                }
                lost[lane] += own;
            }
        }
    }
    std::hint::black_box(lost).into_iter().map(Into::into).sum()
}

/// The AUC of a few scores in single precision, of which twice as many fit in a register.
fn rounded_auc(negative: &[f64], positive: &[f64]) -> f64 {
    let twice_lost = vectorised(
        #[inline(always)]
        || {
            // Measured from a middling score, so that a large common offset does not take all the digits.
            let three = [negative[0], negative[negative.len() / 2], positive[0]];
            let origin = three[0].min(three[1]).max(three[0].max(three[1]).min(three[2]));
            let (mut low, mut high) = ([f32::NAN; FEW_SCORES], [f32::NAN; FEW_SCORES]);
            for (rounded, scores) in [(&mut low, negative), (&mut high, positive)] {
                rounded.iter_mut().zip(scores).for_each(|(out, score)| *out = (score - origin) as f32);
            }
            twice_lost_by_comparing::<_, u32, { 2 * LANES }>(
                &low[..negative.len().next_multiple_of(LANES)],
                &high[..positive.len().next_multiple_of(2 * LANES)],
            )
        },
    );
    1.0 - twice_lost as f64 / 2.0 / (negative.len() * positive.len()) as f64
}

/// The chance that a positive outscores a negative, ties counting half. Leaves the scores in disarray.
pub fn exact_auc(negative: &mut Vec<f64>, positive: &mut Vec<f64>) -> f64 {
    let all = negative.len() as f64 * positive.len() as f64;
    if negative.len() * positive.len() > FEW_PAIRS {
        // Only the overlap needs a look: every other pair is a win.
        let (highest_negative, lowest_positive) = (highest(negative), lowest(positive));
        negative.retain(|&score| score >= lowest_positive);
        positive.retain(|&score| score <= highest_negative);
    }
    if negative.len() * positive.len() <= COMPARED_PAIRS {
        for scores in [&mut *negative, &mut *positive] {
            scores.resize(scores.len().next_multiple_of(LANES), f64::NAN);
        }
        let twice_lost = vectorised(
            #[inline(always)]
            || twice_lost_by_comparing::<_, u64, LANES>(negative, positive),
        );
        return 1.0 - twice_lost as f64 / 2.0 / all;
    }
    sort(negative);
    sort(positive);
    let (mut below, mut through, mut twice_lost) = (0, 0, 0);
    for score in negative.iter() {
        below += positive[below..].iter().take_while(|&other| other < score).count();
        through = through.max(below);
        through += positive[through..].iter().take_while(|&other| other <= score).count();
        twice_lost += below + through;
    }
    1.0 - twice_lost as f64 / 2.0 / all
}

/// [`exact_auc`] to within 0.0005, in linear time where even bins are fine enough to promise that.
pub fn quick_auc(negative: &mut Vec<f64>, positive: &mut Vec<f64>) -> f64 {
    if [&negative, &positive].iter().all(|scores| (1..=FEW_SCORES).contains(&scores.len())) {
        return rounded_auc(negative, positive);
    }
    if negative.len() * positive.len() <= COMPARED_PAIRS {
        return exact_auc(negative, positive);
    }
    let (low, high) = (lowest(positive), highest(negative));
    if high <= low {
        return exact_auc(negative, positive);
    }
    let mut counts = [[0u32; BINS]; 2];
    let per_score = (BINS - 3) as f64 / (high - low);
    let bin = |score: f64| nearest_whole(((score - low) * per_score + 1.0).clamp(0.0, (BINS - 1) as f64));
    vectorised(
        #[inline(always)]
        || {
            for (counts, scores) in counts.iter_mut().zip([&*negative, &*positive]) {
                // Two loops, so that the first is vectorised.
                let mut bins = [0; FEW_SCORES];
                for batch in scores.chunks(bins.len()) {
                    bins.iter_mut().zip(batch).for_each(|(own, &score)| *own = bin(score));
                    bins[..batch.len()].iter().for_each(|&own| counts[own as usize % BINS] += 1);
                }
            }
        },
    );
    let (mut below, mut wins, mut ties) = (0, 0, 0);
    for (&negatives, &positives) in counts[0].iter().zip(&counts[1]) {
        wins += u64::from(positives) * below;
        ties += u64::from(positives) * u64::from(negatives);
        below += u64::from(negatives);
    }
    // A pair that shares a bin counts half, and so is wrong by half at most.
    let all = negative.len() as f64 * positive.len() as f64;
    if ties as f64 > MOST_TIED * all {
        exact_auc(negative, positive)
    } else {
        (wins as f64 + ties as f64 / 2.0) / all
    }
}

/// The exact AUC of each pair of classes, in the order of [`pairs`].
///
/// `rows` gives each row with its true class, and `score(row, class)` says how much a row looks like a class. A
/// pair (a, b) is ranked by score(row, b) − score(row, a). It has no AUC unless both classes have rows. Leave
/// out the rows of a class that the model was not trained on.
pub fn pair_aucs(
    classes: usize,
    rows: impl IntoIterator<Item = (usize, usize)>,
    score: impl Fn(usize, usize) -> f64,
) -> Vec<Option<f64>> {
    let mut members = vec![Vec::new(); classes];
    rows.into_iter().for_each(|(row, class)| members[class].push(row));
    pair_aucs_by(classes, exact_auc, |(a, b), class, scores| {
        scores.extend(members[class].iter().map(|&row| score(row, b) - score(row, a)));
    })
}

/// [`pair_aucs`] for scores that come in bulk. `add_scores(pair, class, scores)` appends the pair's score of each
/// row of one of its two classes, and `auc` is [`exact_auc`] or [`quick_auc`].
pub fn pair_aucs_by(
    classes: usize,
    auc: fn(&mut Vec<f64>, &mut Vec<f64>) -> f64,
    mut add_scores: impl FnMut((usize, usize), usize, &mut Vec<f64>),
) -> Vec<Option<f64>> {
    let (mut negative, mut positive) = (Vec::new(), Vec::new());
    let mut aucs = vec![None; classes * classes.saturating_sub(1) / 2];
    for (a, b) in pairs_by_tile(classes) {
        negative.clear();
        positive.clear();
        add_scores((a, b), a, &mut negative);
        add_scores((a, b), b, &mut positive);
        if !negative.is_empty() && !positive.is_empty() {
            aucs[pair_position(classes, (a, b))] = Some(auc(&mut negative, &mut positive));
        }
    }
    aucs
}

/// How the folds give one AUC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoldAuc {
    /// The mean of each fold's own. Pooling would be biased, since each fold is scored by another fit.
    Averaged,
    /// That of all folds' scores together, because a fold of one class has no AUC of its own.
    Pooled,
}

impl FoldAuc {
    /// Pooled when most rows lie in folds of one class, as when each subject is a fold.
    pub fn of(assignment: &Assignment) -> Self {
        let of_one_class = |counts: &&Vec<usize>| counts.iter().filter(|&&rows| rows > 0).count() == 1;
        let rows: usize = assignment.counts.iter().filter(of_one_class).flatten().sum();
        if 2 * rows > assignment.rows_used() { Self::Pooled } else { Self::Averaged }
    }

    /// The batches of folds that each give one AUC, for [`PairAucs::over_folds`].
    pub fn batches<T: Sync>(self, folds: &[T]) -> impl IndexedParallelIterator<Item = &[T]> {
        folds.par_chunks(if self == Self::Pooled { folds.len().max(1) } else { 1 })
    }
}

/// Each class pair's AUC, averaged over the folds that hold both classes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PairAucs {
    sums: Vec<f64>,
    folds: Vec<u32>,
}

impl PairAucs {
    /// From each fold's AUCs, in the order of [`pairs`].
    pub fn over_folds<F: IntoIterator<Item = Option<f64>>>(folds: impl IntoIterator<Item = F>) -> Self {
        let mut all = Self::default();
        folds.into_iter().for_each(|fold| all.add_fold(fold));
        all
    }

    /// Takes in one more fold's AUCs.
    pub fn add_fold(&mut self, aucs: impl IntoIterator<Item = Option<f64>>) {
        for (pair, auc) in aucs.into_iter().enumerate() {
            if pair == self.sums.len() {
                self.sums.push(0.0);
                self.folds.push(0);
            }
            if let Some(auc) = auc {
                self.sums[pair] += auc;
                self.folds[pair] += 1;
            }
        }
    }

    /// In the order of [`pairs`].
    pub fn each(&self) -> impl Iterator<Item = Option<f64>> {
        self.sums.iter().zip(&self.folds).map(|(sum, &folds)| (folds > 0).then(|| sum / f64::from(folds)))
    }

    /// `None` if no fold holds two classes.
    pub fn mean(&self) -> Option<f64> {
        let count = self.each().flatten().count();
        (count > 0).then(|| self.each().flatten().sum::<f64>() / count as f64)
    }
}

/// Newcombe's score interval at 95%, widened by √2 because folds share rows.
pub fn auc_interval(auc: f64, counts: &[usize]) -> [f64; 2] {
    // The rows of each class in a balanced table that would be as informative.
    let m = (counts.len() as f64).powi(2) / counts.iter().map(|&rows| 1.0 / rows as f64).sum::<f64>() / 2.0;
    let covers = |t: f64| {
        let variance = t * (1.0 - t) * (1.0 + (m - 1.0) * ((1.0 - t) / (2.0 - t) + t / (1.0 + t))) / (m * m);
        (auc - t).abs() <= Z_95 * (2.0 * variance).sqrt()
    };
    // Each end is found by bisection, to the precision of an f64.
    [0.0, 1.0].map(|mut outside| {
        let mut inside = auc;
        for _ in 0..50 {
            let middle = f64::midpoint(inside, outside);
            if covers(middle) { inside = middle } else { outside = middle }
        }
        inside
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::Ranking;

    #[test]
    fn every_way_to_the_auc_agrees_on_ties_and_heavy_tails() {
        let mut rng = fastrand::Rng::with_seed(0);
        let shapes: [fn(f64) -> f64; 3] = [|x| x, |x| (4.0 * x).round(), |x| (30.0 * x).exp()];
        for (shape, rows) in shapes.into_iter().flat_map(|shape| [(shape, 90), (shape, 3000)]) {
            let [low, high] =
                [0.0, 0.3].map(|shift| (0..rows).map(|_| shape(rng.f64() + shift)).collect::<Vec<_>>());
            let expected = Ranking::of(low.clone(), high.clone()).auc().unwrap();
            assert!((exact_auc(&mut low.clone(), &mut high.clone()) - expected).abs() < 1e-12);
            assert!((quick_auc(&mut low.clone(), &mut high.clone()) - expected).abs() < 5e-4);
        }
    }

    #[test]
    fn a_perfect_auc_from_few_rows_is_still_uncertain() {
        let [low, high] = auc_interval(1.0, &[5, 5]);
        assert!((0.4..0.7).contains(&low) && high == 1.0, "{low}");
    }
}
