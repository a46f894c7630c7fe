//! A column that is computed from others.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

use super::evaluate::{Evaluator, Strictness};
use super::syntax;
use super::tree::{Mistake, Node};
use crate::table::{Cells, NaRule, Table};
use crate::{Result, names};

/// A column of numbers that is computed from others. It is parsed from text such as `ratio = paid / owed`.
#[derive(Debug, Clone, PartialEq)]
pub struct Derived {
    name: String,
    /// The whole definition, as it was typed.
    text: String,
    /// The number of characters before the expression.
    start: usize,
    expression: Node,
}

impl Derived {
    pub(crate) fn parse(text: &str) -> Result<Self, Mistake> {
        let Some((head, expression)) = text.split_once('=') else {
            return Err(Mistake::new(
                text.chars().count(),
                "write a name, = and an expression, as in ratio = paid / owed",
            ));
        };
        let name = head.trim().trim_matches('"');
        if name.is_empty() || name.ends_with(['<', '>', '!']) {
            return Err(Mistake::new(0, "start with a name for the column and =, as in adult = age >= 18"));
        }
        let start = head.chars().count() + 1;
        let expression = syntax::parse(expression).map_err(|mistake| mistake.moved(start))?;
        Ok(Self { name: name.into(), text: text.into(), start, expression })
    }

    /// The name of the new column.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The columns that it reads, as the expression spells them.
    pub(crate) fn inputs(&self) -> Vec<&str> {
        self.expression.names()
    }

    /// Its value in each row. One that is not finite is missing, and so NaN.
    pub(crate) fn values(&self, table: &Table, strictness: Strictness) -> Result<Vec<f64>, Mistake> {
        if strictness == Strictness::Training && names::position(table.names(), &self.name).is_some() {
            return Err(Mistake::new(
                0,
                format!("there is a column '{}' already; choose another name", self.name),
            ));
        }
        Evaluator { table, strictness }.column(&self.expression).map_err(|mistake| mistake.moved(self.start))
    }
}

/// The table with its missing codes applied and the derived columns added at its end. Each may use the earlier ones.
pub fn with_derived(
    table: &Arc<Table>,
    derive: &[Derived],
    na: &[NaRule],
    strictness: Strictness,
) -> Result<Arc<Table>> {
    let mut view = table.with_missing_codes(na)?;
    for derived in derive {
        let mut values =
            derived.values(&view, strictness).map_err(|mistake| mistake.within(&derived.text))?;
        for (column, code) in na.iter().filter_map(NaRule::missing_code) {
            if same_name(column, &derived.name) {
                values.iter_mut().filter(|value| **value == code).for_each(|value| *value = f64::NAN);
            }
        }
        if let Some(old_copy) = names::position(view.names(), &derived.name) {
            Arc::make_mut(&mut view).columns[old_copy].name.push_str(" (as read)");
        }
        view = Arc::new(view.with_column(&derived.name, Cells::Numbers(&values))?);
    }
    Ok(view)
}

/// The derived columns that are among `columns` or lead to one of them, in their own order.
pub fn needed_for<'a>(derive: &'a [Derived], columns: impl IntoIterator<Item = &'a str>) -> Vec<Derived> {
    let (mut wanted, mut needed): (Vec<&str>, _) = (columns.into_iter().collect(), Vec::new());
    for derived in derive.iter().rev() {
        if wanted.iter().any(|name| same_name(name, &derived.name)) {
            wanted.extend(derived.inputs());
            needed.push(derived.clone());
        }
    }
    needed.reverse();
    needed
}

fn same_name(written: &str, name: &str) -> bool {
    names::position([name].into_iter(), written).is_some()
}

impl FromStr for Derived {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text.trim()).map_err(|mistake| mistake.error.to_string())
    }
}

impl Display for Derived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
