//! Rows, cells and lines that were set aside, filled or reinterpreted, and rows that repeat.

use super::{Code, Evidence, Finding};
use crate::Result;
use crate::diagnosis::fitted::RowPlace;
use crate::features::{MissingAs, Respelling};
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
        Finding::note(Code::Reading, place + &note.message, note.advice.clone())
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
    let respelled = &evidence.fitted.dataset.respellings;
    let cases = list(
        respelled.iter().map(|Respelling { from, to, column }| format!("'{from}' as '{to}' in {column}")),
        4,
    );
    let message = format!("Levels that differ only in case were merged: {cases}.");
    let finding =
        Finding::note(Code::Reading, message, "If they are different levels, rename them in the file.");
    (!respelled.is_empty()).then(|| finding.about(respelled.iter().map(|case| &case.column)))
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
    let (dataset, rows) = (&evidence.fitted.dataset, evidence.fitted.path().marginals.rows() as f64);
    let mut holed: Vec<usize> = evidence
        .fitted
        .kept_columns()
        .into_iter()
        .filter(|&column| dataset.facts(column).missing > 0)
        .collect();
    holed.sort_by_key(|&column| std::cmp::Reverse(dataset.facts(column).missing));
    let sized = |&column: &usize| {
        format!(
            "{} ({}, {})",
            evidence.name(column),
            count(dataset.facts(column).missing),
            percent(dataset.facts(column).missing as f64 / rows)
        )
    };
    let any =
        |kinds: &[MissingAs]| holed.iter().any(|&column| kinds.contains(&dataset.facts(column).missing_as));
    let handling = [
        (
            any(&[MissingAs::Mean, MissingAs::MarkedMean]),
            "A gap in a number is filled with the column's mean.",
        ),
        (
            any(&[MissingAs::MarkedMean]),
            "With 5% gaps or more it gains a 0/1 feature, column?, that marks them.",
        ),
        (any(&[MissingAs::Level]), "A gap in text is a level."),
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

fn duplicates(evidence: &Evidence<'_>) -> Result<Option<Finding>> {
    let (sample, copies, fitted) = (evidence.sample, evidence.copies, evidence.fitted);
    let Some(&(copy, original)) = copies.first() else { return Ok(None) };
    let disagree = copies
        .iter()
        .filter(|&&(at, first)| sample.assignment.class[at] != sample.assignment.class[first])
        .count();
    let place = |at: usize| match fitted.place(sample.rows[at]) {
        RowPlace { line, file: Some(file), .. } => format!("line {line} of {file}"),
        RowPlace { line, .. } => format!("line {line}"),
    };
    let share = percent(copies.len() as f64 / sample.rows.len() as f64);
    let message = format!(
        "{} ({share}{}) repeat another row's features, as {} does {}{}.",
        counted(copies.len(), "row"),
        if sample.is_whole { "" } else { " of the sample" },
        place(copy),
        place(original),
        if disagree > 0 {
            format!("; {} of them with another label", count(disagree))
        } else {
            String::new()
        }
    );

    let seen =
        copies.iter().filter(|&&(at, first)| sample.is_test_row(at) && !sample.is_test_row(first)).count();
    let tested = (0..sample.rows.len()).filter(|&at| sample.is_test_row(at)).count();
    if 10 * seen > tested {
        let claim =
            format!("{} of the test rows are copies of training rows", percent(seen as f64 / tested as f64));
        let advice = format!("{claim}, and test nothing. Take them out of the test set.");
        let finding = Finding::warning(Code::Duplicates, message, advice);
        return Ok(Some(
            finding
                .in_verdict("test rows seen".into(), format!("But {claim}, so these figures are too good.")),
        ));
    }

    let spare: Vec<usize> = copies.iter().filter_map(|copy| fitted.place(sample.rows[copy.0]).row).collect();
    let (few, remedy) = (spare.len() <= 1000, Remedy::SetAside(spare));
    let trial = if sample.is_whole { evidence.trial(&remedy)? } else { None };
    let without =
        trial.as_ref().map_or(String::new(), |trial| format!(" Without them: {}.", trial.figures()));
    let advice = format!(
        "A copy in training flatters its held-out twin: remove them, or keep them together with --group. \
         Other models are judged without them.{without}"
    );
    let finding = Finding::note(Code::Duplicates, message, advice)
        .mended_by((sample.is_whole && few).then_some(remedy));
    // Many copies also make the interval look narrower than the evidence is.
    let grouped = fitted.dataset.cohort.groups.is_some();
    let flatters = !grouped
        && (trial.as_ref().is_some_and(|trial| trial.gain() <= -0.02)
            || 4 * copies.len() > sample.rows.len());
    let sentence = format!("But {share} of the rows are copies, which can flatter these figures.{without}");
    Ok(Some(match flatters {
        true => finding.warn_if(true).in_verdict(format!("{share} copies"), sentence),
        false => finding.warn_if(50 * disagree > sample.rows.len()),
    }))
}
