//! Importance: the weights, with the figures that keep them honest.

use std::collections::HashMap;

use super::{Draw, List, View, one_column, selection, unanswered};
use crate::Result;
use crate::diagnosis::{ColumnImportance, ColumnView, Importance, Separability};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, words};
use crate::tui::keys::{Action, Hint};
use crate::tui::worker::guarded;

/// A column shows this many of its levels until they are all asked for.
const FEW_LEVELS: usize = 3;
const WEIGHTS: List = List { name: "weights", len: |app| Some(app.bench.weights.rows.len()) };
const MOVE: Hint = (&[Action::Up, Action::Down], "column");

pub const VIEWS: &[View] = &[
    View {
        title: "Weights",
        explanation: "A weight is a column's part in the best direction, on z-scores, and misleads when columns are \
            correlated. So beside it stand its correlation with the score, its AUC alone, and the share of the \
            separation lost by dropping it.",
        hints: &[
            (&[Action::Toggle], "drop"),
            (&[Action::Sort], "sort"),
            (&[Action::Left, Action::Right], "levels"),
        ],
        list: WEIGHTS,
        draw: Draw::Early(weights),
        act,
        column,
        ..View::PLAIN
    },
    View {
        title: "Values",
        explanation: "These are one column's own values in each class; a box holds the middle half and its whiskers \
            90%. A long tail or a lone spike hides signal, which a log, ranks or a gap can bring out.",
        hints: &[MOVE, (&[Action::Log], "log"), (&[Action::Rank], "rank"), (&[Action::Gap], "gap")],
        list: WEIGHTS,
        draw: Draw::Fitted(one_column::values),
        act,
        column,
        ..View::PLAIN
    },
    View {
        title: "λ path",
        explanation: "Each line is a weight as λ grows, from the exact solution on the left to the plain difference \
            of means on the right. A weight that swings or changes sign along the way is not one to interpret.",
        hints: &[MOVE],
        list: WEIGHTS,
        draw: Draw::Fitted(one_column::path),
        act,
        column,
        ..View::PLAIN
    },
    selection::VIEW,
];

const SORTS: [&str; 5] = ["weight", "corr", "alone", "loss", "column"];

#[derive(Default)]
pub struct State {
    rows: Vec<Row>,
    fresh: bool,
    sort: usize,
    all_levels: bool,
    /// The column that the cursor stays on while the order changes.
    pub anchor: Option<usize>,
    /// The values of the column under the cursor.
    pub detail: Option<(usize, Result<ColumnView>)>,
}

#[derive(Clone, Copy)]
struct Row {
    column: usize,
    /// Its feature in the list of weights; for the head of a group, the largest.
    feature: usize,
    /// The whole column's figures, in `Diagnosis::column_importance`.
    whole: Option<usize>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Alone,
    /// The head of this many features.
    Group(usize),
    Level,
}

impl State {
    pub fn invalidate(&mut self) {
        self.fresh = false;
    }
}

pub fn is_noise(app: &App) -> bool {
    app.diagnosis().is_some_and(|diagnosis| diagnosis.verdict.separability == Separability::None)
}

/// The feature under the cursor, as a position in the newest weights.
pub fn feature(app: &App) -> Option<usize> {
    app.bench.weights.rows.get(app.cursor()).map(|row| row.feature)
}

fn column(app: &App) -> Option<usize> {
    app.bench.weights.rows.get(app.cursor()).map(|row| row.column)
}

fn act(app: &mut App, action: Action) {
    let pointed = column(app);
    let state = &mut app.bench.weights;
    match action {
        Action::Sort => {
            state.sort = (state.sort + 1) % SORTS.len();
            app.bench.cursors.remove(WEIGHTS.name);
        }
        Action::Left | Action::Right => (state.all_levels, state.anchor) = (action == Action::Right, pointed),
        Action::Confirm => return app.show_view(Action::ShowImportance, "Values"),
        _ => return,
    }
    state.invalidate();
}

pub fn prepare_rows(app: &mut App) {
    if app.view().list.name == WEIGHTS.name && !app.bench.weights.fresh {
        (app.bench.weights.rows, app.bench.weights.fresh) = (arrange(app), true);
        let state = &app.bench.weights;
        let anchored = state.rows.iter().position(|row| Some(row.column) == state.anchor);
        app.bench.cursors.extend(anchored.map(|at| (WEIGHTS.name, at)));
    }
}

pub fn prepare(app: &mut App) {
    prepare_rows(app);
    if app.view().list.name != WEIGHTS.name {
        return;
    }
    let known = app.bench.weights.detail.as_ref().map(|detail| detail.0);
    if let (Some(column), Some(diagnosis)) =
        (column(app).filter(|&column| Some(column) != known), app.diagnosis())
    {
        app.bench.weights.detail = Some((column, guarded(|| diagnosis.fitted.column_view(column))));
    }
}

/// Groups the features under their columns, in the order asked for.
fn arrange(app: &App) -> Vec<Row> {
    let (state, features) = (&app.bench.weights, app.bench.importance());
    let wholes = app.bench.exact().map_or(&[][..], |diagnosis| &diagnosis.column_importance);
    let whole_of: HashMap<_, _, foldhash::fast::RandomState> =
        wholes.iter().enumerate().map(|(at, whole)| (whole.column, at)).collect();
    let mut order: Vec<_> = (0..features.len()).collect();
    order.retain(|&at| app.bench.columns.shown.binary_search(&features[at].column).is_ok());
    order.sort_by_key(|&at| features[at].column);
    let merit = |group: &[usize]| {
        let whole = whole_of.get(&features[group[0]].column).map(|&at| &wholes[at]);
        let most = |figure: fn(&Importance) -> f64| {
            group.iter().map(|&at| figure(&features[at])).fold(0.0, f64::max)
        };
        match SORTS[state.sort] {
            "weight" => whole.map_or(features[group[0]].weight, |whole| whole.weight).abs(),
            "corr" => most(|feature| feature.structure.abs()),
            "alone" => most(|feature| feature.alone_auc.map_or(0.0, |auc| auc.max(1.0 - auc))),
            "loss" => whole.and_then(|whole| whole.drop_loss).unwrap_or(0.0),
            _ => 0.0,
        }
    };
    let groups = order.chunk_by(|&a, &b| features[a].column == features[b].column);
    let mut groups: Vec<_> = groups.map(|group| (merit(group), group)).collect();
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut rows = Vec::with_capacity(groups.len());
    for (_, group) in groups {
        let column = features[group[0]].column;
        let row = |feature, place| Row { column, feature, whole: whole_of.get(&column).copied(), place };
        if let [only] = *group {
            rows.push(row(only, Place::Alone));
        } else {
            rows.push(row(group[0], Place::Group(group.len())));
            let shown = if state.all_levels { group.len() } else { FEW_LEVELS };
            rows.extend(group.iter().take(shown).map(|&at| row(at, Place::Level)));
        }
    }
    rows
}

fn weights(pane: &mut Pane, app: &App) {
    let (bench, theme) = (&app.bench, app.look.theme);
    if bench.importance().is_empty() {
        return unanswered(pane, app);
    }
    if bench.preview.is_some() {
        pane.line("Provisional: these weights come before any row is scored.", theme.accent);
    } else if is_noise(app) {
        pane.line("The classes do not separate, so these weights are noise.", theme.warning);
    } else if let Some(classes) = app.diagnosis().map(|diagnosis| &diagnosis.data.classes) {
        let side = match &classes[..] {
            [negative, positive] => format!(
                "Left speaks for class {}, right for {}",
                app.look.clip(&negative.name, 12),
                app.look.clip(&positive.name, 12)
            ),
            _ => "On the first discriminant".into(),
        };
        pane.line(&format!("{side} · ~ sign flips · × free to drop"), theme.faint);
    }
    if !bench.columns.filter.text.is_empty() {
        let (filter, key) = (&bench.columns.filter.text, app.keymap.key(Action::Back));
        pane.line(&format!("Only the columns that match /{filter}; {key} shows all"), theme.accent);
    }
    let spare = pane.height().saturating_sub(bench.weights.rows.len() + 2);
    if let Some(diagnosis) = app.diagnosis().filter(|_| pane.height() >= 28 || spare >= 7) {
        let least = if pane.height() >= 28 { (diagnosis.data.classes.len() + 2).clamp(9, 14) } else { 0 };
        let rows = spare.max(least);
        one_column::values(&mut pane.bottom(rows), app, diagnosis);
        pane.bottom(1);
    }
    let sorted =
        |title: &str| if title == SORTS[bench.weights.sort] { format!("{title} ↓") } else { title.into() };
    let [weight, structure, alone, loss, name] = SORTS.map(sorted);
    let mut heads = vec![Head::Name(&name), Head::Rest(""), Head::Figure(&weight), Head::Figure("")];
    heads.extend([&structure, &alone, &loss].map(|title| Head::Figure(title)));
    heads.push(Head::Figure("over folds"));
    let largest = bench
        .exact()
        .and_then(|diagnosis| diagnosis.column_importance.first())
        .map_or(0.0, |whole| whole.weight.abs());
    let largest = largest.max(bench.importance()[0].weight.abs());
    pane.table(&heads, bench.weights.rows.len(), app.pointer(), |at| {
        weight_row(app, bench.weights.rows[at], largest)
    });
}

fn weight_row(app: &App, row: Row, largest: f64) -> Vec<Cell<'_>> {
    let (look, theme, feature) = (&app.look, app.look.theme, &app.bench.importance()[row.feature]);
    let whole: Option<&ColumnImportance> =
        row.whole.zip(app.bench.exact()).map(|(at, exact)| &exact.column_importance[at]);
    let column = app.table().map_or("", |table| &table.columns[row.column].name);
    let bar = |weight: f64| {
        let style = if is_noise(app) || row.place == Place::Level {
            theme.faint
        } else {
            theme.class((weight > 0.0).into())
        };
        Cell::bar(style, move |cells| look.signed_bar(weight / largest, cells))
    };
    let free =
        if row.place != Place::Level && whole.is_some_and(|whole| whole.dispensable) { "×" } else { "" };
    if let Place::Group(levels) = row.place {
        let (weight, blank) = (whole.map_or(feature.weight, |whole| whole.weight), || Cell::plain(""));
        let loss = Cell::plain(words::share(whole.and_then(|whole| whole.drop_loss)));
        let (name, marks) =
            (Cell::plain(format!("{column} ({levels})")), Cell::Text(free.into(), theme.warning));
        return vec![name, bar(weight), Cell::plain(format!("{weight:+.2}")), marks, blank(), blank(), loss];
    }
    let (name, style) = match row.place {
        Place::Level => (
            format!(
                "  {}",
                feature
                    .feature
                    .strip_prefix(column)
                    .filter(|rest| rest.len() > 1)
                    .unwrap_or(&feature.feature)
            ),
            theme.faint,
        ),
        _ => (feature.feature.clone(), theme.plain),
    };
    let flips = if feature.flips_across_folds || feature.flips_across_lambda { "~" } else { "" };
    let range = feature.fold_range.map_or(String::new(), |[low, high]| format!("{low:+.2} {high:+.2}"));
    let alone = feature.alone_auc.map_or("-".into(), |auc| format!("{auc:.2}"));
    vec![
        Cell::Text(name, style),
        bar(feature.weight),
        Cell::Text(format!("{:+.2}", feature.weight), style),
        Cell::Text(format!("{flips}{free}"), theme.warning),
        Cell::Text(format!("{:+.2}", feature.structure), style),
        Cell::Text(alone, style),
        Cell::Text(words::share(feature.drop_loss), style),
        Cell::Text(range, theme.faint),
    ]
}
