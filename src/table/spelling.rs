//! Which spellings of a text cell mean the same, and the order in which names are listed.

use std::cmp::Ordering;

use super::cell::narrow;
use super::parse_number;

/// What the spellings of one class share, whatever their case, their width or a full stop after a word. Single letters
/// keep their case, and `1.0` is `1`.
pub fn spelling_key(name: &str) -> String {
    if !name.is_ascii() && name.chars().any(|c| narrow(c) != c) {
        return spelling_key(&name.chars().map(narrow).collect::<String>());
    }
    let name = name.trim();
    let name = name.strip_suffix('.').filter(|word| word.ends_with(char::is_alphabetic)).unwrap_or(name);
    let name = match name.split_once('.') {
        Some((whole, zeros)) if whole.parse::<i64>().is_ok() && zeros.bytes().all(|digit| digit == b'0') => {
            whole
        }
        _ => name,
    };
    if name.chars().nth(1).is_none() { name.into() } else { name.to_lowercase() }
}

/// What the spellings of one level share: as for a class, but genotypes such as `Aa` keep their case too.
pub fn level_key(name: &str) -> String {
    let key = spelling_key(name);
    let doubled = key.as_bytes().chunks(2).all(|pair| pair.first() == pair.get(1));
    if doubled && name.contains(char::is_alphabetic) { name.into() } else { key }
}

/// The positions of `names` in order: as numbers when all are, and otherwise as text.
pub fn sorted_order(names: &[String]) -> Vec<usize> {
    let numbers: Option<Vec<f64>> = names.iter().map(|name| parse_number(name)).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| {
        numbers.as_ref().map_or(Ordering::Equal, |at| at[a].total_cmp(&at[b])).then(names[a].cmp(&names[b]))
    });
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_word_share_a_key() {
        assert_eq!(["Yes", "YES ", "yes.", "ｙｅｓ"].map(level_key), ["yes"; 4]);
        assert_eq!(["Aa", "a", "A", "etc...", "1.5."].map(level_key), ["Aa", "a", "A", "etc...", "1.5."]);
    }
}
