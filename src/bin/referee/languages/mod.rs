//! A folder for each language whose functions and classes can be graded.

pub mod cpp;
mod findings;
pub mod python;
pub mod scala;

use crate::model::{CallableId, Fault, FieldId, OperationId, Step, Value};
use crate::record::Location;

/// A line of the solution that has a statement.
pub struct Line {
    pub location: Location,
    pub function: String,
    pub is_reached: bool,
}

/// A transcript, as far as the script could be read and run.
#[derive(Default)]
pub struct Replayed {
    pub transcript: Vec<u8>,
    /// The line at which it stopped, and why.
    pub error: Option<(usize, String)>,
}

/// How a language spells what the engine has found.
trait Notation {
    /// The script as code that a student can paste.
    fn script(&self, script: &[Step]) -> String;
    /// A name that tells the callable from its overloads.
    fn name(&self, callable: CallableId) -> String;
    /// Its name as the subject of a check.
    fn subject(&self, callable: CallableId) -> String;
    /// Which overload it is, where the id of its check does not say.
    fn overload(&self, callable: CallableId) -> Option<String>;
    fn rule(&self, callable: CallableId) -> Option<String>;
    fn result(&self, operation: OperationId, value: &Value) -> String;
    fn parameter(&self, operation: OperationId, place: usize) -> String;
    fn argument(&self, operation: OperationId, place: usize, value: &Value) -> String;
    /// What a call did wrong with an argument, where its value afterwards would not say.
    fn mishandled(&self, _: OperationId, _place: usize, _expected: &Value, _actual: &Value) -> Option<String> {
        None
    }
    fn field_name(&self, field: FieldId) -> String;
    fn field_value(&self, field: FieldId, value: &Value) -> String;
    /// What a call did, to follow its name.
    fn fault(&self, fault: &Fault) -> String;
    fn standard_output(&self) -> &str;
    /// The verb for an exception.
    fn threw(&self) -> &str {
        "threw"
    }
}
