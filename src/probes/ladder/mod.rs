//! The ladder of probes, a file each, with the class moments, optimiser and trees that they are built from.

mod boosting;
mod class_moments;
mod forest;
mod gini_tree;
mod gradient_tree;
mod kernel;
mod lbfgs;
mod log_loss;
mod logistic;
mod neighbours;
mod one_against_one;
mod one_against_rest;
mod qda;
mod quadratic;
mod ranks;
mod selected;
mod single_column;
mod softmax;
mod trees;

pub use self::selected::MOST_SELECTED;
use super::data::ProbeData;
use super::held_out::{HeldOutScores, SplitScores};
use super::result::ProbeKind;
use super::skip::{ProbeError, ProbeResult, SkipReason};
use super::split::SplitRows;
use crate::fisher::FitSettings;
use crate::matrix::Sample;

/// Every probe sees this many features or more. On fewer, a loss to Fisher would say nothing about the model.
pub const LEAST_SCREENED: usize = 16;

/// One probe of the ladder.
pub struct Rung {
    pub kind: ProbeKind,
    /// Scores each held-out row by a model, settings and threshold that never saw its label.
    pub held_out: fn(&ProbeData<'_>) -> ProbeResult<HeldOutScores>,
}

/// The probes that suit this sample, simplest first.
pub fn probes_for(sample: &Sample, fisher: &FitSettings) -> Vec<Rung> {
    let mut ladder = vec![
        Rung { kind: ProbeKind::SingleColumn, held_out: single_column::held_out },
        Rung { kind: ProbeKind::SelectedFisher, held_out: selected::held_out },
        Rung { kind: ProbeKind::RankFisher, held_out: ranks::held_out },
        Rung { kind: ProbeKind::Logistic, held_out: logistic::held_out },
        Rung { kind: ProbeKind::OneAgainstRest, held_out: one_against_rest::held_out },
        Rung { kind: ProbeKind::OneAgainstOne, held_out: one_against_one::held_out },
        Rung { kind: ProbeKind::Qda, held_out: qda::held_out },
        Rung { kind: ProbeKind::QuadraticTerms, held_out: quadratic::held_out },
        Rung { kind: ProbeKind::KernelFisher, held_out: kernel::held_out },
        Rung { kind: ProbeKind::Neighbours, held_out: neighbours::held_out },
        Rung { kind: ProbeKind::Trees, held_out: trees::held_out },
    ];
    if !selected::may_help(&sample.assignment, sample.x.ncols(), fisher) {
        ladder.retain(|rung| rung.kind != ProbeKind::SelectedFisher);
    }
    if sample.assignment.classes == 2 {
        // With two classes these are Fisher's own discriminant.
        ladder.retain(|rung| !matches!(rung.kind, ProbeKind::OneAgainstRest | ProbeKind::OneAgainstOne));
    }
    ladder
}
