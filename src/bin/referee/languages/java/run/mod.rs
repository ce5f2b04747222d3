//! The subjects that run Java: the solution, its mutants and a student's work.

mod facts;
mod mutated;
mod reference;
mod session;
mod student;
mod substitute;
mod trace;

pub use facts::{helpers, holders};
pub use mutated::Family;
pub use reference::Reference;
pub use session::{Role, Session};
pub use student::Student;
