//! The second pass over the rows, which differs for two classes and for more.

use super::nested::NestedFits;
use super::scores::NestedScores;
use super::{many_classes, two_classes};
use crate::error::refuse;
use crate::matrix::RowSource;
use crate::{Result, Task};

impl NestedScores {
    pub fn of(rows: &dyn RowSource, fits: &NestedFits, task: &Task) -> Result<Self> {
        let assignment = rows.assignment();
        let scores = match assignment.classes {
            2 => two_classes::score(rows, fits, task)?,
            _ => many_classes::score(rows, fits, task)?,
        };
        if assignment.plan.test_set && scores.held_out.is_none() {
            refuse!(
                Data,
                "the test rows hold fewer than two of the classes, so they cannot show a separation"
            );
        }
        Ok(scores)
    }
}
