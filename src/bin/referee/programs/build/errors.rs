//! Turns a failed build's messages into a finding.

use std::sync::LazyLock;

use regex::Regex;

use super::Files;
use crate::languages::cpp::toolchain::{diagnostics, symbols};
use crate::record::{Finding, Location};
use crate::text::pattern;
use crate::visible;

/// Rewrites the errors of Rust and Scala 3 as `file:line:column: error: message`, which the others use.
fn in_common_form(messages: &str) -> String {
    static RUST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(\S+:\d+:\d+: error)\[\w+\]"));
    // A heading with the place, the quoted code, a line of carets, and then the message.
    static SCALA: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^-- .*Error: (?<place>.+:\d+:\d+)[ -]*\n(?: *\d* *\|.*\n)*? *\| *\^+ *\n *\| *(?<message>.*)")
    });
    // javac names the symbol under the quoted line and its caret.
    static JAVA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(error: cannot find symbol)\n.*\n.*\n *symbol: +\w+ (\w+).*"));
    let messages = JAVA.replace_all(messages, "$1 '$2'");
    let messages = RUST.replace_all(&messages, "$1");
    SCALA.replace_all(&messages, "$place: error: $message").into_owned()
}

/// The first error in a compiler's messages, with the places of the others.
pub fn finding(messages: &str, files: &Files) -> Finding {
    let messages = in_common_form(messages);
    let errors = diagnostics::parse(&messages).into_iter().filter(|found| found.is_error);
    let placed = |error: diagnostics::Diagnostic| {
        let place = error.location(|file| files.contains_key(file))?.clone();
        let advice = error.noted_header.map(|header| format!("; it needs #include <{header}>")).unwrap_or_default();
        Some(Location { detail: visible::clipped(&diagnostics::readable(&error.message), 300) + &advice, ..place })
    };
    let places: Vec<_> = errors.filter_map(placed).take(50).collect();
    let link = diagnostics::parse_link(&symbols::as_written(&messages));
    let message = match places.first() {
        Some(Location { file, line, detail, .. }) => format!("{file}:{line}: {detail}"),
        None if !link.undefined.is_empty() || !link.duplicated.is_empty() => format!("does not link: {}", link.first()),
        None => format!("does not build: {}", visible::clipped(messages.trim(), 600)),
    };
    Finding::new(message).at(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_of_scala_3_is_placed_and_its_warnings_are_not() {
        let messages = "\
-- [E129] Potential Issue Warning: ./Main.scala:2:2 ----------------------------
2 |  1
  |  ^
  |  A pure expression does nothing in statement position
-- [E006] Not Found Error: ./Main.scala:3:10 -----------------------------------
3 |  println(total)
  |          ^^^^^
  |          Not found: total
  |
  | longer explanation available when compiling with `-explain`
1 error found
";
        let finding = finding(messages, &Files::from([("Main.scala".to_owned(), (Vec::new(), false))]));
        assert_eq!(finding.message, "Main.scala:3: Not found: total");
        assert_eq!(finding.locations.len(), 1);
    }
}
