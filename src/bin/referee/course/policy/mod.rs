//! The policy file: dates, limits and overrides.

mod apply;

use anyhow::Result;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use serde::Deserialize;
use toml::Spanned;

use super::time::Deadline;
use crate::document::Document;
use crate::exit::bad_input;
use crate::points::Points;
use crate::{spelling, text};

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
        let source = Document::default();
        let zone = TimeZone::UTC;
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

    pub fn has_time_zone(&self) -> bool {
        self.has_time_zone
    }

    pub fn uses_times(&self) -> bool {
        self.due.is_some() || self.bonus.is_some() || self.submissions_per_day.is_some() || !self.extensions.is_empty()
    }

    pub fn time_zone_warning(&self) -> Option<&'static str> {
        let warning = "warning: the policy has no `timezone`, so its times and days are read as UTC";
        (self.uses_times() && !self.has_time_zone).then_some(warning)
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
}
