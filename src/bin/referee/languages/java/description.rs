//! What a solution offers its callers. It is read from the solution whenever an assignment is loaded, and a kit stores it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::syntax::{Type, Variable};
use crate::model::{Tag, Value};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Description {
    pub classes: Vec<OfferedClass>,
    pub members: Vec<Member>,
    /// Each type of object that a script may have, and then all that it inherits from.
    pub instances: Vec<Vec<Type>>,
    /// The arguments of the examples that are no literals.
    pub expressions: Vec<Expression>,
    /// The imports that those may need.
    pub imports: Vec<String>,
    /// The names of the exceptions that the solution throws on purpose.
    pub thrown: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OfferedClass {
    pub path: String,
    pub is_provided: bool,
    /// Those of an enum.
    pub constants: Vec<String>,
}

/// runtime/Operation.java knows them by their places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Constructor,
    Static,
    #[default]
    Method,
    /// A method of an enum. The constant is its first input.
    OnConstant,
    Field,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Member {
    /// The path of the class that declares it.
    pub class: String,
    pub name: String,
    pub form: Form,
    /// As it declares them.
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub has_rest: bool,
    /// What a step gives it, which may be more than its parameters.
    pub inputs: Vec<Input>,
    pub ways: Vec<Way>,
    /// Its last input is the lines on standard input.
    pub is_typed_to: bool,
    /// What it reads, it takes for numbers of this type.
    pub reads: Option<Type>,
    /// The rest of a script may use the object that it returns.
    pub creates: bool,
    pub returns_this: bool,
    /// It takes nothing and changes nothing, so it may show an object that is part of a result.
    pub is_observer: bool,
    pub prints: bool,
    /// A field is graded only for a reason.
    pub is_wanted: bool,
    pub weight: u32,
    pub rule: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// The solution compares it with null, or an example passes null.
    pub may_be_null: bool,
    pub is_in_an_example: bool,
}

/// One way to call a member, with no type variable left.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Way {
    /// The type that it is called on, or that it constructs.
    pub class: Type,
    pub inputs: Vec<Type>,
    pub result: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Expression {
    pub text: String,
    pub r#type: String,
}

impl Expression {
    pub fn value(&self) -> Value {
        Value::Tagged(Tag::Code, vec![Value::text(&self.text), Value::text(&self.r#type)])
    }

    /// Those in a value, at any depth.
    pub fn all_in(value: &Value) -> Vec<Self> {
        match (value, value.items()) {
            (Value::Tagged(Tag::Code, _), [text, r#type]) => {
                Vec::from_iter(text.characters().zip(r#type.characters()).map(|(text, r#type)| Self { text, r#type }))
            }
            (_, items) => items.iter().flat_map(Self::all_in).collect(),
        }
    }
}

pub fn simple_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

impl OfferedClass {
    pub fn constant(&self, name: &str) -> Value {
        Value::Tagged(Tag::Code, vec![Value::text(&format!("{}.{name}", simple_name(&self.path)))])
    }
}

impl Member {
    /// As `Stack.push`, or `Stack.Stack` for a constructor.
    pub fn subject(&self) -> String {
        format!("{}.{}", simple_name(&self.class), self.name)
    }

    /// As `[[function]]` names it.
    pub fn declaration(&self) -> String {
        let parameters: Vec<String> = self.parameters.iter().map(|it| format!("{} {}", it.r#type, it.name)).collect();
        match self.form {
            Form::Constructor => format!("{}({})", self.subject(), parameters.join(", ")),
            Form::Field => format!("{} {}", self.result, self.subject()),
            _ => format!("{} {}({})", self.result, self.subject(), parameters.join(", ")),
        }
    }

    pub fn has_receiver(&self) -> bool {
        matches!(self.form, Form::Method | Form::Field)
    }

    /// It is tried on two objects, since all that counts is that equal ones agree.
    pub fn is_hash(&self) -> bool {
        self.name == "hashCode" && self.form == Form::Method && self.parameters.is_empty()
    }

    pub fn is_equals(&self) -> bool {
        self.name == "equals" && matches!(&self.parameters[..], [only] if only.r#type.name == "Object")
    }

    /// Only the sign of its result counts.
    pub fn is_comparison(&self) -> bool {
        (self.name == "compareTo" || self.name == "compare" && self.form != Form::Static) && self.result.name == "int"
    }
}

impl Description {
    pub fn class(&self, path: &str) -> Option<&OfferedClass> {
        self.classes.iter().find(|class| class.path == path)
    }

    /// The enum that a type is, if it is one.
    pub fn enumeration(&self, r#type: &Type) -> Option<&OfferedClass> {
        self.class(&r#type.name).filter(|class| !class.constants.is_empty())
    }
}
