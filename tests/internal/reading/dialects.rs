use crate::table::Separator;

use super::*;

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn every_dialect_gives_the_same_table_and_can_be_named() {
    let (text, body) = (clean(), rows(60));
    let aligned = |line: &str| line.split(',').map(|cell| format!("{cell:>9}")).collect();
    let forms = [
        ("Windows line ends", text.replace('\n', "\r\n")),
        ("old Mac line ends", text.replace('\n', "\r")),
        ("doubled returns", text.replace('\n', "\r\r\n")),
        ("no last line end", text.trim_end().into()),
        ("a byte-order mark", format!("\u{feff}{text}")),
        ("decimal commas", text.replace(',', ";").replace('.', ",")),
        ("tabs", text.replace(',', "\t")),
        ("pipes", text.replace(',', "|")),
        ("carets", text.replace(',', "^")),
        ("blanks", text.replace(',', " ")),
        (
            "tabs and blanks",
            each_line(&text, |line| line.replacen(',', "\t\t", line.len() % 3).replace(',', " ")),
        ),
        ("a few doubled tabs", text.replace(',', "\t").replacen("\tspät", "\t\tspät", 3)),
        ("aligned columns", each_line(&text, aligned)),
        ("padding", text.replace(',', " , ")),
        ("all in quotes", each_line(&text, |line| format!("\"{}\"", line.replace(',', "\", \"")))),
        ("a separator after each line", text.replace('\n', ",\n")),
        ("a separator after the header", format!("a,b,k,y,\n{body}")),
        ("a separator after the rows", format!("a,b,k,y\n{}", body.replace('\n', ",\n"))),
        ("a separator line", format!("sep=;\n{}", text.replace(',', ";"))),
        ("a title", format!("Export of 3 May\n\n{text}")),
        ("a padded title", format!("Export,,,\n,,,\n{text}")),
        ("export details", format!("Site,North,Year,2024\nRows,60,Columns,4\n{text}")),
        ("many export details", format!("{}{text}", "Setting,on\n".repeat(90))),
        ("many comments", format!("{}{text}", "# one, two, three, four\n".repeat(20_000))),
        ("a commented header", format!("# {text}")),
        ("group names", format!("Size,,Other,\n{text}")),
        ("codes above the names", format!(",X1,X2,Y\n{text}")),
        ("units", format!("a,b,k,y\nmm,kg,count,\n{body}")),
        ("units in brackets", format!("a,b,k,y\n(mm),(kg),(n),(class)\n{body}")),
        ("blank rows", text.replacen("spät\n", "spät\n\n  \n,,,\n", 3) + ",,,\n\n"),
        ("a total", format!("{text}Total,300000,12,\n")),
        ("a total under the class", format!("{text}1.5,300000,12,Total\n")),
        ("sums set apart", format!("{text}\n1.5,300000,12,\n")),
        ("a source", format!("{text}\nSource: the office, 2024\n")),
        ("a code fence", format!("```csv\n{text}```\n")),
        (
            "Markdown",
            each_line(&format!("a,b,k,y\n---,---,---,---\n{body}"), |line| {
                format!("| {} |", line.replace(',', " | "))
            }),
        ),
        ("psql", format!("a|b|k|y\n---+---+---+---\n{}(60 rows)\n", body.replace(',', " | "))),
    ];
    for (what, form) in forms {
        let table = read(&form);
        assert_eq!(names(&table), "a,b,k,y", "{what}");
        assert_clean(&table, what);
        assert_clean(&read_with(&form, table.reading.resolved), what);
    }
}

#[test]
fn encodings_are_recognised_or_named() {
    let text = clean();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_clean(&read(&utf16), "UTF-16");
    assert_clean(&read(encoding_rs::WINDOWS_1252.encode(&text).0), "Windows");
    assert!(refusal(&utf16[2..]).contains("--encoding utf-16"));
    assert_clean(
        &read_with(&utf16[2..], ReadOptions { encoding: Some("utf-16".into()), ..Default::default() }),
        "named",
    );
}

#[test]
fn a_first_line_of_data_is_no_header() {
    assert_clean(&read(rows(60)), "numbers");
    assert_clean(&read(rows(60).replace(',', ";").replace('.', ",")), "decimal commas");
    assert_eq!(names(&read(rows(60))), "c1,c2,c3,c4");
    assert_eq!(read(format!("x,2.5,3,spät\n{}", rows(60))).rows(), 61);
    let words = "red,small,yes\nblue,large,no\nred,large,no\n".repeat(5);
    assert_eq!(
        (read(&words).rows(), names(&read(format!("colour,size,y\n{words}")))),
        (15, "colour,size,y".into())
    );
}

#[test]
fn a_column_may_be_named_after_one_of_its_levels() {
    assert_eq!(names(&read(format!("length,spam\n{}", "12,spam\n30,ham\n".repeat(9)))), "length,spam");
    assert_eq!(names(&read(format!("sex,smoker\n{}", "f,smoker\nm,never\n".repeat(9)))), "sex,smoker");
}

#[test]
fn names_may_be_numbers() {
    for header in ["0,1,2,y", "0,1,2,3", "1990,2000,2005,class", "2019,2020,total,class"] {
        assert_eq!(names(&read(format!("{header}\n{}", rows(60)))), header);
    }
}

#[test]
fn names_are_made_unique_and_row_names_get_one() {
    let table = read(format!("a,a,,a_2\n{}", rows(9)));
    assert_eq!(names(&table), "a,a_3,c3,a_2");
    assert!(table.columns[2].unnamed && !read(rows(9)).columns[2].unnamed);
    assert_eq!(names(&read(format!("b,k,y\n{}", rows(9)))), "c1,b,k,y");
    assert_eq!(names(&read(format!("#,b,k,y\n{}", rows(9)))), "#,b,k,y");
}

#[test]
fn a_header_of_the_wrong_length_is_never_passed_over() {
    assert!(notes(&read(format!("a,b,k,y,z\n{}", rows(9)))).contains("'z' is missing in them"));
    let unquoted = format!("a,b,y\n{}", "1,5,2,5,x\n3,5,4,5,z\n".repeat(5));
    assert!(refusal(unquoted).contains("3 names over rows of 5 fields; numbers with a decimal"));
    assert!(
        refusal(each_line(&clean(), |line| format!("\"{line}\""))).contains("each whole line is in quotes")
    );
}

#[test]
fn options_overrule_guesses() {
    let headless = read_with(clean(), ReadOptions { header: Some(false), ..Default::default() });
    assert_eq!((headless.rows(), names(&headless)), (61, "c1,c2,c3,c4".into()));
    assert_eq!(read_with(rows(60), ReadOptions { header: Some(true), ..Default::default() }).rows(), 59);
    let skipping = ReadOptions { skip_rows: Some(2), ..Default::default() };
    assert_clean(&read_with(format!("1,2,3,x\n4,5,6,x\n{}", rows(60)), skipping), "skipped");
    let colons = clean().replace(',', ":");
    assert!(refusal(&colons).contains("--separator :"));
    assert_clean(
        &read_with(colons, ReadOptions { separator: Some(Separator::Char(':')), ..Default::default() }),
        ":",
    );
}

#[test]
fn blanks_inside_values_do_not_split_them() {
    assert_eq!(column(&read("city\nNew York\nLos Angeles\nParis\nRome\n"), "city").len(), 4);
    let aligned = format!("x    y\n{}", "1.5  big cat\n2.5  dog\n3.5  dog\n".repeat(4));
    assert_eq!(column(&read(aligned), "y")[..2], ["big cat", "dog"]);
}

#[test]
fn a_blank_inside_an_aligned_value_parts_nothing() {
    let cities = ["San José", "New York", "Paris"];
    let row = |row: usize| format!("{row:<2} {:>8} {:>4} {}\n", cities[row % 3], row * 37, row % 2);
    let table = read(format!("       city size y\n{}", (0..30).map(row).collect::<String>()));
    assert_eq!((names(&table), table.rows()), ("c1,city,size,y".into(), 30));
    assert_eq!(column(&table, "city")[..3], cities);
}

#[test]
fn commas_inside_unquoted_vectors_do_not_outvote_the_tabs() {
    for vector in ["[0.5, 1.5, 2, 3]", "{0.5,1.5,2,3}"] {
        let table = read(format!("e\ty\n{}", format!("{vector}\t1\n").repeat(30)));
        assert_eq!(kinds(&table), [Kind::Vector, Kind::Number], "{vector}");
    }
}
