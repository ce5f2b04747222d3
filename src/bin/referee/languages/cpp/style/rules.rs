//! The style rules.

use std::collections::BTreeSet;

use super::Review;
use crate::languages::cpp::assignment::StyleRubric;
use crate::languages::cpp::syntax::outline::Body;
use crate::languages::cpp::syntax::preprocessor::{self, Guard};
use crate::languages::cpp::syntax::templates;
use crate::points::Points;
use crate::record::{Cause, Check, Finding, Judgement, Kind, Location};
use crate::source::{kinds, lexer};

/// Each poor name costs this share of the naming points; any other rule is kept or broken as a whole.
const COST_OF_A_NAME: f64 = 0.25;

impl Review<'_> {
    fn in_each_file(&self, find: impl Fn(&str, &str) -> Vec<Location>) -> Vec<Location> {
        self.sources.iter().flat_map(|(file, source)| find(file, source)).collect()
    }

    fn using_directives(&self) -> Vec<Location> {
        self.in_each_file(|file, source| {
            let mut tokens = lexer::code(source);
            tokens.retain(|token| token.text != "::");
            let found = tokens
                .windows(4)
                .filter(|four| four.iter().map(|token| token.text).eq(["using", "namespace", "std", ";"]));
            found.map(|four| Location::with_detail(file, four[0].line, "")).collect()
        })
    }

    fn included_sources(&self) -> Vec<Location> {
        self.in_each_file(|file, source| {
            // A template's header includes its source, which may have been left out as empty.
            let is_templates = kinds::is_header(file) && templates::has_templates(source);
            let found =
                preprocessor::includes(source).into_iter().filter(|it| kinds::is_unit(it.target) && !is_templates);
            found
                .map(|include| Location::with_detail(file, include.line, format!("includes {}", include.target)))
                .collect()
        })
    }

    fn unguarded_headers(&self) -> Vec<Location> {
        let mut faults = Vec::new();
        let mut macros = BTreeSet::new();
        for (file, source) in
            self.sources.iter().filter(|(file, _)| self.assignment.is_header(file) && !kinds::is_unit(file))
        {
            match preprocessor::guard(source) {
                None => faults.push(Location::with_detail(file, 1, "has no guard around all of its code")),
                Some(Guard::Macro(name)) if !macros.insert(name) => {
                    faults.push(Location::with_detail(file, 1, format!("shares the guard {name} with another header")))
                }
                Some(_) => {}
            }
        }
        faults
    }

    fn mains(&self) -> Vec<Location> {
        let mains = self
            .outline
            .functions
            .iter()
            .filter(|found| found.is_main() && found.body != Body::None && !self.assignment.allows_main());
        mains.map(|found| found.place.location()).collect()
    }

    fn overlong_functions(&self, most: usize) -> Vec<Location> {
        let mut faults = Vec::new();
        for function in &self.outline.functions {
            let lines: BTreeSet<_> = lexer::code(function.code(&self.sources)).iter().map(|token| token.line).collect();
            if lines.len() > most {
                faults.push(function.place.with_detail(format!("{} has {} lines of code", function.name, lines.len())));
            }
        }
        faults
    }

    fn rule(&self, name: &str, points: Points, faults: Vec<Location>, cost: f64, message: &str) -> Check {
        let absent: Vec<_> = self.absent().map(Location::of_absent).collect();
        let present = 1.0 - absent.len() as f64 / self.files().count() as f64;
        let share = present * (1.0 - cost * faults.len() as f64).max(0.0);
        let subject = faults.iter().chain(&absent).next().map_or("all files".to_owned(), |place| place.file.clone());
        let judgement = match (faults.is_empty(), absent.is_empty()) {
            (true, true) => Judgement::Passed,
            (true, false) => Judgement::Failed(
                share,
                Finding::of(Cause::AbsentFile, "a missing or empty file earns no style points").at(absent),
            ),
            (false, _) => Judgement::Failed(share, Finding::new(message).at(faults)),
        };
        Check::new(Kind::Style, name, &subject, points, judgement)
    }

    pub(super) fn style(&self, rubric: &StyleRubric, warnings: Vec<Location>) -> Vec<Check> {
        let rule = |name, points, faults, advice: &str| self.rule(name, points, faults, 1.0, advice);
        let qualify = "remove `using namespace std`, and write std:: before each standard name";
        let include = "#include the header, never the .cpp file";
        let guard = "each header needs an include guard of its own, or #pragma once";
        let describe = "choose descriptive names, and write them all in one way";
        let split = format!("split any function of more than {} lines of code", rubric.longest_function);
        vec![
            rule("using-namespace", rubric.using_namespace, self.using_directives(), qualify),
            rule("included-source", rubric.included_source, self.included_sources(), include),
            rule("include-guards", rubric.include_guards, self.unguarded_headers(), guard),
            rule("main", rubric.main, self.mains(), "move main to a file of its own, out of the graded files"),
            rule("warnings", rubric.warnings, warnings, "the compiler gives warnings with the course's flags"),
            self.rule("names", rubric.names, self.naming_faults(rubric), COST_OF_A_NAME, describe),
            rule("function-length", rubric.function_length, self.overlong_functions(rubric.longest_function), &split),
        ]
    }
}
