//! Scratch copies of a submission in which the solution's definitions stand in for some members.

use std::collections::BTreeSet;

use crate::assignment::CallableId;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::outline::{self, Body, Function};
use crate::languages::cpp::syntax::{Sources, Span, edit, preprocessor};

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Binding<'_> {
    /// The student's name for one that the solution uses. A constant becomes its value.
    fn own_name(&self, word: &str) -> Option<String> {
        let assignment = self.assignment;
        let class = assignment
            .classes
            .position(|class| class.name == word)
            .and_then(|id| self.class(id))
            .map(|found| &found.name);
        let field = assignment
            .fields
            .position(|field| field.name == word)
            .and_then(|id| self.field(id))
            .map(|found| &found.name);
        let member = assignment
            .members
            .position(|member| member.name == word)
            .and_then(|id| self.member(id))
            .map(|found| &found.name);
        let constant = assignment.constants.iter().find(|constant| constant.name == word);
        class.or(field).or(member).cloned().or(constant.map(|constant| format!("({})", constant.value)))
    }

    /// Whether the solution's definition fits the student's declaration as it stands.
    fn fits(&self, declared: &Function, model: &Function) -> bool {
        let types = |function: &Function| function.parameter_types().into_iter().map(squeezed).collect::<Vec<_>>();
        let suffix = squeezed(&self.sources[&declared.place.file][declared.parameter_list.end..declared.head_end])
            .replace("override", "");
        declared.body == Body::None
            && types(declared) == types(model)
            && squeezed(&declared.returns) == squeezed(&model.returns)
            && suffix == if model.is_const { "const" } else { "" }
    }

    /// The edits, each with its file, that make room for the solution's definition of a member.
    fn make_room(&self, id: CallableId, model: &Function) -> Option<Vec<(&str, Span, String)>> {
        let member = &self.assignment.members[id];
        let class = self.class(member.class)?;
        let signature = edit::rename(&member.signature(), |word| self.own_name(word));
        let same_shape = |found: &&Function| {
            found.parameters.len() == member.parameters.len() && found.class.as_ref() == Some(&class.name)
        };
        let Some(declared) = self.member(id).filter(same_shape) else {
            // Beside another overload, default arguments would make the student's calls ambiguous.
            let signature = if self.member(id).is_some() { member.signature_without_defaults() } else { signature };
            let end = class.body.end - 1;
            return Some(vec![(&class.place.file, end..end, format!("public: {signature};"))]);
        };
        let defined = self.definition(id).filter(|found| found.access.is_none());
        let mut edits: Vec<_> = defined
            .map(|found| (found.place.file.as_str(), found.place.span.clone(), String::new()))
            .into_iter()
            .collect();
        if !self.fits(declared, model) {
            let is_virtual = declared.is_virtual;
            edits.push((
                &declared.place.file,
                declared.place.span.clone(),
                format!("{}{signature};", if is_virtual { "virtual " } else { "" }),
            ));
        }
        Some(edits)
    }

    /// A member's definition as it would stand after everything else, in no namespace and no class.
    fn out_of_class(&self, id: CallableId, model: &Function) -> Option<String> {
        let member = &self.assignment.members[id];
        let declare = |parameter: &outline::Parameter| {
            format!("{} {}", parameter.r#type, parameter.name.as_deref().unwrap_or(""))
        };
        let list = model.parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
        let head = format!("{}::{}({list})", &self.class(member.class)?.path[2..], member.name);
        let rest = model.code(&self.sources);
        // A trailing return type is looked up in the class.
        Some(if member.is_constructor {
            head + rest
        } else {
            format!("auto {head}{} -> {}{rest}", if model.is_const { " const" } else { "" }, model.returns)
        })
    }

    /// The sources with the solution's definitions of `members`, written with the student's names.
    pub fn with_stand_ins(&self, solution: &Binding<'_>, members: &BTreeSet<CallableId>) -> Option<Sources> {
        let (mut sources, mut edits, mut additions) = (self.sources.clone(), Vec::new(), Vec::new());
        for &id in members {
            let (model, member) = (solution.definition(id)?, &self.assignment.members[id]);
            if model.is_outside || self.member(id).is_some_and(|declared| declared.is_outside) {
                return None;
            }
            edits.extend(self.make_room(id, model)?);
            let (class, text) = (&self.assignment.classes[member.class], &solution.sources[&model.place.file]);
            let definition = edit::rename(&solution.out_of_class(id, model)?, |word| self.own_name(word));
            let includes = preprocessor::includes(text).into_iter().filter(|include| !self.is_header(include.target));
            let includes: String = includes.map(|include| format!("{}\n", &text[include.span])).collect();
            additions.push((class, format!("\n{includes}{definition}\n")));
        }
        for (file, source) in &mut sources {
            let own = edits.iter().filter(|(name, ..)| name == file);
            edit::replace_all(source, own.map(|(_, span, new)| (span.clone(), new.clone())).collect());
        }
        for (class, addition) in additions {
            let source = sources.entry(class.source.clone()).or_default();
            if preprocessor::includes(source).is_empty() {
                source.push_str(&format!("#include \"{}\"\n", class.header));
            }
            source.push_str(&addition);
        }
        Some(sources)
    }
}
