//! Tells what each word in a function's code stands for: a local, a field, a call or something else.
//!
//! It goes by scopes and not by spelling alone, so that the names which a student chose decide nothing.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::outline::{Class, Function, Outline, Variable};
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
    locals: BTreeSet<&'a str>,
    /// The locals that may be objects of one of the outline's classes.
    objects: BTreeSet<&'a str>,
}

const DECLARATIONS: [&str; 4] =
    ["declaration", "parameter_declaration", "optional_parameter_declaration", "for_range_loop"];

/// Each name that is declared inside `node`, with its type as written.
fn declared_names<'a>(node: Node<'_>, source: &'a str, found: &mut Vec<(&'a str, &'a str)>) {
    let mut unread = vec![node];
    while let Some(node) = unread.pop() {
        unread.extend(node.named_children(&mut node.walk()));
        if !DECLARATIONS.contains(&node.kind()) {
            continue;
        }
        let r#type = node.child_by_field_name("type").map_or("", |it| &source[it.byte_range()]);
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            found.extend(tree::layers(declarator).last().map(|name| (&source[name.byte_range()], r#type)));
        }
    }
}

impl Outline {
    /// Whether one of the classes derives from the other, or they are the same.
    pub fn are_related(&self, one: &str, other: &str) -> bool {
        self.derives_from(one, other) || self.derives_from(other, one)
    }

    pub fn derives_from(&self, class: &str, ancestor: &str) -> bool {
        let mut seen = vec![class];
        let mut next = 0;
        while let Some(&name) = seen.get(next) {
            for base in self.class(name).map_or(&[][..], |class| &class.bases) {
                if !seen.contains(&base.as_str()) {
                    seen.push(base);
                }
            }
            next += 1;
        }
        seen.contains(&ancestor)
    }

    /// Whether a type as written is one of the classes, or may be.
    pub fn is_class(&self, written: &str) -> bool {
        let outermost = lexer::code(written.split('<').next().unwrap_or(written));
        outermost.iter().any(|token| token.text == "auto" || self.class(token.text).is_some())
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
        let source = &sources[&function.place.file];
        let mut declared: Vec<(&str, &str)> = Vec::new();
        for parameter in &function.parameters {
            declared.extend(parameter.name.as_deref().map(|name| (name, parameter.r#type.as_str())));
        }
        let span = &function.place.span;
        if let Some(tree) = tree::parse(source)
            && let Some(node) = tree.root_node().descendant_for_byte_range(span.start, span.end)
        {
            declared_names(node, source, &mut declared);
        }
        let objects = declared.iter().filter(|(_, r#type)| outline.is_class(r#type)).map(|(name, _)| *name).collect();
        let locals = declared.into_iter().map(|(name, _)| name).collect();
        Self { outline, function, tokens: lexer::code(function.code(sources)), locals, objects }
    }

    /// The text of the token that stands `offset` after the one at `index`, or nothing.
    pub fn beside(&self, index: usize, offset: isize) -> &'a str {
        self.tokens.get(index.wrapping_add_signed(offset)).map_or("", |token| token.text)
    }

    /// Whether the token names what an initialiser of a constructor sets.
    pub fn is_initialised(&self, index: usize) -> bool {
        if self.beside(0, 0) != ":" || !matches!(self.beside(index, -1), ":" | ",") {
            return false;
        }
        let mut depth = 0;
        for (at, token) in self.tokens[..index].iter().enumerate() {
            let opens_body = token.text == "{" && depth == 0 && matches!(self.beside(at, -1), ")" | "}");
            if opens_body {
                return false;
            }
            depth += i32::from(matches!(token.text, "(" | "{")) - i32::from(matches!(token.text, ")" | "}"));
        }
        depth == 0
    }

    /// Whether the operand that ends or begins at `index` may be an object of one of the outline's classes.
    pub fn may_be_object(&self, index: usize) -> bool {
        let word = self.beside(index, 0);
        match self.meaning(index) {
            Meaning::Local => self.objects.contains(word),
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
        if !is_member && qualifier.is_none() && self.locals.contains(word) && !self.is_initialised(index) {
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
        let is_called = self.beside(index, 1) == "(" || self.beside(index, 1) == "{" && self.is_initialised(index);
        if !is_called {
            return None;
        }
        let mut depth = 0;
        let mut commas = 0;
        for (length, token) in self.tokens[index + 1..].iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "," if depth == 1 => commas += 1,
                _ => {}
            }
            if depth == 0 {
                return Some(if length == 1 { 0 } else { commas + 1 });
            }
        }
        None
    }

    /// The operators that are used on objects, each by its function's name.
    pub fn operators_on_objects(&self) -> BTreeSet<String> {
        let is_part = |token: &Token<'_>| token.kind == Kind::Symbol && "=!<>+-*/%[".contains(token.text);
        let mut names = BTreeSet::new();
        for start in 1..self.tokens.len() {
            let run = self.tokens[start..].iter().take_while(|token| is_part(token));
            let mut symbol = String::new();
            let mut end = self.tokens[start].start;
            for token in run {
                if token.start == end {
                    symbol += token.text;
                    end = token.end();
                }
            }
            let left = start - usize::from(self.beside(start, -1) == ")" && self.beside(start, -2) == "this") - 1;
            let is_pointer = self.beside(left, 0) == "this" && self.beside(left, -1) != "*";
            if !symbol.is_empty() && !is_pointer && self.may_be_object(left) && !self.is_pointer(left) {
                names.insert(format!("operator{}", if symbol == "[" { "[]" } else { &symbol }));
            }
        }
        names
    }

    /// Whether the object at `index` is of a helper class. Those are mostly nodes, which are used through pointers.
    fn is_pointer(&self, index: usize) -> bool {
        let word = self.beside(index, 0);
        let is_declared_so =
            |at: usize| self.beside(at, 0) == word && self.beside(at, -1) == "*" && self.beside(at, 1) != ".";
        match self.meaning(index) {
            Meaning::Variable(variable) => variable.r#type.contains('*'),
            Meaning::Local => {
                let parameter = self.function.parameters.iter().find(|it| it.name.as_deref() == Some(word));
                parameter.map_or_else(|| (0..=index).any(is_declared_so), |it| it.r#type.contains('*'))
            }
            _ => false,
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
}
