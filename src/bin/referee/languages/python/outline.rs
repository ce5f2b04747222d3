//! What a module defines, and who mentions whom.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use super::literal;
use super::syntax::{self, children, descendants, line_of, lines_of};
use crate::model::Value;
use crate::record::Location;
use crate::source::{Sources, graph};

/// What some code holds.
#[derive(Clone, Default)]
pub struct Code {
    /// Each name that is no local variable, with the first line that has it. An attribute begins with a dot.
    pub names: BTreeMap<String, usize>,
    /// The same for what is called.
    pub called: BTreeSet<String>,
    /// Each kind of node of the syntax tree, with the first line that has one.
    pub kinds: BTreeMap<&'static str, usize>,
    pub span: Range<usize>,
}

#[derive(Clone, Default)]
pub struct Parameter {
    pub name: String,
    pub hint: Option<String>,
    pub default: Option<Value>,
    pub is_keyword_only: bool,
}

#[derive(Clone, Default)]
pub struct Definition {
    pub file: String,
    pub class: Option<String>,
    pub name: String,
    pub decorators: Vec<String>,
    /// With `self`, if it has one.
    pub parameters: Vec<Parameter>,
    /// From `def` to the colon.
    pub heading: String,
    pub line: usize,
    pub docstring: Option<String>,
    pub code: Code,
    pub returns_a_value: bool,
    pub ends_in_a_loop: bool,
    /// It uses no name.
    pub is_stub: bool,
    /// It is as a starter file has it.
    pub is_empty: bool,
    pub has_inner_function: bool,
    pub has_recursive_inner: bool,
    /// The attributes of its first parameter that it mentions.
    pub fields: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Class {
    pub file: String,
    pub name: String,
    pub bases: Vec<String>,
    pub decorators: Vec<String>,
    pub line: usize,
    pub docstring: Option<String>,
    pub span: Range<usize>,
    /// The variables of its body, which in a dataclass are its fields.
    pub variables: Vec<Parameter>,
}

/// A statement of a module that is no definition.
#[derive(Clone)]
pub struct Statement {
    pub file: String,
    pub is_import: bool,
    /// What follows its `from`.
    pub module: Option<String>,
    pub binds: BTreeSet<String>,
    pub code: Code,
}

#[derive(Clone, Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    pub classes: Vec<Class>,
    pub statements: Vec<Statement>,
    /// The file and the lines of each `raise`.
    pub raises: Vec<(String, RangeInclusive<usize>)>,
    /// The names of the exceptions that those raise.
    pub raised: BTreeSet<String>,
}

impl Definition {
    /// As `gcd` or `Stack.push`.
    pub fn subject(&self) -> String {
        self.class.as_ref().map_or(self.name.clone(), |class| format!("{class}.{}", self.name))
    }

    pub fn text<'s>(&self, sources: &'s Sources) -> &'s str {
        &sources[&self.file][self.code.span.clone()]
    }

    pub fn location(&self) -> Location {
        Location::new(&self.file, self.line)
    }

    pub fn has_decorator(&self, name: &str) -> bool {
        self.decorators.iter().any(|decorator| decorator.rsplit('.').next() == Some(name))
    }
}

impl Class {
    /// Whether the variables of its body are its fields.
    pub fn is_record(&self) -> bool {
        self.decorators.iter().any(|it| it.ends_with("dataclass"))
            || self.bases.iter().any(|it| it.ends_with("NamedTuple"))
    }
}

struct Reader<'a> {
    file: &'a str,
    source: &'a str,
}

impl Reader<'_> {
    fn text(&self, node: Node<'_>) -> String {
        self.source[node.byte_range()].to_owned()
    }

    fn field(&self, node: Node<'_>, field: &str) -> Option<String> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    /// Gives the code, and the names that it binds.
    fn code(&self, root: Node<'_>) -> (Code, BTreeSet<String>) {
        let mut code = Code { span: root.byte_range(), ..Code::default() };
        let mut bound = BTreeSet::new();
        for node in descendants(root).into_iter().filter(Node::is_named) {
            code.kinds.entry(node.kind()).or_insert(line_of(node));
            let Some(parent) = (node.kind() == "identifier").then(|| node.parent()).flatten() else { continue };
            let is_attribute = parent.kind() == "attribute" && syntax::is_field(node, "attribute");
            let name = if is_attribute { format!(".{}", self.text(node)) } else { self.text(node) };
            if parent.kind() == "keyword_argument" && syntax::is_field(node, "name") {
                continue;
            }
            if syntax::is_bound(node) {
                bound.insert(name.clone());
                // What is imported is both bound and used.
                if parent.kind() != "dotted_name" {
                    continue;
                }
                code.called.insert(format!("import {name}"));
            }
            if syntax::is_field(if is_attribute { parent } else { node }, "function") {
                code.called.insert(name.clone());
            }
            code.names.entry(name).or_insert(line_of(node));
        }
        (code, bound)
    }

    fn docstring(&self, definition: Node<'_>) -> Option<String> {
        let first = *children(definition.child_by_field_name("body")?).first()?;
        let string =
            first.named_child(0).filter(|it| it.kind() == "string" && first.kind() == "expression_statement")?;
        let start = string.child(0)?;
        let end = children(string).pop()?;
        Some(self.source.get(start.end_byte()..end.start_byte())?.to_owned())
    }

    fn parameters(&self, definition: Node<'_>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        let mut is_keyword_only = false;
        for node in definition.child_by_field_name("parameters").map(children).unwrap_or_default() {
            let name = match node.kind() {
                "typed_parameter" => node.named_child(0).map(|name| self.text(name)),
                _ => self.field(node, "name"),
            };
            let name = name.unwrap_or_else(|| self.text(node));
            let default = node.child_by_field_name("value").map(|value| literal::read(value, self.source));
            let is_starred = name.starts_with('*');
            if name != "*" && name != "/" {
                let is_keyword_only = is_keyword_only && !is_starred;
                parameters.push(Parameter { name, hint: self.field(node, "type"), default, is_keyword_only });
            }
            is_keyword_only |= is_starred;
        }
        parameters
    }

    fn definition(&self, whole: Node<'_>, node: Node<'_>, class: Option<&str>) -> Option<Definition> {
        let body = node.child_by_field_name("body")?;
        let (mut code, bound) = self.code(whole);
        let name = self.field(node, "name")?;
        let is_local = |other: &String| {
            let is_own = *other == name && class.is_none();
            bound.contains(other) && !is_own && !code.called.contains(&format!("import {other}"))
        };
        let locals: Vec<String> = code.names.keys().filter(|other| is_local(other)).cloned().collect();
        code.names.retain(|other, _| !locals.contains(other));
        let parameters = self.parameters(node);
        let nodes = descendants(body);
        let is_own = |inner: Node<'_>| syntax::ancestors(inner).find(|it| it.kind() == node.kind()) == Some(node);
        let gives_a_value = |inner: &Node<'_>| {
            let value = children(*inner).pop().filter(|value| value.kind() != "none");
            (inner.kind() == "yield" || inner.kind() == "return_statement" && value.is_some()) && is_own(*inner)
        };
        let receiver = parameters.first().filter(|_| class.is_some()).map(|first| first.name.clone());
        let is_field = |inner: &&Node<'_>| inner.kind() == "attribute" && self.field(**inner, "object") == receiver;
        let colon = node.children(&mut node.walk()).filter(|child| child.kind() == ":").last()?;
        Some(Definition {
            file: self.file.to_owned(),
            class: class.map(str::to_owned),
            decorators: self.decorators(whole),
            heading: self.source[node.start_byte()..colon.end_byte()].to_owned(),
            line: line_of(node),
            docstring: self.docstring(node),
            returns_a_value: nodes.iter().any(gives_a_value),
            ends_in_a_loop: children(body)
                .pop()
                .is_some_and(|it| ["for_statement", "while_statement"].contains(&it.kind())),
            is_stub: nodes.iter().all(|it| it.kind() != "identifier" || self.text(*it) == "NotImplementedError"),
            is_empty: children(body).into_iter().all(|statement| {
                let text = self.text(statement);
                ["pass", "...", "raise NotImplementedError", "\"", "'"].iter().any(|start| text.starts_with(start))
            }),
            has_inner_function: nodes.iter().any(|inner| inner.kind() == "function_definition"),
            has_recursive_inner: nodes.iter().any(|inner| {
                let name = self.field(*inner, "name").filter(|_| inner.kind() == "function_definition");
                name.is_some_and(|name| self.code(*inner).0.called.contains(&name))
            }),
            fields: nodes.iter().filter(is_field).filter_map(|inner| self.field(*inner, "attribute")).collect(),
            name,
            parameters,
            code,
        })
    }

    fn decorators(&self, whole: Node<'_>) -> Vec<String> {
        let decorators = children(whole).into_iter().filter(|child| child.kind() == "decorator");
        decorators.map(|it| self.text(it)[1..].split('(').next().unwrap_or_default().trim().to_owned()).collect()
    }

    fn variable(&self, statement: Node<'_>) -> Option<Parameter> {
        let assignment = statement.named_child(0).filter(|it| it.kind() == "assignment")?;
        let default = assignment.child_by_field_name("right").map(|value| literal::read(value, self.source));
        let name = self.field(assignment, "left")?;
        let hint = self.field(assignment, "type");
        Some(Parameter { name, hint, default, is_keyword_only: false })
    }

    fn class(&self, whole: Node<'_>, node: Node<'_>, outline: &mut Outline) {
        let name = self.field(node, "name").unwrap_or_default();
        let mut variables = Vec::new();
        for member in node.child_by_field_name("body").map(children).unwrap_or_default() {
            let inner = member.child_by_field_name("definition").unwrap_or(member);
            if inner.kind() == "function_definition" {
                outline.add(self.definition(member, inner, Some(&name)));
            } else {
                variables.extend(self.variable(member));
            }
        }
        let bases = node.child_by_field_name("superclasses").map(children).unwrap_or_default();
        outline.classes.push(Class {
            file: self.file.to_owned(),
            bases: bases.into_iter().map(|base| self.text(base)).collect(),
            decorators: self.decorators(whole),
            line: line_of(node),
            docstring: self.docstring(node),
            span: whole.byte_range(),
            name,
            variables,
        });
    }

    fn module(&self, root: Node<'_>, outline: &mut Outline) {
        for whole in children(root) {
            let node = whole.child_by_field_name("definition").unwrap_or(whole);
            match node.kind() {
                "function_definition" => outline.add(self.definition(whole, node, None)),
                "class_definition" => self.class(whole, node, outline),
                kind => {
                    let (code, binds) = self.code(node);
                    let is_import = kind.contains("import");
                    let file = self.file.to_owned();
                    let module = self.field(node, "module_name");
                    outline.statements.push(Statement { file, is_import, module, binds, code });
                }
            }
        }
        for raise in descendants(root).into_iter().filter(|node| node.kind() == "raise_statement") {
            outline.raises.push((self.file.to_owned(), lines_of(raise)));
            let raised = raise.named_child(0).map(|it| self.field(it, "function").unwrap_or_else(|| self.text(it)));
            outline.raised.extend(raised.and_then(|name| name.rsplit('.').next().map(str::to_owned)));
        }
    }
}

impl Outline {
    pub fn of(sources: &BTreeMap<String, String>) -> Self {
        let mut outline = Self::default();
        for (file, source) in sources {
            if let Some(tree) = syntax::parse(source) {
                Reader { file, source }.module(tree.root_node(), &mut outline);
            }
        }
        outline
    }

    /// A later definition replaces an earlier one, as it does in Python.
    fn add(&mut self, definition: Option<Definition>) {
        let Some(new) = definition else { return };
        self.definitions.retain(|old| {
            (&old.file, &old.class, &old.name) != (&new.file, &new.class, &new.name) || new.has_decorator("setter")
        });
        self.definitions.push(new);
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().rfind(|class| class.name == name)
    }

    /// A class and those that it inherits from, the nearest first.
    pub fn lineage(&self, name: &str) -> Vec<&Class> {
        graph::reachable(self.class(name), |class| class.bases.iter().filter_map(|base| self.class(base)).collect())
    }

    /// The fields of a dataclass or a named tuple, inherited ones first.
    pub fn record_fields(&self, class: &str) -> Vec<Parameter> {
        let records = self.lineage(class).into_iter().rev().filter(|it| it.is_record());
        records.flat_map(|it| &it.variables).filter(|it| it.hint.is_some()).cloned().collect()
    }

    /// The definition that a subject names, which may be inherited.
    pub fn find(&self, subject: &str, is_setter: bool) -> Option<&Definition> {
        let (owners, name): (Vec<Option<&String>>, _) = match subject.split_once('.') {
            Some((class, name)) => (self.lineage(class).into_iter().map(|it| Some(&it.name)).collect(), name),
            None => (vec![None], subject),
        };
        let fits = |it: &Definition| it.name == name && it.has_decorator("setter") == is_setter;
        // Of namesakes in several files, an empty one is a starter's.
        let in_owner = |owner| {
            self.definitions.iter().filter(|it| it.class.as_ref() == owner && fits(it)).min_by_key(|it| it.is_empty)
        };
        owners.into_iter().find_map(in_owner)
    }

    fn is_mentioned(&self, definition: &Definition, by: &Code, class: Option<&str>) -> bool {
        let as_attribute = by.names.contains_key(&format!(".{}", definition.name));
        let Some(owner) = &definition.class else {
            let module = crate::intake::file_name(&definition.file).trim_end_matches(".py");
            let is_imported = by.names.contains_key(module) || by.names.contains_key(&format!(".{module}"));
            return by.names.contains_key(&definition.name) || as_attribute && is_imported;
        };
        let is_kin = |class: &str| self.lineage(class).iter().any(|it| it.name == *owner);
        if definition.name == "__init__" {
            let is_made = by.called.iter().any(|name| is_kin(name));
            return is_made || as_attribute && class.is_some_and(|class| class != owner && is_kin(class));
        }
        as_attribute
    }

    /// The definitions that some code mentions. `self.items.pop()` is no call of the class's own `pop`.
    pub fn mentioned(&self, code: &Code, within: Option<&Definition>) -> Vec<&Definition> {
        let class = within.and_then(|it| it.class.as_deref());
        let is_builtin = |other: &Definition| {
            BUILT_IN_METHODS.split(' ').any(|name| name == other.name)
                && other.class.is_some()
                && within.is_some_and(|it| it.class.is_some() && !it.fields.contains(&other.name))
        };
        self.definitions.iter().filter(|it| self.is_mentioned(it, code, class) && !is_builtin(it)).collect()
    }

    /// All that a definition may call, directly or not. It is among them if it is recursive.
    pub fn reach<'o>(&'o self, start: &Definition, goes_through: impl Fn(&Definition) -> bool) -> Vec<&'o Definition> {
        let mut reached: Vec<&Definition> = Vec::new();
        let mut waiting = self.mentioned(&start.code, Some(start));
        while let Some(next) = waiting.pop() {
            if !graph::has(&reached, next) {
                reached.push(next);
                if goes_through(next) {
                    waiting.extend(self.mentioned(&next.code, Some(next)));
                }
            }
        }
        reached
    }

    /// A definition, and then the helpers that it may call through other helpers.
    pub fn with_helpers<'o>(
        &'o self,
        start: &'o Definition,
        is_helper: impl Fn(&Definition) -> bool,
    ) -> Vec<&'o Definition> {
        [start].into_iter().chain(self.reach(start, &is_helper).into_iter().filter(|it| is_helper(it))).collect()
    }

    /// The statements that give a value to the global names which some code uses, directly or not.
    pub fn globals_of(&self, codes: &[&Code]) -> Vec<&Statement> {
        let mut used: Vec<&Statement> = Vec::new();
        loop {
            let all = codes.iter().copied().chain(used.iter().filter(|it| !it.is_import).map(|it| &it.code));
            let names: BTreeSet<&String> = all.flat_map(|code| code.names.keys()).collect();
            let needed = self.statements.iter().filter(|it| it.binds.iter().any(|name| names.contains(name)));
            let needed: Vec<&Statement> = needed.collect();
            if needed.len() == used.len() {
                return used;
            }
            used = needed;
        }
    }
}

const BUILT_IN_METHODS: &str = "append pop insert remove clear count index sort reverse copy extend add discard get \
    keys values items update find replace split join format read write union";

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn outline(source: &str) -> Outline {
        Outline::of(&[("a.py".to_owned(), source.to_owned())].into())
    }

    #[test]
    fn a_call_is_followed_through_helpers_but_not_into_a_lists_own_method_or_a_local() {
        let outline = outline(
            "def total(a): return 0\ndef mean(a):\n    total = 1\n    return total\n\
             class S:\n    def pop(self): return self._take()\n    def _take(self): return total(self.items.pop())\n",
        );
        let reach = |subject| {
            let reached = outline.reach(outline.find(subject, false).unwrap(), |_| true);
            reached.iter().map(|it| it.subject()).collect::<Vec<_>>()
        };
        assert_eq!(reach("S.pop"), ["S._take", "total"]);
        assert!(reach("mean").is_empty());
    }

    #[test]
    fn parameters_have_their_hints_defaults_and_stars() {
        let outline = outline("class A:\n    def f(self, a: int, *rest, b=[]):\n        'Doc.'\nclass B(A): pass\n");
        let found = outline.find("B.f", false).unwrap();
        let names: Vec<_> = found.parameters.iter().map(|it| (it.name.as_str(), it.is_keyword_only)).collect();
        assert_eq!(names, [("self", false), ("a", false), ("*rest", false), ("b", true)]);
        assert_eq!((found.parameters[1].hint.as_deref(), found.docstring.as_deref()), (Some("int"), Some("Doc.")));
        assert!(found.is_stub && !found.returns_a_value);
    }
}
