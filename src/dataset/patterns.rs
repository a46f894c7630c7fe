//! Lists of names and globs, as options give them, resolved against the names there are.

use std::cell::LazyCell;

use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::error::refuse;
use crate::{Result, names};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    Glob,
    Name,
}

/// How `entries` match each of `names`. An entry that matches nothing is an error; `what` is "column", say.
pub fn resolve(names: &[&str], entries: &[String], what: &str) -> Result<Vec<Match>> {
    let mut matches = vec![Match::No; names.len()];
    if entries.is_empty() {
        return Ok(matches);
    }
    let exact: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let index = LazyCell::new(|| names::NameIndex::of(names.iter().copied()));
    let longest = names.iter().map(|name| name.matches(',').count() + 1).max().unwrap_or(1);
    for entry in entries {
        let parts: Vec<&str> = entry.split(',').collect();
        let mut rest = &parts[..];
        while let [part, ..] = rest {
            // A name may hold commas itself, so the longest run of parts that is a name wins.
            let whole = |count: usize| Some((count, *exact.get(rest[..count].join(",").as_str())?));
            if let Some((count, at)) = (1..=longest.min(rest.len())).rev().find_map(whole) {
                matches[at] = Match::Name;
                rest = &rest[count..];
                continue;
            }
            rest = &rest[1..];
            if let Some(at) = index.position(part) {
                matches[at] = Match::Name;
            } else if part.contains(['*', '?']) {
                for at in glob(names, part.trim(), what)? {
                    matches[at] = matches[at].max(Match::Glob);
                }
            } else if !part.trim().is_empty() {
                matches[names::find(names.iter().copied(), part, what)?] = Match::Name;
            }
        }
    }
    Ok(matches)
}

fn glob(names: &[&str], pattern: &str, what: &str) -> Result<Vec<usize>> {
    for pattern in [WildMatch::new(pattern), WildMatch::new_case_insensitive(pattern)] {
        let found: Vec<usize> = (0..names.len()).filter(|&at| pattern.matches(names[at])).collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    refuse!(Data, "no {what} matches '{pattern}'; the choices are {}", crate::text::list(names, 8))
}

#[cfg(test)]
mod tests {
    use super::Match::{Glob, Name, No};
    use super::*;

    #[test]
    fn names_win_over_commas_and_globs() {
        let names = ["a", "a,b", "x1", "x2", "why?", "whys"];
        let resolved = |entry: &str| resolve(&names, &[entry.into()], "column");
        assert_eq!(resolved("a,b,x*, X2").unwrap(), [No, Name, Glob, Name, No, No]);
        assert_eq!(resolved("why?").unwrap(), [No, No, No, No, Name, No]);
        assert!(resolved("z*").unwrap_err().to_string().contains("'z*'"));
    }
}
