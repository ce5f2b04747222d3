//! Compares one step's essentials: accepted or refused, the board, the notices and the turn.

use pieces::chess::State;

use super::reader::{BoardReader, Seen};
use super::squares::{self, Squares, kind_name, side_name};
use super::step::{Response, Step};
use crate::games::GameName;
use crate::programs::games::verdict::{Flaw, Misplay, Way};

const MOST_MEN_IN_A_DEAD_POSITION: usize = 4;

/// Its feature, and its name in a message.
fn about_ending(state: State) -> (&'static str, &'static str) {
    match state {
        State::Stalemate => ("stalemate", "stalemate"),
        State::DeadPosition => ("dead-position", "a dead position"),
        _ => ("checkmate", "checkmate"),
    }
}

/// A program that cannot move a piece in some way does not see it attack in that way either.
pub fn blind_to(board: &Squares, attackers: &[usize]) -> Vec<Flaw> {
    attackers.iter().map(|&square| Flaw::new("movement", Way::Refused, board.0[square])).collect()
}

/// Whether a line has the fields of `fen` in it. Case tells the sides apart, and `1` is not the start of `12`.
fn holds_fen(lines: &[String], fen: &str) -> bool {
    let fields = |text| str::split(text, |symbol: char| !symbol.is_alphanumeric() && !"/-".contains(symbol));
    let wanted: Vec<&str> = fields(fen.trim()).collect();
    lines.iter().any(|line| fields(line).collect::<Vec<_>>().windows(wanted.len()).any(|found| found == wanted))
}

pub struct StepCheck<'a> {
    pub game: GameName,
    pub reader: &'a BoardReader,
    pub step: &'a Step,
    pub seen: &'a Seen,
    pub has_ended: bool,
    /// Why it has ended, unless it did so by itself.
    pub runtime_error: Option<String>,
}

impl StepCheck<'_> {
    fn mistake(&self, way: Way, message: String) -> Misplay {
        // A piece's wrong rule explains only a fault of the same way: one that moves too freely, a move that should be
        // refused. But where the program must find the piece that is meant, any wrong rule can make it find another.
        let finds_the_piece = self.game == GameName::SanChess && !matches!(self.step.feature, "promotion" | "castling");
        let movement_way = if finds_the_piece { None } else { Some(way) };
        let own_piece = |piece| [Flaw::new("movement", movement_way, piece), Flaw::new("captures", way, piece)];
        Misplay::of(self.step.feature, way, self.step.piece, message)
            .unless(self.step.piece.into_iter().flat_map(own_piece))
    }

    fn mover_is_white(&self) -> bool {
        self.step.position.white_to_move() != self.step.is_move()
    }

    /// The line, quoted for a message.
    fn typed(&self) -> String {
        format!("`{}`", self.step.typed)
    }

    fn runtime_error(&self, runtime_error: &str) -> Misplay {
        let step = self.step;
        let ending = step.ending().map(|state| about_ending(state).0);
        let mut involved = Vec::new();
        if step.captured().is_some() {
            involved.push("captures");
        }
        if step.position.is_check() || step.was_in_check {
            involved.push("check");
        }
        involved.extend(ending);
        let mistake = self.mistake(Way::Crash, format!("after {}, your program {runtime_error}", self.typed()));
        let mistake = mistake.unless(involved.into_iter().map(|feature| Flaw::new(feature, Way::Crash, None)));
        // A program that has shown the right board has got as far as the ending.
        let has_moved = self.reader.wrong_squares(self.seen, &step.after) == Some(Vec::new());
        let feature = ending.filter(|_| has_moved).unwrap_or(step.feature);
        Misplay { flaw: Flaw::new(feature, Way::Crash, step.piece), ..mistake }
    }

    pub fn mistakes(&self) -> Vec<Misplay> {
        let step = self.step;
        let typed = self.typed();
        if let Some(runtime_error) = &self.runtime_error {
            return vec![self.runtime_error(runtime_error)];
        }
        let mut mistakes: Vec<_> =
            if step.shows_board() { self.acceptance() } else { self.refusal() }.into_iter().collect();
        if step.shows_board() && !mistakes.iter().any(|mistake| mistake.stops) {
            mistakes.extend(self.capture().into_iter().chain(self.ending().or_else(|| self.check())));
        }
        let has_stopped = mistakes.iter().any(|mistake| mistake.stops);
        if self.has_ended && step.prompt.is_some() && !has_stopped {
            mistakes.push(self.mistake(Way::Other, format!("after {typed} the game goes on, but your program ended")));
        } else if let Some(shown) = self.seen.white_to_move.filter(|shown| *shown != step.position.white_to_move())
            && step.prompt.is_some()
            && !has_stopped
        {
            let message =
                format!("after {typed} it is {}'s turn, but your program asks {}", side_name(!shown), side_name(shown));
            mistakes.push(self.mistake(Way::Other, message));
        }
        mistakes
    }

    fn acceptance(&self) -> Option<Misplay> {
        let step = self.step;
        let said = &self.seen.said;
        let typed = self.typed();
        let wrong = self.reader.wrong_squares(self.seen, &step.after);
        let keeps_turn =
            step.is_move() && self.seen.white_to_move == Some(self.mover_is_white()) && step.prompt.is_some();
        let is_refused = match &wrong {
            Some(wrong) => !wrong.is_empty() && self.reader.wrong_squares(self.seen, &step.before) == Some(Vec::new()),
            None => said.refusal() && said.ending(None).is_none() || keeps_turn,
        };
        if is_refused {
            let what = if step.is_move() {
                "is a legal move, but your program refused it"
            } else {
                "should change the board, but it stays as it was"
            };
            return Some(self.mistake(Way::Refused, format!("{typed} {what}")).unless([Flaw::new(
                "check",
                Way::Refused,
                step.piece,
            )]));
        }
        match wrong {
            Some(wrong) if !wrong.is_empty() => {
                let message = format!("after {typed} {}", self.reader.misdrawn(self.seen, &step.after, wrong[0]));
                Some(Misplay { squares: wrong, ..self.mistake(Way::Other, message) })
            }
            // A last board that is left out is a difference in wording.
            None if self.reader.style.is_some() && step.prompt.is_some() => {
                Some(self.mistake(Way::Refused, format!("after {typed} your program shows no board")))
            }
            _ => None,
        }
    }

    fn refusal(&self) -> Option<Misplay> {
        let step = self.step;
        let said = &self.seen.said;
        let typed = self.typed();
        let is_accepted = self.reader.has_moved(self.seen, &step.after, self.mover_is_white());
        let mistake = match step.outcome {
            Response::Saved if !said.saved() => {
                self.mistake(Way::Notice, "the game should be saved, but your program does not say so".to_owned())
            }
            Response::Ambiguous if !is_accepted && !said.ambiguity() => self.mistake(
                Way::Notice,
                format!("more than one piece can play {typed}, but your program does not say that it is ambiguous"),
            ),
            Response::Printed if step.printed.contains('/') && !holds_fen(&self.seen.lines, &step.printed) => {
                self.mistake(Way::Notice, "your program does not print the position's FEN".to_owned())
            }
            _ if !is_accepted => return None,
            Response::Unsafe { from, to } => {
                let after = step.before.moved(from, to);
                let attackers = after.checkers(self.mover_is_white());
                let attacker = attackers.first().map_or(String::new(), |&at| {
                    format!(" by the {} on {}", kind_name(after.0[at]), squares::name(at))
                });
                let fault = match (step.feature, step.piece.map(kind_name)) {
                    ("castling", _) => "castle out of, through or into check".to_owned(),
                    (_, Some("king")) => format!("walk into check{attacker}"),
                    _ => format!("stay open to attack{attacker}"),
                };
                // A move that names no source square may have been given to another piece, which moves wrongly.
                let by_another = (step.typed.len() < 4).then(|| Flaw::new("movement", Way::Accepted, step.piece));
                let mistake = Misplay::of(
                    step.feature,
                    Way::Accepted,
                    step.piece,
                    format!("with {typed}, your program let the king {fault}"),
                );
                mistake.unless(blind_to(&after, &attackers)).unless(by_another)
            }
            Response::Ambiguous => {
                self.mistake(Way::Accepted, format!("more than one piece can play {typed}, but your program chose one"))
            }
            _ => self.mistake(Way::Accepted, format!("{typed} should be refused, but your program changed the board")),
        };
        Some(Misplay { squares: self.reader.wrong_squares(self.seen, &step.after).unwrap_or_default(), ..mistake })
    }

    fn capture(&self) -> Option<Misplay> {
        let step = self.step;
        let said = &self.seen.said;
        let taken = step.captured().filter(|_| step.printed.contains("Captured"))?;
        let is_white = !self.mover_is_white();
        let fault = if !said.capture() {
            "does not say so"
        } else if said.misnames(taken, is_white) {
            "names another piece"
        } else {
            return None;
        };
        let message = format!(
            "`{}` captures a {} {}, but your program {fault}",
            step.typed,
            side_name(is_white),
            kind_name(taken)
        );
        Some(Misplay::of("captures", Way::Notice, None, message))
    }

    fn checkers(&self) -> Vec<usize> {
        self.step.after.checkers(self.step.position.white_to_move())
    }

    fn ending(&self) -> Option<Misplay> {
        let step = self.step;
        let said = &self.seen.said;
        let typed = self.typed();
        let wrongly_bound =
            [("movement", None), ("check", Some(Way::Refused))].map(|(feature, way)| Flaw::new(feature, way, None));
        Some(match (step.ending(), said.ending(step.ending())) {
            (None, None) => return None,
            (Some(State::Checkmate), Some(State::Checkmate)) if said.names_as_winner(step.position.white_to_move()) => {
                Misplay::of(
                    "checkmate",
                    Way::Notice,
                    None,
                    format!("{typed} is checkmate, but your program names the wrong winner"),
                )
            }
            (Some(right), Some(given)) if right == given => return None,
            (Some(right), given) => {
                let (feature, name) = about_ending(right);
                let instead =
                    given.map_or("does not say so".to_owned(), |given| format!("calls it {}", about_ending(given).1));
                let mistake = Misplay::of(
                    feature,
                    Way::Accepted,
                    None,
                    format!("after {typed} it is {name}, but your program {instead}"),
                );
                let misses_check = right == State::Checkmate && !said.check();
                mistake
                    .unless(misses_check.then(|| Flaw::new("check", Way::Notice, None)))
                    .unless(blind_to(&step.after, &self.checkers()))
            }
            (None, Some(given)) => {
                // Only too little material can be mistaken for a draw while so few men are left.
                let is_bare = step.after.0.iter().filter(|piece| piece.is_ascii_alphabetic()).count()
                    <= MOST_MEN_IN_A_DEAD_POSITION
                    && !said.stalemate();
                let (feature, name) =
                    about_ending(if given == State::Stalemate && is_bare { State::DeadPosition } else { given });
                let way_out = step
                    .position
                    .legal_moves()
                    .first()
                    .map_or(String::new(), |legal| format!(" (it can play {legal})"));
                let side = side_name(step.position.white_to_move());
                let message =
                    format!("after {typed} your program announces {name}, but the game goes on with {side}{way_out}");
                Misplay::of(feature, Way::Refused, None, message)
                    .unless(wrongly_bound.into_iter().filter(|_| feature != "dead-position"))
            }
        })
    }

    fn check(&self) -> Option<Misplay> {
        let step = self.step;
        let typed = self.typed();
        let side = side_name(step.position.white_to_move());
        match (step.gives_check(), self.seen.said.check()) {
            (true, false) => {
                let message = format!("after {typed} the {side} king is in check, but your program does not say so");
                Some(Misplay::of("check", Way::Notice, None, message).unless(blind_to(&step.after, &self.checkers())))
            }
            (false, true) if step.ending().is_none() => {
                let message =
                    format!("after {typed} your program announces check, but the {side} king is not attacked");
                Some(Misplay::of("check", Way::Notice, None, message).unless([Flaw::new(
                    "movement",
                    Way::Accepted,
                    None,
                )]))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::holds_fen;

    #[test]
    fn a_fen_is_compared_whole_and_with_its_case() {
        for (line, is_right) in [
            ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", true),
            ("FEN: \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\".", true),
            ("4K3/8/8/8/8/8/8/4k2r w k - 0 1", false),
            ("4k3/8/8/8/8/8/8/4K2R w K - 0 12", false),
        ] {
            assert_eq!(holds_fen(&[line.to_owned()], "4k3/8/8/8/8/8/8/4K2R w K - 0 1\n"), is_right, "{line}");
        }
    }
}
