//! What the code of each graded member may reach: other members, helpers and fields.

use std::collections::BTreeSet;
use std::ptr;

use super::binding::Binding;
use super::field_match::Renaming;
use crate::languages::cpp::assignment::{Handle, Member, Passing};
use crate::languages::cpp::syntax::names::{Code, Meaning};
use crate::languages::cpp::syntax::outline::{Function, Outline, Place, Variable, outermost_words};
use crate::model::{self, Body, CallableId, SourceFacts};
use crate::source::graph;
use crate::source::lexer::Kind;

/// A plain getter may have these words beside its field.
const GETTER_WORDS: [&str; 12] = [
    "return",
    "this",
    "static_cast",
    "int",
    "unsigned",
    "long",
    "std",
    "size_t",
    "size",
    "length",
    "double",
    "noexcept",
];
const GETTER_SYMBOLS: [&str; 10] = ["{", "}", "(", ")", "<", ">", ".", "->", "::", ";"];

const NUMBER_WORDS: [&str; 9] = ["int", "long", "short", "unsigned", "size_t", "double", "float", "bool", "char"];
const DEEPEST_FIELD: usize = 3;

/// What one function uses itself.
#[derive(Default)]
pub struct Uses<'a> {
    pub functions: Vec<&'a Function>,
    pub variables: Vec<&'a Variable>,
}

fn qualified(class: &Option<String>, name: &str) -> String {
    format!("{}::{name}", class.as_deref().unwrap_or_default())
}

/// The numbers and pointers of a class, and of the structs within it, that have no value unless they are given one.
fn bare_fields(outline: &Outline, class: &str, depth: usize) -> BTreeSet<String> {
    let mut fields = BTreeSet::new();
    for field in outline.fields_of(class).filter(|field| field.initialiser.is_none()) {
        let is_number = outermost_words(&field.r#type).iter().any(|word| NUMBER_WORDS.contains(word));
        if !field.is_array && (is_number || field.r#type.ends_with('*')) {
            fields.insert(qualified(&field.class, &field.name));
        } else if depth > 0 && outline.constructors(&field.r#type, None).is_empty() {
            fields.extend(bare_fields(outline, &field.r#type, depth - 1));
        }
    }
    fields
}

impl Binding<'_> {
    pub fn code_of<'s>(&'s self, function: &'s Function) -> Code<'s> {
        Code::of(function, &self.outline, &self.sources)
    }

    /// The graded member that a function declares or defines.
    pub fn graded(&self, function: &Function) -> Option<CallableId> {
        let is_it = |found: Option<&Function>| found.is_some_and(|found| ptr::eq(found, function));
        let mut ids = self.assignment.members.indices();
        ids.find(|&id| {
            self.member(id).is_some_and(|it| it.name == function.name)
                && (is_it(self.member(id)) || is_it(self.definition(id)))
        })
    }

    pub fn uses<'s>(&'s self, function: &'s Function) -> Uses<'s> {
        let code = self.code_of(function);
        let outline = &self.outline;
        let mut uses = Uses::default();
        let mut initialised = Vec::new();
        for index in 0..code.tokens.len() {
            match code.meaning(index) {
                Meaning::Variable(variable) => uses.variables.push(variable),
                Meaning::Functions(functions) => uses.functions.extend(functions),
                Meaning::Class(class) if code.is_initialised(index) => {
                    initialised.push(class.name.as_str());
                    uses.functions.extend(outline.constructors(&class.name, code.argument_count(index)));
                }
                Meaning::Class(class) if !matches!(code.beside(index, 1), "::" | "*" | "&") => {
                    uses.functions.extend(outline.constructors(&class.name, None));
                    uses.functions.extend(outline.functions.iter().filter(|it| it.name == format!("~{}", class.name)));
                }
                _ => {}
            }
        }
        // `return {a, b};` constructs the result without naming its class.
        if (0..code.tokens.len()).any(|index| code.beside(index, 0) == "return" && code.beside(index, 1) == "{") {
            uses.functions.extend(outline.constructors(function.returns.trim_start_matches("const "), None));
        }
        let operators = code.operators_on_objects();
        uses.functions.extend(outline.functions.iter().filter(|other| operators.contains(&other.name)));
        for parameter in function.parameters.iter().filter(|parameter| !parameter.r#type.contains(['&', '*'])) {
            let is_copy =
                |it: &&Function| parameter.r#type.contains(&it.name) && it.parameters[0].r#type.contains(&it.name);
            uses.functions
                .extend(outline.classes.iter().flat_map(|it| outline.constructors(&it.name, Some(1))).filter(is_copy));
        }
        if let Some(class) = outline.class(&function.name).filter(|class| !initialised.contains(&class.name.as_str())) {
            for base in class.bases.iter().filter(|base| !initialised.contains(&base.as_str())) {
                uses.functions.extend(outline.constructors(base, Some(0)));
            }
            uses.variables.extend(outline.fields_of(&class.name).filter(|field| field.initialiser.is_some()));
        }
        uses
    }

    /// The code of the overload that is not const, which an assignment to the result of a const member calls.
    fn writable_twin(&self, id: CallableId) -> Option<&Function> {
        let declared = self.member(id).filter(|it| it.is_const && self.assignment.members[id].is_assignable())?;
        let is_twin =
            |it: &&Function| !it.is_const && it.has_code() && it.parameters.len() == declared.parameters.len();
        self.outline.namesakes(declared).find(is_twin)
    }

    /// What a member uses, through every function that it may call.
    pub fn reach(&self, id: CallableId) -> Uses<'_> {
        let member = &self.assignment.members[id];
        let mut unread: Vec<&Function> = self.definition(id).into_iter().collect();
        let mut all = Uses::default();
        if let Some(class) = self.class(member.class).filter(|_| member.is_constructor && unread.is_empty()) {
            all.functions.extend(class.bases.iter().flat_map(|base| self.outline.constructors(base, Some(0))));
            unread.clone_from(&all.functions);
        }
        if let Some(twin) = self.writable_twin(id) {
            all.functions.push(twin);
            unread.push(twin);
        }
        while let Some(function) = unread.pop() {
            let uses = self.uses(function);
            all.variables.extend(uses.variables);
            for callee in uses.functions {
                if !graph::has(&all.functions, callee) {
                    all.functions.push(callee);
                    unread.push(callee);
                }
            }
        }
        all
    }

    /// The copy constructors that the student left to the compiler.
    fn undeclared_copies(&self) -> Vec<(CallableId, &Member)> {
        let is_copy = |member: &Member| {
            let own = Passing::Object(member.class, Handle::Plain);
            member.is_constructor && matches!(member.arguments(), [only] if only.passing == own)
        };
        self.assignment.members.iter_enumerated().filter(|(id, it)| is_copy(it) && self.member(*id).is_none()).collect()
    }

    /// Whether a function makes a variable of a class as a copy of another object.
    fn copies(&self, function: &Function, class: &str) -> bool {
        let code = self.code_of(function);
        let is_copied = |index: usize| match [2, 3, 4].map(|offset| code.beside(index, offset)) {
            ["(" | "=" | "{", "*", "this"] => true,
            ["(" | "=" | "{", _, ")" | ";" | "}"] => code.may_be_object(index + 3),
            _ => false,
        };
        let names_it = |index: &usize| matches!(code.meaning(*index), Meaning::Class(it) if it.name == class);
        (0..code.tokens.len()).filter(names_it).any(is_copied)
    }

    fn body(&self, id: CallableId) -> Body {
        let Some(function) = self.definition(id).filter(|function| function.has_code()) else { return Body::Logic };
        let code = self.code_of(function);
        let mut fields = 0;
        let mut has_more = false;
        let mut uses_anything = false;
        for (index, token) in code.tokens.iter().enumerate() {
            let meaning = code.meaning(index);
            uses_anything |= !matches!(meaning, Meaning::Other) || matches!(token.text, "cout" | "printf" | "throw");
            match meaning {
                // A field of a field is one field.
                Meaning::Variable(_) if code.beside(index, -1) == "." => {}
                Meaning::Variable(_) => fields += 1,
                Meaning::Other if token.kind == Kind::Word => has_more |= !GETTER_WORDS.contains(&token.text),
                Meaning::Other => has_more |= !GETTER_SYMBOLS.contains(&token.text),
                _ => has_more = true,
            }
        }
        match (fields, has_more) {
            (1, false) if code.beside(1, 0) == "return" => Body::PlainGetter,
            _ if uses_anything || self.assignment.members[id].is_constructor => Body::Logic,
            _ => Body::Stub,
        }
    }

    /// What the source says of each member, for the blame.
    pub fn source_facts(&self, solution: &Binding<'_>) -> model::AllSourceFacts {
        let renaming = Renaming::between(solution, self);
        let undeclared_copies = self.undeclared_copies();
        let mut sources = model::AllSourceFacts::new();
        for (id, member) in self.assignment.members.iter_enumerated() {
            let reach = self.reach(id);
            let mut source = SourceFacts { body: self.body(id), ..SourceFacts::default() };
            for &(copy, constructor) in &undeclared_copies {
                let mut functions = reach.functions.iter().copied().chain(self.definition(id));
                if functions.any(|function| self.copies(function, &constructor.name)) {
                    source.calls.insert(copy);
                }
            }
            for function in reach.functions {
                match self.graded(function) {
                    Some(callee) => _ = source.calls.insert(callee),
                    None if function.has_code() => {
                        _ = source.helpers.insert(qualified(&function.class, &function.name))
                    }
                    None => {}
                }
            }
            source
                .calls
                .extend(member.shown_classes().into_iter().flat_map(|class| self.assignment.observers_of(class)));
            source.calls.remove(&id);
            let fields = reach.variables.into_iter().filter(|variable| !variable.is_constant());
            source.fields = fields.map(|variable| qualified(&variable.class, &variable.name)).collect();
            if let Some(class) = self.class(member.class).filter(|_| member.is_constructor) {
                source.leaves_unset = bare_fields(&self.outline, &class.name, DEEPEST_FIELD)
                    .difference(&source.fields)
                    .cloned()
                    .collect();
            }
            if source.body == Body::Stub && solution.body(id) == Body::Stub && self.assignment.kit.is_none() {
                source.body = Body::Logic;
            }
            source.equals_solution = self.writable_twin(id).is_none()
                && renaming.as_ref().is_some_and(|renaming| renaming.is_same_code(solution, self, id));
            sources.push(source);
        }
        sources
    }

    /// The members that may fairly pay for a fault at a place: the one that holds it, or else those that use the helper,
    /// the constant or the variable that does.
    pub fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        let assignment = self.assignment;
        let holds = |place: &Place| place.file == file && place.span.contains(&offset);
        let function = self.outline.functions.iter().find(|found| holds(&found.place));
        if let Some(id) = function.and_then(|function| self.graded(function)) {
            return vec![assignment.members[id].subject.clone()];
        }
        let variable = self.outline.variables.iter().find(|found| holds(&found.place));
        let variable_name = variable.and_then(|found| found.name.rsplit("::").next());
        let is_field = variable.is_some_and(|found| found.class.is_some() && !found.is_static);
        let mut holders = Vec::new();
        for (id, member) in assignment.members.iter_enumerated() {
            let reach = self.reach(id);
            let calls_it = function.is_some_and(|it| reach.functions.iter().any(|callee| callee.name == it.name));
            let reads_it = reach.variables.iter().any(|used| Some(used.name.as_str()) == variable_name);
            if calls_it || reads_it || is_field && member.is_constructor {
                holders.push(member.subject.clone());
            }
        }
        let constants = assignment.constants.iter().filter(|constant| Some(constant.name.as_str()) == variable_name);
        holders.extend(constants.map(|constant| assignment.subject(constant.class, &constant.name)));
        holders
    }

    /// Whether there is a variable that outlives every object.
    pub fn has_shared_state(&self) -> bool {
        self.outline.variables.iter().any(|found| !found.is_const && (found.is_static || found.class.is_none()))
    }

    /// Whether objects hold the prescribed fields, and nothing else that the solution's code would not keep up.
    pub fn has_only_prescribed_fields(&self) -> bool {
        let fields: Vec<&Variable> = self.assignment.fields.indices().filter_map(|id| self.field(id)).collect();
        let mut variables = self.outline.variables.iter().filter(|found| found.class.is_some() && !found.is_const);
        !fields.is_empty() && variables.all(|found| graph::has(&fields, found))
    }

    /// Whether a constructor sets only fields that none of the `driven` members uses, so that no call can show it wrong.
    pub fn is_hidden_constructor(&self, id: CallableId, driven: &BTreeSet<CallableId>) -> bool {
        let members = &self.assignment.members;
        let fields_of =
            |id: CallableId| self.reach(id).variables.into_iter().filter(|variable| !variable.is_constant());
        let others = driven.iter().copied().filter(|&other| !members[other].is_constructor);
        let used: Vec<&Variable> = others.flat_map(fields_of).collect();
        let set: Vec<&Variable> = fields_of(id).collect();
        let is_shown = set.iter().any(|field| graph::has(&used, field));
        members[id].is_constructor && !is_shown && (!set.is_empty() || used.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_or_a_pointer_starts_without_a_value_and_a_container_does_not() {
        let source = "struct A { int count, cells[4]; A* next; std::size_t size; std::map<int, long long> sums; };";
        let outline = Outline::of(&[("a.hpp".to_owned(), source.to_owned())].into());
        assert_eq!(Vec::from_iter(bare_fields(&outline, "A", 1)), ["A::count", "A::next", "A::size"]);
    }
}
