//! The whole ladder on made-up tables whose answer is known.

use faer::Mat;
use fastrand::Rng;

use super::*;
use crate::fisher::FitSettings;
use crate::matrix::{Assignment, Class, Feature, FeatureKind, FoldPlan, Matrix, stratified};
use crate::metrics::normal_quantile;
use crate::{Error, fisher};

const FOLDS: FoldPlan = FoldPlan { folds: 5, forward_only: false, test_set: false };

/// Standard normal features that `shape` may change before it names the row's class.
fn table(rows: usize, features: usize, mut shape: impl FnMut(usize, &mut [f64]) -> usize) -> Sample {
    let mut rng = Rng::with_seed(7);
    let mut x = Mat::from_fn(features, rows, |_, _| normal_quantile(rng.f64()));
    let class: Vec<Class> = (0..rows).map(|row| shape(row, x.col_as_slice_mut(row)) as Class).collect();
    let classes = 0..=class.iter().copied().max().unwrap();
    let counts: Vec<usize> = classes.map(|k| class.iter().filter(|&&own| own == k).count()).collect();
    let assignment = Assignment::new(class.clone(), stratified(&class, &counts, 5, 0), counts.len(), FOLDS);
    Sample::of(&Matrix { x: &x.transpose().to_owned(), assignment: &assignment }, rows, 0).unwrap()
}

/// Each class but the first is moved by `gap` along an axis of its own.
fn gaussians(rows: usize, features: usize, classes: usize, gap: f64) -> Sample {
    table(rows, features, |row, x| {
        let class = row % classes;
        x[class.saturating_sub(1)] += gap * f64::from(class > 0);
        class
    })
}

fn replan(sample: &mut Sample, plan: FoldPlan, fold: impl Fn(usize, usize, usize) -> usize) {
    let assignment = &sample.assignment;
    let fold = assignment.used().map(|(row, class, old)| fold(row, class, old) as u8).collect();
    sample.assignment = Assignment::new(assignment.class.clone(), fold, assignment.classes, plan);
}

fn features(sample: &Sample, kind: FeatureKind) -> Features {
    let column = |name: String| (name.clone(), vec![Feature { term: name.clone(), name, kind, centre: 0.0 }]);
    Features::of((0..sample.x.ncols()).map(|j| column(format!("x{j}"))).collect())
}

fn settings() -> FitSettings {
    FitSettings::among(vec![0.0, 0.01, 1.0])
}

fn budget(megabytes: u64) -> Budget {
    Budget::new(megabytes << 20, crate::budget::TableSize::default())
}

fn run_with(sample: &Sample, settings: &FitSettings) -> Comparison {
    run_on(sample, FeatureKind::Continuous, settings, &Task::default(), &mut |_| {}).unwrap()
}

/// Compares with a headline fit to the same rows.
fn run_on(
    sample: &Sample,
    kind: FeatureKind,
    settings: &FitSettings,
    task: &Task,
    update: &mut (dyn FnMut(&Comparison) + Send),
) -> Result<Comparison> {
    let fits = fisher::NestedFits::of(&sample.versioned(), settings, task)?;
    let scores = fisher::NestedScores::of(&sample.versioned(), &fits, task)?;
    let headline = ScoredFits { assignment: &sample.assignment, fits: &fits, scores: &scores };
    let (table, features) = (&sample.versioned(), &features(sample, kind));
    run_ladder(
        Contest { table, features, headline, seed: 0, budget: budget(1000) },
        sample.clone(),
        task,
        update,
    )
}

/// The held-out balanced accuracy and the detail of one probe.
fn alone(sample: &Sample, kind: ProbeKind) -> (f64, String) {
    let (features, task, settings) = (features(sample, FeatureKind::Continuous), Task::default(), settings());
    let rung = ladder::probes_for(sample, &settings).into_iter().find(|rung| rung.kind == kind).unwrap();
    let held_out = (rung.held_out)(&ProbeData::of(sample, &features, &settings, 0, &task).unwrap()).unwrap();
    (held_out.confusion(&sample.assignment).balanced_accuracy(), held_out.detail)
}

fn run(sample: &Sample) -> Comparison {
    run_with(sample, &settings())
}

fn figures(comparison: &Comparison, kind: ProbeKind) -> &ProbeFigures {
    match &comparison.probes.iter().find(|probe| probe.kind == kind).unwrap().outcome {
        Outcome::Done(figures) => figures,
        other => panic!("{kind:?} is {other:?}"),
    }
}

fn every(comparison: &Comparison) -> impl Iterator<Item = (ProbeKind, &ProbeFigures)> {
    comparison.probes.iter().map(|probe| (probe.kind, figures(comparison, probe.kind)))
}

fn verdict(comparison: &Comparison) -> (BiggerModel, Option<ProbeKind>) {
    let forecast = comparison.forecast.as_ref().unwrap();
    (forecast.answer, forecast.winner)
}

#[test]
fn every_curved_probe_and_no_line_solves_xor() {
    let comparison = run(&table(128, 3, |row, x| {
        x[0] = (x[0].abs() + 0.5).copysign(x[0]);
        x[2] = (x[2].abs() + 0.5).copysign(if row % 2 == 0 { x[0] } else { -x[0] });
        row % 2
    }));
    for (kind, figures) in every(&comparison) {
        let expected = if kind.is_curved() { 0.85..1.01 } else { 0.3..0.7 };
        assert!(expected.contains(&figures.balanced_accuracy), "{kind:?} {}", figures.balanced_accuracy);
    }
    assert!(matches!(verdict(&comparison), (BiggerModel::Likely, Some(winner)) if winner.is_curved()));
    assert_eq!(figures(&comparison, ProbeKind::QuadraticTerms).detail, "strongest term: x0 × x2");
}

#[test]
fn plain_gaussians_need_no_more_than_fisher_whose_figures_are_the_headline() {
    let sample = gaussians(1000, 3, 2, 2.5);
    let comparison = run(&sample);
    assert_eq!(verdict(&comparison), (BiggerModel::Unlikely, None));
    assert!(every(&comparison).all(|(_, figures)| figures.gain > -0.04 && figures.beats_chance));
    assert_eq!(figures(&comparison, ProbeKind::SingleColumn).detail, "x0");
    assert!(!comparison.learning_curve.as_ref().unwrap().more_rows_help);

    let headline = fisher::NestedFits::of(&sample.matrix(), &settings(), &Task::default())
        .and_then(|fits| fisher::NestedScores::of(&sample.matrix(), &fits, &Task::default()))
        .unwrap()
        .held_out
        .unwrap();
    let fisher = figures(&comparison, ProbeKind::Fisher);
    assert_eq!((fisher.auc, fisher.balanced_accuracy), (headline.auc, headline.balanced_accuracy));
}

#[test]
fn the_single_column_is_the_rule_that_findings_use_and_it_sees_a_band() {
    let sample = table(300, 3, |_, x| usize::from(x[1].abs() < 0.6));
    let rule = column_rule(&sample, &features(&sample, FeatureKind::Continuous), 1).balanced_accuracy();
    let comparison = run(&sample);
    let probe = figures(&comparison, ProbeKind::SingleColumn);
    assert!(rule > 0.98 && (probe.balanced_accuracy, &*probe.detail) == (rule, "x1"), "{rule} {probe:?}");
}

#[test]
fn screening_a_wide_table_of_noise_finds_nothing() {
    let comparison = run(&gaussians(60, 300, 2, 0.0));
    assert!(every(&comparison).all(|(_, figures)| !figures.beats_chance));
    assert_ne!(verdict(&comparison).0, BiggerModel::Likely);
    assert!(figures(&comparison, ProbeKind::Qda).detail.ends_with("on the 100 strongest of 300 features"));
}

#[test]
fn a_long_tail_is_mended_by_ranks() {
    let comparison = run(&table(128, 3, |_, x| {
        let class = usize::from(x.iter().sum::<f64>() > 0.0);
        x.iter_mut().for_each(|value| *value = (4.0 * *value).exp());
        class
    }));
    assert_eq!(verdict(&comparison), (BiggerModel::Likely, Some(ProbeKind::RankFisher)));
}

#[test]
fn pairs_win_where_one_class_spoils_the_shared_covariance() {
    let comparison = run(&table(126, 2, |row, x| {
        let class = row % 3;
        let [a, b] = [x[0], x[1]];
        x.copy_from_slice(&if class == 2 {
            [40.0 * a, 20.0 + b]
        } else {
            [a + 3.0 * b + 5.0 * class as f64, b]
        });
        class
    }));
    assert!(figures(&comparison, ProbeKind::OneAgainstOne).gain > 0.1);
}

#[test]
fn a_flat_class_and_perfect_separation_stop_no_probe() {
    let sample = table(60, 4, |row, x| {
        x[row % 3] += 30.0;
        x[3] *= f64::from(row % 3 == 0);
        row % 3
    });
    for (kind, figures) in every(&run_with(&sample, &FitSettings::among(vec![0.0]))) {
        assert!(kind == ProbeKind::SingleColumn || figures.balanced_accuracy > 0.9, "{kind:?} {figures:?}");
    }
}

#[test]
fn no_held_out_label_changes_a_prediction() {
    for classes in [2, 3] {
        let mut sample = gaussians(60, 4, classes, 1.0);
        let predictions = |sample: &Sample| -> Vec<Vec<Class>> {
            let (features, task, settings) =
                (features(sample, FeatureKind::Continuous), Task::default(), settings());
            let data = ProbeData::of(sample, &features, &settings, 0, &task).unwrap();
            let first_fold = |held: held_out::HeldOutScores| {
                sample.assignment.used().filter(|row| row.2 == 0).map(|row| held.predicted[row.0]).collect()
            };
            let ladder = ladder::probes_for(sample, &settings);
            ladder.iter().map(|probe| first_fold((probe.held_out)(&data).unwrap())).collect()
        };
        let before = predictions(&sample);
        let Assignment { class, fold, .. } = sample.assignment.clone();
        let moved =
            class.iter().zip(&fold).map(|(class, &fold)| (class + Class::from(fold == 0)) % classes as Class);
        sample.assignment = Assignment::new(moved.collect(), fold, classes, FOLDS);
        assert_eq!(predictions(&sample), before);
    }
}

#[test]
fn time_order_a_test_set_and_two_folds_cope_with_a_class_that_training_lacks() {
    let plans = [
        FoldPlan { forward_only: true, ..FOLDS },
        FoldPlan { folds: 1, test_set: true, ..FOLDS },
        FoldPlan { folds: 2, ..FOLDS },
    ];
    for plan in plans {
        let (mut sample, last) = (gaussians(100, 3, 4, 8.0), plan.folds + usize::from(plan.test_set) - 1);
        replan(&mut sample, plan, |_, class, fold| if class == 0 { last } else { fold % (last + 1) });
        for (kind, figures) in every(&run(&sample)).filter(|probe| probe.0 != ProbeKind::SingleColumn) {
            assert!((0.55..=0.75).contains(&figures.balanced_accuracy), "{plan:?} {kind:?} {figures:?}");
        }
    }
}

#[test]
fn unregularised_qda_is_the_textbooks() {
    // N(0, 1) against N(0, 4²) cross at |x| = 1.72, so only the test rows at 1.8 and −1.6 are missed.
    let training = [-1.0, -4.0, 0.0, 0.0, 1.0, 4.0];
    let values = [&training[..], &[1.6, 1.8, 1.8, -1.6]].concat();
    let mut sample = table(10, 1, |row, x| {
        x[0] = values[row];
        row % 2
    });
    replan(&mut sample, FoldPlan { folds: 1, test_set: true, ..FOLDS }, |row, _, _| usize::from(row >= 6));
    let comparison = run_with(&sample, &FitSettings::among(vec![0.0]));
    assert!(figures(&comparison, ProbeKind::Qda).detail.ends_with("1 of 6 training and 2 of 4 test rows"));
}

#[test]
fn a_rare_class_is_judged_by_precision_at_the_whole_datas_shares() {
    let mut sample = table(128, 2, |row, x| {
        let class = usize::from(row % 4 == 0);
        x.iter_mut().filter(|_| class == 1).for_each(|value| *value = 0.8 + 0.15 * *value);
        class
    });
    let as_sampled = run(&sample);
    sample.class_weights[0] = 10.0;
    let comparison = run(&sample);
    let [even, rare] = [&as_sampled, &comparison].map(|comparison| figures(comparison, ProbeKind::Qda));
    assert!(even.precision_gain.is_none() && rare.average_precision < even.average_precision);
    assert!(rare.precision_gain.is_some_and(|gain| gain.size > 0.3 && gain.size > 2.0 * gain.error));
}

#[test]
fn more_rows_help_a_faint_signal_in_many_columns() {
    let sample = table(200, 80, |row, x| {
        x.iter_mut().for_each(|value| *value += 0.22 * (row % 2) as f64);
        row % 2
    });
    let curve = run(&sample).learning_curve.unwrap();
    assert_eq!(Vec::from_iter(curve.points.iter().map(|point| point.rows)), [24, 40, 80, 160]);
    assert!(curve.more_rows_help, "{curve:?}");
}

#[test]
fn threads_change_nothing() {
    let sample = gaussians(60, 3, 3, 1.0);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| run(&sample))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn updates_fill_in_one_probe_at_a_time_until_cancelled() {
    let (sample, task, mut finished) = (gaussians(60, 2, 2, 1.0), Task::default(), Vec::new());
    let outcome = run_on(&sample, FeatureKind::Continuous, &settings(), &task, &mut |so_far| {
        finished.push(so_far.probes.iter().filter(|probe| probe.outcome != Outcome::Waiting).count());
        assert_eq!(so_far.forecast, None);
        if finished.len() == 3 {
            task.cancel();
        }
    });
    assert_eq!((outcome, &finished[..3]), (Err(Error::Cancelled), &[1, 2, 3][..]));
}

#[test]
fn a_probe_that_cannot_run_says_why_and_the_others_go_on() {
    let mut sample = table(40, 1, |row, x| {
        x[0] = (row % 2) as f64;
        row % 2
    });
    let comparison =
        run_on(&sample, FeatureKind::Indicator, &settings(), &Task::default(), &mut |_| {}).unwrap();
    let skipped = comparison.probes.iter().filter(|probe| matches!(probe.outcome, Outcome::Skipped(_)));
    assert_eq!(Vec::from_iter(skipped.map(|probe| probe.kind)), [ProbeKind::QuadraticTerms]);

    replan(&mut sample, FoldPlan { folds: 1, ..FOLDS }, |_, _, _| 0);
    let (comparison, reason) = (run(&sample), Outcome::Skipped(SkipReason::TooFewRows));
    assert!(comparison.forecast.is_none() && comparison.probes.iter().all(|probe| probe.outcome == reason));
}

#[test]
fn boosting_finds_rules_among_idle_columns() {
    let sample =
        table(1000, 24, |_, x| if x[20] > 0.5 { 2 } else { usize::from((x[3] > 0.0) != (x[20] > -0.5)) });
    let (accuracy, detail) = alone(&sample, ProbeKind::Trees);
    assert!(detail.contains("boosted") && accuracy > 0.97, "{accuracy} {detail}");
}

#[test]
fn logistic_regression_sees_a_signal_that_is_spread_over_every_feature() {
    let sample = table(300, 700, |row, x| {
        x.iter_mut().for_each(|value| *value += 0.17 * (row % 2) as f64);
        row % 2
    });
    let (accuracy, detail) = alone(&sample, ProbeKind::Logistic);
    assert!(accuracy > 0.93 && !detail.contains("strongest"), "{accuracy} {detail}");
}

#[test]
fn neighbours_find_classes_that_are_made_of_clusters_whatever_each_rows_length() {
    let mut rng = Rng::with_seed(1);
    let centres = Mat::from_fn(40, 60, |_, _| 2.0 * normal_quantile(rng.f64()));
    let sample = table(480, 40, |row, x| {
        let length = 0.2 + rng.f64();
        x.iter_mut()
            .zip(centres.col_as_slice(row % 60))
            .for_each(|(value, centre)| *value = (*value + centre) * length);
        row % 3
    });
    let (accuracy, detail) = alone(&sample, ProbeKind::Neighbours);
    assert!(accuracy > 0.98 && detail.ends_with("by cosine"), "{accuracy} {detail}");
}

#[test]
fn selection_is_tried_only_where_rows_are_few_for_the_features() {
    let is_tried = |rows, features| {
        let ladder = ladder::probes_for(&gaussians(rows, features, 2, 1.0), &settings());
        ladder.iter().any(|rung| rung.kind == ProbeKind::SelectedFisher)
    };
    assert!(is_tried(390, 20) && !is_tried(410, 20) && !is_tried(100, 19));
}

#[test]
fn a_screened_probe_keeps_a_thin_signal_through_fishers_score() {
    let sample = table(520, 130, |row, x| {
        x.iter_mut().for_each(|value| *value += 0.3 * (row % 2) as f64);
        row % 2
    });
    let comparison = run(&sample);
    let qda = figures(&comparison, ProbeKind::Qda);
    assert!(
        qda.detail.ends_with("on Fisher's score and the 99 strongest of 130 features") && qda.gain > -0.05,
        "{}",
        qda.gain
    );
}

#[test]
fn many_folds_are_merged_whole_and_periods_stay_in_order() {
    for forward_only in [false, true] {
        let mut sample = gaussians(120, 2, 2, 1.0);
        replan(&mut sample, FoldPlan { folds: 30, forward_only, test_set: false }, |row, _, _| row / 4);
        let merged = refold::with_few_folds(sample, &Task::default()).unwrap().assignment;
        assert_eq!(merged.counts, vec![vec![6, 6]; refold::MOST_FOLDS]);
        assert!(
            merged.fold.chunks(4).all(|fold| fold == [fold[0]; 4]) && merged.fold.is_sorted() == forward_only
        );
    }
}

#[test]
fn a_steady_trend_gets_one_cut_and_the_auc_of_its_column() {
    let sample = gaussians(120, 8, 2, 1.5);
    let column = sample.x.col_as_slice(0);
    let own = crate::metrics::Ranking::of_rows(column.iter().enumerate().map(|(row, &x)| (x, row % 2 == 1)));
    let comparison = run(&sample);
    let probe = figures(&comparison, ProbeKind::SingleColumn);
    assert!(probe.detail == "x0" && (probe.auc - own.auc().unwrap()).abs() < 0.02, "{probe:?}");

    let split = sample.assignment.outer()[0];
    let parts = column_parts::ColumnPart::all(&sample, &features(&sample, FeatureKind::Continuous), 0, split);
    let rule = column_rule::ColumnRule::best(&parts, &sample.assignment, split.train);
    assert_eq!(rule.bins.iter().max(), Some(&1));
}

#[test]
fn folds_of_one_class_are_pooled_for_the_auc() {
    let mut sample = gaussians(120, 2, 2, 3.0);
    replan(&mut sample, FoldPlan { folds: 6, ..FOLDS }, |row, _, _| row % 6);
    let comparison = run(&sample);
    assert!(every(&comparison).all(|(_, figures)| figures.auc > 0.85), "{comparison:?}");
    assert_eq!(verdict(&comparison).0, BiggerModel::Unlikely);
}

#[test]
fn a_single_split_takes_over_the_headlines_fit_and_tests_only_its_rows() {
    let (sample, task) = (gaussians(7600, 2, 2, 1.0), Task::default());
    let fits = fisher::NestedFits::of(&sample.matrix(), &settings(), &task).unwrap();
    let scores = fisher::NestedScores::of(&sample.matrix(), &fits, &task).unwrap();
    let headline = ScoredFits { assignment: &sample.assignment, fits: &fits, scores: &scores };
    let split = refold::single_split(&sample.assignment, 1000).unwrap();
    let held_out =
        Baseline::of(&refold::with_single_split(sample.clone(), split), headline, &task).unwrap().held_out;

    let tested = Vec::from_iter(held_out::held_out_rows(&sample.assignment, &held_out.predicted));
    assert_eq!(tested.len(), 1520);
    assert!(tested.iter().all(|&(row, _)| sample.assignment.fold[row] == 4));
    assert!(tested.iter().all(|&(row, _)| held_out.scores[row] == scores.by_row[row]));
    let ranking =
        crate::metrics::Ranking::of_rows(tested.iter().map(|&(row, class)| (scores.by_row[row], class == 1)));
    assert!((held_out.auc - ranking.auc().unwrap()).abs() < 1e-6);
}

#[test]
fn probes_that_exceed_the_memory_budget_are_refused_before_they_take_a_sample() {
    let (sample, task) = (gaussians(60, 2, 2, 1.0), Task::default());
    let fits = fisher::NestedFits::of(&sample.matrix(), &settings(), &task).unwrap();
    let scores = fisher::NestedScores::of(&sample.matrix(), &fits, &task).unwrap();
    let broad = discriminant::ComputedRows {
        assignment: &sample.assignment,
        features: 100_000,
        versions: &sample.versions,
        column: |_| |_| -> f64 { panic!("a row was read") },
    };
    let headline = ScoredFits { assignment: &sample.assignment, fits: &fits, scores: &scores };
    let contest =
        Contest { table: &broad, features: &Features::default(), headline, seed: 0, budget: budget(100) };
    let outcome = compare(contest, |sample| Ok(Some(sample)), &task, &mut |_| {});
    assert!(matches!(outcome, Err(Error::Memory(_))), "{outcome:?}");
}

#[test]
fn pairs_are_not_tried_on_too_few_features_to_tell_many_classes_apart() {
    let sample = gaussians(200, 40, 40, 1.0);
    let (features, task, settings) =
        (features(&sample, FeatureKind::Continuous), Task::default(), settings());
    let rung =
        ladder::probes_for(&sample, &settings).into_iter().find(|rung| rung.kind == ProbeKind::OneAgainstOne);
    let outcome = (rung.unwrap().held_out)(&ProbeData::of(&sample, &features, &settings, 0, &task).unwrap());
    assert!(matches!(outcome, Err(ProbeError::Skip(SkipReason::TooManyClasses))));
}

#[test]
fn a_strong_number_is_not_crowded_out_by_weaker_flags() {
    let sample = table(200, 11, |row, x| {
        let class = (row % 2) as f64;
        x[0] += 2.0 * class;
        x[1..].iter_mut().for_each(|value| *value = f64::from(*value + 1.3 * class > 0.65));
        row % 2
    });
    assert_eq!(alone(&sample, ProbeKind::SingleColumn).1, "x0");
}
