//! Measures an OpenDocument workbook before it is opened. calamine holds each of its sheets as a whole rectangle, which
//! one far cell can make huge.

use std::io::{self, BufRead};

/// The cells, filled or not, from the top left corner of each sheet in `content.xml` to its last filled row and column.
pub fn rectangle_cells(content: impl BufRead) -> io::Result<u64> {
    let (mut earlier_sheets, mut row, mut column, mut height, mut width) = (0u64, 0u64, 0u64, 0u64, 0u64);
    for tag in content.split(b'<') {
        let tag = tag?;
        let tag = String::from_utf8_lossy(&tag);
        let repeats = |attribute: &str| {
            let count =
                tag.split_once(attribute).and_then(|(_, rest)| rest.split('"').nth(1)?.parse::<u32>().ok());
            u64::from(count.unwrap_or(1))
        };
        match tag.split([' ', '>', '/']).next() {
            Some("table:table") => {
                earlier_sheets = earlier_sheets.saturating_add(height.saturating_mul(width));
                (row, height, width) = (0, 0, 0);
            }
            Some("table:table-row") => (row, column) = (row + repeats("number-rows-repeated"), 0),
            Some("table:table-cell" | "table:covered-table-cell") => {
                column += repeats("number-columns-repeated");
                if tag.contains("office:value-type") {
                    (height, width) = (row, width.max(column));
                }
            }
            _ => {}
        }
    }
    Ok(earlier_sheets.saturating_add(height.saturating_mul(width)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_rows_and_columns_count_only_before_a_filled_cell() {
        let filled = r#"<table:table-cell office:value-type="float"/>"#;
        let columns = r#"<table:table-cell table:number-columns-repeated="99"/>"#;
        let rows =
            format!(r#"<table:table-row table:number-rows-repeated="999">{columns}</table:table-row>"#);
        let cells = |sheet: String| rectangle_cells(format!("<table:table a>{sheet}").as_bytes()).unwrap();
        assert_eq!(cells(format!("<table:table-row>{filled}{columns}</table:table-row>{rows}")), 1);
        assert_eq!(cells(format!("{rows}<table:table-row>{columns}{filled}</table:table-row>")), 100_000);
    }
}
