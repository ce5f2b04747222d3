//! Finds code that looks like one of the classic mistakes. A sign is mentioned only where a test has failed.

use tree_sitter::Node;

use super::code::{Code, Sign};
use super::reader::Reader;
use super::types::{Kind, Origin, Type};
use crate::source::tree::{children, descendants};

impl Reader<'_> {
    fn in_operation(&self, node: Node<'_>, code: &Code) -> Option<Sign> {
        let operands = children(node);
        let types: Vec<Option<Type>> = operands.iter().map(|it| self.type_of(*it, code)).collect();
        let is_compared_by_equals = |it: &Type| it.name == "String" || it.origin == Origin::Variable;
        let is_null_or_this = |it: &Node<'_>| ["null_literal", "this"].contains(&it.kind());
        match self.field(node, "operator")?.as_str() {
            "==" | "!=" if !operands.iter().any(is_null_or_this) => {
                types.iter().flatten().any(is_compared_by_equals).then_some(Sign::ComparesByIdentity)
            }
            "/" => {
                let is_whole = |it: &Option<Type>| it.as_ref().is_some_and(|it| it.kind() == Kind::Whole);
                types.iter().all(is_whole).then_some(Sign::DividesWholeNumbers)
            }
            _ => None,
        }
    }

    fn in_declarator(&self, node: Node<'_>, code: &Code) -> Option<Sign> {
        let name = self.field(node, "name")?;
        if self.fields.iter().any(|field| field.name == name) {
            return Some(Sign::HidesField(name));
        }
        let value = node.child_by_field_name("value").filter(|it| it.kind() == "identifier")?;
        self.type_of(value, code)?.is_mutable().then(|| Sign::Aliases(self.text(value)))
    }

    fn in_loop(&self, node: Node<'_>) -> Option<Sign> {
        let list = self.field(node, "value")?;
        let changes = |it: Node<'_>| {
            self.field(it, "object").as_ref() == Some(&list)
                && self.field(it, "name").is_some_and(|name| ["add", "remove"].contains(&name.as_str()))
        };
        descendants(node).into_iter().any(changes).then(|| Sign::ChangesInItsLoop(list.clone()))
    }

    pub fn sign(&self, node: Node<'_>, code: &Code) -> Option<Sign> {
        match node.kind() {
            "binary_expression" => self.in_operation(node, code),
            "variable_declarator" => self.in_declarator(node, code),
            "enhanced_for_statement" => self.in_loop(node),
            "assignment_expression" if self.field(node, "operator")? == "=" => self
                .field(node, "left")
                .filter(|left| self.field(node, "right").as_ref() == Some(left))
                .map(Sign::AssignsToItself),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Outline;
    use super::*;

    #[test]
    fn each_classic_has_its_sign_and_sound_code_has_none() {
        let name = |name: &str| name.to_owned();
        for (body, wanted) in [
            ("return s == names.get(0);", Some(Sign::ComparesByIdentity)),
            ("return s == null || n == 1;", None),
            ("return (n + 1) / cells.length;", Some(Sign::DividesWholeNumbers)),
            ("return (double) n / 2;", None),
            ("int size = 0;", Some(Sign::HidesField(name("size")))),
            ("n = n;", Some(Sign::AssignsToItself(name("n")))),
            ("int[] copy = cells;", Some(Sign::Aliases(name("cells")))),
            ("for (String it : names) names.remove(it);", Some(Sign::ChangesInItsLoop(name("names")))),
        ] {
            let outline = Outline::of_text(&format!(
                "class A {{ int size; List<String> names; Object f(String s, int n, int[] cells) {{ {body} }} }}"
            ));
            assert_eq!(outline.named("A.f").code.signs.first().map(|it| it.0.clone()), wanted, "{body}");
        }
    }
}
