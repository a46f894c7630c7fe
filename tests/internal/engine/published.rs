//! Figures that others have published for the iris data.

use crate::diagnosis::Diagnosis;
use crate::spec::{Select, Spec};
use crate::table::Source;

use super::made_up::{assert_close, diagnose, names};

fn iris(spec: Spec) -> Diagnosis {
    let source = Source::Path(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data/iris.csv").into());
    diagnose(source, &Spec { lambda: vec![0.0], ..spec }).expect("a diagnosis")
}

/// Fisher (1936), "The use of multiple measurements in taxonomic problems".
#[test]
fn fishers_own_weights() {
    let fit = iris(Spec { classes: names(&["setosa,versicolor"]), ..Spec::default() }).fit;
    let ratios: Vec<f64> =
        fit.raw_directions[0].iter().map(|weight| weight / fit.raw_directions[0][0]).collect();
    assert_close(&ratios, &[1.0, 5.9037, -7.1299, -10.1036], 3e-4);
}

#[test]
fn the_textbook_eigenvalues_and_errors() {
    let diagnosis = iris(Spec::default());
    assert_eq!((&*diagnosis.data.label, diagnosis.data.label_guessed), ("species", true));
    assert_close(&diagnosis.fit.eigenvalues, &[32.191_929_2, 0.285_391_04], 1e-6);
    assert_close(&[diagnosis.fit.wilks_lambda], &[0.023_438_63], 1e-8);
    assert_eq!(diagnosis.fit.training_confusion.0, [[50, 0, 0], [0, 48, 2], [0, 1, 49]]);
}

#[test]
fn the_textbook_principal_components() {
    let view = iris(Spec::default()).classes.unwrap();
    assert_eq!(view.components.axes, ["component 1 (73%)", "component 2 (23%)"]);
}

#[test]
fn the_textbook_stepwise_selection() {
    let diagnosis = iris(Spec { select: Some(Select::Count(2)), ..Spec::default() });
    assert_eq!(diagnosis.data.features, ["sepal_width", "petal_length"]);
    let steps: Vec<f64> = diagnosis.selection.unwrap().order.iter().map(|step| step.wilks_lambda).collect();
    assert_close(&steps, &[0.058_628, 0.036_884, 0.024_976, 0.023_439], 1e-6);
}
