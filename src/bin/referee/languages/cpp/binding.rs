//! Matches what the assignment asks for with what the student declared, slips included.

use super::syntax::lexer::{self, Kind};
use super::syntax::outline::{Access, Body, Class, Function, Outline, Variable};
use super::syntax::{Signature, Sources};
use crate::assignment::{CallableId, ClassAssignment, ClassId, FieldId, Member};
use crate::spelling;

#[derive(Clone)]
pub struct Binding<'a> {
    pub assignment: &'a ClassAssignment,
    pub sources: Sources,
    pub outline: Outline,
}

/// How far a function's parameters are from a member's. The nearest overload is the one that was meant.
fn distance(function: &Function, member: &Member) -> (usize, usize) {
    let squeezed = |text: &str| text.replace("std::", "").replace(' ', "");
    let pairs = function.parameters.iter().zip(&member.parameters);
    let types =
        pairs.map(|(have, want)| strsim::levenshtein(&squeezed(&have.r#type), &squeezed(&want.r#type.to_string())));
    let constness = usize::from(function.is_const != member.is_const);
    (function.parameters.len().abs_diff(member.parameters.len()), types.sum::<usize>() + constness)
}

impl<'a> Binding<'a> {
    pub fn new(assignment: &'a ClassAssignment, sources: Sources) -> Self {
        Self { assignment, outline: Outline::of(&sources), sources }
    }

    pub fn is_header(&self, file: &str) -> bool {
        self.assignment.is_header(file)
    }

    pub fn has_code_in_headers(&self) -> bool {
        self.outline
            .functions
            .iter()
            .any(|function| self.is_header(&function.place.file) && function.body != Body::None)
    }

    pub fn class(&self, id: ClassId) -> Option<&Class> {
        let wanted = &self.assignment.classes[id];
        let declared = || self.outline.classes.iter().filter(|class| self.is_header(&class.place.file));
        let is_spare = |class: &&Class| self.assignment.classes.iter().all(|other| other.name != class.name);
        let spare = || declared().filter(is_spare).filter(|class| class.place.file == wanted.header);
        declared().find(|class| class.name == wanted.name).or_else(|| {
            let name = spelling::nearest(&wanted.name, spare().map(|class| class.name.as_str()))?;
            spare().find(|class| class.name == name)
        })
    }

    /// The student's class, then the bases that the student gave it.
    pub fn lineage(&self, id: ClassId) -> Vec<&Class> {
        let mut lineage: Vec<&Class> = self.class(id).into_iter().collect();
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            for base in class.bases.iter().filter_map(|base| self.outline.class(base)) {
                if lineage.iter().all(|known| known.name != base.name) {
                    lineage.push(base);
                }
            }
            next += 1;
        }
        lineage
    }

    pub fn declared_in<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Function> + Clone {
        let inside = |function: &&Function| function.access.is_some() && function.class.as_ref() == Some(&class.name);
        self.outline.functions.iter().filter(inside).filter(|function| function.body != Body::Deleted)
    }

    /// Of `overloads`, the nearest to the member, leaving out those that are nearer to another member.
    fn best_overload<'s>(&self, id: CallableId, overloads: impl Iterator<Item = &'s Function>) -> Option<&'s Function> {
        let member = &self.assignment.members[id];
        let rivals = || self.assignment.members.iter().filter(|other| other.subject == member.subject);
        let meant = |function: &&Function| {
            let is_copy = matches!(&member.parameters[..], [only] if only.r#type.to_string().contains(&member.name));
            let copies = member.is_constructor
                && !is_copy
                && matches!(&function.parameters[..], [only] if only.r#type.contains(&function.name));
            // Having parameters at all says more about which overload this is than their number does.
            let fit = |member: &Member| {
                (member.parameters.is_empty() != function.parameters.is_empty(), distance(function, member))
            };
            !copies && rivals().all(|other| fit(member) <= fit(other))
        };
        overloads.filter(meant).min_by_key(|function| distance(function, member))
    }

    /// The declaration that a call of `id` on an object of `class` is meant to reach.
    pub fn method(&self, class: ClassId, id: CallableId) -> Option<&Function> {
        let member = &self.assignment.members[id];
        let lineage = self.lineage(class);
        let named = |class, name: &str| {
            self.best_overload(id, self.declared_in(class).filter(|function| function.name == name))
        };
        if member.is_constructor {
            return lineage.first().and_then(|own| named(own, &own.name));
        }
        lineage.iter().find_map(|class| named(class, &member.name)).or_else(|| {
            let own = self.class(member.class).filter(|own| lineage.iter().any(|class| class.name == own.name))?;
            named(own, self.misspelling(own, member)?)
        })
    }

    fn misspelling<'s>(&'s self, class: &'s Class, member: &Member) -> Option<&'s str> {
        let wanted = || self.assignment.members.iter().map(|member| member.name.as_str());
        let spare = self.declared_in(class).filter(|function| {
            !function.returns.is_empty()
                && function.parameters.len() == member.parameters.len()
                && wanted().all(|name| name != function.name)
        });
        let missing: Vec<_> = wanted()
            .filter(|name| self.outline.functions.iter().all(|f| f.access.is_none() || f.name != *name))
            .collect();
        let mutual = spare.clone().map(|function| function.name.as_str());
        let mutual = mutual.filter(|name| spelling::nearest(name, missing.iter().copied()) == Some(&member.name));
        spelling::nearest(&member.name, mutual).or_else(|| {
            // Under quite another name: the only spare public function of the right shape.
            let returns_value = |function: &&Function| (function.returns != "void") == member.returns.is_some();
            let is_public = |function: &&Function| function.access == Some(Access::Public);
            let unclaimed = |function: &&Function| spelling::nearest(&function.name, missing.iter().copied()).is_none();
            let mut shaped = spare.filter(returns_value).filter(is_public).filter(unclaimed);
            shaped
                .next()
                .filter(|_| shaped.next().is_none() && missing.len() == 1)
                .map(|function| function.name.as_str())
        })
    }

    pub fn member(&self, id: CallableId) -> Option<&Function> {
        self.method(self.assignment.members[id].class, id)
    }

    /// How far a signature is from the student's declaration of a member, or else from the assignment's.
    pub fn distance_from(&self, signature: &Signature, id: CallableId) -> (bool, usize, usize) {
        let member = &self.assignment.members[id];
        let wanted = || member.parameters.iter().map(|parameter| &parameter.r#type.accepted[0]).collect::<Vec<_>>();
        match self.member(id) {
            Some(declared) => signature.distance(&declared.parameter_types(), declared.is_const),
            None => signature.distance(&wanted(), member.is_const),
        }
    }

    /// Whether a function belongs to a class that is not graded, or is an overload that the student added.
    pub fn is_students_own(&self, owner: &Class, signature: &Signature) -> bool {
        let is_graded =
            self.assignment.classes.indices().flat_map(|id| self.lineage(id)).any(|it| it.name == owner.name);
        let is_named =
            |function: &&Function| function.name == signature.name && function.class.as_ref() == Some(&owner.name);
        let is_same =
            |function: &Function| signature.distance(&function.parameter_types(), function.is_const) == (false, 0, 0);
        let graded: Vec<_> =
            self.assignment.members.indices().filter_map(|id| self.member(id)).filter(is_named).collect();
        let is_extra = !graded.is_empty() && !graded.into_iter().any(is_same);
        !is_graded || is_extra && self.declared_in(owner).filter(is_named).any(is_same)
    }

    /// The function that holds the member's code, in its class or outside.
    pub fn definition(&self, id: CallableId) -> Option<&Function> {
        let declared = self.member(id)?;
        let same = |function: &&Function| function.class == declared.class && function.name == declared.name;
        let outside = self.outline.functions.iter().filter(same).filter(|f| f.access.is_none() && f.body != Body::None);
        if declared.body == Body::None { self.best_overload(id, outside) } else { Some(declared) }
    }

    fn variables_of<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Variable> + Clone {
        self.outline.variables.iter().filter(|variable| variable.class.as_ref() == Some(&class.name))
    }

    fn variable<'s>(&'s self, class: &'s Class, name: &str, is_constant: bool) -> Option<&'s Variable> {
        let assignment = self.assignment;
        let wanted =
            || assignment.fields.iter().map(|field| &field.name).chain(assignment.constants.iter().map(|c| &c.name));
        let spare = self.variables_of(class).filter(|variable| wanted().all(|name| *name != variable.name));
        let spare = spare.filter(|variable| (variable.is_const || variable.is_static) == is_constant);
        self.variables_of(class).find(|variable| variable.name == name).or_else(|| {
            let name = spelling::nearest(name, spare.clone().map(|variable| variable.name.as_str()));
            let mut spare = spare;
            match name {
                Some(name) => spare.find(|variable| variable.name == name),
                None => spare.next().filter(|_| is_constant && spare.next().is_none()),
            }
        })
    }

    /// The variable that holds `id` in an object of `class`.
    pub fn field_in(&self, class: ClassId, id: FieldId) -> Option<&Variable> {
        let field = &self.assignment.fields[id];
        let mut lineage = self.lineage(class);
        // A derived class may hide the field with one of its own, which the getter does not see.
        let owner = self.class(field.class).map(|owner| &owner.name);
        lineage.sort_by_key(|class| Some(&class.name) != owner);
        let by_name = lineage.iter().find_map(|class| self.variable(class, &field.name, false));
        by_name.or_else(|| {
            let getter = self.definition(field.getter)?;
            let Body::Block(span) = &getter.body else { return None };
            let tokens = lexer::code(&self.sources[&getter.place.file][span.clone()]);
            let words: Vec<_> =
                tokens.iter().filter(|t| t.kind == Kind::Word && t.text != "this").map(|t| t.text).collect();
            let ["return", name] = words[..] else { return None };
            let is_spare = self.assignment.fields.iter().all(|field| field.name != name);
            lineage.iter().flat_map(|class| self.variables_of(class)).find(|variable| is_spare && variable.name == name)
        })
    }

    pub fn field(&self, id: FieldId) -> Option<&Variable> {
        self.field_in(self.assignment.fields[id].class, id)
    }

    pub fn constant(&self, id: usize) -> Option<&Variable> {
        let constant = &self.assignment.constants[id];
        self.lineage(constant.class).into_iter().find_map(|class| self.variable(class, &constant.name, true))
    }
}
