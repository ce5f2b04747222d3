//! Judges Battleships as an opponent that tracks the game itself.

mod battle;
mod fleet;
mod player;
mod view;

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use pieces::battleships::Battleships;

use super::verdict::{Misplay, Playthrough};
use crate::assignment::console::{ConsoleAssignment, Scenario};
use crate::programs::running::program::Program;
use crate::programs::running::session::{self, Session, Start};
use crate::record::Finding;
use battle::{Battle, OWNERS, THEIRS, YOURS};
use fleet::{Fleet, SIDE, SQUARES};
use player::{Player, Screen};

/// In the top rows, where a computer that fires in order finds them too.
const PLACEMENTS: [&str; 5] = ["A1 H", "A6 H", "B1 H", "B4 H", "B7 H"];
/// A computer that fires at random still loses one such game in six.
const MOST_GAMES_TO_LOSE: usize = 8;
/// A game of this many lines has shown the computer and the grids, whatever fault then ends it.
const LONG_ENOUGH: usize = 30;
const SHOTS_IN_A_VOLLEY: usize = 12;
const FLEETS_INSPECTED: usize = 40;
/// A program that seeds from the clock gets another seed after this long.
const CLOCK_TICK: Duration = Duration::from_millis(1050);

/// Starts a student's program, or the reference.
type Launch<'a> = dyn Fn(Start<'_>) -> Result<Session<'a>> + 'a;

pub fn playthrough<'s>(program: &Program<'_>, scenario: &'s Scenario) -> Result<Playthrough<'s>> {
    play(&|start| program.launch(start), scenario).map(|(playthrough, _)| playthrough)
}

/// The reference, with the next seed each time that it is started.
fn reference<'a>(first_seed: u64) -> impl Fn(Start<'_>) -> Result<Session<'a>> {
    let seed = Cell::new(first_seed);
    move |_| Ok(Session::of_reference(Battleships::new(seed.replace(seed.get().wrapping_add(1)))))
}

/// What the reference does at each of a scenario's steps.
pub fn facts(assignment: &ConsoleAssignment, scenario: &Scenario) -> Result<Vec<Vec<&'static str>>> {
    let (playthrough, facts) = play(&reference(assignment.seed), scenario)?;
    match playthrough.misplays.first() {
        Some(found) => Err(scenario.error(format!("the reference fails this scenario: {}", found.finding.message))),
        None => Ok(facts),
    }
}

/// A seed that differs between scenarios, and never between runs.
fn seed_of(text: &str) -> u64 {
    let [a, b, c, d, ..] = *blake3::hash(text.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]).into()
}

/// The next square to fire at. With the fleet in view, `to_win` goes for it, and otherwise avoids it.
fn aim(battle: &Battle, to_win: bool) -> Option<usize> {
    let shots = &battle.shots[THEIRS];
    let open = (0..SQUARES).filter(|square| !shots.contains_key(square));
    match &battle.fleets[THEIRS] {
        // Two misses first, so that a won game has both kinds of shot.
        Some(fleet) => open.min_by_key(|&square| fleet.0[square].is_some() != (to_win && shots.len() >= 2)),
        None => open.min_by_key(|&square| {
            let is_next_to =
                |other: &usize| (square / SIDE).abs_diff(other / SIDE) + (square % SIDE).abs_diff(other % SIDE) == 1;
            let is_near_a_hit = shots.iter().any(|(other, is_hit)| *is_hit && is_next_to(other));
            (is_near_a_hit != to_win, (square / SIDE + square % SIDE) % 2)
        }),
    }
}

impl Player<'_, '_> {
    fn battle(&self) -> Option<&Battle> {
        if let Screen::Firing(battle) = &self.screen {
            Some(battle.as_ref()).filter(|_| !self.has_stopped())
        } else {
            None
        }
    }

    fn enter_all(&mut self, lines: &[&str]) -> Result<()> {
        lines.iter().try_for_each(|line| self.enter(line))
    }

    fn fire_away(&mut self, to_win: bool, most_shots: usize) -> Result<()> {
        for _ in 0..most_shots {
            let Some(square) = self.battle().and_then(|battle| aim(battle, to_win)) else { break };
            self.enter(&fleet::name(square))?;
        }
        Ok(())
    }

    /// Types a line, or does what a line that begins with `@` says.
    fn follow(&mut self, line: &str) -> Result<()> {
        match line {
            "@place" => self.enter_all(&PLACEMENTS),
            "@again" => self.enter(&self.session.typed.last().cloned().unwrap_or_default()),
            "@volley" => self.fire_away(true, SHOTS_IN_A_VOLLEY),
            "@win" => self.fire_away(true, SQUARES),
            "@lose" => {
                self.fire_away(false, SQUARES)?;
                for _ in 1..MOST_GAMES_TO_LOSE {
                    if self.you_won == Some(true) {
                        self.enter_all(&["1", "2"]).and_then(|()| self.follow("@place"))?;
                        self.fire_away(false, SQUARES)?;
                    }
                }
                Ok(())
            }
            "@fleets" => (0..FLEETS_INSPECTED).try_for_each(|_| self.enter_all(&["1", "1", "quit"])),
            _ => self.enter(line),
        }
    }

    fn facts(&self) -> Vec<&'static str> {
        vec![match (&self.screen, self.you_won) {
            _ if self.was_refused => "refused",
            (Screen::Ended, _) => "ended",
            (Screen::Menu, Some(true)) => "won",
            (Screen::Menu, Some(false)) => "lost",
            (Screen::Menu, None) => "menu",
            (Screen::Firing(_), _) => "firing",
            _ => "accepted",
        }]
    }
}

/// The fleets that a fresh run places at random, with debug mode on.
fn first_fleets(launch: &Launch<'_>, start: Start<'_>) -> Result<[Option<Fleet>; 2]> {
    let mut player = Player::new(launch(start)?, Playthrough::default());
    player.enter_all(&["2", "1", "1"])?;
    player.session.stop()?;
    Ok(if let Screen::Firing(battle) = player.screen { battle.fleets } else { [None, None] })
}

/// Starts the program several times, to see whether it places its ships differently.
fn check_variety(launch: &Launch<'_>, player: &mut Player<'_, '_>) -> Result<()> {
    let first = first_fleets(launch, Start::default())?;
    let started = Instant::now();
    let mut fixed: Vec<usize> = [YOURS, THEIRS].into_iter().filter(|&side| first[side].is_some()).collect();
    if fixed.is_empty() {
        player.playthrough.inconclusive = Some("no randomly placed fleet could be read from the grids".to_owned());
    }
    for (seed, wait, is_child) in [(1, Duration::ZERO, false), (2, CLOCK_TICK, false), (3, CLOCK_TICK, true)] {
        if fixed.is_empty() {
            break;
        }
        thread::sleep(wait.saturating_sub(started.elapsed()));
        let later = first_fleets(launch, Start { seed, is_child, ..Start::default() })?;
        fixed.retain(|&side| later[side].is_none() || later[side] == first[side]);
    }
    if let Some(&side) = fixed.first() {
        let owner = OWNERS[side];
        let message = format!("the {owner} ships are placed in the same way every time the program is started");
        player.complain(Misplay::new("random-placement", message), None);
    }
    Ok(())
}

fn play<'s>(launch: &Launch<'_>, scenario: &'s Scenario) -> Result<(Playthrough<'s>, Vec<Vec<&'static str>>)> {
    let mut player = Player::new(
        launch(Start { seed: seed_of(&scenario.lines().join("\n")), ..Start::default() })?,
        Playthrough { scenario: Some(scenario), ..Playthrough::default() },
    );
    let mut facts = Vec::new();
    for (index, line) in scenario.lines().iter().enumerate() {
        player.you_won = None;
        if line == "@rerun" {
            check_variety(launch, &mut player)?;
        } else {
            player.follow(line)?;
        }
        if index >= scenario.lead.len() {
            facts.push(player.facts());
        }
    }
    let report = player.session.stop()?;
    player.compare_wording();
    let Player { session, mut playthrough, .. } = player;
    if matches!(scenario.feature, "computer" | "grids") && session.typed.len() >= LONG_ENOUGH {
        for found in &mut playthrough.misplays {
            found.stops = false;
        }
    }
    if let Some(report) = report {
        if report.leak.is_none() && scenario.feature == "memory" {
            playthrough.inconclusive =
                Some("leaks cannot be counted, since the program does not exit through its menu".to_owned());
        }
        // The sanitizer knows more about a crash than its signal tells.
        if let Some(finding) = report.error.or(report.leak.flatten()) {
            let finding = Finding { counterexample: Some(session::script(&session.typed)), ..finding };
            playthrough
                .misplays
                .insert(0, Misplay { typed: session.typed.len(), finding, ..Misplay::new("memory", "") });
        }
    }
    Ok((Playthrough { prompts_late: session.prompts_late, ..playthrough }, facts))
}

#[cfg(test)]
mod tests {
    use super::{play, reference};
    use crate::assignment::Assignment;

    /// The opponent has its own rules and words for a round, which must not drift from the library's.
    #[test]
    fn the_reference_differs_in_no_word() {
        let loaded = Assignment::load("battleships").unwrap();
        let assignment = loaded.game().unwrap();
        let reference = reference(assignment.seed);
        for scenario in &assignment.scenarios {
            let (played, _) = play(&reference, scenario).unwrap();
            let parts: Vec<_> = played.differences.iter().map(|difference| difference.part).collect();
            assert_eq!(parts, [""; 0], "{}", scenario.title);
        }
    }
}
