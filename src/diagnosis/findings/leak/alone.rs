//! A column that decides the label by itself.

use super::suspect::{Suspect, errors_beyond_doubt};
use crate::diagnosis::alone::RuleOnColumn;
use crate::diagnosis::findings::evidence::Evidence;
use crate::metrics::{Confusion, wilson_interval};
use crate::text::percent;

/// The skill that a rule must show, and the skill that must be beyond doubt.
struct SkillBar {
    shown: f64,
    sure: f64,
}

/// Good measurements stay under these. A little less skill takes more certainty.
const BARS: [SkillBar; 2] = [SkillBar { shown: 0.95, sure: 0.75 }, SkillBar { shown: 0.92, sure: 0.89 }];
/// A copy of the label needs only this many rows, and z² more for the number of columns.
const ROWS_OF_A_COPY: f64 = 8.0;

pub(super) fn suspects(evidence: &Evidence<'_>) -> Vec<Suspect> {
    let suspect = |RuleOnColumn { column, confusion }: &RuleOnColumn| {
        let (name, label) = (evidence.name(*column), &evidence.diagnosis.data.label);
        let nearly = if confusion.skill() < 1.0 { "nearly " } else { "" };
        let score = percent(confusion.balanced_accuracy());
        Suspect {
            columns: vec![*column],
            claim: format!("{name} alone {nearly}decides {label} ({score} balanced accuracy)"),
            marked_class: None,
        }
    };
    // A text or a vector holds many measurements, and is meant to decide the label.
    let rules = evidence.rules.iter().filter(|rule| !evidence.is_compound(rule.column));
    rules
        .filter(|rule| decides(evidence, rule.column, &rule.confusion) || is_a_copy(evidence, rule))
        .map(suspect)
        .collect()
}

/// Balanced accuracy is as steady as plain accuracy on this many independent rows.
fn effective_rows(evidence: &Evidence<'_>, confusion: &Confusion) -> f64 {
    let inverse_sizes: f64 = confusion.present().map(|class| 1.0 / confusion.actual(class) as f64).sum();
    (confusion.present().count() as f64).powi(2) / inverse_sizes / evidence.rows_per_unit()
}

pub(super) fn decides(evidence: &Evidence<'_>, column: usize, confusion: &Confusion) -> bool {
    let (classes, rows) = (confusion.present().count().max(2) as f64, effective_rows(evidence, confusion));
    let [surely, _] =
        wilson_interval(confusion.balanced_accuracy(), rows, errors_beyond_doubt(evidence, column));
    let sure_skill = (surely * classes - 1.0) / (classes - 1.0);
    BARS.iter().any(|bar| confusion.skill() >= bar.shown && sure_skill >= bar.sure)
}

/// A column with one value for each class is the label under another name, even in a few rows.
fn is_a_copy(evidence: &Evidence<'_>, RuleOnColumn { column, confusion }: &RuleOnColumn) -> bool {
    let coded = evidence.coded.iter().find(|own| own.encoded == Some(*column));
    confusion.skill() == 1.0
        && coded.is_some_and(|own| own.values <= confusion.present().count())
        && effective_rows(evidence, confusion)
            >= ROWS_OF_A_COPY + errors_beyond_doubt(evidence, *column).powi(2)
}
