//! A valid assignment of C++ classes. Its parts refer to each other by index.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;

pub use super::rubric::{DocumentationRubric, InterfaceWeights, StyleRubric};
use super::types::{Passing, Returns, Types};
use crate::languages::cpp::syntax::kinds;
pub use crate::languages::cpp::syntax::outline::Access;
pub use crate::model::ids::{CallableId, ClassId, FieldId};
use crate::model::{OperationId, Type, Value};
use crate::points::Points;
use crate::sandbox::Limits;

pub struct ClassAssignment {
    pub name: String,
    pub seed: u64,
    pub reference: Reference,
    /// Graded files that hold no graded class.
    pub other_files: Vec<String>,
    pub types: Types,
    /// How far a floating-point result may be from the right one.
    pub tolerance: f64,
    /// How often a script may call one member in a row.
    pub longest_run: usize,

    pub flags: Vec<String>,
    pub build_points: Points,
    pub interface_points: Points,
    pub interface_weights: InterfaceWeights,
    pub partial_credit: f64,
    pub documentation: Option<DocumentationRubric>,
    pub style: Option<StyleRubric>,
    /// The text of each graded file of a correct solution, from which substitutes are taken.
    pub solution: BTreeMap<String, String>,
    pub compile_limits: Limits,
    pub run_limits: Limits,
    pub budget_seconds: u64,
    /// A base comes before the classes that derive from it.
    pub classes: IndexVec<ClassId, Class>,
    pub members: IndexVec<CallableId, Member>,
    pub fields: IndexVec<FieldId, Field>,
    pub constants: Vec<Constant>,
    pub operations: IndexVec<OperationId, Operation>,
}

/// What says which results are right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Library,
    Solution,
}

/// A member, as it is called on an object of one class.
#[derive(Clone, Copy)]
pub struct Operation {
    pub class: ClassId,
    pub member: CallableId,
}

/// A value that the assignment fixes. It displays as C++.
#[derive(Clone)]
pub struct Literal {
    pub value: Value,
    pub r#type: Type,
    pub spelt: String,
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt)
    }
}

/// A C++ type, in every spelling that earns the points. The assignment's own comes first.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub accepted: Vec<String>,
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.accepted[0])
    }
}

pub struct Class {
    pub name: String,
    pub base: Option<ClassId>,
    pub header: String,
    pub source: String,
    /// The solution has everything in its header, so a student may too.
    pub is_source_optional: bool,
}

pub struct Constant {
    pub class: ClassId,
    pub name: String,
    pub r#type: Spelling,
    pub access: Access,
    pub value: Literal,
    pub may_be_constexpr: bool,
}

pub struct Field {
    pub class: ClassId,
    pub name: String,
    pub r#type: Spelling,
    pub data: Type,
    pub access: Access,
    pub getter: CallableId,
    /// Reaches the states that no constructor does.
    pub setter: Option<CallableId>,
    /// The constructor parameter that sets it.
    pub parameter: String,
    /// The values that it has in the objects on which members are tried.
    pub states: Vec<Value>,
}

pub struct Member {
    pub class: ClassId,
    pub name: String,
    /// `Class::name`.
    pub subject: String,
    /// The subject, made unique among overloads.
    pub id: String,
    pub is_constructor: bool,
    pub parameters: Vec<Parameter>,
    pub return_type: Spelling,
    /// There is none for a member that cannot be driven, and must only be declared and defined.
    pub calling: Option<Calling>,
    pub is_const: bool,
    pub is_static: bool,
    pub is_virtual: bool,
    /// A constructor that the compiler supplies, so that nobody need declare it.
    pub is_implicit: bool,
    pub points: Points,
    pub rule: String,
    /// Each replacement gives another accepted spelling of what the member prints.
    pub respellings: Vec<(String, String)>,
    pub ungraded_states: Vec<Vec<Condition>>,
}

pub struct Condition {
    pub field: FieldId,
    pub value: Value,
    pub equal: bool,
}

pub struct Parameter {
    pub name: String,
    pub r#type: Spelling,
    pub default: Option<Literal>,
}

/// How a member is called.
pub struct Calling {
    /// There is one for each parameter.
    pub arguments: Vec<Argument>,
    pub returns: Returns,
}

pub struct Argument {
    pub passing: Passing,
    /// The values to try, the plainest first. What needs none, such as an object or a length, has null alone.
    pub values: Arc<[Value]>,
    /// It is the length of the array at this place.
    pub length_of: Option<usize>,
}

impl Calling {
    pub fn is_array(&self, place: usize) -> bool {
        self.arguments.iter().any(|argument| argument.length_of == Some(place))
    }
}

impl Argument {
    /// The type of what is passed, or of what is compared afterwards.
    pub fn data(&self) -> Type {
        match &self.passing {
            Passing::Value(r#type) | Passing::Variable(r#type) => r#type.clone(),
            Passing::Object(class, _) => Type::Object(*class),
            Passing::OutStream | Passing::InStream => Type::Text,
        }
    }
}

impl ClassAssignment {
    /// The graded files, each header before its source.
    pub fn files(&self) -> Vec<&str> {
        let mut files: Vec<&str> = Vec::new();
        for file in self.classes.iter().flat_map(|class| [&class.header, &class.source]).chain(&self.other_files) {
            files.extend((!files.contains(&file.as_str())).then_some(file.as_str()));
        }
        files
    }

    /// Whether a file is the header of a graded class.
    pub fn is_header(&self, file: &str) -> bool {
        self.classes.iter().any(|class| class.header == file)
    }

    /// Whether a graded file may be left out.
    pub fn is_optional(&self, file: &str) -> bool {
        self.optional_sources().any(|(optional, _)| optional == file)
    }

    /// The files that are compiled.
    pub fn units(&self) -> impl Iterator<Item = &str> {
        let is_unit = |file: &&str| {
            let is_other_unit = self.other_files.iter().any(|other| other == file) && !kinds::is_header(file);
            is_other_unit || self.classes.iter().any(|class| class.source == *file)
        };
        self.files().into_iter().filter(is_unit)
    }

    /// The source files that may be left out, each with the text that then stands for it.
    pub fn optional_sources(&self) -> impl Iterator<Item = (&str, String)> {
        let optional = self.classes.iter().filter(|class| class.is_source_optional);
        optional.map(|class| (class.source.as_str(), format!("#include \"{}\"\n", class.header)))
    }

    /// `Class::name`, as checks name a member, a field or a constant.
    pub fn subject(&self, class: ClassId, name: &str) -> String {
        format!("{}::{name}", self.classes[class].name)
    }

    /// `class`, then its base, and so on.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].base)
    }

    pub fn is_a(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.lineage(class).any(|other| other == ancestor)
    }

    /// `ancestor` and the classes that derive from it.
    pub fn family(&self, ancestor: ClassId) -> Vec<ClassId> {
        self.classes.indices().filter(|&class| self.is_a(class, ancestor)).collect()
    }

    /// The fields of an object of `class`, inherited ones first.
    pub fn fields_of(&self, class: ClassId) -> impl Iterator<Item = FieldId> {
        self.fields.indices().filter(move |&field| self.is_a(class, self.fields[field].class))
    }

    pub fn constructors_of(&self, class: ClassId) -> impl Iterator<Item = CallableId> {
        self.members.indices().filter(move |&id| self.members[id].class == class && self.members[id].is_constructor)
    }

    /// The members that can be called on an object of `class`.
    pub fn methods_of(&self, class: ClassId) -> impl Iterator<Item = CallableId> {
        self.members
            .indices()
            .filter(move |&id| !self.members[id].is_constructor && self.is_a(class, self.members[id].class))
    }

    /// The same, without those that a class nearer to `class` overrides or hides.
    pub fn final_methods_of(&self, class: ClassId) -> impl Iterator<Item = CallableId> {
        let hides = |other: &Member, own: &Member| {
            let is_namesake = other.name == own.name || other.is_destructor() && own.is_destructor();
            is_namesake && other.class != own.class && self.is_a(other.class, own.class)
        };
        self.methods_of(class)
            .filter(move |&id| !self.methods_of(class).any(|other| hides(&self.members[other], &self.members[id])))
    }

    /// The members that show an object which was returned.
    pub fn observers_of(&self, class: ClassId) -> impl Iterator<Item = CallableId> {
        self.final_methods_of(class).filter(|&id| {
            let member = &self.members[id];
            let shows_data = matches!(member.returns(), Returns::Value(r#type) if r#type.classes().is_empty());
            member.is_const && member.parameters.is_empty() && shows_data
        })
    }

    /// The types of a record's fields, or of what the observers of a class show.
    pub fn parts(&self, r#type: &Type) -> Vec<Type> {
        let Type::Object(class) = r#type else { return self.types.parts(r#type) };
        let shown = |id: CallableId| {
            if let Returns::Value(shown) = self.members[id].returns() { Some(shown.clone()) } else { None }
        };
        self.observers_of(*class).filter_map(shown).collect()
    }

    /// What the driver reported, as a value of the type that the assignment asks for.
    pub fn conformed(&self, value: Value, r#type: &Type) -> Option<Value> {
        r#type.conformed(value, &|whole| self.parts(whole))
    }

    pub fn documentation_points(&self) -> Points {
        self.documentation
            .iter()
            .flat_map(|of| [of.preambles, of.declarations, of.definitions, of.inline_comments])
            .sum()
    }

    pub fn style_points(&self) -> Points {
        let rules = |of: &StyleRubric| {
            [
                of.using_namespace,
                of.included_source,
                of.include_guards,
                of.main,
                of.warnings,
                of.names,
                of.function_length,
            ]
        };
        self.style.iter().flat_map(rules).sum()
    }

    pub fn max_score(&self) -> Points {
        let others = [self.build_points, self.interface_points, self.documentation_points(), self.style_points()];
        self.members.iter().map(|member| member.points).chain(others).sum()
    }
}

impl Field {
    pub fn declaration(&self) -> String {
        format!("{} {}", self.r#type, self.name)
    }
}

impl Constant {
    pub fn declaration(&self) -> String {
        format!("static const {} {} = {}", self.r#type, self.name, self.value)
    }
}

impl Member {
    pub fn is_destructor(&self) -> bool {
        self.name.starts_with('~')
    }

    /// Whether its declaration begins with a type.
    pub fn has_return_type(&self) -> bool {
        !self.is_constructor && !self.is_destructor() && !self.name.starts_with("operator ")
    }

    pub fn is_void(&self) -> bool {
        self.return_type.accepted[0] == "void"
    }

    pub fn returns(&self) -> &Returns {
        self.calling.as_ref().map_or(&Returns::Nothing, |calling| &calling.returns)
    }

    pub fn arguments(&self) -> &[Argument] {
        self.calling.as_ref().map_or(&[], |calling| &calling.arguments)
    }

    /// The classes whose observers show what it returns. A reference to its own class is taken to be `*this`.
    pub fn shown_classes(&self) -> Vec<ClassId> {
        match self.returns() {
            Returns::Value(Type::Object(class)) if *class == self.class => Vec::new(),
            Returns::Value(r#type) => r#type.classes(),
            _ => Vec::new(),
        }
    }

    /// The symbol of an operator that stands between two operands.
    pub fn infix(&self) -> Option<&str> {
        let symbol = self
            .name
            .strip_prefix("operator")
            .filter(|symbol| symbol.starts_with(|first: char| "=!<>+-*/%&|^".contains(first)))?;
        Some(symbol).filter(|symbol| self.parameters.len() == 1 && !["++", "--"].contains(symbol))
    }

    /// The declaration that the assignment asks for.
    pub fn signature(&self) -> String {
        self.write_signature(true)
    }

    pub fn signature_without_defaults(&self) -> String {
        self.write_signature(false)
    }

    fn write_signature(&self, with_defaults: bool) -> String {
        let parameter = |parameter: &Parameter| {
            let default = parameter
                .default
                .as_ref()
                .filter(|_| with_defaults)
                .map(|value| format!(" = {value}"))
                .unwrap_or_default();
            format!("{} {}{default}", parameter.r#type, parameter.name)
        };
        let parameters = self.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let returns = if self.has_return_type() { format!("{} ", self.return_type) } else { String::new() };
        format!(
            "{}{returns}{}({parameters}){}",
            if self.is_static { "static " } else { "" },
            self.name,
            if self.is_const { " const" } else { "" }
        )
    }
}
