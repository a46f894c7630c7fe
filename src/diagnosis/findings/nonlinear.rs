//! `nonlinear`: a curved model clearly beats the line.

use super::finding::{Code, Finding};
use crate::diagnosis::verdict;
use crate::probes::{BiggerModel, Comparison};

pub(super) fn check(comparison: &Comparison) -> Option<Finding> {
    let forecast = comparison.forecast.as_ref().filter(|forecast| forecast.answer == BiggerModel::Likely)?;
    let kind = forecast.winner.filter(|kind| kind.is_curved())?;
    let gain = verdict::gain(comparison, kind, forecast.measure)?;
    let message = match comparison.figures(kind)?.detail.as_str() {
        "" => format!("A curved boundary beats the line: {gain}."),
        detail => format!("A curved boundary beats the line: {gain}. Its settings: {detail}."),
    };
    let advice = format!(
        "This suggests that {}. The features hold more than the weights show, so try such a model.",
        kind.meaning()
    );
    Some(Finding::warning(Code::Nonlinear, message, advice))
}
