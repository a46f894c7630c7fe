//! Columns that say a suspect over again, as the dummies of a code do. Dropping the suspect alone would leave the leak.

use super::suspect::Suspect;
use crate::diagnosis::findings::coded::CodedColumn;
use crate::diagnosis::findings::evidence::Evidence;

/// Every trait of a school follows from the school, so only a suspect of few values, with many rows each, has followers.
const MOST_VALUES: usize = 30;
const ROWS_PER_VALUE: usize = 10;

pub(super) fn of(evidence: &Evidence<'_>, suspects: &[Suspect]) -> Vec<Suspect> {
    let rows = evidence.sample.rows.len();
    let is_suspect = |column: usize| suspects.iter().any(|known| known.columns.contains(&column));
    let (leaders, mut others): (Vec<&CodedColumn>, Vec<&CodedColumn>) = (evidence.coded.iter())
        .filter(|own| own.encoded.is_some() && own.values <= MOST_VALUES.min(rows / ROWS_PER_VALUE))
        .partition(|own| own.encoded.is_some_and(is_suspect));
    let mut found = Vec::new();
    for leader in leaders {
        let mut value_of = vec![0; rows];
        leader.rows().iter().for_each(|row| value_of[row.position as usize] = row.value);
        let follows = |other: &mut &CodedColumn| {
            let pairs = other.rows().iter().map(|row| (value_of[row.position as usize], row.value));
            other.values > 1 && pairs.collect::<foldhash::HashSet<_>>().len() == leader.values
        };
        for follower in others.extract_if(.., follows) {
            let [name, leader] = [follower, leader].map(|own| evidence.table_name(own.column));
            let (columns, claim) =
                (Vec::from_iter(follower.encoded), format!("{name} follows from {leader}"));
            found.push(Suspect { columns, claim, marked_class: None });
        }
    }
    found
}
