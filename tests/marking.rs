//! What the staff give by hand reaches the gradebook, and only the student that it is for.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{TestDir, binary};

/// With `al` at 100 and `bo` at 70 in `grades`.
fn graded() -> TestDir {
    let dir = course::dir();
    dir.write("class/al/main.sh", RIGHT);
    dir.write("class/bo/main.sh", NO_UNDO);
    dir.grade(&["class"]).success();
    dir
}

/// Fills in a folder's own sheet, and runs `report` without naming it.
fn fill_in(dir: &TestDir, folder: &str, rows: &str) -> assert_cmd::assert::Assert {
    dir.write(&format!("{folder}/marks.csv"), format!("id,adjustment,comment\n{rows}"));
    dir.referee(&["report", "--out", folder, folder]).assert()
}

#[test]
fn a_stray_quote_shows_nobody_a_classmates_row() {
    let dir = graded();
    for rows in ["al,0,\"Tidy\nbo,-20,Copied\n", "al,0,\"Tidy\nbo,-20,Copied\"\n"] {
        fill_in(&dir, "grades", rows).code(2).stderr(contains("marks.csv:2: a quote"));
        assert!(!dir.read("grades/feedback/al.txt").contains("Copied") && !dir.path("grades/decisions.jsonl").exists());
    }
}

#[test]
fn the_sheets_in_the_folder_are_read_by_every_run() {
    let dir = graded();
    dir.write("grades/second.csv", "id,adjustment\nbo,1\n");
    dir.grade(&["--marks", "grades/second.csv", "class"]).success();
    fill_in(&dir, "grades", "al,-2,\n").success();
    dir.edit("grades/marks.csv", "-2", "-9");
    dir.edit("grades/second.csv", "1", "3");
    dir.grade(&["class"]).success();
    assert_eq!(marks(&dir, "grades"), ["al graded 91", "bo graded 73"]);

    fill_in(&dir, "grades", "al,,\n").success().stderr(contains("such as the adjustment of `al`"));
    fs::remove_dir_all(dir.path("class/bo")).unwrap();
    dir.grade(&["class"]).success();
    assert_eq!(marks(&dir, "grades"), ["al graded 91"]);
}

#[test]
fn a_folder_that_was_renamed_keeps_its_sheet() {
    for has_whole_paths in [false, true] {
        let dir = graded();
        fill_in(&dir, "grades", "al,-1,\nbo,-20,Copied\n").success();
        if has_whole_paths {
            // Entries that come from an early `hand-marks.json` have them so.
            let whole = format!("{:?}", dir.path("grades/marks.csv").canonicalize().unwrap());
            let stored = dir.read("grades/decisions.jsonl").replace("\"marks.csv\"", &whole);
            assert!(stored.contains(&whole));
            dir.write("grades/decisions.jsonl", stored);
        }
        fs::rename(dir.path("grades"), dir.path("week3")).unwrap();
        for _ in 0..2 {
            fill_in(&dir, "week3", "al,-5,\nbo,none,none\n").success();
            assert_eq!(marks(&dir, "week3"), ["al graded 95", "bo graded 70"]);
            assert!(!dir.read("week3/feedback/bo.txt").contains("Copied"));
        }
    }
}

#[test]
fn the_sheets_of_two_shards_stay_two_sheets() {
    let dir = graded();
    for (shard, change) in [("1", -1), ("2", -2)] {
        dir.write(&format!("{shard}/marks.csv"), format!("id,adjustment\nal,{change}\n"));
        dir.grade(&["--shard", &format!("{shard}/2"), "--out", shard, "class"]).success();
    }
    dir.referee(&["report", "1", "2"]).assert().code(2).stderr(contains("They disagree"));
}

#[test]
fn none_must_take_something_back() {
    let dir = graded();
    fill_in(&dir, "grades", "al,none,\n").code(2).stderr(contains("marks.csv:2: `none` takes nothing back"));
    dir.write("other.csv", "id,adjustment\nal,-5\n");
    dir.grade(&["--marks", "other.csv", "class"]).code(2).stderr(contains("other.csv, which did"));
}

#[test]
fn runs_on_one_folder_take_turns_and_each_sheet_counts() {
    let dir = graded();
    let lock = File::open(dir.path("grades/.lock")).unwrap();
    lock.lock().unwrap();
    let start = |id: &str, command: &[&str]| {
        dir.write(id, format!("id,adjustment\n{id},-5\n"));
        let mut run = dir.process(binary(), command);
        let mut run = run.args(["--marks", id]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(run.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.contains("waiting for another run"), "{said}");
        run
    };
    let runs = [start("al", &["grade", "-a", "quick", "class"]), start("bo", &["report", "grades"])];
    lock.unlock().unwrap();
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(marks(&dir, "grades"), ["al graded 95", "bo graded 65"]);
}

#[test]
fn a_partial_total_has_the_adjustment_and_tells_nothing_of_the_hidden_checks() {
    let dir = graded();
    dir.edit("quick/assignment.toml", "kind =", "hidden = [\"scenario/undo\"]\nkind =");
    dir.grade(&["class"]).success();
    // The second takes only one of the two whole marks to 0.
    for (change, shown) in [(-20, 50), (-80, 0)] {
        fill_in(&dir, "grades", &format!("al,{change},\nbo,{change},\n")).success();
        let page = dir.read("grades/feedback/al.txt");
        assert!(page.contains(&format!(" {shown} / 70")) && page.contains(&format!("(70 -> {shown})")), "{page}");
        assert_eq!(page[2..], dir.read("grades/feedback/bo.txt")[2..]);
    }
    assert_eq!(marks(&dir, "grades"), ["al graded 20", "bo graded 0"]);
}
