//! A mark that a good part of one class bears, and the others (nearly) never do: being filled in, a value, or a
//! range beyond a break. The smooth tail of a good measurement is no mark.

use super::suspect::{Suspect, errors_beyond_doubt};
use crate::Result;
use crate::dataset::{NO_VALUE, ZERO};
use crate::diagnosis::findings::coded::{CodedColumn, CodedRow};
use crate::diagnosis::findings::evidence::Evidence;
use crate::linear::argmax;
use crate::matrix::{Class, FeatureKind};
use crate::metrics::{Distribution, wilson_interval};
use crate::table::{Kind, texts_at};
use crate::text::{percent, significant};

/// The share of a class that must bear the mark. Records kept after an outcome show in what is filled in, so a
/// small share of that is enough. Many a sound symptom is seen in one class only, so a value needs more.
const FILLED_IN_SHARE: f64 = 0.15;
const VALUE_SHARE: f64 = 0.3;
/// A 0 or a missing value often means only that nothing was detected, so it needs more still. So does any mark of
/// a class with most of the rows, since it is common for a trait to rule out a rare outcome.
const PLAIN_SHARE: f64 = 0.5;
const MOST_ROWS: f64 = 0.6;
/// Among several classes it is common for one to have a trait of its own, so only an exact match counts.
const EXACT_SHARE: f64 = 0.98;
/// The other classes bear it this much more seldom, and the second much beyond doubt.
const SHOWN_RATIO: f64 = 100.0;
const SURE_RATIO: f64 = 5.0;
/// This share of the marked rows are of the class, however rare it is, and at least this many.
const LEAST_PRECISION: f64 = 0.95;
const LEAST_ROWS: usize = 10;
const LEAST_ROWS_OF_A_WHOLE_CLASS: usize = 5;
/// A column of this many values is an amount, in which one shared value is a state and not a step of a scale.
const AMOUNT_VALUES: usize = 20;
/// A break is this many deviations of the unmarked values wide, and this share of its distance from their median.
const BREAK_DEVIATIONS: f64 = 2.0;
const BREAK_SHARE: f64 = 0.5;

struct Mark {
    class: usize,
    /// The share of that class which bears it.
    share: f64,
    /// How many rows of the other classes do.
    others: usize,
}

pub(super) fn suspects(evidence: &Evidence<'_>) -> Result<Vec<Suspect>> {
    let mut found = Vec::new();
    for coded in &evidence.coded {
        if let Some(column) = coded.encoded {
            found.extend(by_value(evidence, column, coded)?.map(|(mark, how)| (column, mark, how)));
        }
    }
    for column in 0..evidence.features.columns.len() {
        if found.iter().all(|&(known, ..)| known != column) {
            found.extend(beyond_a_break(evidence, column).map(|(mark, how)| (column, mark, how)));
        }
    }
    found.sort_by(|(_, a, _), (_, b, _)| b.share.total_cmp(&a.share));
    let suspect = |(column, Mark { class, share, others }, how): (usize, Mark, String)| {
        let (name, marked) = (evidence.name(column), &evidence.diagnosis.data.classes[class].name);
        let never = if others == 0 { "never" } else { "almost never" };
        Suspect {
            columns: vec![column],
            claim: format!("{name} {how} in {} of class {marked} and {never} elsewhere", percent(share)),
            marked_class: Some(class),
        }
    };
    Ok(found.into_iter().map(suspect).collect())
}

/// The mark that rows of these classes make, if they are at least `least_share` of one class.
fn mark(
    evidence: &Evidence<'_>,
    column: usize,
    marked: impl Iterator<Item = Class>,
    least_share: f64,
) -> Option<Mark> {
    let (rows, weights) = (&evidence.class_rows, &evidence.sample.class_weights);
    let mut counts = vec![0; rows.len()];
    marked.for_each(|class| counts[usize::from(class)] += 1);
    let class = argmax(counts.iter().zip(rows).map(|(&own, &all)| own as f64 / all.max(1) as f64));
    let share = counts[class] as f64 / rows[class] as f64;
    let (others, other_rows) =
        (counts.iter().sum::<usize>() - counts[class], (rows.iter().sum::<usize>() - rows[class]) as f64);
    let (rate, per_unit) = (others as f64 / other_rows, evidence.rows_per_unit());
    let [_, highest_rate] =
        wilson_interval(rate, other_rows / per_unit, errors_beyond_doubt(evidence, column));
    let in_table = |class: usize| counts[class] as f64 * weights[class];
    let classes = &evidence.diagnosis.data.classes;
    let is_majority = classes[class].count as f64 > MOST_ROWS * evidence.diagnosis.data.rows_used as f64;
    let is_mark = share >= least_share
        && (share >= PLAIN_SHARE || !is_majority)
        && counts[class] as f64
            >= if share < 1.0 { LEAST_ROWS } else { LEAST_ROWS_OF_A_WHOLE_CLASS } as f64 * per_unit
        && SHOWN_RATIO * rate <= share
        && SURE_RATIO * highest_rate <= share
        && in_table(class) >= LEAST_PRECISION * (0..rows.len()).map(in_table).sum::<f64>();
    is_mark.then_some(Mark { class, share, others })
}

/// The mark, with words for it such as `is filled in`.
fn by_value(evidence: &Evidence<'_>, column: usize, coded: &CodedColumn) -> Result<Option<(Mark, String)>> {
    let having = |rows: &[CodedRow], least_share| {
        mark(evidence, column, rows.iter().map(|row| row.class), least_share)
    };
    let lacking = |value: u64, least_share| {
        mark(
            evidence,
            column,
            coded.rows().iter().filter(|row| row.value != value).map(|row| row.class),
            least_share,
        )
    };
    let spelled = |row: &CodedRow| -> Result<String> {
        let row = [evidence.sample.rows[row.position as usize]];
        Ok(evidence.fitted.dataset.cohort.read_at(coded.column, &row, String::new(), texts_at)?.concat())
    };
    let value_share = if evidence.class_rows.len() == 2 { VALUE_SHARE } else { EXACT_SHARE };
    if let Some(mark) = lacking(NO_VALUE, FILLED_IN_SHARE) {
        return Ok(Some((mark, "is filled in".into())));
    }
    if let Some(mark) = having(coded.missing(), value_share.max(PLAIN_SHARE)) {
        return Ok(Some((mark, "is missing".into())));
    }
    let is_amount = coded.values >= AMOUNT_VALUES;
    let is_scale =
        evidence.fitted.table().columns[coded.column].kind == Kind::Number && !is_amount && coded.values > 2;
    let smallest_class = evidence.class_rows.iter().copied().min().unwrap_or(0);
    let least_rows = LEAST_ROWS_OF_A_WHOLE_CLASS.max((VALUE_SHARE * smallest_class as f64) as usize);
    for rows in coded.groups().filter(|rows| rows.len() >= least_rows && !is_scale) {
        let is_nothing = [NO_VALUE, ZERO].contains(&rows[0].value);
        if let Some(mark) = having(rows, if is_nothing { value_share.max(PLAIN_SHARE) } else { value_share })
        {
            return Ok(Some((mark, format!("is {}", spelled(&rows[0])?))));
        }
    }
    // An amount that is 0 wherever nothing happened is as good as not filled in.
    let Some([usual, ..]) = coded.groups().max_by_key(|rows| rows.len()) else { return Ok(None) };
    if coded.values <= 2 {
        return Ok(None);
    }
    let unusual = lacking(usual.value, if is_amount { FILLED_IN_SHARE } else { value_share });
    unusual.map(|mark| Ok((mark, format!("is other than {}", spelled(usual)?)))).transpose()
}

fn beyond_a_break(evidence: &Evidence<'_>, column: usize) -> Option<(Mark, String)> {
    let feature = evidence.feature_of(column, FeatureKind::Continuous)?;
    let [below, above] = evidence.shapes[feature].widest_break?;
    let (sample, centre) = (evidence.sample, evidence.features.all[feature].centre);
    let (cut, values) = (f64::midpoint(below, above), sample.x.col_as_slice(feature));
    [("above", true, below), ("below", false, above)].into_iter().find_map(|(side, is_above, edge)| {
        let marked =
            values.iter().zip(&sample.assignment.class).filter(|&(&value, _)| (value > cut) == is_above);
        let mark = mark(evidence, column, marked.map(|(_, &class)| class), VALUE_SHARE)?;
        let rest =
            Distribution::of(values.iter().copied().filter(|&value| (value > cut) != is_above).collect());
        let least_width =
            (BREAK_DEVIATIONS * rest.deviation()).max(BREAK_SHARE * (edge - rest.quantile(0.5)).abs());
        let is_break = rest.distinct().len() > 2
            && above - below >= least_width
            && evidence.fitted.dataset.facts(column).as_read;
        is_break.then(|| (mark, format!("jumps {side} {}", significant(cut + centre, 3))))
    })
}
