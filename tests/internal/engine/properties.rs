//! What must hold for any table.

use crate::Task;
use crate::diagnosis::{Diagnosis, Separability, Session};
use crate::spec::{Folding, Select, Spec, TestSet};

use super::made_up::{MEMORY, MadeUp, assert_close, auc, gaussians, names, normal};

fn given_folds() -> Spec {
    Spec { label: Some("y".into()), folding: Folding::Column("fold".into()), ..Spec::default() }
}

/// Two classes and three, tall and wide.
fn shapes() -> [MadeUp; 4] {
    [(&[60, 45][..], 5), (&[30, 25, 35], 4), (&[15, 20], 60), (&[12, 10, 15], 50)]
        .map(|(counts, features)| gaussians(counts, features, 2.0, 1).with_folds())
}

#[track_caller]
fn assert_same_figures(a: &Diagnosis, b: &Diagnosis) {
    assert_eq!(a.fit.lambda, b.fit.lambda);
    assert_close(&a.fit.eigenvalues, &b.fit.eigenvalues, 1e-5 * a.fit.eigenvalues[0]);
    assert_close(&[auc(a)], &[auc(b)], 1e-9);
    assert_eq!(a.held_out.as_ref().map(|own| &own.confusion), b.held_out.as_ref().map(|own| &own.confusion));
    assert_eq!(a.importance[0].feature, b.importance[0].feature);
}

#[test]
fn units_and_the_order_of_rows_and_columns_change_nothing() {
    for table in shapes() {
        let mut moved =
            table.clone().map("x0", |_, x| x * 1e-9).map("x1", |_, x| x + 1e7).map("x2", |_, x| x * 1e12);
        moved.columns.reverse();
        moved.columns.iter_mut().for_each(|column| column.1.reverse());
        assert_same_figures(&table.diagnose(given_folds()), &moved.diagnose(given_folds()));
    }
}

#[test]
fn a_folds_labels_never_change_its_own_predictions() {
    for table in shapes() {
        let (folds, classes) = (table.numbers("fold"), table.y.iter().max().unwrap() + 1);
        let changed = table
            .clone()
            .with("y", |row, class| if folds[row] == 2.0 { (class + row) % classes } else { class });
        for (select, pca) in
            [(None, None), (Some(Select::Count(2)), None), (Some(Select::Auto), None), (None, Some(3))]
        {
            let [before, after] = [&table, &changed].map(|table| {
                let diagnosis = table.diagnose(Spec { select, pca, ..given_folds() });
                diagnosis
                    .fitted
                    .scored_rows()
                    .filter(|row| row.fold == 2)
                    .map(|row| row.predicted)
                    .collect::<Vec<_>>()
            });
            assert!(!before.is_empty() && before == after);
        }
    }
}

/// A number, a few levels, a code of many levels, free text and a date, each with some signal.
fn every_encoding(classes: usize) -> MadeUp {
    let mut rng = fastrand::Rng::with_seed(0);
    gaussians(&vec![480 / classes; classes], 2, 1.0, 4)
        .with("kind", |_, class| ["a", "b", "c", "d"][(class + rng.usize(..3)) % 4])
        .with("seller", |_, class| format!("shop {}", 10 * class + rng.usize(..70)))
        .with("comment", |_, class| {
            let words = (0..9).map(|_| 5 * class + rng.usize(..60));
            words
                .map(|word| {
                    format!("w{}{} ", (b'a' + word as u8 / 26) as char, (b'a' + word as u8 % 26) as char)
                })
                .collect::<String>()
        })
        .with("day", |row, _| format!("2024-{:02}-{:02}", row / 40 + 1, row % 40 / 4 + 1))
}

#[test]
fn no_learned_score_carries_a_folds_labels_to_its_own_predictions() {
    let test_set = || Some(TestSet::Where("fold=1".parse().unwrap()));
    let by_time =
        || Spec { folding: Folding::Time("day".into()), exclude: names(&["fold"]), ..Spec::default() };
    let cases = [
        (2, 5, given_folds()),
        (3, 5, given_folds()),
        (2, 2, given_folds()),
        (2, 12, given_folds()),
        (2, 5, Spec { select: Some(Select::Count(2)), ..given_folds() }),
        (3, 5, Spec { select: Some(Select::Auto), ..given_folds() }),
        (2, 5, Spec { pca: Some(3), metric: "recall:0.8".parse().unwrap(), ..given_folds() }),
        (2, 5, Spec { test: test_set(), ..given_folds() }),
        (2, 5, by_time()),
    ];
    for (case, (classes, folds, spec)) in cases.into_iter().enumerate() {
        let table = every_encoding(classes).with("fold", |row, _| row % folds);
        let first_answer = |table: &MadeUp| {
            let (spec, task) = (Spec { label: Some("y".into()), ..spec.clone() }, Task::default());
            Session::open(&[table.source()], &spec, MEMORY, &task)
                .unwrap()
                .diagnose(&spec, &task, &mut |_| ())
                .unwrap()
        };
        let before = first_answer(&table);
        let fold = before.fitted.scored_rows().last().unwrap().fold;
        let of_fold = |diagnosis: &Diagnosis| -> Vec<_> {
            let rows = diagnosis.fitted.scored_rows().filter(|row| row.fold == fold);
            // With more than two classes the score is the lead of the row's own class, which does change.
            rows.map(|row| {
                (row.own_row, row.predicted, if classes == 2 { (row.score * 1e6).round() } else { 0.0 })
            })
            .collect()
        };
        let own: Vec<usize> = of_fold(&before).iter().map(|&(row, ..)| row).collect();
        let changed = table
            .with("y", |row, class| if own.contains(&row) { (class + row / folds) % classes } else { class });
        assert!(own.len() >= 40 && of_fold(&before) == of_fold(&first_answer(&changed)), "case {case}");
        assert!(
            spec.select.is_some()
                || before.column_importance.iter().filter(|own| own.share > 0.0).count() >= 5
        );
    }
}

#[test]
fn scores_of_noise_stay_noise_in_selection_and_under_shuffled_labels() {
    let mut rng = fastrand::Rng::with_seed(1);
    let table = gaussians(&[300, 300], 1, 0.0, 5).with("seller", |_, _| format!("shop {}", rng.usize(..200)));
    let diagnosis = table.diagnose(Spec { permutations: 30, ..Spec::default() });
    let (test, selection) = (diagnosis.permutation.unwrap(), diagnosis.selection.as_ref().unwrap());
    assert!(test.p_value > 0.05 && test.chance_auc < 0.6, "{test:?}");
    assert!(selection.curve.iter().all(|point| point.auc < 0.57) && auc(&diagnosis) < 0.57);
    let signal = table.with("seller", |_, class| format!("shop {}", 50 * class + rng.usize(..100)));
    assert!(
        signal.diagnose(Spec { permutations: 30, ..Spec::default() }).permutation.unwrap().p_value < 0.04
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for table in [gaussians(&[14_000, 9000], 4, 1.0, 2), gaussians(&[7000; 3], 3, 1.0, 2)] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let Diagnosis { fit, held_out, sweep, importance, rows, selection, .. } =
                pool.install(|| table.by_default());
            (fit, held_out, sweep, importance, rows, selection)
        });
        assert_eq!(one, three);
    }
}

#[test]
fn binned_scores_of_many_classes_agree_with_whole_ones() {
    use crate::fisher::{FitSettings, NestedFits, NestedScores, QuickFigures, TestedFit, score_bytes};
    use crate::matrix::Matrix;
    use crate::matrix::{Assignment, FoldPlan};
    use crate::metrics::FoldAuc;

    // In runs of one class, as a sorted file has them, and with a heavy tail.
    let (each, mut rng) = (14_000, fastrand::Rng::with_seed(0));
    let (class, fold) = (0..6 * each).map(|row| ((row / each % 3) as u16, (row / (3 * each)) as u8)).unzip();
    let assignment =
        Assignment::new(class, fold, 3, FoldPlan { folds: 2, forward_only: false, test_set: false });
    let x = faer::Mat::from_fn(6 * each, 2, |row, j| {
        (normal(&mut rng) + f64::from(row / each % 3 == j)).sinh().powi(3)
    });
    let three_fits_of_a_fold = 3 * 2 * size_of::<f64>() * x.nrows() / 2;
    assert!(score_bytes(&assignment) < three_fits_of_a_fold, "the scores are binned");
    let settings = FitSettings { score_memory: 0, ..FitSettings::among(vec![0.0, 1.0]) };
    let (rows, task) = (Matrix { x: &x, assignment: &assignment }, Task::default());
    let solved = NestedFits::of(&rows, &settings, &task).unwrap();
    let scored = NestedScores::of(&rows, &solved, &task).unwrap();

    let runs = [0, 1, 2].map(|class| class * each..(class + 1) * each);
    let lambda = settings.indices().last().unwrap();
    let of_split = |split: &crate::matrix::Split| {
        let x = x.subrows(split.test * 3 * each, 3 * each);
        TestedFit { path: solved.path(split.train), lambda, x, runs: &runs }
    };
    let whole =
        QuickFigures::of(&Vec::from_iter(solved.tuning.iter().map(of_split)), FoldAuc::Averaged).unwrap();
    assert_close(&[scored.sweep[1].auc.unwrap()], &[whole.auc], 5e-4);
    assert_eq!(scored.sweep[1].confusion.balanced_accuracy(), whole.balanced_accuracy);
}

#[test]
fn a_toggle_from_cached_moments_equals_a_fresh_run() {
    let scored = ["x1", "seller"].map(|dropped| (every_encoding(2).with_folds(), dropped));
    for (table, dropped) in shapes().map(|table| (table, "x2")).into_iter().chain(scored) {
        let (task, fewer) = (Task::default(), Spec { exclude: names(&[dropped]), ..given_folds() });
        let session = Session::open(&[table.source()], &fewer, MEMORY, &task).unwrap();
        session.diagnose(&given_folds(), &task, &mut |_| ()).unwrap();
        let mut previewed = None;
        let toggled =
            session.diagnose(&fewer, &task, &mut |preview| previewed = Some(preview.lambda)).unwrap();
        assert_same_figures(&toggled, &table.diagnose(fewer));
        assert_eq!(previewed, Some(toggled.fit.lambda));
    }
}

#[test]
fn drop_loss_is_what_a_refit_loses() {
    for table in shapes() {
        let table = table.with("kind", |row, class| ["a", "b", "c", "d"][(row % 3 + class) % 4]);
        let spec = Spec { lambda: vec![0.1], ..given_folds() };
        let whole = table.diagnose(spec.clone());
        for name in ["x0", "kind"] {
            let without = table.diagnose(Spec { exclude: names(&[name]), ..spec.clone() });
            let [all, rest] =
                [&whole, &without].map(|diagnosis| diagnosis.fit.eigenvalues.iter().sum::<f64>());
            let column = whole.column_importance.iter().find(|column| column.name == name).unwrap();
            assert_close(&[column.drop_loss.unwrap()], &[1.0 - rest / all], 1e-8);
        }
    }
}

#[test]
fn the_rule_in_original_units_gives_the_training_confusion() {
    let table = gaussians(&[80, 60], 3, 1.5, 3).map("x0", |_, x| 500.0 + 20.0 * x).map("x1", |_, x| x.exp());
    let fit = table.diagnose(Spec { log: names(&["x1"]), ..Spec::default() }).fit;
    let (rule, [x0, x1, x2]) = (fit.rule.unwrap(), ["x0", "x1", "x2"].map(|name| table.numbers(name)));
    assert_eq!(rule.terms, ["x0", "ln(x1)", "x2"]);
    let mut confusion = [[0; 2]; 2];
    for (row, &class) in table.y.iter().enumerate() {
        let sum = rule.weights[0] * x0[row] + rule.weights[1] * x1[row].ln() + rule.weights[2] * x2[row];
        confusion[class][usize::from(sum + rule.intercept > 0.0)] += 1;
    }
    assert_eq!(fit.training_confusion.0, confusion);
}

#[test]
fn noise_is_called_noise_and_the_nested_figure_is_not_flattered() {
    let results: Vec<_> =
        (0..40).map(|seed| gaussians(&[20, 20], [5, 60][seed % 2], 0.0, seed as u64).by_default()).collect();
    let mean = results.iter().map(|own| own.held_out.as_ref().unwrap().balanced_accuracy).sum::<f64>() / 40.0;
    assert!((mean - 0.5).abs() < 0.04, "{mean}");
    assert!(results.iter().filter(|own| own.verdict.separability >= Separability::Weak).count() <= 3);
}

#[test]
fn a_cancelled_run_stops() {
    let (table, task) = (gaussians(&[30, 30], 2, 1.0, 0), Task::default());
    let session = Session::open(&[table.source()], &Spec::default(), MEMORY, &task).unwrap();
    task.cancel();
    assert_eq!(session.diagnose(&Spec::default(), &task, &mut |_| ()).err(), Some(crate::Error::Cancelled));
}
