//! Matches a student's fields to the solution's by their types and by the members that use them, never by name.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use super::binding::Binding;
use crate::languages::cpp::syntax::names::Meaning;
use crate::languages::cpp::syntax::outline::{Body, Function, Variable};
use crate::model::CallableId;
use crate::source::{graph, lexer};

/// A field, by its class and its name.
type Key = (String, String);

/// The student's name for each field and helper class of the solution.
#[derive(Default)]
pub struct Renaming {
    fields: BTreeMap<Key, String>,
    classes: BTreeMap<String, String>,
}

struct Field<'a> {
    variable: &'a Variable,
    /// The words of its type, with `@` for a helper class and `[]` for an array.
    shape: Vec<&'a str>,
    helper_classes: Vec<&'a str>,
    users: BTreeSet<CallableId>,
}

fn key(variable: &Variable) -> Key {
    (variable.class.clone().unwrap_or_default(), variable.name.clone())
}

impl Binding<'_> {
    fn is_helper_class(&self, name: &str) -> bool {
        let is_graded = self.assignment.classes.indices().any(|id| self.class(id).is_some_and(|it| it.name == name));
        self.outline.class(name).is_some() && !is_graded
    }

    fn fields_of(&self, class: &str, reaches: &[(CallableId, Vec<&Variable>)]) -> Vec<Field<'_>> {
        let mut fields = Vec::new();
        for variable in self.outline.fields_of(class) {
            let users = reaches.iter().filter(|(_, used)| graph::has(used, variable)).map(|(id, _)| *id).collect();
            let mut field = Field { variable, shape: Vec::new(), helper_classes: Vec::new(), users };
            for word in lexer::code(&variable.r#type).iter().map(|token| token.text) {
                if self.is_helper_class(word) {
                    field.shape.push("@");
                    field.helper_classes.push(word);
                } else if !matches!(word, "std" | "::" | "struct") {
                    field.shape.push(word);
                }
            }
            if variable.is_array {
                field.shape.push("[]");
            }
            fields.push(field);
        }
        fields
    }

    fn variables_by_member(&self) -> Vec<(CallableId, Vec<&Variable>)> {
        self.assignment.members.indices().map(|id| (id, self.reach(id).variables)).collect()
    }
}

impl Renaming {
    /// There is none unless each side has a counterpart of every field of the other.
    pub fn between(solution: &Binding<'_>, student: &Binding<'_>) -> Option<Self> {
        let assignment = solution.assignment;
        let mut renaming = Self::default();
        let mut unmatched = Vec::new();
        for id in assignment.classes.indices().filter(|&id| assignment.classes[id].has_objects()) {
            unmatched.push((solution.class(id)?.name.clone(), student.class(id)?.name.clone()));
        }
        renaming.classes.extend(unmatched.iter().cloned());
        if !assignment.fields.is_empty() {
            for id in assignment.fields.indices() {
                if let Some((model, own)) = solution.field(id).zip(student.field(id)) {
                    renaming.fields.insert(key(model), own.name.clone());
                }
            }
            return Some(renaming);
        }
        let model_uses = solution.variables_by_member();
        let own_uses = student.variables_by_member();
        while let Some((model_class, own_class)) = unmatched.pop() {
            let models = solution.fields_of(&model_class, &model_uses);
            let owns = student.fields_of(&own_class, &own_uses);
            for (model, own) in pairs(&models, &owns)? {
                renaming.fields.insert(key(model.variable), own.variable.name.clone());
                for (&model_helper, &own_helper) in model.helper_classes.iter().zip(&own.helper_classes) {
                    match renaming.classes.insert(model_helper.to_owned(), own_helper.to_owned()) {
                        None => unmatched.push((model_helper.to_owned(), own_helper.to_owned())),
                        Some(earlier) if earlier != own_helper => return None,
                        Some(_) => {}
                    }
                }
            }
        }
        Some(renaming)
    }

    pub fn field(&self, variable: &Variable) -> Option<&String> {
        self.fields.get(&key(variable))
    }

    pub fn class(&self, name: &str) -> Option<&String> {
        self.classes.get(name)
    }

    /// Whether the student's code of a member, helpers and constants included, is the solution's but for its names.
    pub fn is_same_code(&self, solution: &Binding<'_>, student: &Binding<'_>, id: CallableId) -> bool {
        let Some((model, own)) = solution.definition(id).zip(student.definition(id)) else { return false };
        if student.assignment.is_provided(&own.place.file) {
            return true;
        }
        !student.has_macros() && nameless(solution, model, self) == nameless(student, own, &Self::default())
    }
}

/// Pairs fields of one type, those with the most users in common first, and among equals in the order of declaration.
fn pairs<'f, 'a>(models: &'f [Field<'a>], owns: &'f [Field<'a>]) -> Option<Vec<(&'f Field<'a>, &'f Field<'a>)>> {
    let mut candidates = Vec::new();
    for (model_place, model) in models.iter().enumerate() {
        for (own_place, own) in owns.iter().enumerate().filter(|(_, own)| own.shape == model.shape) {
            let differences = model.users.symmetric_difference(&own.users).count();
            candidates.push((differences, model_place, own_place));
        }
    }
    candidates.sort_unstable();
    let mut chosen: Vec<(usize, usize)> = Vec::new();
    for (_, model_place, own_place) in candidates {
        if chosen.iter().all(|&(model, own)| model != model_place && own != own_place) {
            chosen.push((model_place, own_place));
        }
    }
    let is_complete = chosen.len() == models.len() && chosen.len() == owns.len();
    is_complete.then(|| chosen.into_iter().map(|(model, own)| (&models[model], &owns[own])).collect())
}

/// The tokens of a function and of its helpers, with locals and helpers numbered and fields under the student's names.
fn nameless(binding: &Binding<'_>, function: &Function, renaming: &Renaming) -> Vec<String> {
    let mut words = Vec::new();
    let mut functions = vec![function];
    let mut next = 0;
    while let Some(&function) = functions.get(next) {
        next += 1;
        let code = binding.code_of(function);
        let mut locals: Vec<&str> = function.parameters.iter().filter_map(|it| it.name.as_deref()).collect();
        for (index, token) in code.tokens.iter().enumerate() {
            match code.meaning(index) {
                Meaning::Local => words.push(format!("local {}", place_in(&mut locals, token.text, |a, b| a == b))),
                Meaning::Variable(variable) if variable.is_constant() => words.extend(initial_value(binding, variable)),
                Meaning::Variable(variable) => words.push(renaming.field(variable).unwrap_or(&variable.name).clone()),
                Meaning::Class(class) => words.push(renaming.class(&class.name).unwrap_or(&class.name).clone()),
                Meaning::Functions(callees) if callees.iter().all(|callee| binding.graded(callee).is_none()) => {
                    for helper in callees.into_iter().filter(|helper| helper.body != Body::None) {
                        words.push(format!("helper {}", place_in(&mut functions, helper, |a, b| ptr::eq(a, b))));
                    }
                }
                _ => {
                    let is_own_scope = token.text == "this" && code.beside(index, 1) == "->";
                    let is_own_arrow = token.text == "->" && code.beside(index, -1) == "this";
                    if !is_own_scope && !is_own_arrow && !matches!(token.text, "std" | "::") {
                        words.push(token.text.to_owned());
                    }
                }
            }
        }
        // A constructor also runs the initialisers that stand in its class, and a node's constructor is a helper.
        let uses = binding.uses(function);
        for variable in uses.variables.iter().filter(|it| it.class.as_ref() == Some(&function.name)) {
            words.extend(initial_value(binding, variable));
        }
        for helper in uses.functions.into_iter().filter(|it| binding.is_helper_class(&it.name) && it.body != Body::None)
        {
            place_in(&mut functions, helper, |a, b| ptr::eq(a, b));
        }
    }
    words
}

fn initial_value(binding: &Binding<'_>, variable: &Variable) -> Vec<String> {
    let text = binding.initialiser_of(variable).unwrap_or_default();
    lexer::code(text).iter().map(|token| token.text.to_owned()).collect()
}

/// The place of `item` in `items`, to which it is added if it is new.
fn place_in<T: Copy>(items: &mut Vec<T>, item: T, is_same: impl Fn(T, T) -> bool) -> usize {
    items.iter().position(|&other| is_same(other, item)).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
