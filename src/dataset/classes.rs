//! Which of a label's classes are told apart, and which is the positive one.

use super::label::{Labels, class_key};
use super::patterns::{Match, resolve};
use crate::error::refuse;
use crate::matrix::{Class, NO_CLASS};
use crate::spec::Spec;
use crate::{Result, names};

/// A class with fewer rows cannot be in every fold. It is set aside, if two others remain.
pub const TINY_CLASS: usize = 5;

/// Of two classes, the one that people look for has one of these names.
const POSITIVE_WORDS: [&str; 11] =
    ["+", "true", "yes", "y", "t", "positive", "pos", "case", "abnormal", "sí", "ja"];
/// Or the other class has one of these, or starts with a word that denies.
const NORMAL_WORDS: [&str; 18] = [
    "0",
    "-1",
    "false",
    "no",
    "none",
    "negative",
    "neg",
    "control",
    "controls",
    "ctrl",
    "healthy",
    "normal",
    "benign",
    "legit",
    "legitimate",
    "genuine",
    "ham",
    "absent",
];
const DENIALS: [&str; 3] = ["no", "non", "not"];
/// Failing that, a class with less than this share of the rows is the one looked for.
const RARE_SHARE: f64 = 0.4;

pub(super) struct ChosenClasses {
    /// With two classes, the second is positive.
    pub names: Vec<String>,
    /// What each of the label's own classes becomes; [`NO_CLASS`] if it is left out.
    pub renumbered: Vec<Class>,
    /// The label's own classes that were asked for and have too few training rows.
    pub tiny: Vec<usize>,
}

/// `1.0`, `+1` and `True` name the class `1`.
pub(super) fn as_spelled(names: &[String], wanted: &str) -> String {
    let same_number =
        |name: &&String| wanted.trim().parse::<f64>().is_ok_and(|value| name.parse() == Ok(value));
    let found = names.iter().find(|name| *name == wanted).or(names.iter().find(same_number));
    let found = found.or(names.iter().find(|name| class_key(name) == class_key(wanted)));
    found.map_or(wanted, String::as_str).into()
}

/// Which of a label's classes `spec.classes` keeps.
pub fn asked_for(names: &[String], spec: &Spec) -> Result<Vec<bool>> {
    let respelled =
        |entry: &String| entry.split(',').map(|part| as_spelled(names, part)).collect::<Vec<_>>().join(",");
    let entries: Vec<String> = spec.classes.iter().map(respelled).collect();
    let found = resolve(&names.iter().map(String::as_str).collect::<Vec<_>>(), &entries, "class")?;
    Ok(found.iter().map(|&found| entries.is_empty() || found != Match::No).collect())
}

/// Whether people would mean the first of two classes as the positive one, and not the last.
fn first_is_positive(names: [&str; 2], rows: [usize; 2]) -> bool {
    let [first, last] = names.map(|name| {
        let name = name.trim_matches([' ', '\'', '"']).to_lowercase();
        let denies = name.split_once([' ', '-', '_']).is_some_and(|(word, _)| DENIALS.contains(&word));
        if POSITIVE_WORDS.contains(&name.as_str()) {
            1
        } else if denies || NORMAL_WORDS.contains(&name.as_str()) {
            -1
        } else {
            0
        }
    });
    // Beside 0 or −1, the class 1 is positive by their being normal. Beside 2 it is only a code.
    if first != last {
        return first > last;
    }
    // Among a handful of rows, being rarer means nothing.
    rows[1] >= TINY_CLASS && (rows[0] as f64) < RARE_SHARE * (rows[0] + rows[1]) as f64
}

/// `counts` are the training rows of each of the label's classes.
pub(super) fn choose(labels: &Labels, counts: &[usize], spec: &Spec) -> Result<ChosenClasses> {
    let (label, names) = (&labels.title, &labels.names);
    let asked = asked_for(names, spec)?;
    let asked = || (0..names.len()).filter(|&class| asked[class]);
    let mut kept: Vec<usize> = asked().filter(|&class| counts[class] > 0).collect();
    match kept[..] {
        [] => refuse!(Data, "the label '{label}' has no class with rows to train on"),
        [only] => refuse!(
            Data,
            "the label '{label}' has only one class, '{}'; two are needed to tell apart",
            names[only]
        ),
        _ => {}
    }
    let mut renumbered = vec![NO_CLASS; names.len()];
    if let Some(wanted) = &spec.positive {
        let among = kept.iter().map(|&class| names[class].as_str());
        let positive = kept[names::find(among, &as_spelled(names, wanted), "class")?];
        kept.retain(|&class| class != positive);
        asked().for_each(|class| renumbered[class] = Class::from(class == positive));
        let negative =
            if let [only] = kept[..] { names[only].clone() } else { format!("not {}", names[positive]) };
        return Ok(ChosenClasses {
            names: vec![negative, names[positive].clone()],
            renumbered,
            tiny: Vec::new(),
        });
    }
    if kept.iter().filter(|&&class| counts[class] >= TINY_CLASS).count() >= 2 {
        kept.retain(|&class| counts[class] >= TINY_CLASS);
    }
    if let [first, last] = kept[..]
        && !labels.is_ordered
        && first_is_positive([&names[first], &names[last]], [counts[first], counts[last]])
    {
        kept.reverse();
    }
    for (new, &old) in kept.iter().enumerate() {
        renumbered[old] = new as Class;
    }
    let tiny = asked().filter(|&class| renumbered[class] == NO_CLASS).collect();
    Ok(ChosenClasses { names: kept.iter().map(|&class| names[class].clone()).collect(), renumbered, tiny })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_positive_class_goes_by_its_name_and_then_by_its_rarity() {
        for (names, rows, first) in [
            (["0", "1"], [10, 90], false),
            (["'-1'", "'1'"], [10, 90], false),
            (["no", "yes"], [10, 90], false),
            (["case", "control"], [90, 10], true),
            (["fire", "not fire"], [60, 40], true),
            (["fraud", "legit"], [50, 50], true),
            (["Charged Off", "Fully Paid"], [39, 61], true),
            (["cat", "dog"], [41, 59], false),
            (["cat", "dog"], [1, 4], false),
        ] {
            assert_eq!(first_is_positive(names, rows), first, "{names:?}");
        }
    }
}
