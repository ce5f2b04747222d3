//! Takes a submission's files to a program that can be started.

use anyhow::Result;

use super::running::program::Program;
use crate::assignment::console::{Build, Setup};
use crate::building::{Builder, Built, Compiled, Failure, Mode, ProgramLanguage, Recipe, words};
use crate::cache::Key;
use crate::intake::{Project, is_code};
use crate::languages::{PROGRAM_LANGUAGES, search_order};
use crate::record::{Check, Finding, Judgement, Kind, Location, Marks};
use crate::sandbox::{Limits, Sandbox};
use crate::source::repair::{Repaired, Search};
use crate::source::{Sources, Syntax};

/// A warning keeps this share of what the ones before it left.
const KEPT_BY_A_WARNING: f64 = 0.75;
const UNSEEDED: &str = "This machine has no working C compiler, so the clock and random numbers were not seeded. \
    If the program uses them, its mark may differ between runs.";

/// Grades one kind of assignment of programs.
pub trait ProgramGrader: Sync {
    fn program_builder(&self) -> &ProgramBuilder<'_>;

    fn grade(&self, project: &Project, plan: &BuildPlan) -> Result<Marks>;
}

pub struct ProgramBuilder<'a> {
    setup: &'a Setup,
    pub(super) builder: Builder<'a>,
    syntaxes: Vec<&'static dyn Syntax>,
}

enum Method {
    /// The assignment's own, to build and to run.
    Commands(String, String),
    Script,
    Language(&'static dyn ProgramLanguage),
    /// There is nothing to build, for this reason.
    None(String),
}

/// How a submission will be built.
pub struct BuildPlan {
    method: Method,
    pub recipe: Recipe,
    /// The versions of its tools.
    pub tools: String,
    /// Tells its tools from others in the cache.
    pub identity: Key,
}

impl BuildPlan {
    /// What the record calls it.
    pub fn language(&self) -> Option<&'static str> {
        match self.method {
            Method::Commands(..) => Some("the assignment's commands"),
            Method::Script => Some("run.sh"),
            Method::Language(language) => Some(language.about().name),
            Method::None(_) => None,
        }
    }
}

/// For asking which tools this machine has.
pub fn builder(sandbox: &Sandbox) -> Builder<'_> {
    Builder::new(sandbox, &PROGRAM_LANGUAGES, Limits::BUILD)
}

/// A project with some of its sources changed.
pub fn with_sources(project: &Project, changed: Sources) -> Project {
    let mut project = project.clone();
    project.files.extend(changed.into_iter().map(|(file, text)| (file, text.into_bytes())));
    project
}

impl<'a> ProgramBuilder<'a> {
    pub fn new(setup: &'a Setup, sandbox: &'a Sandbox) -> Self {
        let syntaxes = PROGRAM_LANGUAGES.iter().filter_map(|language| language.about().syntax).collect();
        Self { setup, builder: Builder::new(sandbox, &PROGRAM_LANGUAGES, setup.build_limits), syntaxes }
    }

    fn choose(&self, project: &Project) -> (Method, Recipe) {
        // A script gets the languages whose files the submission holds.
        let for_a_script = || {
            let all = PROGRAM_LANGUAGES.iter().map(|language| language.about());
            let held = all.filter(|it| project.files.keys().any(|file| (it.is_needed_for)(file)));
            let tools = held.map(|it| it.commands[0]).filter(|command| self.builder.installed(command).is_ok());
            Recipe { tools: tools.collect(), ..Recipe::default() }
        };
        let nothing = |reason| (Method::None(reason), Recipe::default());
        if let Some(refusal) = &project.refusal {
            nothing(refusal.clone())
        } else if let Build { command, run: Some(run), .. } = &self.setup.build {
            (Method::Commands(command.clone().unwrap_or(":".to_owned()), run.clone()), for_a_script())
        } else if project.files.contains_key("run.sh") {
            (Method::Script, for_a_script())
        } else {
            let found = PROGRAM_LANGUAGES.iter().find_map(|it| Some((Method::Language(*it), it.recipe(project)?)));
            found.unwrap_or_else(|| {
                nothing(format!("there is no program to build; the grader looks for {}", search_order()))
            })
        }
    }

    pub fn plan(&self, project: &Project) -> Result<BuildPlan> {
        let (method, recipe) = self.choose(project);
        let tools: Vec<_> = recipe.tools.iter().map(|name| self.builder.installed(name)).collect::<Result<_>>()?;
        let identity = Key::default().with_all(tools.iter().flat_map(|tool| tool.command.iter().chain(&tool.packages)));
        let tools = tools.iter().map(|tool| tool.version.as_str()).collect::<Vec<_>>().join("; ");
        Ok(BuildPlan { method, recipe, tools, identity })
    }

    /// Holds for the instructor each check that may fail only on this machine.
    pub fn hold(&self, plan: &BuildPlan, checks: &mut [Check], sources: &Sources) {
        let tools = plan.recipe.tools.iter().flat_map(|name| self.builder.installed(name));
        tools.flat_map(|tool| &tool.hold).for_each(|hold| hold(checks, sources));
    }

    pub(super) fn program(&self, project: &Project, plan: &BuildPlan, mode: Mode) -> Compiled<Program<'a>> {
        let builder = &self.builder;
        let plain = builder.plain(project, &plan.recipe.tools)?;
        let built = match &plan.method {
            Method::Commands(build, run) => {
                let built = Built { command: words(&["/bin/sh", "-c", run]), ..plain };
                builder.extend(built, &words(&["/bin/sh", "-c", build]), |_, _| true)?
            }
            Method::Script => Ok(Built { command: words(&["bash", "run.sh"]), ..plain }),
            Method::Language(language) => language.build(builder, plain, &plan.recipe.files, mode)?,
            Method::None(reason) => Err(Failure::new(reason)),
        };
        Ok(built.map(|built| Program::new(self.setup, builder.sandbox, built, builder.seeding())))
    }

    pub(super) fn typo_search(&self) -> Search<'_> {
        Search { languages: &self.syntaxes, library: None }
    }

    /// Builds a project, repaired if need be. If it cannot be repaired, the error is that of the project as it came.
    pub(super) fn repaired(
        &self,
        project: &Project,
        plan: &BuildPlan,
        mode: Mode,
    ) -> Compiled<(Repaired, Program<'a>)> {
        let given = Repaired::new(project.texts(is_code));
        let build = |tried: &Repaired| {
            Ok(self
                .program(&with_sources(project, tried.files()), plan, mode)?
                .map_err(|failure| failure.first().clone()))
        };
        Ok(match self.program(project, plan, mode)? {
            Ok(program) => Ok((given, program)),
            Err(failure) => self.typo_search().run(&given, failure.first(), &build)?.ok_or(failure),
        })
    }

    /// The check of a program that builds, perhaps once it is repaired.
    pub(super) fn judge_build(&self, repaired: &Repaired, program: &Program<'_>, notes: &mut Vec<String>) -> Check {
        let warned = self.judge_warnings(program, notes);
        let Some(Location { file, line, detail, .. }) = repaired.repairs.first() else {
            return self.build_check(warned);
        };
        let message = format!("{file}:{line}: {detail}. The rest was marked with this repaired");
        self.unbuilt(Finding::new(message).at(repaired.repairs.clone()))
    }

    pub(super) fn unbuilt(&self, finding: Finding) -> Check {
        self.build_check(Judgement::Failed(0.0, finding))
    }

    pub(super) fn out_of_time(&self) -> String {
        format!("the program used up the time budget of {} s for one submission", self.setup.budget_seconds)
    }

    fn build_check(&self, judgement: Judgement) -> Check {
        let file = match &judgement {
            Judgement::Failed(_, finding) => finding.locations.first().map(|place| place.file.clone()),
            _ => None,
        };
        Check::new(Kind::Build, "program", file.as_deref().unwrap_or("all files"), self.setup.build.points, judgement)
    }

    fn judge_warnings(&self, program: &Program<'_>, notes: &mut Vec<String>) -> Judgement {
        if !program.is_seeded() {
            notes.push(UNSEEDED.to_owned());
        }
        let warnings = &program.built.warnings;
        let Some(Location { file, line, detail, .. }) = warnings.first() else { return Judgement::Passed };
        let count = if warnings.len() == 1 { "1 warning".to_owned() } else { format!("{} warnings", warnings.len()) };
        if !self.setup.build.without_warnings {
            notes.push(format!("-Wall gives {count}. The first is at {file}:{line}: {detail}"));
            return Judgement::Passed;
        }
        let kept = KEPT_BY_A_WARNING.powi(warnings.len().min(100) as i32);
        Judgement::Failed(
            kept,
            Finding::new(format!("it builds, but -Wall gives {count}")).at(warnings.iter().take(100).cloned()),
        )
    }
}
