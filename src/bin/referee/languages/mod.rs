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

/// A solution is taken to be in the first of these that says so.
pub static LANGUAGES: [&dyn Language; 3] = [&cpp::C, &cpp::CPP, &python::Python];

/// A whole program is taken to be in the first of these that has a recipe for it.
pub static PROGRAM_LANGUAGES: [&dyn ProgramLanguage; 6] =
    [&rust::Rust, &cpp::programs::C, &cpp::programs::CPP, &java::Java, &scala::Scala, &python::Python];

/// That order, as students are told it.
pub const SEARCH: &str = "`run.sh`; `Cargo.toml`; `.c` or `.cpp` files (all together, with `-Wall`); `.java` files; \
    `.scala` files (in an sbt project, only `src/main/scala`); `main.py` or a lone `.py` file";
