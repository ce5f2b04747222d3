//! Scripts for objects that are known only by their public operations.
//!
//! A script creates an object, walks it to some state, makes the call that it is there to try, and then looks at every
//! object that the call could have changed.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use pieces::Random;

use crate::engine::case::Plan;
use crate::engine::effects::Effects;
use crate::engine::gate::Gate;
use crate::engine::looks::call_of_function;
use crate::model::script::{self, Objects};
use crate::model::{
    Action, Api, Callables, Domain, ObjectType, Operation, OperationId, Parameter, Script, Slot, Step, Value,
};

const MOST_OBJECTS: usize = 8;
const MOST_OBSERVERS: usize = 12;
const LOOKS_PER_OBSERVER: usize = 3;
/// A number up to this may be a capacity, so a run of calls may be that long.
const LARGEST_CAPACITY: i128 = 130;
const SHORT_RUN: usize = 8;
const LONGEST_MULTIPLYING_RUN: usize = 3;
/// Arguments of arguments are created only to this depth.
const DEEPEST_ARGUMENT: usize = 2;
/// How many items a list of objects has.
const LIST_LENGTHS: [usize; 8] = [0, 1, 1, 2, 2, 2, 3, 3];
const OBJECTS_PER_SEQUENCE: usize = 3;
const CALLS_PER_RUN: usize = 3;
const CALLS_PER_SEQUENCE: usize = 12;

pub struct Walker<'a> {
    api: &'a Api,
    effects: &'a Effects,
    examples: &'a [Script],
    /// Those that are not avoided.
    operations: Vec<OperationId>,
    /// The values of each parameter again, in a form that is quick to search.
    value_sets: IndexVec<OperationId, Vec<BTreeSet<&'a Value>>>,
    long_runs: Vec<usize>,
    /// It makes the arguments that come from no list.
    gate: Option<&'a Gate>,
    /// Its calls keep to the promised traits, as far as their arguments tell.
    keeps_to_promises: bool,
    random: Random,
    script: Script,
    objects: Objects,
    /// The few values with which this script fills its objects, if it keeps to a few.
    few_values: Option<Vec<Value>>,
}

/// Each of some objects. Without any, calls are made on none.
fn receivers(slots: &[Slot]) -> Vec<Option<Slot>> {
    if slots.is_empty() { vec![None] } else { slots.iter().copied().map(Some).collect() }
}

impl<'a> Walker<'a> {
    pub fn new(api: &'a Api, effects: &'a Effects, examples: &'a [Script], avoided: &Callables) -> Self {
        let mut long_runs = vec![api.longest_run.saturating_sub(1), api.longest_run];
        for operation in &api.operations {
            let may_be_capacity = |it: &&Parameter| !it.is_made || operation.creates().is_some();
            let numbers = operation.parameters.iter().filter(may_be_capacity).flat_map(|it| it.values());
            let constants =
                api.callables[operation.callable].constants.numbers.iter().map(|it| Value::Int(*it as i128));
            for value in numbers.cloned().chain(constants) {
                if let Value::Int(number @ 9..=LARGEST_CAPACITY) = value {
                    long_runs.push(number as usize);
                }
            }
        }
        long_runs.sort_unstable();
        long_runs.dedup();
        let value_sets = |it: &'a Operation| it.parameters.iter().map(|it| it.values().iter().collect()).collect();
        Self {
            api,
            effects,
            examples,
            operations: api.operations_where(|operation| !avoided.contains(&operation.callable)),
            value_sets: api.operations.iter().map(value_sets).collect(),
            long_runs,
            gate: None,
            keeps_to_promises: false,
            random: Random::new(api.seed),
            script: Script::new(),
            objects: Objects::default(),
            few_values: None,
        }
    }

    pub fn within(self, gate: &'a Gate, keeps_to_promises: bool) -> Self {
        Self { gate: Some(gate), keeps_to_promises, ..self }
    }

    pub fn reseeded(self, seed: u64) -> Self {
        Self { random: Random::new(seed), ..self }
    }

    /// Whether a function with no object changes what later calls do.
    pub fn has_shared_state(&self) -> bool {
        !self.mutators(None).is_empty()
    }

    /// A script that tries one operation, unless it cannot be given its objects.
    pub fn trial_of(&mut self, operation: OperationId) -> Option<Plan> {
        let target = self.lead_up_to(operation)?;
        let step = self.script[target].clone();
        let mut touched = step.inputs();
        touched.extend(step.result);
        if self.effects.changes(operation) {
            self.look_at(&touched);
            self.go_on_with(&touched);
        } else if self.one_in(4) {
            // In the student's code it may change something after all.
            self.look_at(&touched);
        }
        self.destroy_all();
        Some(Plan { script: self.take_script(), target: Some(target) })
    }

    /// A script in which every other call follows the operation, to show whether it changed anything.
    pub fn trial_of_effect(&mut self, operation: OperationId) -> Option<Plan> {
        let target = self.lead_up_to(operation).filter(|_| self.operations.contains(&operation))?;
        for receiver in receivers(&self.script[target].inputs()) {
            self.call_everything(receiver);
        }
        Some(Plan { script: self.take_script(), target: Some(target) })
    }

    /// The same on an object that has just been made.
    pub fn trial_of_filling(&mut self, operation: OperationId) -> Option<Plan> {
        self.take_script();
        let receiver = self.create(&[self.api.operations[operation].receiver?], DEEPEST_ARGUMENT)?;
        self.call_at_the_front(operation, Some(receiver), DEEPEST_ARGUMENT);
        let target = if self.script.len() > 1 { 1 } else { self.call(operation, Some(receiver), DEEPEST_ARGUMENT)? };
        self.call_everything(Some(receiver));
        Some(Plan { script: self.take_script(), target: Some(target) })
    }

    /// A script in which every other call follows the longest run of one method.
    pub fn trial_of_growth(&mut self, operation: OperationId) -> Option<Script> {
        self.take_script();
        let receiver = self.create(&[self.api.operations[operation].receiver?], 0)?;
        for _ in 0..*self.long_runs.last().filter(|_| self.operations.contains(&operation))? {
            self.call(operation, Some(receiver), DEEPEST_ARGUMENT);
        }
        self.call_everything(Some(receiver));
        Some(self.take_script())
    }

    fn call_everything(&mut self, receiver: Option<Slot>) {
        let mut calls = self.calls_on(receiver);
        calls.retain(|&id| !self.api.operations[id].takes_objects());
        calls.extend(calls.clone());
        self.random.shuffle(&mut calls);
        for call in calls {
            self.call(call, receiver, DEEPEST_ARGUMENT);
        }
        self.show_to_functions(receiver, |_| true);
    }

    /// Calls the `wanted` functions that take one object, such as one that prints it, on this one.
    fn show_to_functions(&mut self, object: Option<Slot>, wanted: impl Fn(OperationId) -> bool) {
        let Some(object) = object.and_then(|slot| self.objects.get(slot)) else { return };
        let functions = self.operations.iter().filter(|&&id| wanted(id));
        let calls: Script = functions.filter_map(|&id| call_of_function(self.api, id, object)).collect();
        for call in calls {
            self.push(call);
        }
    }

    /// The plan, and then a look at each of its objects.
    pub fn with_looks(&mut self, plan: Plan) -> Plan {
        self.objects = Objects::after(self.api, &plan.script);
        self.script = plan.script;
        let slots = self.objects.slots();
        if !slots.is_empty() {
            self.look_at(&slots);
        }
        self.destroy_all();
        Plan { script: self.take_script(), target: plan.target }
    }

    /// Random calls on a few objects, which show what one call or one object leaves behind for the next.
    pub fn sequence(&mut self) -> Script {
        self.take_script();
        let mut receivers = vec![None];
        if !self.api.fields_of.is_empty() {
            for _ in 0..OBJECTS_PER_SEQUENCE {
                let r#type = ObjectType::new(self.random.below(self.api.fields_of.len()));
                receivers.push(self.create(&[r#type], 0));
            }
        }
        receivers.retain(|&receiver| !self.calls_on(receiver).is_empty());
        for _ in 0..CALLS_PER_SEQUENCE {
            let Some(&receiver) = self.random.pick(&receivers) else { break };
            if let Some(&operation) = self.random.pick(&self.calls_on(receiver)) {
                self.call(operation, receiver, DEEPEST_ARGUMENT);
            }
        }
        self.take_script()
    }

    /// A few calls of one operation that needs no object.
    pub fn run_of(&mut self, operation: OperationId) -> Script {
        self.take_script();
        for _ in 0..CALLS_PER_RUN {
            self.call(operation, None, DEEPEST_ARGUMENT);
        }
        self.take_script()
    }

    fn take_script(&mut self) -> Script {
        (self.objects, self.few_values) = (Objects::default(), None);
        std::mem::take(&mut self.script)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.below(count) == 0
    }

    fn operations_where(&self, wanted: impl Fn(&Operation) -> bool) -> Vec<OperationId> {
        self.operations.iter().copied().filter(|&id| wanted(&self.api.operations[id])).collect()
    }

    /// The methods of an object, or without one the functions that need none.
    fn calls_on(&self, receiver: Option<Slot>) -> Vec<OperationId> {
        let Some(slot) = receiver else {
            return self.operations_where(|operation| operation.stands_alone() && operation.action == Action::Call);
        };
        let Some(r#type) = self.objects.usable(slot) else { return Vec::new() };
        self.operations_where(|it| it.receiver == Some(r#type) && matches!(it.action, Action::Call | Action::Assign))
    }

    fn mutators(&self, receiver: Option<Slot>) -> Vec<OperationId> {
        self.calls_on(receiver).into_iter().filter(|&id| self.effects.changes(id)).collect()
    }

    /// Starts a script that ends in the operation, and gives that step's place.
    fn lead_up_to(&mut self, operation: OperationId) -> Option<usize> {
        self.take_script();
        let receiver = match self.api.operations[operation].receiver {
            Some(r#type) => Some(self.create(&[r#type], 0)?),
            None => None,
        };
        let takes_objects = self.api.operations[operation].takes_objects();
        // One object is found in another, or nearly so, only when both hold the same few values.
        self.few_values = (takes_objects && self.gate.is_some() && self.one_in(3)).then(Vec::new);
        // Two objects differ in just the way that matters only while they are small.
        if takes_objects && self.few_values.is_none() && self.one_in(2) {
            let length = 1 + self.random.below(3);
            self.random_calls(receiver, length, DEEPEST_ARGUMENT);
        } else {
            self.prepare(receiver);
        }
        self.call(operation, receiver, 0)
    }

    /// Appends a call with random arguments, and gives its place. `depth` counts the calls that it is an argument of.
    fn call(&mut self, id: OperationId, receiver: Option<Slot>, depth: usize) -> Option<usize> {
        let operation = &self.api.operations[id];
        let mut arguments = Vec::new();
        for (place, parameter) in operation.parameters.iter().enumerate() {
            arguments.push(match &parameter.domain {
                Domain::Values(_) | Domain::Shaped(_) => self.value(id, place),
                Domain::Objects { may_be_null: true, .. } if self.one_in(8) => Value::Null,
                Domain::Objects { types, .. } => Value::Object(self.object(types, receiver, depth)?),
                Domain::ObjectList { types, may_hold_null } => {
                    self.object_list(types, *may_hold_null, receiver, depth)?
                }
            });
        }
        let accepted = self.effects.accepted(id);
        if !accepted.contains(&arguments) && !accepted.is_empty() {
            arguments.clone_from(&accepted[self.plain_index(accepted.len())]);
        } else if !operation.takes_objects() && !self.examples.is_empty() && self.one_in(3) {
            let given: Vec<&Step> = self.examples.iter().flatten().filter(|step| step.operation == id).collect();
            if let Some(example) = self.random.pick(&given) {
                arguments.clone_from(&example.arguments);
            }
        }
        let result = operation.creates().map(|_| script::free_slot(&self.script));
        let mut step = Step { operation: id, receiver, arguments, result };
        if let Some(gate) = self.gate.filter(|_| operation.has_made_values()) {
            self.make_arguments(gate, &mut step);
        }
        self.push(step)
    }

    /// Makes a step's arguments anew as a whole: now and then, and whenever they have a trait that they should not.
    fn make_arguments(&mut self, gate: &Gate, step: &mut Step) {
        // One open trait at a time shows best which of them a difference needs.
        let is_plain = self.keeps_to_promises || !self.one_in(4);
        let allows = |id| !is_plain || gate.is_promised(id);
        let fits = |arguments: &[Value]| gate.inputs.traits(step.operation, arguments).into_iter().all(allows);
        let accepted = self.effects.accepted(step.operation);
        if !accepted.is_empty() {
            for _ in (0..SHORT_RUN).take_while(|_| is_plain) {
                if !fits(&step.arguments) {
                    step.arguments.clone_from(&accepted[self.plain_index(accepted.len())]);
                }
            }
        } else if (self.one_in(3) || !fits(&step.arguments))
            && let Some(made) = gate.inputs.make(self.api, step.operation, &self.script, &allows, &mut self.random)
        {
            let parameters = &self.api.operations[step.operation].parameters;
            for (place, value) in made.into_iter().enumerate().filter(|(place, _)| parameters[*place].is_made) {
                step.arguments[place] = value;
            }
        }
        if self.effects.changes(step.operation) {
            gate.inputs.avoid_repeat(step, &self.script, &allows);
        }
    }

    fn push(&mut self, step: Step) -> Option<usize> {
        if !self.objects.allow(self.api, &step) {
            return None;
        }
        self.objects.apply(self.api, &step);
        self.script.push(step);
        Some(self.script.len() - 1)
    }

    /// Early places, which hold the plain values, are the likeliest.
    fn plain_index(&mut self, length: usize) -> usize {
        let mut index = self.random.below(length);
        for _ in 0..self.random.below(4) {
            index = index.min(self.random.below(length));
        }
        index
    }

    /// Often it is one that the script has already used, so that searches find things.
    fn value(&mut self, id: OperationId, place: usize) -> Value {
        let values = self.api.operations[id].parameters[place].values();
        if self.one_in(3) {
            let passed = self.script.iter().flat_map(|step| &step.arguments);
            let used: Vec<&Value> = passed.filter(|value| self.value_sets[id][place].contains(value)).collect();
            if let Some(&value) = self.random.pick(&used) {
                return value.clone();
            }
        }
        values[self.plain_index(values.len())].clone()
    }

    /// An object to pass: one that there is, a near copy of the receiver, or a new one.
    fn object(&mut self, types: &[ObjectType], receiver: Option<Slot>, depth: usize) -> Option<Slot> {
        let mut existing = self.objects.slots();
        let is_crowded = existing.len() >= MOST_OBJECTS || depth >= DEEPEST_ARGUMENT;
        existing.retain(|&slot| self.objects.is_usable_as(slot, types));
        if is_crowded || !existing.is_empty() && self.few_values.is_none() && self.one_in(6) {
            return self.random.pick(&existing).copied();
        }
        if let Some(receiver) = receiver.filter(|receiver| existing.contains(receiver) && self.few_values.is_none())
            && self.one_in(2)
            && let Some(twin) = self.twin(receiver)
        {
            let length = self.random.below(3) / 2;
            self.random_calls(Some(twin), length, DEEPEST_ARGUMENT);
            return Some(twin);
        }
        let slot = self.create(types, depth + 1)?;
        if depth == 0 {
            self.prepare(Some(slot));
        } else {
            let length = self.random.below(3);
            self.random_calls(Some(slot), length, DEEPEST_ARGUMENT);
        }
        Some(slot)
    }

    fn object_list(
        &mut self,
        types: &[ObjectType],
        may_hold_null: bool,
        receiver: Option<Slot>,
        depth: usize,
    ) -> Option<Value> {
        let mut items = Vec::new();
        for _ in 0..LIST_LENGTHS[self.random.below(LIST_LENGTHS.len())] {
            let is_null = may_hold_null && self.one_in(6);
            items.push(if is_null { Value::Null } else { Value::Object(self.object(types, receiver, depth)?) });
        }
        Some(Value::List(items))
    }

    fn create(&mut self, types: &[ObjectType], depth: usize) -> Option<Slot> {
        let makers = self.operations_where(|operation| operation.creates().is_some_and(|made| types.contains(&made)));
        let direct: Vec<OperationId> =
            makers.iter().copied().filter(|&id| self.api.operations[id].stands_alone()).collect();
        let must_be_direct = depth >= DEEPEST_ARGUMENT || !direct.is_empty() && !self.one_in(6);
        let maker = *self.random.pick(if must_be_direct { &direct } else { &makers })?;
        let receiver = match self.api.operations[maker].receiver {
            Some(r#type) => Some(self.object(&[r#type], None, depth)?),
            None => None,
        };
        let place = self.call(maker, receiver, depth)?;
        self.script[place].result
    }

    /// Repeats on a new object what was done to `original`, perhaps with one argument changed.
    fn twin(&mut self, original: Slot) -> Option<Slot> {
        let twin = script::free_slot(&self.script);
        let is_own = |step: &&Step| step.own_object() == Some(original);
        let mut steps: Script = self.script.iter().filter(is_own).map(|step| step.replacing(original, twin)).collect();
        let mut with_arguments: Vec<&mut Step> = steps.iter_mut().filter(|step| !step.arguments.is_empty()).collect();
        let changed = self.random.below(3 * with_arguments.len() / 2 + 1);
        if let Some(step) = with_arguments.get_mut(changed) {
            let place = self.random.below(step.arguments.len());
            let values = self.api.operations[step.operation].parameters[place].values();
            if !values.is_empty() {
                step.arguments[place] = self.value(step.operation, place);
            }
        }
        for step in steps {
            self.push(step);
        }
        self.objects.usable(twin).map(|_| twin)
    }

    /// Brings an object to some state.
    fn prepare(&mut self, receiver: Option<Slot>) {
        if self.few_values.is_some() && self.fill_with_few_values(receiver).is_some() {
            return;
        }
        match self.random.below(8) {
            0 => {}
            1..=3 => {
                let length = 1 + self.random.below(6);
                self.random_calls(receiver, length, 1);
            }
            _ => self.fill_and_empty(receiver),
        }
    }

    /// A run of one operation that puts in one of two values, at the front if it takes a position. The first object is
    /// the longest.
    fn fill_with_few_values(&mut self, receiver: Option<Slot>) -> Option<()> {
        let inputs = &self.gate?.inputs;
        let mut fillers = self.mutators(receiver);
        fillers.retain(|&id| inputs.put(id).is_some() && self.effects.fills(id));
        let filler = *self.random.pick(&fillers)?;
        let (place, parameters) = (inputs.put(filler)?, &self.api.operations[filler].parameters);
        let mut few = self.few_values.clone()?;
        let count = if few.is_empty() { 3 + self.random.below(3) } else { 1 + self.random.below(3) };
        few.retain(|value| self.value_sets[filler][place].contains(value));
        while few.len() < 2 {
            few.push(self.value(filler, place));
        }
        for _ in 0..count {
            let index = self.call(filler, receiver, DEEPEST_ARGUMENT)?;
            for at in (0..parameters.len()).filter(|at| inputs.is_position(filler, *at)) {
                self.script[index].arguments[at] = Value::Int(0);
            }
            self.script[index].arguments[place] = few[self.random.below(2)].clone();
        }
        self.few_values = Some(few);
        Some(())
    }

    fn random_calls(&mut self, receiver: Option<Slot>, length: usize, depth: usize) {
        let mutators = self.mutators(receiver);
        for _ in 0..length {
            if let Some(&operation) = self.random.pick(&mutators) {
                self.call(operation, receiver, depth);
            }
        }
    }

    /// Runs of one operation, long enough to fill a container, to empty it, and to fill it again.
    fn fill_and_empty(&mut self, receiver: Option<Slot>) {
        let mutators = self.mutators(receiver);
        let mut fillers = mutators.clone();
        fillers.retain(|&id| {
            !self.api.operations[id].parameters.is_empty() && self.api.operations[id].action == Action::Call
        });
        if fillers.is_empty() {
            fillers.clone_from(&mutators);
        }
        let (Some(&filler), Some(&emptier)) = (self.random.pick(&fillers), self.random.pick(&mutators)) else { return };
        let is_long = self.one_in(8);
        let count = match self.random.pick(&self.long_runs) {
            Some(&count) if is_long => count,
            _ => 1 + self.random.below(SHORT_RUN),
        };
        let removed = [count, count + 1, self.random.below(count + 1), 1][self.random.below(4)];
        let runs = [(filler, count), (emptier, removed), (filler, 1 + self.random.below(count))];
        let depth = if is_long { DEEPEST_ARGUMENT } else { 1 };
        self.call_at_the_front(filler, receiver, depth);
        for (operation, count) in runs.into_iter().take(1 + self.random.below(4) * 2 / 3) {
            // A container that takes in itself doubles with every call, too.
            let multiplies = self.effects.multiplies(operation) || self.api.operations[operation].takes_objects();
            let most = if multiplies { LONGEST_MULTIPLYING_RUN } else { count };
            for _ in 0..count.min(most) {
                self.call(operation, receiver, depth);
            }
        }
    }

    fn is_allowed(&self, operation: OperationId, place: usize, value: &Value) -> bool {
        let mut arguments = self.api.operations[operation].plainest_arguments();
        arguments[place] = value.clone();
        let gate = self.gate.filter(|_| self.keeps_to_promises);
        gate.is_none_or(|gate| gate.inputs.traits(operation, &arguments).into_iter().all(|id| gate.is_promised(id)))
    }

    /// An empty container takes an item only at position 0, which chance would seldom pick. So an operation with several
    /// parameters is often called with 0 for one of them.
    fn call_at_the_front(&mut self, operation: OperationId, receiver: Option<Slot>, depth: usize) {
        const FRONT: Value = Value::Int(0);
        let parameters = &self.api.operations[operation].parameters;
        let places: Vec<usize> = (0..parameters.len())
            .filter(|&at| parameters[at].values().contains(&FRONT) && self.is_allowed(operation, at, &FRONT))
            .collect();
        if parameters.len() > 1
            && !self.one_in(4)
            && let Some(&place) = self.random.pick(&places)
            && let Some(index) = self.call(operation, receiver, depth)
        {
            self.script[index].arguments[place] = FRONT;
        }
    }

    /// Calls the observers of each object, or without any those that need none.
    fn look_at(&mut self, slots: &[Slot]) {
        for receiver in receivers(slots) {
            let mut observers = self.calls_on(receiver);
            observers.retain(|&id| !self.effects.changes(id) && !self.api.operations[id].takes_objects());
            self.random.shuffle(&mut observers);
            for observer in observers.into_iter().take(MOST_OBSERVERS) {
                let has_arguments = !self.api.operations[observer].parameters.is_empty();
                for _ in 0..if has_arguments { LOOKS_PER_OBSERVER } else { 1 } {
                    self.call(observer, receiver, DEEPEST_ARGUMENT);
                }
            }
            let effects = self.effects;
            self.show_to_functions(receiver, |id| !effects.changes(id));
        }
    }

    /// Some state shows only in what later changes do, and two objects may wrongly share their contents.
    fn go_on_with(&mut self, touched: &[Slot]) {
        let chosen = self.random.pick(touched).copied();
        match self.random.below(4) {
            0 => return,
            1 if touched.len() > 1 => {
                if let Some(slot) = chosen {
                    self.destroy(slot);
                }
            }
            _ => {
                if let Some(slot) = chosen.filter(|&slot| self.objects.usable(slot).is_none())
                    && let Some(assignment) = self.way_to(Action::Assign, slot)
                {
                    self.call(assignment, chosen, 1);
                }
                let length = 1 + self.random.below(4);
                self.random_calls(chosen, length, 1);
            }
        }
        self.look_at(touched);
    }

    /// One of the operations that do this to an object, which may have been moved from.
    fn way_to(&mut self, action: Action, slot: Slot) -> Option<OperationId> {
        let r#type = self.objects.all().find(|(other, _)| *other == slot).map(|(_, r#type)| r#type);
        let ways = self.operations_where(|it| it.action == action && it.receiver == r#type);
        self.random.pick(&ways).copied()
    }

    fn destroy(&mut self, slot: Slot) {
        if let Some(destructor) = self.way_to(Action::Destroy, slot) {
            self.push(Step::call(destructor, slot, self.api.operations[destructor].plainest_arguments()));
        }
    }

    /// The newest goes first, as at the end of a block.
    fn destroy_all(&mut self) {
        for slot in self.objects.slots().into_iter().rev() {
            self.destroy(slot);
        }
    }
}
