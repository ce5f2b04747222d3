//! One thing that is wrong with a program's answer.

use crate::programs::verdict::{Flaw, Way};

pub struct Complaint {
    pub feature: &'static str,
    pub message: String,
    pub stops: bool,
    pub possible_causes: Vec<Flaw>,
    /// Which grid, and which square.
    pub marks: Vec<(usize, usize)>,
}

impl Complaint {
    pub fn new(feature: &'static str, message: impl Into<String>) -> Self {
        Self { feature, message: message.into(), stops: false, possible_causes: Vec::new(), marks: Vec::new() }
    }

    /// The game cannot be followed after it.
    pub fn stopping(self) -> Self {
        Self { stops: true, ..self }
    }

    /// A fault in one of `features` would explain it.
    pub fn unless(mut self, features: &[&str]) -> Self {
        self.possible_causes.extend(features.iter().map(|feature| Flaw::new(feature, Way::Other, None)));
        self
    }
}
