//! What it took to get a submission to build.

use std::collections::BTreeMap;

use crate::languages::cpp::assignment::{CallableId, ClassId};
use crate::languages::cpp::interface::Misdeclared;
use crate::languages::cpp::syntax::Sources;
use crate::record::{Finding, Location};

#[derive(Default)]
pub struct Repaired {
    pub sources: Sources,
    /// Why it did not build as handed in, first cause first.
    pub faults: Vec<BuildFault>,
    /// Members that hold a build error.
    pub lost: BTreeMap<CallableId, Finding>,
    /// Classes whose header is the solution's, each with the reason.
    pub unreadable: BTreeMap<ClassId, String>,
    pub misdeclared: Vec<Misdeclared>,
    /// Why the members of a class have no definitions, where its source is not used.
    pub(super) no_source: BTreeMap<ClassId, Finding>,
    /// How many of the faults were found before each class's header was replaced.
    pub(super) faults_before_borrowing: BTreeMap<ClassId, usize>,
}

#[derive(Clone, Debug)]
pub struct BuildFault {
    /// Absent when no one file is at fault.
    pub file: Option<String>,
    pub finding: Finding,
}

impl BuildFault {
    /// A fault of the file that the finding points at, if it points at one.
    pub fn new(finding: Finding) -> Self {
        Self { file: finding.locations.first().map(|place| place.file.clone()), finding }
    }

    /// A fault of a file as a whole.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self { file: Some(file.to_owned()), finding: Finding::new(message.into()) }
    }

    fn absorb(&mut self, other: &Self) {
        if self.file.is_none() {
            self.file.clone_from(&other.file);
        }
        let own = &mut self.finding;
        let message = &other.finding.message;
        match other.finding.locations.first() {
            Some(place) => {
                if !own.locations.iter().any(|known| known.file == place.file && known.line == place.line) {
                    let detail = message.trim_start_matches(&format!("{}:{}: ", place.file, place.line)).to_owned();
                    own.locations.push(Location { detail, ..place.clone() });
                }
            }
            None if own.message.contains(message) => {}
            None => own.message += &format!("; {message}"),
        }
    }
}

impl Repaired {
    pub(super) fn add_fault(&mut self, finding: Finding) {
        self.faults.push(BuildFault::new(finding));
    }

    /// The one fault that the build is charged for: the first, with the places of the others.
    pub fn build_fault(&self) -> Option<BuildFault> {
        let (first, others) = self.faults.split_first()?;
        let mut whole = first.clone();
        for other in others {
            whole.absorb(other);
        }
        Some(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_builds_fault_is_in_the_first_file_and_lists_each_other_place_once() {
        let located = BuildFault::new(Finding::new("b.cpp:3: error: oops").at([Location::new("b.cpp", 3)]));
        let missing = BuildFault::in_file("a.hpp", "a.hpp is missing");
        let faults = vec![missing.clone(), located.clone(), missing, located, BuildFault::in_file("c.cpp", "empty")];
        let whole = Repaired { faults, ..Repaired::default() }.build_fault().unwrap();
        assert_eq!(whole.file.as_deref(), Some("a.hpp"));
        assert_eq!(whole.finding.message, "a.hpp is missing; empty");
        let places: Vec<_> = whole.finding.locations.iter().map(|place| (place.line, place.detail.as_str())).collect();
        assert_eq!(places, [(3, "error: oops")]);
    }
}
