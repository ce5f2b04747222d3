//! What the page asks to change, and whether that may be entered in the log.

use serde::Deserialize;

use super::history;
use super::reply::Refusal;
use crate::course::decisions::sheet::Reader;
use crate::course::decisions::{ADJUSTMENT, COMMENT, Comment, Decision, Entry, Given, Item, Log, Mark, Ruling};
use crate::points::Points;
use crate::report::row::Row;
use crate::results::live::Class;

const LONGEST_TEXT: usize = 10_000;
const LONGEST_NAME: usize = 100;

#[derive(Deserialize)]
pub struct Change {
    pub who: String,
    /// How many entries the log had when the page got what it shows.
    pub seen: usize,
    /// The key of the student who is open, and the code of the work that is shown.
    pub student: Option<String>,
    pub work: Option<String>,
    #[serde(flatten)]
    pub wish: Wish,
}

/// Numbers come as they were typed, and are read as those of a sheet are.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Wish {
    Mark { column: String, value: String },
    Review { row: String, done: bool },
    Apply { item: String, applied: bool },
    Comment { comment: String, file: String, line: usize, text: String },
    Confirm,
    Item { item: String, row: String, text: String, cost: String },
    Fault { fault: String, comment: String, cost: String },
    Undo { entry: String },
}

fn limited(text: &str, most: usize) -> Result<String, Refusal> {
    if text.chars().count() > most {
        return Err(Refusal::invalid(format_args!("this is longer than the limit of {most} characters")));
    }
    Ok(text.trim().to_owned())
}

pub fn name_of(who: &str) -> Result<String, Refusal> {
    Some(limited(who, LONGEST_NAME)?).filter(|who| !who.is_empty()).ok_or_else(|| Refusal::invalid("give your name"))
}

fn number(class: &Class<'_>, typed: &str, column: &str) -> Result<Option<f64>, Refusal> {
    let manifest = &class.dir.manifest;
    let reader = Reader { manual: &manifest.manual, max_score: manifest.max_score, student: &|_| None };
    match typed.trim() {
        "" => Ok(None),
        typed => match reader.given(typed, column).map_err(Refusal::invalid)? {
            Given::Number(number) => Ok(Some((number * 100.0).round() / 100.0)),
            _ => Ok(None),
        },
    }
}

fn known_row(class: &Class<'_>, name: String) -> Result<String, Refusal> {
    let is_known = name.is_empty() || class.dir.manifest.manual.iter().any(|row| row.name == name);
    if is_known { Ok(name) } else { Err(Refusal::conflict(format_args!("the assignment has no row `{name}`"))) }
}

/// An edit keeps the place of the comment that it replaces, which may be in earlier work.
fn comment(class: &Class<'_>, student: &str, mut comment: Comment) -> Result<Comment, Refusal> {
    let earlier = class.dir.log.about(Some(student)).rev().find_map(|entry| match &entry.decision {
        Decision::Comment(earlier) if earlier.id == comment.id => Some(earlier),
        _ => None,
    });
    if let Some(earlier) = earlier {
        return Ok(Comment { text: comment.text, ..earlier.clone() });
    }
    let record = class.record(student)?;
    let line = record.sources.get(&comment.file).and_then(|text| text.lines().nth(comment.line.checked_sub(1)?));
    line.ok_or_else(|| Refusal::invalid("the submission has no such line"))?.trim().clone_into(&mut comment.source);
    Ok(comment)
}

fn ruling(class: &Class<'_>, fault: String, comment: String, cost: &str) -> Result<Ruling, Refusal> {
    let known = class.rows.iter().flat_map(|row| &row.faults).find(|known| known.key == fault);
    let earlier = class.dir.log.rulings().into_iter().find(|earlier| earlier.fault == fault);
    let title = known.map(|it| &it.title).or(earlier.map(|it| &it.title));
    let title = title.ok_or_else(|| Refusal::conflict("nobody has this fault now"))?.clone();
    // A cost is a deduction, however it is signed.
    let cost = number(class, cost, "Cost")?.map(|cost| Points::try_from(cost.abs())).transpose();
    Ok(Ruling { fault, title, comment, cost: cost.map_err(Refusal::invalid)? })
}

/// A bare number is taken off, and only one with a plus is added.
fn points_of_item(class: &Class<'_>, cost: &str) -> Result<f64, Refusal> {
    let size = number(class, cost, "Cost")?.unwrap_or_default().abs();
    Ok(if cost.trim().starts_with('+') || size == 0.0 { size } else { -size })
}

/// Fails unless undoing an entry would change just what that entry did.
fn check_undo(log: &Log, entry: &Entry) -> Result<(), Refusal> {
    if !history::can_be_undone(entry) {
        return Err(Refusal::invalid("this comes from the policy or from grading, so it cannot be undone here"));
    }
    if log.is_undone(entry) {
        return Err(Refusal::conflict("this has been undone already"));
    }
    if let Some(later) = log.overtaken_by(entry) {
        return Err(Refusal::conflict(format_args!("{} has changed this since; undo that first", later.who)));
    }
    if let Decision::Item(item) = &entry.decision {
        let is_its_making = log.about(None).find(|it| it.decision.target() == entry.decision.target()) == Some(entry);
        if is_its_making && !log.holders(&item.id).is_empty() {
            return Err(Refusal::conflict("students have this item; to take it from all of them, delete it"));
        }
    }
    Ok(())
}

impl Change {
    /// The student whom the change is about, if it is about one, and the decision.
    pub fn checked(self, class: &Class<'_>, open: Option<&Row>) -> Result<(Option<String>, Decision), Refusal> {
        let log = &class.dir.log;
        let student = || open.map(|row| row.id.as_str()).ok_or_else(|| Refusal::invalid("no student is open"));
        let decision = match self.wish {
            Wish::Undo { entry } => {
                let undone = log.get(&entry).ok_or_else(Refusal::not_found)?;
                check_undo(log, undone)?;
                return Ok((undone.student.clone(), Decision::Undo { entry }));
            }
            Wish::Mark { column, value } if column == COMMENT => {
                let text = Some(limited(&value, LONGEST_TEXT)?).filter(|text| !text.is_empty());
                Decision::Mark(Mark { column, value: text.map_or(Given::Withdrawn, Given::Text), sheet: None })
            }
            Wish::Mark { column, value } => {
                let value = number(class, &value, &column)?.map_or(Given::Withdrawn, Given::Number);
                let column = if column == ADJUSTMENT { column } else { known_row(class, column)? };
                Decision::Mark(Mark { column, value, sheet: None })
            }
            Wish::Review { row, done } => Decision::Review { row: known_row(class, row)?, is_done: done },
            Wish::Apply { item, applied } if log.items().iter().any(|known| known.id == item) => {
                Decision::Apply { item, is_applied: applied }
            }
            Wish::Apply { .. } => return Err(Refusal::conflict("this item has been deleted")),
            Wish::Comment { comment: id, file, line, text } => {
                let (id, text) = (limited(&id, LONGEST_NAME)?, limited(&text, LONGEST_TEXT)?);
                Decision::Comment(comment(class, student()?, Comment { id, file, line, source: String::new(), text })?)
            }
            Wish::Confirm => Decision::Confirm,
            Wish::Item { item, row, text, cost } => Decision::Item(Item {
                id: limited(&item, LONGEST_NAME)?,
                row: known_row(class, row)?,
                text: limited(&text, LONGEST_TEXT)?,
                points: points_of_item(class, &cost)?,
            }),
            Wish::Fault { fault, comment, cost } => {
                Decision::Fault(ruling(class, fault, limited(&comment, LONGEST_TEXT)?, &cost)?)
            }
        };
        let is_of_class = matches!(decision, Decision::Item(_) | Decision::Fault(_));
        let student = if is_of_class { None } else { Some(student()?) };
        if !is_of_class && open.is_some_and(|row| row.code != self.work) {
            return Err(Refusal::conflict("this student's work has been graded again, and is not what you saw"));
        }
        // Any change to a student counts, since two people who each take off a point may mean the same one.
        let is_in_the_way = |entry: &&Entry| {
            entry.student.as_deref() == student
                && (!is_of_class || log.subject_of(entry).decision.target() == decision.target())
        };
        match log.entries().get(self.seen..).unwrap_or_default().iter().rfind(is_in_the_way) {
            Some(entry) => Err(Refusal::conflict(format_args!(
                "{} has just made a change here, which you now see ({})",
                entry.who,
                history::sentence(log, entry)
            ))),
            None => Ok((student.map(str::to_owned), decision)),
        }
    }
}
