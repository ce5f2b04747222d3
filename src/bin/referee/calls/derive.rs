//! Derives an assignment from a solution: the language says what can be graded, and trials say what is promised.

use std::collections::BTreeMap;

use anyhow::Result;

pub use super::draft::Draft;
use super::{Grader, Language, Line, Survey, Tools, with_grader};
use crate::engine;
use crate::exit::bad_input;
use crate::manifest::Files;
use crate::manifest::calls::Function;
use crate::manifest::checked::made_up;
use crate::model::{Callables, Script, Traits};
use crate::points::Points;

const MOST_LINES_NAMED: usize = 6;
/// They are for leaving the declarations as they were handed out.
const POINTS_FOR_GIVEN_DECLARATIONS: f64 = 5.0;
const CHECKER_PREFIX: &str = "check_";

#[derive(Clone)]
pub struct Request<'a> {
    pub name: &'a str,
    /// The first gives the interface.
    pub solutions: Vec<Files>,
    /// Files and folders of the first solution that students are given.
    pub provided: Vec<String>,
    pub starter: Files,
    pub checker: Files,
    /// The text of the instructor's scripts.
    pub examples: String,
    pub tools: Tools<'a>,
}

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
    remarks: Vec<String>,
}

/// The last name in a subject such as `Stack.push` or `Stack::push`.
pub(super) fn own_name(subject: &str) -> &str {
    subject.rsplit(['.', ':']).next().unwrap_or(subject)
}

pub(super) fn mentions(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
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
            request.provided.push(path.clone());
        }
    }
    request
}

pub fn derive(language: &'static dyn Language, request: &Request<'_>) -> Result<Derived> {
    let request = &with_given_files(language, request);
    let mut derivation =
        Derivation { language, request, survey: language.survey(request)?, found: String::new(), remarks: Vec::new() };
    derivation.keep_what_is_asked_for();
    derivation.add_checkers()?;
    derivation.check_something_is_graded(
        "it has no function or class that can be graded; for a console program, give its inputs with --scripts DIR",
    )?;
    derivation.learn_from_other_solutions()?;
    derivation.learn_from_branches()?;
    derivation.check_something_is_graded("none of its functions can be tested")?;
    let files = derivation.draft().files()?;
    let left_out = derivation.survey.left_out.iter().map(|line| format!("Not graded: {line}"));
    Ok(Derived { files, remarks: left_out.chain(derivation.remarks).collect() })
}

impl Derivation<'_> {
    fn draft(&self) -> Draft<'_> {
        Draft { language: self.language, request: self.request, survey: &self.survey, found: &self.found }
    }

    fn check_something_is_graded(&self, advice: &str) -> Result<()> {
        // What the language supplies, such as a copy, tells nothing of a class whose own functions go untested.
        let written = self.language.functions(&self.survey.solution);
        let counts = |subject: &String| written.contains_key(subject) || written.is_empty();
        if self.survey.functions.iter().any(|(subject, function)| function.points > Points::ZERO && counts(subject)) {
            return Ok(());
        }
        let left_out = self.survey.left_out.iter().map(|line| format!("\nNot graded: {line}"));
        Err(bad_input(format!(
            "{advice}{}",
            left_out.chain(self.remarks.iter().map(|it| format!("\n{it}"))).collect::<String>()
        )))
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
                && subject.contains(':')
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
    fn add(&mut self, traits: Vec<(usize, String)>, list: fn(&mut Function) -> &mut Vec<toml::Spanned<String>>) {
        for (entry, text) in traits {
            let list = list(&mut self.survey.functions[entry].1);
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
            Ok(entries_of(grader, &suite, &free))
        })?;
        self.add(free, |function| &mut function.free);
        Ok(())
    }

    /// Looks for calls that reach more of the solution, and promises the traits for which it has a branch.
    fn learn_from_branches(&mut self) -> Result<()> {
        let tools = self.request.tools;
        let (found, promised, lines): (String, Vec<_>, Vec<Line>) =
            with_grader(&self.draft().assignment()?, tools, |grader| {
                let Some(traced) = grader.backend.traced()? else { return Ok(Default::default()) };
                let suite = grader.suite()?;
                let found = engine::search(suite, traced.subject.as_ref())?;
                let promised = suite.promised_by_branches(traced.subject.as_ref(), &found.scripts, &traced.branch)?;
                Ok((
                    spelt(grader, &found.scripts),
                    entries_of(grader, suite, &promised),
                    (traced.lines)(&found.reached),
                ))
            })?;
        self.found = found;
        self.add(promised, |function| &mut function.promised);
        for (_, function) in &mut self.survey.functions {
            function.promised.retain(|it| !function.free.contains(it));
        }
        let (gaps, unobserved): (_, Vec<(usize, bool)>) = with_grader(&self.draft().assignment()?, tools, |grader| {
            let entry = |id: crate::model::CallableId| {
                Some((grader.assignment.graded[id].entry?, grader.suite().ok()?.is_needed(id)))
            };
            Ok((grader.gaps()?, grader.unobserved()?.into_iter().filter_map(entry).collect::<Vec<_>>()))
        })?;
        for (entry, is_needed) in unobserved {
            let (subject, function): &mut (String, Function) = &mut self.survey.functions[entry];
            if function.points > Points::ZERO {
                self.remarks.push(format!("No call shows what {subject} does, so it carries no points."));
            }
            function.untested |= !is_needed;
            function.points = Points::ZERO;
        }
        self.remarks.extend(gaps);
        self.remarks.extend(coverage(&lines));
        Ok(())
    }
}

/// The place of each trait's `[[function]]`, with its text.
fn entries_of(grader: &Grader<'_>, suite: &engine::Suite, traits: &Traits) -> Vec<(usize, String)> {
    let known = traits.iter().map(|id| &suite.traits[*id]);
    known.filter_map(|it| Some((grader.assignment.graded[it.callable].entry?, it.text.clone()))).collect()
}

/// The text of a file of those scripts that can be read back.
fn spelt(grader: &Grader<'_>, scripts: &[Script]) -> String {
    let notation = grader.backend.notation();
    let texts =
        scripts.iter().map(|script| notation.script(script)).filter(|text| grader.backend.scripts(text).is_ok());
    let texts: String = texts.map(|text| format!("\n{text}")).collect();
    if texts.is_empty() {
        texts
    } else {
        format!("{} Kept by `referee init`. Put your own in examples.calls.\n{texts}", notation.comment())
    }
}

/// The share of the lines that the tests run, and where an example is needed.
fn coverage(lines: &[Line]) -> Vec<String> {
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
