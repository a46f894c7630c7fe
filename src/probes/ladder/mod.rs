//! The ladder of probes, a file each, with the class moments, optimiser and trees that they are built from.

mod boosting;
mod forest;
mod gaussians;
mod gradient_tree;
mod kernel;
mod lbfgs;
mod logistic;
mod one_against_one;
mod one_against_rest;
mod qda;
mod quadratic;
mod ranks;
mod single_column;
mod softmax;
mod tree;
mod trees;

use super::bench::Bench;
use super::held::{Guess, Held};
use super::result::ProbeKind;
use super::trial::Trial;
use crate::{Result, fisher};

pub trait Classifier: Sync {
    fn kind(&self) -> ProbeKind;

    /// A prediction for each held-out row, from a model, settings and threshold that never saw its label.
    fn held_out(&self, bench: &Bench<'_>) -> Result<Held>;
}

/// The probes that suit this many classes, simplest first.
pub fn ladder(classes: usize, fisher: &fisher::FitSettings) -> Vec<Box<dyn Classifier>> {
    let mut ladder: Vec<Box<dyn Classifier>> = vec![
        Box::new(single_column::SingleColumn),
        Box::new(ranks::RankFisher),
        Box::new(logistic::Logistic),
    ];
    if classes > 2 {
        ladder.push(Box::new(one_against_rest::OneAgainstRest));
        ladder.push(Box::new(one_against_one::OneAgainstOne));
    }
    ladder.push(Box::new(qda::Qda { textbook: fisher.lambdas == [0.0] }));
    ladder.push(Box::new(quadratic::QuadraticTerms));
    ladder.push(Box::new(kernel::KernelFisher));
    ladder.push(Box::new(trees::Trees));
    ladder
}
