//! Finds the table in lines of cells, as text files and sheets hold them: among titles, units, comments and totals.

mod footer;
mod header;
mod layout;
mod new_rows;
mod record;
mod rows;
mod short_lines;
mod top;

pub use footer::{FOOTER_LINES, set_aside_footer};
pub use layout::{LineHabits, TableLayout};
pub use new_rows::line_with_names;
pub use record::{CellKind, Record, is_comment, usual_width};
pub use rows::ChunkBuilder;
