use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::Isolation;
use super::progress::Bar;
use crate::assignment::scripts::LARGEST_SCRIPT;
use crate::author::{both, scripts};
use crate::calls::Request;
use crate::calls::derive::{self, Derived};
use crate::exit::{self, BadLine, Exit, bad_input, is_bad_input};
use crate::grader::with_tools;
use crate::intake::{Project, Submission, Tree, file_name};
use crate::languages::LANGUAGES;
use crate::manifest::{EXAMPLES, Files, Folder, MANIFEST, is_within};
use crate::source::{kinds, paths};
use crate::{files, text};

const SCRIPTS: &str = "scripts";
const LARGEST_EXAMPLES: u64 = 1 << 20;
const MOST_SOLUTIONS: usize = 5;

/// Start an assignment from your own solution, or from a built-in one
#[derive(clap::Args)]
#[command(after_help = "Example: referee init stack --solution my-stack/")]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub struct Init {
    /// The folder to write the assignment into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// C, C++, Java or Python functions and classes, or a console program in any language. Give it again for another right version
    #[arg(long, value_name = "DIR", group = "source")]
    solution: Vec<PathBuf>,
    /// The files as they were handed out: they say what is asked for, and what they hold earns nothing
    #[arg(long, value_name = "DIR", requires = "solution")]
    starter: Option<PathBuf>,
    /// A file with a function check_NAME(answer, arguments...) for each function that has many right answers
    #[arg(long, value_name = "FILE", requires = "solution")]
    checker: Option<PathBuf>,
    /// A file or a folder within the solution that students are given, and cannot alter
    #[arg(long, value_name = "PATH", requires = "solution")]
    provided: Vec<PathBuf>,
    /// Calls to try beside the generated ones, written as in a .calls file
    #[arg(long, value_name = "FILE", requires = "solution")]
    examples: Option<PathBuf>,
    /// For a console program: a folder of its inputs [default: scripts/ in the solution or in DIR]
    #[arg(long, value_name = "DIR", requires = "solution")]
    scripts: Option<PathBuf>,
    /// Beside scripts, grade the solution's functions too. --starter, --examples and --checker imply it
    #[arg(long, requires = "solution")]
    functions: bool,
    /// How long to look for inputs that find more mistakes
    #[arg(long, value_name = "SECONDS", default_value_t = 20, requires = "solution", value_parser = clap::value_parser!(u64).range(..=86_400))]
    budget: u64,
    /// A built-in assignment to copy
    #[arg(long, value_name = "A", group = "source")]
    from: Option<String>,
    #[command(flatten)]
    isolation: Isolation,
}

fn read_files(path: &Path) -> Result<Files> {
    read_with_data(path, &[])
}

/// The files and folders that are named as `data` may be large.
fn read_with_data(path: &Path, data: &[PathBuf]) -> Result<Files> {
    let tree = Tree::of(&Submission::open(path)?)?;
    let is_named = |file: &str| Path::new(file).iter().any(|part| data.iter().any(|it| it.file_name() == Some(part)));
    let project = Project::read_with_data(&tree, &is_named)?;
    for repair in &project.repairs {
        exit::say(format_args!("note: {}: {repair}", path.display()));
    }
    project.refusal.map_or(Ok(project.files), |reason| Err(bad_input(format!("{}: {reason}", path.display()))))
}

fn read_examples(path: &Path) -> Result<String> {
    let text = files::read_at_most(path, LARGEST_EXAMPLES).map(|bytes| text::decode(&bytes));
    text.map_err(|error| bad_input(format!("{}: {error}", path.display())))
}

/// Each file's own bytes, with none of the repairs that a submission gets.
fn read_scripts(path: &Path) -> Result<Files> {
    let tree = Tree::of(&Submission::open(path)?)?;
    let unusable = |reason: String| bad_input(format!("{}: {reason}", path.display()));
    if let Some(reason) = tree.refusal.clone().or(tree.overflow.clone()) {
        return Err(unusable(reason));
    }
    let read = |name: &String| Ok((name.clone(), tree.read(name, LARGEST_SCRIPT)?.map_err(unusable)?));
    tree.files.keys().filter(|name| !file_name(name).starts_with('.')).map(read).collect()
}

impl Init {
    fn name(&self) -> String {
        let path = std::path::absolute(&self.folder).unwrap_or_default();
        path.file_name().map_or("assignment".to_owned(), |name| name.to_string_lossy().into_owned())
    }

    /// An error of a draft, with the name of the instructor's own file or folder.
    fn located(&self, error: anyhow::Error, solution: &Path) -> anyhow::Error {
        match (error.downcast_ref::<BadLine>(), &self.examples) {
            (Some(bad), Some(examples)) if bad.file == EXAMPLES => {
                BadLine { file: examples.display().to_string(), ..bad.clone() }.into()
            }
            _ if is_bad_input(&error) => bad_input(format!("{}: {error}", solution.display())),
            _ => error,
        }
    }

    /// Each may be given from the solution's folder, or from the current one.
    fn provided_paths(&self, solution: &Path, given: &Files) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for path in &self.provided {
            let whole = std::path::absolute(path)?;
            let root = std::path::absolute(solution)?;
            let readings = [Some(path.as_path()), whole.strip_prefix(&root).ok()].into_iter().flatten();
            let mut readings = readings.filter_map(|path| paths::joined("", &path.to_string_lossy()));
            let named = readings.find(|named| given.keys().any(|file| is_within(file, named)));
            let missing = || format!("--provided {}: {} has no such file", path.display(), solution.display());
            found.push(named.ok_or_else(|| bad_input(missing()))?);
        }
        Ok(found)
    }

    fn for_classes(&self, solution: &Path, given: Files, budget: Duration) -> Result<Derived> {
        let provided = self.provided_paths(solution, &given)?;
        let examples = self.examples.as_deref().map(read_examples).transpose()?.unwrap_or_default();
        let starter = self.starter.as_deref().map(read_files).transpose()?.unwrap_or_default();
        let mut checker = Files::new();
        if let Some(path) = &self.checker {
            checker.insert(file_name(&path.to_string_lossy()).to_owned(), read_examples(path)?.into_bytes());
        }
        let language = LANGUAGES.into_iter().find(|language| language.has_written(&given)).ok_or_else(|| {
            bad_input(format!("{}: it has no function or class that can be graded; for a console program, give its inputs with --scripts DIR", solution.display()))
        })?;
        let mut solutions = vec![given];
        for other in &self.solution[1..] {
            solutions.push(read_files(other)?);
        }
        with_tools(self.isolation.settings(), |tools| {
            let progress = &Bar::new()?;
            let request = Request {
                name: &self.name(),
                solutions,
                provided,
                starter,
                checker,
                examples,
                tools,
                budget,
                progress,
            };
            derive::derive(language, &request).map_err(|it| self.located(it, solution))
        })
    }

    fn derive(&self, solution: &Path) -> Result<Derived> {
        if self.solution.len() > MOST_SOLUTIONS {
            return Err(bad_input(format!("give at most {MOST_SOLUTIONS} solutions")));
        }
        let mut beside = [solution, &self.folder].map(|folder| folder.join(SCRIPTS)).into_iter();
        let mut given = read_with_data(solution, &self.provided)?;
        // A library that is given with --provided may keep its build scripts in such a folder.
        let is_program = !given.keys().any(|name| kinds::is_header(name));
        let is_for_classes = self.examples.is_some() || !self.provided.is_empty() && !is_program;
        let beside = beside.find(|folder| folder.is_dir() && !is_for_classes);
        let mut budget = Duration::from_secs(self.budget);
        let Some(folder) = self.scripts.clone().or(beside) else { return self.for_classes(solution, given, budget) };
        let has_functions =
            self.functions || self.starter.is_some() || self.examples.is_some() || self.checker.is_some();
        if self.solution.len() > 1 && !has_functions {
            return Err(bad_input(
                "a console program takes one --solution; to grade its functions too, add --functions",
            ));
        }
        given.retain(|path, _| !path.starts_with("scripts/"));
        let inputs = read_scripts(&folder)?;
        if inputs.is_empty() {
            return Err(bad_input(format!("{} holds no script", folder.display())));
        }
        let mut functions = None;
        if has_functions {
            budget /= 2;
            functions = Some(self.for_classes(solution, given.clone(), budget)?);
        }
        let mut provided = self.provided_paths(solution, &given)?;
        // What a starter gives to the functions is given to their program too.
        for (file, bytes) in functions.iter().map(both::provided).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            provided.extend((!provided.iter().any(|named| is_within(&file, named))).then(|| file.clone()));
            given.entry(file).or_insert(bytes);
        }
        let points = if has_functions { both::SCRIPT_POINTS } else { scripts::SCRIPT_POINTS };
        let (name, settings, progress) = (&self.name(), self.isolation.settings(), &Bar::new()?);
        let request =
            scripts::ProgramRequest { name, solution: given, provided, inputs, points, settings, budget, progress };
        let program = request.derive().map_err(|error| self.located(error, solution))?;
        match functions {
            Some(functions) => both::joined(functions, program),
            None => Ok(program),
        }
    }

    pub fn run(self) -> Result<Exit> {
        let manifest = self.folder.join(MANIFEST);
        if manifest.exists() {
            return Err(bad_input(format!("{} exists already; choose another folder", manifest.display())));
        }
        let Derived { mut files, remarks } = match self.solution.first() {
            Some(solution) => self.derive(solution)?,
            None => {
                let files = Folder::find(self.from.as_deref().unwrap_or_default())?.files()?;
                Derived { files: files.into_iter().collect(), remarks: Vec::new() }
            }
        };
        // The solution or the scripts may be in the folder already. Nothing there is replaced.
        for (name, bytes) in &files {
            let path = self.folder.join(name);
            if fs::read(&path).is_ok_and(|present| present != *bytes && text::decode(&present).as_bytes() != bytes) {
                return Err(bad_input(format!(
                    "{} exists already, and differs; choose another folder",
                    path.display()
                )));
            }
        }
        files.retain(|name, _| !self.folder.join(name).exists());
        files::write_all(&self.folder, &files)?;
        let folder = self.folder.display();
        let remarks = remarks.iter().map(|remark| format!("{remark}\n")).collect::<String>();
        let summary = format!(
            "{remarks}Wrote {folder}/{MANIFEST}. Next: `referee verify {folder}`, then `referee grade -a {folder} CLASS`.\n"
        );
        exit::print(&summary)?;
        Ok(Exit::Done)
    }
}
