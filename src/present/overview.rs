//! The held-out figures beside what chance would give, and the rule.

use super::words::figure;
use super::{Element, Emphasis, Fact, Listing, Topic};
use crate::diagnosis::Diagnosis;
use crate::text::{counted, number, percent, significant};

/// With many classes, the rule shows this many discriminants.
const DIRECTIONS: usize = 4;
const MAIN_TERMS: usize = 15;

pub const FIGURES: Topic = Topic {
    title: "Figures",
    heading: "The held-out figures",
    explanation: "AUC is the chance that a row of one class outscores a row of the other, and balanced accuracy is \
        the mean share found of each class. J(w) is the spread between the classes over that within them, and \
        Wilks' Λ the share of the spread that the classes leave unexplained.",
    stage: None,
    when_empty: "",
    build: |diagnosis, _| vec![Element::Facts(facts(diagnosis))],
};

pub const RULE: Topic = Topic {
    title: "Rule",
    heading: "The rule, in the columns' own units",
    explanation: "These are the weights in the columns' own units, the main ones first; the JSON report has them \
        all, and a saved model applies them with the learned scores of words and codes. Their sizes depend on those \
        units, so they do not say which columns matter.",
    stage: None,
    when_empty: "",
    build: |diagnosis, _| rule(diagnosis),
};

fn facts(diagnosis: &Diagnosis) -> Vec<Fact> {
    let (fit, classes, mut facts) = (&diagnosis.fit, &diagnosis.data.classes, Vec::new());
    if let Some(held_out) = &diagnosis.held_out {
        let (confusion, [low, high]) = (&held_out.confusion, held_out.auc_interval.map(figure));
        let share = |class: usize| confusion.actual(class) as f64 / confusion.rows() as f64;
        let over = if classes.len() > 2 { ", as the mean over pairs of classes" } else { "" };
        let (balanced, accuracy) = (percent(held_out.balanced_accuracy), percent(held_out.accuracy));
        let trained = percent(fit.training_confusion.balanced_accuracy());
        let chance = percent(1.0 / confusion.present().count().max(2) as f64);
        let largest = percent(confusion.present().map(share).fold(0.0, f64::max));
        facts = vec![
            Fact::new("held out by", &diagnosis.data.validation),
            Fact::new("AUC", format!("{}{over}; 95% interval {low} to {high}", figure(held_out.auc))),
            Fact::new(
                "balanced accuracy",
                format!("{balanced}; {trained} on the training rows, {chance} by chance"),
            ),
            Fact::new("accuracy", format!("{accuracy}; {largest} by always naming the largest class")),
        ];
        if let Some(precision) = held_out.average_precision.map(figure) {
            let (positive, chance) = (&classes[1].name, figure(share(1)));
            facts.push(Fact::new(
                "average precision",
                format!("{precision} for '{positive}'; {chance} by chance"),
            ));
        }
    }
    if let Some(repeats) = diagnosis.repeats {
        let ([low, high], [least, most]) = (repeats.auc.map(figure), repeats.balanced_accuracy.map(percent));
        let spread = format!("AUC {low} to {high}; balanced accuracy {least} to {most}");
        facts.push(Fact::new(format!("over {} splits", repeats.splits), spread));
    }
    if let Some(test) = diagnosis.permutation {
        let (p, shuffles) = (number(test.p_value), counted(test.permutations, "shuffle"));
        let (auc, chance) = (figure(test.auc), figure(test.chance_auc));
        let outcome = format!("p = {p}: an AUC of {auc}, where 95% of {shuffles} stay under {chance}");
        facts.push(Fact::new("permutation test", outcome));
    }
    let (criterion, wilks) =
        (number(fit.eigenvalues.first().copied().unwrap_or(0.0)), number(fit.wilks_lambda));
    facts.push(Fact::new("Fisher's J(w)", format!("{criterion} on the training rows; Wilks' Λ {wilks}")));
    facts
}

fn rule(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let (fit, data) = (&diagnosis.fit, &diagnosis.data);
    let mut features: Vec<_> = diagnosis.importance.iter().collect();
    features.sort_by(|a, b| b.share.total_cmp(&a.share));
    let main_share = percent(features.iter().take(MAIN_TERMS).map(|feature| feature.share).sum());
    let main = (features.len() > MAIN_TERMS).then(|| {
        Element::plain(format!(
            "The first {MAIN_TERMS} of {} carry {main_share} of the separation.",
            counted(features.len(), "term")
        ))
    });
    let mut terms = Listing::of(features).reported(MAIN_TERMS).with_cursor();
    let how;
    if let Some(rule) = &fit.rule {
        let (positive, start) = (&data.classes[1].name, significant(rule.intercept, 6));
        how = format!(
            "Start from {start} and add each weight times its term. Above 0, call the row '{positive}'."
        );
        terms = terms
            .words("term", |feature| &*rule.terms[feature.position])
            .figures("weight", |feature| significant(rule.weights[feature.position], 6));
    } else {
        how = "Project a row on these directions, and call it by the nearest class centre.".into();
        terms = terms.words("term", |feature| &*feature.feature);
        for (number, direction) in (1..=DIRECTIONS).zip(&fit.raw_directions) {
            terms =
                terms.figures(&format!("LD{number}"), |feature| significant(direction[feature.position], 5));
        }
    }
    let terms = terms.figures("share", |feature| Emphasis::Faint.on(percent(feature.share))).done();
    [Element::plain(how)].into_iter().chain(main).chain([terms]).collect()
}
