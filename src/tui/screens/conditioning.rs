//! Conditioning: whether the covariance matrix is sound, why not, and what mends it.

use super::{Draw, List, View, absent, offer};
use crate::chart::{Curve, Trace};
use crate::diagnosis::{Conditioning, Diagnosis, Importance, Stage};
use crate::fisher::CONDITION_LIMIT;
use crate::spec::Remedy;
use crate::text::{count, number, percent};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, words};
use crate::tui::keys::Action;

/// The usual limit for a variance inflation factor.
const INFLATED: f64 = 10.0;

pub const VIEWS: &[View] = &[
    View {
        title: "Spectrum",
        explanation: "The condition number is the largest spread of the features over the smallest; above a million, \
            some direction hardly varies and the weights there are rounding noise. Adding λ lifts those directions.",
        hints: &[(&[Action::Up, Action::Down], "remedy"), (&[Action::Confirm], "adopt")],
        list: List { name: "remedies", len: |app| Some(conditioning(app)?.remedies.len()) },
        draw: Draw::Fitted(spectrum),
        act: |app, action| adopt(app, action, |all, at| Some(all.remedies.get(at)?.remedy.clone())),
        ..View::PLAIN
    },
    View {
        title: "Relations",
        explanation: "Each line is a column that others (nearly) add up to, in the columns' own units. It brings \
            nothing new and makes the weights unstable, so dropping it costs little.",
        hints: &[(&[Action::Confirm], "drop")],
        list: List { name: "relations", len: |app| Some(conditioning(app)?.relations.len()) },
        draw: Draw::Fitted(relations),
        act: |app, action| adopt(app, action, drop_relation),
        ..View::PLAIN
    },
    View {
        title: "Inflation",
        explanation: "Variance inflation says how many times noisier a weight is because other columns overlap with \
            its own. Above 10, do not read much into that weight, though the predictions may be fine.",
        hints: &[(&[Action::Toggle], "drop")],
        list: List { name: "inflation", len: |app| Some(inflated(app.diagnosis()?).count()) },
        draw: Draw::Fitted(inflation),
        column: |app| Some(most_inflated(app.diagnosis()?).get(app.cursor())?.0.column),
        ..View::PLAIN
    },
];

fn conditioning(app: &App) -> Option<&Conditioning> {
    Some(&app.diagnosis()?.conditioning)
}

fn drop_relation(all: &Conditioning, at: usize) -> Option<Remedy> {
    Some(Remedy::Drop(vec![all.relations.get(at)?.columns.first()?.clone()]))
}

fn adopt(app: &mut App, action: Action, remedy: fn(&Conditioning, usize) -> Option<Remedy>) {
    if let (Action::Confirm, Some(remedy)) =
        (action, conditioning(app).and_then(|all| remedy(all, app.cursor())))
    {
        app.apply(&remedy);
    }
}

fn spectrum(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (theme, all, lambda) = (app.look.theme, &diagnosis.conditioning, diagnosis.fit.lambda);
    let (limit, rank) = (number(CONDITION_LIMIT), format!("rank {} of {}", count(all.rank), count(all.size)));
    let (state, style) = match all.condition_number {
        sound if sound <= CONDITION_LIMIT => {
            (format!("Sound: condition number {}, under {limit}", words::condition(sound)), theme.good)
        }
        high if high.is_finite() => {
            (format!("Warning: condition number {}, above {limit}", words::condition(high)), theme.warning)
        }
        _ => ("Warning: the matrix is singular".into(), theme.warning),
    };
    pane.text(&format!("{state} · {rank}"), style.bold());
    let (in_use, left) = (words::condition(all.condition_in_use), number(all.effective_rank));
    pane.say(&match lambda {
        0.0 if all.rank < all.size => {
            "At λ = 0 the pseudo-inverse ignores the directions that do not vary.".into()
        }
        0.0 => "At λ = 0 nothing is added, and every direction is left to the data.".into(),
        _ => format!(
            "λ = {} makes it {in_use}, and leaves {left} directions to the data.",
            words::lambda(lambda)
        ),
    });
    if !all.remedies.is_empty() {
        let heads = [Head::Name("out of fold"), Head::Figure("AUC"), Head::Figure("balanced accuracy")];
        pane.bottom(all.remedies.len() + 1).table(&heads, all.remedies.len(), app.pointer(), |at| {
            let remedy = &all.remedies[at];
            [remedy.name.clone(), words::figure(remedy.auc), percent(remedy.balanced_accuracy)]
                .map(Cell::plain)
                .into()
        });
    }
    let listed = if pane.height() > 20 { 4 } else { 1 };
    all.relations.iter().take(listed).for_each(|relation| pane.line(&relation.formula, theme.warning));
    pane.skip();
    let lifted = |by: f64| -> Vec<[f64; 2]> {
        all.spectrum.iter().enumerate().map(|(at, value)| [(at + 1) as f64, (value + by).log10()]).collect()
    };
    let (raw, lifted) = (lifted(0.0), lifted(lambda));
    let mark = |mark| (raw.len() * 2 <= pane.width()).then_some(mark);
    let traces = [
        Trace { points: &lifted, style: theme.good, mark: None },
        Trace { points: &raw, style: theme.accent, mark: mark('o') },
    ];
    let ranges = [
        [1.0, all.size.min(2 * raw.len()).max(2) as f64],
        Curve::span(raw.iter().chain(&lifted).map(|at| at[1]), 1.0),
    ];
    let title = if lambda > 0.0 {
        "log10 eigenvalue of Σ, and above it of Σ + λI"
    } else {
        "log10 eigenvalue of Σ"
    };
    pane.widget(Curve {
        look: &app.look,
        traces: &traces[usize::from(lambda == 0.0)..],
        titles: ["direction", title],
        ranges,
    });
}

fn relations(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (all, theme) = (&diagnosis.conditioning, app.look.theme);
    let (Some(pointed), Some(remedy)) = (all.relations.get(app.cursor()), drop_relation(all, app.cursor()))
    else {
        let why = match inflated(diagnosis).next() {
            Some(_) => "No column is close to a combination of others.",
            None => "With more features than rows, every column is a combination of others.",
        };
        return absent(pane, app, Stage::Findings, why);
    };
    let mut list = pane.top((all.relations.len() + 1).min(pane.height() * 2 / 3));
    list.table(&[Head::Figure("R²"), Head::Rest("relation")], all.relations.len(), app.pointer(), |at| {
        vec![
            Cell::plain(format!("{:.6}", all.relations[at].r_squared)),
            Cell::plain(&all.relations[at].formula),
        ]
    });
    pane.skip();
    pane.text(&pointed.formula, theme.strong);
    pane.text(&offer(app, remedy), theme.accent);
}

fn inflated(diagnosis: &Diagnosis) -> impl Iterator<Item = (&Importance, f64)> {
    diagnosis.importance.iter().filter_map(|feature| Some((feature, feature.inflation?)))
}

fn most_inflated(diagnosis: &Diagnosis) -> Vec<(&Importance, f64)> {
    let mut features: Vec<_> = inflated(diagnosis).collect();
    features.sort_by(|a, b| b.1.total_cmp(&a.1));
    features
}

fn inflation(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (look, features) = (&app.look, most_inflated(diagnosis));
    if features.is_empty() {
        return absent(
            pane,
            app,
            Stage::Findings,
            "Inflation is not defined for this fit: it needs more rows than features, and no PCA.",
        );
    }
    let heads = [Head::Name("feature"), Head::Figure("inflation"), Head::Rest("1 to 10,000, log scale")];
    pane.table(&heads, features.len(), app.pointer(), |at| {
        let (feature, factor) = features[at];
        let style = if factor > INFLATED { look.theme.warning } else { look.theme.accent };
        let bar = Cell::bar(style, move |cells| look.bar(factor.log10() / 4.0, cells));
        vec![Cell::plain(&feature.feature), Cell::plain(number(factor)), bar]
    });
}
