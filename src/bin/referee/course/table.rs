//! CSV as spreadsheets save it.

use std::fmt::Display;

use anyhow::Result;

use crate::document::Document;
use crate::exit::bad_input;
use crate::visible;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many rows, since titles may stand above it.
const MOST_TITLE_ROWS: usize = 20;
pub const MISFIT: &str = "this row does not fit the header; look for a stray separator or quote";

#[derive(Clone, Default)]
pub struct Row {
    pub line: u64,
    /// Without the spaces around them, or what a spreadsheet added to keep them as text.
    pub cells: Vec<String>,
    /// Exactly as the file has them.
    pub written: Vec<String>,
    pub separator: char,
    /// The line of a quote that opens a cell and does not close it.
    pub unclosed_quote: Option<u64>,
}

impl Row {
    /// Empty if there is no such column, or the row ends before it.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|at| self.cells.get(at)).map_or("", String::as_str)
    }

    pub fn is_wider_than(&self, header: &Self) -> bool {
        self.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty())
    }

    pub fn mistake(&self, file: &str, cause: impl Display) -> anyhow::Error {
        bad_input(format!("{file}:{}: {cause}", self.line))
    }

    /// For a row of several lines, the rows that those would be without their quotes. Two stray quotes make one row of
    /// all that is between them.
    pub fn lines_as_rows(&self) -> Vec<Self> {
        let whole = self.written.join(&self.separator.to_string());
        let row = |(text, line): (&str, u64)| {
            let written: Vec<_> = text.split(self.separator).map(|cell| cell.replace('"', "")).collect();
            Self { line, cells: written.iter().map(|cell| plain_cell(cell)).collect(), written, ..Self::default() }
        };
        if whole.contains('\n') { whole.lines().zip(self.line..).map(row).collect() } else { Vec::new() }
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

/// Excel keeps leading zeros as ="007" or '007.
fn plain_cell(cell: &str) -> String {
    let cell = cell.trim();
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    quoted
        .or(cell.strip_prefix('\'').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit())))
        .unwrap_or(cell)
        .to_owned()
}

/// The reader forgives a quote that is not closed, and takes the lines after it into the cell. So each cell that has
/// several lines must be in `source`, the row's text, as it would be written.
fn unclosed_quote(record: &csv::StringRecord, source: &str, line: u64) -> Option<u64> {
    let is_unclosed =
        |cell: &str| cell.contains('\n') && !source.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    let place = record.iter().position(is_unclosed)?;
    Some(line + record.iter().take(place).map(|cell| cell.matches('\n').count() as u64).sum::<u64>())
}

fn rows(text: &str, separator: u8) -> csv::Result<Vec<Row>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let mut rows = Vec::new();
    let mut record = csv::StringRecord::new();
    let mut start = reader.position().clone();
    while reader.read_record(&mut record)? {
        let source = &text[start.byte() as usize..reader.position().byte() as usize];
        // The reader began before any empty lines.
        let line = start.line() + source.bytes().take_while(|&byte| byte == b'\n').count() as u64;
        rows.push(Row {
            line,
            cells: record.iter().map(plain_cell).collect(),
            written: record.iter().map(str::to_owned).collect(),
            separator: separator.into(),
            unclosed_quote: unclosed_quote(&record, source, line),
        });
        start = reader.position().clone();
    }
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    Ok(rows)
}

/// The rows from the header on. The separator that gives the widest header wins.
pub fn read(
    Document { file, text }: &Document,
    starts_with_header: impl Fn(&[Row]) -> bool,
) -> Result<Option<Vec<Row>>> {
    let mut tables = Vec::new();
    for separator in SEPARATORS {
        let mut rows = rows(text, separator).map_err(|cause| bad_input(format!("{file}: {cause}")))?;
        let header = (0..rows.len().min(MOST_TITLE_ROWS)).find(|&at| starts_with_header(&rows[at..]));
        tables.extend(header.map(|header| rows.split_off(header)));
    }
    let table = tables.into_iter().rev().max_by_key(|rows| rows[0].cells.len());
    match table.iter().flatten().find_map(|row| row.unclosed_quote) {
        Some(line) => Err(bad_input(format!(
            "{file}:{line}: a quote opens a cell here and does not close it; end the cell with a quote, and double \
             any quote inside it"
        ))),
        None => Ok(table),
    }
}

/// What is wrong with a row in which `inner`, one of its lines, is the row of the student `id`.
pub fn holds_another_row(inner: &Row, id: &str) -> String {
    format!(
        "a quoted cell of this row takes in line {}, which is the row of `{id}`; look for a stray quote",
        inner.line
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    fn error_in(text: &str) -> Option<String> {
        read(&Document { file: "t.csv".into(), text: text.into() }, |_| true).err().map(|error| error.to_string())
    }

    #[test]
    fn a_quote_that_is_not_closed_is_an_error_at_its_line() {
        for (rows, line) in [
            ("al,\"Tidy\nbo,Late\n", 2),
            ("al,Tidy\n\nbo,\"Late\n", 4),
            ("al,\"Tidy\nbo,\"Late, again\"\n", 2),
            ("al,\"Tidy\"\"\nbo,Late\n", 2),
            ("\"a\nl\",\"Tidy\nbo,Late\n", 3),
        ] {
            let error = error_in(&format!("id,comment\n{rows}")).unwrap();
            assert!(error.starts_with(&format!("t.csv:{line}: a quote opens")), "{rows}: {error}");
        }
        assert_eq!(error_in("id,comment\nal,\"Say \"\"no\"\"\nto it\"\nbo,A 5\" disk\ncy,\"Fine\" I think\n"), None);
    }
}
