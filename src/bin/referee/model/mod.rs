//! The vocabulary that the engine and the languages share.
//!
//! An [`Api`] says what can be called. A [`Script`] is a list of such calls, and a [`Trace`] is what each one did. A
//! [`Subject`] turns scripts into traces: the reference is one, and a student's work is another.

mod api;
pub mod decimal;
pub mod draws;
mod fault;
pub mod ids;
pub mod script;
mod shape;
mod subject;
mod trace;
mod traits;
mod types;
mod value;

pub use api::{Action, Api, Callable, Callables, Domain, Field, Operation, Parameter, Passing};
pub use fault::{Fault, Limit, MemoryError};
pub use ids::{CallableId, ClassId, EnumId, FieldId, ObjectType, OperationId, RecordId, Slot, TraitId};
pub use script::{Script, Step};
pub use shape::{Constants, Shape};
pub use subject::{AllSourceFacts, Body, Run, RunOptions, SourceFacts, Subject};
pub use trace::{Observation, Outcome, Reading, Trace, refuse};
pub use traits::{Trait, TraitKind, Traits};
pub use types::{Type, Width};
pub use value::{Real, Tag, Tolerance, Value};
