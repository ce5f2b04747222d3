//! JUnit XML: a suite for each student, and a case for each check.

use std::io::{self, Write};

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesStart, BytesText, Event};

use super::html::escaped;
use super::text;
use crate::record::{Record, Verdict};
use crate::visible::harmless;

const INDENT: usize = 4;

type Xml = Writer<Vec<u8>>;

/// Why a case did not pass.
struct Problem {
    element: &'static str,
    message: String,
    details: String,
}

fn write_case(xml: &mut Xml, suite: &str, name: &str, problem: Option<Problem>) -> io::Result<()> {
    let name = harmless(name);
    let case = xml.create_element("testcase").with_attributes([("name", name.as_str()), ("classname", suite)]);
    let Some(problem) = problem else { return case.write_empty().map(drop) };
    case.write_inner_content(|xml| {
        let element = xml.create_element(problem.element);
        let element = element.with_attribute(("message", harmless(&problem.message).as_str()));
        element.write_text_content(BytesText::new(&harmless(&problem.details))).map(drop)
    })?;
    Ok(())
}

fn write_cases(xml: &mut Xml, suite: &str, record: &Record) -> io::Result<()> {
    for check in &record.checks {
        // A blocked check loses points, so it must not look like a skipped one.
        let problem = (check.status != Verdict::Passed).then(|| Problem {
            element: "failure",
            message: check.finding.message.clone(),
            details: text::details(check),
        });
        write_case(xml, suite, &check.id, problem)?;
    }
    if let Some(cause) = &record.error {
        let problem = Problem { element: "error", message: cause.clone(), details: String::new() };
        write_case(xml, suite, "grader", Some(problem))?;
    }
    if let Some(withheld) = record.withheld {
        let problem = Problem { element: "skipped", message: withheld.to_string(), details: String::new() };
        write_case(xml, suite, "hidden checks", Some(problem))?;
    }
    Ok(())
}

fn write_properties(xml: &mut Xml, record: &Record) -> io::Result<()> {
    for (name, points) in [("score", record.score), ("max_score", Some(record.max_score))] {
        if let Some(points) = points {
            let value = points.to_string();
            xml.create_element("property").with_attributes([("name", name), ("value", &value)]).write_empty()?;
        }
    }
    Ok(())
}

/// One student's part of the file.
pub fn part(record: &Record) -> Result<String> {
    let name = harmless(&record.submission);
    let skipped = usize::from(record.withheld.is_some());
    let errors = usize::from(record.error.is_some());
    let failures = record.checks.iter().filter(|check| check.status != Verdict::Passed).count();
    let tests = record.checks.len() + skipped + errors;
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', INDENT);
    // The file's own element is opened only so that the part is indented as its child.
    xml.write_event(Event::Start(BytesStart::new("testsuites")))?;
    xml.get_mut().clear();
    let mut suite = xml.create_element("testsuite").with_attribute(("name", name.as_str()));
    for (attribute, count) in [("tests", tests), ("skipped", skipped), ("errors", errors), ("failures", failures)] {
        suite = suite.with_attribute((attribute, count.to_string().as_str()));
    }
    suite.write_inner_content(|xml| {
        xml.create_element("properties").write_inner_content(|xml| write_properties(xml, record))?;
        write_cases(xml, &name, record)
    })?;
    Ok(String::from_utf8(xml.into_inner())?)
}

/// Holds one part at a time, so the totals are on the suites alone.
pub fn write(assignment: &str, parts: impl Iterator<Item = Result<String>>, out: &mut dyn Write) -> Result<()> {
    write!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">", escaped(assignment))?;
    for part in parts {
        out.write_all(part?.as_bytes())?;
    }
    Ok(writeln!(out, "\n</testsuites>")?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Points;
    use crate::record::{Check, Finding, Judgement, Kind, Withheld};

    #[test]
    fn a_suite_counts_its_cases_and_keeps_text_as_text() {
        let check = |name, judgement| Check::new(Kind::Behaviour, name, name, Points::ZERO, judgement);
        let record = Record {
            submission: "a&b".to_owned(),
            checks: vec![check("f", Judgement::Passed), check("g<", Judgement::Blocked(Finding::new("\"\x1b")))],
            error: Some("full".to_owned()),
            withheld: Some(Withheld { max_score: Points::ZERO }),
            ..Record::default()
        };
        let xml = part(&record).unwrap();
        assert!(xml.contains(r#"<testsuite name="a&amp;b" tests="4" skipped="1" errors="1" failures="1">"#), "{xml}");
        assert!(xml.contains(r#"<testcase name="behaviour/f" classname="a&amp;b"/>"#), "{xml}");
        assert!(xml.contains(r#"name="behaviour/g&lt;""#), "{xml}");
        assert!(xml.contains(r#"<failure message="&quot;\u{1b}">"#), "{xml}");
        assert!(xml.contains(r#"<error message="full">"#) && !xml.contains(r#"name="score""#), "{xml}");
    }
}
