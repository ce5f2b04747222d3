//! Remarks on how functional a Scala program is. They cost nothing.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::{line_of, pattern};

const MOST_PLACES: usize = 3;

/// The source without its comments and literals, on the same lines.
fn code(source: &str) -> String {
    static NOT_CODE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'|`[^`\n]*`"#));
    NOT_CODE.replace_all(source, |found: &Captures<'_>| "\n".repeat(found[0].matches('\n').count()) + " ").into_owned()
}

pub fn notes(sources: &[(&str, &str)]) -> Vec<String> {
    let sources: Vec<_> = sources.iter().map(|(name, text)| (name, code(text))).collect();
    let places = |wanted: &str| -> Vec<String> {
        let wanted = pattern(wanted);
        let found =
            sources.iter().flat_map(|(name, text)| wanted.find_iter(text).map(move |at| (name, text, at.start())));
        found.take(MOST_PLACES + 1).map(|(name, text, offset)| format!("{name}:{}", line_of(text, offset))).collect()
    };
    let unwanted = [
        (r"\bvar\b", "`var`", "prefer `val`, and pass the new state on"),
        (r"\bwhile\b", "`while`", "prefer recursion, or a fold over a collection"),
        (
            r"\bjava\.util\.(\{[^}]*)?(_|\*|\w*(List|Map|Set|Deque|Queue)\b|Vector|Stack|Hashtable)",
            "Java collections",
            "prefer Scala's immutable ones",
        ),
    ];
    let used = unwanted.into_iter().filter_map(|(wanted, what, advice)| {
        let found = places(wanted);
        let more = if found.len() > MOST_PLACES { " and elsewhere" } else { "" };
        let shown = found[..found.len().min(MOST_PLACES)].join(", ");
        (!found.is_empty()).then(|| format!("Style: {what} at {shown}{more}; {advice}."))
    });
    let wanted = [(r"\bcase\s+class\b|\benum\b", "case classes"), (r"\bmatch\b|\bcase\b[^\n]*=>", "pattern matching")];
    let absent = wanted.into_iter().filter(|(wanted, _)| places(wanted).is_empty());
    used.chain(absent.map(|(_, what)| format!("Style: the program uses no {what}."))).collect()
}

#[cfg(test)]
mod tests {
    use super::notes;

    #[test]
    fn code_is_noted_and_comments_and_strings_are_not() {
        let functional = "// var while\ncase class A(variable: Int)\nval s = \"var\" match { case _ => '\"' }\nimport java.util.Scanner";
        assert_eq!(notes(&[("A.scala", functional)]), [""; 0]);
        let imperative = "/* a\nb */ import java.util.{Scanner, ArrayList}\nvar n = 0\nwhile (n < 1) n += 1";
        let found = notes(&[("B.scala", imperative)]).join("\n");
        for part in
            ["`var` at B.scala:3", "`while` at B.scala:4", "collections at B.scala:2", "no case classes", "no pattern"]
        {
            assert!(found.contains(part), "{part} in {found}");
        }
    }
}
