//! Nearest neighbours: the training rows most like a row vote for its class.

use faer::{Accum, Mat};

use super::{HeldOutScores, ProbeData, ProbeResult, SplitRows, SplitScores};
use crate::Task;
use crate::linear::{eigen, vectorised};
use crate::probes::bins::spread_over;
use crate::probes::points::{Points, multiply, narrowed, select_points, times, widened};
use crate::probes::split::subsample;

/// The r-th neighbour's vote is e^(−r / k) for one of these k, so about k neighbours count.
const VOTERS: [f64; 4] = [20.0, 8.0, 3.0, 1.0];
/// No vote past this one is large enough to matter.
const NEIGHBOURS: usize = 48;

/// The search is quadratic in rows, so it looks among this many.
const MOST_TRAINING_ROWS: usize = 10_000;

/// From this many features, rows are compared by angle, as embeddings are meant to be. By distance, the few rows
/// nearest the centre would be everyone's neighbours.
const COSINE_FROM: usize = 32;

/// Many rows are compared on this many principal components, which hold nearly all of an embedding's neighbours.
const COMPONENTS: usize = 128;
/// The components come from this many rows, and a table of no more rows is searched in all its dimensions.
const COMPONENT_ROWS: usize = 2048;
/// Rounds of subspace iteration, which is enough for a subspace that need not be exact (Halko et al. 2011).
const COMPONENT_ROUNDS: usize = 3;

/// Test rows that are compared with the training rows at a time, to stay in cache.
const BLOCK: usize = 32;

/// Added to a class's share of the votes, to keep its logarithm finite.
const FLOOR: f64 = 1e-3;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let by_angle = data.width() >= COSINE_FROM;
    let mut held_out = data.score_points(
        |points| search_space(data, points, by_angle),
        |_, space, split| {
            let (voters, scores) =
                split.tuned(&VOTERS, |split, voters| vote(space, split, voters, data.task))?;
            Ok(SplitScores { scores, detail: format!("about {voters} nearest") })
        },
    )?;
    if by_angle {
        held_out.detail += "; by cosine";
    }
    Ok(held_out)
}

/// The points, each followed by −|x|² / 2. Its product with (q, 1) is largest for the x nearest to q.
fn search_space(data: &ProbeData<'_>, points: &Points, by_angle: bool) -> ProbeResult<Mat<f32>> {
    let projected = if points.dimensions() > COMPONENTS && points.reference.len() > COMPONENT_ROWS {
        Some(times(principal_subspace(data, points)?.transpose(), points.coordinates.as_ref()))
    } else {
        None
    };
    let points = projected.as_ref().unwrap_or(&points.coordinates);
    let mut space = Mat::zeros(points.nrows() + 1, points.ncols());
    for (row, point) in points.col_iter().enumerate() {
        let square = point.transpose() * point;
        let scale = if by_angle && square > 0.0 { square.sqrt().recip() } else { 1.0 };
        space
            .col_as_slice_mut(row)
            .iter_mut()
            .zip(point.iter())
            .for_each(|(own, value)| *own = value * scale);
        space[(points.nrows(), row)] = -square * scale * scale / 2.0;
    }
    Ok(space)
}

/// Orthonormal columns that span about the same space as the leading principal components.
fn principal_subspace(data: &ProbeData<'_>, points: &Points) -> ProbeResult<Mat<f32>> {
    /// Directions whose squared length is this much less than the first's are rounding.
    const CUTOFF: f64 = 1e-12;
    let rows: Vec<usize> = spread_over(&points.reference, COMPONENT_ROWS).collect();
    let (some, mut rng) = (select_points(&points.coordinates, &rows), data.rng());
    let mut basis = Mat::from_fn(points.dimensions(), COMPONENTS, |_, _| rng.f32() - 0.5);
    for _ in 0..COMPONENT_ROUNDS {
        data.task.check()?;
        let image = widened(times(some.as_ref(), times(some.transpose(), basis.as_ref()).as_ref()).as_ref());
        let (squares, turn) = eigen(crate::linear::gram(image.as_ref()).as_ref())?;
        let rank = squares.iter().take_while(|&&square| square > CUTOFF * squares[0]).count();
        let whitening = Mat::from_fn(turn.nrows(), rank, |i, j| turn[(i, j)] / squares[j].sqrt());
        basis = narrowed(crate::linear::product(image.as_ref(), whitening.as_ref()).as_ref());
    }
    Ok(basis)
}

/// The split's test scores for each number of `voters`.
fn vote(space: &Mat<f32>, split: &SplitRows<'_>, voters: &[f64], task: &Task) -> ProbeResult<Vec<Mat<f64>>> {
    let mut rng = split.rng();
    let mut training =
        subsample(&mut split.by_class(split.train.iter().copied()), MOST_TRAINING_ROWS, &mut rng);
    // Of rows that are equally near the first wins, so no class may come first.
    rng.shuffle(&mut training);
    let mut sizes = vec![0.0; split.counts.len()];
    training.iter().for_each(|&row| sizes[split.class(row)] += 1.0);
    let known = select_points(space, &training).transpose().to_owned();

    let (mut nearest, mut nearness) = (Vec::new(), Mat::zeros(training.len(), BLOCK));
    for rows in split.test.chunks(BLOCK) {
        task.check()?;
        let mut queries = select_points(space, rows);
        queries.row_mut(space.nrows() - 1).fill(1.0);
        multiply(nearness.subcols_mut(0, rows.len()), Accum::Replace, known.as_ref(), queries.as_ref());
        nearest.extend((0..rows.len()).map(|query| largest_first(nearness.col_as_slice(query))));
    }

    let scores = |&voters: &f64| {
        let weights: Vec<f64> = (0..NEIGHBOURS).map(|rank| (-(rank as f64) / voters).exp()).collect();
        let mut scores = split.empty_scores();
        for (i, nearest) in nearest.iter().enumerate() {
            let mut votes = vec![0.0; sizes.len()];
            for (&position, weight) in nearest.iter().zip(&weights) {
                // A rare class has fewer voters, so each has more say.
                let class = split.class(training[position as usize]);
                votes[class] += weight / sizes[class];
            }
            let total: f64 = votes.iter().sum();
            for class in split.trained_classes() {
                scores[(i, class)] = (votes[class] / (total * FLOOR)).ln_1p();
            }
        }
        scores
    };
    Ok(voters.iter().map(scores).collect())
}

/// The positions of the [`NEIGHBOURS`] largest values.
fn largest_first(values: &[f32]) -> Vec<u32> {
    /// The values are dealt into this many lanes, and each lane's largest is found with vector instructions.
    const LANES: usize = 128;
    let mut tops = [f32::NEG_INFINITY; LANES];
    vectorised(
        #[inline(always)]
        || {
            for chunk in values.chunks(LANES) {
                tops.iter_mut()
                    .zip(chunk)
                    .for_each(|(top, &value)| *top = if value > *top { value } else { *top });
            }
        },
    );
    // At least `NEIGHBOURS` values reach this bound, and they lie in the lanes that do.
    let bound = *tops.clone().select_nth_unstable_by(NEIGHBOURS - 1, |a, b| b.total_cmp(a)).1;
    let lanes = (0..LANES).filter(|&lane| tops[lane] >= bound);
    let positions = lanes.flat_map(|lane| (lane..values.len()).step_by(LANES));
    let mut found: Vec<u32> = positions.filter(|&i| values[i] >= bound).map(|i| i as u32).collect();
    let order = |a: &u32, b: &u32| values[*b as usize].total_cmp(&values[*a as usize]).then(a.cmp(b));
    if found.len() > NEIGHBOURS {
        found.select_nth_unstable_by(NEIGHBOURS, order);
    }
    let mut found = found[..found.len().min(NEIGHBOURS)].to_vec();
    found.sort_unstable_by(order);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_are_those_of_a_full_sort() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (length, distinct) in [(5, 1000), (100, 1000), (3000, 100_000), (3000, 7)] {
            let values: Vec<f32> = (0..length).map(|_| rng.u32(..distinct) as f32).collect();
            let mut sorted: Vec<u32> = (0..length).collect();
            sorted.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
            sorted.truncate(NEIGHBOURS);
            assert_eq!(largest_first(&values), sorted);
        }
    }
}
