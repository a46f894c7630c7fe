//! A symmetric matrix times a few vectors. That is bound by memory, so only the lower triangle is read, and once.

use super::vectorised;

/// Columns that are read side by side, so that each entry of the result is written once for all of them.
const GROUP: usize = 4;
/// Partial sums that are kept apart, so that they can share a vector register.
const LANES: usize = 8;

/// `column(j)` gives the matrix's column j from the diagonal down.
pub fn symmetric_times<'a, T: Copy + Into<f64> + 'a>(
    column: impl Fn(usize) -> &'a [T],
    vectors: &[&[f64]],
) -> Vec<Vec<f64>> {
    let side = vectors.first().map_or(0, |vector| vector.len());
    let mut results = vec![vec![0.0; side]; vectors.len()];
    vectorised(
        #[inline(always)]
        || {
            for first in (0..side).step_by(GROUP) {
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
