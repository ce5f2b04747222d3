//! Takes a submission to its record.

use std::env;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};

use crate::assignment::python::PythonAssignment;
use crate::assignment::{Assignment, ClassAssignment, Reference, Task};
use crate::cache::{Cache, Key};
use crate::exit::{self, is_bad_input};
use crate::files::extension;
use crate::intake::{self, OwnFiles, Project, Selection, Submission, SubmittedFiles, Tree, is_code};
use crate::languages::cpp::syntax::{Sources, kinds};
use crate::languages::cpp::toolchain::Compiler;
use crate::languages::cpp::{self, BuildOptions, Correctness, style};
use crate::languages::python::{self, Host, Interpreter};
use crate::programs::Marker;
use crate::programs::scripts::Scripts;
use crate::record::{self, Check, Compare, Provenance, Record, Section, Status};
use crate::sandbox::Sandbox;
use crate::{programs, visible};

const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub no_sandbox: bool,
    pub build: BuildOptions,
    pub compare: Compare,
}

pub struct Grader<'a> {
    assignment: &'a Assignment,
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    settings: Settings,
    backend: Backend<'a>,
}

enum Backend<'a> {
    /// The grader is not made when every record is in the cache.
    Classes(&'a Arc<ClassAssignment>, &'a Compiler<'a>, Box<OnceLock<Result<cpp::Grader<'a>>>>),
    Python(&'a PythonAssignment, Host<'a>, Box<OnceLock<Result<python::Grader<'a>>>>),
    Console(Box<dyn Marker + 'a>),
    Scripts(Box<Scripts<'a>>),
}

/// The checks, and the remarks that cost nothing.
type Marks = (Vec<Check>, Vec<String>);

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

/// Sets up the cache, the sandbox and the tools, and lends a grader to `work`.
pub fn with_grader<T>(
    assignment: &Assignment,
    settings: Settings,
    work: impl FnOnce(&Grader<'_>) -> Result<T>,
) -> Result<T> {
    let cache = &Cache::open()?;
    let sandbox = &if settings.no_sandbox { Sandbox::disabled()? } else { isolating_sandbox()? };
    let (compiler, interpreter);
    let backend = match &assignment.task {
        Task::Classes(classes) => {
            compiler = Compiler::find(sandbox, cache, classes.compile_limits)?;
            Backend::Classes(classes, &compiler, Box::default())
        }
        Task::Python(python) => {
            interpreter = Interpreter::find()?;
            Backend::Python(python, Host { sandbox, interpreter: &interpreter, limits: &python.limits }, Box::default())
        }
        Task::Console(console) => {
            Backend::Console(Box::new(programs::GameGrader::new(console, sandbox, settings.compare)?))
        }
        Task::Scripts(scripts) => match &scripts.comparison {
            Some(comparison) => {
                Backend::Scripts(Box::new(Scripts::new(scripts, comparison, sandbox, settings.compare)))
            }
            None => Backend::Console(Box::new(programs::Transcripts::new(scripts, sandbox, settings.compare))),
        },
    };
    let done = work(&Grader { assignment, sandbox, cache, settings, backend });
    cache.trim();
    done
}

fn select(assignment: &ClassAssignment, submission: &Submission) -> Result<SubmittedFiles> {
    // The course of the built-in assignment compiles its own list of files, and no other.
    let own_files = (assignment.reference == Reference::Solution)
        .then(|| OwnFiles { known: assignment.files(), include_folders: assignment.include_folders() });
    let optional = assignment.optional_sources().collect();
    intake::select(submission, &Selection { wanted: assignment.wanted_files(), optional, own_files })
}

/// Gives each finding's places the student's own lines, so that a report needs only the record.
fn quoting<'a>((mut checks, notes): Marks, text_of: impl Fn(&str) -> Option<&'a str>) -> Marks {
    for place in checks.iter_mut().flat_map(|check| &mut check.finding.locations) {
        let line = text_of(&place.file).and_then(|text| text.lines().nth(place.line.checked_sub(1)?));
        place.source = visible::clipped(&line.unwrap_or("").trim().replace('\t', " "), LONGEST_QUOTE);
    }
    (checks, notes)
}

/// Tells one build of the grader from another, since a new one may mark differently.
fn own_identity() -> Result<String> {
    let about = env::current_exe()?.metadata()?;
    Ok(format!("{} {:?}", about.len(), about.modified()?))
}

impl<'a> Grader<'a> {
    /// Absent unless the assignment is one of scripts, with a `[compare]` table.
    pub fn scripts(&self) -> Option<&Scripts<'a>> {
        if let Backend::Scripts(scripts) = &self.backend { Some(scripts) } else { None }
    }

    /// Absent for a console program.
    pub fn class_grader(&self) -> Result<Option<&cpp::Grader<'_>>> {
        let Backend::Classes(assignment, compiler, grader) = &self.backend else { return Ok(None) };
        let make = || cpp::Grader::new(assignment, compiler, self.settings.build);
        grader.get_or_init(make).as_ref().map(Some).map_err(exit::again)
    }

    /// Absent unless the assignment is one of Python functions and classes.
    pub fn python_grader(&self) -> Result<Option<&python::Grader<'a>>> {
        let Backend::Python(assignment, host, grader) = &self.backend else { return Ok(None) };
        grader.get_or_init(|| python::Grader::new(assignment, *host)).as_ref().map(Some).map_err(exit::again)
    }

    /// The calls that cannot be made on the solution of an assignment of classes.
    pub fn misfits(&self) -> Result<Vec<cpp::Misfit>> {
        let Backend::Classes(assignment, compiler, _) = &self.backend else { return Ok(Vec::new()) };
        cpp::misfits(assignment, compiler)
    }

    /// What the assignment's tests cannot do.
    pub fn gaps(&self) -> Result<cpp::Gaps> {
        let remarks = match &self.backend {
            Backend::Classes(..) => return self.class_grader()?.map_or(Ok(Default::default()), cpp::Grader::gaps),
            Backend::Python(..) => self.python_grader()?.map_or(Ok(Vec::new()), python::Grader::gaps)?,
            Backend::Console(marker) => marker.prepare()?,
            Backend::Scripts(marker) => marker.prepare()?,
        };
        Ok(cpp::Gaps { remarks, ..Default::default() })
    }

    /// The C, C++ and Python of a submission that decide its mark.
    pub fn graded_sources(&self, submission: &Submission, project: &Project) -> Result<Sources> {
        if let Backend::Python(assignment, ..) = &self.backend {
            return Ok(python::files::choose(assignment, project).sources);
        }
        let Backend::Classes(assignment, ..) = &self.backend else {
            let is_graded = |name: &str| {
                (kinds::is_source(name) || extension(name) == "py") && self.provided().all(|(file, _)| file != name)
            };
            return Ok(project
                .sources(is_graded)
                .into_iter()
                .map(|(name, text)| (name.to_owned(), text.to_owned()))
                .collect());
        };
        Ok(select(assignment, submission)?.files)
    }

    /// A record with no marks in it.
    fn blank(&self, submission: &Submission) -> Record {
        let assignment = self.assignment;
        Record {
            schema: record::SCHEMA,
            assignment: assignment.name.clone(),
            submission: submission.id.clone(),
            max_score: assignment.max_score(),
            submitted: submission.submitted.clone(),
            manual: assignment.manual.clone(),
            provenance: Provenance {
                assignment_hash: assignment.hash.clone(),
                seed: assignment.seed,
                sandbox: self.sandbox.level(),
                referee: env!("CARGO_PKG_VERSION").to_owned(),
                ..Provenance::default()
            },
            ..Record::default()
        }
    }

    /// The checks and notes that `mark` gives, unless the cache has them for these inputs.
    fn remembered(&self, key: Key, inputs: &Provenance, mark: impl FnOnce() -> Result<Marks>) -> Result<Marks> {
        let key = key.with(own_identity()?).with(serde_json::to_vec(inputs)?);
        if let Some(stored) = self.cache.get(&key) {
            return Ok(serde_json::from_slice(&stored)?);
        }
        // Not under the cache's lock: a thread that waits for its scenarios may take up an identical submission.
        let marks = mark()?;
        self.cache.get_or_make(&key, || Ok(serde_json::to_vec(&marks)?)).map(|_| marks)
    }

    /// Fills in what the record says about its inputs as that becomes known, and gives the marks.
    fn mark(&self, submission: &Submission, record: &mut Record) -> Result<Marks> {
        match &self.backend {
            Backend::Classes(assignment, compiler, _) => {
                record.provenance.compiler = compiler.version().to_owned();
                let submitted = select(assignment, submission)?;
                record.provenance.submission_hash = submitted.hash();
                record.repairs.clone_from(&submitted.repairs);
                record.sources.clone_from(&submitted.files);
                self.remembered(compiler.identity().with([self.settings.build.mode as u8]), &record.provenance, || {
                    let grader = self.class_grader()?.context("there are no classes to grade")?;
                    let Correctness { checks, warnings, mut notes } = grader.grade(&submitted)?;
                    let (reviewed, style_notes) = style::review(assignment, &submitted.files, warnings);
                    notes.extend(style_notes);
                    Ok(quoting(([checks, reviewed].concat(), notes), |file| {
                        submitted.files.get(file).map(String::as_str)
                    }))
                })
            }
            Backend::Python(assignment, host, _) => {
                let project = Project::read(&Tree::of(submission)?)?;
                let chosen = python::files::choose(assignment, &project);
                let texts = chosen.sources.iter().flat_map(|(file, text)| [file, text]);
                record.provenance.submission_hash =
                    Key::default().with_all(texts).with_all(&chosen.missing).with_all(&project.refusal).hex();
                record.provenance.compiler = host.interpreter.version();
                record.repairs.clone_from(&chosen.repairs);
                record.sources.clone_from(&chosen.sources);
                let key = Key::default().with_all(&host.interpreter.modules).with_all(chosen.folders.values());
                self.remembered(key, &record.provenance, || {
                    let grader = self.python_grader()?.context("there is no Python to grade")?;
                    let mut marks = grader.grade(&chosen, project.refusal.as_ref(), programs::repair_python)?;
                    python::lacks::hold(&mut marks.0, &chosen.sources, host.interpreter);
                    Ok(quoting(marks, |file| chosen.sources.get(file).map(String::as_str)))
                })
            }
            Backend::Console(marker) => self.mark_program(marker.as_ref(), submission, record),
            Backend::Scripts(marker) => self.mark_program(marker.as_ref(), submission, record),
        }
    }

    /// The files that are laid over a whole program.
    fn provided(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let scripts = if let Task::Scripts(scripts) = &self.assignment.task { Some(scripts) } else { None };
        scripts.into_iter().flat_map(|it| it.provided.iter().map(|file| (file.clone(), it.solution[file].clone())))
    }

    fn mark_program(&self, marker: &dyn Marker, submission: &Submission, record: &mut Record) -> Result<Marks> {
        let mut project = Project::read(&Tree::of(submission)?)?;
        (record.provenance.submission_hash, record.provenance.compare) = (project.hash(), Some(self.settings.compare));
        record.sources = project.sources(is_code).into_iter().map(|(file, text)| (file.into(), text.into())).collect();
        project.files.extend(self.provided());
        let plan = marker.program_builder().plan(&project)?;
        (record.provenance.compiler, record.provenance.language) =
            (plan.tools.clone(), plan.language().map(str::to_owned));
        record.repairs.extend(plan.repairs.clone());
        self.remembered(plan.identity.clone(), &record.provenance, || {
            let mut marks = marker.grade(&project, &plan)?;
            if let Some(interpreter) = &plan.python {
                python::lacks::hold(&mut marks.0, &record.sources, interpreter);
            }
            Ok(quoting(marks, |file| str::from_utf8(project.files.get(file)?).ok()))
        })
    }

    /// The grader's own failure gives a record that says so. Only a fault in the assignment is an error.
    pub fn grade(&self, submission: &Submission) -> Result<Record> {
        let mut record = self.blank(submission);
        match self.mark(submission, &mut record) {
            Ok((mut checks, mut notes)) => {
                for check in checks.iter_mut() {
                    check.is_hidden = self.assignment.hides(check);
                }
                notes.extend(self.assignment.accept_answers(&mut checks));
                notes.extend(self.assignment.kit.iter().flat_map(|kit| kit.notes(&checks)));
                let score = Some(checks.iter().map(|check| check.score).sum());
                let sections = Section::totals(&checks);
                Ok(Record { status: Status::Graded, score, sections, checks, notes, ..record })
            }
            Err(error) if is_bad_input(&error) => Err(error),
            Err(error) => Ok(Record { error: Some(format!("{error:#}")), ..record }),
        }
    }
}
