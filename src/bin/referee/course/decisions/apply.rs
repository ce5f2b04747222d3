//! Puts what stands in the log into one student's record.

use super::{ADJUSTMENT, COMMENT, Comment, Decision, Entry, Given, Item, Log, Ruling};
use crate::points::Points;
use crate::record::{AdjustmentKind, LineComment, ManualRow, Record, RubricItem};

/// All that the staff have given one student.
#[derive(Default)]
pub struct ByHand<'a> {
    pub standing: Vec<&'a Entry>,
    /// The rubric items that the student has.
    pub items: Vec<&'a Item>,
    /// Each with the ids of the student's checks that its fault took points from.
    pub rulings: Vec<(&'a Ruling, Vec<String>)>,
}

impl Comment {
    /// Its line in the work as it is now: the nearest one that holds what its own held.
    pub fn line_in(&self, record: &Record) -> Option<usize> {
        // Results that were stored without their sources show no code to be wrong about.
        if record.sources.is_empty() {
            return Some(self.line);
        }
        let lines = record.sources.get(&self.file)?.lines().zip(1_usize..);
        let alike = lines.filter(|(text, _)| text.trim() == self.source).map(|(_, line)| line);
        alike.min_by_key(|line| line.abs_diff(self.line))
    }
}

impl<'a> ByHand<'a> {
    pub fn of(log: &'a Log, student: &str) -> Self {
        let standing = log.standing(Some(student));
        let is_applied = |item: &&Item| standing.iter().any(|it| it.decision.target() == Some(("apply", &item.id)));
        let items = if standing.is_empty() { Vec::new() } else { log.items().into_iter().filter(is_applied).collect() };
        Self { standing, items, rulings: Vec::new() }
    }

    pub fn number(&self, column: &str) -> Option<f64> {
        self.standing.iter().filter_map(|entry| entry.mark()).find(|mark| mark.column == column)?.number()
    }

    pub fn is_reviewed(&self, row: &str) -> bool {
        self.standing.iter().any(|entry| entry.decision.target() == Some(("review", row)))
    }

    /// Whether a row, or with the empty name the work as a whole, has been given anything that marks it.
    pub fn has_marked(&self, row: &str) -> bool {
        let column = if row.is_empty() { ADJUSTMENT } else { row };
        self.number(column).is_some() || self.is_reviewed(row) || self.items.iter().any(|item| item.row == row)
    }

    pub fn line_comments(&self) -> impl Iterator<Item = (&'a Entry, &'a Comment)> {
        self.standing.iter().filter_map(|entry| match &entry.decision {
            Decision::Comment(comment) => Some((*entry, comment)),
            _ => None,
        })
    }

    fn points_of_items(&self, row: &str) -> f64 {
        let hundredths: f64 = self.items.iter().filter(|it| it.row == row).map(|it| (it.points * 100.0).round()).sum();
        hundredths / 100.0
    }

    /// A number decides the row. Without one, its items count from its full points.
    fn score_of(&self, row: &ManualRow) -> Option<Points> {
        let most = f64::from(row.max_score);
        let score = self.number(&row.name).unwrap_or(most + self.points_of_items(&row.name));
        Points::try_from(score.clamp(0.0, most)).ok().filter(|_| self.has_marked(&row.name))
    }

    /// Gives each fault that has a ruling its comment and its cost.
    pub fn rule_on_faults(&self, record: &mut Record) {
        for (ruling, ids) in &self.rulings {
            let mut checks: Vec<_> = record.checks.iter_mut().filter(|check| ids.contains(&check.id)).collect();
            // The first id is that of the check which explains the fault. The comment may speak of a hidden one.
            if let Some(first) = checks.iter_mut().find(|check| Some(&check.id) == ids.first()) {
                first.finding.comment.clone_from(&ruling.comment);
            }
            let Some(cost) = ruling.cost else { continue };
            let cost = cost.min(checks.iter().map(|check| check.max_score).sum());
            let weights: Vec<u32> = checks.iter().map(|it| (f64::from(it.max_score) * 100.0).round() as u32).collect();
            let reason = format!("{} costs {cost}, for all who share this fault", ruling.title);
            for (check, lost) in checks.into_iter().zip(cost.split(&weights)) {
                let status = check.status;
                check.set_score(check.max_score - lost, &reason);
                // What could not run has still not run.
                if lost > Points::ZERO {
                    check.status = status;
                }
            }
            let total = record.checks.iter().map(|check| check.score).sum();
            record.adjust(AdjustmentKind::CheckOverride, total, &reason);
        }
    }

    fn add_comments(&self, record: &mut Record) {
        record.comments.clear();
        for mark in self.standing.iter().filter_map(|entry| entry.mark()).filter(|mark| mark.column == COMMENT) {
            if let Given::Text(comment) = &mark.value
                && !record.comments.contains(comment)
            {
                record.comments.push(comment.clone());
            }
        }
        let placed = |(_, comment): (_, &Comment)| LineComment {
            file: comment.file.clone(),
            line: comment.line_in(record),
            source: comment.source.clone(),
            text: comment.text.clone(),
        };
        let mut comments: Vec<_> = self.line_comments().map(placed).collect();
        comments.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        record.line_comments = comments;
    }

    /// Adds the manual rows, the rubric items and the comments.
    pub fn add_rows(&self, record: &mut Record) {
        for row in &mut record.manual {
            row.score = self.score_of(row);
        }
        let counts = |item: &&&Item| {
            item.row.is_empty()
                || record.manual.iter().any(|row| row.name == item.row) && self.number(&item.row).is_none()
        };
        let shown = |item: &&Item| RubricItem { row: item.row.clone(), text: item.text.clone(), points: item.points };
        record.rubric_items = self.items.iter().filter(counts).map(shown).collect();
        self.add_comments(record);
        let marked: Vec<_> = record.manual.iter().filter_map(|row| Some((&row.name, row.score?))).collect();
        if !marked.is_empty() {
            let total = marked.iter().map(|(_, score)| *score).chain(record.score).sum();
            let parts: Vec<_> = marked.iter().map(|(name, score)| format!("{score} for {name}")).collect();
            record.adjust(AdjustmentKind::HandMarks, total, &parts.join(", "));
        }
    }

    /// Adds the items that are in no row, and then the adjustment.
    pub fn add_adjustments(&self, record: &mut Record) {
        let change = self.points_of_items("");
        if change != 0.0 {
            record.adjust_by(AdjustmentKind::RubricItems, change, &format!("rubric items, {change:+} in all"));
        }
        if let Some(change) = self.number(ADJUSTMENT).filter(|change| *change != 0.0 || !record.held().is_empty()) {
            record.adjust_by(AdjustmentKind::HandAdjustment, change, &format!("adjusted by {change:+}"));
        }
    }
}
