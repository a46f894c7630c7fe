//! What a remedy would do, measured by fitting again with it.

use std::fmt::{self, Display};

use super::finding::{Caveat, Finding, RemedyFigures};
use crate::diagnosis::fitted::Fitted;
use crate::diagnosis::session::Session;
use crate::linear::{dot, unit};
use crate::matrix::NO_CLASS;
use crate::metrics::{Confusion, HeldOut, exact_auc};
use crate::spec::{Remedy, Spec};
use crate::text::{auc, percent};
use crate::{Error, Result, Task};

/// A smaller gain is not worth a change, however many rows confirm it.
pub(super) const USEFUL_GAIN: f64 = 0.01;
/// A remedy that gains this much belongs in the verdict.
const LARGE_GAIN: f64 = 0.04;
/// An AUC is clearly lower when it falls by this much, by this share of its lead over chance, and beyond its interval.
const CLEAR_FALL: f64 = 0.03;
const CLEAR_FALL_SHARE: f64 = 0.15;
/// It is far lower when it falls by this much.
const FAR_FALL: f64 = 0.1;

/// The outcome of trying a remedy.
pub(super) enum Refit {
    Measured(Box<Effect>),
    /// Nothing is held out, or the table is too large to fit again for a note.
    NotTried,
    /// The fit with the remedy was refused.
    Failed(Error),
}

/// The held-out figures before and after a remedy. They are those that applying it gives.
pub(super) struct Effect {
    pub before: HeldOut,
    pub after: HeldOut,
    /// The mean rise in AUC and balanced accuracy, which is steadier than either, on the rows that both hold out.
    pub gain: f64,
    /// The angle in degrees between the first discriminants.
    pub turn: f64,
}

impl Refit {
    /// Fits again with a remedy. `fitted` is the fit of `spec`. The only error is that the work was cancelled.
    pub fn of(session: &Session, spec: &Spec, fitted: &Fitted, remedy: &Remedy, task: &Task) -> Result<Self> {
        let Some(before) = fitted.scores.held_out.clone() else { return Ok(Self::NotTried) };
        let refitted = match session.trial(&spec.with(remedy), task) {
            Ok(refitted) => refitted,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => return Ok(Self::Failed(error)),
        };
        let Some(after) = refitted.scores.held_out.clone() else {
            return Ok(Self::Failed(Error::Data("it leaves too few rows to hold any out".into())));
        };
        let gain = match remedy {
            Remedy::SetAside(_) => gain_on_remaining_rows(fitted, &refitted, &after),
            _ => f64::midpoint(after.auc - before.auc, after.balanced_accuracy - before.balanced_accuracy),
        };
        Ok(Self::Measured(Box::new(Effect { before, after, gain, turn: turn(fitted, &refitted) })))
    }

    pub fn change(&self) -> Option<&Effect> {
        if let Self::Measured(change) = self { Some(change) } else { None }
    }

    pub fn failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// The gain is worth having, is more than a few rows falling the other way, and ends above chance.
    pub fn helps(&self) -> bool {
        let enough = |change: &Effect| change.before.confusion.standard_error().max(USEFUL_GAIN);
        self.change().is_some_and(|change| change.gain >= enough(change) && change.beats_chance())
    }

    /// For a rehearsal: the gain on all rows might be enough.
    pub fn may_help(&self) -> bool {
        self.change().is_none_or(|change| change.gain >= USEFUL_GAIN / 2.0)
    }

    pub fn loses(&self) -> bool {
        self.change().is_some_and(|change| change.gain <= -USEFUL_GAIN)
    }

    /// Ends a sentence that offers the remedy: with its figures, or with the reason why there are none.
    pub fn ending(&self) -> String {
        match self {
            Self::Measured(change) => format!(": {change}."),
            Self::NotTried => ".".into(),
            Self::Failed(error) => format!(". The effect of that could not be measured: {error}."),
        }
    }

    /// A caveat that states `cause` with the figures, if the remedy gains much.
    pub fn caveat_if_large(&self, brief: String, cause: &str) -> Option<Caveat> {
        let change = self.change().filter(|change| change.gain >= LARGE_GAIN && self.helps())?;
        Some(Caveat { brief: Some(brief), sentence: format!("{cause} ({change}).") })
    }
}

/// Setting aside rows that the fit gets wrong raises the figures without improving the fit, so the first fit is
/// judged without those rows too. With more than two classes, a row's score gives no AUC.
fn gain_on_remaining_rows(fitted: &Fitted, refitted: &Fitted, after: &HeldOut) -> f64 {
    let (assignment, scores) = (fitted.assignment(), &fitted.scores);
    let mut confusion = Confusion::new(assignment.classes);
    let mut by_fold = vec![vec![Vec::new(); assignment.classes]; assignment.counts.len()];
    for row in scores.held_rows().filter(|&row| refitted.assignment().class[row] != NO_CLASS) {
        let class = usize::from(assignment.class[row]);
        confusion.0[class][usize::from(scores.predicted[row])] += 1;
        by_fold[usize::from(assignment.fold[row])][class].push(scores.by_row[row]);
    }
    let fold_auc = |classes: &mut Vec<Vec<f64>>| match &mut classes[..] {
        [negative, positive] if !negative.is_empty() && !positive.is_empty() => {
            Some(exact_auc(negative, positive))
        }
        _ => None,
    };
    let aucs: Vec<f64> = by_fold.iter_mut().filter_map(fold_auc).collect();
    let gain = after.balanced_accuracy - confusion.balanced_accuracy();
    if aucs.is_empty() {
        gain
    } else {
        f64::midpoint(gain, after.auc - aucs.iter().sum::<f64>() / aucs.len() as f64)
    }
}

impl Effect {
    pub fn beats_chance(&self) -> bool {
        self.after.auc_interval[0] > 0.5
    }

    /// The share of the AUC's lead over chance that remains.
    pub fn lead_left(&self) -> f64 {
        (self.after.auc - 0.5) / (self.before.auc - 0.5)
    }

    pub fn loses_half_the_lead(&self) -> bool {
        self.lead_left() < 0.5
    }

    pub fn is_far_lower(&self) -> bool {
        self.before.auc - self.after.auc >= FAR_FALL
    }

    pub fn is_clearly_lower(&self) -> bool {
        is_clearly_lower(&self.after, &self.before)
    }

    /// On part of the rows a fall shows less, since each level has fewer rows to be learned from.
    pub fn may_be_clearly_lower(&self) -> bool {
        self.before.auc - self.after.auc >= CLEAR_FALL / 2.0
    }
}

pub(super) fn is_clearly_lower(low: &HeldOut, high: &HeldOut) -> bool {
    high.auc - low.auc >= CLEAR_FALL.max(CLEAR_FALL_SHARE * (high.auc - 0.5))
        && low.auc_interval[1] < high.auc
}

/// It is measured on the z-scores of the second fit.
fn turn(before: &Fitted, after: &Fitted) -> f64 {
    let names = before.dataset.features.all.iter().map(|feature| &feature.name);
    let weights: foldhash::HashMap<&String, f64> = names.zip(before.axes().swap_remove(0).weights).collect();
    let features = after.dataset.features.all.iter().zip(&after.path().marginals.deviation);
    let before = features.map(|(feature, deviation)| weights.get(&feature.name).unwrap_or(&0.0) * deviation);
    let cosine = dot(&unit(before.collect()), &after.path().direction(&after.axes()[0]));
    cosine.abs().min(1.0).acos().to_degrees()
}

/// `AUC 0.60 → 0.98, balanced accuracy 58% → 93%`.
impl Display for Effect {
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

impl Finding {
    /// Offers a remedy, with the figures of its refit.
    pub(super) fn with_measured_remedy(self, remedy: Remedy, refit: &Refit) -> Self {
        let figures = |Effect { after, .. }: &Effect| RemedyFigures {
            auc: after.auc,
            balanced_accuracy: after.balanced_accuracy,
        };
        Self { remedy: Some(remedy), after: refit.change().map(figures), ..self }
    }
}
