//! The rules of chess and its two dialects, through the library.

use std::collections::HashSet;

use pieces::battleships::Battleships;
use pieces::chess::{ConsoleChess, Game, Move, Position, SanChess, State, pgn};
use pieces::console::{Console, MemoryStore, Store};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::seeded;

/// What the last of `lines` prints.
fn last_answer(console: &mut dyn Console, lines: &[&str]) -> String {
    let mut files = MemoryStore::default();
    lines.iter().map(|line| console.enter(line, &mut files)).collect::<Vec<_>>().pop().unwrap()
}

#[test]
fn faults_of_published_programs_are_absent() {
    const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    for (fen, moves, ending) in [
        ("4r1k1/8/8/8/8/8/4N3/1N2K3 w - - 0 1", "Nc3 fen", "4r1k1/8/8/8/8/2N5/4N3/4K3 b - - 1 1\n"),
        (START, "Ng1f3 fen", "/5N2/PPPPPPPP/RNBQKB1R b KQkq - 1 1\n"),
        (
            "r3k2r/8/8/8/8/8/6b1/R3K2R b KQkq - 0 1",
            "Bh1 a1a2 Bc6 a2h2 Bd7 h2h1 Bc6 fen",
            "r3k2r/8/2b5/8/8/8/8/4K2R w kq - 6 5\n",
        ),
        ("r3k2r/8/8/8/8/8/6b1/R3K2R b KQkq - 0 1", "Bh1 a1a2 Bc6 a2h2 Bd7 h2h1 Bc6 O-O", "Illegal move: O-O\n"),
        ("8/8/8/K2pP2r/8/8/8/7k w - d6 0 2", "ed6", "Illegal move: ed6\n"),
        ("4k3/8/8/8/8/8/8/4K3 w K - 0 1", "O-O", "Illegal move: O-O\n"),
        ("4rkr1/4p1p1/8/8/8/8/8/4K2R w K - 0 1", "O-O#", "\nCheckmate! White wins.\n"),
        ("4k3/8/8/8/8/8/4N3/4R1K1 w - - 0 1", "Nc3", "\nCheck!\n"),
        ("4r1k1/8/8/8/8/4K3/8/8 w - - 0 1", "Ke2", "Illegal move: Ke2\n"),
        ("5rk1/8/8/8/8/8/8/4K2R w K - 0 1", "O-O", "Illegal move: O-O\n"),
        (START, "f3 e5 g4 Qh4", "\nCheckmate! Black wins.\n"),
    ] {
        let mut game = SanChess::default();
        let load = format!("load {fen}");
        let has_rook = fen != "4k3/8/8/8/8/8/8/4K3 w K - 0 1";
        assert_eq!(last_answer(&mut game, &[&load]).starts_with("\n    a"), has_rook, "{fen}");
        let answer = last_answer(&mut game, &moves.split(' ').collect::<Vec<_>>());
        assert!(answer.ends_with(ending), "{fen}, {moves}:\n{answer}");
    }
}

#[test]
fn only_the_listed_material_is_a_dead_position() {
    for (last_rank, dead) in [
        ("4K3", true),
        ("1N2K3", true),
        ("2B1K3", true),
        ("B1B1K1b1", true),
        ("2B1KB2", false),
        ("2B1Kb2", false),
        ("1N2K1N1", false),
        ("1N2K1n1", false),
        ("1NB1K3", false),
        ("R3K3", false),
    ] {
        let position: Position = format!("4k3/8/8/8/8/8/8/{last_rank} w - -").parse().unwrap();
        assert_eq!(position.state() == State::DeadPosition, dead, "{last_rank}");
    }
}

#[test]
fn castling_is_an_illegal_movement_only_when_an_attack_alone_forbids_it() {
    for (moves, answer) in [
        ("E2E4 E7E6 G1F3 A7A6 F1E2 A6A5 D2D4 F8B4", "Illegal Movement\n"),
        ("E2E4 E7E6 G1F3 F8C5 F1E2 A7A6 F3H4 A6A5 F2F4 A5A4", "Illegal Movement\n"),
        ("E2E4 E7E6 G1F3 A7A6 F1E2 A6A5 H1G1 A5A4 G1H1 A4A3", "INVALID MOVE\n"),
        ("E2E4 E7E6 F1E2 A7A6", "INVALID MOVE\n"),
    ] {
        let lines: Vec<_> = moves.split(' ').chain(["E1G1"]).collect();
        assert_eq!(last_answer(&mut ConsoleChess::default(), &lines), answer, "{moves}");
    }
}

fn leaves(position: &Position, depth: u32) -> usize {
    let moves = position.legal_moves();
    if depth == 1 {
        moves.len()
    } else {
        moves.iter().map(|&next| leaves(&position.after(next).unwrap(), depth - 1)).sum()
    }
}

#[test]
fn the_starting_position_has_its_known_move_counts() {
    assert_eq!([1, 2, 3, 4].map(|depth| leaves(&Position::default(), depth)), [20, 400, 8902, 197_281]);
}

#[test]
#[ignore = "needs public test data in $REFEREE_CHESS_DATA"]
fn public_data_gives_its_move_counts() {
    let table = std::fs::read_to_string(crate::support::chess_data().join("tricky.perft")).unwrap();
    let mut id = "";
    let mut position = None;
    let mut checked = 0;
    for (key, value) in table.lines().filter_map(|line| line.split_once(' ')) {
        match (key, value.split_once(' ')) {
            ("id", _) => id = value,
            ("epd", _) => position = value.parse::<Position>().ok(),
            ("perft", Some((depth, count)))
                if position.is_some() || id.starts_with("pos-") || id.starts_with("gotta") =>
            {
                assert_eq!(leaves(position.as_ref().expect(id), depth.parse().unwrap()).to_string(), count, "{id}");
                checked += 1;
            }
            _ => {}
        }
    }
    assert!(checked >= 20, "only {checked} counts were found");
}

/// The moves that `choices` pick from the start, up to the end of the game.
fn game_of(choices: &[Index]) -> (Game, Vec<(Position, Move)>) {
    let mut game = Game::default();
    let mut plies = Vec::new();
    for choice in choices {
        let position = game.position().clone();
        if position.state() != State::Unfinished {
            break;
        }
        let chosen = *choice.get(&position.legal_moves());
        assert!(game.play(chosen));
        plies.push((position, chosen));
    }
    (game, plies)
}

fn choices() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 1..250)
}

/// `text` with a few of its characters replaced.
fn damaged(text: &str, edits: &[(Index, String)]) -> String {
    let mut parts: Vec<String> = text.chars().map(String::from).collect();
    for (at, new) in edits.iter() {
        at.get_mut(&mut parts).clone_from(new);
    }
    parts.concat()
}

fn edits(pattern: &'static str) -> impl Strategy<Value = Vec<(Index, String)>> {
    prop::collection::vec((any::<Index>(), pattern), 1..4)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn undo_then_redo_restores_the_position(choices in choices()) {
        let (mut game, plies) = game_of(&choices);
        let whole = game.clone();
        for (before, _) in plies.iter().rev() {
            prop_assert!(game.undo());
            prop_assert_eq!(game.position(), before);
        }
        prop_assert!(!game.undo());
        while game.redo() {}
        prop_assert_eq!(game, whole);
    }

    #[test]
    fn save_then_load_restores_the_game(choices in choices(), undone in 0..5) {
        let (mut game, _) = game_of(&choices);
        for _ in 0..undone { game.undo(); }
        prop_assert_eq!(game.to_string().parse(), Ok(game));
    }

    #[test]
    fn san_and_fen_read_back_as_themselves(choices in choices()) {
        for (position, _) in game_of(&choices).1.iter().step_by(3) {
            let reread: Position = position.to_string().parse().unwrap();
            prop_assert_eq!(reread.to_string(), position.to_string());
            prop_assert_eq!(reread.legal_moves(), position.legal_moves());
            for legal in position.legal_moves() {
                prop_assert_eq!(position.parse_san(&position.san(legal).unwrap()), Ok(legal));
            }
        }
    }

    #[test]
    fn a_move_from_anywhere_in_a_game_is_played_only_where_it_is_legal(choices in choices()) {
        let busy: Position = "r3k2r/1P4P1/8/2pP4/8/8/1p4p1/R3K2R w KQkq c6 0 1".parse().unwrap();
        let mut positions: Vec<_> = busy.legal_moves().into_iter().filter_map(|first| busy.after(first)).collect();
        positions.extend(game_of(&choices).1.into_iter().map(|(position, _)| position).chain([busy]));
        let known: HashSet<_> = positions.iter().flat_map(Position::legal_moves).collect();
        for position in positions {
            let played: HashSet<_> = known.iter().copied().filter(|&tried| position.after(tried).is_some()).collect();
            prop_assert_eq!(played, position.legal_moves().into_iter().collect(), "{}", position);
        }
    }

    #[test]
    fn both_dialects_reach_the_same_position(choices in choices()) {
        let (game, plies) = game_of(&choices);
        let mut san = SanChess::default(); let mut squares = ConsoleChess::default(); let mut files = MemoryStore::default();
        for (position, chosen) in plies {
            san.enter(&position.san(chosen).unwrap(), &mut files);
            let written = chosen.to_string();
            squares.enter(&written[..4].to_uppercase(), &mut files);
            if written.len() > 4 {
                squares.enter(&written[4..], &mut files);
            }
        }
        prop_assert_eq!(san.position(), game.position());
        prop_assert_eq!(squares.position(), game.position());
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_fen_is_refused_and_changes_nothing_or_is_playable(
        choices in choices(),
        edits in edits("[kqrbnpKQRBNP0-9/ wa-hé-]{0,2}"),
    ) {
        let fen = damaged(&game_of(&choices).0.position().to_string(), &edits);
        let mut game = SanChess::default();
        let answer = last_answer(&mut game, &["e4", &format!("load {fen}")]);
        match fen.parse::<Position>() {
            Ok(position) => {
                prop_assert_eq!(game.position(), &position);
                leaves(&position, 2);
            }
            Err(_) => prop_assert!(answer.starts_with("Cannot load: ") && !game.position().white_to_move()),
        }
    }

    #[test]
    fn a_damaged_saved_game_is_refused_and_changes_nothing_or_loads(edits in edits("[a-h0-9 \nqé]{0,2}")) {
        let text = damaged(include_str!("../fixtures/saves/console-chess-v1.txt"), &edits);
        let mut game = ConsoleChess::default(); let mut files = MemoryStore::default();
        files.save("saved", &text).unwrap();
        let [.., answer] = ["A2A3", "l", "saved"].map(|line| game.enter(line, &mut files));
        let untouched = Position::default().after(Position::default().parse_san("a3").unwrap()).unwrap();
        prop_assert_eq!(answer.starts_with("Cannot load: saved, line "), text.parse::<Game>().is_err());
        prop_assert_eq!(*game.position() == untouched, text.parse::<Game>().is_err());
    }

    #[test]
    fn damaged_pgn_gives_games_or_errors_on_real_lines(edits in edits("[\\[\\]{}();$\"“”…%*.\n é0-9a-hZ-]{0,3}")) {
        let text = damaged(include_str!("../fixtures/assignments/san-chess/scripts/two-games.pgn"), &edits);
        let mut reader = pgn::Reader::default();
        let mut games: Vec<_> = text.lines().flat_map(|line| reader.read_line(line)).collect();
        games.extend(reader.finish());
        prop_assert!(!games.is_empty());
        for game in games {
            match game {
                Ok(game) => prop_assert!(game.transcript(true).ends_with('\n')),
                Err(error) => prop_assert!((1..=text.lines().count()).contains(&error.line())),
            }
        }
    }

    #[test]
    fn any_typed_line_gets_whole_lines_back(
        lines in prop::collection::vec("[12urslq]|[A-K][0-9]{1,2}( [HV])?|([A-H][1-8]){2}|[NBKbx]?[a-h]?[a-h][1-8]=?[Qk]?|(save|load)? ?.{0,9}", 0..30),
    ) {
        let consoles: [&mut dyn Console; 3] = [&mut SanChess::default(), &mut ConsoleChess::default(), &mut Battleships::new(1)];
        for console in consoles {
            for line in &lines {
                let answer = console.enter(line, &mut MemoryStore::default());
                prop_assert!(answer.is_empty() || answer.ends_with('\n'));
            }
        }
    }
}
