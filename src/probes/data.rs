//! What every probe is given: the sample in several forms, and the rows of each held-out split.

use faer::Mat;
use fastrand::Rng;

use super::bins::Binned;
use super::held_out::{HeldOutScores, SplitScores};
use super::points::{Points, ZScale};
use super::screening::{largest, strengths};
use super::skip::{ProbeResult, SkipReason};
use super::split::{SplitRows, rows_of};
use crate::Task;
use crate::fisher::FitSettings;
use crate::matrix::{Assignment, FeatureKind, Features, Sample};
use crate::text::count;

pub struct ProbeData<'a> {
    pub sample: &'a Sample,
    pub assignment: &'a Assignment,
    pub features: &'a Features,
    /// The settings of the Fisher fit that the probes try to beat.
    pub fisher: &'a FitSettings,
    /// By stored column.
    pub bins: Vec<Binned>,
    /// By test fold, every row's place on the leading axes of that split's Fisher fit. It may be empty.
    pub fisher_axes: Vec<Mat<f64>>,
    pub task: &'a Task,
    splits: Vec<SplitRows<'a>>,
    /// By test fold, the stored column of each feature. A learned score has a version for each test fold.
    stored: Vec<Vec<usize>>,
    /// By test fold and feature, how much the feature tells about the class in that split's training rows.
    strengths: Vec<Vec<f64>>,
    /// Present if the same points serve every split.
    shared_points: Option<Points>,
    seed: u64,
}

/// What a probe sees if it can afford only so many inputs.
pub struct Screened {
    /// The strongest features, in their own order.
    pub features: Vec<usize>,
    /// How many of Fisher's axes follow them, to carry the signal that is spread thinly over the rest.
    pub axes: usize,
}

impl<'a> ProbeData<'a> {
    pub fn of(
        sample: &'a Sample,
        features: &'a Features,
        fisher: &'a FitSettings,
        seed: u64,
        task: &'a Task,
    ) -> ProbeResult<Self> {
        let assignment = &sample.assignment;
        let splits = SplitRows::outer(assignment, seed);
        if splits.is_empty() {
            return Err(SkipReason::TooFewRows.into());
        }
        let reference = rows_of(assignment, assignment.training());
        let bins = Binned::all(sample, &reference, task)?;
        let stored_for =
            |fold| sample.versions.columns(fold).unwrap_or_else(|| (0..sample.x.ncols()).collect());
        let stored: Vec<_> = (0..assignment.counts.len()).map(stored_for).collect();
        let (by_column, mut by_fold) =
            (strengths(&bins, assignment, &splits), vec![Vec::new(); stored.len()]);
        for (position, split) in splits.iter().enumerate() {
            let fold = split.folds.test;
            by_fold[fold] = stored[fold].iter().map(|&column| by_column[column][position]).collect();
        }
        let mut data = Self {
            sample,
            assignment,
            features,
            fisher,
            bins,
            fisher_axes: Vec::new(),
            task,
            splits,
            stored,
            strengths: by_fold,
            shared_points: None,
            seed,
        };
        if !data.is_in_time_order() && sample.versions_x.is_empty() {
            data.shared_points = Some(data.points(&data.splits[0], reference)?);
        }
        Ok(data)
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    pub fn width(&self) -> usize {
        self.sample.x.ncols()
    }

    /// Whether a split may not even look at the values of later rows.
    pub fn is_in_time_order(&self) -> bool {
        self.assignment.plan.forward_only && !self.assignment.plan.test_set
    }

    /// A feature's values by row, as this split may see them.
    pub fn values(&self, split: &SplitRows<'_>, feature: usize) -> &[f64] {
        self.sample.stored_column(self.stored[split.folds.test][feature])
    }

    pub fn codes(&self, split: &SplitRows<'_>, feature: usize) -> &[u8] {
        &self.bins[self.stored[split.folds.test][feature]].codes
    }

    pub fn strengths(&self, split: &SplitRows<'_>) -> &[f64] {
        &self.strengths[split.folds.test]
    }

    /// Runs `score` on every held-out split.
    pub fn score_splits(
        &self,
        score: impl Fn(&SplitRows<'_>) -> ProbeResult<SplitScores> + Sync,
    ) -> ProbeResult<HeldOutScores> {
        HeldOutScores::of_splits(&self.splits, |split| {
            self.task.check()?;
            score(split)
        })
    }

    pub fn shared_points(&self) -> Option<&Points> {
        self.shared_points.as_ref()
    }

    /// Runs `score` on every held-out split, with its points and what `prepare` makes of them without labels.
    pub fn score_points<T: Sync>(
        &self,
        prepare: impl Fn(&Points) -> ProbeResult<T> + Sync,
        score: impl Fn(&Points, &T, &SplitRows<'_>) -> ProbeResult<SplitScores> + Sync,
    ) -> ProbeResult<HeldOutScores> {
        if let Some(points) = &self.shared_points {
            let prepared = prepare(points)?;
            return self.score_splits(|split| score(points, &prepared, split));
        }
        self.score_splits(|split| {
            let points = self.points(split, split.train.clone())?;
            score(&points, &prepare(&points)?, split)
        })
    }

    fn points(&self, split: &SplitRows<'_>, reference: Vec<usize>) -> ProbeResult<Points> {
        let feature = |feature: usize| (self.values(split, feature), self.features.kind(feature));
        Points::of(&Vec::from_iter((0..self.width()).map(feature)), reference)
    }

    /// Fisher's axes take up to three quarters of the `most` inputs, if the features do not all fit.
    fn axes_among(&self, most: usize) -> usize {
        let available = self.fisher_axes.iter().map(Mat::ncols).max().unwrap_or(0);
        if self.width() > most { available.min(most * 3 / 4) } else { 0 }
    }

    pub fn screened(&self, split: &SplitRows<'_>, most: usize) -> Screened {
        let axes = self.axes_among(most);
        let own = self.fisher_axes.get(split.folds.test).map_or(0, Mat::ncols);
        Screened { features: largest(self.strengths(split), most - axes), axes: axes.min(own) }
    }

    /// Says in the detail what a probe of `most` inputs saw, if that was not every feature.
    pub fn note_screening(&self, mut held_out: HeldOutScores, most: usize) -> HeldOutScores {
        if self.width() > most {
            let axes = self.axes_among(most);
            let with_axes = match axes {
                0 => String::new(),
                1 => "Fisher's score and ".into(),
                _ => format!("{axes} of Fisher's axes and "),
            };
            let (kept, all) = (most - axes, count(self.width()));
            held_out.detail += &format!("; on {with_axes}the {kept} strongest of {all} features");
        }
        held_out
    }

    /// Every row's z-scores on the screened inputs, by the split's training rows.
    pub fn z_scores(&self, split: &SplitRows<'_>, inputs: &Screened) -> Mat<f64> {
        let features = inputs.features.iter().map(|&own| (self.values(split, own), self.features.kind(own)));
        let axis = |axis| (self.fisher_axes[split.folds.test].col_as_slice(axis), FeatureKind::Opaque);
        let mut z = Mat::zeros(self.sample.x.nrows(), inputs.features.len() + inputs.axes);
        for (j, (values, kind)) in features.chain((0..inputs.axes).map(axis)).enumerate() {
            let scale = ZScale::of(values, kind, &split.train);
            z.col_as_slice_mut(j).iter_mut().zip(values).for_each(|(z, &value)| *z = scale.apply(value));
        }
        z
    }
}

pub fn select_rows(x: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    let mut selected = Mat::zeros(rows.len(), x.ncols());
    for j in 0..x.ncols() {
        let values = x.col_as_slice(j);
        selected.col_as_slice_mut(j).iter_mut().zip(rows).for_each(|(own, &row)| *own = values[row]);
    }
    selected
}
