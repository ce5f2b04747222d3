//! Grades whole programs. `building` takes a submission to a program, `running` runs it, and `games` or `scripts`
//! judges its `output`.

mod building;
pub mod games;
mod output;
mod running;
pub mod scripts;

pub use building::{ProgramGrader, builder, with_sources};
