//! The confusion matrix and the figures that follow from it.

use std::borrow::Borrow;

use serde::Serialize;

use super::auc::auc_interval;
use crate::spec::Metric;

/// A recall that misses its floor by less than this is rounding error.
const RECALL_TOLERANCE: f64 = 1e-12;

/// Rows are true classes and columns predicted ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

impl Confusion {
    /// A matrix of zeros.
    pub fn new(classes: usize) -> Self {
        Self(vec![vec![0; classes]; classes])
    }

    /// Counts pairs of true and predicted class.
    pub fn of(classes: usize, rows: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut confusion = Self::new(classes);
        rows.into_iter().for_each(|(truth, predicted)| confusion.0[truth][predicted] += 1);
        confusion
    }

    /// Adds another matrix, cell by cell.
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().flatten().zip(other.0.iter().flatten()).for_each(|(sum, count)| *sum += count);
    }

    /// The sum of some matrices, cell by cell.
    pub fn sum(classes: usize, parts: impl IntoIterator<Item = impl Borrow<Self>>) -> Self {
        let mut sum = Self::new(classes);
        parts.into_iter().for_each(|part| sum.add(part.borrow()));
        sum
    }

    /// The rows that truly are of a class.
    pub fn actual(&self, class: usize) -> usize {
        self.0[class].iter().sum()
    }

    /// The rows that were taken for a class.
    pub fn predicted(&self, class: usize) -> usize {
        self.0.iter().map(|row| row[class]).sum()
    }

    /// All rows.
    pub fn rows(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// The rows that were taken for another class.
    pub fn errors(&self) -> usize {
        self.rows() - (0..self.0.len()).map(|class| self.0[class][class]).sum::<usize>()
    }

    /// The classes that have rows.
    pub fn present(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.0.len()).filter(|&class| self.actual(class) > 0)
    }

    /// The share of a class's rows that were found.
    pub fn recall(&self, class: usize) -> f64 {
        ratio(self.0[class][class], self.actual(class))
    }

    /// The share of the rows taken for a class that are of it.
    pub fn precision(&self, class: usize) -> f64 {
        ratio(self.0[class][class], self.predicted(class))
    }

    /// The share of rows that are right.
    pub fn accuracy(&self) -> f64 {
        ratio(self.rows() - self.errors(), self.rows())
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        self.mean_over_classes(|class| self.recall(class))
    }

    /// (balanced accuracy − 1/K) / (1 − 1/K): 0 by chance and 1 without errors. For two classes, Youden's J.
    pub fn skill(&self) -> f64 {
        let chance = 1.0 / self.present().count().max(2) as f64;
        (self.balanced_accuracy() - chance) / (1.0 - chance)
    }

    /// The standard error of the balanced accuracy, were the rows independent.
    pub fn standard_error(&self) -> f64 {
        // One added hit and one added miss keep a small class without errors from looking certain.
        let variance = |class: usize| {
            let recall = ratio(self.0[class][class] + 1, self.actual(class) + 2);
            recall * (1.0 - recall) / self.actual(class) as f64
        };
        (self.mean_over_classes(variance) / self.present().count().max(1) as f64).sqrt()
    }

    fn mean_over_classes(&self, figure: impl Fn(usize) -> f64) -> f64 {
        self.present().map(figure).sum::<f64>() / self.present().count().max(1) as f64
    }

    fn f1(&self, class: usize) -> f64 {
        ratio(2 * self.0[class][class], self.actual(class) + self.predicted(class))
    }

    /// Matthews' correlation, in Gorodkin's form for any number of classes.
    fn mcc(&self) -> f64 {
        let rows = self.rows() as f64;
        let (mut chance, mut actual, mut predicted) = (0.0, 1.0, 1.0);
        for class in 0..self.0.len() {
            let (a, p) = (self.actual(class) as f64 / rows, self.predicted(class) as f64 / rows);
            (chance, actual, predicted) = (chance + a * p, actual - a * a, predicted - p * p);
        }
        if actual * predicted > 0.0 { (self.accuracy() - chance) / (actual * predicted).sqrt() } else { 0.0 }
    }

    /// The metric's value. The last class is the positive one; with more than two, F1 is their mean.
    pub fn metric(&self, metric: Metric) -> f64 {
        let positive = self.0.len() - 1;
        match metric {
            Metric::Balanced => self.balanced_accuracy(),
            Metric::Accuracy => self.accuracy(),
            Metric::Youden => self.skill(),
            Metric::F1 if positive == 1 => self.f1(positive),
            Metric::F1 => self.mean_over_classes(|class| self.f1(class)),
            Metric::Mcc => self.mcc(),
            Metric::Recall(wanted) if self.recall(positive) < wanted - RECALL_TOLERANCE => 0.0,
            Metric::Recall(_) => self.precision(positive),
            Metric::Cost { miss, false_alarm } => {
                (miss * self.0[positive][0] as f64 + false_alarm * self.0[0][positive] as f64)
                    / self.rows().max(1) as f64
            }
        }
    }

    /// The metric, turned so that higher is better.
    pub fn merit(&self, metric: Metric) -> f64 {
        if metric.lower_is_better() { -self.metric(metric) } else { self.metric(metric) }
    }
}

/// Figures from rows whose labels touched nothing that scored them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HeldOut {
    /// The mean over folds and pairs of classes.
    pub auc: f64,
    /// Its 95% interval.
    pub auc_interval: [f64; 2],
    /// The share of rows that are right.
    pub accuracy: f64,
    /// The mean recall of the classes that have rows.
    pub balanced_accuracy: f64,
    /// By class.
    pub precision: Vec<f64>,
    /// By class.
    pub recall: Vec<f64>,
    /// For two classes.
    pub average_precision: Option<f64>,
    /// The counts behind the other figures.
    pub confusion: Confusion,
}

impl HeldOut {
    /// `independent` counts each class's independent units, where they are groups and not rows.
    pub fn new(
        auc: f64,
        average_precision: Option<f64>,
        confusion: Confusion,
        independent: Option<&[usize]>,
    ) -> Self {
        let classes = 0..confusion.0.len();
        let units = |class| {
            confusion.actual(class).min(independent.map_or(usize::MAX, |counts| counts[class].max(1)))
        };
        Self {
            auc,
            auc_interval: auc_interval(auc, &confusion.present().map(units).collect::<Vec<_>>()),
            accuracy: confusion.accuracy(),
            balanced_accuracy: confusion.balanced_accuracy(),
            precision: classes.clone().map(|class| confusion.precision(class)).collect(),
            recall: classes.map(|class| confusion.recall(class)).collect(),
            average_precision,
            confusion,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_of_one_matrix() {
        let confusion = Confusion(vec![vec![80, 20], vec![10, 40]]);
        let mcc = (80.0 * 40.0 - 20.0 * 10.0) / (100.0f64 * 50.0 * 90.0 * 60.0).sqrt();
        for (metric, expected) in [
            (Metric::Balanced, 0.8),
            (Metric::Accuracy, 0.8),
            (Metric::Youden, 0.6),
            (Metric::F1, 80.0 / 110.0),
            (Metric::Mcc, mcc),
            (Metric::Recall(0.8), 40.0 / 60.0),
            (Metric::Recall(0.9), 0.0),
            (Metric::Cost { miss: 5.0, false_alarm: 1.0 }, 70.0 / 150.0),
        ] {
            assert!((confusion.metric(metric) - expected).abs() < 1e-12, "{metric}");
        }
    }
}
