//! A test that each row meets or fails. It is either SQL, or one comparison without any quotes, such as
//! `paid so far>=7` or `dept=Research and Development`. The table's columns settle which of the two is meant.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::evaluate::{Evaluator, Strictness};
use super::syntax;
use super::tree::{Mistake, Node, Operator};
use crate::error::refuse;
use crate::table::{Factor, Kind, Table, parse_instant, parse_number};
use crate::{Result, names};

/// A test that each row meets or fails. It is parsed from text such as `quality>=7` or `site in ('A', 'B')`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition(String);

/// Longer signs come first, so that `>=` is not taken for `>`.
const SIGNS: [(&str, Operator); 7] = [
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    (">", Operator::Greater),
    ("<", Operator::Less),
];

/// One comparison without quotes.
#[derive(Clone, Copy)]
struct Unquoted<'a> {
    column: &'a str,
    operator: Operator,
    value: &'a str,
}

enum Meaning<'a> {
    Unquoted(Unquoted<'a>),
    Sql(Node),
}

impl<'a> Unquoted<'a> {
    /// Splits at the first sign, so that a value may hold one: `income=>50K`.
    fn of(text: &'a str) -> Option<Self> {
        let found = SIGNS.iter().filter_map(|&(sign, operator)| Some((text.find(sign)?, sign, operator)));
        let (at, sign, operator) = found.min_by_key(|(at, ..)| *at)?;
        let (column, value) = (text[..at].trim(), text[at + sign.len()..].trim());
        (!column.is_empty() && !value.is_empty()).then_some(Self { column, operator, value })
    }

    fn evaluate(self, evaluator: &Evaluator) -> Result<Vec<f64>> {
        let (table, Self { column, operator, value }) = (evaluator.table, self);
        let index = table.column(column)?;
        let literal = Node::Literal { text: value.into(), at: 0 };
        let outcome = match table.columns[index].kind {
            Kind::Number if parse_number(value).is_none() => {
                refuse!(Data, "'{self}': column '{column}' holds numbers, and '{value}' is not one")
            }
            Kind::Date if parse_instant(value).is_none() && operator.needs_order() => {
                refuse!(Data, "'{self}': write the date as year-month-day, like 2024-01-31")
            }
            // A date in any other spelling can still be matched as text.
            Kind::Date if parse_instant(value).is_none() => {
                evaluator.compare_levels(operator, column, &Factor::merged(table, index)?, value, &literal)
            }
            _ => {
                let name = Node::Name { name: column.into(), at: 0 };
                Evaluator { ..*evaluator }.column(&Node::Compare(operator, name.into(), literal.into()))
            }
        };
        outcome.map_err(|mistake| mistake.within(&self.to_string()))
    }
}

impl Display for Unquoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign =
            SIGNS.iter().rfind(|(_, operator)| *operator == self.operator).map_or("=", |(sign, _)| sign);
        let blank = if self.value.starts_with('=') { " " } else { "" };
        write!(f, "{}{sign}{blank}{}", self.column, self.value)
    }
}

impl Condition {
    /// `column>=value`.
    pub(crate) fn at_least(column: &str, value: &str) -> Self {
        let column =
            if column.contains(['<', '=', '>']) { syntax::spelled_name(column) } else { column.into() };
        Self(format!("{column}>={value}"))
    }

    /// Whether each row meets it; `None` where missing cells leave that open.
    pub(crate) fn meets(&self, table: &Table, strictness: Strictness) -> Result<Vec<Option<bool>>> {
        let truths = match self.meaning(table)? {
            Meaning::Unquoted(comparison) => comparison.evaluate(&Evaluator { table, strictness })?,
            Meaning::Sql(test) => {
                Evaluator { table, strictness }.column(&test).map_err(|mistake| mistake.within(&self.0))?
            }
        };
        Ok(truths.into_iter().map(|truth| (!truth.is_nan()).then_some(truth == 1.0)).collect())
    }

    /// The columns that it reads, in the order written. This looks at no rows.
    pub(crate) fn columns(&self, table: &Table) -> Result<Vec<usize>> {
        let columns: Vec<usize> = match self.meaning(table)? {
            Meaning::Unquoted(comparison) => vec![table.column(comparison.column)?],
            Meaning::Sql(test) => {
                test.names().into_iter().map(|name| table.column(name)).collect::<Result<_>>()?
            }
        };
        if columns.is_empty() {
            refuse!(Data, "'{self}' names no column; a name takes double quotes, and text single ones");
        }
        Ok(columns)
    }

    /// What to call the rows that fail it and those that meet it.
    pub(crate) fn sides(&self, table: &Table) -> Result<[String; 2]> {
        Ok(match self.meaning(table)? {
            Meaning::Unquoted(met) => {
                [Unquoted { operator: met.operator.negated(), ..met }.to_string(), met.to_string()]
            }
            Meaning::Sql(_) => [format!("not ({self})"), self.to_string()],
        })
    }

    fn meaning<'a>(&'a self, table: &'a Table) -> Result<Meaning<'a>> {
        let sql = as_sql(&self.0).map(|test| with_bare_levels(test, table));
        let unquoted = Unquoted::of(&self.0);
        let found =
            unquoted.and_then(|unquoted| Some((unquoted, names::position(table.names(), unquoted.column)?)));
        let Some((unquoted, column)) = found.map(|(unquoted, index)| (unquoted, &table.columns[index]))
        else {
            return match (sql, unquoted) {
                (Ok(test), _) => Ok(Meaning::Sql(test)),
                (Err(_), Some(unquoted)) if !looks_like_sql(&self.0) => {
                    table.column(unquoted.column).map(|_| Meaning::Unquoted(unquoted))
                }
                (Err(mistake), _) => Err(mistake.within(&self.0)),
            };
        };
        let suits_column = match column.kind {
            Kind::Number => parse_number(unquoted.value).is_some(),
            Kind::Date => parse_instant(unquoted.value).is_some(),
            _ => false,
        };
        let is_text = !matches!(column.kind, Kind::Number | Kind::Date);
        match sql {
            Ok(test) if !suits_column && outweighs(&test, unquoted.value, is_text, table) => {
                Ok(Meaning::Sql(test))
            }
            Err(mistake)
                if !suits_column && column.kind == Kind::Number && looks_like_sql(unquoted.value) =>
            {
                Err(mistake.within(&self.0))
            }
            _ => Ok(Meaning::Unquoted(Unquoted { column: &column.name, ..unquoted })),
        }
    }
}

/// Whether the SQL reading is meant, where the text also reads as a column, a sign and `value`.
fn outweighs(test: &Node, value: &str, is_text: bool, table: &Table) -> bool {
    let is_column = |name: &str| names::position(table.names(), name).is_some();
    match test {
        Node::And(left, right) | Node::Or(left, right) => {
            let is_clause =
                |side: &Node| side.is_test() || (!is_text && side.names().into_iter().all(is_column));
            is_clause(left) && is_clause(right)
        }
        Node::Compare(_, _, right) if !is_text => {
            value.starts_with('\'') || right.names().into_iter().any(is_column)
        }
        _ => value.starts_with(['\'', '"']),
    }
}

fn looks_like_sql(text: &str) -> bool {
    let is_logic =
        |word: &str| ["and", "or", "not", "in"].iter().any(|logic| logic.eq_ignore_ascii_case(word));
    text.contains(['\'', '"']) || text.split_whitespace().any(is_logic)
}

fn as_sql(text: &str) -> Result<Node, Mistake> {
    let node = syntax::parse(text)?;
    if !node.is_test() {
        return Err(Mistake::new(0, "it compares nothing"));
    }
    Ok(node)
}

/// A word that is compared with a text column, and is no column itself, is a level: `gene=Aa and age>3`.
fn with_bare_levels(test: Node, table: &Table) -> Node {
    let kind = |node: &Node| match node {
        Node::Name { name, .. } => {
            names::position(table.names(), name).map(|column| table.columns[column].kind)
        }
        _ => None,
    };
    let as_level = |value: Node| match (kind(&value), value) {
        (None, Node::Name { name, at }) => Node::Literal { text: name, at },
        (_, other) => other,
    };
    let inner = |node: Box<Node>| Box::new(with_bare_levels(*node, table));
    match test {
        Node::Compare(operator, left, right) if kind(&left) == Some(Kind::Text) => {
            Node::Compare(operator, left, as_level(*right).into())
        }
        Node::In(subject, values) if kind(&subject) == Some(Kind::Text) => {
            Node::In(subject, values.into_iter().map(as_level).collect())
        }
        Node::Not(test) => Node::Not(inner(test)),
        Node::And(left, right) => Node::And(inner(left), inner(right)),
        Node::Or(left, right) => Node::Or(inner(left), inner(right)),
        other => other,
    }
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match as_sql(text) {
            Err(Mistake { error, .. }) if Unquoted::of(text).is_none() => {
                Err(format!("expected a condition such as quality>=7 or site in ('A', 'B'), but {error}"))
            }
            _ => Ok(Self(text.trim().into())),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
