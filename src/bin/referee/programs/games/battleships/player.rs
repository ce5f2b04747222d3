//! Follows a program from screen to screen, and holds each answer against the true state of the game.

use anyhow::Result;

use super::battle::{Battle, Mistake, THEIRS};
use super::fleet::{self, Fleet, Placement, SHIPS, Ship};
use super::view::{self, View};
use crate::programs::games::verdict::{Divergence, Playthrough};
use crate::programs::games::wording::Comparison;
use crate::programs::output::lossless;
use crate::programs::running::session::{self, Session};
use crate::record::Finding;
use crate::visible;

const MOST_LINES_OF_AN_ANSWER: usize = 60;
const LONGEST_LINE: usize = 120;
const NOT_A_CHOICE: &str = "Choose one of the numbers.\n";
const INSTRUCTIONS: &str = "(any instructions)\n";

pub enum Screen {
    Menu,
    Setup,
    /// With the number of ships that are placed.
    Placing(Fleet, usize),
    Firing(Box<Battle>),
    Ended,
}

pub struct Player<'a, 's> {
    pub session: Session<'a>,
    pub playthrough: Playthrough<'s>,
    pub screen: Screen,
    /// The last game that was played to its end.
    pub you_won: Option<bool>,
    /// Whether the last line was refused.
    pub was_refused: bool,
    debug: bool,
    games: usize,
    /// The last line of the program's menu that has a number, by which the menu is known.
    menu_line: Option<String>,
    wanted: Vec<Wanted>,
}

/// The handout's words for an answer that is right in its essentials.
struct Wanted {
    /// How many lines had been typed.
    typed: usize,
    text: String,
    prompt: String,
    feature: &'static str,
}

/// What a line should lead to.
struct Turn {
    text: String,
    feature: &'static str,
    mistakes: Vec<Mistake>,
    is_compared: bool,
}

impl Turn {
    fn new(feature: &'static str, text: impl Into<String>, mistake: Option<Mistake>) -> Self {
        Self { text: text.into(), feature, mistakes: mistake.into_iter().collect(), is_compared: true }
    }
}

fn asks_for(view: &View, ship: &Ship) -> bool {
    view.said.last().is_some_and(|prompt| ship.is_named_in(prompt))
}

/// An answer as a transcript shows it. A round has no grids there, since the shots give them.
fn shortened(printed: &str) -> String {
    let view = View::of(printed);
    let is_round = view.says("hit") || view.says("miss");
    let rows: Vec<usize> = view.grids.iter().flatten().flatten().map(|cell| cell.line).collect();
    let mut kept = Vec::new();
    for (index, line) in view.lines.iter().enumerate() {
        let is_of_a_grid = rows.contains(&index) || line.trim().is_empty() || line.starts_with("  ");
        if kept.len() < MOST_LINES_OF_AN_ANSWER && !(is_round && is_of_a_grid) {
            kept.push(visible::clipped(&lossless::printable(line), LONGEST_LINE));
        }
    }
    kept.join("\n")
}

impl<'a, 's> Player<'a, 's> {
    pub fn new(session: Session<'a>, playthrough: Playthrough<'s>) -> Self {
        let lines = View::of(session.last()).said;
        let menu_line = lines.into_iter().rfind(|line| line.contains('4') && !line.contains('1'));
        let mut player = Self {
            session,
            playthrough,
            screen: Screen::Menu,
            you_won: None,
            was_refused: false,
            debug: false,
            games: 0,
            menu_line,
            wanted: Vec::new(),
        };
        player.wanted.push(Wanted { typed: 0, text: player.menu(), prompt: player.prompt(), feature: "menu" });
        player
    }

    pub fn has_stopped(&self) -> bool {
        self.session.ending.is_some() || self.playthrough.divergences.iter().any(|found| found.stops)
    }

    fn menu(&self) -> String {
        format!(
            "BATTLESHIPS\n1) New game\n2) Debug mode: {}\n3) Instructions\n4) Quit\n",
            if self.debug { "on" } else { "off" }
        )
    }

    fn prompt(&self) -> String {
        match &self.screen {
            Screen::Menu => "menu> ".to_owned(),
            Screen::Setup => "setup> ".to_owned(),
            Screen::Placing(_, placed) => format!("{} ({})> ", SHIPS[*placed].name, SHIPS[*placed].length),
            Screen::Firing(_) => "fire> ".to_owned(),
            Screen::Ended => String::new(),
        }
    }

    fn shows_menu(&self, view: &View) -> bool {
        self.menu_line.as_ref().is_some_and(|line| view.said.contains(line))
    }

    /// A mistake if the menu should be shown and is not.
    fn wants_menu(&self, view: &View, occasion: &str) -> Option<Mistake> {
        let mistake = || Mistake::new("menu", format!("{occasion} the menu should be shown again")).stopping();
        (self.menu_line.is_some() && !self.shows_menu(view)).then(mistake)
    }

    fn refusal(&mut self, feature: &'static str, text: &str, was_taken: bool) -> Turn {
        self.was_refused = true;
        let typed = self.session.typed.last().map_or("", String::as_str);
        let mistake = Mistake::new(
            feature,
            format!("`{typed}` should be refused and the question asked again, but your program went on"),
        )
        .stopping();
        Turn::new(feature, text, was_taken.then_some(mistake))
    }

    fn choose(&mut self, line: &str, view: &View) -> Turn {
        match line {
            "1" => {
                self.screen = Screen::Setup;
                Turn::new("menu", "1) Place my ships for me\n2) Place my ships myself\n", None)
            }
            "2" => {
                self.debug = !self.debug;
                Turn::new("debug", self.menu(), None)
            }
            "3" => {
                let menu = View::of(&self.session.printed[0]).said;
                let is_empty = view.said.iter().all(|line| menu.contains(line) || line.contains("debug mode:"));
                let empty =
                    is_empty.then(|| Mistake::new("menu", "choice 3 should print instructions, but prints none"));
                Turn { is_compared: false, ..Turn::new("menu", INSTRUCTIONS.to_owned() + &self.menu(), empty) }
            }
            "4" => {
                self.screen = Screen::Ended;
                let goes_on = Mistake::new("menu", "choice 4 should end the program, but it goes on").stopping();
                Turn::new("menu", "", self.session.ending.is_none().then_some(goes_on))
            }
            _ => {
                let sets_up = view.says("place my ships");
                self.refusal("menu", NOT_A_CHOICE, sets_up || view.grids.is_some())
            }
        }
    }

    fn begin(&mut self, placed: Option<Fleet>, view: &View) -> Turn {
        let feature = if placed.is_some() { "manual-placement" } else { "random-placement" };
        let is_still_placing = view.grids.is_none()
            && placed.is_some()
            && view.said.iter().any(|line| SHIPS.iter().any(|ship| ship.is_named_in(line)));
        let (battle, mut mistakes) = Battle::begin(view, placed, self.debug, self.games == 0);
        if !self.debug && self.session.typed.first().is_some_and(|first| first == "2") {
            // Ships that are shown only once debug mode has been on are debug mode's fault.
            for shown in mistakes.iter_mut().filter(|found| found.flaw.feature == "grids" && !found.squares.is_empty())
            {
                *shown = Mistake {
                    squares: shown.squares.clone(),
                    ..Mistake::new("debug", &shown.message).unless_faulty(&["grids"])
                };
            }
        }
        if is_still_placing {
            mistakes = vec![
                Mistake::new(feature, "all five ships were placed legally, but your program still asks for one")
                    .stopping(),
            ];
        }
        self.games += 1;
        let turn = Turn { text: battle.grids(), feature, mistakes, is_compared: battle.is_known() };
        self.screen = Screen::Firing(Box::new(battle));
        turn
    }

    fn place(&mut self, line: &str, mut fleet: Fleet, placed: usize, view: &View) -> Turn {
        const FEATURE: &str = "manual-placement";
        let ship = &SHIPS[placed];
        let next = SHIPS.get(placed + 1);
        let refusal = match ship.placement(line) {
            Placement::Unreadable => "Enter a square and a direction, like A1 H.\n",
            Placement::OffTheGrid => "That ship does not fit there.\n",
            Placement::On(squares) if squares.iter().any(|&square| fleet.0[square].is_some()) => {
                "Ships may not overlap.\n"
            }
            Placement::On(squares) => {
                for square in squares {
                    fleet.0[square] = Some(ship.letter);
                }
                let Some(next) = next else { return self.begin(Some(fleet), view) };
                self.screen = Screen::Placing(fleet, placed + 1);
                let message = format!("`{line}` is a legal place for the {}, but your program refused it", ship.name);
                let was_refused = asks_for(view, ship) && !asks_for(view, next);
                return Turn::new(FEATURE, "", was_refused.then(|| Mistake::new(FEATURE, message).stopping()));
            }
        };
        let was_taken = next.is_some_and(|next| asks_for(view, next) && !asks_for(view, ship))
            || view.said.last().is_some_and(|line| line.ends_with("fire>"));
        self.screen = Screen::Placing(fleet, placed);
        self.refusal(FEATURE, refusal, was_taken)
    }

    fn fire(&mut self, line: &str, mut battle: Box<Battle>, view: &View) -> Turn {
        if line.eq_ignore_ascii_case("quit") {
            return Turn::new("menu", self.menu(), self.wants_menu(view, "after `quit`"));
        }
        let turn = match fleet::parse(line) {
            Some(square) if !battle.shots[THEIRS].contains_key(&square) => {
                let has_ended = self.shows_menu(view) || self.session.ending.is_some();
                let (text, mistakes) = battle.round(square, view, has_ended);
                Turn { text, feature: "shots", mistakes, is_compared: battle.is_known() }
            }
            square => {
                let again = square.map(|square| format!("You already fired at {}.\n", fleet::name(square)));
                let costs_a_turn = self.shows_menu(view)
                    || !battle.announced(view).computers.is_empty()
                    || view.says("computer fires");
                self.refusal("shots", again.as_deref().unwrap_or("Enter a square, like B7.\n"), costs_a_turn)
            }
        };
        if battle.you_won.is_none() || turn.mistakes.iter().any(|mistake| mistake.stops) {
            self.screen = Screen::Firing(battle);
            return turn;
        }
        self.you_won = battle.you_won;
        Turn { text: turn.text + &self.menu(), feature: "winner", ..turn }
    }

    /// Moves on to the screen that a line leads to.
    fn turn(&mut self, line: &str, view: &View) -> Turn {
        match std::mem::replace(&mut self.screen, Screen::Menu) {
            Screen::Menu | Screen::Ended => self.choose(line, view),
            Screen::Setup if line == "1" => self.begin(None, view),
            Screen::Setup if line == "2" => {
                self.screen = Screen::Placing(Fleet::empty(), 0);
                Turn::new("manual-placement", "", None)
            }
            Screen::Setup => {
                self.screen = Screen::Setup;
                let asks_for_a_ship = view.said.iter().any(|line| SHIPS[0].is_named_in(line));
                self.refusal("menu", NOT_A_CHOICE, view.grids.is_some() || asks_for_a_ship)
            }
            Screen::Placing(fleet, placed) => self.place(line, fleet, placed, view),
            Screen::Firing(battle) => self.fire(line, battle, view),
        }
    }

    /// Complains of a program that has crashed, stalled or ended too soon.
    fn check_survival(&self, typed: &str, turn: &mut Turn) {
        let has_ended_early = self.session.ending.is_some() && !matches!(self.screen, Screen::Ended);
        if let Some(runtime_error) = self.session.runtime_error() {
            let feature = if self.session.has_crashed() { "memory" } else { turn.feature };
            let message = format!("after `{typed}`, your program {runtime_error}");
            turn.mistakes = vec![Mistake::new(feature, message).stopping()];
        } else if has_ended_early && !turn.mistakes.iter().any(|found| found.stops) {
            let message = format!("after `{typed}` your program should go on, but it ended");
            turn.mistakes.push(Mistake::new(turn.feature, message).stopping());
        }
    }

    /// A program may wait for Enter before it shows its menu again.
    fn end_pause(&mut self, view: &View, occasion: &str) -> Result<()> {
        if matches!(self.screen, Screen::Menu) && self.wants_menu(view, occasion).is_some() && !self.has_stopped() {
            self.session.enter("")?;
            if let Some(mistake) = self.wants_menu(&View::of(self.session.last()), occasion) {
                self.complain(mistake, None);
            }
        }
        Ok(())
    }

    /// Types a line, unless the playthrough has stopped, and judges the answer.
    pub fn enter(&mut self, typed: &str) -> Result<()> {
        if self.has_stopped() || !self.session.enter(typed)? {
            return Ok(());
        }
        let view = View::of(self.session.last());
        let line = typed.trim();
        self.was_refused = false;
        let mut turn = self.turn(line, &view);
        self.check_survival(typed, &mut turn);
        let Turn { text, feature, mistakes, is_compared } = turn;
        let expected = text.clone() + &self.prompt();
        if mistakes.is_empty() && is_compared {
            self.wanted.push(Wanted { typed: self.session.typed.len(), text, prompt: self.prompt(), feature });
        }
        for mistake in mistakes {
            self.complain(mistake, Some((&expected, &view)));
        }
        if line == "3" {
            self.end_pause(&view, "after the instructions")?;
        } else if feature == "winner" {
            self.end_pause(&view, "after a game")?;
        }
        Ok(())
    }

    /// Records the first mistake about each feature, and any that stops the playthrough. `screens` are the handout's
    /// and the program's.
    pub fn complain(&mut self, mistake: Mistake, screens: Option<(&str, &View)>) {
        let Mistake { flaw, message, stops, possible_causes, squares: mut marks } = mistake;
        let feature = &flaw.feature;
        if !stops && self.playthrough.divergences.iter().any(|found| found.flaw.feature == *feature) {
            return;
        }
        let mut finding = Finding {
            counterexample: Some(session::script(&self.session.typed)),
            transcript: Some(self.transcript()),
            ..Finding::new(message)
        };
        if let Some((expected, actual)) = screens {
            // No one fleet is the right one.
            if feature != "random-placement" {
                finding.expected = Some(View::of(expected).marked(&marks));
            }
            if let Screen::Firing(battle) = &self.screen {
                for (side, _) in &mut marks {
                    *side = battle.grid_of(*side);
                }
            }
            finding.actual = Some(actual.marked(&marks));
        }
        let typed = self.session.typed.len();
        self.playthrough.divergences.push(Divergence { flaw, possible_causes, stops, typed, finding, symptom: None });
    }

    /// The game so far.
    fn transcript(&self) -> String {
        let typed = self.session.typed.iter().map(String::as_str).chain([""]);
        self.session
            .printed
            .iter()
            .zip(typed)
            .map(|(printed, typed)| format!("{}{typed}\n", shortened(printed)))
            .collect()
    }

    pub fn compare_wording(&mut self) {
        for wanted in &self.wanted {
            let prompt = if self.session.owes_prompt(wanted.typed) { "" } else { &wanted.prompt };
            let comparison = Comparison {
                accepted: vec![format!("{}{prompt}", wanted.text)],
                actual: &self.session.printed[wanted.typed],
                part_of: view::part_of,
                feature: wanted.feature,
                typed: &self.session.typed[..wanted.typed],
            };
            comparison.add_to(&mut self.playthrough.differences);
        }
    }
}
