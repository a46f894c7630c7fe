//! Learning a word score: ridge regression of a class on the rows' words, which is Fisher's direction among them.
//!
//! A row x has each of its words' idf, scaled to length 1. Conjugate gradients solve (XᵀX + λI)·w = Xᵀ(y − ȳ),
//! preconditioned by the diagonal, so that rare words converge as soon as common ones.
//! Sixteen training sets are solved at once, in the lanes of one vector, so that they share each pass over the rows.

use std::array::from_fn;

use rayon::prelude::*;

use super::balance::is_balanced_by_design;
use super::vocabulary::WordRows;
use crate::linear::vectorised;
use crate::matrix::{ScoreLearner, ScorePlan, Scores, stripes};
use crate::{Result, Task};

const LANES: usize = 16;
/// For rows of length 1, about what two rows weigh. Held-out figures change little between 1 and 4.
const RIDGE: f32 = 2.0;
/// A set is solved once its squared residual has shrunk to this share. Further steps gain nothing held out.
const SOLVED_SHARE: f64 = 1e-3;
/// Ordinary text needs under half of these.
const MOST_STEPS: usize = 15;
/// A stripe of rows has its own sum for every word, so it must have this many words to repay that.
const WORDS_PER_STRIPE: usize = 100_000;
const MOST_STRIPES: usize = 4;

/// A value for each of sixteen training sets.
type Lanes = [f32; LANES];

#[derive(Debug)]
pub struct WordMatrix {
    pub rows: WordRows,
    idf: Vec<f32>,
    /// By row, what scales it to length 1.
    scales: Vec<f32>,
}

/// The diagonal of XᵀX + λI on a plan's training rows. No label enters it, so it serves every set.
struct Diagonal {
    /// By word.
    inverse: Vec<f32>,
    /// The words' degrees of freedom: about 1 for each that is not rare.
    freedom: f64,
    rows: f64,
}

/// One class within each of sixteen training sets.
struct ClassInSets {
    class: usize,
    shares: Lanes,
    /// Σ (y − ȳ)²
    squares: Lanes,
}

pub struct WordWeights {
    pub scores: Scores,
    /// For each class but the first, each word's weight from all training rows.
    pub saved: Vec<Vec<f32>>,
}

/// What scales a row whose words have these idf to length 1; 0 for a row without words.
pub fn unit_scale(idf: impl Iterator<Item = f32>) -> f32 {
    let squares: f32 = idf.map(|idf| idf * idf).sum();
    if squares > 0.0 { squares.sqrt().recip() } else { 0.0 }
}

impl ScoreLearner for WordMatrix {
    fn learn(&self, plan: &ScorePlan<'_>, task: &Task) -> Result<Scores> {
        self.weights(plan, task).map(|weights| weights.scores)
    }
}

impl WordMatrix {
    pub fn new(rows: WordRows, idf: Vec<f32>, row_count: usize) -> Self {
        let scale = |row| unit_scale(rows.of(row).iter().map(|&word| idf[word as usize]));
        Self { scales: (0..row_count).into_par_iter().map(scale).collect(), rows, idf }
    }

    pub fn weights(&self, plan: &ScorePlan<'_>, task: &Task) -> Result<WordWeights> {
        let (counts, per_row) = (plan.class_counts(), plan.values_per_row());
        let diagonal = self.diagonal(plan);
        let of_class = |class: usize| {
            let (mut values, mut saved) = (vec![0.0; plan.rows() * per_row], Vec::new());
            for first in (0..plan.sets.len()).step_by(LANES) {
                let share =
                    |counts: &Vec<usize>| counts[class] as f32 / counts.iter().sum::<usize>().max(1) as f32;
                let shares: Lanes = from_fn(|lane| counts.get(first + lane).map_or(0.0, share));
                let members = |lane: usize| counts.get(first + lane).map_or(0, |counts| counts[class]);
                let squares = from_fn(|lane| members(lane) as f32 * (1.0 - shares[lane]));
                let weights =
                    self.solve(plan, first, ClassInSets { class, shares, squares }, &diagonal, task)?;
                let scaled = times(&weights, &self.idf);
                values.par_chunks_mut(per_row).enumerate().with_min_len(1024).for_each(|(row, values)| {
                    let scores = self.dot(plan.data_row(row), &scaled);
                    for (value, &set) in values.iter_mut().zip(plan.sets_of(row)) {
                        if (first..first + LANES).contains(&set) {
                            *value = scores[set - first];
                        }
                    }
                });
                if first == 0 {
                    saved = weights.iter().map(|lanes| lanes[0]).collect();
                }
            }
            Ok((values, saved))
        };
        let by_class: Vec<_> = (1..plan.classes()).into_par_iter().map(of_class).collect::<Result<_>>()?;
        let (by_feature, saved) = by_class.into_iter().unzip();
        Ok(WordWeights { scores: Scores { by_feature, values_per_row: per_row }, saved })
    }

    fn diagonal(&self, plan: &ScorePlan<'_>) -> Diagonal {
        let (mut sums, mut rows) = (vec![(0.0, 0.0); self.idf.len()], 0.0);
        for row in (0..plan.rows()).filter(|&row| plan.training_class(row).is_some()) {
            let (row, scale) = (plan.data_row(row), f64::from(self.scales[plan.data_row(row)]));
            for &word in self.rows.of(row) {
                let (sum, squares) = &mut sums[word as usize];
                (*sum, *squares) = (*sum + scale, *squares + scale * scale);
            }
            rows += 1.0;
        }
        let mut diagonal = Diagonal { inverse: Vec::new(), freedom: 0.0, rows };
        for ((sum, squares), &idf) in sums.into_iter().zip(&self.idf) {
            let squared_idf = f64::from(idf * idf);
            let inverse = (squares * squared_idf + f64::from(RIDGE)).recip();
            diagonal.inverse.push(inverse as f32);
            diagonal.freedom += (squares - sum * sum / rows) * squared_idf * inverse;
        }
        diagonal
    }

    /// By word, its weight under the sets from `first` on.
    fn solve(
        &self,
        plan: &ScorePlan<'_>,
        first: usize,
        ClassInSets { class, shares, squares }: ClassInSets,
        diagonal: &Diagonal,
        task: &Task,
    ) -> Result<Vec<Lanes>> {
        let trains =
            |part: usize, lane: usize| plan.sets.get(first + lane).is_some_and(|set| set.contains(part));
        let masks: Vec<Lanes> =
            (0..plan.parts()).map(|part| from_fn(|lane| trains(part, lane).into())).collect();

        let targets = [0.0, 1.0].map(|is_of_class| shares.map(|share| is_of_class - share));
        let mut residual = self.transposed_times(plan, &masks, |_, own| targets[usize::from(own == class)]);
        let mut weights = vec![[0.0; LANES]; residual.len()];
        let mut step = times(&residual, &diagonal.inverse);
        let mut size = inner_products(&residual, &step);
        // The size at which each set counts as solved. One that is balanced by design keeps its weights of 0.
        let solved: [f64; LANES] = from_fn(|lane| {
            let statistic = size[lane] * diagonal.rows / f64::from(squares[lane]);
            let is_balanced = is_balanced_by_design(statistic, diagonal.freedom, 2.0 * diagonal.freedom);
            if is_balanced { f64::INFINITY } else { SOLVED_SHARE * size[lane] }
        });
        for _ in 0..MOST_STEPS {
            task.check()?;
            // Each set stops by itself, or the labels of one would reach the weights of another.
            let unsolved = from_fn(|lane| if size[lane] > solved[lane] { size[lane] } else { 0.0 });
            if unsolved == [0.0; LANES] {
                break;
            }
            let scaled = times(&step, &self.idf);
            let mut image = self.transposed_times(
                plan,
                &masks,
                #[inline(always)]
                |row, _| self.dot(row, &scaled),
            );
            add_scaled(&mut image, &step, [RIDGE; LANES]);
            let length = ratios(unsolved, inner_products(&step, &image));
            add_scaled(&mut weights, &step, length);
            add_scaled(&mut residual, &image, length.map(|length| -length));
            let mut next_step = times(&residual, &diagonal.inverse);
            size = inner_products(&residual, &next_step);
            add_scaled(&mut next_step, &step, ratios(size, unsolved));
            step = next_step;
        }
        Ok(weights)
    }

    /// x·w for a row of the data, given w times the idf.
    #[inline(always)]
    fn dot(&self, row: usize, scaled: &[Lanes]) -> Lanes {
        let mut sum = [0.0; LANES];
        for &word in self.rows.of(row) {
            add(&mut sum, &scaled[word as usize]);
        }
        multiply(&mut sum, &[self.scales[row]; LANES]);
        sum
    }

    /// Xᵀv over each set's rows. `value` gives v from a row of the data and its class. The stripes depend on the
    /// data alone and are added in order, so threads change nothing.
    fn transposed_times(
        &self,
        plan: &ScorePlan<'_>,
        masks: &[Lanes],
        value: impl Fn(usize, usize) -> Lanes + Sync,
    ) -> Vec<Lanes> {
        let count =
            (self.rows.entries() * plan.rows() / self.scales.len() / WORDS_PER_STRIPE).min(MOST_STRIPES);
        let of_stripe = |stripe: std::ops::Range<usize>| {
            let mut sums = vec![[0.0; LANES]; self.idf.len()];
            vectorised(
                #[inline(always)]
                || {
                    for row in stripe {
                        let Some(class) = plan.training_class(row) else { continue };
                        let (mask, row) = (&masks[plan.part(row)], plan.data_row(row));
                        let mut own = value(row, class);
                        multiply(&mut own, mask);
                        multiply(&mut own, &[self.scales[row]; LANES]);
                        for &word in self.rows.of(row) {
                            add(&mut sums[word as usize], &own);
                        }
                    }
                },
            );
            sums
        };
        let mut by_stripe: Vec<_> = stripes(plan.rows(), 1, count).into_par_iter().map(of_stripe).collect();
        let mut total = by_stripe.remove(0);
        by_stripe.iter().for_each(|sums| add_scaled(&mut total, sums, [1.0; LANES]));
        times(&total, &self.idf)
    }
}

#[inline(always)]
fn add(sum: &mut Lanes, other: &Lanes) {
    let other = *other;
    for lane in 0..LANES {
        sum[lane] += other[lane];
    }
}

#[inline(always)]
fn multiply(product: &mut Lanes, other: &Lanes) {
    let other = *other;
    for lane in 0..LANES {
        product[lane] *= other[lane];
    }
}

fn times(by_word: &[Lanes], factors: &[f32]) -> Vec<Lanes> {
    let mut products = by_word.to_vec();
    products.iter_mut().zip(factors).for_each(|(lanes, &factor)| multiply(lanes, &[factor; LANES]));
    products
}

fn add_scaled(sums: &mut [Lanes], others: &[Lanes], scale: Lanes) {
    for (sum, &(mut other)) in sums.iter_mut().zip(others) {
        multiply(&mut other, &scale);
        add(sum, &other);
    }
}

fn inner_products(a: &[Lanes], b: &[Lanes]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += f64::from(a[lane]) * f64::from(b[lane]));
    }
    sums
}

/// 0 in a lane that is solved, or that holds no set.
fn ratios(above: [f64; LANES], below: [f64; LANES]) -> Lanes {
    from_fn(|lane| if below[lane] > 0.0 { (above[lane] / below[lane]) as f32 } else { 0.0 })
}
