//! Looks over a class before it is graded: whether its files can be read, and whether they are for this assignment.

use std::fs;

use anyhow::Result;
use rayon::prelude::*;

use crate::assignment::{Assignment, Folder, MANIFEST};
use crate::exit::{self, bad_input};
use crate::intake::{Inventory, Submission, Wanted};

/// This many submissions are enough to suggest an assignment.
const SAMPLE: usize = 20;

fn wanted(assignment: &Assignment) -> Wanted<'_> {
    match (assignment.calls(), assignment.build()) {
        (Some(calls), _) => calls.interface.wanted_files().map_or(Wanted::Anything, Wanted::Named),
        (_, Some(build)) if build.run.is_some() => Wanted::Anything,
        _ => Wanted::Code,
    }
}

/// A submission that cannot even be listed is left to the grader, which reports that as its own failure.
fn inventory(submission: &Submission, assignment: &Assignment) -> Option<Inventory> {
    Inventory::of(submission, &wanted(assignment)).ok()
}

/// The built-in assignments and those in the current folder, each with what `-a` would be given.
fn known_assignments() -> Vec<(String, Assignment)> {
    let entries = fs::read_dir(".").into_iter().flatten().flatten();
    let nearby = entries.filter(|entry| entry.path().join(MANIFEST).is_file());
    let mut names: Vec<_> = nearby.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.extend(Folder::built_in_names().into_iter().map(str::to_owned));
    names.sort();
    names.dedup();
    names.into_iter().filter_map(|name| Assignment::load(&name).ok().map(|loaded| (name, loaded))).collect()
}

/// The end of a sentence that names the other assignments whose files were handed in. It is empty if there are none.
pub fn suggestion(chosen: &Assignment, submissions: &[Submission]) -> String {
    let mut by_name = Vec::new();
    let mut programs = Vec::new();
    for (name, assignment) in known_assignments() {
        let mut inventories = submissions.iter().take(SAMPLE).filter_map(|work| inventory(work, &assignment));
        if assignment.name == chosen.name || !inventories.any(|inventory| inventory.has_graded_file) {
            continue;
        }
        match assignment.calls() {
            Some(calls) => by_name.extend(calls.interface.wanted_files().map(|_| format!("-a {name}"))),
            None => programs.push(format!("-a {name}")),
        }
    }
    if !by_name.is_empty() {
        format!("; the names of the files fit {}", by_name.join(" or "))
    } else if !programs.is_empty() {
        format!("; if these are whole programs, try {}", programs.join(" or "))
    } else {
        String::new()
    }
}

/// Warns of what cannot be read, and gives the reasons for each submission.
pub fn unread_files(assignment: &Assignment, submissions: &[&Submission]) -> Vec<Vec<String>> {
    let inventories: Vec<_> = submissions.par_iter().map(|submission| inventory(submission, assignment)).collect();
    let mut all = Vec::new();
    for (submission, inventory) in submissions.iter().zip(inventories) {
        let (refusal, unread) = inventory.map(|it| (it.refusal, it.unread)).unwrap_or_default();
        if let Some(reason) = &refusal {
            exit::say(format_args!("warning: {} earns nothing, because {reason}", submission.id));
        }
        for reason in &unread {
            exit::say(format_args!("warning: {}: {reason}", submission.id));
        }
        all.push(refusal.into_iter().chain(unread).collect());
    }
    all
}

/// Fails if work was read and none of it has a graded file, since everyone would get 0.
pub fn check(assignment: &Assignment, submissions: &[Submission]) -> Result<()> {
    let mut is_any_read = false;
    for inventory in submissions.iter().filter_map(|submission| inventory(submission, assignment)) {
        if inventory.has_graded_file {
            return Ok(());
        }
        is_any_read |= inventory.refusal.is_none();
    }
    if !is_any_read {
        return Ok(());
    }
    let files = match wanted(assignment) {
        Wanted::Named(names) => names.join(", "),
        Wanted::Code | Wanted::Anything => "the source of a program".to_owned(),
    };
    Err(bad_input(format!(
        "nobody handed in any file that {} grades ({files}), so nothing was graded{}",
        assignment.name,
        suggestion(assignment, submissions)
    )))
}
