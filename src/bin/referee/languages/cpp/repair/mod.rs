//! Gets a broken submission to build in a scratch copy, so that the members without a fault can run.
//!
//! Each round takes the compiler's first error. A typo that has one repair costs no member. Otherwise the first change
//! that fits the error and gets further is kept, and the member that held the error is lost.

mod borrowed;
mod conform;
mod drop;
mod error;
mod files;
mod globals;
mod link;
mod names;
mod salvaged;
mod slips;
mod structure;
mod typos;

use std::cmp::Ordering;
use std::iter;

use anyhow::Result;

use super::analysis::binding::Binding;
use super::assignment::{CallableId, FieldId};
use super::build::{Builder, Compiled, Executable, Problem};
use super::interface::Misdeclared;
use crate::intake::SubmittedFiles;
use crate::record::Finding;
use crate::source::Sources;
use error::Error;
use link::LinkOutcome;
use salvaged::BuildFault;
pub use salvaged::Salvaged;

/// After this many builds, a file that still has an error is given up.
const MOST_BUILDS: usize = 40;

/// What repairing needs to learn by running code.
pub trait RunChecks {
    /// What stops a program before `main`, in words.
    fn failure_to_start(&self, executable: &Executable<'_>) -> Result<Option<String>>;

    /// The value that the reference gives a field of a new object, as C++.
    fn initial_value(&self, field: FieldId) -> Option<String>;
}

/// One way to get past an error.
struct Repair {
    sources: Sources,
    /// The members that are charged, each with its error.
    holders: Vec<(CallableId, BuildFault)>,
    /// The faults in declarations that can no longer be seen afterwards.
    hides: Vec<Misdeclared>,
    /// Says what the compiler's message does not.
    hint: Option<String>,
    /// It only takes code away, so it needs no proof that it helps.
    is_removal: bool,
}

impl Repair {
    fn new(sources: Sources) -> Self {
        Self { sources, holders: Vec::new(), hides: Vec::new(), hint: None, is_removal: false }
    }

    fn removal(sources: Sources) -> Self {
        Self { is_removal: true, ..Self::new(sources) }
    }

    fn held_by(mut self, member: Option<CallableId>, error: &Error<'_>) -> Self {
        if let Some(member) = member
            && self.may_be_held_by(member, error)
        {
            self.holders.push((member, error.fault()));
        }
        self
    }

    /// Broken code can make a call of another class's member look like its definition.
    fn may_be_held_by(&self, member: CallableId, error: &Error<'_>) -> bool {
        let binding = error.binding;
        let class = &binding.assignment.classes[binding.assignment.members[member].class];
        let touches_its_files = [&class.header, &class.source]
            .into_iter()
            .any(|file| file == error.file || self.sources.get(file) != binding.sources.get(file));
        touches_its_files || binding.definition(member).is_none()
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Error<'_> {
    /// The repairs to the includes and the guards that the assignment's own files need, likeliest first.
    fn directive_repairs(&self) -> Vec<Repair> {
        [self.quote_own_header(), self.fix_directive(), self.fix_guards()].into_iter().flatten().collect()
    }

    /// The repairs to the shape of the student's files and to their declarations, likeliest first.
    fn structural_repairs(&self) -> Vec<Repair> {
        let of_shape = [self.fix_braces(), self.fix_class_frame()];
        of_shape
            .into_iter()
            .chain([self.conform(), self.declare_helper(), self.include_own_header()])
            .flatten()
            .collect()
    }

    /// The repairs that guess at what was meant, likeliest first.
    fn guessed_repairs(&self) -> Vec<Repair> {
        let mut repairs = Vec::new();
        repairs.extend(self.respell());
        repairs.extend(self.blame_callee());
        repairs.extend(self.slips());
        repairs.extend(self.drop_unfinished());
        repairs
    }
}

struct Repairer<'a> {
    builder: &'a Builder<'a>,
    checks: &'a dyn RunChecks,
    repaired: Salvaged,
    builds: usize,
}

impl<'a> Builder<'a> {
    /// Builds what can be built of a submission. There is no program only if not even the solution's headers help.
    pub fn repair(
        &'a self,
        submitted: &SubmittedFiles,
        checks: &'a dyn RunChecks,
    ) -> Result<(Salvaged, Option<Executable<'a>>)> {
        let repaired = Salvaged { sources: submitted.files.clone(), ..Salvaged::default() };
        let mut repairer = Repairer { builder: self, checks, repaired, builds: 0 };
        repairer.replace_absent_files(submitted);
        repairer.undo_accidents()?;
        let executable = repairer.build()?;
        repairer.repaired.hide_borrowed_headers(self.assignment, &submitted.files);
        Ok((repairer.repaired, executable))
    }
}

impl<'a> Repairer<'a> {
    fn build(&mut self) -> Result<Option<Executable<'a>>> {
        let mut compiled = self.recompile()?;
        loop {
            let outcome = match compiled {
                Ok(objects) => self.link(objects)?,
                Err(problem) => LinkOutcome::Stopped(problem),
            };
            compiled = match outcome {
                LinkOutcome::Linked(executable) => {
                    if !self.repair_start(&executable)? {
                        return Ok(Some(*executable));
                    }
                    self.recompile()?
                }
                LinkOutcome::SourcesChanged => self.recompile()?,
                LinkOutcome::Stopped(problem) => match self.get_past(&problem)? {
                    Some(compiled) => compiled,
                    None => return Ok(None),
                },
            };
        }
    }

    fn compile(&mut self, sources: &Sources) -> Result<Compiled<'a>> {
        self.builds += 1;
        self.builder.compile(sources)
    }

    fn recompile(&mut self) -> Result<Compiled<'a>> {
        self.compile(&self.repaired.sources.clone())
    }

    /// Repairs the sources, or else gives up a file, and compiles them again. Gives nothing when no file is left.
    fn get_past(&mut self, problem: &Problem) -> Result<Option<Compiled<'a>>> {
        let binding = Binding::new(self.builder.assignment, self.repaired.sources.clone());
        let fault = match problem {
            Problem::Compile { unit, errors } => {
                let errors: Vec<_> = errors.iter().map(|error| Error::new(&binding, unit, error)).collect();
                if let Some(compiled) = self.try_repairs(&errors)? {
                    return Ok(Some(compiled));
                }
                errors[0].fault()
            }
            Problem::Exceeded { unit, limit } => {
                let limit = self.builder.assignment.compile_limits.describe(*limit);
                if binding.sources.contains_key(unit) {
                    BuildFault::in_file(unit, Finding::new(format!("compiling {unit} went over {limit}")))
                } else {
                    let message = format!("compiling a program that includes the headers went over {limit}");
                    BuildFault::new(Finding::new(message))
                }
            }
            Problem::Link(errors) => BuildFault::new(Finding::new(format!("does not link: {}", errors.first()))),
        };
        let file = fault.file.as_deref().or(problem.unit()).unwrap_or_default().to_owned();
        let finding = fault.finding.clone();
        self.repaired.faults.push(fault);
        if !self.give_up(&file, finding) {
            return Ok(None);
        }
        self.recompile().map(Some)
    }

    /// Keeps the first repair that gets past the first of `errors`.
    fn try_repairs(&mut self, errors: &[Error<'_>]) -> Result<Option<Compiled<'a>>> {
        let first = &errors[0];
        if let Some(compiled) = self.try_each(first, || first.directive_repairs())? {
            return Ok(Some(compiled));
        }
        let words = self.builder.tools.standard_words()?;
        if self.repair_typo(first, &words)? {
            return self.recompile().map(Some);
        }
        let checks = self.checks;
        self.try_each(first, || {
            let guesses = iter::once_with(|| first.guessed_repairs()).flatten();
            let near_misses = iter::once_with(|| first.near_misses()).flatten();
            let removal = iter::once_with(|| drop::removal_for(errors, &words, checks)).flatten();
            first.structural_repairs().into_iter().chain(guesses).chain(near_misses).chain(removal)
        })
    }

    /// Working out a repair can be slow, so each is paid for, and only when its turn has come.
    fn try_each<R>(&mut self, error: &Error<'_>, repairs: impl FnOnce() -> R) -> Result<Option<Compiled<'a>>>
    where
        R: IntoIterator<Item = Repair>,
    {
        let budget = &self.builder.budget;
        let repairs = iter::once_with(repairs).flatten();
        let mut repairs = repairs.filter(|repair| repair.sources != error.binding.sources);
        while self.builds < MOST_BUILDS {
            let Some(repair) = budget.pay_for_work(|| repairs.next()).flatten() else { break };
            let compiled = self.compile(&repair.sources)?;
            if repair.is_removal || compiled.as_ref().err().is_none_or(|problem| is_further(error, problem)) {
                self.accept(repair, error);
                return Ok(Some(compiled));
            }
        }
        Ok(None)
    }

    fn accept(&mut self, repair: Repair, error: &Error<'_>) {
        let hint = repair.hint.as_deref();
        self.repaired.faults.push(error.fault().with_hint(hint));
        for (member, fault) in repair.holders {
            if fault != error.fault() {
                self.repaired.faults.push(fault.clone());
            }
            self.repaired.lost.entry(member).or_insert(fault.with_hint(hint).finding);
        }
        self.repaired.replaced.misdeclared.extend(repair.hides);
        self.repaired.sources = repair.sources;
    }
}

/// Whether `after` fails later than `before` did, and not with an error that the repair itself made.
fn is_further(before: &Error<'_>, after: &Problem) -> bool {
    let Problem::Compile { unit, errors } = after else { return false };
    let files = before.binding.assignment.files();
    let next = Error::new(before.binding, unit, &errors[0]);
    match rank(&files, unit).cmp(&rank(&files, before.unit)) {
        Ordering::Less => false,
        Ordering::Greater => true,
        Ordering::Equal => {
            let is_gone = errors.iter().all(|error| error.message != before.message);
            let next_rank = if next.line == 0 { files.len() } else { rank(&files, next.file) };
            let is_later = (next_rank, next.line) > (rank(&files, before.file), before.line);
            let is_elsewhere = (next.file, next.line) != (before.file, before.line) && !next.kind.is_syntax();
            // The errors of templates come in the order in which the driver uses them.
            is_gone && (is_later || before.is_directive() || is_elsewhere && before.is_in_template())
        }
    }
}

/// Files are compiled in the assignment's order, and the driver last.
fn rank(files: &[&str], file: &str) -> usize {
    files.iter().position(|other| *other == file).unwrap_or(files.len())
}
