//! Options spelled as flags, safe to paste into a POSIX shell: a whole command, a remedy, or a mention in a message.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::path::Path;

use super::catalogue::{MEMORY_FLAG, NO_COMPARE_FLAG, all, declaration};
use super::declaration::Takes;
use crate::message::{Mention, Message};
use crate::samples;
use crate::setting::Setting;
use crate::spec::{Remedy, Spec};
use crate::table::Source;
use crate::text::{harmless, number};

/// The `sepscope report` command for a spec. It names only what differs from the defaults.
pub fn command_line(sources: &[Source], spec: &Spec) -> String {
    command("report", sources, spec)
}

pub fn command(verb: &str, sources: &[Source], spec: &Spec) -> String {
    let mut words = vec![format!("sepscope {verb}")];
    words.extend(sources.iter().map(source_argument));
    words.extend(flags(spec));
    words.join(" ")
}

/// The flags that apply a remedy; `None` if it is a return to the defaults.
pub fn remedy_flags(remedy: &Remedy) -> Option<String> {
    let mut spec = Spec::default().with(remedy);
    // Advice is read by people, and needs no more digits than the sweep shows.
    spec.lambda.iter_mut().for_each(|lambda| *lambda = number(*lambda).parse().unwrap_or(*lambda));
    let flags = flags(&spec);
    (!flags.is_empty()).then(|| flags.join(" "))
}

/// The short flag if there is one.
pub fn flag(setting: Setting) -> String {
    match declaration(setting) {
        Some(option) => {
            option.short.map_or_else(|| format!("--{}", option.name), |short| format!("-{short}"))
        }
        None if setting == Setting::NoCompare => format!("--{NO_COMPARE_FLAG}"),
        None => format!("--{MEMORY_FLAG}"),
    }
}

fn flags(spec: &Spec) -> Vec<String> {
    let mut flags = Vec::new();
    for option in all() {
        for value in (option.get)(spec).0 {
            flags.push(match option.takes {
                Takes::Nothing => flag(option.setting),
                _ => flag_with(option.setting, &value),
            });
        }
    }
    flags
}

fn flag_with(setting: Setting, value: &OsStr) -> String {
    // After a blank, a value that starts with a dash would be taken for another option.
    let joint = if starts_with_dash(value) { '=' } else { ' ' };
    format!("{}{joint}{}", flag(setting), quoted(value))
}

fn source_argument(source: &Source) -> String {
    match (source, samples::behind(source)) {
        (_, Some(sample)) => format!("--sample {}", sample.name),
        (Source::Path(path), _) => quoted_path(path),
        (Source::Stdin | Source::Bytes { .. }, _) => "-".into(),
    }
}

pub fn quoted_path(path: &Path) -> String {
    if starts_with_dash(path.as_ref()) {
        quoted(Path::new(".").join(path).as_ref())
    } else {
        quoted(path.as_ref())
    }
}

fn starts_with_dash(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// A word with control characters is spelled as `$'\033'`, so that printing it cannot drive a terminal.
fn quoted(word: &OsStr) -> String {
    let printable = word.to_str().filter(|&word| harmless(word) == word);
    let is_plain = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_alphanumeric() || "_.,=:-".contains(c))
    };
    // shlex would also quote `a,b` and `t4=0`, which no shell needs.
    if let Some(plain) = printable.filter(is_plain) {
        return plain.into();
    }
    if let Some(Ok(quoted)) = printable.map(shlex::try_quote) {
        return quoted.into();
    }
    let spelled = |&byte: &u8| match byte {
        b' ' | b'-'..=b'9' | b'A'..=b'Z' | b'_' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$'{}'", word.as_encoded_bytes().iter().map(spelled).collect::<String>())
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|Mention { setting, value }| match value {
            Some(value) => flag_with(*setting, value.as_ref()),
            None => flag(*setting),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_names_are_joined_and_a_sample_is_named() {
        let exclude = ["a", "b", "c, d", "e"].map(String::from).to_vec();
        let command = command_line(&[samples::ALL[1].source()], &Spec { exclude, ..Spec::default() });
        assert_eq!(command, "sepscope report --sample iris -x a,b -x 'c, d' -x e");
    }

    #[test]
    fn a_mention_and_a_remedy_spell_a_dashed_name_alike() {
        assert_eq!(Setting::Exclude.set_to("-log10p").to_string(), "-x=-log10p");
        assert_eq!(remedy_flags(&Remedy::Drop(vec!["-log10p".into()])).unwrap(), "-x=-log10p");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(quoted("a\x1b[2J'$(b)".as_ref()), r"$'a\033\1332J\047\044\050b\051'");
    }
}
