//! JUnit XML: a suite for each student, and a case for each check.

use std::io::Write;

use anyhow::Result;

use super::{html, text};
use crate::record::{Record, Verdict};
use crate::visible::harmless;

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(harmless(text)).into_owned()
}

/// The element that says why a case did not pass.
fn problem(element: &str, message: &str, details: &str) -> String {
    format!("<{element} message=\"{}\">{}</{element}>", escaped(message), escaped(details))
}

/// The name of each case, with its problem if it has one.
fn cases(record: &Record) -> Vec<(&str, Option<String>)> {
    let mut cases = Vec::new();
    for check in &record.checks {
        // A blocked check loses points, so it must not look like a skipped one.
        let failure = || problem("failure", &check.finding.message, &text::details(check));
        cases.push((check.id.as_str(), (check.status != Verdict::Passed).then(failure)));
    }
    if let Some(cause) = &record.error {
        cases.push(("grader", Some(problem("error", cause, ""))));
    }
    if let Some(withheld) = record.withheld {
        cases.push(("hidden checks", Some(problem("skipped", &withheld.to_string(), ""))));
    }
    cases
}

/// One student's part of the file.
pub fn part(record: &Record) -> String {
    let suite = escaped(&record.submission);
    let cases = cases(record);
    let skipped = usize::from(record.withheld.is_some());
    let errors = usize::from(record.error.is_some());
    let failures = record.checks.iter().filter(|check| check.status != Verdict::Passed).count();
    let counts = format!("tests=\"{}\" skipped=\"{skipped}\" errors=\"{errors}\" failures=\"{failures}\"", cases.len());
    let mut xml = format!("\n    <testsuite name=\"{suite}\" {counts}>\n        <properties>");
    if let Some(score) = record.score {
        xml += &format!("\n            <property name=\"score\" value=\"{score}\"/>");
    }
    xml +=
        &format!("\n            <property name=\"max_score\" value=\"{}\"/>\n        </properties>", record.max_score);
    for (name, problem) in cases {
        xml += &format!("\n        <testcase name=\"{}\" classname=\"{suite}\"", escaped(name));
        match problem {
            Some(problem) => xml += &format!(">\n            {problem}\n        </testcase>"),
            None => xml += "/>",
        }
    }
    xml + "\n    </testsuite>"
}

/// Holds one part at a time, so the totals are on the suites alone.
pub fn write(assignment: &str, parts: impl Iterator<Item = Result<String>>, out: &mut dyn Write) -> Result<()> {
    write!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">", html::escaped(assignment))?;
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
        let xml = part(&record);
        assert!(xml.contains(r#"<testsuite name="a&amp;b" tests="4" skipped="1" errors="1" failures="1">"#), "{xml}");
        assert!(xml.contains(r#"<testcase name="behaviour/f" classname="a&amp;b"/>"#), "{xml}");
        assert!(xml.contains(r#"name="behaviour/g&lt;""#), "{xml}");
        assert!(xml.contains(r#"<failure message="&quot;\u{1b}">"#), "{xml}");
        assert!(xml.contains(r#"<error message="full">"#) && !xml.contains(r#"name="score""#), "{xml}");
    }
}
