//! Times referee beside its baselines. docs/performance.md gives the method and the figures.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, iter, thread};

use pieces::Random;
use pieces::chess::Position;
use rayon::prelude::*;

const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
const CLASS_SIZE: usize = 40;
const CLASSES: [&str; 3] = ["ChessPiece", "Pawn", "Rook"];
const AUTHORS: [&str; 4] = [
    "assignments/kings-gambit/solution",
    "submissions/kings-gambit/avery",
    "submissions/kings-gambit/blake",
    "submissions/kings-gambit/casey",
];
/// Each is added to a fifth of the class, on top of what its author includes.
const HEADERS: [&str; 5] = ["string", "algorithm", "vector", "sstream", "cmath"];
/// Each is a file, text in it, and what breaks the build in its place.
const SLIPS: [(&str, &str, &str); 4] = [
    ("Rook.cpp", "return ", "return undeclared + "),
    ("Pawn.cpp", ";\n}", "\n}"),
    ("ChessPiece.cpp", "ChessPiece::getRow", "getRow"),
    ("Pawn.hpp", "};", "}"),
];
const MAIN: &str = "#include \"Pawn.hpp\"\n#include \"Rook.hpp\"\nint main() {\n    Pawn pawn; Rook rook;\n}\n";
const GAMES: usize = 10_000;
const ROUNDS: usize = 9;
const CLASS_ROUNDS: usize = 3;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

fn own_function(number: usize) -> String {
    format!(
        "/** Tells this version from the others. @return its number */\nint version{number}Number() {{ return {number}; }}\n"
    )
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn middle(figures: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = figures.collect();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

/// The median of each figure. A round takes all of them, so that a machine whose speed drifts treats them alike.
fn medians<const N: usize>(rounds: usize, round: impl FnMut(usize) -> [f64; N]) -> [f64; N] {
    let all: Vec<_> = (0..rounds).map(round).collect();
    std::array::from_fn(|index| middle(all.iter().map(|figures| figures[index])))
}

fn median(mut work: impl FnMut(usize)) -> f64 {
    middle((0..ROUNDS).map(|round| seconds(|| work(round))))
}

/// Exit 1 is a submission that lost points.
fn run(command: &mut Command) {
    let output = command.stdout(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn row(work: &str, own: f64, baseline: f64) {
    println!("| {work} | {own:.2} s | {baseline:.2} s | {:.1} times |", baseline / own);
}

struct Bench {
    folder: tempfile::TempDir,
    jobs: usize,
}

impl Bench {
    /// No two students share a file, and `broken` of every five do not build.
    fn class(&self, name: &str, size: usize, broken: usize) -> PathBuf {
        let class = self.folder.path().join(name);
        for student in 0..size {
            let folder = class.join(student.to_string());
            fs::create_dir_all(&folder).unwrap();
            for file in CLASSES.iter().flat_map(|stem| [format!("{stem}.hpp"), format!("{stem}.cpp")]) {
                let bytes = fs::read(fixture(AUTHORS[student % AUTHORS.len()]).join(&file)).unwrap();
                let mut text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
                let (slipped, right, wrong) = SLIPS[student / 5 % SLIPS.len()];
                if student % 5 < broken && file == slipped {
                    assert!(text.contains(right), "{file} should hold {right:?}");
                    text = text.replacen(right, wrong, 1);
                }
                if file == "ChessPiece.cpp" {
                    text = text.replacen(
                        "#include <",
                        &format!("#include <{}>\n#include <", HEADERS[student % HEADERS.len()]),
                        1,
                    );
                }
                // Code of its own too, so that no object file is shared either.
                let own = if file == "Rook.cpp" { own_function(student) } else { String::new() };
                fs::write(folder.join(&file), format!("{text}{own}// {name} {student}\n")).unwrap();
            }
        }
        class
    }

    fn course_build(&self, submission: &Path) {
        let (main, program) =
            (self.folder.path().join("main.cpp"), self.folder.path().join(submission.file_name().unwrap()));
        let mut command = Command::new(env::var("CXX").unwrap_or("g++".to_owned()));
        command.current_dir(submission).args([
            "-std=c++17",
            "-g",
            "-Wall",
            "-O2",
            "-I.",
            "ChessPiece.cpp",
            "Pawn.cpp",
            "Rook.cpp",
        ]);
        assert!(command.arg(main).arg("-o").arg(program).status().unwrap().success());
    }

    fn referee(&self, cache: &str) -> Command {
        let mut command = Command::new(REFEREE);
        command.env("REFEREE_CACHE", self.folder.path().join(format!("cache-{cache}")));
        command
    }

    /// The time, and the grader's own peak memory in MB, without its children's.
    fn grade(&self, class: &Path, cache: &str) -> (f64, f64) {
        let mut command = self.referee(cache);
        command.args(["grade", "-j", &self.jobs.to_string(), "--out"]).args([&class.with_extension("grades"), class]);
        let (started, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn().unwrap());
        let status = format!("/proc/{}/status", child.id());
        // Seldom, so that looking takes no time from the grader. The figure is a high-water mark.
        let watcher = thread::spawn(move || {
            let peak_kb = || -> Option<f64> {
                thread::sleep(Duration::from_millis(50));
                let text = fs::read_to_string(&status).ok()?;
                text.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
            };
            iter::from_fn(peak_kb).last().unwrap_or(0.0)
        });
        assert!(child.wait().unwrap().success());
        (started.elapsed().as_secs_f64(), watcher.join().unwrap() / 1024.0)
    }

    /// A student who has checked before edits each source in turn.
    fn edits(&self, work: &str, student: &Path) {
        let check = || run(self.referee("student").arg("check").arg(student));
        check();
        let edit_and_check = |round: usize| {
            let file = student.join(format!("{}.cpp", CLASSES[round % CLASSES.len()]));
            fs::write(&file, fs::read_to_string(&file).unwrap() + &own_function(1000 + round)).unwrap();
            check();
        };
        let [own, baseline] =
            medians(ROUNDS, |round| [seconds(|| edit_and_check(round)), seconds(|| self.course_build(student))]);
        row(work, own, baseline);
    }

    fn classes(&self, with_large: bool) {
        fs::write(self.folder.path().join("main.cpp"), MAIN).unwrap();
        let (class, broken) = (self.class("sound", CLASS_SIZE, 0), self.class("broken", CLASS_SIZE, 3));
        let build_all =
            || (0..CLASS_SIZE).into_par_iter().for_each(|student| self.course_build(&class.join(student.to_string())));
        let [baseline, time, memory, broken_time] = medians(CLASS_ROUNDS, |round| {
            let (baseline, (time, memory)) = (seconds(build_all), self.grade(&class, &format!("sound{round}")));
            [baseline, time, memory, self.grade(&broken, &format!("broken{round}")).0]
        });
        row("40 submissions that build, empty cache", time, baseline);
        row("The same class again, unchanged", middle((0..ROUNDS).map(|_| self.grade(&class, "sound0").0)), baseline);
        row("A class in which 60% do not build", broken_time, baseline);
        self.edits("One `check` after editing one `.cpp`", &class.join("0"));
        self.edits("The same, with two faults to explain", &class.join("3"));
        if with_large {
            let (large_time, large_memory) = self.grade(&self.class("large", 10 * CLASS_SIZE, 0), "large");
            let (slower, larger) = (large_time / time, large_memory / memory);
            println!(
                "| 400 submissions against 40 | {large_time:.1} s, {large_memory:.0} MB | {time:.1} s, {memory:.0} MB | {slower:.1} times as long, {larger:.1} times the memory |"
            );
        }
    }

    fn pgn(&self) {
        let (mut random, mut text) = (Random::new(1), String::new());
        for number in 0..GAMES {
            text += &format!("[Event \"Game {number}\"]\n[White \"A\"]\n[Black \"B\"]\n[Result \"*\"]\n\n");
            let mut position = Position::default();
            for ply in 0..80 {
                let Some(&chosen) = random.pick(&position.legal_moves()) else { break };
                text.extend((ply % 2 == 0).then(|| format!("{}. ", ply / 2 + 1)));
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

    fn console(&self) {
        for (game, language) in [("console-chess", "C"), ("battleships", "C++")] {
            let submission = fixture(&format!("submissions/{game}/avery"));
            let time = median(|round| {
                run(self.referee(&format!("{game}{round}")).args(["check", "-a", game]).arg(&submission))
            });
            println!("| `check` on {game} in {language}, empty cache | {time:.2} s | | |");
        }
    }
}

fn main() {
    let parts: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    let bench = Bench { folder: tempfile::tempdir().unwrap(), jobs: rayon::current_num_threads() };
    println!("| Work, with {} jobs | referee | Baseline | Speed |\n|---|---|---|---|", bench.jobs);
    if wants("classes") || wants("large") {
        bench.classes(wants("large"));
    }
    if wants("pgn") {
        bench.pgn();
    }
    if wants("console") {
        bench.console();
    }
}
