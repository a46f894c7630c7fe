//! One of the four answers as lines of text.

use ratatui::text::{Line, Span};

use super::Look;
use crate::present::Answer;

/// The longest question, and two blanks.
const QUESTION_CELLS: usize = 28;
/// In a narrower pane, lining up the answers would cost too many lines.
const ROOM_TO_ALIGN: usize = 60;

/// The detail starts beside the question and its word, and flows on under them.
pub fn answer_lines(look: &Look, answer: &Answer, detail: &str, cells: usize) -> Vec<Line<'static>> {
    let (theme, emphasis) = (look.theme, look.theme.style(answer.emphasis));
    let aligned = if cells >= ROOM_TO_ALIGN { QUESTION_CELLS } else { answer.question.len() + 2 };
    let question = format!("{:aligned$}", answer.question);
    let (word, style) = if answer.word.is_empty() {
        (String::new(), emphasis)
    } else {
        (format!("{}  ", answer.word), theme.plain)
    };
    let (lead, detail) = (question.clone() + &word, look.text(detail));
    let options = textwrap::Options::new(cells.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let line = |text: std::borrow::Cow<str>| match text.strip_prefix(&lead) {
        Some(rest) => Line::from(vec![
            Span::styled(question.clone(), theme.strong),
            Span::styled(word.clone(), emphasis.bold()),
            Span::styled(rest.to_owned(), style),
        ]),
        None => Span::styled(text.into_owned(), style).into(),
    };
    textwrap::wrap(&detail, options.initial_indent(&lead).subsequent_indent("  "))
        .into_iter()
        .map(line)
        .collect()
}
