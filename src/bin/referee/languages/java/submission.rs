//! Takes one submission from its classes to its checks.

use anyhow::Result;

use super::build::{Damage, Program};
use super::description::{Form, Member, simple_name};
use super::grader::Grader;
use super::hints::Evidence;
use super::matcher::{Found, Matcher};
use super::run::{Role, Session, Student, helpers};
use super::scripts::Spelling;
use super::syntax::Sign;
use super::{constraints, style};
use crate::calls::{Judge, Lost, Readiness, Review, Work};
use crate::driver::{Answer, Reply};
use crate::engine::{Charge, Symptom};
use crate::model::CallableId;
use crate::record::{Doubt, Finding, Judgement, Location, Marks};
use crate::source::paths::file_name;

/// Why an error may be this machine's and not the student's: it lacks a library, or has an older Java.
fn lack(error: &Location, version: &str) -> Option<String> {
    let package = error.detail.strip_prefix("package ").and_then(|rest| rest.strip_suffix(" does not exist"));
    let is_newer = ["preview feature", "not supported in -source"].iter().any(|words| error.detail.contains(words));
    match package.filter(|name| ["org.", "com.", "edu.", "javafx."].iter().any(|start| name.starts_with(start))) {
        Some(name) => Some(format!("the package `{name}` was not handed in, and the assignment does not provide it")),
        None => is_newer.then(|| format!("it may be valid in a later Java, and the grader has {version}")),
    }
}

/// Why a member has no code that can run, if it has none.
fn loss(member: &Member, matcher: &Matcher<'_>, program: &Program, damage: &Damage) -> Option<Finding> {
    let class = matcher.class(&member.class);
    let broken = |file: &str, name: &str| {
        let error = damage.lost.get(&(file.to_owned(), name.to_owned()))?;
        Some(Finding::new(format!("does not compile: {}", error.detail)).at([Location::new(&error.file, error.line)]))
    };
    let absent = |message: String| Finding { doubt: Some(Doubt::Absent), ..Finding::new(message) };
    let taken_out = class.and_then(|class| broken(&class.file, &member.name));
    Some(match matcher.find(member) {
        Found::Definition(it) if program.is_lost(it) => {
            broken(&program.outline.class_of(it).file, &it.name).unwrap_or(absent("is not written".to_owned()))
        }
        // The language supplies a constructor in the place of one that was taken out.
        Found::Definition(it) if it.is_implicit => taken_out?,
        Found::Definition(_) | Found::Field(_) | Found::Inherited => return None,
        _ if taken_out.is_some() => taken_out?,
        Found::Misdeclared(it) => {
            absent(format!("should be declared as `{}`", member.declaration())).at([program.outline.location(it)])
        }
        Found::Absent => absent(match class {
            Some(class)
                if member.form == Form::Constructor
                    && program.outline.definitions_in(class).any(|it| !it.is_constructor && it.name == member.name) =>
            {
                "is missing; a constructor has no `void` or other type before its name".to_owned()
            }
            Some(class) => format!("{} has no `{}`", class.file, member.declaration()),
            None => format!("there is no class {}", simple_name(&member.class)),
        }),
    })
}

impl Grader<'_> {
    pub(super) fn marks(&self, work: &Work, program: Program, damage: &Damage, judge: &Judge<'_>) -> Result<Marks> {
        let assignment = self.assignment;
        let members = &assignment.operations.members;
        let student =
            Student::new(self, Session::new(self, &assignment.operations, Role::Student)?, program, judge.suite);
        let program = &student.program;
        let matcher = &Matcher::new(&assignment.operations.description, &program.outline);
        let losses = members.iter_enumerated().filter_map(|(id, it)| Some((id, loss(it, matcher, program, damage)?)));
        let mut lost: Lost = losses.collect();
        let asked_for = || members.iter_enumerated().filter(|(id, _)| judge.suite.api.callables[*id].points > 0.0);
        let mut misnamed: Vec<Location> = asked_for().filter_map(|(_, member)| matcher.slip(member)).collect();
        misnamed.dedup();
        let is_absent = |id: &CallableId| lost.get(id).is_some_and(|it| it.doubt.is_some() && it.locations.is_empty());
        let has_nothing = asked_for().all(|(id, it)| {
            is_absent(&id) || matcher.definition(it).is_some_and(|it| it.is_implicit && it.parameters.is_empty())
        });
        let readiness =
            Readiness { work, errors: &damage.errors, misnamed: &misnamed, count: asked_for().count(), has_nothing };
        let mut first = readiness.checks(&assignment.tables, &mut lost);
        first[0].finding.held = damage.errors.iter().find_map(|error| lack(error, &self.compiler.jdk.version));
        let judged = judge.judge(&student, &lost)?;
        let explain = |id, charge: &Charge, finding| self.explained(&student, matcher, id, charge, finding);
        let amend = |id, judgement| Ok(self.amended(&student, matcher, judge, id, judgement));
        let mut marks = judge.marks(&student, &judged, &lost, &explain, &amend)?;
        marks.checks.splice(..0, first);
        marks.checks.extend(constraints::checks(assignment, matcher));
        marks.checks.extend(Review::checks(&assignment.tables, || style::review(assignment, &work.submitted.files)));
        Ok(marks)
    }

    /// A body that is as a starter file has it earns nothing by luck, and one that prints by mistake loses a little.
    fn amended(
        &self,
        student: &Student<'_>,
        matcher: &Matcher<'_>,
        judge: &Judge<'_>,
        id: CallableId,
        judgement: Judgement,
    ) -> Judgement {
        let Some(definition) = matcher.definition(&self.assignment.operations.members[id]) else { return judgement };
        let is_unwritten = || {
            let model = self.assignment.matcher().definition(&self.assignment.operations.members[id]);
            definition.code.is_stub
                && !definition.is_constructor
                && (self.assignment.kit.is_some() || model.is_none_or(|it| !it.code.is_stub))
        };
        let printing = || {
            helpers(self.assignment, matcher, definition).into_iter().find_map(|it| {
                let line = ["print", "println", "printf"].iter().find_map(|name| it.code.names.get(*name))?;
                Some(Location::new(&matcher.outline.class_of(it).file, *line))
            })
        };
        match judgement {
            Judgement::Failed(..) if is_unwritten() => {
                Judgement::Failed(0.0, Finding::new("is not written yet").at([matcher.outline.location(definition)]))
            }
            Judgement::Passed => student.noise.judgement(id, &judge.findings, printing),
            other => other,
        }
    }

    /// Adds the student's own line, and plain words for a well-known mistake.
    fn explained(
        &self,
        student: &Student<'_>,
        matcher: &Matcher<'_>,
        id: CallableId,
        charge: &Charge,
        mut finding: Finding,
    ) -> Result<Finding> {
        let (failure, operations) = (&charge.failure, &self.assignment.operations);
        let Some(definition) = matcher.definition(&operations.members[id]) else { return Ok(finding) };
        let may_have_thrown = !failure.symptom.is_costly() && !failure.symptom.is_endless_loop();
        let reply = if may_have_thrown { student.last_reply(&failure.script)? } else { Reply::default() };
        let mut place = matcher.outline.location(definition);
        if let Answer::Threw(thrown) = &reply.answer
            && let Some(frame) = thrown.frames.last()
            && let Some(file) = student.program.sources.keys().find(|file| file_name(file) == frame.file)
            && !self.assignment.solution.provided.contains_key(file)
        {
            place = Location::new(file, frame.line);
        }
        let parts = helpers(self.assignment, matcher, definition);
        let evidence = Evidence {
            member: &operations.members[id],
            parts: &parts,
            outline: matcher.outline,
            symptom: &failure.symptom,
            reply: &reply,
        };
        let hint = evidence.hint();
        let spelling = Spelling {
            variable: if let Symptom::Output { parameter, .. } = failure.symptom { Some(parameter) } else { None },
            has_new_texts: hint.as_ref().is_some_and(|it| it.sign == Some(Sign::ComparesByIdentity)),
        };
        if spelling.variable.is_some() || spelling.has_new_texts {
            finding.counterexample = Some(spelling.script(operations, &failure.shown(&operations.api())));
        }
        if let Some(hint) = hint {
            finding.message += &format!(". {}", hint.words);
            place = hint.place.unwrap_or(place);
        }
        Ok(finding.at([place]))
    }
}
