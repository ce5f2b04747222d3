//! The declarations that an assignment asks for, and the aspects of them that are marked.

use std::fmt;

use crate::languages::cpp::assignment::{CallableId, ClassAssignment, ClassId, FieldId, InterfaceWeights};
use crate::languages::cpp::syntax::outline::qualified;
use crate::record::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    Class(ClassId),
    Member(CallableId),
    Field(FieldId),
    /// With its place in the assignment's list.
    Constant(usize),
    /// Likewise.
    Alias(usize),
}

impl Declaration {
    /// The class that it belongs in.
    pub fn class(self, assignment: &ClassAssignment) -> ClassId {
        match self {
            Self::Class(id) => id,
            Self::Member(id) => assignment.members[id].class,
            Self::Field(id) => assignment.fields[id].class,
            Self::Constant(id) => assignment.constants[id].class,
            Self::Alias(id) => assignment.aliases[id].class,
        }
    }

    /// Its name, as the subject of a check.
    pub fn subject(self, assignment: &ClassAssignment) -> String {
        match self {
            Self::Class(id) => assignment.classes[id].name.clone(),
            Self::Member(id) => assignment.members[id].subject.clone(),
            Self::Field(id) => assignment.subject(self.class(assignment), &assignment.fields[id].name),
            Self::Constant(id) => assignment.subject(self.class(assignment), &assignment.constants[id].name),
            Self::Alias(id) => {
                let alias = &assignment.aliases[id];
                let class = &assignment.classes[alias.class];
                qualified(if alias.is_nested { &class.name } else { &class.namespace }, &alias.name)
            }
        }
    }

    /// The subject, made unique among overloads.
    pub fn id(self, assignment: &ClassAssignment) -> String {
        match self {
            Self::Member(id) => assignment.members[id].id.clone(),
            _ => self.subject(assignment),
        }
    }
}

/// It displays as the last part of a check's id. Parameters are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Name,
    Base,
    Access,
    ParameterCount,
    ParameterType(usize),
    Default(usize),
    Return,
    Const,
    Virtual,
    Defined,
    Type,
    Static,
    Value,
}

impl Aspect {
    pub fn weight(self, weights: InterfaceWeights) -> u32 {
        match self {
            Self::Name | Self::Defined => weights.name,
            Self::Base => weights.base,
            Self::Access => weights.access,
            Self::ParameterCount | Self::ParameterType(_) => weights.parameter,
            Self::Default(_) => weights.default,
            Self::Return => weights.r#return,
            Self::Const | Self::Virtual => weights.r#const,
            Self::Type => weights.r#type,
            Self::Static => weights.r#static,
            Self::Value => weights.value,
        }
    }

    /// Whether the text alone cannot tell, so that the driver has to run.
    pub fn needs_driver(self) -> bool {
        matches!(self, Self::Base | Self::ParameterType(_) | Self::Default(_) | Self::Return | Self::Type | Self::Value)
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("name"),
            Self::Base => f.write_str("base"),
            Self::Access => f.write_str("access"),
            Self::ParameterCount => f.write_str("parameters"),
            Self::ParameterType(index) => write!(f, "parameter-{}", index + 1),
            Self::Default(index) => write!(f, "default-{}", index + 1),
            Self::Return => f.write_str("return"),
            Self::Const => f.write_str("const"),
            Self::Virtual => f.write_str("virtual"),
            Self::Defined => f.write_str("defined"),
            Self::Type => f.write_str("type"),
            Self::Static => f.write_str("static"),
            Self::Value => f.write_str("value"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Aspects {
    All,
    ParameterTypes,
    Only(Aspect),
}

/// A fault in a declaration that a repair has put right, and that must still be charged.
pub struct Misdeclared {
    pub declaration: Declaration,
    pub aspects: Aspects,
    pub finding: Finding,
}

impl Misdeclared {
    pub fn covers(&self, declaration: Declaration, aspect: Aspect) -> bool {
        let has_aspect = match self.aspects {
            Aspects::All => true,
            Aspects::ParameterTypes => matches!(aspect, Aspect::ParameterType(_)),
            Aspects::Only(only) => only == aspect,
        };
        self.declaration == declaration && has_aspect
    }
}
