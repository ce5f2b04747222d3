//! Takes a record from the mark that was earned to the one that counts.

use anyhow::Result;
use jiff::Timestamp;

use super::{Bonus, Override, Policy};
use crate::course::decisions::ByHand;
use crate::course::time::{self, Deadline};
use crate::points::Points;
use crate::record::{AdjustmentKind, Attempt, Record, Section, Submitted, Verdict};
use crate::spelling;

/// Which of these checks a record has, and what each is worth, follows the student's latest work.
const VARYING: [&str; 3] = ["scenario/wording", "scenario/slip/", "scenario/memory/"];

impl Override {
    /// What it did, and then its reason if it has one.
    fn explained(&self, effect: &str) -> String {
        format!("{effect}: {}", self.reason).trim_end_matches(": ").to_owned()
    }
}

impl Policy {
    fn overrides_for(&self, names: &[&str]) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(|set| names.contains(&set.student.get_ref().as_str()))
    }

    /// A name for each of a student's overrides, which changes when the override does.
    pub fn override_names(&self, names: &[&str]) -> Vec<String> {
        let name = |set: &Override| {
            let target = set.check.as_ref().map_or("total", |id| id.get_ref());
            format!("{target} = {} {}", set.score.get_ref(), set.reason)
        };
        self.overrides_for(names).map(name).collect()
    }

    fn total_override(&self, names: &[&str]) -> Option<&Override> {
        self.overrides_for(names).find(|set| set.check.is_none())
    }

    /// The total that an override sets for a student who goes by `names`.
    pub fn total_for(&self, names: &[&str]) -> Option<Points> {
        self.total_override(names).map(|set| *set.score.get_ref())
    }

    /// If an attempt at `time` is past the day's limit: the last attempt that counts, and a notice.
    pub fn over_limit(&self, time: Timestamp, earlier: &[Attempt]) -> Option<(Attempt, String)> {
        let limit = self.submissions_per_day?;
        let day = |time| self.zone().to_datetime(time).date();
        let mut today: Vec<_> =
            earlier.iter().filter(|attempt| attempt.at < time && day(attempt.at) == day(time)).collect();
        today.sort_by_key(|attempt| attempt.at);
        let last = **today.get(limit - 1)?;
        let from = time::shown(last.at, self.zone());
        let notice = format!(
            "the limit of {limit} submissions a day was already used up, so the result of the one from {from} stands"
        );
        Some((last, notice))
    }

    fn override_checks(&self, record: &mut Record, names: &[&str]) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for (set, id) in self.overrides_for(names).filter_map(|set| Some((set, set.check.as_ref()?))) {
            let student = &set.student;
            let varies = VARYING.iter().any(|start| id.get_ref().starts_with(start));
            // A script is worth less by its share of the slips that it shows.
            let has_slips = record.checks.iter().any(|check| check.finding.script.is_some());
            let Some(check) = record.checks.iter_mut().find(|check| check.id == *id.get_ref()) else {
                if varies {
                    warnings.push(format!("warning: `{student}` has no check `{id}` now, so it is not overridden"));
                    continue;
                }
                let hint = spelling::suggestion(id.get_ref(), record.checks.iter().map(|check| check.id.as_str()));
                return Err(self.source.mistake(id, format!("`{student}` has no check `{id}`{hint}")));
            };
            let score =
                if varies || has_slips { check.max_score.min(*set.score.get_ref()) } else { *set.score.get_ref() };
            if score > check.max_score {
                return Err(self.source.mistake(&set.score, format!("`{id}` is worth only {}", check.max_score)));
            }
            if check.status == Verdict::Passed && score < check.max_score {
                let why = if set.reason.is_empty() { "no reason was given" } else { &set.reason };
                check.finding.message = format!("the staff set this to {score}: {why}");
            }
            check.set_score(score, &set.reason);
            let total = record.checks.iter().map(|check| check.score).sum();
            record.adjust(AdjustmentKind::CheckOverride, total, &set.explained(&format!("{id} was set to {score}")));
        }
        Ok(warnings)
    }

    fn apply_times(&self, record: &mut Record, names: &[&str], earned: Points) {
        let Submitted { at, local_time, due, own_due, is_marked_late, earlier } = record.submitted.clone();
        let extensions =
            self.extensions.iter().filter(|extension| names.contains(&extension.student.get_ref().as_str()));
        let extended = extensions.map(|extension| extension.due).chain(own_due.map(Deadline::from_lms)).max();
        // When clocks change, the reading that is kinder to students.
        let in_zone = |time| self.named_zone.as_ref()?.to_ambiguous_timestamp(time).earlier().ok();
        let Some(at) = at.or(local_time.and_then(in_zone)) else {
            record.is_late = is_marked_late && extended.is_none();
            let reason = match (is_marked_late, self.uses_times()) {
                (true, _) => "the LMS marks this late but gives no time, so nothing was taken off",
                (false, true) => "this came with no trustworthy time, so no deadline, limit or bonus was applied",
                (false, false) => return,
            };
            return record.adjust(AdjustmentKind::NoTime, earned, reason);
        };
        if let Some((Attempt { score: Some(score), .. }, notice)) = self.over_limit(at, &earlier) {
            let by_hand: Points = record.manual.iter().filter_map(|row| row.score).sum();
            return record.adjust(AdjustmentKind::DailyLimit, score + by_hand, &notice);
        }
        let mut score = earned;
        if let Some(due) = extended.or(self.due).or(due.map(Deadline::from_lms)).filter(|due| !due.is_met_at(at)) {
            let days = due.days_late(at, self.zone());
            let percent = (f64::from(days) * self.late_percent_per_day).min(100.0);
            (record.is_late, score) = (true, earned.share(1.0 - percent / 100.0));
            let plural = if days == 1 { "" } else { "s" };
            let at = time::shown(at, self.zone());
            let due = due.shown(self.zone());
            let reason = format!("{days} day{plural} late, {percent}% off: handed in {at}, due {due}");
            record.adjust(AdjustmentKind::Late, score, &reason);
        }
        let counts = |attempt: &Attempt| self.over_limit(attempt.at, &earlier).is_none();
        let mut attempts = earlier.iter().copied().filter(counts).chain([Attempt { at, score: Some(earned) }]);
        if let Some(Bonus { points, min_score, by }) = &self.bonus
            && attempts.any(|attempt| by.is_met_at(attempt.at) && attempt.score >= Some(*min_score))
        {
            let reason = format!("early bonus, for at least {min_score} points by {}", by.shown(self.zone()));
            record.adjust(AdjustmentKind::EarlyBonus, score + *points, &reason);
        }
    }

    /// Applies this policy in place of any earlier one, and gives its warnings. The student goes by `names`.
    pub fn apply(&self, record: &mut Record, names: &[&str], by_hand: &ByHand<'_>) -> Result<Vec<String>> {
        record.restore();
        if record.score.is_none() {
            return Ok(Vec::new());
        }
        by_hand.rule_on_faults(record);
        let warnings = self.override_checks(record, names)?;
        record.sections = Section::totals(&record.checks);
        by_hand.add_rows(record);
        self.apply_times(record, names, record.score.unwrap_or_default());
        by_hand.add_adjustments(record);
        if let Some(set) = self.total_override(names) {
            let total = *set.score.get_ref();
            record.adjust(AdjustmentKind::Override, total, &set.explained(&format!("the total was set to {total}")));
        }
        Ok(warnings)
    }
}
