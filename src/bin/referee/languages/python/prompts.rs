//! A function that is right, but asks for its input in other words, has a slip.

use anyhow::Result;
use index_vec::IndexVec;

use super::grader::Grader;
use super::student::Student;
use crate::calls::{EACH_SLIP, Judge, Notation};
use crate::engine::Verdict;
use crate::model::{CallableId, RunOptions, Step, Subject};
use crate::points::Points;
use crate::record::Finding;
use crate::visible;

/// Prompts seldom depend on what is typed, so a few scripts show them.
const MOST_SCRIPTS: usize = 40;
const LONGEST_SHOWN: usize = 200;

impl Grader<'_> {
    fn other_prompts(&self, student: &Student<'_>, judge: &Judge<'_>, id: CallableId) -> Result<Option<Finding>> {
        let mut calls = Vec::new();
        for case in judge.suite.promised_cases() {
            let place = case.script.iter().position(|step| step.callable(&judge.suite.api) == id);
            calls.extend(place.map(|at| (&case.script[..=at], &case.expected[at].prompts)));
        }
        // The instructor's examples show the prompts that come only after a wrong line.
        let is_example = |script: &[Step]| self.interface.examples.iter().any(|it| it.starts_with(script));
        calls.sort_by_key(|(script, prompts)| (!is_example(script), script.len(), prompts.len()));
        calls.truncate(MOST_SCRIPTS);
        let scripts: Vec<&[Step]> = calls.iter().map(|(script, _)| *script).collect();
        let traces = student.run(&scripts, &RunOptions::default())?.traces;
        let shown = |prompts: &[u8]| Some(visible::clipped(&visible::exact(prompts), LONGEST_SHOWN));
        Ok(calls.into_iter().zip(traces).find_map(|((script, expected), trace)| {
            let seen = trace.get(script.len() - 1).filter(|it| !it.outcome.has_failed() && it.prompts != *expected)?;
            Some(Finding {
                counterexample: Some(self.interface.script(script)),
                expected: shown(expected),
                actual: shown(&seen.prompts),
                ..Finding::new("has other prompts. The values are right")
            })
        }))
    }

    /// The first function with such a slip, since a kind of slip is charged once, and the share that it keeps.
    pub(super) fn slip_in_prompts(
        &self,
        student: &Student<'_>,
        judge: &Judge<'_>,
        verdicts: &IndexVec<CallableId, Verdict>,
    ) -> Result<Option<(CallableId, f64, Finding)>> {
        let assignment = self.interface.assignment;
        for (id, function) in assignment.functions.iter_enumerated() {
            if function.reads_input()
                && function.points > Points::ZERO
                && matches!(verdicts[id], Verdict::Passed)
                && let Some(finding) = self.other_prompts(student, judge, id)?
            {
                let share = 1.0 - EACH_SLIP * judge.findings.total / f64::from(function.points);
                return Ok(Some((id, share.max(assignment.tables.partial_credit), finding)));
            }
        }
        Ok(None)
    }
}
