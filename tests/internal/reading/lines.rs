use super::*;

#[test]
fn a_broken_line_is_counted_and_rows_know_their_lines() {
    for broken in ["1,2,x", "1,2,3,x,y", "1,2"] {
        let table = read(format!("a,b,k,y\n{}{broken}\n\n{}", rows(20), rows(20)));
        assert_eq!((table.rows(), &table.reading.broken[..]), (40, &[20][..]), "{broken}");
        assert_eq!([0, 19, 20].map(|row| table.line(row)), [2, 21, 24]);
        assert!(table.reading.notes[0].serious && notes(&table).contains("line 22: "), "{}", notes(&table));
    }
}

#[test]
fn a_record_of_empty_fields_keeps_its_place_but_a_blank_line_has_none() {
    let table = read(format!("a,b,k,y\n,,,\n{0}\n,,,\n{0}", rows(9)));
    assert_eq!((table.rows(), &table.reading.broken[..], notes(&table)), (18, &[0, 9][..], String::new()));
    assert_eq!(read("x\n1\n\n\"\"\n2\n").reading.broken, [1]);
}

#[test]
fn a_short_line_that_lacks_only_text_is_a_row_with_a_warning() {
    let table = read(format!("a,b,k,y\n{}1,2,3\n4,5,6,\n{}", rows(20), rows(20)));
    assert_eq!((table.rows(), table.reading.broken.len(), table.columns[3].profile.missing), (42, 0, 2));
    assert!(table.reading.notes[0].serious && notes(&table).contains("line 22: 1 line with too few fields"));
}

#[test]
fn many_broken_lines_are_refused_with_the_likely_cause() {
    let message = refusal(clean() + &"1,2,3,Smith, John\n".repeat(20));
    assert!(message.starts_with("t, line 62: 5 fields where the header has 4, and 20 of 80"), "{message}");
    assert!(message.contains("need quotes"));
}

#[test]
fn stacked_tables_lose_only_their_titles() {
    let table = read(format!("{}\nSecond region\n# a remark\n{}", clean(), clean()));
    assert_eq!((table.rows(), table.reading.broken.len()), (120, 0));
    assert!(
        notes(&table).contains("line 65: the header repeats") && notes(&table).contains("'Second region'")
    );
    let words = format!("colour,y\n{}", "red,yes\nblue,no\n".repeat(5));
    assert_eq!(read(words.repeat(2)).rows(), 20);
}

#[test]
fn another_table_above_is_worth_a_warning() {
    let table = read(format!("p,q\n{}\n{}", "1,2\n".repeat(9), clean()));
    assert_eq!((table.rows(), table.reading.notes[0].serious), (60, true));
}

#[test]
fn stray_quotes_swallow_no_rows() {
    for (first, second) in
        [("5\" pipe", "7\" pipe"), ("\"open", "\"again"), ("\"open", "shut\""), ("\"", "\"")]
    {
        let table = read(format!("a,b,k,y\n{0}1,2,3,{first}\n{0}1,2,3,{second}\n{0}", rows(10)));
        assert_eq!((table.rows(), column(&table, "y")[10].as_str()), (32, first));
    }
}

#[test]
fn quoted_fields_keep_their_separators_quotes_and_line_breaks() {
    let fields =
        ["\"a, b\"", "\"say \"\"hi\"\"\"", "\"two,\nlines\"", "\"a \"big\" one\"", "\"x \\\"y\\\" z\""];
    let table = read(format!("n,text\n{}", fields.map(|field| format!("1,{field}\n")).concat()));
    assert_eq!(column(&table, "text"), ["a, b", "say \"hi\"", "two,\nlines", "a \"big\" one", "x \"y\" z"]);
    assert_eq!(table.line(3), 6);
    let single = read(format!("name,x\n{}", "'Smith, J',1.5\nJones,2\n".repeat(5)));
    assert_eq!(column(&single, "name")[0], "Smith, J");
}

#[test]
fn a_last_row_is_not_mistaken_for_a_total() {
    assert_eq!(read("name,x,y\nAnn,1,0\nBob,2,1\nChloe,3,0\nMax,4,1\n").rows(), 4);
    assert_eq!(read("loss,x,y\npartial,1,0\ntotal,2,1\npartial,3,0\ntotal,4,1\n").rows(), 4);
    assert_eq!(read(clean().replace('\n', "\n\n") + "1,2,,spät\n").rows(), 61);
}

#[test]
fn what_is_no_table_is_refused_by_name() {
    let picture: Vec<u8> = b"\x89PNG\r\n\x1a\n".iter().copied().chain((0..=255).cycle().take(9999)).collect();
    let cases: [(&[u8], &str); 5] = [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"a,b,y\n", "no rows"),
        (b"<!DOCTYPE html>\n<p>Sign in, please</p>\n", "web page"),
        (&picture, "not a table"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(bytes).contains(cause), "{cause}");
    }
}

#[test]
fn empty_last_fields_may_be_left_off() {
    let ends = ["", ",7", "", ",8,9", ""];
    for ends in [&ends[..], &ends[..3]] {
        let lines = rows(60)
            .lines()
            .zip(ends.iter().cycle())
            .map(|(line, end)| format!("{line}{end}\n"))
            .collect::<String>();
        let table = read(format!("a,b,k,y,p,q\n{lines}"));
        assert_eq!((names(&table).as_str(), table.rows()), ("a,b,k,y,p,q", 60));
        assert_eq!(column(&table, "p")[..2], ["", "7"]);
    }
}

#[test]
fn lines_of_words_with_a_field_too_many_do_not_widen_the_table() {
    let (whole, split) = ("red,big,yes\nblue,small,no\n".repeat(15), "red,big, wide,yes\n");
    let table = read(format!("colour,size,y\n{split}{whole}{split}{whole}"));
    assert_eq!((names(&table).as_str(), table.rows()), ("colour,size,y", 60));
}

#[test]
fn a_cell_may_hold_many_lines_even_if_each_has_as_many_commas_as_a_row() {
    for lines in [5, 3000] {
        let text = format!("first\n{}", "one, two, three\n".repeat(lines) + "four, five, six");
        let table = read(format!("n,y,text\n{}", format!("1,a,\"{text}\"\n2,b,\"{text}\"\n").repeat(5)));
        assert_eq!((table.rows(), &column(&table, "text")[9]), (10, &text));
    }
}

#[test]
fn lines_may_turn_short_after_the_first_ones_but_a_few_are_damage() {
    let table = |short: usize| {
        read(format!("Export, May\ny,a,b\n{}{}", "x,1.5,2\nz,2.5,3\n".repeat(500), "x,3.5\n".repeat(short)))
    };
    assert_eq!((table(200).rows(), table(200).columns[2].profile.missing), (1200, 200));
    assert_eq!((table(5).rows(), table(5).reading.broken.len()), (1000, 5));
    assert_eq!(read(format!("Export, May\ny,a,b\n{}", "x,1.5\nz,2.5\nx,3.5,1\n".repeat(9))).rows(), 27);
}
