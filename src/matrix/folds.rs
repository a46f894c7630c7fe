//! Seeded ways to deal rows into folds, and to sample them. Rows of [`NO_CLASS`] are passed over.

use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;

use super::{Assignment, Class, Fold, NO_CLASS, consecutive};

/// Every fold gets its share of every class.
pub fn stratified(class: &[Class], counts: &[usize], folds: usize, seed: u64) -> Vec<Fold> {
    let (mut rng, mut dealt) = (Rng::with_seed(seed), 0);
    let mut decks = Vec::new();
    for &rows in counts {
        let round: Vec<Fold> = (0..folds).map(|card| ((dealt + card) % folds) as Fold).collect();
        let mut deck = round.repeat(rows.div_ceil(folds));
        deck.truncate(rows);
        rng.shuffle(&mut deck);
        decks.push(deck);
        dealt += rows;
    }
    class.iter().map(|&class| decks.get_mut(usize::from(class)).and_then(Vec::pop).unwrap_or(0)).collect()
}

/// Whole groups go, largest first, to the fold that has least of their classes.
pub fn by_group(class: &[Class], counts: &[usize], group: &[u32], folds: usize, seed: u64) -> Vec<Fold> {
    // There may be millions of groups, so rows and their ranges are kept in 32 bits.
    let mut rows: Vec<u32> = (0..class.len() as u32).filter(|&row| class[row as usize] != NO_CLASS).collect();
    rows.par_sort_unstable_by_key(|&row| (group[row as usize], row));
    let sizes = rows.chunk_by(|&a, &b| group[a as usize] == group[b as usize]).map(<[_]>::len);
    let mut groups: Vec<Range<u32>> =
        consecutive(sizes).map(|own| own.start as u32..own.end as u32).collect();
    Rng::with_seed(seed).shuffle(&mut groups);
    groups.sort_by_key(|members| std::cmp::Reverse(members.len()));

    let share = |row: usize| 1.0 / counts[usize::from(class[row])] as f64;
    let (mut shares, mut sizes) = (vec![vec![0.0; counts.len()]; folds], vec![0; folds]);
    let mut fold = vec![0; class.len()];
    for Range { start, end } in groups {
        let members = rows[start as usize..end as usize].iter().map(|&row| row as usize);
        let crowding = |f: usize| {
            members.clone().map(|row| share(row) * shares[f][usize::from(class[row])]).sum::<f64>()
        };
        let emptiest =
            (0..folds).min_by(|&a, &b| crowding(a).total_cmp(&crowding(b)).then(sizes[a].cmp(&sizes[b])));
        let emptiest = emptiest.unwrap_or(0);
        for row in members.clone() {
            shares[emptiest][usize::from(class[row])] += share(row);
            fold[row] = emptiest as Fold;
        }
        sizes[emptiest] += members.len();
    }
    fold
}

/// Up to `periods` periods of about equal size, and how many there are. Rows of one instant stay together.
pub fn by_time(class: &[Class], time: &[f64], periods: usize) -> (Vec<Fold>, usize) {
    let mut times: Vec<f64> =
        class.iter().zip(time).filter(|row| *row.0 != NO_CLASS).map(|row| *row.1).collect();
    times.sort_unstable_by(f64::total_cmp);
    let mut starts: Vec<f64> =
        (0..periods).filter_map(|i| times.get(i * times.len() / periods).copied()).collect();
    starts.dedup();
    if let ([only], Some(&last)) = (&starts[..], times.last())
        && last > *only
    {
        starts.push(times[times.partition_point(|time| time <= only)]);
    }
    let fold =
        time.iter().map(|time| starts.partition_point(|start| start <= time).saturating_sub(1) as Fold);
    (fold.collect(), starts.len().max(1))
}

/// At most `size` rows in use, ascending, with each fold and class at its share. A rare class gets more than
/// its share, so that its figures are not noise.
pub fn stratified_sample(assignment: &Assignment, size: usize, seed: u64) -> Vec<usize> {
    let used = assignment.rows_used();
    if used <= size {
        return assignment.used().map(|row| row.0).collect();
    }
    let cells = assignment.counts.concat();
    let floor = size / (5 * cells.len());
    let spare = size - cells.iter().map(|&rows| rows.min(floor)).sum::<usize>();
    let mut rng = Rng::with_seed(seed ^ 0x5a17);
    // For each fold and class, which of its rows to take, last first: one from each of equal stretches.
    let mut wanted: Vec<Vec<usize>> = (cells.iter())
        .map(|&rows| {
            let take = (floor + rows * spare / used).min(rows);
            (0..take).rev().map(|i| rng.usize(i * rows / take..(i + 1) * rows / take)).collect()
        })
        .collect();
    let mut seen = vec![0; cells.len()];
    let taken = assignment.used().filter(|&(_, class, fold)| {
        let cell = fold * assignment.classes + class;
        seen[cell] += 1;
        wanted[cell].pop_if(|next| *next + 1 == seen[cell]).is_some()
    });
    taken.map(|row| row.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::FoldPlan;

    const PLAN: FoldPlan = FoldPlan { folds: 5, forward_only: false, test_set: false };

    #[test]
    fn folds_and_samples_keep_a_rare_class() {
        let class: Vec<Class> = (0..10_000).map(|row| Class::from(row % 200 == 0)).collect();
        let assignment = Assignment::new(class.clone(), stratified(&class, &[9950, 50], 5, 3), 2, PLAN);
        assert!(assignment.counts.iter().all(|counts| counts == &[1990, 10]));
        let sample = assignment.subset(&stratified_sample(&assignment, 1000, 0));
        assert!((950..=1000).contains(&sample.rows_used()));
        assert!(sample.counts.iter().all(|counts| counts[1] == 10));
    }

    #[test]
    fn groups_stay_together_and_classes_spread_evenly() {
        let group: Vec<u32> = (0..200).map(|row| row / 10).collect();
        let class: Vec<Class> = group.iter().map(|group| Class::from(group % 4 == 0)).collect();
        let fold = by_group(&class, &[150, 50], &group, 5, 0);
        assert!(fold.chunks(10).all(|members| members.iter().all(|fold| *fold == members[0])));
        assert!(Assignment::new(class, fold, 2, PLAN).counts.iter().all(|counts| counts == &[30, 10]));
    }

    #[test]
    fn one_instant_is_never_split() {
        assert_eq!(by_time(&[0; 6], &[2.0, 1.0, 1.0, 1.0, 3.0, 2.0], 3), (vec![1, 0, 0, 0, 1, 1], 2));
    }
}
