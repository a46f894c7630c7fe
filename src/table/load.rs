//! Reads the parts with a parser for each column, and again if the whole of a column overturns its parser.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::cell::missing::MissingCodes;
use super::decimal_marks::DecimalMarks;
use super::parser::{ColumnParser, DecidedBy, ReadAs};
use super::pass::{PassPlan, ReadPass};
use super::schema::Schema;
use super::{ReadOptions, ReadSchema, Source, Table, finish};
use crate::{Result, Task, names};

/// The first pass may change a column's kind, and the second its decimal mark. The third is final.
const MOST_PASSES: usize = 3;
/// How often the first pass may start over, when a column that began with words turns out to be numbers.
const MOST_FALSE_STARTS: usize = 3;

pub fn load(
    sources: &[Source],
    schema: &Schema,
    options: &ReadOptions,
    read_schema: &ReadSchema,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    let mut parsers = inferred_parsers(schema);
    add_missing_codes(&mut parsers, schema, options)?;
    impose(&mut parsers, schema, read_schema);
    for (_, parser) in
        schema.names.iter().zip(&mut parsers).filter(|(name, _)| options.verbatim.contains(name))
    {
        (parser.read_as, parser.decided_by, parser.is_verbatim) = (ReadAs::Codes, DecidedBy::Caller, true);
    }
    let first_votes = || schema.parts[0].file.inferred.iter().map(|inferred| inferred.votes);
    let marks = DecimalMarks::new(schema, options, read_schema, parsers.iter().zip(first_votes()));
    for (parser, votes) in parsers.iter_mut().zip(first_votes()) {
        parser.mark = marks.of(parser, votes).0;
    }
    let (mut passes, mut false_starts) = (1, 0);
    loop {
        let plan = PassPlan {
            // The other half of the memory is for the blocks being parsed, and for the fit.
            room: memory / 2,
            may_stop_early: passes == 1 && false_starts < MOST_FALSE_STARTS,
            keeps_every_line: read_schema.keeps_every_line,
        };
        let pass = ReadPass::run(schema, &parsers, plan, task);
        schema.parts.iter().try_for_each(|part| part.input.check_unchanged())?;
        let pass = pass?;
        if pass.is_cut_short {
            let numbers =
                parsers.iter_mut().zip(&pass.stats).filter(|(parser, stats)| parser.turns_out_numbers(stats));
            numbers.for_each(|(parser, _)| parser.read_as = ReadAs::default());
            false_starts += 1;
            continue;
        }
        let (may_revise, mut revised) = (passes < MOST_PASSES, false);
        if may_revise {
            for (parser, stats) in parsers.iter_mut().zip(&pass.stats) {
                revised |= parser.revise_kind(stats);
            }
        }
        // The kinds come first, because only number columns have a say in the decimal mark.
        let votes = pass.stats.iter().map(|stats| stats.votes);
        let marks = DecimalMarks::new(schema, options, read_schema, parsers.iter().zip(votes));
        if may_revise {
            for (parser, stats) in parsers.iter_mut().zip(&pass.stats) {
                revised |= parser.revise_mark(stats, marks.of(parser, stats.votes).0);
            }
        }
        if !revised {
            marks.check(schema, &parsers, &pass)?;
            return finish::table(sources, schema, &parsers, pass, marks, options, read_schema);
        }
        passes += 1;
    }
}

/// The parsers that suit the first rows of the first part.
fn inferred_parsers(schema: &Schema) -> Vec<ColumnParser> {
    let first = &schema.parts[0];
    let mut parsers: Vec<_> = first.file.inferred.iter().map(|inferred| inferred.parser.clone()).collect();
    for (_, value) in &first.partitions {
        parsers.push(if value.parse::<f64>().is_ok() {
            ColumnParser::default()
        } else {
            ColumnParser::text()
        });
    }
    parsers
}

fn add_missing_codes(parsers: &mut [ColumnParser], schema: &Schema, options: &ReadOptions) -> Result<()> {
    let mut everywhere: Option<Arc<MissingCodes>> = None;
    for rule in options.na.iter().filter(|rule| rule.column.is_none()) {
        Arc::make_mut(everywhere.get_or_insert_default()).add(&rule.value);
    }
    parsers.iter_mut().for_each(|parser| parser.missing_codes = everywhere.clone());
    for rule in &options.na {
        if let Some(name) = &rule.column {
            let column = names::find(schema.names.iter().map(String::as_str), name, "column")?;
            Arc::make_mut(parsers[column].missing_codes.get_or_insert_default()).add(&rule.value);
        }
    }
    Ok(())
}

/// Reads each column that `read_schema` names as it says. A name in another letter case serves if no exact one does.
fn impose(parsers: &mut [ColumnParser], schema: &Schema, read_schema: &ReadSchema) {
    let known = &read_schema.columns;
    if known.is_empty() {
        return;
    }
    let present: HashSet<&String> = schema.names.iter().collect();
    let unmatched = known.iter().filter(|(name, _)| !present.contains(name));
    let by_lower_case: HashMap<String, (&String, &ReadAs)> =
        unmatched.map(|(name, read_as)| (name.to_lowercase(), (name, read_as))).collect();
    for (name, parser) in schema.names.iter().zip(parsers) {
        let found = known.get_key_value(name).or_else(|| by_lower_case.get(&name.to_lowercase()).copied());
        if let Some((fitted_name, read_as)) = found {
            (parser.read_as, parser.decided_by) = (read_as.clone(), DecidedBy::Caller);
            parser.fitted_mark = read_schema.mark_of(fitted_name);
            parser.raw_units = read_schema.dialect.is_none();
        }
    }
}
