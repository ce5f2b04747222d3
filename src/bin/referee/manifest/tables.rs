//! The tables of an assignment of calls that are the same in each language with no settings for its build.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::calls::Calls;
use super::checked::{self, AllLimits, Checked, Name};
use super::constraint::WrittenConstraint;
use super::{Files, provided_files};
use crate::points::Points;
use crate::sandbox::Limits;

const DEFAULT_BUDGET_SECONDS: u64 = 30;

pub struct Tables {
    pub seed: u64,
    /// The files that are laid over each submission.
    pub provided: Files,
    pub build_points: Points,
    pub interface_points: Points,
    pub documentation_points: Points,
    pub naming_points: Points,
    pub partial_credit: f64,
    pub tolerance: f64,
    /// For one call, and for one run of a compiler.
    pub limits: Limits,
    pub compile_limits: Limits,
    pub budget_seconds: u64,
    pub constraints: Vec<Spanned<WrittenConstraint>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File<Documentation> {
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    provided: Vec<Name>,
    build: Part,
    interface: Part,
    behaviour: Behaviour,
    documentation: Option<Documentation>,
    style: Option<Style>,
    #[serde(default)]
    limits: AllLimits,
    #[serde(default)]
    constraint: Vec<Spanned<WrittenConstraint>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    points: Points,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Behaviour {
    partial_credit: Spanned<f64>,
    tolerance: Spanned<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Style {
    names: Points,
}

impl Tables {
    /// Each language has its own word in `[documentation]`, and `points` reads that.
    pub fn read<Documentation: DeserializeOwned>(
        text: &str,
        calls: &Calls,
        points: fn(Documentation) -> Points,
    ) -> Checked<Self> {
        let file: File<Documentation> = checked::own_tables(text, &["language", "total", "function"])?;
        let files = &calls.solutions[0];
        let provided = provided_files(&file.provided, files)?;
        Ok(Self {
            seed: file.seed,
            provided: provided.into_iter().map(|path| (path.clone(), files[&path].clone())).collect(),
            build_points: file.build.points,
            interface_points: file.interface.points,
            documentation_points: file.documentation.map(points).unwrap_or_default(),
            naming_points: file.style.map(|it| it.names).unwrap_or_default(),
            partial_credit: checked::fraction("partial_credit", &file.behaviour.partial_credit)?,
            tolerance: checked::fraction("tolerance", &file.behaviour.tolerance)?,
            limits: checked::limits(&file.limits.run, Limits::RUN)?,
            compile_limits: checked::limits(&file.limits.compile, Limits::COMPILE)?,
            budget_seconds: checked::amount(&file.limits.budget_seconds, DEFAULT_BUDGET_SECONDS)?,
            constraints: file.constraint,
        })
    }
}
