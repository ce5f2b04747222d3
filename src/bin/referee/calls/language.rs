//! The seam between the grader of calls and a language.
//!
//! No method has a default, so that a new language cannot be half there in silence.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use index_vec::IndexVec;

use super::{Judge, Notation, Progress, Replayed};
use crate::cache::{Cache, Key};
use crate::engine::{Recorded, Suite};
use crate::intake::{Submission, SubmittedFiles};
use crate::manifest::Files;
use crate::manifest::calls::{Calls, Function};
use crate::manifest::constraint::Constraint;
use crate::manifest::kit::Kit;
use crate::model::{Api, CallableId, Script, Subject};
use crate::points::Points;
use crate::record::{Location, Marks};
use crate::sandbox::Sandbox;
pub use crate::source::Sources;
use crate::source::mutants::Mutant;
use crate::source::{Span, Syntax};

/// What building and running need.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    /// No shortcut is taken in a build.
    pub is_plain_build: bool,
    /// One submission may use every core.
    pub is_side_by_side: bool,
}

pub trait Language: Syntax {
    /// As `assignment.toml` names it.
    fn name(&self) -> &'static str;
    /// The command of the tool that grading needs.
    fn command(&self) -> &'static str;
    /// Whether these files are a solution in this language.
    fn has_written(&self, files: &Files) -> bool;
    /// The functions that some files declare or define, by their subjects, each with its code if it has any.
    fn functions(&self, files: &Files) -> BTreeMap<String, Option<String>>;
    /// Where each function is defined whole, by its subject: its file and its place there.
    fn definitions(&self, sources: &Sources) -> Vec<(String, String, Span)>;
    /// Reads a solution, and tries it as far as it must to say what can be graded.
    fn survey(&self, request: &Request<'_>) -> Result<Survey>;
    /// The declaration of each function in the files of a checker, by its name.
    fn checkers(&self, files: &Files) -> BTreeMap<String, String>;
    fn interface(&self, calls: &Calls) -> Result<Box<dyn Interface>>;
}

/// What an instructor gives `init`.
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
    /// For improving the tests. Making them is not counted.
    pub budget: Duration,
    pub progress: &'a dyn Progress,
}

/// What a language proposes to grade.
pub struct Survey {
    /// Each with its subject, and with its weight as its points.
    pub functions: Vec<(String, Function)>,
    /// The files that the assignment keeps of the solution, and those of them that students are given.
    pub solution: Files,
    pub provided: Vec<String>,
    /// The instructor's examples, and any that the solution holds.
    pub examples: String,
    /// Its own keys of `[build]` and of `[behaviour]`, and the tables that an instructor may switch on.
    pub build_keys: String,
    pub behaviour_keys: String,
    pub optional_tables: &'static str,
    pub interface_points: f64,
    /// What is left out besides functions, each with the reason.
    pub left_out: Vec<String>,
}

/// A function, as checks, findings and questions name it.
#[derive(Clone, Default)]
pub struct Graded {
    /// What follows `behaviour/` in the id of its check.
    pub id: String,
    pub subject: String,
    /// It tells the function from its overloads.
    pub name: String,
    /// Which overload it is, where the id of its check does not say.
    pub overload: Option<String>,
    pub rule: Option<String>,
    pub points: Points,
    /// The place of its `[[function]]`.
    pub entry: Option<usize>,
}

/// The graded files of a submission.
pub struct Work {
    pub hash: String,
    pub submitted: SubmittedFiles,
    /// The folder in which each file was found, where that matters to the language.
    pub folders: BTreeMap<String, String>,
    /// Why nothing could be read.
    pub refusal: Option<String>,
}

/// One assignment, as its language understands it. Nothing here runs a tool.
pub trait Interface: Send + Sync {
    fn graded(&self) -> IndexVec<CallableId, Graded>;
    /// Each part that has points, with its title in the handout.
    fn rubric(&self) -> Vec<(String, Points)>;
    fn constraints(&self) -> &[Constraint];
    /// The part of a handout that says what to write.
    fn page(&self) -> String;
    /// There are none if a file of any name will do.
    fn wanted_files(&self) -> Option<Vec<&str>>;
    fn select(&self, submission: &Submission) -> Result<Work>;
    /// The names in some files that a student is free to choose.
    fn private_names(&self, sources: &Sources) -> BTreeSet<String>;
    /// Whether the reference is part of the grader, and no solution is built.
    fn is_built_in(&self) -> bool;
    fn with_backend(&self, tools: Tools<'_>, work: &mut dyn FnMut(&dyn Backend) -> Result<()>) -> Result<()>;
}

pub type Reference<'a> = Box<dyn Subject + Send + Sync + 'a>;

/// The solution, built to tell which of its code each call reaches.
pub struct Traced<'a> {
    pub subject: Reference<'a>,
    /// The branch that a code stands for, if it stands for one.
    pub branch: Box<dyn Fn(u32) -> Option<u32> + Sync + 'a>,
    /// Likewise the line.
    pub line: Box<dyn Fn(u32) -> Option<Location> + Sync + 'a>,
}

/// A mutant that is merely slow would otherwise use up a whole submission's budget while its failure is shrunk.
pub const SECONDS_PER_MUTANT: u64 = 10;

/// A solution, ready to be run with any one or two of its mutants. They are known by their places.
pub trait Mutated: Sync {
    fn needs_a_build(&self, mutant: usize) -> bool;
    /// There is none if it does not compile.
    fn subject<'s>(&'s self, chosen: &[usize], suite: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>>;
}

/// One language, ready for one assignment. It builds nothing until it is asked to.
pub trait Backend: Sync {
    /// Of its compiler or interpreter.
    fn version(&self) -> String;
    /// Tells its tools from others in the cache.
    fn identity(&self) -> Key;
    fn api(&self) -> Api;
    fn notation(&self) -> &dyn Notation;
    /// Reads scripts, which blank lines part. The error has a line and a cause.
    fn scripts(&self, text: &str) -> Result<Vec<Script>, (usize, String)>;
    /// One of the solutions, by its place.
    fn reference(&self, place: usize) -> Result<Reference<'_>>;
    fn traced(&self, sources: &Sources) -> Result<Option<Traced<'_>>>;
    fn mutated<'m>(&'m self, sources: &'m Sources, mutants: &'m [Mutant]) -> Result<Box<dyn Mutated + 'm>>;
    fn grade<'j>(&self, work: &Work, judge: &dyn Fn() -> Result<Judge<'j>>) -> Result<Marks>;
    /// Whether the files compile as they stand.
    fn compiles(&self, sources: &Sources) -> Result<bool>;
    /// The subjects that may fairly pay for a fault at a place in the solution.
    fn holders(&self, file: &str, offset: usize) -> Vec<String>;
    /// Whether a callable does nothing that the calls which are `seen` could tell, though it is called.
    fn is_hidden(&self, callable: CallableId, seen: &BTreeSet<CallableId>) -> bool;
    /// What the tests cannot do on this machine.
    fn remarks(&self) -> Result<Vec<String>>;
    /// With `echo`, each line is shown before what it printed, and what it returned after that.
    fn replay(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed>;
    /// A kit with these answers, and the files that go with it.
    fn kit(&self, recorded: Option<Recorded>, hidden: &BTreeSet<CallableId>) -> Result<Packed>;
    /// The answers in the assignment's kit, if it is one.
    fn recorded(&self) -> Result<Option<Recorded>>;
}

pub struct Packed {
    pub kit: Kit,
    /// The files of the solution that students are given.
    pub provided: Vec<String>,
    /// What stands in for files of the assignment that students may not see.
    pub files: Files,
    pub remarks: Vec<String>,
}
