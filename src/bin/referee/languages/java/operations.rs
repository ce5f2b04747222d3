//! Turns the members of an assignment into the engine's operations.

use index_vec::IndexVec;

use super::description::{Description, Form, Member, Way};
use super::syntax::{Kind, Type};
use crate::model::{
    Action, Api, Callable, CallableId, Domain, ObjectType, Operation, OperationId, Parameter, Passing, Shape, Tag,
    Value,
};

const LONGEST_RUN: usize = 12;

/// One way to call a member, for which there are arguments.
#[derive(Clone)]
pub struct Usage {
    pub member: CallableId,
    pub way: Way,
    pub domains: Vec<Domain>,
}

#[derive(Clone)]
pub struct Operations {
    pub description: Description,
    pub members: IndexVec<CallableId, Member>,
    /// The types of which a script can make an object.
    pub objects: IndexVec<ObjectType, Type>,
    pub usages: IndexVec<OperationId, Usage>,
    /// Any argument is taken to be at hand, as it is while the examples are first read.
    pub(super) is_open: bool,
}

/// Whether an object of one type is of another, whose wildcards have become `Object`.
fn is_a(own: &Type, wanted: &Type) -> bool {
    let fits = |(own, wanted): (&Type, &Type)| own == wanted || wanted.kind() == Kind::Any;
    own.name == wanted.name && own.arguments.iter().zip(&wanted.arguments).all(fits)
}

impl Operations {
    pub fn new(description: Description, members: IndexVec<CallableId, Member>, is_open: bool) -> Self {
        let mut operations = Self { description, members, objects: IndexVec::new(), usages: IndexVec::new(), is_open };
        // One object may be needed to make another.
        loop {
            let usages = operations.possible_usages();
            let made = usages.iter().filter_map(|usage| operations.made_type(usage));
            let Some(new) = made.into_iter().find(|made| !operations.objects.contains(made)).cloned() else {
                return Self { usages, ..operations };
            };
            operations.objects.push(new);
        }
    }

    fn possible_usages(&self) -> IndexVec<OperationId, Usage> {
        let usage = |id: CallableId, way: &Way| {
            let member = &self.members[id];
            let domains = (0..way.inputs.len()).map(|place| self.domain(member, way, place)).collect::<Option<_>>()?;
            let is_callable = !member.has_receiver() || self.objects.contains(&way.class);
            is_callable.then(|| Usage { member: id, way: way.clone(), domains })
        };
        self.members
            .iter_enumerated()
            .flat_map(|(id, it)| it.ways.iter().filter_map(move |way| usage(id, way)))
            .collect()
    }

    fn made_type<'u>(&self, usage: &'u Usage) -> Option<&'u Type> {
        let member = &self.members[usage.member];
        match member.form {
            Form::Constructor => Some(&usage.way.class),
            _ => Some(&usage.way.result)
                .filter(|made| member.creates && self.description.instances.iter().any(|it| it[0] == **made)),
        }
    }

    /// The types of the objects that may be passed for `wanted`.
    fn objects_for(&self, wanted: &Type) -> Option<Vec<ObjectType>> {
        let fitting =
            self.description.instances.iter().filter(|supertypes| supertypes.iter().any(|it| is_a(it, wanted)));
        let types: Vec<ObjectType> = fitting.filter_map(|it| self.objects.position(|known| *known == it[0])).collect();
        Some(types).filter(|types| !types.is_empty() && wanted.kind() == Kind::Own)
    }

    /// There is none if only an example could give a value, and none does.
    pub fn shape(&self, r#type: &Type) -> Option<Shape> {
        let part = |place: usize| self.shape(&r#type.argument(place)).map(Box::new);
        Some(match r#type.kind() {
            Kind::Bool => Shape::Bool,
            Kind::Whole => Shape::Int { is_signed: true },
            Kind::Real => Shape::Real,
            Kind::Char => Shape::Char,
            Kind::Text => Shape::Text,
            _ if r#type.parts().iter().any(|it| it.kind() == Kind::Any) => Shape::Unknown,
            Kind::Array | Kind::List => Shape::list_of(*part(0)?),
            Kind::Set => Shape::Set { item: part(0)?, tag: Some(Tag::Set) },
            Kind::Map => Shape::Map { key: part(0)?, value: part(1)?, tag: Some(Tag::Dict) },
            Kind::Optional => {
                let holding = |fields| Shape::Record { fields, tag: Some(Tag::Tuple) };
                Shape::Either(vec![holding(vec![("value".to_owned(), *part(0)?)]), holding(Vec::new())])
            }
            _ => match self.description.enumeration(r#type) {
                Some(class) => Shape::OneOf(class.constants.iter().map(|name| class.constant(name)).collect()),
                None if self.is_open => Shape::Unknown,
                None => {
                    let own = self.description.expressions.iter().filter(|it| it.r#type == r#type.to_string());
                    Shape::OneOf(Some(own.map(|it| it.value()).collect::<Vec<_>>()).filter(|it| !it.is_empty())?)
                }
            },
        })
    }

    pub fn domain(&self, member: &Member, way: &Way, place: usize) -> Option<Domain> {
        let (input, r#type) = (&member.inputs[place], &way.inputs[place]);
        if let Some(types) = self.objects_for(r#type) {
            return Some(Domain::Objects { types, passing: Passing::Borrowed, may_be_null: input.may_be_null });
        }
        if matches!(r#type.kind(), Kind::Array | Kind::List | Kind::Set)
            && let Some(types) = self.objects_for(&r#type.argument(0))
        {
            return Some(Domain::ObjectList { types, may_hold_null: false });
        }
        let is_shown = input.is_in_an_example || self.is_open;
        let shape = match r#type.kind() {
            Kind::Text if member.is_equals() => return Some(Domain::Shaped(Shape::OtherType(vec![Value::text("a")]))),
            Kind::Scanner if is_shown => Shape::Unknown,
            Kind::Scanner => Shape::list_of(self.shape(member.reads.as_ref()?)?),
            // A number will do for any object, but not for a list of them.
            Kind::Array | Kind::List if !is_shown && r#type.argument(0).kind() == Kind::Any => {
                Shape::list_of(Shape::Int { is_signed: true })
            }
            Kind::Set | Kind::Map | Kind::Optional | Kind::Array | Kind::List => {
                self.shape(r#type).filter(|shape| is_shown || *shape != Shape::Unknown)?
            }
            _ => self.shape(r#type)?,
        };
        Some(Domain::Shaped(if input.may_be_null && shape != Shape::Unknown { shape.or_null() } else { shape }))
    }

    pub fn member(&self, operation: OperationId) -> &Member {
        &self.members[self.usages[operation].member]
    }

    pub fn object_type(&self, r#type: &Type) -> Option<ObjectType> {
        self.objects.position(|known| known == r#type)
    }

    /// The type of the object that an operation gives the script.
    pub fn made_by(&self, operation: OperationId) -> Option<&Type> {
        self.made_type(&self.usages[operation])
    }

    pub fn is_overloaded(&self, id: CallableId) -> bool {
        self.description.members.iter().filter(|other| other.subject() == self.members[id].subject()).count() > 1
    }

    /// What follows `behaviour/` in the id of its check.
    pub fn id(&self, id: CallableId) -> String {
        let member = &self.members[id];
        let types: Vec<String> = member.parameters.iter().map(|it| it.r#type.erased()).collect();
        match self.is_overloaded(id) && member.form != Form::Field {
            true => format!("{}({})", member.subject(), types.join(",")),
            false => member.subject(),
        }
    }

    /// The members that show what an object of a class holds when it is part of a result.
    pub fn looks(&self, class: &str) -> Vec<&Member> {
        // Where no script can make one, its members are listed nowhere.
        let is_made = self.objects.iter().any(|it| it.name == class);
        let members = if is_made { &self.members.raw } else { &self.description.members };
        members
            .iter()
            .filter(|it| it.is_observer && it.is_wanted && it.ways.iter().any(|way| way.class.name == class))
            .collect()
    }

    /// With no points, constants or settings.
    pub fn api(&self) -> Api {
        let operation = |(id, usage): (OperationId, &Usage)| {
            let member = &self.members[usage.member];
            let parameters = member.inputs.iter().zip(&usage.domains);
            Operation {
                callable: usage.member,
                receiver: self.object_type(&usage.way.class).filter(|_| member.has_receiver()),
                parameters: parameters.map(|(input, domain)| Parameter::new(&input.name, domain.clone())).collect(),
                action: self.made_by(id).and_then(|made| self.object_type(made)).map_or(Action::Call, Action::Create),
            }
        };
        Api {
            callables: self.members.iter().map(|_| Callable::default()).collect(),
            operations: self.usages.iter_enumerated().map(operation).collect(),
            fields_of: self.objects.iter().map(|_| Vec::new()).collect(),
            longest_run: LONGEST_RUN,
            ..Api::default()
        }
    }
}
