//! Dates, codes and text count in the verdict and in a saved model.

use fastrand::Rng;
use serde_json::Value;

use crate::common::Folder;

/// A seller of 120, a comment and a day, each of which tells a little if `signal` is 1.
fn shop(rows: usize, signal: f64, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut table = String::from("seller,note,day,y\n");
    for _ in 0..rows {
        let (seller, day, angry) = (rng.usize(..120), rng.usize(..28), rng.f64() < 0.3);
        let words: Vec<String> = (0..5).map(|_| format!("w{}", rng.usize(..200))).collect();
        // 2024-01-01 is a Monday.
        let pull = 2.0 * (seller % 3) as f64 + 2.0 * f64::from(day % 7 >= 5) + 3.0 * f64::from(angry) - 3.5;
        let y = u8::from(rng.f64() < 1.0 / (1.0 + (-signal * pull).exp()));
        let last = if angry { "Refund!" } else { "fine" };
        table += &format!("S{seller},{} {last},2024-01-{:02},{y}\n", words.join(" "), day + 1);
    }
    table
}

fn auc(report: &Value) -> f64 {
    report["held_out"]["auc"].as_f64().expect("an AUC")
}

fn scores(predictions: &str) -> Vec<f64> {
    predictions.lines().skip(1).filter_map(|line| line.split(',').nth(1)?.parse().ok()).collect()
}

#[test]
fn each_kind_of_column_adds_its_signal_and_noise_adds_none() {
    let folder = Folder::with("t.csv", shop(2000, 1.0, 0));
    let alone =
        ["seller", "note", "day"].map(|name| auc(&folder.report(&format!("t.csv -f {name} --no-compare"))));
    assert!(alone.iter().all(|&auc| auc > 0.58), "{alone:?}");
    let whole = folder.report("t.csv --no-compare");
    assert!(alone.iter().all(|&own| auc(&whole) > own + 0.03), "{} {alone:?}", auc(&whole));
    assert!(auc(&whole) > 0.8 && whole["columns"].as_array().unwrap().len() == 3);
    assert!(whole["columns"].to_string().contains("refund"));

    let noise =
        (1..=6).map(|seed| auc(&Folder::with("t.csv", shop(600, 0.0, seed)).report("t.csv --no-compare")));
    assert!((noise.sum::<f64>() / 6.0 - 0.5).abs() < 0.03);
}

#[test]
fn a_saved_model_repeats_the_fit_and_scores_the_unseen_as_neutral() {
    let table = shop(1500, 1.0, 7);
    let folder = Folder::with("t.csv", &table);
    folder.output("fit t.csv -o model.json");
    let mut confusion = [[0; 2]; 2];
    for (row, predicted) in table.lines().zip(folder.output("predict model.json t.csv").lines()).skip(1) {
        confusion[usize::from(row.ends_with('1'))][usize::from(predicted.starts_with('1'))] += 1;
    }
    assert_eq!(
        folder.report("t.csv --no-compare")["fit"]["training_confusion"],
        serde_json::json!(confusion)
    );

    let rows = ["S0,zzz", "new,zzz", "newer,yyy xxx", "S2,zzz", "new,zzz REFUND"]
        .map(|row| format!("{row},2030-01-01\n"));
    folder.write("new.csv", format!("seller,note,day\n{}", rows.concat()));
    let outcome = folder.run("predict model.json new.csv");
    let [low, unseen, other_unseen, high, angry] = scores(&outcome.stdout)[..] else {
        panic!("{}", outcome.stderr)
    };
    assert!(low < unseen && unseen == other_unseen && unseen < high && unseen < angry);
    assert!(outcome.stderr.contains("seller: 3 cells that the model has not seen"), "{}", outcome.stderr);
}

#[test]
fn a_model_quotes_only_what_five_rows_share_and_still_knows_the_rest() {
    let mut table = shop(800, 1.0, 8).replace("seller,", "ward,seller,").replace("\nS", "\nmain,S");
    table += &"secretward,secretseller,secretword here,2024-01-01,1\n".repeat(4);
    table += &"openward,openseller,openword here,2024-01-01,1\n".repeat(5);
    let folder = Folder::with("t.csv", &table);
    folder.output("fit t.csv -l y -o model.json");
    let model = folder.read("model.json");
    assert!(
        !model.contains("secret")
            && ["openward", "openseller", "openword"].iter().all(|text| model.contains(text))
    );

    let rows = ["main,x,x", "secretward,x,x", "main,secretseller,x", "main,x,secretword"];
    folder.write(
        "new.csv",
        format!("ward,seller,note,day\n{}", rows.map(|row| format!("{row},2024-01-01\n")).concat()),
    );
    let scores = scores(&folder.output("predict model.json new.csv"));
    assert!(scores[1..].iter().all(|&score| score > scores[0]), "{scores:?}");
}

#[test]
fn the_days_between_two_dates_count_however_the_dates_are_spelled() {
    let table = |spell: fn(i64) -> String| {
        let mut rng = Rng::with_seed(9);
        let row = |_| {
            let (booked, wait) = (rng.i64(0..300), 1 << rng.u32(..7));
            format!(
                "{},{},{}\n",
                spell(booked),
                spell(booked + wait),
                u8::from((wait > 8) ^ (rng.f64() < 0.1))
            )
        };
        Folder::with("t.csv", format!("booked_at,seen_at,y\n{}", (0..600).map(row).collect::<String>()))
    };
    fn date(day: i64) -> chrono::NaiveDate {
        chrono::DateTime::from_timestamp(1_700_006_400 + 86_400 * day, 0).unwrap().date_naive()
    }
    let iso = table(|day| date(day).to_string());
    let wanted = auc(&iso.report("t.csv --no-compare"));
    assert!(wanted > 0.85);
    let others: [fn(i64) -> String; 3] = [
        |day| date(day).format("%d.%m.%Y").to_string(),
        |day| date(day).format("%Y%m%d").to_string(),
        |day| (1_700_006_400 + 86_400 * day).to_string(),
    ];
    for spell in others {
        assert!((auc(&table(spell).report("t.csv --no-compare")) - wanted).abs() < 1e-9);
    }
    let parts = "--skip-part seen_at:intervals --skip-part seen_at:trend --skip-part seen_at:month";
    assert!(auc(&iso.report(&format!("t.csv --no-compare {parts}"))) < 0.7);
}

#[test]
fn predict_names_a_column_that_is_empty_or_in_another_unit() {
    let rows = (0..60).map(|row| format!("{},{},{}\n", 70 + row % 7 + row % 2, row % 5, row % 2));
    let folder = Folder::with("t.csv", format!("kg,visits,y\n{}", rows.collect::<String>()));
    folder.output("fit t.csv -l y -o model.json");
    folder.write("near.csv", "kg,visits\n80,1\n66,\n");
    assert_eq!(folder.run("predict model.json near.csv").stderr, "");
    folder.write("far.csv", "kg,visits\n71000,\n72000,\n");
    let said = folder.run("predict model.json far.csv").stderr;
    assert!(
        said.contains("kg: 2 cells far outside") && said.contains("visits: every cell is missing"),
        "{said}"
    );
}

#[test]
fn matched_pairs_are_no_signal_and_pairs_of_one_class_are() {
    let figures = |is_matched: bool| {
        let mut table = String::from("pair,text,x,y\n");
        for row in 0..600 {
            let pair = row / 2;
            let y = if is_matched { row % 2 } else { pair % 2 };
            table += &format!("P{pair},a{pair} b{pair} row{row},{},{y}\n", row * 37 % 101);
        }
        let folder = Folder::with("t.csv", table);
        ["pair,x", "text,x"]
            .map(|on| auc(&folder.report(&format!("t.csv -l y -f {on} --no-group --no-compare"))))
    };
    let (matched, alike) = (figures(true), figures(false));
    assert!(matched.iter().all(|&auc| auc < 0.6), "{matched:?}");
    assert!(alike.iter().all(|&auc| auc > 0.9), "{alike:?}");
}

#[test]
fn an_id_that_counts_the_rows_is_off_unless_it_starts_over() {
    let left_out = |ids: usize| {
        let rows = (0..600).map(|row| format!("{},{},{}\n", row % ids, row * 37 % 101, row * 7 % 11 % 2));
        let folder = Folder::with("t.csv", format!("id,x,y\n{}", rows.collect::<String>()));
        folder.report("t.csv -l y --no-group --no-compare")["data"]["excluded"].as_array().unwrap().len()
    };
    assert_eq!([600, 301, 300].map(left_out), [1, 1, 0]);
}
