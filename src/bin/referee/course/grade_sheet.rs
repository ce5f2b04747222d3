//! The sheets of grades that Brightspace and Blackboard export, and take back filled in.

use std::sync::LazyLock;

use regex::Regex;

use super::names;
use super::table::Row;
use crate::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Brightspace,
    Blackboard,
}

pub struct GradeSheet {
    pub system: System,
    pub header: Row,
    /// Each with its id on the roster.
    pub students: Vec<(String, Row)>,
}

/// A column that takes points.
#[derive(Debug, PartialEq)]
pub struct GradeColumn {
    pub place: usize,
    pub title: String,
    pub max_points: Option<f64>,
}

impl System {
    pub fn of(header: &Row) -> Option<Self> {
        if header.column(&["end-of-line indicator"]).is_some() {
            return Some(Self::Brightspace);
        }
        let has_grades = !Self::Blackboard.columns(header).is_empty();
        (has_grades && header.column(&["username"]).is_some()).then_some(Self::Blackboard)
    }

    pub fn file(self) -> &'static str {
        if self == Self::Brightspace { "brightspace.csv" } else { "blackboard.csv" }
    }

    fn columns(self, header: &Row) -> Vec<GradeColumn> {
        static BRIGHTSPACE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?<title>.+) Points Grade(?:.*MaxPoints:(?<most>[\d.,]+).*| <.*)?$"));
        static BLACKBOARD: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?<title>.+) \[[^\]\d]*(?<most>\d[\d.,]*)[^\]]*\] ?\|\d+$"));
        let pattern = if self == Self::Brightspace { &BRIGHTSPACE } else { &BLACKBOARD };
        let column = |(place, heading): (usize, &String)| {
            let found = pattern.captures(heading)?;
            let max_points = found.name("most").and_then(|most| most.as_str().replace(',', ".").parse().ok());
            // Blackboard's running totals are computed, and cannot be uploaded.
            let is_computed = heading.contains("up to");
            (!is_computed).then(|| GradeColumn { place, title: found["title"].to_owned(), max_points })
        };
        header.cells.iter().enumerate().filter_map(column).collect()
    }
}

impl GradeSheet {
    /// The column that was `named`, or the only one, or the one with the assignment's name. The error says what to do.
    pub fn column(&self, named: Option<&str>, assignment: &str) -> Result<GradeColumn, String> {
        let mut columns = self.system.columns(&self.header);
        let titles: Vec<_> = columns.iter().map(|column| format!("`{}`", column.title)).collect();
        if named.is_some() || columns.len() > 1 {
            let wanted = names::letters(named.unwrap_or(assignment));
            columns.retain(|it| {
                [&it.title, &self.header.cells[it.place]].iter().any(|title| names::letters(title) == wanted)
            });
        }
        match (columns.pop(), columns.is_empty()) {
            (Some(column), true) => Ok(column),
            _ if titles.is_empty() => {
                Err("the sheet has no column for points; export it with this assignment's".to_owned())
            }
            _ => Err(format!(
                "it is not known which column gets the marks; name one of {} with --grade-column",
                titles.join(", ")
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(cells: &[&str], named: Option<&str>) -> Result<(usize, Option<f64>), String> {
        let header = Row { line: 1, cells: cells.iter().map(|it| (*it).to_owned()).collect(), written: Vec::new() };
        let sheet = GradeSheet { system: System::of(&header).unwrap(), header, students: Vec::new() };
        sheet.column(named, "lab-2").map(|column| (column.place, column.max_points))
    }

    #[test]
    fn the_column_is_never_guessed() {
        let blackboard = ["Username", "Total [Total Pts: up to 90 Score] |1", "Essay [Total Pts: 12,5 Score] |27"];
        assert_eq!(column(&blackboard, None), Ok((2, Some(12.5))));
        let brightspace =
            |second| ["Lab 1 Points Grade <Numeric MaxPoints:11 Weight:5>", second, "End-of-Line Indicator"];
        assert_eq!(column(&brightspace("Lab 2 Points Grade"), None), Ok((1, None)));
        assert!(column(&brightspace("Quiz Points Grade"), None).unwrap_err().contains("`Lab 1`, `Quiz`"));
        assert_eq!(column(&brightspace("Quiz Points Grade"), Some("lab 1")), Ok((0, Some(11.0))));
    }
}
