//! Every key, declared once. Dispatch, the config, the footer, the help and the docs all read this table.

pub struct KeyBinding {
    pub action: Action,
    /// Its name in the config.
    pub name: &'static str,
    /// Separated by blanks.
    pub keys: &'static str,
    pub help: &'static str,
}

macro_rules! bindings {
    ($($action:ident $name:literal $keys:literal $help:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action {
            $($action),*
        }

        pub const BINDINGS: &[KeyBinding] =
            &[$(KeyBinding { action: Action::$action, name: $name, keys: $keys, help: $help }),*];
    };
}

bindings! {
    Help "help" "?" "List and search the keys",
    Explain "explain" "x" "Explain the figure in view",
    Quit "quit" "q ctrl-c" "Leave, printing the verdict and its command",

    Label "label" "L" "Choose the label, or split a number into two classes",
    Classes "classes" "P" "Choose the positive class, or leave classes out",
    Columns "columns" "c" "Move to the column list and back",
    Toggle "toggle" "space" "Switch a column on or off",
    Filter "filter" "/" "Filter the columns, or search a menu",
    All "all" "a" "Switch on the columns that the filter shows",
    Nothing "none" "n" "Switch off the columns that the filter shows",
    Invert "invert" "i" "Invert the columns that the filter shows",
    Treat "treat" "t" "Choose how a column counts, or switch a date's parts off",
    Log "log" "T" "Take the log of a column, or stop",
    Rank "rank" "R" "Use the ranks of a column, or stop",
    Categorical "categorical" "C" "Treat a coded number as levels, or stop",
    Missing "gap" "N" "Read a value of a column as missing",
    Derive "derive" "d" "Compute a column from others, such as a ratio",

    LessLambda "lambda-down" "[" "Use a smaller λ (less regularisation)",
    MoreLambda "lambda-up" "]" "Use a larger λ (more regularisation)",
    Automatic "automatic" "=" "Let λ and the threshold be chosen again",
    Metric "metric" "m" "Choose the metric that the threshold serves",
    Where "where" "w" "Keep only the rows that meet a condition",
    Segments "segments" "b" "Split the held-out scores by a column",
    OtherFigure "other-figure" "f" "Move to the verdict's other figure, and back",
    Options "options" "o" "Options: folds, groups, time, test set, PCA, p-value",
    Reading "reading" "r" "Correct how the file is read",

    Undo "undo" "u" "Undo the last choice",
    Redo "redo" "U ctrl-r" "Redo it",
    Pin "pin" "p" "Pin this state to compare others with, or unpin it",
    History "history" "H" "Compare the states tried, and return to one",
    Export "export" "e" "Export a report, the model, scores or the table",
    Copy "copy" "y" "Copy the command that reproduces this state",
    Open "open" "O" "Open another table",

    NextScreen "next-screen" "tab" "Next screen",
    PreviousScreen "previous-screen" "backtab" "Previous screen",
    NextView "next-view" "v" "Next view of this screen",
    PreviousView "previous-view" "V" "Previous view of this screen",
    ShowOverview "show-overview" "1" "Overview: the four answers, the findings and the rule",
    ShowImportance "show-importance" "2" "Importance: which columns do the work, markers and vectors",
    ShowProjection "show-projection" "3" "Projection: scores, threshold, lift, calibration and ROC",
    ShowConditioning "show-conditioning" "4" "Conditioning: whether the matrix is sound",
    ShowSweep "show-sweep" "5" "Sweep: every λ and threshold",
    ShowClasses "show-classes" "6" "Classes: which ones get confused",
    ShowModels "show-models" "7" "Models: whether a bigger one would help",
    ShowRows "show-rows" "8" "Rows: wrong labels, outliers and segments",
    ShowData "show-data" "9" "Data: the table and how it was read",
    Up "up" "up k" "Move up",
    Down "down" "down j" "Move down",
    Left "left" "left h" "Move left",
    Right "right" "right l" "Move right",
    PageUp "page-up" "pageup ctrl-b" "Move up a page",
    PageDown "page-down" "pagedown ctrl-f" "Move down a page",
    First "first" "home g" "Move to the top",
    Last "last" "end G" "Move to the bottom",
    Confirm "confirm" "enter" "Apply, adopt or open what is under the cursor",
    Back "back" "esc" "Close, clear the filter, or go back to all classes",
    Sort "sort" "s" "Sort the columns by weight, then by each other figure",
    Stop "stop" "X" "Stop the background work, or resume it",
    Redraw "redraw" "ctrl-l" "Draw the whole screen again",
    Suspend "suspend" "ctrl-z" "Suspend to the shell",
}

/// Actions, and a word or two on what they do in one place.
pub type Hint = (&'static [Action], &'static str);

/// The footer of the column list.
pub const COLUMN_HINTS: &[Hint] = &[
    (&[Action::Toggle], "on/off"),
    (&[Action::Filter], "filter"),
    (&[Action::All, Action::Nothing, Action::Invert], "all/none/invert"),
    (&[Action::Back], "back"),
    (&[Action::Treat], "treat as"),
    (&[Action::Derive], "derive"),
    (&[Action::Log], "log"),
    (&[Action::Rank], "rank"),
    (&[Action::Categorical], "levels"),
    (&[Action::Missing], "missing"),
    (&[Action::Label], "label"),
    (&[Action::Undo], "undo"),
];

/// These follow a view's own, as far as there is room.
pub const COMMON_HINTS: &[Hint] = &[
    (&[Action::Columns], "columns"),
    (&[Action::Explain], "explain"),
    (&[Action::Label], "label"),
    (&[Action::Options], "options"),
    (&[Action::Undo], "undo"),
    (&[Action::Export], "export"),
    (&[Action::LessLambda, Action::MoreLambda], "λ"),
    (&[Action::Pin], "pin"),
];
