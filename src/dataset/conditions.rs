//! Which rows meet a condition.

use crate::error::refuse;
use crate::spec::Condition;
use crate::table::{Factor, Kind, Table, level_key, parse_instant, parse_number};
use crate::{Result, names};

/// Whether each row meets the condition; `None` where its cell is missing.
pub fn meets(table: &Table, condition: &Condition) -> Result<Vec<Option<bool>>> {
    let column = table.column(&condition.column)?;
    let (name, kind) = (&table.columns[column].name, table.columns[column].kind);
    let (operator, value) = (condition.comparison, condition.value.as_str());
    let bound = match kind {
        Kind::Number => parse_number(value),
        Kind::Date => parse_instant(value),
        _ => None,
    };
    if let Some(bound) = bound {
        let holds = |cell: &f64| Some(operator.holds(cell.partial_cmp(&bound)?));
        return Ok(table.instants(column)?.iter().map(holds).collect());
    }
    if kind == Kind::Number {
        refuse!(Data, "'{condition}': column '{name}' holds numbers, and '{value}' is not one");
    }
    if kind == Kind::Date && operator.needs_order() {
        refuse!(Data, "'{condition}': write the date as year-month-day, like 2024-01-31");
    }

    let levels = Factor::merged(table, column)?;
    let names = levels.names.iter().map(String::as_str);
    let holds: Vec<bool> = if operator.needs_order() {
        let order = |level: &str| match (parse_number(level), parse_number(value)) {
            (Some(level), Some(value)) => level.total_cmp(&value),
            _ => level.cmp(value),
        };
        names.map(|level| operator.holds(order(level))).collect()
    } else {
        let key = level_key(value);
        let wanted = match names.clone().position(|level| level_key(level) == key) {
            Some(level) => level,
            None => names::find(names, value, &format!("{name} of"))?,
        };
        (0..levels.names.len()).map(|level| operator.holds(level.cmp(&wanted))).collect()
    };
    Ok(levels.codes.iter().map(|&code| holds.get(code as usize).copied()).collect())
}
