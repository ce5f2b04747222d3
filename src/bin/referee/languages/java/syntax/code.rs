//! What a body or an initialiser holds.

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Type, Variable};
use crate::source::Span;

/// The name under which a constructor is called.
pub const CONSTRUCTOR: &str = "<init>";
#[derive(Clone, Debug, PartialEq)]
pub enum Receiver {
    This,
    Super,
    Typed(Type),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    pub on: Receiver,
    /// Of its arguments, where that is known.
    pub count: Option<usize>,
}

/// What looks like one of the classic mistakes.
#[derive(Clone, Debug, PartialEq)]
pub enum Sign {
    /// `==` or `!=` has an object on both sides.
    ComparesByIdentity,
    DividesWholeNumbers,
    /// A local variable has the name of this field.
    HidesField(String),
    /// As in `name = name`.
    AssignsToItself(String),
    /// A second name is given to this array or collection.
    Aliases(String),
    /// A for-each loop adds to, or removes from, what it runs over.
    ChangesInItsLoop(String),
}

#[derive(Clone, Default)]
pub struct Code {
    pub span: Span,
    pub calls: Vec<Call>,
    /// Each name that is no local variable's, with the first line that has it.
    pub names: BTreeMap<String, usize>,
    /// Each kind of node of the syntax tree, with the first line that has one.
    pub kinds: BTreeMap<&'static str, usize>,
    /// Its parameters and local variables, each with its line.
    pub locals: Vec<(Variable, usize)>,
    /// The variables that it compares with null.
    pub null_tested: BTreeSet<String>,
    /// Each field that is given a variable as it is, with that variable.
    pub stored: Vec<(String, String)>,
    /// It may change something other than its own variables.
    pub has_effects: bool,
    /// It does nothing, returns a literal, or only throws.
    pub is_stub: bool,
    pub is_plain_getter: bool,
    /// It has a `return`, and each gives `this`.
    pub returns_this: bool,
    pub signs: Vec<(Sign, usize)>,
}

impl Code {
    pub fn local(&self, name: &str) -> Option<&Variable> {
        self.locals.iter().map(|(variable, _)| variable).find(|variable| variable.name == name)
    }

    pub fn calls(&self, name: &str) -> bool {
        self.calls.iter().any(|call| call.name == name)
    }
}
