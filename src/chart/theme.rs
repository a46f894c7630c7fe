//! Styles from the terminal's own 16 colours. Colour only ever repeats what a glyph or a word says.

use std::fmt::{self, Display};
use std::str::FromStr;

use ratatui::style::{Color, Style};
use serde::{Deserialize, Serialize};

use crate::present::Emphasis;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
    /// No colour at all.
    Mono,
}

impl FromStr for ThemeName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "dark" => Ok(Self::Dark),
            "light" => Ok(Self::Light),
            "mono" => Ok(Self::Mono),
            _ => Err("expected dark, light or mono".into()),
        }
    }
}

impl Display for ThemeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dark => "dark",
            Self::Light => "light",
            Self::Mono => "mono",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Theme {
    pub plain: Style,
    pub strong: Style,
    /// Secondary text and axes.
    pub faint: Style,
    /// Keys, headings and whatever is in focus.
    pub accent: Style,
    pub good: Style,
    pub warning: Style,
    pub bad: Style,
    pub cursor: Style,
    classes: &'static [Color],
}

impl Theme {
    pub fn new(name: ThemeName) -> Self {
        use Color::{
            Black, Blue, Cyan, DarkGray, Gray, Green, LightBlue, LightMagenta, LightRed, Magenta, Red, Yellow,
        };
        let plain = Style::new();
        let mono = Self {
            plain,
            strong: plain.bold(),
            faint: plain,
            accent: plain.bold(),
            good: plain,
            warning: plain.bold(),
            bad: plain.bold(),
            cursor: plain.reversed(),
            classes: &[],
        };
        // No class has the colour of a warning. The first two differ in lightness, which colour-blind readers see.
        let (accent, warning, bad, classes): (_, _, _, &[Color]) = match name {
            ThemeName::Mono => return mono,
            ThemeName::Dark => {
                (Cyan, Yellow, LightRed, &[Cyan, Magenta, Green, LightBlue, Gray, LightMagenta])
            }
            ThemeName::Light => (Blue, Red, Red, &[Blue, LightMagenta, Green, Cyan, Black, Magenta]),
        };
        Self {
            faint: plain.fg(DarkGray),
            accent: plain.fg(accent),
            good: plain.fg(Green),
            warning: plain.fg(warning),
            bad: plain.fg(bad),
            classes,
            ..mono
        }
    }

    pub fn style(&self, emphasis: Emphasis) -> Style {
        match emphasis {
            Emphasis::Plain => self.plain,
            Emphasis::Strong => self.strong,
            Emphasis::Faint => self.faint,
            Emphasis::Accent => self.accent,
            Emphasis::Good => self.good,
            Emphasis::Warning => self.warning,
            Emphasis::Bad => self.bad,
            Emphasis::Class(class) => self.class(class),
        }
    }

    pub fn class(&self, class: usize) -> Style {
        class.checked_rem(self.classes.len()).map_or(self.plain, |at| self.plain.fg(self.classes[at]))
    }
}
