//! `leak`: a column gives the label away, so it may have been filled in after the outcome was known.

use super::evidence::{ABOUT_VALUES, Evidence};
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::diagnosis::alone::ColumnRule;
use crate::matrix::{FeatureKind, FoldSet};
use crate::message::message;
use crate::metrics::{normal_quantile, wilson_interval};
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{list, percent};

/// The skill that a rule on one column must show, and the skill that must be beyond doubt.
struct Bar {
    shown: f64,
    sure: f64,
}

/// Good measurements stay under these. A little less skill takes more certainty.
const BARS: [Bar; 2] = [Bar { shown: 0.95, sure: 0.75 }, Bar { shown: 0.92, sure: 0.89 }];
/// The chance, over all columns, that a skill taken as beyond doubt is luck.
const DOUBT: f64 = 0.05;
/// A copy of the label needs only this many rows, and z² more for the number of columns.
const ROWS_OF_A_COPY: f64 = 8.0;
/// With this AUC, whether a value is missing decides the label by itself.
const DECIDING_AUC: f64 = 0.95;
/// More suspects than this are not spelled out in the advice.
const MOST_SPELLED: usize = 12;
/// An amount that marks a class has many values, and one usual value at which the other classes tie.
const AMOUNT_VALUES: usize = 10;
const AMOUNT_TIES: f64 = 0.25;
/// A marked class has this many rows, and the mark errs in one row for this many of them at most.
const MARKED_ROWS: usize = 15;
const ROWS_PER_ERROR: usize = 50;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    if evidence.diagnosis.held_out.is_none() {
        return Ok(Vec::new());
    }
    Ok(Vec::from_iter(deciding_columns(evidence)?.or_else(|| class_marker(evidence))))
}

/// How to get more out of a column is beside the point if it is a leak, unless the gain is large.
pub(super) fn drop_advice_on_suspects(findings: &mut Vec<Finding>) {
    let leaks = findings.iter().filter(|finding| finding.code == Code::Leak);
    let suspects: Vec<String> = leaks.flat_map(|leak| leak.columns.clone()).collect();
    findings.retain(|finding| {
        !ABOUT_VALUES.contains(&finding.code)
            || finding.caveat.is_some()
            || finding.columns.iter().any(|name| !suspects.contains(name))
    });
}

fn decides(evidence: &Evidence<'_>, ColumnRule { column, confusion }: &ColumnRule) -> bool {
    let z = -normal_quantile(DOUBT / evidence.features.columns.len() as f64);
    let classes = confusion.present().count().max(2) as f64;
    // Balanced accuracy is as steady as plain accuracy on this many rows.
    let inverse_sizes: f64 = confusion.present().map(|class| 1.0 / confusion.actual(class) as f64).sum();
    let rows = classes * classes / inverse_sizes / evidence.rows_per_unit();
    // A column with one value for each class is the label under another name, even in a few rows.
    let own = evidence.features.columns[*column].clone();
    let values = if own.len() > 1 { own.len() + 1 } else { evidence.shapes[own.start].distinct };
    if confusion.skill() == 1.0 && values as f64 <= classes && rows >= ROWS_OF_A_COPY + z * z {
        return true;
    }
    let [surely, _] = wilson_interval(confusion.balanced_accuracy(), rows, z);
    let sure_skill = (surely * classes - 1.0) / (classes - 1.0);
    BARS.iter().any(|bar| confusion.skill() >= bar.shown && sure_skill >= bar.sure)
}

fn deciding_columns(evidence: &Evidence<'_>) -> Result<Option<Finding>> {
    let suspects: Vec<_> = evidence.rules.iter().filter(|rule| decides(evidence, rule)).collect();
    let Some(first) = suspects.first() else { return Ok(None) };
    let names: Vec<String> = suspects.iter().map(|rule| evidence.name(rule.column).into()).collect();
    let (score, label) = (percent(first.confusion.balanced_accuracy()), &evidence.diagnosis.data.label);
    let nearly = if first.confusion.skill() < 1.0 { "nearly " } else { "" };
    let claim = if let [name] = &names[..] {
        let how = if missing_values_decide(evidence, first.column) { ", by where its gaps are" } else { "" };
        format!("{name} alone {nearly}decides {label} ({score} balanced accuracy{how})")
    } else {
        format!("{} each {nearly}decide {label} alone (up to {score} balanced accuracy)", list(&names, 3))
    };
    let (them, they_are) = if names.len() == 1 { ("it", "it is") } else { ("them", "they are") };
    let remedy = Remedy::Drop(names.clone());
    let advice = message![
        format!("Check that {they_are} known before {label} is. If not, drop {them} ("),
        Setting::Exclude.set_to(names[..names.len().min(MOST_SPELLED)].join(",")),
        ")",
        evidence.refit(&remedy)?.ending()
    ];
    let finding = Finding::warning(Code::Leak, format!("{claim}."), advice).about(&names).with_remedy(remedy);
    Ok(Some(finding.in_verdict(caveat(&names[0], &claim))))
}

fn missing_values_decide(evidence: &Evidence<'_>, column: usize) -> bool {
    let mark = evidence.feature_of(column, FeatureKind::Indicator);
    evidence.feature_of(column, FeatureKind::Continuous).is_some()
        && mark.is_some_and(|feature| evidence.shapes[feature].auc > DECIDING_AUC)
}

/// Among several classes, an amount that one class always has and the others never do, such as a refund.
fn class_marker(evidence: &Evidence<'_>) -> Option<Finding> {
    let assignment = &evidence.sample.assignment;
    let rows = assignment.class_counts(FoldSet::first(assignment.counts.len()));
    let marked = |column: usize| {
        let feature = evidence.feature_of(column, FeatureKind::Continuous)?;
        let shape = &evidence.shapes[feature];
        if assignment.classes == 2 || shape.distinct < AMOUNT_VALUES || shape.tie_chance < AMOUNT_TIES {
            return None;
        }
        // The median is the usual value, be it 0 or missing, since one class of several is the exception.
        let mut unusual = vec![0; assignment.classes];
        for (value, &class) in evidence.sample.x.col_as_slice(feature).iter().zip(&assignment.class) {
            unusual[usize::from(class)] += usize::from(!shape.is_median(*value));
        }
        let is_rare = |errors: usize, class: usize| ROWS_PER_ERROR * errors <= rows[class];
        let class = (0..assignment.classes)
            .find(|&class| rows[class] >= MARKED_ROWS && is_rare(rows[class] - unusual[class], class))?;
        is_rare(unusual.iter().sum::<usize>() - unusual[class], class).then_some((column, class))
    };
    let (column, class) = (0..evidence.features.columns.len()).find_map(marked)?;
    let (name, data) = (evidence.name(column), &evidence.diagnosis.data);
    let class = &data.classes[class].name;
    let claim = format!("{name} takes values of its own in class {class} only, and so gives that class away");
    let advice = message![
        format!("Check that it is known before {} is. If not, drop it (", data.label),
        Setting::Exclude.set_to(name),
        ")."
    ];
    let finding = Finding::warning(Code::Leak, format!("{claim}."), advice).about([name]);
    Some(finding.with_remedy(Remedy::Drop(vec![name.into()])).in_verdict(caveat(name, &claim)))
}

fn caveat(name: &str, claim: &str) -> Caveat {
    Caveat { brief: format!("leak? {name}"), sentence: format!("But {claim}, which may be a leak.") }
}
