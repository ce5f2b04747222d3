//! Assignments of C or C++ functions and classes.

mod api;
mod callbacks;
mod files;
mod members;
mod model;
mod parts;
mod rubric;
mod rulings;
pub mod schema;
mod shapes;
mod type_names;
mod types;
pub mod validate;
mod values;
mod written;
pub mod written_tests;

pub use model::*;
pub use parts::Part;
pub use type_names::last_part;
pub use types::{Enumeration, Handle, Passing, Returns, Struct, StructField, Types};
