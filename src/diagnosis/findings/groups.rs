//! `groups`: the rows come from repeated subjects, each of one class. The cohort finds them before any fit.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{count, percent};

/// The figures are spoiled when more than this share of the held-out rows have their subject in training.
const SPOILED_SHARE: f64 = 0.1;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (cohort, spec) = (&evidence.fitted.dataset.cohort, &evidence.diagnosis.spec);
    let Some(subjects) = &cohort.subjects else { return Ok(Vec::new()) };
    let (key, column) = (subjects.key.name(&cohort.table), &cohort.table.columns[subjects.key.column].name);
    let message = format!(
        "The rows come from {} subjects, named by {key}. Each is of one class, and its rows are alike.",
        count(subjects.count)
    );
    let is_handled = cohort.held_out_subjects().is_some() && spec.test.is_none();
    let seen = if is_handled { 0.0 } else { cohort.share_of_seen_subjects()? };
    let finding = if seen > SPOILED_SHARE {
        let claim =
            format!("{} of the held-out rows have their subject ({key}) in training too", percent(seen));
        let caveat = Caveat {
            brief: Some("subjects seen".into()),
            sentence: format!("But {claim}, so these figures may not hold for new subjects."),
        };
        let advice =
            format!("{claim}, where a model can learn it by heart. For new subjects, hold each out whole");
        let finding = if spec.test.is_none() && subjects.key.stem_parts.is_none() {
            let remedy = Remedy::Group(column.clone());
            let refit = evidence.refit(&remedy)?;
            let advice = message![advice, " (", Setting::Group.set_to(column), ")", refit.ending()];
            Finding::warning(Code::Groups, message, advice).with_measured_remedy(remedy, &refit)
        } else {
            Finding::warning(Code::Groups, message, advice + ".")
        };
        finding.in_brief(format!("Subjects of {column} are not held out whole.")).in_verdict(caveat)
    } else if is_handled {
        let refit = evidence.refit_if_quick(&Remedy::Ungroup)?;
        let advice = message![
            "Each subject is held out whole, so the figures are for new subjects. ",
            "If you will only predict for these same subjects, use ",
            Setting::NoGroup,
            refit.ending()
        ];
        let sentence =
            format!("These figures are for new subjects: the rows that share {key} were held out together.");
        let finding = Finding::note(Code::Groups, message, advice)
            .in_brief(format!("Each {column} is held out whole."));
        finding.with_measured_remedy(Remedy::Ungroup, &refit).in_verdict(Caveat { brief: None, sentence })
    } else {
        return Ok(Vec::new());
    };
    Ok(vec![finding.about([column])])
}
