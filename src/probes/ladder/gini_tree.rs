//! One randomised decision tree on binned features, split by Gini impurity with the classes counted alike.

use std::ops::Range;

use faer::Mat;
use fastrand::Rng;

use crate::matrix::Class;

/// A node's range of bins is cut into at most this many buckets, so deep nodes cut finer at the same cost.
const BUCKETS: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct TreeSettings {
    /// Features that vary within a node, drawn at random, among which it picks its split.
    pub tried: usize,
    pub least_leaf: usize,
    pub classes: usize,
}

enum Node {
    /// Rows at or below `bin` go to the next node, and the others to `right`.
    Split { feature: u16, bin: u8, right: u32 },
    /// Its part of the tree's `shares`.
    Leaf(Range<u32>),
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    shares: Vec<(Class, f32)>,
}

impl Tree {
    /// From `rows`, which index `columns` and `class`.
    pub fn grow(
        columns: &[&[u8]],
        class: &[Class],
        rows: &[usize],
        settings: TreeSettings,
        rng: &mut Rng,
    ) -> Self {
        let mut sizes = vec![0.0f32; settings.classes];
        rows.iter().for_each(|&row| sizes[usize::from(class[row])] += 1.0);
        let mut search = SplitSearch {
            columns,
            class,
            least_leaf: settings.least_leaf as u32,
            tried: settings.tried,
            weights: sizes.iter().map(|size| size.recip()).collect(),
            features: (0..columns.len()).collect(),
            present: Vec::new(),
            slots: vec![0; settings.classes],
            row_slots: Vec::new(),
            codes: Vec::new(),
            histogram: vec![0; BUCKETS * settings.classes],
        };
        let mut rows: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        let (mut tree, mut pending) = (Self::default(), vec![(&mut rows[..], None)]);
        while let Some((rows, parent)) = pending.pop() {
            let at = tree.nodes.len();
            if let Some(Node::Split { right, .. }) =
                parent.and_then(|parent: usize| tree.nodes.get_mut(parent))
            {
                *right = at as u32;
            }
            if let Some((feature, bin)) = search.split(rows, rng) {
                tree.nodes.push(Node::Split { feature: feature as u16, bin, right: 0 });
                let (left, right) = partition(rows, |row| columns[feature][row] <= bin);
                pending.extend([(right, Some(at)), (left, None)]);
            } else {
                let (first, total) =
                    (tree.shares.len(), search.present.iter().map(ClassInNode::mass).sum::<f32>());
                tree.shares.extend(search.present.iter().map(|own| (own.class, own.mass() / total)));
                tree.nodes.push(Node::Leaf(first as u32..tree.shares.len() as u32));
            }
        }
        tree
    }

    /// Adds `weight` times its leaf's class shares to each row's column of `votes`.
    pub fn vote(&self, columns: &[&[u8]], rows: &[usize], weight: f64, votes: &mut Mat<f64>) {
        // Rows go down together, as one row at a time would mispredict a branch at every node.
        let mut rows: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        let mut pending = vec![(&mut rows[..], 0)];
        while let Some((rows, at)) = pending.pop() {
            match &self.nodes[at] {
                &Node::Split { feature, bin, right } => {
                    let codes = columns[usize::from(feature)];
                    let (low, high) = partition(rows, |row| codes[row] <= bin);
                    pending.extend(
                        [(high, right as usize), (low, at + 1)]
                            .into_iter()
                            .filter(|(rows, _)| !rows.is_empty()),
                    );
                }
                Node::Leaf(own) => {
                    for &(class, share) in &self.shares[own.start as usize..own.end as usize] {
                        rows.iter().for_each(|&row| {
                            votes[(class.into(), row as usize)] += weight * f64::from(share)
                        });
                    }
                }
            }
        }
    }
}

/// The rows that go low, and the others. Has no branch to mispredict.
pub fn partition(rows: &mut [u32], goes_low: impl Fn(usize) -> bool) -> (&mut [u32], &mut [u32]) {
    let mut low = 0;
    for at in 0..rows.len() {
        let goes_low = goes_low(rows[at] as usize);
        rows.swap(low, at);
        low += usize::from(goes_low);
    }
    rows.split_at_mut(low)
}

/// A class that has rows in the node at hand.
struct ClassInNode {
    class: Class,
    weight: f32,
    rows: u32,
    /// Its rows on the low side of the cut being weighed.
    low: u32,
}

impl ClassInNode {
    fn mass(&self) -> f32 {
        self.weight * self.rows as f32
    }
}

/// The search for a node's split, with buffers that every node reuses.
struct SplitSearch<'a> {
    columns: &'a [&'a [u8]],
    class: &'a [Class],
    least_leaf: u32,
    tried: usize,
    /// By class, what a row weighs.
    weights: Vec<f32>,
    features: Vec<usize>,
    present: Vec<ClassInNode>,
    /// By class, its rows in the node and then its position in `present`.
    slots: Vec<u32>,
    /// By row of the node, its class's position in `present` and its bin on the feature being tried.
    row_slots: Vec<u16>,
    codes: Vec<u8>,
    /// Rows by bucket and present class; all 0 between searches.
    histogram: Vec<u32>,
}

impl SplitSearch<'_> {
    /// The best feature and bin among those tried; `None` for a leaf. Leaves the node's classes in `present`.
    fn split(&mut self, rows: &[u32], rng: &mut Rng) -> Option<(usize, u8)> {
        self.count_classes(rows);
        if self.present.len() < 2 || rows.len() < 2 * self.least_leaf as usize {
            return None;
        }
        self.row_slots.clear();
        self.row_slots
            .extend(rows.iter().map(|&row| self.slots[usize::from(self.class[row as usize])] as u16));
        let (mut best, mut purest, mut tried) = (None, 0.0, 0);
        for drawn in 0..self.features.len() {
            let pick = rng.usize(drawn..self.features.len());
            self.features.swap(drawn, pick);
            let feature = self.features[drawn];
            let Some((purity, bin)) = self.best_cut(rows, feature) else { continue };
            if purity > purest {
                (best, purest) = (Some((feature, bin)), purity);
            }
            tried += 1;
            if tried == self.tried {
                break;
            }
        }
        best
    }

    fn count_classes(&mut self, rows: &[u32]) {
        self.slots.fill(0);
        rows.iter().for_each(|&row| self.slots[usize::from(self.class[row as usize])] += 1);
        self.present.clear();
        for (class, slot) in self.slots.iter_mut().enumerate().filter(|(_, rows)| **rows > 0) {
            let rows = std::mem::replace(slot, self.present.len() as u32);
            self.present.push(ClassInNode {
                class: class as Class,
                weight: self.weights[class],
                rows,
                low: 0,
            });
        }
    }

    /// The cut with the largest Σ over sides of Σₖ massₖ² / mass, which is the least Gini impurity.
    /// `None` if the feature is constant in the node.
    fn best_cut(&mut self, rows: &[u32], feature: usize) -> Option<(f32, u8)> {
        let column = self.columns[feature];
        self.codes.clear();
        self.codes.extend(rows.iter().map(|&row| column[row as usize]));
        let (low, high) =
            self.codes.iter().fold((u8::MAX, 0), |(low, high), &code| (code.min(low), code.max(high)));
        if low >= high {
            return None;
        }
        let shift = ((high - low).ilog2() + 1).saturating_sub(BUCKETS.ilog2());
        let (width, mut filled) = (self.present.len(), 0u32);
        let histogram = &mut self.histogram[..];
        for (&code, &slot) in self.codes.iter().zip(&self.row_slots) {
            let bucket = usize::from((code - low) >> shift);
            histogram[bucket * width + usize::from(slot)] += 1;
            filled |= 1 << bucket;
        }

        self.present.iter_mut().for_each(|own| own.low = 0);
        let (mut best, allowed) = ((0.0, low), self.least_leaf..=rows.len() as u32 - self.least_leaf);
        while filled > 0 {
            let bucket = filled.trailing_zeros();
            filled &= filled - 1;
            let (mut low_rows, mut masses, mut squares) = (0, [0.0; 2], [0.0; 2]);
            for (own, count) in self.present.iter_mut().zip(&mut histogram[bucket as usize * width..]) {
                own.low += std::mem::take(count);
                low_rows += own.low;
                for (side, rows) in [own.low, own.rows - own.low].into_iter().enumerate() {
                    let mass = own.weight * rows as f32;
                    masses[side] += mass;
                    squares[side] += mass * mass;
                }
            }
            let purity = squares[0] / masses[0] + squares[1] / masses[1];
            // Midway across any empty buckets.
            let last_low = (((bucket + 1 + filled.trailing_zeros()) << shift) / 2).saturating_sub(1);
            let better = purity > best.0 && allowed.contains(&low_rows);
            best = if better { (purity, low + last_low as u8) } else { best };
        }
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_finds_a_narrow_band_finer_than_its_buckets() {
        let (codes, constant) = (Vec::from_iter(0..=255), [7; 256]);
        let class: Vec<Class> = codes.iter().map(|code| Class::from((101..104).contains(code))).collect();
        let (columns, rows) = ([&constant[..], &codes], Vec::from_iter(0..256));
        let settings = TreeSettings { tried: 1, least_leaf: 1, classes: 2 };
        let mut votes = Mat::zeros(2, 256);
        Tree::grow(&columns, &class, &rows, settings, &mut Rng::with_seed(0))
            .vote(&columns, &rows, 1.0, &mut votes);
        assert!(rows.iter().all(|&row| votes[(class[row].into(), row)] == 1.0));
    }
}
