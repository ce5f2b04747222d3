//! Keeps a header that was borrowed from the solution out of the findings.

use std::collections::BTreeSet;

use super::Salvaged;
use crate::languages::cpp::assignment::{Access, ClassAssignment, ClassId};
use crate::languages::cpp::syntax::outline::Outline;
use crate::record::Finding;
use crate::source::{Sources, lexer};

/// The names in the solution's header of a class that neither the assignment nor the student's files have.
fn private_names(assignment: &ClassAssignment, class: ClassId, submitted: &Sources) -> BTreeSet<String> {
    let header = &assignment.classes[class].header;
    let outline = Outline::of(&Sources::from([(header.clone(), assignment.solution[header].clone())]));
    let mut names: BTreeSet<_> = outline.variables.into_iter().map(|variable| variable.name).collect();
    let helpers = outline.functions.into_iter().filter(|function| function.access != Some(Access::Public));
    names.extend(helpers.map(|function| function.name));
    names.extend(outline.classes.into_iter().map(|class| class.name));
    names.retain(|name| {
        assignment.classes.iter().all(|class| class.name != *name)
            && assignment.fields.iter().all(|field| field.name != *name)
            && assignment.constants.iter().all(|constant| constant.name != *name)
    });
    for word in submitted.values().flat_map(|source| lexer::words(source)) {
        names.remove(word);
    }
    names
}

impl Salvaged {
    /// Gives the reason why a header was borrowed in place of each error that would show the solution's private
    /// names, or that only says that the student chose others.
    pub(super) fn hide_borrowed_headers(&mut self, assignment: &ClassAssignment, submitted: &Sources) {
        for (&id, reason) in &self.replaced.unreadable {
            let class = &assignment.classes[id];
            let private = private_names(assignment, id, submitted);
            let chooses_fields = assignment.fields_of(id).next().is_none();
            let is_due_to_header = |finding: &Finding| {
                let mut words = finding.message.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_');
                let is_in_source = finding.locations.iter().any(|place| place.file == class.source);
                (chooses_fields && is_in_source) || words.any(|word| private.contains(word))
            };
            let since_borrowed = self.faults_before_borrowing[&id];
            let faults = self.faults[since_borrowed..].iter_mut().map(|fault| &mut fault.finding);
            let hidden = self.replaced.misdeclared.iter_mut().map(|hidden| &mut hidden.finding);
            for finding in faults.chain(hidden).chain(self.lost.values_mut()) {
                if is_due_to_header(finding) {
                    *finding = Finding::new(reason);
                }
            }
        }
    }
}
