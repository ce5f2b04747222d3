//! Generates the C++ that calls a student's classes.
//!
//! The driver's own copy of each header gets one more line, which declares a nested `RefereeProbe`.
//! Code in a nested class sees names as the student's class does, so the compiler can evaluate the
//! student's own spelling of a type or a default argument. A class has one function for all of its probes, and
//! those with the same code share a line, which compiles quickest. The probes on a line that does not compile are left out.

use std::collections::BTreeMap;

use super::binding::Binding;
use super::syntax::Sources;
use super::syntax::outline::{Class, Function};
use super::toolchain::leading::HeaderSet;
use crate::assignment::{CallableId, ClassAssignment, ClassId, Domain, FieldId, Scalar, Shape, Type};

pub const UNIT: &str = "referee_driver.cpp";
pub const HEADER: (&str, &str) = ("referee_driver.hpp", include_str!("runtime/referee_driver.hpp"));

const SELF: &str = "referee_self";

/// Something that the driver can do or tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    Call(ClassId, CallableId),
    Read(ClassId, FieldId),
    ParameterType(CallableId, usize),
    DefaultValue(CallableId, usize),
    ReturnType(CallableId),
    FieldType(FieldId),
    ConstantType(usize),
    ConstantValue(usize),
    PublicBase(ClassId),
    /// Never run; it makes the linker look for the destructor, as any `main` would.
    Destroy(ClassId),
}

pub struct Driver {
    pub sources: Sources,
    /// In the order of their numbers in the driver.
    pub probes: Vec<Probe>,
    pub probes_on_line: BTreeMap<usize, Vec<Probe>>,
}

/// A probe's statements, and the class in whose scope they stand.
type Code<'a> = (&'a Class, String);

/// The numbers of the probes that run each piece of code.
type Branches = BTreeMap<String, Vec<usize>>;

/// The C++ type that takes and gives values of a shape. Objects have none.
fn kind(assignment: &ClassAssignment, shape: Shape) -> String {
    let scalar = match shape.scalar {
        Scalar::Enum(id) => {
            let known = &assignment.enums[id];
            format!(
                "AsEnum<{id}, {}>",
                (0..known.values.len()).map(|index| format!("::{}", known.value(index))).collect::<Vec<_>>().join(", ")
            )
        }
        other => format!("As{other:?}"),
    };
    if shape.is_list { format!("::referee::AsList<::referee::{scalar}>") } else { format!("::referee::{scalar}") }
}

fn answer(assignment: &ClassAssignment, shape: Shape, expression: &str) -> String {
    format!("(::referee::Answer<{}>(), {expression});", kind(assignment, shape))
}

fn evaluate(assignment: &ClassAssignment, shape: Shape, wanted: &Type, expression: &str) -> String {
    format!("::referee::Bare<{wanted}> referee_value = {expression}; {}", answer(assignment, shape, "referee_value"))
}

/// A call of a member function, or a use of an operator that is declared outside its class.
fn invocation(function: &Function, receiver: &str, list: &str) -> String {
    match function.name.strip_prefix("operator").filter(|_| function.is_outside) {
        Some(symbol) => format!("({receiver} {symbol} {list})"),
        None => format!("{receiver}.{}({list})", function.name),
    }
}

fn wanted_probes(assignment: &ClassAssignment) -> Vec<Probe> {
    let mut probes = Vec::new();
    for class in assignment.classes.indices() {
        let members = assignment.constructors_of(class).chain(assignment.methods_of(class));
        probes.extend(members.map(|member| Probe::Call(class, member)));
        probes.extend(assignment.fields_of(class).map(|field| Probe::Read(class, field)));
        probes.extend([Probe::PublicBase(class), Probe::Destroy(class)]);
    }
    for (id, member) in assignment.members.iter_enumerated() {
        let indices = 0..member.parameters.len();
        probes.extend(indices.flat_map(|index| [Probe::ParameterType(id, index), Probe::DefaultValue(id, index)]));
        probes.extend((!member.is_constructor).then_some(Probe::ReturnType(id)));
    }
    probes.extend(assignment.fields.indices().map(Probe::FieldType));
    probes.extend((0..assignment.constants.len()).flat_map(|id| [Probe::ConstantType(id), Probe::ConstantValue(id)]));
    probes
}

impl Binding<'_> {
    fn scope(&self, class: &Option<String>) -> Option<&Class> {
        self.outline.class(class.as_ref()?).filter(|class| self.is_header(&class.place.file))
    }

    /// Whether `actual` is one of the accepted types, when both stand for `@` in `pattern`.
    fn same_type(&self, pattern: &str, actual: &str, wanted: &Type) -> String {
        let test = |accepted: &String| {
            let mut accepted = accepted.clone();
            for (id, class) in self.assignment.classes.iter_enumerated() {
                if let Some(found) = self.class(id).filter(|found| found.name != class.name) {
                    accepted = accepted.replace(&class.name, &found.path);
                }
            }
            format!("::std::is_same_v<{actual}, {}>", pattern.replace('@', &accepted))
        };
        format!("::referee::answerBool({});", wanted.accepted.iter().map(test).collect::<Vec<_>>().join(" || "))
    }

    /// The statement that takes the object of the call in progress as the class that declares what is wanted of it.
    fn receiver(&self, probe: Probe, owner: &Class) -> Option<String> {
        let class = match probe {
            Probe::Call(_, member) if self.assignment.members[member].is_constructor => return None,
            Probe::Call(class, _) | Probe::Read(class, _) | Probe::Destroy(class) => class,
            _ => return None,
        };
        Some(format!("{SELF} = ({}*)({}*)::referee::self();", owner.path, self.class(class)?.path))
    }

    /// Declarations of the arguments, and the list that passes them.
    fn arguments(&self, id: CallableId, function: &Function) -> Option<(String, String)> {
        let wanted = &self.assignment.members[id].parameters;
        let spare = function.parameters.get(wanted.len()..)?;
        let path = |class| self.class(class).map_or("void", |class| &class.path);
        let classes = self.assignment.classes.indices().map(path).collect::<Vec<_>>().join(", ");
        let (mut declarations, mut list) = (String::new(), Vec::new());
        for (index, (wanted, declared)) in wanted.iter().zip(&function.parameters).enumerate() {
            let holder = match wanted.domain {
                Domain::Values(shape, _) => format!("Argument<{}, {}>", kind(self.assignment, shape), declared.r#type),
                Domain::Objects(_) => format!("Object<{}, {classes}>", declared.r#type),
            };
            declarations += &format!("::referee::{holder} referee_{index}({index}); ");
            list.push(format!("referee_{index}.get()"));
        }
        spare.iter().all(|parameter| parameter.default.is_some()).then(|| (declarations, list.join(", ")))
    }

    fn call(&self, class: ClassId, id: CallableId) -> Option<Code<'_>> {
        let member = &self.assignment.members[id];
        if member.is_constructor {
            let own = self.class(class)?;
            let construct = format!("::new (::referee::Fresh{{}}) {}", own.path);
            // Without parentheses, which would zero the fields that the student left unset.
            if member.parameters.is_empty() {
                return Some((own, format!("{construct};")));
            }
            let (declarations, list) = self.arguments(id, self.method(class, id)?)?;
            return Some((own, format!("{declarations}{construct}({list});")));
        }
        let function = self.method(class, id)?;
        let (owner, (declarations, list)) = (self.scope(&function.class)?, self.arguments(id, function)?);
        let call = invocation(function, &format!("(*{SELF})"), &list);
        let statement = match member.returns {
            None => format!("(void)({call});"),
            Some(Shape { scalar: Scalar::Object(returned), .. }) => self.show_object(returned, &call),
            Some(shape) => answer(self.assignment, shape, &call),
        };
        Some((owner, declarations + &statement))
    }

    /// Answers with what each observer says of an object. One that is missing or throws has its own cases to fail.
    fn show_object(&self, class: ClassId, expression: &str) -> String {
        let look = |id: CallableId| {
            let found = self.method(class, id).filter(|found| found.parameters.is_empty() && found.returns != "void");
            let seen = found
                .zip(self.assignment.members[id].returns)
                .map(|(found, shape)| answer(self.assignment, shape, &format!("referee_made.{}()", found.name)));
            format!(
                "try {{ {} }} catch (...) {{ ::referee::answerText(\"(throws)\", 8); }} ",
                seen.unwrap_or("throw 0;".to_owned())
            )
        };
        let looks: String = self.assignment.observers_of(class).map(look).collect();
        format!("auto&& referee_made = {expression}; ::referee::answerNumber('o', {}); {looks}", class.index())
    }

    fn code(&self, probe: Probe) -> Option<Code<'_>> {
        let assignment = self.assignment;
        match probe {
            Probe::Call(class, member) => self.call(class, member),
            Probe::Read(class, id) => {
                let variable = self.field_in(class, id)?;
                let (owner, kind) = (self.scope(&variable.class)?, kind(assignment, assignment.fields[id].shape));
                Some((owner, format!("::referee::answerField<{kind}>({SELF}->{});", variable.name)))
            }
            Probe::ParameterType(id, index) => {
                let (function, wanted) = (self.member(id)?, &assignment.members[id].parameters[index].r#type);
                let actual = format!("void({})", function.parameters.get(index)?.r#type);
                Some((self.scope(&function.class)?, self.same_type("void(@)", &actual, wanted)))
            }
            Probe::DefaultValue(id, index) => {
                let function = self.member(id)?;
                let wanted = &assignment.members[id].parameters[index];
                let Domain::Values(shape, _) = wanted.domain else { return None };
                Some((
                    self.scope(&function.class)?,
                    evaluate(assignment, shape, &wanted.r#type, function.parameters.get(index)?.default.as_ref()?),
                ))
            }
            Probe::ReturnType(id) => {
                let function = self.member(id)?;
                let owner = self.scope(&function.class)?;
                let list: Vec<_> =
                    function.parameters.iter().map(|p| format!("::std::declval<{}>()", p.r#type)).collect();
                let receiver = format!("{}{}&", if function.is_const { "const " } else { "" }, owner.path);
                let actual = format!(
                    "decltype({})",
                    invocation(function, &format!("::std::declval<{receiver}>()"), &list.join(", "))
                );
                Some((owner, self.same_type("@", &actual, &assignment.members[id].return_type)))
            }
            Probe::FieldType(id) => {
                let variable = self.field(id)?;
                let actual = format!("decltype({})", variable.name);
                Some((self.scope(&variable.class)?, self.same_type("@", &actual, &assignment.fields[id].r#type)))
            }
            Probe::ConstantType(id) => {
                let variable = self.constant(id)?;
                let actual = format!("::std::remove_cv_t<decltype({})>", variable.name);
                Some((self.scope(&variable.class)?, self.same_type("@", &actual, &assignment.constants[id].r#type)))
            }
            Probe::ConstantValue(id) => {
                let variable = self.constant(id)?;
                let value = match variable.is_static {
                    true => variable.name.clone(),
                    false => self.sources[&variable.place.file][variable.initialiser.clone()?].replace('\n', " "),
                };
                Some((
                    self.scope(&variable.class)?,
                    evaluate(assignment, assignment.constants[id].shape, &assignment.constants[id].r#type, &value),
                ))
            }
            Probe::PublicBase(id) => {
                let (own, base) = (self.class(id)?, self.class(assignment.classes[id].base?)?);
                Some((own, format!("::referee::answerBool(::std::is_convertible_v<{}*, {}*>);", own.path, base.path)))
            }
            Probe::Destroy(id) => {
                let has_any = self.outline.functions.iter().any(|function| function.name.starts_with('~'));
                let own = self.class(id).filter(|_| has_any)?;
                Some((own, format!("{SELF}->~{}();", own.name)))
            }
        }
    }
}

impl Driver {
    /// A driver with every probe that the declarations allow, except those `left_out`. It begins by including the
    /// `standard` headers.
    pub fn generate(binding: &Binding<'_>, left_out: &BTreeMap<Probe, String>, standard: &HeaderSet) -> Self {
        let wanted = wanted_probes(binding.assignment).into_iter().filter(|probe| !left_out.contains_key(probe));
        let mut scopes: BTreeMap<&str, (&Class, Vec<_>)> = BTreeMap::new();
        for (probe, (class, code)) in wanted.filter_map(|probe| Some((probe, binding.code(probe)?))) {
            scopes.entry(&class.path).or_insert((class, Vec::new())).1.push((probe, code));
        }
        let mut sources = binding.sources.clone();
        let mut classes: Vec<_> = scopes.values().map(|(class, _)| class).collect();
        classes.sort_by_key(|class| std::cmp::Reverse(class.body.end));
        for class in classes {
            if let Some(text) = sources.get_mut(&class.place.file).filter(|text| text[..class.body.end].ends_with('}'))
            {
                text.insert_str(class.body.end - 1, " public: struct RefereeProbe; ");
            }
        }
        let headers = binding
            .assignment
            .files()
            .into_iter()
            .filter(|name| binding.is_header(name) && sources.contains_key(*name));
        let mut lines: Vec<_> = standard.iter().map(|name| format!("#include <{name}>")).collect();
        lines.extend([HEADER.0].into_iter().chain(headers).map(|name| format!("#include \"{name}\"")));
        let (mut probes, mut probes_on_line, mut calls) = (Vec::new(), BTreeMap::new(), String::new());
        for (path, (class, codes)) in scopes {
            let (mut receivers, mut bodies) = (Branches::new(), Branches::new());
            for (probe, code) in codes {
                if let Some(receiver) = binding.receiver(probe, class) {
                    receivers.entry(receiver).or_default().push(probes.len());
                }
                bodies.entry(code).or_default().push(probes.len());
                probes.push(probe);
            }
            lines.push(format!("struct {}::RefereeProbe {{", path.trim_start_matches("::")));
            lines.push(format!("static void referee_operate(unsigned referee_probe) {{ {path}* {SELF} = nullptr;"));
            for branches in [receivers, bodies] {
                lines.push("switch (referee_probe) {".to_owned());
                for (code, numbers) in branches {
                    let labels: String = numbers.iter().map(|number| format!("case {number}: ")).collect();
                    lines.push(format!("{labels}{{ {code} }} break;"));
                    probes_on_line.insert(lines.len(), numbers.iter().map(|&number| probes[number]).collect());
                }
                lines.push("}".to_owned());
            }
            lines.push("} };".to_owned());
            let call = format!("{path}::RefereeProbe::referee_operate(referee_probe);");
            calls += &format!("if (referee_probe < {}) return {call} ", probes.len());
        }
        lines.push(format!("void referee::operate(unsigned referee_probe) {{ {calls}}}\n"));
        sources.extend([(UNIT.to_owned(), lines.join("\n")), (HEADER.0.to_owned(), HEADER.1.to_owned())]);
        Self { sources, probes, probes_on_line }
    }
}
