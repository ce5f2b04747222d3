//! How a language spells what the engine has found, and what their spellings share.

use std::collections::BTreeMap;

use crate::manifest::tables::Tables;
use crate::model::{Fault, FieldId, Limit, OperationId, Slot, Step, Value};

pub trait Notation: Sync {
    fn words(&self) -> Words;
    /// The script as code that a student can paste.
    fn script(&self, script: &[Step]) -> String;
    fn value(&self, value: &Value, holder: Holder) -> String;
    fn parameter(&self, operation: OperationId, place: usize) -> String;
    fn field(&self, field: FieldId) -> String;
    /// There is none where the two results are best shown whole.
    fn contrast(&self, expected: &Value, actual: &Value) -> Option<Contrast>;
    /// What a call did wrong with an argument, where its value afterwards would not say.
    fn mishandled(&self, operation: OperationId, place: usize, expected: &Value, actual: &Value) -> Option<String>;
    /// What a call did, to follow its name.
    fn fault(&self, fault: &Fault) -> String;
}

pub struct Words {
    pub standard_output: &'static str,
    /// The verb for an exception, as in "it throws" and "it threw".
    pub throws: &'static str,
    pub threw: &'static str,
    /// What begins a comment in a script.
    pub comment: &'static str,
}

/// What holds a value, for a language that spells it by its declared type.
#[derive(Clone, Copy)]
pub enum Holder {
    Result(OperationId),
    Argument(OperationId, usize),
    Field(FieldId),
    File,
}

/// The part of a large result that shows what is wrong with it.
pub struct Contrast {
    pub place: String,
    pub expected: String,
    pub actual: String,
}

/// A variable for each object of a script: the first letter of its class, with a number from the second on.
pub fn variable_names<'c>(classes: impl Iterator<Item = (Slot, &'c str)>) -> BTreeMap<Slot, String> {
    let mut names: BTreeMap<Slot, String> = BTreeMap::new();
    for (slot, class) in classes {
        let letter: String = class.chars().take(1).flat_map(char::to_lowercase).collect();
        let count = names.values().filter(|name| name.starts_with(&letter)).count();
        names.insert(slot, if count == 0 { letter } else { format!("{letter}{}", count + 1) });
    }
    names
}

/// What a call did, to follow its name. There are no words for a fault that only its language can describe.
pub fn describe_fault(fault: &Fault, tables: &Tables) -> Option<String> {
    Some(match fault {
        Fault::Exceeded(limit) => {
            let cause = match limit {
                Limit::Cpu => "did not return, because of an endless loop or a very slow method",
                Limit::Wall => "did not return",
                Limit::Memory => "used too much memory, perhaps in an endless loop",
                Limit::Output => "printed or returned too much",
                Limit::Processes | Limit::Disk => "used too much",
            };
            format!("{cause}: it went over {}", tables.limits.describe(*limit))
        }
        Fault::Assertion(what) => format!("failed an assertion{what}"),
        Fault::OutOfTime => format!("went over the time budget of {} s for one submission", tables.budget_seconds),
        Fault::Unrepeatable => "does not do the same twice".to_owned(),
        Fault::RuledOut => "is called in a way that does not count".to_owned(),
        _ => return None,
    })
}
