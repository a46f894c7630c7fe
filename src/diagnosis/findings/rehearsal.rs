//! A remedy tried on part of a large table, so that only a promising one costs a fit on all rows.

use super::refit::Refit;
use crate::diagnosis::fitted::Fitted;
use crate::diagnosis::session::Session;
use crate::matrix::stratified_sample;
use crate::spec::{Remedy, Spec};
use crate::{Error, Result, Task};

/// Past this many rows a rehearsal saves time. It takes a third as many, on which an AUC is good to about 0.01.
const MANY_ROWS: usize = 36_000;

pub(super) struct Rehearsal {
    session: Session,
    spec: Spec,
    fitted: Fitted,
}

impl Rehearsal {
    /// `None` if the table is small, or a part of it cannot be fitted. The only error is that the work was cancelled.
    pub fn of(session: &Session, spec: &Spec, whole: &Fitted, task: &Task) -> Result<Option<Self>> {
        if whole.assignment().rows_used() <= MANY_ROWS {
            return Ok(None);
        }
        let mut rows = stratified_sample(whole.assignment(), MANY_ROWS / 3, whole.seed);
        rows.retain(|&row| row < whole.table().rows());
        let spec = Spec { set_aside: Vec::new(), ..spec.clone() };
        let prepare = || -> Result<Self> {
            let session = session.of_rows(&rows)?;
            let fitted = session.baseline(&spec, task)?;
            Ok(Self { session, spec, fitted })
        };
        match prepare() {
            Ok(rehearsal) => Ok(Some(rehearsal)),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            // The part may lack a class or a level that the spec names. The whole table then decides.
            Err(_) => Ok(None),
        }
    }

    pub fn refit(&self, remedy: &Remedy, task: &Task) -> Result<Refit> {
        Refit::of(&self.session, &self.spec, &self.fitted, remedy, task)
    }
}
