//! Assignments that ask for a console program.

use std::fmt::Display;

use anyhow::Result;
use clap::ValueEnum;
use serde::Deserialize;
use toml::Spanned;

use super::{Folder, MANIFEST};
use crate::exit::bad_input;
use crate::games::GameName;
use crate::manifest::checked::{AllLimits, Amount, Checked, Name, amount, find, fraction, limits, mistake, own_tables};
use crate::points::Points;
use crate::sandbox::Limits;
use crate::text;

pub const SCENARIOS: &str = "scenarios.toml";
const BUDGET_SECONDS: u64 = 240;
/// A terminal takes no longer line.
const LONGEST_LINE: usize = 4000;

pub struct ConsoleAssignment {
    pub game: GameName,
    pub seed: u64,
    pub setup: Setup,
    pub partial_credit: f64,
    /// In the order in which they build on each other.
    pub features: Vec<Feature>,
    pub wording: WordingPrice,
    pub rulings: Vec<Ruling>,
    pub scenarios: Vec<Scenario>,
    pub random_games: u64,
    pub random_plies: u64,
    pub notes_scala_style: bool,
}

/// How any console program is built and run.
pub struct Setup {
    pub build: Build,
    pub build_limits: Limits,
    pub run_limits: Limits,
    pub budget_seconds: u64,
}

impl Setup {
    pub(super) fn new(build: Spanned<Build>, written: &AllLimits, run_limits: Limits) -> Checked<Self> {
        if build.get_ref().command.is_some() && build.get_ref().run.is_none() {
            return Err(mistake(&build, "`command` needs `run`, the command that starts the program"));
        }
        Ok(Self {
            build: build.into_inner(),
            build_limits: limits(&written.compile, Limits::BUILD)?,
            run_limits: limits(&written.run, run_limits)?,
            budget_seconds: amount(&written.budget_seconds, BUDGET_SECONDS)?,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    pub points: Points,
    /// Whether `-Wall` warnings cost these points. Otherwise they are a note.
    #[serde(default)]
    pub without_warnings: bool,
    /// Shell commands that replace the search for a language.
    pub command: Option<String>,
    pub run: Option<String>,
}

/// A row of the rubric. One with no points is optional: it is tried and reported.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    name: Name,
    pub title: String,
    pub points: Points,
}

impl Feature {
    pub fn name(&self) -> &str {
        self.name.get_ref()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WordingPrice {
    pub points: Points,
    pub each_difference: Points,
}

/// Other spellings of something that the reference prints.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub printed: String,
    pub also: Vec<String>,
    #[serde(default)]
    pub unless_in_check: bool,
}

pub struct Scenario {
    pub title: String,
    pub feature: &'static str,
    pub weight: u32,
    /// A program that lacks the feature would pass, so it counts only beside one that shows the feature.
    pub is_counter: bool,
    /// Lines that only reach the position.
    pub lead: Vec<String>,
    /// The lines under test, each with what the reference is claimed to do.
    pub steps: Vec<(String, String)>,
    /// Its file and line.
    place: String,
}

impl Scenario {
    pub fn lines(&self) -> Vec<String> {
        self.lead.iter().chain(self.steps.iter().map(|(line, _)| line)).cloned().collect()
    }

    /// A mistake in it, which is the instructor's to mend.
    pub fn error(&self, cause: impl Display) -> anyhow::Error {
        bad_input(format!("{}: {cause}", self.place))
    }
}

impl ConsoleAssignment {
    pub fn max_score(&self) -> Points {
        self.features.iter().map(|feature| feature.points).chain([self.setup.build.points, self.wording.points]).sum()
    }

    pub fn rank_of(&self, feature: &str) -> Option<usize> {
        self.features.iter().position(|other| other.name() == feature)
    }

    pub fn is_required(&self, feature: &str) -> bool {
        self.rank_of(feature).is_some_and(|rank| self.features[rank].points > Points::ZERO)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    reference: Name,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    scala_style_notes: bool,
    build: Spanned<Build>,
    behaviour: Behaviour,
    feature: Vec<Feature>,
    wording: WordingPrice,
    random: Option<RandomGames>,
    #[serde(default)]
    ruling: Vec<Ruling>,
    #[serde(default)]
    limits: AllLimits,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Behaviour {
    partial_credit: Spanned<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RandomGames {
    games: Amount,
    plies: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    scenario: Vec<WrittenScenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenScenario {
    title: Name,
    feature: Name,
    weight: Amount,
    #[serde(default)]
    counter: bool,
    #[serde(default)]
    lead: Vec<Name>,
    steps: Vec<(Name, String)>,
}

fn manifest(text: &str) -> Checked<ConsoleAssignment> {
    let file: File = own_tables(text, &[])?;
    let games = GameName::value_variants();
    let game = games[find("built-in reference", &file.reference, games.iter().map(|game| game.name()).enumerate())?];
    for (index, feature) in file.feature.iter().enumerate() {
        find("feature of this game named", &feature.name, game.features().iter().copied().enumerate())?;
        if file.feature[..index].iter().any(|earlier| earlier.name == feature.name) {
            return Err(mistake(&feature.name, format!("`{}` is listed twice", feature.name)));
        }
    }
    let mut features = file.feature;
    features.sort_by_key(|feature| game.features().iter().position(|name| *name == feature.name()));
    Ok(ConsoleAssignment {
        game,
        seed: file.seed,
        setup: Setup::new(file.build, &file.limits, Limits::ANSWER)?,
        partial_credit: fraction("partial_credit", &file.behaviour.partial_credit)?,
        features,
        wording: file.wording,
        rulings: file.ruling,
        scenarios: Vec::new(),
        random_games: file.random.as_ref().map_or(Ok(0), |random| amount(&random.games, 20))?,
        random_plies: file.random.as_ref().map_or(Ok(0), |random| amount(&random.plies, 80))?,
        notes_scala_style: file.scala_style_notes,
    })
}

/// Why a line cannot be typed to a terminal, if it cannot.
pub(super) fn untypable(line: &str) -> Option<String> {
    let can_be_typed =
        line.len() <= LONGEST_LINE && !line.contains(|symbol: char| symbol.is_control() && symbol != '\t');
    (!can_be_typed).then(|| format!("a typed line holds at most {LONGEST_LINE} bytes, and no control character"))
}

fn typed(line: &Name) -> Checked<String> {
    untypable(line.get_ref()).map_or_else(|| Ok(line.to_string()), |cause| Err(mistake(line, cause)))
}

fn scenarios(text: &str, file_name: &str, assignment: &ConsoleAssignment) -> Checked<Vec<Scenario>> {
    let features = assignment.game.features().iter().filter(|name| assignment.rank_of(name).is_some());
    let scenario = |written: &WrittenScenario| {
        Ok(Scenario {
            title: written.title.to_string(),
            feature: find("[[feature]] named", &written.feature, features.clone().map(|name| (*name, *name)))?,
            weight: amount(&written.weight, 1)? as u32,
            is_counter: written.counter,
            lead: written.lead.iter().map(typed).collect::<Checked<_>>()?,
            steps: written
                .steps
                .iter()
                .map(|(line, claim)| Ok((typed(line)?, claim.clone())))
                .collect::<Checked<_>>()?,
            place: format!("{file_name}:{}", text::line_of(text, written.title.span().start)),
        })
    };
    toml::from_str::<ScenarioFile>(text)?.scenario.iter().map(scenario).collect()
}

pub(super) fn load(folder: &Folder) -> Result<ConsoleAssignment> {
    let mut assignment = folder.parse(MANIFEST, manifest)?;
    let file_name = folder.describe(SCENARIOS);
    assignment.scenarios = folder.parse(SCENARIOS, |text| scenarios(text, &file_name, &assignment))?;
    let is_shown = |name: &str| {
        let shows = |scenario: &Scenario| scenario.feature == name && !scenario.is_counter;
        name == crate::games::END_OF_INPUT || !assignment.is_required(name) || assignment.scenarios.iter().any(shows)
    };
    folder.parse(MANIFEST, |_| match assignment.features.iter().find(|feature| !is_shown(feature.name())) {
        Some(feature) => Err(mistake(&feature.name, format!("no scenario in {SCENARIOS} shows `{}`", feature.name))),
        None => Ok(()),
    })?;
    Ok(assignment)
}
