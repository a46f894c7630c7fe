//! The input, what was made of it, and the command that gives the report again.

use crate::diagnosis::{Data, Diagnosis};
use crate::report::Origin;
use crate::report::document::Block;
use crate::text::{count, counted, list};

pub fn blocks(diagnosis: &Diagnosis, origin: &Origin) -> Vec<Block<'static>> {
    let data = &diagnosis.data;
    let reading =
        diagnosis.fitted.table().reading.facts.iter().map(|(name, value)| format!("{name}: {value}"));
    let mut facts = vec![
        ("input", list(&origin.inputs, 5)),
        ("read as", reading.collect::<Vec<_>>().join("; ")),
        ("rows", rows(data)),
    ];
    facts.extend((!data.excluded.is_empty()).then(|| ("columns left out", left_out(data))));
    facts.extend(data.sample_rows.map(|rows| {
        (
            "sample",
            format!(
                "every row is fitted; single columns, scatters and outliers use a seeded sample of {}",
                count(rows)
            ),
        )
    }));
    facts.push(("version", format!("sepscope {}", origin.sepscope)));
    let facts = facts.into_iter().map(|(name, value)| (name.into(), value)).collect();
    vec![Block::Facts(facts), Block::Code(vec![origin.command.clone()])]
}

fn rows(data: &Data) -> String {
    let mut parts =
        vec![format!("{} read", count(data.rows_read)), format!("{} used", count(data.rows_used))];
    parts.extend((data.test_rows > 0).then(|| format!("{} of those in the test set", count(data.test_rows))));
    parts.extend(
        (data.rows_set_aside > 0).then(|| format!("{} set aside", counted(data.rows_set_aside, "row"))),
    );
    parts.join(", ")
}

/// Grouped by reason: `id and row (identifier); notes (free text)`.
fn left_out(data: &Data) -> String {
    let mut excluded: Vec<_> = data.excluded.iter().collect();
    excluded.sort_by_key(|column| &column.reason);
    let groups = excluded.chunk_by(|a, b| a.reason == b.reason);
    let groups = groups
        .map(|group| format!("{} ({})", list(group.iter().map(|column| &column.column), 8), group[0].reason));
    groups.collect::<Vec<_>>().join("; ")
}
