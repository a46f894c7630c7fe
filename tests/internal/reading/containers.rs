//! Archives, folders that hold dead files, and formats that are refused by name.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;

use super::binary::{of_every_type, parquet_file};
use super::*;

pub fn zip_file(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).expect("a member");
        zip.write_all(bytes).expect("written");
    }
    zip.finish().expect("finished").into_inner()
}

fn tar_gz_file(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).expect("a member");
    }
    tar.into_inner().and_then(|gzip| gzip.finish()).expect("finished")
}

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("made");
        fs::write(path, bytes).expect("written");
    }
    folder
}

fn read_inside(folder: &TempDir, paths: &[&str]) -> Result<Table> {
    let sources: Vec<_> = paths.iter().map(|path| Source::Path(folder.path().join(path))).collect();
    read_all(&sources, &ReadOptions::default())
}

#[test]
fn an_archive_gives_the_table_inside() {
    let text = clean();
    let files =
        [("README.txt", &b"Collected in May"[..]), ("data/t.csv", text.as_bytes()), ("__MACOSX/t.csv", b"x")];
    for archive in [zip_file(&files), tar_gz_file(&files)] {
        assert_clean(&read(archive), "an archive");
    }
}

#[test]
fn one_of_several_tables_in_an_archive_is_chosen_by_name() {
    let archive = zip_file(&[("train.csv", clean().as_bytes()), ("test.csv", b"a,b\n1,2\n")]);
    assert!(refusal(&archive).contains("--sheet"));
    let choose = |name: &str| {
        read_all(&[source(&archive)], &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_clean(&choose("train.csv").unwrap(), "a member");
    assert!(choose("trian.csv").unwrap_err().to_string().contains("train.csv"));
}

#[test]
fn a_part_with_an_unusual_extension_is_read_or_named() {
    let part = parquet_file(of_every_type());
    let folder = folder_of(&[
        ("a.parquet", &part),
        ("b.parquet.gzip", &part),
        ("c.0001", &part),
        ("a.parquet.old", &part),
    ]);
    let table = read_inside(&folder, &[""]).unwrap();
    assert_eq!(table.rows(), 12);
    assert!(notes(&table).contains("passed over: a.parquet.old"));
}

#[test]
fn folders_named_one_by_one_keep_the_key_that_tells_them_apart() {
    let folder = folder_of(&[("run=1/y=a/p.csv", b"x,z\n1,0\n"), ("run=1/y=b/p.csv", b"x,z\n2,0\n")]);
    for paths in [["run=1/y=a", "run=1/y=b"], ["run=1/y=a/p.csv", "run=1/y=b/p.csv"]] {
        assert_eq!(cells(&read_inside(&folder, &paths).unwrap()), [["1", "0", "a"], ["2", "0", "b"]]);
    }
}

#[test]
fn a_table_that_keeps_dead_rows_is_refused_by_name() {
    for (log, format) in [
        ("_delta_log/0.json", "Delta Lake"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ] {
        let folder =
            folder_of(&[(log, b"{}"), ("data/k=1/a.csv", b"x,y\n1,2\n"), ("data/k=1/b.csv", b"x,y\n1,2\n")]);
        for paths in [&[""][..], &["data/k=1"], &["data/k=1/a.csv", "data/k=1/b.csv"]] {
            assert!(
                read_inside(&folder, paths).unwrap_err().to_string().contains(format),
                "{format}: {paths:?}"
            );
        }
    }
}

#[test]
fn a_hugging_face_data_set_gives_only_its_live_files() {
    let part = super::binary::ipc_file(of_every_type());
    let state = br#"{"_data_files": [{"filename": "data-0.arrow"}]}"#;
    let files = [("d/data-0.arrow", &part[..]), ("d/cache-1f.arrow", &part), ("d/state.json", state)];
    assert_eq!(read_inside(&folder_of(&files), &[""]).unwrap().rows(), 4);
    assert_eq!(read(zip_file(&files)).rows(), 4);
}

#[test]
fn a_foreign_format_is_named_with_its_conversion() {
    for (start, advice) in [
        (&b"<stata_dta><header>"[..], "read_stata"),
        (b"$FL2@(#) IBM SPSS", "read_spss"),
        (b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", "read_sas"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"X\n\0\0\0\x03", "readRDS"),
        (b"SQLite format 3\0", "sqlite3"),
        (b"\x80\x05\x95", "read_pickle"),
    ] {
        assert!(refusal(start).contains(advice), "{advice}");
    }
}
