//! What the scores are worth: what their ranking buys, what they save, and whether their probabilities hold.

use super::{Chart, Element, Listing, NOTHING_HELD_OUT, Stroke, Topic, Trace};
use crate::diagnosis::{Diagnosis, Stage, Tenth};
use crate::message::message;
use crate::setting::Setting;
use crate::text::{count, number, percent};

/// The table of lift stops after this many tenths of the rows.
const LISTED_TENTHS: [usize; 4] = [1, 2, 3, 5];

/// The top tenth can hold little of a class that has more of the rows than this, however good the ranking.
const MINORITY: f64 = 0.35;

pub const WORTH: Topic = Topic {
    title: "Worth",
    heading: "What is it worth?",
    explanation: "Calibration shows whether rows given a probability of 30% turn out so three times in ten. With two \
        classes, lift shows how many of the positives you reach by working down from the highest score, which can pay \
        even where the classes overlap.",
    stage: Some(Stage::Classes),
    when_empty: NOTHING_HELD_OUT,
    build: |diagnosis, _| worth(diagnosis),
};

/// Some tenths together.
#[derive(Clone, Copy)]
struct Reached {
    rows: f64,
    positives: f64,
}

impl Reached {
    fn by(tenths: &[Tenth]) -> Self {
        let sum = |part: fn(&Tenth) -> usize| tenths.iter().map(part).sum::<usize>() as f64;
        Self { rows: sum(|tenth| tenth.rows), positives: sum(|tenth| tenth.positives) }
    }

    fn rate(self) -> f64 {
        self.positives / self.rows
    }
}

fn worth(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let charts: Vec<_> = [lift(diagnosis), calibration(diagnosis)].into_iter().flatten().collect();
    let mut elements = Vec::from_iter(top_tenth(diagnosis).map(Element::strong));
    elements.extend(costs(diagnosis).map(Element::plain));
    elements.extend(calibration_error(diagnosis).map(Element::plain));
    elements.extend((!charts.is_empty()).then_some(Element::Charts(charts)));
    if !diagnosis.lift.is_empty() {
        elements.push(lift_table(diagnosis));
        if diagnosis.costs.is_none() {
            let how = message![
                "To price a miss at five false alarms, use ",
                Setting::Metric.set_to("cost:5:1"),
                "."
            ];
            elements.push(Element::aside(how));
        }
    }
    elements
}

/// The saving if costs were given, and else what the ranking buys.
pub(super) fn in_brief(diagnosis: &Diagnosis) -> Option<String> {
    let is_minority = Reached::by(&diagnosis.lift).rate() < MINORITY;
    let is_full = diagnosis.lift.first().is_some_and(|top| top.positives == top.rows);
    costs(diagnosis).or_else(|| top_tenth(diagnosis).filter(|_| is_minority && !is_full))
}

fn top_tenth(diagnosis: &Diagnosis) -> Option<String> {
    let (top, all) = (Reached::by(diagnosis.lift.get(..1)?), Reached::by(&diagnosis.lift));
    let (held, positive) = (percent(top.positives / all.positives), &diagnosis.data.classes[1].name);
    let lift = top.rate() / all.rate();
    lift.is_finite().then(|| {
        format!("The top tenth by score holds {held} of all '{positive}' rows, a lift of {lift:.1}.")
    })
}

fn costs(diagnosis: &Diagnosis) -> Option<String> {
    let costs = diagnosis.costs?;
    let [model, all, none] = [costs.model, costs.flag_all, costs.flag_none].map(number);
    Some(format!(
        "A row costs {model} on average, against {all} by flagging all and {none} by flagging none."
    ))
}

fn calibration_error(diagnosis: &Diagnosis) -> Option<String> {
    let bins = &diagnosis.calibration;
    let rows = bins.iter().map(|bin| bin.rows).reduce(|a, b| a + b)? as f64;
    let off =
        bins.iter().map(|bin| bin.rows as f64 * (bin.predicted - bin.observed).abs()).sum::<f64>() / rows;
    Some(format!("Its probabilities are off by {:.1} percentage points on average.", 100.0 * off))
}

fn lift_table(diagnosis: &Diagnosis) -> Element<'_> {
    let (tenths, positive) = (&diagnosis.lift, &diagnosis.data.classes[1].name);
    let (all, top) =
        (Reached::by(tenths), move |taken: usize| Reached::by(&tenths[..taken.min(tenths.len())]));
    Listing::of(LISTED_TENTHS)
        .words("by score", |taken| format!("top {}%", 10 * taken))
        .figures("rows", move |taken| count(top(taken).rows as usize))
        .figures(&format!("'{positive}' among them"), move |taken| percent(top(taken).rate()))
        .figures(&format!("of all '{positive}'"), move |taken| percent(top(taken).positives / all.positives))
        .done()
}

/// Both axes are in percent.
fn against_diagonal(
    title: &str,
    axes: [&str; 2],
    diagonal: &str,
    points: Vec<[f64; 2]>,
) -> Option<Chart<'static>> {
    let points: Vec<_> = points.into_iter().map(|point| point.map(|share| 100.0 * share)).collect();
    let highest = points.iter().flatten().copied().reduce(f64::max)?;
    let diagonal = Trace::new(diagonal, Stroke::Reference, [[0.0; 2], [highest; 2]]);
    Some(Chart::lines(title, axes, 0.0, vec![diagonal, Trace::new("", Stroke::Series(0), points)]))
}

fn lift(diagnosis: &Diagnosis) -> Option<Chart<'static>> {
    let (tenths, all) =
        (Some(&diagnosis.lift).filter(|tenths| !tenths.is_empty())?, Reached::by(&diagnosis.lift));
    let reached = (0..=tenths.len()).map(|taken| Reached::by(&tenths[..taken]));
    let points = reached.map(|top| [top.rows / all.rows, top.positives / all.positives]).collect();
    against_diagonal("Lift", ["% of rows", "% found"], "chance", points)
}

fn calibration(diagnosis: &Diagnosis) -> Option<Chart<'static>> {
    let points = diagnosis.calibration.iter().map(|bin| [bin.predicted, bin.observed]).collect();
    against_diagonal("Calibration", ["% predicted", "% true"], "exact", points)
}
