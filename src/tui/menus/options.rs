//! The options of the fit, the decision and the validation.

use std::str::FromStr;

use super::{Setting, label, or_else, reading, typed_path, whole_number};
use crate::chart::{Look, ThemeName};
use crate::spec::{Folding, MAX_FOLDS, Spec, TestSet};
use crate::tui::app::App;
use crate::tui::dialog::Menu;
use crate::tui::draw::words;
use crate::tui::screens::rows;

fn parsed<T: FromStr<Err = String>>(text: &str) -> Result<Option<T>, String> {
    (!text.is_empty()).then(|| text.parse()).transpose()
}

fn joined(values: &[impl ToString], joint: &str) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(joint)
}

const WHERE: Setting = Setting {
    name: "rows where",
    about: "A comparison such as age>=18 or site!=B; join several with &&.",
    blank: "all rows",
    get: |spec| joined(&spec.filters, " && "),
    set: |spec, text| {
        let conditions = text.split("&&").filter_map(|part| parsed(part.trim()).transpose());
        conditions.collect::<Result<_, _>>().map(|all| spec.filters = all)
    },
};

const METRIC: Setting = Setting {
    name: "metric",
    about: "What the threshold search makes as good as it can.",
    blank: "balanced",
    get: |spec| spec.metric.to_string(),
    set: |spec, text| {
        (spec.metric, spec.threshold) = (parsed(text)?.unwrap_or_default(), Default::default());
        Ok(())
    },
};

const THRESHOLD: Setting = Setting {
    name: "threshold",
    about: "Where a score turns positive. The class means lie at -1 and +1.",
    blank: "search",
    get: |spec| spec.threshold.to_string(),
    set: |spec, text| parsed(text).map(|rule| spec.threshold = rule.unwrap_or_default()),
};

const PRIORS: Setting = Setting {
    name: "priors",
    about: "How likely each class is taken to be.",
    blank: "equal",
    get: |spec| spec.priors.to_string(),
    set: |spec, text| parsed(text).map(|priors| spec.priors = priors.unwrap_or_default()),
};

const FIT: [Setting; 3] = [
    Setting {
        name: "λ",
        about: "The ridge added to the covariance: a value, or a list to choose from.",
        blank: "the best of the grid",
        get: |spec| joined(&spec.lambda, ","),
        set: |spec, text| {
            let ridge = |word: &str| word.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
            let values = text.split([',', ' ']).filter(|word| !word.is_empty()).map(ridge);
            spec.lambda =
                values.collect::<Option<_>>().ok_or("expected numbers from 0, such as 0.01 or 1e-3")?;
            Ok(())
        },
    },
    Setting {
        name: "PCA components",
        about: "Fit on this many principal components.",
        blank: "no PCA",
        get: |spec| or_else(spec.pca, ""),
        set: |spec, text| {
            spec.pca = whole_number(text, 1, usize::MAX)?;
            spec.select.take_if(|_| spec.pca.is_some());
            Ok(())
        },
    },
    Setting {
        name: "select columns",
        about: "Choose this many columns inside each fold, or auto.",
        blank: "no selection",
        get: |spec| or_else(spec.select, ""),
        set: |spec, text| {
            spec.select = parsed(text)?;
            spec.pca.take_if(|_| spec.select.is_some());
            Ok(())
        },
    },
];

const VALIDATION: [Setting; 5] = [
    Setting {
        name: "test rows where",
        about: "Measure on the rows that meet a comparison, such as year>=2024, and train on the others.",
        blank: "none",
        get: |spec| {
            if let Some(TestSet::Where(condition)) = &spec.test {
                condition.to_string()
            } else {
                String::new()
            }
        },
        set: |spec, text| parsed(text).map(|condition| spec.test = condition.map(TestSet::Where)),
    },
    Setting {
        name: "test file",
        about: "Measure on another file with the same columns.",
        blank: "none",
        get: |spec| {
            if let Some(TestSet::File(path)) = &spec.test {
                path.display().to_string()
            } else {
                String::new()
            }
        },
        set: |spec, text| {
            let path = (!text.is_empty()).then(|| typed_path(text));
            if path.as_ref().is_some_and(|path| !path.exists()) {
                return Err("there is no such file".into());
            }
            spec.test = path.map(TestSet::File);
            Ok(())
        },
    },
    Setting {
        name: "folds",
        about: "How many parts the rows are dealt into.",
        blank: "5 at most",
        get: |spec| or_else(spec.folds, ""),
        set: |spec, text| whole_number(text, 2, MAX_FOLDS).map(|folds| spec.folds = folds),
    },
    Setting {
        name: "seed",
        about: "Another seed deals the folds afresh, which shows how much is luck.",
        blank: "0",
        get: |spec| spec.seed.to_string(),
        set: |spec, text| whole_number(text, 0, usize::MAX).map(|seed| spec.seed = seed.unwrap_or(0) as u64),
    },
    Setting {
        name: "p-value shuffles",
        about: "Shuffle the labels this many times, 999 say, for a permutation p-value on the Overview.",
        blank: "none",
        get: |spec| or_else(Some(spec.permutations).filter(|&shuffles| shuffles > 0), ""),
        set: |spec, text| {
            whole_number(text, 0, 100_000).map(|shuffles| spec.permutations = shuffles.unwrap_or(0))
        },
    },
];

type Deal = fn(String) -> Folding;

const FOLDINGS: [(&str, &str, Deal); 3] = [
    ("group by", "Rows that share a value, such as a patient's, stay in one fold.", Folding::Group),
    ("time order", "Each row is scored by a fit on earlier rows only.", Folding::Time),
    ("fold column", "Each value of the column is a fold.", Folding::Column),
];

pub fn menu(app: &mut App) {
    let spec = &app.bench.spec;
    let mut menu = Menu::new("Options", "");
    menu.add("label", or_else(spec.label.as_ref(), "none"), label::chooser);
    let classes = app.diagnosis().map(|diagnosis| words::classes(&diagnosis.data));
    menu.add("classes", or_else(classes, ""), label::classes);
    WHERE.list(&mut menu, spec);
    for (name, about, deal) in FOLDINGS {
        let now =
            spec.folding.column().filter(|&column| deal(column.into()) == spec.folding).map(String::from);
        menu.add(name, or_else(now.as_ref(), "none"), move |app| {
            pick_column(app, name, about, now.as_deref(), move |app, column| {
                let what = format!("{name} = {}", column.unwrap_or("none"));
                let folding = column.map_or(Folding::Stratified, |column| deal(column.into()));
                app.change(what, |spec| spec.folding = folding);
            });
        });
    }
    VALIDATION.iter().for_each(|setting| setting.list(&mut menu, spec));
    menu.add(METRIC.name, spec.metric, metric);
    menu.add(THRESHOLD.name, spec.threshold, threshold);
    menu.add(PRIORS.name, spec.priors, |app| {
        PRIORS.offer(app, [("equal", "every class counts the same"), ("data", "as often as in the table")]);
    });
    FIT.iter().for_each(|setting| setting.list(&mut menu, spec));
    menu.add("segments by", or_else(spec.by.as_ref(), "none"), segments);
    menu.add("reading", "separator, header, encoding, sheet, gaps", reading::menu);
    if app.launch.color {
        menu.add("theme", "for a dark or a light background", theme);
    }
    menu.add("start afresh", "forget every choice for this table", |app| {
        let fresh = app.fresh_spec();
        app.change("start afresh", |spec: &mut Spec| *spec = fresh);
    });
    menu.show(app);
}

pub fn rows(app: &mut App) {
    WHERE.edit(app);
}

pub fn metric(app: &mut App) {
    let values = [
        ("balanced", "the mean recall of the classes"),
        ("accuracy", "the share of rows right; flatters a common class"),
        ("youden", "recall less the false alarm rate"),
        ("f1", "precision and recall of the positive class"),
        ("mcc", "correlation of truth and prediction"),
        ("recall:…", "the best precision at a recall, as in recall:0.9"),
        ("cost:…", "the cost of a miss and of a false alarm, as in cost:5:1"),
    ];
    METRIC.offer(app, values);
}

fn threshold(app: &mut App) {
    let values = [
        ("search", "the best cut for the metric"),
        ("midpoint", "halfway between the class means"),
        ("bayes", "where two Gaussians, each with its own spread, cross"),
        ("…", "a number"),
    ];
    THRESHOLD.offer(app, values);
}

pub fn segments(app: &mut App) {
    let (about, now) = ("Splits the held-out scores by level or quantile.", app.bench.spec.by.clone());
    pick_column(app, "segments by", about, now.as_deref(), |app, column| {
        let what = format!("segments by {}", column.unwrap_or("none"));
        app.change(what, |spec| spec.by = column.map(String::from));
        rows::show_segments(app);
    });
}

fn theme(app: &mut App) {
    let mut menu = Menu::new("theme", "For this run. To keep it, set theme in the config.");
    for name in [ThemeName::Dark, ThemeName::Light, ThemeName::Mono] {
        menu.add(name, "", move |app| app.look = Look::new(app.look.ascii, name));
    }
    menu.show(app);
}

fn pick_column(
    app: &mut App,
    title: &str,
    about: &str,
    now: Option<&str>,
    then: impl Fn(&mut App, Option<&str>) + Copy + Send + 'static,
) {
    let Some(table) = app.table().cloned() else { return };
    let mut menu = Menu::new(title, about);
    menu.add("none", "", move |app| then(app, None));
    let (label, now) = (app.bench.spec.label.clone(), now.map(String::from));
    app.menu_later(title, move || {
        for column in table.columns.iter().filter(|column| Some(&column.name) != label.as_ref()) {
            let name = column.name.clone();
            menu.add(&column.name, words::profile(column), move |app| then(app, Some(&name)));
            menu.prefer_last_if(Some(&column.name) == now.as_ref());
        }
        Ok(menu)
    });
}
