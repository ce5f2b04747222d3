//! The exports of learning management systems. All but Gradescope write the student into the name of each file.

mod blackboard;
mod brightspace;
mod canvas;
mod gradescope;
mod moodle;

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use super::node::Node;
use super::uploads::holds_program;
use super::{Cohort, Entries, Origin, Submission};
use crate::record::{Student, Submitted};
pub(super) use blackboard::refuse_unknown;

/// Canvas comes last, because its pattern is the loosest: many names hold two numbers in a row.
const NAMING: [Origin; 4] = [Origin::Moodle, Origin::Blackboard, Origin::Brightspace, Origin::Canvas];

/// What an LMS wrote into the name of a file or a folder.
#[derive(Debug, Default, PartialEq)]
struct Label {
    id: String,
    name: String,
    is_late: bool,
    /// Orders a student's attempts. It has no time zone, so it is held against a deadline only if the policy names one.
    attempt: Option<DateTime>,
    /// Empty for a folder that holds the student's files.
    file: String,
}

/// One file or folder of an export.
struct Upload {
    entry: String,
    label: Label,
    node: Node,
}

fn label(origin: Origin, entry: &str, node: &Node) -> Option<Label> {
    match origin {
        Origin::Moodle => moodle::label(entry),
        Origin::Brightspace => brightspace::label(entry),
        Origin::Blackboard if !node.is_folder() => blackboard::label(entry),
        Origin::Canvas if !node.is_folder() => canvas::label(entry),
        _ => None,
    }
}

/// How many of the entries are named in one system's way, if that is enough to take them for its export.
fn fit(origin: Origin, entries: &Entries) -> Option<usize> {
    let mut labels = Vec::new();
    let mut other_folders = 0;
    for (entry, node) in entries {
        match label(origin, entry, node) {
            Some(label) => labels.push(label),
            None => other_folders += usize::from(node.is_folder()),
        }
    }
    let is_most = labels.len() > other_folders && labels.len() * 2 >= entries.len();
    let is_lookalike = origin == Origin::Canvas && canvas::is_lookalike(&labels);
    (is_most && !is_lookalike).then_some(labels.len())
}

pub(super) fn recognise(entries: &Entries) -> Option<Origin> {
    if entries.iter().any(|(name, _)| name == gradescope::METADATA) {
        return Some(Origin::Gradescope);
    }
    let fitting = NAMING.into_iter().filter_map(|origin| Some((origin, fit(origin, entries)?)));
    fitting.min_by_key(|(_, count)| std::cmp::Reverse(*count)).map(|(origin, _)| origin)
}

impl Cohort {
    /// The error says what is not understood.
    pub(super) fn add_named_files(&mut self, entries: Entries) -> Result<(), String> {
        let mut uploads = Vec::new();
        for (entry, node) in entries {
            match label(self.origin, &entry, &node) {
                Some(label) => uploads.push(Upload { entry, label, node }),
                None if self.origin == Origin::Brightspace && entry == brightspace::INDEX => {}
                None => self.passed_over.push(format!("{entry} is not named as the rest of the export is")),
            }
        }
        match self.origin {
            Origin::Blackboard => blackboard::identify(&mut uploads)?,
            Origin::Brightspace => brightspace::identify(&mut uploads)?,
            Origin::Moodle => moodle::drop_blind_names(&mut uploads),
            _ => {}
        }
        let mut by_id: BTreeMap<String, Vec<Upload>> = BTreeMap::new();
        for upload in uploads {
            by_id.entry(upload.label.id.clone()).or_default().push(upload);
        }
        for (id, uploads) in by_id {
            self.add_student(&id, uploads);
        }
        Ok(())
    }

    /// Adds all of a student's attempts as one submission.
    fn add_student(&mut self, id: &str, uploads: Vec<Upload>) {
        let student = Student { name: uploads[0].label.name.clone(), ..Student::default() };
        let is_marked_late = uploads.iter().any(|upload| upload.label.is_late);
        let mut attempts: BTreeMap<Option<DateTime>, Entries> = BTreeMap::new();
        for Upload { label, node, .. } in uploads {
            let parts = attempts.entry(label.attempt).or_default();
            if self.origin != Origin::Blackboard || !blackboard::is_receipt(&label) {
                add_part(parts, label.file, node);
            }
        }
        for time in attempts.iter().filter(|(_, parts)| parts.is_empty()).filter_map(|(time, _)| *time) {
            self.passed_over.push(format!("the attempt by {id} of {} has no file", shown(time)));
        }
        attempts.retain(|_, parts| !parts.is_empty());
        let mut time = attempts.keys().next_back().copied().flatten();
        if attempts.len() > 1 {
            // A report that comes after the deadline does not make the program late.
            time = attempts.iter().rfind(|(_, parts)| holds_program(parts)).map_or(time, |(time, _)| *time);
            self.notes.push(format!(
                "{id} made {} uploads; the newest copy of each file is graded, as handed in at {}",
                attempts.len(),
                time.map(shown).unwrap_or_default()
            ));
        }
        self.submissions.push(Submission {
            id: id.to_owned(),
            authors: vec![(id.to_owned(), student)],
            submitted: Submitted { local_time: time, is_marked_late, ..Submitted::default() },
            uploads: attempts.into_values().collect(),
            is_renumbered: self.origin == Origin::Canvas,
        });
    }
}

fn shown(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

fn add_part(parts: &mut Entries, mut file: String, node: Node) {
    if parts.iter().any(|(name, other)| *name == file && !other.is_folder()) {
        // Two files under one name are two candidates, as a numbered copy is.
        let (stem, extension) = file.rsplit_once('.').unwrap_or((&file, ""));
        file = format!("{stem} ({}).{extension}", parts.len());
    }
    parts.push((file, node));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin_of(names: &[&str]) -> Option<Origin> {
        recognise(&names.iter().map(|&name| (name.to_owned(), Node::Memory(Vec::new().into()))).collect())
    }

    #[test]
    fn two_numbers_in_a_name_are_not_enough_for_canvas() {
        assert_eq!(origin_of(&["Project_1_2001_attempt_2026-03-01-21-26-05_a.py"]), Some(Origin::Blackboard));
        assert_eq!(origin_of(&["hw_1_00123_main.py", "hw_1_00124_main.py"]), None);
        assert_eq!(origin_of(&["ada_2026_03_chess.py", "bo_2026_03_main.py"]), None);
    }

    #[test]
    fn one_students_odd_file_name_does_not_change_what_an_export_is() {
        let names = ["ada_11_21_hw_ada_attempt_2026-03-01-21-26-05_a.py", "bo_12_22_a.py"];
        assert_eq!(origin_of(&names), Some(Origin::Canvas));
    }
}
