//! Importance, for the column under the cursor: its values by class, and its weight along the λ path.

use super::importance;
use crate::chart::{BoxPlot, BoxRow, Curve, Trace};
use crate::diagnosis::{ClassCount, ColumnView, Diagnosis};
use crate::metrics::Distribution;
use crate::text::{count, percent};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, plots, words};

/// The other weights drawn behind the one under the cursor.
const OTHER_PATHS: usize = 5;

pub fn values(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (Some((column, view)), Some(table)) = (&app.bench.weights.detail, app.table()) else { return };
    let (column, classes) = (&table.columns[*column], &diagnosis.data.classes);
    let mut title = pane.top(1);
    title.write(&column.name, app.look.theme.strong);
    title.write(&format!("  {}", words::profile(column)), app.look.theme.faint);
    match view {
        Err(error) => pane.text(&error.to_string(), app.look.theme.bad),
        Ok(ColumnView::Levels(levels)) => by_level(pane, classes, levels),
        Ok(ColumnView::Numbers(values)) => {
            // A taller figure would cost a slow link too much at each step of the cursor.
            let pane = &mut pane.top(20.max(2 * classes.len() + 1));
            let stacked = pane.height() >= 4 * classes.len() + 2;
            let boxes =
                if stacked { pane.bottom(classes.len() + 1) } else { pane.right(pane.width() / 2 - 1, 2) };
            plots::histograms(pane, classes, values, None, 0);
            box_plots(&boxes, classes, values);
        }
    }
}

fn box_plots(pane: &Pane, classes: &[ClassCount], values: &[Distribution]) {
    let rows = classes.iter().zip(values).enumerate().map(|(class, (named, values))| BoxRow {
        name: &named.name,
        class,
        five: [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| values.quantile(share)),
    });
    let mut rows: Vec<_> = rows.collect();
    if rows.len() == 2 {
        rows.reverse();
    }
    pane.widget(BoxPlot { look: pane.look, rows: &rows, range: Distribution::plot_range(values) });
}

fn by_level(pane: &mut Pane, classes: &[ClassCount], levels: &[(String, Vec<usize>)]) {
    let look = pane.look;
    let titles: Vec<_> = classes.iter().map(|class| look.clip(&class.name, 10)).collect();
    let mut heads = vec![Head::Name("level"), Head::Figure("rows")];
    heads.extend(
        titles.iter().map(|title| Head::Figure(title)).chain((classes.len() == 2).then_some(Head::Rest(""))),
    );
    pane.table(&heads, levels.len(), None, |at| {
        let (name, counts) = &levels[at];
        let rows: usize = counts.iter().sum();
        let share = move |class: usize| counts[class] as f64 / rows as f64;
        let mut cells = vec![Cell::plain(name), Cell::plain(count(rows))];
        cells.extend(
            (0..counts.len()).map(|class| Cell::Text(percent(share(class)), look.theme.class(class))),
        );
        cells.push(Cell::bar(look.theme.class(1), move |cells| look.bar(share(1), cells)));
        cells
    });
}

/// λ = 0 has no logarithm, so it stands a step to the left of the grid.
pub fn log_lambda(lambda: f64) -> f64 {
    if lambda > 0.0 { lambda.log10() } else { -6.5 }
}

pub fn path(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (theme, features, sweep) = (app.look.theme, app.bench.importance(), app.bench.sweep());
    let Some(pointed) = importance::feature(app) else { return };
    let line = |at: usize| -> Vec<[f64; 2]> {
        sweep
            .iter()
            .zip(&features[at].path)
            .map(|(row, &weight)| [log_lambda(row.lambda), weight.into()])
            .collect()
    };
    let others = (0..features.len()).filter(|&at| at != pointed).take(OTHER_PATHS);
    let lines: Vec<_> = others.chain([pointed]).map(line).collect();
    let points = || lines.iter().flatten();
    let ranges =
        [Curve::span(points().map(|at| at[0]), 1.0), Curve::span(points().map(|at| at[1]).chain([0.0]), 0.1)];
    let lambda = app.bench.lambda().unwrap_or(diagnosis.fit.lambda);
    let in_use = [[log_lambda(lambda), features[pointed].weight]];
    let mut traces: Vec<_> =
        lines.iter().map(|points| Trace { points, style: theme.faint, mark: None }).collect();
    if let Some(last) = traces.last_mut() {
        (last.style, last.mark) = (theme.accent, Some('o'));
    }
    traces.push(Trace { points: &in_use, style: theme.cursor, mark: Some('X') });
    let flips = if features[pointed].flips_across_lambda { "changes sign" } else { "keeps its sign" };
    let mut title = pane.top(1);
    title.write(&format!("o {}", features[pointed].feature), theme.accent);
    title.write(
        &format!(" {flips} · X is λ = {} · behind it, the largest others", words::lambda(lambda)),
        theme.faint,
    );
    pane.widget(Curve {
        look: &app.look,
        traces: &traces,
        titles: ["log10 λ, with λ = 0 at the left end", "weight"],
        ranges,
    });
}
