//! Seeded games, with illegal moves tried along the way.

use pieces::Random;
use pieces::chess::State;

use super::squares::{EMPTY, Squares};
use super::step::{Guide, Response, Step};
use crate::assignment::console::ConsoleAssignment;

const TWO_RANKS: usize = 16;

/// A pawn beside one that has just gone two squares may be pinned, and programs differ on whether it may take.
fn passes_a_pawn(step: &Step) -> bool {
    let Response::Moved { from, to } = step.outcome else { return false };
    let enemy = match step.after.0[to] {
        b'P' => b'p',
        b'p' => b'P',
        _ => return false,
    };
    from.abs_diff(to) == TWO_RANKS && [to - 1, to + 1].iter().any(|&beside| step.after.0[beside] == enemy)
}

/// A move that one of a side's pieces could make alone on the board, or else any.
fn stray_move(board: &Squares, is_white: bool, random: &mut Random) -> Option<(usize, usize)> {
    let own: Vec<_> = board.held_by(is_white).collect();
    let &from = random.pick(&own)?;
    let mut alone = Squares([EMPTY; 64]);
    alone.0[from] = board.0[from];
    let blocked: Vec<_> = (0..64).filter(|&to| alone.can_reach(from, to) && !board.can_reach(from, to)).collect();
    let anywhere = random.below(64);
    Some((from, random.pick(&blocked).copied().filter(|_| anywhere.is_multiple_of(2)).unwrap_or(anywhere)))
}

/// Whether a step is as it is only because of an optional or an ungraded rule.
pub fn is_avoided(assignment: &ConsoleAssignment, step: &Step) -> bool {
    let allows_en_passant = step.position.to_string().split(' ').nth(3) != Some("-");
    let ending = match step.position.state() {
        State::Stalemate => !assignment.is_required("stalemate"),
        State::DeadPosition => true,
        _ => false,
    };
    allows_en_passant
        || passes_a_pawn(step)
        || ending
        || matches!(step.feature, "castling" | "promotion" | "en-passant")
}

pub fn game(assignment: &ConsoleAssignment, number: u64) -> Vec<String> {
    let mut random = Random::new(assignment.seed.wrapping_mul(1_000_003).wrapping_add(number));
    let mut guide = Guide::new(assignment.game);
    let mut lines = Vec::new();
    for _ in 0..assignment.random_plies {
        let position = guide.position();
        let board = Squares::of(&position);
        let is_white = position.white_to_move();
        let (mut legal, exposing): (Vec<_>, Vec<_>) =
            board.reaches(is_white).partition(|&(from, to)| board.moved(from, to).checkers(is_white).is_empty());
        let stray = stray_move(&board, is_white, &mut random);
        let probe = random
            .pick(&exposing)
            .copied()
            .or(stray.filter(|_| random.below(3) == 0))
            .map(|(from, to)| guide.spell(from, to));
        let is_refused =
            |step: Step| !step.shows_board() && step.outcome != Response::Asked && !is_avoided(assignment, &step);
        lines.extend(probe.filter(|line| guide.clone().enter(line).is_some_and(is_refused)));
        random.shuffle(&mut legal);
        // Checks and captures lead to the positions in which rules are hardest.
        if random.below(3) == 0 {
            legal.sort_by_key(|&(from, to)| {
                (board.moved(from, to).checkers(!is_white).is_empty(), board.0[to] == EMPTY)
            });
        }
        let played = legal.into_iter().find_map(|(from, to)| {
            let mut next = guide.clone();
            let line = guide.spell(from, to);
            next.enter(&line).filter(|step| step.shows_board() && !is_avoided(assignment, step)).map(|_| (next, line))
        });
        let Some((next, line)) = played else { break };
        guide = next;
        lines.push(line);
    }
    lines
}
