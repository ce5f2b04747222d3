//! Looks for scripts that reach code of the reference which the suite does not.
//!
//! Guessed values rarely get past a parser. So the scripts that reached something new are varied, again and again, and
//! a variation is kept if it does so too. This is done once for an assignment.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use pieces::Random;

use super::case::{Case, Plan};
use super::effects::Effects;
use super::gate::{Gate, Promises};
use super::generate::Sampler;
use super::score::Ending;
use super::suite::Suite;
use crate::inputs::Allows;
use crate::model::{Api, Observation, OperationId, Script, Step, Subject, Value};

const MOST_ROUNDS: usize = 40;
const SCRIPTS_PER_ROUND: usize = 300;
/// The search ends after this many rounds in a row that found nothing.
const PATIENCE: usize = 5;
/// One script that reaches some code may hide a fault there by chance, so several are kept.
const SCRIPTS_PER_FEATURE: usize = 3;
const MOST_KEPT: usize = 300;
const LONGEST_SCRIPT: usize = 24;
const MOST_EDITS: usize = 3;

/// Some code, as it was reached by one operation with one kind of outcome.
type Feature = (OperationId, u32, Ending);

struct Search<'a> {
    suite: &'a Suite,
    gate: &'a Gate,
    random: Random,
    counts: HashMap<Feature, usize>,
    /// The scripts that are varied.
    parents: Vec<Script>,
}

fn features(step: &Step, seen: &Observation) -> impl Iterator<Item = Feature> {
    seen.reached.iter().map(|&code| (step.operation, code, Ending::of(&seen.outcome)))
}

/// A few scripts of each callable, by which to tell how long its tests would take. They are made without the reference.
pub fn samples(mut api: Api, promises: Promises, count: usize) -> Vec<Vec<Script>> {
    let gate = Gate::new(&api, promises);
    gate.inputs.fill(&mut api, &|id| gate.is_promised(id));
    let effects = Effects::unknown(&api);
    let mut sampler = Sampler::new(&api, &gate, &effects);
    api.callables.indices().map(|id| (0..count).filter_map(|_| sampler.script_of(id)).collect()).collect()
}

/// A script with some of its arguments varied.
pub(super) fn varied(
    api: &Api,
    gate: &Gate,
    script: &[Step],
    allows: Allows<'_>,
    random: &mut Random,
) -> Option<Script> {
    let mut script = script.to_vec();
    let is_made = |index: &usize| api.operations[script[*index].operation].has_made_values();
    let places: Vec<usize> = (0..script.len()).filter(is_made).collect();
    for _ in 0..=random.below(MOST_EDITS) {
        let &index = random.pick(&places)?;
        script[index].arguments = gate.inputs.vary(api, &script[index], allows, random)?;
    }
    Some(script)
}

/// `traced` is the reference, built to tell what it reaches. No round is begun once `has_time` says no.
pub fn search(suite: &Suite, traced: &dyn Subject, has_time: &dyn Fn() -> bool) -> Result<Vec<Script>> {
    let gate = suite.gate.as_ref().context("a kit has no solution to search")?;
    let random = Random::new(suite.api.seed);
    let mut search = Search { suite, gate, random, counts: HashMap::new(), parents: gate.promises.examples.clone() };
    let mut plans: Vec<Plan> = suite.cases.iter().map(Case::plan).collect();
    plans.sort_by_key(|plan| plan.script.len());
    let mut tried: BTreeSet<Script> = plans.iter().map(|plan| plan.script.clone()).collect();
    for case in suite.answer(traced, plans)? {
        search.note(&case);
    }
    let mut scripts = Vec::new();
    let mut idle_rounds = 0;
    for _ in (0..MOST_ROUNDS).take_while(|_| has_time()) {
        let mut children: Vec<Script> =
            (0..suite.api.least_share(SCRIPTS_PER_ROUND)).filter_map(|_| search.child()).collect();
        children.retain(|child| tried.insert(child.clone()));
        children.sort_by_key(|child| child.iter().flat_map(|step| &step.arguments).map(Value::size).sum::<usize>());
        let before = scripts.len();
        for case in suite.answer(traced, children.into_iter().map(Plan::of))? {
            if scripts.len() < MOST_KEPT {
                scripts.extend(search.note(&case));
            }
        }
        idle_rounds = if scripts.len() == before { idle_rounds + 1 } else { 0 };
        if idle_rounds == PATIENCE {
            break;
        }
    }
    Ok(scripts)
}

impl Search<'_> {
    /// Counts what a case reached. If any of that was rare, gives its script up to the last step that did.
    fn note(&mut self, case: &Case) -> Option<Script> {
        let mut own = BTreeSet::new();
        let mut length = None;
        for (index, (step, seen)) in case.calls().enumerate() {
            for feature in features(step, seen).filter(|feature| own.insert(*feature)) {
                let count = self.counts.entry(feature).or_default();
                *count += 1;
                if *count <= SCRIPTS_PER_FEATURE {
                    length = Some(index + 1);
                }
            }
        }
        let script = case.script[..length?].to_vec();
        if script.len() <= LONGEST_SCRIPT {
            self.parents.push(script.clone());
        }
        Some(script)
    }

    /// A known script with some of its arguments varied. The examples and the latest finds are the likeliest parents.
    fn child(&mut self) -> Option<Script> {
        let parents = match self.random.below(3) {
            0 if !self.gate.promises.examples.is_empty() => &self.gate.promises.examples,
            1 => &self.parents[self.parents.len() * 3 / 4..],
            _ => &self.parents,
        };
        let parent = self.random.pick(parents)?;
        // Code that only an open trait reaches is found too, and then promises that trait.
        let is_plain = self.random.below(4) > 0;
        varied(&self.suite.api, self.gate, parent, &|id| !is_plain || self.gate.is_promised(id), &mut self.random)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Action, Callable, CallableId, Domain, Operation, Outcome, Parameter, Run, RunOptions};

    /// Tells how much of a password its one argument begins with.
    struct Lock;

    impl Subject for Lock {
        fn run(&self, scripts: &[&[Step]], _: &RunOptions) -> Result<Run> {
            let observe = |step: &Step| {
                let Value::Text(text) = &step.arguments[0] else { unreachable!() };
                let right = text.iter().zip(b"baab").take_while(|(given, wanted)| given == wanted).count();
                Observation {
                    reached: vec![right as u32],
                    ..Observation::of(Outcome::Returned(Value::Bool(right == 4)))
                }
            };
            Ok(Run {
                traces: scripts.iter().map(|script| script.iter().map(observe).collect()).collect(),
                stopped_by: None,
            })
        }
    }

    #[test]
    fn a_value_that_no_list_holds_is_found_step_by_step() {
        let domain = Domain::Shaped(crate::model::Shape::Text);
        let parameters = vec![Parameter::new("key", domain)];
        let operation = Operation { callable: CallableId::new(0), receiver: None, parameters, action: Action::Call };
        let callables = [Callable::default()].into_iter().collect();
        let operations = [operation].into_iter().collect();
        let suite = Suite::new(Api { callables, operations, ..Api::default() }, &Lock, Default::default()).unwrap();
        let found = search(&suite, &Lock, &|| true).unwrap();
        assert!(found.iter().any(|script| script[0].arguments[0].characters().unwrap().starts_with("baab")));
        assert!(found.len() <= 5 * SCRIPTS_PER_FEATURE);
    }
}
