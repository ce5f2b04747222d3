//! A folder for each language whose functions and classes can be graded.

pub mod cpp;
pub mod python;
pub mod scala;

use crate::calls::Language;

/// A solution is taken to be in the first of these that says so.
pub static LANGUAGES: [&dyn Language; 3] = [&cpp::C, &cpp::CPP, &python::Python];
