//! `imbalance`: one class is so much rarer than another that accuracy misleads.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::{Metric, Remedy};
use crate::text::{count, percent};

/// Past this ratio between two classes, ignoring the rare one is over 83% accurate.
const LEAST_RATIO: usize = 5;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (data, metric) = (&evidence.diagnosis.data, evidence.diagnosis.spec.metric);
    let classes = &data.classes;
    let rare = classes.iter().min_by_key(|class| class.count);
    let common = classes.iter().max_by_key(|class| class.count);
    let Some((rare, common)) = rare
        .zip(common)
        .filter(|(rare, common)| LEAST_RATIO * rare.count < common.count && !evidence.is_drift())
    else {
        return Ok(Vec::new());
    };
    let message = format!(
        "Class {} has {} rows against {} of class {}; always answering {3} would be {} accurate.",
        rare.name,
        count(rare.count),
        count(common.count),
        common.name,
        percent(common.count as f64 / data.rows_used as f64)
    );
    let (advice, better_metric) = match metric {
        _ if classes.len() > 2 => (
            message!["Judge by balanced accuracy and each class's recall and precision, not by accuracy."],
            None,
        ),
        Metric::Accuracy => (
            message![
                "Accuracy rewards ignoring the rare class: choose the threshold by Youden's J, F1 or costs."
            ],
            Some(Metric::Youden),
        ),
        Metric::Balanced | Metric::Youden if classes[1].count < classes[0].count => (
            message![
                "Do not judge by accuracy. If false alarms matter, choose the threshold by ",
                Setting::Metric.set_to(Metric::F1),
                " or cost:FN:FP."
            ],
            Some(Metric::F1),
        ),
        _ => (message!["Judge by the rare class's recall and precision, not by accuracy."], None),
    };
    let finding = Finding::note(Code::Imbalance, message, advice)
        .in_brief(format!("Accuracy hides class {}.", rare.name))
        .warn_if(metric == Metric::Accuracy);
    Ok(vec![finding.with_remedy(better_metric.map(Remedy::Metric))])
}
