//! Repairs for an error whose cause is somebody else's declaration. The declaration is charged, not its user.

use super::error::Error;
use super::{BuildFault, Repair};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{Access, CallableId};
use crate::languages::cpp::interface::{self, Aspect, Aspects, Declaration, Misdeclared};
use crate::languages::cpp::syntax::outline::{Function, Place};
use crate::languages::cpp::syntax::preprocessor::include_of;
use crate::languages::cpp::toolchain::ErrorKind;
use crate::record::Finding;
use crate::source::edit::{self, Edit};

impl Repair {
    fn hiding(mut self, declaration: Declaration, aspects: Aspects, message: &str, place: &Place) -> Self {
        self.hides.push(Misdeclared { declaration, aspects, finding: Finding::new(message).at([place.location()]) });
        self
    }
}

/// A member or a constant that is more hidden than the assignment allows.
struct TooHidden<'a> {
    declaration: Declaration,
    name: &'a str,
    place: &'a Place,
    written: Access,
    wanted: Access,
}

fn too_hidden<'a>(binding: &'a Binding<'_>) -> Vec<TooHidden<'a>> {
    let mut all = Vec::new();
    for id in binding.assignment.members.indices() {
        if let Some(Function { name, place, access: Some(written), .. }) = binding.member(id) {
            let declaration = Declaration::Member(id);
            all.push(TooHidden { declaration, name, place, written: *written, wanted: Access::Public });
        }
    }
    for (id, constant) in binding.assignment.constants.iter().enumerate() {
        if let Some(found) = binding.constant(id) {
            all.push(TooHidden {
                declaration: Declaration::Constant(id),
                name: &found.name,
                place: &found.place,
                written: found.access,
                wanted: constant.access,
            });
        }
    }
    all.retain(|hidden| hidden.written > hidden.wanted);
    all
}

fn needs_a_variable(r#type: &str) -> bool {
    r#type.ends_with('&') && !r#type.contains("const")
}

/// The aspects in which a member's declaration keeps a right call of it from compiling.
fn unusable_aspects(binding: &Binding<'_>, id: CallableId) -> Option<Aspects> {
    let member = &binding.assignment.members[id];
    let declared = binding.member(id)?;
    if declared.parameters.len() != member.parameters.len() {
        None
    } else if declared.returns == "void" && !member.is_void() {
        Some(Aspects::Only(Aspect::Return))
    } else if declared
        .parameters
        .iter()
        .zip(&member.parameters)
        .any(|(own, wanted)| needs_a_variable(&own.r#type) && !needs_a_variable(&wanted.r#type.to_string()))
    {
        Some(Aspects::ParameterTypes)
    } else {
        None
    }
}

fn lacks_const(binding: &Binding<'_>, function: &Function) -> bool {
    let is_method = function.access.is_some() && !function.returns.is_empty();
    let may_be_const = binding.graded(function).is_none_or(|id| binding.assignment.members[id].is_const);
    is_method && may_be_const && !function.is_const
}

impl Error<'_> {
    pub fn conform(&self) -> Option<Repair> {
        self.add_base()
            .or_else(|| self.declare_member())
            .or_else(|| self.declare_variable())
            .or_else(|| self.open_access())
            .or_else(|| self.add_const())
    }

    fn add_base(&self) -> Option<Repair> {
        let classes = &self.binding.assignment.classes;
        let id = classes.position(|class| class.header == self.file || class.source == self.file)?;
        let class = self.binding.class(id).filter(|class| class.bases.is_empty())?;
        let base = self.binding.class(classes[id].base?)?;
        let sources = self.with(&class.place.file, |source| {
            source.insert_str(class.body.start, &format!(": public {} ", base.name));
            edit::add_directive(source, &include_of(&class.place.file, &base.place.file));
        });
        let message = format!("does not inherit from {}", base.name);
        Some(Repair::new(sources).hiding(Declaration::Class(id), Aspects::Only(Aspect::Base), &message, &class.place))
    }

    /// Adds `text` to the class that a declaration belongs in.
    fn declare(&self, declaration: Declaration, text: &str) -> Option<Repair> {
        let assignment = self.binding.assignment;
        let class = self.binding.class(declaration.class(assignment))?;
        let sources = self.with_edits(&[class.adding(&format!("{text};"))]);
        let message = format!("{} is not declared", declaration.id(assignment));
        Some(Repair::new(sources).hiding(declaration, Aspects::All, &message, &class.place))
    }

    /// Declares a member that the assignment asks for and the code uses, but the header lacks.
    fn declare_member(&self) -> Option<Repair> {
        let (id, member) = self.binding.assignment.members.iter_enumerated().find(|(id, member)| {
            let is_unknown = self.unknown_name() == Some(&member.name) && !member.is_constructor;
            let is_unmatched =
                *self.kind == ErrorKind::NoMatchingCall && self.is_about(&format!("{}(", member.subject));
            (is_unknown || is_unmatched) && self.binding.member(*id).is_none()
        })?;
        let mut repair = self.declare(Declaration::Member(id), &member.signature())?;
        repair.holders.extend(repair.hides.iter().map(|hidden| (id, BuildFault::new(hidden.finding.clone()))));
        Some(repair)
    }

    /// The same for a field or a constant.
    fn declare_variable(&self) -> Option<Repair> {
        let binding = self.binding;
        let name = self.unknown_name()?;
        for (id, field) in binding.assignment.fields.iter_enumerated() {
            if field.name == name && binding.field(id).is_none() {
                return self.declare(Declaration::Field(id), &field.declaration());
            }
        }
        for (id, constant) in binding.assignment.constants.iter().enumerate() {
            if constant.name == name && binding.constant(id).is_none() {
                return self.declare(Declaration::Constant(id), &constant.declaration());
            }
        }
        None
    }

    /// Opens up all that is too hidden, if the error is about any of it.
    fn open_access(&self) -> Option<Repair> {
        if *self.kind != ErrorKind::Inaccessible {
            return None;
        }
        let all = too_hidden(self.binding);
        if !all.iter().any(|hidden| self.is_about(hidden.name)) {
            return None;
        }
        let mut labels = Vec::new();
        for TooHidden { place, written, wanted, .. } in &all {
            labels.push(Edit::insert(&place.file, place.span.start, format!("{wanted}: ")));
            labels.push(Edit::insert(&place.file, place.span.end, format!(" {written}: ")));
        }
        let mut repair = Repair::new(self.with_edits(&labels));
        for hidden in all {
            let message = interface::access_fault(hidden.written, hidden.wanted)?;
            repair = repair.hiding(hidden.declaration, Aspects::Only(Aspect::Access), &message, hidden.place);
        }
        Some(repair)
    }

    /// Gives a member that this line calls the assignment's declaration, if the student's has other types.
    pub fn blame_callee(&self) -> Option<Repair> {
        let binding = self.binding;
        let members = &binding.assignment.members;
        let caller = self.member_of(&self.extent()?)?;
        let mut callees = members
            .indices()
            .filter(|&id| id != caller && binding.member(id).is_some_and(|declared| self.line_uses(&declared.name)));
        let (id, aspects) = callees.find_map(|id| Some((id, unusable_aspects(binding, id)?)))?;
        let declared = binding.member(id)?;
        let signature = members[id].signature();
        let mut edits = vec![declared.place.replaced_by(format!("{signature};"))];
        edits.extend(binding.separate_definition(id).map(|defined| defined.place.replaced_by("")));
        let message = format!("must be declared as `{signature}`");
        let repair =
            Repair::new(self.with_edits(&edits)).hiding(Declaration::Member(id), aspects, &message, &declared.place);
        Some(repair.held_by(Some(id), self).hint(format!("{} {message}", members[id].name)))
    }

    /// Adds the `const` that a member called from a const one lacks.
    fn add_const(&self) -> Option<Repair> {
        if *self.kind != ErrorKind::NotConst {
            return None;
        }
        let binding = self.binding;
        let mut functions = binding.outline.functions.iter();
        let declared = functions.find(|function| self.line_uses(&function.name) && lacks_const(binding, function))?;
        let lacking = binding.outline.namesakes(declared).filter(|function| !function.is_const);
        let edits: Vec<_> = lacking.map(|it| Edit::insert(&it.place.file, it.parameter_list.end, " const")).collect();
        let repair = Repair::new(self.with_edits(&edits)).hint(format!("{} must be const", declared.name));
        let Some(id) = binding.graded(declared) else { return Some(repair) };
        let aspects = Aspects::Only(Aspect::Const);
        Some(repair.hiding(Declaration::Member(id), aspects, interface::NOT_CONST, &declared.place))
    }
}
