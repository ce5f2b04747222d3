//! JUnit XML: a suite for each student, and a case for each check.

use std::io::Write;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::html::escaped;
use super::text;
use crate::record::{Check, Record, Verdict};
use crate::visible::harmless;

fn failure(kind: NonSuccessKind, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(harmless(message)).set_description(harmless(details));
    status
}

fn suite(record: &Record) -> TestSuite {
    let name = harmless(&record.submission);
    let case = |id: &str, status| {
        let mut case = TestCase::new(harmless(id), status);
        case.set_classname(&name);
        case
    };
    let status = |check: &Check| match check.status {
        Verdict::Passed => TestCaseStatus::success(),
        // A blocked check loses points, so it must not look like a skipped one.
        _ => failure(NonSuccessKind::Failure, &check.finding.message, &text::details(check)),
    };
    let mut suite = TestSuite::new(&name);
    suite.add_test_cases(record.checks.iter().map(|check| case(&check.id, status(check))));
    suite.add_test_cases(record.error.iter().map(|cause| case("grader", failure(NonSuccessKind::Error, cause, ""))));
    suite.add_test_cases(record.withheld.iter().map(|withheld| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(withheld.to_string());
        case("hidden checks", status)
    }));
    suite.add_properties(record.score.iter().map(|score| ("score".to_owned(), score.to_string())));
    suite.add_property(("max_score".to_owned(), record.max_score.to_string()));
    suite
}

/// One student's part of the file.
pub fn part(record: &Record) -> Result<String> {
    let mut report = Report::new("");
    report.add_test_suite(suite(record));
    let whole = report.to_string()?;
    let inner =
        whole.find("<testsuite ").zip(whole.rfind("</testsuites>")).map_or("", |(start, end)| &whole[start..end]);
    Ok(format!("    {inner}"))
}

/// Holds one part at a time, so the totals are on the suites alone.
pub fn write(assignment: &str, parts: impl Iterator<Item = Result<String>>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">", escaped(assignment))?;
    for part in parts {
        out.write_all(part?.as_bytes())?;
    }
    Ok(writeln!(out, "</testsuites>")?)
}
