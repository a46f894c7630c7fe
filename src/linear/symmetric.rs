//! A symmetric matrix times a few vectors. That is bound by memory, so only the lower triangle is read, and once.

use std::ops::Range;

use rayon::prelude::*;

use super::{LANES, vectorised};

/// Columns that are read side by side, so that each entry of the result is written once for all of them.
const GROUP: usize = 8;
/// From this side on, a product takes long enough to hand half of it to an idle thread.
const HALVED_FROM: usize = 800;
/// From this side on, the cache holds one matrix but not two, and a product is cut into more parts.
const FILLS_CACHE_FROM: usize = 1600;
const MOST_PARTS: usize = 4;

fn parts(side: usize) -> usize {
    match side {
        ..HALVED_FROM => 1,
        HALVED_FROM..FILLS_CACHE_FROM => 2,
        _ => MOST_PARTS,
    }
}

/// How many matrices of this side to work on side by side. Threads that share one large matrix find it in cache,
/// which makes a product several times quicker.
pub fn products_at_once(side: usize) -> usize {
    if side < FILLS_CACHE_FROM { usize::MAX } else { rayon::current_num_threads().div_ceil(MOST_PARTS) }
}

/// `column(j)` gives the matrix's column j from the diagonal down.
pub fn symmetric_times<'a, T: Copy + Into<f64> + 'a>(
    column: impl Fn(usize) -> &'a [T] + Sync,
    vectors: &[&[f64]],
) -> Vec<Vec<f64>> {
    let side = vectors.first().map_or(0, |vector| vector.len());
    let parts = parts(side);
    if parts == 1 {
        return of_columns(&column, 0..side, vectors);
    }
    // Each part has an equal share of the triangle.
    let edge = |part: usize| {
        let later = side as f64 * (1.0 - part as f64 / parts as f64).sqrt();
        (side - later as usize).next_multiple_of(GROUP).min(side)
    };
    let of_part = |part: usize| of_columns(&column, edge(part)..edge(part + 1), vectors);
    let mut by_part: Vec<_> = (0..parts).into_par_iter().map(of_part).collect();
    let mut results = by_part.remove(0);
    for part in by_part {
        for (result, own) in results.iter_mut().zip(part) {
            result.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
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
    let columns = columns.map(|column| &column.as_chunks::<LANES>().0[..x.len()]);
    let mut sums = [[0.0; LANES]; GROUP];
    for (at, (&x, y)) in x.iter().zip(y).enumerate() {
        let mut total = *y;
        for own in 0..GROUP {
            let column = columns[own][at];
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
    fn whole_and_parted_products_equal_the_plain_sum() {
        for side in [HALVED_FROM - 1, HALVED_FROM + 5, FILLS_CACHE_FROM + 3] {
            let entry = |i: usize, j: usize| ((i + j) % 7 + i * j % 3) as f64;
            let columns: Vec<Vec<f64>> =
                (0..side).map(|j| (j..side).map(|i| entry(i, j)).collect()).collect();
            let x: Vec<f64> = (0..side).map(|i| (i % 5) as f64).collect();
            let plain: Vec<f64> = (0..side).map(|i| (0..side).map(|j| entry(i, j) * x[j]).sum()).collect();
            assert_eq!(symmetric_times(|j| &columns[j][..], &[&x]), [plain]);
        }
    }
}
