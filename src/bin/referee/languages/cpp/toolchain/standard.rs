//! The headers of the standard library. What each one declares is only ever asked of the compiler.

/// A header comes after those that it includes, so the first to declare a name is the one that is meant to.
#[rustfmt::skip]
pub const HEADERS: [&str; 56] = [
    "cstddef", "climits", "cfloat", "cstdint", "cassert", "cctype", "cerrno", "cstring", "cstdlib", "cstdio", "ctime",
    "initializer_list", "type_traits", "limits", "typeinfo", "exception", "new", "utility", "tuple", "array",
    "string_view", "string", "stdexcept", "algorithm", "cmath", "numeric", "optional", "variant", "any",
    "vector", "list", "forward_list", "deque", "stack", "queue", "set", "map", "unordered_set", "unordered_map",
    "bitset", "iostream", "sstream", "fstream", "iterator", "memory", "functional", "locale", "iomanip",
    "chrono", "complex", "valarray", "random", "mutex", "thread", "filesystem", "regex",
];

/// An `#include` for each header, which a library that lacks the header skips.
pub fn including<'a>(headers: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for header in headers {
        text += &format!("#if __has_include(<{header}>)\n#include <{header}>\n#endif\n");
    }
    text
}
