//! Takes one submission from its files to its checks: repair, build, declarations, and then the engine.

use anyhow::Result;

use super::analysis::binding::Binding;
use super::analysis::constraints;
use super::assignment::{ClassAssignment, Reference};
use super::build::{Builder, Executable};
use super::grader::Grader;
use super::interface::{self, Facts};
use super::repair::{RunChecks, Salvaged};
use super::run::baseline::{self, unset_local_in};
use super::run::library::Library;
use super::run::program::Program;
use super::scripts::notation::Cpp;
use super::style;
use crate::calls::{Backend, Holder, Judge, Lost, Notation};
use crate::engine::{Charge, Verdict};
use crate::intake::SubmittedFiles;
use crate::model::{Api, CallableId, Fault, FieldId, RunOptions, Slot, Step};
use crate::points::Points;
use crate::record::{Check, Doubt, Finding, Judgement, Kind, Location, Marks};

const NOT_VIRTUAL: &str =
    "is not virtual, so `delete` through a pointer to its class destroys only part of a derived object";

/// The grader at work on one submission.
struct SubmissionRun<'a> {
    api: &'a Api,
    builder: Builder<'a>,
}

fn build_check(assignment: &ClassAssignment, repaired: &Salvaged) -> Check {
    let (file, judgement) = match repaired.build_fault() {
        Some(fault) => (fault.file, Judgement::Failed(0.0, fault.finding)),
        None => (None, Judgement::Passed),
    };
    Check::new(Kind::Build, "files", file.as_deref().unwrap_or("all files"), assignment.build_points, judgement)
}

/// Where the student defines a member.
fn place_of(binding: &Binding<'_>, id: CallableId) -> Option<Location> {
    let function = binding.definition(id).filter(|it| !binding.assignment.is_provided(&it.place.file))?;
    Some(function.place.location())
}

pub fn grade<'j>(grader: &Grader<'_>, own: &SubmittedFiles, judge: &dyn Fn() -> Result<Judge<'j>>) -> Result<Marks> {
    let Grader { assignment, api, solution, .. } = grader;
    let submitted = SubmittedFiles { files: assignment.with_provided(&own.files), ..own.clone() };
    let run = SubmissionRun { api, builder: Builder::new(assignment, grader.tools()?) };
    let (mut repaired, executable) = run.builder.repair(&submitted, &run)?;
    let mut checks = vec![build_check(assignment, &repaired)];
    let mut warnings = Vec::new();
    let mut marks = if let Some(executable) = executable {
        let built = if repaired.faults.is_empty() { &submitted.files } else { &repaired.sources };
        warnings = run.builder.warnings(&submitted.files, built)?;
        let program = Program::new(run.builder.clone(), solution, api, repaired.sources.clone(), executable);
        let facts = program.facts()?;
        checks.extend(interface::checks(&program.executable.binding, solution, &facts, &repaired.replaced));
        behaviour(&repaired, program, &facts, &judge()?)?
    } else {
        const CAUSE: &str = "the files do not build";
        repaired.replaced.unreadable = assignment.classes.indices().map(|id| (id, CAUSE.to_owned())).collect();
        checks.extend(interface::checks(solution, solution, &Facts::default(), &repaired.replaced));
        let is_listed = |points| assignment.reference == Reference::Library || points > Points::ZERO;
        for member in assignment.members.iter().filter(|member| is_listed(member.points)) {
            let blocked = Judgement::Blocked(Finding::new(CAUSE));
            checks.push(Check::new(Kind::Behaviour, &member.id, &member.subject, member.points, blocked));
        }
        Marks::default()
    };
    marks.checks.splice(..0, checks);
    marks.checks.extend(constraints::checks(&Binding::new(assignment, submitted.files)));
    let (style_checks, style_notes) = style::review(assignment, &own.files, warnings);
    marks.checks.extend(style_checks);
    marks.notes.extend(grader.remarks()?.into_iter().chain(style_notes));
    Ok(marks)
}

fn behaviour(repaired: &Salvaged, mut program: Program<'_>, facts: &Facts, judge: &Judge<'_>) -> Result<Marks> {
    let assignment = program.binding.assignment;
    let as_written = program.binding.clone();
    let mut lost = Lost::new();
    for id in assignment.members.indices() {
        let is_absent = as_written.member(id).is_none() && repaired.faults.is_empty();
        let cause = program.executable.obstacle(id);
        lost.extend(cause.map(|cause| (id, Finding { doubt: is_absent.then_some(Doubt::Absent), ..cause })));
    }
    lost.extend(repaired.lost.clone());
    let not_virtual = baseline::correct(&mut program, judge.suite, judge.reference, facts)?;
    let judged = judge.judge(&program, &lost)?;
    let explain = |id, _: &Charge, finding: Finding| Ok(finding.at(place_of(&as_written, id)));
    let amend = |id, judgement| {
        let place = place_of(&as_written, id);
        let is_unfailed = matches!(judgement, Judgement::Passed) || lost.contains_key(&id);
        Ok(match (judgement, &judged.verdicts[id]) {
            _ if is_unfailed && not_virtual.contains(&id) => {
                Judgement::Failed(0.0, Finding::new(NOT_VIRTUAL).at(place))
            }
            (Judgement::Passed, _) if program.is_unreadable(id) => {
                let rule = judge.findings.graded[id].rule.clone();
                let finding = Finding { rule, ..Finding::new(without_result(&as_written, id)) };
                Judgement::Failed(assignment.partial_credit / 2.0, finding.at(place))
            }
            (Judgement::Failed(share, mut finding), Verdict::Failed(charge)) if place.is_some() => {
                if let Some(name) = unset_local_in(&program, &as_written, id, &charge.failure.script)? {
                    finding.message += &format!("; its variable `{name}` starts uninitialised");
                }
                Judgement::Failed(share, finding)
            }
            (other, _) => other,
        })
    };
    judge.marks(&program, &judged, &lost, &explain, &amend)
}

/// For a member that does all else right, and whose declaration has no result that could be compared.
fn without_result(binding: &Binding<'_>, id: CallableId) -> String {
    match binding.member(id).map(|declared| declared.returns.as_str()) {
        Some("void") => "returns nothing, because it is void".to_owned(),
        _ => format!("returns nothing that can be compared with `{}`", binding.assignment.members[id].return_type),
    }
}

impl RunChecks for SubmissionRun<'_> {
    fn failure_to_start(&self, executable: &Executable<'_>) -> Result<Option<String>> {
        let run = executable.binary.run(self.api, &[&[]], &RunOptions::default(), &self.builder.budget)?;
        let fault = run.stopped_by.filter(|fault| *fault != Fault::OutOfTime);
        Ok(fault.map(|fault| Cpp(self.builder.assignment).fault(&fault)))
    }

    fn initial_value(&self, field: FieldId) -> Option<String> {
        let (assignment, api) = (self.builder.assignment, self.api);
        let r#type = assignment.object_type(assignment.fields[field].class, 0);
        let constructor = api.operations.position(|it| it.creates() == Some(r#type) && it.parameters.is_empty())?;
        let slot = Slot::new(0);
        let trace = Library::new(assignment).trace(&[Step::create(constructor, slot, Vec::new())]).ok()?;
        Some(Cpp(assignment).value(trace.first()?.reading(slot, field)?.value.as_ref()?, Holder::Field(field)))
    }
}
