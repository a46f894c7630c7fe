//! `tiny-class`: a class has too few rows to learn or to test.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::dataset::TINY_CLASS;
use crate::message::message;
use crate::setting::Setting;
use crate::text::{counted, list};

/// Leaving out classes is a warning when their rows are more than this share of those in use.
const SERIOUS_SHARE: f64 = 0.05;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (left_out, data) = (&evidence.fitted.dataset.cohort.left_out.tiny_classes, &evidence.diagnosis.data);
    let sized = |name: &str, rows: usize| format!("{name} ({})", counted(rows, "row"));
    let kept: Vec<_> = data.classes.iter().filter(|class| class.count < TINY_CLASS).collect();
    let finding = if !left_out.is_empty() {
        let classes = list(left_out.iter().map(|class| sized(&class.name, class.rows)), 5);
        let message = format!("Set aside for having under {TINY_CLASS} training rows: class {classes}.");
        let advice = message![
            "The fit can never predict them. Collect more, merge them in the file, or pit one class against all the rest with ",
            Setting::Positive,
            "."
        ];
        let rows: usize = left_out.iter().map(|class| class.rows).sum();
        Finding::note(Code::TinyClass, message, advice)
            .warn_if(rows as f64 > SERIOUS_SHARE * data.rows_used as f64)
    } else if !kept.is_empty() {
        let classes = list(kept.iter().map(|class| sized(&class.name, class.count)), 5);
        let advice = "Every figure rests on those rows; collect more.";
        Finding::warning(Code::TinyClass, format!("Very few rows in class {classes}."), advice)
    } else {
        return Ok(Vec::new());
    };
    Ok(vec![finding.about(evidence.label_column())])
}
