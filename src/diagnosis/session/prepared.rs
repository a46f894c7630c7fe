//! A spec whose rows have been encoded and summed, and which is ready to be fitted.

use std::sync::Arc;

use crate::dataset::{ColumnState, Dataset};
use crate::diagnosis::fitted::Fitted;
use crate::fisher::{FitSettings, FoldMoments, NestedFits, NestedScores};
use crate::matrix::RowSource;
use crate::{Result, Task};

pub(super) struct Prepared {
    pub dataset: Dataset,
    pub states: Vec<ColumnState>,
    pub settings: FitSettings,
    pub moments: Arc<FoldMoments>,
}

impl Prepared {
    /// `on_weights` sees the weights and λ before any row is scored.
    pub fn fit(
        self,
        seed: u64,
        task: &Task,
        on_weights: &mut dyn FnMut(&Dataset, &NestedFits) -> Result<()>,
    ) -> Result<Fitted> {
        let Self { dataset, states, settings, moments } = self;
        let mut fits = NestedFits::from_moments(&moments, dataset.assignment(), &settings, task, |fits| {
            on_weights(&dataset, fits)
        })?;
        let scores = NestedScores::of(&dataset, &fits, task)?;
        fits.forget_inner();
        Fitted::new(dataset, states, moments, fits, scores, seed)
    }
}
