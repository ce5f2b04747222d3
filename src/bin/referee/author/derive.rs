//! Derives an assignment from a solution: drafts one, tries it, and drafts it again with what that showed.

use std::collections::BTreeMap;

use anyhow::Result;

use super::draft::{self, Head};
use super::plan::{Member, Plan};
use super::project::{Files, Project};
use super::promises;
use super::survey::Survey;
use crate::assignment::{Assignment, EXAMPLES, FOUND, Folder, MANIFEST};
use crate::exit::{bad_input, is_bad_input};
use crate::grader::{Grader, Settings, with_grader};
use crate::languages::Line;

/// The compiler reports an error in a template once, so it may take several drafts to meet every call that has it.
const MOST_DRAFTS: usize = 8;
const MOST_LINES_NAMED: usize = 6;
/// The solution is built by the first of these that it fits.
const CPP_STANDARDS: [&str; 2] = ["-std=c++17", "-std=c++20"];
const C_STANDARDS: [&str; 1] = ["-std=gnu17"];
/// `-O2` takes half as long again to compile. With less, `std::min(row, SIZE)` does not link for a constant in a class.
const OPTIMISATION: &str = "-O1";
const FOUND_HEADING: &str =
    "// Kept by `referee init` for the code that they reach. Put your own in examples.calls.\n\n";

pub struct Request<'a> {
    pub name: &'a str,
    /// The text of the instructor's scripts.
    pub examples: Option<String>,
    pub settings: Settings,
}

pub struct Derived {
    pub files: Files,
    /// What the instructor should know.
    pub remarks: Vec<String>,
}

/// Lends a grader of an assignment that is not yet written anywhere.
pub fn try_out<T>(files: &Files, settings: Settings, work: impl FnOnce(&Grader<'_>) -> Result<T>) -> Result<T> {
    with_grader(&Assignment::in_folder(Folder::InMemory(files.clone()))?, settings, work)
}

pub fn derive(project: &Project, request: &Request<'_>) -> Result<Derived> {
    let survey = Survey::of(project);
    let standards: &[&str] = if project.is_in_c() { &C_STANDARDS } else { &CPP_STANDARDS };
    let attempt = |standard: &str| {
        let folders = project.include_folders().into_iter().map(|folder| format!("-I{folder}"));
        let flags = [standard, "-Wall", OPTIMISATION].map(str::to_owned).into_iter().chain(folders).collect();
        let files = project.files().into_iter().map(|(path, bytes)| (format!("solution/{path}"), bytes)).collect();
        Derivation { request, survey: &survey, plan: Plan::of(&survey), flags, files }.run()
    };
    match (attempt(standards[0]), standards.get(1)) {
        (Err(error), Some(later)) if is_bad_input(&error) => attempt(later).map_err(|_| error),
        (derived, _) => derived,
    }
}

struct Derivation<'a> {
    request: &'a Request<'a>,
    survey: &'a Survey<'a>,
    plan: Plan<'a>,
    flags: Vec<String>,
    files: Files,
}

impl Derivation<'_> {
    fn not_graded(&self) -> Vec<String> {
        let lines = [&self.survey.project.left_out, &self.survey.left_out, &self.plan.undriven()];
        lines.into_iter().flatten().map(|line| format!("Not graded: {line}")).collect()
    }

    fn unchecked_promises(&self) -> Vec<String> {
        let remark = |member: &Member| {
            let function = &member.function;
            let rule = self.survey.comment_on(&function.place)?;
            promises::unchecked(&function.qualified_name(), &rule, self.survey.code_of(function))
        };
        self.plan.members().filter(|it| !it.is_implicit && it.obstacle.is_none()).filter_map(remark).collect()
    }

    fn redraft(&mut self, remarks: &[String]) -> Result<()> {
        if !self.plan.drives_anything() {
            let advice = "it has no class or function that can be graded; for a console program, give its inputs with --scripts DIR";
            return Err(bad_input(
                [advice.to_owned()].into_iter().chain(self.not_graded()).collect::<Vec<_>>().join("\n"),
            ));
        }
        self.write_manifest(remarks);
        Ok(())
    }

    fn write_manifest(&mut self, remarks: &[String]) {
        let head = Head { name: self.request.name, flags: &self.flags, remarks };
        self.files.insert(MANIFEST.to_owned(), draft::classes(&head, self.survey, &self.plan).into_bytes());
    }

    fn run(mut self) -> Result<Derived> {
        let settings = self.request.settings;
        self.redraft(&[])?;
        for _ in 0..MOST_DRAFTS {
            let misfits = try_out(&self.files, settings, |grader| grader.misfits())?;
            if misfits.is_empty() {
                break;
            }
            self.plan.avoid(&misfits);
            self.redraft(&[])?;
        }
        self.files.extend(self.request.examples.clone().map(|text| (EXAMPLES.to_owned(), text.into_bytes())));
        let explored = try_out(&self.files, settings, |it| it.class_grader()?.map_or(Ok(None), |it| it.explore()))?;
        if let Some(found) = explored.as_ref().filter(|found| !found.scripts.is_empty()) {
            self.files.insert(FOUND.to_owned(), format!("{FOUND_HEADING}{}", found.scripts).into_bytes());
        }
        let gaps = try_out(&self.files, settings, |grader| grader.gaps())?;
        self.plan.take_points_from(&gaps.unobserved);
        let mut remarks = [self.not_graded(), gaps.remarks, self.unchecked_promises()].concat();
        if self.survey.writes_files() && !self.survey.can_compare_files() {
            remarks.push("What is written to files is not compared, because the solution keeps a stream open.".into());
        }
        if !self.plan.drives_anything() {
            remarks.push("No behaviour is graded: only the build and the declarations carry points.".to_owned());
        }
        self.write_manifest(&remarks);
        match explored {
            Some(found) => remarks.extend(coverage(&found.lines)),
            None => remarks.push("Which lines of the solution the tests run could not be measured.".to_owned()),
        }
        Ok(Derived { files: self.files, remarks })
    }
}

/// The share of the lines that the tests run, and where an example is needed.
pub(super) fn coverage(lines: &[Line]) -> Vec<String> {
    let reached = lines.iter().filter(|line| line.is_reached).count();
    let all = lines.len();
    let Some(share) = (100 * reached).checked_div(all) else { return Vec::new() };
    let mut remarks = vec![format!("The tests run {share}% of the solution's lines ({reached} of {all}).")];
    let mut missed: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for line in lines.iter().filter(|line| !line.is_reached) {
        missed.entry((&line.location.file, &line.function)).or_default().push(line.location.line.to_string());
    }
    for ((file, function), mut numbers) in missed {
        if numbers.len() > MOST_LINES_NAMED {
            let more = format!("and {} more", numbers.split_off(MOST_LINES_NAMED).len());
            numbers.push(more);
        }
        remarks.push(format!("No test reaches {file}:{} in {function}.", numbers.join(", ")));
    }
    if reached < all {
        remarks
            .push("Please give an example that gets there: write the calls in a file, and add --examples FILE.".into());
    }
    remarks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Location;

    #[test]
    fn an_example_is_asked_for_only_where_lines_are_not_run() {
        let line =
            |number, is_reached| Line { location: Location::new("a.c", number), function: "f".into(), is_reached };
        assert_eq!(coverage(&[line(1, true)]), ["The tests run 100% of the solution's lines (1 of 1)."]);
        let remarks = coverage(&[line(1, true), line(2, false), line(4, false)]);
        assert_eq!(
            remarks[..2],
            ["The tests run 33% of the solution's lines (1 of 3).", "No test reaches a.c:2, 4 in f."]
        );
        assert!(remarks[2].contains("--examples"));
    }
}
