//! A training set's covariance on z-scores: a matrix, or its factor when features outnumber rows.

use std::ops::Range;
use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::linear::{
    LowerTriangle, add_lower_gram, add_product, gram, mirror, prefetch, product, vectorised, write_product,
};

/// Cells of R that are made at a time; they stay in cache.
const SLAB_CELLS: usize = 40_000;
/// A slab has at least this many features, or its products would be too thin to run at full speed.
const LEAST_SLAB_HEIGHT: usize = 250;

#[derive(Debug, Clone)]
pub(super) enum Covariance {
    Matrix(LowerTriangle),
    Residuals(Residuals),
}

/// R, with R·Rᵀ the covariance and a column for each row of the table. It is never formed: each training
/// set shares the folds' own residuals, and shifts and scales a slab of features when it needs them.
#[derive(Debug, Clone)]
pub(super) struct Residuals {
    runs: Arc<[ResidualRun]>,
    scales: Arc<[f64]>,
    /// Further columns, as they are.
    appended: Mat<f64>,
}

/// One class's columns of a fold's residuals.
#[derive(Debug)]
pub(super) struct ResidualRun {
    pub residuals: Arc<Mat<f64>>,
    pub columns: Range<usize>,
    /// From the fold's class mean to the training set's.
    pub shift: Vec<f64>,
}

impl Residuals {
    pub fn new(runs: Vec<ResidualRun>, scales: Vec<f64>) -> Self {
        Self { appended: Mat::zeros(scales.len(), 0), runs: runs.into(), scales: scales.into() }
    }

    pub fn features(&self) -> usize {
        self.scales.len()
    }

    pub fn rows(&self) -> usize {
        self.runs.iter().map(|run| run.columns.len()).sum::<usize>() + self.appended.ncols()
    }

    fn fill(&self, features: Range<usize>, slab: &mut Mat<f64>) {
        let (scales, mut next) = (&self.scales[features.clone()], 0);
        vectorised(
            #[inline(always)]
            || {
                for run in self.runs.iter() {
                    for column in run.columns.clone() {
                        let own = &run.residuals.col_as_slice(column)[features.clone()];
                        // Each column's part is too short for the processor to see the next one coming.
                        if column + 1 < run.residuals.ncols() {
                            prefetch(run.residuals.col_as_slice(column + 1), features.start, features.len());
                        }
                        let parts = own.iter().zip(&run.shift[features.clone()]).zip(scales);
                        for (out, ((value, shift), scale)) in
                            slab.col_as_slice_mut(next).iter_mut().zip(parts)
                        {
                            *out = (value + shift) * scale;
                        }
                        next += 1;
                    }
                }
            },
        );
        slab.get_mut(..features.len(), next..).copy_from(self.appended.get(features, ..));
    }

    /// Some features' rows of R.
    pub fn of_features(&self, features: Range<usize>) -> Mat<f64> {
        let mut slab = Mat::zeros(features.len(), self.rows());
        self.fill(features, &mut slab);
        slab
    }

    fn each_slab(&self, mut visit: impl FnMut(Range<usize>, MatRef<'_, f64>)) {
        let height = (SLAB_CELLS / self.rows().max(1)).max(LEAST_SLAB_HEIGHT).min(self.features());
        let mut slab = Mat::zeros(height, self.rows());
        for first in (0..self.features()).step_by(height) {
            let features = first..self.features().min(first + height);
            self.fill(features.clone(), &mut slab);
            visit(features.clone(), slab.subrows(0, features.len()));
        }
    }

    /// RᵀR.
    pub fn gram(&self) -> Mat<f64> {
        let mut sum = Mat::zeros(self.rows(), self.rows());
        self.each_slab(|_, slab| add_lower_gram(sum.as_mut(), slab));
        mirror(&mut sum);
        sum
    }

    /// Rᵀ·right.
    pub fn project(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        let mut sum = Mat::zeros(self.rows(), right.ncols());
        self.each_slab(|features, slab| {
            add_product(sum.as_mut(), slab.transpose(), right.get(features, ..), 1.0)
        });
        sum
    }

    /// R·right.
    pub fn lift(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        let mut result = Mat::zeros(self.features(), right.ncols());
        self.each_slab(|features, slab| write_product(result.get_mut(features, ..), slab, right));
        result
    }
}

impl Covariance {
    pub fn of(matrix: MatRef<'_, f64>) -> Self {
        Self::Matrix(LowerTriangle::of(matrix))
    }

    pub fn side(&self) -> usize {
        match self {
            Self::Matrix(matrix) => matrix.side(),
            Self::Residuals(residuals) => residuals.features(),
        }
    }

    pub fn times(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        match self {
            Self::Matrix(matrix) => matrix.times(right),
            Self::Residuals(residuals) => residuals.lift(residuals.project(right).as_ref()),
        }
    }

    /// The covariance of the coordinates in `basis`.
    pub fn within(&self, basis: MatRef<'_, f64>) -> Mat<f64> {
        match self {
            Self::Matrix(_) => product(basis.transpose(), self.times(basis).as_ref()),
            Self::Residuals(residuals) => gram(residuals.project(basis).as_ref()),
        }
    }

    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Mat<f64> {
        match self {
            Self::Matrix(matrix) => Mat::from_fn(rows.len(), columns.len(), |i, j| {
                matrix.entry(rows.start + i, columns.start + j)
            }),
            Self::Residuals(all) if rows.len() == all.features() => {
                all.lift(all.of_features(columns).transpose())
            }
            Self::Residuals(all) => {
                product(all.of_features(rows).as_ref(), all.of_features(columns).transpose())
            }
        }
    }

    pub fn diagonal(&self) -> Vec<f64> {
        match self {
            Self::Matrix(matrix) => matrix.diagonal(),
            Self::Residuals(residuals) => {
                let mut sums = Vec::new();
                residuals.each_slab(|_, slab| sums.extend(row_squares(slab)));
                sums
            }
        }
    }

    /// This plus factor · factorᵀ.
    pub fn plus(&self, factor: Mat<f64>) -> Self {
        match self {
            Self::Matrix(matrix) => {
                let mut sum = matrix.clone();
                sum.add_gram(factor.transpose());
                Self::Matrix(sum)
            }
            Self::Residuals(own) => {
                Self::Residuals(Residuals { appended: faer::concat![[own.appended, factor]], ..own.clone() })
            }
        }
    }
}

/// Each row's sum of squares.
pub(super) fn row_squares(matrix: MatRef<'_, f64>) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.nrows()];
    for column in (0..matrix.ncols()).map(|at| crate::matrix::column(matrix, at)) {
        sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += value * value);
    }
    sums
}
