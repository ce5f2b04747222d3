//! What is the same for all the submissions to one assignment: its suite, and whatever says what is right.

use std::sync::OnceLock;

use anyhow::Result;

use super::{Assignment, Backend, Findings, Judge, Packed, Reference, Sources, Tools, Work, found, mentions, own_name};
use crate::cache::Key;
use crate::engine::{self, Gate, LeftOut, Promises, ReferenceStopped, Solutions, Suite};
use crate::exit::{self, BadLine, bad_input};
use crate::intake::Submission;
use crate::manifest::calls::{ANSWER, Function, MEMBER, UNTRIED};
use crate::manifest::checked::{Checked, Name, find};
use crate::manifest::{EXAMPLES, FOUND, FREE, MANIFEST};
use crate::model::{
    Api, CallableId, Callables, Fault, Limit, Observation, Outcome, RunOptions, Script, Step, TraitKind, Value,
};
use crate::points::Points;
use crate::record::{Doubt, Marks, SLIPS};
use crate::source::mutants::Mutant;
use crate::visible;

const LONGEST_EXAMPLE: usize = 160;

pub struct Grader<'a> {
    pub assignment: &'a Assignment,
    pub backend: &'a dyn Backend,
    checker: Option<&'a dyn Backend>,
    promises: Promises,
    /// Tells this way of grading from others in the cache. Most answers to questions do not change it.
    pub identity: Key,
    /// They are not made when every record is in the cache.
    ready: OnceLock<Result<Ready<'a>>>,
}

struct Ready<'a> {
    reference: Reference<'a>,
    suite: Suite,
}

/// Lends a grader to `work`.
pub fn with_grader<T>(
    assignment: &Assignment,
    tools: Tools<'_>,
    work: impl FnOnce(&Grader<'_>) -> Result<T>,
) -> Result<T> {
    let mut work = Some(work);
    let mut result = None;
    assignment.interface.with_backend(tools, &mut |backend| {
        let mut run = |checker: Option<&dyn Backend>| {
            let grader = Grader::new(assignment, backend, checker.map(|it| it as &dyn Backend))?;
            result = work.take().map(|work| work(&grader));
            Ok(())
        };
        match &assignment.checker {
            Some(checker) => checker.with_backend(tools, &mut |checker| run(Some(checker))),
            None => run(None),
        }
    })?;
    result.unwrap_or_else(|| Err(anyhow::anyhow!("the language gave no backend")))
}

/// Those of some scripts that can still be read. One may name a function that the instructor has since deleted.
fn readable(backend: &dyn Backend, text: &str) -> Vec<Script> {
    backend
        .scripts(text)
        .unwrap_or_else(|_| text.split("\n\n").flat_map(|one| backend.scripts(one).unwrap_or_default()).collect())
}

/// The instructor's scripts, without the lines that depend on a function which is no longer graded.
fn examples(assignment: &Assignment, backend: &dyn Backend) -> Result<Vec<Script>> {
    let calls = &assignment.calls;
    let mut lines: Vec<&str> = calls.examples.lines().collect();
    let written = lines.clone();
    let comment = backend.notation().words().comment;
    loop {
        let (line, cause) = match backend.scripts(&(lines.join("\n") + "\n")) {
            Ok(scripts) => return Ok(scripts),
            Err(error) => error,
        };
        let script = written[..line.min(written.len())].iter().rev().take_while(|it| !it.trim().is_empty());
        let script = script.copied().collect::<Vec<_>>().join("\n");
        let mut ungraded = assignment.language.functions(&calls.solutions[0]).into_keys();
        let is_behind_it = |subject: String| {
            // One overload may be graded where another is not.
            let is_untested = calls.untested.iter().any(|it| it.name() == subject);
            (is_untested || assignment.graded.iter().all(|it| it.subject != subject))
                && mentions(&script, own_name(&subject))
        };
        match lines.get_mut(line - 1).filter(|it| **it != comment && !calls.is_described && ungraded.any(is_behind_it))
        {
            Some(failing) => *failing = comment,
            None => return Err(BadLine { file: calls.folder.describe(EXAMPLES), line, cause }.into()),
        }
    }
}

fn promises(assignment: &Assignment, backend: &dyn Backend) -> Result<Promises> {
    let calls = &assignment.calls;
    let examples = examples(assignment, backend)?;
    let listed = |list: fn(&Function) -> &Vec<Name>| {
        let entries = assignment.graded.indices().filter_map(|id| Some((id, assignment.entry(id)?)));
        entries.flat_map(|(id, entry)| list(entry).iter().map(move |name| (id, name.to_string()))).collect()
    };
    Ok(Promises {
        examples,
        found: readable(backend, &calls.found),
        promised: listed(|entry| &entry.promised),
        free: listed(|entry| &entry.free),
        ruled_out: readable(backend, &calls.free),
        is_everything: calls.is_described,
    })
}

/// Fails on an answer about a trait that its function cannot have, since that is a misspelling.
fn check_answers(assignment: &Assignment, gate: &Gate) -> Checked<()> {
    for (callable, entry) in assignment.graded.indices().filter_map(|id| Some((id, assignment.entry(id)?))) {
        let own = gate.inputs.table.iter().filter(|it| it.callable == callable).map(|it| it.text.as_str());
        let known: Vec<&str> = own.chain([MEMBER, ANSWER, UNTRIED, SLIPS]).collect();
        // New examples can leave an older answer with nothing to be about.
        let is_near = |name: &&Name| {
            crate::spelling::nearest(name.get_ref(), known.iter().copied()).is_some() || !name.get_ref().contains(' ')
        };
        for name in entry.required.iter().chain(&entry.free).filter(is_near) {
            find("trait", name, known.iter().copied().enumerate())?;
        }
    }
    Ok(())
}

/// The instructor's checker. Each of its functions takes an answer, and then the arguments of the call.
fn checker<'a>(assignment: &Assignment, api: &Api, backend: Option<&'a dyn Backend>) -> Result<engine::Checker<'a>> {
    let Some(backend) = backend else { return Ok(Box::new(|answers| Ok(vec![false; answers.len()]))) };
    let subject = backend.reference(0)?;
    let own = backend.api();
    let checked: Vec<usize> =
        (0..assignment.calls.functions.len()).filter(|at| assignment.calls.functions[*at].checker.is_some()).collect();
    let graded = assignment.checker.as_ref().map(|it| it.graded()).unwrap_or_default();
    let operation = |it: &crate::model::Operation| {
        let place = checked.iter().position(|at| Some(*at) == assignment.graded[it.callable].entry)?;
        own.operations.position(|other| {
            graded[other.callable].entry == Some(place) && other.parameters.len() == it.parameters.len() + 1
        })
    };
    let operations: Vec<_> = api.operations.iter().map(operation).collect();
    Ok(Box::new(move |answers| {
        let script = |(step, seen): &(&Step, &Observation)| -> Option<Step> {
            let answer = if let Outcome::Returned(value) = &seen.outcome { value } else { &seen.outputs.first()?.1 };
            let arguments = [std::slice::from_ref(answer), &step.arguments].concat();
            Some(Step { operation: operations[step.operation.index()]?, receiver: None, arguments, result: None })
        };
        let scripts: Vec<Script> = answers.iter().map(|answer| Vec::from_iter(script(answer))).collect();
        let options = RunOptions { is_persistent: true, ..RunOptions::default() };
        let run = subject.run(&scripts.iter().map(Vec::as_slice).collect::<Vec<_>>(), &options)?;
        let says_yes =
            |seen: &Observation| matches!(seen.outcome, Outcome::Returned(Value::Bool(true) | Value::Int(1)));
        Ok(run.traces.iter().map(|trace| trace.first().is_some_and(says_yes)).collect())
    }))
}

impl<'a> Grader<'a> {
    fn new(assignment: &'a Assignment, backend: &'a dyn Backend, checker: Option<&'a dyn Backend>) -> Result<Self> {
        let promises = promises(assignment, backend)?;
        let mut identity = assignment.calls.hashed(backend.identity())?;
        let has_answers = assignment.calls.functions.iter().any(|it| !it.required.is_empty() || !it.free.is_empty());
        if has_answers && assignment.calls.kit.is_none() {
            let gate = Gate::new(&backend.api(), Promises { free: Vec::new(), ..promises.clone() });
            assignment.calls.folder.parse(MANIFEST, |_| check_answers(assignment, &gate))?;
            // To free a trait that would be promised changes what is run. Some take a run to tell.
            for (id, known) in gate.inputs.table.iter_enumerated() {
                let takes_a_run =
                    matches!(known.kind, TraitKind::Tie | TraitKind::NegativeAnswer | TraitKind::InfiniteAnswer);
                if (gate.is_promised(id) || takes_a_run)
                    && promises.free.contains(&(known.callable, known.text.clone()))
                {
                    identity = identity.with(format!("{} {}", known.callable.index(), known.text));
                }
            }
        }
        Ok(Self { assignment, backend, checker, promises, identity, ready: OnceLock::new() })
    }

    /// The promises, with the scripts that `init` found.
    fn with_found(&self, api: &Api) -> Result<Promises> {
        let (folder, mut promises) = (&self.assignment.calls.folder, self.promises.clone());
        if folder.has(FOUND) {
            let gate = Gate::new(api, promises.clone());
            let read = found::read(&folder.read(FOUND)?, api, &self.assignment.graded, &gate);
            promises.found.extend(read.map_err(|(line, cause)| BadLine {
                file: folder.describe(FOUND),
                line,
                cause,
            })?);
        }
        Ok(promises)
    }

    fn prepare(&self) -> Result<Ready<'a>> {
        let mut api = self.backend.api();
        for (id, callable) in api.callables.iter_mut_enumerated() {
            let entry = self.assignment.entry(id);
            callable.has_checker = entry.is_some_and(|entry| entry.checker.is_some());
            callable.effort = entry.and_then(|entry| entry.effort);
        }
        if let Some(recorded) = self.backend.recorded()? {
            let (mut suite, recording) = recorded.into_parts(api).map_err(bad_input)?;
            suite.leave_out_calls(&self.promises.ruled_out);
            return Ok(Ready { reference: Box::new(recording), suite });
        }
        let all = (0..self.assignment.calls.solutions.len())
            .map(|place| self.backend.reference(place))
            .collect::<Result<_>>()?;
        let reference =
            Solutions { all, checker: checker(self.assignment, &api, self.checker)?, tolerance: api.tolerance };
        let promises = self.with_found(&api)?;
        let suite = Suite::new(api, &reference, promises).map_err(|error| match error.downcast_ref() {
            Some(ReferenceStopped(fault)) => {
                bad_input(format!("the solution {}", self.backend.notation().fault(fault)))
            }
            None => error,
        })?;
        Ok(Ready { reference: Box::new(reference), suite })
    }

    fn ready(&self) -> Result<&Ready<'a>> {
        self.ready.get_or_init(|| self.prepare()).as_ref().map_err(exit::again)
    }

    pub fn promises(&self) -> &Promises {
        &self.promises
    }

    pub fn suite(&self) -> Result<&Suite> {
        Ok(&self.ready()?.suite)
    }

    pub fn judge(&self) -> Result<Judge<'_>> {
        let Ready { reference, suite } = self.ready()?;
        let (graded, total) = (&self.assignment.graded, self.assignment.max_score().into());
        let findings = Findings { suite, notation: self.backend.notation(), graded, total };
        Ok(Judge {
            suite,
            reference: reference.as_ref(),
            findings,
            unobserved: self.unobserved()?,
            is_kit: self.assignment.calls.kit.is_some(),
        })
    }

    pub fn grade(&self, work: &Work) -> Result<Marks> {
        let mut marks = std::thread::scope(|scope| {
            // A reference that needs no build is asked while the compiler works.
            if self.assignment.interface.is_built_in() && self.ready.get().is_none() {
                scope.spawn(|| self.ready().is_ok());
            }
            self.backend.grade(work, &|| self.judge())
        })?;
        let calls = &self.assignment.calls;
        for check in &mut marks.checks {
            if let Some(Doubt::Differs { only_with: Some(shared), is_by_branch, .. }) = &mut check.finding.doubt {
                let entry = self.assignment.entry_named(check.id.split_once('/').map_or("", |(_, function)| function));
                *is_by_branch = entry.is_some_and(|entry| entry.promised.iter().any(|it| it.get_ref() == shared));
                // The answer is still to be applied, which it could not be without the doubt.
                if shared == SLIPS && entry.is_some_and(|entry| entry.answer(SLIPS) == Some(false)) {
                    continue;
                }
            }
            // The starter files show what was asked for.
            let is_settled = |doubt: &mut Doubt| match doubt {
                Doubt::Untried => calls.is_described,
                Doubt::Absent if !calls.starter.is_empty() => true,
                _ => calls.is_described || calls.kit.is_some(),
            };
            check.finding.doubt.take_if(is_settled);
        }
        Ok(marks)
    }

    /// The graded files of the assignment's own solution.
    pub fn solution(&self) -> Result<Sources> {
        let submission = Submission::in_memory("solution", self.assignment.calls.solutions[0].clone());
        Ok(self.assignment.interface.select(&submission)?.submitted.files)
    }

    /// The subjects that may fairly pay for a mutant, unless none of them has points.
    pub fn holders(&self, mutant: &Mutant) -> Option<Vec<String>> {
        let has_points = |subject: &String| {
            let mut overloads = self.assignment.graded.iter().filter(|it| it.subject == *subject).peekable();
            // A subject that is no member is a constant, whose value has interface points.
            overloads.peek().is_none() || overloads.any(|it| it.points > Points::ZERO)
        };
        Some(self.backend.holders(&mutant.file, mutant.span.start)).filter(|holders| holders.iter().any(has_points))
    }

    /// The callables of which no case can tell whether they are right.
    pub fn unobserved(&self) -> Result<Callables> {
        let mut unobserved = self.suite()?.unobserved();
        let seen: Callables = self.assignment.graded.indices().filter(|id| !unobserved.contains(id)).collect();
        unobserved.extend(seen.iter().filter(|id| self.backend.is_hidden(**id, &seen)));
        Ok(unobserved)
    }

    /// The commonest cause for which calls of a function are left out, with their number and the shortest of them.
    fn commonest_gap(&self, callable: CallableId) -> Result<Option<(String, &LeftOut)>> {
        let own = self.suite()?.left_out.iter().filter(|((id, _), _)| *id == callable);
        let cause = |fault: &Fault| match fault {
            Fault::Assertion(_) => "they break a precondition".to_owned(),
            Fault::RuledOut => format!("{FREE} has them, or your solutions differ on them"),
            Fault::Exceeded(Limit::Cpu) => "the solution takes long".to_owned(),
            _ => format!("the solution {}", self.backend.notation().fault(fault)),
        };
        Ok(own.max_by_key(|(_, left_out)| left_out.count).map(|((_, fault), left_out)| (cause(fault), left_out)))
    }

    pub(super) fn gap_of(&self, callable: CallableId) -> Result<Option<String>> {
        Ok(self.commonest_gap(callable)?.map(|(cause, _)| format!("its calls are left out, because {cause}")))
    }

    /// What the tests leave out.
    pub fn gaps(&self) -> Result<Vec<String>> {
        let notation = self.backend.notation();
        let mut gaps = Vec::new();
        for id in self.assignment.graded.indices() {
            let Some((cause, LeftOut { count, shortest })) = self.commonest_gap(id)? else { continue };
            let example = visible::clipped(&notation.script(shortest).trim_end().replace('\n', " "), LONGEST_EXAMPLE);
            gaps.push(format!(
                "{count} calls of {} are left out, because {cause}. For example: {example}",
                self.assignment.graded[id].name
            ));
        }
        Ok([gaps, self.backend.remarks()?].concat())
    }

    pub fn kit(&self, hidden: &Callables) -> Result<Packed> {
        if self.assignment.interface.is_built_in() {
            return self.backend.kit(None, hidden);
        }
        let Ready { reference, suite } = self.ready()?;
        self.backend.kit(Some(suite.record(reference.as_ref(), hidden)?), hidden)
    }
}
