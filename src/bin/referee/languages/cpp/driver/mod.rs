//! Generates the C++ that calls a student's classes.
//!
//! The driver's own copy of each header gets one more line, which declares a nested `RefereeProbe`.
//! Code in a nested class sees names as the student's class does, so the compiler can evaluate the
//! student's own spelling of a type or a default argument. A class has one function for all of its probes, and
//! those with the same code share a line, which compiles quickest. The probes on a line that does not compile are left out.

mod calls;
mod codecs;
mod facts;

use std::collections::{BTreeMap, BTreeSet};

use super::binding::Binding;
use super::syntax::Sources;
use super::syntax::outline::Class;
use super::toolchain::leading::HeaderSet;
use crate::assignment::{ClassAssignment, Passing};
use crate::model::{CallableId, ClassId, EnumId, FieldId, OperationId, RecordId};

pub const UNIT: &str = "referee_driver.cpp";
pub const HEADER: (&str, &str) = ("referee_driver.hpp", include_str!("../runtime/referee_driver.hpp"));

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
    Class(ClassId),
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
    pub probes_on_line: BTreeMap<usize, Vec<Probe>>,
    lines: Vec<String>,
}

/// A probe's statements, and the class in whose scope they stand.
struct Code<'a> {
    scope: &'a Class,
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
        for index in 0..member.parameters.len() {
            probes.extend([Probe::ParameterType(id, index), Probe::DefaultValue(id, index)]);
        }
        if member.has_return_type() {
            probes.push(Probe::ReturnType(id));
        }
    }
    probes.extend(assignment.fields.indices().map(Probe::FieldType));
    probes.extend((0..assignment.constants.len()).flat_map(|id| [Probe::ConstantType(id), Probe::ConstantValue(id)]));
    probes
}

impl Binding<'_> {
    fn scope(&self, class: &Option<String>) -> Option<&Class> {
        self.outline.class(class.as_ref()?).filter(|class| self.is_header(&class.place.file))
    }

    /// The statement that takes the object of the call in progress as the class that declares what is wanted of it.
    fn receiver(&self, probe: Probe, owner: &Class) -> Option<String> {
        let class = match probe {
            Probe::Call(id) => {
                let operation = self.assignment.operations[id];
                let member = &self.assignment.members[operation.member];
                Some(operation.class).filter(|_| !member.is_constructor && !member.is_static)?
            }
            Probe::Read(class, _) | Probe::Destroy(class) => class,
            _ => return None,
        };
        Some(format!("{SELF} = ({}*)({}*)::referee::self();", owner.path, self.class(class)?.path))
    }

    fn code(&self, probe: Probe) -> Option<Code<'_>> {
        match probe {
            Probe::Call(id) => self.call(self.assignment.operations[id]),
            Probe::Read(class, id) => {
                let variable = self.field_in(class, id)?;
                let statements = format!("::referee::answerField({SELF}->{});", variable.name);
                Some(Code { scope: self.scope(&variable.class)?, statements })
            }
            Probe::Destroy(id) => {
                let has_any = self.outline.functions.iter().any(|function| function.name.starts_with('~'));
                let scope = self.class(id).filter(|_| has_any)?;
                Some(Code { scope, statements: format!("{SELF}->~{}();", scope.name) })
            }
            _ => self.fact(probe),
        }
    }
}

impl Driver {
    /// A driver with every probe that the declarations allow, except those `left_out`. It begins by including the
    /// `standard` headers.
    pub fn generate(binding: &Binding<'_>, left_out: &BTreeSet<Probe>, standard: &HeaderSet) -> Self {
        let mut scopes: BTreeMap<&str, Vec<(Probe, Code<'_>)>> = BTreeMap::new();
        for probe in wanted_probes(binding.assignment).into_iter().filter(|probe| !left_out.contains(probe)) {
            if let Some(code) = binding.code(probe) {
                scopes.entry(&code.scope.path).or_default().push((probe, code));
            }
        }
        let mut driver = Self { sources: binding.sources.clone(), ..Self::default() };
        driver.declare_probes(scopes.values().map(|codes| codes[0].1.scope).collect());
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

    fn add_line(&mut self, line: String, probes: Vec<Probe>) {
        self.lines.push(line);
        self.probes_on_line.insert(self.lines.len(), probes);
    }

    fn declare_probes(&mut self, mut classes: Vec<&Class>) {
        classes.sort_by_key(|class| std::cmp::Reverse(class.body.end));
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
        if arguments.any(|argument| matches!(argument.passing, Passing::OutStream | Passing::InStream)) {
            self.lines.push("#include <sstream>".to_owned());
        }
        self.lines.push(format!("#include \"{}\"", HEADER.0));
        for file in assignment.files().into_iter().filter(|file| binding.is_header(file)) {
            if self.sources.contains_key(file) {
                self.lines.push(format!("#include \"{file}\""));
            }
        }
    }

    /// Defines the `RefereeProbe` of one class.
    fn add_scope(&mut self, binding: &Binding<'_>, codes: Vec<(Probe, Code<'_>)>) {
        let scope = codes[0].1.scope;
        let (mut receivers, mut bodies) = (Branches::new(), Branches::new());
        for (probe, code) in codes {
            if let Some(receiver) = binding.receiver(probe, scope) {
                receivers.entry(receiver).or_default().push(self.probes.len());
            }
            bodies.entry(code.statements).or_default().push(self.probes.len());
            self.probes.push(probe);
        }
        let path = &scope.path;
        self.lines.push(format!("struct {}::RefereeProbe {{", path.trim_start_matches("::")));
        self.lines.push(format!("static void referee_operate(unsigned referee_probe) {{ {path}* {SELF} = nullptr;"));
        for branches in [receivers, bodies] {
            self.lines.push("switch (referee_probe) {".to_owned());
            for (code, numbers) in branches {
                let labels: String = numbers.iter().map(|number| format!("case {number}: ")).collect();
                let probes = numbers.iter().map(|&number| self.probes[number]).collect();
                self.add_line(format!("{labels}{{ {code} }} break;"), probes);
            }
            self.lines.push("}".to_owned());
        }
        self.lines.push("} };".to_owned());
    }
}
