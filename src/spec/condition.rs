//! One comparison of a column with a value, such as `quality>=7`.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

/// A test that each row meets or fails. It is parsed from text such as `quality>=7`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub(crate) column: String,
    pub(crate) comparison: Operator,
    pub(crate) value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Longer signs first, so that `>=` is not taken for `>`.
const SIGNS: [(&str, Operator); 7] = [
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    (">", Operator::Greater),
    ("<", Operator::Less),
];

impl Operator {
    /// Whether a cell that stands in this `order` to the value meets the comparison.
    pub(crate) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    pub(crate) fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl Condition {
    pub(crate) fn negated(&self) -> Self {
        let comparison = match self.comparison {
            Operator::Equal => Operator::NotEqual,
            Operator::NotEqual => Operator::Equal,
            Operator::Less => Operator::AtLeast,
            Operator::AtMost => Operator::Greater,
            Operator::Greater => Operator::AtMost,
            Operator::AtLeast => Operator::Less,
        };
        Self { comparison, ..self.clone() }
    }
}

impl FromStr for Condition {
    type Err = String;

    /// Splits at the first sign, so a value may hold one: `income=>50K`.
    fn from_str(text: &str) -> Result<Self, String> {
        let first =
            SIGNS.iter().filter_map(|sign| Some((text.find(sign.0)?, sign))).min_by_key(|found| found.0);
        let parts = first
            .map(|(at, (sign, comparison))| (text[..at].trim(), *comparison, text[at + sign.len()..].trim()));
        match parts {
            Some((column, comparison, value)) if !column.is_empty() && !value.is_empty() => {
                Ok(Self { column: column.into(), comparison, value: value.into() })
            }
            _ => Err("expected one comparison, such as 'quality>=7' or 'site!=B'".into()),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = SIGNS.iter().rfind(|sign| sign.1 == self.comparison).map_or("=", |sign| sign.0);
        let blank = if self.value.starts_with('=') { " " } else { "" };
        write!(f, "{}{sign}{blank}{}", self.column, self.value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_first_sign_splits() {
        let condition: Condition = "income = >50K".parse().unwrap();
        assert_eq!(
            (&*condition.column, condition.comparison, &*condition.value),
            ("income", Operator::Equal, ">50K")
        );
        assert_eq!("quality >= 7".parse::<Condition>().unwrap().negated().to_string(), "quality<7");
        assert!("quality".parse::<Condition>().is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn what_parses_prints_back_to_itself(text in "[a-cé<>= 0-9]{0,10}") {
            if let Ok(condition) = text.parse::<Condition>() {
                prop_assert_eq!(condition.to_string().parse(), Ok(condition));
            }
        }
    }
}
