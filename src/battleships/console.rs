//! Battleships at the console: the menu, placing ships and firing.

use std::mem;

use super::computer::Computer;
use super::fleet::{Fleet, Ship};
use super::grid::{self, Direction, Square};
use crate::Random;
use crate::console::{Console, Store};

const INSTRUCTIONS: &str = "\
Sink the computer's five ships before it sinks yours. You fire first.
A square is a row from A to J and a column from 1 to 10, like B7.
Place a ship with its first square and H (to the right) or V (downwards).
Ships may touch but not overlap. X is a hit and o is a miss.
Type quit instead of a shot to return to the menu.
";
const NOT_A_CHOICE: &str = "Choose one of the numbers.\n";

/// The Battleships program, from its menu on.
///
/// ```
/// use pieces::console::{Console, MemoryStore};
///
/// let (mut game, mut files) = (pieces::battleships::Battleships::new(0), MemoryStore::default());
/// let printed = ["1", "2", "A8 H"].map(|line| game.enter(line, &mut files));
/// assert_eq!(printed[2], "That ship does not fit there.\n");
/// assert_eq!(game.prompt(), Some("Aircraft Carrier (5)> "));
/// ```
#[derive(Clone, Debug)]
pub struct Battleships {
    random: Random,
    debug: bool,
    screen: Screen,
}

#[derive(Clone, Debug)]
enum Screen {
    Menu,
    Setup,
    Placing { fleet: Fleet, ship: &'static Ship, prompt: String },
    Firing(Box<Battle>),
    Ended,
}

#[derive(Clone, Debug)]
struct Battle {
    yours: Fleet,
    theirs: Fleet,
    computer: Computer,
}

/// What is printed, and the screen that follows.
type Step = (String, Screen);

fn parse_placement(line: &str) -> Option<(Square, Direction)> {
    let [square, direction] = line.split_whitespace().take(3).collect::<Vec<_>>()[..] else { return None };
    let direction = match direction {
        "h" | "H" => Direction::Right,
        "v" | "V" => Direction::Down,
        _ => return None,
    };
    Some((Square::parse(square)?, direction))
}

impl Battleships {
    /// Starts the program. The seed fixes every random choice, in every release and on every platform.
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), debug: false, screen: Screen::Menu }
    }

    fn menu(&self) -> String {
        let debug = if self.debug { "on" } else { "off" };
        format!("BATTLESHIPS\n1) New game\n2) Debug mode: {debug}\n3) Instructions\n4) Quit\n")
    }

    fn grids(&self, battle: &Battle) -> String {
        grid::draw(|square| battle.yours.mark(square, true), |square| battle.theirs.mark(square, self.debug))
    }

    fn choose(&mut self, line: &str) -> Step {
        match line {
            "1" => ("1) Place my ships for me\n2) Place my ships myself\n".to_owned(), Screen::Setup),
            "2" => {
                self.debug = !self.debug;
                (self.menu(), Screen::Menu)
            }
            "3" => (format!("{INSTRUCTIONS}{}", self.menu()), Screen::Menu),
            "4" => (String::new(), Screen::Ended),
            _ => (NOT_A_CHOICE.to_owned(), Screen::Menu),
        }
    }

    /// Asks for the next ship, or begins the battle when all are placed.
    fn proceed_with(&mut self, fleet: Fleet) -> Step {
        if let Some(ship) = fleet.next_ship() {
            return (
                String::new(),
                Screen::Placing { fleet, ship, prompt: format!("{} ({})> ", ship.name, ship.length) },
            );
        }
        let battle = Battle { yours: fleet, theirs: Fleet::random(&mut self.random), computer: Computer::default() };
        (self.grids(&battle), Screen::Firing(Box::new(battle)))
    }

    fn set_up(&mut self, line: &str) -> Step {
        let fleet = match line {
            "1" => Fleet::random(&mut self.random),
            "2" => Fleet::default(),
            _ => return (NOT_A_CHOICE.to_owned(), Screen::Setup),
        };
        self.proceed_with(fleet)
    }

    fn place(&mut self, mut fleet: Fleet, ship: &Ship, line: &str) -> Step {
        let refusal = match parse_placement(line).map(|(square, direction)| square.run(ship.length, direction)) {
            None => "Enter a square and a direction, like A1 H.\n",
            Some(None) => "That ship does not fit there.\n",
            Some(Some(squares)) if fleet.place(squares) => "",
            Some(Some(_)) => "Ships may not overlap.\n",
        };
        let (printed, screen) = self.proceed_with(fleet);
        (format!("{refusal}{printed}"), screen)
    }

    fn fire(&mut self, mut battle: Box<Battle>, line: &str) -> Step {
        let square = match Square::parse(line) {
            None if line.eq_ignore_ascii_case("quit") => return (self.menu(), Screen::Menu),
            None => return ("Enter a square, like B7.\n".to_owned(), Screen::Firing(battle)),
            Some(square) if battle.theirs.was_shot(square) => {
                return (format!("You already fired at {square}.\n"), Screen::Firing(battle));
            }
            Some(square) => square,
        };
        let mut printed = format!("You fire at {square}: {}.\n", battle.theirs.receive(square));
        if !battle.theirs.is_sunk()
            && let Some(target) = battle.computer.aim(&mut self.random)
        {
            let outcome = battle.yours.receive(target);
            battle.computer.learn(target, outcome);
            printed += &format!("Computer fires at {target}: {outcome}.\n");
        }
        printed += &self.grids(&battle);
        let winner = match (battle.theirs.is_sunk(), battle.yours.is_sunk()) {
            (true, _) => "You win!",
            (_, true) => "The computer wins!",
            _ => return (printed, Screen::Firing(battle)),
        };
        let tally = |target: &Fleet| format!("{} shots, {} hits", target.shots(), target.hits());
        let summary = format!("{winner}\nYou: {}\nComputer: {}\n", tally(&battle.theirs), tally(&battle.yours));
        (format!("{printed}{summary}\n{}", self.menu()), Screen::Menu)
    }
}

impl Console for Battleships {
    fn opening(&self) -> String {
        self.menu()
    }

    fn prompt(&self) -> Option<&str> {
        match &self.screen {
            Screen::Menu => Some("menu> "),
            Screen::Setup => Some("setup> "),
            Screen::Placing { prompt, .. } => Some(prompt),
            Screen::Firing(_) => Some("fire> "),
            Screen::Ended => None,
        }
    }

    fn enter(&mut self, line: &str, _files: &mut dyn Store) -> String {
        let line = line.trim();
        let (printed, screen) = match mem::replace(&mut self.screen, Screen::Ended) {
            Screen::Menu => self.choose(line),
            Screen::Setup => self.set_up(line),
            Screen::Placing { fleet, ship, .. } => self.place(fleet, ship, line),
            Screen::Firing(battle) => self.fire(battle, line),
            Screen::Ended => (String::new(), Screen::Ended),
        };
        self.screen = screen;
        printed
    }
}
