//! Selection, classes, rows and segments.

use crate::diagnosis::ColumnView;
use crate::features::Level;
use crate::spec::{Select, Spec};
use crate::table::NaRule;

use super::made_up::{auc, gaussians};

#[test]
fn selection_finds_the_few_columns_among_thousands_and_is_not_fooled_by_noise() {
    let diagnosis = gaussians(&[40, 40, 40], 1500, 4.0, 0)
        .diagnose(Spec { select: Some(Select::Auto), ..Spec::default() });
    assert_eq!(diagnosis.data.features, ["x0", "x1"]);
    assert_eq!(diagnosis.model().encoder.columns.len(), 2);
    let selection = diagnosis.selection.unwrap();
    assert!(selection.enough <= Some(2) && selection.order[1].chosen[1] == 5);

    let noise = |seed| {
        auc(&gaussians(&[25, 25], 300, 0.0, seed)
            .diagnose(Spec { select: Some(Select::Count(10)), ..Spec::default() }))
    };
    assert!((0..6).map(noise).sum::<f64>() / 6.0 < 0.62);
}

#[test]
fn outliers_cannot_mask_each_other_and_a_wrong_label_comes_first() {
    let table = gaussians(&[150, 150], 4, 6.0, 0)
        .map("x2", |row, x| if (100..130).contains(&row) { x + 40.0 } else { x });
    let rows =
        table.with("y", |row, class| if row == 7 { 1 - class } else { class }).by_default().rows.unwrap();
    assert!(
        rows.outliers[..30].iter().all(|odd| (102..132).contains(&odd.line) && odd.causes[0].column == "x2")
    );
    assert!(rows.outlier_count <= 31);
    assert_eq!((rows.misclassified[0].line, &*rows.misclassified[0].causes[0].column), (9, "x0"));
}

#[test]
fn a_segment_that_the_fit_fails_stands_out() {
    for counts in [&[200, 200][..], &[150, 150, 150]] {
        let table =
            gaussians(counts, 2, 4.0, 0).with("site", |row, _| if row % 4 == 0 { "blind" } else { "clear" });
        let blinded = |table: super::made_up::MadeUp, name| {
            table.map(name, |row, x| if row % 4 == 0 { (x * 1e3).sin() } else { x })
        };
        let diagnosis = ["x0", "x1"]
            .into_iter()
            .fold(table, blinded)
            .diagnose(Spec { by: Some("site".into()), ..Spec::default() });
        let [clear, blind] = &diagnosis.segments.as_ref().unwrap().segments[..] else {
            panic!("two segments")
        };
        assert!(clear.auc > Some(0.97) && blind.auc < Some(0.65) && blind.name == "blind");
        let Ok(ColumnView::Levels(levels)) = diagnosis.fitted.column_view(3) else { panic!("levels") };
        assert_eq!(levels[1], ("blind".into(), blind.counts.clone()));
    }
}

#[test]
fn a_wide_table_plots_held_out_rows_and_the_worst_pair_comes_first() {
    let view = gaussians(&[20, 20, 20], 100, 6.0, 0).by_default().classes.unwrap();
    assert!(view.discriminants.held_out && view.discriminants.points.iter().all(|class| class.len() == 20));
    assert!(view.pairs[0].auc <= view.pairs[2].auc && view.pairs[2].classes == [1, 2]);
    assert!((view.shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
}

#[test]
fn segments_merge_spellings_and_honour_missing_codes() {
    let table = gaussians(&[60, 60], 2, 2.0, 0)
        .with("site", |row, _| ["north", "North", "north", "south"][row % 4])
        .with("dose", |row, _| row % 3);
    let segments = |by: &str| {
        let mut spec = Spec { by: Some(by.into()), ..Spec::default() };
        spec.reading.na.push(NaRule { column: Some("dose".into()), value: "0".into() });
        let found = table.diagnose(spec).segments.unwrap().segments;
        found.into_iter().map(|segment| (segment.name, segment.rows)).collect::<Vec<_>>()
    };
    assert_eq!(segments("site"), [("north".into(), 90), ("south".into(), 30)]);
    assert_eq!(segments("dose"), [("1".into(), 40), ("2".into(), 40), (Level::Missing.name().into(), 40)]);
}
