//! What a finding holds.

use serde::Serialize;

use crate::message::Message;
use crate::spec::Remedy;

/// The kind of a finding. Within a severity, findings rank in this order: first what makes every figure wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Code {
    /// A column gives the label away.
    Leak,
    /// The rows come from repeated subjects, or the figures lean on a key that repeats.
    Groups,
    /// The columns track another column, such as a batch, and not the label.
    Confounded,
    /// The figures do not last into the future.
    Time,
    /// The held-out rows rank well below chance.
    Reversed,
    /// A test set is unlike the training rows.
    Shift,
    /// Lines or cells were set aside or reinterpreted.
    Reading,
    /// Rows are copies of other rows.
    Duplicates,
    /// A few extreme cells turn the fit.
    Outliers,
    /// A code such as 999 seems to stand for a missing value.
    Sentinel,
    /// Whole numbers stand for things, and have no order.
    Codes,
    /// A long tail hides a column's signal.
    Skewed,
    /// A curved boundary beats the line.
    Nonlinear,
    /// A class is almost never found.
    ClassMissed,
    /// There are more features than rows.
    Wide,
    /// The fit does much better on its training rows than on held-out ones.
    Overfit,
    /// Much of the skill rests on one column.
    Dominant,
    /// One class is far rarer than another.
    Imbalance,
    /// One class is far more spread out than another.
    UnequalSpread,
    /// A feature is a combination of others.
    Collinear,
    /// The within-class covariance is singular, or nearly so.
    IllConditioned,
    /// A class has very few rows.
    TinyClass,
    /// Values, labels or times are missing.
    Missing,
    /// λ is so large that w is the difference of the class means.
    MeanDifference,
    /// Most features are 0/1 or small counts.
    Discrete,
}

impl Code {
    /// What a check looks for, to follow "no", as in "no leak or copies found".
    pub fn subject(self) -> String {
        match self {
            Self::Groups => "repeated subjects".into(),
            Self::Duplicates => "copies".into(),
            Self::Confounded => "batch effect".into(),
            Self::Time => "decay over time".into(),
            Self::Shift => "shift in the test set".into(),
            _ => self.name(),
        }
    }

    /// The name in reports and in JSON: `ClassMissed` is `class-missed`.
    pub fn name(self) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('-');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name())
    }
}

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The figures may mislead until this is looked into.
    Warning,
    /// It is worth knowing, and needs no action.
    Note,
}

/// Something that is wrong or worth knowing, with what to do about it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// The columns that it is about, by the table's own names.
    pub columns: Vec<String>,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub advice: Message,
    /// The change of setting that the advice comes to, if it is one.
    pub remedy: Option<Remedy>,
    /// The held-out figures once the remedy is applied, if they were measured.
    pub after: Option<RemedyFigures>,
    /// What was found, in a few words.
    #[serde(skip)]
    pub brief: String,
    #[serde(skip)]
    pub(crate) caveat: Option<Caveat>,
}

/// The held-out figures that a remedy gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RemedyFigures {
    /// The AUC.
    pub auc: f64,
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
}

/// Something that the verdict must say, or its one word would mislead.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Caveat {
    /// A few words, for a header. `None` if the sentence only says what the figures mean, and is no alarm.
    pub brief: Option<String>,
    pub sentence: String,
}

impl Finding {
    pub(super) fn note(code: Code, message: String, advice: impl Into<Message>) -> Self {
        let (severity, advice, brief) = (Severity::Note, advice.into(), message.clone());
        Self {
            code,
            severity,
            columns: Vec::new(),
            message,
            advice,
            remedy: None,
            after: None,
            brief,
            caveat: None,
        }
    }

    pub(super) fn warning(code: Code, message: String, advice: impl Into<Message>) -> Self {
        Self::note(code, message, advice).warn_if(true)
    }

    pub(super) fn warn_if(self, serious: bool) -> Self {
        Self { severity: if serious { Severity::Warning } else { Severity::Note }, ..self }
    }

    pub(super) fn in_brief(self, brief: impl Into<String>) -> Self {
        Self { brief: brief.into(), ..self }
    }

    /// Names its columns, each once.
    pub(super) fn about(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut columns: Vec<String> = columns.into_iter().map(Into::into).collect();
        let mut seen = foldhash::HashSet::default();
        columns.retain(|name| seen.insert(name.clone()));
        Self { columns, ..self }
    }

    pub(super) fn with_remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// Has the verdict say this too.
    pub(super) fn in_verdict(self, caveat: impl Into<Option<Caveat>>) -> Self {
        Self { caveat: caveat.into(), ..self }
    }

    pub(super) fn is_warning_of(&self, code: Code) -> bool {
        self.rank() == (Severity::Warning, code)
    }

    pub(super) fn rank(&self) -> (Severity, Code) {
        (self.severity, self.code)
    }
}
