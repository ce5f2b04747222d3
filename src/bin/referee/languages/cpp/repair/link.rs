//! Links a program although some of its functions are undefined, or defined twice.

use std::collections::BTreeSet;

use anyhow::Result;

use super::drop::UNAVAILABLE;
use super::slips::qualify_helper;
use super::{BuildFault, MOST_BUILDS, Repairer};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::CallableId;
use crate::languages::cpp::build::{Executable, Linked, ObjectFiles, Problem};
use crate::languages::cpp::interface;
use crate::languages::cpp::syntax::Signature;
use crate::languages::cpp::syntax::outline::{Body, Function, Place, Variable};
use crate::languages::cpp::toolchain::diagnostics::{self, LinkErrors};
use crate::record::Finding;
use crate::source::Sources;
use crate::source::edit::{self, Edit};

pub enum LinkOutcome<'a> {
    Linked(Box<Executable<'a>>),
    /// They must be compiled again.
    SourcesChanged,
    Stopped(Problem),
}

/// The graded member that a demangled symbol stands for.
fn member_of(binding: &Binding<'_>, symbol: &str) -> Option<CallableId> {
    let mut members = binding.assignment.members.indices();
    // The symbol of a function in C is its name alone.
    let Some(signature) = Signature::first_in(&diagnostics::readable(symbol)) else {
        return members.find(|&id| binding.member(id).is_some_and(|it| it.class.is_none() && it.name == symbol));
    };
    let fitting = members.filter(|&id| binding.member(id).is_some_and(|declared| may_link_as(declared, &signature)));
    fitting.min_by_key(|&id| binding.distance_from(&signature, id))
}

fn may_link_as(declared: &Function, symbol: &Signature) -> bool {
    let parameters = usize::from(declared.is_outside) + declared.parameters.len();
    let is_in_namespace =
        declared.class.is_none() && declared.namespace.rsplit("::").next() == symbol.qualifier.as_deref();
    let is_in_scope = declared.is_outside || declared.class == symbol.qualifier || is_in_namespace;
    declared.name == symbol.name && parameters == symbol.parameters.len() && is_in_scope
}

/// Defines what the linker cannot be talked out of: a constant without storage, and the functions without which a
/// class has no table of virtual functions.
fn define_in_place(binding: &Binding<'_>, errors: &LinkErrors) -> Sources {
    let outline = &binding.outline;
    let mut edits: Vec<_> = outline.variables.iter().flat_map(|variable| give_storage(variable, errors)).collect();
    for function in &outline.functions {
        let Some(class) = function.class.as_ref().filter(|class| **class != function.name) else { continue };
        let is_undefined = outline.namesakes(function).all(|other| other.body == Body::None);
        if is_undefined && errors.lacks(&format!("vtable for {class}")) {
            let body = if function.name.starts_with('~') { " {}" } else { UNAVAILABLE };
            edits.push(Edit::new(&function.place.file, function.head_end..function.place.span.end, body));
        }
    }
    edit::applied(&binding.sources, &edits)
}

/// The edits that make a static member `inline`, if the linker lacks it.
fn give_storage(variable: &Variable, errors: &LinkErrors) -> Vec<Edit> {
    let Some(class) = &variable.class else { return Vec::new() };
    if !variable.is_static || !errors.lacks(&format!("{class}::{}", variable.name)) {
        return Vec::new();
    }
    let Place { file, span, .. } = &variable.place;
    let mut edits = vec![Edit::insert(file, span.start, "inline ")];
    if variable.initialiser.is_none() {
        edits.push(Edit::insert(file, span.end - 1, "{}"));
    }
    edits
}

fn why_undefined(binding: &Binding<'_>, id: CallableId) -> Finding {
    let member = &binding.assignment.members[id];
    let free = binding
        .outline
        .functions
        .iter()
        .find(|other| other.class.is_none() && other.name == member.name && other.body != Body::None);
    let (advice, function) = if let Some(defined) = binding.definition(id) {
        let causes = if member.is_free { "`inline` or `static`, or has it other parameters" } else { "`inline`" };
        (format!("its definition is not visible to other files; is it {causes}?"), Some(defined))
    } else if free.is_some() {
        let scope = if member.is_free { "namespace" } else { "class name" };
        (format!("its definition lacks the {scope}: write {}", member.subject), free)
    } else {
        ("it is declared but never defined".to_owned(), binding.member(id))
    };
    let message = format!("undefined reference to {}: {advice}", member.id);
    Finding::new(message).at(function.map(|function| function.place.location()))
}

fn why_duplicated(binding: &Binding<'_>, symbol: &str) -> Finding {
    let qualified = symbol.split('(').next().unwrap_or(symbol);
    let name = qualified.rsplit("::").next().unwrap_or(qualified);
    let mut functions = binding.outline.functions.iter();
    let defined = functions.find(|function| function.body != Body::None && name.starts_with(&function.name));
    let advice = match symbol {
        "main" => "the course's tests bring their own",
        _ => "it is defined in a header without `inline`, or in a .cpp file that is included",
    };
    let message = format!("multiple definition of {}: {advice}", diagnostics::readable(symbol));
    Finding::new(message).at(defined.map(|function| function.place.location()))
}

impl<'a> Repairer<'a> {
    pub(super) fn link(&mut self, objects: ObjectFiles<'a>) -> Result<LinkOutcome<'a>> {
        if self.borrow_header_of_undeclared_class(&objects.binding) {
            return Ok(LinkOutcome::SourcesChanged);
        }
        let Linked { errors, executable } = self.builder.link(objects)?;
        let binding = Binding::new(self.builder.assignment, self.repaired.sources.clone());
        self.charge_undefined(&binding, &errors);
        self.charge_duplicated(&binding, &errors);
        if !errors.undefined.is_empty() && self.builds < MOST_BUILDS {
            let defined = qualify_helper(&binding).unwrap_or_else(|| define_in_place(&binding, &errors));
            if defined != binding.sources {
                self.repaired.sources = defined;
                return Ok(LinkOutcome::SourcesChanged);
            }
        }
        self.lose_borrowed_members(&binding);
        Ok(match executable {
            Ok(executable) => LinkOutcome::Linked(Box::new(executable)),
            Err(problem) => LinkOutcome::Stopped(problem),
        })
    }

    /// Says whether there was such a class.
    fn borrow_header_of_undeclared_class(&mut self, binding: &Binding<'_>) -> bool {
        for (id, class) in binding.assignment.classes.iter_enumerated() {
            if class.has_objects()
                && binding.class(id).is_none()
                && !self.repaired.replaced.unreadable.contains_key(&id)
            {
                let reason = interface::undeclared(class);
                self.repaired.add_fault_in(&class.header, &reason);
                self.borrow_header(id, reason);
                return true;
            }
        }
        false
    }

    fn charge_undefined(&mut self, binding: &Binding<'_>, errors: &LinkErrors) {
        let was_repaired = !self.repaired.faults.is_empty();
        for symbol in &errors.undefined {
            let Some(id) = member_of(binding, symbol) else {
                // Otherwise it may be missing only because of a repair.
                if !was_repaired {
                    let message = format!("undefined reference to {}", diagnostics::readable(symbol));
                    self.repaired.add_fault(Finding::new(message));
                }
                continue;
            };
            if self.repaired.lost.contains_key(&id) {
                continue;
            }
            let class = binding.assignment.members[id].class;
            let fault = match self.repaired.no_source.get(&class) {
                Some(reason) => BuildFault::in_file(&binding.assignment.classes[class].source, reason.clone()),
                None => BuildFault::new(why_undefined(binding, id)),
            };
            self.repaired.lost.insert(id, fault.finding.clone());
            self.repaired.faults.push(fault);
        }
    }

    /// A member holds the fault only when it is the one member that is defined twice.
    fn charge_duplicated(&mut self, binding: &Binding<'_>, errors: &LinkErrors) {
        let Some(symbol) = errors.duplicated.first() else { return };
        let finding = why_duplicated(binding, symbol);
        let members: BTreeSet<_> = errors.duplicated.iter().filter_map(|symbol| member_of(binding, symbol)).collect();
        if let Some(&only) = members.first().filter(|_| members.len() == 1) {
            self.repaired.lost.insert(only, finding.clone());
        }
        self.repaired.add_fault(finding);
    }

    /// Code in a borrowed header is not the student's.
    fn lose_borrowed_members(&mut self, binding: &Binding<'_>) {
        for (id, member) in binding.assignment.members.iter_enumerated() {
            let Some(reason) = self.repaired.replaced.unreadable.get(&member.class) else { continue };
            if binding.definition(id).is_some_and(|function| binding.is_header(&function.place.file)) {
                self.repaired.lost.entry(id).or_insert_with(|| Finding::new(reason));
            }
        }
    }
}
