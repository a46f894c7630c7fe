//! A sample without the rows that copy others, which any flexible rule could learn by heart.

use super::sample::Sample;
use crate::Result;

impl Sample {
    /// This sample less the rows of the data for which `is_copy` holds. `None` if too little would be left to judge by.
    pub fn without(&self, is_copy: impl Fn(usize) -> bool) -> Result<Option<Self>> {
        let kept = (0..self.rows.len()).filter(|&at| !is_copy(self.rows[at]));
        let mut rest = Self::at(&self.versioned(), kept.collect())?;
        rest.rows.iter_mut().for_each(|row| *row = self.rows[*row]);
        rest.class_weights.iter_mut().zip(&self.class_weights).for_each(|(own, before)| *own *= before);
        let held_out = rest.assignment.outer();
        let is_judged =
            |&class: &usize| held_out.iter().any(|split| rest.assignment.counts[split.test][class] > 0);
        let usable = (0..rest.assignment.classes).filter(is_judged).count() >= 2;
        Ok(usable.then_some(Self { is_whole: self.is_whole, ..rest }))
    }
}
