//! What a report says, and in which order: the verdict, the findings, then the evidence.

mod cells;
mod columns;
mod conditioning;
mod failures;
mod models;
mod provenance;
mod selection;
mod separation;
mod threshold;

use super::Origin;
use super::document::{Banner, Block, Document, Section};
use crate::Result;
use crate::diagnosis::{Data, Diagnosis, Separability, Stage};
use crate::probes::BiggerModel;
use crate::text::{count, counted, list, percent};

pub fn compose<'a>(diagnosis: &'a Diagnosis, origin: &Origin) -> Result<Document<'a>> {
    let sections = [
        ("Findings", findings(diagnosis)),
        ("Do the classes separate?", separation::blocks(diagnosis)),
        ("Which columns do the work?", columns::blocks(diagnosis)?),
        ("Would a bigger model do better?", models::blocks(diagnosis)),
        ("Where does it fail?", failures::blocks(diagnosis)),
        ("Where to cut?", threshold::blocks(diagnosis)),
        ("Is the matrix sound?", conditioning::blocks(diagnosis)),
        ("How this was made", provenance::blocks(diagnosis, origin)),
    ];
    let filled = sections.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    Ok(Document {
        title: &diagnosis.data.table,
        subtitle: subtitle(&diagnosis.data),
        verdict: banner(diagnosis),
        sections: filled.map(|(title, blocks)| Section { title, blocks }).collect(),
    })
}

fn subtitle(data: &Data) -> String {
    let classes = data.classes.iter().map(|class| format!("{} ({})", class.name, count(class.count)));
    format!(
        "{} · {} · label {}{}: {}",
        counted(data.rows_used, "row"),
        counted(data.features.len(), "feature"),
        data.label,
        if data.label_guessed { " (guessed; -l names another)" } else { "" },
        list(classes, 6),
    )
}

fn banner(diagnosis: &Diagnosis) -> Banner<'_> {
    let verdict = &diagnosis.verdict;
    let mut figures = Vec::new();
    if let Some(held_out) = &diagnosis.held_out {
        figures.push(("held-out AUC", cells::with_interval(held_out.auc, held_out.auc_interval)));
        figures.push(("balanced accuracy", percent(held_out.balanced_accuracy)));
    }
    figures.extend(verdict.bigger_model.map(|answer| {
        let gain = match answer {
            BiggerModel::Likely => "likely",
            BiggerModel::Unlikely => "unlikely",
            BiggerModel::Unclear => "unclear",
        };
        ("gain from a bigger model", gain.into())
    }));
    if !diagnosis.pending.contains(&Stage::Findings) {
        figures.push(("warnings", count(diagnosis.warnings())));
    }
    let headline = match verdict.separability {
        Separability::Unknown => "Too few rows to tell",
        Separability::None => "No linear separation",
        Separability::Weak => "Weak separation",
        Separability::Partial => "Partial separation",
        Separability::Good => "Good separation",
        Separability::Clean => "Clean separation",
    };
    Banner {
        separability: verdict.separability,
        headline,
        caveat: verdict.caveat.as_deref(),
        figures,
        summary: &verdict.summary,
    }
}

fn findings(diagnosis: &Diagnosis) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if !diagnosis.pending.is_empty() {
        let unfinished = "This report was written before every check had finished. \
            The command at its end gives the whole.";
        blocks.push(Block::Paragraph(unfinished.into()));
    } else if diagnosis.findings.is_empty() {
        blocks.push(Block::Paragraph("None of the checks found anything to report.".into()));
    }
    blocks.extend(diagnosis.findings.iter().map(Block::Finding));
    blocks
}
