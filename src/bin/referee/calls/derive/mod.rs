//! Derives an assignment from a solution: the language says what can be graded, and trials say what is promised.

mod draft;
mod summary;
mod trials;

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Grader, Language, Request, Survey, found, mentions, own_name, with_grader};
use crate::engine;
use crate::exit::bad_input;
use crate::manifest::Files;
use crate::manifest::calls::Function;
use crate::manifest::checked::made_up;
use crate::model::{Api, CallableId, Callables, Domain, Script, Traits};
use crate::points::Points;
pub use draft::Draft;
use trials::Strength;
pub use trials::pace;

/// The search for unreached code may take this share of the budget, and the mutants have the rest.
const SHARE_OF_THE_SEARCH: f64 = 0.3;
/// They are for leaving the declarations as they were handed out.
const POINTS_FOR_GIVEN_DECLARATIONS: f64 = 5.0;
const CHECKER_PREFIX: &str = "check_";

pub struct Derived {
    pub files: Files,
    /// What the instructor should know.
    pub remarks: Vec<String>,
}

struct Derivation<'a> {
    language: &'static dyn Language,
    request: &'a Request<'a>,
    survey: Survey,
    found: String,
}

/// The request with the starter's files that the solution leaves as they are, or lacks, as provided ones.
fn with_given_files<'a>(language: &dyn Language, request: &Request<'a>) -> Request<'a> {
    let mut request = request.clone();
    let solution = language.functions(&request.solutions[0]);
    for (path, bytes) in &request.starter {
        let own = language.functions(&Files::from([(path.clone(), bytes.clone())]));
        let is_to_be_written = own.iter().any(|(subject, code)| code.is_some() && solution.contains_key(subject));
        let is_given = match request.solutions[0].get(path) {
            Some(present) => present == bytes,
            None => !is_to_be_written,
        };
        if is_given {
            request
                .solutions
                .iter_mut()
                .for_each(|files| _ = files.entry(path.clone()).or_insert_with(|| bytes.clone()));
            request.provided.extend(Some(path.clone()).filter(|path| !request.provided.contains(path)));
        }
    }
    request
}

pub fn derive(language: &'static dyn Language, request: &Request<'_>) -> Result<Derived> {
    let request = &with_given_files(language, request);
    request.progress.begin("reading the solution", 0);
    let mut derivation = Derivation { language, request, survey: language.survey(request)?, found: String::new() };
    derivation.keep_what_is_asked_for();
    derivation.add_checkers()?;
    derivation.check_something_is_graded(
        "it has no function or class that can be graded; for a console program, give its inputs with --scripts DIR",
    )?;
    request.progress.begin("making tests", 0);
    derivation.learn_from_other_solutions()?;
    let time_left = derivation.learn_from_branches()?;
    let remarks = derivation.learn_from_mutants(time_left)?;
    derivation.check_something_is_graded("none of its functions can be tested")?;
    Ok(Derived { files: derivation.draft().files()?, remarks })
}

impl Derivation<'_> {
    fn draft(&self) -> Draft<'_> {
        Draft { language: self.language, request: self.request, survey: &self.survey, found: &self.found }
    }

    fn check_something_is_graded(&self, advice: &str) -> Result<()> {
        // What the language supplies, such as a copy, tells nothing of a class whose own functions go untested.
        let written = self.language.functions(&self.survey.solution);
        let counts = |subject: &String| written.contains_key(subject) || written.is_empty();
        if self
            .survey
            .functions
            .iter()
            .any(|(subject, it)| it.points > Points::ZERO && it.untested.is_none() && counts(subject))
        {
            return Ok(());
        }
        let mut lines = [vec![advice.to_owned()], summary::not_graded(&self.survey)].concat();
        lines.extend(
            self.survey.functions.iter().any(|(_, it)| it.untested.is_some()).then(|| summary::ON_EXAMPLES.into()),
        );
        Err(bad_input(lines.join("\n")))
    }

    /// Leaves out what the starter or another solution lacks. What the starter has written earns nothing.
    fn keep_what_is_asked_for(&mut self) {
        let Survey { functions, left_out, examples, solution, interface_points, .. } = &mut self.survey;
        let own = self.language.functions(solution);
        let starter = self.language.functions(&self.request.starter);
        let has_starter = functions.iter().any(|(subject, _)| starter.contains_key(subject));
        let others: Vec<_> = self.request.solutions[1..].iter().map(|files| self.language.functions(files)).collect();
        functions.retain(|(subject, _)| {
            // What the language supplies is in no file.
            let is_written = own.contains_key(subject);
            let is_needed = own_name(subject).trim_start_matches('~')
                == subject.split(['.', ':']).next().unwrap_or_default()
                && subject.contains(['.', ':'])
                || subject.ends_with("__init__");
            let cause = if has_starter && !starter.contains_key(subject) && !mentions(examples, own_name(subject)) {
                "the starter does not have it"
            } else if others.iter().any(|other| !other.contains_key(subject)) {
                "one of the solutions does not have it"
            } else {
                return true;
            };
            left_out.extend((is_written && !is_needed).then(|| format!("{subject}: {cause}")));
            !is_written || is_needed
        });
        for (subject, function) in functions.iter_mut() {
            if starter.get(subject).is_some_and(|code| code.is_some() && Some(code) == own.get(subject)) {
                function.points = Points::ZERO;
            }
        }
        if has_starter
            && functions.iter().all(|(subject, _)| starter.contains_key(subject) || !own.contains_key(subject))
        {
            *interface_points = interface_points.min(POINTS_FOR_GIVEN_DECLARATIONS);
        }
    }

    fn add_checkers(&mut self) -> Result<()> {
        let checkers = self.language.checkers(&self.request.checker);
        for (subject, function) in &mut self.survey.functions {
            function.checker = checkers.get(&format!("{CHECKER_PREFIX}{}", own_name(subject))).map(made_up);
        }
        if !self.request.checker.is_empty() && self.survey.functions.iter().all(|(_, it)| it.checker.is_none()) {
            return Err(bad_input(format!(
                "the checker has no function {CHECKER_PREFIX}NAME for a NAME that is graded"
            )));
        }
        Ok(())
    }

    /// Adds traits to one of the lists of their functions.
    fn add(&mut self, traits: Vec<(String, String)>, list: fn(&mut Function) -> &mut Vec<toml::Spanned<String>>) {
        for (declaration, text) in traits {
            let Some(list) = self.survey.entry(&declaration).map(list) else { continue };
            list.extend(Some(made_up(text)).filter(|new| !list.contains(new)));
        }
    }

    /// Frees each open trait on which another solution differs.
    fn learn_from_other_solutions(&mut self) -> Result<()> {
        if self.request.solutions.len() == 1 {
            return Ok(());
        }
        let free = with_grader(&self.draft().assignment()?, self.request.tools, |grader| {
            let first = grader.backend.reference(0)?;
            let suite = engine::Suite::new(grader.backend.api(), first.as_ref(), grader.promises().clone())?;
            let mut free = Traits::new();
            for place in 1..self.request.solutions.len() {
                let judged = engine::judge(
                    &suite,
                    first.as_ref(),
                    grader.backend.reference(place)?.as_ref(),
                    &Callables::new(),
                )?;
                free.extend(judged.differences.into_iter().filter(|it| it.traits.len() == 1).flat_map(|it| it.traits));
            }
            Ok(grader.named(&suite, &free))
        })?;
        self.add(free, |function| &mut function.free);
        Ok(())
    }

    /// Looks for calls that reach more of the solution, and promises the traits for which it has a branch. Gives what
    /// is left of the budget.
    fn learn_from_branches(&mut self) -> Result<Duration> {
        let Request { tools, budget, progress, .. } = *self.request;
        let (found, promised, spent) = with_grader(&self.draft().assignment()?, tools, |grader| {
            let Some(traced) = grader.backend.traced(&grader.solution()?)? else { return Ok(Default::default()) };
            let suite = grader.suite()?;
            progress.begin("looking for calls that reach more", 0);
            let started = Instant::now();
            let has_time = || started.elapsed() < budget.mul_f64(SHARE_OF_THE_SEARCH);
            let found = engine::search(suite, traced.subject.as_ref(), &has_time)?;
            let spent = started.elapsed();
            let promised = suite.promised_by_branches(traced.subject.as_ref(), &found, &traced.branch)?;
            Ok((found::write(&found, &suite.api, &grader.assignment.graded)?, grader.named(suite, &promised), spent))
        })?;
        self.found = found;
        self.add(promised, |function| &mut function.promised);
        for (_, function) in &mut self.survey.functions {
            function.promised.retain(|it| !function.free.contains(it));
        }
        Ok(budget.saturating_sub(spent))
    }

    /// Keeps the inputs that catch mutants, and sets aside the functions of which the tests tell nothing. Gives the summary.
    fn learn_from_mutants(&mut self, time: Duration) -> Result<Vec<String>> {
        let request = self.request;
        let assignment = self.draft().assignment()?;
        with_grader(&assignment, request.tools, |grader| {
            let suite = grader.suite()?;
            let mut strength = match grader.backend.traced(&grader.solution()?)? {
                Some(traced) => trials::strength(grader, &traced, request, Instant::now() + time)?,
                None => Strength::default(),
            };
            self.found += &found::write(&strength.scripts, &suite.api, &assignment.graded)?;
            let unobserved = grader.unobserved()?;
            for &id in &(&unobserved | &strength.one_answer) {
                let reason = match grader.gap_of(id)? {
                    _ if !unobserved.contains(&id) => "all of its tests have one answer".to_owned(),
                    Some(cause) if suite.calls_of(id).is_empty() => {
                        strength.unreached.retain(|(function, _)| *function != assignment.graded[id].subject);
                        cause
                    }
                    _ => "no call shows what it does".to_owned(),
                };
                self.set_aside(grader, id, reason)?;
            }
            let tables = unsized_tables(&grader.backend.api(), &grader.promises().examples);
            let tables = tables.into_iter().map(|id| assignment.graded[id].subject.clone()).collect();
            Ok([summary::lines(&self.survey, &strength, tables), grader.backend.remarks()?].concat())
        })
    }

    /// A constructor stays, since scripts need it. An aid to debugging is nothing to mark by hand.
    fn set_aside(&mut self, grader: &Grader<'_>, id: CallableId, reason: String) -> Result<()> {
        let subject = &grader.assignment.graded[id].subject;
        let code = self.language.functions(&self.survey.solution).remove(subject).flatten().unwrap_or_default();
        let is_for_debugging = ["stderr", "cerr", "clog", "System.err"].iter().any(|stream| code.contains(stream));
        let is_needed = grader.suite()?.is_needed(id);
        let Some(entry) = grader.declaration(id).and_then(|it| self.survey.entry(&it)) else { return Ok(()) };
        let had_points = entry.points > Points::ZERO;
        entry.untested = (!is_needed).then(|| reason.clone());
        if is_needed || is_for_debugging || code.is_empty() {
            entry.points = Points::ZERO;
            self.survey.left_out.extend((had_points && !code.is_empty()).then(|| format!("{subject}: {reason}")));
        }
        Ok(())
    }
}

/// The callables that take a table of any size, and have no example.
fn unsized_tables(api: &Api, examples: &[Script]) -> Callables {
    let is_unsized = |domain: &Domain| matches!(domain, Domain::Shaped(shape) if shape.is_table_of_any_size());
    let takers = api.operations.iter().filter(|it| it.parameters.iter().any(|parameter| is_unsized(&parameter.domain)));
    let has_example = |id: &CallableId| examples.iter().flatten().any(|step| step.callable(api) == *id);
    takers.map(|it| it.callable).filter(|id| !has_example(id)).collect()
}
