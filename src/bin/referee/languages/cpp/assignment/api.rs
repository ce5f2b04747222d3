//! What the engine needs to know of an assignment: what can be called, and with what.

use index_vec::IndexVec;

use super::model::{ClassAssignment, ClassId, Instance, Member, Operation, Role};
use super::types::{Handle, Passing};
use crate::model::{self, Action, Api, Callable, Domain, ObjectType, OperationId, Type};

/// By so many bytes one of two blocks that overlap may begin after the other.
const SHIFTS: [i128; 5] = [1, -1, 2, -2, 0];

impl Member {
    /// As a swap does, or a copy of a block. Beside other parameters such variables are mostly results, which nobody
    /// passes twice.
    fn takes_two_like_variables(&self) -> bool {
        let Some(calling) = self.callings.first() else { return false };
        if calling.blocks().eq([0, 1]) {
            return matches!(calling.arguments[0].passing, Passing::Variable(_));
        }
        let [first, second] = &self.parameters[..] else { return false };
        let is_variable = |place: usize| {
            matches!(&calling.arguments[place].passing, Passing::Variable(it) if *it != Type::Text)
                && !calling.is_array(place)
        };
        let written = first.r#type.to_string();
        is_variable(0) && is_variable(1) && written == second.r#type.to_string() && !written.contains('[')
    }
}

impl ClassAssignment {
    /// A class with fewer instances has its last in place of the others.
    pub fn object_type(&self, class: ClassId, instance: usize) -> ObjectType {
        let wanted = Instance { class, index: instance.min(self.classes[class].instance_count() - 1) };
        self.object_types.position(|known| *known == wanted).unwrap_or(ObjectType::new(0))
    }

    pub(super) fn list_object_types(&self) -> IndexVec<ObjectType, Instance> {
        let mut types = IndexVec::new();
        for (class, known) in
            self.classes.iter_enumerated().filter(|(_, class)| class.has_objects() || class.is_opaque())
        {
            types.extend((0..known.instance_count()).map(|index| Instance { class, index }));
        }
        types
    }

    /// Whether a script can get an object of exactly this class.
    fn can_be_created(&self, class: ClassId) -> bool {
        self.members.iter().any(|member| member.is_driven() && member.created() == Some(class))
    }

    /// An inherited member is tried on every class that has it, and a template in every instance.
    pub(super) fn list_operations(&self) -> IndexVec<OperationId, Operation> {
        let mut operations = IndexVec::new();
        for (id, member) in self.members.iter_enumerated().filter(|(_, member)| member.is_driven()) {
            let mut classes = vec![member.class];
            if member.has_receiver() {
                classes = self.family(member.class);
                classes.retain(|&class| self.can_be_created(class) && self.final_methods_of(class).any(|it| it == id));
            }
            for class in classes {
                let count = self.template_of(class, id).map_or(1, |template| template.instances.len());
                for instance in 0..count {
                    let call = Operation { class, member: id, instance, is_assignment: false, is_aliased: false };
                    operations.push(call);
                    operations.extend(member.is_assignable().then_some(Operation { is_assignment: true, ..call }));
                    // The lists of format 1 say all that is tried.
                    let is_aliased = member.takes_two_like_variables() && !self.prescribes_declarations;
                    operations.extend(is_aliased.then_some(Operation { is_aliased, ..call }));
                }
            }
        }
        operations
    }

    pub fn api(&self) -> Api {
        let callable = |member: &Member| Callable {
            points: member.points.into(),
            respellings: member.respellings.clone(),
            constants: member.constants.clone(),
            ..Callable::default()
        };
        let field =
            |it: &super::model::Field| model::Field { getter: it.getter, setter: it.setter, states: it.states.clone() };
        Api {
            callables: self.members.iter().map(callable).collect(),
            operations: self.operations.indices().map(|id| self.engine_operation(id)).collect(),
            fields: self.fields.iter().map(field).collect(),
            fields_of: self.object_types.iter().map(|r#type| self.fields_of(r#type.class).collect()).collect(),
            seed: self.seed,
            tolerance: self.tolerance,
            partial_credit: self.partial_credit,
            longest_run: self.longest_run,
        }
    }

    fn engine_operation(&self, id: OperationId) -> model::Operation {
        let operation = self.operations[id];
        let Operation { class, member: callable, instance, is_assignment, is_aliased } = operation;
        let member = &self.members[callable];
        let calling = self.calling(id);
        let mut parameters = Vec::new();
        for (parameter, argument) in member.parameters.iter().zip(&calling.arguments) {
            let domain = match argument.passing {
                Passing::Object(ancestor, handle) => self.objects(ancestor, handle, argument.is_never_null, operation),
                Passing::Objects(ancestor, handle) => Domain::ObjectList {
                    types: self.types_offered(ancestor, operation),
                    may_hold_null: handle == Handle::Pointer && !argument.is_never_null,
                },
                _ => argument.domain.clone(),
            };
            let is_stored_in =
                |&field: &model::FieldId| member.is_constructor && self.fields[field].parameter == parameter.name;
            parameters.push(model::Parameter {
                sets: self.fields_of(class).find(is_stored_in),
                is_printed_to: argument.passing == Passing::OutStream,
                is_output: matches!(argument.passing, Passing::Variable(_)),
                has_free_ties: argument.has_free_ties,
                as_long_as: argument.as_long_as,
                ..model::Parameter::new(&parameter.name, domain)
            });
        }
        if is_aliased {
            let domain = match calling.blocks().next() {
                Some(_) => Domain::Values(SHIFTS.map(model::Value::Int).into()),
                None => Domain::Values([model::Value::Null].into()),
            };
            parameters[1] = model::Parameter { is_alias: true, ..model::Parameter::new(&parameters[1].name, domain) };
        }
        let (name, last) =
            if is_assignment { ("the assigned value", &calling.assigned) } else { ("the input", &calling.input) };
        parameters.extend(last.clone().map(|domain| model::Parameter::new(name, domain)));
        let takes_its_like =
            matches!(member.arguments(), [only] if matches!(only.passing, Passing::Object(other, _) if other == class));
        let action = match member.created() {
            _ if member.is_destructor() || member.role == Some(Role::Destroys) => Action::Destroy,
            _ if member.name == "operator=" && takes_its_like => Action::Assign,
            Some(made) => Action::Create(self.object_type(made, instance)),
            None => Action::Call,
        };
        let opaque = member.opaque_receiver().filter(|_| member.role != Some(Role::Initialises));
        let receiver = if member.has_receiver() { Some(class) } else { opaque.map(|(_, class)| class) };
        let receiver = receiver.map(|class| self.object_type(class, instance));
        model::Operation { callable, receiver, parameters, action }
    }

    /// A template takes objects of its own instance. Anything else is offered every instance, and takes what it can.
    fn types_offered(&self, ancestor: ClassId, taker: Operation) -> Vec<ObjectType> {
        let is_template = self.template_of(taker.class, taker.member).is_some();
        let mut types = Vec::new();
        for (id, &Instance { class, .. }) in self.object_types.iter_enumerated() {
            let fits = !is_template || id == self.object_type(class, taker.instance);
            if fits && self.is_a(class, ancestor) && self.can_be_created(class) {
                types.push(id);
            }
        }
        types
    }

    fn objects(&self, ancestor: ClassId, handle: Handle, is_never_null: bool, taker: Operation) -> Domain {
        let types = self.types_offered(ancestor, taker);
        let passing = match handle {
            Handle::Plain | Handle::Pointer => model::Passing::Borrowed,
            Handle::Rvalue => model::Passing::Moved,
            Handle::Emptied => model::Passing::Emptied,
            Handle::Owner => model::Passing::Given,
        };
        let is_pointer = matches!(handle, Handle::Pointer | Handle::Owner);
        let may_be_null = is_pointer && !is_never_null && !self.classes[ancestor].is_opaque();
        Domain::Objects { types, passing, may_be_null }
    }
}
