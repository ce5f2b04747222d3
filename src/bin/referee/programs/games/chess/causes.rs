//! Puts further moves to a program, to see whether a fault in a basic rule is what made a later one go wrong.

use anyhow::Result;

use super::Arbiter;
use super::essentials::blind_to;
use super::squares::{EMPTY, Squares};
use super::step::{Guide, Response, Step};
use crate::programs::games::verdict::{Flaw, Playthrough, Way};
use crate::programs::running::session::Session;

/// Where the attack is that forbids a castling, in the order in which the king meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Attacked {
    Start,
    Crossing,
    Target,
}

/// A castling that only an attack forbids.
struct UnsafeCastling {
    attacked: Attacked,
    /// A game whose last line is a plain step of the king that the same attack forbids.
    plain_step: Vec<String>,
}

/// An unsafe castling that a program was asked to make.
struct CastlingTry {
    castling: UnsafeCastling,
    playthrough: usize,
    /// The misplay that it led to, if the program accepted it.
    misplay: Option<usize>,
}

fn is_unsafe(guide: &Guide, line: &str) -> bool {
    guide.clone().enter(line).is_some_and(|step| matches!(step.outcome, Response::Unsafe { .. }))
}

/// The king's step to `crossing`, a reply, and its step from there to the attacked `target`.
fn two_steps(guide: &Guide, king: usize, crossing: usize, target: usize) -> Option<Vec<String>> {
    let mut guide = guide.clone();
    let first = guide.spell(king, crossing);
    let stepped = guide.enter(&first)?;
    stepped.after.reaches(stepped.position.white_to_move()).find_map(|(from, to)| {
        let (mut guide, reply) = (guide.clone(), guide.spell(from, to));
        let is_quiet = guide.enter(&reply).is_some_and(|step| step.shows_board() && !step.gives_check());
        let second = guide.spell(crossing, target);
        (is_quiet && is_unsafe(&guide, &second)).then(|| vec![first.clone(), reply, second])
    })
}

/// `guide` has been given the lines `before`, and `step` is what it does with the next.
fn unsafe_castling(guide: &Guide, before: &[String], step: &Step) -> Option<UnsafeCastling> {
    let (Response::Unsafe { from: king, to: target }, "castling") = (step.outcome, step.feature) else { return None };
    let is_white = step.position.white_to_move();
    let crossing = king.midpoint(target);
    let is_attacked = |square| !step.before.moved(king, square).checkers(is_white).is_empty();
    let (attacked, lines) = if step.was_in_check {
        let still_in_check = (0..64).find(|&to| step.before.can_reach(king, to) && is_attacked(to));
        (Attacked::Start, vec![guide.spell(king, still_in_check?)])
    } else if is_attacked(crossing) {
        (Attacked::Crossing, vec![guide.spell(king, crossing)])
    } else {
        (Attacked::Target, two_steps(guide, king, crossing, target)?)
    };
    Some(UnsafeCastling { attacked, plain_step: [before, &lines].concat() })
}

/// The moves that a program with a wrong rule might take for a way out of a mate or a stalemate.
fn ways_out(board: Squares, is_white: bool) -> Vec<(usize, usize)> {
    let mut moves: Vec<_> = board.reaches(is_white).collect();
    for from in board.held_by(is_white) {
        let is_safe =
            |&to: &usize| to != from && !board.has_king(to) && board.moved(from, to).checkers(is_white).is_empty();
        moves.extend((0..64).filter(is_safe).map(|to| (from, to)));
    }
    moves
}

impl Arbiter<'_> {
    /// The faults that would explain a missed mate or stalemate, if the program lets the side to move play on.
    pub(super) fn way_out(&self, session: &mut Session<'_>, lines: &[String], last: &Step) -> Result<Vec<Flaw>> {
        let guide = Guide::after(self.assignment.game, lines);
        let board = last.after;
        let is_white = last.position.white_to_move();
        for (from, to) in ways_out(board, is_white) {
            if !session.enter(&guide.spell(from, to))? {
                break;
            }
            if !self.reader.has_moved(&self.reader.see(session.last(), &board, is_white), &board, is_white) {
                continue;
            }
            if board.can_reach(from, to) {
                let after = board.moved(from, to);
                let mut flaws = blind_to(&after, &after.checkers(is_white));
                flaws.push(Flaw::new("check", Way::Accepted, None));
                return Ok(flaws);
            }
            let mut flaws = vec![Flaw::new("movement", Way::Accepted, None)];
            if board.0[to] != EMPTY {
                flaws.push(Flaw::new("captures", Way::Accepted, None));
            }
            return Ok(flaws);
        }
        Ok(Vec::new())
    }

    fn attempts(&self, playthroughs: &[Playthrough<'_>]) -> Vec<CastlingTry> {
        let mut attempts = Vec::new();
        for (number, playthrough) in playthroughs.iter().enumerate() {
            let stop = playthrough.misplays.iter().position(|found| found.stops);
            let judged = stop.map_or(playthrough.lines.len(), |stop| playthrough.misplays[stop].typed);
            let mut guide = Guide::new(self.assignment.game);
            for (index, line) in playthrough.lines[..judged].iter().enumerate() {
                let before = guide.clone();
                let Some(step) = guide.enter(line) else { break };
                let Some(castling) = unsafe_castling(&before, &playthrough.lines[..index], &step) else { continue };
                let misplay = stop.filter(|_| index + 1 == judged);
                if misplay.is_none_or(|stop| playthrough.misplays[stop].flaw.way == Some(Way::Accepted)) {
                    attempts.push(CastlingTry { castling, playthrough: number, misplay });
                }
            }
        }
        attempts
    }

    fn accepts_plain_step(&self, castling: &UnsafeCastling) -> Result<bool> {
        let lines = &castling.plain_step;
        let misplays = self.run(lines.clone(), None)?.misplays;
        Ok(misplays.iter().any(|found| found.typed == lines.len() && found.flaw.way == Some(Way::Accepted)))
    }

    /// Excuses an unsafe castling by a fault in `check` only if the king may also walk into the same attack, and
    /// castling has no test of its own. It has one if it heeds an attack further along that a plain step ignores.
    pub fn excuse_castlings(&self, playthroughs: &mut [Playthrough<'_>]) -> Result<()> {
        let attempts = self.attempts(playthroughs);
        for attempt in &attempts {
            let Some(misplay) = attempt.misplay else { continue };
            let mut is_caused = self.accepts_plain_step(&attempt.castling)?;
            for other in &attempts {
                if is_caused && other.misplay.is_none() && other.castling.attacked > attempt.castling.attacked {
                    is_caused = !self.accepts_plain_step(&other.castling)?;
                }
            }
            if is_caused {
                let possible_causes = &mut playthroughs[attempt.playthrough].misplays[misplay].possible_causes;
                possible_causes.push(Flaw::new("check", Way::Accepted, None));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::GameName;

    #[test]
    fn each_unsafe_castling_has_a_plain_step_that_the_same_attack_forbids() {
        for (lead, castling, attacked, last) in [
            ("G1F3 E7E6 G2G3 A7A6 F1G2 A6A5 D2D3 F8B4", "E1G1", Attacked::Start, "E1D2"),
            ("B2B3 G7G6 C1A3 F8G7 H2H3 G8F6 H3H4 E7E6 G2G3", "E8G8", Attacked::Crossing, "E8F8"),
            ("F2F4 E7E6 G1H3 A7A6 G2G3 A6A5 F1G2 F8C5", "E1G1", Attacked::Target, "F1G1"),
        ] {
            let lead: Vec<String> = lead.split(' ').map(str::to_owned).collect();
            let guide = Guide::after(GameName::ConsoleChess, &lead);
            let found = unsafe_castling(&guide, &lead, &guide.clone().enter(castling).unwrap()).unwrap();
            let step = Guide::steps(GameName::ConsoleChess, &found.plain_step).pop().unwrap();
            assert_eq!((found.attacked, step.typed.as_str(), step.feature), (attacked, last, "check"));
        }
    }
}
