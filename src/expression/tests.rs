use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::diagnosis::Session;
use crate::spec::Spec;
use crate::table::{NaRule, Source, Table};

const CSV: &str = "\
paid so far,owed,gene,dept,income,date,seen,Sepal.Length
10,20,Aa,Research and Development,>50K,2024-01-01,2024-01-03,1
30,0,AA,Sales,<=50K,2024-02-01,2024-02-11,2
,5,aa,sales,>50K,2024-03-01,,3
-1,4,Aa,,<=50K,2024-04-01,2024-04-01,4
";

fn table() -> Arc<Table> {
    let source = Source::Bytes { name: "t.csv".into(), bytes: CSV.as_bytes().into() };
    Session::open(&[source], &Spec::default(), 1 << 30, &Default::default()).unwrap().table().clone()
}

/// A letter for each row: `y` if it meets the condition, `n` if not, and `?` if that is unknown.
fn met(text: &str) -> String {
    let letter = |met: Option<bool>| met.map_or('?', |met| if met { 'y' } else { 'n' });
    match text.parse::<Condition>().unwrap().meets(&table(), Strictness::Training) {
        Ok(rows) => rows.into_iter().map(letter).collect(),
        Err(error) => error.to_string(),
    }
}

fn derived(text: &str) -> Result<String, Mistake> {
    Ok(format!("{:?}", Derived::parse(text)?.values(&table(), Strictness::Training)?))
}

#[test]
fn one_comparison_needs_no_quotes() {
    for (text, rows) in [
        ("paid so far >= 10", "yy?n"),
        ("gene=Aa", "ynny"),
        ("dept=Research and Development", "ynn?"),
        ("DEPT!=sales", "ynn?"),
        ("income=>50K", "ynyn"),
        ("date<2024-03-01", "yynn"),
    ] {
        assert_eq!(met(text), rows, "{text}");
    }
}

#[test]
fn conditions_combine_as_in_sql() {
    for (text, rows) in [
        ("gene = 'Aa'", "ynny"),
        ("gene=Aa and owed>4", "ynnn"),
        ("gene in ('AA', aa)", "nyyn"),
        ("owed not in (0, 5)", "ynny"),
        ("\"paid so far\" > owed", "ny?n"),
        ("owed > \"paid so far\"", "yn?y"),
        ("\"paid so far\" > 0 or owed = 5", "yyyn"),
        ("\"paid so far\">-2 and owed<5", "nyny"),
        ("\"paid so far\"<-0.5", "nn?y"),
        ("not dept = 'sales'", "ynn?"),
        ("seen is not null and seen - date > 1", "yynn"),
        ("date >= '2024-03-01'", "nnyy"),
        ("seen > date + 2", "ny?n"),
        ("Sepal.Length between 2 and 3", "nyyn"),
    ] {
        assert_eq!(met(text), rows, "{text}");
    }
}

#[test]
fn a_mistaken_condition_names_its_cause() {
    for (text, cause) in [
        ("paid so fr>3", "did you mean 'paid so far'"),
        ("owed>many", "'many' is not one"),
        ("dept in ('Salse')", "did you mean 'Sales'"),
        ("owed>1 and gnee='Aa'", "did you mean 'gene'"),
        ("owed>1 and (gene='Aa'", "ends too early"),
        ("date>2024-01-31 and owed>1", "in quotes"),
    ] {
        assert!(met(text).contains(cause), "{text}: {}", met(text));
    }
    assert!("quality".parse::<Condition>().is_err() && "a + b".parse::<Condition>().is_err());
}

#[test]
fn a_condition_names_its_sides_and_its_columns() {
    let condition = |text: &str| text.parse::<Condition>().unwrap();
    assert_eq!(condition("OWED >= 7").sides(&table()).unwrap(), ["owed<7", "owed>=7"]);
    assert_eq!(condition("owed in (1)").sides(&table()).unwrap()[0], "not (owed in (1))");
    assert_eq!(condition("gene=Aa or owed>1").columns(&table()).unwrap(), [2, 1]);
}

#[test]
fn a_result_that_is_not_finite_is_missing_and_dates_subtract_to_days() {
    assert_eq!(derived("ratio = \"paid so far\" / owed").unwrap(), "[0.5, NaN, NaN, -0.25]");
    assert_eq!(derived("wait=seen - date").unwrap(), "[2.0, 10.0, NaN, 0.0]");
    assert_eq!(derived("x = abs(-owed) + ln(1) * 2").unwrap(), "[20.0, 0.0, 5.0, 4.0]");
    assert_eq!(derived("rich = income = '>50K'").unwrap(), "[1.0, 0.0, 1.0, 0.0]");
}

#[test]
fn a_mistake_is_pointed_at() {
    for (text, at) in [
        ("x = 1 / owd", 8),
        ("x = owed + * 2", 11),
        ("x = owed +", 10),
        ("x = 2 * gene", 8),
        ("x = lg(owed)", 4),
        ("x = owed--1", 8),
        ("x = owed owed", 9),
        ("owed = 1", 0),
    ] {
        assert_eq!(derived(text).unwrap_err().at, at, "{text}");
    }
    assert!(derived(&format!("x = {}1", "owed + ".repeat(100))).is_ok());
    assert!(derived(&format!("x = {}1", "owed + ".repeat(100_000))).is_err());
}

#[test]
fn derived_columns_see_missing_codes_and_each_other() {
    let derive: Vec<Derived> =
        ["a = owed * 2", "unused = 1", "b = A + 1"].map(|text| text.parse().unwrap()).into();
    let na = [NaRule { column: Some("owed".into()), value: "0".into() }];
    let view = with_derived(&table(), &derive, &na, Strictness::Training).unwrap();
    assert_eq!(format!("{:?}", view.instants(view.column("b").unwrap()).unwrap()), "[41.0, NaN, 11.0, 9.0]");
    assert_eq!(needed_for(&derive, ["b"]), [derive[0].clone(), derive[2].clone()]);
    // New rows may hold an old copy of the column, and may lack a level.
    let again = ["b = gene = 'bb'".parse().unwrap()];
    let renewed = with_derived(&view, &again, &[], Strictness::NewRows).unwrap();
    assert_eq!(renewed.instants(renewed.column("b").unwrap()).unwrap(), [0.0; 4]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn what_parses_prints_back_to_itself(text in "([a-cé<>= 0-9()'\"+-]| and | in ){0,12}") {
        if let Ok(condition) = text.parse::<Condition>() {
            prop_assert_eq!(condition.to_string().parse(), Ok(condition));
        }
    }
}
