//! Which of a label's classes are told apart, and which is the positive one.

use super::patterns::{Match, resolve};
use crate::error::refuse;
use crate::matrix::{Class, NO_CLASS};
use crate::spec::Spec;
use crate::{Result, names};

/// A class with fewer rows cannot be in every fold. It is set aside, if two others remain.
pub const TINY_CLASS: usize = 5;

pub(super) struct ChosenClasses {
    /// With two classes, the second is positive.
    pub names: Vec<String>,
    /// What each of the label's own classes becomes; [`NO_CLASS`] if it is left out.
    pub renumbered: Vec<Class>,
    /// The label's own classes that were asked for and have too few training rows.
    pub tiny: Vec<usize>,
}

/// `1.0` and `+1` name the class `1`.
pub(super) fn as_spelled(names: &[String], wanted: &str) -> String {
    let same_number =
        |name: &&String| wanted.trim().parse::<f64>().is_ok_and(|value| name.parse() == Ok(value));
    let found = names.iter().find(|name| *name == wanted).or(names.iter().find(same_number));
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

/// `counts` are the training rows of each of `names`.
pub(super) fn choose(label: &str, names: &[String], counts: &[usize], spec: &Spec) -> Result<ChosenClasses> {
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
    for (new, &old) in kept.iter().enumerate() {
        renumbered[old] = new as Class;
    }
    let tiny = asked().filter(|&class| renumbered[class] == NO_CLASS).collect();
    Ok(ChosenClasses { names: kept.iter().map(|&class| names[class].clone()).collect(), renumbered, tiny })
}
