//! Feedback for a terminal or a text file: the score, then the faults in the order in which to fix them.

use std::cmp::Reverse;

use anstyle::{AnsiColor, Style};

use crate::points::Points;
use crate::record::{Check, Finding, Kind, Location, Record, Verdict};
use crate::visible::harmless;

const WIDTH: usize = 80;
const INDENT: &str = "    ";
const MOST_LOCATIONS: usize = 8;
const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();
const PLAIN: Style = Style::new();

/// Checks that lost points for one cause. The first explains it.
struct Item<'a>(Vec<&'a Check>);

impl Item<'_> {
    fn lost(&self) -> Points {
        self.0.iter().map(|check| check.lost()).sum()
    }

    fn takes(&self, check: &Check) -> bool {
        let first = self.0[0];
        let same_declaration =
            check.kind == Kind::Interface && first.kind == Kind::Interface && check.subject == first.subject;
        same_declaration || (check.status == Verdict::Blocked && check.finding.message == first.finding.message)
    }

    fn title(&self) -> String {
        let first = self.0[0];
        let mut subjects: Vec<&str> = self.0.iter().map(|check| check.subject.as_str()).collect();
        subjects.sort_unstable();
        subjects.dedup();
        match (first.kind, subjects.len()) {
            (Kind::Build, _) => "The build".to_owned(),
            (Kind::Documentation | Kind::Style, _) => first.id.replace('/', ": ").replace('-', " "),
            (Kind::Interface, 1) => format!("The declaration of {}", first.subject),
            (_, 1) => first.subject.clone(),
            _ => format!("{} checks that could not run", self.0.len()),
        }
    }
}

fn items(record: &Record) -> Vec<Item<'_>> {
    let mut items: Vec<Item<'_>> = Vec::new();
    for check in record.checks.iter().filter(|check| check.status != Verdict::Passed) {
        match items.iter_mut().find(|item| item.takes(check)) {
            Some(item) => item.0.push(check),
            None => items.push(Item(vec![check])),
        }
    }
    // Nothing else can be tried until the build works; after that, what is worth most comes first.
    items.sort_by_key(|item| {
        (item.0[0].kind != Kind::Build, item.0[0].kind >= Kind::Documentation, Reverse(item.lost()))
    });
    items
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
            self.line(style, &format!("{INDENT}{:10}{line}", if index == 0 { label } else { "" }));
        }
    }

    fn locations(&mut self, locations: &[Location]) {
        for Location { file, line, detail } in locations.iter().take(MOST_LOCATIONS) {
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
        let Finding { counterexample, expected, actual, rule, locations, .. } = &item.0[0].finding;
        let place = match &locations[..] {
            [only] if only.detail.is_empty() => format!(", {}:{}", only.file, only.line),
            _ => String::new(),
        };
        self.0.push('\n');
        self.wrapped(
            BAD,
            &format!("{:4}", format!("{number}.")),
            &format!("{}{place} (-{})", item.title(), item.lost()),
        );
        let mut messages: Vec<&str> = item.0.iter().map(|check| check.finding.message.as_str()).collect();
        messages.dedup();
        messages.into_iter().for_each(|message| self.wrapped(PLAIN, INDENT, message));
        if place.is_empty() {
            self.locations(locations);
        }
        for (style, label, text) in
            [(CODE, "try:", counterexample), (PLAIN, "expected:", expected), (PLAIN, "actual:", actual)]
        {
            text.iter().for_each(|text| self.labelled(style, label, text));
        }
        if expected.as_ref().is_some_and(|text| text.ends_with('∎')) {
            self.labelled(PLAIN, "", "(¶ is a newline, · a space at the end of a line, ∎ the end)");
        }
        rule.iter().for_each(|rule| self.wrapped(PLAIN, "    rule:     ", rule));
    }
}

pub fn render(record: &Record) -> String {
    let mut page = Page::default();
    let Some(score) = record.score else {
        page.wrapped(BAD, "", &format!("{}: not graded, because the grader failed", record.submission));
        page.wrapped(PLAIN, "", record.error.as_deref().unwrap_or_default());
        return page.0;
    };
    let items = items(record);
    let heading = format!("{}: {score} / {} ({})", record.submission, record.max_score, record.assignment);
    page.wrapped(if items.is_empty() { GOOD } else { BOLD }, "", &heading);
    for section in &record.sections {
        page.line(PLAIN, &format!("  {:14}{:>6} / {}", section.id, section.score.to_string(), section.max_score));
    }
    page.0.push('\n');
    match items.len() {
        0 => page.line(GOOD, &format!("All {} checks passed.", record.checks.len())),
        1 => page.line(BOLD, "One thing to fix:"),
        count => page.line(BOLD, &format!("{count} things to fix. Start with the first:")),
    }
    items.iter().zip(1..).for_each(|(item, number)| page.item(number, item));
    if !record.repairs.is_empty() || !record.notes.is_empty() {
        page.0.push('\n');
    }
    record.repairs.iter().for_each(|repair| page.wrapped(PLAIN, "Repair: ", repair));
    record.notes.iter().for_each(|note| page.wrapped(PLAIN, "Note: ", note));
    page.0
}
