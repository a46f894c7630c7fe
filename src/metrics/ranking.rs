//! The scores of a negative and a positive class, and what every cut between them would give.

use serde::Serialize;

use super::confusion::Confusion;
use super::distribution::Distribution;

/// The scores of two classes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ranking {
    /// Negative, then positive.
    pub classes: [Distribution; 2],
}

/// One cut on the ROC and precision-recall curves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct CurvePoint {
    /// Rows above this score are called positive.
    pub threshold: f64,
    /// The share of negative rows called positive.
    pub false_alarm_rate: f64,
    /// The share of positive rows called positive.
    pub recall: f64,
    /// The share of the rows called positive that are.
    pub precision: f64,
}

/// How far the positive rows rank above the negative ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RankTest {
    /// The area under the ROC curve.
    pub auc: f64,
    /// How many standard errors that lies above 0.5, were the classes alike.
    pub z: f64,
}

/// A tenth of the held-out rows, by score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Tenth {
    /// Its rows.
    pub rows: usize,
    /// Those of the positive class.
    pub positives: usize,
}

impl Ranking {
    /// From the scores of each class.
    pub fn of(negative: Vec<f64>, positive: Vec<f64>) -> Self {
        Self { classes: [Distribution::of(negative), Distribution::of(positive)] }
    }

    /// From scores, each with whether its row is positive.
    pub fn of_rows(rows: impl Iterator<Item = (f64, bool)>) -> Self {
        let mut sides = [Vec::new(), Vec::new()];
        rows.for_each(|(score, positive)| sides[usize::from(positive)].push(score));
        Self { classes: sides.map(Distribution::of) }
    }

    /// The scores of all the parts together.
    pub fn pooled<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            classes: [0, 1].map(|side| Distribution::pooled(parts.clone().map(|part| &part.classes[side]))),
        }
    }

    /// The negative and the positive rows.
    pub fn rows(&self) -> [usize; 2] {
        [self.classes[0].rows(), self.classes[1].rows()]
    }

    /// Each distinct score in ascending order, with its rows in each class.
    pub(super) fn steps(&self) -> impl Iterator<Item = (f64, [usize; 2])> {
        let mut passed = [0; 2];
        std::iter::from_fn(move || {
            let next = |side: usize| self.classes[side].get(passed[side]).unwrap_or((f64::INFINITY, 0));
            let ((negative, negatives), (positive, positives)) = (next(0), next(1));
            // Which class comes next is a coin toss, so it is settled by arithmetic and not by a branch.
            let moves = [usize::from(negative <= positive), usize::from(positive <= negative)];
            passed = [passed[0] + moves[0], passed[1] + moves[1]];
            (negatives + positives > 0)
                .then_some((negative.min(positive), [moves[0] * negatives, moves[1] * positives]))
        })
    }

    /// The chance that a positive row outscores a negative one, ties counting half. `None` without both classes.
    pub fn auc(&self) -> Option<f64> {
        self.rank_test().map(|test| test.auc)
    }

    /// Mann and Whitney's test, with ties. `None` without both classes.
    pub fn rank_test(&self) -> Option<RankTest> {
        let [negatives, positives] = self.rows().map(|rows| rows as f64);
        let (mut below, mut wins, mut ties) = (0.0, 0.0, 0.0);
        for (_, [negative, positive]) in self.steps() {
            let (negative, positive) = (negative as f64, positive as f64);
            wins += positive * (below + negative / 2.0);
            below += negative;
            ties += (negative + positive).powi(3) - (negative + positive);
        }
        let (rows, auc) = (negatives + positives, wins / (negatives * positives));
        let variance = (rows + 1.0 - ties / (rows * (rows - 1.0))) / (12.0 * negatives * positives);
        let z = if variance > 0.0 { (auc - 0.5) / variance.sqrt() } else { 0.0 };
        (negatives * positives > 0.0).then_some(RankTest { auc, z })
    }

    /// The AUC of all the parts together.
    pub fn pooled_auc(parts: &[&Self]) -> Option<f64> {
        match parts {
            [only] => only.auc(),
            _ => Self::pooled(parts.iter().copied()).auc(),
        }
    }

    /// The rows in ten equal parts, the highest scores first. Tied rows share their positives evenly.
    pub fn tenths(&self) -> Vec<Tenth> {
        let rows: usize = self.rows().iter().sum();
        let (mut steps, mut tenths) = (self.steps().peekable(), Vec::new());
        let (mut rows_below, mut positives_below) = (0, 0);
        let mut before = Tenth { rows: 0, positives: 0 };
        for edge in (1..=10).map(|tenth| tenth * rows / 10) {
            while let Some((_, [negative, positive])) =
                steps.next_if(|(_, [a, b])| rows_below + a + b <= edge)
            {
                rows_below += negative + positive;
                positives_below += positive;
            }
            let tied = steps
                .peek()
                .map_or(0.0, |(_, [negative, positive])| *positive as f64 / (negative + positive) as f64);
            let positives = positives_below + (tied * (edge - rows_below) as f64).round() as usize;
            tenths.push(Tenth { rows: edge - before.rows, positives: positives - before.positives });
            before = Tenth { rows: edge, positives };
        }
        tenths.reverse();
        tenths
    }

    /// Σ precision × gain in recall. A negative row counts `negative_weight` times, to undo a sample's shares.
    pub fn average_precision(&self, negative_weight: f64) -> Option<f64> {
        let mut left = self.rows().map(|rows| rows as f64);
        let (positives, mut sum) = (left[1], 0.0);
        for (_, [negative, positive]) in self.steps() {
            sum += positive as f64 * left[1] / (left[1] + left[0] * negative_weight);
            left = [left[0] - negative as f64, left[1] - positive as f64];
        }
        (positives > 0.0).then(|| sum / positives)
    }

    /// Above the threshold is positive.
    pub fn confusion(&self, threshold: f64) -> Confusion {
        Confusion(
            self.classes
                .iter()
                .map(|class| vec![class.at_or_below(threshold), class.above(threshold)])
                .collect(),
        )
    }

    /// The rates at one threshold.
    pub fn point(&self, threshold: f64) -> CurvePoint {
        let [false_alarms, hits] = [0, 1].map(|side| self.classes[side].above(threshold) as f64);
        let [negatives, positives] = self.rows().map(|rows| rows.max(1) as f64);
        let precision = if hits + false_alarms > 0.0 { hits / (hits + false_alarms) } else { 1.0 };
        CurvePoint {
            threshold,
            false_alarm_rate: false_alarms / negatives,
            recall: hits / positives,
            precision,
        }
    }

    /// About `points` cuts, spread evenly along the ROC curve, from the lowest threshold to the highest.
    pub fn curve(&self, points: usize) -> Vec<CurvePoint> {
        let each = (points / 2).max(1);
        let quantiles =
            |side: usize| (0..=each).map(move |i| self.classes[side].quantile(i as f64 / each as f64));
        let cuts = Distribution::of(quantiles(0).chain(quantiles(1)).collect());
        let below_all = cuts.distinct().first().map(|lowest| lowest.next_down());
        below_all.iter().chain(cuts.distinct()).map(|&cut| self.point(cut)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tenths_start_at_the_top_and_share_ties() {
        let ranking =
            Ranking::of([vec![0.0; 50], vec![1.0; 20]].concat(), [vec![1.0; 20], vec![2.0; 10]].concat());
        let positives: Vec<usize> = ranking.tenths().iter().map(|tenth| tenth.positives).collect();
        assert_eq!(positives, [10, 5, 5, 5, 5, 0, 0, 0, 0, 0]);
        assert!(ranking.tenths().iter().all(|tenth| tenth.rows == 10));
    }

    #[test]
    fn figures_of_a_small_ranking() {
        let ranking = Ranking::of(vec![0.1, 0.4], vec![0.35, 0.8]);
        assert_eq!(ranking.auc(), Some(0.75));
        assert!((ranking.average_precision(1.0).unwrap() - 5.0 / 6.0).abs() < 1e-12);
        assert_eq!(Ranking::of(vec![1.0], vec![1.0]).auc(), Some(0.5));
        let curve = ranking.curve(10);
        assert_eq!((curve[0].recall, curve[curve.len() - 1].false_alarm_rate), (1.0, 0.0));
    }
}
