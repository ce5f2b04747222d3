//! Takes a submission's files to a program that can be started.

use std::sync::Arc;

use anyhow::Result;

use super::build::{Attempt, Builder, Mode};
use super::probes::Probes;
use super::program::Program;
use super::recipe::{Recipe, SEARCH};
use super::repair::{self, Repaired};
use super::seeded;
use super::toolchains::Toolchains;
use crate::assignment::console::Setup;
use crate::cache::Key;
use crate::intake::Project;
use crate::languages::python::Interpreter;
use crate::record::OUT_OF_TIME;
use crate::record::{Check, Finding, Judgement, Kind, Location};
use crate::sandbox::Sandbox;

/// A warning keeps this share of what the ones before it left.
const KEPT_BY_A_WARNING: f64 = 0.75;

pub struct ProgramBuilder<'a> {
    setup: &'a Setup,
    sandbox: &'a Sandbox,
    toolchains: Toolchains<'a>,
    probes: Probes,
}

/// How a submission will be built.
pub struct Plan {
    pub(super) recipe: Result<Recipe, String>,
    pub repairs: Vec<String>,
    /// The versions of its tools.
    pub tools: String,
    /// Tells its tools from others in the cache.
    pub identity: Key,
    /// The interpreter of a program in Python.
    pub python: Option<Arc<Interpreter>>,
}

impl Plan {
    pub fn language(&self) -> Option<&'static str> {
        self.recipe.as_ref().ok().map(Recipe::name)
    }
}

impl<'a> ProgramBuilder<'a> {
    pub fn new(setup: &'a Setup, sandbox: &'a Sandbox) -> Self {
        Self { setup, sandbox, toolchains: Toolchains::new(sandbox), probes: Probes::default() }
    }

    pub(super) fn builder(&self) -> Builder<'_> {
        Builder {
            sandbox: self.sandbox,
            toolchains: &self.toolchains,
            limits: &self.setup.build_limits,
            probes: &self.probes,
        }
    }

    pub fn plan(&self, project: &Project) -> Result<Plan> {
        let mut repairs = project.repairs.clone();
        let recipe = Recipe::choose(&self.setup.build, project, &mut repairs);
        let recipe = recipe.ok_or_else(|| format!("there is no program to build; the grader looks for {SEARCH}"));
        let recipe = project.refusal.clone().map_or(recipe, Err);
        let languages = recipe.iter().flat_map(|recipe| self.builder().languages(recipe, project));
        let tools: Vec<_> = languages.map(|language| self.toolchains.get(language)).collect::<Result<_>>()?;
        let identity = Key::default().with_all(tools.iter().flat_map(|tool| &tool.command));
        let python = tools.iter().find_map(|tool| tool.python.clone());
        let identity = identity.with_all(python.iter().flat_map(|interpreter| &interpreter.modules));
        Ok(Plan {
            python,
            tools: tools.iter().map(|tool| tool.version.as_str()).collect::<Vec<_>>().join("; "),
            identity,
            recipe,
            repairs,
        })
    }

    pub(super) fn program(&self, project: &Project, plan: &Plan, mode: Mode) -> Attempt<Program<'a>> {
        let built = plan
            .recipe
            .as_ref()
            .map_or_else(|cause| Ok(Err(Finding::new(cause))), |recipe| self.builder().build(recipe, project, mode));
        Ok(built?.map(|built| Program::new(self.setup, self.sandbox, built, self.builder().seeding())))
    }

    /// The same, after the repair of any typo that stops the build.
    pub(super) fn repaired(&self, project: &Project, plan: &Plan, mode: Mode) -> Attempt<(Repaired, Program<'a>)> {
        let build = |project: &Project| {
            if let Ok(Recipe::Python(main)) = &plan.recipe
                && let Some(error) = self.builder().python_syntax(project, main)?
            {
                return Ok(Err(error));
            }
            self.program(project, plan, mode)
        };
        repair::until_it_builds(project, build)
    }

    pub(super) fn judge_build(&self, repaired: &Repaired, program: &Program<'_>, notes: &mut Vec<String>) -> Judgement {
        let warned = self.judge_warnings(program, notes);
        repaired.finding().map_or(warned, |finding| Judgement::Failed(0.0, finding))
    }

    pub(super) fn out_of_time(&self) -> String {
        format!("the program used up {OUT_OF_TIME} {} s for one submission", self.setup.budget_seconds)
    }

    pub(super) fn build_check(&self, judgement: Judgement) -> Check {
        let file = match &judgement {
            Judgement::Failed(_, finding) => finding.locations.first().map(|place| place.file.clone()),
            _ => None,
        };
        Check::new(Kind::Build, "program", file.as_deref().unwrap_or("all files"), self.setup.build.points, judgement)
    }

    pub(super) fn judge_warnings(&self, program: &Program<'_>, notes: &mut Vec<String>) -> Judgement {
        if !program.is_seeded() {
            notes.push(seeded::UNSEEDED.to_owned());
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
