//! Correcting how the file is read.

use super::{Setting, or_else, whole_number};
use crate::spec::Remedy;
use crate::table::NaRule;
use crate::tui::app::App;
use crate::tui::dialog::Menu;

const GUESS: &str = "a guess";

fn yes_or_no(choice: Option<bool>) -> String {
    or_else(choice.map(|yes| if yes { "yes" } else { "no" }), "")
}

fn answer(text: &str) -> Option<bool> {
    (!text.is_empty()).then_some(text == "yes")
}

fn filled(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

const SEPARATOR: Setting = Setting {
    name: "separator",
    about: "What stands between the fields: one character, tab, or blanks for aligned columns.",
    blank: GUESS,
    get: |spec| spec.reading.separator.map_or(String::new(), |separator| separator.to_string()),
    set: |spec, text| {
        spec.reading.separator = (!text.is_empty()).then(|| text.parse()).transpose()?;
        Ok(())
    },
};

const HEADER: Setting = Setting {
    name: "header",
    about: "Does the first line name the columns?",
    blank: GUESS,
    get: |spec| yes_or_no(spec.reading.header),
    set: |spec, text| {
        spec.reading.header = answer(text);
        Ok(())
    },
};

const DECIMAL_COMMA: Setting = Setting {
    name: "decimal comma",
    about: "Is 1,234 a little over one?",
    blank: GUESS,
    get: |spec| yes_or_no(spec.reading.decimal_comma),
    set: |spec, text| {
        spec.reading.decimal_comma = answer(text);
        Ok(())
    },
};

const SKIP: Setting = Setting {
    name: "skip rows",
    about: "How many lines stand above the table.",
    blank: GUESS,
    get: |spec| or_else(spec.reading.skip_rows, ""),
    set: |spec, text| whole_number(text, 0, usize::MAX).map(|rows| spec.reading.skip_rows = rows),
};

const ENCODING: Setting = Setting {
    name: "encoding",
    about: "Such as utf-8, windows-1252 or gbk.",
    blank: GUESS,
    get: |spec| or_else(spec.reading.encoding.as_ref(), ""),
    set: |spec, text| {
        spec.reading.encoding = filled(text);
        Ok(())
    },
};

const SHEET: Setting = Setting {
    name: "sheet",
    about: "The sheet of the workbook to read.",
    blank: GUESS,
    get: |spec| or_else(spec.reading.sheet.as_ref(), ""),
    set: |spec, text| {
        spec.reading.sheet = filled(text);
        Ok(())
    },
};

pub fn menu(app: &mut App) {
    let (spec, reading) = (&app.bench.spec, app.table().map(|table| &table.reading));
    let mut menu = Menu::new("Reading", "A change reads the file again.");
    let mut found = spec.clone();
    found.reading = reading.map(|reading| reading.resolved.clone()).unwrap_or_default();
    let shown = |setting: Setting| match ((setting.get)(spec), (setting.get)(&found)) {
        (chosen, guessed) if chosen.is_empty() && !guessed.is_empty() => format!("{guessed} (guessed)"),
        _ => setting.shown(spec),
    };
    match reading.map(|reading| reading.sheets.clone()).filter(|sheets| !sheets.is_empty()) {
        Some(sheets) => menu.add(SHEET.name, shown(SHEET), move |app| {
            SHEET.offer(app, sheets.iter().map(|sheet| (sheet.as_str(), "")));
        }),
        None => {
            // A sheet that does not exist leaves no table, yet must be open to correction.
            for setting in [SEPARATOR, ENCODING].into_iter().chain(reading.is_none().then_some(SHEET)) {
                menu.add(setting.name, shown(setting), move |app| setting.edit(app));
            }
        }
    }
    for setting in [HEADER, DECIMAL_COMMA] {
        menu.add(setting.name, shown(setting), move |app| {
            setting.offer(app, [("yes", ""), ("no", ""), (GUESS, "")])
        });
    }
    menu.add(SKIP.name, shown(SKIP), |app| SKIP.edit(app));
    menu.add("gap", "read a spelling as a gap in every column", |app| gap(app, None));
    for rule in spec.reading.na.iter().cloned() {
        let what = format!("stop reading {} as a gap", rule.value);
        let place = format!("in {}", or_else(rule.column.as_ref(), "every column"));
        menu.add(what.clone(), place, move |app| {
            app.change(&what, |spec| spec.reading.na.retain(|kept| *kept != rule))
        });
    }
    menu.show(app);
}

pub fn gap(app: &mut App, column: Option<String>) {
    let title = format!("Gap in {}", or_else(column.as_ref(), "every column"));
    app.ask(
        title,
        "The value that stands for a missing one, such as 999, -1 or unknown.",
        "",
        move |app, value| {
            let rule = NaRule { column: column.clone(), value: filled(value).ok_or("type a value")? };
            app.apply(&Remedy::Missing(vec![rule]));
            Ok(())
        },
    );
}
