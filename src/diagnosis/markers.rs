//! The features that mark each class by themselves, with their false discovery rate and their stability.

use fastrand::Rng;
use rayon::prelude::*;

use super::explored::Marker;
use super::fitted::Fitted;
use crate::Result;
use crate::linear::argmax;
use crate::matrix::{RowSource, Sample};
use crate::metrics::{Ranking, false_discovery_rates, normal_cdf};

/// The list is about this long, shared among the classes.
const MOST_MARKERS: usize = 100;
/// However many classes there are, each may list this many.
const LEAST_PER_CLASS: usize = 3;
/// Stability is the share of this many random halves of the rows in which a marker would be listed.
const RESAMPLES: usize = 20;
/// In each half, a class's markers compete with this many times their number of runners-up.
const RIVALS_PER_MARKER: usize = 5;
/// The rows of each class that stability is measured on. With more, every strong marker is stable anyway.
const MOST_RESAMPLED_ROWS: usize = 2000;
/// A half chooses a marker only if it sets the class this many standard errors from the rest.
const LEAST_T_SCORE: f64 = 2.0;

/// A feature, for the class that it sets furthest from the rest.
#[derive(Clone, Copy)]
struct Candidate {
    feature: usize,
    class: usize,
    t_score: f64,
}

/// The classes take turns, each giving its strongest marker that is left.
pub(super) fn find(fitted: &Fitted) -> Result<Vec<Marker>> {
    let (marginals, features, sample) =
        (&fitted.path().marginals, &fitted.dataset.features, fitted.sample()?);
    let classes = marginals.counts.len();
    let per_class = (MOST_MARKERS / classes).max(LEAST_PER_CLASS);
    let learned: Vec<usize> = fitted.dataset.versions().learned().collect();
    let mut by_class = vec![Vec::new(); classes];
    for feature in
        (0..features.all.len()).filter(|own| marginals.deviation[*own] > 0.0 && !learned.contains(own))
    {
        // Two classes are equally far from each other, and a feature marks the one in which it is higher.
        let t_score = |class| marginals.t_score(feature, class, 0.0);
        let class = argmax((0..classes).map(t_score).map(|t| if classes == 2 { t } else { t.abs() }));
        by_class[class].push(Candidate { feature, class, t_score: t_score(class) });
    }
    let tests = by_class.iter().map(Vec::len).sum::<usize>() * if classes == 2 { 1 } else { classes };

    let mut rows = vec![Vec::new(); classes];
    for (row, class, _) in
        sample.assignment.used().filter(|&(_, _, fold)| fitted.fits.training.contains(fold))
    {
        rows[class].push(row);
    }
    let halves = halves(&rows, fitted.seed);
    let of_class = |mut candidates: Vec<Candidate>| {
        candidates.sort_by(|a, b| b.t_score.abs().total_cmp(&a.t_score.abs()));
        candidates.truncate(per_class * RIVALS_PER_MARKER);
        let listed = per_class.min(candidates.len());
        let stability = stability(fitted, sample, &candidates, listed, &halves);
        let marker =
            |(candidate, stability): (&Candidate, f64)| measure(fitted, sample, &rows, *candidate, stability);
        candidates[..listed].par_iter().zip(stability).map(marker).collect::<Vec<_>>()
    };
    let by_class: Vec<Vec<Marker>> = by_class.into_par_iter().map(of_class).collect();

    let turns = (0..per_class).flat_map(|turn| by_class.iter().filter_map(move |markers| markers.get(turn)));
    let mut markers: Vec<Marker> = turns.cloned().collect();
    let p_values: Vec<f64> = markers.iter().map(|marker| marker.p_value).collect();
    markers
        .iter_mut()
        .zip(false_discovery_rates(&p_values, tests))
        .for_each(|(marker, q)| marker.q_value = q);
    Ok(markers)
}

/// The p-value is Mann and Whitney's, which holds for skewed values such as counts.
fn measure(
    fitted: &Fitted,
    sample: &Sample,
    rows: &[Vec<usize>],
    candidate: Candidate,
    stability: f64,
) -> Marker {
    let Candidate { feature, class, t_score } = candidate;
    let (values, features) = (sample.x.col_as_slice(feature), &fitted.dataset.features);
    let by_class = rows.iter().enumerate();
    let ranking = Ranking::of_rows(
        by_class.flat_map(|(own, rows)| rows.iter().map(move |&row| (values[row], own == class))),
    );
    let (auc, z) = ranking.rank_test().map_or((0.5, 0.0), |test| (test.auc, test.z));
    // Rows of one subject are not independent evidence.
    let subjects = sample.assignment.independent.as_ref().map_or(usize::MAX, |groups| groups.iter().sum());
    let independent_share = (subjects as f64 / sample.rows.len() as f64).min(1.0);

    let marginals = &fitted.path().marginals;
    let (own, all) = (marginals.counts[class] as f64, marginals.rows() as f64);
    Marker {
        column: features.column_names[features.column_of(feature)].clone(),
        feature: features.name(feature).into(),
        class,
        effect: t_score * (1.0 / own + 1.0 / (all - own)).sqrt() * (marginals.freedom() as f64 / all).sqrt(),
        auc,
        p_value: 2.0 * normal_cdf(-z.abs() * independent_share.sqrt()),
        q_value: 1.0,
        stability,
    }
}

/// For each resample and class, a seeded half of the class's rows.
fn halves(rows: &[Vec<usize>], seed: u64) -> Vec<Vec<Vec<usize>>> {
    let mut rng = Rng::with_seed(seed);
    let mut half = |own: &Vec<usize>| {
        rng.choose_multiple(own.iter().copied(), own.len().min(MOST_RESAMPLED_ROWS).div_ceil(2))
    };
    (0..RESAMPLES).map(|_| rows.iter().map(&mut half).collect()).collect()
}

/// For each of the first `listed` candidates of one class, the share of the halves that put it among the first `listed`.
fn stability(
    fitted: &Fitted,
    sample: &Sample,
    candidates: &[Candidate],
    listed: usize,
    halves: &[Vec<Vec<usize>>],
) -> Vec<f64> {
    let marginals = &fitted.path().marginals;
    let mut times = vec![0usize; listed];
    for half in halves {
        let strength = |&Candidate { feature, class, t_score }: &Candidate| {
            let values = sample.x.col_as_slice(feature);
            let mean = |rows: &Vec<usize>| {
                rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len().max(1) as f64
            };
            let total: f64 =
                half.iter().zip(&marginals.counts).map(|(rows, &count)| mean(rows) * count as f64).sum();
            let shift = mean(&half[class]) - total / marginals.rows() as f64;
            let weight = |other: usize| {
                f64::from(other == class) - marginals.counts[other] as f64 / marginals.rows() as f64
            };
            let variance: f64 = half
                .iter()
                .enumerate()
                .map(|(other, rows)| weight(other).powi(2) / rows.len().max(1) as f64)
                .sum();
            t_score.signum() * shift * marginals.scale(feature)
                / (marginals.within_deviation(feature) * variance.sqrt())
        };
        let strengths: Vec<f64> = candidates.iter().map(strength).collect();
        for (times, &own) in times.iter_mut().zip(&strengths) {
            // A weak marker is not chosen, even where there are too few features to push it out.
            *times += usize::from(
                own > LEAST_T_SCORE && strengths.iter().filter(|&&other| other > own).count() < listed,
            );
        }
    }
    times.into_iter().map(|times| times as f64 / halves.len() as f64).collect()
}
