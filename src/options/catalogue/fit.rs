//! How the discriminant is fitted, and how its score becomes a decision.

use crate::options::declaration::{Declaration, Takes};
use crate::options::given::{Given, Parsed};
use crate::setting::Setting;

/// Variances of z-scores are near 1, so a larger ridge only scales the weights towards underflow.
const LARGEST_LAMBDA: f64 = 1e9;

fn lambda(text: &str) -> Parsed<f64> {
    match text.parse::<f64>() {
        // The absolute value turns -0 into 0.
        Ok(lambda) if (0.0..=LARGEST_LAMBDA).contains(&lambda) => Ok(lambda.abs()),
        _ => Err(format!("expected a number from 0 to {LARGEST_LAMBDA:e}, such as 0.01 or 1e-3")),
    }
}

pub const OPTIONS: &[Declaration] = &[
    Declaration {
        setting: Setting::Lambda,
        name: "lambda",
        takes: Takes::Several("VALUES"),
        dashed: true,
        title: "λ",
        help: "The ridge added to the covariance of z-scores, or a list to choose among",
        default: "the best of 0 and 1e-6 to 1e3",
        get: |spec| Given::joined(&spec.lambda),
        set: |spec, given| given.split(lambda).map(|values| spec.lambda = values),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Pca,
        name: "pca",
        takes: Takes::One("N"),
        title: "PCA components",
        help: "Fit on this many principal components",
        excludes: &[Setting::Select],
        get: |spec| Given::each(spec.pca),
        set: |spec, given| given.whole(1..=usize::MAX).map(|components| spec.pca = components),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Priors,
        name: "priors",
        takes: Takes::One("PRIORS"),
        title: "priors",
        help: "How likely each class is taken to be: equal or data",
        default: "equal",
        choices: &[("equal", "every class counts the same"), ("data", "as often as in the table")],
        get: |spec| Given::unless_default(spec.priors),
        set: |spec, given| given.or_default().map(|priors| spec.priors = priors),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Select,
        name: "select",
        takes: Takes::One("N|auto"),
        title: "select columns",
        help: "Keep this many columns by forward selection, or with auto as many strong features as help; redone inside each fold",
        get: |spec| Given::each(spec.select),
        set: |spec, given| given.one().map(|select| spec.select = select),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Threshold,
        name: "threshold",
        takes: Takes::One("RULE"),
        dashed: true,
        title: "threshold",
        help: "Where a score turns positive: search, midpoint, bayes or a number",
        default: "search",
        choices: &[
            ("search", "the best cut for the metric"),
            ("midpoint", "halfway between the class means"),
            ("bayes", "where two Gaussians, each with its own spread, cross"),
            ("…", "a number; the class means lie at -1 and +1"),
        ],
        get: |spec| Given::unless_default(spec.threshold),
        set: |spec, given| given.or_default().map(|rule| spec.threshold = rule),
        ..Declaration::PLAIN
    },
    Declaration {
        setting: Setting::Metric,
        name: "metric",
        takes: Takes::One("METRIC"),
        title: "metric",
        help: "What the threshold is chosen for: balanced, accuracy, youden, f1, mcc, recall:R or cost:FN:FP",
        default: "balanced",
        choices: &[
            ("balanced", "the mean recall of the classes"),
            ("accuracy", "the share of rows right; flatters a common class"),
            ("youden", "recall less the false alarm rate"),
            ("f1", "precision and recall of the positive class"),
            ("mcc", "correlation of truth and prediction"),
            ("recall:…", "the best precision at a recall, as in recall:0.9"),
            ("cost:…", "the cost of a miss and of a false alarm, as in cost:5:1"),
        ],
        get: |spec| Given::unless_default(spec.metric),
        set: |spec, given| given.or_default().map(|metric| spec.metric = metric),
        ..Declaration::PLAIN
    },
];
