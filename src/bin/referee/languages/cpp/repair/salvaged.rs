//! What it took to get a submission to build.

use std::collections::BTreeMap;

use crate::languages::cpp::assignment::{CallableId, ClassId};
use crate::languages::cpp::interface::Replaced;
use crate::record::{Finding, Location};
use crate::source::Sources;

#[derive(Default)]
pub struct Salvaged {
    pub sources: Sources,
    /// Why it did not build as handed in, first cause first.
    pub faults: Vec<BuildFault>,
    /// Members that hold a build error.
    pub lost: BTreeMap<CallableId, Finding>,
    pub replaced: Replaced,
    /// Why the members of a class have no definitions, where its source is not used.
    pub(super) no_source: BTreeMap<ClassId, Finding>,
    /// How many of the faults were found before each class's header was replaced.
    pub(super) faults_before_borrowing: BTreeMap<ClassId, usize>,
}

#[derive(Clone, Debug, PartialEq)]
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

    /// A fault whose message begins with its place.
    pub fn at(file: &str, line: usize, detail: String) -> Self {
        Self::new(Finding::new(format!("{file}:{line}: {detail}")).at([Location::new(file, line)]))
    }

    /// A fault of a file as a whole.
    pub fn in_file(file: &str, finding: Finding) -> Self {
        Self { file: Some(file.to_owned()), finding }
    }

    pub fn with_hint(mut self, hint: Option<&str>) -> Self {
        self.finding.message.extend(hint.map(|hint| format!(" ({hint})")));
        self
    }
}

impl Salvaged {
    pub(super) fn add_fault(&mut self, finding: Finding) {
        self.faults.push(BuildFault::new(finding));
    }

    pub(super) fn add_fault_in(&mut self, file: &str, message: impl Into<String>) {
        self.faults.push(BuildFault::in_file(file, Finding::new(message)));
    }

    /// The one fault that the build is charged for: the first, with the places of the others.
    pub fn build_fault(&self) -> Option<BuildFault> {
        let mut whole = self.faults.first()?.clone();
        whole.file = self.faults.iter().find_map(|fault| fault.file.clone());
        let own = &mut whole.finding;
        for (index, other) in self.faults.iter().enumerate().skip(1) {
            match other.finding.locations.first() {
                Some(place) if own.locations.iter().any(|it| it.file == place.file && it.line == place.line) => {}
                Some(place) => {
                    let detail = other.finding.after_its_place().unwrap_or(&other.finding.message);
                    own.locations.push(Location::with_detail(&place.file, place.line, detail));
                }
                None if self.faults[..index].iter().any(|earlier| earlier.finding == other.finding) => {}
                None => own.message += &format!("; {}", other.finding.message),
            }
        }
        Some(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_builds_fault_is_in_the_first_file_and_lists_each_other_place_once() {
        let located = BuildFault::at("b.cpp", 3, "error: oops".to_owned());
        let missing = BuildFault::in_file("a.hpp", Finding::new("a.hpp is missing"));
        let faults = vec![
            missing.clone(),
            located.clone(),
            missing,
            located,
            BuildFault::in_file("c.cpp", Finding::new("empty")),
        ];
        let whole = Salvaged { faults, ..Salvaged::default() }.build_fault().unwrap();
        assert_eq!(whole.file.as_deref(), Some("a.hpp"));
        assert_eq!(whole.finding.message, "a.hpp is missing; empty");
        let places: Vec<_> = whole.finding.locations.iter().map(|place| (place.line, place.detail.as_str())).collect();
        assert_eq!(places, [(3, "error: oops")]);
    }
}
