//! The final fit as a model that can be saved.

use super::result::Diagnosis;
use crate::model::{Boundary, Linear, Model};
use crate::table::ReadSchema;

impl Diagnosis {
    pub fn model(&self) -> Model {
        let (fitted, fits) = (&*self.fitted, &self.fitted.fits);
        let (path, at) = (fitted.path(), fits.chosen);
        let linear = |weights: &[f64], offset: f64| Linear { weights: fitted.kept(weights), offset };
        let calibration = fits.calibration();
        let (boundary, sharpness) = if let Some(threshold) = self.fit.threshold {
            let score = path.score(at);
            (
                Boundary::Threshold { score: linear(&score.weights, score.offset), threshold },
                calibration * path.squared_distance(at, 0, 1) / 2.0,
            )
        } else {
            let (weights, offsets) = path.linear(at);
            let closeness = offsets
                .iter()
                .enumerate()
                .map(|(k, &offset)| linear(crate::matrix::column(weights, k), offset))
                .collect();
            let discriminants = fitted.axes().iter().map(|axis| linear(&axis.weights, axis.offset)).collect();
            (Boundary::Nearest { closeness, discriminants }, calibration)
        };
        let kept = fitted.kept_columns();
        let in_table = kept.iter().map(|&at| fitted.dataset.columns()[at]);
        Model {
            label: self.data.label.clone(),
            classes: fitted.dataset.cohort.classes.clone(),
            na: self.spec.reading.na.clone(),
            reading: ReadSchema::of(fitted.table(), in_table, &self.data.label),
            encoder: fitted.dataset.encoder(kept.iter().copied()),
            lambda: self.fit.lambda,
            boundary,
            log_priors: path.log_priors(self.spec.priors),
            sharpness,
        }
    }
}
