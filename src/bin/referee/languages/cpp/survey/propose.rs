//! Says what of a solution can be graded, once the compiler has taken a call of each function.

use anyhow::Result;

use super::Survey;
use super::load::load;
use super::plan::Plan;
use super::project::Project;
use crate::calls::derive::{Draft, pace};
use crate::calls::{self, Language, Request};
use crate::exit::is_bad_input;
use crate::languages::cpp::author::trial::{self, BrokenUnit};
use crate::languages::cpp::toolchain::Compiler;
use crate::manifest::calls::Function;
use crate::points::Points;

/// The compiler reports an error in a template once, so it may take several drafts to meet every call that has it.
const MOST_DRAFTS: usize = 8;
const C_STANDARD: &str = "-std=gnu17";
/// The solution is built by the first of these that it fits.
const CPP_STANDARDS: [&str; 2] = ["-std=c++17", "-std=c++20"];
/// `-O2` takes half as long again to compile. With less, `std::min(row, SIZE)` does not link for a constant in a class.
const OPTIMISATION: &str = "-O1";
const INTERFACE_POINTS: f64 = 15.0;

fn functions(survey: &Survey<'_>, plan: &Plan<'_>, first: &Plan<'_>) -> Vec<(String, Function)> {
    let mut functions = Vec::new();
    for (owner, at_first) in plan.owners.iter().zip(&first.owners) {
        for (member, was) in owner.members.iter().zip(&at_first.members) {
            let written = &member.declaration;
            let takes_objects = survey.types.classes.iter().any(|class| written.contains(class.as_str()))
                || survey.opaque.iter().any(|it| it.is_in(written));
            // A function that students are given is neither theirs to declare, nor needed to try theirs.
            if owner.class.is_none() && member.weight == 0 && !takes_objects {
                continue;
            }
            let untested = member.obstacle.clone();
            if member.is_supplied && member.is_always_there() && member.weight == 0 && untested.is_none() {
                continue;
            }
            let [instances, usual] = [(member, owner), (was, at_first)]
                .map(|(member, owner)| member.template.as_ref().or(owner.template.as_ref()).map(|it| &it.instances));
            let weight = if member.is_supplied && untested.is_some() { 0 } else { member.weight };
            let weight = Points::try_from(f64::from(weight)).unwrap_or_default();
            let instances = instances.filter(|_| instances != usual).cloned().unwrap_or_default();
            let function = Function { untested, instances, ..Function::new(written, weight) };
            functions.push((member.function.qualified_name(), function));
        }
    }
    functions
}

fn proposal(survey: &Survey<'_>, plan: &Plan<'_>, standard: &str, examples: &str) -> calls::Survey {
    let project = survey.project;
    let folders = project.include_folders().into_iter().map(|folder| format!("-I{folder}"));
    let flags: Vec<String> = [standard, "-Wall", OPTIMISATION].map(str::to_owned).into_iter().chain(folders).collect();
    let mut behaviour_keys = "# Leaks, overflows and the use of freed memory are faults.\nmemory = true\n".to_owned();
    let mut left_out = [project.left_out.clone(), survey.left_out.clone()].concat();
    if survey.can_compare_files() {
        behaviour_keys += "# What a call writes to a file is compared.\nfiles = true\n";
    } else if survey.writes_files() {
        left_out.push("what is written to files: the solution keeps a stream open".to_owned());
    }
    // Declarations that students are given earn them nothing.
    let is_all_given = plan.owners.iter().all(|owner| project.provided.contains(owner.header));
    calls::Survey {
        functions: functions(survey, plan, &Plan::of(survey)),
        solution: project.files(),
        provided: project.provided.iter().cloned().collect(),
        examples: examples.to_owned(),
        build_keys: format!("flags = {}\n", toml::Value::from(flags)),
        behaviour_keys,
        optional_tables: include_str!("optional.toml"),
        interface_points: if is_all_given { 0.0 } else { INTERFACE_POINTS },
        left_out,
    }
}

fn attempt(
    language: &'static dyn Language,
    request: &Request<'_>,
    survey: &Survey<'_>,
    standard: &str,
) -> Result<calls::Survey> {
    let mut plan = Plan::of(survey);
    for _ in 0..MOST_DRAFTS {
        if !plan.drives_anything() {
            break;
        }
        let proposed = proposal(survey, &plan, standard, "");
        let assignment = load(&Draft { language, request, survey: &proposed, found: "" }.calls()?)?;
        let compiler = Compiler::find(request.tools.sandbox, request.tools.cache, assignment.compile_limits)?;
        let refused_calls = trial::refused_calls(&assignment, &compiler)?;
        if refused_calls.is_empty() {
            break;
        }
        plan.avoid(&refused_calls);
    }
    let mut proposed = proposal(survey, &plan, standard, &request.examples);
    if plan.drives_anything() {
        pace(language, request, &mut proposed)?;
    }
    Ok(proposed)
}

/// Leaves out an extra file that does not compile, as one that was written for another system may not.
pub fn propose(language: &'static dyn Language, request: &Request<'_>) -> Result<calls::Survey> {
    let mut project = Project::of(request.solutions[0].clone(), &request.provided);
    loop {
        let survey = Survey::of(&project);
        let by = |standard| attempt(language, request, &survey, standard);
        let proposed = match by(if project.is_in_c() { C_STANDARD } else { CPP_STANDARDS[0] }) {
            Err(error) if is_bad_input(&error) && !project.is_in_c() => by(CPP_STANDARDS[1]).map_err(|_| error),
            proposed => proposed,
        };
        let Err(error) = proposed else { return proposed };
        let broken = error.downcast_ref::<BrokenUnit>().filter(|it| project.can_do_without(&it.unit));
        let Some(BrokenUnit { unit, cause }) = broken else {
            return Err(error);
        };
        project.sources.remove(unit);
        project.left_out.push(format!("{unit}: no other file needs it, and it does not compile: {cause}"));
    }
}
