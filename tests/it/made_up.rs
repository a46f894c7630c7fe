//! Seeded tables for the tests. The generator is written out, so that no upgrade of a crate changes them.

use std::f64::consts::TAU;

use crate::common::Folder;

/// SplitMix64 (Steele, Lea and Flood 2014).
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Above 0 and at most 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }
}

/// What a cell is made from.
#[derive(Clone, Copy)]
pub struct Row {
    pub index: usize,
    pub class: usize,
    /// 1 outside the first class, and 0 in it.
    pub positive: f64,
    /// Drawn anew for each cell.
    pub normal: f64,
    pub uniform: f64,
}

struct NamedCells {
    name: String,
    cells: Vec<String>,
}

/// A table whose label is `y`, with the classes `a`, `b` and so on in shuffled order.
pub struct Recipe {
    classes: Vec<usize>,
    columns: Vec<NamedCells>,
    random: Random,
}

impl Recipe {
    pub fn classes(counts: &[usize]) -> Self {
        let mut random = Random(1936);
        let mut classes: Vec<usize> =
            counts.iter().enumerate().flat_map(|(class, &rows)| vec![class; rows]).collect();
        classes.sort_by_cached_key(|_| random.bits());
        Self { classes, columns: Vec::new(), random }.text("y", |row| char::from(b'a' + row.class as u8))
    }

    /// Adds a column, or replaces the one of that name.
    pub fn text<T: ToString>(mut self, name: &str, mut cell: impl FnMut(Row) -> T) -> Self {
        let cells = self.classes.iter().enumerate().map(|(index, &class)| {
            let (normal, uniform) = (self.random.normal(), self.random.uniform());
            cell(Row { index, class, positive: f64::from(class > 0), normal, uniform }).to_string()
        });
        let column = NamedCells { name: name.into(), cells: cells.collect() };
        match self.columns.iter_mut().find(|own| own.name == name) {
            Some(own) => *own = column,
            None => self.columns.push(column),
        }
        self
    }

    /// A column of numbers with four decimals. NaN makes an empty cell.
    pub fn number(self, name: &str, mut value: impl FnMut(Row) -> f64) -> Self {
        self.text(name, |row| match value(row) {
            value if value.is_nan() => String::new(),
            value => format!("{value:.4}"),
        })
    }

    /// Columns `x1`, `x2` and so on, in which each class lies `shift` deviations above the one before.
    pub fn measurements(self, columns: usize, shift: f64) -> Self {
        (1..=columns).fold(self, |table, column| {
            table.number(&format!("x{column}"), |row| row.normal + shift * row.class as f64)
        })
    }

    pub fn values(&self, name: &str) -> Vec<f64> {
        let column = self.columns.iter().find(|column| column.name == name).expect("a column");
        column.cells.iter().map(|cell| cell.parse().expect("a number")).collect()
    }

    /// Repeats the first rows at the end.
    pub fn copies(mut self, rows: usize) -> Self {
        self.classes.extend_from_within(..rows);
        self.columns.iter_mut().for_each(|column| column.cells.extend_from_within(..rows));
        self
    }

    pub fn csv(&self) -> String {
        let header: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let mut csv = header.join(",") + "\n";
        for row in 0..self.classes.len() {
            let cells: Vec<&str> = self.columns.iter().map(|column| column.cells[row].as_str()).collect();
            csv += &(cells.join(",") + "\n");
        }
        csv
    }

    /// A folder that holds the table as `t.csv`.
    pub fn saved(&self) -> Folder {
        Folder::with("t.csv", self.csv())
    }
}
