//! The cases on which every submission is tried, with the reference's answers.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::effects::Effects;
use super::generate;
use crate::model::{
    Api, CallableId, Callables, Fault, Observation, Outcome, RunOptions, Script, Step, Subject, Trace, Value, script,
};

/// How often a script is asked again without the step that the reference refused.
const RETRIES: usize = 2;

/// How many scripts show whether the reference varies by chance, or by what other scripts leave behind.
const MOST_TRIED_ALONE: usize = 200;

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
    pub(super) cases: Vec<Case>,
    pub(super) effects: Effects,
    /// The reference keeps state outside its objects, so each script needs a fresh start.
    pub(super) is_isolated: bool,
    /// It is worked out once, when the cases are final.
    pub(super) unobserved: OnceLock<Callables>,
    pub(super) sizes: OnceLock<BTreeMap<CallableId, f64>>,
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
    scripts.truncate(MOST_TRIED_ALONE);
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
    /// `examples` are scripts to try beside the generated ones.
    pub fn new(api: Api, reference: &dyn Subject, examples: &[Script]) -> Result<Self> {
        let effects = Effects::unknown(&api);
        let is_isolated = reference.has_shared_state();
        let mut suite = Self {
            api,
            left_out: BTreeMap::new(),
            cases: Vec::new(),
            effects,
            is_isolated,
            unobserved: OnceLock::new(),
            sizes: OnceLock::new(),
        };
        let mut unrepeatable = Callables::new();
        loop {
            suite.left_out.retain(|(_, fault), _| *fault == Fault::Unrepeatable);
            suite.effects = Effects::learn(&suite, reference, examples, &unrepeatable)?;
            suite.fill(reference, generate::plans(&suite.api, reference, &suite.effects, examples, &unrepeatable))?;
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
                unrepeatable.extend(script.last().map(|step| step.callable(&suite.api)));
                suite.leave_out(script, Fault::Unrepeatable);
            }
        }
    }

    pub(super) fn options(&self) -> RunOptions {
        RunOptions { is_isolated: self.is_isolated, ..RunOptions::default() }
    }

    /// A case for each plan, cut where the reference has no answer.
    pub(super) fn answer(&self, reference: &dyn Subject, plans: Vec<Plan>) -> Result<Vec<Case>> {
        let traces = ask(reference, &scripts_of(&plans), self.options())?;
        Ok(plans.into_iter().zip(traces).map(|(plan, trace)| Case::new(&self.api, plan, trace)).collect())
    }

    fn fill(&mut self, reference: &dyn Subject, mut plans: Vec<Plan>) -> Result<()> {
        self.cases.clear();
        for retry in 0..=RETRIES {
            let traces = ask(reference, &scripts_of(&plans), self.options())?;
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
                self.cases.push(Case::new(&self.api, plan, trace));
            }
            plans = again;
        }
        self.cases.retain(|case| !case.script.is_empty());
        Ok(())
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
        if reference.is_repeatable() {
            return Ok(Vec::new());
        }
        let scripts: Vec<&[Step]> = self.cases.iter().rev().map(|case| case.script.as_slice()).collect();
        let options = RunOptions { zeroed: self.api.callables.indices().collect(), ..self.options() };
        let mut varying = Vec::new();
        for (case, again) in self.cases.iter().rev().zip(ask(reference, &scripts, options)?) {
            // A call that is near a limit may go over it in one run, and is no sign of chance.
            let is_slow = |index: usize| matches!(again[index].outcome, Outcome::Failed(Fault::Exceeded(_)));
            let differs = case.expected.iter().zip(&again).position(|(first, second)| first != second);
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
        for case in &self.cases {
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

    /// Each call of a callable in the cases, with the reference's answer.
    pub fn calls_of(&self, callable: CallableId) -> Vec<(&Step, &Observation)> {
        let calls = self.cases.iter().flat_map(|case| case.script.iter().zip(&case.expected));
        calls.filter(|(step, _)| step.callable(&self.api) == callable).collect()
    }

    /// The script of every case.
    #[cfg(test)]
    pub fn scripts(&self) -> Vec<&[Step]> {
        self.cases.iter().map(|case| case.script.as_slice()).collect()
    }
}
