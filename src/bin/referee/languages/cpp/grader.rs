//! Everything that is the same for all the submissions to one assignment.

use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Context, Result};

use super::binding::Binding;
use super::build::Builder;
use super::library::Library;
use super::notation::Cpp;
use super::reference::Solution;
use super::submission::{Correctness, SubmissionRun};
use super::syntax::Sources;
use super::toolchain::Compiler;
use super::tools::{BuildOptions, BuildTools};
use super::{calls, faults};
use crate::assignment::{ClassAssignment, Reference};
use crate::engine::{Recorded, ReferenceStopped, Suite};
use crate::exit::{self, bad_input};
use crate::intake::SubmittedFiles;
use crate::languages::Notation;
use crate::model::{Api, Callables, Fault, Subject};
use crate::visible;

const LONGEST_EXAMPLE: usize = 160;

pub struct Grader<'a> {
    pub(super) assignment: &'a ClassAssignment,
    pub(super) api: Api,
    pub(super) compiler: &'a Compiler<'a>,
    pub(super) tools: BuildTools<'a>,
    pub(super) solution: Binding<'a>,
    pub(super) reference: Box<dyn Subject + Send + Sync + 'a>,
    suite: Arc<OnceLock<Result<Suite>>>,
}

/// What an assignment's tests cannot do.
#[derive(Default)]
pub struct Gaps {
    pub remarks: Vec<String>,
    /// No call can tell whether these are right.
    pub unobserved: Callables,
}

fn make_suite(assignment: &ClassAssignment, reference: &dyn Subject) -> Result<Suite> {
    let api = assignment.api();
    let examples = calls::examples(assignment, &api)?;
    Suite::new(api, reference, &examples).map_err(|error| match error.downcast_ref() {
        Some(ReferenceStopped(fault)) => {
            bad_input(format!("{}: the solution {}", assignment.name, faults::describe(fault, assignment)))
        }
        None => error,
    })
}

impl<'a> Grader<'a> {
    pub fn new(assignment: &'a Arc<ClassAssignment>, compiler: &'a Compiler<'a>, build: BuildOptions) -> Result<Self> {
        let suite = Arc::new(OnceLock::new());
        if assignment.reference == Reference::Library {
            // It is made while the compiler works.
            let assignment = Arc::clone(assignment);
            let suite = Arc::clone(&suite);
            let make = move || _ = suite.get_or_init(|| make_suite(&assignment, &Library::new(&assignment)));
            let _ = thread::Builder::new().spawn(make);
        }
        let tools = BuildTools::new(compiler, assignment, build)?;
        let reference: Box<dyn Subject + Send + Sync> = match assignment.reference {
            Reference::Library => Box::new(Library::new(assignment)),
            Reference::Solution if assignment.kit.is_some() => {
                let recorded: Option<Recorded> = assignment.kit.as_ref().map(|kit| kit.answers()).transpose()?;
                let (cases, recording) =
                    recorded.context("there is no kit")?.into_parts(assignment.api()).map_err(bad_input)?;
                let _ = suite.set(Ok(cases));
                Box::new(recording)
            }
            Reference::Solution => {
                let tools = tools.for_reference();
                Box::new(Solution::build(
                    assignment,
                    compiler,
                    &Builder::new(assignment, &tools),
                    &assignment.solution,
                )?)
            }
        };
        let solution = Binding::new(assignment, assignment.solution.clone());
        Ok(Self { assignment, api: assignment.api(), compiler, tools, solution, reference, suite })
    }

    pub(super) fn suite(&self) -> Result<&Suite> {
        self.suite.get_or_init(|| make_suite(self.assignment, self.reference.as_ref())).as_ref().map_err(exit::again)
    }

    /// What a kit needs in place of the solution. The library needs nothing.
    pub fn record(&self, hidden: &Callables) -> Result<Option<Recorded>> {
        if self.assignment.reference == Reference::Library {
            return Ok(None);
        }
        self.suite()?.record(self.reference.as_ref(), hidden, &calls::examples(self.assignment, &self.api)?).map(Some)
    }

    pub fn grade(&self, submitted: &SubmittedFiles) -> Result<Correctness> {
        let whole = SubmittedFiles { files: self.assignment.with_provided(&submitted.files), ..submitted.clone() };
        SubmissionRun { grader: self, builder: Builder::new(self.assignment, &self.tools) }.grade(&whole)
    }

    /// Whether the files compile as they stand.
    pub fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(Builder::new(self.assignment, &self.tools).compile(&self.assignment.with_provided(sources))?.is_ok())
    }

    /// The members that no call can show to be wrong.
    pub(super) fn unobserved(&self) -> Result<Callables> {
        let mut unobserved = self.suite()?.unobserved();
        let observed: Callables = self.assignment.members.indices().filter(|id| !unobserved.contains(id)).collect();
        if self.assignment.fields.is_empty() && self.assignment.kit.is_none() {
            unobserved.extend(observed.iter().filter(|&&id| self.solution.is_hidden_constructor(id, &observed)));
        }
        Ok(unobserved)
    }

    pub fn gaps(&self) -> Result<Gaps> {
        let notation = Cpp(self.assignment);
        let mut gaps = Gaps { remarks: Vec::new(), unobserved: self.unobserved()? };
        for ((member, fault), left_out) in &self.suite()?.left_out {
            let cause = match fault {
                Fault::Assertion(condition) => format!("they break the solution's precondition {condition}"),
                _ => format!("the solution {}", notation.fault(fault)),
            };
            let example =
                visible::clipped(notation.script(&left_out.shortest).replace('\n', " ").trim_end(), LONGEST_EXAMPLE);
            let count = left_out.count;
            let name = notation.name(*member);
            gaps.remarks.push(format!("{count} calls of {name} are left out, because {cause}. For example: {example}"));
        }
        gaps.remarks.extend(self.tools.memory.iter().filter_map(|memory| memory.note()));
        for &id in &gaps.unobserved {
            let is_students =
                self.solution.definition(id).is_some_and(|it| !self.assignment.is_provided(&it.place.file));
            if self.assignment.members[id].is_driven() && is_students {
                let name = notation.name(id);
                gaps.remarks.push(format!("No call shows what {name} does, so it can carry no behaviour points."));
            }
        }
        Ok(gaps)
    }

    /// The subjects that may fairly pay for a fault at a place in the solution: the member that holds it, or else
    /// those that use the helper, the constant or the variable that does.
    pub fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        self.solution.holders(file, offset)
    }
}
