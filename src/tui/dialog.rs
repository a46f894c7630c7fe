//! What lies over the screen and takes the keys: a menu, a prompt or a note.

use super::app::App;
use super::keys::Key;
use crate::expression::{is_name_part, spelled_name};

pub enum Dialog {
    Menu(Menu),
    Prompt(Prompt),
    Note { title: String, text: String },
}

/// One line of text being typed.
#[derive(Debug, Clone, Default)]
pub struct Field {
    pub text: String,
    /// In bytes.
    pub caret: usize,
}

impl Field {
    pub fn insert(&mut self, text: &str) {
        let line = text.replace(char::is_control, "");
        self.text.insert_str(self.caret, &line);
        self.caret += line.len();
    }

    /// Completes the name before the caret as far as `names` agree, and returns those that it could be.
    pub fn complete<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let head = &self.text[..self.caret];
        let open_quote = head.rfind('"').filter(|_| head.matches('"').count() % 2 == 1);
        let start = open_quote.unwrap_or(head.trim_end_matches(is_name_part).len());
        let typed = head[start..].trim_start_matches('"').to_lowercase();
        let candidates: Vec<&str> = names.filter(|name| name.to_lowercase().starts_with(&typed)).collect();
        let Some(first) = candidates.first() else { return candidates };
        let is_shared = |end: &usize| candidates.iter().all(|name| name.starts_with(&first[..*end]));
        let ends = first.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let shared = &first[..ends.take_while(is_shared).last().unwrap_or(0)];
        let completed = match candidates.len() {
            1 => spelled_name(first),
            _ if shared.len() <= typed.len() => return candidates,
            _ if shared.chars().all(is_name_part) && open_quote.is_none() => shared.into(),
            _ => format!("\"{shared}"),
        };
        self.text.replace_range(start..self.caret, "");
        self.caret = start;
        self.insert(&completed);
        candidates
    }

    /// False for a key that does not edit.
    pub fn edit(&mut self, key: &Key) -> bool {
        let (head, tail) = self.text.split_at(self.caret);
        let before = self.caret - head.chars().next_back().map_or(0, char::len_utf8);
        let after = self.caret + tail.chars().next().map_or(0, char::len_utf8);
        let word = head.trim_end_matches([' ', '/']).rfind([' ', '/']).map_or(0, |at| at + 1);
        let cut = match key.name() {
            "left" => before..before,
            "right" => after..after,
            "home" | "ctrl-a" => 0..0,
            "end" | "ctrl-e" => self.text.len()..self.text.len(),
            "backspace" | "ctrl-h" => before..self.caret,
            "delete" => self.caret..after,
            "ctrl-w" => word..self.caret,
            "ctrl-u" => 0..self.caret,
            _ => return key.typed().map(|text| self.insert(text)).is_some(),
        };
        self.caret = cut.start;
        self.text.replace_range(cut, "");
        true
    }
}

pub struct MenuItem {
    pub name: String,
    pub detail: String,
    pub choose: Box<dyn Fn(&mut App) + Send>,
}

#[derive(Default)]
pub struct Menu {
    pub title: String,
    pub about: String,
    pub items: Vec<MenuItem>,
    /// Its items are still being worked out.
    pub waiting: bool,
    pub search: Field,
    pub searching: bool,
    /// The items that the search lets through.
    pub shown: Vec<usize>,
    /// A position in `shown`.
    pub cursor: usize,
}

impl Menu {
    pub fn new(title: impl ToString, about: impl ToString) -> Self {
        Self { title: title.to_string(), about: about.to_string(), ..Self::default() }
    }

    pub fn add(
        &mut self,
        name: impl ToString,
        detail: impl ToString,
        choose: impl Fn(&mut App) + Send + 'static,
    ) {
        self.shown.push(self.items.len());
        self.items.push(MenuItem {
            name: name.to_string(),
            detail: detail.to_string(),
            choose: Box::new(choose),
        });
    }

    /// Puts the cursor on the item just added.
    pub fn prefer_last_if(&mut self, wanted: bool) {
        if wanted {
            self.cursor = self.items.len() - 1;
        }
    }

    pub fn apply_search(&mut self) {
        let wanted = self.search.text.to_lowercase();
        let holds = |text: &String| text.to_lowercase().contains(&wanted);
        let by_name = |&at: &usize| holds(&self.items[at].name);
        let (named, others): (Vec<_>, Vec<_>) = (0..self.items.len()).partition(by_name);
        let described = others.into_iter().filter(|&at| holds(&self.items[at].detail));
        self.shown = named.into_iter().chain(described).collect();
        self.cursor = 0;
    }

    pub fn show(self, app: &mut App) {
        app.dialog = Some(Dialog::Menu(self));
    }
}

/// An error keeps the prompt open, with the text as typed.
type Accept = Box<dyn Fn(&mut App, &str) -> Result<(), String>>;

pub struct Prompt {
    pub title: String,
    pub about: String,
    pub field: Field,
    pub error: Option<String>,
    /// What the text would give.
    pub remark: String,
    /// The number of characters before a mistake in the text.
    pub mistake_at: Option<usize>,
    pub accept: Accept,
}

impl App {
    pub fn ask(
        &mut self,
        title: impl ToString,
        about: impl ToString,
        text: impl ToString,
        accept: impl Fn(&mut App, &str) -> Result<(), String> + 'static,
    ) {
        let mut field = Field::default();
        field.insert(&text.to_string());
        let (title, about) = (title.to_string(), about.to_string());
        self.dialog = Some(Dialog::Prompt(Prompt {
            title,
            about,
            field,
            error: None,
            remark: String::new(),
            mistake_at: None,
            accept: Box::new(accept),
        }));
    }
}
