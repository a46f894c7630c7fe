//! Figures that take a look at the table's rows, which the worker fetches so that drawing never waits.

use std::sync::{Arc, Weak};

use crate::Result;
use crate::tui::app::App;

/// The latest answer to a question, `Key`, about a source such as a table or a fit. It stays in view until the
/// next one arrives, and one question is out at a time, so that a held key does not pile up work.
pub struct Fetched<Source, Key, Value> {
    source: Weak<Source>,
    asking: bool,
    answer: Option<(Key, Result<Value>)>,
}

impl<Source, Key, Value> Default for Fetched<Source, Key, Value> {
    fn default() -> Self {
        Self { source: Weak::new(), asking: false, answer: None }
    }
}

impl<Source, Key, Value> Fetched<Source, Key, Value>
where
    Source: Send + Sync + 'static,
    Key: PartialEq + Send + 'static,
    Value: Send + 'static,
{
    pub fn latest(&self) -> Option<(&Key, &Result<Value>)> {
        self.answer.as_ref().map(|(key, value)| (key, value))
    }

    /// Has the worker answer `key`, unless the slot already holds that answer or waits for another.
    pub fn want(
        app: &mut App,
        slot: fn(&mut App) -> &mut Self,
        source: Arc<Source>,
        key: Key,
        work: impl FnOnce(&Source, &Key) -> Result<Value> + Send + 'static,
    ) where
        Key: Clone,
    {
        let (own, asked_of) = (slot(app), Arc::downgrade(&source));
        if !own.source.ptr_eq(&asked_of) {
            *own = Self { source: asked_of.clone(), ..Self::default() };
        }
        if own.asking || own.latest().is_some_and(|(answered, _)| *answered == key) {
            return;
        }
        own.asking = true;
        let asked = key.clone();
        app.fetch(
            move || work(&source, &asked),
            move |app, value| {
                let own = slot(app);
                if own.source.ptr_eq(&asked_of) {
                    (own.asking, own.answer) = (false, Some((key, value)));
                }
            },
        );
    }
}
