//! Follows a program from screen to screen, and holds each answer against the books.

use anyhow::Result;

use super::super::session::{self, Session};
use super::super::verdict::{Divergence, Flaw, Playthrough, Way};
use super::super::wording::Comparison;
use super::super::{lossless, screen};
use super::battle::{Battle, Complaint};
use super::fleet::{self, Fleet, SHIPS};
use super::view::{self, View};
use crate::record::Finding;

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
    /// For each answer that is right in its essentials: the handout's text, its prompt, and the feature.
    wanted: Vec<(usize, String, String, &'static str)>,
}

/// What a line should lead to.
struct Turn {
    text: String,
    feature: &'static str,
    complaints: Vec<Complaint>,
    is_compared: bool,
}

impl Turn {
    fn new(feature: &'static str, text: impl Into<String>, complaint: Option<Complaint>) -> Self {
        Self { text: text.into(), feature, complaints: complaint.into_iter().collect(), is_compared: true }
    }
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
        player.wanted.push((0, player.menu(), player.prompt(), "menu"));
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
            Screen::Placing(_, placed) => format!("{} ({})> ", SHIPS[*placed].0, SHIPS[*placed].1),
            Screen::Firing(_) => "fire> ".to_owned(),
            Screen::Ended => String::new(),
        }
    }

    fn shows_menu(&self, view: &View) -> bool {
        self.menu_line.as_ref().is_some_and(|line| view.said.contains(line))
    }

    /// A complaint if the menu should be shown and is not.
    fn wants_menu(&self, view: &View, occasion: &str) -> Option<Complaint> {
        let complaint = || Complaint::new("menu", format!("{occasion} the menu should be shown again")).stopping();
        (self.menu_line.is_some() && !self.shows_menu(view)).then(complaint)
    }

    fn refusal(&mut self, feature: &'static str, text: &str, was_taken: bool) -> Turn {
        self.was_refused = true;
        let typed = self.session.typed.last().map_or("", String::as_str);
        let complaint = Complaint::new(
            feature,
            format!("`{typed}` should be refused and the question asked again, but your program went on"),
        )
        .stopping();
        Turn::new(feature, text, was_taken.then_some(complaint))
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
                    is_empty.then(|| Complaint::new("menu", "choice 3 should print instructions, but prints none"));
                Turn { is_compared: false, ..Turn::new("menu", INSTRUCTIONS.to_owned() + &self.menu(), empty) }
            }
            "4" => {
                self.screen = Screen::Ended;
                let goes_on = Complaint::new("menu", "choice 4 should end the program, but it goes on").stopping();
                Turn::new("menu", "", self.session.ending.is_none().then_some(goes_on))
            }
            _ => {
                let sets_up = view.said.iter().any(|line| line.contains("place my ships"));
                self.refusal("menu", NOT_A_CHOICE, sets_up || view.grids.is_some())
            }
        }
    }

    fn begin(&mut self, placed: Option<Fleet>, view: &View) -> Turn {
        let feature = if placed.is_some() { "manual-placement" } else { "random-placement" };
        let is_still_placing = view.grids.is_none()
            && placed.is_some()
            && view.said.iter().any(|line| SHIPS.iter().any(|ship| line.contains(&ship.0.to_lowercase())));
        let (battle, mut complaints) = Battle::begin(view, placed, self.debug, self.games == 0);
        if !self.debug && self.session.typed.first().is_some_and(|first| first == "2") {
            // Ships that are shown only once debug mode has been on are debug mode's fault.
            for shown in complaints.iter_mut().filter(|found| found.feature == "grids" && !found.marks.is_empty()) {
                *shown = Complaint {
                    marks: shown.marks.clone(),
                    ..Complaint::new("debug", &shown.message).unless(&["grids"])
                };
            }
        }
        if is_still_placing {
            complaints = vec![
                Complaint::new(feature, "all five ships were placed legally, but your program still asks for one")
                    .stopping(),
            ];
        }
        self.games += 1;
        let turn = Turn { text: battle.grids(), feature, complaints, is_compared: battle.is_known() };
        self.screen = Screen::Firing(Box::new(battle));
        turn
    }

    fn place(&mut self, line: &str, mut fleet: Fleet, placed: usize, view: &View) -> Turn {
        const FEATURE: &str = "manual-placement";
        let (ship, length, letter) = SHIPS[placed];
        let asks_for = |ship: &str| view.said.last().is_some_and(|prompt| prompt.contains(&ship.to_lowercase()));
        let refusal = match Fleet::placement(line, length) {
            None => "Enter a square and a direction, like A1 H.\n",
            Some(None) => "That ship does not fit there.\n",
            Some(Some(squares)) if squares.iter().any(|&square| fleet.0[square].is_some()) => {
                "Ships may not overlap.\n"
            }
            Some(Some(squares)) => {
                squares.into_iter().for_each(|square| fleet.0[square] = Some(letter));
                if placed + 1 == SHIPS.len() {
                    return self.begin(Some(fleet), view);
                }
                self.screen = Screen::Placing(fleet, placed + 1);
                let refused = Complaint::new(
                    FEATURE,
                    format!("`{line}` is a legal place for the {ship}, but your program refused it"),
                );
                return Turn::new(
                    FEATURE,
                    "",
                    (asks_for(ship) && !asks_for(SHIPS[placed + 1].0)).then(|| refused.stopping()),
                );
            }
        };
        let was_taken = SHIPS.get(placed + 1).is_some_and(|next| asks_for(next.0) && !asks_for(ship))
            || view.said.last().is_some_and(|line| line.ends_with("fire>"));
        self.screen = Screen::Placing(fleet, placed);
        self.refusal(FEATURE, refusal, was_taken)
    }

    fn fire(&mut self, line: &str, mut battle: Box<Battle>, view: &View) -> Turn {
        if line.eq_ignore_ascii_case("quit") {
            return Turn::new("menu", self.menu(), self.wants_menu(view, "after `quit`"));
        }
        let turn = match fleet::parse(line) {
            Some(square) if !battle.shots[1].contains_key(&square) => {
                let has_ended = self.shows_menu(view) || self.session.ending.is_some();
                let (text, complaints) = battle.round(square, view, has_ended);
                Turn { text, feature: "shots", complaints, is_compared: battle.is_known() }
            }
            square => {
                let again = square.map(|square| format!("You already fired at {}.\n", fleet::name(square)));
                let costs_a_turn = self.shows_menu(view)
                    || !battle.announced(view).computers.is_empty()
                    || view.said.iter().any(|line| line.contains("computer fires"));
                self.refusal("shots", again.as_deref().unwrap_or("Enter a square, like B7.\n"), costs_a_turn)
            }
        };
        if battle.you_won.is_none() || turn.complaints.iter().any(|complaint| complaint.stops) {
            self.screen = Screen::Firing(battle);
            return turn;
        }
        self.you_won = battle.you_won;
        Turn { text: turn.text + &self.menu(), feature: "winner", ..turn }
    }

    /// Types a line, unless the playthrough has stopped, and judges the answer.
    pub fn enter(&mut self, typed: &str) -> Result<()> {
        if self.has_stopped() || !self.session.enter(typed)? {
            return Ok(());
        }
        let (view, line) = (View::of(self.session.last()), typed.trim());
        self.was_refused = false;
        let mut turn = match std::mem::replace(&mut self.screen, Screen::Menu) {
            Screen::Menu | Screen::Ended => self.choose(line, &view),
            Screen::Setup if line == "1" => self.begin(None, &view),
            Screen::Setup if line == "2" => {
                self.screen = Screen::Placing(Fleet::empty(), 0);
                Turn::new("manual-placement", "", None)
            }
            Screen::Setup => {
                self.screen = Screen::Setup;
                let asks_for_a_ship = view.said.iter().any(|line| line.contains(&SHIPS[0].0.to_lowercase()));
                self.refusal("menu", NOT_A_CHOICE, view.grids.is_some() || asks_for_a_ship)
            }
            Screen::Placing(fleet, placed) => self.place(line, fleet, placed, &view),
            Screen::Firing(battle) => self.fire(line, battle, &view),
        };
        if let Some(mishap) = self.session.mishap() {
            let feature = if self.session.has_crashed() { "memory" } else { turn.feature };
            turn.complaints =
                vec![Complaint::new(feature, format!("after `{typed}`, your program {mishap}")).stopping()];
        } else if self.session.ending.is_some()
            && !matches!(self.screen, Screen::Ended)
            && !turn.complaints.iter().any(|found| found.stops)
        {
            turn.complaints.push(
                Complaint::new(turn.feature, format!("after `{typed}` your program should go on, but it ended"))
                    .stopping(),
            );
        }
        if turn.complaints.is_empty() && turn.is_compared {
            self.wanted.push((self.session.typed.len(), turn.text.clone(), self.prompt(), turn.feature));
        }
        let expected = turn.text + &self.prompt();
        turn.complaints.into_iter().for_each(|complaint| self.complain(complaint, Some((&expected, &view))));
        // A program may wait for Enter after its instructions or its summary.
        let has_paused = line == "3" || turn.feature == "winner";
        if has_paused
            && matches!(self.screen, Screen::Menu)
            && self.menu_line.is_some()
            && !self.shows_menu(&view)
            && !self.has_stopped()
        {
            self.session.enter("")?;
            self.wants_menu(
                &View::of(self.session.last()),
                if line == "3" { "after the instructions" } else { "after a game" },
            )
            .into_iter()
            .for_each(|found| self.complain(found, None));
        }
        Ok(())
    }

    /// Records the first complaint about each feature, and any that stops the playthrough.
    pub fn complain(&mut self, complaint: Complaint, screens: Option<(&str, &View)>) {
        if !complaint.stops && self.playthrough.divergences.iter().any(|found| found.flaw.feature == complaint.feature)
        {
            return;
        }
        let show = |view: &View, grid_of: &dyn Fn(usize) -> usize| {
            let places = view
                .grids
                .iter()
                .flat_map(|grids| complaint.marks.iter().map(|&(side, square)| grids[grid_of(side)][square].1));
            screen::marked(&view.lines, &places.collect::<Vec<_>>())
        };
        let grid_of = |side| if let Screen::Firing(battle) = &self.screen { battle.grid_of(side) } else { side };
        let finding = Finding {
            counterexample: Some(session::script(&self.session.typed)),
            // No one fleet is the right one.
            expected: screens
                .filter(|_| complaint.feature != "random-placement")
                .map(|(expected, _)| show(&View::of(expected), &|side| side)),
            actual: screens.map(|(_, actual)| show(actual, &grid_of)),
            transcript: Some(self.transcript()),
            ..Finding::new(&complaint.message)
        };
        let (flaw, typed) = (Flaw::new(complaint.feature, Way::Other, None), self.session.typed.len());
        self.playthrough.divergences.push(Divergence {
            flaw,
            alibis: complaint.alibis,
            stops: complaint.stops,
            typed,
            finding,
        });
    }

    /// The game so far. Of the grids only each game's first are kept, since the shots give the rest.
    fn transcript(&self) -> String {
        let answer = |(printed, typed): (&String, &str)| {
            let view = View::of(printed);
            let is_round = view.said.iter().any(|line| line.contains("hit") || line.contains("miss"));
            let rows: Vec<_> =
                view.grids.iter().flatten().flatten().filter(|_| is_round).map(|cell| cell.1.0).collect();
            let kept = view.lines.iter().enumerate().filter(|(index, line)| {
                !rows.contains(index) && !(is_round && (line.trim().is_empty() || line.starts_with("  ")))
            });
            let kept: Vec<_> =
                kept.take(60).map(|(_, line)| crate::visible::clipped(&lossless::printable(line), 120)).collect();
            format!("{}{typed}\n", kept.join("\n"))
        };
        self.session.printed.iter().zip(self.session.typed.iter().map(String::as_str).chain([""])).map(answer).collect()
    }

    pub fn compare_wording(&mut self) {
        for (index, text, prompt, feature) in &self.wanted {
            let lacks_prompt = self.session.owes_prompt(*index);
            let accepted = vec![format!("{text}{}", if lacks_prompt { "" } else { prompt })];
            let (actual, typed) = (&self.session.printed[*index], &self.session.typed[..*index]);
            Comparison { accepted, actual, part_of: view::part_of, feature, typed }
                .add_to(&mut self.playthrough.differences);
        }
    }
}
