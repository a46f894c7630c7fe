//! How columns become features. It is frozen once fitted, and is the same value that a saved model holds.

use serde::{Deserialize, Serialize};

use crate::matrix::{Feature, FeatureKind, Features};
use crate::text::significant;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    pub columns: Vec<Encoding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub column: String,
    /// Numbers that stand for a gap.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<f64>,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Form {
    /// The feature is the transformed value less `mean`, and so 0 for a gap.
    Number {
        transform: Transform,
        mean: f64,
        /// A second, 0/1 feature marks the gaps.
        companion: bool,
    },
    Levels {
        /// A 0/1 feature each.
        features: Vec<Level>,
        /// Known levels without a feature: the most common one, and twins of another column's.
        baseline: Vec<Level>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[serde(rename = "gap")]
    Missing,
    /// All levels past the most common ones.
    Other,
    Named(String),
}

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
    pub fn apply(&self, value: f64) -> f64 {
        match self {
            _ if value.is_nan() => value,
            Self::None => value,
            Self::Log { floor } => value.max(*floor).ln(),
            Self::SignedLog { unit } => (value.abs() / unit).ln_1p().copysign(value),
            Self::Rank { knots } => {
                let next = knots.partition_point(|knot| knot[0] <= value);
                match (next.checked_sub(1).map(|last| knots[last]), knots.get(next)) {
                    (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (value - x0) / (x1 - x0),
                    (Some([_, share]), None) | (None, Some(&[_, share])) => share,
                    (None, None) => 0.0,
                }
            }
        }
    }

    fn formula(&self, column: &str) -> String {
        match self {
            Self::None => column.into(),
            Self::Log { .. } => format!("ln({column})"),
            Self::SignedLog { unit } => format!("sign({column})·ln(1+|{column}|/{})", significant(*unit, 2)),
            Self::Rank { .. } => format!("rank({column})"),
        }
    }
}

impl Level {
    pub fn name(&self) -> &str {
        match self {
            Self::Missing => "(gap)",
            Self::Other => "(other)",
            Self::Named(name) => name,
        }
    }
}

impl Encoding {
    pub fn width(&self) -> usize {
        match &self.form {
            Form::Number { companion, .. } => 1 + usize::from(*companion),
            Form::Levels { features, .. } => features.len(),
        }
    }

    pub fn is_indicator(&self, slot: usize) -> bool {
        slot > 0 || matches!(self.form, Form::Levels { .. })
    }

    /// `column`, `column?` for a companion, or `column=level`.
    pub fn name(&self, slot: usize) -> String {
        match &self.form {
            Form::Number { .. } if slot == 0 => self.column.clone(),
            Form::Number { .. } => format!("{}?", self.column),
            Form::Levels { features, .. } => format!("{}={}", self.column, features[slot].name()),
        }
    }

    /// The feature as a term of a formula in original units, with what was subtracted from it.
    pub fn term(&self, slot: usize) -> (String, f64) {
        match &self.form {
            Form::Number { transform, mean, .. } if slot == 0 => (transform.formula(&self.column), *mean),
            Form::Number { .. } => (format!("[{} is a gap]", self.column), 0.0),
            Form::Levels { .. } => (format!("[{}]", self.name(slot)), 0.0),
        }
    }

    /// Takes away a 0/1 feature.
    pub(super) fn remove(&mut self, slot: usize) {
        match &mut self.form {
            Form::Number { companion, .. } => *companion = false,
            Form::Levels { features, baseline } => baseline.push(features.remove(slot)),
        }
    }
}

impl Encoder {
    pub fn describe(&self) -> Features {
        let of_column = |encoding: &Encoding| {
            let feature = |slot| {
                let (term, centre) = encoding.term(slot);
                let kind = if encoding.is_indicator(slot) {
                    FeatureKind::Indicator
                } else {
                    FeatureKind::Continuous
                };
                Feature { name: encoding.name(slot), kind, term, centre }
            };
            (encoding.column.clone(), (0..encoding.width()).map(feature).collect())
        };
        Features::of(self.columns.iter().map(of_column).collect())
    }

    pub fn width(&self) -> usize {
        self.columns.iter().map(Encoding::width).sum()
    }

    /// Each feature in order, as its encoding and its place there.
    pub fn features(&self) -> impl Iterator<Item = (&Encoding, usize)> {
        self.columns.iter().flat_map(|encoding| (0..encoding.width()).map(move |slot| (encoding, slot)))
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
