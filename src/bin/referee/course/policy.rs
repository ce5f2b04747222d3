//! Dates, limits and overrides, applied to records.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use serde::Deserialize;
use toml::Spanned;

use super::manifest::Document;
use super::time::{self, Deadline};
use crate::exit::{self, bad_input};
use crate::points::Points;
use crate::record::{Attempt, Cause, Overridden, Record, Section, Submitted, Verdict};
use crate::{spelling, text};

const WORDING: &str = "scenario/wording";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    timezone: Option<Spanned<String>>,
    due: Option<Spanned<toml::Value>>,
    late_percent_per_day: Option<Spanned<f64>>,
    submissions_per_day: Option<std::num::NonZeroUsize>,
    early_bonus: Option<Bonus<Spanned<toml::Value>>>,
    #[serde(default)]
    extension: Vec<Extension<Spanned<toml::Value>>>,
    #[serde(default)]
    r#override: Vec<Override>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bonus<Time> {
    points: Points,
    #[serde(default)]
    min_score: Points,
    by: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Extension<Time> {
    student: Spanned<String>,
    due: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    student: Spanned<String>,
    check: Option<Spanned<String>>,
    score: Spanned<Points>,
    #[serde(default)]
    reason: String,
}

pub struct Policy {
    source: Document,
    zone: TimeZone,
    has_time_zone: bool,
    due: Option<Deadline>,
    late_percent_per_day: f64,
    submissions_per_day: Option<usize>,
    bonus: Option<Bonus<Deadline>>,
    extensions: Vec<Extension<Deadline>>,
    overrides: Vec<Override>,
}

impl Default for Policy {
    /// With no policy at all, nothing is taken off.
    fn default() -> Self {
        let (source, zone) = (Document::default(), TimeZone::UTC);
        Self {
            source,
            zone,
            has_time_zone: false,
            due: None,
            late_percent_per_day: 0.0,
            submissions_per_day: None,
            bonus: None,
            extensions: Vec::new(),
            overrides: Vec::new(),
        }
    }
}

impl Document {
    fn mistake(&self, offset: usize, cause: impl std::fmt::Display) -> anyhow::Error {
        bad_input(format!("{}:{}: {cause}", self.file, text::line_of(&self.text, offset)))
    }
}

impl Policy {
    pub fn parse(source: &Document) -> Result<Self> {
        let file: File = toml::from_str(&source.text)
            .map_err(|error| source.mistake(error.span().map_or(0, |span| span.start), spelling::explained(&error)))?;
        let zone = |name: &Spanned<String>| {
            let unknown =
                |_| source.mistake(name.span().start, format!("`{name}` is not a time zone like \"America/New_York\""));
            // The bundled database is the same on every machine.
            TimeZoneDatabase::bundled().get(name.get_ref()).map_err(unknown)
        };
        let zone = file.timezone.as_ref().map_or(Ok(TimeZone::UTC), zone)?;
        let deadline = |written: &Spanned<toml::Value>| {
            let text = source
                .text
                .get(written.span())
                .filter(|_| written.get_ref().is_datetime())
                .or(written.get_ref().as_str());
            Deadline::parse(text.unwrap_or(&written.get_ref().to_string()), &zone)
                .map_err(|cause| source.mistake(written.span().start, cause))
        };
        if let Some(percent) =
            file.late_percent_per_day.as_ref().filter(|percent| !(0.0..=100.0).contains(percent.get_ref()))
        {
            return Err(source.mistake(percent.span().start, "late_percent_per_day must be from 0 to 100"));
        }
        for (index, later) in file.r#override.iter().enumerate() {
            if file.r#override[..index]
                .iter()
                .any(|earlier| (&earlier.student, &earlier.check) == (&later.student, &later.check))
            {
                return Err(source
                    .mistake(later.student.span().start, format!("`{}` already has this override", later.student)));
            }
        }
        let extension =
            |written: Extension<_>| Ok(Extension { due: deadline(&written.due)?, student: written.student });
        let bonus = |Bonus { points, min_score, by }| deadline(&by).map(|by| Bonus { points, min_score, by });
        Ok(Self {
            source: source.clone(),
            due: file.due.as_ref().map(deadline).transpose()?,
            late_percent_per_day: file.late_percent_per_day.map_or(100.0, Spanned::into_inner),
            submissions_per_day: file.submissions_per_day.map(Into::into),
            bonus: file.early_bonus.map(bonus).transpose()?,
            extensions: file.extension.into_iter().map(extension).collect::<Result<_>>()?,
            overrides: file.r#override,
            zone,
            has_time_zone: file.timezone.is_some(),
        })
    }

    pub fn uses_times(&self) -> bool {
        self.due.is_some() || self.bonus.is_some() || self.submissions_per_day.is_some() || !self.extensions.is_empty()
    }

    pub fn warn_of_time_zone(&self) {
        if self.uses_times() && !self.has_time_zone {
            exit::say("warning: the policy has no `timezone`, so its times and days are read as UTC");
        }
    }

    /// Fails on a student who goes by none of `known`.
    pub fn check_students(&self, known: &[&str]) -> Result<()> {
        let mut named = self
            .extensions
            .iter()
            .map(|extension| &extension.student)
            .chain(self.overrides.iter().map(|set| &set.student));
        match named.find(|student| !known.contains(&student.get_ref().as_str())) {
            Some(student) => {
                let hint = spelling::suggestion(student.get_ref(), known.iter().copied());
                Err(self
                    .source
                    .mistake(student.span().start, format!("there is no student `{student}` in this class{hint}")))
            }
            None => Ok(()),
        }
    }

    /// Fails on an override of a check for which `is_known` does not hold.
    pub fn check_overrides(&self, is_known: impl Fn(&str) -> bool) -> Result<()> {
        let unknown = self.overrides.iter().filter_map(|set| set.check.as_ref()).find(|id| !is_known(id.get_ref()));
        unknown.map_or(Ok(()), |id| {
            Err(self.source.mistake(id.span().start, format!("the assignment has no check `{id}`")))
        })
    }

    fn overrides_for(&self, names: &[&str]) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(|set| names.contains(&set.student.get_ref().as_str()))
    }

    /// The total that an override sets for a student who goes by `names`, and why.
    pub fn total_for(&self, names: &[&str]) -> Option<(Points, &str)> {
        self.overrides_for(names).find(|set| set.check.is_none()).map(|set| (*set.score.get_ref(), set.reason.as_str()))
    }

    /// If an attempt at `time` is past the day's limit: the last attempt that counts, and a notice.
    pub fn over_limit(&self, time: Timestamp, earlier: &[Attempt]) -> Option<(Attempt, String)> {
        let (limit, day) = (self.submissions_per_day?, |time| self.zone.to_datetime(time).date());
        let mut today: Vec<_> =
            earlier.iter().filter(|attempt| attempt.at < time && day(attempt.at) == day(time)).collect();
        today.sort_by_key(|attempt| attempt.at);
        let last = **today.get(limit - 1)?;
        let from = time::shown(last.at, &self.zone);
        Some((
            last,
            format!(
                "the limit of {limit} submissions a day was already used up, so the result of the one from {from} stands"
            ),
        ))
    }

    /// Puts a record back as it was graded.
    fn undo(record: &mut Record) {
        for check in &mut record.checks {
            if let Some(Overridden { score, status, .. }) = check.overridden.take() {
                (check.score, check.status) = (score, status);
            }
        }
        record.score = record.score_before_policy.take().or(record.score);
        (record.is_late, record.adjustments) = (false, Vec::new());
    }

    fn override_checks(&self, record: &mut Record, names: &[&str]) -> Result<()> {
        for (set, id) in self.overrides_for(names).filter_map(|set| Some((set, set.check.as_ref()?))) {
            // Which of these a record has, and what each is worth, follows the student's latest work.
            let varies = id.get_ref().starts_with(WORDING);
            let Some(check) = record.checks.iter_mut().find(|check| check.id == *id.get_ref()) else {
                if varies {
                    exit::say(format_args!(
                        "warning: `{}` has no check `{id}` now, so it is not overridden",
                        set.student
                    ));
                    continue;
                }
                let hint = spelling::suggestion(id.get_ref(), record.checks.iter().map(|check| check.id.as_str()));
                return Err(self
                    .source
                    .mistake(id.span().start, format!("`{}` has no check `{id}`{hint}", set.student)));
            };
            let score = if varies { check.max_score.min(*set.score.get_ref()) } else { *set.score.get_ref() };
            if score > check.max_score {
                return Err(self
                    .source
                    .mistake(set.score.span().start, format!("`{id}` is worth only {}", check.max_score)));
            }
            check.overridden =
                Some(Overridden { score: check.score, status: check.status, reason: set.reason.clone() });
            (check.score, check.status) =
                (score, if score == check.max_score { Verdict::Passed } else { Verdict::Failed });
            let (total, reason) =
                (record.checks.iter().map(|check| check.score).sum(), format!("{id} was set to {score}"));
            record.adjust(Cause::CheckOverride, total, [reason, set.reason.clone()].join(": ").trim_end_matches(": "));
        }
        Ok(())
    }

    fn apply_times(&self, record: &mut Record, names: &[&str], earned: Points) {
        let Submitted { at, due, own_due, is_marked_late, earlier } = record.submitted.clone();
        let extensions =
            self.extensions.iter().filter(|extension| names.contains(&extension.student.get_ref().as_str()));
        let extended = extensions.map(|extension| extension.due).chain(own_due.map(Deadline::from_lms)).max();
        let Some(at) = at else {
            record.is_late = is_marked_late && extended.is_none();
            if is_marked_late {
                record.adjust(
                    Cause::NoTime,
                    earned,
                    "the LMS marks this late but gives no time, so nothing was taken off",
                );
            } else if self.uses_times() {
                record.adjust(
                    Cause::NoTime,
                    earned,
                    "this came with no trustworthy time, so no deadline, limit or bonus was applied",
                );
            }
            return;
        };
        if let Some((Attempt { score: Some(score), .. }, notice)) = self.over_limit(at, &earlier) {
            return record.adjust(Cause::DailyLimit, score, &notice);
        }
        let mut score = earned;
        if let Some(due) = extended.or(self.due).or(due.map(Deadline::from_lms)).filter(|due| !due.is_met_at(at)) {
            let days = due.days_late(at, &self.zone);
            let percent = (f64::from(days) * self.late_percent_per_day).min(100.0);
            (record.is_late, score) = (true, earned.share(1.0 - percent / 100.0));
            let (plural, at, due) =
                (if days == 1 { "" } else { "s" }, time::shown(at, &self.zone), due.shown(&self.zone));
            record.adjust(
                Cause::Late,
                score,
                &format!("{days} day{plural} late, {percent}% off: handed in {at}, due {due}"),
            );
        }
        let counts = |attempt: &Attempt| self.over_limit(attempt.at, &earlier).is_none();
        let mut attempts = earlier.iter().copied().filter(counts).chain([Attempt { at, score: Some(earned) }]);
        if let Some(Bonus { points, min_score, by }) = &self.bonus
            && attempts.any(|attempt| by.is_met_at(attempt.at) && attempt.score >= Some(*min_score))
        {
            record.adjust(
                Cause::EarlyBonus,
                score + *points,
                &format!("early bonus, for at least {min_score} points by {}", by.shown(&self.zone)),
            );
        }
    }

    /// Applies this policy in place of any earlier one. The student goes by `names`.
    pub fn apply(&self, record: &mut Record, names: &[&str]) -> Result<()> {
        Self::undo(record);
        if record.score.is_none() {
            return Ok(());
        }
        self.override_checks(record, names)?;
        record.sections = Section::totals(&record.checks);
        self.apply_times(record, names, record.score.unwrap_or_default());
        if let Some((total, reason)) = self.total_for(names) {
            record.adjust(
                Cause::Override,
                total,
                format!("the total was set to {total}: {reason}").trim_end_matches(": "),
            );
        }
        Ok(())
    }
}
