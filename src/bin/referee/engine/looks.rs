//! The calls with which an object's state is examined. Their arguments come from the script that made the object.

use std::mem::discriminant;

use super::distinct;
use super::generate::cover;
use super::suite::Suite;
use crate::model::script::Object;
use crate::model::{Action, Api, Callables, Domain, OperationId, Parameter, Passing, Script, Step, Value};

const PLAIN_VALUES: usize = 2;
/// Small numbers are likely to be positions, and a shrunk script holds few items.
const POSITIONS: std::ops::RangeInclusive<i128> = 0..=3;
const MOST_VALUES: usize = 16;
/// The looks ask about every value of a script that has no more than this many.
pub const MOST_VALUES_SEEN: usize = 12;
const MOST_CALLS_PER_OPERATION: usize = 16;

fn values_near(parameter: &Parameter, script: &[Step]) -> Vec<Value> {
    let mut wanted: Vec<Value> = POSITIONS.map(Value::Int).collect();
    for argument in script.iter().rev().flat_map(|step| &step.arguments) {
        wanted.push(argument.clone());
        if let Value::List(items) = argument {
            wanted.extend(items.iter().cloned());
        }
    }
    wanted.extend(parameter.values().iter().take(PLAIN_VALUES).cloned());
    let is_alike = |value: &Value| !value.is_container() && discriminant(value) == discriminant(&parameter.values()[0]);
    let may_be_passed = |value: &Value| parameter.is_made && is_alike(value) || parameter.values().contains(value);
    distinct(wanted.into_iter().filter(may_be_passed)).take(MOST_VALUES).collect()
}

/// The call of a function that takes this one object, such as one that prints it, with the plainest other arguments.
pub fn call_of_function(api: &Api, id: OperationId, object: Object) -> Option<Step> {
    let operation = Some(&api.operations[id]).filter(|it| it.receiver.is_none() && it.action == Action::Call)?;
    let argument = |parameter: &Parameter| match &parameter.domain {
        Domain::Values(values) => Some(values[0].clone()),
        Domain::Objects { types, passing: Passing::Borrowed, .. } if types.contains(&object.r#type) => {
            Some(Value::Object(object.slot))
        }
        Domain::Objects { .. } | Domain::ObjectList { .. } | Domain::Shaped(_) => None,
    };
    let arguments: Vec<Value> = operation.parameters.iter().map(argument).collect::<Option<_>>()?;
    let takes_it_once = arguments.iter().flat_map(Value::slots).count() == 1;
    takes_it_once.then_some(Step { operation: id, receiver: None, arguments, result: None })
}

impl Suite {
    /// Lists of arguments for an operation that takes no object: the script's own, then combinations of its values.
    pub(super) fn arguments_near(&self, operation: OperationId, script: &[Step]) -> Vec<Vec<Value>> {
        let parameters = &self.api.operations[operation].parameters;
        let values: Vec<Vec<Value>> = parameters.iter().map(|parameter| values_near(parameter, script)).collect();
        let sizes: Vec<usize> = values.iter().map(Vec::len).collect();
        let mut rows = cover(&sizes, MOST_CALLS_PER_OPERATION, &mut pieces::Random::new(self.api.seed));
        rows.sort_by_key(|row| row.iter().sum::<usize>());
        let own = script.iter().rev().filter(|step| step.operation == operation).map(|step| step.arguments.clone());
        let combined = rows.iter().map(|row| row.iter().zip(&values).map(|(&at, list)| list[at].clone()).collect());
        distinct(own.chain(combined)).take(MOST_CALLS_PER_OPERATION).collect()
    }

    fn calls_near(&self, object: Object, script: &[Step], wanted: impl Fn(OperationId) -> bool) -> Script {
        let mut calls = Script::new();
        for (id, operation) in self.api.operations.iter_enumerated() {
            let is_method = operation.receiver == Some(object.r#type) && operation.action == Action::Call;
            if is_method && !operation.takes_objects() && wanted(id) {
                let lists = self.arguments_near(id, script);
                calls.extend(lists.into_iter().map(|arguments| Step::call(id, object.slot, arguments)));
            }
        }
        calls
    }

    fn is_allowed(&self, operation: OperationId, avoided: &Callables) -> bool {
        let callable = self.api.operations[operation].callable;
        !avoided.contains(&callable) && !self.left_out.contains_key(&(callable, crate::model::Fault::Unrepeatable))
    }

    /// Calls that change nothing.
    pub(super) fn looks(&self, object: Object, script: &[Step], avoided: &Callables) -> Script {
        let is_wanted = |id| !self.effects.changes(id) && self.is_allowed(id, avoided);
        let functions = self.api.operations.indices().filter(|&id| is_wanted(id));
        let mut looks = self.calls_near(object, script, is_wanted);
        looks.extend(functions.filter_map(|id| call_of_function(&self.api, id, object)));
        looks
    }

    /// The looks and the changes that call one of `callables`.
    pub(super) fn calls_to(&self, callables: &Callables, object: Object, script: &[Step]) -> Script {
        let others = self.api.callables.indices().filter(|id| !callables.contains(id)).collect();
        [self.looks(object, script, &others), self.changes(object, script, &others)].concat()
    }

    /// Calls that may change the object, each to be made on its own.
    pub(super) fn changes(&self, object: Object, script: &[Step], avoided: &Callables) -> Script {
        self.calls_near(object, script, |id| self.effects.changes(id) && self.is_allowed(id, avoided))
    }
}
