//! Columns padded to fixed places, where a blank inside a value such as `New York` parts nothing.

/// Lines longer than this are not taken for padded ones.
const PLACES: usize = 512;

/// The places in a line, by character, that some line fills.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aligned([u64; PLACES / 64]);

impl Aligned {
    /// `None` unless the first line has one word over each column, though the first may have none.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let mut aligned = Self([0; _]);
        for (place, c) in lines.clone().flat_map(|line| line.trim_end().chars().enumerate()) {
            if c == '\t' || c == '"' {
                return None;
            }
            *aligned.0.get_mut(place / 64)? |= u64::from(c != ' ') << (place % 64);
        }
        let names = aligned.split(lines.clone().next()?)?;
        let is_name = |(at, name): (usize, &&str)| (at == 0 || !name.is_empty()) && !name.contains(' ');
        names.iter().enumerate().all(is_name).then_some(aligned)
    }

    fn fills(&self, place: usize) -> bool {
        self.0.get(place / 64).is_some_and(|bits| bits >> (place % 64) & 1 == 1)
    }

    /// `None` if the line has something between the columns.
    pub fn split<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let line = line.trim_end();
        let (mut chars, mut fields, mut start) = (line.char_indices(), Vec::new(), None);
        for place in 0..=PLACES {
            let (at, c) = chars.next().unwrap_or((line.len(), ' '));
            if self.fills(place) {
                start.get_or_insert(at);
            } else if c != ' ' {
                return None;
            } else {
                fields.extend(start.take().map(|start| line[start..at].trim()));
            }
        }
        chars.next().is_none().then_some(fields)
    }
}
