//! What is particular to templates.

use super::preprocessor;
use crate::source::{Sources, kinds, lexer, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// The other kind stands for a number.
    pub is_type: bool,
    pub default: Option<String>,
}

/// `list` is what stands between the brackets after `template`.
pub fn parameters(list: &str) -> Vec<Parameter> {
    let tokens = lexer::code(list);
    let mut depth = 0;
    let ends_parameter = |token: &lexer::Token<'_>| {
        depth += i32::from(token.text == "<") - i32::from(token.text == ">");
        token.text == "," && depth == 0
    };
    let mut found = Vec::new();
    for written in tokens.split(ends_parameter) {
        let equals = written.iter().position(|token| token.text == "=");
        let [first, .., name] = &written[..equals.unwrap_or(written.len())] else { continue };
        found.push(Parameter {
            name: name.text.to_owned(),
            is_type: matches!(first.text, "class" | "typename"),
            default: equals.map(|at| lexer::join(&written[at + 1..])),
        });
    }
    found
}

/// The arguments of each use of the template `name`, but for those that have arguments of their own.
pub fn uses(source: &str, name: &str) -> Vec<Vec<String>> {
    let tokens = lexer::code(source);
    let mut found = Vec::new();
    for start in (2..tokens.len()).filter(|&at| [tokens[at - 2].text, tokens[at - 1].text] == [name, "<"]) {
        let end = (start..tokens.len()).find(|&at| matches!(tokens[at].text, "<" | ">" | ";"));
        if let Some(end) = end.filter(|&end| tokens[end].text == ">") {
            found.push(tokens[start..end].split(|token| token.text == ",").map(lexer::join).collect());
        }
    }
    found
}

/// Statements that give the parameters in `list` the meanings of `arguments`.
pub fn bindings(list: &str, arguments: &[String]) -> String {
    let mut statements = String::new();
    for (Parameter { name, is_type, .. }, argument) in parameters(list).iter().zip(arguments) {
        statements += &format!("{} {name} = {argument}; ", if *is_type { "using" } else { "constexpr auto" });
    }
    statements
}

pub fn has_templates(source: &str) -> bool {
    lexer::words(source).contains(&"template")
}

/// Whether `file` is the source of a template in the textbook's layout: a header includes it, and it is not compiled.
pub fn is_included_source(sources: &Sources, file: &str) -> bool {
    let includes_it = |header: &String| {
        preprocessor::includes(header).iter().any(|it| paths::file_name(it.target) == paths::file_name(file))
    };
    kinds::is_cpp_unit(file)
        && sources.get(file).is_some_and(|source| has_templates(source))
        && sources.iter().any(|(name, text)| kinds::is_header(name) && includes_it(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_uses_of_a_template_are_found_in_code_alone() {
        let source = "Map<Key, int> a; Map<Box<int>, int> b; // Map<Other, int>";
        assert_eq!(uses(source, "Map"), [["Key", "int"]]);
    }

    #[test]
    fn each_parameter_is_bound_as_a_type_or_a_number() {
        let arguments = ["std::string", "int", "4"].map(str::to_owned);
        assert_eq!(
            bindings("class K, typename V = std::pair<int, int>, std::size_t N", &arguments),
            "using K = std::string; using V = int; constexpr auto N = 4; "
        );
    }

    #[test]
    fn only_a_source_with_templates_may_be_included_by_its_header() {
        let sources = |source: &str| -> Sources {
            [("Box.hpp".into(), "#include \"Box.cpp\"\n".into()), ("Box.cpp".into(), source.into())].into()
        };
        assert!(is_included_source(&sources("template <class T> void f() {}"), "Box.cpp"));
        assert!(!is_included_source(&sources("void f() {} // no template"), "Box.cpp"));
    }
}
