//! Classes: where they lie, which ones get confused, and a way into any pair or class.

use super::{Draw, List, NOTHING_HELD_OUT, View, absent};
use crate::chart::{self, class_mark};
use crate::diagnosis::{ClassCount, ClassView, Diagnosis, ScatterPoints, Stage};
use crate::text::{count, percent};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, plots, window, words};
use crate::tui::keys::{Action, Hint};

const PAIRS: List = List { name: "pairs", len: |app| Some(view(app)?.pairs.len()) };
const CLASSES: List = List { name: "classes", len: |app| Some(app.diagnosis()?.data.classes.len()) };
const OPEN_CLASS: &[Hint] =
    &[(&[Action::Up, Action::Down], "class"), (&[Action::Confirm], "against the rest")];

pub const VIEWS: &[View] = &[
    View {
        title: "Fisher",
        explanation: "Each letter is a row, placed on the two directions that best part the classes, and a capital \
            marks a class's centre. Classes that overlap here may still part on a later direction.",
        draw: Draw::Fitted(|pane, app, diagnosis| scatter(pane, app, diagnosis, true)),
        ..View::PLAIN
    },
    View {
        title: "PCA",
        explanation: "These are the same rows on the two directions in which the table varies most, found without \
            the label. Whatever parts on Fisher's directions and not here, an unsupervised look would miss.",
        draw: Draw::Fitted(|pane, app, diagnosis| scatter(pane, app, diagnosis, false)),
        ..View::PLAIN
    },
    View {
        title: "Pairs",
        explanation: "Each pair of classes has its own held-out AUC, worst first, and the matrix shows them in \
            hundredths. A good average can hide a pair that is no better than a coin.",
        hints: &[(&[Action::Up, Action::Down], "pair"), (&[Action::Confirm], "open it")],
        suits: several,
        list: PAIRS,
        draw: Draw::Fitted(pairs),
        act: open_pair,
        ..View::PLAIN
    },
    View {
        title: "Each class",
        explanation: "Each class is set against all the others together. Recall is the share of its rows that are \
            found, and precision the share of the calls for it that are right.",
        hints: OPEN_CLASS,
        suits: several,
        list: CLASSES,
        draw: Draw::Fitted(each_class),
        act: open_class,
        ..View::PLAIN
    },
    View {
        title: "Confusion",
        explanation: "A line holds the rows of one true class, split by what they were called when held out. \
            Everything off the diagonal is a mistake.",
        hints: OPEN_CLASS,
        suits: several,
        list: CLASSES,
        draw: Draw::Fitted(|pane, app, diagnosis| match &diagnosis.held_out {
            Some(figures) => {
                plots::confusion(pane, &diagnosis.data.classes, &figures.confusion, app.pointer())
            }
            None => pane.say(NOTHING_HELD_OUT),
        }),
        act: open_class,
        ..View::PLAIN
    },
];

fn several(diagnosis: &Diagnosis) -> bool {
    diagnosis.data.classes.len() > 2
}

fn view(app: &App) -> Option<&ClassView> {
    app.diagnosis()?.classes.as_deref()
}

fn open_pair(app: &mut App, action: Action) {
    let pair = view(app).and_then(|view| view.pairs.get(app.cursor())).filter(|_| action == Action::Confirm);
    if let (Some(pair), Some(diagnosis)) = (pair, app.diagnosis()) {
        let [a, b] = pair.classes.map(|class| diagnosis.data.classes[class].name.clone());
        open(app, format!("{a} against {b}"), vec![a, b], None);
    }
}

fn open_class(app: &mut App, action: Action) {
    if let (Action::Confirm, Some(diagnosis)) = (action, app.diagnosis()) {
        let name = diagnosis.data.classes[app.cursor()].name.clone();
        open(app, format!("{name} against the rest"), app.bench.spec.classes.clone(), Some(name));
    }
}

fn open(app: &mut App, what: String, classes: Vec<String>, positive: Option<String>) {
    app.bench.parent = Some(app.bench.spec.clone());
    app.change(what, |spec| spec.set_classes(classes, positive));
    app.act(Action::ShowOverview);
}

/// Other choices made meanwhile are kept.
pub fn come_back(app: &mut App) {
    if let Some(parent) = app.bench.way_back().cloned() {
        app.bench.parent = None;
        app.change("back to all classes", |spec| spec.set_classes(parent.classes, parent.positive));
        app.act(Action::ShowClasses);
    }
}

fn scatter(pane: &mut Pane, app: &App, diagnosis: &Diagnosis, supervised: bool) {
    let Some(view) = &diagnosis.classes else { return absent(pane, app, Stage::Classes, NOTHING_HELD_OUT) };
    let (theme, classes) = (app.look.theme, &diagnosis.data.classes);
    let ScatterPoints { axes, points, centroids, ranges, held_out } =
        if supervised { &view.discriminants } else { &view.components };
    let mut notes = vec![if *held_out { "held-out rows" } else { "training rows" }.to_owned()];
    notes.extend(diagnosis.data.sample_rows.map(|_| "a sample".into()));
    if supervised && view.shares.len() > 1 {
        let shares = view
            .shares
            .iter()
            .take(8)
            .enumerate()
            .map(|(at, &share)| format!("LD{} {}", at + 1, percent(share)));
        notes.push(format!("shares: {}", shares.collect::<Vec<_>>().join(", ")));
    }
    pane.bottom(1).line(&notes.join(" · "), theme.faint);
    let widest = classes.iter().map(|class| pane.measure(&class.name)).max().unwrap_or(0);
    let mut legend = pane.right(
        (widest + 4).max(if classes.len() >= pane.height() { 12 } else { 0 }).min(pane.width() / 4),
        2,
    );
    legend.skip();
    legend.table(&[Head::Name("")], classes.len(), None, |class| {
        vec![Cell::Text(
            format!("{}: {}", class_mark(class, classes.len()), classes[class].name),
            theme.class(class),
        )]
    });
    pane.widget(chart::Scatter {
        look: &app.look,
        points,
        centroids,
        titles: [&axes[0], &axes[1]],
        ranges: *ranges,
    });
}

fn pairs(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(view) = diagnosis.classes.as_ref().filter(|view| !view.pairs.is_empty()) else {
        return absent(pane, app, Stage::Classes, NOTHING_HELD_OUT);
    };
    let (look, classes) = (&app.look, &diagnosis.data.classes);
    let widest =
        (0..classes.len()).map(|class| pane.measure(&plots::tagged(classes, class))).max().unwrap_or(0);
    // On a wide screen the matrix stays beside the list.
    let pane = &mut pane.left((2 * widest + 26).max(39) + (3 * classes.len() + 4).max(19), 0);
    let room = pane.width().saturating_sub(39) / 3;
    let side = classes.len().min(room.saturating_sub(1)).min(pane.height().saturating_sub(2));
    if side >= classes.len().min(5) {
        matrix(
            &mut pane.right((3 * side + 2).max(17), 2),
            view,
            classes,
            view.pairs[app.cursor()].classes,
            side,
        );
    }
    let name = |class: usize| look.clip(&plots::tagged(classes, class), pane.width().saturating_sub(20) / 2);
    let (heads, len) =
        ([Head::Name("pair"), Head::Name(""), Head::Figure("AUC"), Head::Figure("mixed")], view.pairs.len());
    pane.clone().table(&heads, len, app.pointer(), |at| {
        let pair = &view.pairs[at];
        let [a, b] = pair.classes.map(|class| Cell::Text(name(class), look.theme.class(class)));
        vec![a, b, Cell::plain(words::figure(pair.auc)), Cell::plain(percent(pair.confused))]
    });
}

/// The part of the matrix that holds the pair under the cursor.
fn matrix(pane: &mut Pane, view: &ClassView, classes: &[ClassCount], pointed: [usize; 2], side: usize) {
    let theme = pane.look.theme;
    let [down, across] = pointed.map(|class| window(class, classes.len(), side));
    let mark = |line: &mut Pane, class, cells| {
        line.write(&format!("{:>cells$}", plots::tag(classes, class)), theme.class(class))
    };
    let mut head = pane.top(1);
    head.left(2, 0);
    across.clone().for_each(|class| mark(&mut head, class, 3));
    let mut grid = pane.top(side);
    let mut names = grid.left(2, 0);
    down.clone().for_each(|class| mark(&mut names.top(1), class, 2));
    for pair in &view.pairs {
        let [a, b] = pair.classes;
        for (row, column) in
            [(a, b), (b, a)].into_iter().filter(|(row, column)| down.contains(row) && across.contains(column))
        {
            let style = match pair.auc {
                _ if pair.classes == pointed => theme.cursor,
                0.99.. => theme.faint,
                0.9.. => theme.plain,
                _ => theme.warning,
            };
            let mut cell = grid.clone();
            cell.top(row - down.start);
            cell.left(3 * (column - across.start) + 1, 0);
            cell.write(&format!("{:02.0}", 100.0 * pair.auc).replace("100", "++"), style);
        }
    }
    pane.line("AUC %, ++ is 100", theme.faint);
}

fn each_class(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(view) = diagnosis.classes.as_ref().filter(|view| !view.against_rest.is_empty()) else {
        return absent(pane, app, Stage::Classes, NOTHING_HELD_OUT);
    };
    let (look, classes) = (&app.look, &diagnosis.data.classes);
    let heads = [
        Head::Name("against the rest"),
        Head::Figure("rows"),
        Head::Figure("AUC"),
        Head::Figure("precision"),
        Head::Figure("recall"),
        Head::Rest(""),
    ];
    pane.table(&heads, classes.len(), app.pointer(), |class| {
        let (figures, style) = (&view.against_rest[class], look.theme.class(class));
        let mut cells = vec![Cell::Text(classes[class].name.clone(), style)];
        let texts = [
            count(classes[class].count),
            words::figure(figures.auc),
            percent(figures.precision),
            percent(figures.recall),
        ];
        cells.extend(texts.map(Cell::plain));
        cells.push(Cell::bar(style, |cells| look.bar(figures.recall, cells)));
        cells
    });
}
