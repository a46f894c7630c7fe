//! The options that make a [`Spec`]. The doc comments here are the help.

use std::path::PathBuf;

use clap::Args;

use super::values;
use crate::spec::{
    Condition, Folding, MAX_FOLDS, Metric, Priors, Select, Spec, TestSet, ThresholdRule, Treatment,
};
use crate::table::{NaRule, ReadOptions, Separator};

#[derive(Debug, Args)]
pub struct Options {
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    fit: Fitting,
    #[command(flatten)]
    validation: Validation,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Columns")]
struct Columns {
    /// The column that holds the classes, or a condition such as 'quality>=7' [default: guessed]
    #[arg(short, long, value_name = "COLUMN")]
    label: Option<String>,
    /// Use only these columns: names or globs, joined by commas or given one by one
    #[arg(short, long, value_name = "COLUMNS")]
    features: Vec<String>,
    /// Leave these columns out
    #[arg(short = 'x', long, value_name = "COLUMNS")]
    exclude: Vec<String>,
    /// Treat these coded numbers as levels
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Take the log of these columns; safe for zeros and negatives
    #[arg(long, value_name = "COLUMNS")]
    log: Vec<String>,
    /// Replace these columns by their ranks
    #[arg(long, value_name = "COLUMNS")]
    rank: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Rows")]
struct Rows {
    /// Keep only these classes
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Vec<String>,
    /// The positive class; among several, it stands against the rest [default: the last]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Keep only the rows that meet a comparison such as 'age>=18'; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<Condition>,
    /// Leave out these data rows, counted from 1 and joined by commas
    #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = values::at_least(1))]
    set_aside: Vec<usize>,
    /// Split the held-out figures by this column's levels or quantiles
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Fit and decision")]
struct Fitting {
    /// The ridge added to the covariance of z-scores, or a list to choose among [default: 0, then 1e-6 to 1e3]
    #[arg(long, value_name = "VALUES", value_delimiter = ',')]
    #[arg(allow_negative_numbers = true, value_parser = values::ridge)]
    lambda: Vec<f64>,
    /// Fit on the first N principal components
    #[arg(long, value_name = "N", value_parser = values::at_least(1), conflicts_with = "select")]
    pca: Option<usize>,
    /// Class priors: equal or data [default: equal]
    #[arg(long)]
    priors: Option<Priors>,
    /// Choose N columns by forward selection, redone inside each fold; auto stops by itself
    #[arg(long, value_name = "N|auto")]
    select: Option<Select>,
    /// Where to cut the score: search, midpoint, bayes or a number [default: search]
    #[arg(long, value_name = "RULE", allow_hyphen_values = true)]
    threshold: Option<ThresholdRule>,
    /// What the search makes best: balanced, accuracy, youden, f1, mcc, recall:R or cost:FN:FP [default: balanced]
    #[arg(long)]
    metric: Option<Metric>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Validation")]
struct Validation {
    /// The number of folds [default: 5, or the rarest class's rows]
    #[arg(long, value_name = "K", value_parser = values::between(2, MAX_FOLDS), conflicts_with = "fold_column")]
    folds: Option<usize>,
    /// The seed of the folds and samples [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Make each value of this column a fold
    #[arg(long, value_name = "COLUMN", group = "folding")]
    fold_column: Option<String>,
    /// Keep rows that share this column's value in one fold
    #[arg(long, value_name = "COLUMN", group = "folding")]
    group: Option<String>,
    /// Train on the past only, in the order of this column
    #[arg(long, value_name = "COLUMN", group = "folding")]
    time: Option<String>,
    /// Measure the held-out figures on this table
    #[arg(long, value_name = "FILE", conflicts_with = "test_where")]
    test: Option<PathBuf>,
    /// Measure the held-out figures on the rows that meet this comparison
    #[arg(long, value_name = "CONDITION")]
    test_where: Option<Condition>,
    /// Shuffle the labels N times for a p-value
    #[arg(long, value_name = "N", value_parser = values::between(0, 100_000))]
    permutations: Option<usize>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading (each overrides a guess)")]
pub struct Reading {
    /// One character, or comma, semicolon, tab, pipe, or blanks for aligned columns
    #[arg(long)]
    separator: Option<Separator>,
    /// The first row holds the column names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data; columns are named c1, c2 and so on
    #[arg(long)]
    no_header: bool,
    /// Skip this many lines above the table
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// Read 1,5 as one and a half
    #[arg(long, conflicts_with = "decimal_point")]
    decimal_comma: bool,
    /// Read 1,500 as fifteen hundred
    #[arg(long)]
    decimal_point: bool,
    /// The text encoding, such as utf-8, windows-1252 or gbk
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Read this value as a gap, in one column or in all; may be repeated
    #[arg(long, value_name = "[COLUMN=]VALUE", allow_hyphen_values = true, value_parser = values::na_rule)]
    na: Vec<NaRule>,
}

impl Options {
    /// Changes only what the command line names, so that the rest of a saved workspace stands.
    pub fn apply(&self, spec: &mut Spec) {
        self.columns.apply(spec);
        self.rows.apply(spec);
        self.fit.apply(spec);
        self.validation.apply(spec);
        self.reading.apply(&mut spec.reading);
    }
}

impl Columns {
    fn apply(&self, spec: &mut Spec) {
        if let Some(label) = self.label.as_ref().filter(|&label| spec.label.as_ref() != Some(label)) {
            spec.set_label(label.clone());
        }
        if !self.features.is_empty() {
            spec.features.clone_from(&self.features);
            spec.exclude.clear();
        }
        replace_list(&mut spec.exclude, &self.exclude);
        // A saved treatment gives way to a new one; two new ones for one column are left for the engine to refuse.
        for name in self.categorical.iter().chain(&self.log).chain(&self.rank) {
            spec.treat(name, Treatment::Plain);
        }
        replace_list(&mut spec.categorical, &self.categorical);
        replace_list(&mut spec.log, &self.log);
        replace_list(&mut spec.rank, &self.rank);
    }
}

impl Rows {
    fn apply(&self, spec: &mut Spec) {
        if !self.classes.is_empty() || self.positive.is_some() {
            spec.set_classes(self.classes.clone(), self.positive.clone());
        }
        replace_list(&mut spec.filters, &self.filters);
        replace_list(&mut spec.set_aside, &self.set_aside.iter().map(|row| row - 1).collect::<Vec<_>>());
        replace(&mut spec.by, self.by.clone());
    }
}

impl Fitting {
    fn apply(&self, spec: &mut Spec) {
        replace_list(&mut spec.lambda, &self.lambda);
        if self.pca.is_some() || self.select.is_some() {
            (spec.pca, spec.select) = (self.pca, self.select);
        }
        spec.priors = self.priors.unwrap_or(spec.priors);
        spec.threshold = self.threshold.unwrap_or(spec.threshold);
        spec.metric = self.metric.unwrap_or(spec.metric);
    }
}

impl Validation {
    fn apply(&self, spec: &mut Spec) {
        replace(&mut spec.folds, self.folds);
        spec.seed = self.seed.unwrap_or(spec.seed);
        let foldings = [
            self.fold_column.clone().map(Folding::Column),
            self.group.clone().map(Folding::Group),
            self.time.clone().map(Folding::Time),
        ];
        if let Some(folding) = foldings.into_iter().flatten().next() {
            spec.folding = folding;
        }
        replace(&mut spec.test, self.test.clone().map(TestSet::File));
        replace(&mut spec.test, self.test_where.clone().map(TestSet::Where));
        spec.permutations = self.permutations.unwrap_or(spec.permutations);
    }
}

impl Reading {
    pub fn apply(&self, reading: &mut ReadOptions) {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        replace(&mut reading.separator, self.separator);
        replace(&mut reading.header, either(self.header, self.no_header));
        replace(&mut reading.skip_rows, self.skip_rows);
        replace(&mut reading.decimal_comma, either(self.decimal_comma, self.decimal_point));
        replace(&mut reading.encoding, self.encoding.clone());
        replace(&mut reading.sheet, self.sheet.clone());
        replace_list(&mut reading.na, &self.na);
    }
}

fn replace<T>(choice: &mut Option<T>, given: Option<T>) {
    if given.is_some() {
        *choice = given;
    }
}

fn replace_list<T: Clone>(choice: &mut Vec<T>, given: &[T]) {
    if !given.is_empty() {
        *choice = given.to_vec();
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::super::arguments::{Arguments, Command};
    use super::*;
    use crate::report::command_line;
    use crate::table::Source;

    fn applied(command: &str, mut spec: Spec) -> Spec {
        let arguments = Arguments::try_parse_from(shlex::split(command).unwrap()).unwrap();
        let Some(Command::Report(report)) = arguments.command else { panic!("not a report: {command}") };
        report.batch.options.apply(&mut spec);
        spec
    }

    /// No `..Default::default()`, so that a new choice cannot be forgotten here.
    fn every_choice() -> Spec {
        Spec {
            label: Some("quality>=7".into()),
            features: vec!["a, b".into(), "x*".into()],
            exclude: vec!["-it's $(odd)".into()],
            categorical: vec!["code".into()],
            log: vec!["TSH".into()],
            rank: vec!["宽".into()],
            classes: vec!["-1,1".into()],
            positive: Some("-1".into()),
            filters: vec!["age>=18".parse().unwrap(), "site!=B".parse().unwrap()],
            set_aside: vec![0, 41],
            by: Some("site".into()),
            lambda: vec![0.0, 10f64.powf(-2.5)],
            pca: None,
            priors: Priors::Data,
            select: Some(Select::Auto),
            threshold: ThresholdRule::Fixed(-0.25),
            metric: Metric::Recall(0.9),
            folds: Some(3),
            seed: 7,
            folding: Folding::Group("patient".into()),
            test: Some(TestSet::File("next year.csv".into())),
            permutations: 99,
            reading: ReadOptions {
                separator: Some(Separator::Char('\t')),
                header: Some(false),
                skip_rows: Some(2),
                decimal_comma: Some(false),
                encoding: Some("gbk".into()),
                sheet: Some("Q 1".into()),
                na: vec![
                    NaRule { column: None, value: "-9".into() },
                    NaRule { column: Some("a=b".into()), value: "0".into() },
                ],
            },
        }
    }

    #[test]
    fn a_printed_command_gives_the_same_spec() {
        let other = Spec {
            pca: Some(2),
            folding: Folding::Time("day".into()),
            test: Some(TestSet::Where("year>2004".parse().unwrap())),
            ..Spec::default()
        };
        for spec in [every_choice(), other, Spec::default()] {
            assert_eq!(
                applied(&command_line(&[Source::Path("-t.csv".into())], &spec), Spec::default()),
                spec
            );
        }
    }

    #[test]
    fn only_the_options_given_change_a_saved_spec() {
        let saved = every_choice();
        assert_eq!(applied("sepscope report t.csv -l 'quality>=7'", saved.clone()), saved);
        let expected =
            Spec { pca: Some(3), select: None, log: vec![], rank: vec!["TSH".into()], ..saved.clone() };
        assert_eq!(applied("sepscope report t.csv --pca 3 --rank TSH", saved.clone()), expected);
        assert_eq!(applied("sepscope report t.csv -l colour", saved).positive, None);
    }
}
