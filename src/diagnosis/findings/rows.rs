//! Rows, cells and lines that were set aside, filled or reinterpreted, and rows that repeat.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::{Code, Evidence, Finding};
use crate::Result;
use crate::dataset::Form;
use crate::spec::Remedy;
use crate::text::{count, counted, list, percent};

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let others = [
        merged(evidence),
        respelled(evidence),
        tiny_classes(evidence),
        unlabelled(evidence),
        gaps(evidence),
        duplicates(evidence)?,
    ];
    Ok(reading(evidence).chain(others.into_iter().flatten()).collect())
}

fn reading<'a>(evidence: &Evidence<'a>) -> impl Iterator<Item = Finding> + 'a {
    let cohort = &evidence.fitted.dataset.cohort;
    let own = cohort.table.reading.notes.iter().map(|note| (note, String::new()));
    let tested = cohort
        .test_table
        .iter()
        .flat_map(|test| test.reading.notes.iter().map(|note| (note, format!("In {}: ", test.name))));
    own.chain(tested).map(|(note, place)| {
        Finding::note(Code::Reading, place + &note.message, &note.advice)
            .warn_if(note.serious)
            .about(&note.columns)
    })
}

fn label_column<'a>(evidence: &Evidence<'a>) -> Option<&'a String> {
    let at = evidence.fitted.states.iter().position(|state| state.role == crate::dataset::Role::Label)?;
    Some(&evidence.fitted.table().columns[at].name)
}

fn merged(evidence: &Evidence<'_>) -> Option<Finding> {
    let merged = &evidence.fitted.dataset.cohort.merged;
    let of_class = |(name, others): &(String, Vec<String>)| {
        format!("{} as '{name}'", list(others.iter().map(|other| format!("'{other}'")), 3))
    };
    let message =
        format!("Labels that differ only in case were merged: {}.", list(merged.iter().map(of_class), 4));
    (!merged.is_empty()).then(|| {
        Finding::note(Code::Reading, message, "If they are different classes, rename them in the file.")
            .about(label_column(evidence))
    })
}

fn respelled(evidence: &Evidence<'_>) -> Option<Finding> {
    let respelled = &evidence.fitted.dataset.respelled;
    let cases = list(respelled.iter().map(|[from, to, column]| format!("'{from}' as '{to}' in {column}")), 4);
    let message = format!("Levels that differ only in case were merged: {cases}.");
    let finding =
        Finding::note(Code::Reading, message, "If they are different levels, rename them in the file.");
    (!respelled.is_empty()).then(|| finding.about(respelled.iter().map(|case| &case[2])))
}

fn tiny_classes(evidence: &Evidence<'_>) -> Option<Finding> {
    let set_aside = &evidence.fitted.dataset.cohort.left_out.tiny_classes;
    let sized = |name: &String, rows: usize| format!("{name} ({})", counted(rows, "row"));
    let finding = if set_aside.is_empty() {
        let kept = evidence
            .diagnosis
            .data
            .classes
            .iter()
            .filter(|class| class.count < 5)
            .map(|class| sized(&class.name, class.count));
        let kept = Some(list(kept, 5)).filter(|names| !names.is_empty())?;
        Finding::warning(
            Code::TinyClass,
            format!("Very few rows in class {kept}."),
            "Every figure rests on those rows; collect more.",
        )
    } else {
        let message = format!(
            "Set aside for having under 5 training rows: class {}.",
            list(set_aside.iter().map(|class| sized(&class.0, class.1)), 5)
        );
        let advice = "The fit can never predict them. Collect more, merge them in the file, or pit one class against all the rest with --positive.";
        Finding::note(Code::TinyClass, message, advice).warn_if(
            20 * set_aside.iter().map(|class| class.1).sum::<usize>() > evidence.diagnosis.data.rows_used,
        )
    };
    Some(finding.about(label_column(evidence)))
}

fn unlabelled(evidence: &Evidence<'_>) -> Option<Finding> {
    let (left_out, data) = (&evidence.fitted.dataset.cohort.left_out, &evidence.diagnosis.data);
    let kinds = [(left_out.unlabelled, "a label"), (left_out.untimed, "a time")]
        .into_iter()
        .filter(|kind| kind.0 > 0);
    let kinds = Some(list(kinds.map(|(rows, what)| format!("{} without {what}", counted(rows, "row"))), 2))
        .filter(|text| !text.is_empty())?;
    let advice = "If they are not a random few, the figures describe only the other rows.";
    let finding =
        Finding::note(Code::Missing, format!("Set aside: {kinds}."), advice).about(label_column(evidence));
    Some(finding.warn_if(10 * (left_out.unlabelled + left_out.untimed) > data.rows_read))
}

fn gaps(evidence: &Evidence<'_>) -> Option<Finding> {
    let (dataset, rows) = (&evidence.fitted.dataset, evidence.fitted.path().summary.rows() as f64);
    let mut holed: Vec<usize> = evidence
        .fitted
        .kept_columns()
        .iter()
        .map(|column| column.0)
        .filter(|&column| dataset.gaps[column] > 0)
        .collect();
    holed.sort_by_key(|&column| std::cmp::Reverse(dataset.gaps[column]));
    let sized = |&column: &usize| {
        format!(
            "{} ({}, {})",
            evidence.name(column),
            count(dataset.gaps[column]),
            percent(dataset.gaps[column] as f64 / rows)
        )
    };
    let any =
        |test: fn(&Form) -> bool| holed.iter().any(|&column| test(&dataset.encoder.columns[column].form));
    let handling = [
        (
            any(|form| matches!(form, Form::Number { .. })),
            "A gap in a number is filled with the column's mean.",
        ),
        (
            any(|form| matches!(form, Form::Number { companion: true, .. })),
            "With 5% gaps or more it gains a 0/1 feature, column?, that marks them.",
        ),
        (any(|form| matches!(form, Form::Levels { .. })), "A gap in text is a level."),
        (true, "To leave a column out, use -x."),
    ];
    let advice: Vec<&str> = handling.iter().filter(|part| part.0).map(|part| part.1).collect();
    let finding = Finding::note(
        Code::Missing,
        format!("Gaps in {}.", list(holed.iter().map(sized), 4)),
        advice.join(" "),
    );
    (!holed.is_empty()).then(|| finding.about(holed.iter().map(|&column| evidence.name(column))))
}

/// Positions in the sample of each row that copies an earlier one, and of that one.
///
/// Rows of common values coincide by chance, and that is no fault. A copy is a repeat that its values
/// would make unlikely in this many rows, were the features independent.
fn copies(evidence: &Evidence<'_>) -> Vec<(usize, usize)> {
    let (sample, rows) = (evidence.sample, evidence.sample.rows.len());
    if evidence.shapes.iter().any(|shape| shape.distinct * 50 > rows * 49) {
        return Vec::new();
    }
    let bits = |feature: usize| sample.x.col_as_slice(feature).iter().map(|value| value.to_bits());
    let (mut hashes, hasher) = (vec![0u64; rows], foldhash::quality::FixedState::default());
    for feature in 0..sample.x.ncols() {
        hashes.iter_mut().zip(bits(feature)).for_each(|(hash, bits)| *hash = hasher.hash_one((*hash, bits)));
    }
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_unstable_by_key(|&at| (hashes[at], sample.rows[at]));
    let groups: Vec<&[usize]> =
        order.chunk_by(|&a, &b| hashes[a] == hashes[b]).filter(|group| group.len() > 1).collect();

    let mut surprise = vec![0.0; groups.len()];
    for feature in (0..sample.x.ncols()).filter(|_| !groups.is_empty()) {
        let mut counts = HashMap::<u64, usize>::default();
        bits(feature).for_each(|bits| *counts.entry(bits).or_default() += 1);
        for (surprise, group) in surprise.iter_mut().zip(&groups) {
            let others = counts[&sample.x[(group[0], feature)].to_bits()] - group.len();
            *surprise -= ((others as f64 + 0.5) / (rows - group.len() + 1) as f64).ln();
        }
    }
    // Coded columns are rarely independent, so a repeat in those alone must be far more surprising.
    let measured = evidence.shapes.iter().filter(|shape| shape.distinct > 30.min(rows / 5)).count();
    let limit = (rows as f64).ln() + if 2 * measured >= evidence.shapes.len() { 6.0 } else { 16.0 };
    let unlikely = groups.iter().zip(surprise).filter(|group| group.1 > limit);
    let mut copies: Vec<_> =
        unlikely.flat_map(|(group, _)| group[1..].iter().map(|&at| (at, group[0]))).collect();
    copies.sort_unstable_by_key(|copy| sample.rows[copy.0]);
    copies
}

fn duplicates(evidence: &Evidence<'_>) -> Result<Option<Finding>> {
    let (sample, rows, repeats) = (evidence.sample, evidence.sample.rows.len(), copies(evidence));
    if repeats.len() < (rows / 50).max(5) {
        return Ok(None);
    }
    let disagree =
        repeats.iter().filter(|&&(at, first)| sample.layout.class[at] != sample.layout.class[first]).count();
    let spare: Vec<usize> = repeats
        .iter()
        .map(|pair| sample.rows[pair.0])
        .filter(|&row| row < evidence.fitted.table().rows())
        .collect();
    let (few, remedy) = (spare.len() <= 1000, Remedy::SetAside(spare));
    let trial = if sample.is_whole { evidence.trial(&remedy)? } else { None };
    let [line, first_line] = [repeats[0].0, repeats[0].1].map(|at| evidence.fitted.place(sample.rows[at]).0);
    let message = format!(
        "{} ({}{}) repeat an earlier row's features, as line {line} does line {first_line}{}.",
        counted(repeats.len(), "row"),
        percent(repeats.len() as f64 / rows as f64),
        if sample.is_whole { "" } else { " of the sample" },
        if disagree > 0 {
            format!("; {} of them with another label", count(disagree))
        } else {
            String::new()
        }
    );
    let without =
        trial.as_ref().map_or(String::new(), |trial| format!(" Without them: {}.", trial.figures()));
    let advice = format!(
        "A copy in training can flatter its held-out twin: remove them, or keep them together with --group.{without}"
    );
    let grave = trial.is_some_and(|trial| trial.gain() <= -0.02) || 50 * disagree > rows;
    Ok(Some(
        Finding::note(Code::Duplicates, message, advice)
            .warn_if(grave)
            .mended_by((sample.is_whole && few).then_some(remedy)),
    ))
}
