//! Charges a fault once where functions are graded and their program's scripts are too.
//!
//! The program is run again with the solution's functions in place of those that have lost points. A script that
//! passes then has shown no fault of its own.

use crate::calls::Language;
use crate::intake::Project;
use crate::programs::with_sources;
use crate::record::{Check, Finding, Kind, Marks, Verdict};
use crate::source::{Sources, Span, edit};

pub fn faulty_functions(checks: &[Check]) -> Vec<&str> {
    let faulty = checks.iter().filter(|check| check.kind == Kind::Behaviour && check.status != Verdict::Passed);
    faulty.map(|check| check.subject.as_str()).collect()
}

/// Absent if none of the `faulty` functions can be replaced. Overloads are left, since their subjects are the same.
pub fn mended(language: &dyn Language, project: &Project, solution: &Project, faulty: &[&str]) -> Option<Project> {
    let [mut own, right]: [Sources; 2] = [project, solution].map(|it| it.texts(|file| language.owns(file)));
    let [own_places, right_places] = [&own, &right].map(|sources| language.definitions(sources));
    let only = |places: &[(String, String, Span)], subject: &str| {
        let mut found = places.iter().filter(|it| it.0 == subject).map(|it| (it.1.clone(), it.2.clone()));
        found.next().filter(|_| found.next().is_none())
    };
    let pairs: Vec<_> = faulty.iter().filter_map(|it| only(&own_places, it).zip(only(&right_places, it))).collect();
    for (file, text) in &mut own {
        let here = pairs.iter().filter(|((other, _), _)| other == file);
        edit::replace_all(
            text,
            here.map(|((_, span), (from, at))| (span.clone(), right[from][at.clone()].to_owned())).collect(),
        );
    }
    let mended = with_sources(project, own);
    (mended.files != project.files).then_some(mended)
}

/// Gives back the points of each script that the `mended` program passes.
pub fn refund(marks: &mut Marks, mended: &Marks, is_hidden: impl Fn(&Check) -> bool) {
    let passes = |check: &Check| mended.checks.iter().any(|it| it.id == check.id && it.status == Verdict::Passed);
    let mut shown = Vec::new();
    for check in marks.checks.iter_mut().filter(|it| it.kind == Kind::Scenario && it.status != Verdict::Passed) {
        if passes(check) {
            (check.status, check.score, check.finding) = (Verdict::Passed, check.max_score, Finding::default());
            shown.extend((!is_hidden(check)).then(|| format!("`{}`", check.subject)));
        }
    }
    // The check that another points to may have been the one to show their fault.
    let failed: Vec<String> =
        marks.checks.iter().filter(|it| it.status == Verdict::Failed).map(|it| it.id.clone()).collect();
    for check in &mut marks.checks {
        check.finding.same_as.take_if(|id| !failed.contains(id));
    }
    if !shown.is_empty() {
        marks.notes.push(format!(
            "These scripts go wrong only by a fault in a function, and are not charged: {}.",
            shown.join(", ")
        ));
    }
}
