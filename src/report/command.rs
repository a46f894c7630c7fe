//! The shell command that gives a diagnosis again.

use std::ffi::OsStr;
use std::fmt::{Display, Write};
use std::path::Path;

use crate::samples;
use crate::spec::{Folding, Remedy, Spec, TestSet};
use crate::table::{NaRule, ReadOptions, Source};
use crate::text::{harmless, number};

/// `sepscope report ...`, safe to paste into a POSIX shell. It names only what differs from the defaults.
pub fn command_line(sources: &[Source], spec: &Spec) -> String {
    command("report", sources, spec)
}

pub(crate) fn command(verb: &str, sources: &[Source], spec: &Spec) -> String {
    let mut words = Words(vec!["sepscope".into(), verb.into()]);
    sources.iter().for_each(|source| words.source(source));
    words.spec(spec);
    words.0.join(" ")
}

/// The options that apply a remedy; `None` if it is a return to the defaults.
pub(super) fn remedy_options(remedy: &Remedy) -> Option<String> {
    let mut words = Words(Vec::new());
    let mut spec = Spec::default().with(remedy);
    // Advice is read by people, and needs no more digits than the sweep shows.
    spec.lambda.iter_mut().for_each(|lambda| *lambda = number(*lambda).parse().unwrap_or(*lambda));
    words.spec(&spec);
    (!words.0.is_empty()).then(|| words.0.join(" "))
}

/// Words that are already quoted.
struct Words(Vec<String>);

impl Words {
    fn source(&mut self, source: &Source) {
        match (source, samples::behind(source)) {
            (_, Some(sample)) => self.option("--sample", sample.name),
            (Source::Path(path), _) => self.path(path),
            (Source::Stdin | Source::Bytes { .. }, _) => self.0.push("-".into()),
        }
    }

    fn spec(&mut self, spec: &Spec) {
        let default = Spec::default();
        self.each("-l", &spec.label);
        self.names("-f", &spec.features);
        self.names("-x", &spec.exclude);
        self.names("--categorical", &spec.categorical);
        self.names("--log", &spec.log);
        self.names("--rank", &spec.rank);

        self.names("--classes", &spec.classes);
        self.each("--positive", &spec.positive);
        self.each("--where", &spec.filters);
        self.joined("--set-aside", spec.set_aside.iter().map(|row| row + 1));
        self.each("--by", &spec.by);

        self.joined("--lambda", &spec.lambda);
        self.each("--pca", spec.pca);
        self.changed("--priors", spec.priors, default.priors);
        self.each("--select", spec.select);
        self.changed("--threshold", spec.threshold, default.threshold);
        self.changed("--metric", spec.metric, default.metric);

        self.validation(spec);
        self.reading(&spec.reading);
    }

    fn validation(&mut self, spec: &Spec) {
        self.each("--folds", spec.folds.filter(|_| !matches!(spec.folding, Folding::Column(_))));
        self.changed("--seed", spec.seed, 0);
        match &spec.folding {
            Folding::Stratified => {}
            Folding::Column(column) => self.option("--fold-column", column),
            Folding::Group(column) => self.option("--group", column),
            Folding::Time(column) => self.option("--time", column),
        }
        match &spec.test {
            None => {}
            Some(TestSet::Where(condition)) => self.option("--test-where", condition),
            Some(TestSet::File(path)) => {
                self.0.push("--test".into());
                self.path(path);
            }
        }
        self.changed("--permutations", spec.permutations, 0);
    }

    fn reading(&mut self, reading: &ReadOptions) {
        self.each("--separator", reading.separator);
        self.either(reading.header, "--header", "--no-header");
        self.each("--skip-rows", reading.skip_rows);
        self.either(reading.decimal_comma, "--decimal-comma", "--decimal-point");
        self.each("--encoding", &reading.encoding);
        self.each("--sheet", &reading.sheet);
        for NaRule { column, value } in &reading.na {
            self.option("--na", column.as_ref().map_or(value.clone(), |column| format!("{column}={value}")));
        }
    }

    fn option(&mut self, name: &str, value: impl Display) {
        let value = value.to_string();
        // After a blank, a value that starts with a dash would be taken for an option.
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        self.0.push(format!("{name}{joint}{}", quoted(value.as_ref())));
    }

    fn each(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        values.into_iter().for_each(|value| self.option(name, value));
    }

    fn changed<T: Display + PartialEq>(&mut self, name: &str, value: T, default: T) {
        self.each(name, (value != default).then_some(value));
    }

    fn either(&mut self, choice: Option<bool>, yes: &str, no: &str) {
        self.0.extend(choice.map(|choice| if choice { yes } else { no }.to_owned()));
    }

    /// In batches, since a system limits the length of one argument.
    fn joined(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        self.each(name, values.chunks(500).map(|batch| batch.join(",")));
    }

    /// An entry that a comma list would change gets an option of its own.
    fn names(&mut self, name: &str, entries: &[String]) {
        let plain = |entry: &String| !entry.contains([',', '*', '?']) && entry.trim() == entry;
        for run in entries.chunk_by(|a, b| plain(a) && plain(b)) {
            self.joined(name, run);
        }
    }

    fn path(&mut self, path: &Path) {
        let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        self.0.push(quoted(Path::new(if dashed { "." } else { "" }).join(path).as_os_str()));
    }
}

/// A word with control characters is spelled as `$'\033'`, so that printing it cannot drive a terminal.
fn quoted(word: &OsStr) -> String {
    let printable = word.to_str().filter(|&word| harmless(word) == word);
    if let Some(Ok(quoted)) = printable.map(shlex::try_quote) {
        return quoted.into();
    }
    let mut spelled = String::new();
    for &byte in word.as_encoded_bytes() {
        let _ = match byte {
            b' ' | b'-'..=b'9' | b'A'..=b'Z' | b'_' | b'a'..=b'z' => spelled.write_char(byte.into()),
            _ => write!(spelled, "\\{byte:03o}"),
        };
    }
    format!("$'{spelled}'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_names_are_joined_and_a_sample_is_named() {
        let exclude = ["a", "b", "c, d", "e"].map(String::from).to_vec();
        let command = command_line(&[samples::ALL[1].source()], &Spec { exclude, ..Spec::default() });
        assert_eq!(command, "sepscope report --sample iris -x 'a,b' -x 'c, d' -x e");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(quoted("a\x1b[2J'$(b)".as_ref()), r"$'a\033\1332J\047\044\050b\051'");
    }
}
