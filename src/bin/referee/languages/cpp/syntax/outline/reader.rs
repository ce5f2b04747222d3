//! Walks one syntax tree, and notes what it declares.

use tree_sitter::Node;

use super::{Access, Alias, Body, Class, Enumeration, Function, Outline, Place, UNNAMED, Variable, qualified};
use crate::languages::cpp::syntax::parameters;
use crate::languages::cpp::syntax::tree::{self, layers};
use crate::source::Span;
use crate::source::lexer::{self, Token};
use crate::source::tree::{ancestors, children, fields};

pub fn read(file: &str, source: &str, root: Node<'_>, outline: &mut Outline) {
    let mut scope =
        Scope { path: String::new(), namespace: String::new(), class: None, access: Access::Public, depth: 0 };
    Reader { file, source, outline }.items(root, &mut scope);
}

#[derive(Clone)]
struct Scope {
    path: String,
    namespace: String,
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

/// The scopes that are written before a name, and the name.
fn split_name(mut name: Node<'_>) -> (Vec<Node<'_>>, Node<'_>) {
    let mut scopes = Vec::new();
    while let Some(inner) = name.child_by_field_name("name").filter(|_| name.kind() == "qualified_identifier") {
        scopes.extend(name.child_by_field_name("scope").map(without_arguments));
        name = inner;
    }
    (scopes, without_arguments(name))
}

fn without_arguments(name: Node<'_>) -> Node<'_> {
    name.child_by_field_name("name").filter(|_| name.kind().starts_with("template_")).unwrap_or(name)
}

/// The parts of a function's declarator.
struct Declarator<'t> {
    /// It holds the parameters, and what follows them.
    signature: Node<'t>,
    scopes: Vec<Node<'t>>,
    name: Node<'t>,
}

impl<'t> Declarator<'t> {
    fn of(layers: &[Node<'t>]) -> Option<Self> {
        let conversion = layers.iter().find(|layer| layer.kind() == "operator_cast");
        let (scopes, name) = split_name(*conversion.or(layers.last())?);
        let signature = if name.kind() == "operator_cast" {
            tree::layers(name).into_iter().find(|layer| layer.kind() == "abstract_function_declarator")?
        } else {
            *layers.iter().find(|layer| layer.kind() == "function_declarator")?
        };
        Some(Self { signature, scopes, name })
    }
}

/// A type as written, without specifiers or attributes.
fn type_text(tokens: &[Token<'_>]) -> String {
    let mut kept = parameters::without_attributes(tokens.to_vec());
    kept.retain(|token| !SPECIFIERS.contains(&token.text));
    lexer::join(&kept)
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

    /// What stands between the brackets of the `template` before a declaration.
    fn template(&self, declaration: Node<'_>) -> Option<String> {
        let mut wrappers = ancestors(declaration);
        let wrapper = wrappers.find(|outer| outer.kind() != "friend_declaration")?;
        let list = self.field_text(wrapper, "parameters").filter(|_| wrapper.kind() == "template_declaration")?;
        Some(lexer::join(&lexer::code(list.strip_prefix('<')?.strip_suffix('>')?)))
    }

    fn items(&mut self, parent: Node<'_>, scope: &mut Scope) {
        if scope.depth < DEEPEST_SCOPE {
            scope.depth += 1;
            for node in children(parent) {
                self.item(node, scope);
            }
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
            "class_specifier" | "struct_specifier" | "enum_specifier" => {
                self.own_type(node, node.child_by_field_name("name"), scope);
            }
            "namespace_definition" => self.namespace(node, scope),
            "alias_declaration" => {
                if let Some((name, meaning)) = node.child_by_field_name("name").zip(self.field_text(node, "type")) {
                    self.alias(node, name, meaning, scope);
                }
            }
            "type_definition" => self.typedef(node, scope),
            "preproc_if" if self.field_text(node, "condition") == Some("0") => {
                if let Some(other) = node.child_by_field_name("alternative") {
                    self.items(other, scope);
                }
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

    fn namespace(&mut self, node: Node<'_>, outer: &Scope) {
        let name = self.field_text(node, "name");
        self.outline.namespaces.extend(name.and_then(|name| name.rsplit("::").next()).map(str::to_owned));
        let path = name.map_or(outer.path.clone(), |name| format!("{}::{name}", outer.path));
        let namespace = qualified(&outer.namespace, name.unwrap_or(UNNAMED));
        self.items(node, &mut Scope { path, namespace, ..outer.clone() });
    }

    fn typedef(&mut self, node: Node<'_>, scope: &Scope) {
        let (Some(r#type), Some(declarator)) =
            (node.child_by_field_name("type"), node.child_by_field_name("declarator"))
        else {
            return;
        };
        let Some(&name) = layers(declarator).last() else { return };
        let own_name = r#type.child_by_field_name("name");
        self.own_type(r#type, own_name.or(Some(name)), scope);
        let mut meaning = self.text(node.start_byte() + "typedef".len()..name.start_byte()).to_owned();
        if let Some(body) = r#type.child_by_field_name("body") {
            meaning = meaning.replacen(self.text(body.byte_range()), "", 1);
            if own_name.is_none() {
                return;
            }
        }
        self.alias(node, name, &(meaning + self.text(name.end_byte()..declarator.end_byte())), scope);
    }

    fn alias(&mut self, node: Node<'_>, name: Node<'_>, meaning: &str, scope: &Scope) {
        self.outline.aliases.push(Alias {
            class: scope.class.clone(),
            namespace: scope.namespace.clone(),
            name: self.text(name.byte_range()).to_owned(),
            access: scope.access,
            meaning: lexer::join(&lexer::code(meaning)),
            place: self.place(node, name),
        });
    }

    /// Notes a class or an enum, if this is where it is defined.
    fn own_type(&mut self, node: Node<'_>, name_node: Option<Node<'_>>, outer: &Scope) {
        let (Some(name_node), Some(body)) = (name_node, node.child_by_field_name("body")) else { return };
        let name = self.text(name_node.byte_range()).to_owned();
        let path = format!("{}::{name}", outer.path);
        let place = self.place(node, name_node);
        let is_tag = node.child_by_field_name("name") == Some(name_node);
        let keyword = node.kind().strip_suffix("_specifier").filter(|_| is_tag);
        if node.kind() == "enum_specifier" {
            let values = children(body).into_iter().filter_map(|value| self.field_text(value, "name"));
            let name = path.trim_start_matches("::").to_owned();
            let values = values.map(str::to_owned).collect();
            self.outline.enums.push(Enumeration { name, keyword, values, access: outer.access, place });
            return;
        }
        let clause = children(node).into_iter().filter(|child| child.kind() == "base_class_clause");
        let bases =
            clause.flat_map(children).filter(|it| it.kind().ends_with("identifier") || it.kind() == "template_type");
        self.outline.classes.push(Class {
            name: name.clone(),
            path: path.clone(),
            keyword,
            bases: bases.map(|base| self.text(split_name(base).1.byte_range()).to_owned()).collect(),
            template: self.template(node),
            body: body.byte_range(),
            place,
        });
        let access = if node.kind() == "struct_specifier" { Access::Public } else { Access::Private };
        self.items(body, &mut Scope { path, class: Some(name), access, ..outer.clone() });
    }

    fn declaration(&mut self, node: Node<'_>, scope: &mut Scope) {
        if let Some(r#type) = node.child_by_field_name("type") {
            self.item(r#type, scope);
        }
        let declarators = fields(node, "declarator");
        let Some(first) = declarators.first() else { return };
        let leading = node.start_byte()..first.start_byte();
        for (index, &declarator) in declarators.iter().enumerate() {
            let layers = layers(declarator);
            let Some(&name) = layers.last() else { continue };
            let written =
                format!("{}{}", self.text(leading.clone()), self.text(declarator.start_byte()..name.start_byte()));
            let prefix = lexer::code(&written);
            let has = |word: &str| prefix.iter().any(|token| token.text == word);
            if let Some(parts) = Declarator::of(&layers) {
                self.function(node, &parts, &prefix, scope);
                continue;
            }
            let end = declarators.get(index + 1).map_or(node.end_byte(), Node::start_byte);
            let own = fields(node, "default_value")
                .into_iter()
                .find(|value| (declarator.end_byte()..end).contains(&value.start_byte()));
            self.outline.variables.push(Variable {
                class: scope.class.clone(),
                name: self.text(name.byte_range()).to_owned(),
                access: scope.access,
                r#type: type_text(&prefix),
                is_array: name.parent().is_some_and(|layer| layer.kind() == "array_declarator"),
                is_static: has("static"),
                is_const: has("const") || has("constexpr"),
                is_constexpr: has("constexpr"),
                initialiser: own.or(declarator.child_by_field_name("value")).map(|value| value.byte_range()),
                place: self.place(node, name),
            });
        }
    }

    fn function(&mut self, node: Node<'_>, parts: &Declarator<'_>, prefix: &[Token<'_>], scope: &Scope) {
        let signature = parts.signature;
        let name = parts.name;
        let Some(list) = signature.child_by_field_name("parameters") else { return };
        // A conversion has its type in its name, and none before it.
        let is_conversion = name.kind() == "operator_cast";
        let written = lexer::code(self.text(name.start_byte()..name.end_byte().min(list.start_byte())));
        // A header and its source may differ in a `using`.
        let simple_name = lexer::join(&written).replace("operator string", "operator std::string");
        let mut scopes: Vec<&str> = parts.scopes.iter().map(|scope| self.text(scope.byte_range())).collect();
        let qualifier = scopes.pop();
        let suffix = lexer::code(self.text(list.end_byte()..signature.end_byte()));
        let arrow = suffix.iter().position(|token| token.text == "->");
        let part = |kind: &str| children(node).into_iter().find(|child| child.kind() == kind);
        // The grammar takes the braces of `void f() {};` in a class for an initialiser.
        let block =
            node.child_by_field_name("body").or_else(|| part("try_statement")).or_else(|| part("initializer_list"));
        let body = match block {
            Some(block) => Body::Block(block.byte_range()),
            None if part("default_method_clause").is_some() => Body::Defaulted,
            None if part("delete_method_clause").is_some() => Body::Deleted,
            None => Body::None,
        };
        self.outline.functions.push(Function {
            class: qualifier.map(str::to_owned).or(scope.class.clone()),
            namespace: scopes.iter().fold(scope.namespace.clone(), |outer, inner| qualified(&outer, inner)),
            name: if is_conversion || simple_name.ends_with(char::is_alphanumeric) && !simple_name.starts_with('~') {
                simple_name
            } else {
                simple_name.replace(' ', "")
            },
            template: self.template(node),
            access: scope.class.as_ref().map(|_| scope.access),
            parameters: parameters::parse(self.text(list.start_byte() + 1..list.end_byte().saturating_sub(1))),
            returns: if is_conversion {
                String::new()
            } else {
                type_text(arrow.map_or(prefix, |at| &suffix[at + 1..]))
            },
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
