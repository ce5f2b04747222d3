//! What the engine needs to know of an assignment: what can be called, and with what.

use index_vec::IndexVec;

use super::model::{ClassAssignment, ClassId, Member, Operation};
use super::types::{Handle, Passing, Returns};
use crate::model::{self, Action, Api, Callable, Domain, ObjectType, OperationId};

impl ClassAssignment {
    pub fn object_type(&self, class: ClassId) -> ObjectType {
        ObjectType::new(class.index())
    }

    pub fn class_of(&self, r#type: ObjectType) -> ClassId {
        ClassId::new(r#type.index())
    }

    /// Whether a script can get an object of exactly this class.
    fn can_be_created(&self, class: ClassId) -> bool {
        let creates_it = |member: &Member| {
            member.is_constructor && member.class == class || *member.returns() == Returns::NewObject(class)
        };
        self.members.iter().filter(|member| member.calling.is_some()).any(creates_it)
    }

    /// An inherited member is tried on every class that has it.
    pub(super) fn list_operations(&self) -> IndexVec<OperationId, Operation> {
        let mut operations = IndexVec::new();
        for (id, member) in self.members.iter_enumerated().filter(|(_, member)| member.calling.is_some()) {
            if member.is_constructor || member.is_static {
                operations.push(Operation { class: member.class, member: id });
                continue;
            }
            for class in self.family(member.class).into_iter().filter(|&class| self.can_be_created(class)) {
                if self.final_methods_of(class).any(|other| other == id) {
                    operations.push(Operation { class, member: id });
                }
            }
        }
        operations
    }

    pub fn api(&self) -> Api {
        let callable =
            |member: &Member| Callable { points: member.points.into(), respellings: member.respellings.clone() };
        let field =
            |it: &super::model::Field| model::Field { getter: it.getter, setter: it.setter, states: it.states.clone() };
        Api {
            callables: self.members.iter().map(callable).collect(),
            operations: self.operations.iter().map(|&operation| self.engine_operation(operation)).collect(),
            fields: self.fields.iter().map(field).collect(),
            fields_of: self.classes.indices().map(|class| self.fields_of(class).collect()).collect(),
            seed: self.seed,
            tolerance: self.tolerance,
            longest_run: self.longest_run,
        }
    }

    fn engine_operation(&self, Operation { class, member: callable }: Operation) -> model::Operation {
        let member = &self.members[callable];
        let mut parameters = Vec::new();
        for (parameter, argument) in member.parameters.iter().zip(member.arguments()) {
            let domain = match argument.passing {
                Passing::Object(ancestor, handle) => self.objects(ancestor, handle),
                _ => Domain::Values(argument.values.clone()),
            };
            let is_stored_in =
                |&field: &model::FieldId| member.is_constructor && self.fields[field].parameter == parameter.name;
            parameters.push(model::Parameter { domain, sets: self.fields_of(class).find(is_stored_in) });
        }
        let takes_its_like =
            matches!(member.arguments(), [only] if matches!(only.passing, Passing::Object(other, _) if other == class));
        let action = match member.returns() {
            _ if member.is_constructor => Action::Create(self.object_type(class)),
            _ if member.is_destructor() => Action::Destroy,
            _ if member.name == "operator=" && takes_its_like => Action::Assign,
            Returns::NewObject(made) => Action::Create(self.object_type(*made)),
            _ => Action::Call,
        };
        let has_receiver = !member.is_constructor && !member.is_static;
        model::Operation { callable, receiver: has_receiver.then(|| self.object_type(class)), parameters, action }
    }

    fn objects(&self, ancestor: ClassId, handle: Handle) -> Domain {
        let classes = self.family(ancestor).into_iter().filter(|&class| self.can_be_created(class));
        let passing = match handle {
            Handle::Plain | Handle::Pointer => model::Passing::Borrowed,
            Handle::Rvalue => model::Passing::Moved,
            Handle::Owner => model::Passing::Given,
        };
        let may_be_null = matches!(handle, Handle::Pointer | Handle::Owner);
        Domain::Objects { types: classes.map(|class| self.object_type(class)).collect(), passing, may_be_null }
    }
}
