//! Reads the error that a Python, JVM or Rust program ended with.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::build::Files;
use crate::record::Location;
use crate::text::pattern;
use crate::visible;

const LONGEST_MESSAGE: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Uncaught {
    /// Such as `ZeroDivisionError: division by zero`.
    pub message: String,
    /// The innermost place in the student's own files.
    pub place: Option<Location>,
}

pub fn read(said: &str, files: &Files) -> Option<Uncaught> {
    static PYTHON_ERROR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(?:Sorry: )?([\w.]*(?:Error|Exception)\b.*)"));
    static PYTHON_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:File "|\()([^"()]+\.py)"?, line (\d+)"#));
    static OTHER_ERROR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:Exception in thread "[^"]*" |panicked at \S+:\n)(.*)"#));
    static OTHER_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[( ]([\w/.]+\.(?:java|scala|rs)):(\d+)"));
    let own = |frame: regex::Captures<'_>| {
        let named = Path::new(frame[1].trim_start_matches("./"));
        let file = files.keys().find(|file| named.ends_with(file) || Path::new(file).ends_with(named))?;
        Some(Location::new(file, frame[2].parse().ok()?))
    };
    let (error, place) = match OTHER_ERROR.captures(said) {
        Some(error) => (error, OTHER_PLACE.captures_iter(said).find_map(own)),
        None => (PYTHON_ERROR.captures_iter(said).last()?, PYTHON_PLACE.captures_iter(said).filter_map(own).last()),
    };
    Some(Uncaught { message: visible::clipped(error[1].trim(), LONGEST_MESSAGE), place })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_is_the_innermost_of_the_students_own() {
        let files = Files::from(["main.py", "src/Main.java"].map(|name| (name.to_owned(), (Vec::new(), false))));
        let python = "Traceback (most recent call last):\n  File \"/w/./main.py\", line 9, in <module>\n    f()\n  \
            File \"/w/./main.py\", line 2, in f\n    g()\n  File \"/usr/lib/random.py\", line 70, in g\nValueError: empty\n";
        let java = "Exception in thread \"main\" java.util.NoSuchElementException\n\tat java.util.Scanner.next(Scanner.java:9)\n\
            \tat Main.f(Main.java:4)\n\tat Main.main(Main.java:8)\n";
        for (said, message, file, line) in [
            (python, "ValueError: empty", "main.py", 2),
            (java, "java.util.NoSuchElementException", "src/Main.java", 4),
        ] {
            let expected = Uncaught { message: message.to_owned(), place: Some(Location::new(file, line)) };
            assert_eq!(read(said, &files), Some(expected));
        }
    }
}
