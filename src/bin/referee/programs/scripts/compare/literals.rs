//! The text that a program's source holds in quotes, in any language.

use std::sync::LazyLock;

use regex::Regex;

use crate::files::extension;
use crate::text::pattern;

const QUOTED: &str = r#"(?s:"""(.*?)""")|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'"#;

/// Each stretch of a literal that is printed as it stands: what lies between its newlines and its placeholders.
pub fn pieces(file: &str, source: &str) -> Vec<String> {
    static LIKE_C: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"//.*|(?s:/\*.*?\*/)|#include.*|{QUOTED}")));
    static PYTHON: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("#.*|(?s:\'\'\'(.*?)\'\'\')|{QUOTED}")));
    static SHELL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r#"#.*|{QUOTED}|echo +(?:-\w +)?([^-"';|&\n][^"';|&\n]*)"#)));
    static BREAK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\n|\\[nrt]|%[-+#0-9.*]*[hlLz]*[a-zA-Z]|\$?\{[^{}]*\}|\$\w+"));
    let syntax: &Regex = match extension(file).as_str() {
        "py" => &PYTHON,
        "sh" => &SHELL,
        _ => &LIKE_C,
    };
    let mut pieces = Vec::new();
    for found in syntax.captures_iter(source) {
        let Some(literal) = found.iter().skip(1).flatten().next() else { continue };
        for piece in BREAK.split(literal.as_str()).filter(|piece| !piece.trim().is_empty()) {
            pieces.push(piece.replace("\\\"", "\"").replace("\\'", "'").replace("%%", "%"));
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::pieces;

    #[test]
    fn comments_and_placeholders_are_not_text() {
        assert_eq!(pieces("a.c", "/* \"no\" */ printf(\"Sum: %5.2lf m\\n\"); // it's 'x'"), ["Sum: ", " m"]);
        assert_eq!(pieces("a.py", "print(a // b, f'{a} is \"odd\"') # 'no'"), [" is \"odd\""]);
        assert_eq!(pieces("run.sh", "echo Total $n; echo 'a b'"), ["Total ", "a b"]);
    }
}
