//! What each language makes of an error: its place, and its repairs. No compiler is needed.

use super::{PROGRAM_LANGUAGES, cpp, python};
use crate::building::Workspace;
use crate::record::Location;
use crate::source::Sources;
use crate::source::diagnostics::{Diagnostic, ErrorKind};
use crate::source::repair::{Repaired, Search};

const SEARCH: Search<'_> = Search { languages: &[&cpp::CPP, &python::Python], library: None };

/// A message that is only a name in quotes says that it is unknown.
fn error(file: &str, line: usize, message: &str) -> Diagnostic {
    let name = message.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let kind = name.map_or(ErrorKind::Other, |name| ErrorKind::UnknownName { name: name.to_owned(), suggestion: None });
    Diagnostic { kind, ..Diagnostic::new(message, vec![Location::new(file, line)]) }
}

/// The file after each of the first group of edits that an error suggests.
fn suggested(file: &str, source: &str, line: usize, message: &str) -> Vec<String> {
    let groups = SEARCH.suggestions(&Sources::from([(file.into(), source.into())]), &error(file, line, message));
    let group = groups.into_iter().find(|group| group[0].headers.is_empty());
    group.into_iter().flatten().map(|repair| repair.applied_to(source)).collect()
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
    let longer = "int main() {\n    while (a) {\n        e();\n        f();\n    g();\n}\n";
    assert_eq!(suggested("a.c", longer, 6, message), [longer.replace("f();", "f();}")]);
    let flat = "int main() {\nwhile (a) {\nf();\ng();\n}\n";
    assert!(suggested("a.c", flat, 5, message).len() > 1, "without indentation, the place is not known");
}

#[test]
fn a_near_name_is_a_misspelling_but_a_numbered_one_is_another_variable() {
    let source = "int main() { int total, num1;\ntotl = num2; }";
    assert_eq!(suggested("a.c", source, 2, "'totl'"), [source.replace("totl", "total")]);
    assert!(suggested("a.c", source, 2, "'num2'").iter().all(|repaired| repaired.contains("num2")));
}

#[test]
fn a_name_is_not_changed_in_another_function_that_declares_it() {
    let source = "void f(int totals) { g(total); }\nvoid h() { int total, totals; }";
    assert_eq!(suggested("a.c", source, 1, "'total'"), [source.replace("g(total)", "g(totals)")]);
}

#[test]
fn a_variable_is_declared_where_its_use_shows_its_type() {
    let source = "int main() {\nscanf(\"%d %lf\", &n, &rate);\nfor (i = 0; i < n; i++) {}\n}";
    assert_eq!(suggested("a.c", source, 2, "'rate'"), [source.replacen('{', "{ double rate;", 1)]);
    assert_eq!(suggested("a.c", source, 3, "'i'"), [source.replacen('{', "{ int i;", 1)]);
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
    let repaired = |message| suggested("a.py", source, 2, message).concat();
    assert_eq!(repaired("'totl'"), source.replace(", totl", ", total"));
    assert_eq!(repaired("'math'"), source.replace("math", "__import__(\"math\")"));
}

/// Repairs `source` with a compiler that knows nothing but that `totl` is not declared.
fn repaired(source: &str) -> Option<String> {
    let unknown = error("a.c", 1, "'totl'");
    let build = |tried: &Repaired| {
        let text = tried.files()["a.c"].clone();
        Ok(if text.contains("totl") { Err(unknown.clone()) } else { Ok(text) })
    };
    let given = Repaired::new([("a.c".into(), source.into())].into());
    SEARCH.run(&given, &unknown, &build).unwrap().map(|(_, text)| text)
}

#[test]
fn two_repairs_that_both_build_are_none() {
    assert_eq!(repaired("int total; f(totl);").as_deref(), Some("int total; f(total);"));
    assert_eq!(repaired("int total, toll; f(totl);"), None);
}

#[test]
fn the_place_of_a_crash_is_the_innermost_of_the_students_own() {
    let files = Workspace::from(["main.py", "src/Main.java"].map(|name| (name.to_owned(), (Vec::new(), false))));
    let python = "Traceback (most recent call last):\n  File \"/w/./main.py\", line 9, in <module>\n    f()\n  \
            File \"/w/./main.py\", line 2, in f\n    g()\n  File \"/usr/lib/random.py\", line 70, in g\nValueError: empty\n";
    let java = "Exception in thread \"main\" java.util.NoSuchElementException\n\tat java.util.Scanner.next(Scanner.java:9)\n\
            \tat Main.f(Main.java:4)\n\tat Main.main(Main.java:8)\n";
    for (said, message, file, line) in
        [(python, "ValueError: empty", "main.py", 2), (java, "java.util.NoSuchElementException", "src/Main.java", 4)]
    {
        let read = PROGRAM_LANGUAGES.iter().find_map(|it| it.about().traceback?.read(said, &files)).unwrap();
        assert_eq!((read.message.as_str(), read.trail), (message, vec![Location::new(file, line)]));
    }
}
