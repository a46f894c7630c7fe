//! Each option, declared once.

use std::fmt::{self, Display};

use crate::message::{Mention, Message};
use crate::setting::Setting;

fn flag(setting: Setting) -> String {
    let dashed = |c: char| if c.is_uppercase() { format!("-{}", c.to_lowercase()) } else { c.to_string() };
    match setting {
        Setting::Label => "-l".into(),
        Setting::Exclude => "-x".into(),
        _ => format!("-{}", format!("{setting:?}").chars().map(dashed).collect::<String>()),
    }
}

fn as_typed(Mention { setting, value }: &Mention) -> String {
    let Some(value) = value else { return flag(*setting) };
    let plain = value.chars().all(|c| c.is_alphanumeric() || "_.,=:-".contains(c));
    let quoted = if plain { value.into() } else { shlex::try_quote(value).unwrap_or_default() };
    format!("{} {quoted}", flag(*setting))
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_typed))
    }
}
