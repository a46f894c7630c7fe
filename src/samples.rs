//! The tables that are built into the program, for `sepscope demo`.

use crate::table::Source;
use crate::{Result, names};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Demo {
    pub name: &'static str,
    /// The case that it teaches, in a line.
    pub about: &'static str,
    /// The column that holds the classes.
    pub label: &'static str,
    csv: &'static [u8],
}

macro_rules! sample {
    ($name:literal, $label:literal, $about:literal) => {
        Demo {
            name: $name,
            about: $about,
            label: $label,
            csv: include_bytes!(concat!("../sample-data/", $name, ".csv")),
        }
    };
}

/// The first is the one that `sepscope demo` opens.
pub static ALL: &[Demo] = &[
    sample!("breast-cancer", "diagnosis", "569 tumours by 30 correlated measurements"),
    sample!("iris", "species", "Fisher's three species of iris"),
    sample!("wine", "cultivar", "three cultivars by 13 chemical measurements"),
    sample!("gaussians", "class", "two Gaussian clouds, the textbook case"),
    sample!("unequal-spread", "class", "a tight class beside a wide one"),
    sample!("xor", "class", "classes that no straight line can part"),
    sample!("collinear", "outcome", "one column is the sum of three others"),
    sample!("wide", "tissue", "300 columns on 60 rows; five of them matter"),
    sample!("imbalanced", "faulty", "a 3% class, where a high AUC hides false alarms"),
    sample!("leaky", "churned", "one column gives the answer away"),
    sample!("messy", "diagnosis", "a clinic's raw export, with three faults to mend"),
    sample!("orders", "returned", "dates, codes and text that say more than the numbers"),
    sample!("replicates", "group", "repeated donors, who make pure noise look separable"),
    sample!("embeddings", "topic", "support tickets, with a vector from each of two encoders"),
    sample!("expression", "tissue", "genes in rows and samples in columns, with a few markers"),
];

impl Demo {
    pub fn source(&self) -> Source {
        Source::Bytes { name: format!("{}.csv", self.name), bytes: self.csv.into() }
    }
}

/// A sample by name; a miss suggests the nearest.
pub fn find(name: &str) -> Result<&'static Demo> {
    Ok(&ALL[names::find(ALL.iter().map(|sample| sample.name), name, "sample")?])
}

/// The sample that a source came from, if any.
pub fn behind(source: &Source) -> Option<&'static Demo> {
    let Source::Bytes { bytes, .. } = source else { return None };
    ALL.iter().find(|sample| sample.csv == &**bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sample_holds_its_label_and_is_known_by_its_source() {
        for sample in ALL {
            assert!(str::from_utf8(sample.csv).unwrap().contains(sample.label));
            assert_eq!(behind(&sample.source()), find(sample.name).ok());
        }
    }
}
