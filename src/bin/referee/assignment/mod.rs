//! `assignment.toml`, validated once into types.

pub mod comparison;
pub mod console;
pub mod scripts;
mod staff;

use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::cache::Key;
use crate::calls::{self, Graded};
use crate::languages::LANGUAGES;
use crate::manifest::calls::Calls;
use crate::manifest::checked::{Checked, Name, find, mistake};
use crate::manifest::kit::{self, Kit};
pub use crate::manifest::{Folder, MANIFEST};
use crate::points::Points;
use crate::record::{Check, Kind, ManualRow};
use console::ConsoleAssignment;
use scripts::ScriptAssignment;

/// The kinds of assignment that each format has.
const KINDS: [&[&str]; 2] = [&["classes", "console", "python", "scripts"], &["calls", "console", "scripts"]];

pub struct Assignment {
    pub name: String,
    /// Of every file that decides a mark.
    pub hash: String,
    pub seed: u64,
    pub folder: Folder,
    /// What students write: one of these three, or functions and the scripts of their program together.
    calls: Option<calls::Assignment>,
    scripts: Option<ScriptAssignment>,
    game: Option<ConsoleAssignment>,
    pub manual: Vec<ManualRow>,
    accepted: Vec<staff::Accepted>,
    /// Only a kit for students has this. Its solution is then the starter files.
    pub kit: Option<Arc<Kit>>,
    /// Checks that students are not shown, by id, by the start of an id, or by subject.
    hidden: Vec<Name>,
}

/// The keys that every kind has.
#[derive(Deserialize)]
struct Heading {
    name: String,
    kind: Name,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    hidden: Vec<Name>,
    #[serde(default)]
    manual: Vec<staff::Manual>,
    #[serde(default)]
    accept: Vec<staff::Accepted>,
}

fn heading(text: &str) -> Checked<Heading> {
    /// Read first, so that a file from a later release is refused for its version and not for a key.
    #[derive(Deserialize)]
    struct Version {
        format: Spanned<u32>,
    }
    let Version { format } = toml::from_str(text)?;
    let Some(kinds) = KINDS.get((*format.get_ref() as usize).wrapping_sub(1)) else {
        return Err(mistake(
            &format,
            format!("this release reads formats up to {}, not {format}; upgrade referee", KINDS.len()),
        ));
    };
    let heading: Heading = toml::from_str(text)?;
    find("kind of assignment", &heading.kind, kinds.iter().copied().enumerate())?;
    Ok(heading)
}

fn load_calls(
    folder: &Folder,
    kit: Option<Arc<Kit>>,
    kind: &str,
    accepted: &[staff::Accepted],
) -> Result<calls::Assignment> {
    let mut calls = match kind {
        "calls" => Calls::read(folder, kit)?,
        "python" => Calls::from_format_1(folder, kit, "python")?,
        _ => Calls::from_format_1(folder, kit, "cpp")?,
    };
    calls.free.extend(accepted.iter().map(|it| format!("\n\n{}\n", it.call.trim_end())));
    let languages = LANGUAGES.iter().map(|language| (*language, language.name()));
    calls::Assignment::new(folder.parse(MANIFEST, |_| find("language", &calls.language, languages))?, calls)
}

fn is_hidden(hidden: &[Name], id: &str, subject: &str) -> bool {
    let is_under = |name: &str| id.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    hidden.iter().any(|name| name.get_ref() == subject || is_under(name.get_ref()))
}

impl Assignment {
    /// Loads a built-in assignment by name, or the one in a folder.
    pub fn load(name_or_path: &str) -> Result<Self> {
        Self::in_folder(Folder::find(name_or_path)?)
    }

    pub fn in_folder(folder: Folder) -> Result<Self> {
        let Heading { name, kind, seed, hidden, manual, accept } = folder.parse(MANIFEST, heading)?;
        let mut manual = folder.parse(MANIFEST, |_| staff::manual_rows(&manual))?;
        let mut key = Key::default().with(folder.read(MANIFEST)?);
        if folder.has(kit::RECORDED) {
            key = key.with(folder.bytes(kit::RECORDED)?);
        }
        let (folder, kit) = Kit::open(folder)?;
        let (key, calls, mut scripts, game) = match kind.get_ref().as_str() {
            "console" => (key.with(folder.read(console::SCENARIOS)?), None, None, Some(console::load(&folder)?)),
            "scripts" => {
                let scripts = ScriptAssignment::load(&folder)?;
                (scripts.hashed(key), None, Some(scripts), None)
            }
            kind => {
                let calls = load_calls(&folder, kit.clone(), kind, &accept)?;
                manual.extend(calls.manual_rows());
                let scripts = ScriptAssignment::beside_functions(&folder)?;
                (calls.calls.hashed(key)?, Some(calls), scripts, None)
            }
        };
        if let Some(scripts) = &mut scripts {
            scripts.kit.clone_from(&kit);
            for script in &mut scripts.scripts {
                script.is_hidden = is_hidden(&hidden, &format!("scenario/{}", script.name), &script.name);
            }
        }
        let assignment =
            Self { name, hash: key.hex(), seed, folder, calls, scripts, game, hidden, manual, accepted: accept, kit };
        let known = assignment.names_of_checks();
        let is_known =
            |name| find("check, kind or subject", name, known.iter().map(String::as_str).enumerate()).map(drop);
        assignment.folder.parse(MANIFEST, |_| assignment.hidden.iter().try_for_each(is_known))?;
        Ok(assignment)
    }

    /// What `hidden` may name. A misspelling there would show what was meant to be secret.
    fn names_of_checks(&self) -> Vec<String> {
        let mut names = vec!["build".to_owned()];
        for script in self.scripts().into_iter().flat_map(|it| &it.scripts) {
            names.extend([script.name.clone(), format!("scenario/{}", script.name)]);
        }
        if let Some(calls) = &self.calls {
            names.extend(["interface", "behaviour", "constraint", "documentation", "style"].map(str::to_owned));
            names.extend(calls.interface.constraints().iter().map(|it| format!("constraint/{}", it.id)));
            for Graded { id, subject, .. } in &calls.graded {
                names.extend([subject.clone(), format!("behaviour/{id}"), format!("interface/{id}")]);
            }
        }
        if let Some(game) = &self.game {
            let features = game.features.iter().map(console::Feature::name).chain(["wording"]);
            names.extend(features.flat_map(|name| [name.to_owned(), format!("scenario/{name}")]));
        }
        names
    }

    /// Whether an id names a member or a feature that there is, where it names one at all.
    pub fn may_have_check(&self, id: &str) -> bool {
        let is_deduction = id.starts_with("scenario/slip/") || id.starts_with("scenario/memory/");
        if is_deduction && self.scripts().is_some_and(|scripts| !scripts.comparison.is_output_only) {
            return true;
        }
        let is_named =
            id.starts_with("behaviour/") || id.starts_with("scenario/") && !id.starts_with("scenario/wording/");
        let wanted =
            if is_named { id } else { id.split('/').next().filter(|kind| *kind != "scenario").unwrap_or("wording") };
        self.names_of_checks().iter().any(|name| name == wanted)
    }

    pub fn hides(&self, check: &Check) -> bool {
        // The subject of a slip is the script that shows it.
        let shows_a_hidden_script = self.hidden_scripts().any(|script| script.name == check.subject);
        is_hidden(&self.hidden, &check.id, &check.subject) || shows_a_hidden_script && check.kind == Kind::Scenario
    }

    pub fn scripts(&self) -> Option<&ScriptAssignment> {
        self.scripts.as_ref()
    }

    pub fn game(&self) -> Option<&ConsoleAssignment> {
        self.game.as_ref()
    }

    /// How a whole program is built, if one is asked for.
    pub fn build(&self) -> Option<&console::Build> {
        self.game().map(|game| &game.setup.build).or(self.scripts().map(|scripts| &scripts.setup.build))
    }

    fn hidden_scripts(&self) -> impl Iterator<Item = &scripts::Script> {
        self.scripts().into_iter().flat_map(|it| &it.scripts).filter(|script| script.is_hidden)
    }

    pub fn calls(&self) -> Option<&calls::Assignment> {
        self.calls.as_ref()
    }

    /// Passes the checks of a program that failed only for an answer that the course accepts, and gives a note on each.
    pub fn accept_answers(&self, checks: &mut [Check]) -> Vec<String> {
        if self.build().is_none() { Vec::new() } else { staff::accept(&self.accepted, checks) }
    }

    pub fn hides_behaviour_of(&self, id: &str, subject: &str) -> bool {
        is_hidden(&self.hidden, &format!("behaviour/{id}"), subject)
    }

    /// Whether a script, as a finding shows it, may be about a hidden check.
    pub fn may_hide_call(&self, script: &str) -> bool {
        let words: Vec<&str> = script.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let is_named = |name: &Name| {
            name.get_ref().rsplit(['/', ':', '.']).next().is_some_and(|it| it == "behaviour" || words.contains(&it))
        };
        let has_hidden_scripts = self.hidden_scripts().any(|it| it.input.trim_ascii() == script.trim().as_bytes());
        has_hidden_scripts || self.hidden.iter().any(is_named)
    }

    pub fn has_hidden_checks(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn max_score(&self) -> Points {
        let parts = [
            self.calls().map(calls::Assignment::max_score),
            self.scripts().map(ScriptAssignment::max_score),
            self.game().map(ConsoleAssignment::max_score),
        ];
        parts.into_iter().flatten().chain(self.manual.iter().map(|row| row.max_score)).sum()
    }
}
