//! The rows in use, seen through the encodings of the chosen columns.

use std::sync::Arc;

use super::choose::{Chosen, FeatureKey, Twin, Unusable, budget_after, encoding_keys};
use super::cohort::Cohort;
use super::roles::ColumnState;
use crate::budget::Budget;
use crate::features::{Binding, Breakdown, Encoder, FittedEncoding, OpenChunk, Respelling, TrainingFacts};
use crate::matrix::{
    Assignment, BlockReader, Features, RowSource, ScoredColumn, Scores, Scoring, VersionColumn, Versions,
    consecutive,
};
use crate::{Result, Task};

#[derive(Debug)]
pub struct Dataset {
    pub cohort: Arc<Cohort>,
    pub features: Features,
    /// Of the features, and then of the versions of the learned ones.
    pub keys: Vec<FeatureKey>,
    pub unusable: Vec<Unusable>,
    pub twins: Vec<Twin>,
    pub respellings: Vec<Respelling>,
    /// What the table, the rows and the encodings leave of the memory.
    pub budget: Budget,
    /// The table's column behind each of `features.columns`, and its encodings.
    columns: Vec<usize>,
    encodings: Vec<Vec<Arc<FittedEncoding>>>,
    binding: Binding,
    test_binding: Option<Binding>,
    versions: Versions,
    /// For each of the scored columns in `versions`.
    scores: Vec<Arc<Scores>>,
}

impl Dataset {
    pub fn new(cohort: Arc<Cohort>, states: &[ColumnState], task: &Task) -> Result<Self> {
        let wanted = encoding_keys(&cohort, states);
        let budget = budget_after(&cohort, &wanted)?;
        let Chosen { columns, encodings, mut keys, unusable, twins, respellings } =
            Chosen::of(&cohort, states, &wanted, task)?;
        let described = columns.iter().zip(&encodings).map(|(&column, own)| {
            let features = own.iter().flat_map(|encoding| encoding.features.iter().cloned());
            (cohort.table.columns[column].name.clone(), features.collect())
        });
        let features = Features::of(described.collect());

        let all: Vec<&FittedEncoding> = encodings.iter().flatten().map(Arc::as_ref).collect();
        let (mut scored, mut scores) = (Vec::new(), Vec::new());
        for (encoding, features) in all.iter().zip(consecutive(all.iter().map(|own| own.features.len()))) {
            if let Some(learned) = &encoding.facts.learned {
                scored.push(ScoredColumn { features, learner: learned.learner.clone() });
                scores.push(learned.scores.clone());
            }
        }
        let versions = Versions::new(keys.len(), cohort.assignment.plan, scored);
        for version in 0..versions.count() {
            let of_version: Vec<_> =
                versions.learned().map(|feature| FeatureKey::of((keys[feature], version))).collect();
            keys.extend(of_version);
        }

        let binding = Binding::of_fitted(&all);
        let test_input = cohort.test_table.as_ref().map(|test| cohort.encodings.test_input(test));
        let test_binding = test_input.map(|test| Binding::for_test_set(&all, test)).transpose()?;
        Ok(Self {
            cohort,
            features,
            keys,
            unusable,
            twins,
            respellings,
            budget,
            columns,
            encodings,
            binding,
            test_binding,
            versions,
            scores,
        })
    }

    /// The table's column behind each of `features.columns`.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// What fitting found of one of `features.columns`.
    pub fn facts(&self, column: usize) -> &TrainingFacts {
        &self.encodings[column][0].facts
    }

    /// The words, levels or cycles of one of `features.columns`.
    pub fn breakdowns(&self, column: usize) -> Vec<Breakdown> {
        self.encodings[column].iter().filter_map(|encoding| encoding.facts.breakdown.clone()).collect()
    }

    /// The encoder of some of `features.columns`, to be saved.
    pub fn encoder(&self, columns: impl Iterator<Item = usize>) -> Encoder {
        let encodings = columns.flat_map(|column| &self.encodings[column]);
        Encoder { columns: encodings.map(|fitted| fitted.encoding.without_rare_text()).collect() }
    }

    /// The rows as the saved model sees them: its scorers were trained on their own labels too.
    pub fn as_saved(&self) -> impl RowSource {
        AsSaved(self)
    }

    fn reader_of(&self, scoring: Scoring) -> BlockReader<'_> {
        let table = &*self.cohort.table;
        let (mut open, mut open_test) = (OpenChunk::default(), OpenChunk::default());
        Box::new(move |moves, mut out| {
            let (own, tested) =
                moves.split_at(moves.partition_point(|step| (step.from as usize) < table.rows()));
            self.binding.clear(moves.len(), &mut out);
            self.binding.fill(table, own, 0, &mut open, &mut out)?;
            if let (Some(binding), Some(test)) = (&self.test_binding, &self.cohort.test_table) {
                binding.fill(test, tested, table.rows(), &mut open_test, &mut out)?;
            }
            let steps = moves.iter().map(|step| (step.from as usize, step.to as usize));
            self.versions.fill(self.scores.iter().map(Arc::as_ref), scoring, steps, &mut out);
            Ok(())
        })
    }
}

impl RowSource for Dataset {
    fn assignment(&self) -> &Assignment {
        &self.cohort.assignment
    }

    fn features(&self) -> usize {
        self.features.all.len()
    }

    fn versions(&self) -> &Versions {
        &self.versions
    }

    fn versions_at(&self, rows: &[usize]) -> Result<Vec<VersionColumn>> {
        Ok(self.versions.at(&self.scores, rows))
    }

    fn reader(&self) -> BlockReader<'_> {
        self.reader_of(Scoring::CrossFitted)
    }
}

struct AsSaved<'a>(&'a Dataset);

impl RowSource for AsSaved<'_> {
    fn assignment(&self) -> &Assignment {
        self.0.assignment()
    }

    fn features(&self) -> usize {
        self.0.features()
    }

    fn reader(&self) -> BlockReader<'_> {
        self.0.reader_of(Scoring::Saved)
    }
}
