use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::assignment::{Assignment, Folder, MANIFEST};
use crate::author::draft;
use crate::author::survey::Survey;
use crate::exit::{Exit, bad_input};
use crate::grader::{Settings, with_grader};
use crate::intake::{Project, Submission, Tree, file_name};
use crate::languages::cpp::Gaps;
use crate::languages::cpp::syntax::{Sources, kinds, lexer};
use crate::model::Callables;
use crate::{files, visible};

const SCRIPTS: &str = "scripts";

type Files = BTreeMap<String, Vec<u8>>;

/// Start an assignment from your own solution, or from a built-in one
#[derive(clap::Args)]
#[command(after_help = "Example: referee init stack --solution my-stack/")]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub struct Init {
    /// The folder to write the assignment into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// C++ classes, or a console program in any language
    #[arg(long, value_name = "DIR", group = "source")]
    solution: Option<PathBuf>,
    /// For a console program: a folder of files of typed lines [default: scripts/ in the solution or in DIR]
    #[arg(long, value_name = "DIR", requires = "solution")]
    scripts: Option<PathBuf>,
    /// A built-in assignment to copy
    #[arg(long, value_name = "A", group = "source")]
    from: Option<String>,
    /// Run the solution with your own rights, under limits but with no isolation
    #[arg(long)]
    no_sandbox: bool,
}

fn read_files(path: &Path) -> Result<Files> {
    let project = Project::read(&Tree::of(&Submission::open(path)?)?)?;
    for repair in &project.repairs {
        crate::exit::say(format_args!("note: {}: {repair}", path.display()));
    }
    project.refusal.map_or(Ok(project.files), |reason| Err(bad_input(format!("{}: {reason}", path.display()))))
}

fn under<'a>(
    folder: &'a str,
    files: impl IntoIterator<Item = (String, Vec<u8>)> + 'a,
) -> impl Iterator<Item = (String, Vec<u8>)> + 'a {
    files.into_iter().map(move |(name, bytes)| (format!("{folder}/{name}"), bytes))
}

fn store(folder: &Path, files: &Files) -> Result<()> {
    files.iter().try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))
}

impl Init {
    fn name(&self) -> String {
        let path = std::path::absolute(&self.folder).unwrap_or_default();
        path.file_name().map_or("assignment".to_owned(), |name| name.to_string_lossy().into_owned())
    }

    /// Tries a draft away from its folder, so that a solution that cannot be used leaves nothing behind.
    fn try_out(&self, files: &Files, solution: &Path) -> Result<Gaps> {
        let trial = crate::sandbox::Area::new()?;
        store(trial.path(), files)?;
        let settings = Settings { no_sandbox: self.no_sandbox, ..Settings::default() };
        let tried = Assignment::load(&trial.path().to_string_lossy())
            .and_then(|assignment| with_grader(&assignment, settings, |grader| grader.gaps()));
        tried.map_err(|error| {
            if crate::exit::is_bad_input(&error) {
                bad_input(format!("{}: {error}", solution.display()))
            } else {
                error
            }
        })
    }

    fn for_classes(&self, solution: &Path, given: Files) -> Result<(Files, Vec<String>)> {
        let (mut sources, mut remarks) = (Sources::new(), Vec::new());
        let is_cpp = |path: &String| kinds::is_header(path) || kinds::is_cpp_unit(path);
        for (path, bytes) in given.into_iter().filter(|(path, _)| is_cpp(path)) {
            let text = String::from_utf8_lossy(&bytes).into_owned();
            if lexer::defines_main(&text) {
                remarks.push(format!("Not graded: {path}: it has a main function"));
            } else if sources.insert(file_name(&path).to_owned(), text).is_some() {
                return Err(bad_input(format!(
                    "{}: two files are named {}; keep one",
                    solution.display(),
                    file_name(&path)
                )));
            }
        }
        let survey = Survey::of(sources);
        remarks.extend(survey.ungraded.iter().map(|line| format!("Not graded: {line}")));
        if survey.classes.iter().all(|class| survey.members(class).iter().all(|member| member.obstacle.is_some())) {
            let advice = "no header declares a class that can be graded; for a console program, give its inputs with --scripts DIR";
            return Err(bad_input(
                [format!("{}: {advice}", solution.display())].into_iter().chain(remarks).collect::<Vec<_>>().join("\n"),
            ));
        }
        let mut files: Files =
            under("solution", survey.sources.clone().into_iter().map(|(name, text)| (name, text.into_bytes())))
                .collect();
        files.insert(
            MANIFEST.to_owned(),
            draft::classes(&self.name(), &survey, &remarks, &Callables::new()).into_bytes(),
        );
        let gaps = self.try_out(&files, solution)?;
        remarks.extend(gaps.remarks);
        files.insert(
            MANIFEST.to_owned(),
            draft::classes(&self.name(), &survey, &remarks, &gaps.unobserved).into_bytes(),
        );
        Ok((files, remarks))
    }

    fn derive(&self, solution: &Path) -> Result<(Files, Vec<String>)> {
        let beside =
            [solution, &self.folder].map(|folder| folder.join(SCRIPTS)).into_iter().find(|folder| folder.is_dir());
        let mut given = read_files(solution)?;
        let Some(folder) = self.scripts.clone().or(beside) else { return self.for_classes(solution, given) };
        given.retain(|path, _| !path.starts_with("scripts/"));
        let scripts = read_files(&folder)?;
        if scripts.is_empty() {
            return Err(bad_input(format!("{} holds no script", folder.display())));
        }
        let manifest = draft::scripts(&self.name(), &scripts.keys().collect::<Vec<_>>());
        let files = under("solution", given)
            .chain(under(SCRIPTS, scripts))
            .chain([(MANIFEST.to_owned(), manifest.into_bytes())])
            .collect();
        self.try_out(&files, solution).map(|gaps| (files, gaps.remarks))
    }

    pub fn run(self) -> Result<Exit> {
        if self.folder.join(MANIFEST).exists() {
            return Err(bad_input(format!(
                "{} exists already; choose another folder",
                self.folder.join(MANIFEST).display()
            )));
        }
        let (mut files, remarks) = match &self.solution {
            Some(solution) => self.derive(solution)?,
            None => {
                (Folder::find(self.from.as_deref().unwrap_or_default())?.files()?.into_iter().collect(), Vec::new())
            }
        };
        // The solution or the scripts may be in the folder already. Nothing there is replaced.
        for (name, bytes) in &files {
            let path = self.folder.join(name);
            if fs::read(&path).is_ok_and(|present| {
                present != *bytes && crate::text::decode(&present).is_ok_and(|text| text.as_bytes() != bytes)
            }) {
                return Err(bad_input(format!(
                    "{} exists already, and differs; choose another folder",
                    path.display()
                )));
            }
        }
        files.retain(|name, _| !self.folder.join(name).exists());
        store(&self.folder, &files)?;
        let (folder, remarks) =
            (self.folder.display(), remarks.iter().map(|remark| format!("{remark}\n")).collect::<String>());
        let summary = format!(
            "{remarks}Wrote {folder}/{MANIFEST}. Next: `referee verify {folder}`, then `referee grade -a {folder} CLASS`.\n"
        );
        io::stdout().write_all(visible::harmless(&summary).as_bytes())?;
        Ok(Exit::Done)
    }
}
