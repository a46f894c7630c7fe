//! Features that are, or nearly are, a linear combination of earlier ones.

use faer::Mat;

use super::covariance::Covariance;
use super::nested::FinalFit;
use crate::linear::{apply, dot, solve};

/// A feature is dependent when others leave less than this share of its variance.
const UNEXPLAINED: f64 = 1e-3;
/// A reader can use no more relations than this.
const MOST_REPORTED: usize = 40;
/// Relations with more terms than this are not worth thinning out.
const MOST_THINNED: usize = 60;
/// A relation that leaves less than this share of the variance is exact.
const EXACT: f64 = 1e-8;
/// A term with a smaller weight on z-scores is rounding error.
const NO_WEIGHT: f64 = 1e-6;
/// Thinning out may leave this many times as much unexplained as all terms did.
const THINNING_SLACK: f64 = 5.0;

/// feature ≈ Σ weight × term, on z-scores. Features count among those of the fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Dependency {
    pub feature: usize,
    /// Each other feature with its weight.
    pub terms: Vec<(usize, f64)>,
    pub r_squared: f64,
}

/// Found by a Cholesky factorisation of the correlations that steps over each dependent feature. A wide
/// table has none to report, since there every feature is a combination of others.
pub fn dependencies(final_fit: &FinalFit) -> Vec<Dependency> {
    let training = &final_fit.training;
    let size = training.features.len();
    // Correlations are at least Σ·(n − K)/n, so a sound Σ rules dependencies out.
    let shrink = training.freedom as f64 / training.rows() as f64;
    if training.is_wide()
        || (final_fit.spectrum.size == size && final_fit.spectrum.extremes().low * shrink > UNEXPLAINED)
    {
        return Vec::new();
    }
    let Covariance::Matrix(total) = training.total() else { return Vec::new() };
    let mut correlations = total.to_symmetric();
    correlations *= faer::Scale(shrink);

    let (mut factor, mut kept, mut found) = (Mat::<f64>::zeros(size, size), Vec::new(), Vec::new());
    // The diagonal is 1, or 0 for a constant.
    for feature in (0..size).filter(|&feature| correlations[(feature, feature)] > 0.5) {
        let own: Vec<f64> = factor.get(feature, ..kept.len()).iter().copied().collect();
        let left = correlations[(feature, feature)] - dot(&own, &own);
        // Each term used explains something by chance.
        let chance = (training.rows() - kept.len()) as f64 / training.rows() as f64;
        if left > UNEXPLAINED * chance.powi(3) {
            let explained = apply(factor.get(feature.., ..kept.len()), &own);
            for (row, explained) in (feature..size).zip(explained) {
                factor[(row, kept.len())] = (correlations[(row, feature)] - explained) / left.sqrt();
            }
            kept.push(feature);
        } else if found.len() < MOST_REPORTED {
            let mut weights = own;
            for i in (0..kept.len()).rev() {
                let later: f64 = (i + 1..kept.len()).map(|j| factor[(kept[j], i)] * weights[j]).sum();
                weights[i] = (weights[i] - later) / factor[(kept[i], i)];
            }
            found.push(thinned(
                &correlations,
                feature,
                kept.iter().copied().zip(weights).collect(),
                left.max(0.0),
            ));
        }
    }
    found
}

/// The fewest of the heaviest terms that still make the relation: an exact one stays exact.
fn thinned(correlations: &Mat<f64>, feature: usize, mut terms: Vec<(usize, f64)>, left: f64) -> Dependency {
    terms.retain(|(_, weight)| weight.abs() > NO_WEIGHT);
    terms.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    let allowed = if left < EXACT { EXACT } else { (THINNING_SLACK * left).min(2.0 * UNEXPLAINED) };
    let heaviest: Vec<usize> = terms.iter().map(|&(term, _)| term).collect();
    let refitted = |count: usize| {
        let among = Mat::from_fn(count, count, |i, j| correlations[(heaviest[i], heaviest[j])]);
        let with = Mat::from_fn(count, 1, |i, _| correlations[(heaviest[i], feature)]);
        let weights = solve(among, with.clone())?;
        let r_squared = dot(weights.col_as_slice(0), with.col_as_slice(0));
        let terms = heaviest.iter().copied().zip(weights.col_as_slice(0).iter().copied()).collect();
        (1.0 - r_squared <= allowed).then_some((terms, r_squared))
    };
    let (mut terms, r_squared) =
        (1..=terms.len().min(MOST_THINNED)).find_map(refitted).unwrap_or((terms.clone(), 1.0 - left));
    terms.sort_by_key(|&(term, _)| term);
    Dependency { feature, terms, r_squared: r_squared.min(1.0) }
}
