//! The engine through the library: published figures, properties, findings and validation.

mod columns;
mod exploring;
mod findings;
mod made_up;
mod properties;
mod published;
mod validation;
