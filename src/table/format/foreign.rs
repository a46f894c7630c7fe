//! Files that sepscope knows by sight but does not read. Each is refused by name, with the way to convert it.

use crate::Result;
use crate::error::refuse;

/// Enough for the marks of every format.
pub const MARK_BYTES: usize = 32;

const PICKLE: &str = "a Python pickle, which could run code when read; if you trust it, convert it with pandas.read_pickle(FILE).to_parquet('table.parquet')";
pub const PYTORCH: &str =
    "a PyTorch pickle, which could run code when read; save its tensors with safetensors.torch.save_file";

/// Refuses a file that starts with the mark of a format which cannot be read.
pub fn check_binary(name: &str, head: &[u8]) -> Result<()> {
    let has = |mark: &[u8]| head.starts_with(mark);
    let has_at = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let what = if has(b"<stata_dta>") || matches!(head, [102..=115, 1 | 2, 1, 0, ..]) {
        "a Stata file; convert it with pandas.read_stata(FILE).to_parquet('table.parquet')"
    } else if has(b"$FL2") || has(b"$FL3") {
        "an SPSS file; convert it with pandas.read_spss(FILE).to_parquet('table.parquet')"
    } else if has_at(12, b"\xc2\xea\x81\x60") || has(b"HEADER RECORD*******LIB") {
        "a SAS file; convert it with pandas.read_sas(FILE, encoding='latin-1').to_parquet('table.parquet')"
    } else if has(b"\x89HDF\r\n") {
        "an HDF5 file; convert it with pandas.read_hdf(FILE).to_parquet('table.parquet'), or save its arrays with numpy.savez"
    } else if has(b"MATLAB 5.0 MAT") || has(b"MATLAB 7.3 MAT") {
        "a MATLAB file; convert its table with writetable(T, 'table.csv')"
    } else if has(b"X\n\0\0\0") {
        "an RDS file of R's; convert it with write.csv(readRDS(FILE), 'table.csv')"
    } else if has(b"RDX2\n") || has(b"RDX3\n") {
        "an RData file of R's; convert it with write.csv(get(load(FILE)), 'table.csv')"
    } else if has(b"SQLite format 3\0") {
        "a SQLite database; export a table with sqlite3 -header -csv FILE 'select * from NAME' > table.csv"
    } else if has_at(8, b"DUCK") && has_at(13, b"\0\0\0") {
        "a DuckDB database; export a table with duckdb FILE \"copy NAME to 'table.parquet'\""
    } else if has(b"Obj\x01") {
        "an Avro file; convert it with polars.read_avro(FILE).write_parquet('table.parquet')"
    } else if has(b"ORC") && head.iter().any(|&byte| byte < b'\t') {
        "an ORC file; convert it with pandas.read_orc(FILE).to_parquet('table.parquet')"
    } else if has(b"FEA1\0") {
        "a Feather file of version 1; convert it with pandas.read_feather(FILE).to_parquet('table.parquet')"
    } else if has(b"%%MatrixMarket") {
        "a Matrix Market file; convert it with numpy.save('X.npy', scipy.io.mmread(FILE).toarray())"
    } else if matches!(head, [0x80, 2..=5, ..]) {
        PICKLE
    } else if matches!(
        head,
        [b'B', b'Z', b'h', _, b'1', b'A', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..]
    ) || has(b"Rar!\x1a")
    {
        "compressed in a way other than gzip, zstd or zip; unpack it first"
    } else {
        return Ok(());
    };
    refuse!(Table, "{name} is {what}")
}

/// Refuses what a failed download leaves under a table's name.
pub fn check_text(name: &str, head: &str) -> Result<()> {
    let start = head.trim_start().get(..5).unwrap_or_default().to_lowercase();
    if ["<!doc", "<html", "<?xml", "<tabl", "%pdf-"].contains(&start.as_str()) {
        refuse!(
            Table,
            "{name} is a web page or a document, not a table; download the raw file, or save it as CSV"
        );
    }
    if head.starts_with("version https://git-lfs") {
        refuse!(Table, "{name} is only a Git LFS pointer to the table; fetch it with git lfs pull");
    }
    Ok(())
}
