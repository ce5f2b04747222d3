//! Judges the two chess games, step by step beside the reference.

mod causes;
mod essentials;
mod notices;
mod random;
mod reader;
mod shrink;
mod squares;
mod step;
mod style;

use anyhow::{Context, Result};
use pieces::chess::State;
use rayon::prelude::*;

use super::verdict::{Charge, Flaw, Misplay, Playthrough, Way};
use super::wording;
use crate::assignment::console::{ConsoleAssignment, Scenario};
use crate::programs::output::screen;
use crate::programs::running::program::Program;
use crate::programs::running::session::{self, Session, Start};
use crate::record::Finding;
use essentials::StepCheck;
use reader::{BoardReader, Seen};
use squares::Squares;
use step::{Guide, Response, Step};

const E2: usize = 52;
const E4: usize = 36;

pub struct Arbiter<'a> {
    assignment: &'a ConsoleAssignment,
    program: &'a Program<'a>,
    reader: BoardReader,
    /// Reads the reference's own screens, to mark squares on them.
    own_reader: BoardReader,
}

/// What the reference does at each of a scenario's steps.
pub fn facts(assignment: &ConsoleAssignment, scenario: &Scenario) -> Result<Vec<Vec<&'static str>>> {
    let steps = Guide::steps(assignment.game, &scenario.lines());
    let is_sound = |step: &Step| step.shows_board() && step.prompt.is_some() || step.outcome == Response::Asked;
    match steps.iter().take(scenario.lead.len()).find(|step| !is_sound(step)) {
        Some(step) => Err(scenario.error(format!("the reference refuses `{}` in the lead, or ends there", step.typed))),
        None => Ok(steps.iter().skip(scenario.lead.len()).map(Step::facts).collect()),
    }
}

impl<'a> Arbiter<'a> {
    pub fn new(assignment: &'a ConsoleAssignment, program: &'a Program<'a>) -> Result<Self> {
        let mut guide = Guide::new(assignment.game);
        let opening = guide.opening();
        let first = guide.enter(&guide.spell(E2, E4)).context("the reference takes no first move")?;
        let mut session = program.launch(Start::default())?;
        session.enter(&first.typed)?;
        session.stop()?;
        let reader = BoardReader::learn(&session.printed[0], session.last(), &first.after);
        let own_reader =
            BoardReader::learn(&opening, &(first.printed + &first.prompt.unwrap_or_default()), &first.after);
        Ok(Self { assignment, program, reader, own_reader })
    }

    /// The feature that pays for the opening position.
    fn first_feature(&self) -> &'static str {
        self.assignment.game.features()[0]
    }

    fn judge_opening(&self, session: &Session<'_>, playthrough: &mut Playthrough<'_>) {
        let start = Squares::start();
        let wanted = Guide::new(self.assignment.game).opening();
        let seen = self.reader.see(&session.printed[0], &start, true);
        let feature = self.first_feature();
        let style = self.reader.style.as_ref().filter(|style| style.is_from_opening);
        let mistake = match style.map(style::BoardStyle::wrong_at_opening) {
            Some(wrong) if wrong.is_empty() => None,
            Some(wrong) => {
                let message = self.reader.misdrawn(&seen, &start, wrong[0]);
                Some(Misplay { squares: wrong, ..Misplay::new(feature, message) })
            }
            None => {
                Some(Misplay::of(feature, Way::Notice, None, "no board can be read before the first move".to_owned()))
            }
        };
        match mistake.filter(|mistake| feature == "opening" || !mistake.squares.is_empty()) {
            // Every run has the opening, so only a run that is about nothing else reports it.
            Some(_) if playthrough.scenario.is_some_and(|scenario| !scenario.steps.is_empty()) => {}
            Some(mistake) => {
                let mistake = illustrated(mistake, &[], &self.own_reader.see(&wanted, &start, true), &seen);
                playthrough.misplays.push(Misplay { stops: false, ..mistake });
            }
            None => wording::compare(session, 0, &[wanted], feature, notices::part_of, &mut playthrough.differences),
        }
    }

    /// The reference's text for a step, then the spellings that the rulings allow.
    fn accepted(&self, step: &Step, with_prompt: bool) -> Vec<String> {
        let own = format!("{}{}", step.printed, step.prompt.as_deref().filter(|_| with_prompt).unwrap_or(""));
        let rulings = self
            .assignment
            .rulings
            .iter()
            .filter(|ruling| own.contains(&ruling.printed) && !(ruling.unless_in_check && step.was_in_check));
        let others: Vec<_> =
            rulings.flat_map(|ruling| ruling.also.iter().map(|also| own.replace(&ruling.printed, also))).collect();
        [vec![own], others].concat()
    }

    /// In a scenario's own steps, a fault of a more basic feature is the scenario's, unless that feature shows it too.
    fn place(&self, mut mistake: Misplay, step: &Step, tested: Option<&'static str>) -> Misplay {
        let rank = |feature: &str| self.assignment.game.features().iter().position(|other| *other == feature);
        let is_elsewhere = mistake.flaw.feature != step.feature && step.is_move();
        let owner = tested.filter(|tested| {
            rank(mistake.flaw.feature) < rank(tested) && !(is_elsewhere && rank(tested) <= rank("check"))
        });
        if let Some(owner) = owner {
            let Flaw { feature, way, piece } = mistake.flaw;
            mistake.shown_as = Some(mistake.flaw);
            mistake.flaw.feature = owner;
            let way = way.filter(|_| !matches!(feature, "movement" | "castling" | "promotion"));
            mistake.possible_causes.push(Flaw::new(feature, way, piece.filter(|_| feature == "movement")));
        }
        if self.reader.style.as_ref().is_some_and(|style| !style.wrong_at_opening().is_empty()) {
            mistake.possible_causes.push(Flaw::new(self.first_feature(), Way::Other, None));
        }
        mistake
    }

    pub fn run<'s>(&self, lines: Vec<String>, scenario: Option<&'s Scenario>) -> Result<Playthrough<'s>> {
        let steps = Guide::steps(self.assignment.game, &lines);
        let mut session = self.program.launch(Start::default())?;
        let mut playthrough = Playthrough { scenario, lines, ..Playthrough::default() };
        // A question and its answer are judged together, since a program may do without the question.
        let mut asked_at = None;
        let mut sound = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let is_there = session.enter(&step.typed)?;
            let first = *asked_at.get_or_insert(index);
            if step.outcome == Response::Asked && session.ending.is_none() {
                continue;
            }
            asked_at = None;
            let printed = if is_there { session.printed[first + 1..].join("\n") } else { session.last().to_owned() };
            let is_white = step.position.white_to_move();
            let mut seen = self.reader.see(&printed, &step.after, is_white);
            seen.white_to_move = seen.white_to_move.filter(|_| !session.prompts_late);
            let check = StepCheck {
                game: self.assignment.game,
                reader: &self.reader,
                step,
                seen: &seen,
                has_ended: session.ending.is_some(),
                runtime_error: session.runtime_error().map(|error| error.to_string()),
            };
            let mistakes = check.mistakes();
            let stops = mistakes.iter().any(|mistake| mistake.stops);
            playthrough.is_slow = session.is_slow();
            if mistakes.is_empty() {
                sound.extend(first..=index);
            }
            for mistake in mistakes {
                let tested = scenario.filter(|scenario| index >= scenario.lead.len()).map(|scenario| scenario.feature);
                let mut mistake = self.place(mistake, step, tested);
                let typed = &playthrough.lines[..=index];
                let shows_board = |printed: &String| self.reader.see(printed, &step.after, is_white).board.is_some();
                if step.feature == "promotion"
                    && first < index
                    && session.printed.get(first + 1).is_some_and(shows_board)
                {
                    mistake.finding.message = format!(
                        "after `{}` your program should ask which piece the pawn becomes, but it does not",
                        typed[first]
                    );
                }
                let is_missed_ending = matches!(step.ending(), Some(State::Checkmate | State::Stalemate))
                    && mistake.flaw.way == Some(Way::Accepted);
                if is_missed_ending && session.ending.is_none() {
                    mistake.possible_causes.extend(self.way_out(&mut session, typed, step)?);
                }
                let expected = self.own_reader.see(&self.accepted(step, true)[0], &step.after, is_white);
                playthrough.misplays.push(illustrated(mistake, typed, &expected, &seen));
            }
            if stops {
                break;
            }
        }
        session.stop()?;
        playthrough.prompts_late = session.prompts_late;
        self.judge_opening(&session, &mut playthrough);
        if steps.is_empty() || session.printed[1..].iter().all(String::is_empty) {
            // Its prompt may be late, which only an answer shows.
            playthrough.differences.clear();
        }
        for index in sound {
            let accepted = self.accepted(&steps[index], !session.owes_prompt(index + 1));
            let known = &mut playthrough.differences;
            wording::compare(&session, index + 1, &accepted, steps[index].feature, notices::part_of, known);
        }
        Ok(playthrough)
    }

    pub fn random_playthroughs(&self) -> Result<Vec<Playthrough<'static>>> {
        let numbers = (0..self.assignment.random_games).into_par_iter().filter(|_| !self.program.is_spent());
        numbers.map(|number| self.run(random::game(self.assignment, number), None)).collect()
    }

    /// The finding for a charge, with as short a script as can be found.
    pub fn explain(&self, Charge { playthrough, misplay }: Charge<'_>) -> Result<Finding> {
        let mut finding = misplay.finding.clone();
        // A run without a scenario gives each flaw as it shows.
        let flaw = misplay.shown_as.unwrap_or(misplay.flaw);
        let still_fails = |lines: &[String]| {
            for found in self.run(lines.to_vec(), None)?.misplays {
                if found.typed == lines.len() && found.flaw == flaw && found.squares == misplay.squares {
                    finding = found.finding;
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if !playthrough.is_slow && !self.program.is_spent() {
            shrink::shrink(self.assignment, &playthrough.lines[..misplay.typed], still_fails)?;
        }
        Ok(finding)
    }

    pub fn notes(&self) -> Vec<String> {
        let unreadable = "No board could be read from your output, so moves were judged by refusals and notices alone.";
        if self.reader.style.is_none() { vec![unreadable.to_owned()] } else { Vec::new() }
    }
}

/// A misplay with the lines that led to it, and both screens.
fn illustrated(mistake: Misplay, typed: &[String], expected: &Seen, actual: &Seen) -> Misplay {
    let counterexample = (!typed.is_empty()).then(|| session::script(typed));
    let [expected, actual] = [expected, actual].map(|seen| Some(shown(seen, &mistake)));
    Misplay { typed: typed.len(), finding: Finding { counterexample, expected, actual, ..mistake.finding }, ..mistake }
}

/// A screen with the wrong squares marked. Where only a notice is wrong, the board is left out.
fn shown(seen: &Seen, mistake: &Misplay) -> String {
    let Some(board) = &seen.board else { return screen::marked(&seen.lines, &[]) };
    if mistake.squares.is_empty() && mistake.flaw.way == Some(Way::Notice) {
        let mut lines = vec!["(the board)".to_owned()];
        lines.extend(seen.lines.iter().skip(board.lines().end() + 1).filter(|line| !is_frame(line)).cloned());
        return screen::marked(&lines, &[]);
    }
    let places: Vec<_> = mistake.squares.iter().map(|&square| board.place(square)).collect();
    screen::marked(&seen.lines, &places)
}

/// Whether a line is a rule or a row of file letters.
fn is_frame(line: &str) -> bool {
    let letters: String = line.chars().filter(char::is_ascii_alphanumeric).collect();
    letters.is_empty() || letters.eq_ignore_ascii_case("abcdefgh")
}
