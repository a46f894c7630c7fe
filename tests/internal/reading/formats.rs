use std::fs;
use std::io::Write;

use super::*;

fn records() -> Vec<String> {
    let record = |line: &str| {
        let cell: Vec<&str> = line.split(',').collect();
        format!(r#"{{"a":{},"b":{},"k":{},"y":"{}"}}"#, cell[0], cell[1], cell[2], cell[3])
    };
    rows(60).lines().map(record).collect()
}

#[test]
fn compressed_files_are_unpacked_and_a_cut_one_is_refused() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(clean().as_bytes()).unwrap();
    for packed in [gzip.finish().unwrap(), zstd::encode_all(clean().as_bytes(), 1).unwrap()] {
        assert_clean(&read(&packed), "compressed");
        assert!(refusal(&packed[..packed.len() - 20]).contains("cut short"));
    }
}

#[test]
fn json_holds_a_table_in_several_ways() {
    let listed = records().join(",\n  ").replace(':', ":\n");
    for form in [
        records().join("\n"),
        format!("// made today\n{},", records().join(",\n")),
        format!("```json\n[{listed}]\n```"),
        format!("[{listed}]"),
        format!(r#"{{"n": 60, "data": [{listed}]}}"#),
    ] {
        assert_clean(&read(form), "JSON");
    }
    let layouts = [
        r#"{"x":{"0":1,"1":2},"y":{"0":"a","1":"b"}}"#,
        r#"{"0":{"x":1,"y":"a"},"1":{"x":2,"y":"b"}}"#,
        r#"{"x":[1,2],"y":["a","b"]}"#,
        r#"{"columns":["x","y"],"index":[0,1],"data":[[1,"a"],[2,"b"]]}"#,
        r#"[["x","y"],[1,"a"],[2,"b"]]"#,
    ];
    for layout in layouts {
        let table = read(layout);
        assert_eq!(names(&table), "x,y");
        assert_eq!(cells(&table), [["1", "a"], ["2", "b"]]);
    }
}

#[test]
fn json_records_may_nest_differ_and_break() {
    let table = read("{\"x\":NaN,\"m\":{\"p\":true}}\n{\"x\":2,\"late\":\"NaN ok\"}\n{\"x\":3,\"cut\":1\n");
    assert_eq!(names(&table), "x,m.p,late");
    assert_eq!(cells(&table), [["", "true", ""], ["2", "", "NaN ok"]]);
    assert!(notes(&table).contains("line 3"));
    assert!(refusal("[{\"x\":1},{\"x\"").contains("not valid JSON"));
}

#[test]
fn arff_has_escapes_comments_and_weights() {
    let table = read(
        "@relation r\n@attribute 'mother\\'s age' numeric % years\n@attribute t {'a\\', b', 10%} % levels\n@data\n\
         1,'a\\', b' % checked\n2,10%,{0.5}\n{0 3}, {2}\n",
    );
    assert_eq!(names(&table), "mother's age,t");
    assert_eq!(cells(&table), [["1", "a', b"], ["2", "10%"], ["3", "a', b"]]);
    assert!(notes(&table).contains("2 lines with a weight"));
}

#[test]
fn arff_declares_its_kinds_and_may_be_sparse() {
    let table = read(
        "% remark\n@RELATION r\n@attribute 'a b' real\n@attribute code {1, 2}\n@attribute y{'no, not',yes}\n@data\n\
         1.5,2,'no, not'\n% remark\n?,1,yes % why\n{0 4, 2 yes}\n{1 2}\n",
    );
    assert_eq!(
        (names(&table), kinds(&table)),
        ("a b,code,y".into(), vec![Kind::Number, Kind::Text, Kind::Text])
    );
    assert_eq!(
        cells(&table),
        [["1.5", "2", "no, not"], ["", "1", "yes"], ["4", "1", "yes"], ["0", "2", "no, not"]]
    );
}

#[test]
fn several_files_match_columns_by_name() {
    let other = Source::Bytes { name: "u".into(), bytes: b"Y;x\nb;2\n".as_slice().into() };
    let table = read_all(&[source("x,y\n1,a\n"), source(""), other], &ReadOptions::default()).unwrap();
    assert_eq!(cells(&table), [["1", "a"], ["2", "b"]]);
    assert_eq!((table.part(1), table.line(1), table.name.as_str()), (Some("u"), 2, "t and 2 more"));
    let mismatch = read_all(&[source("x,y,k\n1,a,2\n"), source("x,y,z\n1,a,2\n")], &ReadOptions::default());
    assert!(mismatch.unwrap_err().to_string().contains("a column 'z'"));
}

#[test]
fn a_folder_gives_its_parts_and_their_keys() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("y=a%2Fb/part-10.csv", "x,z\n2,0\n"),
        ("y=a%2Fb/part-9.csv", "x,z\n1,0\n"),
        ("y=__HIVE_DEFAULT_PARTITION__/part-0.csv", "x,z\n0,0\n"),
        ("_SUCCESS", ""),
        ("README.txt", "Read me"),
        ("extra.tsv", "x\tz\n9\t9\n"),
    ];
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let table = read_all(&[Source::Path(folder.path().into())], &ReadOptions::default()).unwrap();
    assert_eq!(cells(&table), [["0", "0", ""], ["1", "0", "a/b"], ["2", "0", "a/b"]]);
    assert!(notes(&table).contains("passed over: extra.tsv."));
}

#[cfg(unix)]
#[test]
fn a_named_pipe_can_be_read_twice() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    let sources = [Source::Path(path.clone())];
    std::thread::spawn(move || fs::write(path, clean()));
    assert_clean(&read_all(&sources, &ReadOptions::default()).unwrap(), "pipe");
    assert_eq!(
        read_all(&sources, &ReadOptions { header: Some(false), ..Default::default() }).unwrap().rows(),
        61
    );
}
