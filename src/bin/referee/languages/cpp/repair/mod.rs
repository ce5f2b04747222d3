//! Gets a broken submission to build in a scratch copy, so that the members without a fault can run.
//!
//! Each round takes the compiler's first error, tries the repairs that fit it, and keeps the first that
//! gets further. The member that held the error is lost, however well it was repaired.

mod borrowed;
mod conform;
mod drop;
mod error;
mod globals;
mod headers;
mod link;
mod names;
mod slips;
mod structure;

use std::collections::BTreeMap;

use anyhow::Result;

use super::binding::Binding;
use super::build::{Builder, Compiled, Executable, Problem};

use super::syntax::{Sources, accidents, lexer, preprocessor};
use crate::assignment::{CallableId, ClassId, FieldId, Value};
use crate::intake::SubmittedFiles;
use crate::record::{Finding, Location};
use error::Error;
use headers::Remedy;

/// After this many builds, a file that still has an error is given up.
const MOST_BUILDS: usize = 40;

/// A submission that builds, and what it took to get there.
#[derive(Default)]
pub struct Repaired {
    pub sources: Sources,
    /// Why it did not build as handed in, first cause first.
    pub faults: Vec<Finding>,
    /// Members that hold a build error.
    pub lost: BTreeMap<CallableId, Finding>,
    /// Classes whose header is the solution's, each with the reason.
    pub unreadable: BTreeMap<ClassId, String>,
    /// Interface checks, by the start of their id, whose fault a repair has hidden.
    pub misdeclared: Vec<(String, Finding)>,
    /// Why the members of a class have no definitions, where its source is not used.
    no_source: BTreeMap<ClassId, Finding>,
    /// How many of the faults were found before each class's header was replaced.
    faults_before_borrowing: BTreeMap<ClassId, usize>,
}

/// One way to get past an error.
struct Repair {
    sources: Sources,
    /// The members that are charged, each with its error.
    holders: Vec<(CallableId, Finding)>,
    /// The start of the id of the interface checks that this hides.
    hides: Vec<(String, Finding)>,
    /// Says what the compiler's message does not.
    hint: Option<String>,
    /// It only takes code away, so it needs no proof that it helps.
    is_removal: bool,
}

impl Repair {
    fn new(sources: Sources) -> Self {
        Self { sources, holders: Vec::new(), hides: Vec::new(), hint: None, is_removal: false }
    }

    fn held_by(mut self, member: Option<CallableId>, error: &Error<'_>) -> Self {
        // Broken code can make a call of another class's member look like its definition.
        let is_plausible = |&id: &CallableId| {
            let class = &error.binding.assignment.classes[error.binding.assignment.members[id].class];
            [&class.header, &class.source]
                .iter()
                .any(|file| self.sources.get(*file) != error.binding.sources.get(*file) || *file == error.file)
                || error.binding.definition(id).is_none()
        };
        self.holders.extend(member.filter(is_plausible).map(|member| (member, error.finding())));
        self
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// What repairing needs to learn by running code.
pub trait RunChecks {
    /// What stops a program before `main`, in words.
    fn failure_to_start(&self, executable: &Executable<'_>) -> Result<Option<String>>;

    /// The value that the reference gives a field of a new object.
    fn initial_value(&self, field: FieldId) -> Option<Value>;
}

struct Repairer<'a> {
    builder: &'a Builder<'a>,
    checks: &'a dyn RunChecks,
    repaired: Repaired,
    builds: usize,
}

impl<'a> Builder<'a> {
    /// Builds what can be built of a submission. There is no program only if not even the solution's headers help.
    pub fn repair(
        &'a self,
        submitted: &SubmittedFiles,
        checks: &'a dyn RunChecks,
    ) -> Result<(Repaired, Option<Executable<'a>>)> {
        let mut repairer = Repairer {
            builder: self,
            checks,
            repaired: Repaired { sources: submitted.files.clone(), ..Repaired::default() },
            builds: 0,
        };
        repairer.replace_absent_files(submitted);
        repairer.undo_accidents()?;
        let executable = repairer.build()?;
        repairer.repaired.hide_borrowed_headers(self.assignment, &submitted.files);
        Ok((repairer.repaired, executable))
    }
}

impl<'a> Repairer<'a> {
    fn build(&mut self) -> Result<Option<Executable<'a>>> {
        let mut attempt = self.compile(&self.repaired.sources.clone())?;
        loop {
            let problem = match attempt {
                Ok(objects) => match self.link(objects)? {
                    Ok(executable) if self.repair_start(&executable)? => None,
                    Ok(executable) => return Ok(Some(executable)),
                    Err(next) => next,
                },
                Err(problem) => Some(problem),
            };
            attempt = match problem {
                Some(problem) => match self.get_past(&problem)? {
                    Some(attempt) => attempt,
                    None => return Ok(None),
                },
                None => self.compile(&self.repaired.sources.clone())?,
            };
        }
    }

    /// An accident that the compiler accepts costs nothing, but would still mislead whatever reads the code here.
    fn undo_accidents(&mut self) -> Result<()> {
        let before = self.repaired.sources.clone();
        let mut findings = Vec::new();
        for (file, source) in &mut self.repaired.sources {
            let undone = accidents::undo(source);
            for (accident, line) in undone.accidents {
                let message = format!("{file}:{line}: {}", accident.describe());
                findings.push(Finding::new(message).at([Location::new(file, line)]));
            }
            *source = undone.source;
        }
        if !findings.is_empty() && self.builder.compile_units(&before)?.is_err() {
            self.repaired.faults.extend(findings);
        }
        Ok(())
    }

    fn compile(&mut self, sources: &Sources) -> Result<Compiled<'a>> {
        self.builds += 1;
        self.builder.compile(sources)
    }

    fn replace_absent_files(&mut self, submitted: &SubmittedFiles) {
        let assignment = self.builder.assignment;
        self.repaired.faults.extend(
            assignment
                .files()
                .into_iter()
                .filter_map(|file| submitted.absent.get(file).or(submitted.misnamed.get(file)).map(Finding::new)),
        );
        for (id, class) in assignment.classes.iter_enumerated() {
            let is_empty = |file| submitted.files.get(file).is_some_and(|text| lexer::code(text).is_empty());
            let reason = |file| {
                submitted.absent.get(file).cloned().or_else(|| is_empty(file).then(|| format!("{file} is empty")))
            };
            self.repaired.no_source.extend(reason(&class.source).map(|reason| (id, Finding::new(reason))));
            if let Some(reason) = reason(&class.header) {
                self.repaired.faults.extend(is_empty(&class.header).then(|| Finding::new(&reason)));
                self.borrow_header(id, reason);
            }
        }
    }

    fn borrow_header(&mut self, class: ClassId, reason: String) {
        let assignment = self.builder.assignment;
        let header = &assignment.classes[class].header;
        self.repaired.sources.insert(header.clone(), assignment.solution[header].clone());
        self.repaired.unreadable.insert(class, reason);
        self.repaired.faults_before_borrowing.insert(class, self.repaired.faults.len());
    }

    /// Whether `after` fails later than `before` did, and not with an error that the repair itself made.
    fn is_further(&self, before: &Error<'_>, after: &Compiled<'_>) -> bool {
        let Err(Problem::Compile { unit, errors }) = after else { return after.is_ok() };
        let files = self.builder.assignment.files();
        let rank = |file: &str| files.iter().position(|other| *other == file).unwrap_or(files.len());
        let place =
            errors[0].location(|file| files.contains(&file)).map_or((files.len(), 0), |at| (rank(&at.file), at.line));
        let is_gone = errors.iter().all(|error| error.message != before.message);
        match rank(unit).cmp(&rank(before.unit)) {
            std::cmp::Ordering::Equal => is_gone && (before.is_directive() || place > (rank(before.file), before.line)),
            order => order.is_gt(),
        }
    }

    /// Keeps the first repair that gets past the first of `errors`.
    fn try_repairs(&mut self, errors: &[Error<'_>]) -> Result<Option<Compiled<'a>>> {
        let first = &errors[0];
        if let Some(attempt) = self.try_each(first, || first.structural_repairs())? {
            return Ok(Some(attempt));
        }
        for remedy in Remedy::ALL {
            let repair = self.apply(remedy, first)?;
            if let Some(attempt) = self.try_each(first, || repair)? {
                return Ok(Some(attempt));
            }
        }
        if let Some(attempt) = self.try_each(first, || first.guessed_repairs())? {
            return Ok(Some(attempt));
        }
        if let Some(attempt) = self.try_each(first, || first.near_misses())? {
            return Ok(Some(attempt));
        }
        let checks = self.checks;
        let words = self.builder.tools.standard_words()?;
        self.try_each(first, || drop::removals(errors, &words, checks))
    }

    /// Working out a repair can be slow, so each is paid for, and only when its turn has come.
    fn try_each<M>(&mut self, error: &Error<'_>, repairs: impl FnOnce() -> M) -> Result<Option<Compiled<'a>>>
    where
        M: IntoIterator<Item = Repair>,
    {
        let budget = &self.builder.budget;
        let mut repairs =
            std::iter::once_with(repairs).flatten().filter(|repair| repair.sources != error.binding.sources);
        while self.builds < MOST_BUILDS {
            let Some(repair) = budget.pay_for_work(|| repairs.next()).flatten() else { break };
            let attempt = self.compile(&repair.sources)?;
            if repair.is_removal || self.is_further(error, &attempt) {
                self.accept(repair, error);
                return Ok(Some(attempt));
            }
        }
        Ok(None)
    }

    fn get_past(&mut self, problem: &Problem) -> Result<Option<Compiled<'a>>> {
        let binding = Binding::new(self.builder.assignment, self.repaired.sources.clone());
        let (file, finding) = match problem {
            Problem::Compile { unit, errors } => {
                let all: Vec<_> = errors.iter().map(|error| Error::new(&binding, unit, error)).collect();
                if let Some(attempt) = self.try_repairs(&all)? {
                    return Ok(Some(attempt));
                }
                (all[0].file.to_owned(), all[0].finding())
            }
            Problem::Exceeded { unit, limit } => {
                let name =
                    if binding.sources.contains_key(unit) { unit } else { "a program that includes the headers" };
                let limit = self.builder.assignment.compile_limits.describe(*limit);
                (unit.clone(), Finding::new(format!("compiling {name} went over {limit}")))
            }
            Problem::Link(errors) => (String::new(), Finding::new(format!("does not link: {}", errors.first()))),
        };
        self.repaired.faults.push(finding.clone());
        if !self.give_up(&file, finding) {
            return Ok(None);
        }
        self.compile(&self.repaired.sources.clone()).map(Some)
    }

    fn accept(&mut self, repair: Repair, error: &Error<'_>) {
        let explained = |mut finding: Finding| {
            finding.message += &repair.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
            finding
        };
        self.repaired.faults.push(explained(error.finding()));
        for (member, finding) in repair.holders {
            self.repaired.faults.extend((finding != error.finding()).then(|| finding.clone()));
            self.repaired.lost.entry(member).or_insert(explained(finding));
        }
        self.repaired.misdeclared.extend(repair.hides);
        self.repaired.sources = repair.sources;
    }

    /// Stops using `file`, or else the file likeliest to be at fault. Says whether any was left to give up.
    fn give_up(&mut self, file: &str, finding: Finding) -> bool {
        let (classes, repaired) = (&self.builder.assignment.classes, &self.repaired);
        let headers =
            classes.indices().filter(|id| !repaired.unreadable.contains_key(id)).map(|id| (id, &classes[id].header));
        let sources = classes
            .indices()
            .map(|id| (id, &classes[id].source))
            .filter(|(_, name)| repaired.sources.contains_key(*name));
        let included = preprocessor::reachable(&repaired.sources, file);
        // A header that made its own source fail is the likeliest to make the next file fail too.
        let likelihood = |(id, name): &(ClassId, &String)| {
            let is_suspect =
                repaired.no_source.contains_key(id) && (included.contains(name.as_str()) || included.len() == 1);
            (!is_suspect || classes[*id].source == **name, *name != file)
        };
        let Some((id, name)) = sources.chain(headers).min_by_key(likelihood) else { return false };
        if *name == classes[id].header {
            self.borrow_header(id, format!("{name} could not be used: {}", finding.message));
        } else {
            self.repaired.sources.remove(name);
            self.repaired.no_source.insert(id, finding);
        }
        true
    }
}

impl Repaired {
    /// The one finding for the build: its first fault, with the places of the others.
    pub fn build_finding(&self) -> Option<Finding> {
        let (first, others) = self.faults.split_first()?;
        let mut finding = first.clone();
        for other in others.iter().filter(|other| *other != first) {
            match other.locations.first() {
                Some(place)
                    if finding.locations.iter().any(|known| (&known.file, known.line) == (&place.file, place.line)) => {
                }
                Some(place) => {
                    let detail =
                        other.message.trim_start_matches(&format!("{}:{}: ", place.file, place.line)).to_owned();
                    finding.locations.push(Location { detail, ..place.clone() });
                }
                None if finding.message.contains(&other.message) => {}
                None => finding.message += &format!("; {}", other.message),
            }
        }
        Some(finding)
    }
}
