//! Feedback for a terminal or a text file: the score, then the faults in the order in which to fix them.

use anstyle::{AnsiColor, Style};

use super::items::{self, Item};
use crate::record::{AdjustmentKind, Check, Finding, Kind, Location, Record};
use crate::visible::harmless;

const WIDTH: usize = 80;
const INDENT: &str = "    ";
/// A shorter line was ended on purpose.
const SHORTEST_FULL_LINE: usize = 55;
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

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Colours and bold, for a terminal.
    pub has_styles: bool,
    /// Why each fault was charged to its subject.
    pub has_reasons: bool,
}

#[derive(Default)]
struct Page {
    text: String,
    has_styles: bool,
}

impl Page {
    fn line(&mut self, style: Style, text: &str) {
        for line in harmless(text).lines() {
            if self.has_styles {
                self.text += &format!("{style}{line}{style:#}");
            } else {
                self.text += line;
            }
            self.text.push('\n');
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
        self.text.push('\n');
        self.wrapped(
            BAD,
            &format!("{:4}", format!("{number}.")),
            &format!("{}{place} (-{})", item.title(), item.lost()),
        );
        for message in item.messages().iter() {
            self.wrapped(PLAIN, INDENT, message);
        }
        self.evidence(item.first(), !place.is_empty(), item.rule());
        for comment in item.comments() {
            self.wrapped(PLAIN, "    comment:  ", comment);
        }
    }

    fn evidence(&mut self, check: &Check, is_placed: bool, rule: Option<&str>) {
        let Finding { counterexample, script, arguments, expected, actual, also, locations, .. } = &check.finding;
        if !is_placed {
            self.locations(&locations[usize::from(check.finding.after_its_place().is_some())..]);
        }
        if let Some(arguments) = arguments {
            self.labelled(CODE, "run with:", arguments);
        }
        let is_typed = check.kind == Kind::Scenario && script.is_none();
        for script in counterexample.iter().filter(|_| is_typed) {
            // Each line is kept whole, and a long game stays on one screen.
            let lines: Vec<_> =
                script.lines().map(|line| if line == "\\" { "(empty)" } else { line }.replace(' ', "\u{a0}")).collect();
            let mut typed = Page { text: String::new(), has_styles: self.has_styles };
            typed.wrapped(CODE, "    type:     ", &lines.join(", "));
            self.text += &typed.text.replace('\u{a0}', " ");
        }
        let label = if script.is_some() { "input:" } else { "try:" };
        let shown = |text: &String| if text.is_empty() { "(nothing)".to_owned() } else { text.clone() };
        let script = &counterexample.as_ref().filter(|_| !is_typed).map(shown);
        for (style, label, text) in [(CODE, label, script), (PLAIN, "expected:", expected), (PLAIN, "actual:", actual)]
        {
            if let Some(text) = text {
                self.labelled(style, label, text);
            }
        }
        if expected.as_ref().is_some_and(|text| text.contains('∎')) {
            self.labelled(PLAIN, "", "(¶ is a newline, · a space at the end of a line, ∎ the end)");
        }
        if let Some(rule) = rule {
            self.wrapped(PLAIN, "    rule:     ", &unwrapped(rule));
        }
        if let Some(also) = also {
            self.wrapped(PLAIN, "    also:     ", also);
        }
    }
}

/// All that one check found, as plain text.
pub fn details(check: &Check) -> String {
    let mut page = Page::default();
    page.wrapped(PLAIN, INDENT, &check.finding.message);
    page.evidence(check, false, check.finding.rule.as_deref());
    textwrap::dedent(&page.text)
}

/// Joins the lines that were broken only to fit the instructor's file, so that they are not broken twice.
fn unwrapped(text: &str) -> String {
    let mut joined = String::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        joined += line;
        match lines.peek() {
            Some(next) if line.len() >= SHORTEST_FULL_LINE && next.starts_with(char::is_alphabetic) => joined += " ",
            Some(_) => joined += "\n",
            None => {}
        }
    }
    joined
}

pub fn render(record: &Record, options: Options) -> String {
    let mut page = Page { text: String::new(), has_styles: options.has_styles };
    let Some(score) = record.score else {
        page.wrapped(BAD, "", &format!("{}: not graded, because the grader failed", record.submission));
        page.wrapped(PLAIN, "", record.error.as_deref().unwrap_or_default());
        return page.text;
    };
    let items = items::of(record);
    let so_far = if record.is_pending() { " so far" } else { "" };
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
    if let Some(withheld) = &record.withheld {
        page.wrapped(BOLD, "", &withheld.to_string());
    }
    for change in record.adjustments.iter().filter(|change| change.cause != AdjustmentKind::HandMarks) {
        let amount = if change.before == change.after {
            String::new()
        } else {
            format!(" ({} -> {})", change.before, change.after)
        };
        page.wrapped(PLAIN, &format!("{}: ", change.author()), &format!("{}{amount}", change.reason));
    }
    for item in &record.rubric_items {
        page.wrapped(PLAIN, "Rubric: ", &item.sentence());
    }
    for comment in &record.loose_comments() {
        page.wrapped(PLAIN, "Comment: ", comment);
    }
    page.text.push('\n');
    page.line(if items.is_empty() { GOOD } else { BOLD }, &items::verdict(record, items.len()));
    for (item, number) in items.iter().zip(1..) {
        page.item(number, item);
        let reasons = &item.first().finding.reasons;
        if options.has_reasons && !reasons.is_empty() {
            page.wrapped(PLAIN, "    why:      ", &reasons.join(" "));
        }
    }
    if !record.repairs.is_empty() || !record.notes.is_empty() {
        page.text.push('\n');
    }
    for repair in &record.repairs {
        page.wrapped(PLAIN, "Repair: ", repair);
    }
    for note in &record.notes {
        page.wrapped(PLAIN, "Note: ", note);
    }
    page.text
}

#[cfg(test)]
mod tests {
    use super::unwrapped;

    #[test]
    fn prose_is_joined_and_a_list_keeps_its_lines() {
        let long = "If 0 <= position <= length(), puts item at position, moves the";
        assert_eq!(unwrapped(&format!("{long}\nitems.\nReturns true.")), format!("{long} items.\nReturns true."));
        let list = format!("{long}\n- first\n\n{long}\n@return true");
        assert_eq!(unwrapped(&list), list);
    }
}
