//! A valid assignment of C++ classes. Its parts refer to each other by index.

use std::collections::BTreeMap;
use std::fmt;

use index_vec::IndexVec;
use serde::Deserialize;

pub use super::rubric::{DocumentationRubric, InterfaceWeights, StyleRubric};
use super::value::{Scalar, Shape, Value};
use crate::languages::cpp::syntax::kinds;
pub use crate::languages::cpp::syntax::outline::Access;
pub use crate::model::ids::{CallableId, ClassId, FieldId};
use crate::points::Points;
use crate::sandbox::Limits;

pub struct ClassAssignment {
    pub name: String,
    pub seed: u64,
    pub reference: Reference,
    /// Graded files that hold no graded class.
    pub other_files: Vec<String>,
    pub enums: Vec<Enumeration>,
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
    /// The text of each graded file of a correct solution, from which stand-ins are taken.
    pub solution: BTreeMap<String, String>,
    pub compile_limits: Limits,
    pub run_limits: Limits,
    pub budget_seconds: u64,
    /// A base comes before the classes that derive from it.
    pub classes: IndexVec<ClassId, Class>,
    pub members: IndexVec<CallableId, Member>,
    pub fields: IndexVec<FieldId, Field>,
    pub constants: Vec<Constant>,
}

/// What says which results are right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Library,
    Solution,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enumeration {
    /// With its namespace or class.
    pub name: String,
    pub values: Vec<String>,
}

impl Enumeration {
    pub fn value(&self, index: usize) -> Value {
        let name = self
            .values
            .get(index)
            .map_or(format!("a {} with no name", self.name), |name| format!("{}::{name}", self.name));
        Value::Enumerator(index, name)
    }
}

/// A C++ type, in every spelling that earns the points. The assignment's own comes first.
#[derive(Clone, Debug)]
pub struct Type {
    pub accepted: Vec<String>,
}

impl fmt::Display for Type {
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
    pub r#type: Type,
    pub shape: Shape,
    pub access: Access,
    pub value: Value,
    pub may_be_constexpr: bool,
}

pub struct Field {
    pub class: ClassId,
    pub name: String,
    pub r#type: Type,
    pub shape: Shape,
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
    pub return_type: Type,
    /// Absent for `void` and for constructors.
    pub returns: Option<Shape>,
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
    pub r#type: Type,
    pub domain: Domain,
    pub default: Option<Value>,
}

/// What is passed for a parameter.
pub enum Domain {
    /// Never empty.
    Values(Shape, Vec<Value>),
    /// An object of this class or of one derived from it.
    Objects(ClassId),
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
            other.name == own.name && other.class != own.class && self.is_a(other.class, own.class)
        };
        self.methods_of(class)
            .filter(move |&id| !self.methods_of(class).any(|other| hides(&self.members[other], &self.members[id])))
    }

    /// The members that show an object which was returned.
    pub fn observers_of(&self, class: ClassId) -> impl Iterator<Item = CallableId> {
        self.final_methods_of(class).filter(|&id| {
            let member = &self.members[id];
            member.is_const
                && member.parameters.is_empty()
                && member.returns.is_some_and(|shape| !matches!(shape.scalar, Scalar::Object(_)))
        })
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

impl Parameter {
    /// The values to try, plainest first. There are none for an object.
    pub fn values(&self) -> &[Value] {
        match &self.domain {
            Domain::Values(_, values) => values,
            Domain::Objects(_) => &[],
        }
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
    pub fn may_change_state(&self) -> bool {
        let takes_a_variable = |parameter: &Parameter| {
            parameter.r#type.accepted[0].ends_with('&') && !parameter.r#type.accepted[0].contains("const")
        };
        let only_answers = self.is_const || self.is_static && self.returns.is_some() && self.parameters.is_empty();
        !only_answers || self.parameters.iter().any(takes_a_variable)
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
        let returns = if self.is_constructor { String::new() } else { format!("{} ", self.return_type) };
        format!(
            "{}{returns}{}({parameters}){}",
            if self.is_static { "static " } else { "" },
            self.name,
            if self.is_const { " const" } else { "" }
        )
    }
}
