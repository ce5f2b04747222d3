//! Gives unset variables a value by changing the source, for a compiler that has no flag for it, such as GCC 11.

use tree_sitter::Node;

use crate::building::Workspace;
use crate::languages::cpp::syntax::tree;
use crate::source::tree::descendants;
use crate::source::{Span, edit, kinds};

/// What a variable holds until the program sets it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// Memory errors are looked for too.
    Pattern,
}

impl Fill {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Zero => "-ftrivial-auto-var-init=zero",
            Self::Pattern => "-ftrivial-auto-var-init=pattern",
        }
    }
}

pub const HEADER: &str = "referee_fill.h";
/// `REFEREE_FILL` is an expression, so that it can stand wherever a statement can. An object with a constructor is left.
const FILLING: &str = "
static inline void referee_fill(char *bytes, __SIZE_TYPE__ size) {
    volatile unsigned word = REFEREE_WORD;
    __SIZE_TYPE__ done;
    for (done = 0; done < size && done < sizeof word; done++) bytes[done] = ((volatile char *)&word)[done];
    for (; done < size; done *= 2) __builtin_memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}
#ifdef __cplusplus
#define REFEREE_FILL(name) referee_fill((char *)__builtin_addressof(name), __is_trivial(__typeof__(name)) ? sizeof name : 0)
#else
#define REFEREE_FILL(name) referee_fill((char *)&name, sizeof name)
#endif
";

/// The names that a declaration of ordinary local variables gives no value.
fn unset_names<'a>(declaration: Node<'a>) -> Vec<Node<'a>> {
    let mut cursor = declaration.walk();
    if declaration.children(&mut cursor).any(|part| part.kind() == "storage_class_specifier") {
        return Vec::new();
    }
    let name = |declarator| {
        let layers = tree::layers(declarator);
        let (name, outer) = layers.split_last()?;
        let is_plain = outer.iter().all(|layer| ["pointer_declarator", "array_declarator"].contains(&layer.kind()));
        (is_plain && name.kind() == "identifier").then_some(*name)
    };
    declaration.children_by_field_name("declarator", &mut cursor).filter_map(name).collect()
}

fn edits(source: &str, declaration: Node<'_>, parent: &str) -> Vec<(Span, String)> {
    let names = unset_names(declaration).into_iter().map(|name| (&source[name.byte_range()], name.end_byte()));
    let end = declaration.end_byte();
    let is_number = declaration.child_by_field_name("type").is_some_and(|it| it.kind() == "primitive_type");
    match parent {
        "compound_statement" | "case_statement" | "labeled_statement" => {
            vec![(end..end, names.map(|(name, _)| format!(" REFEREE_FILL({name});")).collect())]
        }
        "for_statement" if is_number => {
            names.map(|(name, at)| (at..at, format!(" = (__typeof__({name}))REFEREE_WORD"))).collect()
        }
        _ => Vec::new(),
    }
}

/// The source with each local variable filled where it is declared. Its lines keep their numbers.
fn filled(source: &str) -> Option<String> {
    let tree = tree::parse(source)?;
    let mut all = Vec::new();
    for node in descendants(tree.root_node()).into_iter().filter(|it| it.kind() == "declaration" && !it.has_error()) {
        all.extend(edits(source, node, node.parent().map_or("", |parent| parent.kind())));
    }
    let mut source = source.to_owned();
    edit::replace_all(&mut source, all);
    Some(source)
}

/// The files with their variables filled, and with `HEADER`, which each unit must be compiled after.
pub fn in_source(files: &Workspace, fill: Fill) -> Workspace {
    let mut files = files.clone();
    for (_, (bytes, _)) in files.iter_mut().filter(|(name, _)| kinds::is_unit(name) || kinds::is_header(name)) {
        if let Some(source) = str::from_utf8(bytes).ok().and_then(filled) {
            *bytes = source.into_bytes();
        }
    }
    let word = if fill == Fill::Zero { "0" } else { "0xfefefefe" };
    files.insert(HEADER.to_owned(), (format!("#define REFEREE_WORD {word}{FILLING}").into_bytes(), false));
    files
}

#[cfg(test)]
mod tests {
    use super::filled;

    #[test]
    fn only_a_local_variable_without_a_value_is_filled() {
        let source =
            "int all; struct S { int a; }; void f() { static int s; int g(); int a = 1, *b, c[a]; for (int i;;); }";
        let wanted = source
            .replace("c[a];", "c[a]; REFEREE_FILL(b); REFEREE_FILL(c);")
            .replace("int i;", "int i = (__typeof__(i))REFEREE_WORD;");
        assert_eq!(filled(source).unwrap(), wanted);
    }
}
