use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::Format;
use crate::assignment::Assignment;
use crate::exit::{self, Exit, bad_input};
use crate::intake::{Cohort, Origin, Project, Submission, Tree};
use crate::manifest::Files;
use crate::report::similar as render;
use crate::results::similar as stored;
use crate::similarity::{Comparison, Known, Pair, Work};
use crate::source::Sources;
use crate::text::some_of;
use crate::{files, languages};

/// As large as a notebook in a submission may be.
const LARGEST_FILE: u64 = 12 << 20;

/// Show which submissions of a class are more alike than the rest; nothing is compiled
#[derive(clap::Args)]
#[command(after_help = "Example: referee similar --starter starter --past last-year --out alike submissions.zip")]
pub struct Similar {
    /// Compare only this assignment's graded files, and leave out what it gives to students
    #[arg(short, long, value_name = "A")]
    assignment: Option<String>,
    /// The files as they were handed out, which count for nothing
    #[arg(long, value_name = "DIR", conflicts_with = "assignment")]
    starter: Option<PathBuf>,
    #[command(flatten)]
    past: Past,
    /// How to print the result: the groups that stand out, or the score of each pair
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Where to write pages that show each pair side by side
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The folder or zip of submissions
    path: PathBuf,
}

#[derive(clap::Args)]
pub struct Past {
    /// An earlier class or a known solution to compare the submissions with; may be repeated
    #[arg(long, value_name = "PATH")]
    past: Vec<PathBuf>,
}

fn code_in<'a>(files: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>) -> Sources {
    let code =
        |(name, bytes): (&String, &Vec<u8>)| Some((name.clone(), languages::compared_as(name)?.code(name, bytes)?));
    files.into_iter().filter_map(code).collect()
}

fn code_of(submission: &Submission) -> Result<Sources> {
    let project = Project::read(&Tree::of(submission)?)?;
    if let Some(reason) = &project.refusal {
        exit::say(format_args!("warning: {} cannot be compared: {reason}", submission.id));
    }
    Ok(code_in(&project.files))
}

/// Some files as one submission.
fn gathered(id: &str, paths: &[PathBuf]) -> Result<Submission> {
    let mut files = Files::new();
    for path in paths {
        let bytes = files::read_at_most(path, LARGEST_FILE).map_err(|error| exit::unreadable(path, error))?;
        files.insert(path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes);
    }
    Ok(Submission::in_memory(id, files))
}

fn is_source(path: &Path) -> bool {
    path.is_file() && languages::compared_as(&path.to_string_lossy()).is_some()
}

/// The source files that lie in a folder itself.
fn loose_files(folder: &Path) -> Vec<PathBuf> {
    files::list(folder, |name| !name.starts_with('.')).into_iter().filter(|path| is_source(path)).collect()
}

/// A file, a folder or an archive that holds one piece of work.
fn code_at(path: &Path) -> Result<Sources> {
    let id = path.to_string_lossy();
    code_of(&if is_source(path) { gathered(&id, &[path.to_owned()])? } else { Submission::open(path)? })
}

fn no_code(path: &Path) -> anyhow::Error {
    bad_input(format!("{} holds no code in {}", path.display(), languages::COMPARED))
}

fn past_at(path: &Path) -> Result<BTreeMap<String, Sources>> {
    let name = path.to_string_lossy().trim_end_matches('/').to_owned();
    let mut past = BTreeMap::new();
    match Cohort::open(path, Path::new("")) {
        Ok(cohort) => {
            for submission in &cohort.submissions {
                past.insert(format!("{name}/{}", submission.id), code_of(submission)?);
            }
            if cohort.origin == Origin::Folders {
                past.insert(name.clone(), code_of(&gathered(&name, &loose_files(path))?)?);
            }
        }
        Err(_) => _ = past.insert(name, code_at(path)?),
    }
    past.retain(|_, files| !files.is_empty());
    if past.is_empty() { Err(no_code(path)) } else { Ok(past) }
}

/// What an assignment gives to every student.
fn starter_of(assignment: &Assignment) -> Sources {
    match (assignment.calls(), assignment.scripts()) {
        (Some(task), _) => {
            let is_provided =
                |path: &str| task.calls.provided.iter().any(|it| Path::new(path).starts_with(it.get_ref()));
            let solution = task.calls.solutions.iter().take(1).flatten();
            code_in(solution.filter(|(path, _)| is_provided(path)).chain(&task.calls.starter))
        }
        (_, Some(task)) => code_in(task.solution.iter().filter(|(path, _)| task.provided.contains(path))),
        _ => Sources::new(),
    }
}

impl Past {
    fn read(&self) -> Result<BTreeMap<String, Sources>> {
        let all: Result<Vec<_>> = self.past.iter().map(|path| past_at(path)).collect();
        Ok(all?.into_iter().flatten().collect())
    }

    /// What `grade` is to compare a class with. Without the option, the past work is that of the last run.
    pub fn known(&self, assignment: &Assignment, out: &Path) -> Result<Known> {
        let past = if self.past.is_empty() { stored::known_in(out)?.past } else { self.read()? };
        Ok(Known { starter: starter_of(assignment), past })
    }
}

impl Similar {
    /// A class as `grade` takes it, or else a folder with one source file for each student.
    fn submissions(&self) -> Result<Vec<Submission>> {
        let loose = loose_files(&self.path);
        match Cohort::open(&self.path, self.out.as_deref().unwrap_or(Path::new(""))) {
            Ok(cohort) => {
                for reason in &cohort.passed_over {
                    exit::say(format_args!("warning: {}: {reason}, so it is not compared", self.path.display()));
                }
                Ok(cohort.submissions)
            }
            Err(_) if !loose.is_empty() => {
                let alone = |path: PathBuf| {
                    gathered(&path.file_name().unwrap_or_default().to_string_lossy(), std::slice::from_ref(&path))
                };
                loose.into_iter().map(alone).collect()
            }
            Err(error) => Err(error),
        }
    }

    fn class(&self, assignment: Option<&Assignment>) -> Result<Vec<Work>> {
        let (mut class, mut without_code) = (Vec::new(), Vec::new());
        let submissions = self.submissions()?;
        for submission in &submissions {
            let files = match assignment.and_then(Assignment::calls) {
                Some(calls) => calls.interface.select(submission)?.submitted.files,
                None => code_of(submission)?,
            };
            if files.is_empty() {
                without_code.push(submission.id.as_str());
            } else {
                class.push(Work { id: submission.id.clone(), files });
            }
        }
        if class.is_empty() {
            return Err(no_code(&self.path));
        } else if !without_code.is_empty() {
            exit::say(format_args!("warning: found no code to compare for {}", some_of(&without_code)));
        }
        Ok(class)
    }

    pub fn run(self) -> Result<Exit> {
        let assignment = self.assignment.as_deref().map(Assignment::load).transpose()?;
        let starter = match &self.starter {
            Some(path) => code_at(path)?,
            None => assignment.as_ref().map(starter_of).unwrap_or_default(),
        };
        if let Some(path) = self.starter.as_ref().filter(|_| starter.is_empty()) {
            exit::say(format_args!("warning: {}", no_code(path)));
        }
        if let Some(out) = self.out.as_ref().filter(|out| out.join("gradebook.csv").exists()) {
            return Err(bad_input(format!("{} holds marks, whose class page would be replaced", out.display())));
        }
        let known = Known { starter, past: self.past.read()? };
        let class = self.class(assignment.as_ref())?;
        let comparison = Comparison::of(&class, &known, languages::tokens);
        if let Some(out) = &self.out {
            stored::write_pages(out, &comparison, |_| Vec::new())?;
            exit::say(format_args!("See {}.", out.join(render::INDEX).display()));
        }
        let mut stdout = BufWriter::new(io::stdout().lock());
        match self.format {
            Format::Text => stdout.write_all(render::text(&comparison).as_bytes())?,
            Format::Json => {
                let listed = |&Pair { a, b, score, tokens }: &Pair| {
                    let score = (score * 1e4).round() / 1e4;
                    json!({ "a": comparison.id(a), "b": comparison.id(b), "score": score, "tokens": tokens })
                };
                writeln!(stdout, "{:#}", comparison.pairs.iter().map(listed).collect::<Value>())?;
            }
        }
        stdout.flush()?;
        Ok(Exit::Done)
    }
}
