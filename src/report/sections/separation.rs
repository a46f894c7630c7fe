//! The held-out figures, the projection, and which classes are taken for which.

use super::cells::{self, CLASSES_SHOWN, class_names, decimal, more_in_json, three_places, words};
use crate::diagnosis::{ClassView, Diagnosis, ScatterPoints};
use crate::metrics::Confusion;
use crate::report::document::{Bar, Block, Cell, Figure, Plot, Table};
use crate::text::{count, counted, list, number, percent};

const WORST_PAIRS: usize = 6;
const WORST_CLASSES: usize = 20;
/// Past this many, classes would share their marks.
const SCATTERED_CLASSES: usize = 35;

pub fn blocks(diagnosis: &Diagnosis) -> Vec<Block<'_>> {
    let names = class_names(diagnosis);
    let view = diagnosis.classes.as_deref();
    let confusion =
        diagnosis.held_out.as_ref().map_or(&diagnosis.fit.training_confusion, |held_out| &held_out.confusion);
    let mut blocks = vec![Block::Facts(facts(diagnosis))];
    blocks.extend(projection(diagnosis));
    let heading = if diagnosis.held_out.is_some() {
        "Held-out rows by class"
    } else {
        "Training rows by class, which flatter the fit"
    };
    let order = if names.len() > WORST_CLASSES { ", worst first" } else { "" };
    blocks.push(Block::Heading(format!("{heading}{order}")));
    blocks.extend(by_class(&names, confusion, view));
    if names.len() > 2 && names.len() <= CLASSES_SHOWN {
        let share = |truth: usize, predicted: usize| {
            confusion.0[truth][predicted] as f64 / confusion.actual(truth).max(1) as f64
        };
        blocks.push(matrix("true \\ predicted", &names, |a, b| {
            Cell::Shaded(count(confusion.0[a][b]), share(a, b))
        }));
    }
    if let Some(view) = view {
        let readable = diagnosis.data.features.len() > 1 && names.len() <= SCATTERED_CLASSES;
        blocks.extend(pairs(&names, view));
        blocks.extend(scatters(&names, view).filter(|_| readable));
    }
    blocks
}

fn facts(diagnosis: &Diagnosis) -> Vec<(String, String)> {
    let (fit, classes) = (&diagnosis.fit, &diagnosis.data.classes);
    let mut facts = Vec::new();
    if let Some(held_out) = &diagnosis.held_out {
        let confusion = &held_out.confusion;
        let largest = confusion.present().map(|class| confusion.actual(class)).max().unwrap_or(0);
        let share = |rows: usize| rows as f64 / confusion.rows() as f64;
        let [low, high] = held_out.auc_interval.map(three_places);
        let over = if classes.len() > 2 { ", as the mean over pairs of classes" } else { "" };
        facts.extend([
            ("held out by", diagnosis.data.validation.clone()),
            ("AUC", format!("{}{over}; 95% interval {low} to {high}", three_places(held_out.auc))),
            (
                "balanced accuracy",
                format!(
                    "{}; {} on the training rows, {} by chance",
                    percent(held_out.balanced_accuracy),
                    percent(fit.training_confusion.balanced_accuracy()),
                    percent(1.0 / confusion.present().count().max(2) as f64),
                ),
            ),
            (
                "accuracy",
                format!(
                    "{}; {} by always naming the largest class",
                    percent(held_out.accuracy),
                    percent(share(largest))
                ),
            ),
        ]);
        facts.extend(held_out.average_precision.map(|precision| {
            let chance = three_places(share(confusion.actual(1)));
            (
                "average precision",
                format!("{} for {}; {chance} by chance", three_places(precision), classes[1].name),
            )
        }));
    }
    facts.extend(diagnosis.permutation.map(|test| {
        let (shuffles, chance, auc) =
            (counted(test.permutations, "shuffle"), three_places(test.chance_auc), three_places(test.auc));
        (
            "permutation test",
            format!(
                "p = {}: an AUC of {auc}, where 95% of {shuffles} stay under {chance}",
                number(test.p_value)
            ),
        )
    }));
    let criterion = number(fit.eigenvalues.first().copied().unwrap_or(0.0));
    facts.push((
        "Fisher's J(w)",
        format!("{criterion} on the training rows; Wilks' Λ {}", number(fit.wilks_lambda)),
    ));
    if let Some(view) = diagnosis.classes.as_ref().filter(|view| view.shares.len() > 1) {
        let shares =
            view.shares.iter().enumerate().map(|(at, &share)| format!("LD{} {}", at + 1, percent(share)));
        facts.push(("discriminants", format!("shares of the separation: {}", list(shares, 5))));
    }
    facts.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn projection(diagnosis: &Diagnosis) -> Option<Block<'_>> {
    let projection =
        diagnosis.projection.as_ref().filter(|_| diagnosis.data.classes.len() <= CLASSES_SHOWN)?;
    let (classes, rows) = match &projection.out_of_fold[..] {
        [] => (&projection.training[..], "Training"),
        classes => (classes, "Out-of-fold"),
    };
    let threshold = diagnosis.fit.threshold;
    let title = match threshold {
        Some(threshold) => format!("{rows} scores on w, with the threshold at {}", number(threshold)),
        None => format!("{rows} scores on the first discriminant"),
    };
    Some(Block::Figures(vec![Figure {
        title,
        plot: Plot::Histograms { names: class_names(diagnosis), classes, threshold },
    }]))
}

/// For two classes, the confusion matrix fits into the same table.
fn by_class(names: &[&str], confusion: &Confusion, view: Option<&ClassView>) -> Vec<Block<'static>> {
    let mut shown: Vec<usize> = confusion.present().collect();
    let present = shown.len();
    if present > WORST_CLASSES {
        shown.sort_by(|&a, &b| confusion.recall(a).total_cmp(&confusion.recall(b)));
        shown.truncate(WORST_CLASSES);
    }
    let last_two = match names {
        [negative, positive] => [format!("called {negative}"), format!("called {positive}")],
        _ => ["AUC against the rest".into(), "most often taken for".into()],
    };
    let row = |class: usize| {
        let (counts, recall) = (&confusion.0[class], confusion.recall(class));
        let mistakes = (0..names.len()).filter(|&other| other != class && counts[other] > 0);
        let last_two = match counts[..] {
            [negative, positive] => [cells::count(negative), cells::count(positive)],
            _ => [
                decimal(view.and_then(|view| view.against_rest.get(class)?.auc)),
                words(mistakes.max_by_key(|&other| counts[other]).map_or("", |other| names[other])),
            ],
        };
        let precision = (confusion.predicted(class) > 0).then(|| confusion.precision(class));
        let figures = [
            cells::count(confusion.actual(class)),
            cells::percent(recall),
            Cell::Bar(Bar::Share(recall)),
            cells::percent(precision),
        ];
        [words(names[class])].into_iter().chain(figures).chain(last_two).collect::<Vec<_>>()
    };
    let header = ["class", "rows", "recall", "", "precision"].map(String::from).into_iter().chain(last_two);
    let table = Table::new(header, shown.into_iter().map(row)).without_empty_columns();
    [Block::Table(table)].into_iter().chain(more_in_json(WORST_CLASSES, present, "class")).collect()
}

/// Classes by classes. Long names give way to letters, so that the matrix stays narrow.
fn matrix(corner: &str, names: &[&str], cell: impl Fn(usize, usize) -> Cell) -> Block<'static> {
    let lettered = names.iter().map(|name| name.chars().count().max(5) + 2).sum::<usize>() > 84;
    let letter = |class: usize| char::from(b'a' + class as u8);
    let header =
        (0..names.len()).map(|class| if lettered { letter(class).into() } else { names[class].to_owned() });
    let rows = (0..names.len()).map(|a| {
        let name = if lettered { format!("{}: {}", letter(a), names[a]) } else { names[a].into() };
        [words(name)].into_iter().chain((0..names.len()).map(|b| cell(a, b))).collect::<Vec<_>>()
    });
    let rows = rows.filter(|row| row[1..].iter().any(|cell| cell.text() != Some("")));
    Block::Table(Table::new([corner.to_owned()].into_iter().chain(header), rows).without_empty_columns())
}

fn pairs(names: &[&str], view: &ClassView) -> Vec<Block<'static>> {
    if view.pairs.len() < 2 {
        return Vec::new();
    }
    let rows = view.pairs.iter().take(WORST_PAIRS).map(|pair| {
        vec![
            words(list(pair.classes.map(|class| names[class]), 2)),
            decimal(pair.auc),
            cells::percent(pair.confused),
        ]
    });
    let mut blocks = vec![
        Block::Heading("Pairs of classes, hardest first".into()),
        Block::Table(Table::new(["pair", "AUC", "taken for each other"], rows)),
    ];
    if view.pairs.len() > WORST_PAIRS && names.len() <= CLASSES_SHOWN {
        blocks.push(matrix("AUC of each pair", names, |a, b| {
            let pair =
                view.pairs.iter().find(|pair| b < a && (pair.classes == [b, a] || pair.classes == [a, b]));
            pair.map_or_else(cells::blank, |pair| {
                Cell::Shaded(three_places(pair.auc), 2.0 * (1.0 - pair.auc))
            })
        }));
    }
    blocks.push(Block::Note(
        "--classes A,B opens a pair as a problem of its own, and --positive A one class against the rest."
            .into(),
    ));
    blocks
}

fn scatters<'a>(names: &[&'a str], view: &'a ClassView) -> Option<Block<'a>> {
    let figure = |(title, scatter): (&str, &'a ScatterPoints)| {
        let title = format!("{title}{}", if scatter.held_out { ", held-out rows" } else { "" });
        let drawn = scatter.points.iter().any(|points| !points.is_empty());
        drawn.then(|| Figure { title, plot: Plot::Scatter { names: names.to_vec(), scatter } })
    };
    let views = [("Fisher's view", &view.discriminants), ("The view without labels", &view.components)];
    let figures: Vec<_> = views.into_iter().filter_map(figure).collect();
    (!figures.is_empty()).then_some(Block::Figures(figures))
}
