//! From what went wrong in each run to the points of each feature, charging each fault once.

use super::wording::Misprint;
use crate::assignment::console::{ConsoleAssignment, Scenario};
use crate::record::{Finding, Judgement};

const MOST_OTHERS_NAMED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Refused,
    Accepted,
    Notice,
    /// It crashed or hung.
    Crash,
    Other,
}

/// A kind of fault. As a possible cause, a part that is absent matches anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub feature: String,
    pub way: Option<Way>,
    pub piece: Option<u8>,
}

impl Flaw {
    pub fn new(feature: &str, way: impl Into<Option<Way>>, piece: impl Into<Option<u8>>) -> Self {
        Self {
            feature: feature.to_owned(),
            way: way.into(),
            piece: piece.into().map(|piece| piece.to_ascii_lowercase()),
        }
    }

    fn explains(&self, cause: &Self) -> bool {
        let piece_fits = self.piece.zip(cause.piece).is_none_or(|(own, other)| own == other);
        self.feature == cause.feature && cause.way.is_none_or(|way| Some(way) == self.way) && piece_fits
    }
}

/// One thing that is wrong with a program's answer.
pub struct Misplay {
    pub flaw: Flaw,
    pub possible_causes: Vec<Flaw>,
    pub stops: bool,
    pub message: String,
    /// Those that are drawn wrongly.
    pub squares: Vec<usize>,
}

impl Misplay {
    /// One after which the game goes on.
    pub fn new(feature: &str, message: impl Into<String>) -> Self {
        let flaw = Flaw::new(feature, Way::Other, None);
        Self { flaw, possible_causes: Vec::new(), stops: false, message: message.into(), squares: Vec::new() }
    }

    /// The game goes on only after a wrong notice.
    pub fn of(feature: &str, way: Way, piece: Option<u8>, message: String) -> Self {
        Self { flaw: Flaw::new(feature, way, piece), stops: way != Way::Notice, ..Self::new(feature, message) }
    }

    /// As it was met once `typed` lines had been typed.
    pub fn after(self, typed: usize, finding: Finding) -> Divergence {
        let Self { flaw, possible_causes, stops, .. } = self;
        Divergence { flaw, possible_causes, stops, typed, finding, symptom: None }
    }

    pub fn stopping(self) -> Self {
        Self { stops: true, ..self }
    }

    pub fn unless(mut self, possible_causes: impl IntoIterator<Item = Flaw>) -> Self {
        self.possible_causes.extend(possible_causes);
        self
    }

    /// A fault in one of `features` would explain it.
    pub fn unless_faulty(self, features: &[&str]) -> Self {
        self.unless(features.iter().map(|feature| Flaw::new(feature, Way::Other, None)))
    }
}

/// How a fault shows, whichever scenario met it and whichever feature pays.
#[derive(Clone, PartialEq)]
pub struct Symptom {
    pub line: String,
    pub flaw: Flaw,
    pub squares: Vec<usize>,
}

/// A step at which an essential is wrong.
#[derive(Clone)]
pub struct Divergence {
    pub flaw: Flaw,
    /// Faults elsewhere that would cause this too. It is not charged if the program has one of them.
    pub possible_causes: Vec<Flaw>,
    /// The program's game is no longer the reference's, so nothing later can be judged.
    pub stops: bool,
    /// How many lines had been typed.
    pub typed: usize,
    pub finding: Finding,
    /// Absent where its script is not shortened.
    pub symptom: Option<Symptom>,
}

/// One run, judged.
#[derive(Default)]
pub struct Playthrough<'a> {
    /// Absent for a random game.
    pub scenario: Option<&'a Scenario>,
    pub lines: Vec<String>,
    pub divergences: Vec<Divergence>,
    pub differences: Vec<Misprint>,
    /// Why it says nothing about its scenario, when no divergence does.
    pub inconclusive: Option<String>,
    pub is_slow: bool,
    pub prompts_late: bool,
}

/// A divergence that costs points.
#[derive(Clone, Copy)]
pub struct Charge<'a> {
    pub playthrough: &'a Playthrough<'a>,
    pub divergence: &'a Divergence,
}

impl Charge<'_> {
    /// The scenario, if it was made to test the feature that is charged.
    pub fn scenario(&self) -> Option<&Scenario> {
        self.playthrough.scenario.filter(|scenario| scenario.feature == self.divergence.flaw.feature)
    }
}

#[derive(Default)]
pub struct Scorecard<'a> {
    pub charges: Vec<Charge<'a>>,
    pub passed: Vec<&'a Scenario>,
    /// Why a scenario could not be judged.
    obstacle: Option<String>,
    /// An earlier feature whose fault made a scenario go wrong in its own steps, rather than in its lead.
    spoiler: Option<String>,
}

/// The earlier feature whose fault stopped a scenario in its own steps. There is none if a feature that does not
/// work at all explains the stop too, since fixing the one fault would then change nothing.
fn spoiler(earlier: &[Scorecard<'_>], playthrough: &Playthrough<'_>, scenario: &Scenario) -> Option<String> {
    let stop = playthrough.divergences.iter().find(|found| found.stops)?;
    if scenario.is_counter || stop.typed <= scenario.lead.len() || stop.flaw.feature != scenario.feature {
        return None;
    }
    let explains =
        |charge: &Charge<'_>| stop.possible_causes.iter().any(|cause| charge.divergence.flaw.explains(cause));
    let causes: Vec<_> = earlier.iter().filter(|standing| standing.charges.iter().any(explains)).collect();
    if !causes.iter().all(|standing| standing.is_shown()) {
        return None;
    }
    Some(causes.first()?.first()?.divergence.flaw.feature.clone())
}

/// Each feature's standing, in the assignment's order.
pub fn standings<'a>(assignment: &ConsoleAssignment, playthroughs: &'a [Playthrough<'a>]) -> Vec<Scorecard<'a>> {
    let mut standings: Vec<Scorecard<'a>> = Vec::new();
    let excuse = |standings: &[Scorecard<'a>], divergence: &Divergence| {
        let mut flaws = standings.iter().flat_map(|standing| &standing.charges).map(|charge| &charge.divergence.flaw);
        flaws
            .find(|flaw| divergence.possible_causes.iter().any(|cause| flaw.explains(cause)))
            .map(|flaw| flaw.feature.clone())
    };
    for feature in &assignment.features {
        let mut standing = Scorecard::default();
        for playthrough in playthroughs {
            let Some(scenario) = playthrough.scenario.filter(|scenario| scenario.feature == feature.name()) else {
                continue;
            };
            let is_own =
                |found: &&Divergence| found.flaw.feature == feature.name() && excuse(&standings, found).is_none();
            let obstacle = playthrough.divergences.iter().find(|found| found.stops).map(|found| {
                let cause = excuse(&standings, found).unwrap_or_else(|| found.flaw.feature.clone());
                format!("it cannot be reached because of the fault in `{cause}`")
            });
            standing.spoiler = standing.spoiler.or_else(|| spoiler(&standings, playthrough, scenario));
            match (playthrough.divergences.iter().find(is_own), obstacle.or_else(|| playthrough.inconclusive.clone())) {
                (Some(divergence), _) => standing.charges.push(Charge { playthrough, divergence }),
                (None, Some(obstacle)) => standing.obstacle = standing.obstacle.or(Some(obstacle)),
                (None, None) => standing.passed.push(scenario),
            }
        }
        standings.push(standing);
    }
    // A fault that its own feature's scenarios missed, but that a lead or a random game met.
    for (rank, feature) in assignment.features.iter().enumerate() {
        let all = playthroughs.iter().flat_map(|playthrough| {
            playthrough.divergences.iter().map(move |divergence| Charge { playthrough, divergence })
        });
        let counts = |charge: &Charge<'_>| {
            let is_required =
                charge.playthrough.scenario.is_none_or(|scenario| assignment.is_required(&scenario.feature));
            is_required
                && charge.divergence.flaw.feature == feature.name()
                && excuse(&standings, charge.divergence).is_none()
        };
        let shortest = all.filter(counts).min_by_key(|charge| charge.divergence.typed);
        if standings[rank].charges.is_empty() {
            standings[rank].charges.extend(shortest);
        }
    }
    standings
}

impl<'a> Scorecard<'a> {
    /// Scenarios go from the basic to the rare, so the first that fails is the one to show.
    pub fn first(&self) -> Option<Charge<'a>> {
        self.charges.first().copied()
    }

    pub fn is_shown(&self) -> bool {
        self.passed.iter().any(|scenario| !scenario.is_counter)
    }

    /// The earlier feature whose fault is all that keeps this one from being seen to work.
    pub fn spoiled_by(&self) -> Option<&str> {
        self.spoiler.as_deref().filter(|_| self.charges.is_empty() && !self.is_shown())
    }

    fn passed_weight(&self) -> u32 {
        if self.is_shown() { self.passed.iter().map(|scenario| scenario.weight).sum() } else { 0 }
    }

    fn failed_weight(&self) -> u32 {
        self.charges.iter().map(|charge| charge.scenario().map_or(1, |scenario| scenario.weight)).sum()
    }

    pub fn mostly_works(&self) -> bool {
        self.passed_weight() > self.failed_weight()
    }

    /// `finding` is that of the first charge, perhaps shrunk.
    pub fn judgement(&self, partial_credit: f64, finding: Option<Finding>) -> Judgement {
        let (Some(shown), Some(mut finding)) = (self.first(), finding) else {
            let cause = self.obstacle.clone().unwrap_or_else(|| "no scenario for it could be run".to_owned());
            return if self.is_shown() { Judgement::Passed } else { Judgement::Blocked(Finding::new(cause)) };
        };
        let passed = self.passed_weight();
        let failed = self.failed_weight();
        finding.rule = shown.scenario().map(|scenario| scenario.title.clone());
        let titles = self.charges.iter().filter_map(|charge| charge.scenario().map(|scenario| scenario.title.as_str()));
        let others: Vec<_> = titles.filter(|title| Some(*title) != finding.rule.as_deref()).collect();
        if !others.is_empty() {
            let more = others.len().saturating_sub(MOST_OTHERS_NAMED);
            let more = if more > 0 { format!("; and {more} more") } else { String::new() };
            finding.also = Some(format!("{}{more}", others[..others.len().min(MOST_OTHERS_NAMED)].join("; ")));
        }
        Judgement::Failed(partial_credit * f64::from(passed) / f64::from(passed + failed), finding)
    }
}
