//! `referee replay` on PGN.

use std::fs;

use predicates::str::contains;

use crate::replay::as_people_save;
use crate::support::{TestDir, chess_data};

const CASTLED: &str = "r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 b kq - 5 4\tunfinished\n";
const MATED: &str = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3\tcheckmate\n";

#[test]
fn pgn_gives_the_same_position_however_it_was_written() {
    let dir = TestDir::new();
    let clean = "[White \"José\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *\n";
    let written = [
        "1.e4 1... e5 2.Nf3 2...Nc6 3.Bc4 Bc5 4.0-0",
        "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O",
        "[White \"A \"B\" [C]\"][Variant \"Standard\"] 1 e2-e4 e7-e5 2 ♘f3 ♞c6 +- 3 Bc4!? 3…Bc5$1 4 O–O ½-½ {after}",
        "[Event \"a \\\"b\\\"] c\"][Site \"C:\\\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *",
        "[Event\n\"x\"] [\nSite\n\"two\nlines\"\n]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *",
        "% escape\n1. e4{a\n[%clk 1] ; (\n}e5(1...c5 {)} (1...e6) 1-0)2. Nf3 ; {\nNc6 3. Bc4 Bc5 4. O-O",
    ];
    for bytes in as_people_save(clean).into_iter().chain(written.map(Vec::from)) {
        dir.write("game.PGN", bytes);
        dir.referee(&["replay", "--final", "game.PGN"]).assert().success().stdout(CASTLED).stderr("");
    }
    dir.referee(&["replay", "--final", "-a", "san-chess", "-"])
        .write_stdin(format!("\n{clean}"))
        .assert()
        .stdout(CASTLED);
}

#[test]
fn a_game_plays_as_if_typed() {
    let dir = TestDir::new();
    dir.write("game.pgn", "1. e4 d5 2. exd5 *");
    dir.write("game.san", "e4\nd5\nexd5\n");
    for options in [&["replay"][..], &["replay", "--no-echo"]] {
        let typed = dir.referee(options).arg("game.san").output().unwrap().stdout;
        dir.referee(options).arg("game.pgn").assert().success().stdout(typed);
    }
}

#[test]
fn a_bad_game_is_named_and_the_others_still_play() {
    let dir = TestDir::new();
    let good = "[Event \"good\"]\n1. f3 e5 2. g4 Qh4# 0-1\n\n";
    for (bad, error) in [
        ("[Event \"bad\"]\n1. e4 Ke7 2. d4 *", "games.pgn:5: game 2: `Ke7` is an illegal move"),
        ("[Variant \"Atomic\"]\n1. e4 *", "games.pgn:4: game 2: the variant Atomic"),
        ("[FEN \"8/8 w - -\"]\n*", "games.pgn:4: game 2: the FEN tag is wrong"),
        ("1. e4 {never closed", "games.pgn:4: game 2: this { is never closed"),
        ("1. e4 (1. d4 *", "games.pgn:4: game 2: this ( is never closed"),
        ("[Event \"never closed\n1. e4\ne5 *", "games.pgn:4: game 2: a tag is written"),
        ("[Event\n\"bad\"]\n1. e4 Ke7 *", "games.pgn:6: game 2: `Ke7` is an illegal move"),
        ("1. e4 quit", "games.pgn:4: game 2: `quit` is not a move"),
        ("1. e4 f6 2. Qh5 Z0 *", "games.pgn:4: game 2: `Z0` cannot pass"),
    ] {
        dir.write("games.pgn", format!("{good}{bad}\n\n{good}"));
        dir.referee(&["replay", "--final", "games.pgn"])
            .assert()
            .code(2)
            .stdout(MATED.repeat(2))
            .stderr(contains(error));
    }
}

#[test]
#[ignore = "needs public test data in $REFEREE_CHESS_DATA"]
fn public_data_gives_its_last_positions() {
    let dir = TestDir::new();
    let folder = chess_data().join("pgn");
    let table = fs::read_to_string(folder.join("final.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.splitn(3, '\t').collect()).collect();
    assert!(!rows.is_empty());
    for games in rows.chunk_by(|a, b| a[0] == b[0]) {
        let expected: String = games.iter().map(|row| format!("{}\n", row[2])).collect();
        dir.referee(&["replay", "--final"]).arg(folder.join(games[0][0])).assert().success().stdout(expected);
    }
    dir.referee(&["replay"])
        .arg(folder.join("antichess-programfox.pgn"))
        .assert()
        .code(2)
        .stderr(contains("Antichess"));
}
