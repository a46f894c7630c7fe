//! The encodings fitted on one cohort. They depend on its rows alone, so a toggle need not fit them again.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::features::{FittedEncoding, Recipe, TrainingRows};
use crate::matrix::Assignment;
use crate::table::Table;
use crate::{Result, Task};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EncodingKey {
    pub column: usize,
    pub recipe: Recipe,
}

#[derive(Debug, Default)]
pub struct EncodingCache(Mutex<HashMap<EncodingKey, Arc<FittedEncoding>>>);

impl EncodingCache {
    /// The encoding of each key. The lock is not held while fitting, since that runs on the thread pool.
    pub fn fitted(
        &self,
        keys: &[EncodingKey],
        table: &Table,
        assignment: &Assignment,
        task: &Task,
    ) -> Result<Vec<Arc<FittedEncoding>>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<EncodingKey> = {
            let known = lock();
            keys.iter().copied().filter(|key| !known.contains_key(key)).collect()
        };
        if !new.is_empty() {
            let training = TrainingRows::new(table, assignment);
            let fit = |key: EncodingKey| {
                task.check()?;
                Ok((key, Arc::new(key.recipe.fit(&training, key.column)?)))
            };
            let fitted: Vec<_> = new.into_par_iter().map(fit).collect::<Result<_>>()?;
            lock().extend(fitted);
        }
        let known = lock();
        Ok(keys.iter().map(|key| known[key].clone()).collect())
    }
}
