//! How one step differs from the reference.

use std::mem::discriminant;

use super::rounding;
use crate::model::{Fault, Limit, Operation, Outcome, Reading, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Fault(Fault),
    Outcome {
        expected: Outcome,
        actual: Outcome,
    },
    Printed {
        expected: Vec<u8>,
        actual: Vec<u8>,
    },
    Output {
        parameter: usize,
        expected: Value,
        actual: Value,
    },
    File {
        name: String,
        expected: Vec<u8>,
        actual: Option<Vec<u8>>,
    },
    Field {
        expected: Reading,
        actual: Option<Value>,
    },
    Leak,
    TwinRows,
    /// It went wrong only in a run that held some of the solution, of which nothing may be shown.
    Withheld,
}

impl Symptom {
    pub fn is_like(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self.is_endless_loop() == other.is_endless_loop()
    }

    /// Whether it holds a value or a text that came from the run.
    pub fn has_details(&self) -> bool {
        match self {
            Self::Fault(fault) => matches!(fault, Fault::Uncaught(_) | Fault::Assertion(_)),
            Self::Leak | Self::TwinRows | Self::Withheld => false,
            _ => true,
        }
    }

    /// Whether the call came back as it should, with another value.
    pub fn is_another_value(&self) -> bool {
        match self {
            Self::Outcome { expected: Outcome::Returned(value), actual: Outcome::Returned(_) } => {
                !matches!(value, Value::Bool(_))
            }
            other => matches!(other, Self::Output { .. }),
        }
    }

    pub fn is_endless_loop(&self) -> bool {
        *self == Self::Fault(Fault::Exceeded(Limit::Cpu))
    }

    /// What should have been printed and what was, to the screen or to a stream.
    pub fn printed(&self, operation: Option<&Operation>) -> Option<(&[u8], &[u8])> {
        match self {
            Self::Printed { expected, actual } => Some((expected, actual)),
            Self::Output { parameter, expected: Value::Text(expected), actual: Value::Text(actual) } => {
                operation.is_none_or(|it| it.parameters[*parameter].is_printed_to).then_some((expected, actual))
            }
            _ => None,
        }
    }

    pub fn is_rounding(&self) -> bool {
        match self {
            Self::Printed { expected, actual } => rounding::is_all_that_differs(expected, actual),
            Self::Outcome { expected: Outcome::Returned(expected), actual: Outcome::Returned(actual) } => {
                rounding::is_all_that_differs_within(expected, actual)
            }
            _ => false,
        }
    }

    /// Whether provoking it again would take long, however the run is hurried.
    pub fn is_costly(&self) -> bool {
        matches!(self, Self::Fault(Fault::Exceeded(Limit::Wall | Limit::Processes | Limit::Disk)))
    }
}
