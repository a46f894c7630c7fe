//! From a tree to a number for each row. True is 1, false is 0, and NaN is missing or, for a test, unknown.

use std::cmp::Ordering;

use super::tree::{Arithmetic, Mistake, Node, Operator};
use crate::error::refuse;
use crate::names;
use crate::table::{Factor, Kind, MISSING, Table, level_key, parse_instant, parse_number, parse_truth};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// What a table is for, which decides what counts as a mistake.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// A level that no row has is a slip, and so is deriving a column that exists.
    Training,
    /// A test set or a batch to predict may lack any level, and may hold an old copy of a derived column.
    NewRows,
}

enum Operand<'a> {
    /// One value for each row, or a single one for all.
    Numbers(Vec<f64>),
    /// Seconds since 1970.
    Dates(Vec<f64>),
    Levels {
        column: &'a str,
        factor: Factor,
    },
    Literal(&'a str),
    /// A column without any value, whose kind is therefore unknown.
    Missing,
}

pub struct Evaluator<'a> {
    pub table: &'a Table,
    pub strictness: Strictness,
}

type Evaluated<T> = Result<T, Mistake>;

impl<'a> Evaluator<'a> {
    /// A number for each row.
    pub fn column(&self, node: &'a Node) -> Evaluated<Vec<f64>> {
        let mut values = self.numbers(node)?;
        values.resize(self.table.rows(), values.first().copied().unwrap_or(f64::NAN));
        Ok(values)
    }

    fn numbers(&self, node: &'a Node) -> Evaluated<Vec<f64>> {
        as_numbers(&self.operand(node)?, node)
    }

    fn operand(&self, node: &'a Node) -> Evaluated<Operand<'a>> {
        Ok(Operand::Numbers(match node {
            Node::Name { name, at } => return self.read(name).map_err(|error| Mistake { at: *at, error }),
            Node::Literal { text, .. } => return Ok(Operand::Literal(text)),
            Node::Arithmetic(operation, left, right) => return self.arithmetic(*operation, left, right),
            Node::Call(function, inner) => each(self.numbers(inner)?, |value| finite(function.of(value))),
            Node::Compare(operator, left, right) => {
                self.compare(*operator, &self.operand(left)?, left, right)?
            }
            Node::In(subject, values) => self.is_among(subject, values)?,
            Node::IsNull(inner) => match self.operand(inner)? {
                Operand::Numbers(values) | Operand::Dates(values) => {
                    each(values, |value| value.is_nan().into())
                }
                Operand::Levels { factor, .. } => {
                    factor.codes.iter().map(|&code| (code == MISSING).into()).collect()
                }
                Operand::Literal(_) => vec![0.0],
                Operand::Missing => vec![1.0],
            },
            Node::Not(inner) => each(self.truths(inner)?, |truth| 1.0 - truth),
            Node::And(left, right) => pairwise(&self.truths(left)?, &self.truths(right)?, and),
            Node::Or(left, right) => pairwise(&self.truths(left)?, &self.truths(right)?, or),
        }))
    }

    fn read(&self, name: &str) -> crate::Result<Operand<'a>> {
        let index = self.table.column(name)?;
        let column = &self.table.columns[index];
        Ok(match column.kind {
            Kind::Number => Operand::Numbers(self.table.instants(index)?),
            Kind::Date => Operand::Dates(self.table.instants(index)?),
            Kind::Text => {
                Operand::Levels { column: &column.name, factor: Factor::merged(self.table, index)? }
            }
            Kind::Empty => Operand::Missing,
            Kind::Vector => refuse!(Data, "column '{name}' holds vectors, which an expression cannot use"),
        })
    }

    fn truths(&self, node: &'a Node) -> Evaluated<Vec<f64>> {
        let values = self.numbers(node)?;
        if values.iter().any(|&value| value != 0.0 && value != 1.0 && !value.is_nan()) {
            return Err(Mistake::new(node.at(), "and, or and not need a comparison, or a column of 0 and 1"));
        }
        Ok(values)
    }

    fn arithmetic(&self, operation: Arithmetic, left: &'a Node, right: &'a Node) -> Evaluated<Operand<'a>> {
        let (first, second) = (self.operand(left)?, self.operand(right)?);
        let is_date = |operand: &Operand| match operand {
            Operand::Literal(text) => parse_number(text).is_none() && parse_instant(text).is_some(),
            other => matches!(other, Operand::Dates(_)),
        };
        Ok(match (operation, &first, &second) {
            (_, Operand::Missing, _) | (_, _, Operand::Missing) => Operand::Missing,
            (Arithmetic::Subtract, ..) if is_date(&first) && is_date(&second) => {
                let days = |later: f64, earlier: f64| (later - earlier) / SECONDS_PER_DAY;
                Operand::Numbers(pairwise(&as_dates(&first, left)?, &as_dates(&second, right)?, days))
            }
            (Arithmetic::Add | Arithmetic::Subtract, ..) if is_date(&first) => {
                let moved = |date: f64, days: f64| operation.of(date, days * SECONDS_PER_DAY);
                Operand::Dates(pairwise(&as_dates(&first, left)?, &as_numbers(&second, right)?, moved))
            }
            _ => {
                let result = |left: f64, right: f64| finite(operation.of(left, right));
                Operand::Numbers(pairwise(&as_numbers(&first, left)?, &as_numbers(&second, right)?, result))
            }
        })
    }

    fn is_among(&self, subject: &'a Node, values: &'a [Node]) -> Evaluated<Vec<f64>> {
        let (operand, mut found) = (self.operand(subject)?, vec![0.0]);
        for value in values {
            found = pairwise(&found, &self.compare(Operator::Equal, &operand, subject, value)?, or);
        }
        Ok(found)
    }

    /// `first` is the value of `left`.
    fn compare(
        &self,
        operator: Operator,
        first: &Operand,
        left: &Node,
        right: &'a Node,
    ) -> Evaluated<Vec<f64>> {
        let second = self.operand(right)?;
        let test = |left: f64, right: f64| {
            left.partial_cmp(&right).map_or(f64::NAN, |order| operator.holds(order).into())
        };
        Ok(match (first, &second) {
            (Operand::Missing, _) | (_, Operand::Missing) => vec![f64::NAN],
            (Operand::Levels { column, factor }, Operand::Literal(level)) => {
                self.compare_levels(operator, column, factor, level, right)?
            }
            (Operand::Literal(level), Operand::Levels { column, factor }) => {
                self.compare_levels(operator.mirrored(), column, factor, level, left)?
            }
            (Operand::Levels { factor: first, .. }, Operand::Levels { factor: second, .. }) => {
                let keys =
                    |factor: &Factor| factor.names.iter().map(|name| level_key(name)).collect::<Vec<_>>();
                let (first_keys, second_keys) = (keys(first), keys(second));
                let test = |(&a, &b): (&u32, &u32)| match (
                    first_keys.get(a as usize),
                    second_keys.get(b as usize),
                ) {
                    (Some(a), Some(b)) => operator.holds(level_order(a, b)).into(),
                    _ => f64::NAN,
                };
                first.codes.iter().zip(&second.codes).map(test).collect()
            }
            (Operand::Dates(_), _) | (_, Operand::Dates(_)) => {
                pairwise(&as_dates(first, left)?, &as_dates(&second, right)?, test)
            }
            _ => pairwise(&as_numbers(first, left)?, &as_numbers(&second, right)?, test),
        })
    }

    /// Compares a column's cells as text with `level`, which `node` spells.
    pub fn compare_levels(
        &self,
        operator: Operator,
        column: &str,
        factor: &Factor,
        level: &str,
        node: &Node,
    ) -> Evaluated<Vec<f64>> {
        let names = factor.names.iter().map(String::as_str);
        if operator.needs_order() {
            return Ok(by_row(
                factor,
                names.map(|name| operator.holds(level_order(name, level)).into()).collect(),
            ));
        }
        let spelled = |spelling: &str| {
            let key = level_key(spelling);
            names.clone().position(|name| level_key(name) == key)
        };
        // Some files keep the quotes in their cells.
        let mut wanted = spelled(level).or_else(|| spelled(&format!("'{level}'")));
        if wanted.is_none() && self.strictness == Strictness::Training {
            let found = names::find(names, level, &format!("{column} of"));
            wanted = Some(found.map_err(|error| Mistake { at: node.at(), error })?);
        }
        let holds = |level: usize| ((Some(level) == wanted) == (operator == Operator::Equal)).into();
        Ok(by_row(factor, (0..factor.names.len()).map(holds).collect()))
    }
}

fn number_or_truth(text: &str) -> Option<f64> {
    parse_number(text).or_else(|| parse_truth(text))
}

fn as_numbers(operand: &Operand, node: &Node) -> Evaluated<Vec<f64>> {
    let mistake = |why: String| Mistake::new(node.at(), why);
    match operand {
        Operand::Numbers(values) => Ok(values.clone()),
        Operand::Missing => Ok(vec![f64::NAN]),
        Operand::Dates(_) => Err(mistake("a date is not a number; subtract another date to get days".into())),
        Operand::Literal(text) => number_or_truth(text)
            .map(|value| vec![value])
            .ok_or_else(|| mistake(format!("'{text}' is not a number"))),
        Operand::Levels { column, factor } => {
            // Numbers that are kept as codes may have a stray word among them, which is missing as it was before.
            let numbers: Vec<f64> =
                factor.names.iter().map(|name| number_or_truth(name).unwrap_or(f64::NAN)).collect();
            if numbers.iter().all(|number| number.is_nan()) {
                return Err(mistake(format!("column '{column}' holds text, not numbers")));
            }
            Ok(by_row(factor, numbers))
        }
    }
}

fn as_dates(operand: &Operand, node: &Node) -> Evaluated<Vec<f64>> {
    match operand {
        Operand::Dates(instants) => Ok(instants.clone()),
        Operand::Literal(text) if let Some(instant) = parse_instant(text) => Ok(vec![instant]),
        _ => Err(Mistake::new(node.at(), "write the date in quotes as year-month-day, like '2024-01-31'")),
    }
}

/// As numbers if both are, and otherwise as text.
fn level_order(first: &str, second: &str) -> Ordering {
    match (parse_number(first), parse_number(second)) {
        (Some(first), Some(second)) => first.total_cmp(&second),
        _ => first.cmp(second),
    }
}

fn by_row(factor: &Factor, by_level: Vec<f64>) -> Vec<f64> {
    factor.codes.iter().map(|&code| by_level.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
}

fn each(values: Vec<f64>, map: impl Fn(f64) -> f64) -> Vec<f64> {
    values.into_iter().map(map).collect()
}

fn pairwise(left: &[f64], right: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    match (left, right) {
        (&[left], _) => right.iter().map(|&right| combine(left, right)).collect(),
        (_, &[right]) => left.iter().map(|&left| combine(left, right)).collect(),
        _ => left.iter().zip(right).map(|(&left, &right)| combine(left, right)).collect(),
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// As in SQL, false and unknown is false.
fn and(left: f64, right: f64) -> f64 {
    if left == 0.0 || right == 0.0 { 0.0 } else { left * right }
}

/// As in SQL, true or unknown is true.
fn or(left: f64, right: f64) -> f64 {
    if left == 1.0 || right == 1.0 { 1.0 } else { left + right }
}
