//! Logs and ranks of a number column.

use serde::{Deserialize, Serialize};

use crate::metrics::Distribution;
use crate::spec::Treatment;
use crate::text::significant;

/// Ranks are interpolated between this many quantiles, which keeps a saved model small.
const RANK_KNOTS: usize = 1000;
/// A signed log is straight below the typical size divided by this, so that the column's units do not matter.
const STRAIGHT_BELOW: f64 = 10.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transform {
    None,
    /// ln x, for a column of positive numbers. Anything under `floor` counts as `floor`.
    Log {
        floor: f64,
    },
    /// sign(x)·ln(1 + |x| / unit), for a column with zeros or negatives.
    SignedLog {
        unit: f64,
    },
    /// The share of training values below x, interpolated between knots of value and share.
    Rank {
        knots: Vec<[f64; 2]>,
    },
}

impl Transform {
    /// No value may be NaN.
    pub fn fit(treatment: Treatment, values: &[f64]) -> Self {
        match (treatment, values.iter().copied().reduce(f64::min)) {
            (Treatment::Log, Some(lowest)) if lowest > 0.0 => Self::Log { floor: lowest / 2.0 },
            (Treatment::Log, Some(_)) => {
                let mut sizes: Vec<f64> =
                    values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
                let middle = sizes.len().div_ceil(2).checked_sub(1);
                let typical = middle.map(|middle| *sizes.select_nth_unstable_by(middle, f64::total_cmp).1);
                let unit = typical.and_then(|typical| significant(typical / STRAIGHT_BELOW, 2).parse().ok());
                Self::SignedLog { unit: unit.unwrap_or(1.0) }
            }
            (Treatment::Rank, Some(_)) => {
                let values = Distribution::of(values.to_vec());
                let mut knots: Vec<f64> =
                    (0..=RANK_KNOTS).map(|i| values.quantile(i as f64 / RANK_KNOTS as f64)).collect();
                knots.dedup();
                let share_through = |value: f64| values.at_or_below(value) as f64 / values.rows() as f64;
                let midrank =
                    |value: f64| f64::midpoint(share_through(value.next_down()), share_through(value));
                Self::Rank { knots: knots.into_iter().map(|value| [value, midrank(value)]).collect() }
            }
            _ => Self::None,
        }
    }

    pub fn apply(&self, value: f64) -> f64 {
        match self {
            _ if value.is_nan() => value,
            Self::None => value,
            Self::Log { floor } => value.max(*floor).ln(),
            Self::SignedLog { unit } => (value.abs() / unit).ln_1p().copysign(value),
            Self::Rank { knots } => {
                let next = knots.partition_point(|&[knot, _]| knot <= value);
                match (next.checked_sub(1).map(|last| knots[last]), knots.get(next)) {
                    (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (value - x0) / (x1 - x0),
                    (Some([_, share]), None) | (None, Some(&[_, share])) => share,
                    (None, None) => 0.0,
                }
            }
        }
    }

    pub(super) fn formula(&self, column: &str) -> String {
        match self {
            Self::None => column.into(),
            Self::Log { .. } => format!("ln({column})"),
            Self::SignedLog { unit } => format!("sign({column})·ln(1+|{column}|/{})", significant(*unit, 2)),
            Self::Rank { .. } => format!("rank({column})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transforms_are_safe_beyond_the_values_that_fitted_them() {
        assert_eq!(Transform::Log { floor: 1.0 }.apply(-3.0), 0.0);
        assert_eq!(Transform::SignedLog { unit: 2.0 }.apply(-2.0), -(2f64.ln()));
        let rank = Transform::Rank { knots: vec![[1.0, 0.25], [3.0, 0.75]] };
        assert_eq!([0.0, 2.0, 9.0].map(|value| rank.apply(value)), [0.25, 0.5, 0.75]);
        assert!(rank.apply(f64::NAN).is_nan());
    }
}
