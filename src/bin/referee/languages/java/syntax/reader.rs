//! Makes an outline from syntax trees.

use tree_sitter::Node;

use super::outline::{Class, ClassKind, Definition, Field, Outline, Throw};
use super::types::{Origin, Type, TypeVariable, Variable};
use super::{line_of, package_of, parse};
use crate::source::Sources;
use crate::source::tree::{children, descendants, fields, lines_of};

/// Declarations and types that are nested more deeply are not read, so that no file can use up the stack.
const DEEPEST: usize = 20;

/// Reads one file.
#[derive(Clone)]
pub struct Reader<'a> {
    pub file: &'a str,
    pub source: &'a str,
    /// The file and the path of each class of the code's own.
    pub own: &'a [(String, String)],
    /// The type variables and the fields that are in scope.
    pub type_variables: Vec<String>,
    pub fields: Vec<Variable>,
}

fn kind_of(node: Node<'_>) -> Option<ClassKind> {
    match node.kind() {
        "class_declaration" => Some(ClassKind::Class),
        "interface_declaration" => Some(ClassKind::Interface),
        "enum_declaration" => Some(ClassKind::Enum),
        "record_declaration" => Some(ClassKind::Record),
        _ => None,
    }
}

/// What a file or the body of a class declares.
fn members(holder: Node<'_>) -> Vec<Node<'_>> {
    let is_wrapper = |node: &Node<'_>| node.kind() == "enum_body_declarations" || node.is_error();
    children(holder).into_iter().flat_map(|node| if is_wrapper(&node) { children(node) } else { vec![node] }).collect()
}

fn add_paths(holder: Node<'_>, source: &str, outer: &str, paths: &mut Vec<String>) {
    for node in members(holder).into_iter().filter(|node| kind_of(*node).is_some()) {
        let Some((name, body)) = node.child_by_field_name("name").zip(node.child_by_field_name("body")) else {
            continue;
        };
        let path = format!("{outer}{}", &source[name.byte_range()]);
        if path.matches('.').count() < DEEPEST {
            add_paths(body, source, &format!("{path}."), paths);
        }
        paths.push(path);
    }
}

impl Reader<'_> {
    pub fn text(&self, node: Node<'_>) -> String {
        self.source[node.byte_range()].to_owned()
    }

    pub fn field(&self, node: Node<'_>, field: &str) -> Option<String> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    pub fn type_named(&self, written: &str) -> Type {
        if self.type_variables.iter().any(|variable| variable == written) {
            return Type { origin: Origin::Variable, ..Type::named(written) };
        }
        let unqualified = written.split('.').skip_while(|part| part.starts_with(char::is_lowercase));
        let name = Some(unqualified.collect::<Vec<_>>().join(".")).filter(|it| !it.is_empty());
        let name = name.unwrap_or(written.to_owned());
        let is_named = |path: &str| path.strip_suffix(&name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let found = self.own.iter().filter(|(_, path)| is_named(path));
        let nearest = found.min_by_key(|(file, path)| (file != self.file, path.len()));
        let is_imported = || {
            let imports = self.source.lines().filter_map(|line| line.trim().strip_prefix("import java"));
            imports.into_iter().any(|rest| rest.ends_with(&format!(".{name};")))
        };
        match nearest.filter(|_| !written.starts_with("java.") && !is_imported()) {
            Some((_, path)) => Type { origin: Origin::Own, ..Type::named(path) },
            None => Type::named(written),
        }
    }

    fn type_within(&self, node: Node<'_>, depth: usize) -> Type {
        let parts = children(node);
        let inner = |node: &Node<'_>| self.type_within(*node, depth + 1);
        match (node.kind(), &parts[..]) {
            _ if depth == DEEPEST => Type::named("Object"),
            ("array_type", [item, ..]) => self.with_dimensions(inner(item), node),
            ("generic_type", [name, arguments]) => {
                Type { arguments: children(*arguments).iter().map(inner).collect(), ..inner(name) }
            }
            ("wildcard" | "annotated_type", [.., bound]) => inner(bound),
            ("wildcard", []) => Type::named("Object"),
            _ => self.type_named(&self.text(node).split_whitespace().collect::<String>()),
        }
    }

    pub fn r#type(&self, node: Node<'_>) -> Type {
        self.type_within(node, 0)
    }

    /// Adds the brackets that follow a name, as in `int cells[]`.
    pub fn with_dimensions(&self, item: Type, node: Node<'_>) -> Type {
        let count = self.field(node, "dimensions").unwrap_or_default().matches('[').count().min(DEEPEST);
        (0..count).fold(item, |item, _| Type::array_of(item))
    }

    /// What a parameter or a declaration of variables declares, each with its declarator.
    pub fn variables<'t>(&self, node: Node<'t>) -> Vec<(Variable, Node<'t>)> {
        let parts = children(node);
        let (r#type, declarators) = match (node.kind(), node.child_by_field_name("type"), &parts[..]) {
            ("spread_parameter", _, [.., item, name]) => (Type::array_of(self.r#type(*item)), vec![*name]),
            ("formal_parameter" | "enhanced_for_statement" | "resource", Some(it), _) => (self.r#type(it), vec![node]),
            (_, Some(declared), _) => (self.r#type(declared), fields(node, "declarator")),
            _ => return Vec::new(),
        };
        let variable = |it: Node<'t>| {
            Some((Variable { name: self.field(it, "name")?, r#type: self.with_dimensions(r#type.clone(), it) }, it))
        };
        declarators.into_iter().filter_map(variable).collect()
    }

    fn parameters(&self, node: Node<'_>) -> Vec<Variable> {
        let all = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        all.into_iter().flat_map(|parameter| self.variables(parameter)).map(|(variable, _)| variable).collect()
    }

    /// With the names of its annotations, each after its `@`.
    fn modifiers(&self, node: Node<'_>) -> Vec<String> {
        let Some(list) = children(node).into_iter().find(|it| it.kind() == "modifiers") else { return Vec::new() };
        let word = |it: Node<'_>| self.field(it, "name").map_or(self.text(it), |name| format!("@{name}"));
        list.children(&mut list.walk()).map(word).collect()
    }

    fn comment(&self, node: Node<'_>) -> Option<String> {
        node.prev_sibling().map(|before| self.text(before)).filter(|text| text.starts_with("/**"))
    }

    /// The reader for the inside of a declaration, and the type variables that it declares.
    fn within(&self, node: Node<'_>) -> (Self, Vec<TypeVariable>) {
        let declared = node.child_by_field_name("type_parameters").map(children).unwrap_or_default();
        let name =
            |it: &Node<'_>| Some(self.text(children(*it).into_iter().find(|part| part.kind() == "type_identifier")?));
        let mut inner = self.clone();
        inner.type_variables.extend(declared.iter().filter_map(name));
        let variable = |it: &Node<'_>| {
            let bound = children(*it).pop().filter(|last| last.kind() == "type_bound").and_then(|it| it.named_child(0));
            Some(TypeVariable { name: name(it)?, bound: bound.map(|it| inner.r#type(it)) })
        };
        let variables = declared.iter().filter_map(variable).collect();
        (inner, variables)
    }

    fn definition(&self, node: Node<'_>, class: usize, components: &[Variable]) -> Option<Definition> {
        let (inner, variables) = self.within(node);
        let body = node.child_by_field_name("body");
        let is_compact = node.kind() == "compact_constructor_declaration";
        let parameters = if is_compact { components.to_vec() } else { inner.parameters(node) };
        let result = node.child_by_field_name("type").map_or(Type::named("void"), |it| inner.r#type(it));
        Some(Definition {
            class,
            name: self.field(node, "name")?,
            is_constructor: node.kind() != "method_declaration",
            is_implicit: false,
            modifiers: self.modifiers(node),
            variables,
            has_rest: self.field(node, "parameters").is_some_and(|list| list.contains("...")),
            result: inner.with_dimensions(result, node),
            line: node.child_by_field_name("name").map(line_of)?,
            span: node.byte_range(),
            body: body.map(|it| it.byte_range()),
            comment: self.comment(node),
            code: body.map(|it| inner.code(it, &parameters)).unwrap_or_default(),
            parameters,
        })
    }

    fn fields_of(&self, declaration: Node<'_>) -> Vec<Field> {
        let mut modifiers = self.modifiers(declaration);
        if declaration.kind() == "constant_declaration" {
            modifiers.extend(["static", "final"].map(str::to_owned));
        }
        let field = |(Variable { name, r#type }, declarator): (Variable, Node<'_>)| Field {
            name,
            r#type,
            modifiers: modifiers.clone(),
            line: line_of(declarator),
            span: declaration.byte_range(),
            code: declarator.child_by_field_name("value").map(|it| self.code(it, &[])).unwrap_or_default(),
        };
        self.variables(declaration).into_iter().map(field).collect()
    }

    fn bases(&self, node: Node<'_>) -> Vec<Type> {
        let is_clause = |it: &Node<'_>| ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind());
        let named = children(node).into_iter().filter(is_clause).flat_map(children);
        let types = named.flat_map(|it| if it.kind() == "type_list" { children(it) } else { vec![it] });
        types.map(|it| self.r#type(it)).collect()
    }

    fn class(&self, node: Node<'_>, outer: &str, outline: &mut Outline) -> Option<()> {
        let (kind, body) = (kind_of(node)?, node.child_by_field_name("body")?);
        let path = format!("{outer}{}", self.field(node, "name")?);
        let (mut inner, variables) = self.within(node);
        let members = members(body);
        let of_kind = |kinds: &'static [&str]| members.iter().copied().filter(|it| kinds.contains(&it.kind()));
        let declarations = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let declarations = declarations.into_iter().chain(of_kind(&["field_declaration", "constant_declaration"]));
        let mut fields: Vec<Field> = declarations.flat_map(|it| inner.fields_of(it)).collect();
        let components = inner.parameters(node);
        fields.iter_mut().take(components.len()).for_each(|field| field.modifiers.push("private".to_owned()));
        inner.fields.extend(fields.iter().map(|it| Variable { name: it.name.clone(), r#type: it.r#type.clone() }));
        let place = outline.classes.len();
        let defined = of_kind(&["method_declaration", "constructor_declaration", "compact_constructor_declaration"]);
        let mut definitions: Vec<_> = defined.filter_map(|it| inner.definition(it, place, &components)).collect();
        let class = Class {
            file: self.file.to_owned(),
            package: package_of(&self.source[..node.start_byte()]),
            kind,
            modifiers: self.modifiers(node),
            variables,
            bases: inner.bases(node),
            constants: of_kind(&["enum_constant"]).filter_map(|it| self.field(it, "name")).collect(),
            fields,
            line: node.child_by_field_name("name").map(line_of)?,
            span: node.byte_range(),
            body: body.byte_range(),
            comment: self.comment(node),
            path: path.clone(),
        };
        add_implicit(&class, place, &components, &mut definitions);
        outline.classes.push(class);
        outline.definitions.extend(definitions);
        for member in members.iter().filter(|_| path.matches('.').count() < DEEPEST) {
            inner.class(*member, &format!("{path}."), outline);
        }
        Some(())
    }

    fn throw(&self, node: Node<'_>) -> Option<Throw> {
        let class = match node.kind() {
            "object_creation_expression" => {
                Some(self.r#type(node.child_by_field_name("type")?).simple_name().to_owned())
            }
            "method_invocation" if ["orElseThrow", "requireNonNull"].contains(&&*self.field(node, "name")?) => None,
            _ => return None,
        };
        let is_thrown = node.parent().is_some_and(|parent| parent.kind() == "throw_statement");
        let is_one = is_thrown || class.as_ref().is_none_or(|name| name.ends_with("Exception"));
        is_one.then(|| Throw { file: self.file.to_owned(), lines: lines_of(node), class })
    }
}

/// Adds the constructor and the accessors that the language supplies.
fn add_implicit(class: &Class, place: usize, components: &[Variable], definitions: &mut Vec<Definition>) {
    let implicit = |name: &str, result: Type| Definition {
        class: place,
        name: name.to_owned(),
        is_implicit: true,
        result,
        line: class.line,
        body: Some(0..0),
        ..Definition::default()
    };
    let is_canonical = |it: &Definition| class.kind != ClassKind::Record || it.parameters.len() == components.len();
    let can_be_made = matches!(class.kind, ClassKind::Class | ClassKind::Record);
    if can_be_made && !definitions.iter().any(|it| it.is_constructor && is_canonical(it)) {
        let constructor = implicit(class.name(), Type::named("void"));
        definitions.insert(0, Definition { is_constructor: true, parameters: components.to_vec(), ..constructor });
    }
    for Variable { name, r#type } in components {
        if !definitions.iter().any(|it| it.name == *name && it.parameters.is_empty()) {
            definitions.push(implicit(name, r#type.clone()));
        }
    }
}

impl Outline {
    pub fn of(sources: &Sources) -> Self {
        let trees: Vec<_> = sources.iter().filter_map(|(file, source)| Some((file, source, parse(source)?))).collect();
        let mut own = Vec::new();
        for (file, source, tree) in &trees {
            let mut paths = Vec::new();
            add_paths(tree.root_node(), source, "", &mut paths);
            own.extend(paths.into_iter().map(|path| ((*file).clone(), path)));
        }
        let mut outline = Self::default();
        for (file, source, tree) in &trees {
            let reader = Reader { file, source, own: &own, type_variables: Vec::new(), fields: Vec::new() };
            for node in members(tree.root_node()) {
                reader.class(node, "", &mut outline);
                if node.kind() == "import_declaration" {
                    outline.imports.push(((*file).clone(), reader.text(node)));
                }
            }
            outline.throws.extend(descendants(tree.root_node()).into_iter().filter_map(|node| reader.throw(node)));
        }
        outline
    }

    /// The type that a node of some other text names, among the classes of this outline.
    pub fn type_in(paths: &[String], node: Node<'_>, source: &str) -> Type {
        let own: Vec<_> = paths.iter().map(|path| (String::new(), path.clone())).collect();
        Reader { file: "", source, own: &own, type_variables: Vec::new(), fields: Vec::new() }.r#type(node)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    impl Outline {
        pub fn of_text(source: &str) -> Self {
            Self::of(&[("A.java".to_owned(), source.to_owned())].into())
        }

        pub fn named(&self, subject: &str) -> &Definition {
            self.definitions.iter().find(|it| self.subject(it) == subject).unwrap()
        }
    }

    #[test]
    fn types_are_told_from_the_librarys_and_keep_their_arguments() {
        let outline = Outline::of_text(
            "package p; class A<T> extends B<T[]> { static class List {}\n\
             <U> void f(final List a, java.util.List<? extends T> b, int c[][], U... d) {} } class B<E> implements C<E> {}",
        );
        let parameters = &outline.named("A.f").parameters;
        let types: Vec<String> = parameters.iter().map(|it| it.r#type.to_string()).collect();
        assert_eq!(types, ["A.List", "java.util.List<T>", "int[][]", "U[]"]);
        assert!(parameters.iter().map(|it| it.r#type.erased()).eq(["List", "List", "int[][]", "Object[]"]));
        assert_eq!(outline.class("A.List").unwrap().binary_name(), "p.A$List");
        let supertypes = outline.supertypes(&outline.classes[0].with(vec![Type::named("String")]));
        assert_eq!(supertypes.last().unwrap().to_string(), "C<String[]>");
    }

    #[test]
    fn a_record_has_the_members_that_the_language_supplies() {
        let outline =
            Outline::of_text("record P(int x, int y) { P(int x) { this(x, 0); } public int y() { return 1; } }");
        let members: Vec<_> =
            outline.definitions.iter().map(|it| (&*it.name, it.parameters.len(), it.is_implicit)).collect();
        assert_eq!(members, [("P", 2, true), ("P", 1, false), ("y", 0, false), ("x", 0, true)]);
    }
}
