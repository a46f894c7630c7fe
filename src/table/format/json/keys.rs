//! The keys of a file's records. Any record may bring a new one, so finding them takes a pass of its own.

use foldhash::{HashMap, HashSet};

use super::record::walk;
use crate::table::cell::Cell;

/// The values of each key from which its type is guessed. A file with very many keys gives fewer of each.
const VALUES_PER_KEY: usize = 100;
const MOST_VALUES: usize = 1 << 20;

/// In order of first appearance.
#[derive(Default)]
pub struct RecordKeys {
    pub keys: Vec<RecordKey>,
    places: HashMap<String, usize>,
    /// Even an empty record is a row.
    pub has_records: bool,
}

pub struct RecordKey {
    pub name: String,
    /// The first few that are not missing.
    pub values: Vec<Cell<'static>>,
    /// A key that only broken lines have makes no column.
    is_in_record: bool,
}

impl RecordKeys {
    pub fn of(text: &str) -> Self {
        let (mut found, mut cells) = (Self::default(), Vec::new());
        for line in text.lines() {
            cells.clear();
            if walk(line, &mut |key, cell| cells.push((found.place(key), cell))).is_ok() {
                found.has_records = true;
                cells.drain(..).for_each(|(place, cell)| found.add(place, cell));
            }
        }
        found
    }

    /// Adds the keys of the lines that follow.
    pub fn merge(&mut self, next: Self) {
        self.has_records |= next.has_records;
        for key in next.keys.into_iter().filter(|key| key.is_in_record) {
            let place = self.place(&key.name);
            self.keys[place].is_in_record = true;
            key.values.into_iter().for_each(|cell| self.add(place, cell));
        }
    }

    /// The keys that make columns. A record that is sometimes null gives only the columns of its fields.
    pub fn columns(self) -> Vec<RecordKey> {
        let mut records: HashSet<String> = HashSet::default();
        for RecordKey { name, .. } in &self.keys {
            records.extend(name.match_indices('.').map(|(end, _)| name[..end].into()));
        }
        self.keys.into_iter().filter(|key| !(key.values.is_empty() && records.contains(&key.name))).collect()
    }

    fn place(&mut self, name: &str) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        self.places.insert(name.into(), self.keys.len());
        self.keys.push(RecordKey { name: name.into(), values: Vec::new(), is_in_record: false });
        self.keys.len() - 1
    }

    fn add(&mut self, place: usize, cell: Cell<'_>) {
        let (keys, key) = (self.keys.len(), &mut self.keys[place]);
        key.is_in_record = true;
        if key.values.len() < VALUES_PER_KEY && key.values.len() * keys < MOST_VALUES && !cell.is_empty() {
            key.values.push(cell.into_owned());
        }
    }
}
