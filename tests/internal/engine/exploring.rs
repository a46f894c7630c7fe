//! Selection, classes, rows and segments.

use crate::Task;
use crate::diagnosis::{ColumnView, Session};
use crate::features::Level;
use crate::metrics::CalibrationBin;
use crate::spec::{Folding, Select, Spec, TestSet};
use crate::table::NaRule;

use super::made_up::{MEMORY, assert_close, auc, gaussians, normal};

#[test]
fn selection_finds_the_few_columns_among_thousands_and_is_not_fooled_by_noise() {
    let diagnosis = gaussians(&[40, 40, 40], 1500, 4.0, 0)
        .diagnose(Spec { select: Some(Select::Auto), ..Spec::default() });
    let kept = &diagnosis.data.features;
    assert!(kept.len() <= 16 && kept[..2] == ["x0", "x1"], "{kept:?}");
    assert_eq!(diagnosis.model().unwrap().encoder.columns.len(), kept.len());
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

#[test]
fn twins_that_cancel_lead_neither_the_shares_nor_a_rows_causes() {
    let (table, mut rng) = (gaussians(&[500, 500], 2, 3.0, 0), fastrand::Rng::with_seed(9));
    let x1 = table.numbers("x1");
    let table = table.with("twin", |row, class| x1[row] + 0.002 * normal(&mut rng) + 0.0006 * class as f64);
    let diagnosis = table.diagnose(Spec { lambda: vec![0.0], ..Spec::default() });
    let columns = &diagnosis.column_importance;
    assert!(diagnosis.importance[0].feature != "x0" && columns[0].name == "x0" && columns[0].share > 0.9);
    assert_close(&[columns.iter().map(|column| column.share).sum()], &[1.0], 1e-9);
    assert!(diagnosis.rows.unwrap().misclassified.iter().all(|row| row.causes[0].column == "x0"));
}

#[test]
fn wrong_labels_are_the_least_likely_ones() {
    for classes in [2, 4] {
        let table = gaussians(&vec![100; classes], 3, 7.0, 0);
        let diagnosis =
            table.with("y", |row, class| (class + usize::from(row % 50 == 0)) % classes).by_default();
        let doubtful = diagnosis.fitted.doubtful_rows().unwrap();
        let wrong = &doubtful[..2 * classes];
        assert!(
            doubtful.len() == 100 * classes
                && wrong.iter().all(|row| row.index % 50 == 0 && row.p_label < 0.2)
        );
        assert!(doubtful[50 * classes].p_label > 0.9);
        assert_eq!(diagnosis.fitted.review(wrong).unwrap()[0].p_label, Some(wrong[0].p_label));
    }
}

#[test]
fn probabilities_bear_out_and_lift_and_costs_add_up() {
    for counts in [&[1800, 200][..], &[900, 700, 400]] {
        let bins = gaussians(counts, 2, 1.5, 0).map("x0", |_, x| x.sinh()).by_default().calibration;
        let squared_z = |bin: &CalibrationBin| {
            bin.rows as f64 * (bin.predicted - bin.observed).powi(2) / (bin.predicted * (1.0 - bin.predicted))
        };
        // χ² with ten degrees of freedom stays under 23 in 99 cases of 100.
        assert!(bins.len() == 10 && bins.iter().map(squared_z).sum::<f64>() < 23.0, "{bins:?}");
    }
    let spec = Spec { metric: "cost:5:1".parse().unwrap(), ..Spec::default() };
    let diagnosis = gaussians(&[450, 50], 2, 2.0, 0).diagnose(spec);
    assert!(
        diagnosis.lift.iter().map(|tenth| tenth.positives).sum::<usize>() == 50
            && diagnosis.lift[0].positives > 25
    );
    let costs = diagnosis.costs.unwrap();
    assert!((costs.flag_all, costs.flag_none) == (0.9, 0.5) && costs.model < 0.35);
}

#[test]
fn markers_take_turns_and_noise_has_none() {
    let markers = gaussians(&[30, 30, 30], 200, 2.5, 0).by_default().markers;
    let found: Vec<_> = markers.iter().filter(|marker| marker.q_value < 0.01).collect();
    assert_eq!(Vec::from_iter(found.iter().map(|own| (&*own.column, own.class))), [("x0", 1), ("x1", 2)]);
    assert!(found.iter().all(|own| own.stability == 1.0 && own.auc > 0.9 && (own.effect - 2.5).abs() < 0.6));
    assert_eq!([markers[0].class, markers[1].class, markers[2].class], [0, 1, 2]);
}

#[test]
fn folds_of_one_class_give_a_pooled_figure() {
    for classes in [2, 3] {
        let table =
            gaussians(&vec![60; classes], 2, 3.0, 0).with("subject", |row, class| 6 * class + row % 6);
        let diagnosis = table.diagnose(Spec {
            folding: Folding::Column("subject".into()),
            permutations: 30,
            ..Spec::default()
        });
        assert!(auc(&diagnosis) > 0.95 && diagnosis.permutation.unwrap().p_value < 0.07);
        assert_close(&[diagnosis.selection.as_ref().unwrap().all_columns_auc], &[auc(&diagnosis)], 1e-9);
    }
}

#[test]
fn selection_quotes_the_headline_with_a_test_set_and_on_a_sample() {
    let tested = Spec { test: Some(TestSet::Where("fold=1".parse().unwrap())), ..Spec::default() };
    for (rows, spec) in [(100, tested), (11_000, Spec::default())] {
        let diagnosis = gaussians(&[rows, rows], 2, 1.0, 0).with_folds().diagnose(spec);
        assert_close(&[diagnosis.selection.as_ref().unwrap().all_columns_auc], &[auc(&diagnosis)], 1e-9);
    }
}

#[test]
fn a_recall_floor_holds_among_tied_scores() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let points = |_, class| (0..4).filter(|_| rng.f64() < 0.3 + 0.3 * class as f64).count();
        let spec = Spec { metric: "recall:0.9".parse().unwrap(), ..Spec::default() };
        let diagnosis = gaussians(&[700, 300], 0, 0.0, seed).with("points", points).diagnose(spec);
        assert!((0.9..1.0).contains(&diagnosis.fit.training_confusion.recall(1)));
        assert!(diagnosis.held_out.unwrap().recall[1] >= 0.9);
    }
}

#[test]
fn each_vector_is_measured_alone_and_against_the_best() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut vector = |gap: f64, class: usize| {
        format!("\"[{}, {}, {}]\"", normal(&mut rng) + gap * class as f64, normal(&mut rng), normal(&mut rng))
    };
    let table = gaussians(&[150, 150], 0, 0.0, 0)
        .with("poor", |_, class| vector(0.5, class))
        .with("good", |_, class| vector(3.0, class));
    let [best, other] = &table.by_default().vectors[..] else { panic!("two vectors") };
    assert_eq!((best.name.as_str(), best.difference), ("good", 0.0));
    assert_eq!(other.auc, auc(&table.diagnose(Spec { features: vec!["poor".into()], ..Spec::default() })));
    assert_close(&[other.difference], &[other.balanced_accuracy - best.balanced_accuracy], 1e-12);
    assert!(other.difference_error > 0.0 && other.difference < -3.0 * other.difference_error);
}

#[test]
fn few_rows_show_how_far_other_splits_move_the_headline() {
    let (table, task) = (gaussians(&[20, 20], 3, 1.0, 0), Task::default());
    let spec = Spec { label: Some("y".into()), ..Spec::default() };
    let session = Session::open(&[table.source()], &spec, MEMORY, &task).unwrap();
    let mut diagnosis = session.diagnose(&spec, &task, &mut |_| ()).unwrap();
    session.complete(&mut diagnosis, &task, &mut |_| ()).unwrap();
    let [low, high] = diagnosis.repeats.unwrap().auc;
    let reseeded = table.diagnose(Spec { seed: spec.seed + 1, ..spec });
    assert!(low < high && [auc(&diagnosis), auc(&reseeded)].iter().all(|auc| (low..=high).contains(auc)));
}

#[test]
fn with_many_classes_a_high_auc_does_not_make_few_columns_enough() {
    let mut rng = fastrand::Rng::with_seed(0);
    let table = (0..10).fold(gaussians(&[15; 40], 0, 0.0, 0), |table, feature| {
        let means: Vec<f64> = (0..40).map(|_| 2.0 * normal(&mut rng)).collect();
        table.with(&format!("x{feature}"), |_, class| means[class] + normal(&mut rng))
    });
    let selection = table.by_default().selection.unwrap();
    let by_auc = selection.curve.iter().find(|point| point.auc >= selection.all_columns_auc - 0.01).unwrap();
    assert!(by_auc.balanced_accuracy < 0.95 && selection.enough > Some(by_auc.columns), "{selection:?}");
}

#[test]
fn a_column_lists_its_strongest_level() {
    let level = |row: usize, class: usize| if class == 1 && row.is_multiple_of(2) { 99 } else { row % 70 };
    let table =
        gaussians(&[200, 200], 1, 0.0, 0).with("shop", |row, class| format!("S{}x", level(row, class)));
    let first = &table.by_default().column_importance[0];
    let strongest = &first.breakdowns[0].entries[0];
    assert_eq!((first.name.as_str(), strongest.name.as_str(), strongest.class), ("shop", "S99x", 1));
}
