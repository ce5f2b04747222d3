//! The policy file: dates, limits and overrides.

mod apply;

use std::fmt::Display;

use anyhow::Result;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use serde::Deserialize;
use toml::Spanned;

use super::time::Deadline;
use crate::document::Document;
use crate::exit::bad_input;
use crate::points::Points;
use crate::{spelling, text};

static UTC: TimeZone = TimeZone::UTC;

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

/// With no policy at all, nothing is taken off.
#[derive(Default)]
pub struct Policy {
    source: Document,
    named_zone: Option<TimeZone>,
    due: Option<Deadline>,
    late_percent_per_day: f64,
    submissions_per_day: Option<usize>,
    bonus: Option<Bonus<Deadline>>,
    extensions: Vec<Extension<Deadline>>,
    overrides: Vec<Override>,
}

impl Document {
    fn mistake_at(&self, offset: usize, cause: impl Display) -> anyhow::Error {
        bad_input(format!("{}:{}: {cause}", self.file, text::line_of(&self.text, offset)))
    }

    fn mistake<T>(&self, written: &Spanned<T>, cause: impl Display) -> anyhow::Error {
        self.mistake_at(written.span().start, cause)
    }
}

impl Policy {
    pub fn parse(source: Option<&Document>) -> Result<Self> {
        let Some(source) = source else { return Ok(Self::default()) };
        let file: File = toml::from_str(&source.text).map_err(|error| {
            source.mistake_at(error.span().map_or(0, |span| span.start), spelling::explained(&error))
        })?;
        let zone = |name: &Spanned<String>| {
            let unknown = |_| source.mistake(name, format!("`{name}` is not a time zone like \"America/New_York\""));
            // The bundled database is the same on every machine.
            TimeZoneDatabase::bundled().get(name.get_ref()).map_err(unknown)
        };
        let named_zone = file.timezone.as_ref().map(zone).transpose()?;
        let deadline = |written: &Spanned<toml::Value>| {
            let text = match written.get_ref() {
                toml::Value::String(text) => text.clone(),
                toml::Value::Datetime(_) => source.text[written.span()].to_owned(),
                other => other.to_string(),
            };
            Deadline::parse(&text, named_zone.as_ref().unwrap_or(&UTC)).map_err(|cause| source.mistake(written, cause))
        };
        if let Some(percent) = file.late_percent_per_day.as_ref().filter(|it| !(0.0..=100.0).contains(it.get_ref())) {
            return Err(source.mistake(percent, "late_percent_per_day must be from 0 to 100"));
        }
        for (index, Override { student, check, .. }) in file.r#override.iter().enumerate() {
            if file.r#override[..index].iter().any(|earlier| earlier.student == *student && earlier.check == *check) {
                return Err(source.mistake(student, format!("`{student}` already has this override")));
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
            named_zone,
        })
    }

    fn zone(&self) -> &TimeZone {
        self.named_zone.as_ref().unwrap_or(&UTC)
    }

    pub fn has_time_zone(&self) -> bool {
        self.named_zone.is_some()
    }

    pub fn uses_times(&self) -> bool {
        self.due.is_some() || self.bonus.is_some() || self.submissions_per_day.is_some() || !self.extensions.is_empty()
    }

    pub fn time_zone_warning(&self) -> Option<&'static str> {
        let warning = "warning: the policy has no `timezone`, so its times and days are read as UTC";
        (self.uses_times() && !self.has_time_zone()).then_some(warning)
    }

    /// Fails on a student who goes by none of `known`.
    pub fn check_students(&self, known: &[&str]) -> Result<()> {
        let extended = self.extensions.iter().map(|extension| &extension.student);
        let mut named = extended.chain(self.overrides.iter().map(|set| &set.student));
        let Some(student) = named.find(|student| !known.contains(&student.get_ref().as_str())) else { return Ok(()) };
        let hint = spelling::suggestion(student.get_ref(), known.iter().copied());
        Err(self.source.mistake(student, format!("there is no student `{student}` in this class{hint}")))
    }

    /// Fails on an override of a check for which `is_known` does not hold.
    pub fn check_overrides(&self, is_known: impl Fn(&str) -> bool) -> Result<()> {
        let unknown = self.overrides.iter().filter_map(|set| set.check.as_ref()).find(|id| !is_known(id.get_ref()));
        unknown.map_or(Ok(()), |id| Err(self.source.mistake(id, format!("the assignment has no check `{id}`"))))
    }
}
