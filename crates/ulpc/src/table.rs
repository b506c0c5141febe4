//! Tables for the terminal.

use anyhow::{Context, Result};
use comfy_table::{Table, presets};

use crate::output::write_standard_output;

pub fn render<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt() + "\n"
}

pub fn print(text: &str) -> Result<()> {
    write_standard_output(text.as_bytes()).context("cannot write to standard output")
}
