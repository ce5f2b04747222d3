//! Tells what each word in a function's code stands for: a local, a field, a call or something else.
//!
//! It goes by scopes and not by spelling alone, so that the names which a student chose decide nothing.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::Node;

use crate::source::graph;
use crate::source::tree::{children, descendants, fields};

use super::outline::{Class, Function, Outline, Variable, outermost_words};
use super::tree;
use crate::source::Sources;
use crate::source::lexer::{self, Kind, Token};

pub enum Meaning<'a> {
    /// A parameter, or a variable of the function's own.
    Local,
    /// A field, a constant, or a variable outside every function.
    Variable(&'a Variable),
    /// The overloads and overrides that a call may reach.
    Functions(Vec<&'a Function>),
    Class(&'a Class),
    Other,
}

/// The code of one function: its initialisers and its body.
pub struct Code<'a> {
    outline: &'a Outline,
    function: &'a Function,
    pub tokens: Vec<Token<'a>>,
    /// The type of each, with a `*` if it is a pointer.
    locals: BTreeMap<&'a str, Vec<String>>,
    /// How many arguments each word that is called has, by its place among the tokens.
    counts: BTreeMap<usize, usize>,
    /// The places of the words that name what a constructor's initialisers set.
    initialised: BTreeSet<usize>,
    /// Each operator, after the place of the last word of its first operand.
    operators: Vec<(usize, &'a str)>,
}

impl Outline {
    /// Whether one of the classes derives from the other, or they are the same.
    pub fn are_related(&self, one: &str, other: &str) -> bool {
        self.derives_from(one, other) || self.derives_from(other, one)
    }

    /// A class, and then those of its bases that the files declare.
    pub fn lineage<'a>(&'a self, class: Option<&'a Class>) -> Vec<&'a Class> {
        graph::reachable(class, |class| class.bases.iter().filter_map(|base| self.class(base)).collect())
    }

    pub fn derives_from(&self, class: &str, ancestor: &str) -> bool {
        class == ancestor || self.lineage(self.class(class)).iter().flat_map(|it| &it.bases).any(|it| it == ancestor)
    }

    /// Whether a type as written is one of the classes, or may be.
    pub fn is_class(&self, written: &str) -> bool {
        outermost_words(written).into_iter().any(|word| word == "auto" || self.class(word).is_some())
    }

    /// Whether a call with this many arguments can reach the function. Its defaults may stand in its declaration.
    fn takes(&self, function: &Function, count: usize) -> bool {
        let is_same = |other: &&Function| {
            other.class == function.class
                && other.name == function.name
                && other.parameters.len() == function.parameters.len()
        };
        let required = |it: &Function| it.parameters.iter().filter(|parameter| parameter.default.is_none()).count();
        count <= function.parameters.len()
            && self.functions.iter().filter(is_same).any(|other| required(other) <= count)
    }

    pub fn constructors(&self, class: &str, count: Option<usize>) -> Vec<&Function> {
        let is_one = |it: &&Function| it.name == class && it.class.as_deref() == Some(class);
        self.functions.iter().filter(is_one).filter(|it| count.is_none_or(|count| self.takes(it, count))).collect()
    }
}

impl<'a> Code<'a> {
    pub fn of(function: &'a Function, outline: &'a Outline, sources: &'a Sources) -> Self {
        let (locals, counts, initialised, operators) = Default::default();
        let tokens = lexer::code(function.code(sources));
        let mut code = Self { outline, function, tokens, locals, counts, initialised, operators };
        for parameter in &function.parameters {
            code.locals.extend(parameter.name.as_deref().map(|name| (name, vec![parameter.r#type.clone()])));
        }
        let (source, span) = (&sources[&function.place.file], &function.place.span);
        if let Some(tree) = tree::parse(source)
            && let Some(node) = tree.root_node().descendant_for_byte_range(span.start, span.end)
        {
            descendants(node).into_iter().for_each(|node| _ = code.note(node, source));
        }
        code
    }

    /// The place of the last word in a node, if that is in this code.
    fn last_word(&self, node: Node<'_>) -> Option<usize> {
        let [start, end] = [node.start_byte(), node.end_byte()].map(|at| at.checked_sub(self.function.head_end));
        let inside = self.tokens.partition_point(|it| Some(it.start) < start)
            ..self.tokens.partition_point(|it| Some(it.start) < end);
        inside.rev().find(|&index| self.tokens[index].kind == Kind::Word)
    }

    fn note(&mut self, node: Node<'_>, source: &'a str) -> Option<()> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "declaration" | "parameter_declaration" | "optional_parameter_declaration" | "for_range_loop" => {
                let r#type = field("type").map_or("", |it| &source[it.byte_range()]);
                for layers in fields(node, "declarator").into_iter().map(tree::layers) {
                    let star = if layers.iter().any(|it| it.kind() == "pointer_declarator") { "*" } else { "" };
                    self.locals.entry(&source[layers.last()?.byte_range()]).or_default().push(format!("{type}{star}"));
                }
            }
            "call_expression" => {
                let name = self.last_word(field("function").filter(|it| !source[it.byte_range()].ends_with('>'))?)?;
                self.counts.insert(name, children(field("arguments")?).len());
            }
            "field_initializer" => {
                let parts = children(node);
                let name = self.last_word(parts.first()?.child_by_field_name("name").unwrap_or(parts[0]))?;
                self.initialised.insert(name);
                self.counts.insert(name, children(*parts.last()?).len());
            }
            "binary_expression" | "assignment_expression" | "update_expression" | "subscript_expression" => {
                let operand = field("left").or(field("argument"))?;
                let is_a_name = !["call_expression", "subscript_expression"].contains(&operand.kind());
                let symbol = field("operator").map_or("[]", |it| &source[it.byte_range()]);
                self.operators.push((self.last_word(operand).filter(|_| is_a_name)?, symbol));
            }
            _ => {}
        }
        Some(())
    }

    /// The text of the token that stands `offset` after the one at `index`, or nothing.
    pub fn beside(&self, index: usize, offset: isize) -> &'a str {
        lexer::beside(&self.tokens, index, offset)
    }

    /// Whether the token names what an initialiser of a constructor sets.
    pub fn is_initialised(&self, index: usize) -> bool {
        self.initialised.contains(&index)
    }

    /// Whether the operand that ends or begins at `index` may be an object of one of the outline's classes.
    pub fn may_be_object(&self, index: usize) -> bool {
        let word = self.beside(index, 0);
        match self.meaning(index) {
            Meaning::Local => self.locals[word].iter().any(|r#type| self.outline.is_class(r#type)),
            Meaning::Variable(variable) => self.outline.is_class(&variable.r#type),
            _ => word == "this",
        }
    }

    pub fn meaning(&self, index: usize) -> Meaning<'a> {
        let Some(token) = self.tokens.get(index).filter(|token| token.kind == Kind::Word) else {
            return Meaning::Other;
        };
        let word = token.text;
        let before = self.beside(index, -1);
        let is_member = matches!(before, "." | "->");
        let qualifier = (before == "::").then(|| self.beside(index, -2));
        if qualifier == Some("std") {
            return Meaning::Other;
        }
        if !is_member && qualifier.is_none() && self.locals.contains_key(word) && !self.is_initialised(index) {
            return Meaning::Local;
        }
        let is_element = matches!(self.beside(index, -2), ")" | "]");
        if before == "." && !is_element && !self.may_be_object(index.wrapping_sub(2)) {
            return Meaning::Other;
        }
        let is_in_scope = |owner: &Option<String>| match (owner, qualifier.and_then(|name| self.outline.class(name))) {
            (Some(owner), Some(class)) => self.outline.derives_from(&class.name, owner),
            (Some(_), None) if is_member && self.beside(index, -2) != "this" => true,
            (Some(owner), None) => self.function.class.as_ref().is_some_and(|own| self.outline.are_related(own, owner)),
            (None, class) => !is_member && class.is_none(),
        };
        if let Some(class) = self.outline.class(word).filter(|_| !is_member) {
            return Meaning::Class(class);
        }
        let count = self.argument_count(index).filter(|_| !self.is_initialised(index));
        let variable = self.outline.variables.iter().find(|it| it.name == word && is_in_scope(&it.class));
        let named = self.outline.functions.iter().filter(|it| it.name == word && is_in_scope(&it.class));
        let functions: Vec<&Function> =
            named.filter(|it| count.is_none_or(|count| self.outline.takes(it, count))).collect();
        match variable {
            Some(variable) if count.is_none() || functions.is_empty() => Meaning::Variable(variable),
            _ if functions.is_empty() => Meaning::Other,
            _ => Meaning::Functions(functions),
        }
    }

    /// How many arguments follow the word at `index`, if it is called.
    pub fn argument_count(&self, index: usize) -> Option<usize> {
        self.counts.get(&index).copied()
    }

    /// The operators that are used on objects, each by its function's name.
    pub fn operators_on_objects(&self) -> BTreeSet<String> {
        let on_objects = self.operators.iter().filter(|(left, _)| self.may_be_object(*left) && !self.is_pointer(*left));
        on_objects.map(|(_, symbol)| format!("operator{symbol}")).collect()
    }

    fn is_pointer(&self, index: usize) -> bool {
        let word = self.beside(index, 0);
        match self.meaning(index) {
            Meaning::Variable(variable) => variable.r#type.contains('*'),
            Meaning::Local => self.locals[word].iter().any(|r#type| r#type.contains('*')),
            _ => word == "this" && self.beside(index, -1) != "*",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each word of the last function: local, variable, function or class.
    fn meanings(source: &str) -> String {
        let sources = Sources::from([("a.hpp".to_owned(), source.to_owned())]);
        let outline = Outline::of(&sources);
        let code = Code::of(outline.functions.last().unwrap(), &outline, &sources);
        let letter = |index: usize| match code.meaning(index) {
            Meaning::Local => Some('l'),
            Meaning::Variable(_) => Some('v'),
            Meaning::Functions(_) => Some('f'),
            Meaning::Class(_) => Some('c'),
            Meaning::Other => None,
        };
        (0..code.tokens.len()).filter_map(letter).collect()
    }

    #[test]
    fn a_name_means_what_its_scope_says() {
        let class = "struct A { std::vector<int> items; int first; int size() const; void add(int); ";
        assert_eq!(meanings(&format!("{class} A(int first) : first(first) {{ add(first); }} }};")), "vlfl");
        assert_eq!(meanings(&format!("{class} int f(A other) {{ return items.size() + other.size(); }} }};")), "vlf");
        assert_eq!(
            meanings(&format!("{class} int f(std::pair<int, int> p) {{ return p.first + this->first; }} }};")),
            "lv"
        );
        assert_eq!(meanings(&format!("{class} void f() {{ int first = 0; add(first, 2); }} }};")), "ll");
    }

    #[test]
    fn an_operator_counts_on_an_object_and_not_on_a_pointer() {
        let source = "struct A { void f(A a, A* p) { A *q, b; p == q; this != p; (*this) < a; ++b; a[1] + 2; } };";
        let sources = Sources::from([("a.hpp".to_owned(), source.to_owned())]);
        let outline = Outline::of(&sources);
        let found = Code::of(&outline.functions[0], &outline, &sources).operators_on_objects();
        assert_eq!(Vec::from_iter(found), ["operator++", "operator<", "operator[]"]);
    }
}
