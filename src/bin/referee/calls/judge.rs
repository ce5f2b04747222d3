//! Holds a submission that its language has built against the suite.

use anyhow::Result;
use index_vec::IndexVec;

use super::{Findings, Graded};
use crate::engine::{self, Charge, Judged, Obstacle, Suite, Verdict};
use crate::model::{CallableId, Callables, RunOptions, Subject};
use crate::record::{Difference, Finding, Judgement, Kind, Topic};

/// What a language is lent to judge a submission that it has built.
pub struct Judge<'g> {
    pub suite: &'g Suite,
    pub reference: &'g (dyn Subject + Sync),
    pub findings: Findings<'g>,
    pub(super) graded: &'g IndexVec<CallableId, Graded>,
    pub(super) unobserved: Callables,
}

/// Adds to a finding what only the language can: the student's line, and plain words for a well-known mistake.
pub type Explain<'e> = &'e dyn Fn(CallableId, &Charge, Finding) -> Result<Finding>;

impl Judge<'_> {
    /// Those that are `lost` have no code that can run.
    pub fn judge(&self, subject: &dyn Subject, lost: &Callables) -> Result<Judged> {
        let mut judged = engine::judge(self.suite, self.reference, subject, lost)?;
        for &id in &self.unobserved {
            if matches!(judged.verdicts[id], Verdict::Passed) {
                judged.verdicts[id] = Verdict::Untried(Obstacle::Unobserved);
            }
        }
        Ok(judged)
    }

    /// What each difference on open calls would cost, in words and points.
    pub fn differences(&self, judged: &Judged, explain: Explain<'_>) -> Result<Vec<Difference>> {
        let mut all = Vec::new();
        for engine::Difference { holder, traits, charge, explains } in &judged.differences {
            let Judgement::Failed(share, finding) = self.findings.failed(*holder, charge) else { continue };
            let graded = &self.graded[*holder];
            let topic =
                |id: &crate::model::TraitId| self.findings.topic(*id, &self.graded[self.suite.traits[*id].callable].id);
            let topics: Vec<Topic> = traits.iter().map(topic).collect();
            let mut finding = Finding { doubt: None, ..explain(*holder, charge, finding)? };
            if finding.expected.is_none() {
                let script = &charge.failure.script;
                let trace = self.reference.run(&[script], &RunOptions::default())?.traces.concat();
                finding.expected = trace.get(script.len() - 1).and_then(|seen| self.findings.answer(script, seen));
            }
            let check = |id: &CallableId| format!("{}/{}", Kind::Behaviour.name(), self.graded[*id].id);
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
