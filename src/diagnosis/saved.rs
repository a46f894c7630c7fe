//! The final fit as a model that can be saved.

use super::result::Diagnosis;
use crate::Result;
use crate::expression::needed_for;
use crate::features::ColumnKind;
use crate::model::{Boundary, Linear, Model};
use crate::names::NameIndex;
use crate::table::ReadSchema;

impl Diagnosis {
    pub(crate) fn model(&self) -> Result<Model> {
        let (fitted, fits) = (&*self.fitted, &self.fitted.fits);
        let (path, at) = (fitted.path(), fits.chosen);
        let linear =
            |weights: &[f64], offset: f64| Linear { weights: fitted.of_kept_columns(weights), offset };
        let boundary = if let Some(threshold) = self.fit.threshold {
            let score = path.score(at);
            Boundary::Threshold { score: linear(&score.weights, score.offset), threshold }
        } else {
            let (weights, offsets) = path.linear(at);
            let closeness = offsets
                .iter()
                .enumerate()
                .map(|(k, &offset)| linear(crate::matrix::column(weights, k), offset))
                .collect();
            let discriminants = fitted.axes().iter().map(|axis| linear(&axis.weights, axis.offset)).collect();
            Boundary::Nearest { closeness, discriminants }
        };
        let (table, encoder) = (fitted.table(), fitted.dataset.encoder(fitted.kept_columns().into_iter()));
        let derive = needed_for(&self.spec.derive, encoder.column_names());
        let (index, inputs) =
            (NameIndex::of(table.names()), derive.iter().flat_map(|derived| derived.inputs()));
        let used: Vec<usize> =
            encoder.column_names().chain(inputs).filter_map(|name| index.position(name)).collect();
        let read =
            used.iter().copied().filter(|&column| column < table.columns.len() - self.spec.derive.len());
        let measured = used.iter().filter(|&&column| self.data.columns[column].kind == ColumnKind::Number);
        let numbers =
            measured.map(|&column| &table.columns[column]).filter(|own| own.profile.min < own.profile.max);
        Ok(Model {
            label: self.data.label.clone(),
            classes: fitted.dataset.cohort.classes.clone(),
            na: self.spec.reading.na.clone(),
            reading: ReadSchema::of(table, read, &self.data.label),
            ranges: numbers.map(|own| (own.name.clone(), [own.profile.min, own.profile.max])).collect(),
            derive,
            encoder,
            lambda: self.fit.lambda,
            boundary,
            log_priors: path.log_priors(self.spec.priors),
            calibration: fitted.calibration()?.clone(),
        })
    }
}
