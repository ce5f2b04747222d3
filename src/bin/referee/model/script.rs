//! Scripts of calls, and the edits that keep one well formed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Action, Api, CallableId, Callables, Domain, ObjectType, OperationId, Passing, Slot, Value};

pub type Script = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Step {
    pub operation: OperationId,
    pub receiver: Option<Slot>,
    pub arguments: Vec<Value>,
    /// The object that it creates.
    pub result: Option<Slot>,
}

impl Step {
    pub fn call(operation: OperationId, receiver: Slot, arguments: Vec<Value>) -> Self {
        Self { operation, receiver: Some(receiver), arguments, result: None }
    }

    pub fn create(operation: OperationId, result: Slot, arguments: Vec<Value>) -> Self {
        Self { operation, receiver: None, arguments, result: Some(result) }
    }

    pub fn callable(&self, api: &Api) -> CallableId {
        api.operations[self.operation].callable
    }

    /// The objects that must exist before it, each once and the receiver first.
    pub fn inputs(&self) -> Vec<Slot> {
        let mut inputs: Vec<Slot> = self.receiver.into_iter().collect();
        for slot in self.arguments.iter().flat_map(Value::slots) {
            if !inputs.contains(&slot) {
                inputs.push(slot);
            }
        }
        inputs
    }

    /// The object that it creates, or else the one that it is called on.
    pub fn own_object(&self) -> Option<Slot> {
        self.result.or(self.receiver)
    }

    pub fn touches(&self, slot: Slot) -> bool {
        self.result == Some(slot) || self.inputs().contains(&slot)
    }

    /// Whether it involves more than one object.
    pub fn joins_objects(&self) -> bool {
        self.inputs().len() + usize::from(self.result.is_some()) > 1
    }

    /// The same step on other objects.
    pub fn renamed(&self, rename: impl Fn(Slot) -> Slot) -> Self {
        let mut step = self.clone();
        step.receiver = step.receiver.map(&rename);
        step.result = step.result.map(&rename);
        step.arguments.iter_mut().for_each(|argument| rename_in(argument, &rename));
        step
    }

    pub fn replacing(&self, old: Slot, new: Slot) -> Self {
        self.renamed(|slot| if slot == old { new } else { slot })
    }
}

fn rename_in(value: &mut Value, rename: &dyn Fn(Slot) -> Slot) {
    match value {
        Value::Object(slot) => *slot = rename(*slot),
        Value::List(items) => items.iter_mut().for_each(|item| rename_in(item, rename)),
        _ => {}
    }
}

/// One object of a script.
#[derive(Clone, Copy)]
pub struct Object {
    pub slot: Slot,
    pub r#type: ObjectType,
}

/// The objects that exist at some point of a script.
#[derive(Clone, Default)]
pub struct Objects {
    types: BTreeMap<Slot, ObjectType>,
    moved: Vec<Slot>,
}

impl Objects {
    pub fn after(api: &Api, script: &[Step]) -> Self {
        let mut objects = Self::default();
        for step in script {
            objects.apply(api, step);
        }
        objects
    }

    /// Those that were moved from are among them.
    pub fn all(&self) -> impl Iterator<Item = (Slot, ObjectType)> {
        self.types.iter().map(|(slot, r#type)| (*slot, *r#type))
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.types.keys().copied().collect()
    }

    /// The type of an object whose contents are specified.
    pub fn usable(&self, slot: Slot) -> Option<ObjectType> {
        self.types.get(&slot).copied().filter(|_| !self.moved.contains(&slot))
    }

    /// The object in a slot, if it is usable.
    pub fn get(&self, slot: Slot) -> Option<Object> {
        self.usable(slot).map(|r#type| Object { slot, r#type })
    }

    pub fn is_usable_as(&self, slot: Slot, types: &[ObjectType]) -> bool {
        self.usable(slot).is_some_and(|r#type| types.contains(&r#type))
    }

    pub fn allow(&self, api: &Api, step: &Step) -> bool {
        let operation = &api.operations[step.operation];
        let receiver = step.receiver.and_then(|slot| match operation.action {
            Action::Assign | Action::Destroy => self.types.get(&slot).copied(),
            _ => self.usable(slot),
        });
        if receiver != operation.receiver {
            return false;
        }
        operation.parameters.iter().zip(&step.arguments).all(|(parameter, argument)| {
            if let Domain::ObjectList { types, .. } = &parameter.domain {
                return argument.slots().into_iter().all(|slot| self.is_usable_as(slot, types));
            }
            let (Domain::Objects { types, passing, .. }, Value::Object(slot)) = (&parameter.domain, argument) else {
                return true;
            };
            let uses = step.arguments.iter().flat_map(Value::slots).filter(|other| other == slot).count();
            let is_used_twice = step.receiver == Some(*slot) || uses > 1;
            self.is_usable_as(*slot, types) && (*passing == Passing::Borrowed || !is_used_twice)
        })
    }

    pub fn apply(&mut self, api: &Api, step: &Step) {
        let operation = &api.operations[step.operation];
        for (parameter, argument) in operation.parameters.iter().zip(&step.arguments) {
            match (&parameter.domain, argument) {
                (Domain::Objects { passing: Passing::Moved, .. }, Value::Object(slot)) => self.moved.push(*slot),
                (Domain::Objects { passing: Passing::Given, .. }, Value::Object(slot)) => _ = self.types.remove(slot),
                _ => {}
            }
        }
        match (operation.action, step.receiver, step.result) {
            (Action::Create(made), _, Some(slot)) => _ = self.types.insert(slot, made),
            (Action::Assign, Some(slot), _) => self.moved.retain(|other| *other != slot),
            (Action::Destroy, Some(slot), _) => _ = self.types.remove(&slot),
            _ => {}
        }
    }
}

/// The places of the steps that are `wanted`, less those that then have no object to work on.
pub fn remaining(api: &Api, script: &[Step], wanted: impl Fn(usize, &Step) -> bool) -> Vec<usize> {
    let mut objects = Objects::default();
    let mut kept = Vec::new();
    for (index, step) in script.iter().enumerate() {
        if wanted(index, step) && objects.allow(api, step) {
            objects.apply(api, step);
            kept.push(index);
        }
    }
    kept
}

/// A well-formed script of the steps that are `wanted`.
pub fn filtered(api: &Api, script: &[Step], wanted: impl Fn(usize, &Step) -> bool) -> Script {
    remaining(api, script, wanted).into_iter().map(|index| script[index].clone()).collect()
}

/// The script with its objects numbered in the order in which they are created.
pub fn renumbered(script: &[Step]) -> Script {
    let order: Vec<Slot> = script.iter().filter_map(|step| step.result).collect();
    let place = |slot: Slot| order.iter().position(|other| *other == slot).map_or(slot, Slot::new);
    script.iter().map(|step| step.renamed(place)).collect()
}

/// A slot that the script does not use.
pub fn free_slot(script: &[Step]) -> Slot {
    script.iter().filter_map(|step| step.result).max().map_or(Slot::new(0), |last| last + 1)
}

pub fn callables(api: &Api, script: &[Step]) -> Callables {
    script.iter().map(|step| step.callable(api)).collect()
}
