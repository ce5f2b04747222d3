//! The true state of one game: both fleets, every shot, and what the grids must therefore show.

use std::collections::BTreeMap;

use pieces::battleships::draw;

use super::fleet::{self, Effect, Fleet, SHIP_SQUARES, SHIPS, SQUARES};
use super::view::{Announced, Grid, View};
use crate::programs::games::verdict::Misplay;

pub const YOURS: usize = 0;
pub const THEIRS: usize = 1;
/// Whose each side is.
pub const OWNERS: [&str; 2] = ["player's", "computer's"];
const WATER: char = '.';
const HIT: char = 'X';
const MISS: char = 'o';

pub struct Battle {
    /// Absent where it cannot be known.
    pub fleets: [Option<Fleet>; 2],
    /// The shots at each fleet, and whether each hit.
    pub shots: [BTreeMap<usize, bool>; 2],
    /// Counts a repeated shot too.
    computer_shots: usize,
    debug: bool,
    /// The program draws the computer's grid first.
    is_swapped: bool,
    /// What the program drew on each square before any shot.
    untouched: Option<[Vec<char>; 2]>,
    /// Its marks for a miss and for a hit, on each grid.
    shot_marks: [[Option<char>; 2]; 2],
    /// Lines that are on every screen.
    constant: Vec<String>,
    pub you_won: Option<bool>,
}

fn water_of(grid: &Grid) -> char {
    let count = |mark: &char| grid.iter().filter(|cell| cell.mark == *mark).count();
    grid.iter().map(|cell| cell.mark).max_by_key(count).unwrap_or(WATER)
}

pub fn fleet_on(grid: &Grid) -> Fleet {
    let water = water_of(grid);
    Fleet(grid.iter().map(|cell| Some(cell.mark).filter(|mark| *mark != water)).collect())
}

/// Whether a fleet that was read from a grid has taken the marks of shots for ships.
fn has_shots(drawn: &Fleet) -> bool {
    drawn.0.iter().flatten().any(|mark| [HIT, MISS].contains(mark)) || drawn.squares().len() > SHIP_SQUARES
}

fn sorted(numbers: &[usize]) -> Vec<usize> {
    let mut numbers = numbers.to_vec();
    numbers.sort_unstable();
    numbers
}

impl Battle {
    /// Starts from the first grids. `placed` is the fleet that was placed by hand.
    pub fn begin(view: &View, placed: Option<Fleet>, debug: bool, is_first_game: bool) -> (Self, Vec<Misplay>) {
        let mut battle = Self {
            fleets: [placed.clone(), None],
            shots: Default::default(),
            computer_shots: 0,
            debug,
            is_swapped: false,
            untouched: None,
            shot_marks: Default::default(),
            constant: view.said.clone(),
            you_won: None,
        };
        let Some(grids) = &view.grids else {
            let mistake = Misplay::new("grids", "the two grids cannot be read once the ships are placed");
            return (battle, vec![mistake.unless_faulty(&["manual-placement", "menu"])]);
        };
        let mut drawn = grids.each_ref().map(fleet_on);
        let says = |words: &[&str]| view.said.iter().position(|line| words.iter().any(|word| line.contains(word)));
        battle.is_swapped = match &placed {
            Some(placed) => drawn[1].squares() == placed.squares() && drawn[0].squares() != placed.squares(),
            None if debug => {
                says(&["enemy", "computer", "shots"]).zip(says(&["fleet", "ships"])).is_some_and(|(a, b)| a < b)
            }
            None => drawn[0].squares().is_empty() && !drawn[1].squares().is_empty(),
        };
        let mut marks = grids.each_ref().map(|grid| grid.iter().map(|cell| cell.mark).collect::<Vec<_>>());
        if battle.is_swapped {
            drawn.reverse();
            marks.reverse();
        }
        if !is_first_game && drawn.iter().any(has_shots) {
            let message = "a new game should start afresh, but its grids hold marks from the last one";
            return (battle, vec![Misplay::new("menu", message).stopping()]);
        }
        battle.untouched = Some(marks);
        let [yours, theirs] = drawn;
        let mistakes = [battle.open_yours(&yours, placed), battle.open_theirs(theirs, &yours)];
        (battle, mistakes.into_iter().flatten().collect())
    }

    fn open_yours(&mut self, drawn: &Fleet, placed: Option<Fleet>) -> Option<Misplay> {
        if drawn.squares().is_empty() {
            self.untouched = None;
            return Some(Misplay::new("grids", "the player's own grid shows no ships"));
        }
        let Some(placed) = placed else {
            let fault = drawn.fault();
            self.fleets[YOURS] = fault.is_none().then(|| drawn.clone());
            return fault
                .map(|fault| Misplay::new("random-placement", format!("in the fleet placed for the player, {fault}")));
        };
        let differs = |&square: &usize| drawn.0[square].is_some() != placed.0[square].is_some();
        let marks: Vec<_> = (0..SQUARES).filter(differs).collect();
        let message = format!("the ships are not where they were placed: see {}", fleet::name(*marks.first()?));
        // The game can go on with the fleet that the program believes in.
        self.fleets[YOURS] = drawn.fault().is_none().then(|| drawn.clone());
        Some(Misplay { squares: marks, ..Misplay::new("manual-placement", message) })
    }

    fn open_theirs(&mut self, drawn: Fleet, yours: &Fleet) -> Option<Misplay> {
        let marks: Vec<_> = drawn.squares().into_iter().map(|square| SQUARES + square).collect();
        let mistake = match (self.debug, drawn.fault()) {
            (false, _) if marks.is_empty() => return None,
            (false, _) => Misplay {
                squares: marks,
                ..Misplay::new("grids", "the computer's ships are shown although debug mode is off")
            },
            (true, _) if marks.is_empty() => {
                Misplay::new("debug", "debug mode is on, but the computer's ships are not shown")
            }
            (true, _) if drawn == *yours => {
                Misplay::new("debug", "debug mode shows the player's fleet as the computer's")
            }
            (true, Some(fault)) if marks.len() < SHIP_SQUARES - SHIPS[0].length => {
                Misplay::new("debug", format!("in the debug view {fault}")).unless_faulty(&["random-placement"])
            }
            (true, Some(fault)) => Misplay::new("random-placement", format!("in the computer's fleet {fault}")),
            (true, None) => {
                self.fleets[THEIRS] = Some(drawn);
                return None;
            }
        };
        Some(mistake)
    }

    pub fn hits(&self, side: usize) -> usize {
        self.shots[side].values().filter(|is_hit| **is_hit).count()
    }

    /// Which of the program's grids shows a side.
    pub fn grid_of(&self, side: usize) -> usize {
        side ^ usize::from(self.is_swapped)
    }

    /// The grids as the handout has them.
    pub fn grids(&self) -> String {
        let mark = |side: usize, square: usize| match (self.shots[side].get(&square), &self.fleets[side]) {
            (Some(true), _) => HIT,
            (Some(false), _) => MISS,
            (None, Some(fleet)) if side == YOURS || self.debug => fleet.0[square].unwrap_or(WATER),
            (None, _) => WATER,
        };
        draw(|square| mark(YOURS, square.index()), |square| mark(THEIRS, square.index()))
    }

    /// Whether all that the handout's text depends on is known.
    pub fn is_known(&self) -> bool {
        self.fleets[YOURS].is_some() && (self.fleets[THEIRS].is_some() || !self.debug)
    }

    /// Enters a shot at one side, and gives its true effect.
    fn land(&mut self, side: usize, square: usize, announced: Effect, mistakes: &mut Vec<Misplay>) -> Effect {
        let is_shot = |other| other == square || self.shots[side].contains_key(&other);
        let right = self.fleets[side].as_ref().map(|fleet| (fleet.effect(square, is_shot), fleet.has_letters()));
        let right = match right {
            Some((Effect::Hit, false)) if announced.is_hit() => announced,
            Some((right, _)) => right,
            None => announced,
        };
        if right != announced && !matches!((right, announced), (Effect::Sunk(_), Effect::Sunk(None))) {
            let who = if side == YOURS { "the computer's" } else { "your" };
            let at = fleet::name(square);
            let message = format!(
                "{who} shot at {at} should be announced as \"{}\", not \"{}\"",
                right.words(),
                announced.words()
            );
            mistakes.push(Misplay::new("shots", message));
        }
        if right.is_hit() != announced.is_hit() {
            // From here on the announcements are believed, so that the other features can still be judged.
            self.fleets[side] = None;
        }
        self.shots[side].insert(square, announced.is_hit());
        right
    }

    fn computers_turn(&mut self, announced: Option<(String, Effect)>, mistakes: &mut Vec<Misplay>) -> String {
        let Some((written, effect)) = announced else {
            mistakes.push(
                Misplay::new("computer", "it is the computer's turn, but no shot of its is announced").stopping(),
            );
            return "Computer fires at (a square): (hit or miss).\n".to_owned();
        };
        self.computer_shots += 1;
        match fleet::parse(&written) {
            Some(square) if !self.shots[YOURS].contains_key(&square) => {
                format!("Computer fires at {written}: {}.\n", self.land(YOURS, square, effect, mistakes).words())
            }
            square => {
                let fault = if square.is_some() { "a second time" } else { "which is not on the grid" };
                mistakes.push(Misplay::new("computer", format!("the computer fires at {written}, {fault}")));
                // What a repeated shot does to the grid is not defined.
                self.untouched = None;
                "Computer fires at (a new square): (hit or miss).\n".to_owned()
            }
        }
    }

    /// Whether a square that showed `before` at the start may now show `mark`. It learns the program's own marks.
    fn accepts_mark(&mut self, side: usize, square: usize, before: char, mark: char) -> bool {
        let Some(&is_hit) = self.shots[side].get(&square) else {
            // At the end a program may well show where its ships were.
            return mark == before || self.you_won.is_some() && side == THEIRS;
        };
        let usual = *self.shot_marks[side][usize::from(is_hit)].get_or_insert(mark);
        let opposite = self.shot_marks[side][usize::from(!is_hit)];
        // A sunk ship may get a mark of its own, so only a miss must always look the same.
        mark != before && opposite != Some(mark) && (is_hit || usual == mark)
    }

    fn check_grids(&mut self, view: &View) -> Option<Misplay> {
        let untouched = self.untouched.clone()?;
        let Some(grids) = &view.grids else {
            let is_playing = self.you_won.is_none();
            return is_playing.then(|| Misplay::new("grids", "the two grids are not shown after a round"));
        };
        let mut marks = Vec::new();
        for side in [YOURS, THEIRS] {
            for (square, cell) in grids[self.grid_of(side)].iter().enumerate() {
                if !self.accepts_mark(side, square, untouched[side][square], cell.mark) {
                    marks.push(side * SQUARES + square);
                }
            }
        }
        let (side, square) = (marks.first()? / SQUARES, marks[0] % SQUARES);
        let truth = match self.shots[side].get(&square) {
            None => "unchanged",
            Some(true) => "marked as a hit",
            Some(false) => "marked as a miss",
        };
        let message = format!("on the {} grid, {} should be {truth}", OWNERS[side], fleet::name(square));
        let mistake = Misplay { squares: marks, ..Misplay::new("grids", message) };
        let is_disputed = self.fleets[YOURS].is_none() || self.debug && self.fleets[THEIRS].is_none();
        Some(if is_disputed { mistake.unless_faulty(&["shots", "random-placement"]) } else { mistake })
    }

    fn check_ending(&self, announced: &Announced, has_ended: bool) -> Option<Misplay> {
        let counts = [self.shots[THEIRS].len(), self.hits(THEIRS), self.computer_shots, self.hits(YOURS)];
        let winner = |you: bool| if you { "the player" } else { "the computer" };
        let message = match (self.you_won, announced.you_win) {
            (None, None) if !has_ended => return None,
            (None, _) => "the game ends while both sides still have ships".to_owned(),
            (Some(right), None) => format!("the last ship has sunk, but {} is not named as the winner", winner(right)),
            (Some(right), Some(named)) if right != named => {
                format!("{} has won, but {} is named as the winner", winner(right), winner(named))
            }
            _ if announced.numbers.len() == counts.len() && sorted(&announced.numbers) != sorted(&counts) => {
                let mistake = Misplay::new("winner", "the summary's counts of shots and hits are wrong");
                return Some(mistake.unless_faulty(&["computer", "shots"]));
            }
            _ => return None,
        };
        let mistake = Misplay { stops: self.you_won.is_none() || !has_ended, ..Misplay::new("winner", message) };
        let is_sure = self.fleets.iter().all(Option::is_some) && self.untouched.is_some();
        if is_sure {
            return Some(mistake);
        }
        Some(mistake.unless_faulty(&["manual-placement", "random-placement", "shots", "computer"]))
    }

    fn is_sunk(&self, side: usize) -> bool {
        self.hits(side) == SHIP_SQUARES
    }

    /// The handout's text for the end of a game.
    fn summary(&self, you_won: bool) -> String {
        let winner = if you_won { "You win!" } else { "The computer wins!" };
        let yours = format!("You: {} shots, {} hits", self.shots[THEIRS].len(), self.hits(THEIRS));
        let its = format!("Computer: {} shots, {} hits", self.computer_shots, self.hits(YOURS));
        format!("{winner}\n{yours}\n{its}\n\n")
    }

    /// Enters the round that begins with the player's shot at `square`. Gives the handout's text for it.
    pub fn round(&mut self, square: usize, view: &View, has_ended: bool) -> (String, Vec<Misplay>) {
        let announced = self.announced(view);
        let at = fleet::name(square);
        let mut mistakes = Vec::new();
        let Some(effect) = announced.yours else {
            let message = format!("the shot at {at} is not announced as a hit or a miss");
            return (format!("You fire at {at}: (hit or miss).\n"), vec![Misplay::new("shots", message).stopping()]);
        };
        let mut text = format!("You fire at {at}: {}.\n", self.land(THEIRS, square, effect, &mut mistakes).words());
        if self.is_sunk(THEIRS) && !announced.computers.is_empty() && announced.you_win.is_some() {
            mistakes.push(Misplay::new("winner", "the computer fires although its last ship has sunk").stopping());
        } else if !self.is_sunk(THEIRS) && (!announced.computers.is_empty() || announced.you_win.is_none()) {
            text += &self.computers_turn(announced.computers.first().cloned(), &mut mistakes);
            for extra in announced.computers.iter().skip(1) {
                mistakes.push(Misplay::new("computer", "the computer fires more than once in a round"));
                self.computers_turn(Some(extra.clone()), &mut mistakes);
            }
        }
        self.you_won = (self.is_sunk(THEIRS) || self.is_sunk(YOURS)).then(|| self.is_sunk(THEIRS));
        text += &self.grids();
        if let Some(you_won) = self.you_won {
            text += &self.summary(you_won);
        }
        if !mistakes.iter().any(|mistake| mistake.stops) {
            mistakes.extend(self.check_ending(&announced, has_ended));
            mistakes.extend(self.check_grids(view));
        }
        (text, mistakes)
    }

    pub fn announced(&self, view: &View) -> Announced {
        Announced::read(
            &view.said.iter().filter(|line| !self.constant.contains(line)).map(String::as_str).collect::<Vec<_>>(),
        )
    }
}
