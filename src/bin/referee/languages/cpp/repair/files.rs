//! What is done about a file as a whole: one that is absent, that met with an accident, or that is beyond repair.

use anyhow::Result;

use super::{BuildFault, Repairer};
use crate::intake::SubmittedFiles;
use crate::languages::cpp::assignment::ClassId;
use crate::languages::cpp::driver;
use crate::languages::cpp::syntax::{preprocessor, templates};
use crate::record::Finding;
use crate::source::{accidents, lexer};

/// Why a file holds no code, if it holds none.
fn why_unusable(submitted: &SubmittedFiles, file: &str) -> Option<String> {
    if let Some(reason) = submitted.absent.get(file) {
        return Some(reason.clone());
    }
    lexer::code(submitted.files.get(file)?).is_empty().then(|| format!("{file} is empty"))
}

impl Repairer<'_> {
    pub(super) fn replace_absent_files(&mut self, submitted: &SubmittedFiles) {
        let assignment = self.builder.assignment;
        for file in assignment.files() {
            let Some(reason) = submitted.absent.get(file).or(submitted.misnamed.get(file)) else { continue };
            if submitted.files.is_empty() {
                self.repaired.add_fault(Finding::new(reason));
            } else {
                self.repaired.add_fault_in(file, reason);
            }
        }
        for (id, class) in assignment.classes.iter_enumerated() {
            let is_left_apart = driver::included_sources(assignment, &submitted.files).contains(&class.source.as_str());
            if is_left_apart && templates::is_included_source(&assignment.solution, &class.source) {
                let directive = preprocessor::include_of(&class.header, &class.source);
                let message = format!(
                    "{} must end with {directive}, since a template is compiled where it is used",
                    class.header
                );
                self.repaired.add_fault_in(&class.header, message);
            }
            if let Some(reason) = why_unusable(submitted, &class.source) {
                self.repaired.no_source.insert(id, Finding::new(reason));
            }
            if let Some(reason) = why_unusable(submitted, &class.header) {
                if submitted.files.contains_key(&class.header) {
                    self.repaired.add_fault_in(&class.header, &reason);
                }
                self.borrow_header(id, reason);
            }
        }
    }

    /// An accident that the compiler accepts costs nothing, but would still mislead whatever reads the code here.
    pub(super) fn undo_accidents(&mut self) -> Result<()> {
        let before = self.repaired.sources.clone();
        let mut faults = Vec::new();
        for (file, source) in &mut self.repaired.sources {
            let undone = accidents::undo(source);
            for (accident, line) in undone.accidents {
                faults.push(BuildFault::at(file, line, accident.describe().to_owned()));
            }
            *source = undone.source;
        }
        if !faults.is_empty() && self.builder.compile_units(&before)?.is_err() {
            self.repaired.faults.extend(faults);
        }
        Ok(())
    }

    /// Puts the solution's header in place of the student's.
    pub(super) fn borrow_header(&mut self, class: ClassId, reason: String) {
        let assignment = self.builder.assignment;
        let header = &assignment.classes[class].header;
        self.repaired.sources.insert(header.clone(), assignment.solution[header].clone());
        self.repaired.replaced.unreadable.insert(class, reason);
        self.repaired.faults_before_borrowing.insert(class, self.repaired.faults.len());
    }

    /// Stops using `file`, or else the file likeliest to be at fault. Says whether any was left to give up.
    pub(super) fn give_up(&mut self, file: &str, finding: Finding) -> bool {
        let is_students_own = !self.builder.assignment.files().contains(&file);
        if is_students_own && self.repaired.sources.remove(file).is_some() {
            return true;
        }
        let Some((id, name)) = self.likeliest_at_fault(file) else { return false };
        if name == self.builder.assignment.classes[id].header {
            self.borrow_header(id, format!("{name} could not be used: {}", finding.message));
        } else {
            self.repaired.sources.remove(&name);
            self.repaired.no_source.insert(id, finding);
        }
        true
    }

    /// One of the student's files that are still used, with its class.
    fn likeliest_at_fault(&self, failing: &str) -> Option<(ClassId, String)> {
        let classes = &self.builder.assignment.classes;
        let repaired = &self.repaired;
        let included = preprocessor::reachable(&repaired.sources, failing);
        let mut in_use = Vec::new();
        for (id, class) in classes.iter_enumerated() {
            if repaired.sources.contains_key(&class.source) {
                in_use.push((id, &class.source));
            }
        }
        // A header that made its own source fail is the likeliest to make the next file fail too.
        let mut suspects = Vec::new();
        for (id, class) in classes.iter_enumerated().filter(|(id, _)| !repaired.replaced.unreadable.contains_key(id)) {
            in_use.push((id, &class.header));
            let may_be_included = included.contains(class.header.as_str()) || included.len() == 1;
            if may_be_included && repaired.no_source.contains_key(&id) {
                suspects.push((id, &class.header));
            }
        }
        in_use.retain(|(id, file)| {
            let is_borrowed = repaired.replaced.unreadable.contains_key(id) && classes[*id].header == **file;
            !is_borrowed && !self.builder.assignment.is_provided(file)
        });
        suspects.retain(|suspect| in_use.contains(suspect));
        let candidates = if suspects.is_empty() { in_use } else { suspects };
        let (id, name) = candidates.into_iter().min_by_key(|(_, name)| *name != failing)?;
        Some((id, name.clone()))
    }
}
