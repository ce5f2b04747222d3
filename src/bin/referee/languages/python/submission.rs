//! Takes one submission from its modules to its checks.

use anyhow::Result;
use index_vec::IndexVec;

use super::build::Built;
use super::grader::Grader;
use super::hints::{self, Evidence};
use super::outline::Definition;
use super::session::Role;
use super::student::Student;
use super::{constraints, style};
use crate::calls::{Judge, Lost, Readiness, Work};
use crate::driver::{Answer, Reply};
use crate::engine::{Charge, Symptom, Verdict};
use crate::model::{CallableId, Fault, Outcome, Step};
use crate::record::{Doubt, Finding, Judgement, Location, Marks};

impl Grader<'_> {
    pub(super) fn marks(&self, work: &Work, judge: &Judge<'_>) -> Result<Marks> {
        let assignment = self.interface.assignment;
        let mut session = self.session(Role::Student)?;
        session.folders.clone_from(&work.folders);
        let built = self.build(&session, &work.submitted.files)?;
        let mut lost = Lost::new();
        let mut absent = 0;
        for (id, function) in assignment.functions.iter_enumerated() {
            if let Some(finding) = built.lost.get(function.subject()) {
                lost.insert(id, finding.clone());
            } else if !built.has(function) {
                absent += 1;
                lost.insert(
                    id,
                    Finding {
                        doubt: Some(Doubt::Absent),
                        ..Finding::new(format!("no function of this name is in {}", function.file))
                    },
                );
            }
        }
        let count = assignment.functions.len();
        let readiness = Readiness {
            work,
            errors: &built.syntax_errors,
            misnamed: &built.misnamed,
            count,
            has_nothing: absent == count,
        };
        let first = readiness.checks(&assignment.tables, &mut lost);
        let student = Student::new(self, session, &built.sources, &built.outline, judge.suite);
        let mut judged = judge.judge(&student, &lost)?;
        self.charge_shared_variables(&built, &mut judged.verdicts);
        let explain = |id, charge: &Charge, finding| self.explained(&student, &built, id, charge, finding);
        let slip = self.slip_in_prompts(&student, judge, &judged.verdicts)?;
        let amend = |id, judgement| match judgement {
            _ if !lost.contains_key(&id) && self.is_unwritten(&built, id, &judged.verdicts) => {
                let definition = built.outline.definition_of(&assignment.functions[id]);
                let place = definition.map(|it| it.location());
                Ok(Judgement::Failed(0.0, Finding::new("is not written yet").at(place)))
            }
            Judgement::Passed => Ok(match &slip {
                Some((holder, share, finding)) if *holder == id => Judgement::Failed(*share, finding.clone()),
                _ => student.noise.judgement(id, &judge.findings, || self.printing(&built, id)),
            }),
            other => Ok(other),
        };
        let mut marks = judge.marks(&student, &judged, &lost, &explain, &amend)?;
        marks.notes.splice(..0, built.notes.clone());
        marks.checks.splice(..0, first);
        marks.checks.extend(constraints::checks(assignment, &built.outline));
        marks.checks.extend(style::checks(assignment, &built.sources, &built.outline));
        Ok(marks)
    }

    /// A list that all objects share shows in whichever method reads it, but it is the constructor that should make it.
    fn charge_shared_variables(&self, built: &Built, verdicts: &mut IndexVec<CallableId, Verdict>) {
        for id in verdicts.indices() {
            let Verdict::Failed(charge) = &verdicts[id] else { continue };
            let script = &charge.failure.script;
            let shares = |step: &&Step| {
                let class = self.interface.usages[step.operation].class.as_ref().filter(|_| step.result.is_some());
                class.is_some_and(|it| hints::shared_variable(&built.outline, it).is_some())
            };
            let made: Vec<_> = script.iter().filter(shares).collect();
            let [first, _, ..] = made[..] else { continue };
            let first = &self.interface.usages[first.operation];
            let joins_them =
                |step: &Step| made.iter().filter_map(|it| it.result).filter(|&it| step.touches(it)).count() > 1;
            if first.function != id && !script.iter().any(joins_them) {
                let moved = Charge { suspects: Vec::new(), reasons: Vec::new(), ..(**charge).clone() };
                verdicts[id] = Verdict::PartlyTried([first.function].into());
                if !matches!(verdicts[first.function], Verdict::Failed(_)) {
                    verdicts[first.function] = Verdict::Failed(Box::new(moved));
                }
            }
        }
    }

    /// An empty body earns nothing, unless the rest of its class works with it.
    fn is_unwritten(&self, built: &Built, id: CallableId, verdicts: &IndexVec<CallableId, Verdict>) -> bool {
        let functions = &self.interface.assignment.functions;
        let is_beside = |other: &CallableId| {
            *other == id || functions[id].class().is_some_and(|class| functions[*other].class() == Some(class))
        };
        let has_data = functions[id]
            .class()
            .and_then(|class| built.outline.class(class))
            .is_some_and(|it| !it.variables.is_empty());
        built.outline.definition_of(&functions[id]).is_some_and(|definition| definition.is_empty)
            && !(has_data && functions[id].is_constructor())
            && verdicts.indices().filter(is_beside).any(|other| !matches!(verdicts[other], Verdict::Passed))
    }

    /// Where a function prints, itself or through a helper.
    fn printing(&self, built: &Built, id: CallableId) -> Option<Location> {
        let assignment = self.interface.assignment;
        let definition = built.outline.definition_of(&assignment.functions[id])?;
        let is_helper = |it: &Definition| assignment.functions.iter().all(|other| other.subject() != it.subject());
        built
            .outline
            .with_helpers(definition, is_helper)
            .into_iter()
            .find_map(|it| Some(Location::new(&it.file, *it.code.names.get("print").or(it.code.names.get(".stdout"))?)))
    }

    /// Adds the student's own line, and plain words for a well-known mistake.
    fn explained(
        &self,
        student: &Student<'_>,
        built: &Built,
        id: CallableId,
        charge: &Charge,
        mut finding: Finding,
    ) -> Result<Finding> {
        let failure = &charge.failure;
        if let Symptom::Output { parameter, .. } = failure.symptom {
            finding.counterexample = Some(self.interface.script_with_variable(&failure.script, Some(parameter)));
        }
        let Some(definition) = built.outline.definition_of(&self.interface.assignment.functions[id]) else {
            return Ok(finding);
        };
        let mut reply = Reply::default();
        if !failure.symptom.is_costly() {
            reply = student.last_reply(&failure.script, failure.symptom.is_endless_loop())?;
        }
        let mut place = definition.location();
        // Where a loop is interrupted is chance, so only an exception gives its line.
        if let Answer::Threw(raised) = &reply.answer
            && let Some(frame) = raised.frames.iter().rfind(|frame| built.sources.contains_key(&frame.file))
            && raised.class() != "RecursionError"
        {
            place = Location::new(&frame.file, frame.line);
        }
        let is_own_call = self.interface.usages[failure.last_step().operation].function == id;
        let evidence = Evidence {
            outline: &built.outline,
            definition,
            text: definition.text(&built.sources),
            reply: &reply,
            owes_a_value: is_own_call
                && matches!(
                    failure.symptom,
                    Symptom::Outcome { expected: Outcome::Returned(_), .. } | Symptom::Fault(Fault::NoReturn)
                ),
            is_typed_to: self.interface.function(failure.last_step().operation).reads_input(),
            takes_several_calls: failure.script.iter().filter(|step| step.receiver.is_none()).count() > 1,
        };
        if let Some(hint) = evidence.hint() {
            finding.message += &format!(". {hint}");
        }
        Ok(finding.at([place]))
    }
}
