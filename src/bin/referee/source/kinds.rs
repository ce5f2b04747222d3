//! Tells files apart by their extensions, as far as that is needed before a language is known.

use crate::files::extension;

pub fn is_header(file: &str) -> bool {
    matches!(extension(file).as_str(), "h" | "hpp" | "hh" | "hxx" | "h++" | "tpp" | "ipp" | "inl")
}

pub fn is_c_unit(file: &str) -> bool {
    file.ends_with(".c")
}

/// A capital `.C` is C++, as it is to the compiler.
pub fn is_cpp_unit(file: &str) -> bool {
    matches!(extension(file).as_str(), "cpp" | "cc" | "cxx") || file.ends_with(".C")
}

pub fn is_unit(file: &str) -> bool {
    is_c_unit(file) || is_cpp_unit(file)
}

pub fn is_source(file: &str) -> bool {
    is_header(file) || is_unit(file)
}
