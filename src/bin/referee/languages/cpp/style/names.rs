//! Whether the names that a student chose are descriptive and consistent.

use tree_sitter::Node;

use crate::source::tree::fields;

use super::Review;
use crate::languages::cpp::assignment::StyleRubric;
use crate::languages::cpp::syntax::tree;
use crate::record::Location;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Function,
    Field,
    Local,
    /// Declared in a loop or counted by one, so it may be short.
    InLoop,
}

struct Name<'a> {
    text: &'a str,
    role: Role,
    file: &'a str,
    line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Snake,
    Camel,
}

impl Name<'_> {
    fn core(&self) -> &str {
        self.text.strip_prefix("m_").unwrap_or(self.text).trim_matches('_')
    }

    /// One word, and a constant in capitals, fit either way of writing.
    fn case(&self) -> Option<Case> {
        let is_constant = !self.core().contains(char::is_lowercase)
            || self.core().starts_with('k') && self.core()[1..].starts_with(char::is_uppercase);
        match (self.core().contains('_'), self.core().chars().skip(1).any(char::is_uppercase)) {
            _ if is_constant => None,
            (true, _) => Some(Case::Snake),
            (false, humped) => humped.then_some(Case::Camel),
        }
    }

    fn is_vague(&self, rubric: &StyleRubric) -> bool {
        let letters = self.core().trim_end_matches(|symbol: char| symbol.is_ascii_digit()).to_lowercase();
        let is_one_letter = letters.chars().all(|letter| letters.starts_with(letter));
        let is_short = letters.chars().count() < rubric.shortest_name || is_one_letter;
        is_short && self.role != Role::InLoop || rubric.vague_names.contains(&letters)
    }
}

fn locals<'a>(file: &'a str, source: &'a str) -> Vec<Name<'a>> {
    let Some(tree) = tree::parse(source) else { return Vec::new() };
    let text = |node: Node<'_>| source.get(node.byte_range()).unwrap_or("");
    let mut names = Vec::new();
    let mut counters = Vec::new();
    let mut unread = vec![(tree.root_node(), None)];
    while let Some((node, mut role)) = unread.pop() {
        match node.kind() {
            "compound_statement" => role = role.or(Some(Role::Local)),
            "for_statement" | "for_range_loop" | "while_statement" | "do_statement" => {
                let head = ["initializer", "condition", "update"]
                    .into_iter()
                    .filter_map(|field| node.child_by_field_name(field));
                counters.extend(
                    head.flat_map(|part| text(part).split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_')),
                );
                role = Some(Role::InLoop);
            }
            "declaration" => {
                for declarator in fields(node, "declarator") {
                    let name = tree::layers(declarator).pop().filter(|name| name.kind() == "identifier");
                    names.extend(name.zip(role).map(|(name, role)| Name {
                        text: text(name),
                        role,
                        file,
                        line: name.start_position().row + 1,
                    }));
                }
            }
            _ => {}
        }
        unread.extend(node.named_children(&mut node.walk()).map(|child| (child, role)));
    }
    for name in names.iter_mut().filter(|name| name.text.len() == 1 && counters.contains(&name.text)) {
        name.role = Role::InLoop;
    }
    names
}

impl Review<'_> {
    /// The names that the student chose, apart from parameters.
    fn chosen_names(&self) -> Vec<Name<'_>> {
        let assignment = self.assignment;
        let members = assignment
            .members
            .iter()
            .flat_map(|member| member.parameters.iter().map(|parameter| &parameter.name).chain([&member.name]));
        let fixed: Vec<&str> = members
            .chain(assignment.fields.iter().map(|field| &field.name))
            .chain(assignment.constants.iter().map(|constant| &constant.name))
            .map(String::as_str)
            .collect();
        let functions = self
            .outline
            .functions
            .iter()
            .filter(|found| !found.returns.is_empty())
            .map(|found| (&found.name, Role::Function, &found.place));
        let variables = self.outline.variables.iter().map(|found| (&found.name, Role::Field, &found.place));
        let outlined = functions.chain(variables).map(|(text, role, place)| Name {
            text,
            role,
            file: &place.file,
            line: place.line,
        });
        let mut names: Vec<_> =
            outlined.chain(self.sources.iter().flat_map(|(file, source)| locals(file, source))).collect();
        let is_identifier =
            |text: &str| !text.is_empty() && text.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '_');
        names.retain(|name| is_identifier(name.text) && !fixed.contains(&name.text));
        names.sort_by_key(|name| (name.text, name.file, name.line));
        names.dedup_by_key(|name| (name.text, name.role == Role::InLoop));
        names.sort_by_key(|name| (name.file, name.line));
        names
    }

    pub(super) fn naming_faults(&self, rubric: &StyleRubric) -> Vec<Location> {
        let names = self.chosen_names();
        // Functions, fields and locals may each follow a convention of their own.
        let group = |name: &Name<'_>| if name.role == Role::InLoop { Role::Local } else { name.role };
        let usual = [Role::Function, Role::Field, Role::Local].map(|role| {
            let count = |case| names.iter().filter(|name| group(name) == role && name.case() == Some(case)).count();
            (role, if count(Case::Snake) > count(Case::Camel) { Case::Snake } else { Case::Camel })
        });
        let fault = |name: &Name<'_>| match name.case() {
            _ if name.is_vague(rubric) => Some("does not say what it is for"),
            Some(case) if usual.contains(&(group(name), case)) => None,
            Some(Case::Snake) => Some("is in snake_case, but your other names are in camelCase"),
            Some(Case::Camel) => Some("is in camelCase, but your other names are in snake_case"),
            None => None,
        };
        names
            .iter()
            .filter_map(|name| {
                Some(Location::with_detail(name.file, name.line, format!("`{}` {}", name.text, fault(name)?)))
            })
            .collect()
    }
}
