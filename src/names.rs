//! Finding what a person meant by a name: a column, a class or a sheet.

use foldhash::HashMap;

use crate::{Error, Result};

/// A name is suggested when at least half of its letters are right.
const LEAST_LIKENESS: f64 = 0.5;

/// The position of `wanted`: matched exactly first, then ignoring case and outer blanks.
pub fn position<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| {
        let wanted = loosely(wanted);
        names.into_iter().position(|name| loosely(name) == wanted)
    })
}

/// [`position`] for many lookups among the same names.
pub struct NameIndex<'a> {
    exact: HashMap<&'a str, usize>,
    loose: HashMap<String, usize>,
}

impl<'a> NameIndex<'a> {
    pub fn of(names: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self { exact: HashMap::default(), loose: HashMap::default() };
        for (position, name) in names.enumerate() {
            index.exact.entry(name).or_insert(position);
            index.loose.entry(loosely(name)).or_insert(position);
        }
        index
    }

    pub fn position(&self, wanted: &str) -> Option<usize> {
        self.exact.get(wanted).or_else(|| self.loose.get(&loosely(wanted))).copied()
    }
}

fn loosely(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Like [`position`], but a miss is an error that suggests the nearest name. `what` is "column", say.
pub fn find<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str, what: &str) -> Result<usize> {
    if let Some(found) = position(names.clone(), wanted) {
        return Ok(found);
    }
    let lower = wanted.to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &lower);
    let nearest = names.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    Err(Error::UnknownName {
        what: what.into(),
        wanted: wanted.into(),
        nearest: nearest.filter(|name| likeness(name) >= LEAST_LIKENESS).map(String::from),
        choices: names.map(String::from).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_match_wins_and_a_miss_suggests() {
        let names = ["Age", "age", " species"];
        assert_eq!(position(names.into_iter(), "age"), Some(1));
        assert_eq!(position(names.into_iter(), "SPECIES"), Some(2));
        let miss = find(names.into_iter(), "speceis", "column").unwrap_err().to_string();
        assert_eq!(miss, "no column 'speceis'; did you mean ' species'?");
    }
}
