//! Generates the scripts of a suite. The same seed gives the same scripts.

mod combinations;
mod states;
mod walks;

use std::collections::BTreeSet;

use pieces::Random;

use super::case::Plan;
use super::distinct;
use super::effects::Effects;
use super::gate::Gate;
use crate::model::{
    Api, CallableId, Callables, OperationId, Script, Slot, Step, Subject, TraitId, TraitKind, Value, script,
};
pub use combinations::cover;
pub use walks::Walker;

const WALKS_PER_CALLABLE: usize = 160;
/// An inherited member, or one of a template, has an operation for each type of object. Each gets at least this many.
const FEWEST_WALKS_PER_OPERATION: usize = 40;
const CALLS_PER_FUNCTION: usize = 400;
/// How many different calls are made up with promised traits alone, with each open trait, and with any.
const PROMISED_CALLS: usize = 200;
const CALLS_PER_TRAIT: usize = 16;
const MIXED_CALLS: usize = 32;
const FEWEST_PROMISED_CALLS: usize = 60;
const FEWEST_CALLS_PER_TRAIT: usize = 6;
/// After this many draws in a row with nothing new, there is taken to be no more.
const PATIENCE: usize = 150;
const SEQUENCES: usize = 120;
const SEQUENCES_OF_PURE_CALLS: usize = 12;
const RUNS_PER_FUNCTION: usize = 4;

/// Each operation's own plans, shuffled so that any run of them is a fair sample, then the sequences.
/// None calls an `avoided` callable.
pub fn plans(
    api: &Api,
    reference: &dyn Subject,
    gate: &Gate,
    effects: &Effects,
    examples: &[Script],
    avoided: &Callables,
) -> Vec<Plan> {
    let mut random = Random::new(api.seed);
    let mut walker = Walker::new(api, effects, examples, avoided).within(gate, true);
    let has_shared_state = walker.has_shared_state();
    let mut plans = Vec::new();
    for (id, operation) in api.operations.iter_enumerated() {
        if avoided.contains(&operation.callable) {
            continue;
        }
        if !api.fields.is_empty() {
            plans.extend(states::plans(api, reference, id, &mut random));
            continue;
        }
        if operation.stands_alone() {
            plans.extend(single_calls(api, Some(gate), id, examples).into_iter().map(|plan| walker.with_looks(plan)));
        }
        if !operation.stands_alone() || operation.creates().is_some() || has_shared_state {
            plans.extend(walks(api, &mut walker, id, true));
        }
    }
    for example in examples {
        let steps = script::filtered(api, example, |_, step| !avoided.contains(&step.callable(api)));
        if steps.len() > 1 {
            plans.push(walker.with_looks(Plan { target: Some(steps.len() - 1), script: steps }));
        }
    }
    random.shuffle(&mut plans);
    // Functions that keep nothing are only called in a row to show that the student's do, which takes fewer sequences.
    let are_pure =
        api.operations.iter().all(|it| it.stands_alone() && it.creates().is_none() && reference.is_pure(it.callable));
    if are_pure {
        for id in api.operations_where(|operation| !avoided.contains(&operation.callable)) {
            plans.extend((0..api.share(id, RUNS_PER_FUNCTION)).map(|_| Plan::of(walker.run_of(id))));
        }
    }
    let sequences = api.least_share(if are_pure { SEQUENCES_OF_PURE_CALLS } else { SEQUENCES });
    plans.extend((0..sequences).map(|_| Plan::of(walker.sequence())));
    plans
}

/// The trials of one operation. It gets twice as many if it takes objects, and half as many of the open ones.
fn walks(api: &Api, walker: &mut Walker<'_>, id: OperationId, is_promised: bool) -> Vec<Plan> {
    let operation = &api.operations[id];
    let usual = (WALKS_PER_CALLABLE / api.operations_of(operation.callable).len()).max(FEWEST_WALKS_PER_OPERATION);
    let count = if is_promised { usual } else { usual / 2 };
    let objects = if operation.takes_objects() { 2 } else { 1 };
    (0..api.share(id, objects * count)).filter_map(|_| walker.trial_of(id)).collect()
}

/// Makes further scripts of one callable, which have promised traits as far as their arguments tell.
pub struct Sampler<'a> {
    api: &'a Api,
    gate: &'a Gate,
    walker: Walker<'a>,
    random: Random,
}

impl<'a> Sampler<'a> {
    pub fn new(api: &'a Api, gate: &'a Gate, effects: &'a Effects) -> Self {
        let walker = Walker::new(api, effects, &gate.promises.examples, &Callables::new()).within(gate, true);
        Self { api, gate, walker: walker.reseeded(!api.seed), random: Random::new(!api.seed) }
    }

    pub fn script_of(&mut self, callable: CallableId) -> Option<Script> {
        let id = *self.random.pick(&self.api.operations_of(callable))?;
        let operation = &self.api.operations[id];
        if !operation.stands_alone() || operation.creates().is_some() {
            return self.walker.trial_of(id).map(|plan| plan.script);
        }
        let arguments = self.gate.inputs.make(self.api, id, &[], &|it| self.gate.is_promised(it), &mut self.random)?;
        Some(vec![Step { operation: id, receiver: None, arguments, result: None }])
    }
}

/// Trials of the operations that work on objects, with values that may have any trait.
pub fn open_plans(api: &Api, gate: &Gate, effects: &Effects, examples: &[Script], avoided: &Callables) -> Vec<Plan> {
    let mut walker = Walker::new(api, effects, examples, avoided).within(gate, false);
    let has_shared_state = walker.has_shared_state();
    let mut plans = Vec::new();
    for (id, operation) in api.operations.iter_enumerated().filter(|_| !gate.promises.is_everything) {
        if !avoided.contains(&operation.callable) && (!operation.stands_alone() || has_shared_state) {
            plans.extend(walks(api, &mut walker, id, false));
        }
    }
    plans
}

/// Lists of arguments with the promised traits alone, then with each open trait, and then with any.
fn made_up(api: &Api, gate: &Gate, id: OperationId) -> Vec<Vec<Value>> {
    let random = &mut Random::new(api.seed);
    let mut seen = BTreeSet::new();
    let mut lists = Vec::new();
    let mut add = |count: usize, allows: &dyn Fn(TraitId) -> bool, wanted: Option<TraitId>| {
        let (mut made, mut misses) = (0, 0);
        while made < api.share(id, count) && misses < PATIENCE {
            let arguments = gate.inputs.make(api, id, &[], allows, random);
            let fitting = arguments.filter(|it| wanted.is_none_or(|own| gate.inputs.traits(id, it).contains(&own)));
            misses += 1;
            if let Some(new) = fitting.filter(|arguments| seen.insert(arguments.clone())) {
                lists.push(new);
                (made, misses) = (made + 1, 0);
            }
        }
    };
    // The ways of calling one function share its calls.
    let callable = api.operations[id].callable;
    let ways = api.operations_of(callable).len();
    add((PROMISED_CALLS / ways).max(FEWEST_PROMISED_CALLS), &|it| gate.is_promised(it), None);
    let per_trait = (CALLS_PER_TRAIT / ways).max(FEWEST_CALLS_PER_TRAIT);
    for (own, known) in gate.inputs.table.iter_enumerated().filter(|(_, it)| it.callable == callable) {
        if known.kind < TraitKind::SameObject || known.kind == TraitKind::NegativeLength {
            add(per_trait, &|it| it == own || gate.is_promised(it), Some(own));
        }
    }
    add(MIXED_CALLS / ways, &|_| true, None);
    lists
}

/// Scripts of one call to an operation that needs no object: those of the examples, and others.
pub fn single_calls(api: &Api, gate: Option<&Gate>, id: OperationId, examples: &[Script]) -> Vec<Plan> {
    let operation = &api.operations[id];
    let given = examples.iter().flatten().filter(|step| step.operation == id);
    let mut lists: Vec<Vec<Value>> = distinct(given.map(|step| step.arguments.clone())).collect();
    if let Some(gate) = gate.filter(|_| operation.has_made_values()) {
        lists.extend(made_up(api, gate, id));
    } else {
        let sizes: Vec<usize> = operation.parameters.iter().map(|parameter| parameter.values().len()).collect();
        for row in cover(&sizes, CALLS_PER_FUNCTION, &mut Random::new(api.seed)) {
            let chosen = operation.parameters.iter().zip(row);
            lists.push(chosen.map(|(parameter, index)| parameter.values()[index].clone()).collect());
        }
    }
    let result = operation.creates().map(|_| Slot::new(0));
    let plans = lists.into_iter().map(|arguments| Step { operation: id, receiver: None, arguments, result });
    plans.map(|step| Plan { script: vec![step], target: Some(0) }).collect()
}
