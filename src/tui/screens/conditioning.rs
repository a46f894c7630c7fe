//! Conditioning: adopting a remedy for the matrix, or dropping a column that others repeat.

use super::{List, View};
use crate::diagnosis::Conditioning;
use crate::present::conditioning::{INFLATION, RELATIONS, SPECTRUM, inflated};
use crate::spec::Remedy;
use crate::tui::app::App;
use crate::tui::keys::Action;

pub const VIEWS: &[View] = &[
    View {
        hints: &[(&[Action::Up, Action::Down], "remedy"), (&[Action::Confirm], "adopt")],
        list: List { name: "remedies", len: |app| Some(app.diagnosis()?.conditioning.remedies.len()) },
        act: |app, action| adopt(app, action, |all, at| Some(all.remedies.get(at)?.remedy.clone())),
        ..View::of(&SPECTRUM)
    },
    View {
        hints: &[(&[Action::Confirm], "drop the column on the left")],
        list: List { name: "relations", len: |app| Some(app.diagnosis()?.conditioning.relations.len()) },
        act: |app, action| {
            adopt(app, action, |all, at| {
                Some(Remedy::Drop(vec![all.relations.get(at)?.columns.first()?.clone()]))
            })
        },
        ..View::of(&RELATIONS)
    },
    View {
        hints: &[(&[Action::Toggle], "drop")],
        list: List { name: "inflation", len: |app| Some(inflated(app.diagnosis()?).len()) },
        column: |app| inflated(app.diagnosis()?).get(app.cursor()).map(|(feature, _)| feature.column),
        ..View::of(&INFLATION)
    },
];

fn adopt(app: &mut App, action: Action, remedy: fn(&Conditioning, usize) -> Option<Remedy>) {
    let remedy = app.diagnosis().and_then(|diagnosis| remedy(&diagnosis.conditioning, app.cursor()));
    if let (Action::Confirm, Some(remedy)) = (action, remedy) {
        app.apply(&remedy);
    }
}
