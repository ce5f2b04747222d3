//! Holds a submission that its language has built against the suite.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Findings;
use crate::engine::{self, Charge, Judged, Obstacle, Suite, Verdict};
use crate::model::{CallableId, Callables, Fault, RunOptions, Subject};
use crate::points::Points;
use crate::record::{Cause, Check, Difference, Finding, Judgement, Kind, Marks};

/// What a language is lent to judge a submission that it has built.
pub struct Judge<'g> {
    pub suite: &'g Suite,
    pub reference: &'g (dyn Subject + Sync),
    pub findings: Findings<'g>,
    pub(super) unobserved: Callables,
    pub(super) is_kit: bool,
}

/// The functions that have no code that can run, each with the reason.
pub type Lost = BTreeMap<CallableId, Finding>;
/// Adds to a finding what only the language can: the student's line, and plain words for a well-known mistake.
pub type Explain<'e> = &'e dyn Fn(CallableId, &Charge, Finding) -> Result<Finding>;
/// Corrects the judgement on a function by what the language knows, and no call shows.
pub type Amend<'e> = &'e dyn Fn(CallableId, Judgement) -> Result<Judgement>;

impl Judge<'_> {
    pub fn judge(&self, subject: &dyn Subject, lost: &Lost) -> Result<Judged> {
        let mut judged = engine::judge(self.suite, self.reference, subject, &lost.keys().copied().collect())?;
        for &id in &self.unobserved {
            if matches!(judged.verdicts[id], Verdict::Passed) {
                judged.verdicts[id] = Verdict::Untried(Obstacle::Unobserved);
            }
        }
        Ok(judged)
    }

    /// A check of the behaviour of each function, with the notes and the differences that go with those.
    pub fn marks(
        &self,
        subject: &dyn Subject,
        judged: &Judged,
        lost: &Lost,
        explain: Explain<'_>,
        amend: Amend<'_>,
    ) -> Result<Marks> {
        let mut marks = Marks::default();
        for (id, graded) in self.findings.graded.iter_enumerated() {
            // The built-in assignment lists its members whatever they are worth.
            if graded.points == Points::ZERO && !self.reference.is_built_in() {
                continue;
            }
            let verdict = &judged.verdicts[id];
            let judgement = match (lost.get(&id), self.findings.judgement(id, verdict), verdict) {
                (Some(cause), ..) => Judgement::Blocked(cause.clone()),
                (_, Judgement::Failed(share, finding), Verdict::Failed(charge)) => {
                    Judgement::Failed(share, explain(id, charge, finding)?)
                }
                (_, judgement, _) => judgement,
            };
            let judgement = amend(id, judgement)?;
            marks.checks.push(Check::new(Kind::Behaviour, &graded.id, &graded.subject, graded.points, judgement));
        }
        // What a kit cannot observe is hidden, and is checked by the course.
        let told = judged.verdicts.iter_enumerated().filter(|(id, _)| !self.is_kit || !self.unobserved.contains(id));
        self.findings.add_notes(told, &mut marks);
        if subject.is_out_of_time() {
            let fault = self.findings.notation.fault(&Fault::OutOfTime);
            marks.flag(Cause::OutOfTime, format!("The submission {fault}, so some calls were not made."));
        }
        marks.differences = self.differences(judged, explain)?;
        Ok(marks)
    }

    /// What each difference on open calls would cost, in words and points.
    fn differences(&self, judged: &Judged, explain: Explain<'_>) -> Result<Vec<Difference>> {
        let mut all = Vec::new();
        for engine::Difference { holder, traits, charge, explains } in &judged.differences {
            let Judgement::Failed(share, finding) = self.findings.failed(*holder, charge) else { continue };
            let graded = &self.findings.graded[*holder];
            let topics = traits.iter().map(|id| self.findings.topic(*id)).collect();
            let mut finding = Finding { doubt: None, ..explain(*holder, charge, finding)? };
            if finding.expected.is_none() {
                let script = &charge.failure.script;
                let trace = self.reference.run(&[script], &RunOptions::default())?.traces.concat();
                finding.expected = trace.get(script.len() - 1).and_then(|seen| self.findings.answer(script, seen));
            }
            let check = |id: &CallableId| format!("{}/{}", Kind::Behaviour.name(), self.findings.graded[*id].id);
            all.push(Difference {
                check: check(holder),
                explains: explains.iter().map(check).collect(),
                subject: graded.subject.clone(),
                topics,
                score: graded.points.share(share),
                finding,
            });
        }
        Ok(all)
    }
}
