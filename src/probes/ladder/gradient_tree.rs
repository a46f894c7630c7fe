//! One round of boosting: a tree grown best leaf first, from histograms of the rows' gradients.

use fastrand::Rng;

use super::gini_tree::partition;
use crate::linear::argmax;

/// A little under LightGBM's 31 leaves of 20 rows, since a tree here is fitted to fewer rows.
const LEAVES: usize = 24;
const LEAST_LEAF: f32 = 10.0;
/// Neighbouring bins are merged until a feature has this many buckets at most.
const BUCKETS: usize = 64;

/// Sums over some rows: their count, their mean curvature over the classes, and then each class's gradient.
#[derive(Debug, Clone, Copy)]
pub struct GradientSums<const LANES: usize>([f32; LANES]);

impl<const LANES: usize> GradientSums<LANES> {
    const EMPTY: Self = Self([0.0; LANES]);

    pub fn of_row(gradients: impl Iterator<Item = f64>, curvature: f64) -> Self {
        let mut lanes = [0.0; LANES];
        (lanes[0], lanes[1]) = (1.0, curvature as f32);
        lanes[2..].iter_mut().zip(gradients).for_each(|(lane, gradient)| *lane = gradient as f32);
        Self(lanes)
    }

    pub fn gradient(self, class: usize) -> f64 {
        self.0[class + 2].into()
    }

    fn rows(self) -> f32 {
        self.0[0]
    }

    /// Twice the loss that a Newton step on these rows would save: Σₖ Gₖ² / (H + 1).
    fn saving(self) -> f32 {
        self.0[2..].iter().map(|gradient| gradient * gradient).sum::<f32>() / (self.0[1] + 1.0)
    }

    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }
}

/// A feature's bins, and how they are merged into buckets for the tree at hand.
pub struct BucketedFeature<'a> {
    codes: &'a [u8],
    highest: u8,
    shift: u32,
    offset: u8,
}

impl<'a> BucketedFeature<'a> {
    pub fn of(codes: &'a [u8]) -> Self {
        let highest = codes.iter().copied().max().unwrap_or(0);
        let shift = (usize::from(highest) / BUCKETS + 1).next_power_of_two().ilog2();
        Self { codes, highest, shift, offset: 0 }
    }

    /// Moves the buckets' edges, so that over many trees every cut is open.
    pub fn move_cuts(&mut self, rng: &mut Rng) {
        self.offset = rng.u8(..1 << self.shift);
    }

    fn bucket(&self, code: u8) -> u8 {
        code.saturating_sub(self.offset) >> self.shift
    }
}

/// The rows that a tree is fitted to.
pub struct Bag<'a, const LANES: usize> {
    pub rows: &'a [usize],
    pub sums: Vec<GradientSums<LANES>>,
}

pub struct Leaf<'a> {
    /// Positions in the bag.
    pub fitted: &'a mut [u32],
    /// Those of all the rows that end here.
    pub rows: &'a mut [u32],
}

/// For each column, the sums in each bucket.
type GradientHistogram<const LANES: usize> = Vec<[GradientSums<LANES>; BUCKETS]>;

#[derive(Clone, Copy, Default)]
struct LeafCut {
    gain: f32,
    column: usize,
    /// The last on the low side.
    bucket: u8,
}

/// A leaf that may yet be cut.
struct OpenLeaf<'a, const LANES: usize> {
    leaf: Leaf<'a>,
    histogram: GradientHistogram<LANES>,
    cut: LeafCut,
}

impl<'a, const LANES: usize> OpenLeaf<'a, LANES> {
    fn of(columns: &[BucketedFeature<'_>], histogram: GradientHistogram<LANES>, leaf: Leaf<'a>) -> Self {
        Self { cut: best_cut(columns, &histogram), leaf, histogram }
    }
}

/// Grows a tree on `bag`, sends `rows` down it, and visits each leaf. Returns the columns that it cut, in order.
pub fn grow<const LANES: usize>(
    columns: &[BucketedFeature<'_>],
    bag: &Bag<'_, LANES>,
    rows: &mut [u32],
    visit: impl FnMut(Leaf<'_>),
) -> Vec<usize> {
    // Row by row, so that filling a histogram adds to a different column's sums at each step.
    let mut buckets = vec![0; bag.rows.len() * columns.len()];
    for (at, column) in columns.iter().enumerate() {
        let own = buckets.chunks_exact_mut(columns.len()).zip(bag.rows);
        own.for_each(|(buckets, &row)| buckets[at] = column.bucket(column.codes[row]));
    }
    let histogram = |fitted: &[u32]| {
        let mut histogram = vec![[GradientSums::EMPTY; BUCKETS]; columns.len()];
        for i in fitted.iter().map(|&i| i as usize) {
            let own = bag.sums[i];
            for (sums, &bucket) in histogram.iter_mut().zip(&buckets[i * columns.len()..][..columns.len()]) {
                let sum = &mut sums[usize::from(bucket) % BUCKETS];
                *sum = sum.plus(own);
            }
        }
        histogram
    };

    let mut fitted: Vec<u32> = (0..bag.rows.len() as u32).collect();
    let root = histogram(&fitted);
    let mut leaves = vec![OpenLeaf::of(columns, root, Leaf { fitted: &mut fitted, rows })];
    let mut used = Vec::new();
    while leaves.len() < LEAVES {
        let best = argmax(leaves.iter().map(|leaf| leaf.cut.gain.into()));
        if leaves[best].cut.gain <= 0.0 {
            break;
        }
        let OpenLeaf { cut, histogram: mut rest, leaf: parent } = leaves.swap_remove(best);
        if !used.contains(&cut.column) {
            used.push(cut.column);
        }
        let column = &columns[cut.column];
        let fitted = partition(parent.fitted, |i| buckets[i * columns.len() + cut.column] <= cut.bucket);
        let rows = partition(parent.rows, |row| column.bucket(column.codes[row]) <= cut.bucket);
        let mut sides = [Leaf { fitted: fitted.0, rows: rows.0 }, Leaf { fitted: fitted.1, rows: rows.1 }];
        sides.sort_by_key(|side| side.fitted.len());
        let [smaller, larger] = sides;
        let own = histogram(smaller.fitted);
        rest.as_flattened_mut()
            .iter_mut()
            .zip(own.as_flattened())
            .for_each(|(sum, &part)| *sum = sum.minus(part));
        leaves.extend([OpenLeaf::of(columns, own, smaller), OpenLeaf::of(columns, rest, larger)]);
    }
    leaves.into_iter().map(|open| open.leaf).for_each(visit);
    used
}

fn best_cut<const LANES: usize>(
    columns: &[BucketedFeature<'_>],
    histogram: &GradientHistogram<LANES>,
) -> LeafCut {
    let all = histogram[0].iter().fold(GradientSums::EMPTY, |sum, &own| sum.plus(own));
    let (mut best, unsplit) = (LeafCut::default(), all.saving());
    if all.rows() < 2.0 * LEAST_LEAF {
        return best;
    }
    for (at, (column, sums)) in columns.iter().zip(histogram).enumerate() {
        let mut low = GradientSums::EMPTY;
        for (bucket, &sum) in (0..column.bucket(column.highest)).zip(sums) {
            low = low.plus(sum);
            let high = all.minus(low);
            let gain = low.saving() + high.saving() - unsplit;
            if gain > best.gain && low.rows() >= LEAST_LEAF && high.rows() >= LEAST_LEAF {
                best = LeafCut { gain, column: at, bucket };
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_part_the_gradients_and_take_unfitted_rows_along() {
        let codes: Vec<u8> = (0..=255).collect();
        let fitted: Vec<usize> = (0..256).step_by(2).collect();
        let gradient = |row: usize| if (64..200).contains(&row) { 1.0 } else { -1.0 };
        let sums =
            fitted.iter().map(|&row| GradientSums::<3>::of_row([gradient(row)].into_iter(), 0.25)).collect();
        let mut spans = Vec::new();
        grow(
            &[BucketedFeature::of(&codes)],
            &Bag { rows: &fitted, sums },
            &mut Vec::from_iter(0..256),
            |leaf| {
                spans.push((leaf.rows.iter().copied().min().unwrap(), leaf.rows.len()));
            },
        );
        spans.sort_unstable();
        assert_eq!(spans, [(0, 64), (64, 136), (200, 56)]);
    }
}
