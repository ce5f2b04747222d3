//! Tells a student's fault from what the grading machine lacks: a module, or a newer Python.

use tree_sitter::Node;

use super::execute::Sources;
use super::{Interpreter, syntax};
use crate::record::{Check, Kind, Verdict};

/// The release that first allows this node, if it is later than the oldest that the grader runs on.
fn first_release(node: Node<'_>, source: &str) -> Option<u32> {
    let text = &source[node.byte_range()];
    match node.kind() {
        "except_clause" | "except_group_clause" if text.replace(' ', "").starts_with("except*") => Some(11),
        "type_alias_statement" => Some(12),
        "type_parameter" if syntax::is_field(node, "type_parameters") => Some(12),
        "interpolation" => {
            let quote = source[node.parent()?.child(0)?.byte_range()].trim_start_matches(char::is_alphabetic);
            (text.contains(quote) || text.contains('\\') || quote.len() == 1 && text.contains('\n')).then_some(12)
        }
        "string_start" if text.to_lowercase().trim_start_matches('r').starts_with('t') => Some(14),
        _ => None,
    }
}

fn newer_syntax(source: &str, line: usize, interpreter: &Interpreter) -> Option<String> {
    let tree = syntax::parse(source)?;
    let is_there = |node: &Node<'_>| syntax::lines_of(*node).contains(&line);
    let nodes = syntax::descendants(tree.root_node()).into_iter().filter(is_there);
    let needed = nodes.filter(|node| !node.has_error()).filter_map(|node| first_release(node, source)).max()?;
    (needed > interpreter.release.1)
        .then(|| format!("it is valid from Python 3.{needed}, and the grader has {}", interpreter.version()))
}

/// Each module that is imported and is nowhere to be found, with the words of the errors that follow from that.
fn missing_modules(sources: &Sources, interpreter: &Interpreter) -> Vec<(String, Vec<String>)> {
    let is_own = |name: &str| sources.keys().any(|file| file.trim_end_matches(".py").split('/').any(|it| it == name));
    let mut missing = Vec::new();
    for source in sources.values() {
        let Some(tree) = syntax::parse(source) else { continue };
        for import in syntax::descendants(tree.root_node()).into_iter().filter(|it| it.kind().starts_with("import_")) {
            let parts = syntax::children(import);
            let modules = if import.kind() == "import_from_statement" { &parts[..parts.len().min(1)] } else { &parts };
            let names = syntax::imported(&source[import.byte_range()]);
            for module in modules.iter().filter_map(|it| source[it.byte_range()].split(['.', ' ']).next()) {
                if !module.is_empty() && !is_own(module) && !interpreter.modules.contains(module) {
                    let mut signs: Vec<_> = names.iter().map(|name| format!("name '{name}' is not defined")).collect();
                    signs.push(format!("No module named '{module}'"));
                    signs.extend(source[import.byte_range()].ends_with('*').then(|| "NameError".to_owned()));
                    missing.push((module.to_owned(), signs));
                }
            }
        }
    }
    missing
}

/// Holds for the instructor each check that may fail only on this machine.
pub fn hold(checks: &mut [Check], sources: &Sources, interpreter: &Interpreter) {
    if checks.iter().all(|check| check.status == Verdict::Passed) {
        return;
    }
    let missing = missing_modules(sources, interpreter);
    for check in checks.iter_mut().filter(|check| check.status != Verdict::Passed) {
        let finding = &mut check.finding;
        let mut places = finding.locations.iter().filter(|place| check.kind == Kind::Build && place.line > 0);
        let newer = places.find_map(|place| newer_syntax(sources.get(&place.file)?, place.line, interpreter));
        let module = missing.iter().find(|(_, signs)| signs.iter().any(|sign| finding.message.contains(sign)));
        finding.held = newer.or(module.map(|(name, _)| {
            format!("the module `{name}` was not handed in, and is not installed on the grading machine")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(source: &str) -> Option<u32> {
        let tree = syntax::parse(source).unwrap();
        syntax::descendants(tree.root_node()).into_iter().filter_map(|node| first_release(node, source)).max()
    }

    #[test]
    fn syntax_is_known_by_the_release_that_brought_it() {
        assert_eq!(needed("try: f()\nexcept* OSError: pass\n"), Some(11));
        for source in ["f\"{d[\"a\"]}\"", "f'{\"\\n\".join(a)}'", "type A = int", "def f[T](a: T): pass"] {
            assert_eq!(needed(source), Some(12), "{source}");
        }
        for source in ["f\"{d['a']}\"", "f'''{d['a']}'''", "def f(a: list[int]): pass", "print 'a'"] {
            assert_eq!(needed(source), None, "{source}");
        }
    }
}
