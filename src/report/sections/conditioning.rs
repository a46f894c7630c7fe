//! The within-class covariance, what λ makes of it, and the sweep.

use super::cells::{self, decimal, fine_percent, more_in_json, signed, three_places, words};
use crate::chart::Curve;
use crate::diagnosis::{Conditioning, Diagnosis, Importance};
use crate::fisher::CONDITION_LIMIT;
use crate::report::command::remedy_options;
use crate::report::document::{Block, Cell, Figure, Plot, Row, Stroke, Table, Trace};
use crate::text::{count, list, number};

const RELATIONS: usize = 8;
const PATHS: usize = 4;

pub fn blocks(diagnosis: &Diagnosis) -> Vec<Block<'static>> {
    let conditioning = &diagnosis.conditioning;
    let mut blocks = vec![Block::Facts(facts(diagnosis))];
    if !conditioning.relations.is_empty() {
        let rows = conditioning.relations.iter().take(RELATIONS);
        let rows = rows.map(|relation| {
            vec![words(&relation.formula), Cell::Number(format!("{:.6}", relation.r_squared))]
        });
        blocks.push(Block::Table(Table::new(["near-dependency", "R²"], rows)));
        blocks.extend(more_in_json(RELATIONS, conditioning.relations.len(), "relation"));
    }
    if !conditioning.remedies.is_empty() {
        blocks.push(Block::Table(remedies(conditioning)));
    }
    let figures: Vec<_> = spectrum(diagnosis).into_iter().chain(weight_paths(diagnosis)).collect();
    blocks.extend((!figures.is_empty()).then_some(Block::Figures(figures)));
    blocks.extend(sweep(diagnosis));
    blocks
}

fn facts(diagnosis: &Diagnosis) -> Vec<(String, String)> {
    let (conditioning, lambda) = (&diagnosis.conditioning, diagnosis.fit.lambda);
    let judged = |condition: f64| match condition {
        _ if condition.is_infinite() => "infinite (singular)".into(),
        _ if condition > CONDITION_LIMIT => {
            format!("{} (above the limit of {})", number(condition), number(CONDITION_LIMIT))
        }
        _ => format!("{} (sound)", number(condition)),
    };
    let mut facts = vec![
        ("condition number", format!("{} at λ = 0", judged(conditioning.condition_number))),
        ("rank", format!("{} of {}", count(conditioning.rank), count(conditioning.size))),
    ];
    facts.push((
        "λ in use",
        match lambda {
            0.0 => "0".into(),
            _ => format!(
                "{}: condition number {}, effective rank {}",
                number(lambda),
                judged(conditioning.condition_in_use),
                number(conditioning.effective_rank)
            ),
        },
    ));
    let mut inflated: Vec<_> =
        diagnosis.importance.iter().filter_map(|entry| Some((entry.inflation?, &entry.feature))).collect();
    inflated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let high = inflated.iter().take_while(|entry| entry.0 >= 5.0);
    let high = list(high.map(|(inflation, name)| format!("{name} ({})", number(*inflation))), 5);
    facts.extend(inflated.first().map(|(highest, _)| {
        ("variance inflation", if high.is_empty() { format!("at most {}", number(*highest)) } else { high })
    }));
    facts.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn remedies(conditioning: &Conditioning) -> Table {
    let rows = conditioning.remedies.iter().map(|remedy| {
        let options = remedy_options(&remedy.remedy).unwrap_or_default();
        vec![words(&remedy.name), decimal(remedy.auc), fine_percent(remedy.balanced_accuracy), words(options)]
    });
    Table::new(["remedy", "out-of-fold AUC", "balanced accuracy", "option"], rows)
}

fn spectrum(diagnosis: &Diagnosis) -> Option<Figure<'static>> {
    let (spectrum, lambda) = (&diagnosis.conditioning.spectrum, diagnosis.fit.lambda);
    let trace = |name, stroke, shift: f64| {
        let points =
            spectrum.iter().enumerate().map(|(at, value)| [(at + 1) as f64, (value + shift).log10()]);
        Trace::new(name, stroke, points)
    };
    let mut traces = Vec::from_iter((lambda > 0.0).then(|| trace("with λ added", Stroke::Reference, lambda)));
    traces.push(trace("", Stroke::Series(0), 0.0));
    let title = if lambda > 0.0 { "The spectrum, and above it with λ added" } else { "The spectrum" };
    let heights = traces.iter().flat_map(|trace| &trace.points).map(|point| point[1]);
    let ranges = [[1.0, spectrum.len() as f64], Curve::span(heights, 1.0)];
    let plot = Plot::Lines { axes: ["direction", "log10 of the eigenvalue"], ranges, traces };
    (spectrum.len() > 2).then(|| Figure { title: title.into(), plot })
}

fn weight_paths(diagnosis: &Diagnosis) -> Option<Figure<'static>> {
    let path = |(series, entry): (usize, &Importance)| {
        let points =
            diagnosis.sweep.iter().zip(&entry.path).map(|(row, &weight)| [row.lambda.log10(), weight.into()]);
        Trace::new(&entry.feature, Stroke::Series(series), points)
    };
    let traces: Vec<_> = diagnosis.importance.iter().take(PATHS).enumerate().map(path).collect();
    let along = |axis: usize| traces.iter().flat_map(|trace| &trace.points).map(move |point| point[axis]);
    let ranges = [Curve::span(along(0), 1.0), Curve::span(along(1).chain([0.0]), 0.1)];
    let drawn = traces.len() > 1 && traces[0].points.len() > 1;
    let plot = Plot::Lines { axes: ["log10 of λ", "weight"], ranges, traces };
    drawn.then(|| Figure { title: "The largest weights as λ grows".into(), plot })
}

fn sweep(diagnosis: &Diagnosis) -> Vec<Block<'static>> {
    let rows = diagnosis.sweep.iter().filter(|row| row.candidate).map(|row| {
        Row::stressed_if(
            row.lambda == diagnosis.fit.lambda,
            vec![
                cells::number(row.lambda),
                cells::number(row.textbook_lambda),
                cells::number(row.condition_number),
                Cell::Number(row.separation.map(|separation| format!("{separation:.2}")).unwrap_or_default()),
                decimal(row.auc),
                signed(row.threshold, 3),
                decimal(row.metric),
                Cell::Number(row.training_metric.map(three_places).unwrap_or_default()),
            ],
        )
    });
    let header = [
        "λ",
        "λ on Sw",
        "condition",
        "d′",
        "AUC",
        "threshold",
        &diagnosis.spec.metric.title(),
        "in training",
    ];
    let note = "λ is added to the covariance of z-scores; textbooks that add it to the scatter Sw have the \
        second value. The choice is the smallest sound λ whose separation d′ is within 1% of the best. These \
        figures are out of fold but not nested, so the best of them is optimistic.";
    let mut blocks = vec![
        Block::Heading("The sweep of λ".into()),
        Block::Table(Table::new(header, rows).without_empty_columns()),
    ];
    blocks.extend(diagnosis.held_out.is_some().then(|| Block::Note(note.into())));
    blocks
}
