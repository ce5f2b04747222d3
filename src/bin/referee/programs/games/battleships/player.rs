//! Follows a program from screen to screen, and holds each answer against the true state of the game.

use anyhow::Result;
use pieces::battleships::Battleships;
use pieces::console::{Console, MemoryStore};

use super::battle::{Battle, THEIRS, fleet_on};
use super::fleet::{self, Fleet, SHIPS, SQUARES, Ship, names};
use super::view::{self, View};
use crate::programs::games::verdict::{Flaw, Misplay, Playthrough, Way};
use crate::programs::games::wording;
use crate::programs::output::lossless;
use crate::programs::running::session::{self, Session};
use crate::record::Finding;
use crate::visible;

const MOST_LINES_OF_AN_ANSWER: usize = 60;
const LONGEST_LINE: usize = 120;
const INSTRUCTIONS: &str = "(any instructions)\n";

pub enum Screen {
    Menu,
    Setup,
    /// With the number of ships that are placed.
    Placing(usize),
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
    /// The reference, which is told every line but the shots, and gives the handout's words for them.
    guide: Battleships,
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
    mistakes: Vec<Misplay>,
    is_compared: bool,
}

impl Turn {
    fn new(feature: &'static str, text: impl Into<String>, mistake: Option<Misplay>) -> Self {
        Self { text: text.into(), feature, mistakes: mistake.into_iter().collect(), is_compared: true }
    }
}

fn asks_for(view: &View, ship: &Ship) -> bool {
    view.said.last().is_some_and(|prompt| names(prompt, ship))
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
            guide: Battleships::new(0),
            debug: false,
            games: 0,
            menu_line,
            wanted: Vec::new(),
        };
        player.wanted.push(Wanted { typed: 0, text: player.guide.opening(), prompt: player.prompt(), feature: "menu" });
        player
    }

    pub fn has_stopped(&self) -> bool {
        self.session.ending.is_some() || self.playthrough.stop().is_some()
    }

    fn tell_guide(&mut self, line: &str) -> String {
        self.guide.enter(line, &mut MemoryStore::default())
    }

    fn prompt(&self) -> String {
        self.guide.prompt().unwrap_or_default().to_owned()
    }

    fn shows_menu(&self, view: &View) -> bool {
        self.menu_line.as_ref().is_some_and(|line| view.said.contains(line))
    }

    /// A mistake if the menu should be shown and is not.
    fn wants_menu(&self, view: &View, occasion: &str) -> Option<Misplay> {
        let mistake = || Misplay::new("menu", format!("{occasion} the menu should be shown again")).stopping();
        (self.menu_line.is_some() && !self.shows_menu(view)).then(mistake)
    }

    fn refusal(&mut self, feature: &'static str, text: &str, was_taken: bool) -> Turn {
        self.was_refused = true;
        let typed = self.session.typed.last().map_or("", String::as_str);
        let mistake = Misplay::new(
            feature,
            format!("`{typed}` should be refused and the question asked again, but your program went on"),
        )
        .stopping();
        Turn::new(feature, text, was_taken.then_some(mistake))
    }

    fn choose(&mut self, line: &str, view: &View) -> Turn {
        let text = self.tell_guide(line);
        match line {
            "1" => {
                self.screen = Screen::Setup;
                Turn::new("menu", text, None)
            }
            "2" => {
                self.debug = !self.debug;
                Turn::new("debug", text, None)
            }
            "3" => {
                let menu = View::of(&self.session.printed[0]).said;
                let is_empty = view.said.iter().all(|line| menu.contains(line) || line.contains("debug mode:"));
                let empty =
                    is_empty.then(|| Misplay::new("menu", "choice 3 should print instructions, but prints none"));
                Turn { is_compared: false, ..Turn::new("menu", INSTRUCTIONS.to_owned() + &self.guide.opening(), empty) }
            }
            "4" => {
                self.screen = Screen::Ended;
                let goes_on = Misplay::new("menu", "choice 4 should end the program, but it goes on").stopping();
                Turn::new("menu", "", self.session.ending.is_none().then_some(goes_on))
            }
            _ => self.refusal("menu", &text, view.says("place my ships") || view.grids.is_some()),
        }
    }

    fn set_up(&mut self, line: &str, view: &View) -> Turn {
        let text = self.tell_guide(line);
        self.screen = if line == "2" { Screen::Placing(0) } else { Screen::Setup };
        let asks_for_a_ship = view.said.iter().any(|line| names(line, &SHIPS[0]));
        match line {
            "1" => self.begin(None, view),
            "2" => Turn::new("manual-placement", text, None),
            _ => self.refusal("menu", &text, view.grids.is_some() || asks_for_a_ship),
        }
    }

    fn begin(&mut self, placed: Option<Fleet>, view: &View) -> Turn {
        let feature = if placed.is_some() { "manual-placement" } else { "random-placement" };
        let is_still_placing = view.grids.is_none()
            && placed.is_some()
            && view.said.iter().any(|line| SHIPS.iter().any(|ship| names(line, ship)));
        let (battle, mut mistakes) = Battle::begin(view, placed, self.debug, self.games == 0);
        if !self.debug && self.session.typed.first().is_some_and(|first| first == "2") {
            // Ships that are shown only once debug mode has been on are debug mode's fault.
            for shown in mistakes.iter_mut().filter(|found| found.flaw.feature == "grids" && !found.squares.is_empty())
            {
                shown.flaw.feature = "debug";
                shown.possible_causes = vec![Flaw::new("grids", Way::Other, None)];
            }
        }
        if is_still_placing {
            mistakes = vec![
                Misplay::new(feature, "all five ships were placed legally, but your program still asks for one")
                    .stopping(),
            ];
        }
        self.games += 1;
        let turn = Turn { text: battle.grids(), feature, mistakes, is_compared: battle.is_known() };
        self.screen = Screen::Firing(Box::new(battle));
        turn
    }

    fn place(&mut self, line: &str, placed: usize, view: &View) -> Turn {
        const FEATURE: &str = "manual-placement";
        let ship = &SHIPS[placed];
        let next = SHIPS.get(placed + 1);
        let (asked, text) = (self.prompt(), self.tell_guide(line));
        if self.prompt() != asked {
            let Some(next) = next else { return self.begin(View::of(&text).grids.map(|it| fleet_on(&it[0])), view) };
            self.screen = Screen::Placing(placed + 1);
            let message = format!("`{line}` is a legal place for the {}, but your program refused it", ship.name);
            let was_refused = asks_for(view, ship) && !asks_for(view, next);
            return Turn::new(FEATURE, "", was_refused.then(|| Misplay::new(FEATURE, message).stopping()));
        }
        let was_taken = next.is_some_and(|next| asks_for(view, next) && !asks_for(view, ship))
            || view.said.last().is_some_and(|line| line.ends_with("fire>"));
        self.screen = Screen::Placing(placed);
        self.refusal(FEATURE, &text, was_taken)
    }

    fn fire(&mut self, line: &str, mut battle: Box<Battle>, view: &View) -> Turn {
        if line.eq_ignore_ascii_case("quit") {
            return Turn::new("menu", self.tell_guide(line), self.wants_menu(view, "after `quit`"));
        }
        let turn = match fleet::parse(line) {
            Some(square) if !battle.shots[THEIRS].contains_key(&square) => {
                let has_ended = self.shows_menu(view) || self.session.ending.is_some();
                let (text, mistakes) = battle.round(square, view, has_ended);
                Turn { text, feature: "shots", mistakes, is_compared: battle.is_known() }
            }
            square => {
                let text = square
                    .map_or_else(|| self.tell_guide(line), |it| format!("You already fired at {}.\n", fleet::name(it)));
                let costs_a_turn = self.shows_menu(view)
                    || !battle.announced(view).computers.is_empty()
                    || view.says("computer fires");
                self.refusal("shots", &text, costs_a_turn)
            }
        };
        if battle.you_won.is_none() || turn.mistakes.iter().any(|mistake| mistake.stops) {
            self.screen = Screen::Firing(battle);
            return turn;
        }
        self.you_won = battle.you_won;
        Turn { text: turn.text + &self.tell_guide("quit"), feature: "winner", ..turn }
    }

    /// Moves on to the screen that a line leads to.
    fn turn(&mut self, line: &str, view: &View) -> Turn {
        match std::mem::replace(&mut self.screen, Screen::Menu) {
            Screen::Menu | Screen::Ended => self.choose(line, view),
            Screen::Setup => self.set_up(line, view),
            Screen::Placing(placed) => self.place(line, placed, view),
            Screen::Firing(battle) => self.fire(line, battle, view),
        }
    }

    /// Complains of a program that has crashed, stalled or ended too soon.
    fn check_survival(&self, typed: &str, turn: &mut Turn) {
        let has_ended_early = self.session.ending.is_some() && !matches!(self.screen, Screen::Ended);
        if let Some(runtime_error) = self.session.runtime_error() {
            let feature = if self.session.has_crashed() { "memory" } else { turn.feature };
            let message = format!("after `{typed}`, your program {runtime_error}");
            turn.mistakes = vec![Misplay::new(feature, message).stopping()];
        } else if has_ended_early && !turn.mistakes.iter().any(|found| found.stops) {
            let message = format!("after `{typed}` your program should go on, but it ended");
            turn.mistakes.push(Misplay::new(turn.feature, message).stopping());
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
    pub fn complain(&mut self, mistake: Misplay, screens: Option<(&str, &View)>) {
        let feature = mistake.flaw.feature;
        if !mistake.stops && self.playthrough.misplays.iter().any(|found| found.flaw.feature == feature) {
            return;
        }
        let mut finding = Finding {
            counterexample: Some(session::script(&self.session.typed)),
            transcript: Some(self.transcript()),
            ..mistake.finding
        };
        if let Some((expected, actual)) = screens {
            // No one fleet is the right one.
            if feature != "random-placement" {
                finding.expected = Some(View::of(expected).marked(&mistake.squares));
            }
            let grid_of = |side| if let Screen::Firing(battle) = &self.screen { battle.grid_of(side) } else { side };
            let drawn: Vec<_> =
                mistake.squares.iter().map(|it| grid_of(it / SQUARES) * SQUARES + it % SQUARES).collect();
            finding.actual = Some(actual.marked(&drawn));
        }
        self.playthrough.misplays.push(Misplay { typed: self.session.typed.len(), finding, ..mistake });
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
        for Wanted { typed, text, prompt, feature } in &self.wanted {
            let accepted = [format!("{text}{}", if self.session.owes_prompt(*typed) { "" } else { prompt })];
            let known = &mut self.playthrough.differences;
            wording::compare(&self.session, *typed, &accepted, feature, view::part_of, known);
        }
    }
}
