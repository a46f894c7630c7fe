//! Cutting text into words, in any script.

use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

#[derive(Clone, Copy, PartialEq)]
enum CharKind {
    Letter,
    /// Of a script that is written without blanks.
    Unspaced,
    /// An emoji, which is a word by itself.
    Picture,
    Break,
}

#[inline]
fn kind_of(c: char) -> CharKind {
    match c {
        '0'..='9' | 'a'..='z' | 'A'..='Z' => CharKind::Letter,
        '\0'..='\x7f' => CharKind::Break,
        _ => kind_beyond_ascii(c),
    }
}

fn kind_beyond_ascii(c: char) -> CharKind {
    use Script::{Han, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai, Tibetan};
    match c {
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => CharKind::Picture,
        _ if !c.is_alphanumeric() && !is_combining_mark(c) => CharKind::Break,
        // Japanese lengthens a vowel with a mark that belongs to no one script.
        'ー' => CharKind::Unspaced,
        _ => match c.script() {
            Han | Hiragana | Katakana | Khmer | Lao | Myanmar | Thai | Tibetan => CharKind::Unspaced,
            _ => CharKind::Letter,
        },
    }
}

/// Calls `visit` with each word in lower case. A script without blanks gives each pair of characters.
pub fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    let lowered;
    let text = if text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        lowered = text.to_lowercase();
        &lowered
    } else {
        text
    };
    let (mut start, mut run) = (0, CharKind::Break);
    for (end, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let kind = kind_of(c);
        if kind != run || kind == CharKind::Picture {
            match run {
                CharKind::Letter | CharKind::Picture => visit(&text[start..end]),
                CharKind::Unspaced => for_each_pair(&text[start..end], &mut visit),
                CharKind::Break => {}
            }
            (start, run) = (end, kind);
        }
    }
}

fn for_each_pair(run: &str, visit: &mut impl FnMut(&str)) {
    if run.chars().nth(1).is_none() {
        return visit(run);
    }
    for ((start, _), (second, c)) in run.char_indices().zip(run.char_indices().skip(1)) {
        visit(&run[start..second + c.len_utf8()]);
    }
}

/// About how many words or tags a cell holds. Hyphens and points do not part them, since identifiers have those.
pub fn word_count(cell: &str) -> usize {
    let pieces =
        cell.split(|c: char| c.is_whitespace() || ",;|/".contains(c)).filter(|piece| !piece.is_empty());
    let unspaced = cell.chars().filter(|&c| kind_of(c) == CharKind::Unspaced).count();
    pieces.count().max(unspaced / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        let mut found = Vec::new();
        for_each_word(text, |word| found.push(word.to_owned()));
        found
    }

    #[test]
    fn words_are_found_in_any_script() {
        assert_eq!(words("Refund, PLEASE! x2"), ["refund", "please", "x2"]);
        assert_eq!(words("Drama|Sci-Fi"), ["drama", "sci", "fi"]);
        assert_eq!(words("Привет नमस्ते 😀😀"), ["привет", "नमस्ते", "😀", "😀"]);
        assert_eq!(words("请退款iPhone，好"), ["请退", "退款", "iphone", "好"]);
    }

    #[test]
    fn an_identifier_is_one_word_and_a_tag_list_several() {
        assert_eq!(
            ["7590-VHVEG", "jo@mail.example", "a|b|c", "请尽快退款给我吧"].map(word_count),
            [1, 1, 3, 4]
        );
    }
}
