//! A symmetric matrix times a few vectors. That is bound by memory, so only the lower triangle is read, and once.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use super::vectorised;

/// Columns that are read side by side, so that each entry of the result is written once for all of them.
const GROUP: usize = 4;
/// Partial sums that are kept apart, so that they can share a vector register.
const LANES: usize = 8;
/// From this side on, a product takes long enough to hand half of it to an idle thread.
const HALVED_FROM: usize = 800;

/// `column(j)` gives the matrix's column j from the diagonal down.
pub fn symmetric_times<'a, T: Copy + Into<f64> + 'a>(
    column: impl Fn(usize) -> &'a [T] + Sync,
    vectors: &[&[f64]],
) -> Vec<Vec<f64>> {
    let side = vectors.first().map_or(0, |vector| vector.len());
    if side < HALVED_FROM {
        return of_columns(&column, 0..side, vectors);
    }
    // The columns before this one hold half of the triangle.
    let middle = (side as f64 * (1.0 - FRAC_1_SQRT_2)) as usize / GROUP * GROUP;
    let (mut results, rest) = rayon::join(
        || of_columns(&column, 0..middle, vectors),
        || of_columns(&column, middle..side, vectors),
    );
    for (result, rest) in results.iter_mut().zip(rest) {
        result.iter_mut().zip(rest).for_each(|(sum, own)| *sum += own);
    }
    results
}

/// What some columns of the triangle add to the products. They start at a whole group.
fn of_columns<'a, T: Copy + Into<f64> + 'a>(
    column: &impl Fn(usize) -> &'a [T],
    columns: Range<usize>,
    vectors: &[&[f64]],
) -> Vec<Vec<f64>> {
    let side = vectors.first().map_or(0, |vector| vector.len());
    let mut results = vec![vec![0.0; side]; vectors.len()];
    vectorised(
        #[inline(always)]
        || {
            for first in columns.step_by(GROUP) {
                // The rows from `edge` on lie below the diagonal in all of the group, and fill whole registers.
                let edge = side - side.saturating_sub(first + GROUP) / LANES * LANES;
                for (x, y) in vectors.iter().zip(&mut results) {
                    for j in first..side.min(first + GROUP) {
                        add_top_of_column(&column(j)[..edge - j], &x[j..edge], &mut y[j..edge]);
                    }
                    if edge < side {
                        let below = std::array::from_fn(|at| &column(first + at)[edge - first - at..]);
                        let own = std::array::from_fn(|at| x[first + at]);
                        let sums = add_rectangle(below, own, &x[edge..], &mut y[edge..]);
                        y[first..].iter_mut().zip(sums).for_each(|(y, sum)| *y += sum);
                    }
                }
            }
        },
    );
    results
}

#[inline(always)]
fn add_top_of_column<T: Copy + Into<f64>>(column: &[T], x: &[f64], y: &mut [f64]) {
    let mut sum = column[0].into() * x[0];
    for i in 1..column.len() {
        sum += column[i].into() * x[i];
        y[i] += column[i].into() * x[0];
    }
    y[0] += sum;
}

/// Adds the columns times `weights` to `y`, and gives each column's inner product with `x`.
#[inline(always)]
fn add_rectangle<T: Copy + Into<f64>>(
    columns: [&[T]; GROUP],
    weights: [f64; GROUP],
    x: &[f64],
    y: &mut [f64],
) -> [f64; GROUP] {
    let (x, y) = (x.as_chunks::<LANES>().0, y.as_chunks_mut::<LANES>().0);
    let [a, b, c, d] = columns.map(|column| &column.as_chunks::<LANES>().0[..x.len()]);
    let mut sums = [[0.0; LANES]; GROUP];
    for (at, (&x, y)) in x.iter().zip(y).enumerate() {
        let mut total = *y;
        for (own, column) in [a[at], b[at], c[at], d[at]].into_iter().enumerate() {
            for lane in 0..LANES {
                sums[own][lane] += column[lane].into() * x[lane];
                total[lane] += column[lane].into() * weights[own];
            }
        }
        *y = total;
    }
    // Hiding the sums keeps the compiler from vectorising across the columns, which is several times slower.
    std::hint::black_box(sums).map(|lanes| lanes.iter().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_and_halved_products_equal_the_plain_sum() {
        for side in [HALVED_FROM - 1, HALVED_FROM + 5] {
            let entry = |i: usize, j: usize| ((i + j) % 7 + i * j % 3) as f64;
            let columns: Vec<Vec<f64>> =
                (0..side).map(|j| (j..side).map(|i| entry(i, j)).collect()).collect();
            let x: Vec<f64> = (0..side).map(|i| (i % 5) as f64).collect();
            let plain: Vec<f64> = (0..side).map(|i| (0..side).map(|j| entry(i, j) * x[j]).sum()).collect();
            assert_eq!(symmetric_times(|j| &columns[j][..], &[&x]), [plain]);
        }
    }
}
