//! Options that someone gave, to be laid over the choices that already stand.

use super::declaration::Declaration;
use super::given::{Given, Parsed};
use crate::spec::Spec;

#[derive(Clone, Default)]
pub struct Overrides {
    given: Vec<(&'static Declaration, Given)>,
    /// What they make of the defaults.
    alone: Spec,
}

impl Overrides {
    pub fn add(&mut self, option: &'static Declaration, given: Given) -> Parsed<()> {
        (option.set)(&mut self.alone, &given)?;
        self.given.push((option, given));
        Ok(())
    }

    /// The spec that they give when nothing else was chosen.
    pub fn alone(&self) -> Spec {
        self.alone.clone()
    }

    /// Changes only what was given and what cannot stand beside it, so that the rest of a saved workspace stays.
    pub fn apply(&self, spec: &mut Spec) {
        spec.make_room_for(&self.alone);
        for (option, given) in &self.given {
            let accepted = option.replace(spec, given);
            debug_assert!(accepted.is_ok(), "`add` has checked the values");
        }
    }
}

impl Declaration {
    /// Sets this option in place of its rivals. With nothing given, it returns to its default.
    pub fn replace(&self, spec: &mut Spec, given: &Given) -> Parsed<()> {
        if given.is_on() {
            for rival in self.rivals() {
                rival.replace(spec, &Given::default())?;
            }
        } else if !self.is_set(spec) {
            // Rivals may share a field of the spec, and this one has no say over another's value.
            return Ok(());
        }
        (self.set)(spec, given)
    }
}
