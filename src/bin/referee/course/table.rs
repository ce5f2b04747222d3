//! CSV as spreadsheets save it.

use anyhow::Result;

use crate::exit::bad_input;
use crate::visible;

const SEPARATORS: [u8; 4] = *b",;\t|";

#[derive(Clone)]
pub struct Row {
    pub line: u64,
    /// Without the spaces around them, or what a spreadsheet added to keep them as text.
    pub cells: Vec<String>,
    /// Exactly as the file has them.
    pub written: Vec<String>,
}

impl Row {
    /// Empty if there is no such column, or the row ends before it.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|at| self.cells.get(at)).map_or("", String::as_str)
    }

    /// The first column with one of these headers, whatever its case and spacing.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.cells.iter().position(|cell| plain_header(cell) == plain_header(name)))
    }
}

fn plain_header(header: &str) -> String {
    let letters: String = header.chars().filter(|symbol| symbol.is_alphanumeric()).collect();
    if letters.is_empty() { header.to_owned() } else { letters.to_lowercase() }
}

fn rows(text: &str, separator: u8) -> csv::Result<Vec<Row>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    // Excel keeps leading zeros as ="007" or '007.
    let plain = |cell: &str| {
        let cell = cell.trim();
        let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        quoted
            .or(cell.strip_prefix('\'').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit())))
            .unwrap_or(cell)
            .to_owned()
    };
    let row = |record: csv::StringRecord| {
        // The position is where the reader began, which is before any empty lines.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let skipped = text.bytes().skip(start).take_while(|&byte| byte == b'\n').count() as u64;
        Row {
            line: record.position().map_or(0, csv::Position::line) + skipped,
            cells: record.iter().map(plain).collect(),
            written: record.iter().map(str::to_owned).collect(),
        }
    };
    let all = reader.records().map(|record| record.map(row)).collect::<csv::Result<Vec<_>>>()?;
    Ok(all.into_iter().filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect())
}

/// The rows from the header on. `find_header` gives its place, and the separator that gives the widest one wins.
pub fn read(file: &str, text: &str, find_header: impl Fn(&[Row]) -> Option<usize>) -> Result<Option<Vec<Row>>> {
    let mut tables = Vec::new();
    for separator in SEPARATORS {
        let mut rows = rows(text, separator).map_err(|cause| bad_input(format!("{file}: {cause}")))?;
        tables.extend(find_header(&rows).map(|header| rows.split_off(header)));
    }
    Ok(tables.into_iter().rev().max_by_key(|rows| rows[0].cells.len()))
}

/// Keeps a spreadsheet from taking a student's text for a formula.
pub fn as_text(text: &str) -> String {
    as_lines(&text.replace('\n', "\\n"))
}

/// The same, for a cell that may have several lines.
pub fn as_lines(text: &str) -> String {
    let text = visible::harmless(text);
    if text != "-" && text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

pub fn write(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| csv.write_record(row))?;
    Ok(csv.into_inner()?)
}
