//! What the fit's own figures show: overfitting, a missed class, imbalance, unequal spreads.

use super::super::result::Separability;
use super::super::verdict::area;
use super::{Code, Evidence, Finding};
use crate::linear::{dot, unit};
use crate::metrics::Distribution;
use crate::spec::{Metric, Priors, Remedy, Select, ThresholdRule};
use crate::text::{count, list, number, percent, significant};

pub(super) fn check(evidence: &Evidence<'_>) -> Vec<Finding> {
    let checks = [reversed, class_missed, overfit, imbalance, unequal_spread, mean_difference, discrete];
    checks.iter().filter_map(|check| check(evidence)).collect()
}

fn reversed(evidence: &Evidence<'_>) -> Option<Finding> {
    let (held_out, plan) = (evidence.diagnosis.held_out.as_ref()?, evidence.fitted.assignment().plan);
    let claim = format!("The held-out rows rank well below chance (AUC {})", area(held_out.auc));
    let advice =
        "Check whether their labels are swapped or coded otherwise, or whether the relation has changed.";
    let finding = Finding::warning(Code::Reversed, format!("{claim}."), advice);
    ((plan.test_set || plan.forward_only) && held_out.auc_interval[1] < 0.5 && held_out.auc < 0.4).then(
        || finding.in_verdict("labels swapped?".into(), format!("{claim}, so their labels may be swapped.")),
    )
}

fn class_missed(evidence: &Evidence<'_>) -> Option<Finding> {
    let diagnosis = evidence.diagnosis;
    let (confusion, classes) = (&diagnosis.held_out.as_ref()?.confusion, &diagnosis.data.classes);
    let limit = (0.5 / classes.len() as f64).min(0.15);
    let missed: Vec<usize> = confusion
        .present()
        .filter(|&class| confusion.actual(class) >= 5 && confusion.recall(class) <= limit)
        .collect();
    if missed.is_empty() || diagnosis.verdict.separability < Separability::Weak {
        return None;
    }
    let found = |&class: &usize| {
        format!(
            "{} ({} of {} found)",
            classes[class].name,
            count(confusion.0[class][class]),
            count(confusion.actual(class))
        )
    };
    let message = format!("Almost never found: class {}.", list(missed.iter().map(found), 4));
    let searched =
        diagnosis.spec.metric == Metric::Balanced && diagnosis.spec.threshold == ThresholdRule::Search;
    Some(match classes.len() {
        2 if !searched => {
            let advice =
                "Another threshold would find more of it: try --threshold search with --metric balanced.";
            Finding::warning(Code::ClassMissed, message, advice).mended_by(Remedy::Metric(Metric::Balanced))
        }
        2 => Finding::warning(
            Code::ClassMissed,
            message,
            "Set the recall that you need, as in --metric recall:0.8.",
        ),
        _ if diagnosis.spec.priors == Priors::Data => Finding::warning(
            Code::ClassMissed,
            message,
            "Priors from the data favour large classes: try --priors equal.",
        ),
        _ => Finding::warning(
            Code::ClassMissed,
            message,
            "See whether it separates by itself with --positive, or merge it with the class it is taken for.",
        ),
    })
}

fn overfit(evidence: &Evidence<'_>) -> Option<Finding> {
    let (diagnosis, whole) = (evidence.diagnosis, &evidence.fitted.fits.final_fit);
    let (held_out, training) =
        (diagnosis.held_out.as_ref()?, diagnosis.fit.training_confusion.balanced_accuracy());
    if training - held_out.balanced_accuracy < (2.0 * evidence.error(&held_out.confusion)).max(0.08) {
        return None;
    }
    let message = format!(
        "Balanced accuracy is {} on the training rows but {} held out.",
        percent(training),
        percent(held_out.balanced_accuracy)
    );
    let (plan, has_rows) =
        (evidence.fitted.assignment().plan, whole.training.rows() > 20 * whole.training.features.len());
    let apart = plan.test_set || plan.forward_only || evidence.fitted.dataset.cohort.groups.is_some();
    Some(if apart && has_rows {
        Finding::warning(
            Code::Overfit,
            message,
            "Believe the held-out figure. The held-out rows differ from the training rows; more varied training rows would help.",
        )
    } else {
        let remedy = if diagnosis.spec.lambda.is_empty() {
            diagnosis.spec.select.is_none().then_some(Remedy::Select(Select::Auto))
        } else {
            Some(Remedy::Lambda(Vec::new()))
        };
        Finding::warning(Code::Overfit, message, "Believe the held-out figure. More rows, fewer columns (--select auto) or a larger λ would narrow the gap.").mended_by(remedy)
    })
}

fn imbalance(evidence: &Evidence<'_>) -> Option<Finding> {
    let (diagnosis, classes) = (evidence.diagnosis, &evidence.diagnosis.data.classes);
    let (rare, common) =
        (classes.iter().min_by_key(|class| class.count)?, classes.iter().max_by_key(|class| class.count)?);
    let message = format!(
        "Class {} has {} rows against {} of class {}; always answering {3} would be {} accurate.",
        rare.name,
        count(rare.count),
        count(common.count),
        common.name,
        percent(common.count as f64 / diagnosis.data.rows_used as f64)
    );
    let (advice, remedy) = match diagnosis.spec.metric {
        _ if classes.len() > 2 => {
            ("Judge by balanced accuracy and each class's recall and precision, not by accuracy.", None)
        }
        Metric::Accuracy => (
            "Accuracy rewards ignoring the rare class: choose the threshold by Youden's J, F1 or costs.",
            Some(Metric::Youden),
        ),
        Metric::Balanced | Metric::Youden if classes[1].count < classes[0].count => (
            "Do not judge by accuracy. If false alarms matter, choose the threshold by --metric f1 or cost:FN:FP.",
            Some(Metric::F1),
        ),
        _ => ("Judge by the rare class's recall and precision, not by accuracy.", None),
    };
    let finding =
        Finding::note(Code::Imbalance, message, advice).warn_if(diagnosis.spec.metric == Metric::Accuracy);
    (5 * rare.count < common.count).then(|| finding.mended_by(remedy.map(Remedy::Metric)))
}

/// Judged by quartiles along the first discriminant, where it bears on the decision, and by the typical column.
fn unequal_spread(evidence: &Evidence<'_>) -> Option<Finding> {
    let (diagnosis, fitted, sample) = (evidence.diagnosis, evidence.fitted, evidence.sample);
    let counts = sample.assignment.class_counts(sample.assignment.training());
    let judged: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] >= 30).collect();
    let log_spreads = |values: &[f64]| {
        let mut by_class = vec![Vec::new(); counts.len()];
        sample
            .assignment
            .used()
            .step_by(sample.rows.len() / 4000 + 1)
            .for_each(|(row, class, _)| by_class[class].push(values[row]));
        judged
            .iter()
            .map(|&class| Distribution::of(std::mem::take(&mut by_class[class])).robust_deviation().ln())
            .collect::<Vec<f64>>()
    };
    let by_weight = diagnosis.importance.iter().map(|entry| fitted.path().features[entry.position]);
    let numbers = by_weight.filter(|&feature| evidence.shapes[feature].collision < 0.1).take(12);
    let by_column: Vec<_> = numbers
        .map(|feature| log_spreads(sample.x.col_as_slice(feature)))
        .filter(|own| own.iter().all(|spread| spread.is_finite()))
        .collect();
    let typical = (0..judged.len())
        .map(|at| by_column.iter().map(|own| own[at]).sum::<f64>() / by_column.len() as f64)
        .collect();
    let along = match &diagnosis.thresholds {
        Some(scores) if !by_column.is_empty() => {
            judged.iter().map(|&class| scores.ranking.classes[class].robust_deviation().ln()).collect()
        }
        _ => Vec::new(),
    };

    let widest_gap = |(spreads, place): (Vec<f64>, &'static str)| {
        let finite = (0..spreads.len()).filter(|&at| spreads[at].is_finite());
        let order = |a: &usize, b: &usize| spreads[*a].total_cmp(&spreads[*b]);
        let (tight, wide) = (finite.clone().min_by(order)?, finite.max_by(order)?);
        // The log of a spread from quartiles has a variance of about 1.36/n.
        let noise = 2.0 * (1.36 / counts[judged[tight]] as f64 + 1.36 / counts[judged[wide]] as f64).sqrt();
        let gap = spreads[wide] - spreads[tight];
        (gap - noise > 1.7f64.ln() && gap > 2f64.ln()).then_some((
            gap.exp(),
            judged[tight],
            judged[wide],
            place,
        ))
    };
    let gaps = [(along, "along w"), (typical, "in the main columns")].into_iter().filter_map(widest_gap);
    let (ratio, tight, wide, place) = gaps
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|_| diagnosis.verdict.separability != Separability::Clean)?;
    let [tight, wide] = [tight, wide].map(|class| &diagnosis.data.classes[class].name);
    let message = format!(
        "Class {wide} is {} times as spread out as class {tight} {place}, but Fisher assumes one spread.",
        significant(ratio, 2)
    );
    let bayes = counts.len() == 2 && diagnosis.spec.threshold != ThresholdRule::Bayes;
    let advice = format!(
        "QDA allows for this, and a log may even it out{}.",
        if bayes { "; --threshold bayes gives each class its own spread" } else { "" }
    );
    let grave = ratio >= 3.0 && diagnosis.verdict.separability < Separability::Good;
    Some(
        Finding::note(Code::UnequalSpread, message, advice)
            .warn_if(grave)
            .mended_by(bayes.then_some(Remedy::Threshold(ThresholdRule::Bayes))),
    )
}

fn mean_difference(evidence: &Evidence<'_>) -> Option<Finding> {
    let (diagnosis, training) = (evidence.diagnosis, &evidence.fitted.fits.final_fit.training);
    let difference =
        unit(crate::linear::apply(training.centroids.as_ref(), &evidence.fitted.discriminants.contrasts[0]));
    let large =
        diagnosis.fit.lambda >= *diagnosis.conditioning.spectrum.first()? && training.features.len() > 1;
    let message =
        format!("At λ = {}, w is all but the difference of the class means.", number(diagnosis.fit.lambda));
    let advice = "Correlations between the columns did not help here: either they are weak, or there are too few rows to estimate them.";
    (large
        && diagnosis.verdict.separability >= Separability::Weak
        && dot(&difference, &diagnosis.fit.directions[0]).abs() > 0.99)
        .then(|| Finding::note(Code::MeanDifference, message, advice))
}

fn discrete(evidence: &Evidence<'_>) -> Option<Finding> {
    let (fitted, kept) = (evidence.fitted, &evidence.fitted.path().features);
    let is_discrete = |&&feature: &&usize| {
        let (features, shape) = (&fitted.dataset.features, &evidence.shapes[feature]);
        let whole =
            fitted.table().columns[fitted.dataset.columns()[features.column_of(feature)]].profile.whole;
        features.is_indicator(feature) || (whole && shape.collision > 0.15)
    };
    let discrete = kept.iter().filter(is_discrete).count();
    let message = format!(
        "{} of the {} features are 0/1 or small counts, which are far from Gaussian.",
        count(discrete),
        count(kept.len())
    );
    let advice = "Take Fisher as a first look: logistic regression or trees often suit such columns better.";
    (kept.len() > 2 && 3 * discrete > 2 * kept.len()).then(|| Finding::note(Code::Discrete, message, advice))
}
