//! Takes a submission to its record.

mod once;

use std::env;

use anyhow::{Result, bail};

use crate::assignment::Assignment;
use crate::cache::{Cache, Key};
use crate::calls::{self, Sources, Tools};
use crate::exit::{self, is_bad_input};
use crate::intake::{Project, Submission, Tree, is_code};
use crate::languages::syntax_of;
use crate::points::Points;
use crate::programs::ProgramGrader;
use crate::programs::games::GameGrader;
use crate::programs::scripts::Scripts;
use crate::record::Marks;
use crate::record::{self, Compare, Kind, Provenance, Record, Section, Status, Verdict};
use crate::sandbox::Sandbox;
use crate::visible;

const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub no_sandbox: bool,
    /// No shortcut is taken in a build.
    pub is_plain_build: bool,
    /// One submission may use every core.
    pub is_side_by_side: bool,
    pub compare: Compare,
}

pub struct Grader<'a, 'g> {
    pub assignment: &'a Assignment,
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    settings: Settings,
    /// An assignment has one of these, or functions and scripts together.
    calls: Option<&'a calls::Grader<'g>>,
    game: Option<GameGrader<'a>>,
    scripts: Option<Scripts<'a>>,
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

/// Sets up the cache and the sandbox, and lends them to `work`.
pub fn with_tools<T>(settings: Settings, work: impl FnOnce(Tools<'_>) -> Result<T>) -> Result<T> {
    let cache = &Cache::open()?;
    let sandbox = &if settings.no_sandbox { Sandbox::disabled()? } else { isolating_sandbox()? };
    let Settings { is_plain_build, is_side_by_side, .. } = settings;
    let done = work(Tools { sandbox, cache, is_plain_build, is_side_by_side });
    cache.trim();
    done
}

/// Lends a grader to `work`.
pub fn with_grader<T>(
    assignment: &Assignment,
    settings: Settings,
    work: impl FnOnce(&Grader<'_, '_>) -> Result<T>,
) -> Result<T> {
    with_tools(settings, |tools| {
        let Tools { sandbox, cache, .. } = tools;
        let lend = |calls: Option<&calls::Grader<'_>>| {
            let game = assignment.game().map(|game| GameGrader::new(game, sandbox, settings.compare)).transpose()?;
            let scripts = assignment.scripts().map(|scripts| Scripts::new(scripts, sandbox, settings.compare));
            work(&Grader { assignment, sandbox, cache, settings, calls, game, scripts })
        };
        match assignment.calls() {
            Some(calls) => calls::with_grader(calls, tools, |calls| lend(Some(calls))),
            None => lend(None),
        }
    })
}

/// Gives each finding's places the student's own lines, so that a report needs only the record.
fn quoting<'a>(mut marks: Marks, text_of: impl Fn(&str) -> Option<&'a str>) -> Marks {
    let findings =
        marks.checks.iter_mut().map(|it| &mut it.finding).chain(marks.differences.iter_mut().map(|it| &mut it.finding));
    for place in findings.flat_map(|finding| &mut finding.locations) {
        let line = text_of(&place.file).and_then(|text| text.lines().nth(place.line.checked_sub(1)?));
        place.source = visible::clipped(&line.unwrap_or("").trim().replace('\t', " "), LONGEST_QUOTE);
    }
    marks
}

/// Tells one build of the grader from another, since a new one may mark differently.
fn own_identity() -> Result<String> {
    let about = env::current_exe()?.metadata()?;
    Ok(format!("{} {:?}", about.len(), about.modified()?))
}

impl<'a, 'g> Grader<'a, 'g> {
    pub fn scripts(&self) -> Option<&Scripts<'a>> {
        self.scripts.as_ref()
    }

    pub fn calls(&self) -> Option<&'a calls::Grader<'g>> {
        self.calls
    }

    /// What the assignment's tests cannot do.
    pub fn gaps(&self) -> Result<Vec<String>> {
        let gaps = [self.calls.map(calls::Grader::gaps), self.scripts().map(Scripts::gaps)];
        Ok(gaps.into_iter().flatten().collect::<Result<Vec<_>>>()?.concat())
    }

    /// The files that decide a mark, in the languages whose functions can be graded.
    pub fn graded_sources(&self, submission: &Submission, project: &Project) -> Result<Sources> {
        let Some(assignment) = self.assignment.calls() else {
            return Ok(self
                .scripts()
                .map_or_else(|| project.texts(|file| syntax_of(file).is_some()), |it| it.mutable_sources(project)));
        };
        Ok(assignment.interface.select(submission)?.submitted.files)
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
        let Some(calls) = self.calls else { return self.mark_program(&Project::read(&Tree::of(submission)?)?, record) };
        let mut marks = self.mark_calls(calls, submission, record)?;
        let Some(scripts) = self.scripts() else { return Ok(marks) };
        let project = &Project::read(&Tree::of(submission)?)?;
        let mut its = self.blank(submission);
        let mut of_program = self.mark_program(project, &mut its)?;
        if self.assignment.kit.is_none()
            && of_program.checks.iter().any(|check| check.status != Verdict::Passed)
            && let Some(mended) = once::mended(
                calls.assignment.language,
                project,
                &scripts.project()?,
                &once::faulty_functions(&marks.checks),
            )
        {
            let mended = self.mark_program(&mended, &mut self.blank(submission))?;
            once::refund(&mut of_program, &mended, |check| self.assignment.hides(check));
        }
        // The build has its points among the functions', and is listed again only to say why no script was run.
        of_program
            .checks
            .retain(|it| it.kind != Kind::Build || it.status != Verdict::Passed || it.max_score > Points::ZERO);
        let hashes = [&record.provenance, &its.provenance].map(|it| &it.submission_hash);
        record.provenance.submission_hash = Key::default().with_all(hashes).hex();
        (record.provenance.language, record.provenance.compare) = (its.provenance.language, its.provenance.compare);
        its.repairs.retain(|repair| !record.repairs.contains(repair));
        record.repairs.extend(its.repairs);
        record.sources = its.sources.into_iter().chain(std::mem::take(&mut record.sources)).collect();
        marks.checks.extend(of_program.checks);
        marks.notes.extend(of_program.notes);
        marks.differences.extend(of_program.differences);
        Ok(marks)
    }

    fn mark_calls(&self, grader: &calls::Grader<'_>, submission: &Submission, record: &mut Record) -> Result<Marks> {
        let work = grader.assignment.interface.select(submission)?;
        record.provenance.compiler = grader.backend.version();
        record.provenance.submission_hash.clone_from(&work.hash);
        record.repairs.clone_from(&work.submitted.repairs);
        record.sources.clone_from(&work.submitted.files);
        // An answer to a question changes the assignment's hash, and nothing that is built or run.
        let inputs = Provenance { assignment_hash: String::new(), ..record.provenance.clone() };
        let mut marks = self.remembered(grader.identity.clone().with_all(work.folders.values()), &inputs, || {
            Ok(quoting(grader.grade(&work)?, |file| work.submitted.files.get(file).map(String::as_str)))
        })?;
        grader.assignment.settle(&mut marks);
        Ok(marks)
    }

    fn mark_program(&self, project: &Project, record: &mut Record) -> Result<Marks> {
        (record.provenance.submission_hash, record.provenance.compare) = (project.hash(), Some(self.settings.compare));
        record.sources = project.texts(is_code);
        let (grader, project): (&dyn ProgramGrader, _) = match (&self.scripts, &self.game) {
            (Some(scripts), _) => (scripts, scripts.with_provided(project.clone())),
            (_, Some(game)) => (game, project.clone()),
            _ => bail!("the assignment asks for no program"),
        };
        let plan = grader.program_builder().plan(&project)?;
        (record.provenance.compiler, record.provenance.language) =
            (plan.tools.clone(), plan.language().map(str::to_owned));
        record.repairs.extend(project.repairs.iter().chain(&plan.recipe.repairs).cloned());
        self.remembered(plan.identity.clone(), &record.provenance, || {
            let mut marks = grader.grade(&project, &plan)?;
            grader.program_builder().hold(&plan, &mut marks.checks, &record.sources);
            Ok(quoting(marks, |file| str::from_utf8(project.files.get(file)?).ok()))
        })
    }

    /// The grader's own failure gives a record that says so. Only a fault in the assignment is an error.
    pub fn grade(&self, submission: &Submission) -> Result<Record> {
        let mut record = self.blank(submission);
        match self.mark(submission, &mut record) {
            Ok(Marks { mut checks, mut notes, flags, differences }) => {
                for check in checks.iter_mut() {
                    check.is_hidden = self.assignment.hides(check);
                }
                notes.extend(self.assignment.accept_answers(&mut checks));
                notes.extend(self.assignment.kit.iter().flat_map(|kit| kit.notes(&checks)));
                let score = Some(checks.iter().map(|check| check.score).sum());
                let sections = Section::totals(&checks);
                let untested = self.assignment.calls().map(calls::Assignment::untested).unwrap_or_default();
                let mut record = Record {
                    status: Status::Graded,
                    score,
                    sections,
                    checks,
                    notes,
                    flags,
                    differences,
                    untested,
                    ..record
                };
                record.count_open(&[]);
                Ok(record)
            }
            Err(error) if is_bad_input(&error) => Err(error),
            Err(error) => Ok(Record { error: Some(format!("{error:#}")), ..record }),
        }
    }
}
