//! Repairs for an error whose cause is somebody else's declaration. The declaration is charged, not its user.

use super::Repair;
use super::error::Error;
use crate::assignment::{Access, CallableId, ClassId};
use crate::languages::cpp::interface;
use crate::languages::cpp::syntax::outline::{Function, Place};
use crate::languages::cpp::syntax::{Sources, edit};
use crate::record::Finding;

fn hiding(sources: Sources, id: String, message: String, place: &Place) -> Repair {
    Repair { hides: vec![(id, Finding::new(message).at([place.location()]))], ..Repair::new(sources) }
}

impl Error<'_> {
    pub fn conform(&self) -> Option<Repair> {
        self.add_base().or_else(|| self.declare()).or_else(|| self.open_access()).or_else(|| self.add_const())
    }

    fn mentions(&self, name: &str) -> bool {
        self.tokens_on_line().iter().any(|token| token.text == name)
    }

    fn add_base(&self) -> Option<Repair> {
        let classes = &self.binding.assignment.classes;
        let id = classes.position(|class| class.header == self.file || class.source == self.file)?;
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

    fn declare_in(&self, class: ClassId, id: &str, declaration: &str) -> Option<Repair> {
        let class = self.binding.class(class)?;
        let sources = self.with(&class.place.file, |source| {
            edit::replace(source, class.body.end - 1..class.body.end - 1, &format!("public: {declaration};"));
        });
        Some(hiding(sources, format!("{id}/"), format!("{id} is not declared"), &class.place))
    }

    /// Declares what the assignment asks for and the code uses, but the header lacks.
    fn declare(&self) -> Option<Repair> {
        let (binding, assignment) = (self.binding, self.binding.assignment);
        let is_wanted = |name: &str| self.unknown_name() == Some(name);
        for (id, member) in assignment.members.iter_enumerated().filter(|(id, _)| binding.member(*id).is_none()) {
            let no_match =
                self.message.contains("no matching") && self.message.contains(&format!("{}(", member.subject));
            if (is_wanted(&member.name) && !member.is_constructor) || no_match {
                let mut repair = self.declare_in(member.class, &member.id, &member.signature())?;
                repair.holders.extend(repair.hides.iter().map(|(_, finding)| (id, finding.clone())));
                return Some(repair);
            }
        }
        let mut fields = assignment.fields.iter_enumerated().filter(|(id, _)| binding.field(*id).is_none());
        if let Some((_, field)) = fields.find(|(_, field)| is_wanted(&field.name)) {
            return self.declare_in(field.class, &assignment.subject(field.class, &field.name), &field.declaration());
        }
        let mut constants = assignment.constants.iter().enumerate().filter(|(id, _)| binding.constant(*id).is_none());
        let (_, constant) = constants.find(|(_, constant)| is_wanted(&constant.name))?;
        self.declare_in(constant.class, &assignment.subject(constant.class, &constant.name), &constant.declaration())
    }

    /// Opens up a member or a constant that is more hidden than the assignment allows.
    fn open_access(&self) -> Option<Repair> {
        let (binding, assignment) = (self.binding, self.binding.assignment);
        let members = assignment.members.iter_enumerated().filter_map(|(id, member)| {
            let found = binding.member(id)?;
            Some((member.id.clone(), &found.name, &found.place, found.access?, Access::Public))
        });
        let constants = assignment.constants.iter().enumerate().filter_map(|(id, constant)| {
            let found = binding.constant(id)?;
            let id = assignment.subject(constant.class, &constant.name);
            Some((id, &found.name, &found.place, found.access, constant.access))
        });
        let is_about_access = self.message.contains("private") || self.message.contains("protected");
        let hidden: Vec<_> =
            members.chain(constants).filter(|(.., written, wanted)| is_about_access && written > wanted).collect();
        let mut repair = hidden
            .iter()
            .any(|(_, name, ..)| self.message.contains(*name))
            .then(|| Repair::new(binding.sources.clone()))?;
        for (file, source) in &mut repair.sources {
            let in_file = hidden.iter().filter(|(_, _, place, ..)| place.file == *file);
            let labels = in_file.flat_map(|(_, _, Place { span, .. }, written, wanted)| {
                [(span.start..span.start, format!("{wanted}: ")), (span.end..span.end, format!(" {written}: "))]
            });
            edit::replace_all(source, labels.collect());
        }
        for (id, _, place, written, wanted) in hidden {
            let finding = Finding::new(interface::access_fault(written, wanted)?).at([place.location()]);
            repair.hides.push((format!("{id}/access"), finding));
        }
        Some(repair)
    }

    /// Gives a member that this line calls the assignment's declaration, if the student's has other types.
    pub fn blame_callee(&self) -> Option<Repair> {
        let (binding, members) = (self.binding, &self.binding.assignment.members);
        let caller = self.extent().and_then(|extent| self.member_of(&extent))?;
        let is_unusable = |&id: &CallableId| {
            binding.member(id).is_some_and(|found| {
                let needs_variable = found
                    .parameters
                    .iter()
                    .any(|parameter| parameter.r#type.ends_with('&') && !parameter.r#type.contains("const"));
                let differs = needs_variable || (found.returns == "void" && members[id].returns.is_some());
                id != caller
                    && differs
                    && self.mentions(&found.name)
                    && found.parameters.len() == members[id].parameters.len()
            })
        };
        let id = members.indices().find(is_unusable)?;
        let (declared, signature) = (binding.member(id)?, members[id].signature());
        let mut sources = binding.sources.clone();
        if let Some(defined) = binding.definition(id).filter(|found| found.access.is_none()) {
            edit::replace(sources.get_mut(&defined.place.file)?, defined.place.span.clone(), "");
        }
        edit::replace(sources.get_mut(&declared.place.file)?, declared.place.span.clone(), &format!("{signature};"));
        let aspect = if declared.returns == "void" && members[id].returns.is_some() { "return" } else { "parameter-" };
        let message = format!("must be declared as `{signature}`");
        let repair = hiding(sources, format!("{}/{aspect}", members[id].id), message.clone(), &declared.place);
        Some(repair.held_by(Some(id), self).hint(format!("{} {message}", members[id].name)))
    }

    /// Adds the `const` that a member called from a const one lacks.
    fn add_const(&self) -> Option<Repair> {
        let (binding, members) = (self.binding, &self.binding.assignment.members);
        let is_about_const = self.message.contains("discards qualifiers") || self.message.contains("not marked const");
        let graded = |found: &Function| {
            members.indices().find(|&id| binding.member(id).is_some_and(|own| std::ptr::eq(own, found)))
        };
        let lacks_const = |found: &&Function| {
            let should_be = graded(found).is_none_or(|id| members[id].is_const);
            is_about_const
                && found.access.is_some()
                && !found.is_const
                && !found.returns.is_empty()
                && should_be
                && self.mentions(&found.name)
        };
        let declared = binding.outline.functions.iter().find(lacks_const)?;
        let mut sources = binding.sources.clone();
        for (file, source) in &mut sources {
            let same = binding.outline.functions.iter().filter(|found| {
                (&found.class, &found.name, &found.place.file) == (&declared.class, &declared.name, file)
            });
            edit::replace_all(
                source,
                same.filter(|found| !found.is_const)
                    .map(|found| (found.parameter_list.end..found.parameter_list.end, " const".to_owned()))
                    .collect(),
            );
        }
        let message = interface::NOT_CONST.to_owned();
        let repair = match graded(declared) {
            Some(id) => hiding(sources, format!("{}/const", members[id].id), message, &declared.place),
            None => Repair::new(sources),
        };
        Some(repair.hint(format!("{} must be const", declared.name)))
    }
}
