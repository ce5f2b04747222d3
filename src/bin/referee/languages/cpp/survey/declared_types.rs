//! Finds the enums, structs and aliases that a solution's public declarations lead to.

use std::collections::BTreeSet;

use super::opaque::{self, Opaque, is_plain_data};
use super::project::Project;
use crate::languages::cpp::assignment::{Access, Enumeration, Struct, StructField, Types, last_part};
use crate::languages::cpp::syntax::outline::{Alias, Class, Outline, UNNAMED, Variable};
use crate::languages::cpp::syntax::parameters::split_extents;
use crate::manifest::checked::made_up;
use crate::model::{RecordId, Type};
use crate::source::{edit, lexer};
use crate::text::pattern;

#[rustfmt::skip]
const IN_STD: [&str; 30] = [
    "string", "string_view", "vector", "size_t", "list", "deque", "forward_list", "initializer_list", "stack", "queue",
    "set", "multiset", "unordered_set", "priority_queue", "map", "multimap", "unordered_map", "optional", "unique_ptr",
    "shared_ptr", "array", "pair", "tuple", "ostream", "istream", "ostringstream", "istringstream",
    "unordered_multiset", "unordered_multimap", "function",
];
/// By custom, what is in these namespaces is no part of an interface.
const PRIVATE_NAMESPACES: [&str; 5] = [UNNAMED, "detail", "details", "impl", "internal"];

pub fn is_private_namespace(namespace: &str) -> bool {
    namespace.split("::").any(|part| PRIVATE_NAMESPACES.contains(&part))
}

/// The value of a macro, a constant or an enumerator that is a plain number.
fn number_named(name: &str, project: &Project) -> Option<String> {
    let name = regex::escape(name);
    let definition =
        pattern(&format!(r"(?m)(?:#\s*define\s+{name}\s+([0-9]+)\s*(?:$|/)|\b{name}\s*=\s*([0-9]+)\s*[;,}}])"));
    let found = project.sources.values().find_map(|source| definition.captures(source))?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}

/// A type with the `std::` that the solution may have left to a `using`, and with numbers for the sizes of an array.
pub fn with_std(written: &str, project: &Project, outline: &Outline) -> String {
    let is_own = |word: &str| outline.class(word).is_some() || outline.aliases.iter().any(|alias| alias.name == word);
    let in_std = |word: &str| (IN_STD.contains(&word) && !is_own(word)).then(|| format!("std::{word}"));
    let (written, extents) = split_extents(written);
    let extents = edit::rename(extents, |name| number_named(name, project));
    if project.is_in_c() {
        written.to_owned() + &extents
    } else {
        edit::rename(written, in_std).replace("std::std::", "std::") + &extents
    }
}

pub struct DeclaredTypes {
    /// It has no classes yet.
    pub types: Types,
    /// The declarations of its aliases.
    pub aliases: Vec<Alias>,
    pub opaque: Vec<Opaque>,
}

fn words(written: &str) -> Vec<String> {
    lexer::code(written).iter().map(|token| token.text.to_owned()).collect()
}

/// The words of the public declarations, and of the structs and aliases that those name.
fn mentioned(project: &Project, outline: &Outline, is_data: impl Fn(&Class) -> bool) -> BTreeSet<String> {
    let mut unread = Vec::new();
    for function in outline.functions.iter().filter(|it| project.is_interface(&it.place.file)) {
        let is_public = match function.class.as_ref().and_then(|name| outline.class(name)) {
            Some(class) => function.access == Some(Access::Public) && !is_plain_data(outline, class),
            None => !is_private_namespace(&function.namespace),
        };
        if is_public {
            unread.extend(words(&format!("{} {}", function.returns, function.parameter_types().join(" "))));
            unread.extend(function.name.strip_prefix("operator ").map(words).unwrap_or_default());
        }
    }
    let constants = outline.variables.iter().filter(|it| it.access == Access::Public && it.is_static && it.is_const);
    unread.extend(constants.filter(|it| it.class.is_some()).flat_map(|constant| words(&constant.r#type)));
    let mut found = BTreeSet::new();
    while let Some(word) = unread.pop() {
        if found.insert(word.clone()) {
            unread.extend(outline.aliases.iter().filter(|it| it.name == word).flat_map(|alias| words(&alias.meaning)));
            if let Some(class) = outline.class(&word).filter(|class| is_data(class)) {
                unread.extend(outline.fields_of(&class.name).flat_map(|field| words(&field.r#type)));
            }
        }
    }
    found
}

impl DeclaredTypes {
    pub fn of(project: &Project) -> Self {
        let outline = Outline::as_written(&project.sources);
        let opaque = opaque::structs(project, &outline);
        let is_data = |class: &Class| is_plain_data(&outline, class) && opaque.iter().all(|it| it.name != class.name);
        let mentioned = mentioned(project, &outline, is_data);
        let is_wanted = |name: &str, file: &str| project.is_interface(file) && mentioned.contains(last_part(name));
        let mut types = Types::default();
        let mut aliases = Vec::new();
        for known in outline.enums.iter().filter(|it| is_wanted(&it.name, &it.place.file)) {
            if known.access == Access::Public && !known.values.is_empty() {
                types.enums.push(Enumeration { name: known.name.clone(), values: known.values.clone() });
            }
        }
        for alias in outline.aliases.iter().filter(|it| is_wanted(&it.name, &it.place.file)) {
            // `typedef struct Node Node` says nothing new.
            if outline.class(&alias.name).is_none() && !types.aliases.contains_key(&alias.name) {
                let meaning = with_std(&alias.meaning, project, &outline);
                types.aliases.insert(alias.name.clone(), meaning.clone());
                aliases.push(Alias { meaning, ..alias.clone() });
            }
        }
        for class in outline.classes.iter().filter(|it| is_wanted(&it.name, &it.place.file) && it.template.is_none()) {
            let is_array = |field: &Variable| project.text(&field.place).contains(&format!("{}[", field.name));
            // An array of characters is a text. No other array has a value that can be given.
            let spelt = |field: &Variable| match (is_array(field), with_std(&field.r#type, project, &outline)) {
                (true, written) if written == "char" => "char[]".to_owned(),
                (true, written) => format!("{written}()"),
                (false, written) => written,
            };
            if is_data(class) {
                let field = |it: &Variable| StructField { name: made_up(&it.name), r#type: made_up(spelt(it)) };
                let fields = outline.fields_of(&class.name).map(field).collect();
                types.records.push(Struct { name: class.qualified_name().to_owned(), fields });
            }
        }
        // A `void*` is an item only in a node that holds nothing else, such as its size or its type.
        let is_unusable = |types: &Types, id: RecordId| {
            let mut written = types.records[id].fields.iter().map(|field| field.r#type.get_ref());
            let data = types.fields_of(id).into_iter().filter(|it| *it != Type::Pointer(Type::Record(id).into()));
            let holds_one_item = types.is_node(id) && data.count() == 1;
            written.any(|it| types.of(it).is_err() || types.has_void_pointer(it) && !holds_one_item)
        };
        while let Some(id) = types.records.indices().find(|id| is_unusable(&types, *id)) {
            types.records.remove(id);
        }
        Self { types, aliases, opaque }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::cpp::survey::project::tests::project;

    #[test]
    fn only_what_a_public_declaration_leads_to_is_asked_of_students() {
        let header = "enum Colour { RED }; enum Phase { IDLE }; using Name = string; using Cell = int;
            struct Pen { Name name; Colour colour; }; struct Node { Cell cell; Node* next; };
            class Case { Node* head; Phase phase(); public: void add(Pen pen); };";
        let types = DeclaredTypes::of(&project(&[("a.h", header)], &[])).types;
        assert_eq!(types.enums.iter().map(|it| &it.name).collect::<Vec<_>>(), ["Colour"]);
        assert_eq!(types.records.iter().map(|it| &it.name).collect::<Vec<_>>(), ["Pen"]);
        assert_eq!(types.aliases, [("Name".to_owned(), "std::string".to_owned())].into());
    }
}
