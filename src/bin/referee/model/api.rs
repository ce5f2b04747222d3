//! What an assignment lets a script do.

use std::collections::BTreeSet;
use std::sync::Arc;

use index_vec::IndexVec;

use super::{CallableId, Constants, FieldId, ObjectType, OperationId, Shape, Value};

pub type Callables = BTreeSet<CallableId>;

#[derive(Default)]
pub struct Api {
    pub callables: IndexVec<CallableId, Callable>,
    pub operations: IndexVec<OperationId, Operation>,
    /// There are none unless the assignment prescribes them.
    pub fields: IndexVec<FieldId, Field>,
    /// The prescribed fields of each type of object.
    pub fields_of: IndexVec<ObjectType, Vec<FieldId>>,
    pub seed: u64,
    /// How far a floating-point result may be from the right one.
    pub tolerance: f64,
    /// The most that a faulty callable can keep of its points.
    pub partial_credit: f64,
    /// How often a script may call one operation in a row.
    pub longest_run: usize,
}

/// What earns points, and what a fault is charged to.
#[derive(Default)]
pub struct Callable {
    pub points: f64,
    /// Each replacement gives another accepted spelling of what it prints.
    pub respellings: Vec<(String, String)>,
    pub constants: Arc<Constants>,
    /// A function of the instructor's says which other answers are right too.
    pub has_checker: bool,
    /// Its calls are slow, so it gets only this share of the usual number of tests.
    pub effort: Option<f64>,
}

pub struct Operation {
    pub callable: CallableId,
    pub receiver: Option<ObjectType>,
    pub parameters: Vec<Parameter>,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Call,
    /// It gives the script a new object, as a constructor, a copy or a factory does.
    Create(ObjectType),
    /// It replaces all that its receiver holds, so it may follow a move.
    Assign,
    Destroy,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub domain: Domain,
    /// The prescribed field that a constructor stores it in.
    pub sets: Option<FieldId>,
    /// It is a stream for output.
    pub is_printed_to: bool,
    /// Its declaration says that the callee may change it.
    pub is_output: bool,
    /// The assignment does not say which of two equal items of this list comes first.
    pub has_free_ties: bool,
    /// Its values were made from its shape, and others may be made.
    pub is_made: bool,
    /// It is an array that has the length of the one at this place.
    pub as_long_as: Option<usize>,
    /// It is given the same variable as the parameter before it.
    pub is_alias: bool,
}

/// What may be passed for a parameter.
#[derive(Clone)]
pub enum Domain {
    /// The plainest comes first. There is at least one.
    Values(Arc<[Value]>),
    /// Values are yet to be made for it.
    Shaped(Shape),
    Objects {
        types: Vec<ObjectType>,
        passing: Passing,
        may_be_null: bool,
    },
    /// A short list of objects, which are borrowed.
    ObjectList {
        types: Vec<ObjectType>,
        may_hold_null: bool,
    },
}

/// What becomes of an object that is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Borrowed,
    /// What it holds afterwards is unspecified, so it can only be assigned to or destroyed.
    Moved,
    /// It is moved from, and what it then holds is part of the assignment.
    Emptied,
    /// It is the callee's from then on.
    Given,
}

pub struct Field {
    pub getter: CallableId,
    /// It reaches the states that no constructor does.
    pub setter: Option<CallableId>,
    /// The values that the field has in the objects on which members are tried.
    pub states: Vec<Value>,
}

impl Parameter {
    pub fn new(name: &str, domain: Domain) -> Self {
        Self {
            name: name.to_owned(),
            domain,
            sets: None,
            is_printed_to: false,
            is_output: false,
            has_free_ties: false,
            is_made: false,
            as_long_as: None,
            is_alias: false,
        }
    }

    /// There are none for an object.
    pub fn values(&self) -> &[Value] {
        match &self.domain {
            Domain::Values(values) => values,
            Domain::Shaped(_) | Domain::Objects { .. } | Domain::ObjectList { .. } => &[],
        }
    }
}

impl Operation {
    pub fn creates(&self) -> Option<ObjectType> {
        match self.action {
            Action::Create(made) => Some(made),
            _ => None,
        }
    }

    pub fn takes_objects(&self) -> bool {
        self.parameters
            .iter()
            .any(|parameter| matches!(parameter.domain, Domain::Objects { .. } | Domain::ObjectList { .. }))
    }

    pub fn has_made_values(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.is_made)
    }

    /// Objects are left as null.
    pub fn plainest_arguments(&self) -> Vec<Value> {
        self.parameters.iter().map(|it| it.values().first().cloned().unwrap_or(Value::Null)).collect()
    }

    /// Whether it can be called when the script has no object yet.
    pub fn stands_alone(&self) -> bool {
        self.receiver.is_none() && !self.takes_objects()
    }
}

impl Api {
    pub fn operations_where(&self, wanted: impl Fn(&Operation) -> bool) -> Vec<OperationId> {
        self.operations.iter_enumerated().filter(|(_, operation)| wanted(operation)).map(|(id, _)| id).collect()
    }

    /// The ways to call a callable.
    pub fn operations_of(&self, callable: CallableId) -> Vec<OperationId> {
        self.operations_where(|operation| operation.callable == callable)
    }

    /// The operations that create an object from values alone, each with that object's type.
    pub fn makers(&self) -> impl Iterator<Item = (OperationId, ObjectType)> {
        let alone = self.operations.iter_enumerated().filter(|(_, operation)| operation.stands_alone());
        alone.filter_map(|(id, operation)| Some((id, operation.creates()?)))
    }

    /// How many of the `usual` number of tests an operation gets.
    pub fn share(&self, operation: OperationId, usual: usize) -> usize {
        let effort = self.callables[self.operations[operation].callable].effort;
        (usual as f64 * effort.unwrap_or(1.0)).ceil() as usize
    }

    /// The same for tests that may call any operation.
    pub fn least_share(&self, usual: usize) -> usize {
        self.operations.indices().map(|id| self.share(id, usual)).min().unwrap_or(usual)
    }

    /// The operation that calls `callable` on an object of this type.
    pub fn method(&self, receiver: ObjectType, callable: CallableId) -> Option<OperationId> {
        self.operations.position(|operation| operation.receiver == Some(receiver) && operation.callable == callable)
    }
}
