//! Reads a body or an initialiser.

use tree_sitter::Node;

use super::code::{CONSTRUCTOR, Call, Code, Receiver};
use super::line_of;
use super::reader::Reader;

use super::types::{Kind, Type, Variable};
use crate::source::tree::{children, descendants, is_field};

/// How the names of the library's methods begin that change their object.
const MUTATORS: [&str; 17] = [
    "add",
    "append",
    "clear",
    "compute",
    "delete",
    "insert",
    "merge",
    "next",
    "offer",
    "poll",
    "pop",
    "push",
    "put",
    "remove",
    "replaceAll",
    "set",
    "sort",
];
/// The type of an expression is not looked for more deeply than this.
const DEEPEST: usize = 12;

impl Reader<'_> {
    fn type_of_value(&self, node: Node<'_>, code: &Code, depth: usize) -> Option<Type> {
        let of = |field: &str| self.type_of_value(node.child_by_field_name(field)?, code, depth + 1);
        let field = |name: &str| self.fields.iter().rfind(|it| it.name == name).map(|it| it.r#type.clone());
        let name = &self.source[node.byte_range()];
        let found = match node.kind() {
            _ if depth == DEEPEST => return None,
            "identifier" => {
                let variable = code.local(name).map(|it| it.r#type.clone()).or_else(|| field(name));
                variable.or_else(|| name.starts_with(char::is_uppercase).then(|| self.type_named(name)))?
            }
            "field_access" if self.field(node, "object")? == "this" => field(&self.field(node, "field")?)?,
            "field_access" if name.ends_with(".length") => Type::named("int"),
            "field_access" if name.starts_with("System.") => Type::named("PrintStream"),
            "method_invocation" if name.ends_with(".size()") || name.ends_with(".length()") => Type::named("int"),
            "method_invocation" if self.field(node, "name")? == "get" => of("object")?.arguments.pop()?,
            "array_access" => of("array")?.arguments.pop()?,
            "parenthesized_expression" => self.type_of_value(*children(node).first()?, code, depth + 1)?,
            "cast_expression" | "object_creation_expression" => self.r#type(node.child_by_field_name("type")?),
            "string_literal" => Type::named("String"),
            "decimal_integer_literal" => Type::named("int"),
            "binary_expression" => {
                of("left").filter(|it| it.kind() == Kind::Whole && of("right") == Some(it.clone()))?
            }
            _ => return None,
        };
        Some(found).filter(|it| it.name != "var")
    }

    /// The type of an expression, where the declarations nearby tell it.
    pub fn type_of(&self, node: Node<'_>, code: &Code) -> Option<Type> {
        self.type_of_value(node, code, 0)
    }

    fn receiver(&self, object: Option<Node<'_>>, code: &Code) -> Receiver {
        match object.map(|node| (node, node.kind())) {
            None | Some((_, "this")) => Receiver::This,
            Some((_, "super")) => Receiver::Super,
            Some((node, _)) => self.type_of(node, code).map_or(Receiver::Unknown, Receiver::Typed),
        }
    }

    /// The calls that a node makes, with those that the language or the library makes for it.
    fn calls(&self, node: Node<'_>, code: &Code) -> Vec<Call> {
        let part = |field: &str| node.child_by_field_name(field);
        let arguments = part("arguments").map(children).unwrap_or_default();
        let call =
            |name: &str, on| Call { name: name.to_owned(), on, count: part("arguments").map(|_| arguments.len()) };
        let implicit = |name: &str, on| Call { count: None, ..call(name, on) };
        let on_own = |name: &str, operands: &[Node<'_>]| -> Vec<Call> {
            let receivers = operands.iter().map(|it| self.receiver(Some(*it), code));
            receivers.filter(|on| *on != Receiver::Unknown).map(|on| implicit(name, on)).collect()
        };
        match node.kind() {
            "method_invocation" => {
                let (name, on) = (self.field(node, "name").unwrap_or_default(), self.receiver(part("object"), code));
                let mut calls = match name.as_str() {
                    "print" | "println" | "printf" | "append" | "format" | "valueOf" => on_own("toString", &arguments),
                    "sort" | "max" | "min" | "sorted" => vec![implicit("compareTo", Receiver::Unknown)],
                    "contains" | "containsKey" | "indexOf" | "remove" => on_own("equals", &arguments),
                    _ => Vec::new(),
                };
                if matches!(&on, Receiver::Typed(it) if matches!(it.kind(), Kind::Set | Kind::Map)) {
                    calls.extend(
                        ["equals", "hashCode"].iter().flat_map(|it| on_own(it, &arguments[..arguments.len().min(1)])),
                    );
                }
                calls.push(call(&name, on));
                calls
            }
            "object_creation_expression" => vec![call(CONSTRUCTOR, self.receiver(Some(node), code))],
            "explicit_constructor_invocation" => vec![call(CONSTRUCTOR, self.receiver(part("constructor"), code))],
            "method_reference" => {
                let name = self.text(node).rsplit("::").next().unwrap_or_default().trim().to_owned();
                vec![call(if name == "new" { CONSTRUCTOR } else { &name }, self.receiver(node.named_child(0), code))]
            }
            "enhanced_for_statement" => on_own("iterator", &Vec::from_iter(part("value"))),
            "binary_expression" | "assignment_expression"
                if self.field(node, "operator").is_some_and(|it| it.contains('+')) =>
            {
                on_own("toString", &children(node))
            }
            _ => Vec::new(),
        }
    }

    fn has_effect(&self, node: Node<'_>, code: &Code) -> bool {
        let is_local = |mut target: Node<'_>| {
            while let Some(array) = target.child_by_field_name("array") {
                target = array;
            }
            code.local(&self.text(target)).is_some()
        };
        match node.kind() {
            "assignment_expression" | "update_expression" => !node.named_child(0).is_some_and(is_local),
            "method_invocation" => {
                let name = self.field(node, "name").unwrap_or_default();
                let is_kept = |it: Node<'_>| ["identifier", "field_access"].contains(&it.kind()) && !is_local(it);
                let is_value = |it: Node<'_>| {
                    self.type_of(it, code).is_some_and(|it| it.name == "String" || it.kind() == Kind::Whole)
                };
                MUTATORS.iter().any(|start| name.starts_with(start))
                    && node.child_by_field_name("object").is_some_and(|it| is_kept(it) && !is_value(it))
            }
            _ => false,
        }
    }

    fn note(&self, node: Node<'_>, code: &mut Code) {
        let operands = || children(node).into_iter().map(|it| self.text(it));
        match node.kind() {
            "identifier" | "type_identifier" => {
                let name = self.text(node);
                if code.local(&name).is_none()
                    || is_field(node, "field")
                    || node.parent().is_some_and(|it| it.kind() == "method_invocation" && is_field(node, "name"))
                {
                    code.names.entry(name).or_insert(line_of(node));
                }
            }
            "binary_expression" if children(node).iter().any(|it| it.kind() == "null_literal") => {
                code.null_tested.extend(operands());
            }
            "method_invocation" if self.field(node, "name").is_some_and(|name| name.contains("Null")) => {
                let first = node.child_by_field_name("arguments").and_then(|list| list.named_child(0));
                code.null_tested.extend(first.map(|it| self.text(it)));
            }
            "assignment_expression"
                if node.child_by_field_name("right").is_some_and(|it| it.kind() == "identifier") =>
            {
                let [field, value] = ["left", "right"].map(|side| self.field(node, side).unwrap_or_default());
                code.stored.push((field.trim_start_matches("this.").to_owned(), value));
            }
            _ => {}
        }
    }

    pub fn code(&self, root: Node<'_>, parameters: &[Variable]) -> Code {
        let nodes: Vec<Node<'_>> = descendants(root).into_iter().filter(Node::is_named).collect();
        let mut code = Code { span: root.byte_range(), ..Code::default() };
        code.locals.extend(parameters.iter().map(|it| (it.clone(), line_of(root))));
        let declares = ["local_variable_declaration", "enhanced_for_statement", "formal_parameter", "resource"];
        for node in nodes.iter().filter(|node| declares.contains(&node.kind())) {
            code.locals.extend(self.variables(*node).into_iter().map(|(variable, at)| (variable, line_of(at))));
        }
        for &node in &nodes {
            code.kinds.entry(node.kind()).or_insert(line_of(node));
            code.has_effects = code.has_effects || self.has_effect(node, &code);
            let (calls, sign) = (self.calls(node, &code), self.sign(node, &code));
            code.calls.extend(calls);
            code.signs.extend(sign.map(|sign| (sign, line_of(node))));
            self.note(node, &mut code);
        }
        let returned = |node: &Node<'_>| children(*node).first().map_or("", |value| value.kind());
        let mut returns = nodes.iter().filter(|node| node.kind() == "return_statement").peekable();
        code.returns_this = returns.peek().is_some() && returns.all(|node| returned(node) == "this");
        match &children(root)[..] {
            [] => code.is_stub = true,
            [only] if only.kind() == "throw_statement" => code.is_stub = true,
            [only] if only.kind() == "return_statement" => {
                code.is_stub = code.names.is_empty() && !code.kinds.contains_key("identifier") && !code.returns_this;
                code.is_plain_getter =
                    code.names.len() == 1 && ["identifier", "field_access"].contains(&returned(only));
            }
            _ => {}
        }
        code
    }
}
