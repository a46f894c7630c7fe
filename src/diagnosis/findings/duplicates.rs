//! `duplicates`: rows are copies of other rows, and a copy in training flatters its held-out twin.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use super::refit::Refit;
use crate::Result;
use crate::diagnosis::fitted::RowPlace;
use crate::matrix::Copied;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{count, counted, percent};

/// A test set is spoiled when more than this share of it is also in training.
const SPOILED_TEST_SHARE: f64 = 0.1;
/// Copies flatter the figures when the fit loses this much without them.
const FLATTERY: f64 = 0.02;
/// Past this share of copies, the interval is much narrower than the evidence allows.
const MANY_COPIES: f64 = 0.25;
/// Past this share of copies with another label, the labels are in doubt.
const MANY_DISAGREE: f64 = 0.02;
/// A remedy lists its rows, so it is offered for this many at most.
const MOST_SET_ASIDE: usize = 1000;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (sample, copies, fitted) = (evidence.sample, evidence.copies, evidence.fitted);
    let Some(first) = copies.first() else { return Ok(Vec::new()) };
    let share_of = |rows: usize| rows as f64 / sample.rows.len() as f64;
    let class = &sample.assignment.class;
    let disagree = copies.iter().filter(|own| class[own.copy] != class[own.original]).count();
    let place = |at: usize| match fitted.place(sample.rows[at]) {
        RowPlace { line, file: Some(file), .. } => format!("line {line} of {file}"),
        RowPlace { line, .. } => format!("line {line}"),
    };
    let share = percent(share_of(copies.len()));
    let message = format!(
        "{} ({share}{}) repeat another row's features, as {} does {}{}.",
        counted(copies.len(), "row"),
        if sample.is_whole { "" } else { " of the sample" },
        place(first.copy),
        place(first.original),
        if disagree > 0 {
            format!("; {} of them with another label", count(disagree))
        } else {
            String::new()
        }
    );

    let was_trained_on = |own: &&Copied| sample.is_test_row(own.copy) && !sample.is_test_row(own.original);
    let tested = (0..sample.rows.len()).filter(|&at| sample.is_test_row(at)).count();
    let seen = copies.iter().filter(was_trained_on).count() as f64 / tested.max(1) as f64;
    if seen > SPOILED_TEST_SHARE {
        let claim = format!("{} of the test rows are copies of training rows", percent(seen));
        let advice = format!("{claim}, and test nothing. Take them out of the test set.");
        let caveat = Caveat {
            brief: "test rows seen".into(),
            sentence: format!("But {claim}, so these figures are too good."),
        };
        return Ok(vec![Finding::warning(Code::Duplicates, message, advice).in_verdict(caveat)]);
    }

    let spare: Vec<usize> =
        copies.iter().map(|own| sample.rows[own.copy]).filter(|&row| row < fitted.table().rows()).collect();
    let (offered, remedy) = (sample.is_whole && spare.len() <= MOST_SET_ASIDE, Remedy::SetAside(spare));
    let refit = if sample.is_whole { evidence.refit(&remedy)? } else { Refit::NothingHeldOut };
    let without = match &refit {
        Refit::Measured(change) => format!(" Without them: {change}."),
        Refit::Failed(error) => format!(" The fit without them could not be measured: {error}."),
        Refit::NothingHeldOut => String::new(),
    };
    let advice = message![
        "A copy in training flatters its held-out twin: remove them, or keep them together with ",
        Setting::Group,
        format!(". Other models are judged without them.{without}")
    ];
    let flatters = fitted.dataset.cohort.groups.is_none()
        && (refit.change().is_some_and(|change| change.gain() <= -FLATTERY)
            || share_of(copies.len()) > MANY_COPIES);
    let caveat = flatters.then(|| Caveat {
        brief: format!("{share} copies"),
        sentence: format!("But {share} of the rows are copies, which can flatter these figures.{without}"),
    });
    let finding = Finding::note(Code::Duplicates, message, advice)
        .warn_if(flatters || share_of(disagree) > MANY_DISAGREE);
    Ok(vec![finding.with_remedy(offered.then_some(remedy)).in_verdict(caveat)])
}
