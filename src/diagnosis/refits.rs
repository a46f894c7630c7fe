//! Figures that take whole refits: each vector column alone, and the headline under other splits.

use rayon::prelude::*;

use super::explored::{Repeats, VectorAlone};
use super::result::Diagnosis;
use super::session::Session;
use super::weights::range;
use crate::linear::argmax;
use crate::metrics::paired_difference;
use crate::spec::{Folding, Spec};
use crate::table::Kind;
use crate::{Result, Task};

/// With more rows than this, the luck of the split is small beside the interval that is shown anyway.
const FEW_ROWS: usize = 400;
/// The splits that are compared, the one in use among them.
const MOST_SPLITS: usize = 10;
/// Wide tables get fewer, so that the refits read about this many cells, but never fewer than `LEAST_SPLITS`.
const REFITTED_CELLS: usize = 8_000_000;
const LEAST_SPLITS: usize = 4;

/// Empty unless the fit has several vector columns. The best comes first.
pub(super) fn vectors(session: &Session, diagnosis: &Diagnosis, task: &Task) -> Result<Vec<VectorAlone>> {
    let columns =
        diagnosis.fitted.dataset.columns().iter().map(|&column| &diagnosis.fitted.table().columns[column]);
    let names: Vec<&String> =
        columns.filter(|column| column.kind == Kind::Vector).map(|column| &column.name).collect();
    if names.len() < 2 {
        return Ok(Vec::new());
    }
    let mut measured = Vec::new();
    for name in names {
        let spec = Spec { features: vec![name.clone()], exclude: Vec::new(), ..diagnosis.spec.clone() };
        let scores = session.trial(&spec, task)?.scores;
        let Some(held_out) = scores.held_out else { return Ok(Vec::new()) };
        measured.push((name, held_out, scores.predicted));
    }
    let (_, _, best) = &measured[argmax(measured.iter().map(|(_, held_out, _)| held_out.balanced_accuracy))];
    let mut vectors = Vec::new();
    for (name, held_out, predicted) in &measured {
        let difference = paired_difference(diagnosis.fitted.assignment(), best, predicted);
        vectors.push(VectorAlone {
            name: (*name).clone(),
            auc: held_out.auc,
            balanced_accuracy: held_out.balanced_accuracy,
            difference: difference.size,
            difference_error: if std::ptr::eq(predicted, best) { 0.0 } else { difference.error },
        });
    }
    vectors.sort_by(|a, b| b.balanced_accuracy.total_cmp(&a.balanced_accuracy));
    Ok(vectors)
}

/// `None` unless the rows are few and the seed deals them into folds.
pub(super) fn repeats(session: &Session, diagnosis: &Diagnosis, task: &Task) -> Result<Option<Repeats>> {
    let (spec, rows) = (&diagnosis.spec, diagnosis.data.rows_used);
    let is_seeded = spec.test.is_none() && !matches!(spec.folding, Folding::Column(_) | Folding::Time(_));
    if rows > FEW_ROWS || !is_seeded || diagnosis.held_out.is_none() {
        return Ok(None);
    }
    let splits = (REFITTED_CELLS / (rows * diagnosis.fitted.dataset.features.all.len()))
        .clamp(LEAST_SPLITS, MOST_SPLITS);
    let refit = |step: usize| {
        let reseeded = Spec { seed: spec.seed.wrapping_add(step as u64), ..spec.clone() };
        Ok(session.trial(&reseeded, task)?.scores.held_out)
    };
    let others = (1..splits).into_par_iter().map(refit).collect::<Result<Vec<_>>>()?;
    let all: Vec<_> = others.iter().flatten().chain(&diagnosis.held_out).collect();
    let auc = range(all.iter().map(|held_out| held_out.auc));
    let balanced_accuracy = range(all.iter().map(|held_out| held_out.balanced_accuracy));
    Ok(auc.zip(balanced_accuracy).map(|(auc, balanced_accuracy)| Repeats {
        splits: all.len(),
        auc,
        balanced_accuracy,
    }))
}
