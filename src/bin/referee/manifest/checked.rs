//! What the files of every kind of assignment share, and how a mistake in one is placed.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::sandbox::Limits;
use crate::spelling;

pub type Name = Spanned<String>;
pub type Checked<T> = Result<T, Mistake>;

/// A mistake in an assignment's file, at a byte offset.
pub struct Mistake {
    pub offset: usize,
    pub cause: String,
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { offset: error.span().map_or(0, |span| span.start), cause: spelling::explained(&error) }
    }
}

pub fn mistake<T>(at: &Spanned<T>, cause: impl Into<String>) -> Mistake {
    Mistake { offset: at.span().start, cause: cause.into() }
}

/// Reads one kind of assignment's own part of its file: all but the keys that every kind has, and `others`.
pub fn own_tables<'t, T: Deserialize<'t>>(text: &'t str, others: &[&str]) -> Checked<T> {
    let common = ["format", "name", "kind", "hidden", "equivalent", "manual", "accept"];
    // Only an assignment of functions has a language, and it may have a program too.
    let program = others.contains(&"language").then_some(super::PROGRAM);
    let elsewhere = || common.iter().chain(others).copied().chain(program);
    let mut root = DeTable::parse(text)?;
    elsewhere().for_each(|key| _ = root.get_mut().remove(key));
    let keys: Vec<_> = root.get_ref().keys().cloned().collect();
    T::deserialize(Deserializer::from(root)).map_err(|error| {
        let unknown = keys.iter().find(|key| Some(key.span()) == error.span());
        match unknown.map(|key| (key, spelling::suggestion(key.get_ref(), elsewhere()))) {
            Some((key, hint)) if !hint.is_empty() => mistake(key, format!("unknown field `{key}`{hint}")),
            _ => error.into(),
        }
    })
}

/// The index of `name` among `known`.
pub fn find<'a, Id: Copy>(what: &str, name: &Name, known: impl Iterator<Item = (Id, &'a str)>) -> Checked<Id> {
    let known: Vec<_> = known.collect();
    known.iter().find(|(_, other)| other == name.get_ref()).map(|(index, _)| *index).ok_or_else(|| {
        let hint = spelling::suggestion(name.get_ref(), known.iter().map(|(_, name)| *name));
        mistake(name, format!("there is no {what} `{name}`{hint}"))
    })
}

/// A name that no file holds, so that a mistake in it has no line.
pub fn made_up(name: impl Into<String>) -> Name {
    Spanned::new(0..0, name.into())
}

pub type Amount = Option<Spanned<u64>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AllLimits {
    pub budget_seconds: Amount,
    pub compile: WrittenLimits,
    pub run: WrittenLimits,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenLimits {
    pub cpu_seconds: Amount,
    pub wall_seconds: Amount,
    pub memory_mb: Amount,
    pub processes: Amount,
    pub disk_mb: Amount,
    pub output_kb: Amount,
}

pub fn amount(written: &Amount, default: u64) -> Checked<u64> {
    match written {
        Some(written) if !(1..=1_000_000).contains(written.get_ref()) => {
            Err(mistake(written, "a limit must be from 1 to 1000000"))
        }
        _ => Ok(written.as_ref().map_or(default, |written| *written.get_ref())),
    }
}

pub fn limits(written: &WrittenLimits, default: Limits) -> Checked<Limits> {
    Ok(Limits {
        cpu_seconds: amount(&written.cpu_seconds, default.cpu_seconds)?,
        wall_seconds: amount(&written.wall_seconds, default.wall_seconds)?,
        memory_mb: amount(&written.memory_mb, default.memory_mb)?,
        processes: amount(&written.processes, default.processes)?,
        disk_mb: amount(&written.disk_mb, default.disk_mb)?,
        output_kb: amount(&written.output_kb, default.output_kb)?,
    })
}

pub fn fraction(key: &str, written: &Spanned<f64>) -> Checked<f64> {
    let share = Some(*written.get_ref()).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| mistake(written, format!("{key} must be from 0 to 1")))
}
