//! What one file includes, declares and takes from `std`.

use std::collections::BTreeSet;

use tree_sitter::Node;

use crate::cpp::lexer::{self, Token};
use crate::cpp::preprocessor::{self, Guard, Include};
use crate::cpp::syntax;

/// What follows these is not read well enough to vouch for it.
const UNREAD: [&str; 7] = ["template", "extern", "asm", "_Pragma", "union", "main", "typename"];
/// What these mean depends on the unit that they are in.
const UNIT_BOUND: [&str; 2] = ["inline", "friend"];

pub type Names<'a> = BTreeSet<&'a str>;

/// A `using` outside every class and function.
pub struct Import<'a> {
    /// Absent for the whole of `std`.
    name: Option<&'a str>,
    pub end: usize,
}

impl Import<'_> {
    pub fn covers(&self, word: &str) -> bool {
        self.name.is_none_or(|name| name == word)
    }
}

#[derive(Default)]
pub struct File<'a> {
    /// Those before any code.
    pub includes: Vec<&'a str>,
    pub late_includes: Vec<Include<'a>>,
    pub tokens: Vec<Token<'a>>,
    /// Every name that it declares, anywhere.
    pub declared: Names<'a>,
    /// Those that it declares outside every class and function.
    pub global: Names<'a>,
    /// Those of them that are functions.
    pub functions: Names<'a>,
    /// The fields and functions that its classes declare.
    pub members: Names<'a>,
    pub imports: Vec<Import<'a>>,
    /// Static constants with a value and no storage, which link only where they are optimised away.
    pub constants: Names<'a>,
    /// It could build, link or warn otherwise in a unit that it shares.
    pub needs_own_unit: bool,
}

/// Whether the includes, and a header's guard, are the only directives.
fn has_only_plain_directives(source: &str, tokens: &[Token<'_>], includes: usize, is_header: bool) -> bool {
    let of_guard = match preprocessor::guard(source) {
        Some(Guard::Macro(_)) if is_header => 3,
        Some(Guard::PragmaOnce) if is_header => 1,
        _ => 0,
    };
    let directives = tokens.iter().filter(|token| token.kind == lexer::Kind::Directive).count();
    directives == includes + of_guard && is_header == (of_guard > 0) && !source.contains("\\\n")
}

impl<'a> File<'a> {
    /// Nothing if the file holds what cannot be vouched for in any unit.
    pub fn read(source: &'a str, is_header: bool) -> Option<Self> {
        let (mut tokens, includes) = (lexer::tokens(source), preprocessor::includes(source));
        let is_plain = has_only_plain_directives(source, &tokens, includes.len(), is_header)
            && includes.iter().all(|include| !include.target.is_empty());
        tokens.retain(Token::is_code);
        let is_unread = |token: &Token<'_>| {
            let is_graders = token.text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("referee"));
            UNREAD.contains(&token.text) || token.text.starts_with("__") || is_graders
        };
        if !is_plain || tokens.iter().any(is_unread) {
            return None;
        }
        let tree = syntax::parse(source).filter(|tree| !tree.root_node().has_error())?;
        let is_first = |include: &Include<'_>| tokens.first().is_none_or(|code| include.span.start < code.start);
        let (first, late_includes): (Vec<_>, _) = includes.into_iter().partition(is_first);
        let mut file = Self {
            includes: first.iter().map(|include| include.target).collect(),
            late_includes,
            needs_own_unit: tokens.iter().any(|token| UNIT_BOUND.contains(&token.text)),
            tokens,
            ..Self::default()
        };
        let mut unread = vec![(tree.root_node(), true)];
        let mut cursor = tree.walk();
        while let Some((node, is_global)) = unread.pop() {
            file.note(node, source, is_global, is_header)?;
            let is_scope = matches!(
                node.kind(),
                "field_declaration_list" | "compound_statement" | "parameter_list" | "field_initializer_list"
            );
            unread.extend(node.named_children(&mut cursor).map(|child| (child, is_global && !is_scope)));
        }
        Some(file)
    }

    fn declare(&mut self, name: &'a str, is_global: bool) {
        self.declared.insert(name);
        self.global.extend(is_global.then_some(name));
    }

    /// Takes in what a node declares. Gives nothing if it cannot be vouched for.
    fn note(&mut self, node: Node<'_>, source: &'a str, is_global: bool, is_header: bool) -> Option<()> {
        let text = |node: Node<'_>| &source[node.byte_range()];
        let is_outermost = || node.parent().is_some_and(|it| matches!(it.kind(), "translation_unit" | "preproc_ifdef"));
        match node.kind() {
            "preproc_include" | "using_declaration" if !is_outermost() => return None,
            "using_declaration" => {
                let words: Vec<_> = lexer::code(text(node)).iter().map(|token| token.text).collect();
                let name = match words[..] {
                    ["using", "namespace", "std", ";"] => None,
                    ["using", "std", "::", name, ";"] => Some(name),
                    _ => return None,
                };
                self.imports.push(Import { name, end: node.end_byte() });
            }
            "namespace_alias_definition" => return None,
            "namespace_definition" if is_header || node.child_by_field_name("name").is_some() => return None,
            // A call through a null pointer is warned of only where it is not inlined.
            "pointer_declarator" | "abstract_pointer_declarator" | "null" => self.needs_own_unit = true,
            "class_specifier" | "struct_specifier" | "enum_specifier" => {
                // A declaration without a body could be completed by another file.
                self.needs_own_unit |= node.child_by_field_name("body").is_none();
                self.declare(text(node.child_by_field_name("name")?), is_global);
            }
            "enumerator" | "alias_declaration" => self.declare(text(node.child_by_field_name("name")?), is_global),
            "declaration"
            | "field_declaration"
            | "function_definition"
            | "type_definition"
            | "parameter_declaration"
            | "optional_parameter_declaration"
            | "for_range_loop" => self.note_declarators(node, source, is_global, is_header)?,
            _ => {}
        }
        Some(())
    }

    fn note_declarators(&mut self, node: Node<'_>, source: &'a str, is_global: bool, is_header: bool) -> Option<()> {
        let Some(first) = node.child_by_field_name("declarator") else { return Some(()) };
        let specifiers = lexer::code(&source[node.start_byte()..first.start_byte()]);
        let has = |word: &str| specifiers.iter().any(|token| token.text == word);
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            let layers = syntax::layers(declarator);
            let (last, is_function) = (*layers.last()?, layers.iter().any(|it| it.kind() == "function_declarator"));
            let (name, is_member) = (&source[last.byte_range()], last.kind() == "qualified_identifier");
            let is_constant =
                !is_function && (has("const") || has("constexpr")) && !source[declarator.byte_range()].contains('*');
            // A header's definitions are repeated in each unit, and a function's are visible only in its own.
            let is_repeated = is_global && is_header && (is_member || !is_constant && node.kind() != "type_definition");
            let is_local = node.kind() == "declaration" && node.parent()?.kind() == "compound_statement";
            self.needs_own_unit |= is_repeated || is_function && (has("constexpr") || is_local);
            if is_constant && has("static") && !has("constexpr") && node.kind() == "field_declaration" {
                self.constants.insert(name);
            }
            if !is_member {
                self.declare(name, is_global);
                let is_in_class = node.parent()?.kind() == "field_declaration_list";
                self.members.extend(is_in_class.then_some(name));
                self.functions.extend((is_global && is_function).then_some(name));
            }
        }
        Some(())
    }

    /// The text of the token that stands `offset` after the one at `index`, or nothing.
    pub fn beside(&self, index: usize, offset: isize) -> &'a str {
        self.tokens.get(index.wrapping_add_signed(offset)).map_or("", |token| token.text)
    }

    /// Whether the word at `index` stands alone where a reference could be bound to it.
    pub fn may_be_bound(&self, index: usize) -> bool {
        let start = if self.beside(index, -1) == "::" { index.saturating_sub(2) } else { index };
        let (earlier, before, after) = (self.beside(start, -2), self.beside(start, -1), self.beside(index, 1));
        let is_compared = before == "=" && matches!(earlier, "<" | ">" | "=" | "!");
        let is_address = before == "&" && earlier != "&";
        is_address
            || !is_compared
                && matches!(before, "(" | "," | "{" | "?" | ":" | "=" | "return" | "[")
                && matches!(after, ")" | "," | "}" | ":" | ";" | "]")
    }
}
