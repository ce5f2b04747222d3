//! Repairs a header that is missing, misspelt or only on Windows, and an import that is missing.

use super::{Error, Repair, names};
use crate::languages::cpp::syntax::{edit, kinds, preprocessor};
use crate::languages::cpp::toolchain::standard;

const ONLY_ON_WINDOWS: [&str; 8] =
    ["conio.h", "windows.h", "stdafx.h", "pch.h", "process.h", "dos.h", "tchar.h", "io.h"];
/// What those headers are used for in a first course: a pause, and clearing the screen.
const STAND_INS: &str = "#include <stdio.h>\n#include <stdlib.h>\n#define getch getchar\n#define _getch getchar\n\
    #define getche getchar\n#define clrscr() ((void)0)\n#define Sleep(time) ((void)0)\n";
const C_HEADERS: [&str; 10] =
    ["stdio.h", "stdlib.h", "string.h", "math.h", "ctype.h", "stdbool.h", "limits.h", "float.h", "stdint.h", "time.h"];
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

/// For an `#include` of a header that is not there.
pub(super) fn absent(error: &Error<'_>) -> Vec<Repair> {
    let includes = preprocessor::includes(error.source);
    let is_absent = error.says("No such file") || error.says("file not found");
    let Some(include) = includes.iter().find(|include| is_absent && include.line == error.line) else {
        return Vec::new();
    };
    let span = include.span.clone();
    let name = include.target;
    if ONLY_ON_WINDOWS.contains(&name.to_lowercase().as_str()) {
        let repair = error.replacing(span, "", format!("{name} exists only on Windows"));
        return vec![Repair { added: STAND_INS.to_owned(), ..repair }];
    }
    let of_cpp = standard::HEADERS.into_iter().filter(|_| !kinds::is_c_unit(error.file));
    let known = || C_HEADERS.into_iter().chain(of_cpp.clone());
    let plain = name.trim().to_lowercase();
    // `iostream.h` is from before the standard, and `stdio` lacks its ending.
    let meant = known().find(|known| known.trim_end_matches(".h") == plain.trim_end_matches(".h"));
    let meant = meant.or_else(|| names::only_near(&plain, known()));
    let repair =
        |meant| error.replacing(span, &format!("#include <{meant}>"), format!("the header {name} should be {meant}"));
    meant.filter(|&meant| meant != name).map(repair).into_iter().collect()
}

/// For a name of which it is known where it is declared.
pub(super) fn known(error: &Error<'_>) -> Vec<Repair> {
    let Some(name) = names::unknown_name(error.message) else { return Vec::new() };
    if error.is_java() {
        let package = JAVA_PACKAGES.iter().find(|(_, classes)| classes.split_whitespace().any(|class| class == name));
        let repair = |(package, _): &(&str, &str)| {
            let source = edit::rename(error.source, |word| (word == name).then(|| format!("{package}.{name}")));
            error.rewritten(error.line, format!("`import {package}.{name};` is missing"), source)
        };
        return package.map(repair).into_iter().collect();
    }
    if error.says(&format!("did you mean 'std::{name}'")) || name == "string" && !error.source.contains("namespace std")
    {
        let cause = format!("`{name}` needs `std::`, or `using namespace std;`");
        return vec![error.adding("#include <string>\nusing namespace std;\n".to_owned(), cause)];
    }
    let include = error.message.split_once("it needs ").map(|(_, include)| include);
    include
        .map(|include| error.adding(format!("{include}\n"), format!("`{name}` needs {include}")))
        .into_iter()
        .collect()
}

/// For a name that some standard header may declare.
pub(super) fn any(error: &Error<'_>) -> Vec<Repair> {
    let Some(name) = names::unknown_name(error.message).filter(|_| !error.is_java()) else { return Vec::new() };
    let headers: &[&str] = if kinds::is_c_unit(error.file) { &C_HEADERS } else { &standard::HEADERS };
    let cause = format!("the #include for `{name}` is missing");
    vec![error.adding(standard::including(headers.iter().copied()), cause)]
}
