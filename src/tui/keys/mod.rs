//! From a key press to an action, with the user's overrides.

mod mentions;
mod table;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
pub use table::{Action, BINDINGS, COLUMN_HINTS, COMMON_HINTS, Hint};

use crate::error::refuse;
use crate::store::KeyOverride;
use crate::{Error, Result, names};

const NAMED: [(&str, KeyCode); 15] = [
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("space", KeyCode::Char(' ')),
];

/// A key, spelled as in the config: `q`, `enter`, `ctrl-r`, `f2`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key(String);

impl Key {
    pub fn pressed(event: KeyEvent) -> Option<Self> {
        // Control with Alt is how Windows reports AltGr.
        let control = event.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        Some(Self(match (NAMED.iter().find(|named| named.1 == event.code), event.code) {
            (Some((name, _)), _) => (*name).into(),
            // Enter that was typed before raw mode began arrives as a line feed.
            (_, KeyCode::Char('j')) if control => "enter".into(),
            (_, KeyCode::Char(letter)) if control => format!("ctrl-{letter}"),
            (_, KeyCode::Char(letter)) => letter.into(),
            (_, KeyCode::F(number)) => format!("f{number}"),
            _ => return None,
        }))
    }

    pub fn parse(name: &str) -> Option<Self> {
        let function = name.strip_prefix('f').is_some_and(|number| matches!(number.parse(), Ok(1..=24)));
        let letter = name.strip_prefix("ctrl-").unwrap_or(name).chars().count() == 1;
        (function || letter || NAMED.iter().any(|named| named.0 == name)).then(|| Self(name.into()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// The text that it types.
    pub fn typed(&self) -> Option<&str> {
        match self.name() {
            "space" => Some(" "),
            name => (name.chars().count() == 1).then_some(name),
        }
    }
}

pub struct Keymap {
    bound: Vec<(Key, Action)>,
    ascii: bool,
}

impl Keymap {
    /// An override replaces an action's keys, and takes them from any other action.
    pub fn new(overrides: &[KeyOverride], ascii: bool) -> Result<Self> {
        let defaults =
            BINDINGS.iter().flat_map(|row| row.keys.split(' ').map(|name| (Key(name.into()), row.action)));
        let mut bound: Vec<_> = defaults.collect();
        for KeyOverride { action, keys, place } in overrides {
            let found = names::find(BINDINGS.iter().map(|row| row.name), action, "action");
            let action =
                BINDINGS[found.map_err(|miss| Error::Config(format!("{place}: {miss}").into()))?].action;
            bound.retain(|(key, other)| *other != action && !keys.contains(&key.0));
            for name in keys {
                let Some(key) = Key::parse(name) else {
                    refuse!(Config, "{place}: no key '{name}'; write one like x, ctrl-x, f2 or pagedown");
                };
                bound.push((key, action));
            }
        }
        Ok(Self { bound, ascii })
    }

    pub fn action(&self, key: &Key) -> Option<Action> {
        // No config can lock the user in.
        let fixed = (key.name() == "ctrl-c").then_some(Action::Quit);
        fixed.or_else(|| self.bound.iter().find(|(bound, _)| bound == key).map(|(_, action)| *action))
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = &str> {
        self.bound.iter().filter(move |(_, bound)| *bound == action).map(|(key, _)| key.name())
    }

    /// The first key of each action, as a hint shows them: `←→`, `a n i`.
    pub fn label(&self, actions: &[Action]) -> String {
        let arrows = [("up", "↑"), ("down", "↓"), ("left", "←"), ("right", "→")];
        let first = |&action: &Action| {
            let name = self.keys(action).next()?;
            Some(match arrows.iter().find(|arrow| arrow.0 == name) {
                Some(arrow) if !self.ascii => arrow.1,
                Some(_) => self.keys(action).nth(1).unwrap_or(name),
                None => name,
            })
        };
        let keys: Vec<_> = actions.iter().filter_map(first).collect();
        keys.join(if keys.iter().any(|key| key.is_ascii()) { " " } else { "" })
    }

    pub fn key(&self, action: Action) -> String {
        self.label(&[action])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overridden(action: &str, key: &str) -> Result<Keymap> {
        Keymap::new(
            &[KeyOverride { action: action.into(), keys: vec![key.into()], place: "line 4".into() }],
            false,
        )
    }

    #[test]
    fn each_key_is_well_spelled_and_does_one_thing() {
        let keymap = Keymap::new(&[], false).unwrap();
        for (key, action) in &keymap.bound {
            assert_eq!(keymap.action(&Key::parse(key.name()).unwrap()), Some(*action), "{key:?}");
        }
    }

    #[test]
    fn an_override_takes_a_key_over_and_a_bad_one_names_its_line() {
        let keymap = overridden("undo", "x").unwrap();
        let action = |name| keymap.action(&Key::parse(name).unwrap());
        assert_eq!(
            (action("x"), action("u"), keymap.key(Action::Explain)),
            (Some(Action::Undo), None, "".into())
        );
        let message = |action, key| overridden(action, key).err().unwrap().to_string();
        assert_eq!(message("udno", "z"), "line 4: no action 'udno'; did you mean 'undo'?");
        assert!(message("undo", "hyper-z").starts_with("line 4: no key 'hyper-z'"));
    }
}
