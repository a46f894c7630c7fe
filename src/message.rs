//! Sentences that name settings as data. The command line words a setting as a flag, and the workbench as a key.

use crate::setting::Setting;

/// Text in which settings may be mentioned. It displays with their command-line flags.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Piece {
    Words(String),
    Mention(Mention),
}

/// A setting, with the value to give it if the sentence has one in mind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub setting: Setting,
    pub value: Option<String>,
}

impl Message {
    /// This message followed by another.
    pub(crate) fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// The whole text, with each setting as `word` puts it.
    pub(crate) fn worded(&self, word: impl Fn(&Mention) -> String) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Mention(mention) => word(mention),
        };
        self.0.iter().map(text).collect()
    }
}

impl Setting {
    /// A mention of this setting with a value.
    pub(crate) fn set_to(self, value: impl ToString) -> Message {
        Message(vec![Piece::Mention(Mention { setting: self, value: Some(value.to_string()) })])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Mention(Mention { setting, value: None })])
    }
}

impl From<String> for Message {
    fn from(words: String) -> Self {
        Self(vec![Piece::Words(words)])
    }
}

impl From<&str> for Message {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl serde::Serialize for Message {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Joins pieces into a [`Message`]: `message!["drop {name} (", Setting::Exclude.set_to(name), ")"]`.
/// A string literal is formatted, so it can name variables.
macro_rules! message {
    (@piece $text:literal) => { format!($text) };
    (@piece $other:expr) => { $other };
    ($($piece:expr),* $(,)?) => {
        $crate::message::Message::default()$(.then($crate::message::message!(@piece $piece)))*
    };
}
pub(crate) use message;
