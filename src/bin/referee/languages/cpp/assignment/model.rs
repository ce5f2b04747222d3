//! A valid assignment of C or C++ functions and classes. Its parts refer to each other by index.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

pub use super::rubric::{DocumentationRubric, InterfaceWeights, StyleRubric};
pub use super::types::{Meaning, Reading};
use super::types::{Passing, Returns, Types};
pub use crate::languages::cpp::syntax::outline::Access;
use crate::languages::cpp::syntax::outline::qualified;
use crate::languages::cpp::syntax::{parameters, templates};
use crate::manifest::constraint::Constraint;
pub use crate::model::ids::{CallableId, ClassId, FieldId};
use crate::model::{Constants, Domain, ObjectType, OperationId, Type, Value, Width};
use crate::points::Points;
use crate::sandbox::Limits;

pub struct ClassAssignment {
    pub seed: u64,
    /// With a kit, `solution` holds only the starter files.
    pub kit: Option<Arc<crate::manifest::kit::Kit>>,
    pub reference: Reference,
    /// Graded files that hold no graded class.
    pub other_files: Vec<String>,
    /// The solution's files that students are given. They are laid over each submission.
    pub provided: Vec<String>,
    /// Those of the provided files that are no code, which lie beside the program when it runs.
    pub data: BTreeMap<String, Vec<u8>>,
    /// Each declaration must be as the assignment writes it. Otherwise any will do with which the same calls compile.
    pub prescribes_declarations: bool,
    /// The files of code of each further solution.
    pub other_solutions: Vec<BTreeMap<String, String>>,
    /// What was made of the solution, if the file itself does not say.
    pub description: String,
    /// Whether leaks and memory errors are looked for.
    pub checks_memory: bool,
    /// Whether what a call writes to files is compared.
    pub checks_files: bool,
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
    pub aliases: Vec<Alias>,
    pub constraints: Vec<Constraint>,
    pub object_types: IndexVec<ObjectType, Instance>,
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
    /// The place of the arguments in the list of the member's template, or else of the class's.
    pub instance: usize,
    /// A value is assigned to the reference that the member returns. A step has that as its last argument.
    pub is_assignment: bool,
    /// One variable is passed for its first two parameters. A step has null as its second argument or, if they are
    /// blocks, the number of bytes by which the first begins after the second.
    pub is_aliased: bool,
}

/// What a function does to the life of an opaque struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It returns a pointer to a new one.
    Creates,
    /// It is given the memory for one.
    Initialises,
    Destroys,
}

/// A class with one list of template arguments. One that is no template has a single instance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Instance {
    pub class: ClassId,
    pub index: usize,
}

#[derive(Clone)]
pub struct Template {
    /// What stands between the brackets after `template`.
    pub parameters: String,
    /// Each is a list of arguments with which it is tried. There is at least one.
    pub instances: Vec<Vec<String>>,
}

impl Template {
    pub fn arguments(&self, instance: usize) -> &[String] {
        &self.instances[instance.min(self.instances.len() - 1)]
    }

    /// Each parameter's name, with what it stands for in an instance.
    pub fn meanings(&self, instance: usize) -> BTreeMap<String, String> {
        let names = templates::parameters(&self.parameters).into_iter().map(|parameter| parameter.name);
        names.zip(self.arguments(instance).iter().cloned()).collect()
    }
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

/// Whatever has members: mostly a class, but see `Form`.
#[derive(Default)]
pub struct Class {
    /// It is empty unless this is a class or an opaque struct.
    pub name: String,
    pub namespace: String,
    pub form: Form,
    pub base: Option<ClassId>,
    /// It is the source itself where the assignment has no header.
    pub header: String,
    pub source: String,
    /// Everything may be in the header.
    pub is_source_optional: bool,
    /// What the handout says of all its members.
    pub rule: String,
}

#[derive(Default)]
pub enum Form {
    #[default]
    Class,
    Template(Template),
    /// The free functions of one header and namespace.
    Module,
    /// A struct that is known only through a module's functions. It has no members.
    Opaque,
    /// A program that the instructor wrote, whose `main` is its one member.
    Test,
}

impl Class {
    pub fn has_objects(&self) -> bool {
        matches!(self.form, Form::Class | Form::Template(_))
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self.form, Form::Opaque)
    }

    pub fn is_test(&self) -> bool {
        matches!(self.form, Form::Test)
    }

    pub fn template(&self) -> Option<&Template> {
        if let Form::Template(template) = &self.form { Some(template) } else { None }
    }

    pub fn instance_count(&self) -> usize {
        self.template().map_or(1, |template| template.instances.len())
    }
}

/// A type alias that students must declare.
pub struct Alias {
    pub class: ClassId,
    pub name: String,
    pub meaning: Spelling,
    /// It stands in the class, and not beside it.
    pub is_nested: bool,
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
    /// That of its `[[function]]`, if it has one.
    pub declaration: String,
    /// The place of that `[[function]]`.
    pub entry: Option<usize>,
    pub constants: Arc<Constants>,
    pub is_constructor: bool,
    pub parameters: Vec<Parameter>,
    pub return_type: Spelling,
    /// There is one for each instance. There is none if it cannot be driven, and must only be declared and defined.
    pub callings: Vec<Calling>,
    /// It is a free function's own.
    pub template: Option<Template>,
    /// It belongs to no class.
    pub is_free: bool,
    pub is_const: bool,
    pub is_static: bool,
    pub is_virtual: bool,
    /// The compiler supplies it, so that nobody need declare it.
    pub is_implicit: bool,
    pub role: Option<Role>,
    pub reading: Option<Reading>,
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
    /// The texts to try as its standard input, if it reads that. A step has one as its last argument.
    pub input: Option<Domain>,
    /// The values to assign to its result, if that is a reference which may be written to.
    pub assigned: Option<Domain>,
}

pub struct Argument {
    pub passing: Passing,
    /// What needs no value, such as an object, has null alone.
    pub domain: Domain,
    /// It is the length of the array at this place.
    pub length_of: Option<usize>,
    /// It is the width of the grid at this place.
    pub width_of: Option<usize>,
    pub storage: Storage,
    /// It is an array with the length of the one at this place.
    pub as_long_as: Option<usize>,
    /// It is a list to be sorted, and the assignment does not say which of two equal items comes first.
    pub has_free_ties: bool,
    /// It is an array of which only as many items count as the function returns.
    pub is_shortened: bool,
    /// It is a stream whose input may be bad, and whether it has failed is compared.
    pub may_fail: bool,
    /// It is a pointer to an object, and there always is one.
    pub is_never_null: bool,
}

/// How an argument is held, where its type in C++ does not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    AsDeclared,
    /// An array with no length beside it.
    Array,
    /// Bytes behind a `void*`.
    Block,
    /// Rows whose width is another parameter.
    Grid,
    /// A file behind a descriptor.
    File,
}

impl Calling {
    /// The places of the blocks of bytes.
    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(|&place| self.arguments[place].storage == Storage::Block)
    }

    pub fn is_array(&self, place: usize) -> bool {
        self.arguments[place].as_long_as.is_some()
            || self.arguments[place].storage == Storage::Array
            || self.arguments.iter().any(|argument| argument.length_of == Some(place))
    }

    /// Whether a `char*` has no length, and another argument may be copied into it.
    pub fn needs_room(&self, place: usize) -> bool {
        let is_text = |other: usize| other != place && self.arguments[other].data() == Type::Text;
        !self.is_array(place) && (0..self.arguments.len()).any(is_text)
    }
}

impl Argument {
    /// The type of what is passed, or of what is compared afterwards.
    pub fn data(&self) -> Type {
        match &self.passing {
            Passing::Value(r#type) | Passing::Variable(r#type) => r#type.clone(),
            Passing::Object(class, _) | Passing::Receiver(class, _) => Type::Object(*class),
            Passing::Objects(class, _) => Type::List(Type::Object(*class).into()),
            Passing::OutStream | Passing::InStream => Type::Text,
            Passing::Callback(_) => Type::Int(Width::Int),
        }
    }
}

impl ClassAssignment {
    /// `Class::name` or `namespace::name`, as checks name a member, a field or a constant.
    pub fn subject(&self, class: ClassId, name: &str) -> String {
        let class = &self.classes[class];
        qualified(if class.has_objects() { &class.name } else { &class.namespace }, name)
    }

    /// The template whose instances a member is tried with, on an object of `class`.
    pub fn template_of(&self, class: ClassId, member: CallableId) -> Option<&Template> {
        self.members[member].template.as_ref().or(self.classes[class].template())
    }

    pub fn calling(&self, operation: OperationId) -> &Calling {
        let Operation { member, instance, .. } = self.operations[operation];
        let callings = &self.members[member].callings;
        &callings[instance.min(callings.len() - 1)]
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

    /// The types of a record's fields, or of what the observers of an instance of a class show.
    pub fn parts(&self, r#type: &Type, instance: usize) -> Vec<Type> {
        let Type::Object(class) = r#type else { return self.types.parts(r#type) };
        let mut parts = Vec::new();
        for callings in self.observers_of(*class).map(|id| &self.members[id].callings) {
            if let Returns::Value(shown) = &callings[instance.min(callings.len() - 1)].returns {
                parts.push(shown.clone());
            }
        }
        parts
    }

    /// What the driver reported, as a value of the type that the assignment asks for.
    pub fn conformed(&self, value: Value, r#type: &Type) -> Option<Value> {
        self.conformed_in(0, value, r#type)
    }

    /// The same for a call in one instance of a template.
    pub fn conformed_in(&self, instance: usize, value: Value, r#type: &Type) -> Option<Value> {
        r#type.conformed(value, &|whole| self.parts(whole, instance))
    }

    /// Each part that has points, with its title in the handout.
    pub fn points_by_part(&self) -> Vec<(String, Points)> {
        let mut rows =
            vec![("Builds".to_owned(), self.build_points), ("Declarations".to_owned(), self.interface_points)];
        rows.extend(self.members.iter().map(|member| (format!("`{}`", member.id), member.points)));
        rows.extend(self.constraints.iter().map(|constraint| (constraint.rule(), constraint.points)));
        rows.push(("Documentation".to_owned(), self.documentation.iter().map(DocumentationRubric::points).sum()));
        rows.push(("Style".to_owned(), self.style.iter().map(StyleRubric::points).sum()));
        rows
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

    pub fn is_driven(&self) -> bool {
        !self.callings.is_empty()
    }

    pub fn has_receiver(&self) -> bool {
        !self.is_constructor && !self.is_static && !self.is_free
    }

    /// The opaque struct that it works on, with the place of that parameter.
    pub fn opaque_receiver(&self) -> Option<(usize, ClassId)> {
        self.arguments().iter().enumerate().find_map(|(place, argument)| match argument.passing {
            Passing::Receiver(class, _) => Some((place, class)),
            _ => None,
        })
    }

    /// The class of the object that a script gets from it.
    pub fn created(&self) -> Option<ClassId> {
        match self.returns() {
            _ if self.is_constructor => Some(self.class),
            _ if self.role == Some(Role::Initialises) => self.opaque_receiver().map(|(_, class)| class),
            Returns::NewObject(class) => Some(*class),
            _ => None,
        }
    }

    pub fn is_assignable(&self) -> bool {
        self.callings.iter().any(|calling| calling.assigned.is_some())
    }

    /// In its first instance. The others differ only in the types of data.
    pub fn returns(&self) -> &Returns {
        self.callings.first().map_or(&Returns::Nothing, |calling| &calling.returns)
    }

    /// Likewise.
    pub fn arguments(&self) -> &[Argument] {
        self.callings.first().map_or(&[], |calling| &calling.arguments)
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
        Some(symbol).filter(|symbol| !self.is_free && self.parameters.len() == 1 && !["++", "--"].contains(symbol))
    }

    /// Whether it is called as `out << a` or `in >> a`.
    pub fn is_stream_operator(&self) -> bool {
        let takes_a_stream =
            matches!(self.arguments(), [first, _] if matches!(first.passing, Passing::OutStream | Passing::InStream));
        self.is_free && takes_a_stream && ["operator<<", "operator>>"].contains(&self.name.as_str())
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
            parameters::declaration(&parameter.r#type.to_string(), &parameter.name) + &default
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
