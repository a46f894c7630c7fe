//! The second pass over the rows, which differs for two classes and for more.

use rayon::prelude::*;

use super::closeness::{add_to_confusion, nearest};
use super::nested::NestedFits;
use super::scorer::{FitKey, Scorer, Stripe};
use super::scores::NestedScores;
use super::{many_classes, two_classes};
use crate::error::refuse;
use crate::matrix::RowSource;
use crate::metrics::{Confusion, round_for_ties};
use crate::{Result, Task};

impl NestedScores {
    pub fn of(rows: &dyn RowSource, fits: &NestedFits, task: &Task) -> Result<Self> {
        let assignment = rows.assignment();
        let scores = match assignment.classes {
            2 => two_classes::score(rows, fits, task)?,
            _ => many_classes::score(rows, fits, task)?,
        };
        if assignment.plan.test_set && scores.held_out.is_none() {
            refuse!(
                Data,
                "the test rows hold fewer than two of the classes, so they cannot show a separation"
            );
        }
        Ok(scores)
    }

    /// What the final fit, at its threshold, makes of its training rows as `rows` has them.
    pub fn final_confusion(&self, rows: &dyn RowSource, fits: &NestedFits, task: &Task) -> Result<Confusion> {
        let scorer = |fold| Scorer::new(fits, rows, fold, 0..0, [FitKey::final_fit(fits)]);
        let scorers: Vec<_> = fits.training.folds().map(scorer).collect();
        let log_priors = fits.final_path().log_priors(fits.settings.decision.priors);
        let of_stripe = |stripe: Stripe| {
            let mut confusion = Confusion::new(log_priors.len());
            stripe.score(rows, &scorers, task, |block, scores| {
                let predicted = match self.threshold {
                    Some(cut) => scores
                        .double
                        .col(0)
                        .iter()
                        .map(|&score| usize::from(round_for_ties(score) > cut))
                        .collect(),
                    None => nearest(scores.double.as_ref(), &log_priors),
                };
                add_to_confusion(&mut confusion, &predicted, &block.runs);
            })?;
            Ok(confusion)
        };
        let stripes = Stripe::of_folds(rows, 0..scorers.len());
        let by_stripe = stripes.into_par_iter().map(of_stripe).collect::<Result<Vec<_>>>()?;
        Ok(Confusion::sum(log_priors.len(), by_stripe))
    }
}
