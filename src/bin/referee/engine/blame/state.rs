//! Was an object wrong already when a step of a failing script took it up, or does that step hold the fault?
//!
//! There are three kinds of evidence. Other callables are tried on the very same object. The rest of the script is
//! tried after other routes to the same state. And the student's source says which fields each callable uses, so that
//! an observer that is right vouches for its fields, and for no others.

use std::collections::BTreeSet;

use anyhow::Result;

use super::filling::{sorted, weight, with_one_item};
use super::routes::StateGraph;
use crate::engine::case::Plan;
use crate::engine::runner::Runner;
use crate::engine::verdict::Reason;
use crate::model::script::{self, Object, Objects};
use crate::model::{Body, CallableId, Callables, Observation, Script, Slot, SourceFacts, Step};

pub struct Inquiry<'q> {
    pub runner: &'q Runner<'q>,
    /// These are known to be wrong, or to call one that is, so they are no witnesses.
    pub avoided: &'q Callables,
    /// These are known to be wrong, and may have gone wrong in the script.
    pub guarded: &'q Callables,
    pub script: &'q [Step],
    /// The step that takes the object up. Its callable is called the reader here.
    pub index: usize,
    pub slot: Slot,
}

/// How the object was when the step took it up.
pub enum Conclusion {
    Wrong {
        is_certain: bool,
        reason: Reason,
    },
    /// It is taken to be right, though an earlier callable may be suspected of having spoilt it.
    Right {
        suspect: Option<CallableId>,
        reasons: Vec<Reason>,
    },
}

/// How the callables of an object's type did on it.
#[derive(Default)]
pub struct Probes {
    pub passed: Callables,
    pub failed: Callables,
}

/// How the rest of the script went after other routes to the same state.
#[derive(Default)]
struct Routes {
    cure: Option<Script>,
    failed: usize,
    /// The callables that are in the script's own route, and in every other that fails.
    unavoidable: Callables,
}

/// A call such as `pop` shows only one item, so it is made once for each that may have been put in.
fn times(runner: &Runner<'_>, prefix: &[Step], call: &Step) -> usize {
    let changes = |step: &Step| runner.suite.effects.changes(step.operation);
    if !changes(call) || !call.arguments.is_empty() {
        return 1;
    }
    let own = prefix.iter().filter(|step| step.receiver == call.receiver && changes(step));
    let (emptying, filling): (Vec<&Step>, Vec<&Step>) = own.partition(|step| step.arguments.is_empty());
    filling.len().saturating_sub(emptying.len()).max(1)
}

/// Tries each of `calls` on its own after `prefix`, and then `looks`.
pub fn probe(runner: &Runner<'_>, prefix: &[Step], calls: &[Step], looks: &[Step]) -> Result<Probes> {
    let scripts = calls.iter().map(|call| [prefix, &vec![call.clone(); times(runner, prefix, call)], looks].concat());
    let mut probes = Probes::default();
    for (call, attempt) in calls.iter().zip(runner.examine(scripts.collect())?) {
        let callable = call.callable(runner.api());
        if attempt.has_failed() && attempt.right_steps() >= prefix.len() {
            probes.failed.insert(callable);
        } else if attempt.right_steps() > prefix.len() {
            probes.passed.insert(callable);
        }
    }
    probes.passed.retain(|callable| !probes.failed.contains(callable));
    Ok(probes)
}

impl Inquiry<'_> {
    pub fn answer(&self) -> Result<Conclusion> {
        let api = self.runner.api();
        let suite = self.runner.suite;
        let reader = self.reader();
        let Some(object) = Objects::after(api, self.prefix()).get(self.slot) else {
            // What is left after a move cannot be looked at, and the move is what made it.
            return Ok(Conclusion::Wrong { is_certain: false, reason: Reason::LatestCall });
        };
        let mut silent: Callables = self.avoided.union(&self.runner.comparison.excused).copied().collect();
        silent.extend(api.callables.indices().filter(|id| self.runner.is_own_extra(*id) && !suite.is_needed(*id)));
        let looks = suite.looks(object, self.script, &silent);
        let observers = probe(self.runner, self.prefix(), &looks, &[])?;
        let mut right_looks = looks;
        right_looks.retain(|look| observers.passed.contains(&look.callable(api)));
        let mutators = probe(self.runner, self.prefix(), &suite.changes(object, self.script, &silent), &right_looks)?;
        let unvouched = self.unvouched_fields(&observers.passed);
        if self.was_never_set(&unvouched) {
            return Ok(Conclusion::Wrong { is_certain: true, reason: Reason::NeverSet { reader } });
        }
        let graph = StateGraph::explore(self.runner, object, self.prefix(), self.script, &silent)?;
        let routes = self.try_routes(&graph)?;
        let mut others = self.independent_of_reader(&observers.failed.union(&mutators.failed).copied().collect());
        let has_control = self.keep_those_right_elsewhere(&mut others, object, &routes, &right_looks)?;

        let has_sources = self.runner.subject.source_facts().is_some();
        // Others vouch for the object if they use the reader's fields, and their answers leave it only one answer.
        let is_vouched_for = has_sources && unvouched.is_empty() && graph.is_implied(reader, &observers.passed);
        // Two faults are unlikely to show first on the same object, unless it is the plainest that is not empty, or
        // both need what it holds, such as a duplicate, by whichever route it came.
        let is_special =
            self.own_steps().map(|step| weight(api, step)).sum::<usize>() <= 2 || is_vouched_for && routes.failed > 0;
        let is_telling = routes.cure.is_some()
            || has_control
                && !others.is_empty()
                && (others.len() > 1 || !is_special || self.is_right_in_another_order(object)?);
        let shares_a_doubt = |other: &CallableId| !self.source(*other).fields.is_disjoint(&unvouched);
        let wrong_observers = others.intersection(&observers.failed).count();
        let most_observers_fail = wrong_observers >= 2 && wrong_observers >= observers.passed.len();
        if !others.is_empty() && is_telling || others.iter().any(shares_a_doubt) || most_observers_fail {
            return Ok(Conclusion::Wrong { is_certain: true, reason: Reason::OthersFail { reader, others } });
        }
        if self.source(reader).body == Body::PlainGetter && !self.reads_the_wrong_field(&observers.passed, &graph) {
            return Ok(Conclusion::Wrong { is_certain: true, reason: Reason::PlainGetter { reader } });
        }
        let follows_the_guilty = !self.own_route_callables().is_disjoint(self.guarded);
        // No observer can see that two objects share their contents.
        let may_be_shared = self.prefix().iter().any(|step| step.touches(self.slot) && step.joins_objects());
        if let Some(route) = routes.cure.clone().filter(|_| !is_vouched_for || follows_the_guilty || may_be_shared) {
            return Ok(Conclusion::Wrong { is_certain: false, reason: Reason::RightAfter { reader, route } });
        }
        if follows_the_guilty && (!unvouched.is_empty() || self.is_right_in_another_order(object)?) {
            return Ok(Conclusion::Wrong { is_certain: false, reason: Reason::LatestCall });
        }
        Ok(self.taken_to_be_right(&routes, is_vouched_for, observers.passed))
    }

    fn taken_to_be_right(&self, routes: &Routes, is_vouched_for: bool, mut witnesses: Callables) -> Conclusion {
        let mut reasons = Vec::new();
        if routes.failed > 0 && routes.cure.is_none() {
            reasons.push(Reason::WrongAfterEveryRoute { reader: self.reader(), count: routes.failed });
        }
        witnesses.remove(&self.reader());
        if !witnesses.is_empty() {
            reasons.push(Reason::OthersPass { reader: self.reader(), others: witnesses });
        }
        if reasons.is_empty() {
            reasons.push(Reason::LatestCall);
        }
        // Only the last change is in doubt: a script with an earlier fault would have shrunk further.
        let last_change = self.prefix().iter().rfind(|step| step.touches(self.slot));
        let last_change = last_change.map(|step| step.callable(self.runner.api()));
        let in_doubt =
            |callable: &CallableId| routes.cure.is_some() || routes.unavoidable.contains(callable) && !is_vouched_for;
        Conclusion::Right { suspect: last_change.filter(in_doubt), reasons }
    }

    fn prefix(&self) -> &[Step] {
        &self.script[..self.index]
    }

    fn reader(&self) -> CallableId {
        self.script[self.index].callable(self.runner.api())
    }

    fn source(&self, callable: CallableId) -> SourceFacts {
        self.runner.source(callable).cloned().unwrap_or_default()
    }

    /// Whether the script passes when the object is given the same values in another order that leads to the same state.
    fn is_right_in_another_order(&self, object: Object) -> Result<bool> {
        let api = self.runner.api();
        let (prefix, rest) = self.script.split_at(self.index);
        if prefix.iter().any(|step| step.own_object() != Some(self.slot) || step.joins_objects()) {
            return Ok(false);
        }
        let looks = self.runner.suite.looks(object, self.script, &Callables::new());
        let orders = [prefix.to_vec(), sorted(api, prefix, false), sorted(api, prefix, true)];
        let plans = orders.iter().map(|order| Plan::of([order, &looks[..], rest].concat()));
        let cases = self.runner.answer(plans)?;
        let answers = |case: usize| cases[case].expected.get(self.index..);
        for (case, order) in orders.iter().enumerate().filter(|(_, order)| *order != prefix) {
            if answers(case) == answers(0) && self.runner.passes(&[order, rest].concat())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The steps that have brought the object to its state.
    fn own_steps(&self) -> impl Iterator<Item = &Step> {
        self.prefix().iter().filter(|step| step.touches(self.slot))
    }

    fn own_route_callables(&self) -> Callables {
        self.own_steps().map(|step| step.callable(self.runner.api())).collect()
    }

    /// Whether the object is fresh from a constructor that leaves one of these fields without a value.
    fn was_never_set(&self, fields: &BTreeSet<String>) -> bool {
        let [only] = self.own_steps().collect::<Vec<_>>()[..] else { return false };
        !self.source(only.callable(self.runner.api())).leaves_unset.is_disjoint(fields)
    }

    /// A witness with a fault of its own fails anywhere, and says nothing of this object. So each is tried on a control:
    /// after the route that cures, or else before the last change. Says whether there was a control.
    fn keep_those_right_elsewhere(
        &self,
        witnesses: &mut Callables,
        object: Object,
        routes: &Routes,
        looks: &[Step],
    ) -> Result<bool> {
        let api = self.runner.api();
        let last_change = self.prefix().iter().rposition(|step| step.touches(self.slot)).unwrap_or_default();
        let control: Script = match &routes.cure {
            Some(route) => route.iter().map(|step| step.renamed(|_| self.slot)).collect(),
            None => [&self.script[..last_change], with_one_item(api, &self.script[last_change]).as_slice()].concat(),
        };
        if witnesses.is_empty() || Objects::after(api, &control).usable(self.slot).is_none() {
            return Ok(false);
        }
        let calls = self.runner.suite.calls_to(witnesses, object, self.script);
        let failed = probe(self.runner, &control, &calls, looks)?.failed;
        witnesses.retain(|witness| !failed.contains(witness));
        Ok(true)
    }

    /// Those of `failed` that share no doubtful code with the reader, so that one fault in it would not explain them.
    fn independent_of_reader(&self, failed: &Callables) -> Callables {
        let reader = self.reader();
        let own = self.source(self.reader());
        // A callee on another object would have shown its fault in a shorter script, without this one.
        let doubtful: Callables = own.calls.iter().copied().filter(|&callee| self.acts_on_own_type(callee)).collect();
        let is_independent = |&other: &CallableId| {
            let source = self.source(other);
            let is_linked = other == reader || own.calls.contains(&other) || source.calls.contains(&reader);
            !is_linked && source.helpers.is_disjoint(&own.helpers) && source.calls.is_disjoint(&doubtful)
        };
        failed.iter().copied().filter(is_independent).collect()
    }

    /// Whether a callable may be called on the object in question, or needs none.
    fn acts_on_own_type(&self, callable: CallableId) -> bool {
        let api = self.runner.api();
        let own = Objects::after(api, self.prefix()).usable(self.slot);
        api.operations.iter().any(|it| it.callable == callable && (it.receiver.is_none() || it.receiver == own))
    }

    /// The reader's fields that no observer which is right makes use of.
    fn unvouched_fields(&self, passed: &Callables) -> BTreeSet<String> {
        let mut fields = self.source(self.reader()).fields;
        for &observer in passed.iter().filter(|&&observer| observer != self.reader()) {
            let vouched = self.source(observer).fields;
            fields.retain(|field| !vouched.contains(field));
        }
        fields
    }

    /// Whether a plain getter hands back another getter's field, or one that nothing which should change it uses.
    fn reads_the_wrong_field(&self, passed: &Callables, graph: &StateGraph) -> bool {
        let fields = self.source(self.reader()).fields;
        let is_twin = |&other: &CallableId| {
            let source = self.source(other);
            other != self.reader() && source.body == Body::PlainGetter && source.fields == fields
        };
        let changers = graph.changers_of(self.reader());
        let is_ignored = changers.len() > 1 && changers.iter().all(|&it| self.source(it).fields.is_disjoint(&fields));
        passed.iter().any(is_twin) || is_ignored
    }

    /// Runs the rest of the script on a new object that another route has brought to the same state.
    fn try_routes(&self, graph: &StateGraph) -> Result<Routes> {
        let api = self.runner.api();
        let own = self.own_route_callables();
        let fresh = script::free_slot(self.script);
        let rest: Script = self.script[self.index..].iter().map(|step| step.replacing(self.slot, fresh)).collect();
        let mut routes = graph.routes(api, &own);
        for route in &mut routes {
            *route = route.iter().map(|step| step.renamed(|_| fresh)).collect();
        }
        let mut scripts: Vec<Script> = routes.iter().map(|route| [self.prefix(), route, &rest].concat()).collect();
        scripts.push(self.script.to_vec());
        let mut attempts = self.runner.examine(scripts)?;
        let Some(original) = attempts.pop() else { return Ok(Routes::default()) };
        let mut tried = Routes { unavoidable: own, ..Routes::default() };
        for (route, attempt) in routes.into_iter().zip(attempts) {
            let start = self.index + route.len();
            // The observers may hide part of the state, so the reference must answer the rest as it did before.
            let answers = attempt.case.expected.iter().skip(start).map(Observation::answer);
            let original_answers = original.case.expected.iter().skip(self.index).map(Observation::answer);
            if !answers.eq(original_answers) || attempt.right_steps() < start {
                continue;
            }
            if attempt.has_passed() {
                tried.cure.get_or_insert(script::renumbered(&route));
            } else if attempt.has_failed() {
                tried.failed += 1;
                let used = script::callables(api, &route);
                tried.unavoidable.retain(|callable| used.contains(callable));
            }
        }
        Ok(tried)
    }
}
