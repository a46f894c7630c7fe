//! What a remedy would do, measured by fitting again with it.

use std::fmt::{self, Display};

use super::finding::Caveat;
use crate::Error;
use crate::diagnosis::fitted::Fitted;

use crate::metrics::HeldOut;
use crate::text::{auc, percent};

/// A smaller gain is not worth a change, however many rows confirm it.
const USEFUL_GAIN: f64 = 0.01;
/// A remedy that gains this much belongs in the verdict.
const LARGE_GAIN: f64 = 0.04;

/// The outcome of trying a remedy.
pub(super) enum Refit {
    Measured(Box<Change>),
    NothingHeldOut,
    /// The fit with the remedy was refused.
    Failed(Error),
}

/// The held-out figures before and after a remedy. They are those that applying it gives.
pub(super) struct Change {
    pub before: HeldOut,
    pub after: HeldOut,
    pub fitted: Fitted,
}

impl Refit {
    pub fn change(&self) -> Option<&Change> {
        if let Self::Measured(change) = self { Some(change) } else { None }
    }

    pub fn failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// The gain is worth having, and is more than a few rows falling the other way.
    pub fn helps(&self) -> bool {
        let enough = |change: &Change| change.before.confusion.standard_error().max(USEFUL_GAIN);
        self.change().is_some_and(|change| change.gain() >= enough(change))
    }

    /// Ends a sentence that offers the remedy: with its figures, or with the reason why there are none.
    pub fn ending(&self) -> String {
        match self {
            Self::Measured(change) => format!(": {change}."),
            Self::NothingHeldOut => ".".into(),
            Self::Failed(error) => format!(". The effect of that could not be measured: {error}."),
        }
    }

    /// A caveat that states `cause` with the figures, if the remedy gains much.
    pub fn caveat_if_large(&self, brief: String, cause: &str) -> Option<Caveat> {
        let change = self.change().filter(|change| change.gain() >= LARGE_GAIN)?;
        Some(Caveat { brief, sentence: format!("{cause} ({change}).") })
    }
}

impl Change {
    /// The mean change in AUC and balanced accuracy, which is steadier than either.
    pub fn gain(&self) -> f64 {
        f64::midpoint(
            self.after.auc - self.before.auc,
            self.after.balanced_accuracy - self.before.balanced_accuracy,
        )
    }
}

/// `AUC 0.60 → 0.98, balanced accuracy 58% → 93%`.
impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, .. } = self;
        write!(f, "AUC {} → {}, ", auc(before.auc), auc(after.auc))?;
        write!(
            f,
            "balanced accuracy {} → {}",
            percent(before.balanced_accuracy),
            percent(after.balanced_accuracy)
        )
    }
}
