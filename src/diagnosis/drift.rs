//! Which columns differ between two tables by themselves. A share will not do: a column that has not moved earns
//! one by sharpening another that has.

use super::explored::ColumnImportance;
use super::result::Diagnosis;

/// The chance, at most, that two samples of one table show any moved column.
const FALSE_ALARM_RATE: f64 = 0.01;

pub(crate) struct MovedColumn<'a> {
    pub name: &'a str,
    /// The AUC of its most changed feature, turned so that it is above 0.5.
    pub auc: f64,
}

/// The most changed first. It is empty until the findings have measured each feature alone.
pub(crate) fn moved_columns(diagnosis: &Diagnosis) -> Vec<MovedColumn<'_>> {
    let data = &diagnosis.data;
    let measured_share = data.sample_rows.map_or(1.0, |rows| rows as f64 / data.rows_used as f64);
    // Between like tables the AUC has a variance of (1/n₀ + 1/n₁) / 12, and passes z deviations with a chance
    // under exp(−z²/2).
    let variance =
        data.classes.iter().map(|class| 1.0 / (12.0 * measured_share * class.count as f64)).sum::<f64>();
    let limit = (2.0 * variance * (data.features.len() as f64 / FALSE_ALARM_RATE).ln()).sqrt();
    let distance = |column: &ColumnImportance| {
        let aucs = column.features.iter().filter_map(|&at| diagnosis.importance[at].alone_auc);
        aucs.map(|auc| (auc - 0.5).abs()).fold(0.0, f64::max)
    };
    let beyond = diagnosis.column_importance.iter().filter(|column| distance(column) > limit);
    let mut moved: Vec<_> =
        beyond.map(|column| MovedColumn { name: &column.name, auc: 0.5 + distance(column) }).collect();
    moved.sort_by(|a, b| b.auc.total_cmp(&a.auc));
    moved
}
