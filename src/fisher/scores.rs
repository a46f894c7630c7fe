//! What the second pass over the rows finds: the sweep's figures, the thresholds and the held-out scores.

use serde::Serialize;

use crate::matrix::{Assignment, Class, NO_CLASS, count_rows};
use crate::metrics::{Confusion, HeldOut, PairAucs, Ranking};
use crate::spec::ThresholdRule;

#[derive(Debug, Clone, Default)]
pub struct NestedScores {
    /// At each λ; empty without a split.
    pub sweep: Vec<SweepScore>,
    /// The final fit's, for two classes.
    pub threshold: Option<f64>,
    pub training_confusion: Confusion,
    /// For two classes.
    pub training_ranking: Ranking,
    /// For two classes, the held-out scores of all folds.
    pub held_ranking: Ranking,
    pub held_out: Option<HeldOut>,
    pub pair_aucs: PairAucs,
    /// Held out. For two classes the score; for more, the true class's lead over the best other.
    pub by_row: Vec<f64>,
    /// By row, held out; [`NO_CLASS`] for a row that was never held out.
    pub predicted: Vec<Class>,
    /// For two classes, the rules to compare.
    pub rules: Vec<RuleOutcome>,
}

/// What one rule for the threshold gives.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RuleOutcome {
    /// How the threshold is found.
    pub rule: ThresholdRule,
    /// The final fit's threshold under this rule.
    pub threshold: f64,
    /// Nested, like the held-out figures.
    pub confusion: Confusion,
}

/// Out-of-fold figures at one λ.
#[derive(Debug, Clone, Default)]
pub struct SweepScore {
    pub auc: Option<f64>,
    /// For two classes, the best cut by the metric.
    pub threshold: Option<f64>,
    pub confusion: Confusion,
    /// For two classes, all folds' scores.
    pub ranking: Ranking,
}

impl NestedScores {
    /// Before any of `rows` rows is scored.
    pub(super) fn blank(rows: usize) -> Self {
        Self { by_row: vec![0.0; rows], predicted: vec![NO_CLASS; rows], ..Self::default() }
    }

    /// The rows that were held out, ascending.
    pub fn held_rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.predicted.len()).filter(|&row| self.predicted[row] != NO_CLASS)
    }

    /// Sums up the held-out predictions, once they are all in.
    pub(super) fn hold_out(
        &mut self,
        assignment: &Assignment,
        aucs: PairAucs,
        average_precision: Option<f64>,
    ) {
        let (classes, predicted) = (assignment.classes, &self.predicted);
        let cell = |row: usize| match predicted[row] {
            NO_CLASS => usize::MAX,
            predicted => usize::from(assignment.class[row]) * classes + usize::from(predicted),
        };
        let cells = count_rows(predicted.len(), classes * classes, cell);
        let confusion = Confusion(cells.chunks(classes).map(Vec::from).collect());
        let independent = assignment.independent.as_deref();
        self.held_out = aucs.mean().map(|auc| HeldOut::new(auc, average_precision, confusion, independent));
        self.pair_aucs = aucs;
    }
}
