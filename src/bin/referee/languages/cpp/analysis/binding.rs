//! Matches what the assignment asks for with what the student declared, slips included.

use std::ptr;
use std::sync::OnceLock;

use index_vec::IndexVec;

use crate::languages::cpp::assignment::{CallableId, ClassAssignment, ClassId, FieldId, Member};
use crate::languages::cpp::syntax::outline::{Access, Alias, Body, Class, Function, Outline, Variable};
use crate::languages::cpp::syntax::{Signature, preprocessor, templates};
use crate::source::{Sources, kinds, lexer};
use crate::spelling;

#[derive(Clone)]
pub struct Binding<'a> {
    pub assignment: &'a ClassAssignment,
    pub sources: Sources,
    pub outline: Outline,
    /// The place of each member's declaration in the outline. It is asked for thousands of times.
    declarations: IndexVec<CallableId, OnceLock<Option<usize>>>,
    has_macros: OnceLock<bool>,
}

fn squeezed(r#type: &str) -> String {
    r#type.replace("std::", "").replace(' ', "")
}

/// Having parameters at all says more about which overload a function is than their number does.
fn distance(function: &Function, member: &Member) -> (bool, usize, usize) {
    let mut spelling = usize::from(function.is_const != member.is_const);
    for (written, wanted) in function.parameters.iter().zip(&member.parameters) {
        spelling += strsim::levenshtein(&squeezed(&written.r#type), &squeezed(&wanted.r#type.to_string()));
    }
    let (have, want) = (function.parameters.len(), member.parameters.len());
    ((have == 0) != (want == 0), have.abs_diff(want), spelling)
}

/// Whether `function` is a copy constructor, and the member is some other constructor.
fn is_unwanted_copy(function: &Function, member: &Member) -> bool {
    let wants_copy = matches!(&member.parameters[..], [only] if only.r#type.to_string().contains(&member.name));
    let is_copy = matches!(&function.parameters[..], [only] if only.r#type.contains(&function.name));
    member.is_constructor && is_copy && !wants_copy
}

/// Whether the member is a copy that the compiler supplies, and `function` takes something else or moves it.
fn is_other_special(function: &Function, member: &Member) -> bool {
    let class = function.class.as_deref().unwrap_or_default();
    let copies =
        matches!(&function.parameters[..], [only] if only.r#type.contains(class) && !only.r#type.ends_with("&&"));
    member.is_implicit && !member.parameters.is_empty() && !copies
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.next().is_none().then_some(first)
}

impl<'a> Binding<'a> {
    pub fn new(assignment: &'a ClassAssignment, sources: Sources) -> Self {
        let records: Vec<&str> = assignment.types.records.iter().filter_map(|it| it.name.rsplit("::").next()).collect();
        let outline = Outline::with_records(&sources, &records);
        let declarations = assignment.members.iter().map(|_| OnceLock::new()).collect();
        Self { assignment, sources, outline, declarations, has_macros: OnceLock::new() }
    }

    pub fn has_macros(&self) -> bool {
        *self.has_macros.get_or_init(|| self.sources.values().any(|source| preprocessor::has_macros(source)))
    }

    /// Whether a file declares what is graded, or is a header that the student added.
    pub fn is_header(&self, file: &str) -> bool {
        self.assignment.is_header(file) || kinds::is_header(file) && !self.assignment.files().contains(&file)
    }

    /// Whether the driver compiles any of the student's functions.
    pub fn has_code_in_headers(&self) -> bool {
        let mut functions = self.outline.functions.iter().filter(|function| function.body != Body::None);
        functions.any(|it| self.is_header(&it.place.file) && !kinds::is_c_unit(&it.place.file))
            || self.sources.values().any(|source| templates::has_templates(source))
    }

    pub fn class(&self, id: ClassId) -> Option<&Class> {
        let wanted = Some(&self.assignment.classes[id]).filter(|wanted| wanted.has_objects())?;
        let classes = self.outline.classes.iter();
        let exact = classes.clone().find(|class| class.name == wanted.name && self.is_header(&class.place.file));
        if exact.is_some() {
            return exact;
        }
        let mut spare = classes.filter(|class| {
            class.place.file == wanted.header && self.assignment.classes.iter().all(|other| other.name != class.name)
        });
        let name = spelling::nearest(&wanted.name, spare.clone().map(|class| class.name.as_str()))?;
        spare.find(|class| class.name == name)
    }

    /// The student's class, then the bases that the student gave it.
    pub fn lineage(&self, id: ClassId) -> Vec<&Class> {
        self.outline.lineage(self.class(id))
    }

    pub fn declared_in<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Function> + Clone {
        self.outline.declared_in(class).filter(|function| function.body != Body::Deleted)
    }

    /// Of `overloads`, the nearest to the member, leaving out those that are nearer to another member.
    fn best_overload<'s>(&self, id: CallableId, overloads: impl Iterator<Item = &'s Function>) -> Option<&'s Function> {
        let member = &self.assignment.members[id];
        let meant = overloads.filter(|function| self.may_be_meant_as(function, member));
        meant.min_by_key(|function| distance(function, member))
    }

    fn may_be_meant_as(&self, function: &Function, member: &Member) -> bool {
        let mut rivals = self.assignment.members.iter().filter(|other| other.subject == member.subject);
        !is_unwanted_copy(function, member)
            && !is_other_special(function, member)
            && rivals.all(|rival| distance(function, member) <= distance(function, rival))
    }

    fn overload_named<'s>(&'s self, class: &'s Class, name: &str, id: CallableId) -> Option<&'s Function> {
        self.best_overload(id, self.declared_in(class).filter(|function| squeezed(&function.name) == squeezed(name)))
    }

    /// The declaration that a call of `id` on an object of `class` is meant to reach.
    pub fn method(&self, class: ClassId, id: CallableId) -> Option<&Function> {
        let member = &self.assignment.members[id];
        if member.is_free {
            return self.free_function(id);
        }
        if member.is_constructor {
            let own = self.class(class)?;
            return self.overload_named(own, &own.name, id);
        }
        if member.is_destructor() {
            let own = self.class(member.class)?;
            return self.overload_named(own, &format!("~{}", own.name), id);
        }
        // The compiler's own version serves, unless the class declares this very one.
        if member.is_implicit {
            return self.overload_named(self.class(member.class)?, &member.name, id);
        }
        let lineage = self.lineage(class);
        if let Some(found) = lineage.iter().find_map(|class| self.overload_named(class, &member.name, id)) {
            return Some(found);
        }
        let owner = self.class(member.class)?;
        if lineage.iter().all(|class| class.name != owner.name) {
            return None;
        }
        self.overload_named(owner, self.other_name(owner, member)?, id)
    }

    /// The declaration of a free function: in its namespace if it is there, and under its name if any has that.
    fn free_function(&self, id: CallableId) -> Option<&Function> {
        let member = &self.assignment.members[id];
        let members = &self.assignment.members;
        let module = &self.assignment.classes[member.class];
        let declared = self.outline.functions.iter().filter(|function| {
            let is_seen = self.is_header(&function.place.file) || function.place.file == module.header;
            function.class.is_none() && function.body != Body::Deleted && is_seen
        });
        let named = |name: &str| {
            let all = declared.clone().filter(|function| function.name == name);
            let own = all.clone().filter(|function| function.namespace == module.namespace);
            self.best_overload(id, own).or_else(|| self.best_overload(id, all))
        };
        if declared.clone().any(|function| function.name == member.name) {
            return named(&member.name);
        }
        let spare = declared.clone().filter(|function| {
            function.parameters.len() == member.parameters.len() && members.iter().all(|it| it.name != function.name)
        });
        named(spelling::nearest(&member.name, spare.map(|function| function.name.as_str()))?)
    }

    /// The student's declaration of an alias, at its place in the assignment's list.
    pub fn alias(&self, id: usize) -> Option<&Alias> {
        let wanted = &self.assignment.aliases[id];
        let owner = self.class(wanted.class).filter(|_| wanted.is_nested).map(|class| &class.name);
        let named = self.outline.aliases.iter().filter(|it| it.name == wanted.name && self.is_header(&it.place.file));
        named.min_by_key(|alias| alias.class.as_ref() != owner)
    }

    /// The name that the student gave a member in place of the assignment's.
    fn other_name<'s>(&'s self, class: &'s Class, member: &Member) -> Option<&'s str> {
        let wanted = self.assignment.members.iter().map(|member| member.name.as_str());
        let missing: Vec<_> = wanted.clone().filter(|name| !self.outline.declares_member(name)).collect();
        let spare = self.declared_in(class).filter(|function| {
            !function.returns.is_empty()
                && function.parameters.len() == member.parameters.len()
                && wanted.clone().all(|name| name != function.name)
        });
        // Each of the two names must be the nearest to the other.
        let names = spare.clone().map(|function| function.name.as_str());
        let mutual = names.filter(|name| spelling::nearest(name, missing.iter().copied()) == Some(&member.name));
        if let Some(misspelling) = spelling::nearest(&member.name, mutual) {
            return Some(misspelling);
        }
        // Under quite another name, it is the only spare public function of the right shape.
        if missing.len() != 1 {
            return None;
        }
        let shaped = spare.filter(|function| {
            (function.returns == "void") == member.is_void()
                && function.access == Some(Access::Public)
                && spelling::nearest(&function.name, missing.iter().copied()).is_none()
        });
        Some(&only(shaped)?.name)
    }

    pub fn member(&self, id: CallableId) -> Option<&Function> {
        let functions = &self.outline.functions;
        let place = self.declarations[id].get_or_init(|| {
            let declared = self.method(self.assignment.members[id].class, id)?;
            functions.iter().position(|function| ptr::eq(function, declared))
        });
        place.map(|place| &functions[place])
    }

    /// How far a signature is from the student's declaration of a member, or else from the assignment's.
    pub fn distance_from(&self, signature: &Signature, id: CallableId) -> (bool, usize, usize) {
        if let Some(declared) = self.member(id) {
            return signature.distance(&declared.parameter_types(), declared.is_const);
        }
        let member = &self.assignment.members[id];
        let wanted: Vec<_> = member.parameters.iter().map(|parameter| &parameter.r#type.accepted[0]).collect();
        signature.distance(&wanted, member.is_const)
    }

    /// Whether a function belongs to a class that is not graded, or is an overload that the student added.
    pub fn is_students_own(&self, owner: &Class, signature: &Signature) -> bool {
        let mut graded_classes = self.assignment.classes.indices().flat_map(|id| self.lineage(id));
        if graded_classes.all(|class| class.name != owner.name) {
            return true;
        }
        let members = self.assignment.members.indices().filter_map(|id| self.member(id));
        let graded: Vec<_> = members
            .filter(|function| function.name == signature.name && function.class.as_ref() == Some(&owner.name))
            .collect();
        let is_extra = !graded.is_empty() && !graded.iter().any(|function| function.has_signature(signature));
        is_extra && self.declared_in(owner).any(|function| function.has_signature(signature))
    }

    /// The function that holds the member's code, in its class or outside.
    pub fn definition(&self, id: CallableId) -> Option<&Function> {
        let declared = self.member(id)?;
        if declared.body != Body::None {
            return Some(declared);
        }
        let namesakes = self.outline.namesakes(declared);
        self.best_overload(id, namesakes.filter(|function| function.access.is_none() && function.body != Body::None))
    }

    /// The same, unless that is the member's declaration too.
    pub fn separate_definition(&self, id: CallableId) -> Option<&Function> {
        self.definition(id).filter(|_| self.member(id).is_some_and(|declared| declared.body == Body::None))
    }

    fn variables_of<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Variable> + Clone {
        self.outline.variables.iter().filter(|variable| variable.class.as_ref() == Some(&class.name))
    }

    fn is_prescribed_variable(&self, name: &str) -> bool {
        self.assignment.fields.iter().any(|field| field.name == name)
            || self.assignment.constants.iter().any(|constant| constant.name == name)
    }

    fn variable<'s>(&'s self, class: &'s Class, name: &str, is_constant: bool) -> Option<&'s Variable> {
        if let Some(exact) = self.variables_of(class).find(|variable| variable.name == name) {
            return Some(exact);
        }
        let mut spare = self.variables_of(class).filter(|variable| {
            !self.is_prescribed_variable(&variable.name) && (variable.is_const || variable.is_static) == is_constant
        });
        match spelling::nearest(name, spare.clone().map(|variable| variable.name.as_str())) {
            Some(misspelling) => spare.find(|variable| variable.name == misspelling),
            None if is_constant => only(spare),
            None => None,
        }
    }

    /// The variable that holds `id` in an object of `class`.
    pub fn field_in(&self, class: ClassId, id: FieldId) -> Option<&Variable> {
        let field = &self.assignment.fields[id];
        let mut lineage = self.lineage(class);
        // A derived class may hide the field with one of its own, which the getter does not see.
        let owner = self.class(field.class).map(|owner| &owner.name);
        lineage.sort_by_key(|class| Some(&class.name) != owner);
        if let Some(by_name) = lineage.iter().find_map(|class| self.variable(class, &field.name, false)) {
            return Some(by_name);
        }
        let returned = self.variable_returned_by(field.getter)?;
        if self.assignment.fields.iter().any(|field| field.name == returned) {
            return None;
        }
        lineage.iter().flat_map(|class| self.variables_of(class)).find(|variable| variable.name == returned)
    }

    /// The name in a getter that is no more than `return name;`.
    fn variable_returned_by(&self, getter: CallableId) -> Option<&str> {
        let getter = self.definition(getter)?;
        let Body::Block(span) = &getter.body else { return None };
        let mut words = lexer::words(&self.sources[&getter.place.file][span.clone()]);
        words.retain(|word| *word != "this");
        match words[..] {
            ["return", name] => Some(name),
            _ => None,
        }
    }

    /// The text that gives a variable its value, in its class or where it is defined.
    pub fn initialiser_of(&self, variable: &Variable) -> Option<&str> {
        let outside = format!("{}::{}", variable.class.as_deref().unwrap_or_default(), variable.name);
        let mut declarations = self.outline.variables.iter().filter(|it| ptr::eq(*it, variable) || it.name == outside);
        declarations.find_map(|found| self.sources[&found.place.file].get(found.initialiser.clone()?))
    }

    pub fn field(&self, id: FieldId) -> Option<&Variable> {
        self.field_in(self.assignment.fields[id].class, id)
    }

    pub fn constant(&self, id: usize) -> Option<&Variable> {
        let constant = &self.assignment.constants[id];
        self.lineage(constant.class).into_iter().find_map(|class| self.variable(class, &constant.name, true))
    }
}
