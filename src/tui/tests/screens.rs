//! What the screens show, and what their keys do.

use std::fs;

use super::{Driver, Launch, sample, table};
use crate::spec::{Select, ThresholdRule};
use crate::tui::keys::BINDINGS;
use crate::tui::screens::SCREENS;

fn each_view(driver: &mut Driver, mut look: impl FnMut(&mut Driver)) {
    for screen in 1..=SCREENS.len() {
        driver.press(&screen.to_string());
        for _ in 0..driver.0.app.open_views().count() {
            look(driver);
            driver.press("v");
        }
    }
}

/// With `UPDATE_SCREENS=1`, the files are written instead.
#[test]
fn every_view_looks_as_recorded() {
    for name in ["iris", "gaussians"] {
        let (mut driver, mut screens) =
            (Driver::new(Launch { compare: true, ..sample(name) }), String::new());
        each_view(&mut driver, |driver| screens += &(driver.screen() + "\n"));
        let path = format!("{}/tests/fixtures/screens-{name}.txt", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_SCREENS").is_some() {
            fs::write(&path, &screens).unwrap();
        }
        let recorded = fs::read_to_string(&path).unwrap().replace('\r', "");
        for (shown, recorded) in screens.split("\n\n ").zip(recorded.split("\n\n ")) {
            assert!(
                shown == recorded,
                "shown:\n{shown}\nrecorded:\n{recorded}\nSet UPDATE_SCREENS=1 to accept it."
            );
        }
        assert_eq!(screens.len(), recorded.len());
    }
}

#[test]
fn every_view_survives_any_size_and_stays_ascii() {
    let tiny = || table("größe,宽,y\n1,a,é\n2,b,é\n4,a,ü\n6,b,ü\n".into());
    let many = (0..200).map(|row| format!("{},{},k{}\n", row % 40 * 3 + row % 7, row * row % 11, row % 40));
    let many = table(format!("a,b,class\n{}", many.collect::<String>()));
    for launch in [sample("collinear"), sample("iris"), tiny(), many] {
        let mut driver = Driver::new(Launch { ascii: true, compare: true, ..launch });
        if driver.0.app.dialog.is_some() {
            driver.press("enter");
        }
        each_view(&mut driver, |driver| {
            for (columns, rows) in
                [(0, 0), (1, 1), (39, 11), (40, 12), (41, 60), (100, 13), (200, 60), (80, 24)]
            {
                for key in ["G", "c", "c", "x", "esc", "?", "esc", "g"] {
                    assert!(driver.resize(columns, rows).press(key).screen().is_ascii());
                }
            }
            driver.shows("AUC");
        });
    }
}

#[test]
fn the_manual_lists_the_keys_and_views_that_there_are() {
    let manual = include_str!("../../../docs/workbench.md").replace('\r', "");
    let keys: String = BINDINGS
        .iter()
        .map(|binding| {
            format!("| `{}` | {} | `{}` |\n", binding.keys.replace(" ", "` `"), binding.help, binding.name)
        })
        .collect();
    assert!(manual.contains(&format!("--- |\n{keys}\n")), "the key table should be:\n{keys}");
    for (at, screen) in SCREENS.iter().enumerate() {
        let views: Vec<_> = screen.views.iter().map(|view| view.title).collect();
        let row = format!("| {} {} | {} |", at + 1, screen.title, views.join(", "));
        assert!(include_str!("../../../docs/screens.md").contains(&row), "{row}");
    }
}

#[test]
fn every_explanation_is_two_sentences() {
    for view in SCREENS.iter().flat_map(|screen| screen.views) {
        assert_eq!(view.explanation.matches(". ").count(), 1, "{}", view.title);
    }
}

#[test]
fn one_key_applies_a_remedy_and_shows_before_and_after() {
    let mut driver = Driver::new(sample("leaky"));
    driver.shows("WITH CARE").shows("Press enter to drop ").press("enter").lacks("WITH CARE").shows(" → ");
    assert_eq!(driver.spec().exclude.len(), 1);
    driver.press("u").shows("WITH CARE").press("U").lacks("WITH CARE");
}

#[test]
fn the_counts_follow_the_threshold_and_enter_adopts_it() {
    let mut driver = Driver::new(sample("gaussians"));
    driver.press("3").press(&["left"; 80].join(" ")).shows("misses 0 of 140 ").shows("recall 100%");
    assert_eq!(driver.spec().threshold, ThresholdRule::Search);
    assert!(matches!(driver.press("enter").spec().threshold, ThresholdRule::Fixed(cut) if cut < -1.0));
    assert_eq!(driver.press("=").spec().threshold, ThresholdRule::Search);
}

#[test]
fn a_cell_of_the_sweep_and_a_point_of_the_selection_are_adopted() {
    let mut driver = Driver::new(sample("gaussians"));
    driver.press("5").shows("partly luck").press("G enter").shows("λ 1000 fixed");
    assert!(matches!(driver.spec().threshold, ThresholdRule::Fixed(_)));
    assert!(driver.press("[").spec().lambda[0] < 1000.0);
    assert_eq!(driver.press("2 V V g enter").spec().select, Some(Select::Count(1)));
}

#[test]
fn a_pair_opens_as_two_classes_and_esc_comes_back() {
    let mut driver = Driver::new(sample("iris"));
    driver.press("6 v enter").shows("finding virginica (50)").lacks("setosa");
    driver.press("esc").shows("setosa, versicolor, virginica").shows("[Pairs]");
    assert_eq!(driver.press("V enter").spec().positive.as_deref(), Some("setosa"));
}

#[test]
fn a_row_is_set_aside_and_brought_back() {
    let mut driver = Driver::new(sample("iris"));
    driver.press("8 enter").shows("149 of 150 rows · 1 set aside").press("v v enter").lacks("1 set aside");
}

#[test]
fn scores_are_split_by_a_column() {
    Driver::new(sample("iris"))
        .press("b / petal enter")
        .shows("[Segments]")
        .shows("recall of each class, by petal");
}

#[test]
fn a_misread_header_is_corrected_from_the_data_screen() {
    let mut driver = Driver::new(sample("iris"));
    driver.press("9 r / no space header enter").shows("151 rows").shows("c1").press("u").shows("150 rows");
}

#[test]
fn columns_are_listed_by_share_and_one_key_sorts_them_by_weight() {
    let mut driver = Driver::new(sample("orders"));
    driver.press("2").shows("share ↓").shows("> delivered (");
    driver.press("down down right").shows("   Fri ").lacks("3/5").press("left").shows("3/5");
    driver.press("s").shows("weight ↓").lacks("share ↓");
}

#[test]
fn an_opened_column_shows_its_words_its_levels_or_its_weekdays() {
    let mut driver = Driver::new(sample("orders"));
    driver.press("/ note enter 2 enter").shows("[Inside]").shows("colour").shows("'yes' (31% overall)");
    driver.press("esc / seller enter 2").shows("level (90 in all)");
    driver.press("esc / ordered enter 2").shows("ordered by weekday").shows("(Sat)");
    driver.press("esc esc").shows("[Shares]");
}

#[test]
fn the_better_vector_is_named_and_can_be_used_alone() {
    let mut driver = Driver::new(sample("embeddings"));
    driver.shows("Alone, large").press("2 v v v").shows("[Vectors]").press("enter");
    assert_eq!(driver.spec().exclude, ["small"]);
}

#[test]
fn a_marker_is_listed_with_its_class_and_its_values() {
    let mut driver = Driver::new(sample("iris"));
    driver.resize(100, 40).press("2 v v").shows("> petal_length  setosa").shows("<0.001");
    driver.shows("petal_length: numbers from 1 to 6.9");
}

#[test]
fn the_worth_is_lift_calibration_and_cost() {
    let mut driver = Driver::new(sample("imbalanced"));
    driver.shows("The top tenth by score holds").press("3 v").shows("Lift").shows("Calibration");
    driver.press("m G enter 10:1 enter").shows("0.97 by flagging all and 0.3 by flagging");
}

#[test]
fn every_label_can_be_reviewed_with_its_whole_row() {
    let row = |at: usize| {
        let (class, text) = if at == 7 { (0, "an odd one out") } else { (at % 2, "") };
        format!("{}.5,{text} row {} of batch {},{class}\n", at % 2 * 20 + at % 7, at % 13, at % 17)
    };
    let mut driver =
        Driver::new(table(format!("size,note,label\n{}", (0..200).map(row).collect::<String>())));
    driver.press("8").shows("1 of 200 held-out rows").shows("note  an odd one out").shows("size 20.5");
    driver.press("left").shows("The whole row").press("esc G").shows("200/200").lacks("an odd one out");
    assert_eq!(driver.press("g enter").spec().set_aside, [7]);
}

#[test]
fn of_many_classes_the_hardest_lead_by_full_name_and_open_with_their_rivals() {
    let row = |at: usize| {
        // Only classes 4 and 5 lie in one place.
        let place = if at % 30 == 5 { 4 } else { at % 30 };
        format!("{}.5,{}.5,a_long_name_for_intent_{:02}\n", place * 40 + at % 7, at * at % 11, at % 30)
    };
    let mut driver = Driver::new(table(format!("a,b,class\n{}", (0..600).map(row).collect::<String>())));
    let screen = driver.press("6").screen();
    let first = screen.lines().find(|line| line.starts_with(" >")).unwrap();
    assert!(
        first.contains("a_long_name_for_intent_04") && first.contains("a_long_name_for_intent_05"),
        "{first}"
    );
    assert_eq!(driver.press("right").spec().classes.len(), 4);
    assert!(driver.press("esc").spec().classes.is_empty());
}

#[test]
fn trust_is_not_granted_to_the_figure_of_subjects_that_were_seen() {
    let mut driver = Driver::new(sample("replicates"));
    driver.shows("new subjects").press("f").shows("WITH CARE").press("f").lacks("WITH CARE");
}

#[test]
fn a_turned_table_says_so_and_places_its_rows_by_column() {
    Driver::new(sample("expression"))
        .press("9")
        .shows("turned: 45 columns")
        .shows(" column  ")
        .lacks(" line  ");
}
