//! The declared options, as clap's arguments.

use std::ffi::OsString;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::options::{Declaration, Given, Overrides, Section, Takes};
use crate::spec::Spec;

/// The options given to a command that takes every section, or else the reading section alone.
pub struct SpecArgs<const EVERY_SECTION: bool>(pub Overrides);

impl<const EVERY_SECTION: bool> SpecArgs<EVERY_SECTION> {
    const SECTIONS: &[Section] = if EVERY_SECTION { &Section::ALL } else { &[Section::Reading] };
}

fn argument(option: &'static Declaration) -> Arg {
    let help = match option.default {
        "" => option.help.into(),
        default => format!("{} [default: {default}]", option.help),
    };
    let rivals = option.rivals().map(|rival| rival.name);
    let argument =
        Arg::new(option.name).long(option.name).short(option.short).help(help).conflicts_with_all(rivals);
    let (placeholder, action) = match option.takes {
        Takes::Nothing => return argument.action(ArgAction::SetTrue),
        Takes::One(placeholder) => (placeholder, ArgAction::Set),
        Takes::Several(placeholder) => (placeholder, ArgAction::Append),
        Takes::Column => ("COLUMN", ArgAction::Set),
        Takes::File => ("FILE", ArgAction::Set),
    };
    let check =
        |value: OsString| (option.set)(&mut Spec::default(), &Given(vec![value.clone()])).map(|()| value);
    argument
        .value_name(placeholder)
        .value_hint(if option.takes == Takes::File { ValueHint::AnyPath } else { ValueHint::Other })
        .action(action)
        .allow_hyphen_values(option.dashed)
        .value_parser(OsStringValueParser::new().try_map(check))
}

impl<const EVERY_SECTION: bool> Args for SpecArgs<EVERY_SECTION> {
    fn augment_args(command: Command) -> Command {
        Self::SECTIONS.iter().fold(command, |command, section| {
            command
                .args(section.options().iter().map(|option| argument(option).help_heading(section.heading())))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const EVERY_SECTION: bool> FromArgMatches for SpecArgs<EVERY_SECTION> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut overrides = Overrides::default();
        for option in Self::SECTIONS.iter().flat_map(|section| section.options()) {
            let given = match option.takes {
                Takes::Nothing => Given::switch(matches.get_flag(option.name)),
                _ => Given(matches.get_many(option.name).unwrap_or_default().cloned().collect()),
            };
            if given.is_on() {
                overrides
                    .add(option, given)
                    .map_err(|why| clap::Error::raw(ErrorKind::ValueValidation, why))?;
            }
        }
        Ok(Self(overrides))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::super::arguments::{Arguments, Command};
    use crate::options::command_line;
    use crate::spec::{Folding, Metric, Priors, Select, Spec, TestSet, ThresholdRule};
    use crate::table::{NaRule, ReadOptions, Separator, Source};

    fn applied(command: &str, mut spec: Spec) -> Spec {
        let arguments = Arguments::try_parse_from(shlex::split(command).unwrap()).unwrap();
        let Some(Command::Report(report)) = arguments.command else { panic!("not a report: {command}") };
        report.analysis.options.0.apply(&mut spec);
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
            numeric: vec!["zip".into()],
            words: vec!["tags".into()],
            skip_parts: vec!["at: time:hour".parse().unwrap()],
            derive: vec![r#"late = "paid on" > '2024-01-31'"#.parse().unwrap()],
            distinct: true,
            against: None,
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
                verbatim: Vec::new(),
                na: vec![
                    NaRule { column: None, value: "-9".into() },
                    NaRule { column: Some("a=b".into()), value: "0".into() },
                    NaRule { column: None, value: "a=b".into() },
                    NaRule { column: Some("zinc".into()), value: "<=LOD".into() },
                ],
                ..ReadOptions::default()
            },
        }
    }

    #[test]
    fn a_printed_command_gives_the_same_spec() {
        let other = Spec {
            pca: Some(2),
            against: Some("-new.csv".into()),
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
