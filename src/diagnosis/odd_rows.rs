//! Rows to look at: those far from their class, and those confidently taken for another.

use faer::Mat;

use super::explored::{Cause, DoubtfulRow, OddRow, RowView};
use super::fitted::Fitted;
use super::result::Diagnosis;
use crate::Result;
use crate::features::Level;
use crate::fisher::RobustDistances;
use crate::linear::argmax;
use crate::matrix::{FeatureKind, NO_CLASS, RowSource};
use crate::table::texts_at;

/// The rows that a report lists of each kind.
const MOST_LISTED: usize = 50;
/// The distance uses this many number columns, those of the largest weights.
const MOST_FEATURES: usize = 60;
/// The cells that are named as putting a row where it is.
const MOST_CAUSES: usize = 3;
/// A cell is named only if it does this share of what the strongest one does.
const WEAKEST_CAUSE: f64 = 0.2;
/// Cells of the rows that are explained at a time.
const BLOCK_CELLS: usize = 1 << 18;

#[derive(Clone, Copy)]
struct FarRow {
    row: usize,
    distance: f64,
}

/// How much one of the encoded columns adds to a row's distance.
struct Pull {
    column: usize,
    strength: f64,
}

pub(super) fn view(diagnosis: &Diagnosis) -> Result<RowView> {
    let (fitted, sample) = (&*diagnosis.fitted, diagnosis.fitted.sample()?);
    let features = &fitted.dataset.features;
    let by_weight = diagnosis.importance.iter().map(|entry| fitted.path().features[entry.position]);
    let measured = by_weight.filter(|&feature| features.kind(feature) == FeatureKind::Continuous);
    let robust = RobustDistances::of(sample.matrix(), &measured.take(MOST_FEATURES).collect::<Vec<_>>());
    let all = robust.distances.iter().enumerate().map(|(row, &distance)| FarRow { row, distance });
    let mut far: Vec<FarRow> = all.filter(|far| far.distance > robust.limit).collect();
    let outlier_count = far.len();
    keep_farthest(&mut far);

    let contributions = robust.contributions(&far.iter().map(|far| far.row).collect::<Vec<_>>())?;
    far.iter_mut().for_each(|far| far.row = sample.rows[far.row]);
    let pulls = contributions.iter().map(|parts| by_column(fitted, &robust.features, parts.iter().copied()));
    Ok(RowView {
        outliers: describe(fitted, &far, &class_probabilities(fitted, &far)?, pulls)?,
        outlier_count,
        outlier_limit: robust.limit,
        misclassified: explain(fitted, &surest_errors(fitted))?,
        misclassified_count: fitted.scores.held_out.as_ref().map_or(0, |figures| figures.confusion.errors()),
    })
}

/// Leaves the rows to list, the farthest first.
fn keep_farthest(rows: &mut Vec<FarRow>) {
    let order = |a: &FarRow, b: &FarRow| b.distance.total_cmp(&a.distance).then(a.row.cmp(&b.row));
    if rows.len() > MOST_LISTED {
        rows.select_nth_unstable_by(MOST_LISTED, order);
        rows.truncate(MOST_LISTED);
    }
    rows.sort_by(order);
}

/// The misclassified rows that lie farthest past the boundary.
fn surest_errors(fitted: &Fitted) -> Vec<FarRow> {
    let (scores, classes) = (&fitted.scores, &fitted.assignment().class);
    // The list is thinned now and then, and only a row as far as the nearest one left can join it.
    let (mut surest, mut least, threshold) = (Vec::new(), 0.0, scores.threshold.unwrap_or(0.0));
    for (row, score) in scores.by_row.iter().enumerate() {
        let (distance, predicted) = ((score - threshold).abs(), scores.predicted[row]);
        if distance >= least && predicted != classes[row] && predicted != NO_CLASS {
            surest.push(FarRow { row, distance });
            if surest.len() == MOST_LISTED * MOST_LISTED {
                keep_farthest(&mut surest);
                least = surest[MOST_LISTED - 1].distance;
            }
        }
    }
    keep_farthest(&mut surest);
    surest
}

impl Fitted {
    /// Where some of [`Fitted::doubtful_rows`] came from, and the cells that speak against their labels.
    pub fn review(&self, rows: &[DoubtfulRow]) -> Result<Vec<OddRow>> {
        let threshold = self.scores.threshold.unwrap_or(0.0);
        let far = |row: &DoubtfulRow| FarRow {
            row: row.index,
            distance: (self.scores.by_row[row.index] - threshold).abs(),
        };
        explain(self, &rows.iter().map(far).collect::<Vec<_>>())
    }
}

/// Each row's probability of each class; empty for a row that was never held out.
fn class_probabilities(fitted: &Fitted, rows: &[FarRow]) -> Result<Vec<Vec<f64>>> {
    fitted.probabilities_of(&rows.iter().map(|far| far.row).collect::<Vec<_>>())
}

fn explain(fitted: &Fitted, rows: &[FarRow]) -> Result<Vec<OddRow>> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let final_fit = &fitted.fits.final_fit;
    let centroids =
        final_fit.spectrum.decorrelate(final_fit.training.centroids.as_ref(), fitted.fits.chosen_lambda());
    let blocks = rows.chunks(BLOCK_CELLS.div_ceil(fitted.dataset.features()));
    Ok(blocks.map(|rows| explain_block(fitted, rows, &centroids)).collect::<Result<Vec<_>>>()?.concat())
}

/// A row is pulled from its own class's mean towards its likeliest rival by δᵀ(Σ + λI)⁻¹(x − m), with δ the
/// difference of their means. Each feature's part is taken after decorrelating both, so twins cannot cancel.
/// The `centroids` are decorrelated already.
fn explain_block(fitted: &Fitted, rows: &[FarRow], centroids: &Mat<f64>) -> Result<Vec<OddRow>> {
    let (path, final_fit) = (fitted.path(), &fitted.fits.final_fit);
    let x = fitted.dataset.gather(&rows.iter().map(|far| far.row).collect::<Vec<_>>())?;
    let probabilities = class_probabilities(fitted, rows)?;
    let class_of = |at: usize| usize::from(fitted.assignment().class[rows[at].row]);
    let residuals = Mat::from_fn(path.features.len(), rows.len(), |kept, at| {
        let feature = path.features[kept];
        (x[(at, feature)] - path.marginals.class_means[(feature, class_of(at))])
            * path.marginals.scale(feature)
    });
    let residuals = final_fit.spectrum.decorrelate(residuals.as_ref(), fitted.fits.chosen_lambda());
    let pulls = |at: usize| {
        let class = class_of(at);
        let rival =
            argmax(probabilities[at].iter().enumerate().map(|(k, &p)| if k == class { -1.0 } else { p }));
        let of_feature =
            |kept: usize| (centroids[(kept, rival)] - centroids[(kept, class)]) * residuals[(kept, at)];
        by_column(fitted, &path.features, (0..path.features.len()).map(of_feature))
    };
    describe(fitted, rows, &probabilities, (0..rows.len()).map(pulls))
}

/// Sums the strengths of `features`, in which those of one column stand together.
fn by_column(fitted: &Fitted, features: &[usize], strengths: impl Iterator<Item = f64>) -> Vec<Pull> {
    let (all, mut pulls) = (&fitted.dataset.features, Vec::<Pull>::new());
    for (&feature, strength) in features.iter().zip(strengths) {
        match pulls.last_mut() {
            Some(last) if all.columns[last.column].contains(&feature) => last.strength += strength,
            Some(&mut Pull { column, .. }) if all.columns[column].end == feature => {
                pulls.push(Pull { column: column + 1, strength })
            }
            _ => pulls.push(Pull { column: all.column_of(feature), strength }),
        }
    }
    pulls
}

fn describe(
    fitted: &Fitted,
    rows: &[FarRow],
    probabilities: &[Vec<f64>],
    pulls: impl Iterator<Item = Vec<Pull>>,
) -> Result<Vec<OddRow>> {
    let describe = |((far, probabilities), pulls): ((&FarRow, &Vec<f64>), Vec<Pull>)| {
        let (place, predicted) = (fitted.place(far.row), fitted.scores.predicted[far.row]);
        let class = usize::from(fitted.assignment().class[far.row]);
        Ok(OddRow {
            row: place.row,
            line: place.line,
            file: place.file.map(String::from),
            class,
            predicted: (predicted != NO_CLASS).then_some(usize::from(predicted)),
            p_label: probabilities.get(class).copied(),
            distance: far.distance,
            causes: causes(fitted, far.row, pulls)?,
        })
    };
    rows.iter().zip(probabilities).zip(pulls).map(describe).collect()
}

fn causes(fitted: &Fitted, row: usize, mut pulls: Vec<Pull>) -> Result<Vec<Cause>> {
    let strongest = pulls.iter().map(|pull| pull.strength).fold(0.0, f64::max);
    pulls.retain(|pull| pull.strength > WEAKEST_CAUSE * strongest);
    pulls.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let cause = |pull: &Pull| {
        let column = fitted.dataset.columns()[pull.column];
        let cell = fitted.dataset.cohort.read_at(column, &[row], String::new(), texts_at)?.concat();
        Ok(Cause {
            column: fitted.table().columns[column].name.clone(),
            value: if cell.is_empty() { Level::Missing.name().into() } else { cell },
        })
    };
    pulls.iter().take(MOST_CAUSES).map(cause).collect()
}
