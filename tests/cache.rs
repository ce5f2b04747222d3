use predicates::str::contains;

use crate::support::{Desk, SOLUTION};

#[test]
fn the_cache_stays_within_its_bound_and_can_be_emptied() {
    let desk = Desk::cold();
    desk.copy(SOLUTION, "pat");
    let bytes = || {
        std::fs::read_dir(desk.path(".cache/entries"))
            .unwrap()
            .map(|entry| entry.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    desk.referee(&["check", "pat"]).env("REFEREE_CACHE_MB", "1").assert().success();
    assert!((1..=1 << 20).contains(&bytes()));

    desk.write(".cache/notes.txt", "mine");
    desk.referee(&["cache", "clear"]).assert().success().stdout(contains(": 0 of 1024 MB used"));
    assert!(!desk.path(".cache/entries").exists() && desk.path(".cache/notes.txt").exists());
    desk.referee(&["cache", "show"]).env("REFEREE_CACHE_MB", "lots").assert().code(2).stderr(contains("`lots`"));
}
