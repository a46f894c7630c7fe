//! The final fit as a value that can be saved, and applied to another table. Knows no finding.

mod doubts;
mod predict;

use std::collections::BTreeMap;

pub use doubts::Doubt;
pub use predict::Predictions;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;
use crate::expression::Derived;
use crate::features::Encoder;
use crate::metrics::Calibration;
use crate::table::{NaRule, ReadSchema};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub label: String,
    pub classes: Vec<String>,
    /// The spellings of a missing value that the reader was given.
    pub na: Vec<NaRule>,
    /// How the encoder's columns were read.
    #[serde(default)]
    pub reading: ReadSchema,
    /// The derived columns that the encoder needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derive: Vec<Derived>,
    /// The lowest and highest value of each number column in the fit's table.
    #[serde(default)]
    pub ranges: BTreeMap<String, [f64; 2]>,
    pub encoder: Encoder,
    pub lambda: f64,
    pub boundary: Boundary,
    /// By class, what is added to the closeness before the nearest class is taken.
    pub log_priors: Vec<f64>,
    /// From the score, or the closeness, to probabilities.
    pub calibration: Calibration,
}

/// weights · features + offset, with weights in original units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub weights: Vec<f64>,
    pub offset: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Boundary {
    /// The second class when the score is above the threshold.
    Threshold { score: Linear, threshold: f64 },
    /// The class of the greatest closeness plus log prior. The first class's closeness is 0, and not listed.
    Nearest { closeness: Vec<Linear>, discriminants: Vec<Linear> },
}

impl Model {
    /// Those that decide come first, one for each class but the first.
    fn functions(&self) -> Vec<&Linear> {
        match &self.boundary {
            Boundary::Threshold { score, .. } => vec![score],
            Boundary::Nearest { closeness, discriminants } => closeness.iter().chain(discriminants).collect(),
        }
    }

    /// Refuses a model whose parts do not fit together, as after an edit by hand.
    pub fn check(&self) -> Result<()> {
        let deciding =
            if let Boundary::Nearest { closeness, .. } = &self.boundary { closeness.len() } else { 1 };
        let classes = self.classes.len();
        if classes != deciding + 1 || self.log_priors.len() != classes || !self.calibration.fits(classes) {
            refuse!(Model, "the model's classes do not match its weights");
        }
        let width = self.encoder.width();
        if self.functions().iter().any(|linear| linear.weights.len() != width) {
            refuse!(Model, "the model's columns do not match its weights");
        }
        Ok(())
    }

    pub fn score_names(&self) -> Vec<String> {
        match &self.boundary {
            Boundary::Threshold { .. } => vec!["score".into()],
            Boundary::Nearest { discriminants, .. } => {
                (1..=discriminants.len()).map(|at| format!("LD{at}")).collect()
            }
        }
    }
}
