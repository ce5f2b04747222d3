//! Mends for an error whose cause is somebody else's declaration. The declaration is charged, not its user.

use super::Mend;
use super::error::Error;
use crate::assignment::{Access, ClassId};
use crate::cpp::outline::Place;
use crate::cpp::{Sources, edit};
use crate::record::Finding;

fn hiding(sources: Sources, id: String, message: String, place: &Place) -> Mend {
    Mend { hides: Some((id, Finding::new(message).at([place.location()]))), ..Mend::new(sources) }
}

impl Error<'_> {
    pub fn conform(&self) -> Option<Mend> {
        self.add_base().or_else(|| self.declare()).or_else(|| self.open_access()).or_else(|| self.add_const())
    }

    fn mentions(&self, name: &str) -> bool {
        self.tokens_on_line().iter().any(|token| token.text == name)
    }

    fn add_base(&self) -> Option<Mend> {
        let classes = &self.binding.assignment.classes;
        let id = classes.iter().position(|class| class.header == self.file || class.source == self.file)?;
        let (class, base) =
            (self.binding.class(id).filter(|class| class.bases.is_empty())?, self.binding.class(classes[id].base?)?);
        let sources = self.with(&class.place.file, |source| {
            source.insert_str(class.body.start, &format!(": public {} ", base.name));
            edit::add_directive(source, &format!("#include \"{}\"", base.place.file));
        });
        Some(hiding(
            sources,
            format!("{}/base", classes[id].name),
            format!("does not inherit from {}", base.name),
            &class.place,
        ))
    }

    fn declare_in(&self, class: ClassId, id: &str, declaration: &str) -> Option<Mend> {
        let class = self.binding.class(class)?;
        let sources = self.with(&class.place.file, |source| {
            edit::replace(source, class.body.end - 1..class.body.end - 1, &format!("public: {declaration};"));
        });
        Some(hiding(sources, format!("{id}/"), format!("{id} is not declared"), &class.place))
    }

    /// Declares what the assignment asks for and the code uses, but the header lacks.
    fn declare(&self) -> Option<Mend> {
        let (binding, assignment) = (self.binding, self.binding.assignment);
        let is_wanted = |name: &str| self.unknown_name() == Some(name);
        let subject = |class: ClassId, name: &str| format!("{}::{name}", assignment.classes[class].name);
        for (id, member) in assignment.members.iter().enumerate().filter(|(id, _)| binding.member(*id).is_none()) {
            let no_match =
                self.message.contains("no matching") && self.message.contains(&format!("{}(", member.subject));
            if (is_wanted(&member.name) && !member.is_constructor) || no_match {
                let mut mend = self.declare_in(member.class, &member.id, &member.signature())?;
                mend.holders.extend(mend.hides.iter().map(|(_, finding)| (id, finding.clone())));
                return Some(mend);
            }
        }
        let mut fields = assignment.fields.iter().enumerate().filter(|(id, _)| binding.field(*id).is_none());
        if let Some((_, field)) = fields.find(|(_, field)| is_wanted(&field.name)) {
            return self.declare_in(field.class, &subject(field.class, &field.name), &field.declaration());
        }
        let mut constants = assignment.constants.iter().enumerate().filter(|(id, _)| binding.constant(*id).is_none());
        let (_, constant) = constants.find(|(_, constant)| is_wanted(&constant.name))?;
        self.declare_in(constant.class, &subject(constant.class, &constant.name), &constant.declaration())
    }

    /// Opens up a member or a constant that is more hidden than the assignment allows.
    fn open_access(&self) -> Option<Mend> {
        let (binding, assignment) = (self.binding, self.binding.assignment);
        let members = assignment.members.iter().enumerate().filter_map(|(id, member)| {
            let found = binding.member(id)?;
            Some((member.id.clone(), &found.name, &found.place, found.access?, Access::Public))
        });
        let constants = assignment.constants.iter().enumerate().filter_map(|(id, constant)| {
            let found = binding.constant(id)?;
            let id = format!("{}::{}", assignment.classes[constant.class].name, constant.name);
            Some((id, &found.name, &found.place, found.access, constant.access))
        });
        let is_about_access = self.message.contains("private") || self.message.contains("protected");
        let (id, _, place, written, wanted) = members.chain(constants).find(|(_, name, _, written, wanted)| {
            is_about_access && written > wanted && self.message.contains(*name)
        })?;
        let (start, end) = (place.span.start, place.span.end);
        let edits = vec![(start..start, format!("{wanted}: ")), (end..end, format!(" {written}:"))];
        let sources = self.with(&place.file, |source| edit::replace_all(source, edits));
        Some(hiding(sources, format!("{id}/access"), format!("is {written}, but must be {wanted}"), place))
    }

    /// Adds the `const` that a member called from a const one lacks.
    fn add_const(&self) -> Option<Mend> {
        let (binding, members) = (self.binding, &self.binding.assignment.members);
        let is_about_const = self.message.contains("discards qualifiers") || self.message.contains("not marked const");
        let lacks_const = |&id: &usize| {
            members[id].is_const
                && binding.member(id).is_some_and(|found| !found.is_const && self.mentions(&found.name))
        };
        let id = (0..members.len()).filter(|_| is_about_const).find(lacks_const)?;
        let declared = binding.member(id)?;
        let mut sources = binding.sources.clone();
        for function in binding.definition(id).filter(|found| found.access.is_none()).into_iter().chain([declared]) {
            sources.get_mut(&function.place.file)?.insert_str(function.parameter_list.end, " const");
        }
        let message = "is not const: write `const` after its parameter list".to_owned();
        Some(hiding(sources, format!("{}/const", members[id].id), message, &declared.place))
    }
}
