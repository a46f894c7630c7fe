//! What in the new rows makes their predictions doubtful.

use std::fmt::{self, Display};

use super::Model;
use crate::Result;
use crate::features::Unseen;
use crate::names::NameIndex;
use crate::table::{Cells, Table};
use crate::text::{counted, significant};

/// Far outside means this many training ranges beyond either end, which a change of unit does and a tail seldom.
const FAR_RANGES: f64 = 1.0;
/// In fewer rows, a column may well be missing throughout by chance.
const LEAST_ROWS_ALL_MISSING: usize = 2;

#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    Unseen(Unseen),
    AllMissing { column: String },
    FarOutside { column: String, cells: usize, example: f64, range: [f64; 2] },
}

impl Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unseen(Unseen { column, cells, example }) => {
                write!(
                    f,
                    "{column}: {} that the model has not seen, such as '{example}'",
                    counted(*cells, "cell")
                )
            }
            Self::AllMissing { column } => {
                write!(f, "{column}: every cell is missing, so the predictions do without it")
            }
            Self::FarOutside { column, cells, example, range } => {
                let [example, low, high] = [*example, range[0], range[1]].map(|value| significant(value, 4));
                let cells = counted(*cells, "cell");
                write!(
                    f,
                    "{column}: {cells} far outside the training range of {low} to {high}, such as {example}; check the unit"
                )
            }
        }
    }
}

impl Model {
    pub(super) fn doubts(&self, table: &Table, unseen: Vec<Unseen>) -> Result<Vec<Doubt>> {
        let mut used: Vec<&str> =
            self.encoder.columns.iter().map(|encoding| encoding.column.as_str()).collect();
        used.dedup();
        let (mut doubts, columns) = (Vec::new(), NameIndex::of(table.names()));
        for (name, column) in used.into_iter().filter_map(|name| Some((name, columns.position(name)?))) {
            let profile = &table.columns[column].profile;
            if profile.filled == 0 && table.rows() >= LEAST_ROWS_ALL_MISSING {
                doubts.push(Doubt::AllMissing { column: name.into() });
            } else if let Some(&range) = self.ranges.get(name) {
                doubts.extend(far_outside(table, column, range)?);
            }
        }
        doubts.extend(unseen.into_iter().map(Doubt::Unseen));
        Ok(doubts)
    }
}

fn far_outside(table: &Table, column: usize, range @ [low, high]: [f64; 2]) -> Result<Option<Doubt>> {
    let (own, reach) = (&table.columns[column], FAR_RANGES * (high - low));
    let is_far = |value: f64| value < low - reach || value > high + reach;
    let Some(example) = [own.profile.max, own.profile.min].into_iter().find(|&value| is_far(value)) else {
        return Ok(None);
    };
    let mut cells = 0;
    for index in 0..table.chunk_rows().len() {
        if let Cells::Numbers(values) = table.chunk_of(index, &[column])?.cells(column) {
            cells += values.iter().filter(|&&value| is_far(value)).count();
        }
    }
    Ok((cells > 0).then(|| Doubt::FarOutside { column: own.name.clone(), cells, example, range }))
}
