//! `groups`: the rows come from repeated subjects, each of one class, or from matched sets. The cohort finds them
//! before any fit.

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
    if subjects.are_matched {
        return Ok(vec![matched_sets(evidence, column, subjects.count)?]);
    }
    let message = format!(
        "The rows come from {} subjects, named by {key}. A subject's rows share a class.",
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

fn matched_sets(evidence: &Evidence<'_>, column: &str, sets: usize) -> Result<Finding> {
    let cohort = &evidence.fitted.dataset.cohort;
    let message = format!(
        "The rows form {} matched sets: each value of {column} has the same mix of classes.",
        count(sets)
    );
    let reason = "The rest of a set gives away the class of a held-out row";
    if cohort.share_of_seen_subjects()? <= SPOILED_SHARE {
        let advice = format!("{reason}, so each set is held out whole.");
        return Ok(Finding::note(Code::Groups, message, advice)
            .in_brief(format!("Each {column} is held out whole."))
            .about([column]));
    }
    let sentence =
        format!("But the matched sets of {column} are not held out whole, so these figures may mislead.");
    let caveat = Caveat { brief: Some("matched sets parted".into()), sentence };
    let advice = message!["{reason}. Hold each set out whole, as ", Setting::Group.set_to(column), " does."];
    let finding = Finding::warning(Code::Groups, message, advice)
        .in_brief(format!("The sets of {column} are not held out whole."));
    Ok(finding.about([column]).in_verdict(caveat))
}
