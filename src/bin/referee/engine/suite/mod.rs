//! The cases on which every submission is tried, with the reference's answers.

mod effects;
mod making;
mod standing;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use index_vec::IndexVec;

use super::aspects::Aspects;
use super::case::{Case, Plan, ask, fingerprint, size};
use super::effects::Effects;
use super::gate::Gate;
use crate::model::{
    Action, Api, CallableId, Callables, Fault, Observation, OperationId, Outcome, RunOptions, Script, Step, Subject,
    Tag, Trace, Trait, TraitId, TraitKind, Traits, Value, script,
};

/// Calls that are put to no student, because the reference has no answer to them.
pub struct LeftOut {
    pub count: usize,
    pub shortest: Script,
}

pub struct Suite {
    pub api: Api,
    pub left_out: BTreeMap<(CallableId, Fault), LeftOut>,
    /// Every trait that a call or an answer can have.
    pub traits: IndexVec<TraitId, Trait>,
    /// Those of them that are not promised.
    pub open: Traits,
    /// Those with only promised calls.
    pub(super) cases: Vec<Case>,
    pub(super) open_cases: Vec<Case>,
    /// A kit has none, since its answers come with their traits.
    pub(super) gate: Option<Gate>,
    pub(super) aspects: Arc<Aspects>,
    pub(super) effects: Effects,
    /// These do not do the same twice. Their callables may do so when they are given other arguments, such as fixed dice.
    pub(super) unrepeatable: BTreeSet<OperationId>,
    /// The reference keeps state outside its objects, so each script needs a fresh start.
    pub(super) is_isolated: bool,
    /// These are worked out once, when the cases are final.
    pub(super) unobserved: OnceLock<Callables>,
    pub(super) promised: OnceLock<HashSet<Script>>,
    pub(super) sizes: OnceLock<BTreeMap<CallableId, f64>>,
}

impl Suite {
    /// A suite with no case yet.
    pub(super) fn empty(api: Api) -> Self {
        Self {
            effects: Effects::unknown(&api),
            api,
            left_out: BTreeMap::new(),
            traits: IndexVec::new(),
            open: Traits::new(),
            cases: Vec::new(),
            open_cases: Vec::new(),
            gate: None,
            aspects: Arc::default(),
            unrepeatable: BTreeSet::new(),
            is_isolated: false,
            unobserved: OnceLock::new(),
            promised: OnceLock::new(),
            sizes: OnceLock::new(),
        }
    }

    pub(super) fn options(&self) -> RunOptions {
        RunOptions { is_isolated: self.is_isolated, ..RunOptions::default() }
    }

    fn cases_of(&self, plans: Vec<Plan>, traces: Vec<Trace>) -> Vec<Case> {
        plans.into_iter().zip(traces).map(|(plan, trace)| Case::new(&self.api, plan, trace)).collect()
    }

    /// A case for each plan, cut where the reference has no answer or the call is ruled out.
    pub(super) fn answer(&self, reference: &dyn Subject, plans: impl IntoIterator<Item = Plan>) -> Result<Vec<Case>> {
        let plans: Vec<Plan> = plans.into_iter().collect();
        let traces = self.ask_through_gate(reference, &plans)?;
        Ok(self.cases_of(plans, traces))
    }

    /// The same without the gate, for learning what the reference does.
    fn answer_plainly(&self, reference: &dyn Subject, plans: Vec<Plan>) -> Result<Vec<Case>> {
        let traces = ask(reference, plans.iter().map(|plan| &plan.script), self.options())?;
        Ok(self.cases_of(plans, traces))
    }

    /// The promised cases, and then the open ones.
    pub(super) fn all_cases(&self) -> impl DoubleEndedIterator<Item = &Case> {
        self.cases.iter().chain(&self.open_cases)
    }

    /// The script without the calls before its last that change nothing.
    pub(super) fn without_looks(&self, script: &[Step]) -> Script {
        let matters = |index: usize, step: &Step| index + 1 == script.len() || self.effects.changes(step.operation);
        script::filtered(&self.api, script, matters)
    }

    /// Whether a script is that of a case with only promised calls.
    pub fn is_promised(&self, script: &[Step]) -> bool {
        self.promised.get_or_init(|| self.cases.iter().map(|case| case.script.clone()).collect()).contains(script)
    }

    /// Those with only promised calls.
    pub fn promised_cases(&self) -> &[Case] {
        &self.cases
    }

    pub(super) fn changes_anything(&self, callable: CallableId) -> bool {
        self.api.operations_of(callable).into_iter().any(|id| self.effects.changes(id))
    }

    /// The scripts that have these fingerprints, each up to the call that it is there to try.
    pub fn scripts_with(&self, fingerprints: &[u32]) -> Vec<Script> {
        let prefixes = self
            .cases
            .iter()
            .flat_map(|case| (case.target.unwrap_or(0)..case.script.len()).map(|last| &case.script[..=last]));
        let wanted: BTreeSet<Script> =
            prefixes.filter(|it| fingerprints.contains(&fingerprint(it))).map(script::renumbered).collect();
        wanted.into_iter().collect()
    }

    pub fn example_of(&self, wanted: TraitId) -> Option<(Script, &Observation)> {
        let Trait { callable, kind, .. } = self.traits[wanted];
        let has_several = |value: &Value| {
            value.is_container() && value.length() > 1 && !matches!(value, Value::Tagged(Tag::Set | Tag::Dict, _))
        };
        let shows_it = |seen: &Observation| match (kind, &seen.outcome) {
            (TraitKind::Order, Outcome::Returned(value)) => has_several(value) || value.has_labelled_rows(),
            (TraitKind::SideEffect, Outcome::Returned(_)) => seen.outputs.iter().any(|(_, value)| has_several(value)),
            (TraitKind::Exception, Outcome::Threw(_)) => true,
            _ => !kind.is_about_the_answer() && seen.shows_something(),
        };
        let (cases, open) =
            if kind.is_about_the_answer() { (&self.cases, Traits::new()) } else { (&self.open_cases, [wanted].into()) };
        let mut calls = Vec::new();
        for case in
            cases.iter().filter(|case| !kind.is_about_the_answer() || case.callable(&self.api) == Some(callable))
        {
            let Some(last) = case.target else { continue };
            if self.open_traits(&case.expected[..=last]) == open && shows_it(&case.expected[last]) {
                calls.push((&case.script[..=last], &case.expected[last]));
            }
        }
        calls
            .into_iter()
            .min_by_key(|(script, _)| size(&self.api, script))
            .map(|(script, seen)| (script.to_vec(), seen))
    }

    /// For each callable whose real answers are mostly below 1, the size that three quarters of them do not exceed.
    pub(super) fn sizes(&self) -> &BTreeMap<CallableId, f64> {
        self.sizes.get_or_init(|| {
            let mut all: BTreeMap<CallableId, Vec<f64>> = BTreeMap::new();
            for (step, seen) in self.cases.iter().flat_map(Case::calls) {
                let values = seen.outcome.value().into_iter().chain(seen.outputs.iter().map(|(_, value)| value));
                let sizes = values.flat_map(Value::reals).filter(|it| it.is_normal()).map(f64::abs);
                all.entry(step.callable(&self.api)).or_default().extend(sizes);
            }
            let usual = |(callable, mut sizes): (CallableId, Vec<f64>)| {
                sizes.sort_by(f64::total_cmp);
                sizes.get(sizes.len() * 3 / 4).filter(|size| **size < 1.0).map(|size| (callable, *size))
            };
            all.into_iter().filter_map(usual).collect()
        })
    }

    /// The callables of which no case can tell whether they are right.
    pub fn unobserved(&self) -> Callables {
        self.unobserved.get_or_init(|| self.find_unobserved()).clone()
    }

    fn find_unobserved(&self) -> Callables {
        let mut unobserved: Callables = self.api.callables.indices().collect();
        for case in self.all_cases() {
            let last_shown = case.expected.iter().rposition(|seen| seen.shows_something() || !seen.fields.is_empty());
            for (index, step) in case.script.iter().enumerate() {
                let is_shown_later = self.effects.changes(step.operation) && last_shown >= Some(index);
                let frees_memory = self.api.operations[step.operation].action == Action::Destroy;
                if case.expected[index].shows_something() || is_shown_later || frees_memory {
                    unobserved.remove(&step.callable(&self.api));
                }
            }
        }
        unobserved
    }

    /// Whether several different calls of an observer all have one answer, so that code which ignores them would pass.
    pub fn has_one_answer(&self, callable: CallableId) -> bool {
        let calls = self.calls_of(callable);
        let Some((step, first)) = calls.first().filter(|_| !self.changes_anything(callable)) else { return false };
        let is_the_same = |(step, seen): &(&Step, &Observation)| {
            (&seen.outcome, &seen.printed, &seen.written) == (&first.outcome, &first.printed, &first.written)
                && seen.changed_outputs(step).is_empty()
        };
        let is_a_test_of_state = step.receiver.is_some() && matches!(first.outcome, Outcome::Returned(Value::Bool(_)));
        calls.iter().all(is_the_same) && (!step.arguments.is_empty() || is_a_test_of_state)
    }

    /// Each call of a callable in the cases, with the reference's answer.
    pub fn calls_of(&self, callable: CallableId) -> Vec<(&Step, &Observation)> {
        self.all_cases().flat_map(Case::calls).filter(|(step, _)| step.callable(&self.api) == callable).collect()
    }

    /// The classes of the exceptions with which the reference answers.
    pub fn exceptions(&self) -> impl Iterator<Item = &String> {
        let calls = self.api.callables.indices().flat_map(|id| self.calls_of(id));
        calls.filter_map(|(_, seen)| if let Outcome::Threw(name) = &seen.outcome { Some(name) } else { None })
    }
}
