//! The model file: a classifier as versioned JSON, with a record of where it came from.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::refuse;
use crate::model::Model;
use crate::table::NaRule;
use crate::{Error, Result};

const FORMAT: &str = "sepscope-model";
const VERSION: u64 = 2;

#[derive(Serialize)]
struct ModelFile<'a> {
    format: &'a str,
    version: u64,
    sepscope: &'a str,
    command: &'a str,
    model: &'a Model,
}

/// `command` is recorded for people; nothing reads it back.
pub fn write_model(model: &Model, command: &str, out: &mut dyn Write) -> io::Result<()> {
    let file = ModelFile { format: FORMAT, version: VERSION, sepscope: crate::VERSION, command, model };
    serde_json::to_writer_pretty(&mut *out, &file)?;
    writeln!(out)
}

pub fn load_model(path: &Path) -> Result<Model> {
    let name = path.display();
    let unreadable =
        |error: &dyn std::error::Error| Error::Model(format!("cannot read {name}: {error}").into());
    let damaged = |error: &dyn std::error::Error| {
        Error::Model(format!("{name} is a damaged model ({error}); fit it again").into())
    };
    let file = File::open(path).map_err(|error| unreadable(&error))?;
    let mut saved: Value = match serde_json::from_reader(BufReader::new(file)) {
        Err(error) if error.is_io() => return Err(unreadable(&error)),
        Err(error) if error.is_eof() => return Err(damaged(&error)),
        parsed => parsed.unwrap_or_default(),
    };
    if saved["format"] != FORMAT {
        refuse!(
            Model,
            "{name} is not a sepscope model; make one with `sepscope fit`, and name it before the table"
        );
    }
    if !saved["version"].as_u64().is_some_and(|version| (1..=VERSION).contains(&version)) {
        refuse!(
            Model,
            "{name} is a model of version {}, and this sepscope reads versions up to {VERSION}; upgrade it",
            saved["version"]
        );
    }
    // Version 1 had a softmax without a curve.
    if let Some(sharpness) = saved["model"].get("sharpness") {
        let log_priors = &saved["model"]["log_priors"];
        saved["model"]["calibration"] =
            json!({ "sharpness": sharpness, "log_priors": log_priors, "curve": [] });
    }
    let mut model = Model::deserialize(&saved["model"]).map_err(|error| damaged(&error))?;
    model.na.extend(missing_codes_in_encoder(&saved["model"]));
    model.check().map_err(|error| damaged(&error))?;
    Ok(model)
}

/// Version 1 kept a column's numeric missing codes with its encoding, as `gaps`.
fn missing_codes_in_encoder(model: &Value) -> Vec<NaRule> {
    let mut rules = Vec::new();
    for encoding in model["encoder"]["columns"].as_array().into_iter().flatten() {
        let column = encoding["column"].as_str().map(String::from);
        let codes = encoding["gaps"].as_array().into_iter().flatten();
        rules.extend(codes.map(|code| NaRule { column: column.clone(), value: code.to_string() }));
    }
    rules
}
