//! Finds where a callable that is right on every promised call differs on an open one.
//!
//! No answer of the instructor's is needed here. So a mark can be settled later, with nothing run again.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::Result;

use super::Blame;
use super::detour::Detour;
use crate::engine::case::Case;
use crate::engine::runner::{Attempt, Failure};
use crate::engine::verdict::{Charge, Difference};
use crate::model::{CallableId, Step, Traits, script};

const MOST_EXAMINED: usize = 40;
/// A subject gives up on a callable that keeps crashing, so the cases that it left are run again.
const MOST_RUNS: usize = 4;

/// The failures that need no second look: those with these open traits, in which this callable has a part.
type Known = Vec<(Traits, CallableId)>;

impl<'a> Blame<'a> {
    fn is_known(&self, known: &Known, open: &Traits, steps: &[Step]) -> bool {
        let traits = &self.runner.suite.traits;
        let kinds = |set: &Traits| set.iter().map(|id| traits[*id].kind).collect::<BTreeSet<_>>();
        let parties = self.parties(steps);
        known.iter().any(|(others, holder)| {
            // A caller hands its own empty list on to a callee that cannot take one.
            let is_inherited = parties.iter().any(|it| it != holder && self.callees(*it).contains(holder))
                && kinds(others).is_subset(&kinds(open));
            parties.contains(holder) && others.is_subset(open) || is_inherited
        })
    }

    /// The open cases of the innocent, without the calls that the detour leaves out.
    fn open_cases(&self, detour: &Detour<'a>) -> Result<Vec<Cow<'a, Case>>> {
        let suite = self.runner.suite;
        let guilty = self.guilty();
        let mut skipped = detour.avoided.clone();
        skipped.extend(guilty.iter().filter(|it| !detour.guarded.contains(it) && !detour.substituted.contains(it)));
        let is_asked_about =
            |case: &&Case| suite.open_traits(&case.expected).iter().all(|id| suite.traits[*id].kind.is_asked_about());
        let is_innocent = |case: &&Case| case.callable(&suite.api).is_none_or(|it| !guilty.contains(&it));
        let cases = suite.open_cases.iter().filter(is_asked_about).filter(is_innocent);
        let (whole, others): (Vec<&Case>, Vec<&Case>) =
            cases.partition(|case| script::callables(&suite.api, &case.script).is_disjoint(&skipped));
        let is_kept = |_, step: &Step| !skipped.contains(&step.callable(&suite.api));
        let plans = others
            .into_iter()
            .filter_map(|case| case.plan().filtered(&suite.api, is_kept))
            .filter(|it| it.script.len() > 1);
        let trimmed = self.runner.answer(plans)?;
        Ok(whole.into_iter().map(Cow::Borrowed).chain(trimmed.into_iter().map(Cow::Owned)).collect())
    }

    /// Examines the failure with the fewest open traits that is not yet known. Says whether there was one.
    fn examine_next(
        &mut self,
        detour: &Detour<'a>,
        attempts: &[Attempt<'a>],
        known: &mut Known,
        found: &mut Vec<Difference>,
    ) -> Result<bool> {
        let suite = self.runner.suite;
        let open = |failure: &Failure| -> Traits { failure.traits.intersection(&suite.open).copied().collect() };
        let api = &suite.api;
        let guilty = self.guilty();
        let mut failures: Vec<Failure> = attempts.iter().filter_map(Attempt::failure).collect();
        failures.retain(|it| {
            !open(it).is_empty() && !guilty.contains(&it.witness(api)) && !self.is_known(known, &open(it), &it.script)
        });
        let mut failures = detour.not_explained(&detour.runner(&self.runner), failures)?;
        let rank = |it: &&Failure| (self.callees(it.witness(api)).len(), open(it).len(), it.script.len());
        let Some(first) = failures.iter().min_by_key(rank).cloned() else { return Ok(false) };
        failures.retain(|it| open(it).is_subset(&open(&first)));
        let strict = std::mem::replace(&mut self.runner.comparison.strict, open(&first));
        self.runner.allowed = open(&first);
        let accusation = self.accuse(detour, &detour.avoided, &first, &failures)?;
        known.push((open(&first), first.witness(api)));
        if let Some(mut accusation) = accusation.filter(|it| !self.is_known_fault(it, detour)) {
            let traits = open(&accusation.failure);
            self.hide_the_solution(&mut accusation, detour)?;
            known.push((traits.clone(), accusation.holder));
            if !found.iter().any(|it| it.holder == accusation.holder && it.traits.is_subset(&traits)) {
                found.retain(|it| it.holder != accusation.holder || !traits.is_subset(&it.traits));
                let charge = Charge { reasons: accusation.reasons, ..Charge::mostly_right(accusation.failure) };
                let explains = self.callers_that_fail_through(accusation.holder, detour)?;
                found.push(Difference { holder: accusation.holder, traits, charge, explains });
            }
        }
        // A part of an answer that differs everywhere would hide the next.
        self.runner.comparison.strict = strict.difference(&open(&first)).copied().collect();
        Ok(true)
    }

    pub(super) fn find_differences(&mut self, detour: &Detour<'a>) -> Result<Vec<Difference>> {
        let suite = self.runner.suite;
        let mut found = Vec::new();
        if suite.open.is_empty() || self.stopped_by.is_some() {
            return Ok(found);
        }
        let mut attempts: Vec<Attempt<'a>> =
            self.attempts().map(|(_, it)| it).filter(|it| it.has_passed()).cloned().collect();
        let mut waiting = self.open_cases(detour)?;
        let mut known = Known::new();
        self.runner.comparison.strict.clone_from(&suite.open);
        for _ in 0..MOST_RUNS {
            let start = attempts.len();
            attempts.extend(detour.runner(&self.runner).run(waiting)?.attempts);
            let before = known.len();
            for round in 0..MOST_EXAMINED {
                let runner = detour.runner(&self.runner);
                for attempt in attempts.iter_mut().filter(|it| round == 0 || it.has_failed()) {
                    attempt.result = runner.result(&attempt.case, &attempt.trace);
                }
                if self.runner.subject.is_out_of_time()
                    || !self.examine_next(detour, &attempts, &mut known, &mut found)?
                {
                    break;
                }
            }
            let is_left = |it: &&Attempt<'a>| {
                let reached = &it.case.script[..it.case.script.len().min(it.trace.len() + 1)];
                !it.has_failed()
                    && !it.has_passed()
                    && !self.is_known(&known, &suite.open_traits(&it.case.expected), reached)
            };
            waiting = attempts[start..].iter().filter(is_left).map(|it| it.case.clone()).collect();
            if waiting.is_empty() || known.len() == before {
                break;
            }
        }
        Ok(found)
    }
}
