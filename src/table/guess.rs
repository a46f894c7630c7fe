//! A first plan for a column, from its first cells.

use foldhash::HashSet;

use super::builder::Builder;
use super::cell::number::{self, Mark};
use super::cell::{Cell, date, duration, missing};
use super::plan::{MarkVotes, Plan};

#[derive(Debug, Clone, Default)]
pub struct Guess {
    pub plan: Plan,
    pub votes: MarkVotes,
    pub has_numbers: bool,
    pub padded: bool,
}

/// The plan that fits a column's first cells.
pub fn guess<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> Guess {
    let attempt = |mut plan: Plan| {
        let mut builder = Builder::new(&plan, cells.size_hint().0);
        cells.clone().for_each(|cell| builder.push(cell, 0));
        let tally = builder.finish().tally;
        plan.revise(&tally, Mark::Point);
        Guess { plan, votes: tally.votes, has_numbers: tally.numbers > 0, padded: tally.padded }
    };
    let plain = attempt(Plan::default());
    if !plain.plan.text {
        return plain;
    }
    if are_durations(cells.clone()) {
        return attempt(Plan { duration: true, ..Plan::default() });
    }
    let measured =
        shared_unit(cells.clone()).map(|unit| attempt(Plan { unit: Some(unit), ..Plan::default() }));
    measured.filter(|guess| !guess.plan.text).unwrap_or_else(|| attempt(plain.plan))
}

/// Lengths of time, of which some cannot be a time of day, and too many to be categories.
fn are_durations<'a>(cells: impl Iterator<Item = Cell<'a>>) -> bool {
    let filled = cells.map(|cell| cell.text().into_owned()).filter(|text| !missing::in_numbers(text));
    let distinct: Option<HashSet<_>> = filled.map(|text| duration::read(&text).map(|_| text)).collect();
    distinct.is_some_and(|all| all.len() > 10 && all.iter().any(|text| date::read(text).is_none()))
}

/// The one unit after all of a column's numbers, if they vary too much to be categories such as `36 months`.
fn shared_unit<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Option<Box<str>> {
    let (mut shared, mut distinct) = (None, HashSet::default());
    for cell in cells {
        let text = cell.text();
        if !missing::in_numbers(&text) {
            let unit = number::unit(&text)?;
            (**shared.get_or_insert_with(|| Box::<str>::from(unit)) == *unit).then_some(())?;
            distinct.insert(text.into_owned());
        }
    }
    shared.filter(|_| distinct.len() > 10)
}
