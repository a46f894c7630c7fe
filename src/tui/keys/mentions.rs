//! How the workbench words a setting that a message mentions: as the key or the menu entry that changes it.

use super::{Action, Keymap};
use crate::message::Mention;
use crate::options::{self, Section};
use crate::setting::Setting;

/// The key that changes a setting without a menu, and the word that leads to its value.
fn own_key(setting: Setting) -> Option<(Action, &'static str)> {
    Some(match setting {
        Setting::Features | Setting::Exclude => (Action::Toggle, "on"),
        Setting::Categorical => (Action::Categorical, "on"),
        Setting::Numeric | Setting::Words | Setting::SkipPart => (Action::Treat, "on"),
        Setting::Derive => (Action::Derive, "with"),
        Setting::Log => (Action::Log, "on"),
        Setting::Rank => (Action::Rank, "on"),
        Setting::Label => (Action::Label, "with"),
        Setting::Classes | Setting::Positive => (Action::Classes, "with"),
        Setting::Where => (Action::Where, "with"),
        Setting::SetAside => (Action::ShowRows, "for"),
        Setting::By => (Action::Segments, "with"),
        Setting::Metric => (Action::Metric, "with"),
        Setting::Na => (Action::Missing, "for"),
        _ => return None,
    })
}

impl Keymap {
    /// `key T on TSH`, or `'folds: 10' under key o`. What only the command line can change stays a flag.
    pub fn word(&self, Mention { setting, value }: &Mention) -> String {
        let value_after =
            |lead: &str| value.as_ref().map(|value| format!("{lead} {value}")).unwrap_or_default();
        match (own_key(*setting), options::declaration(*setting)) {
            (Some((action, lead)), _) => {
                format!("key {}{}", self.key(action), value_after(&format!(" {lead}")))
            }
            (None, Some(option)) if !option.title.is_empty() => {
                let is_reading = Section::Reading.options().iter().any(|other| other.setting == *setting);
                let menu = if is_reading { Action::Reading } else { Action::Options };
                format!("'{}{}' under key {}", option.title, value_after(":"), self.key(menu))
            }
            (None, _) => options::flag(*setting) + &value_after(""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::message;

    #[test]
    fn a_mention_is_a_key_or_a_menu_entry() {
        let keymap = Keymap::new(&[], false).unwrap();
        let advice =
            message![Setting::Log.set_to("TSH"), ", ", Setting::Folds.set_to(3), ", ", Setting::Memory];
        assert_eq!(
            advice.worded(|mention| keymap.word(mention)),
            "key T on TSH, 'folds: 3' under key o, --memory"
        );
    }
}
