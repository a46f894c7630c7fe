//! The threshold of a two-class fit: the rules side by side, the curves, and the map over λ.

use super::cells::{self, decimal, percent, signed, words};
use crate::diagnosis::{Diagnosis, MetricGrid, Thresholds};
use crate::metrics::{CurvePoint, Ranking};
use crate::report::document::{Block, Figure, Plot, Row, Stroke, Table, Trace};
use crate::spec::{Metric, ThresholdRule};
use crate::text::number;

pub fn blocks(diagnosis: &Diagnosis) -> Vec<Block<'_>> {
    let (Some(thresholds), Some(threshold), Some(_), [_, positive]) =
        (&diagnosis.thresholds, diagnosis.fit.threshold, &diagnosis.held_out, &diagnosis.data.classes[..])
    else {
        return Vec::new();
    };
    let spec = &diagnosis.spec;
    let how = match spec.threshold {
        ThresholdRule::Search => format!("the cut with the best out-of-fold {}", spec.metric.title()),
        ThresholdRule::Fixed(_) => "as asked".into(),
        rule => format!("by the {rule} rule"),
    };
    let mut blocks = vec![Block::Paragraph(format!(
        "The class means score -1 and +1. A row is called {} above {}, {how}.",
        positive.name,
        number(threshold)
    ))];
    blocks.extend((!thresholds.rules.is_empty()).then(|| Block::Table(rules(diagnosis, thresholds))));
    blocks.push(Block::Figures(curves(&thresholds.ranking, threshold)));
    blocks.extend(thresholds.heat_map.iter().flat_map(|map| heat_map(diagnosis, map)));
    blocks
}

fn rules(diagnosis: &Diagnosis, thresholds: &Thresholds) -> Table {
    let metric = diagnosis.spec.metric;
    let rows = thresholds.rules.iter().map(|outcome| {
        let confusion = &outcome.confusion;
        Row::stressed_if(
            outcome.rule == diagnosis.spec.threshold,
            vec![
                words(outcome.rule.to_string()),
                signed(outcome.threshold, 3),
                cells::fine_percent(confusion.balanced_accuracy()),
                decimal((metric != Metric::Balanced).then(|| confusion.metric(metric))),
                percent(confusion.recall(1)),
                percent(confusion.precision(1)),
                cells::count(confusion.0[1][0]),
                cells::count(confusion.0[0][1]),
            ],
        )
    });
    let header = [
        "rule",
        "threshold",
        "balanced accuracy",
        &metric.title(),
        "recall",
        "precision",
        "misses",
        "false alarms",
    ];
    Table::new(header, rows).without_empty_columns()
}

fn curves(ranking: &Ranking, threshold: f64) -> Vec<Figure<'static>> {
    let (points, here) = (ranking.curve(200), ranking.point(threshold));
    let [negatives, positives] = ranking.rows().map(|rows| rows as f64);
    let share = positives / (negatives + positives);
    let figure = |title: &str, axes, chance: [[f64; 2]; 2], place: fn(&CurvePoint) -> [f64; 2]| {
        let traces = vec![
            Trace::new("chance", Stroke::Reference, chance),
            Trace::new("", Stroke::Series(0), points.iter().map(place)),
            Trace::new("the threshold", Stroke::Here, [place(&here)]),
        ];
        Figure { title: title.into(), plot: Plot::Lines { axes, ranges: [[0.0, 1.0]; 2], traces } }
    };
    vec![
        figure("ROC curve", ["false alarm rate", "recall"], [[0.0, 0.0], [1.0, 1.0]], |at| {
            [at.false_alarm_rate, at.recall]
        }),
        figure("Precision and recall", ["recall", "precision"], [[0.0, share], [1.0, share]], |at| {
            [at.recall, at.precision]
        }),
    ]
}

fn heat_map<'a>(diagnosis: &Diagnosis, map: &'a MetricGrid) -> [Block<'a>; 2] {
    let metric = diagnosis.spec.metric;
    let worse = if metric.lower_is_better() { f64::max } else { f64::min };
    let worst = map.values.iter().flatten().copied().fold(map.near_best, worse);
    let labels = diagnosis.sweep.iter().map(|row| number(row.lambda)).collect();
    let title = format!("Out-of-fold {} by λ (down) and threshold (across)", metric.title());
    let note = format!(
        "The solid band is within noise of the best cell (*, {}). That cell was picked on these same rows, so it is \
         optimistic; the held-out figures are not.",
        cells::three_places(map.values[map.best.0][map.best.1])
    );
    [
        Block::Figures(vec![Figure {
            title,
            plot: Plot::HeatMap { labels, map, scale: [worst, map.near_best] },
        }]),
        Block::Note(note),
    ]
}
