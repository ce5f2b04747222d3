//! Replaying chess games, and checking the console games.

use std::process::Command;
use std::{env, fs};

use pieces::Random;
use pieces::chess::Position;

use super::{Bench, ROUNDS, fixture, median, medians, row, run, seconds};

const GAMES: usize = 10_000;

impl Bench {
    pub fn pgn(&self) {
        let mut random = Random::new(1);
        let mut text = String::new();
        for number in 0..GAMES {
            text += &format!("[Event \"Game {number}\"]\n[White \"A\"]\n[Black \"B\"]\n[Result \"*\"]\n\n");
            let mut position = Position::default();
            for ply in 0..80 {
                let Some(&chosen) = random.pick(&position.legal_moves()) else { break };
                if ply % 2 == 0 {
                    text += &format!("{}. ", ply / 2 + 1);
                }
                text += &(position.san(chosen).unwrap() + if ply % 12 == 11 { "\n" } else { " " });
                position = position.after(chosen).unwrap();
            }
            text += "*\n\n";
        }
        let file = self.folder.path().join("games.pgn");
        fs::write(&file, text).unwrap();
        let path = format!("{}:/usr/games", env::var("PATH").unwrap_or_default());
        let extract = || run(Command::new("pgn-extract").env("PATH", &path).args(["-s", "-r"]).arg(&file));
        let replay = || run(self.referee("none").args(["replay", "--final"]).arg(&file));
        let [own, baseline] = medians(ROUNDS, |_| [seconds(replay), seconds(extract)]);
        row("`replay --final` on 10,000 PGN games", own, baseline);
    }

    pub fn console(&self) {
        for (game, language) in [("console-chess", "C"), ("battleships", "C++")] {
            let submission = fixture(&format!("submissions/{game}/avery"));
            let time = median(|round| {
                run(self.referee(&format!("{game}{round}")).args(["check", "-a", game]).arg(&submission))
            });
            println!("| `check` on {game} in {language}, empty cache | {time:.2} s | | |");
        }
    }
}
