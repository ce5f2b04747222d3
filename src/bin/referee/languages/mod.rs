//! A folder for each language. Only this file names them, and none imports another.

pub mod cpp;
mod java;
pub mod python;
mod rust;
mod scala;
#[cfg(test)]
mod tests;

use crate::building::ProgramLanguage;
use crate::calls::Language;
use crate::files::extension;
use crate::source::Syntax;
use crate::source::tokens::Token;

/// A solution is taken to be in the first of these that says so.
pub static LANGUAGES: [&dyn Language; 4] = [&cpp::C, &cpp::CPP, &java::Java, &python::Python];

/// A whole program is taken to be in the first of these that has a recipe for it.
pub static PROGRAM_LANGUAGES: [&dyn ProgramLanguage; 6] =
    [&rust::Rust, &cpp::programs::C, &cpp::programs::CPP, &java::Java, &scala::Scala, &python::Python];

/// Absent unless the text of this file can be repaired and mutated.
pub fn syntax_of(file: &str) -> Option<&'static dyn Syntax> {
    PROGRAM_LANGUAGES.iter().filter_map(|language| language.about().syntax).find(|syntax| syntax.owns(file))
}

/// That order, as students are told it.
pub fn search_order() -> String {
    let mut order = PROGRAM_LANGUAGES.map(|language| language.about().program_files).to_vec();
    order.dedup();
    format!("`run.sh`; {}", order.join("; "))
}

/// The languages that have a `Syntax`, as users are told them.
pub const COMPARED: &str = "C, C++, Java or Python";

/// The same as `syntax_of`, for a notebook too.
pub fn compared_as(file: &str) -> Option<&'static dyn Syntax> {
    if extension(file) == "ipynb" { Some(&python::Python) } else { syntax_of(file) }
}

/// `code` is what `Syntax::code` gives for the file.
pub fn tokens<'a>(path: &str, code: &'a str) -> Vec<Token<'a>> {
    compared_as(path).map(|syntax| syntax.tokens(code)).unwrap_or_default()
}
