//! Files of many pieces, and the limits.

use crate::Error;

use super::*;

/// Quoted line breaks and broken lines, so that some fall where pieces are cut.
fn messy() -> String {
    format!(
        "a,b,k,y\n{}{}",
        rows(20_000),
        format!("{}1,2,3,\"two\nlines\"\n1,broken\n", rows(30)).repeat(900)
    )
}

#[test]
fn neither_threads_nor_memory_change_the_table() {
    let sources = [source(messy())];
    let read = |threads, memory| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| table::read(&sources, &ReadOptions::default(), memory, &Task::default())).unwrap()
    };
    let roomy = read(1, MEMORY);
    assert!(roomy.chunk_rows().len() > 2);
    assert_eq!((roomy.rows(), roomy.reading.broken.len()), (20_000 + 31 * 900, 900));
    assert_eq!(roomy.line(roomy.rows() - 1), 20_001 + 33 * 900 - 2);
    for spilled in [read(3, 0), read(2, 1 << 20)] {
        assert!(cells(&spilled) == cells(&roomy));
        assert_eq!((spilled.chunk_rows(), &spilled.reading), (roomy.chunk_rows(), &roomy.reading));
        assert!(spilled.columns.iter().zip(&roomy.columns).all(|(a, b)| a.profile == b.profile));
        assert_eq!(spilled.chunk_of(2, &[3]).unwrap().text(3, 7), roomy.chunk(2).unwrap().text(3, 7));
    }
}

#[test]
fn line_ends_and_totals_are_found_in_any_piece() {
    for end in ["\r\n", "\r"] {
        let table = read(format!("a,b,k,y\n{}Total,1,2,\n", rows(40_000)).replace('\n', end));
        assert_eq!((table.rows(), table.line(39_999)), (40_000, 40_001));
    }
}

#[test]
fn progress_is_reported_and_work_can_be_cancelled() {
    let (text, task) = (messy(), Task::default());
    let read = || table::read(&[source(&text)], &ReadOptions::default(), MEMORY, &task);
    assert!(read().is_ok());
    assert_eq!(task.progress(), (text.len() as u64, Some(text.len() as u64)));
    task.cancel();
    assert_eq!(read().unwrap_err(), Error::Cancelled);
}

#[test]
fn limits_are_refusals() {
    assert!(refusal(format!("{}1\n", "1,".repeat(200_001)).repeat(2)).contains("over 200,000 columns"));
    assert!(refusal(clean() + &"x".repeat(40 << 20)).contains("the limit for a line"));
}

#[test]
fn a_column_that_turns_to_numbers_is_read_whole_whichever_way_it_ends() {
    let text = |last: &str| {
        let cell = |row: usize| {
            if row < 2000 {
                "pending".into()
            } else if row < 40_000 {
                format!("{row}.5")
            } else {
                last.replace('#', &row.to_string())
            }
        };
        format!("x,y\n{}", (0..60_000).map(|row| format!("{},a\n", cell(row))).collect::<String>())
    };
    let (numbers, words) = (read(text("#")), read(text("w#")));
    assert_eq!((numbers.columns[0].kind, numbers.columns[0].profile.filled), (Kind::Number, 58_000));
    assert_eq!((words.columns[0].kind, words.columns[0].profile.filled), (Kind::Text, 60_000));
}
