//! Each feature's weight, how steady it is, and what its column is worth.

use rayon::prelude::*;

use super::explored::ColumnImportance;
use super::result::{Diagnosis, Importance, Preview, SweepRow};
use crate::Result;
use crate::dataset::Dataset;
use crate::fisher::{Influence, LambdaIndex, NestedFits, RidgePath};

/// A column whose loss takes less than this share of the separation costs nothing to drop.
const NO_COST: f64 = 0.005;
/// A weight under this share of the typical weight hovers about 0, and has no sign to flip.
const FAINT_WEIGHT: f64 = 0.05;

pub(super) fn preview(
    dataset: &Dataset,
    fits: &NestedFits,
    importance: Vec<Importance>,
    sweep: Vec<SweepRow>,
) -> Preview {
    let columns = by_column(dataset, &importance);
    Preview { lambda: fits.chosen_lambda(), importance, columns, sweep }
}

/// The weights of the first discriminant, largest first. Other folds and other λ are given the same
/// contrast of classes, which keeps their directions comparable.
pub(super) fn importance(dataset: &Dataset, fits: &NestedFits) -> Result<Vec<Importance>> {
    let path = fits.final_path();
    let contrast = path.discriminants(fits.chosen)?.contrasts.swap_remove(0);
    let direction = |path: &RidgePath, lambda| path.direction(&path.axis(lambda, &contrast));
    let lambdas: Vec<LambdaIndex> = fits.settings.indices().collect();
    let by_lambda: Vec<_> = lambdas.par_iter().map(|&lambda| direction(path, lambda)).collect();
    let complete = fits
        .tuning
        .iter()
        .map(|split| fits.path(split.train))
        .filter(|path| !path.marginals.counts.contains(&0));
    let by_fold: Vec<_> = complete.map(|path| direction(path, fits.chosen)).collect();
    let weights: Vec<f64> = path.features.iter().map(|&feature| by_lambda[fits.chosen][feature]).collect();
    let (structure, shares) =
        rayon::join(|| fits.final_fit.structure(&weights), || fits.final_fit.shares(fits.chosen_lambda()));

    let sound: Vec<_> = lambdas.into_iter().filter(|&lambda| fits.is_sound(fits.training, lambda)).collect();
    let faint = FAINT_WEIGHT / (weights.len() as f64).sqrt();
    let flips =
        |range: Option<[f64; 2]>, faint: f64| range.is_some_and(|[low, high]| low < -faint && high > faint);
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
    let entry = |at: usize| {
        let feature = path.features[at];
        let fold_range = range(by_fold.iter().map(|fold| fold[feature]));
        Importance {
            feature: dataset.features.name(feature).into(),
            column: dataset.columns()[dataset.features.column_of(feature)],
            position: at,
            weight: weights[at],
            share: shares[at],
            structure: structure[at],
            alone_auc: None,
            drop_loss: None,
            inflation: None,
            fold_range,
            flips_across_folds: flips(fold_range, 0.0),
            flips_across_lambda: flips(range(sound.iter().map(|&lambda| by_lambda[lambda][feature])), faint),
            path: by_lambda.iter().map(|weights| weights[feature] as f32).collect(),
        }
    };
    Ok(order.into_par_iter().map(entry).collect())
}

/// The lowest and the highest value.
pub(super) fn range(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|[low, high], [next, _]| [low.min(next), high.max(next)])
}

/// The columns, largest share first.
pub(super) fn by_column(dataset: &Dataset, importance: &[Importance]) -> Vec<ColumnImportance> {
    let mut order: Vec<usize> = (0..importance.len()).collect();
    order.sort_by_key(|&at| importance[at].column);
    let of_column = |features: &[usize]| {
        let (largest, squares) =
            (&importance[features[0]], features.iter().map(|&at| importance[at].weight.powi(2)));
        ColumnImportance {
            name: dataset.cohort.table.columns[largest.column].name.clone(),
            column: largest.column,
            features: features.to_vec(),
            weight: squares.sum::<f64>().sqrt().copysign(largest.weight),
            share: features.iter().map(|&at| importance[at].share).sum(),
            drop_loss: None,
            dispensable: false,
            breakdowns: dataset
                .breakdowns(dataset.columns().partition_point(|&column| column < largest.column)),
        }
    };
    let mut columns: Vec<_> =
        order.chunk_by(|&a, &b| importance[a].column == importance[b].column).map(of_column).collect();
    columns.sort_by(|a, b| b.share.total_cmp(&a.share));
    columns
}

/// Fills in what the fit loses without each feature and column.
pub(super) fn add_influence(diagnosis: &mut Diagnosis, influence: &Influence<'_>) {
    for entry in &mut diagnosis.importance {
        entry.drop_loss = Some(influence.drop_loss(entry.position..entry.position + 1));
        entry.inflation = influence.inflation.get(entry.position).copied();
    }
    for column in &mut diagnosis.column_importance {
        let first = column.features.iter().map(|&at| diagnosis.importance[at].position).min().unwrap_or(0);
        let loss = influence.drop_loss(first..first + column.features.len());
        (column.drop_loss, column.dispensable) = (Some(loss), loss < NO_COST);
    }
}
