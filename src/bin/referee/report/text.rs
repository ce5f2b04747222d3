//! Feedback for a terminal or a text file: the score, then the faults in the order in which to fix them.

use anstyle::{AnsiColor, Style};

use super::items::{self, Item};
use crate::record::{Cause, Check, Finding, Kind, Location, Record};
use crate::visible::harmless;

const WIDTH: usize = 80;
const INDENT: &str = "    ";
const MOST_LOCATIONS: usize = 8;
const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();
const PLAIN: Style = Style::new();

/// A finding's place, if its heading can hold it.
fn sole_place(check: &Check) -> Option<&Location> {
    let [only] = &check.finding.locations[..] else { return None };
    Some(only).filter(|only| only.detail.is_empty() && check.kind != Kind::Build)
}

/// Text with styles in it, which the caller strips where they are not wanted.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, style: Style, text: &str) {
        for line in harmless(text).lines() {
            self.0 += &format!("{style}{line}{style:#}\n");
        }
    }

    fn wrapped(&mut self, style: Style, first: &str, text: &str) {
        let rest = " ".repeat(first.len());
        let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(&rest);
        self.line(
            style,
            &textwrap::fill(&harmless(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation)),
        );
    }

    /// Text in which spaces matter, so it is never wrapped.
    fn labelled(&mut self, style: Style, label: &str, text: &str) {
        for (index, line) in text.replace("¶\n∎", "¶∎").lines().enumerate() {
            let line = format!("{INDENT}{:10}{line}", if index == 0 { label } else { "" });
            self.line(style, if line.trim().is_empty() { "\n" } else { &line });
        }
    }

    fn locations(&mut self, locations: &[Location]) {
        for Location { file, line, detail, .. } in locations.iter().take(MOST_LOCATIONS) {
            self.wrapped(PLAIN, "    - ", format!("{file}:{line}: {detail}").trim_end_matches(": "));
        }
        if locations.len() > MOST_LOCATIONS {
            self.wrapped(
                PLAIN,
                "    - ",
                &format!("and {} more, all listed by --format json", locations.len() - MOST_LOCATIONS),
            );
        }
    }

    fn item(&mut self, number: usize, item: &Item<'_>) {
        let place = sole_place(item.first()).map_or(String::new(), |only| format!(", {}:{}", only.file, only.line));
        self.0.push('\n');
        self.wrapped(
            BAD,
            &format!("{:4}", format!("{number}.")),
            &format!("{}{place} (-{})", item.title(), item.lost()),
        );
        item.messages().iter().for_each(|message| self.wrapped(PLAIN, INDENT, message));
        self.evidence(item.first(), !place.is_empty(), item.rule());
    }

    fn evidence(&mut self, check: &Check, is_placed: bool, rule: Option<&str>) {
        let Finding { counterexample, script, arguments, expected, actual, also, locations, .. } = &check.finding;
        if !is_placed {
            // The build's message begins with its first place.
            let is_quoted =
                |place: &Location| check.finding.message.starts_with(&format!("{}:{}:", place.file, place.line));
            self.locations(&locations[usize::from(locations.first().is_some_and(is_quoted))..]);
        }
        arguments.iter().for_each(|arguments| self.labelled(CODE, "run with:", arguments));
        let is_typed = check.kind == Kind::Scenario && script.is_none();
        for script in counterexample.iter().filter(|_| is_typed) {
            // Each line is kept whole, and a long game stays on one screen.
            let lines: Vec<_> =
                script.lines().map(|line| if line == "\\" { "(empty)" } else { line }.replace(' ', "\u{a0}")).collect();
            let mut typed = Page::default();
            typed.wrapped(CODE, "    type:     ", &lines.join(", "));
            self.0 += &typed.0.replace('\u{a0}', " ");
        }
        let label = if script.is_some() { "input:" } else { "try:" };
        let shown = |text: &String| if text.is_empty() { "(nothing)".to_owned() } else { text.clone() };
        let script = &counterexample.as_ref().filter(|_| !is_typed).map(shown);
        for (style, label, text) in [(CODE, label, script), (PLAIN, "expected:", expected), (PLAIN, "actual:", actual)]
        {
            text.iter().for_each(|text| self.labelled(style, label, text));
        }
        if expected.as_ref().is_some_and(|text| text.contains('∎')) {
            self.labelled(PLAIN, "", "(¶ is a newline, · a space at the end of a line, ∎ the end)");
        }
        rule.iter().for_each(|rule| self.wrapped(PLAIN, "    rule:     ", rule));
        also.iter().for_each(|also| self.wrapped(PLAIN, "    also:     ", also));
    }
}

/// All that one check found, as plain text.
pub fn details(check: &Check) -> String {
    let mut page = Page::default();
    page.wrapped(PLAIN, INDENT, &check.finding.message);
    page.evidence(check, false, check.finding.rule.as_deref());
    textwrap::dedent(&anstream::adapter::strip_str(&page.0).to_string())
}

/// `with_reasons` adds why each fault was charged to its subject.
pub fn render(record: &Record, with_reasons: bool) -> String {
    let mut page = Page::default();
    let Some(score) = record.score else {
        page.wrapped(BAD, "", &format!("{}: not graded, because the grader failed", record.submission));
        page.wrapped(PLAIN, "", record.error.as_deref().unwrap_or_default());
        return page.0;
    };
    let items = items::of(record);
    let so_far = if record.pending().next().is_some() { " so far" } else { "" };
    let heading =
        format!("{}: {score} / {}{so_far} ({})", record.submission, record.marked_out_of(), record.assignment);
    page.wrapped(if items.is_empty() { GOOD } else { BOLD }, "", &heading);
    for section in &record.sections {
        page.line(PLAIN, &format!("  {:14}{:>6} / {}", section.id, section.score.to_string(), section.max_score));
    }
    for row in &record.manual {
        let score = row.score.map_or("pending".to_owned(), |score| score.to_string());
        page.line(PLAIN, &format!("  {:13}{score:>7} / {}", row.name, row.max_score));
    }
    record.withheld.iter().for_each(|withheld| page.wrapped(BOLD, "", &withheld.to_string()));
    for change in record.adjustments.iter().filter(|change| change.cause != Cause::HandMarks) {
        let amount = if change.before == change.after {
            String::new()
        } else {
            format!(" ({} -> {})", change.before, change.after)
        };
        page.wrapped(PLAIN, &format!("{}: ", change.author()), &format!("{}{amount}", change.reason));
    }
    record.comments.iter().for_each(|comment| page.wrapped(PLAIN, "Comment: ", comment));
    page.0.push('\n');
    page.line(if items.is_empty() { GOOD } else { BOLD }, &items::verdict(record, items.len()));
    for (item, number) in items.iter().zip(1..) {
        page.item(number, item);
        let reasons = &item.first().finding.reasons;
        if with_reasons && !reasons.is_empty() {
            page.wrapped(PLAIN, "    why:      ", &reasons.join(" "));
        }
    }
    if !record.repairs.is_empty() || !record.notes.is_empty() {
        page.0.push('\n');
    }
    record.repairs.iter().for_each(|repair| page.wrapped(PLAIN, "Repair: ", repair));
    record.notes.iter().for_each(|note| page.wrapped(PLAIN, "Note: ", note));
    page.0
}
