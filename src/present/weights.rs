//! The weights, with the figures that keep them honest.

use foldhash::HashMap;

use super::sweep::{LAMBDA_AXIS, log_lambda};
use super::words::signed;
use super::{Bar, Chart, Element, Emphasis, Listing, Stroke, Topic, Trace};
use crate::diagnosis::{ColumnImportance, Diagnosis, Importance, Separability};
use crate::table::Table;
use crate::text::percent;

/// A column shows this many of its levels until they are all asked for.
const FEW_LEVELS: usize = 3;
const REPORTED_ROWS: usize = 20;
const PATHS: usize = 4;

pub const WEIGHTS: Topic = Topic {
    title: "Weights",
    heading: "",
    explanation: "A weight is a column's part in the best direction, on z-scores; it misleads when columns are \
        correlated, and one that flips changes sign across folds or λ. Beside it stand the correlation with the score, \
        the AUC alone, and the share of the separation lost by dropping it, which for a spare column is next to none.",
    stage: None,
    when_empty: "",
    build: |diagnosis, _| {
        let weights = Weights::of(diagnosis);
        let rows = weights.arrange(WeightOrder::Weight, false, |_| true);
        vec![lead(diagnosis), weights.listing(rows, WeightOrder::Weight)]
    },
};

pub const PATH: Topic = Topic {
    title: "λ path",
    explanation: "Each line is a weight as λ grows, from the exact solution on the left to the plain difference of \
        means on the right. A weight that swings or changes sign along the way is not one to interpret.",
    build: |diagnosis, _| vec![path(diagnosis, 0)],
    ..WEIGHTS
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WeightOrder {
    #[default]
    Weight,
    Correlation,
    Alone,
    Loss,
    Column,
}

impl WeightOrder {
    pub fn next(self) -> Self {
        match self {
            Self::Weight => Self::Correlation,
            Self::Correlation => Self::Alone,
            Self::Alone => Self::Loss,
            Self::Loss => Self::Column,
            Self::Column => Self::Weight,
        }
    }
}

/// The figures behind the listing. Provisional ones have no `columns` yet.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub table: &'a Table,
    pub features: &'a [Importance],
    pub columns: &'a [ColumnImportance],
}

#[derive(Clone, Copy)]
pub struct WeightRow {
    /// The table's column.
    pub column: usize,
    /// A position in `features`; for the head of a group, that of its largest.
    pub feature: usize,
    /// A position in `columns`; `None` for a level.
    whole: Option<usize>,
    kind: RowKind,
}

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Single,
    /// The head of this many features.
    Group(usize),
    Level,
}

pub fn are_noise(diagnosis: &Diagnosis) -> bool {
    diagnosis.verdict.separability == Separability::None
}

/// What to know before reading any weight.
pub fn lead(diagnosis: &Diagnosis) -> Element<'static> {
    let doubt = |text: &str| Element::Text(text.into(), Emphasis::Warning);
    match (diagnosis.verdict.separability, &diagnosis.data.classes[..]) {
        (Separability::None, _) => doubt("The classes do not separate, so these weights are noise."),
        (Separability::Unknown, _) => {
            doubt("These weights may be noise: there are too few rows to test them.")
        }
        (_, [_, positive]) => {
            Element::plain(format!("With a positive weight, higher values point to {}.", positive.name))
        }
        _ => Element::plain("The weights are those of the first discriminant; the loss counts them all."),
    }
}

impl<'a> Weights<'a> {
    pub fn of(diagnosis: &'a Diagnosis) -> Self {
        Self {
            table: diagnosis.fitted.table(),
            features: &diagnosis.importance,
            columns: &diagnosis.column_importance,
        }
    }

    /// Groups the features under the columns that are `wanted`, in the order asked for.
    pub fn arrange(
        self,
        order: WeightOrder,
        all_levels: bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<WeightRow> {
        let Self { features, columns, .. } = self;
        let whole_of: HashMap<usize, usize> = columns.iter().map(|whole| whole.column).zip(0..).collect();
        let mut shown: Vec<_> = (0..features.len()).filter(|&at| wanted(features[at].column)).collect();
        shown.sort_by_key(|&at| features[at].column);
        let merit = |group: &[usize]| {
            let whole = whole_of.get(&features[group[0]].column).map(|&at| &columns[at]);
            let most = |figure: fn(&Importance) -> f64| {
                group.iter().map(|&at| figure(&features[at])).fold(0.0, f64::max)
            };
            match order {
                WeightOrder::Weight => whole.map_or(features[group[0]].weight, |whole| whole.weight).abs(),
                WeightOrder::Correlation => most(|feature| feature.structure.abs()),
                WeightOrder::Alone => most(|feature| feature.alone_auc.map_or(0.0, |auc| auc.max(1.0 - auc))),
                WeightOrder::Loss => whole.and_then(|whole| whole.drop_loss).unwrap_or(0.0),
                WeightOrder::Column => 0.0,
            }
        };
        let groups = shown.chunk_by(|&a, &b| features[a].column == features[b].column);
        let mut groups: Vec<_> = groups.map(|group| (merit(group), group)).collect();
        groups.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let mut rows = Vec::with_capacity(groups.len());
        for (_, group) in groups {
            let column = features[group[0]].column;
            let kind = if group.len() == 1 { RowKind::Single } else { RowKind::Group(group.len()) };
            rows.push(WeightRow { column, feature: group[0], whole: whole_of.get(&column).copied(), kind });
            if group.len() > 1 {
                let levels = group.iter().take(if all_levels { group.len() } else { FEW_LEVELS });
                rows.extend(levels.map(|&feature| WeightRow {
                    column,
                    feature,
                    whole: None,
                    kind: RowKind::Level,
                }));
            }
        }
        rows
    }

    pub fn listing(self, rows: Vec<WeightRow>, order: WeightOrder) -> Element<'a> {
        let title = |title: &str, own| if own == order { format!("{title} ↓") } else { title.into() };
        let whole = move |row: WeightRow| row.whole.map(|at| &self.columns[at]);
        // The head of a group has no figures of a single feature.
        let own = move |row: WeightRow| {
            (!matches!(row.kind, RowKind::Group(_))).then(|| &self.features[row.feature])
        };
        let weight =
            move |row: WeightRow| whole(row).map_or(self.features[row.feature].weight, |whole| whole.weight);
        let largest = rows.iter().map(|&row| weight(row).abs()).fold(0.0, f64::max);
        let marks = move |row: WeightRow| {
            let flips = own(row).is_some_and(|own| own.flips_across_folds || own.flips_across_lambda);
            match (flips, whole(row).is_some_and(|whole| whole.dispensable)) {
                (true, true) => "spare, flips",
                (true, false) => "flips",
                (false, true) => "spare",
                (false, false) => "",
            }
        };
        let loss =
            move |row| whole(row).map_or(own(row).and_then(|own| own.drop_loss), |whole| whole.drop_loss);
        let range = move |row| {
            own(row)?.fold_range.map(|[low, high]| format!("{} to {}", signed(low, 2), signed(high, 2)))
        };
        Listing::of(rows)
            .words(&title("column", WeightOrder::Column), move |row| self.name(row))
            .bars("", move |row| {
                Emphasis::Class((weight(row) > 0.0).into()).on(Bar::Signed(weight(row) / largest))
            })
            .figures(&title("weight", WeightOrder::Weight), move |row| signed(weight(row), 2))
            .figures(&title("corr", WeightOrder::Correlation), move |row| {
                own(row).map(|own| signed(own.structure, 2))
            })
            .figures(&title("alone", WeightOrder::Alone), move |row| {
                own(row)?.alone_auc.map(crate::text::auc)
            })
            .figures(&title("loss", WeightOrder::Loss), move |row| loss(row).map(percent))
            .words("", move |row| Emphasis::Warning.on(marks(row)))
            .figures("over folds", move |row| Emphasis::Faint.on(range(row)))
            .reported(REPORTED_ROWS)
            .with_cursor()
            .done()
    }

    fn name(self, row: WeightRow) -> String {
        let (column, feature) = (&self.table.columns[row.column].name, &self.features[row.feature].feature);
        match row.kind {
            RowKind::Single => feature.clone(),
            RowKind::Group(features) => format!("{column} ({features})"),
            RowKind::Level => {
                let level = feature.strip_prefix(column).and_then(|rest| rest.strip_prefix('='));
                format!("  {}", level.unwrap_or(feature))
            }
        }
    }
}

/// One feature's weight as λ grows, with the largest others.
pub fn path(diagnosis: &Diagnosis, pointed: usize) -> Element<'static> {
    let features = &diagnosis.importance;
    let others = (0..features.len()).filter(|&at| at != pointed);
    let shown = [pointed].into_iter().chain(others).filter_map(|at| features.get(at)).take(PATHS);
    let trace = |(series, feature): (usize, &Importance)| {
        let points = diagnosis
            .sweep
            .iter()
            .zip(&feature.path)
            .map(|(row, &weight)| [log_lambda(row.lambda), weight.into()]);
        Trace::new(&feature.feature, Stroke::Series(series), points)
    };
    let mut traces: Vec<_> = shown.enumerate().map(trace).collect();
    let in_use = features.get(pointed).map(|feature| [log_lambda(diagnosis.fit.lambda), feature.weight]);
    traces.push(Trace::new("λ in use", Stroke::Here, in_use));
    Element::chart(Chart::lines("The weights as λ grows", [LAMBDA_AXIS, "weight"], 0.1, traces))
}
