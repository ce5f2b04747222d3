//! Charges each fault once, to the callable that holds it.
//!
//! 1. Run the suite. If nothing fails, that is all.
//! 2. Take the shortest failure, shrink it, and find its holder (`holder.rs`, which leans on `state.rs`).
//! 3. Go round the guilty (`detour.rs`): put the solution's definitions in their place if those fit, and otherwise
//!    leave their calls out. Run again what has not passed, and repeat from 2 until nothing fails.
//! 4. A caller of a guilty callable pays only for what is its own (`callers.rs`).
//! 5. Give each callable its verdict (`verdicts.rs`).
//! 6. Try the innocent on the open calls (`differences.rs`).

mod allowances;
mod callers;
mod detour;
mod differences;
mod evidence;
mod filling;
mod holder;
mod routes;
mod state;
mod verdicts;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use super::case::size;
use super::runner::{Attempt, Failure, Runner};
use super::shrink;
use super::suite::Suite;
use super::symptom::Symptom;
use super::verdict::{Judged, Reason};
use crate::model::{CallableId, Callables, Fault, Step, Subject, script};
use allowances::Slips;
use detour::Detour;
use holder::Accusation;

/// Each round charges at least one callable, and may need a build.
const MOST_ROUNDS: usize = 16;
/// How many failures may turn out to be the doing of those who are charged already, before a round gives up.
const MOST_DISMISSALS: usize = 6;

const MOST_TRIED_ALONE: usize = 200;

/// A callable that holds a fault, with its own cases as they went when it was found.
struct FoundFault<'a> {
    accusation: Accusation,
    attempts: Vec<Attempt<'a>>,
}

struct Blame<'a> {
    /// It runs the student's own code, with nothing substituted.
    runner: Runner<'a>,
    /// These cannot be run at all.
    lost: Callables,
    faults: BTreeMap<CallableId, FoundFault<'a>>,
    /// These were charged in doubt, and then given another trial.
    released: Callables,
    /// The shortest failure that did not recur on its own.
    stray: Option<Failure>,
    /// Each case as it went in the first run.
    first: Vec<Attempt<'a>>,
    /// The later attempt at a case, by its place, made round the guilty.
    retried: BTreeMap<usize, Attempt<'a>>,
    stopped_by: Option<Fault>,
    /// The solution's definitions have been seen not to suit the student's fields.
    is_substitution_unsound: bool,
    /// The last substitution that was built, and what it replaces.
    substitute: Option<(Callables, Rc<dyn Subject + 'a>)>,
}

/// The verdict on each callable. Those that are `lost` have no code that can run, and are charged elsewhere.
pub fn judge(suite: &Suite, reference: &dyn Subject, subject: &dyn Subject, lost: &Callables) -> Result<Judged> {
    judge_as_far_as(suite, reference, subject, lost, true)
}

/// The same for a mutant, whose open calls matter only if it passes all others.
pub fn judge_mutant(suite: &Suite, reference: &dyn Subject, mutant: &dyn Subject) -> Result<Judged> {
    judge_as_far_as(suite, reference, mutant, &Callables::new(), false)
}

fn judge_as_far_as(
    suite: &Suite,
    reference: &dyn Subject,
    subject: &dyn Subject,
    lost: &Callables,
    always_tries_open_calls: bool,
) -> Result<Judged> {
    let mut runner = Runner::new(suite, reference, subject);
    let mut slips = Slips::new();
    let results = allowances::run_suite(&mut runner, &mut slips)?;
    let mut blame = Blame {
        runner,
        lost: lost.clone(),
        faults: BTreeMap::new(),
        released: Callables::new(),
        stray: None,
        first: results.attempts,
        retried: BTreeMap::new(),
        stopped_by: results.stopped_by,
        is_substitution_unsound: false,
        substitute: None,
    };
    let detour = blame.find_the_guilty()?;
    let mut verdicts = blame.verdicts();
    blame.charge_slips(slips, &mut verdicts);
    let tries_open_calls = always_tries_open_calls || blame.faults.is_empty();
    let differences = if tries_open_calls { blame.find_differences(&detour)? } else { Vec::new() };
    Ok(Judged { verdicts, differences })
}

/// How many callables go wrong somewhere. It is a quick way to tell which of two versions of some work is the better.
pub fn count_failing(suite: &Suite, reference: &dyn Subject, subject: &dyn Subject) -> Result<usize> {
    let attempts = allowances::run_suite(&mut Runner::new(suite, reference, subject), &mut Slips::new())?.attempts;
    let failed = attempts.iter().filter(|attempt| attempt.has_failed());
    Ok(failed.map(|it| it.case.script[it.right_steps()].callable(&suite.api)).collect::<Callables>().len())
}

impl<'a> Blame<'a> {
    /// Gives the last way round them.
    fn find_the_guilty(&mut self) -> Result<Detour<'a>> {
        let mut detour = Detour::default();
        self.find_faults(&detour)?;
        if let Some(stray) = self.stray.clone().filter(|_| self.guilty().is_empty()) {
            self.add_fault(Accusation::unexamined(self.runner.api(), stray), &detour)?;
        }
        for _ in 0..MOST_ROUNDS {
            if self.stopped_by.is_some() || self.guilty().is_empty() {
                break;
            }
            if !self.has_unfinished_cases() {
                detour.avoided.extend(
                    self.with_callers(&self.guilty())
                        .difference(&detour.substituted)
                        .filter(|it| !detour.guarded.contains(it)),
                );
                break;
            }
            detour = self.go_round_the_guilty()?;
            if !self.find_faults(&detour)? && !self.find_fault_in_a_caller(&detour)? {
                break;
            }
        }
        Ok(detour)
    }

    fn guilty(&self) -> Callables {
        self.faults.keys().chain(&self.lost).copied().collect()
    }

    /// The latest attempt at each case, with the case's place.
    fn attempts(&self) -> impl Iterator<Item = (usize, &Attempt<'a>)> {
        self.first.iter().enumerate().map(|(index, first)| (index, self.retried.get(&index).unwrap_or(first)))
    }

    /// Whether a case did not pass at first, and is not merely the trial of a guilty callable going wrong.
    fn is_unfinished(&self, first: &Attempt<'_>, guilty: &Callables) -> bool {
        let api = self.runner.api();
        let stuck_at = first.case.script.get(first.right_steps()).map(|step| step.callable(api));
        let Some(stuck_at) = stuck_at else { return false };
        !guilty.contains(&first.case.callable(api).unwrap_or(stuck_at))
    }

    fn has_unfinished_cases(&self) -> bool {
        let guilty = self.guilty();
        self.first.iter().any(|first| self.is_unfinished(first, &guilty))
    }

    /// The failures of the latest attempts in which none of `avoided` has a part.
    fn failures_without(&self, avoided: &Callables) -> Vec<Failure> {
        let api = self.runner.api();
        let mut failures = Vec::new();
        for (_, attempt) in self.attempts().filter(|(_, attempt)| attempt.has_failed()) {
            let steps = &attempt.case.script[..=attempt.right_steps()];
            if !steps.iter().any(|step| avoided.contains(&step.callable(api))) {
                failures.extend(attempt.failure().filter(|failure| self.runner.admits(failure)));
            }
        }
        failures
    }

    /// Charges the holders of the failures that no guilty callable explains. Says whether to go round again.
    fn find_faults(&mut self, detour: &Detour<'a>) -> Result<bool> {
        let before = self.guilty();
        let mut dismissed: Vec<Callables> = Vec::new();
        while dismissed.len() < MOST_DISMISSALS {
            let newly_guilty: Callables = self.guilty().difference(&before).copied().collect();
            let mut avoided = self.with_callers(&newly_guilty);
            if detour.is_none() {
                avoided.extend(self.with_callers(&self.lost));
            }
            avoided.extend(&detour.avoided);
            let runner = detour.runner(&self.runner);
            let mut failures = detour.not_explained(&runner, self.failures_without(&avoided))?;
            failures.retain(|failure| !dismissed.contains(&self.parties(&failure.script)));
            let Some(shortest) = failures.iter().min_by_key(|failure| failure.script.len()) else { break };
            let parties = self.parties(&shortest.script);
            let Some(accusation) = self.accuse(detour, &avoided, shortest, &failures)? else {
                if self.stray.is_none() {
                    self.stray = Some(shortest.clone());
                    self.forget_stray_failures(detour)?;
                }
                dismissed.push(parties);
                continue;
            };
            if detour.substituted.contains(&accusation.holder) && accusation.suspects.is_empty() {
                self.is_substitution_unsound = true;
                return Ok(true);
            }
            if self.is_known_fault(&accusation, detour) {
                dismissed.push(parties);
            } else {
                self.add_fault(accusation, detour)?;
            }
        }
        Ok(self.guilty() != before)
    }

    /// Whether an accusation only shows again a fault that is charged already. So it does if a guarded call came after
    /// the holder's, and the witness is the one that showed that fault.
    fn is_known_fault(&self, accusation: &Accusation, detour: &Detour<'a>) -> bool {
        let api = self.runner.api();
        let Accusation { holder, failure, .. } = accusation;
        let mut later = failure.script.iter().rev().map(|step| step.callable(api)).take_while(|it| it != holder);
        let shows_it = self.faults.values().any(|known| known.accusation.failure.witness(api) == failure.witness(api));
        self.guilty().contains(holder)
            || detour.guarded.contains(holder)
            || shows_it && later.any(|it| detour.guarded.contains(&it))
    }

    /// A script that spoils the heap or a static variable makes innocent ones fail after it. So the shortest failures are
    /// tried again, each on its own.
    fn forget_stray_failures(&mut self, detour: &Detour<'a>) -> Result<()> {
        let mut failed: Vec<(usize, &Attempt<'_>)> =
            self.attempts().filter(|(_, attempt)| attempt.has_failed()).collect();
        failed.sort_by_key(|(_, attempt)| attempt.right_steps());
        failed.truncate(MOST_TRIED_ALONE);
        let places: Vec<usize> = failed.iter().map(|(place, _)| *place).collect();
        let cases = failed.into_iter().map(|(_, attempt)| attempt.case.clone().into_owned()).collect();
        let attempts = detour.runner(&self.runner).examine_cases(cases)?;
        self.retried.extend(places.into_iter().zip(attempts));
        Ok(())
    }

    /// The callables that changed something in a failing script, and the one that showed it.
    fn parties(&self, script: &[Step]) -> Callables {
        let changing = script.iter().filter(|step| self.runner.suite.effects.changes(step.operation));
        changing.chain(script.last()).map(|step| step.callable(self.runner.api())).collect()
    }

    /// Who holds the fault behind `shortest`, or the fault of a callee that would cause it.
    fn accuse(
        &self,
        detour: &Detour<'a>,
        avoided: &Callables,
        shortest: &Failure,
        failures: &[Failure],
    ) -> Result<Option<Accusation>> {
        let api = self.runner.api();
        let witness = shortest.witness(api);
        let parties = self.parties(&shortest.script);
        let is_alike =
            |other: &&Failure| other.witness(api) == witness && self.parties(&other.script).is_subset(&parties);
        let alike: Vec<&Failure> = failures.iter().filter(is_alike).collect();
        let Some(mut accusation) = self.examine(detour, avoided, &alike)? else { return Ok(None) };
        let mut examined = Callables::from([accusation.holder]);
        while let Some(&callee) = self.callees(accusation.holder).difference(&examined).next() {
            examined.insert(callee);
            let caller = accusation.holder;
            let has_a_part = |id: CallableId, failure: &Failure| self.parties(&failure.script).contains(&id);
            let mut own: Vec<&Failure> = failures.iter().filter(|other| has_a_part(callee, other)).collect();
            if own.iter().any(|other| !has_a_part(caller, other)) {
                own.retain(|other| !has_a_part(caller, other));
            }
            if own.iter().any(|other| other.witness(api) == callee) {
                own.retain(|other| other.witness(api) == callee);
            }
            if let Some(deeper) = self.examine(detour, avoided, &own)?
                && self.callees(caller).contains(&deeper.holder)
                && !self.callees(deeper.holder).contains(&caller)
            {
                examined.insert(deeper.holder);
                accusation = deeper;
            }
        }
        Ok(Some(accusation))
    }

    /// Shrinks some failures to one, and finds its holder. There is none if they do not recur on their own.
    fn examine(&self, detour: &Detour<'a>, avoided: &Callables, failures: &[&Failure]) -> Result<Option<Accusation>> {
        let api = self.runner.api();
        let Some(&first) = failures.iter().min_by_key(|failure| size(api, &failure.script)) else {
            return Ok(None);
        };
        let is_stateless = first.script.len() == 1 || !api.fields.is_empty();
        if first.symptom.is_costly() || first.symptom.is_endless_loop() && is_stateless {
            return Ok(Some(Accusation::direct(api, first.clone())));
        }
        if self.runner.subject.is_out_of_time() {
            return Ok(Some(Accusation::unexamined(api, first.clone())));
        }
        let mut runner = detour.runner(&self.runner);
        runner.is_hurried = first.symptom.is_endless_loop();
        let shrunk = shrink::shrink(&runner, failures, &|failures| detour.not_explained(&runner, failures))?;
        match shrunk {
            Some(failure) => self.holder_of(&runner, detour, avoided, failure, failures).map(Some),
            // It is slow, and not endless, or it uses up its time only over many calls.
            None if runner.is_hurried => Ok(Some(Accusation::direct(api, first.clone()))),
            None => Ok(None),
        }
    }

    /// Puts in what the failing script does on the student's own code. In a run that holds some of the solution, their
    /// code could read that and return it.
    fn hide_the_solution(&self, accusation: &mut Accusation, detour: &Detour<'a>) -> Result<()> {
        let failure = &mut accusation.failure;
        if !detour.substituted.is_empty() && failure.symptom.has_details() && !self.runner.reference.is_built_in() {
            let mut runner = self.runner.clone();
            runner.comparison.excused = self.guilty();
            runner.is_hurried = failure.symptom.is_endless_loop();
            let own = runner.examine(vec![failure.script.clone()])?.first().and_then(Attempt::failure);
            if !own.is_some_and(|own| own.script.len() == failure.script.len() && own.symptom == failure.symptom) {
                failure.symptom = Symptom::Withheld;
            }
        }
        Ok(())
    }

    fn add_fault(&mut self, mut accusation: Accusation, detour: &Detour<'a>) -> Result<()> {
        let api = self.runner.api();
        self.hide_the_solution(&mut accusation, detour)?;
        let mut reached = script::callables(api, &accusation.failure.script);
        reached.extend(self.callees(accusation.holder));
        let replaced: Callables = reached.intersection(&detour.substituted).copied().collect();
        if !replaced.is_empty() {
            accusation.reasons.push(Reason::TriedWith(replaced));
        }
        let own = self.attempts().filter(|(_, attempt)| attempt.case.callable(api) == Some(accusation.holder));
        let attempts = own.map(|(_, attempt)| attempt.clone()).collect();
        // Those who were charged in doubt, on a script in which this one has a part, are tried again without it, once.
        // A call that joins two objects is always in doubt, since no observer can see that they share their contents.
        let may_have_caused = |step: &Step| step.callable(api) == accusation.holder;
        let may_have_shared = |step: &Step| may_have_caused(step) && step.joins_objects();
        // So are those that were charged because two witnesses agreed, if this fault explains one of them, and
        // so are its callers.
        let tainted = self.with_callers(&Callables::from([accusation.holder]));
        let has_lost_a_witness = |reason: &Reason| match reason {
            Reason::OthersFail { reader, others } => tainted.contains(reader) || others.is_subset(&tainted),
            _ => false,
        };
        let doubtful = self.faults.iter().filter(|(charged, FoundFault { accusation: earlier, .. })| {
            let steps = &earlier.failure.script;
            let is_suspected = earlier.suspects.contains(&accusation.holder)
                || !earlier.suspects.is_empty() && steps.iter().any(may_have_caused);
            let is_its_caller = self.callees(**charged).contains(&accusation.holder);
            is_suspected
                || is_its_caller
                || steps.iter().any(may_have_shared)
                || earlier.reasons.iter().any(has_lost_a_witness)
        });
        for callable in doubtful.map(|(callable, _)| *callable).collect::<Vec<_>>() {
            if self.released.insert(callable) {
                self.faults.remove(&callable);
            }
        }
        self.faults.insert(accusation.holder, FoundFault { accusation, attempts });
        Ok(())
    }

    fn callees(&self, callable: CallableId) -> Callables {
        self.runner.source(callable).map(|source| source.calls.clone()).unwrap_or_default()
    }

    /// `callables`, and those that call one of them.
    fn with_callers(&self, callables: &Callables) -> Callables {
        let all = self.runner.api().callables.indices();
        all.filter(|&id| callables.contains(&id) || !self.callees(id).is_disjoint(callables)).collect()
    }
}
