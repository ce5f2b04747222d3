use std::fs;

use predicates::str::{contains, ends_with};

use crate::support::{TestDir, fixture};

#[test]
fn a_pipe_gives_the_same_bytes_as_replay_without_echo() {
    let dir = TestDir::new();
    for game in ["san-chess", "console-chess", "battleships"] {
        let scripts = fs::read_dir(fixture(&format!("assignments/{game}/scripts"))).unwrap();
        for script in scripts.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() != "pgn") {
            let text = fs::read_to_string(&script).unwrap();
            let typed: String =
                text.lines().filter(|line| !line.starts_with('#')).map(|line| line.replace('\\', "") + "\n").collect();
            let replayed = dir.referee(&["replay", "--no-echo"]).arg(&script).output().unwrap().stdout;
            dir.referee(&["play", game]).write_stdin(typed).assert().success().stdout(replayed);
        }
    }
}

#[test]
fn no_line_is_skipped() {
    let answers = "white> INVALID MOVE\n".repeat(3) + "white> \n";
    TestDir::new()
        .referee(&["play", "console-chess"])
        .write_stdin("\n# note\n\\\n")
        .assert()
        .stdout(ends_with(answers));
}

#[test]
fn a_saved_game_of_version_1_loads_with_its_history() {
    let dir = TestDir::new();
    dir.copy("saves", ".");
    let typed = format!("l\nconsole-chess-v1.txt\nr\nr\n{}s\nagain.txt\n", "u\n".repeat(2));
    dir.referee(&["play", "console-chess"])
        .write_stdin(typed)
        .assert()
        .stdout(contains("8 | r |   | b | N |   | r | k |   | 8"));
    assert_eq!(dir.read("again.txt"), dir.read("console-chess-v1.txt"));
}

#[test]
fn play_uses_real_files_and_replay_does_not() {
    let dir = TestDir::new();
    dir.referee(&["replay", "-a", "san-chess", "-"]).write_stdin("save a.fen").assert().stdout(contains("Saved a.fen"));
    assert!(!dir.path("a.fen").exists());
    dir.referee(&["play", "san-chess"]).write_stdin("e4\nsave a.fen").assert().success();
    assert_eq!(dir.read("a.fen"), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1\n");
    dir.write("b.fen", format!("\u{feff}{}\r\n", dir.read("a.fen").trim()));
    dir.referee(&["play", "san-chess"]).write_stdin("load b.fen").assert().stdout(ends_with("black> \n"));
    let refused =
        dir.referee(&["play", "san-chess"]).write_stdin("save no/such/folder\nsave .\nload .").assert().success();
    refused
        .stdout(contains("Cannot save: no/such/folder"))
        .stdout(contains("Cannot load: .: it is not a regular file"));
}

#[test]
fn the_seed_decides_the_fleets() {
    let dir = TestDir::new();
    let play =
        |seed| dir.referee(&["play", "battleships", "--seed", seed]).write_stdin("1\n1\n").output().unwrap().stdout;
    assert_eq!(play("7"), play("7"));
    assert_ne!(play("7"), play("8"));
}
