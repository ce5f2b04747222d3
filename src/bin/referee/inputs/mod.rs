//! Makes, varies and shrinks the arguments of a whole call, and tells its traits. It serves every language.
//!
//! A language gives each parameter's [`Shape`](crate::model::Shape) and the solution's constants. The examples say the
//! rest. Values are legal by construction, and shrink only to what could have been made.

mod call;
mod infer;
mod make;
mod number;
mod objects;
mod part;
mod sequence;
mod shrink;
#[cfg(test)]
mod tests;
mod text;

use index_vec::IndexVec;
use pieces::Random;

use crate::model::{
    Api, Constants, Domain, Operation, OperationId, Script, Shape, Step, Trait, TraitId, TraitKind, Traits, Value,
};
use call::Call;
pub use infer::shape as shape_of;
use make::Maker;
use objects::ObjectTraits;
use part::Learner;
pub use shrink::weight;

/// How many values a parameter is given to draw from, with the promised traits and with any.
const POOL: usize = 16;
const OPEN_POOL: usize = 10;

pub type Allows<'a> = &'a dyn Fn(TraitId) -> bool;

pub struct Inputs {
    /// Every trait that a call can have.
    pub table: IndexVec<TraitId, Trait>,
    calls: IndexVec<OperationId, Call>,
    objects: IndexVec<OperationId, ObjectTraits>,
}

/// The values that the examples give one parameter, in whichever way its callable is called.
fn samples<'e>(api: &Api, examples: &'e [Script], operation: &Operation, place: usize) -> Vec<&'e Value> {
    let wanted = &operation.parameters[place];
    let Domain::Shaped(shape) = &wanted.domain else { return Vec::new() };
    let of = |is_wanted: &dyn Fn(&Operation) -> bool| {
        let mut found = Vec::new();
        for step in examples.iter().flatten().filter(|step| is_wanted(&api.operations[step.operation])) {
            for (parameter, argument) in api.operations[step.operation].parameters.iter().zip(&step.arguments) {
                let is_alike = matches!(&parameter.domain, Domain::Shaped(other) if other == shape);
                found.extend((parameter.name == wanted.name && is_alike).then_some(argument));
            }
        }
        found
    };
    let own = of(&|other| other.callable == operation.callable);
    // A method with no example of its own takes what a namesake in its class was given.
    if own.is_empty() && operation.receiver.is_some() { of(&|other| other.receiver == operation.receiver) } else { own }
}

/// An operation's own constants. One that takes a board knows the symbols of every function that takes that board.
fn constants(api: &Api, operation: &Operation) -> Constants {
    let boards = |it: &Operation| -> Vec<Shape> {
        let shapes = it
            .parameters
            .iter()
            .filter_map(|it| if let Domain::Shaped(shape) = &it.domain { Some(shape) } else { None });
        shapes.filter(|shape| shape.is_board()).cloned().collect()
    };
    let own = boards(operation);
    let mut constants = Constants::clone(&api.callables[operation.callable].constants);
    for other in api.operations.iter().filter(|other| boards(other).iter().any(|board| own.contains(board))) {
        for symbol in api.callables[other.callable].constants.texts.iter().filter(|text| text.len() == 1) {
            if !constants.texts.contains(symbol) {
                constants.texts.push(symbol.clone());
            }
        }
    }
    constants
}

impl Inputs {
    pub fn new(api: &Api, examples: &[Script]) -> Self {
        let mut inputs = Self { table: IndexVec::new(), calls: IndexVec::new(), objects: IndexVec::new() };
        for (id, operation) in api.operations.iter_enumerated() {
            let constants = &constants(api, operation);
            let mut learner = Learner { callable: operation.callable, constants, table: &mut inputs.table };
            let samples: Vec<_> =
                (0..operation.parameters.len()).map(|place| samples(api, examples, operation, place)).collect();
            let own = examples.iter().flatten().filter(|step| step.operation == id).map(|step| step.arguments.clone());
            let call = Call::new(&mut learner, &operation.parameters, &samples, own.collect());
            inputs.objects.push(ObjectTraits::new(&mut learner, operation, &call));
            inputs.calls.push(call);
        }
        inputs
    }

    pub fn of_kind(&self, operation: &Operation, kind: TraitKind) -> Option<TraitId> {
        self.table.position(|known| known.callable == operation.callable && known.kind == kind)
    }

    /// The place of the argument that a method puts into its object.
    pub fn put(&self, operation: OperationId) -> Option<usize> {
        self.calls[operation].put
    }

    pub fn is_position(&self, operation: OperationId, place: usize) -> bool {
        self.calls[operation].positions.contains(&place)
    }

    /// Whether arguments that were put together in another way belong together.
    pub fn is_legal(&self, step: &Step) -> bool {
        self.calls[step.operation].have_one_length(&step.arguments)
    }

    /// Whether each argument is of its parameter's type.
    pub fn takes(&self, operation: OperationId, arguments: &[Value]) -> bool {
        self.calls[operation].takes(arguments)
    }

    /// Those of its arguments alone.
    pub fn traits(&self, operation: OperationId, arguments: &[Value]) -> Traits {
        self.calls[operation].traits(arguments)
    }

    /// Arguments that have only allowed traits. They may use values of `earlier` steps. Objects are left as null.
    pub fn make(
        &self,
        api: &Api,
        operation: OperationId,
        earlier: &[Step],
        allows: Allows<'_>,
        random: &mut Random,
    ) -> Option<Vec<Value>> {
        let mut used = Vec::new();
        earlier.iter().rev().take(POOL).flat_map(|step| &step.arguments).for_each(|it| make::leaves(it, &mut used));
        self.calls[operation].make(&api.operations[operation].parameters, None, &mut Maker { random, allows, used })
    }

    pub fn vary(&self, api: &Api, step: &Step, allows: Allows<'_>, random: &mut Random) -> Option<Vec<Value>> {
        let maker = &mut Maker { random, allows, used: Vec::new() };
        self.calls[step.operation].make(&api.operations[step.operation].parameters, Some(&step.arguments), maker)
    }

    /// Lists of arguments that are one edit plainer.
    pub fn simpler(&self, step: &Step) -> Vec<Vec<Value>> {
        self.calls[step.operation].simpler(&step.arguments)
    }

    /// Gives each shaped parameter a list of values, those with promised traits first and the plainest first among them.
    pub fn fill(&self, api: &mut Api, is_promised: Allows<'_>) {
        let random = &mut Random::new(api.seed);
        for (operation, call) in api.operations.iter_mut().zip(&self.calls) {
            for (place, (parameter, part)) in operation.parameters.iter_mut().zip(&call.parts).enumerate() {
                let Some(part) = part else { continue };
                let mut pool: Vec<Value> = Vec::new();
                for (allows, count) in [(is_promised, POOL), (&|_| true, OPEN_POOL)] {
                    let mut maker = Maker { random, allows, used: Vec::new() };
                    let mut values: Vec<Value> = (0..2 * count).map(|_| maker.any(part)).collect();
                    values.extend(call.examples.iter().take(count).map(|example| example[place].clone()));
                    values.extend(shrink::simpler(part, &values[0]).into_iter().take(3));
                    let accepted: Vec<Value> =
                        values.iter().filter(|it| maker.accepts(part, it) && !pool.contains(it)).cloned().collect();
                    let mut values = if accepted.is_empty() && pool.is_empty() { values } else { accepted };
                    values.sort_by_cached_key(|value| (weight(value), value.clone()));
                    values.dedup();
                    pool.extend(values);
                }
                parameter.domain = Domain::Values(pool.into());
                parameter.is_made = true;
            }
        }
    }
}
