//! Sweep: the metric at every λ and threshold, and the table of λ.

use super::one_column::log_lambda;
use super::{Draw, List, View, offer, unanswered};
use crate::chart::{self, Curve, Trace};
use crate::diagnosis::{Diagnosis, MetricGrid, SweepRow};
use crate::fisher::CONDITION_LIMIT;
use crate::spec::{Remedy, ThresholdRule};
use crate::text::{number, significant};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, window, words};
use crate::tui::keys::Action;

pub const LAMBDAS: List = List { name: "lambdas", len: |app| Some(app.bench.sweep().len()) };

pub const VIEWS: &[View] = &[
    View {
        title: "Map",
        explanation: "Each cell is the out-of-fold metric at one λ and one threshold, and the solid band is within \
            noise of the best (*). The best of so many cells is partly luck, so the header quotes a nested figure.",
        hints: &[
            (&[Action::Up, Action::Down, Action::Left, Action::Right], "cell"),
            (&[Action::Confirm], "adopt"),
            (&[Action::Automatic], "automatic"),
        ],
        suits: |diagnosis| heat_map(diagnosis).is_some(),
        list: LAMBDAS,
        draw: Draw::Early(map),
        act: on_map,
        ..View::PLAIN
    },
    View {
        title: "Table",
        explanation: "A larger λ steadies the weights but pulls them towards the plain difference of means; d′ is the \
            gap between the classes in spreads, out of fold. Where training stands far above out of fold, λ is too small.",
        hints: &[
            (&[Action::Up, Action::Down], "λ"),
            (&[Action::Confirm], "adopt"),
            (&[Action::Automatic], "automatic"),
        ],
        list: LAMBDAS,
        draw: Draw::Early(table),
        act: |app, action| {
            if let (Action::Confirm, Some(row)) = (action, app.bench.sweep().get(app.cursor())) {
                app.apply(&Remedy::Lambda(vec![row.lambda]));
            }
        },
        ..View::PLAIN
    },
];

fn heat_map(diagnosis: &Diagnosis) -> Option<&MetricGrid> {
    diagnosis.thresholds.as_ref()?.heat_map.as_ref()
}

/// The column under the cursor; at first, the one nearest the threshold in use.
fn map_column(app: &App, diagnosis: &Diagnosis, map: &MetricGrid) -> usize {
    let distance = |&at: &usize| (map.thresholds[at] - diagnosis.fit.threshold.unwrap_or(0.0)).abs();
    let nearest = || (0..map.thresholds.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    app.bench.map_column.or_else(nearest).unwrap_or(0)
}

fn on_map(app: &mut App, action: Action) {
    let Some((diagnosis, map)) = app.bench.exact().and_then(|exact| Some((exact, heat_map(exact)?))) else {
        return;
    };
    let column = map_column(app, diagnosis, map);
    match action {
        Action::Left => app.bench.map_column = Some(column.saturating_sub(1)),
        Action::Right => app.bench.map_column = Some((column + 1).min(map.thresholds.len() - 1)),
        Action::Confirm => {
            let (lambda, cut) = (diagnosis.sweep[app.cursor()].lambda, map.thresholds[column]);
            let cut = significant(cut, 10).parse().unwrap_or(cut);
            app.change(format!("use λ = {} at {}", words::lambda(lambda), number(cut)), |spec| {
                (spec.lambda, spec.threshold) = (vec![lambda], ThresholdRule::Fixed(cut));
            });
        }
        _ => {}
    }
}

fn map(pane: &mut Pane, app: &App) {
    let Some((diagnosis, map)) = app.bench.exact().and_then(|exact| Some((exact, heat_map(exact)?))) else {
        return table(pane, app);
    };
    let (theme, metric) = (app.look.theme, diagnosis.spec.metric);
    let (row, column) = (app.cursor(), map_column(app, diagnosis, map));
    if pane.height() >= map.values.len() + 13 {
        separation(&mut pane.bottom(pane.height() - map.values.len() - 5), app);
        pane.bottom(1);
    }
    let solid = app.look.glyphs.shades[4];
    let best = words::figure(map.values[map.best.0][map.best.1]);
    let mut legend = pane.top(1);
    legend.write("λ by threshold · ", theme.faint);
    legend.write(&solid.to_string(), theme.good);
    legend.write(&format!(" near best · * best, {best}, is optimistic"), theme.faint);
    let (lambda, cut) = (words::lambda(diagnosis.sweep[row].lambda), number(map.thresholds[column]));
    let shown = window(row, map.values.len(), pane.height().saturating_sub(2));
    let chart = pane.top(shown.len() + 1);
    let mut line = pane.top(1);
    line.write(
        &format!(
            "X  λ {lambda}, threshold {cut}: {} {}  ",
            metric.title(),
            words::figure(map.values[row][column])
        ),
        theme.strong,
    );
    line.write(&offer(app, "adopt"), theme.accent);
    let label = |row: &SweepRow| {
        format!(
            "{:>6}{}",
            words::lambda(row.lambda),
            if row.lambda == diagnosis.fit.lambda { '<' } else { ' ' }
        )
    };
    let labels: Vec<_> = diagnosis.sweep[shown.clone()].iter().map(label).collect();
    let [low, high] = Curve::span(map.values.iter().flatten().copied(), 0.0);
    let place = |(row, column): (usize, usize)| Some((row.checked_sub(shown.start)?, column));
    chart.widget(chart::HeatMap {
        look: &app.look,
        labels: &labels,
        values: &map.values[shown.clone()],
        range: Curve::span(map.thresholds.iter().copied(), 0.0),
        scale: [if metric.lower_is_better() { high } else { low }, map.near_best],
        best: place(map.best),
        cursor: place((row, column)),
    });
}

fn table(pane: &mut Pane, app: &App) {
    let (theme, sweep) = (app.look.theme, app.bench.sweep());
    if sweep.is_empty() {
        return unanswered(pane, app);
    }
    if pane.height() >= sweep.len() + 12 {
        separation(&mut pane.bottom(pane.height() - sweep.len() - 4), app);
    }
    match app.bench.preview {
        Some(_) => pane.line("Provisional: from the moments alone, before any row is scored.", theme.accent),
        None => pane.line(
            &format!("Metric: {} · the best row is optimistic · < in use", app.bench.spec.metric.title()),
            theme.faint,
        ),
    }
    let heads = ["λ ", "condition", "d′", "AUC", "cut", "metric", "training", "λ on Sw"].map(Head::Figure);
    pane.table(&heads, sweep.len(), app.pointer(), |at| {
        let row = &sweep[at];
        let (mark, style) =
            if Some(row.lambda) == app.bench.lambda() { ('<', theme.strong) } else { (' ', theme.plain) };
        let short = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.2}"));
        let (flag, soundness) =
            if row.condition_number > CONDITION_LIMIT { ("! ", theme.warning) } else { ("", style) };
        let figures = [
            short(row.separation),
            words::figure(row.auc),
            short(row.threshold),
            words::figure(row.metric),
            words::figure(row.training_metric),
        ];
        let mut cells = vec![
            Cell::Text(format!("{}{mark}", words::lambda(row.lambda)), style),
            Cell::Text(format!("{flag}{}", words::condition(row.condition_number)), soundness),
        ];
        cells.extend(figures.map(|text| Cell::Text(text, style)));
        cells.push(Cell::Text(words::lambda(row.textbook_lambda), theme.faint));
        cells
    });
}

fn separation(pane: &mut Pane, app: &App) {
    let (theme, sweep) = (app.look.theme, app.bench.sweep());
    let line = |figure: fn(&SweepRow) -> Option<f64>| -> Vec<[f64; 2]> {
        sweep.iter().filter_map(|row| Some([log_lambda(row.lambda), figure(row)?])).collect()
    };
    let (training, held_out) = (line(|row| Some(row.training_separation)), line(|row| row.separation));
    let [low, high] =
        Curve::span(if held_out.is_empty() { &training } else { &held_out }.iter().map(|at| at[1]), 0.1);
    // Training can run to millions on a wide table, and would flatten the line that matters.
    let top = Curve::span(training.iter().map(|at| at[1]), 0.0)[1].min(2.0 * high.abs()).max(high);
    let traces = [
        Trace { points: &training, style: theme.faint, mark: Some('t') },
        Trace { points: &held_out, style: theme.accent, mark: Some('o') },
    ];
    let ranges = [Curve::span(training.iter().map(|at| at[0]), 1.0), [low, top]];
    pane.widget(Curve {
        look: &app.look,
        traces: &traces,
        titles: ["log10 λ", "separation d′: o out of fold, t training"],
        ranges,
    });
}
