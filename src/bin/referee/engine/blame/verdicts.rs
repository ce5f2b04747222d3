//! Turns what the blame has found into a verdict on each callable.

use std::collections::BTreeSet;

use index_vec::IndexVec;

use super::evidence::Evidence;
use super::{Blame, FoundFault, Slips};
use crate::engine::case::fingerprint;
use crate::engine::runner::{Attempt, Failure};
use crate::engine::score;
use crate::engine::verdict::{Charge, Obstacle, Verdict};
use crate::model::{Body, CallableId, Callables, Fault};

/// How a callable that was not charged has fared.
#[derive(Clone, Default)]
struct Tally<'a> {
    evidence: Evidence<'a>,
    /// Its own cases that never passed, whichever way round the guilty was taken.
    unfinished: usize,
    own_cases: usize,
    was_called: bool,
    /// The callables at which its own cases came to an end.
    stuck_at: Callables,
}

impl Blame<'_> {
    pub(super) fn verdicts(&self) -> IndexVec<CallableId, Verdict> {
        let unobserved = self.runner.suite.unobserved();
        let mut verdicts = IndexVec::new();
        for (callable, tally) in self.tallies().iter_enumerated() {
            verdicts.push(match self.faults.get(&callable) {
                _ if self.lost.contains(&callable) => Verdict::Untried(Obstacle::Lost),
                Some(found) => Verdict::Failed(Box::new(self.charge(callable, found))),
                None if unobserved.contains(&callable) => Verdict::Untried(Obstacle::Unobserved),
                None => self.verdict_without_charge(callable, tally),
            });
        }
        verdicts
    }

    /// Each kind of slip is charged once, to a callable that has no other fault and does not take it from a callee.
    pub(super) fn charge_slips(&self, slips: Slips, verdicts: &mut IndexVec<CallableId, Verdict>) {
        let mut slips: Vec<_> = slips.into_iter().collect();
        slips.sort_by_key(|(callable, _)| self.callees(*callable).len());
        let mut charged = BTreeSet::new();
        for (callable, (kinds, failure)) in slips {
            let count = kinds.into_iter().filter(|kind| charged.insert(*kind)).count();
            if count > 0 && matches!(verdicts[callable], Verdict::Passed | Verdict::PartlyTried(_)) {
                let charge = Charge { slips: count, ..Charge::mostly_right(failure) };
                verdicts[callable] = Verdict::Failed(Box::new(charge));
            }
        }
    }

    fn tallies(&self) -> IndexVec<CallableId, Tally<'_>> {
        let suite = self.runner.suite;
        let api = &suite.api;
        let guilty = self.guilty();
        let mut tallies: IndexVec<CallableId, Tally<'_>> = api.callables.iter().map(|_| Tally::default()).collect();
        for (place, attempt) in self.attempts() {
            for step in &attempt.case.script[..attempt.trace.len().min(attempt.right_steps() + 1)] {
                tallies[step.callable(api)].was_called = true;
            }
            let first = &self.first[place];
            let Some(tried) = first.case.callable(api) else { continue };
            let tally = &mut tallies[tried];
            tally.own_cases += 1;
            tally.unfinished += usize::from(!attempt.has_passed() || attempt.case.target.is_none());
            tally.stuck_at.extend(first.case.script.get(first.right_steps()).map(|step| step.callable(api)));
            if !guilty.is_empty() {
                tally.evidence.add_case(suite, &first.case);
                tally.evidence.add_attempt(suite, first, &guilty);
                tally.evidence.add_attempt(suite, attempt, &guilty);
            }
        }
        tallies
    }

    fn verdict_without_charge(&self, callable: CallableId, tally: &Tally<'_>) -> Verdict {
        if let Some(fault) = &self.stopped_by {
            return Verdict::Untried(Obstacle::Stopped(fault.clone()));
        }
        let guilty = self.guilty();
        let mut unreliable = self.with_callers(&guilty);
        unreliable.remove(&callable);
        let is_shown = tally.was_called
            && match guilty.is_empty() || tally.own_cases == 0 {
                true => 2 * tally.unfinished <= tally.own_cases,
                false => tally.evidence.is_enough(self.runner.suite, &unreliable),
            };
        if is_shown && (tally.unfinished == 0 || guilty.is_empty()) {
            return Verdict::Passed;
        }
        let mut obstacles: Callables = self.callees(callable).intersection(&guilty).copied().collect();
        obstacles.extend(tally.stuck_at.intersection(&guilty));
        if obstacles.is_empty() && tally.was_called {
            obstacles = guilty;
        }
        let is_stub = self.runner.source(callable).is_some_and(|source| source.body == Body::Stub);
        // A fault in what only looks at an object spoils nothing for the others.
        let only_look = !obstacles.is_empty() && !obstacles.iter().any(|it| self.runner.suite.changes_anything(*it));
        let is_in_time = !self.runner.subject.is_out_of_time();
        if is_shown || only_look && tally.was_called && is_in_time && !is_stub {
            Verdict::PartlyTried(obstacles)
        } else if !is_in_time {
            Verdict::Untried(Obstacle::Stopped(Fault::OutOfTime))
        } else if is_stub && !obstacles.is_empty() {
            Verdict::Untried(Obstacle::Stub)
        } else {
            Verdict::Untried(Obstacle::Behind(obstacles))
        }
    }

    fn charge(&self, callable: CallableId, found: &FoundFault<'_>) -> Charge {
        let accusation = &found.accusation;
        let mut suspects = accusation.suspects.clone();
        suspects.retain(|suspect| !self.guilty().contains(suspect));
        if !suspects.is_empty() {
            suspects.insert(0, callable);
        }
        let suite = self.runner.suite;
        let accuracy = self.accuracy(callable, found);
        let attempts: Vec<&Attempt<'_>> = found.attempts.iter().collect();
        let only_with = score::only_with(suite, &attempts).filter(|_| accuracy > 0.0);
        let failures: Vec<Failure> = attempts.iter().filter_map(|it| it.failure()).collect();
        let failing: BTreeSet<u32> = failures.iter().map(|it| fingerprint(&it.script)).collect();
        Charge {
            accuracy: if only_with.is_some() { 1.0 } else { accuracy },
            suspects,
            reasons: accusation.reasons.clone(),
            only_with,
            failing: failing.into_iter().collect(),
            ..Charge::mostly_right(accusation.failure.clone())
        }
    }

    fn accuracy(&self, callable: CallableId, found: &FoundFault<'_>) -> f64 {
        let api = self.runner.api();
        let suite = self.runner.suite;
        let mut others = self.guilty();
        others.remove(&callable);
        // A case that goes wrong after the call may show another's fault, and says nothing of this one then.
        let is_about_it = |attempt: &&Attempt<'_>| {
            let later =
                attempt.case.script.iter().take(attempt.right_steps() + 1).skip(attempt.case.target.unwrap_or(0));
            !attempt.has_failed() || later.map(|step| step.callable(api)).all(|id| !others.contains(&id))
        };
        let attempts: Vec<&Attempt<'_>> = found.attempts.iter().filter(is_about_it).collect();
        let changes = suite.changes_anything(callable);
        let is_stub = self.runner.source(callable).is_some_and(|source| source.body == Body::Stub);
        // What a change does is seen at once only where the fields are read.
        let is_seen_at_once = !changes || !api.fields.is_empty() && self.runner.comparison.unwatched.is_empty();
        if is_stub && changes && !is_seen_at_once || is_seen_at_once && score::is_constant(&attempts) {
            return 0.0;
        }
        score::accuracy(&attempts)
    }
}
