//! From what went wrong in each run to the points of each feature, charging each fault once.

use super::wording::Misprint;
use crate::assignment::console::{ConsoleAssignment, Feature, Scenario};
use crate::record::{Check, Finding, Judgement, Kind};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub feature: &'static str,
    pub way: Option<Way>,
    pub piece: Option<u8>,
}

impl Flaw {
    pub fn new(feature: &'static str, way: impl Into<Option<Way>>, piece: impl Into<Option<u8>>) -> Self {
        Self { feature, way: way.into(), piece: piece.into().map(|piece| piece.to_ascii_lowercase()) }
    }

    fn explains(&self, cause: &Self) -> bool {
        let piece_fits = self.piece.zip(cause.piece).is_none_or(|(own, other)| own == other);
        self.feature == cause.feature && cause.way.is_none_or(|way| Some(way) == self.way) && piece_fits
    }
}

/// One thing that is wrong with a program's answer.
pub struct Misplay {
    pub flaw: Flaw,
    /// The flaw as it showed, where the feature of the scenario that met it pays instead.
    pub shown_as: Option<Flaw>,
    /// Faults elsewhere that would cause this too. It is not charged if the program has one of them.
    pub possible_causes: Vec<Flaw>,
    /// The program's game is no longer the reference's, so nothing later can be judged.
    pub stops: bool,
    /// Those that are drawn wrongly.
    pub squares: Vec<usize>,
    /// How many lines had been typed. It is set when a playthrough takes the misplay.
    pub typed: usize,
    pub finding: Finding,
}

impl Misplay {
    /// One after which the game goes on.
    pub fn new(feature: &'static str, message: impl Into<String>) -> Self {
        let (flaw, finding) = (Flaw::new(feature, Way::Other, None), Finding::new(message));
        Self { flaw, shown_as: None, possible_causes: Vec::new(), stops: false, squares: Vec::new(), typed: 0, finding }
    }

    /// The game goes on only after a wrong notice.
    pub fn of(feature: &'static str, way: Way, piece: Option<u8>, message: String) -> Self {
        Self { flaw: Flaw::new(feature, way, piece), stops: way != Way::Notice, ..Self::new(feature, message) }
    }

    pub fn stopping(self) -> Self {
        Self { stops: true, ..self }
    }

    pub fn unless(mut self, possible_causes: impl IntoIterator<Item = Flaw>) -> Self {
        self.possible_causes.extend(possible_causes);
        self
    }

    /// A fault in one of `features` would explain it.
    pub fn unless_faulty(self, features: &[&'static str]) -> Self {
        self.unless(features.iter().map(|feature| Flaw::new(feature, Way::Other, None)))
    }
}

/// One run, judged.
#[derive(Default)]
pub struct Playthrough<'a> {
    /// Absent for a random game.
    pub scenario: Option<&'a Scenario>,
    pub lines: Vec<String>,
    pub misplays: Vec<Misplay>,
    pub differences: Vec<Misprint>,
    /// Why it says nothing about its scenario, when no misplay does.
    pub inconclusive: Option<String>,
    pub is_slow: bool,
    pub prompts_late: bool,
}

impl Playthrough<'_> {
    /// A scenario of an optional feature costs nothing, whatever it meets.
    pub fn is_required(&self, assignment: &ConsoleAssignment) -> bool {
        self.scenario.is_none_or(|scenario| assignment.is_required(scenario.feature))
    }

    /// The misplay that stopped it, if one did.
    pub fn stop(&self) -> Option<&Misplay> {
        self.misplays.iter().find(|found| found.stops)
    }
}

/// A misplay that costs points.
#[derive(Clone, Copy)]
pub struct Charge<'a> {
    pub playthrough: &'a Playthrough<'a>,
    pub misplay: &'a Misplay,
}

impl Charge<'_> {
    /// The scenario, if it was made to test the feature that is charged.
    pub fn scenario(&self) -> Option<&Scenario> {
        self.playthrough.scenario.filter(|scenario| scenario.feature == self.misplay.flaw.feature)
    }
}

pub struct Scorecard<'a> {
    pub feature: &'a Feature,
    pub charges: Vec<Charge<'a>>,
    pub passed: Vec<&'a Scenario>,
    /// Why a scenario could not be judged.
    obstacle: Option<String>,
    /// An earlier feature whose fault made a scenario go wrong in its own steps, rather than in its lead.
    spoiler: Option<&'a str>,
}

pub fn check(feature: &Feature, judgement: Judgement) -> Check {
    Check::new(Kind::Scenario, feature.name(), feature.name(), feature.points, judgement)
}

/// The first feature that is charged for a possible cause of a misplay.
fn excuse<'a>(standings: &[Scorecard<'a>], misplay: &Misplay) -> Option<&'a str> {
    standings.iter().find(|standing| standing.explains(misplay)).map(|standing| standing.feature.name())
}

/// The earlier feature whose fault stopped a scenario in its own steps. There is none if a feature that does not
/// work at all explains the stop too, since fixing the one fault would then change nothing.
fn spoiler<'a>(earlier: &[Scorecard<'a>], playthrough: &Playthrough<'_>, scenario: &Scenario) -> Option<&'a str> {
    let stop = playthrough.stop()?;
    if scenario.is_counter || stop.typed <= scenario.lead.len() || stop.flaw.feature != scenario.feature {
        return None;
    }
    let mut causes = earlier.iter().filter(|standing| standing.explains(stop));
    excuse(earlier, stop).filter(|_| causes.all(Scorecard::is_shown))
}

/// Each feature's standing, in the assignment's order.
pub fn standings<'a>(assignment: &'a ConsoleAssignment, playthroughs: &'a [Playthrough<'a>]) -> Vec<Scorecard<'a>> {
    let mut standings: Vec<Scorecard<'a>> = Vec::new();
    for feature in &assignment.features {
        let mut standing =
            Scorecard { feature, charges: Vec::new(), passed: Vec::new(), obstacle: None, spoiler: None };
        for playthrough in playthroughs {
            let Some(scenario) = playthrough.scenario.filter(|scenario| scenario.feature == feature.name()) else {
                continue;
            };
            let is_own = |found: &&Misplay| found.flaw.feature == feature.name() && excuse(&standings, found).is_none();
            let obstacle = playthrough.stop().map(|found| {
                let cause = excuse(&standings, found).unwrap_or(found.flaw.feature);
                format!("it cannot be reached because of the fault in `{cause}`")
            });
            standing.spoiler = standing.spoiler.or_else(|| spoiler(&standings, playthrough, scenario));
            match (playthrough.misplays.iter().find(is_own), obstacle.or_else(|| playthrough.inconclusive.clone())) {
                (Some(misplay), _) => standing.charges.push(Charge { playthrough, misplay }),
                (None, Some(obstacle)) => standing.obstacle = standing.obstacle.or(Some(obstacle)),
                (None, None) => standing.passed.push(scenario),
            }
        }
        standings.push(standing);
    }
    // A fault that its own feature's scenarios missed, but that a lead or a random game met.
    for (rank, feature) in assignment.features.iter().enumerate() {
        let required = playthroughs.iter().filter(|playthrough| playthrough.is_required(assignment));
        let all = required
            .flat_map(|playthrough| playthrough.misplays.iter().map(move |misplay| Charge { playthrough, misplay }));
        let counts = |charge: &Charge<'_>| {
            charge.misplay.flaw.feature == feature.name() && excuse(&standings, charge.misplay).is_none()
        };
        let shortest = all.filter(counts).min_by_key(|charge| charge.misplay.typed);
        if standings[rank].charges.is_empty() {
            standings[rank].charges.extend(shortest);
        }
    }
    standings
}

impl<'a> Scorecard<'a> {
    fn explains(&self, misplay: &Misplay) -> bool {
        let is_charged = |cause| self.charges.iter().any(|charge| charge.misplay.flaw.explains(cause));
        misplay.possible_causes.iter().any(is_charged)
    }

    /// Scenarios go from the basic to the rare, so the first that fails is the one to show.
    pub fn first(&self) -> Option<Charge<'a>> {
        self.charges.first().copied()
    }

    pub fn is_shown(&self) -> bool {
        self.passed.iter().any(|scenario| !scenario.is_counter)
    }

    /// The earlier feature whose fault is all that keeps this one from being seen to work.
    pub fn spoiled_by(&self) -> Option<&str> {
        self.spoiler.filter(|_| self.charges.is_empty() && !self.is_shown())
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
