//! Turns an assignment's functions into the engine's operations, and its examples into scripts.

use std::collections::BTreeMap;

use anyhow::Result;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::constants;
use super::examples::{self, Call};
use super::literal::{self, tables};
use super::outline::Outline;
use crate::calls::{Binder, NO_OBJECT, Scripts};
use crate::exit::bad_input;
use crate::languages::python::assignment::{FollowUp, Form, Function, PythonAssignment};
use crate::manifest::calls::at_least;
use crate::model::Shape;
use crate::model::{
    Action, Api, Callable, CallableId, Domain, ObjectType, Operation, OperationId, Parameter, Passing, Script, Value,
};

const LONGEST_RUN: usize = 12;

/// One way to call a function.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub function: CallableId,
    /// The class that it is called on, or that it constructs.
    pub class: Option<String>,
    /// The places of the parameters that are passed, each with its class if it is given an object.
    pub passed: Vec<(usize, Option<String>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<FollowUp>,
}

pub struct Interface<'a> {
    pub assignment: &'a PythonAssignment,
    pub classes: IndexVec<ObjectType, String>,
    pub usages: IndexVec<OperationId, Usage>,
    domains: IndexVec<OperationId, Vec<Domain>>,
    /// The instructor's own.
    pub examples: Vec<Script>,
    /// The solution's functions and classes.
    pub outline: Outline,
    /// The examples' import statements.
    pub imports: Vec<String>,
}

/// The required parameters alone, then with each optional one, then with all.
fn usual_arguments(function: &Function) -> Vec<Vec<(usize, Option<String>)>> {
    let parameters = &function.parameters;
    let can_be_passed = |at: &usize| parameters[*at].takes_data() || parameters[*at].object.is_some();
    let (optional, required): (Vec<usize>, Vec<usize>) =
        (0..parameters.len()).filter(can_be_passed).partition(|&at| parameters[at].optional);
    let mut choices = vec![Vec::new()];
    choices.extend(optional.iter().map(|&at| vec![at]));
    choices.push(optional);
    let mut lists = Vec::new();
    for choice in choices {
        let mut places = [required.clone(), choice].concat();
        places.sort_unstable();
        let object = |at: usize, prefers_objects: bool| {
            parameters[at].object.clone().filter(|_| prefers_objects || !parameters[at].takes_data())
        };
        lists.extend([false, true].map(|prefers| places.iter().map(|&at| (at, object(at, prefers))).collect()));
    }
    lists
}

impl<'a> Interface<'a> {
    /// Scripts that are added later must be among `more`, so that there is an operation for each of their calls.
    pub fn new(assignment: &'a PythonAssignment, more: &[Vec<Call>]) -> Result<Self> {
        let constructors = assignment.functions.iter().filter(|function| function.is_constructor());
        let mut interface = Self {
            assignment,
            classes: constructors.flat_map(Function::all_classes).collect(),
            usages: IndexVec::new(),
            domains: IndexVec::new(),
            examples: Vec::new(),
            outline: Outline::of(&assignment.solution),
            imports: Vec::new(),
        };
        for (id, function) in assignment.functions.iter_enumerated() {
            let mut classes: Vec<Option<String>> = function.all_classes().into_iter().map(Some).collect();
            if classes.is_empty() {
                classes.push(None);
            }
            for class in classes {
                for passed in usual_arguments(function) {
                    for way in 0..function.follow_ups.len().max(1) {
                        let follow_ups = function.follow_ups.get(way).cloned().unwrap_or_default();
                        let usage = Usage { function: id, class: class.clone(), passed: passed.clone(), follow_ups };
                        interface.add(usage, &[])?;
                    }
                }
            }
        }
        let examples = interface.read(&assignment.examples, true);
        let found = interface.read(&assignment.found, true);
        for call in [examples.calls(), found.calls(), more.to_vec()].concat().concat() {
            let given: Vec<&Value> = call.arguments.values().map(|argument| &argument.value).collect();
            interface.add(interface.usage_of(&call), &given)?;
        }
        interface.imports.clone_from(&examples.imports);
        interface.examples = interface.bound(examples).calls();
        Ok(interface)
    }

    pub fn read(&self, text: &str, spares_methods: bool) -> Scripts<Call> {
        let names =
            self.outline.definitions.iter().map(|it| &it.name).chain(self.outline.classes.iter().map(|it| &it.name));
        examples::read(&self.assignment.functions.raw, &names.cloned().collect::<Vec<_>>(), spares_methods, text)
    }

    /// A script ends at a call for which there is no operation.
    pub fn bound(&self, Scripts { scripts, imports, errors }: Scripts<Call>) -> Scripts {
        let api = Api { operations: self.operations(), ..Api::default() };
        let mut bound = Scripts { scripts: Vec::new(), imports, errors };
        for calls in scripts {
            let mut binder = Binder::new(&api);
            let unbound = calls.into_iter().find(|(line, call)| !self.bind(*line, call, &mut binder));
            bound.errors.extend(unbound.map(|(line, _)| (line, NO_OBJECT.to_owned())));
            bound.scripts.push(binder.finish());
        }
        bound
    }

    /// Adds the operations that only the examples have, for a kit, which has no examples.
    pub fn add_usages(&mut self, usages: Vec<Usage>) -> Result<()> {
        for usage in usages {
            let function = self.assignment.functions.get(usage.function);
            if function.is_some_and(|it| usage.passed.iter().all(|(at, _)| *at < it.parameters.len())) {
                self.add(usage.clone(), &vec![&Value::Null; usage.passed.len()])?;
            }
        }
        Ok(())
    }

    /// A returned function that a script leaves alone is called as in the first example, since nothing else shows it.
    fn usage_of(&self, call: &Call) -> Usage {
        let passed = call.arguments.iter().map(|(at, argument)| (*at, argument.class.clone())).collect();
        let function = CallableId::new(call.function);
        let usual = self.assignment.functions[function].follow_ups.first().filter(|_| call.follow_ups.is_empty());
        Usage { function, class: call.class.clone(), passed, follow_ups: usual.unwrap_or(&call.follow_ups).clone() }
    }

    /// Says whether the call could be added.
    fn bind(&self, line: usize, call: &Call, binder: &mut Binder<'_>) -> bool {
        let Some(operation) = self.usages.position(|usage| *usage == self.usage_of(call)) else { return false };
        let value = |(at, argument): (&usize, &examples::Argument)| {
            let maker = self.function(operation).parameters[*at].maker.as_ref();
            let table = maker.and_then(|maker| tables::taken_apart(&argument.value).filter(|(own, _)| own == maker));
            table.map_or(argument.value.clone(), |(_, data)| data)
        };
        binder.line = line;
        binder.add(operation, call.receiver, call.arguments.iter().map(value).collect(), None)
    }

    /// The graded functions by which the examples make the arguments of this one.
    pub fn makers_of_arguments(&self, function: &Function) -> Vec<CallableId> {
        let steps = self.examples.iter().flatten().filter(|step| self.function(step.operation).name == function.name);
        let code: String =
            steps.flat_map(|step| &step.arguments).filter(|it| literal::has_code(it)).map(literal::spell).collect();
        let is_called =
            |other: &Function| other.name != function.name && code.contains(&format!("{}(", other.subject()));
        self.assignment.functions.iter_enumerated().filter(|(_, other)| is_called(other)).map(|(id, _)| id).collect()
    }

    pub fn object_type(&self, class: &str) -> Option<ObjectType> {
        self.classes.position(|known| known == class)
    }

    /// A parameter that has no values of its own takes the one that is `given`.
    fn add(&mut self, usage: Usage, given: &[&Value]) -> Result<()> {
        let function = &self.assignment.functions[usage.function];
        let receiver = usage.class.iter().filter(|_| function.form != Form::Static);
        let mut classes = usage.passed.iter().filter_map(|(_, class)| class.as_ref()).chain(receiver);
        if self.usages.contains(&usage) || classes.any(|class| self.object_type(class).is_none()) {
            return Ok(());
        }
        let mut domains = Vec::new();
        for (place, (at, class)) in usage.passed.iter().enumerate() {
            if let Some(class) = class {
                let types = self.object_type(class).into_iter().collect();
                domains.push(Domain::Objects { types, passing: Passing::Borrowed, may_be_null: false });
                continue;
            }
            let parameter = &function.parameters[*at];
            if parameter.made {
                domains.push(Domain::Shaped(parameter.shape.clone().unwrap_or(Shape::Unknown)));
                continue;
            }
            let mut values = Vec::new();
            for written in &parameter.values {
                let unreadable = || format!("{}: `{written}` is no Python value", self.assignment.place_of(written));
                values.push(literal::parse(written.get_ref()).ok_or_else(|| bad_input(unreadable()))?);
            }
            if values.is_empty() {
                values.extend(given.get(place).copied().cloned());
            }
            let values = at_least(values, parameter.at_least);
            if values.is_empty() {
                return Ok(());
            }
            domains.push(Domain::Values(values.into()));
        }
        self.usages.push(usage);
        self.domains.push(domains);
        Ok(())
    }

    pub fn function(&self, operation: OperationId) -> &'a Function {
        &self.assignment.functions[self.usages[operation].function]
    }

    /// The class of the object that an operation gives the script.
    pub fn made_by(&self, operation: OperationId) -> Option<ObjectType> {
        let function = self.function(operation);
        let made = if function.is_constructor() { &self.usages[operation].class } else { &function.creates };
        self.object_type(made.as_ref()?)
    }

    pub fn receiver_of(&self, operation: OperationId) -> Option<ObjectType> {
        let function = self.function(operation);
        let class = self.usages[operation].class.as_ref();
        self.object_type(class.filter(|_| !function.is_constructor() && function.form != Form::Static)?)
    }

    fn operations(&self) -> IndexVec<OperationId, Operation> {
        let operation = |(id, usage): (OperationId, &Usage)| {
            let parameter = |(domain, (at, _)): (&Domain, &(usize, _))| {
                Parameter::new(self.function(id).parameters[*at].name.get_ref().trim_start_matches('*'), domain.clone())
            };
            Operation {
                callable: usage.function,
                receiver: self.receiver_of(id),
                parameters: self.domains[id].iter().zip(&usage.passed).map(parameter).collect(),
                action: self.made_by(id).map_or(Action::Call, Action::Create),
            }
        };
        self.usages.iter_enumerated().map(operation).collect()
    }

    pub fn api(&self) -> Api {
        let callable = |function: &Function| {
            let code = constants::reached_code(function, &self.outline, &self.assignment.solution);
            let constants = constants::in_code(if self.assignment.is_listed { "" } else { &code });
            Callable { points: function.points.into(), constants: constants.into(), ..Callable::default() }
        };
        Api {
            callables: self.assignment.functions.iter().map(callable).collect(),
            operations: self.operations(),
            fields_of: self.classes.iter().map(|_| Vec::new()).collect(),
            seed: self.assignment.tables.seed,
            tolerance: self.assignment.tables.tolerance,
            partial_credit: self.assignment.tables.partial_credit,
            longest_run: LONGEST_RUN,
            ..Api::default()
        }
    }

    /// For each class, the operations that show what one of its objects holds when it is part of a result.
    pub fn shown(&self) -> BTreeMap<&str, Vec<OperationId>> {
        let mut shown: BTreeMap<&str, Vec<OperationId>> = BTreeMap::new();
        for (id, usage) in self.usages.iter_enumerated() {
            let function = self.function(id);
            let is_data = matches!(function.form, Form::Attribute | Form::Property) && function.creates.is_none();
            if let Some(class) = &usage.class
                && !function.result.is_random()
                && (is_data || ["__str__", "__repr__"].contains(&function.own_name()))
            {
                shown.entry(class).or_default().push(id);
            }
        }
        shown
    }
}
