//! The encodings fitted on one cohort. They depend on its rows alone, so a toggle need not fit them again.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::features::{EncoderInput, FittedEncoding, InstantCache, Recipe, TrainingRows};
use crate::table::Table;
use crate::{Result, Task};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EncodingKey {
    pub column: usize,
    pub recipe: Recipe,
}

#[derive(Debug, Default)]
pub struct EncodingCache {
    fitted: Mutex<HashMap<EncodingKey, Arc<FittedEncoding>>>,
    instants: InstantCache,
    test_instants: InstantCache,
}

impl EncodingCache {
    pub fn input<'a>(&'a self, table: &'a Table) -> EncoderInput<'a> {
        EncoderInput { table, dates: &self.instants }
    }

    pub fn test_input<'a>(&'a self, table: &'a Table) -> EncoderInput<'a> {
        EncoderInput { table, dates: &self.test_instants }
    }

    /// The encoding of each key. The lock is not held while fitting, since that runs on the thread pool.
    pub fn fitted<'a>(
        &self,
        keys: &[EncodingKey],
        training: impl FnOnce() -> TrainingRows<'a>,
        task: &Task,
    ) -> Result<Vec<Arc<FittedEncoding>>> {
        let lock = || self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<EncodingKey> = {
            let known = lock();
            keys.iter().copied().filter(|key| !known.contains_key(key)).collect()
        };
        if !new.is_empty() {
            let training = training();
            // Dates are parsed first, or the encodings of one date would each do it, side by side.
            for key in &new {
                if let Some(clock) = key.recipe.clock() {
                    training.input.instants(key.column, clock)?;
                }
            }
            let fit = |key: EncodingKey| {
                task.check()?;
                Ok((key, Arc::new(key.recipe.fit(&training, key.column, task)?)))
            };
            let fitted: Vec<_> = new.into_par_iter().map(fit).collect::<Result<_>>()?;
            lock().extend(fitted);
        }
        let known = lock();
        Ok(keys.iter().map(|key| known[key].clone()).collect())
    }
}
