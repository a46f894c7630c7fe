//! The weights, what to read beside them, the leading columns' values, and the rule.

use super::cells::{
    self, CLASSES_SHOWN, blank, class_names, decimal, more_in_json, percent, signed, with_sign, words,
};
use super::selection;
use crate::Result;
use crate::chart::width;
use crate::diagnosis::{ColumnImportance, ColumnView, Diagnosis, Importance, Separability, Stage};
use crate::metrics::Distribution;
use crate::report::document::{Bar, Block, Cell, Figure, Plot, Table};
use crate::text::{self, counted, significant};

const COLUMNS: usize = 15;
const LEVELS: usize = 4;
const BOX_PLOTS: usize = 4;
const RULE_TERMS: usize = 60;

const LEGEND: &str = "A weight is a part of the unit direction, on z-scores, and alone it misleads when \
    columns are correlated. Structure is the correlation with the score, and drop loss the share of the \
    separation lost without the column. A weight that flips changes sign across folds or λ; a spare column \
    costs next to nothing to drop by itself.";

pub fn blocks(diagnosis: &Diagnosis) -> Result<Vec<Block<'_>>> {
    let mut blocks = Vec::new();
    let opening = match (diagnosis.verdict.separability, &diagnosis.data.classes[..]) {
        (Separability::None, _) => {
            "These weights are noise: the fit does no better than chance on rows it has not seen.".into()
        }
        (Separability::Unknown, _) => {
            "These weights may be noise: there are too few rows to test them.".into()
        }
        (_, [_, positive]) => format!("A positive weight points to {}.", positive.name),
        _ => "The weights are those of the first discriminant; drop loss counts them all.".into(),
    };
    blocks.extend([Block::Paragraph(opening), Block::Table(weights(diagnosis))]);
    blocks.extend(more_in_json(COLUMNS, diagnosis.column_importance.len(), "column"));
    blocks.push(Block::Note(LEGEND.into()));
    blocks.extend(values_by_class(diagnosis)?);
    blocks.extend(diagnosis.selection.iter().flat_map(selection::blocks));
    blocks.extend(rule(diagnosis));
    Ok(blocks)
}

fn weights(diagnosis: &Diagnosis) -> Table {
    let largest = diagnosis.column_importance.first().map_or(1.0, |column| column.weight.abs());
    let bar = |weight: f64| Cell::Bar(Bar::Signed(weight / largest));
    let feature_row = |name: Cell, feature: &Importance, column: Option<&ColumnImportance>| {
        let unstable = (feature.flips_across_folds || feature.flips_across_lambda).then_some("flips");
        let marks: Vec<_> = unstable.into_iter().chain(column.and_then(spare)).collect();
        let range =
            feature.fold_range.map(|[low, high]| format!("{} to {}", with_sign(low, 2), with_sign(high, 2)));
        vec![
            name,
            signed(feature.weight, 2),
            bar(feature.weight),
            Cell::Number(range.unwrap_or_default()),
            signed(feature.structure, 2),
            decimal(feature.alone_auc),
            percent(column.and_then(|column| column.drop_loss).or(feature.drop_loss)),
            words(marks.join(", ")),
        ]
    };
    let mut rows = Vec::new();
    for column in diagnosis.column_importance.iter().take(COLUMNS) {
        let mut features = column.features.iter().map(|&at| &diagnosis.importance[at]);
        if column.features.len() == 1 {
            rows.extend(features.map(|only| feature_row(words(&only.feature), only, Some(column))));
            continue;
        }
        let (loss, mark) = (percent(column.drop_loss), words(spare(column).unwrap_or_default()));
        rows.push(vec![
            words(&column.name),
            signed(column.weight, 2),
            bar(column.weight),
            blank(),
            blank(),
            blank(),
            loss,
            mark,
        ]);
        for feature in features.by_ref().take(LEVELS) {
            let level = feature.feature.strip_prefix(&column.name).and_then(|rest| rest.strip_prefix('='));
            rows.push(feature_row(Cell::Indented(level.unwrap_or(&feature.feature).into()), feature, None));
        }
        if let more @ 1.. = features.count() {
            let name = Cell::Indented(format!("and {}", counted(more, "more level")));
            rows.push([name].into_iter().chain(std::iter::repeat_with(blank).take(7)).collect());
        }
    }
    let header = ["column", "weight", "", "across folds", "structure", "AUC alone", "drop loss", ""];
    Table::new(header, rows).without_empty_columns()
}

fn spare(column: &ColumnImportance) -> Option<&'static str> {
    column.dispensable.then_some("spare")
}

/// The columns that do best alone, which need not weigh most: numbers as box plots, and the first text column as a table.
fn values_by_class(diagnosis: &Diagnosis) -> Result<Vec<Block<'_>>> {
    let names = class_names(diagnosis);
    if names.len() > CLASSES_SHOWN || diagnosis.pending.contains(&Stage::Findings) {
        return Ok(Vec::new());
    }
    let (mut figures, mut levels) = (Vec::new(), None);
    let alone = |column: &ColumnImportance| {
        column.features.iter().filter_map(|&at| diagnosis.importance[at].alone_auc).fold(0.0, f64::max)
    };
    let mut columns: Vec<_> = diagnosis.column_importance.iter().collect();
    columns.sort_by(|a, b| alone(b).total_cmp(&alone(a)));
    for column in columns.into_iter().take(BOX_PLOTS) {
        match diagnosis.fitted.column_view(column.column)? {
            ColumnView::Numbers(classes) => {
                let five =
                    |class: &Distribution| [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| class.quantile(share));
                let (fives, range) = (classes.iter().map(five).collect(), Distribution::plot_range(&classes));
                figures.push(Figure {
                    title: column.name.clone(),
                    plot: Plot::Boxes { names: names.clone(), fives, range },
                });
            }
            ColumnView::Levels(counts) if names.len() <= 5 => {
                levels.get_or_insert_with(|| level_shares(&column.name, &names, &counts));
            }
            ColumnView::Levels(_) => {}
        }
    }
    let mut blocks = Vec::new();
    if !figures.is_empty() {
        blocks.push(Block::Figures(figures));
        blocks.push(Block::Note(
            "A box spans the middle half of a class, and its whiskers the 5th to the 95th percentile.".into(),
        ));
    }
    blocks.extend(levels.map(Block::Table));
    if !blocks.is_empty() {
        blocks.insert(0, Block::Heading("The columns that do best alone".into()));
    }
    Ok(blocks)
}

fn level_shares(column: &str, names: &[&str], levels: &[(String, Vec<usize>)]) -> Table {
    let rows = levels.iter().take(2 * LEVELS).map(|(level, counts)| {
        let rows: usize = counts.iter().sum();
        let shares = counts.iter().map(|&count| count as f64 / rows as f64);
        let shares = shares.map(|share| Cell::Shaded(text::percent(share), share));
        [words(level), cells::count(rows)].into_iter().chain(shares).collect::<Vec<_>>()
    });
    Table::new([column, "rows"].iter().chain(names).copied(), rows)
}

fn rule(diagnosis: &Diagnosis) -> Vec<Block<'static>> {
    let (Some(rule), [_, positive]) = (&diagnosis.fit.rule, &diagnosis.data.classes[..]) else {
        return Vec::new();
    };
    let heading = Block::Heading("The rule, in the columns' own units".into());
    if rule.terms.len() > RULE_TERMS {
        let too_long = format!(
            "It has {}. The JSON report holds it, and sepscope fit saves it.",
            counted(rule.terms.len(), "term")
        );
        return vec![heading, Block::Paragraph(too_long)];
    }
    let mut lines = vec![significant(rule.intercept, 6)];
    for (weight, term) in rule.weights.iter().zip(&rule.terms) {
        let term =
            format!(" {} {}·{term}", if *weight < 0.0 { '-' } else { '+' }, significant(weight.abs(), 6));
        match lines.last_mut() {
            Some(line) if width(line) + width(&term) <= 78 => line.push_str(&term),
            _ => lines.push(term),
        }
    }
    vec![
        heading,
        Block::Paragraph(format!("A row is called {} when this sum is above 0:", positive.name)),
        Block::Code(lines),
    ]
}
