use super::*;

/// The first group of repairs that an error suggests, each as the lines that it adds and the file.
fn suggested(file: &str, source: &str, line: usize, message: &str) -> Vec<String> {
    let group = Error { file, source, line, message }.repairs().into_iter().find(|group| !group.is_empty());
    group.into_iter().flatten().map(|repair| repair.added + &repair.source).collect()
}

#[test]
fn a_semicolon_never_cuts_a_condition_from_its_body() {
    let source = "int main() {\n  if (a)\n    f()\n}\n";
    assert_eq!(suggested("a.c", source, 3, "expected ';' before '}' token"), [source.replace("f()", "f();")]);
}

#[test]
fn a_brace_goes_where_the_indentation_wants_it() {
    let whole = "int main() {\n    while (a) {\n        f();\n    }\n    g();\n}\n";
    let message = "expected declaration or statement at end of input";
    assert_eq!(
        suggested("a.c", &whole.replace("    }\n", ""), 5, message),
        ["int main() {\n    while (a) {\n        f();}\n    g();\n}\n"]
    );
    assert_eq!(suggested("a.c", &whole.replace("(a) {", "(a)"), 5, "expected"), [whole.replace("(a) {", "(a){")]);
    let flat = "int main() {\nwhile (a) {\nf();\ng();\n}\n";
    assert!(suggested("a.c", flat, 5, message).len() > 1, "without indentation, the place is not known");
}

#[test]
fn a_near_name_is_a_misspelling_but_a_numbered_one_is_another_variable() {
    let source = "int main() { int total, num1;\ntotl = num2; }";
    assert_eq!(suggested("a.c", source, 2, "'totl' undeclared"), [source.replace("totl", "total")]);
    assert!(suggested("a.c", source, 2, "'num2' undeclared").iter().all(|repaired| repaired.contains("num2")));
}

#[test]
fn a_variable_is_declared_where_its_use_shows_its_type() {
    let source = "int main() {\nscanf(\"%d %lf\", &n, &rate);\nfor (i = 0; i < n; i++) {}\n}";
    assert_eq!(suggested("a.c", source, 2, "'rate' undeclared"), [source.replacen('{', "{ double rate;", 1)]);
    assert_eq!(suggested("a.c", source, 3, "'i' undeclared"), [source.replacen('{', "{ int i;", 1)]);
}

#[test]
fn python_gets_its_punctuation_before_a_comment() {
    for (written, message, meant) in [
        ("if a == '#'  # why", "SyntaxError: expected ':'", "if a == '#':  # why"),
        ("if a = 1:", "SyntaxError: invalid syntax. Maybe you meant '==' or ':=' instead of '='?", "if a == 1:"),
        ("print 'a', b", "SyntaxError: Missing parentheses in call to 'print'", "print('a', b)"),
        ("n = int(input()", "SyntaxError: '(' was never closed", "n = int(input())"),
    ] {
        assert_eq!(suggested("a.py", written, 1, message), [meant]);
    }
    assert!(suggested("a.py", "n = 2 * (a + b * c", 1, "SyntaxError: '(' was never closed").is_empty());
}

#[test]
fn a_python_name_is_changed_in_code_and_not_in_text() {
    let source = "total = 1\nprint('totl', totl, f'{math.pi}')\n";
    let repaired = |message| python::name(&Error { file: "a.py", source, line: 2, message }).unwrap().source;
    assert_eq!(repaired("NameError: name 'totl' is not defined"), source.replace(", totl", ", total"));
    assert_eq!(repaired("NameError: name 'math' is not defined"), source.replace("math", "__import__(\"math\")"));
}

/// Repairs `source` with a compiler that knows nothing but that `totl` is not declared.
fn repaired(source: &str) -> Option<String> {
    let project = Project { files: [("a.c".to_owned(), source.into())].into(), ..Project::default() };
    let build = |project: &Project| {
        let text = String::from_utf8(project.files["a.c"].clone())?;
        let place = Location { detail: "'totl' undeclared".to_owned(), ..Location::new("a.c", 1) };
        Ok(if text.contains("totl") { Err(Finding::new("error").at([place])) } else { Ok(text) })
    };
    until_it_builds(&project, build).unwrap().ok().map(|(_, text)| text)
}

#[test]
fn two_repairs_that_both_build_are_none() {
    assert_eq!(repaired("int total; f(totl);").as_deref(), Some("int total; f(total);"));
    assert_eq!(repaired("int total, toll; f(totl);"), None);
}
