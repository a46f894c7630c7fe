//! One column that does too much: a leak, a column that carries the fit, or one that beats it alone.

use rayon::prelude::*;

use super::super::alone::column_rule;
use super::super::result::Separability;
use super::super::verdict::Caveat;
use super::{Code, Evidence, Finding, option};
use crate::Result;
use crate::matrix::{FoldSet, Sample};
use crate::metrics::{Confusion, normal_quantile, wilson_interval};
use crate::spec::Remedy;
use crate::text::{list, percent};

/// A column is a suspect when its rule has the first skill, and the second beyond doubt given the rows and the
/// number of columns tried. A little less skill takes more certainty.
const LEAK_SKILLS: [(f64, f64); 2] = [(0.95, 0.75), (0.92, 0.89)];
/// The columns of the best AUC get a rule, and so do those along which the classes mix least.
const BEST_BY_AUC: usize = 4;
const LEAST_MIXED: usize = 200;

/// The findings, and a caveat if one column alone beats the whole fit.
pub(super) fn check(evidence: &Evidence<'_>) -> Result<(Vec<Finding>, Option<Caveat>)> {
    if evidence.diagnosis.held_out.is_none() {
        return Ok(Default::default());
    }
    let originals = evidence.sample.without(evidence.copies)?;
    let rules = rules(evidence, originals.as_ref().unwrap_or(evidence.sample));
    match leak(evidence, &rules)? {
        Some(leak) => Ok((vec![leak], None)),
        None => Ok((
            class_marker(evidence).into_iter().chain(dominant(evidence)?).collect(),
            better_alone(evidence, &rules),
        )),
    }
}

/// Encoded columns with the held-out confusion of a rule on each alone, the best first.
fn rules(evidence: &Evidence<'_>, sample: &Sample) -> Vec<(usize, Confusion)> {
    let (features, shapes) = (&evidence.fitted.dataset.features, evidence.shapes);
    let mut columns: Vec<usize> = (0..features.columns.len()).collect();
    let own = |column: usize| features.columns[column].clone().map(|feature| &shapes[feature]);
    let mixing = |column: usize| own(column).map(|shape| shape.mixing).fold(f64::INFINITY, f64::min);
    columns.sort_by_cached_key(|&column| {
        std::cmp::Reverse(own(column).map(|shape| shape.auc).fold(0.0, f64::max).to_bits())
    });
    let mut others = columns.split_off(BEST_BY_AUC.min(columns.len()));
    others.retain(|&column| mixing(column) < 0.6);
    others.sort_by_cached_key(|&column| mixing(column).to_bits());
    columns.extend(others.into_iter().take(LEAST_MIXED));
    let rule = |column: usize| (column, column_rule(sample, features.columns[column].clone(), features));
    let mut rules: Vec<_> = columns.into_par_iter().map(rule).collect();
    rules.sort_by(|a, b| b.1.skill().total_cmp(&a.1.skill()).then(a.0.cmp(&b.0)));
    rules
}

fn leak(evidence: &Evidence<'_>, rules: &[(usize, Confusion)]) -> Result<Option<Finding>> {
    let z = -normal_quantile(0.05 / evidence.fitted.dataset.features.columns.len() as f64);
    let decides = |(column, confusion): &&(usize, Confusion)| {
        let classes = confusion.present().count().max(2) as f64;
        let rows = classes * classes
            / confusion.present().map(|class| 1.0 / confusion.actual(class) as f64).sum::<f64>()
            / evidence.rows_per_unit();
        // A column with one value for each class is the label under another name, even in a few rows.
        let own = evidence.fitted.dataset.features.columns[*column].clone();
        let values = if own.len() > 1 { own.len() + 1 } else { evidence.shapes[own.start].distinct };
        if confusion.skill() == 1.0 && values as f64 <= classes && rows >= 8.0 + z * z {
            return true;
        }
        let [surely, _] = wilson_interval(confusion.balanced_accuracy(), rows, z);
        let sure_skill = (surely * classes - 1.0) / (classes - 1.0);
        LEAK_SKILLS.iter().any(|&(skill, sure)| confusion.skill() >= skill && sure_skill >= sure)
    };
    let suspects: Vec<_> = rules.iter().filter(decides).collect();
    let Some((first, confusion)) = suspects.first() else { return Ok(None) };
    let names: Vec<String> = suspects.iter().map(|rule| evidence.name(rule.0).into()).collect();
    let (score, label) = (percent(confusion.balanced_accuracy()), &evidence.diagnosis.data.label);
    let how = if confusion.skill() < 1.0 { "nearly " } else { "" };
    let claim = match &names[..] {
        [name] => format!(
            "{name} alone {how}decides {label} ({score} balanced accuracy{})",
            through_gaps(evidence, *first)
        ),
        _ => format!("{} each {how}decide {label} alone (up to {score} balanced accuracy)", list(&names, 3)),
    };
    let (them, are) = if names.len() == 1 { ("it", "it is") } else { ("them", "they are") };
    let remedy = Remedy::Drop(names.clone());
    let without = evidence.trial(&remedy)?.map_or(String::new(), |trial| format!(": {}", trial.figures()));
    let advice = format!(
        "Check that {are} known before {label} is. If not, drop {them} ({}){without}.",
        option("-x", &names[..names.len().min(12)])
    );
    let finding = Finding::warning(Code::Leak, format!("{claim}."), advice).about(&names).mended_by(remedy);
    Ok(Some(finding.in_verdict(format!("leak? {}", names[0]), format!("But {claim}, which may be a leak."))))
}

/// Among several classes, an amount that one class always has and the others never do, such as a refund.
fn class_marker(evidence: &Evidence<'_>) -> Option<Finding> {
    let (features, assignment) = (&evidence.fitted.dataset.features, &evidence.sample.assignment);
    let rows = assignment.class_counts(FoldSet::first(assignment.counts.len()));
    let marked = |(column, own): (usize, &std::ops::Range<usize>)| {
        let shape = &evidence.shapes[own.start];
        // The median is the usual value, be it 0 or a filled gap, since one class of several is the exception.
        let (values, mut unusual) = (evidence.sample.x.col_as_slice(own.start), vec![0; assignment.classes]);
        if assignment.classes == 2 || shape.distinct < 10 || shape.collision < 0.25 {
            return None;
        }
        let differs = |value: f64| (value - shape.median).abs() > 1e-12 * shape.median.abs();
        assignment.used().for_each(|(row, class, _)| unusual[class] += usize::from(differs(values[row])));
        let class = (0..assignment.classes)
            .find(|&class| rows[class] >= 15 && 50 * unusual[class] >= 49 * rows[class])?;
        (50 * (unusual.iter().sum::<usize>() - unusual[class]) <= rows[class]).then_some((column, class))
    };
    let (column, class) = features.columns.iter().enumerate().find_map(marked)?;
    let (name, data) = (evidence.name(column), &evidence.diagnosis.data);
    let claim = format!(
        "{name} takes values of its own in class {} only, and so gives that class away",
        data.classes[class].name
    );
    let advice = format!(
        "Check that it is known before {} is. If not, drop it ({}).",
        data.label,
        option("-x", &[name.into()])
    );
    let finding = Finding::warning(Code::Leak, format!("{claim}."), advice)
        .about([name])
        .mended_by(Remedy::Drop(vec![name.into()]));
    Some(finding.in_verdict(format!("leak? {name}"), format!("But {claim}, which may be a leak.")))
}

fn through_gaps(evidence: &Evidence<'_>, column: usize) -> &'static str {
    let features = &evidence.fitted.dataset.features;
    let own = features.columns[column].clone();
    let by_companion =
        own.len() == 2 && !features.is_indicator(own.start) && evidence.shapes[own.start + 1].auc > 0.95;
    if by_companion { ", by where its gaps are" } else { "" }
}

fn better_alone(evidence: &Evidence<'_>, rules: &[(usize, Confusion)]) -> Option<Caveat> {
    let ((column, alone), whole) = (rules.first()?, &evidence.diagnosis.held_out.as_ref()?.confusion);
    let columns = evidence.fitted.dataset.features.columns.len() as f64;
    let chance = 1.0 / whole.present().count() as f64;
    // Another metric or other priors give up balanced accuracy on purpose, so take the fit at its best.
    let by_rule = evidence.fitted.scores.rules.iter().map(|rule| rule.confusion.balanced_accuracy());
    let gain = alone.balanced_accuracy() - by_rule.fold(whole.balanced_accuracy().max(chance), f64::max);
    // The best of m columns is about √(2 ln m) errors too good.
    let noise = (2.0 * columns.ln()).sqrt().max(2.0) * evidence.error(alone).hypot(evidence.error(whole));
    let (name, score) = (evidence.name(*column), percent(alone.balanced_accuracy()));
    (gain >= noise.max(0.03)).then(|| Caveat {
        brief: format!("{name} alone: {score}"),
        sentence: format!(
            "A simple rule on {name} alone beats the whole fit, with {score} balanced accuracy."
        ),
    })
}

fn dominant(evidence: &Evidence<'_>) -> Result<Option<Finding>> {
    let diagnosis = evidence.diagnosis;
    let heaviest = diagnosis.column_importance.iter().filter(|column| column.drop_loss >= Some(0.4));
    let heaviest = heaviest.max_by(|a, b| a.drop_loss.unwrap_or(0.0).total_cmp(&b.drop_loss.unwrap_or(0.0)));
    let Some(column) = heaviest.filter(|_| {
        diagnosis.column_importance.len() >= 3 && diagnosis.verdict.separability >= Separability::Weak
    }) else {
        return Ok(None);
    };
    let remedy = Remedy::Drop(vec![column.name.clone()]);
    let Some(trial) =
        evidence.trial(&remedy)?.filter(|trial| trial.after.auc - 0.5 < 0.7 * (trial.before.auc - 0.5))
    else {
        return Ok(None);
    };
    let message = format!("Much of the skill rests on {}. Without it: {}.", column.name, trial.figures());
    let advice = "Check that it will be known, and measured the same way, when a prediction is needed.";
    Ok(Some(Finding::note(Code::Dominant, message, advice).about([&column.name]).mended_by(remedy)))
}
