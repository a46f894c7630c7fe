//! The choices that options spell as words, with their parsing and printing.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::text::{number, percent};

/// How likely each class is taken to be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Priors {
    /// Every class counts the same.
    #[default]
    Equal,
    /// Each class is as likely as it is in the table.
    Data,
}

/// How many columns are selected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Select {
    /// Stop when a column no longer earns its place.
    Auto,
    /// This many, by forward selection.
    Count(usize),
}

/// Where a score turns positive.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ThresholdRule {
    /// At the best cut for the metric.
    #[default]
    Search,
    /// Halfway between the class means.
    Midpoint,
    /// Where two Gaussians, each with its own spread, cross.
    Bayes,
    /// At this score. The class means lie at −1 and +1.
    Fixed(f64),
}

/// What a threshold search makes as good as it can.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Metric {
    /// The mean recall of the classes.
    #[default]
    Balanced,
    /// The share of rows that are right.
    Accuracy,
    /// Recall less the false alarm rate.
    Youden,
    /// The harmonic mean of precision and recall.
    F1,
    /// Matthews' correlation of truth and prediction.
    Mcc,
    /// Precision, among the cuts that reach this recall.
    Recall(f64),
    /// The mean cost of a row; the only metric for which lower is better.
    Cost {
        /// The cost of calling a positive row negative.
        miss: f64,
        /// The cost of calling a negative row positive.
        false_alarm: f64,
    },
}

impl ThresholdRule {
    pub(crate) fn needs_two_classes(self) -> bool {
        matches!(self, Self::Bayes | Self::Fixed(_))
    }
}

impl Metric {
    pub(crate) fn needs_two_classes(self) -> bool {
        matches!(self, Self::Recall(_) | Self::Cost { .. })
    }

    pub(crate) fn lower_is_better(self) -> bool {
        matches!(self, Self::Cost { .. })
    }

    /// The name to use in a sentence.
    pub(crate) fn title(self) -> String {
        match self {
            Self::Balanced => "balanced accuracy".into(),
            Self::Accuracy => "accuracy".into(),
            Self::Youden => "Youden's J".into(),
            Self::F1 => "F1".into(),
            Self::Mcc => "MCC".into(),
            Self::Recall(recall) => format!("precision at {} recall", percent(recall)),
            Self::Cost { miss, false_alarm } => {
                format!("cost per row ({}:{})", number(miss), number(false_alarm))
            }
        }
    }
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

impl FromStr for Priors {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "equal" => Ok(Self::Equal),
            "data" => Ok(Self::Data),
            _ => Err("expected equal or data".into()),
        }
    }
}

impl FromStr for Select {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(columns @ 1..) => Ok(Self::Count(columns)),
            _ if text == "auto" => Ok(Self::Auto),
            _ => Err("expected auto or a number of columns from 1".into()),
        }
    }
}

impl FromStr for ThresholdRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "search" => Ok(Self::Search),
            "midpoint" => Ok(Self::Midpoint),
            "bayes" => Ok(Self::Bayes),
            _ => finite(text)
                .map(Self::Fixed)
                .ok_or_else(|| "expected search, midpoint, bayes or a number".into()),
        }
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(':').collect::<Vec<_>>()[..] {
            ["balanced"] => Ok(Self::Balanced),
            ["accuracy"] => Ok(Self::Accuracy),
            ["youden"] => Ok(Self::Youden),
            ["f1"] => Ok(Self::F1),
            ["mcc"] => Ok(Self::Mcc),
            ["recall", recall] => match finite(recall) {
                Some(recall) if recall > 0.0 && recall <= 1.0 => Ok(Self::Recall(recall)),
                _ => Err("the recall must be above 0 and at most 1, as in recall:0.9".into()),
            },
            ["cost", miss, false_alarm] => match (finite(miss), finite(false_alarm)) {
                (Some(miss), Some(false_alarm)) if miss > 0.0 && false_alarm > 0.0 => {
                    Ok(Self::Cost { miss, false_alarm })
                }
                _ => Err("both costs must be above 0, as in cost:5:1".into()),
            },
            _ => Err("expected balanced, accuracy, youden, f1, mcc, recall:R or cost:FN:FP".into()),
        }
    }
}

impl Display for Priors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Equal { "equal" } else { "data" })
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Count(columns) => write!(f, "{columns}"),
        }
    }
}

impl Display for ThresholdRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Search => f.write_str("search"),
            Self::Midpoint => f.write_str("midpoint"),
            Self::Bayes => f.write_str("bayes"),
            Self::Fixed(value) => write!(f, "{value}"),
        }
    }
}

impl Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Balanced => f.write_str("balanced"),
            Self::Accuracy => f.write_str("accuracy"),
            Self::Youden => f.write_str("youden"),
            Self::F1 => f.write_str("f1"),
            Self::Mcc => f.write_str("mcc"),
            Self::Recall(recall) => write!(f, "recall:{recall}"),
            Self::Cost { miss, false_alarm } => write!(f, "cost:{miss}:{false_alarm}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_prints_as_it_is_typed() {
        for text in ["balanced", "f1", "recall:0.9", "cost:5:1"] {
            assert_eq!(text.parse::<Metric>().unwrap().to_string(), text);
        }
        for text in ["search", "bayes", "-0.25"] {
            assert_eq!(text.parse::<ThresholdRule>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_choice_out_of_range_is_refused() {
        for text in ["recall:80", "cost:0:1", "cost:1", "auc"] {
            assert!(text.parse::<Metric>().is_err(), "{text}");
        }
        assert!("nan".parse::<ThresholdRule>().is_err() && "0".parse::<Select>().is_err());
    }
}
