//! Links a program although some of its functions are undefined, or defined twice.

use anyhow::Result;

use super::drop::UNAVAILABLE;
use super::slips::qualify_helper;
use super::{MOST_BUILDS, Repairer};
use crate::assignment::CallableId;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::build::{Executable, Linked, Objects, Problem};
use crate::languages::cpp::interface;

use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::languages::cpp::syntax::{Signature, Sources, edit};
use crate::languages::cpp::toolchain::diagnostics::{self, LinkErrors};
use crate::record::Finding;

/// The graded member that a demangled symbol stands for.
fn member_of(binding: &Binding<'_>, symbol: &str) -> Option<CallableId> {
    let signature = Signature::first_in(&diagnostics::readable(symbol))?;
    let fits = |&id: &CallableId| {
        binding.member(id).is_some_and(|found| {
            let written = usize::from(found.is_outside) + found.parameters.len();
            let is_in_scope = found.is_outside || found.class == signature.qualifier;
            found.name == signature.name && written == signature.parameters.len() && is_in_scope
        })
    };
    binding.assignment.members.indices().filter(fits).min_by_key(|&id| binding.distance_from(&signature, id))
}

/// What the linker cannot be talked out of: a constant without storage, and a class without its table of virtual functions.
fn define_in_place(binding: &Binding<'_>, errors: &LinkErrors) -> Sources {
    let is_undefined = |text: String| errors.undefined.iter().any(|symbol| symbol.ends_with(&text));
    let mut sources = binding.sources.clone();
    for (file, source) in &mut sources {
        let mut edits = Vec::new();
        for variable in
            binding.outline.variables.iter().filter(|variable| variable.place.file == *file && variable.is_static)
        {
            if variable.class.iter().any(|class| is_undefined(format!("{class}::{}", variable.name))) {
                let (start, end) = (variable.place.span.start, variable.place.span.end - 1);
                edits.push((start..start, "inline ".to_owned()));
                edits.extend(variable.initialiser.is_none().then(|| (end..end, "{}".to_owned())));
            }
        }
        for function in binding
            .outline
            .functions
            .iter()
            .filter(|function| function.place.file == *file && function.body == Body::None)
        {
            let Some(class) = function.class.as_ref().filter(|class| **class != function.name) else { continue };
            let same = binding
                .outline
                .functions
                .iter()
                .filter(|other| other.class == function.class && other.name == function.name);
            if is_undefined(format!("vtable for {class}")) && same.clone().all(|other| other.body == Body::None) {
                let body = if function.name.starts_with('~') { " {}" } else { UNAVAILABLE };
                edits.push((function.head_end..function.place.span.end, body.to_owned()));
            }
        }
        edit::replace_all(source, edits);
    }
    sources
}

impl<'a> Repairer<'a> {
    fn undefined(&self, binding: &Binding<'_>, id: CallableId) -> Finding {
        let member = &binding.assignment.members[id];
        let is_free = |function: &&Function| function.class.is_none() && function.name == member.name;
        let (advice, function) = match (binding.definition(id), binding.outline.functions.iter().find(is_free)) {
            (Some(defined), _) => {
                ("its definition is not visible to other files; is it `inline`?".to_owned(), Some(defined))
            }
            (None, Some(free)) => {
                (format!("its definition lacks the class name: write {}", member.subject), Some(free))
            }
            (None, None) => ("it is declared but never defined".to_owned(), binding.member(id)),
        };
        let finding = Finding::new(format!("undefined reference to {}: {advice}", member.id));
        let no_source = self.repaired.no_source.get(&member.class).cloned();
        no_source.unwrap_or_else(|| finding.at(function.map(|function| function.place.location())))
    }

    fn charge(&mut self, binding: &Binding<'_>, errors: &LinkErrors) {
        let has_fault = !self.repaired.faults.is_empty();
        for symbol in &errors.undefined {
            match member_of(binding, symbol) {
                Some(id) if self.repaired.lost.contains_key(&id) => {}
                Some(id) => {
                    let finding = self.undefined(binding, id);
                    self.repaired.faults.push(finding.clone());
                    self.repaired.lost.insert(id, finding);
                }
                // It may be missing only because of a repair.
                None if has_fault => {}
                None => self
                    .repaired
                    .faults
                    .push(Finding::new(format!("undefined reference to {}", diagnostics::readable(symbol)))),
            }
        }
        let repeated: std::collections::BTreeSet<_> =
            errors.duplicated.iter().filter_map(|symbol| member_of(binding, symbol)).collect();
        if let Some(symbol) = errors.duplicated.first() {
            let name = symbol.split('(').next().and_then(|name| name.rsplit("::").next()).unwrap_or(symbol);
            let defined = binding
                .outline
                .functions
                .iter()
                .find(|function| function.body != Body::None && name.starts_with(&function.name));
            let advice = match symbol.as_str() {
                "main" => "the course's tests bring their own",
                _ => "it is defined in a header without `inline`, or in a .cpp file that is included",
            };
            let message = format!("multiple definition of {}: {advice}", diagnostics::readable(symbol));
            let finding = Finding::new(message).at(defined.map(|function| function.place.location()));
            self.repaired
                .lost
                .extend(repeated.first().filter(|_| repeated.len() == 1).map(|&id| (id, finding.clone())));
            self.repaired.faults.push(finding);
        }
    }

    /// The program; or a problem to get past; or nothing, when the sources have changed and must be compiled again.
    pub(super) fn link(&mut self, objects: Objects<'a>) -> Result<Result<Executable<'a>, Option<Problem>>> {
        let binding = &objects.binding;
        let classes = binding.assignment.classes.indices();
        if let Some(id) =
            classes.into_iter().find(|id| binding.class(*id).is_none() && !self.repaired.unreadable.contains_key(id))
        {
            let reason = interface::undeclared(&binding.assignment.classes[id]);
            self.repaired.faults.push(Finding::new(&reason));
            self.borrow_header(id, reason);
            return Ok(Err(None));
        }
        let Linked { errors, executable } = self.builder.link(objects)?;
        let binding = Binding::new(self.builder.assignment, self.repaired.sources.clone());
        self.charge(&binding, &errors);
        let qualified = qualify_helper(&binding).filter(|_| !errors.undefined.is_empty());
        let defined = qualified.unwrap_or_else(|| define_in_place(&binding, &errors));
        if defined != binding.sources && self.builds < MOST_BUILDS {
            self.repaired.sources = defined;
            return Ok(Err(None));
        }
        // Code in a borrowed header is not the student's.
        for (id, member) in binding.assignment.members.iter_enumerated() {
            let is_borrowed = binding.definition(id).is_some_and(|function| binding.is_header(&function.place.file));
            if let Some(reason) = self.repaired.unreadable.get(&member.class).filter(|_| is_borrowed) {
                self.repaired.lost.entry(id).or_insert_with(|| Finding::new(reason));
            }
        }
        Ok(executable.map_err(Some))
    }
}
