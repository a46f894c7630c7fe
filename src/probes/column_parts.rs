//! The parts of a column on which a simple rule can be made. Most columns are one part, and a date has several.

use std::ops::Range;

use faer::Mat;

use super::level_sets::LevelSet;
use crate::linear::{argmax, dot, product};
use crate::matrix::{FeatureKind, Features, Sample, Split};

/// A column with more opaque features than this, apart from learned scores, is a vector.
const MOST_OPAQUE_PARTS: usize = 16;

/// A number, a set of levels, or a number with a level for its missing values.
pub struct ColumnPart {
    /// By row; 0 for the rows in `numbers`.
    pub levels: Vec<u16>,
    /// In ascending order of value.
    pub numbers: Vec<RowValue>,
    /// By row, its place among the numbers from −½ to ½, with ties sharing one; 0 for a row that has a level.
    pub ranks: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct RowValue {
    pub row: usize,
    pub value: f64,
}

/// No simple rule can be made on a vector.
pub fn is_vector(sample: &Sample, features: &Features, column: usize) -> bool {
    let opaque = features.columns[column].clone().filter(|&own| features.kind(own) == FeatureKind::Opaque);
    opaque.count() > MOST_OPAQUE_PARTS + learned_scores(sample, features, column).flatten().count()
}

/// The features of each of a column's learned scores.
pub fn learned_scores(
    sample: &Sample,
    features: &Features,
    column: usize,
) -> impl Iterator<Item = Range<usize>> {
    let scores = sample.versions.scored().iter().map(|score| score.features.clone());
    scores.filter(move |own| features.columns[column].contains(&own.start))
}

impl ColumnPart {
    /// There is at least one. Only the parts that are learned scores depend on the split.
    pub fn all(sample: &Sample, features: &Features, column: usize, split: Split) -> Vec<Self> {
        let unmarked = || vec![0; sample.x.nrows()];
        let scores: Vec<_> = learned_scores(sample, features, column).collect();
        let is_number =
            |own: &usize| !features.is_indicator(*own) && !scores.iter().any(|score| score.contains(own));
        let mut numbers: Vec<usize> = features.columns[column].clone().filter(is_number).collect();
        if is_vector(sample, features, column) {
            numbers.clear();
        }
        let mut sets = LevelSet::of_column(sample, features, column);

        let mut parts = Vec::new();
        if let ([number], [set]) = (&numbers[..], &mut sets[..]) {
            parts.push(Self::of_number(sample.x.col_as_slice(*number), std::mem::take(&mut set.levels)));
        } else {
            parts.extend(numbers.iter().map(|&own| Self::of_number(sample.x.col_as_slice(own), unmarked())));
            parts.extend(sets.into_iter().map(|set| Self::of_levels(set.levels)));
        }
        let stored = sample.versions.columns(split.test);
        let version = |own: usize| sample.stored_column(stored.as_ref().map_or(own, |stored| stored[own]));
        for score in scores {
            parts.push(match &Vec::from_iter(score.map(version))[..] {
                [values] => Self::of_number(values, unmarked()),
                several => Self::of_levels(nearest_centroids(several, sample, split)),
            });
        }
        if parts.is_empty() {
            parts.push(Self::of_levels(unmarked()));
        }
        parts
    }

    fn of_levels(levels: Vec<u16>) -> Self {
        Self { ranks: vec![0.0; levels.len()], levels, numbers: Vec::new() }
    }

    fn of_number(values: &[f64], levels: Vec<u16>) -> Self {
        let unmarked = (0..values.len()).filter(|&row| levels[row] == 0);
        let mut numbers: Vec<_> = unmarked.map(|row| RowValue { row, value: values[row] }).collect();
        numbers.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let (mut ranks, mut below) = (vec![0.0; levels.len()], 0);
        for tie in numbers.chunk_by(|a, b| a.value == b.value) {
            let rank = (below as f64 + tie.len() as f64 / 2.0) / numbers.len() as f64 - 0.5;
            tie.iter().for_each(|own| ranks[own.row] = rank);
            below += tie.len();
        }
        Self { levels, numbers, ranks }
    }
}

/// By row, the class whose training rows lie nearest on average, on a score of several features.
fn nearest_centroids(score: &[&[f64]], sample: &Sample, split: Split) -> Vec<u16> {
    let (assignment, counts) = (&sample.assignment, sample.assignment.class_counts(split.train));
    let mut centroids = Mat::zeros(score.len(), assignment.classes);
    for (feature, values) in score.iter().enumerate() {
        for (row, class, _) in assignment.used().filter(|&(_, _, fold)| split.train.contains(fold)) {
            centroids[(feature, class)] += values[row] / counts[class] as f64;
        }
    }
    let half_square = |class: usize| dot(centroids.col_as_slice(class), centroids.col_as_slice(class)) / 2.0;
    let half_squares: Vec<f64> = (0..assignment.classes).map(half_square).collect();
    let x = Mat::from_fn(sample.x.nrows(), score.len(), |row, feature| score[feature][row]);
    let products = product(centroids.transpose(), x.transpose());
    let nearest =
        |row: usize| argmax(products.col_as_slice(row).iter().zip(&half_squares).map(|(a, b)| a - b));
    (0..x.nrows()).map(|row| nearest(row) as u16).collect()
}
