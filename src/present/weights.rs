//! Each column's share of the separation, with its weight and the figures that keep that honest.

use super::sweep::{LAMBDA_AXIS, log_lambda};
use super::verdict::is_drift;
use super::words::signed;
use super::{Bar, Chart, Element, Emphasis, Listing, Stroke, Topic, Trace};
use crate::diagnosis::{ColumnImportance, Diagnosis, Importance, Separability};
use crate::text::{auc, count, percent};

const REPORTED_ROWS: usize = 15;
/// A column with more than this part of the largest share does real work, even if others could take it over.
const SMALL_SHARE: f64 = 0.2;
const PATHS: usize = 4;

pub const SHARES: Topic = Topic {
    title: "Shares",
    heading: "",
    explanation: "The shares split the separation among the columns and add up to 100%, while a weight is a part of \
        the best direction w, on z-scores, and misleads when columns are correlated. \"Alone\" is the AUC by itself, \
        \"loss\" the separation lost without it, and \"corr\" its correlation with the score; others can stand in for \
        one that is spare or overlaps, and a weight that flips changes sign across folds or λ.",
    stage: None,
    when_empty: "",
    build: |diagnosis, _| {
        let weights = Weights::of(diagnosis);
        let rows = weights.arrange(WeightOrder::Share, None, |_| true);
        vec![lead(diagnosis), weights.listing(rows, WeightOrder::Share)]
    },
};

pub const PATH: Topic = Topic {
    title: "λ path",
    explanation: "Each line is a weight as λ grows, from the exact solution on the left to the plain difference of \
        means on the right. A weight that swings or changes sign along the way is not one to interpret.",
    build: |diagnosis, _| vec![path(diagnosis, 0)],
    ..SHARES
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WeightOrder {
    #[default]
    Share,
    Weight,
    Alone,
    Loss,
    Correlation,
    Column,
}

impl WeightOrder {
    pub fn next(self) -> Self {
        match self {
            Self::Share => Self::Weight,
            Self::Weight => Self::Alone,
            Self::Alone => Self::Loss,
            Self::Loss => Self::Correlation,
            Self::Correlation => Self::Column,
            Self::Column => Self::Share,
        }
    }

    /// Larger comes first.
    fn of_feature(self, feature: &Importance) -> f64 {
        match self {
            Self::Share => feature.share,
            Self::Weight => feature.weight.abs(),
            Self::Alone => feature.alone_auc.map_or(0.0, |auc| auc.max(1.0 - auc)),
            Self::Loss => feature.drop_loss.unwrap_or(0.0),
            Self::Correlation => feature.structure.abs(),
            Self::Column => -(feature.position as f64),
        }
    }
}

/// The figures behind the listing, provisional or not.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub features: &'a [Importance],
    pub columns: &'a [ColumnImportance],
}

#[derive(Clone, Copy)]
pub struct WeightRow {
    /// The table's column.
    pub column: usize,
    /// A position in `features`; for a whole column, that of its largest weight.
    pub feature: usize,
    /// A position in `columns`.
    pub whole: usize,
    /// It is one of the features of the column above it.
    is_part: bool,
}

pub fn are_noise(diagnosis: &Diagnosis) -> bool {
    diagnosis.verdict.separability == Separability::None
}

/// What to know before reading any weight.
pub fn lead(diagnosis: &Diagnosis) -> Element<'static> {
    let doubt = |text: &str| Element::Text(text.into(), Emphasis::Warning);
    match (diagnosis.verdict.separability, &diagnosis.data.classes[..]) {
        (Separability::None, _) if is_drift(diagnosis) => {
            doubt("The tables look alike, so these shares are noise.")
        }
        (Separability::None, _) => {
            doubt("The classes do not separate, so these shares and weights are noise.")
        }
        (Separability::Unknown, _) => {
            doubt("These figures may be noise: there are too few rows to test them.")
        }
        _ if is_drift(diagnosis) => {
            Element::plain("A column moved if its AUC alone is far from 0.5; others only sharpen it.")
        }
        (_, [_, positive]) => {
            Element::plain(format!("With a positive weight, higher values point to '{}'.", positive.name))
        }
        _ => Element::plain("The shares count all classes; the weights are the first discriminant's."),
    }
}

impl<'a> Weights<'a> {
    pub fn of(diagnosis: &'a Diagnosis) -> Self {
        Self { features: &diagnosis.importance, columns: &diagnosis.column_importance }
    }

    /// A row for each column that is `wanted`, in the order asked for. The `unfolded` one is followed by its features.
    pub fn arrange(
        self,
        order: WeightOrder,
        unfolded: Option<usize>,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<WeightRow> {
        let of_feature = |&at: &usize| order.of_feature(&self.features[at]);
        let of_column = |column: &ColumnImportance| match order {
            WeightOrder::Share => column.share,
            WeightOrder::Weight => column.weight.abs(),
            WeightOrder::Loss => column.drop_loss.unwrap_or(0.0),
            _ => column.features.iter().map(of_feature).fold(f64::NEG_INFINITY, f64::max),
        };
        let shown = self.columns.iter().enumerate().filter(|(_, column)| wanted(column.column));
        let mut ranked: Vec<_> = shown.map(|(whole, column)| (of_column(column), whole)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let mut rows = Vec::with_capacity(ranked.len());
        for (_, whole) in ranked {
            let ColumnImportance { column, ref features, .. } = self.columns[whole];
            rows.push(WeightRow { column, feature: features[0], whole, is_part: false });
            if unfolded == Some(column) && features.len() > 1 {
                let mut parts = features.clone();
                parts.sort_by(|a, b| of_feature(b).total_cmp(&of_feature(a)));
                rows.extend(parts.into_iter().map(|feature| WeightRow {
                    column,
                    feature,
                    whole,
                    is_part: true,
                }));
            }
        }
        rows
    }

    pub fn listing(self, rows: Vec<WeightRow>, order: WeightOrder) -> Element<'a> {
        let title = |title: &str, own| if own == order { format!("{title} ↓") } else { title.into() };
        let whole = move |row: WeightRow| &self.columns[row.whole];
        // A column of several features has no figures of a single one.
        let own = move |row: WeightRow| {
            (row.is_part || whole(row).features.len() == 1).then(|| &self.features[row.feature])
        };
        let share = move |row| own(row).map_or(whole(row).share, |own| own.share);
        let largest = self.columns.first().map_or(1.0, |first| first.share);
        let weight = move |row| match own(row) {
            Some(own) => signed(own.weight, 2),
            None => format!("±{:.2}", whole(row).weight.abs()),
        };
        let marks = move |row: WeightRow| {
            let flips = own(row).is_some_and(|own| own.flips_across_folds || own.flips_across_lambda);
            let is_replaceable = !row.is_part && whole(row).dispensable;
            let need = is_replaceable.then_some(if whole(row).share < SMALL_SHARE * largest {
                "spare"
            } else {
                "overlaps"
            });
            need.into_iter().chain(flips.then_some("flips")).collect::<Vec<_>>().join(", ")
        };
        let loss = move |row| own(row).map_or(whole(row).drop_loss, |own| own.drop_loss);
        let range = move |row| {
            own(row)?.fold_range.map(|[low, high]| format!("{} to {}", signed(low, 2), signed(high, 2)))
        };
        Listing::of(rows)
            .words(&title("column", WeightOrder::Column), move |row| self.name(row))
            .figures(&title("share", WeightOrder::Share), move |row| percent(share(row)))
            .bars("", move |row| Bar::Share(share(row) / largest))
            .figures(&title("weight", WeightOrder::Weight), weight)
            .figures(&title("alone", WeightOrder::Alone), move |row| own(row)?.alone_auc.map(auc))
            .figures(&title("loss", WeightOrder::Loss), move |row| loss(row).map(percent))
            .figures(&title("corr", WeightOrder::Correlation), move |row| {
                own(row).map(|own| signed(own.structure, 2))
            })
            .words("", move |row| Emphasis::Faint.on(marks(row)))
            .figures("weight over folds", move |row| Emphasis::Faint.on(range(row)))
            .reported(REPORTED_ROWS)
            .with_cursor()
            .done()
    }

    fn name(self, row: WeightRow) -> String {
        let (column, feature) = (&self.columns[row.whole], &self.features[row.feature].feature);
        match column.features.len() {
            _ if row.is_part => {
                let level = feature.strip_prefix(&column.name).and_then(|rest| rest.strip_prefix('='));
                format!("  {}", level.unwrap_or(feature))
            }
            // The sign of its weight means nothing without the level.
            1 if feature.starts_with(&format!("{}=", column.name)) => feature.clone(),
            1 => column.name.clone(),
            features => format!("{} ({})", column.name, count(features)),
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
