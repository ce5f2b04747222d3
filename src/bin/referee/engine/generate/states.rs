//! Scripts for an assignment that prescribes its fields, where every state can be set up directly.

use std::collections::BTreeMap;

use pieces::Random;

use super::cover;
use crate::engine::case::Plan;
use crate::model::{Api, Domain, FieldId, ObjectType, OperationId, RunOptions, Script, Slot, Step, Subject, Value};

/// A callable is tried about as often as it is worth.
const CASES_PER_POINT: f64 = 250.0;
const MOST_POINTS: f64 = 20.0;
/// With an object to pass, each combination becomes about this many cases.
const NEIGHBOURS: usize = 16;
const DISTANT_NEIGHBOURS: usize = 2;

type State = BTreeMap<FieldId, Value>;

/// Combinations of the receiver's state and the arguments. The callable's cases are shared among its operations.
pub fn plans(api: &Api, reference: &dyn Subject, id: OperationId, random: &mut Random) -> Vec<Plan> {
    let operation = &api.operations[id];
    let fields: &[FieldId] = operation.receiver.map_or(&[], |receiver| &api.fields_of[receiver]);
    let mut sizes: Vec<usize> = fields.iter().map(|&field| api.fields[field].states.len()).collect();
    sizes.extend(operation.parameters.iter().map(|parameter| parameter.values().len().max(1)));
    let siblings = api.operations_of(operation.callable).len();
    let mut budget = (api.callables[operation.callable].points.min(MOST_POINTS) * CASES_PER_POINT) as usize / siblings;
    if operation.takes_objects() {
        budget /= NEIGHBOURS;
    }
    let own = Slot::new(0);
    let mut scripts = Vec::new();
    for row in cover(&sizes, budget, random) {
        let (state_row, argument_row) = row.split_at(fields.len());
        let mut state = State::new();
        for (&field, &index) in fields.iter().zip(state_row) {
            state.insert(field, api.fields[field].states[index].clone());
        }
        let mut arguments = Vec::new();
        for (place, (parameter, &index)) in operation.parameters.iter().zip(argument_row).enumerate() {
            arguments.push(parameter.values().get(index).cloned().unwrap_or(Value::Object(own + 1 + place)));
        }
        let Some(receiver) = operation.receiver else {
            let result = operation.creates().map(|_| own);
            scripts.push(vec![Step { operation: id, receiver: None, arguments, result }]);
            continue;
        };
        let setup = reach(api, reference, own, receiver, &state, random);
        let call = Step::call(id, own, arguments);
        if operation.takes_objects() {
            scripts.extend(with_neighbours(api, reference, &setup, &state, &call, random));
        } else {
            scripts.push([setup, vec![call]].concat());
        }
    }
    scripts.into_iter().map(|script| Plan { target: Some(script.len() - 1), script }).collect()
}

/// A member that compares two objects has its boundaries where they are nearly alike. So it gets
/// the receiver itself, every object that differs from it in one field, and a few that differ in two.
fn with_neighbours(
    api: &Api,
    reference: &dyn Subject,
    setup: &[Step],
    state: &State,
    call: &Step,
    random: &mut Random,
) -> Vec<Script> {
    let operation = &api.operations[call.operation];
    let mut passed: Vec<(Slot, &[ObjectType])> = Vec::new();
    for (parameter, argument) in operation.parameters.iter().zip(&call.arguments) {
        if let (Domain::Objects { types, .. }, Value::Object(slot)) = (&parameter.domain, argument) {
            passed.push((*slot, types));
        }
    }
    let mut changes = Vec::new();
    for &field in passed.first().and_then(|(_, types)| types.first()).map_or(&[][..], |&base| &api.fields_of[base]) {
        let others = api.fields[field].states.iter().filter(|&value| state.get(&field) != Some(value));
        changes.extend(others.map(|value| (field, value.clone())));
    }
    let mut variations: Vec<Vec<_>> = changes.iter().map(|change| vec![change.clone()]).collect();
    for _ in 0..DISTANT_NEIGHBOURS {
        variations.push([random.pick(&changes), random.pick(&changes)].into_iter().flatten().cloned().collect());
    }
    variations.push(Vec::new());
    let mut scripts = Vec::new();
    for variation in variations {
        let other: State = state.clone().into_iter().chain(variation).collect();
        let mut script = setup.to_vec();
        for &(slot, types) in &passed {
            let r#type = types[random.below(types.len())];
            script.extend(reach(api, reference, slot, r#type, &other, random));
        }
        script.push(call.clone());
        scripts.push(script);
    }
    if passed.iter().all(|(_, types)| operation.receiver.is_some_and(|receiver| types.contains(&receiver))) {
        scripts.push([setup, &[call.renamed(|_| Slot::new(0))]].concat());
    }
    scripts
}

/// Public calls that leave an object in `state`, or as near to it as they can.
fn reach(
    api: &Api,
    reference: &dyn Subject,
    slot: Slot,
    r#type: ObjectType,
    state: &State,
    random: &mut Random,
) -> Script {
    let constructors = api.operations_where(|operation| operation.creates() == Some(r#type));
    let Some(fullest) = constructors.into_iter().max_by_key(|&id| api.operations[id].parameters.len()) else {
        return Script::new();
    };
    let mut arguments = Vec::new();
    for parameter in &api.operations[fullest].parameters {
        let choices = parameter.sets.map_or(parameter.values(), |field| &api.fields[field].states);
        let wanted = parameter.sets.and_then(|field| state.get(&field));
        arguments.extend(wanted.or_else(|| random.pick(choices)).cloned());
    }
    let mut script = vec![Step::create(fullest, slot, arguments)];
    // A constructor may refuse a combination that setters reach. An error of the reference comes again when it answers.
    let run = reference.run(&[&script], &RunOptions::default()).ok();
    let Some(made) = run.as_ref().and_then(|run| run.traces.first()?.first()) else { return script };
    for (&field, value) in state {
        let differs = made.reading(slot, field).is_some_and(|reading| reading.value.as_ref() != Some(value));
        let setter = api.fields[field].setter.and_then(|setter| api.method(r#type, setter));
        if let Some(setter) = setter.filter(|_| differs) {
            script.push(Step::call(setter, slot, vec![value.clone()]));
        }
    }
    script
}
