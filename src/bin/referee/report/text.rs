//! Feedback for a terminal or a text file: the score, then the faults in the order in which to fix them.

use std::cmp::Reverse;

use anstyle::{AnsiColor, Style};

use crate::points::Points;
use crate::record::{ABSENT_FILE, Check, Finding, Kind, Location, Record, UNPLAYABLE, Verdict};
use crate::visible::harmless;

const WIDTH: usize = 80;
const INDENT: &str = "    ";
const MOST_LOCATIONS: usize = 8;
const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();
const PLAIN: Style = Style::new();

/// Unlike the subject, this tells overloads apart.
fn member(check: &Check) -> &str {
    check.id.split_once('/').map_or(&check.id, |(_, member)| member)
}

fn is_tried(check: &Check) -> bool {
    matches!(check.kind, Kind::Behaviour | Kind::Scenario)
}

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
        let same_cause = check.status == Verdict::Blocked
            && !check.finding.message.is_empty()
            && (first.finding.message.contains(&check.finding.message)
                || first.id == "build/program" && check.finding.message == UNPLAYABLE);
        let is_review = |check: &Check| check.kind >= Kind::Documentation;
        let only_absent_files = |check: &Check| check.finding.locations.iter().all(|place| place.detail == ABSENT_FILE);
        same_declaration
            || same_cause
            || [first, check].into_iter().all(|check| is_review(check) && only_absent_files(check))
    }

    fn title(&self) -> String {
        let first = self.0[0];
        match first.kind {
            Kind::Build => "The build".to_owned(),
            Kind::Documentation | Kind::Style if self.0.len() > 1 => "Documentation and style".to_owned(),
            Kind::Documentation | Kind::Style => first.id.replace('/', ": ").replace('-', " "),
            _ if self.0.iter().any(|check| check.subject != first.subject) => "Checks that could not run".to_owned(),
            Kind::Interface => format!("The declaration of {}", first.subject),
            Kind::Behaviour => member(first).to_owned(),
            Kind::Scenario => member(first).replace('/', ": ").replace('-', " "),
        }
    }

    /// What is wrong, then what else could not be marked because of it.
    fn messages(&self) -> Vec<String> {
        let first = self.0[0];
        if first.kind >= Kind::Documentation && self.0.len() > 1 {
            return vec!["A missing or empty file earns none of these points.".to_owned()];
        }
        let own = self.0.iter().filter(|check| check.status == Verdict::Failed || std::ptr::eq(**check, first));
        let mut messages: Vec<_> = own.map(|check| check.finding.message.clone()).collect();
        messages.dedup();
        let blocked: Vec<_> = self.0.iter().filter(|check| is_tried(check)).map(|check| member(check)).collect();
        if blocked.len() > usize::from(is_tried(first)) {
            messages.push(format!("Until that is fixed, there are no points for {}.", blocked.join(", ")));
        }
        messages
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
            let line = format!("{INDENT}{:10}{line}", if index == 0 { label } else { "" });
            self.line(style, if line.trim().is_empty() { "\n" } else { &line });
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
        let Finding { counterexample, expected, actual, rule, also, locations, .. } = &item.0[0].finding;
        let place = match &locations[..] {
            [only] if only.detail.is_empty() && item.0[0].kind != Kind::Build => {
                format!(", {}:{}", only.file, only.line)
            }
            _ => String::new(),
        };
        self.0.push('\n');
        self.wrapped(
            BAD,
            &format!("{:4}", format!("{number}.")),
            &format!("{}{place} (-{})", item.title(), item.lost()),
        );
        item.messages().iter().for_each(|message| self.wrapped(PLAIN, INDENT, message));
        if place.is_empty() {
            // The build's message begins with its first place.
            let is_quoted =
                |place: &Location| item.0[0].finding.message.starts_with(&format!("{}:{}:", place.file, place.line));
            self.locations(&locations[usize::from(locations.first().is_some_and(is_quoted))..]);
        }
        let is_typed = item.0[0].kind == Kind::Scenario;
        for script in counterexample.iter().filter(|_| is_typed) {
            // Each line is kept whole, and a long game stays on one screen.
            let lines: Vec<_> =
                script.lines().map(|line| if line == "\\" { "(empty)" } else { line }.replace(' ', "\u{a0}")).collect();
            let mut typed = Page::default();
            typed.wrapped(CODE, "    type:     ", &lines.join(", "));
            self.0 += &typed.0.replace('\u{a0}', " ");
        }
        let script = &counterexample.clone().filter(|_| !is_typed);
        for (style, label, text) in [(CODE, "try:", script), (PLAIN, "expected:", expected), (PLAIN, "actual:", actual)]
        {
            text.iter().for_each(|text| self.labelled(style, label, text));
        }
        if expected.as_ref().is_some_and(|text| text.contains('∎')) {
            self.labelled(PLAIN, "", "(¶ is a newline, · a space at the end of a line, ∎ the end)");
        }
        rule.iter()
            .filter(|_| item.0[0].kind < Kind::Documentation || item.0.len() == 1)
            .for_each(|rule| self.wrapped(PLAIN, "    rule:     ", rule));
        also.iter().for_each(|also| self.wrapped(PLAIN, "    also:     ", also));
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
