//! Suggests repairs for a typo in Java.

use super::is_source;
use crate::source::lexer;
use crate::source::repair::{Error, Repair, braces, names, punctuation};

const OF_JAVA: &str = "System String Scanner Math Integer Double println print printf out nextInt nextDouble nextLine \
    hasNext hasNextInt parseInt length equals charAt substring int double boolean true false null";
const JAVA_PACKAGES: [(&str, &str); 4] = [
    (
        "java.util",
        "Scanner List ArrayList LinkedList Map HashMap TreeMap LinkedHashMap Set HashSet TreeSet Arrays Collections \
        Random Stack Queue Deque ArrayDeque PriorityQueue Iterator Locale StringTokenizer Comparator InputMismatchException",
    ),
    (
        "java.io",
        "File BufferedReader InputStreamReader FileReader FileWriter PrintWriter IOException FileNotFoundException",
    ),
    ("java.math", "BigInteger BigDecimal"),
    ("java.text", "DecimalFormat NumberFormat"),
];

pub fn repairs(error: &Error<'_>) -> Vec<Vec<Repair>> {
    let of_names = match error.diagnostic.kind.unknown_name() {
        Some(name) => [import(error, name), names::unknown(error, name, OF_JAVA, is_source)],
        None => [public_class(error), names::keyword(error)],
    };
    let of_punctuation = [braces::unbalanced(error), punctuation::parenthesis(error), punctuation::semicolon(error)];
    [error.accidents()].into_iter().chain(of_names).chain(of_punctuation).collect()
}

fn import(error: &Error<'_>, name: &str) -> Vec<Repair> {
    let package = JAVA_PACKAGES.iter().find(|(_, classes)| classes.split_whitespace().any(|class| class == name));
    let repair = |(package, _): &(&str, &str)| Repair {
        cause: format!("`import {package}.{name};` is missing"),
        ..names::renaming(error, error.line, name, &format!("{package}.{name}"))
    };
    package.map(repair).into_iter().collect()
}

fn public_class(error: &Error<'_>) -> Vec<Repair> {
    let public = lexer::code(error.source).into_iter().find(|token| token.line == error.line && token.text == "public");
    let public = public.filter(|_| error.says("is public, should be declared in a file named"));
    let cause = "a public class must be in a file of its own name";
    public.map(|token| error.replacing(token.span(), "", cause)).into_iter().collect()
}
