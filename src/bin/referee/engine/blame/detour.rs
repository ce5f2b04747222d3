//! Goes round the callables that are charged already, so that the others can be judged.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;

use super::Blame;
use crate::engine::case::{Case, Plan};
use crate::engine::looks::MOST_VALUES_SEEN;
use crate::engine::runner::{Attempt, CaseResult, Failure, Runner};
use crate::engine::symptom::Symptom;
use crate::engine::verdict::Reason;
use crate::model::script::Objects;
use crate::model::{CallableId, Callables, ObjectType, OperationId, Script, Step, Subject, Value};

/// How many cases show whether a substitution suits, or whether the tests can do without a callable.
const SAMPLE: usize = 300;
/// Without a callable the tests must still get this share of their different answers, or it is needed.
const NEEDED_VARIETY: f64 = 0.4;
/// How many of each witness's shortest failures are held against the guarded callables at once.
const MOST_GUARDED: usize = 200;
/// A substitution may break one in this many cases, since another fault may have been hidden there.
const CASES_PER_HIDDEN_FAULT: usize = 20;

/// A value, with the operation and the place in which it is passed.
type Argument = (OperationId, usize, Value);

/// How many different answers each operation gives.
type Variety = BTreeMap<OperationId, usize>;

fn arguments_of(step: &Step) -> impl Iterator<Item = Argument> {
    let data = step.arguments.iter().enumerate().filter(|(_, value)| value.slots().is_empty());
    data.map(|(place, value)| (step.operation, place, value.clone()))
}

/// How one round deals with the guilty, and with their callers.
#[derive(Default)]
pub struct Detour<'a> {
    subject: Option<Rc<dyn Subject + 'a>>,
    /// The solution's definitions run in their place.
    pub substituted: Callables,
    /// Their calls are left out of the scripts.
    pub avoided: Callables,
    /// The tests get nowhere without them, so they are called, and a failure counts only where they did their job.
    pub guarded: Callables,
    /// Those of the guarded whose fault shows in the call itself. Where nothing shows, such a call did no harm.
    plain_to_see: Callables,
    zeroed: Callables,
}

impl<'a> Detour<'a> {
    pub fn is_none(&self) -> bool {
        [&self.substituted, &self.avoided, &self.guarded, &self.zeroed].iter().all(|set| set.is_empty())
    }

    pub fn runner<'r>(&'r self, plain: &Runner<'r>) -> Runner<'r> {
        let mut runner = plain.clone();
        if let Some(subject) = &self.subject {
            runner.subject = subject.as_ref();
        }
        runner.comparison.excused.clone_from(&self.guarded);
        runner.zeroed.clone_from(&self.zeroed);
        runner
    }

    /// The guarded callables that may be behind a failure.
    pub fn possible_causes(&self, runner: &Runner<'_>, failure: &Failure) -> Result<Callables> {
        let mut strict = runner.clone();
        strict.comparison.excused.clear();
        if self.plain_to_see.is_empty() || !strict.passes(&failure.script[..failure.script.len() - 1])? {
            return Ok(self.guarded.clone());
        }
        Ok(self.guarded.difference(&self.plain_to_see).copied().collect())
    }

    /// The failures that remain when each is held against the guarded calls in it.
    pub fn not_explained(&self, runner: &Runner<'_>, mut failures: Vec<Failure>) -> Result<Vec<Failure>> {
        if self.guarded.is_empty() {
            return Ok(failures);
        }
        let api = runner.api();
        failures.retain(|failure| !self.guarded.contains(&failure.witness(api)));
        let values =
            |it: &Failure| it.script.iter().flat_map(arguments_of).map(|it| it.2).collect::<BTreeSet<_>>().len();
        failures.retain(|failure| values(failure) <= MOST_VALUES_SEEN);
        failures.sort_by_key(|failure| failure.script.len());
        // Each witness has its own share, since those that show the known fault would crowd out the others.
        let mut counts: BTreeMap<CallableId, usize> = BTreeMap::new();
        failures.retain(|failure| {
            let count = counts.entry(failure.witness(api)).or_default();
            *count += 1;
            *count <= MOST_GUARDED
        });
        let guards = runner.run_plans(failures.iter().map(|failure| Plan::of(self.guard(runner, failure))))?.attempts;
        let remaining = failures.into_iter().zip(guards).filter(|(_, guard)| guard.has_passed());
        Ok(remaining.map(|(failure, _)| failure).collect())
    }

    /// A script that passes if the guarded calls of a failure did their job. The observers must find each object right
    /// after its last such call, apart from one that is itself the next to go wrong.
    fn guard(&self, runner: &Runner<'_>, failure: &Failure) -> Script {
        let api = runner.api();
        let is_guarded = |step: &Step| self.guarded.contains(&step.callable(api));
        let length = failure.script.iter().rposition(is_guarded).map_or(0, |index| index + 1);
        let (steps, rest) = failure.script.split_at(length);
        let mut silent: Callables = self.avoided.union(&self.guarded).copied().collect();
        if !rest[..rest.len() - 1].iter().any(|step| runner.suite.effects.changes(step.operation)) {
            silent.insert(failure.witness(api));
        }
        let looks = |objects: &Objects, slot| {
            objects.get(slot).map(|object| runner.suite.looks(object, &failure.script, &silent)).unwrap_or_default()
        };
        let at_the_end = Objects::after(api, steps);
        let mut objects = Objects::default();
        let mut guard = Script::new();
        for (index, step) in steps.iter().enumerate() {
            // An object that is given away or destroyed cannot be looked at afterwards.
            for slot in step.inputs().into_iter().filter(|&slot| at_the_end.usable(slot).is_none()) {
                let is_last_use = !steps[index + 1..].iter().any(|later| later.touches(slot));
                if is_last_use && steps[..index].iter().any(|earlier| is_guarded(earlier) && earlier.touches(slot)) {
                    guard.extend(looks(&objects, slot));
                }
            }
            objects.apply(api, step);
            guard.push(step.clone());
        }
        guard.extend(at_the_end.all().flat_map(|(slot, _)| looks(&at_the_end, slot)));
        guard
    }
}

impl<'a> Blame<'a> {
    /// Chooses a detour, and tries the unfinished cases again with it.
    pub(super) fn go_round_the_guilty(&mut self) -> Result<Detour<'a>> {
        let guilty = self.guilty();
        let mut detour = Detour::default();
        if let Some(subject) = self.substitute_for(&guilty)? {
            detour.subject = Some(subject);
            detour.substituted.clone_from(&guilty);
        } else {
            self.plan_avoidance(&mut detour)?;
        }
        let api = self.runner.api();
        let fatal = self.fatal_arguments(&detour.guarded);
        let are_scripts_kept = detour.avoided.is_empty() && fatal.is_empty();
        let mut places = Vec::new();
        let mut plans = Vec::new();
        for (place, first) in self.first.iter().enumerate() {
            let was_right = first.has_passed() && detour.subject.is_none();
            let is_retried =
                self.is_unfinished(first, &guilty) || !was_right && self.depends_on(first, &detour.substituted);
            let is_kept = |index, step: &Step| {
                let would_crash = !fatal.is_empty() && arguments_of(step).any(|argument| fatal.contains(&argument));
                first.case.target == Some(index) || !detour.avoided.contains(&step.callable(api)) && !would_crash
            };
            if is_retried && are_scripts_kept {
                places.push(place);
            } else if is_retried && let Some(plan) = first.case.plan().filtered(api, is_kept) {
                places.push(place);
                plans.push(plan);
            }
        }
        let runner = detour.runner(&self.runner);
        let results = if are_scripts_kept {
            runner.run(places.iter().map(|&place| self.first[place].case.clone()).collect())?
        } else {
            runner.run_plans(plans)?
        };
        self.retried = places.into_iter().zip(results.attempts).collect();
        // The other cases that went wrong are explained, and must not be taken for new evidence.
        for (place, first) in self.first.iter().enumerate().filter(|(_, first)| first.has_failed()) {
            self.retried.entry(place).or_insert_with(|| first.explained());
        }
        self.stopped_by = results.stopped_by.filter(|_| detour.subject.is_none());
        Ok(detour)
    }

    /// The arguments with which one of the `guarded` has only ever crashed. No script would get past them.
    fn fatal_arguments(&self, guarded: &Callables) -> BTreeSet<Argument> {
        let is_guarded = |step: &&Step| guarded.contains(&step.callable(self.runner.api()));
        let mut crashed = BTreeSet::new();
        let mut survived = BTreeSet::new();
        for attempt in &self.first {
            let (right, rest) = attempt.case.script.split_at(attempt.right_steps());
            survived.extend(right.iter().filter(is_guarded).flat_map(arguments_of));
            if matches!(attempt.result, CaseResult::Failed { symptom: Symptom::Fault(_), .. }) {
                crashed.extend(rest.first().filter(is_guarded).into_iter().flat_map(arguments_of));
            }
        }
        crashed.difference(&survived).cloned().collect()
    }

    /// Whether the case tries a caller of one of `callables`, which may have passed only because two faults cancel.
    fn depends_on(&self, attempt: &Attempt<'_>, callables: &Callables) -> bool {
        let tried = attempt.case.callable(self.runner.api());
        let is_exact = self.runner.subject.has_only_prescribed_fields();
        is_exact && tried.is_some_and(|id| !callables.contains(&id) && !self.callees(id).is_disjoint(callables))
    }

    fn substitute_for(&mut self, callables: &Callables) -> Result<Option<Rc<dyn Subject + 'a>>> {
        if self.is_substitution_unsound {
            return Ok(None);
        }
        if self.substitute.as_ref().is_none_or(|(replaced, _)| replaced != callables) {
            self.substitute = self.suitable_substitute(callables)?.map(|subject| (callables.clone(), subject));
        }
        Ok(self.substitute.as_ref().map(|(_, subject)| Rc::clone(subject)))
    }

    /// The student's work with the solution's definitions of `callables`, unless those break what worked.
    fn suitable_substitute(&self, callables: &Callables) -> Result<Option<Rc<dyn Subject + 'a>>> {
        let plain: &'a dyn Subject = self.runner.subject;
        let Some(subject) = plain.substituted(callables)? else { return Ok(None) };
        Ok(self.suits(subject.as_ref(), callables)?.then(|| subject.into()))
    }

    /// Whether what passed still does in a substitute. Fields of the same types may follow other conventions.
    pub(super) fn suits(&self, subject: &dyn Subject, callables: &Callables) -> Result<bool> {
        if self.runner.sees_every_field() {
            return Ok(true);
        }
        let api = self.runner.api();
        let reaching = self.with_callers(callables);
        let uses_one =
            |first: &&Attempt<'_>| first.case.script.iter().any(|step| reaching.contains(&step.callable(api)));
        let passed = self.first.iter().filter(|first| first.has_passed()).filter(uses_one).take(SAMPLE);
        let runner = Runner { subject, ..self.runner.clone() };
        let results = runner.run(passed.map(|first| Cow::Borrowed(first.case.as_ref())).collect())?;
        let broken = results.attempts.iter().filter(|attempt| attempt.has_failed()).count();
        Ok(results.stopped_by.is_none() && broken * CASES_PER_HIDDEN_FAULT <= results.attempts.len())
    }

    fn plan_avoidance(&self, detour: &mut Detour<'a>) -> Result<()> {
        let mut harmful = self.guilty();
        for (&callable, found) in &self.faults {
            if found.accusation.reasons.contains(&Reason::LeavesMemoryUnset) {
                harmful.remove(&callable);
                detour.zeroed.extend(self.with_callers(&Callables::from([callable])));
            }
        }
        let api = self.runner.api();
        let mut tainted: Vec<_> = self.with_callers(&harmful).into_iter().collect();
        tainted.sort_by_key(|callable| (!self.lost.contains(callable), !harmful.contains(callable)));
        for callable in tainted {
            let changes = self.runner.suite.changes_anything(callable);
            detour.avoided.insert(callable);
            if changes && self.is_needed(callable, &detour.avoided)? {
                detour.avoided.remove(&callable);
                detour.guarded.insert(callable);
                if self.faults.get(&callable).is_some_and(|it| it.accusation.shows_at_once(api)) {
                    detour.plain_to_see.insert(callable);
                }
            }
        }
        Ok(())
    }

    /// Whether, without a callable and the other `avoided`, the objects on which it works hardly change, or some member
    /// has only one answer left to give. That member would pass untried.
    fn is_needed(&self, callable: CallableId, avoided: &Callables) -> Result<bool> {
        let api = self.runner.api();
        let own = api.operations.iter().filter(|it| it.callable == callable);
        let types: Vec<_> = own.flat_map(|it| [it.receiver, it.creates()]).flatten().collect();
        let usual = self.variety(&Callables::new(), &types)?;
        let without = self.variety(avoided, &types)?;
        let total = |variety: &Variety| variety.values().sum::<usize>() as f64;
        if total(&without) < NEEDED_VARIETY * total(&usual) {
            return Ok(true);
        }
        let mut others = avoided.clone();
        others.remove(&callable);
        let with = if others.is_empty() { usual } else { self.variety(&others, &types)? };
        let mut varied =
            with.iter().filter(|(id, count)| **count > 1 && !avoided.contains(&api.operations[**id].callable));
        Ok(varied.any(|(id, _)| without.get(id) == Some(&1)))
    }

    /// The variety of the calls on `types`, or else of all calls, in a sample of the cases, when the changes made by
    /// `avoided` are left out.
    fn variety(&self, avoided: &Callables, types: &[ObjectType]) -> Result<Variety> {
        let suite = self.runner.suite;
        let is_kept =
            |_, step: &Step| !suite.effects.changes(step.operation) || !avoided.contains(&step.callable(&suite.api));
        let plans = suite.cases.iter().take(SAMPLE).map(|case| Plan::of(case.script.clone()));
        let cases = self.runner.answer(plans.filter_map(|plan| plan.filtered(&suite.api, is_kept)))?;
        let mut answers = BTreeSet::new();
        for (step, seen) in cases.iter().flat_map(Case::calls) {
            let receiver = suite.api.operations[step.operation].receiver;
            if (types.is_empty() || receiver.is_some_and(|it| types.contains(&it))) && seen.shows_something() {
                answers.insert((step.operation, seen.answer()));
            }
        }
        let mut variety = Variety::new();
        for (operation, _) in answers {
            *variety.entry(operation).or_default() += 1;
        }
        Ok(variety)
    }
}
