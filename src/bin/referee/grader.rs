//! Takes a submission to its record.

use std::env;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};

use crate::assignment::Assignment;
use crate::cache::{Cache, Key};
use crate::classes::{Correctness, Rig};
use crate::cpp::Compiler;
use crate::exit::{self, bad_input, is_bad_input};
use crate::intake::{self, Handed, Submission};
use crate::record::{self, Provenance, Record, Section, Status};
use crate::sandbox::Sandbox;
use crate::source;

pub struct Grader<'a> {
    assignment: &'a Assignment,
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    compiler: &'a Compiler<'a>,
    /// Not made when every record is in the cache.
    rig: OnceLock<Result<Rig<'a>>>,
}

fn isolating_sandbox() -> Result<Sandbox> {
    let sandbox = Sandbox::probe()?;
    let gaps = sandbox.layers.gaps();
    if sandbox.layers.is_empty() {
        bail!(
            "this machine offers no way to isolate student code; see `referee doctor`, or pass --no-sandbox to run it anyway"
        );
    } else if !gaps.is_empty() {
        exit::say(format_args!("warning: student code could {}; see `referee doctor`", gaps.join(", and ")));
    }
    Ok(sandbox)
}

/// Sets up the cache, the sandbox and the compiler, and lends a grader to `work`.
pub fn with_grader<T>(
    assignment: &Assignment,
    no_sandbox: bool,
    work: impl FnOnce(&Grader<'_>) -> Result<T>,
) -> Result<T> {
    let (cache, sandbox) = (Cache::open()?, if no_sandbox { Sandbox::disabled()? } else { isolating_sandbox()? });
    let compiler = Compiler::find(&sandbox, &cache, assignment.compile_limits)?;
    work(&Grader { assignment, sandbox: &sandbox, cache: &cache, compiler: &compiler, rig: OnceLock::new() })
}

/// Tells one build of the grader from another, since a new one may mark differently.
fn own_identity() -> Result<String> {
    let about = env::current_exe()?.metadata()?;
    Ok(format!("{} {:?}", about.len(), about.modified()?))
}

impl Grader<'_> {
    fn rig(&self) -> Result<&Rig<'_>> {
        let rig = self.rig.get_or_init(|| Rig::new(self.assignment, self.sandbox, self.compiler));
        rig.as_ref().map_err(|error| if is_bad_input(error) { bad_input(error) } else { anyhow!("{error:#}") })
    }

    /// A record with no marks in it.
    fn blank(&self, submission: &Submission, submission_hash: String) -> Record {
        let assignment = self.assignment;
        Record {
            schema: record::SCHEMA,
            assignment: assignment.name.clone(),
            submission: submission.id.clone(),
            status: Status::GraderError,
            score: None,
            max_score: assignment.max_score(),
            sections: Vec::new(),
            checks: Vec::new(),
            repairs: Vec::new(),
            notes: Vec::new(),
            error: None,
            provenance: Provenance {
                submission_hash,
                assignment_hash: assignment.hash.clone(),
                seed: assignment.seed,
                compiler: self.compiler.version().to_owned(),
                sandbox: self.sandbox.level(),
                referee: env!("CARGO_PKG_VERSION").to_owned(),
            },
        }
    }

    fn mark(&self, submission: &Submission, handed: &Handed) -> Result<Record> {
        let Correctness { mut checks, warnings } = self.rig()?.grade(handed)?;
        let (reviewed, notes) = source::review(self.assignment, &handed.files, warnings);
        checks.extend(reviewed);
        let renames = handed.renamed.iter().map(|(name, used)| format!("used {used} as {name}"));
        Ok(Record {
            status: Status::Graded,
            score: Some(checks.iter().map(|check| check.score).sum()),
            sections: Section::totals(&checks),
            checks,
            notes,
            repairs: handed.repairs.iter().cloned().chain(renames).collect(),
            ..self.blank(submission, handed.hash())
        })
    }

    fn remembered(&self, submission: &Submission, handed: &Handed) -> Result<Record> {
        let inputs = [own_identity()?, self.assignment.hash.clone(), handed.hash(), self.sandbox.level()];
        let key: Key = self.compiler.identity().with_all(inputs);
        let stored = self.cache.get_or_make(&key, || Ok(serde_json::to_vec(&self.mark(submission, handed)?)?))?;
        Ok(Record { submission: submission.id.clone(), ..serde_json::from_slice(&stored)? })
    }

    /// The grader's own failure gives a record that says so. Only a fault in the assignment is an error.
    pub fn grade(&self, submission: &Submission) -> Result<Record> {
        let handed = intake::select(submission, &self.assignment.files());
        let hash = handed.as_ref().map(Handed::hash).unwrap_or_default();
        handed.and_then(|handed| self.remembered(submission, &handed)).or_else(|error| match is_bad_input(&error) {
            true => Err(error),
            false => Ok(Record { error: Some(format!("{error:#}")), ..self.blank(submission, hash) }),
        })
    }
}
