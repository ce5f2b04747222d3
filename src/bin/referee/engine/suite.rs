//! The cases on which every submission is tried, with the reference's answers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::aspects::Aspects;
use super::effects::Effects;
use super::gate::{Gate, Promises};
use super::{generate, shrink, ties};
use crate::model::{
    Api, CallableId, Callables, Fault, Observation, OperationId, Outcome, RunOptions, Script, Step, Subject, Tag,
    Trace, Trait, TraitId, TraitKind, Traits, Value, script,
};

/// How often a script is asked again without the step that the reference refused.
const RETRIES: usize = 2;

/// How many scripts of each operation show whether the reference varies by chance, or by what other scripts leave behind.
const MOST_TRIED_ALONE: usize = 30;

/// With an argument of this size, one right formula may overflow to infinity where another gives NaN.
const OVERFLOWING: f64 = 1e30;

/// A script that has not been answered yet.
#[derive(Clone, Debug)]
pub struct Plan {
    pub script: Script,
    /// The step that the script is there to try. A random sequence has none.
    pub target: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub script: Script,
    pub target: Option<usize>,
    /// There is one observation for each step.
    pub expected: Trace,
}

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

/// A number for a script that is the same on every machine.
pub fn fingerprint(script: &[Step]) -> u32 {
    let hash = blake3::hash(format!("{:?}", script::renumbered(script)).as_bytes());
    hash.as_bytes()[..4].iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte))
}

/// The reference could not run at all.
#[derive(Debug, thiserror::Error)]
#[error("the reference did not run: {0:?}")]
pub struct ReferenceStopped(pub Fault);

impl Plan {
    pub fn of(script: Script) -> Self {
        Self { script, target: None }
    }

    /// The same without the steps that are not `wanted`, unless its target goes with them.
    pub fn filtered(&self, api: &Api, wanted: impl Fn(usize, &Step) -> bool) -> Option<Self> {
        let kept = script::remaining(api, &self.script, wanted);
        let target = match self.target {
            Some(target) => Some(kept.iter().position(|&index| index == target)?),
            None => None,
        };
        Some(Self { script: kept.into_iter().map(|index| self.script[index].clone()).collect(), target })
    }
}

impl Case {
    /// The plan as far as the reference got with it.
    fn new(api: &Api, plan: Plan, mut expected: Trace) -> Self {
        let Plan { mut script, target } = plan;
        for (index, observation) in expected.iter().enumerate() {
            let creates = api.operations[script[index].operation].creates().is_some();
            let length = match observation.outcome {
                Outcome::Failed(_) => index,
                // There is no object to go on with.
                _ if creates && observation.outcome.gives_no_object() => index + 1,
                _ => continue,
            };
            expected.truncate(length);
            break;
        }
        script.truncate(expected.len());
        let may_overflow =
            || script.iter().flat_map(|it| &it.arguments).flat_map(Value::reals).any(|it| it.abs() >= OVERFLOWING);
        for seen in &mut expected {
            let is_infinite =
                matches!(&seen.outcome, Outcome::Returned(value) if value.reals().iter().any(|it| !it.is_finite()));
            if is_infinite && may_overflow() {
                seen.outcome = Outcome::Unspecified;
            }
        }
        Self { target: target.filter(|&target| target < script.len()), script, expected }
    }

    pub fn plan(&self) -> Plan {
        Plan { script: self.script.clone(), target: self.target }
    }

    /// The callable that it is there to try.
    pub fn callable(&self, api: &Api) -> Option<CallableId> {
        Some(self.script[self.target?].callable(api))
    }
}

pub fn ask(reference: &dyn Subject, scripts: &[&[Step]], options: RunOptions) -> Result<Vec<Trace>> {
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let run = reference.run(scripts, &RunOptions { is_persistent: true, ..options })?;
    match run.stopped_by {
        Some(fault) => Err(ReferenceStopped(fault).into()),
        None => Ok(run.traces),
    }
}

/// Those of some scripts whose last step differs between two runs even when each has a fresh start.
fn varying_alone(reference: &dyn Subject, api: &Api, mut scripts: Vec<Script>) -> Result<Vec<Script>> {
    let mut counts = BTreeMap::new();
    scripts.retain(|script| {
        let count: &mut usize = counts.entry(script.last().map(|step| step.operation)).or_default();
        *count += 1;
        *count <= MOST_TRIED_ALONE
    });
    let steps: Vec<&[Step]> = scripts.iter().map(Vec::as_slice).collect();
    let alone = RunOptions { is_isolated: true, ..RunOptions::default() };
    let first = ask(reference, &steps, alone.clone())?;
    let second = ask(reference, &steps, RunOptions { zeroed: api.callables.indices().collect(), ..alone })?;
    let differs_last =
        |one: &Trace, other: &Trace, length: usize| one.iter().zip(other).position(|(a, b)| a != b) == Some(length - 1);
    let runs = scripts.into_iter().zip(first.iter().zip(&second));
    Ok(runs.filter(|(script, (one, other))| differs_last(one, other, script.len())).map(|(script, _)| script).collect())
}

fn scripts_of(plans: &[Plan]) -> Vec<&[Step]> {
    plans.iter().map(|plan| plan.script.as_slice()).collect()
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

    pub fn new(mut api: Api, reference: &dyn Subject, promises: Promises) -> Result<Self> {
        let scripts = &[&promises.examples[..], &promises.found].concat();
        let gate = Gate::new(&api, promises);
        gate.inputs.fill(&mut api, &|id| gate.is_promised(id));
        let traits = gate.inputs.table.clone();
        let mut suite =
            Self { traits, gate: Some(gate), is_isolated: reference.has_shared_state(), ..Self::empty(api) };
        let mut unrepeatable = Callables::new();
        loop {
            suite.left_out.retain(|(_, fault), _| *fault == Fault::Unrepeatable);
            suite.effects = Effects::learn(&suite, reference, scripts, &unrepeatable)?;
            suite.generate(reference, scripts, &unrepeatable)?;
            let mut varying = suite.varying(reference)?;
            if varying.is_empty() {
                return Ok(suite);
            }
            if !suite.is_isolated {
                // A fresh start for every script is dear, and is no cure for chance.
                varying = varying_alone(reference, &suite.api, varying)?;
                suite.is_isolated = varying.is_empty();
            }
            // A callable that varies may agree with itself by luck, so none of its calls can be kept.
            for script in varying {
                let Some(varied) = script.last().map(|step| &suite.api.operations[step.operation]) else { continue };
                let ways = suite.api.operations_where(|other| other.callable == varied.callable);
                let names =
                    |it: &crate::model::Operation| it.parameters.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
                suite.unrepeatable.extend(ways.iter().filter(|id| names(&suite.api.operations[**id]) == names(varied)));
                unrepeatable.extend(ways.iter().all(|id| suite.unrepeatable.contains(id)).then_some(varied.callable));
                suite.leave_out(script, Fault::Unrepeatable);
            }
        }
    }

    pub(super) fn options(&self) -> RunOptions {
        RunOptions { is_isolated: self.is_isolated, ..RunOptions::default() }
    }

    fn cases_of(&self, plans: Vec<Plan>, traces: Vec<Trace>) -> Vec<Case> {
        plans.into_iter().zip(traces).map(|(plan, trace)| Case::new(&self.api, plan, trace)).collect()
    }

    /// A case for each plan, cut where the reference has no answer or the call is ruled out.
    pub(super) fn answer(&self, reference: &dyn Subject, plans: Vec<Plan>) -> Result<Vec<Case>> {
        let mut traces = ask(reference, &scripts_of(&plans), self.options())?;
        self.pass_gate(reference, &plans, &mut traces)?;
        Ok(self.cases_of(plans, traces))
    }

    /// The same without the gate, for learning what the reference does.
    pub(super) fn answer_plainly(&self, reference: &dyn Subject, plans: Vec<Plan>) -> Result<Vec<Case>> {
        let traces = ask(reference, &scripts_of(&plans), self.options())?;
        Ok(self.cases_of(plans, traces))
    }

    fn generate(&mut self, reference: &dyn Subject, scripts: &[Script], avoided: &Callables) -> Result<()> {
        let Some(mut gate) = self.gate.take() else { return Ok(()) };
        let mut plans = generate::plans(&self.api, reference, &gate, &self.effects, scripts, avoided);
        plans.retain(|plan| plan.target.is_none_or(|at| !self.unrepeatable.contains(&plan.script[at].operation)));
        let open_plans = generate::open_plans(&self.api, &gate, &self.effects, scripts, avoided);
        if !gate.promises.is_everything {
            let calls = plans.iter().filter(|plan| plan.script.len() == 1).cloned().collect();
            gate.ties = ties::learn(self, reference, &self.answer_plainly(reference, calls)?)?;
        }
        let examples = gate.promises.examples.iter().cloned().map(Plan::of).collect();
        self.gate = Some(gate);
        let shown = self.answer(reference, examples)?;
        let mut cases = self.answer_what_can_be(reference, plans)?;
        let trimmed = cases.len();
        cases.extend(self.answer_what_can_be(reference, open_plans)?);
        if let Some(gate) = &mut self.gate {
            gate.promise(shown.iter().flat_map(|case| &case.expected).flat_map(|seen| &seen.traits).copied().collect());
            self.open = self.traits.indices().filter(|id| !gate.is_promised(*id)).collect();
            self.aspects = Aspects::learn(&self.api, gate, &cases).into();
        }
        self.cases.clear();
        self.sort_by_standing(reference, cases, trimmed)
    }

    /// A case for each plan, without the steps that the reference refuses.
    fn answer_what_can_be(&mut self, reference: &dyn Subject, mut plans: Vec<Plan>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for retry in 0..=RETRIES {
            let mut traces = ask(reference, &scripts_of(&plans), self.options())?;
            self.pass_gate(reference, &plans, &mut traces)?;
            let mut again = Vec::new();
            for (plan, trace) in plans.into_iter().zip(traces) {
                if let Some(Outcome::Failed(fault)) = trace.last().map(|last| &last.outcome) {
                    let refused = trace.len() - 1;
                    self.leave_out(plan.script[..=refused].to_vec(), fault.clone());
                    let shorter = plan.filtered(&self.api, |index, _| index != refused);
                    if let Some(shorter) = shorter.filter(|_| retry < RETRIES) {
                        again.push(shorter);
                        continue;
                    }
                }
                cases.push(Case::new(&self.api, plan, trace));
            }
            plans = again;
        }
        cases.retain(|case| !case.script.is_empty());
        Ok(cases)
    }

    /// Whether a script is that of a case with only promised calls.
    pub fn is_promised(&self, script: &[Step]) -> bool {
        self.promised.get_or_init(|| self.cases.iter().map(|case| case.script.clone()).collect()).contains(script)
    }

    pub(super) fn changes_anything(&self, callable: CallableId) -> bool {
        self.api.operations_where(|it| it.callable == callable).into_iter().any(|id| self.effects.changes(id))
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
            .min_by_key(|(script, _)| shrink::size(&self.api, script))
            .map(|(script, seen)| (script.to_vec(), seen))
    }

    /// Notes that the last step of `script` has no answer.
    fn leave_out(&mut self, script: Script, fault: Fault) {
        let Some(last) = script.last() else { return };
        let key = (last.callable(&self.api), fault);
        let entry = self.left_out.entry(key).or_insert_with(|| LeftOut { count: 0, shortest: script.clone() });
        entry.count += 1;
        if script.len() < entry.shortest.len() {
            entry.shortest = script;
        }
    }

    /// Each script up to the step that goes otherwise in a second run. That run has the other order and other memory,
    /// so that it shows what one script leaves behind for the next, and what the reference never sets.
    fn varying(&self, reference: &dyn Subject) -> Result<Vec<Script>> {
        if reference.is_built_in() {
            return Ok(Vec::new());
        }
        let cases = || self.cases.iter().chain(&self.open_cases).rev();
        let scripts: Vec<&[Step]> = cases().map(|case| case.script.as_slice()).collect();
        let options = RunOptions { zeroed: self.api.callables.indices().collect(), ..self.options() };
        let mut varying = Vec::new();
        for (case, again) in cases().zip(ask(reference, &scripts, options)?) {
            // A call that is near a limit may go over it in one run, and is no sign of chance.
            let is_slow = |index: usize| matches!(again[index].outcome, Outcome::Failed(Fault::Exceeded(_)));
            let differs = case
                .expected
                .iter()
                .zip(&again)
                .position(|(first, second)| first.outcome != Outcome::Unspecified && !first.is_same(second));
            if let Some(index) = differs.filter(|&index| !is_slow(index)) {
                varying.push(case.script[..=index].to_vec());
            }
        }
        Ok(varying)
    }

    /// For each callable whose real answers are mostly below 1, the size that three quarters of them do not exceed.
    pub(super) fn sizes(&self) -> &BTreeMap<CallableId, f64> {
        self.sizes.get_or_init(|| {
            let mut all: BTreeMap<CallableId, Vec<f64>> = BTreeMap::new();
            for (step, seen) in self.cases.iter().flat_map(|case| case.script.iter().zip(&case.expected)) {
                let returned = if let Outcome::Returned(value) = &seen.outcome { Some(value) } else { None };
                let reals =
                    returned.into_iter().chain(seen.outputs.iter().map(|(_, value)| value)).flat_map(Value::reals);
                all.entry(step.callable(&self.api))
                    .or_default()
                    .extend(reals.filter(|it| it.is_normal()).map(f64::abs));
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
        for case in self.cases.iter().chain(&self.open_cases) {
            let last_shown = case.expected.iter().rposition(|seen| seen.shows_something() || !seen.fields.is_empty());
            for (index, step) in case.script.iter().enumerate() {
                let is_shown_later = self.effects.changes(step.operation) && last_shown >= Some(index);
                let frees_memory = self.api.operations[step.operation].action == crate::model::Action::Destroy;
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
            let changes_nothing = seen.outputs.iter().all(|(place, value)| step.arguments[*place] == *value);
            (&seen.outcome, &seen.printed, &seen.written) == (&first.outcome, &first.printed, &first.written)
                && changes_nothing
        };
        let is_a_test_of_state = step.receiver.is_some() && matches!(first.outcome, Outcome::Returned(Value::Bool(_)));
        calls.iter().all(is_the_same) && (!step.arguments.is_empty() || is_a_test_of_state)
    }

    /// Each call of a callable in the cases, with the reference's answer.
    pub fn calls_of(&self, callable: CallableId) -> Vec<(&Step, &Observation)> {
        let calls = self.cases.iter().chain(&self.open_cases).flat_map(|case| case.script.iter().zip(&case.expected));
        calls.filter(|(step, _)| step.callable(&self.api) == callable).collect()
    }

    /// The script of every case.
    #[cfg(test)]
    pub fn scripts(&self) -> Vec<&[Step]> {
        self.cases.iter().map(|case| case.script.as_slice()).collect()
    }
}
