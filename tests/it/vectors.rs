//! Embeddings and tables with samples in columns, from file to prediction.

use crate::common::{Folder, sample};

#[test]
fn a_model_of_a_long_vector_saves_loads_and_predicts() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut records = |count: usize| -> String {
        let record = |row: usize| {
            let vector: Vec<f32> = (0..1200).map(|_| random.f32() + (row % 2) as f32 / 4.0).collect();
            format!("{{\"e\": {vector:?}, \"y\": {}}}\n", row % 2)
        };
        (0..count).map(record).collect()
    };
    let folder = Folder::with("t.jsonl", records(40));
    folder.write("new.jsonl", records(6));
    folder.output("fit t.jsonl -l y -o model.json");
    let predictions = folder.output("predict model.json new.jsonl");
    assert_eq!(predictions.lines().skip(1).map(|line| &line[..1]).collect::<String>(), "010101");
    folder.write("none.csv", "e\n");
    assert_eq!(folder.output("predict model.json none.csv").lines().count(), 1);
}

#[test]
fn new_samples_in_columns_are_turned_as_the_fitted_ones_were() {
    let table = sample("expression");
    let folder = Folder::with("t.csv", &table);
    let unlabelled: Vec<&str> = table.lines().filter(|line| !line.starts_with("tissue")).collect();
    folder.write("new.csv", unlabelled.join("\n"));
    folder.output("fit t.csv -l tissue -o model.json");
    let predictions = folder.output("predict model.json new.csv");
    assert_eq!(predictions.lines().count(), 46);
    assert_eq!(predictions, folder.output("predict model.json t.csv"));
}
