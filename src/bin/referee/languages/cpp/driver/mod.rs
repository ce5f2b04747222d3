//! Generates the C++ that calls a student's classes and functions.
//!
//! The driver's own copy of each header gets one more line, which declares a nested `RefereeProbe`.
//! Code in a nested class sees names as the student's class does, so the compiler can evaluate the
//! student's own spelling of a type or a default argument. A free function's probes stand in its namespace.
//! Each scope has one function for all of its probes, and
//! those with the same code share a line, which compiles quickest. The probes on a line that does not compile are left out.

mod c_view;
mod calls;
mod codecs;
mod facts;
mod scope;

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::binding::Binding;
use super::assignment::{ClassAssignment, Passing, Storage};
use super::syntax::outline::Class;
use super::syntax::templates;
use super::toolchain::diagnostics::Diagnostic;
use super::toolchain::leading::HeaderSet;
use super::toolchain::symbols::OWN;
use crate::model::{CallableId, ClassId, EnumId, FieldId, OperationId, RecordId};
use crate::source::{Sources, kinds};
use scope::Scope;
pub use scope::bracketed;

pub const UNIT: &str = "referee_driver.cpp";
/// The bytes that a `char*` has beyond its text, if it needs room.
pub const ROOM: usize = 512;
/// A student's `main` gets this name where the assignment sets it aside.
pub const MAIN_SET_ASIDE: &str = "referee_students_main";
pub const HEADER: (&str, &str) = ("referee_driver.hpp", include_str!("../runtime/referee_driver.hpp"));

const OWN_NAMES: &str = "referee_names.hpp";
const SELF: &str = "referee_self";

/// Something that the driver can do or tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    Call(OperationId),
    Read(ClassId, FieldId),
    ParameterType(CallableId, usize),
    DefaultValue(CallableId, usize),
    ReturnType(CallableId),
    FieldType(FieldId),
    ConstantType(usize),
    ConstantValue(usize),
    AliasType(usize),
    PublicBase(ClassId),
    /// It is never run. It makes the linker look for the destructor, as any `main` would.
    Destroy(ClassId),
    /// It is no branch of the driver, but the code that passes and shows the values of one type.
    Codec(Coded),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coded {
    Enum(EnumId),
    Record(RecordId),
    /// With its instance.
    Class(ClassId, usize),
}

impl Probe {
    /// Whether it tells something of a declaration.
    pub fn is_fact(self) -> bool {
        !matches!(self, Self::Call(_) | Self::Read(..) | Self::Destroy(_) | Self::Codec(_))
    }
}

#[derive(Default)]
pub struct Driver {
    pub sources: Sources,
    /// In the order of their numbers in the driver.
    pub probes: Vec<Probe>,
    probes_on_line: BTreeMap<usize, Vec<Probe>>,
    lines: Vec<String>,
}

/// A probe's statements, and the scope in which they stand.
struct Code<'a> {
    scope: Scope<'a>,
    statements: String,
}

/// The numbers of the probes that run each piece of code.
type Branches = BTreeMap<String, Vec<usize>>;

fn wanted_probes(assignment: &ClassAssignment) -> Vec<Probe> {
    let mut probes: Vec<Probe> = assignment.operations.indices().map(Probe::Call).collect();
    for class in assignment.classes.indices() {
        probes.extend(assignment.fields_of(class).map(|field| Probe::Read(class, field)));
        probes.extend([Probe::PublicBase(class), Probe::Destroy(class)]);
    }
    for (id, member) in assignment.members.iter_enumerated() {
        if member.is_implicit || assignment.classes[member.class].is_test() {
            continue;
        }
        for index in 0..member.parameters.len() {
            probes.extend([Probe::ParameterType(id, index), Probe::DefaultValue(id, index)]);
        }
        if member.has_return_type() {
            probes.push(Probe::ReturnType(id));
        }
    }
    probes.extend(assignment.fields.indices().map(Probe::FieldType));
    probes.extend((0..assignment.aliases.len()).map(Probe::AliasType));
    probes.extend((0..assignment.constants.len()).flat_map(|id| [Probe::ConstantType(id), Probe::ConstantValue(id)]));
    probes
}

/// The source files that the driver includes, so that their own objects are not linked: one that has no header, and a
/// template's that its header does not include.
pub fn included_sources<'a>(assignment: &'a ClassAssignment, sources: &Sources) -> Vec<&'a str> {
    let mut files = Vec::new();
    for class in assignment.classes.iter().filter(|class| !class.is_test() && !kinds::is_c_unit(&class.source)) {
        let has_templates = sources.get(&class.source).is_some_and(|source| templates::has_templates(source));
        let is_left_apart =
            class.template().is_some() && has_templates && !templates::is_included_source(sources, &class.source);
        if (class.header == class.source || is_left_apart) && !files.contains(&class.source.as_str()) {
            files.push(class.source.as_str());
        }
    }
    files
}

impl Binding<'_> {
    /// The statement that takes the object of the call in progress as the class that declares what is wanted of it.
    fn receiver(&self, probe: Probe, owner: &Scope<'_>) -> Option<String> {
        let (class, instance) = match probe {
            Probe::Call(id) => {
                let operation = self.assignment.operations[id];
                let has_receiver = self.assignment.members[operation.member].has_receiver();
                has_receiver.then_some((operation.class, operation.instance))?
            }
            Probe::Read(class, _) | Probe::Destroy(class) => (class, 0),
            _ => return None,
        };
        let object = self.instance(class, instance)?.as_type();
        Some(format!("{SELF} = ({}*)({object}*)::referee::self();", owner.as_type()))
    }

    fn code(&self, probe: Probe) -> Option<Code<'_>> {
        match probe {
            Probe::Call(id) => self.call(id),
            Probe::Read(class, id) => {
                let variable = self.field_in(class, id)?;
                let statements = format!("::referee::answerField({SELF}->{});", variable.name);
                Some(Code { scope: self.declaring(&variable.class, class, 0)?, statements })
            }
            Probe::Destroy(id) => {
                let has_any = self.outline.functions.iter().any(|function| function.name.starts_with('~'));
                let class = self.class(id).filter(|_| has_any)?;
                Some(Code { scope: self.instance(id, 0)?, statements: format!("{SELF}->~{}();", class.name) })
            }
            Probe::ParameterType(id, _) | Probe::DefaultValue(id, _) | Probe::ReturnType(id) => {
                self.of_member(probe, id)
            }
            Probe::FieldType(id) => self.field_type(id),
            Probe::ConstantType(id) | Probe::ConstantValue(id) => self.of_constant(probe, id),
            Probe::AliasType(id) => self.alias_type(id),
            Probe::PublicBase(id) => self.public_base(id),
            Probe::Codec(_) => None,
        }
    }
}

impl Driver {
    /// A driver with every probe that the declarations allow, except those `left_out`. It begins by including the
    /// `standard` headers.
    pub fn generate(binding: &Binding<'_>, left_out: &BTreeSet<Probe>, standard: &HeaderSet) -> Self {
        let mut scopes: BTreeMap<String, Vec<(Probe, Code<'_>)>> = BTreeMap::new();
        for probe in wanted_probes(binding.assignment).into_iter().filter(|probe| !left_out.contains(probe)) {
            if let Some(code) = binding.code(probe) {
                scopes.entry(code.scope.path()).or_default().push((probe, code));
            }
        }
        let sources = if binding.assignment.is_in_c() { binding.c_view() } else { binding.sources.clone() };
        let mut driver = Self { sources, ..Self::default() };
        let classes = scopes.values().filter_map(|codes| match codes[0].1.scope {
            Scope::Class(class, _) => Some(class),
            Scope::Namespace(_) => None,
        });
        driver.declare_probes(classes.collect());
        driver.include(binding, standard);
        for (coded, line) in binding.codecs() {
            if !left_out.contains(&Probe::Codec(coded)) {
                driver.add_line(line, vec![Probe::Codec(coded)]);
            }
        }
        let mut dispatch = String::new();
        for (path, codes) in scopes {
            driver.add_scope(binding, codes);
            let call = format!("{path}::RefereeProbe::referee_operate(referee_probe);");
            dispatch += &format!("if (referee_probe < {}) return {call} ", driver.probes.len());
        }
        driver.lines.push(format!("void referee::operate(unsigned referee_probe) {{ {dispatch}}}\n"));
        driver.sources.insert(UNIT.to_owned(), driver.lines.join("\n"));
        driver.sources.insert(HEADER.0.to_owned(), HEADER.1.to_owned());
        driver
    }

    /// Gives other names to those of the student's that the driver's own standard headers declare too.
    pub fn set_apart(&mut self, names: &BTreeSet<String>) {
        let macros = names.iter().map(|name| format!("#define {name} {OWN}{name}\n")).collect();
        self.sources.insert(OWN_NAMES.to_owned(), macros);
    }

    /// The probes on the line of the driver that led to an error.
    pub fn probes_behind(&self, error: &Diagnostic) -> &[Probe] {
        let mut places = error.trail.iter().filter(|place| place.file == UNIT);
        places.find_map(|place| self.probes_on_line.get(&place.line)).map_or(&[], Vec::as_slice)
    }

    fn add_line(&mut self, line: String, probes: Vec<Probe>) {
        self.lines.push(line);
        self.probes_on_line.insert(self.lines.len(), probes);
    }

    fn declare_probes(&mut self, mut classes: Vec<&Class>) {
        classes.sort_by_key(|class| (std::cmp::Reverse(class.body.end), &class.path));
        // The instances of a template share its text.
        classes.dedup_by_key(|class| &class.path);
        for class in classes {
            let text = self.sources.get_mut(&class.place.file);
            if let Some(text) = text.filter(|text| text[..class.body.end].ends_with('}')) {
                text.insert_str(class.body.end - 1, " public: struct RefereeProbe; ");
            }
        }
    }

    fn include(&mut self, binding: &Binding<'_>, standard: &HeaderSet) {
        let assignment = binding.assignment;
        self.lines.extend(standard.iter().map(|name| format!("#include <{name}>")));
        let mut arguments = assignment.members.iter().flat_map(|member| member.arguments());
        if arguments
            .any(|it| matches!(it.passing, Passing::OutStream | Passing::InStream) && it.storage != Storage::File)
        {
            self.lines.push("#include <sstream>".to_owned());
        }
        self.lines.push(format!("#include \"{}\"", HEADER.0));
        self.lines.push(format!("#include \"{OWN_NAMES}\""));
        self.set_apart(&BTreeSet::new());
        let mut files = assignment.files();
        files.retain(|file| assignment.is_header(file) && self.sources.contains_key(*file));
        for source in included_sources(assignment, &self.sources) {
            if !files.contains(&source) && self.sources.contains_key(source) {
                files.push(source);
            }
        }
        let is_in_c = assignment.is_in_c();
        if is_in_c {
            self.lines.extend(c_view::PRELUDE.map(str::to_owned));
        }
        if assignment.allows_main() {
            self.lines.push(format!("#define main {MAIN_SET_ASIDE}"));
        }
        self.lines.extend(files.into_iter().map(|file| format!("#include \"{file}\"")));
        if is_in_c {
            self.lines.push("}".to_owned());
        }
        for test in assignment.members.iter().filter(|member| assignment.classes[member.class].is_test()) {
            self.lines.push(format!("extern \"C\" int {}();", test.name));
        }
    }

    /// Defines the `RefereeProbe` of one scope.
    fn add_scope(&mut self, binding: &Binding<'_>, codes: Vec<(Probe, Code<'_>)>) {
        let scope = &codes[0].1.scope.clone();
        let mut receivers = Branches::new();
        let mut bodies = Branches::new();
        for (probe, code) in codes {
            if let Some(receiver) = binding.receiver(probe, scope) {
                receivers.entry(receiver).or_default().push(self.probes.len());
            }
            bodies.entry(code.statements).or_default().push(self.probes.len());
            self.probes.push(probe);
        }
        let (opening, closing) = scope.frame();
        self.lines.push(opening);
        self.lines.push("static void referee_operate(unsigned referee_probe) {".to_owned());
        if matches!(scope, Scope::Class(..)) {
            self.lines.push(format!("{}* {SELF} = nullptr;", scope.as_type()));
        }
        for branches in [receivers, bodies] {
            self.lines.push("switch (referee_probe) {".to_owned());
            for (code, numbers) in branches {
                let labels: String = numbers.iter().map(|number| format!("case {number}: ")).collect();
                let probes = numbers.iter().map(|&number| self.probes[number]).collect();
                self.add_line(format!("{labels}{{ {code} }} break;"), probes);
            }
            self.lines.push("}".to_owned());
        }
        self.lines.push(format!("}} {closing}"));
    }
}
