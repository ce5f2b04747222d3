//! Generates a suite, and leaves out the calls to which the reference has no steady answer.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{LeftOut, Suite, effects};
use crate::engine::aspects::Aspects;
use crate::engine::case::{Case, Plan, ask};
use crate::engine::gate::{Gate, Promises};
use crate::engine::{generate, ties};
use crate::model::{Api, Callables, Fault, Operation, Outcome, RunOptions, Script, Subject, Trace};

/// How often a script is asked again without the step that the reference refused.
const RETRIES: usize = 2;

/// How many scripts of each operation show whether the reference varies by chance, or by what other scripts leave behind.
const MOST_TRIED_ALONE: usize = 30;

/// Those of some scripts whose last step differs between two runs even when each has a fresh start.
fn varying_alone(reference: &dyn Subject, api: &Api, mut scripts: Vec<Script>) -> Result<Vec<Script>> {
    let mut counts = BTreeMap::new();
    scripts.retain(|script| {
        let count: &mut usize = counts.entry(script.last().map(|step| step.operation)).or_default();
        *count += 1;
        *count <= MOST_TRIED_ALONE
    });
    let alone = RunOptions { is_isolated: true, ..RunOptions::default() };
    let first = ask(reference, &scripts, alone.clone())?;
    let second = ask(reference, &scripts, RunOptions { zeroed: api.callables.indices().collect(), ..alone })?;
    let differs_last =
        |one: &Trace, other: &Trace, length: usize| one.iter().zip(other).position(|(a, b)| a != b) == Some(length - 1);
    let runs = scripts.into_iter().zip(first.iter().zip(&second));
    Ok(runs.filter(|(script, (one, other))| differs_last(one, other, script.len())).map(|(script, _)| script).collect())
}

impl Suite {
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
            suite.effects = effects::learn(&suite, reference, scripts, &unrepeatable)?;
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
                let ways = suite.api.operations_of(varied.callable);
                let names = |it: &Operation| it.parameters.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
                suite.unrepeatable.extend(ways.iter().filter(|id| names(&suite.api.operations[**id]) == names(varied)));
                unrepeatable.extend(ways.iter().all(|id| suite.unrepeatable.contains(id)).then_some(varied.callable));
                suite.leave_out(script, Fault::Unrepeatable);
            }
        }
    }

    fn generate(&mut self, reference: &dyn Subject, scripts: &[Script], avoided: &Callables) -> Result<()> {
        let Some(mut gate) = self.gate.take() else { return Ok(()) };
        let mut plans = generate::plans(&self.api, reference, &gate, &self.effects, scripts, avoided);
        plans.retain(|plan| plan.target.is_none_or(|at| !self.unrepeatable.contains(&plan.script[at].operation)));
        let open_plans = generate::open_plans(&self.api, &gate, &self.effects, scripts, avoided);
        if !gate.promises.is_everything {
            let calls = plans.iter().filter(|plan| plan.script.len() == 1).cloned().collect();
            gate.ties = ties::learn(&self.api, &self.options(), reference, &self.answer_plainly(reference, calls)?)?;
        }
        let examples = gate.promises.examples.clone().into_iter().map(Plan::of);
        self.gate = Some(gate);
        let shown = self.answer(reference, examples)?;
        let cases = self.answer_what_can_be(reference, plans)?;
        let open_cases = self.answer_what_can_be(reference, open_plans)?;
        if let Some(gate) = &mut self.gate {
            gate.promise(shown.iter().flat_map(|case| &case.expected).flat_map(|seen| &seen.traits).copied().collect());
            self.open = self.traits.indices().filter(|id| !gate.is_promised(*id)).collect();
            self.aspects = Aspects::learn(&self.api, gate, cases.iter().chain(&open_cases)).into();
        }
        self.cases.clear();
        self.sort_by_standing(reference, cases, open_cases)
    }

    /// A case for each plan, without the steps that the reference refuses.
    fn answer_what_can_be(&mut self, reference: &dyn Subject, mut plans: Vec<Plan>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for retry in 0..=RETRIES {
            let traces = self.ask_through_gate(reference, &plans)?;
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
        let cases = || self.all_cases().rev();
        let options = RunOptions { zeroed: self.api.callables.indices().collect(), ..self.options() };
        let mut varying = Vec::new();
        for (case, again) in cases().zip(ask(reference, cases().map(|case| &case.script), options)?) {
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
}
