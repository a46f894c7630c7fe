//! The classes seen in a plane, pair by pair, and each against the rest.

use rayon::prelude::*;

use super::explored::{AgainstRest, ClassPair, ClassView, ScatterPoints};
use super::fitted::{Fitted, RowCloseness};
use super::result::Projection;
use crate::Result;
use crate::fisher::{Axis, RidgePath};
use crate::linear::{dot, unit};
use crate::metrics::{Distribution, HeldOut, exact_auc, pairs};
use crate::text::percent;

/// More points than this only fill in a scatter.
const MOST_POINTS: usize = 3000;
/// With fewer rows for each feature, training rows look far tighter than new ones would.
const ROWS_PER_FEATURE: usize = 5;
/// An eigenvector makes a second axis if this much of its squared length lies off the first.
const DISTINCT_DIRECTION: f64 = 0.25;

/// Rows' places along one axis, by class.
type Places = Vec<Vec<f64>>;

pub(super) fn view(fitted: &Fitted) -> Result<(ClassView, Projection)> {
    let eigenvalues = &fitted.discriminants.eigenvalues;
    let total = eigenvalues.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let shares: Vec<f64> = eigenvalues.iter().map(|value| value / total).collect();
    let (by_fisher, components) = rayon::join(|| by_discriminants(fitted, &shares), || by_components(fitted));
    let ((discriminants, projection), components) = (by_fisher?, components?);
    let (pairs, against_rest) = match &fitted.scores.held_out {
        Some(held_out) => (by_pair(fitted, held_out), against_rest(fitted, held_out)?),
        None => Default::default(),
    };
    Ok((ClassView { shares, pairs, against_rest, discriminants, components }, projection))
}

/// The sample's rows in `folds`, each placed by its own axis.
fn places(fitted: &Fitted, folds: impl Iterator<Item = (usize, Axis)>) -> Result<Places> {
    let (mut places, sample) = (vec![Vec::new(); fitted.assignment().classes], fitted.sample_folds()?);
    for (fold, axis) in folds {
        let fold = &sample[fold];
        let values = axis.of_rows(fold.x);
        places.iter_mut().zip(&fold.runs).for_each(|(places, run)| places.extend(&values[run.clone()]));
    }
    Ok(places)
}

/// A direction on z-scores, over the features of the fit, as an axis.
fn along(fitted: &Fitted, direction: &[f64]) -> Axis {
    let (path, marginals) = (fitted.path(), &fitted.path().marginals);
    let mut weights = vec![0.0; marginals.mean.len()];
    path.features
        .iter()
        .zip(direction)
        .for_each(|(&feature, weight)| weights[feature] = weight * marginals.scale(feature));
    Axis::centred(weights, marginals)
}

fn by_discriminants(fitted: &Fitted, shares: &[f64]) -> Result<(ScatterPoints, Projection)> {
    let (fits, two_classes) = (&fitted.fits, fitted.assignment().classes == 2);
    let mut axes = if two_classes { vec![fitted.path().score(fits.chosen)] } else { fitted.axes() };
    let name = |at: usize| format!("discriminant {} ({})", at + 1, percent(shares[at]));
    let names = match axes.len() {
        1 => [if two_classes { "score".into() } else { name(0) }, "widest other direction".into()],
        _ => [name(0), name(1)],
    };
    if axes.len() == 1 {
        axes.push(remaining_component(fitted, &axes[0]));
    }

    let training = |at: usize| places(fitted, fits.training.folds().map(|fold| (fold, axes[at].clone())));
    let out_of_fold = |at: usize| {
        let of_split = |path: &RidgePath| match fitted.discriminants.contrasts.get(at) {
            Some(contrast) => path.axis(fits.chosen, contrast).matched_to(&axes[at], &path.marginals.counts),
            None => axes[at].clone(),
        };
        let splits = fits.nested.iter().map(|outer| outer.split);
        let complete = splits.filter(|split| !fits.path(split.train).marginals.counts.contains(&0));
        places(fitted, complete.map(|split| (split.test, of_split(fits.path(split.train)))))
    };
    let (first_training, first_held) = (training(0)?, out_of_fold(0)?);
    let any_held = first_held.iter().any(|class| !class.is_empty());
    let distributions = |places: &Places| places.iter().cloned().map(Distribution::of).collect();
    let projection = Projection {
        out_of_fold: if any_held { distributions(&first_held) } else { Vec::new() },
        training: distributions(&first_training),
    };
    let held_out =
        any_held && ROWS_PER_FEATURE * fitted.path().features.len() > fitted.path().marginals.rows();
    let places = if held_out { [first_held, out_of_fold(1)?] } else { [first_training, training(1)?] };
    Ok((scatter(names, [&axes[0], &axes[1]], places, held_out), projection))
}

/// The widest direction within the classes, less its part along `first`.
fn remaining_component(fitted: &Fitted, first: &Axis) -> Axis {
    let (spectrum, first) = (&fitted.fits.final_fit.spectrum, fitted.kept(&fitted.path().direction(first)));
    let leading = spectrum.leading(spectrum.values.len().min(2));
    let remainders = (0..leading.ncols()).map(|at| {
        let (vector, overlap) = (leading.col_as_slice(at), dot(leading.col_as_slice(at), &first));
        vector.iter().zip(&first).map(|(own, first)| own - overlap * first).collect::<Vec<f64>>()
    });
    along(
        fitted,
        &remainders.into_iter().find(|rest| dot(rest, rest) > DISTINCT_DIRECTION).map_or(Vec::new(), unit),
    )
}

fn by_components(fitted: &Fitted) -> Result<ScatterPoints> {
    let (shares, vectors) = fitted.fits.final_fit.leading_components()?;
    let axes = [0, 1].map(|at| along(fitted, if at < shares.len() { vectors.col_as_slice(at) } else { &[] }));
    let names = [0, 1]
        .map(|at| format!("component {} ({})", at + 1, percent(shares.get(at).copied().unwrap_or(0.0))));
    let [across, up] = axes
        .each_ref()
        .map(|axis| places(fitted, fitted.fits.training.folds().map(|fold| (fold, axis.clone()))));
    Ok(scatter(names, axes.each_ref(), [across?, up?], false))
}

fn scatter(names: [String; 2], axes: [&Axis; 2], places: [Places; 2], held_out: bool) -> ScatterPoints {
    let (rows, classes): (usize, _) = (places[0].iter().map(Vec::len).sum(), places[0].len());
    let thinned = |(across, up): (&Vec<f64>, &Vec<f64>)| {
        let kept =
            (across.len() * MOST_POINTS / rows.max(1)).max(MOST_POINTS / (4 * classes)).min(across.len());
        (0..kept).map(|i| i * across.len() / kept).map(|row| [across[row], up[row]]).collect()
    };
    let points: Vec<Vec<[f64; 2]>> = places[0].iter().zip(&places[1]).map(thinned).collect();
    // Held-out rows fall short of the training centroids, so a centroid is that of the rows shown.
    let centre = |at: usize, class: usize| match &places[at][class][..] {
        [] => axes[at].centroids[class],
        own => own.iter().sum::<f64>() / own.len() as f64,
    };
    ScatterPoints {
        axes: names,
        centroids: (0..classes).map(|class| [0, 1].map(|at| centre(at, class))).collect(),
        points,
        held_out,
    }
}

fn by_pair(fitted: &Fitted, held_out: &HeldOut) -> Vec<ClassPair> {
    let confusion = &held_out.confusion;
    let taken = |a: usize, b: usize| confusion.0[a][b] as f64 / confusion.actual(a).max(1) as f64;
    let of_pair = |((a, b), auc): ((usize, usize), Option<f64>)| {
        Some(ClassPair { classes: [a, b], auc: auc?, confused: f64::midpoint(taken(a, b), taken(b, a)) })
    };
    let mut found: Vec<_> =
        pairs(confusion.0.len()).zip(fitted.scores.pair_aucs.each()).filter_map(of_pair).collect();
    found.sort_by(|a, b| a.auc.total_cmp(&b.auc).then(b.confused.total_cmp(&a.confused)));
    found
}

/// A class's score against the rest is its lead over the best other class.
fn against_rest(fitted: &Fitted, held_out: &HeldOut) -> Result<Vec<AgainstRest>> {
    let classes = fitted.assignment().classes;
    let of_class = |class: usize, auc| AgainstRest {
        auc,
        recall: held_out.recall[class],
        precision: held_out.precision[class],
    };
    if classes == 2 {
        return Ok((0..classes).map(|class| of_class(class, Some(held_out.auc))).collect());
    }
    let rows = fitted.held_closeness()?;
    let two_best = |row: &RowCloseness| {
        let next = |(best, second): (f64, f64), &own: &f64| (best.max(own), second.max(best.min(own)));
        row.closeness.iter().fold((f64::MIN, f64::MIN), next)
    };
    let two_best: Vec<(f64, f64)> = rows.iter().map(two_best).collect();
    let auc = |class: usize| {
        let (mut rest, mut own) = (Vec::new(), Vec::new());
        for (row, &(best, second)) in rows.iter().zip(&two_best) {
            let closeness = row.closeness[class];
            let lead = closeness - if closeness == best { second } else { best };
            if row.class == class { own.push(lead) } else { rest.push(lead) }
        }
        (!rest.is_empty() && !own.is_empty()).then(|| exact_auc(&mut rest, &mut own))
    };
    Ok((0..classes).into_par_iter().map(|class| of_class(class, auc(class))).collect())
}
