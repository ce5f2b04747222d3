//! Walks one syntax tree, and notes what it declares.

use tree_sitter::Node;

use super::{Access, Body, Class, Function, Outline, Place, Variable};
use crate::languages::cpp::syntax::lexer::{self, Token};
use crate::languages::cpp::syntax::tree::layers;
use crate::languages::cpp::syntax::{Span, parameters};

pub fn read(file: &str, source: &str, root: Node<'_>, outline: &mut Outline) {
    let mut scope = Scope { path: String::new(), class: None, access: Access::Public, depth: 0 };
    Reader { file, source, outline }.items(root, &mut scope);
}

#[derive(Clone)]
struct Scope {
    path: String,
    class: Option<String>,
    access: Access,
    depth: usize,
}

struct Reader<'a> {
    file: &'a str,
    source: &'a str,
    outline: &'a mut Outline,
}

const DEEPEST_SCOPE: usize = 64;
const SPECIFIERS: [&str; 8] = ["static", "inline", "virtual", "explicit", "constexpr", "friend", "mutable", "extern"];

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// A type as written, without specifiers or attributes.
fn type_text(tokens: &[Token<'_>]) -> String {
    let after_attributes = tokens.iter().rposition(|token| token.text == "]").map_or(0, |at| at + 1);
    let kept = tokens[after_attributes..].iter().filter(|token| !SPECIFIERS.contains(&token.text));
    lexer::join(&kept.copied().collect::<Vec<_>>())
}

impl<'a> Reader<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.source.get(span).unwrap_or("")
    }

    fn field_text(&self, node: Node<'_>, field: &str) -> Option<&'a str> {
        node.child_by_field_name(field).map(|child| self.text(child.byte_range()))
    }

    fn place(&self, whole: Node<'_>, name: Node<'_>) -> Place {
        let wrapper =
            whole.parent().filter(|parent| matches!(parent.kind(), "template_declaration" | "friend_declaration"));
        let span = wrapper.unwrap_or(whole).byte_range();
        Place { file: self.file.to_owned(), span, line: name.start_position().row + 1 }
    }

    fn items(&mut self, parent: Node<'_>, scope: &mut Scope) {
        if scope.depth < DEEPEST_SCOPE {
            scope.depth += 1;
            children(parent).into_iter().for_each(|node| self.item(node, scope));
            scope.depth -= 1;
        }
    }

    fn item(&mut self, node: Node<'_>, scope: &mut Scope) {
        match node.kind() {
            "access_specifier" => {
                scope.access = match self.text(node.byte_range()) {
                    "public" => Access::Public,
                    "protected" => Access::Protected,
                    _ => Access::Private,
                };
            }
            "class_specifier" | "struct_specifier" => self.class(node, scope),
            "namespace_definition" => {
                let name = self.field_text(node, "name").map(|name| format!("::{name}")).unwrap_or_default();
                self.items(node, &mut Scope { path: format!("{}{name}", scope.path), ..scope.clone() });
            }
            "preproc_if" if self.field_text(node, "condition") == Some("0") => {
                node.child_by_field_name("alternative").into_iter().for_each(|other| self.items(other, scope));
            }
            "preproc_if"
            | "preproc_ifdef"
            | "preproc_else"
            | "preproc_elif"
            | "declaration_list"
            | "linkage_specification"
            | "template_declaration"
            | "ERROR" => self.items(node, scope),
            "friend_declaration" => self.items(node, &mut Scope { class: None, ..scope.clone() }),
            "function_definition" | "declaration" | "field_declaration" => self.declaration(node, scope),
            _ => {}
        }
    }

    fn class(&mut self, node: Node<'_>, outer: &Scope) {
        let (Some(name_node), Some(body)) = (node.child_by_field_name("name"), node.child_by_field_name("body")) else {
            return;
        };
        let name = self.text(name_node.byte_range()).to_owned();
        let clause = children(node).into_iter().filter(|child| child.kind() == "base_class_clause");
        let bases = clause.flat_map(children).filter(|base| base.kind().ends_with("identifier"));
        let bases =
            bases.filter_map(|base| self.text(base.byte_range()).rsplit("::").next()).map(str::to_owned).collect();
        let path = format!("{}::{name}", outer.path);
        let place = self.place(node, name_node);
        self.outline.classes.push(Class {
            name: name.clone(),
            path: path.clone(),
            bases,
            body: body.byte_range(),
            place,
        });
        let access = if node.kind() == "struct_specifier" { Access::Public } else { Access::Private };
        self.items(body, &mut Scope { path, class: Some(name), access, depth: outer.depth });
    }

    fn declaration(&mut self, node: Node<'_>, scope: &mut Scope) {
        node.child_by_field_name("type").into_iter().for_each(|r#type| self.item(r#type, scope));
        let declarators: Vec<_> = node.children_by_field_name("declarator", &mut node.walk()).collect();
        let Some(first) = declarators.first() else { return };
        let leading = node.start_byte()..first.start_byte();
        for (index, &declarator) in declarators.iter().enumerate() {
            let layers = layers(declarator);
            let Some(&name) = layers.last() else { continue };
            let written =
                format!("{}{}", self.text(leading.clone()), self.text(declarator.start_byte()..name.start_byte()));
            let prefix = lexer::code(&written);
            let has = |word: &str| prefix.iter().any(|token| token.text == word);
            if let Some(&signature) = layers.iter().find(|layer| layer.kind() == "function_declarator") {
                self.function(node, signature, name, &prefix, scope);
                continue;
            }
            let end = declarators.get(index + 1).map_or(node.end_byte(), Node::start_byte);
            let defaults: Vec<_> = node.children_by_field_name("default_value", &mut node.walk()).collect();
            let own = defaults.into_iter().find(|value| (declarator.end_byte()..end).contains(&value.start_byte()));
            self.outline.variables.push(Variable {
                class: scope.class.clone(),
                name: self.text(name.byte_range()).to_owned(),
                access: scope.access,
                r#type: type_text(&prefix),
                is_static: has("static"),
                is_const: has("const") || has("constexpr"),
                is_constexpr: has("constexpr"),
                initialiser: own.or(declarator.child_by_field_name("value")).map(|value| value.byte_range()),
                place: self.place(node, name),
            });
        }
    }

    fn function(&mut self, node: Node<'_>, signature: Node<'_>, name: Node<'_>, prefix: &[Token<'_>], scope: &Scope) {
        let Some(list) = signature.child_by_field_name("parameters") else { return };
        let mut path = self.text(name.byte_range()).rsplit("::").map(str::trim);
        let (simple_name, qualifier) = (path.next().unwrap_or(""), path.next());
        let suffix = lexer::code(self.text(list.end_byte()..signature.end_byte()));
        let arrow = suffix.iter().position(|token| token.text == "->");
        let part = |kind: &str| children(node).into_iter().find(|child| child.kind() == kind);
        let body = match node.child_by_field_name("body").or_else(|| part("try_statement")) {
            Some(block) => Body::Block(block.byte_range()),
            None if part("default_method_clause").is_some() => Body::Defaulted,
            None if part("delete_method_clause").is_some() => Body::Deleted,
            None => Body::None,
        };
        self.outline.functions.push(Function {
            class: qualifier.map(str::to_owned).or(scope.class.clone()),
            name: simple_name.replace(' ', if simple_name.ends_with(char::is_alphanumeric) { " " } else { "" }),
            access: scope.class.as_ref().map(|_| scope.access),
            parameters: parameters::parse(self.text(list.start_byte() + 1..list.end_byte().saturating_sub(1))),
            returns: type_text(arrow.map_or(prefix, |at| &suffix[at + 1..])),
            is_const: suffix[..arrow.unwrap_or(suffix.len())].iter().any(|token| token.text == "const"),
            is_static: prefix.iter().any(|token| token.text == "static"),
            is_virtual: prefix.iter().any(|token| token.text == "virtual"),
            is_outside: false,
            parameter_list: list.byte_range(),
            head_end: signature.end_byte(),
            body,
            place: self.place(node, name),
        });
    }
}
