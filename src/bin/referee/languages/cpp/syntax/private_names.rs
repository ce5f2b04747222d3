//! Finds the names that the author of some C++ was free to choose, and changes them.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::tree;
use crate::source::edit::{self, Edit};
use crate::source::{Sources, kinds, lexer};

#[derive(Default)]
struct Declared {
    public: BTreeSet<String>,
    private: BTreeSet<String>,
}

impl Declared {
    fn note(&mut self, name: Option<Node<'_>>, source: &str, is_private: bool) {
        // An operator, a destructor or a qualified name brings no new name.
        let is_simple = |name: &Node<'_>| matches!(name.kind(), "identifier" | "field_identifier" | "type_identifier");
        if let Some(name) = name.filter(is_simple) {
            let names = if is_private { &mut self.private } else { &mut self.public };
            names.insert(source[name.byte_range()].to_owned());
        }
    }

    fn read(&mut self, root: Node<'_>, source: &str, is_private: bool) {
        let mut unread = vec![(root, is_private)];
        while let Some((node, is_private)) = unread.pop() {
            let mut cursor = node.walk();
            match node.kind() {
                "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => {
                    let Some(body) = node.child_by_field_name("body") else { continue };
                    self.note(node.child_by_field_name("name"), source, is_private);
                    let mut is_hidden = node.kind() == "class_specifier";
                    for member in body.named_children(&mut cursor) {
                        if member.kind() == "access_specifier" {
                            is_hidden = &source[member.byte_range()] != "public";
                        }
                        unread.push((member, is_private || is_hidden));
                    }
                }
                "enumerator" | "alias_declaration" => self.note(node.child_by_field_name("name"), source, is_private),
                "function_definition" | "declaration" | "field_declaration" | "type_definition" => {
                    for declarator in node.children_by_field_name("declarator", &mut cursor) {
                        self.note(tree::layers(declarator).pop(), source, is_private);
                    }
                    if let Some(declared_type) = node.child_by_field_name("type") {
                        unread.push((declared_type, is_private));
                    }
                }
                // A friend is no member, so the section in which it stands does not hide it.
                "friend_declaration" => unread.extend(node.named_children(&mut cursor).map(|child| (child, false))),
                _ => unread.extend(node.named_children(&mut cursor).map(|child| (child, is_private))),
            }
        }
    }
}

/// The names that no header declares as public: fields, helpers, nested types, and what only a source file declares.
/// A source file for which `is_interface` holds counts as a header.
pub fn find(sources: &Sources, is_interface: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut declared = Declared::default();
    declared.public.insert("main".to_owned());
    for (file, source) in sources {
        if let Some(tree) = tree::parse(source) {
            declared.read(tree.root_node(), source, !kinds::is_header(file) && !is_interface(file));
        }
    }
    &declared.private - &declared.public
}

/// Gives each of `names` a new one that says nothing of the old. What follows `std::` stays.
pub fn rename(sources: &Sources, names: &BTreeSet<String>) -> Sources {
    let mut prefix = "own".to_owned();
    while sources.values().any(|source| source.contains(&prefix)) {
        prefix.push('x');
    }
    let mut edits = Vec::new();
    for (file, source) in sources {
        let tokens = lexer::code(source);
        for (index, token) in tokens.iter().enumerate() {
            let is_standard = [-2, -1].map(|offset| lexer::beside(&tokens, index, offset)) == ["std", "::"];
            let number = names.iter().position(|name| name == token.text).filter(|_| !is_standard);
            edits.extend(number.map(|number| Edit::new(file, token.span(), format!("{prefix}{number}"))));
        }
    }
    edit::applied(sources, &edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(header: &str, source: &str) -> Sources {
        [("A.hpp".to_owned(), header.to_owned()), ("A.cpp".to_owned(), source.to_owned())].into()
    }

    #[test]
    fn what_no_header_makes_public_is_private() {
        let header = "class A {
            int first_, *second_ = nullptr;
            A(int);
            friend void show(const A&);
        public:
            enum Mode { ON };
            struct Entry { int key; private: int cached; };
            int size() const { int local = 0; return local; }
        protected:
            void helper();
        private:
            struct Node { int key; int size; Node* next; } root;
            enum class State { FULL };
            using Row = int;
            typedef int Column;
            bool operator<(const A&) const;
        };";
        let source = "namespace { const int LIMIT = 3; }
            static int twice(int n) { return 2 * n; }
            void A::helper() {}
            void show(const A&) {}
            int main() {}";
        let found: Vec<_> = find(&sources(header, source), |_| false).into_iter().collect();
        assert_eq!(found.join(" "), "Column FULL LIMIT Node Row State cached first_ helper next root second_ twice");
    }

    #[test]
    fn strings_and_the_standard_library_keep_their_words() {
        let renamed =
            rename(&sources("int find;", "find = std::find(\"find\", A::find);"), &["find".to_owned()].into());
        assert_eq!(renamed, sources("int own0;", "own0 = std::find(\"find\", A::own0);"));
    }

    #[test]
    fn a_new_name_is_not_one_in_use() {
        let renamed = rename(&sources("int a, own0;", ""), &["a".to_owned()].into());
        assert_eq!(renamed["A.hpp"], "int ownx0, own0;");
    }
}
