//! Times referee beside its baselines. docs/performance.md gives the method and the figures.

mod classes;
mod derived;
mod faults;
mod games;
mod peers;
mod serve;
#[expect(dead_code, reason = "the benchmark reads no headers")]
#[path = "../../tests/support/server.rs"]
mod server;
mod similar;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, iter, thread};

const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
const ROUNDS: usize = 9;
const CLASS_ROUNDS: usize = 1;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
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
    fn referee(&self, cache: &str) -> Command {
        let mut command = Command::new(REFEREE);
        command.env("REFEREE_CACHE", self.folder.path().join(format!("cache-{cache}")));
        command
    }

    /// The time, and the grader's own peak memory in MB, without its children's.
    fn grade(&self, assignment: &str, class: &Path, cache: &str) -> (f64, f64) {
        let mut command = self.referee(cache);
        command
            .args(["grade", "-a", assignment, "-j", &self.jobs.to_string(), "--out"])
            .args([&class.with_extension("grades"), class]);
        let started = Instant::now();
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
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
}

fn main() {
    let parts: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    let bench = Bench { folder: tempfile::tempdir().unwrap(), jobs: rayon::current_num_threads() };
    println!("| Work, with {} jobs | referee | Baseline | Speed |\n|---|---|---|---|", bench.jobs);
    if wants("classes") || wants("large") {
        bench.classes(wants("large"));
    }
    let others = [
        ("list", Bench::list as fn(&Bench)),
        ("verify", Bench::verify),
        ("programs", Bench::programs),
        ("python", Bench::python),
        ("java", Bench::java),
        ("report", Bench::report),
        ("similar", Bench::similar),
        ("pgn", Bench::pgn),
        ("console", Bench::console),
    ];
    for (_, time) in others.into_iter().filter(|(part, _)| wants(part)) {
        time(&bench);
    }
}
