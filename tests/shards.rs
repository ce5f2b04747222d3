//! `--shard` and `report`.

use std::process::Command;

use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{TestDir, binary};

#[test]
fn shards_run_by_gnu_parallel_merge_into_what_a_single_run_writes() {
    crate::needs!("parallel");
    let dir = course::dir();
    for id in 0..7 {
        dir.write(&format!("class/s{id}/main.sh"), [RIGHT, NO_UNDO][id % 2]);
    }
    dir.write("roster.csv", "id,name\ns1,Pat\nabsent,Sam\n");
    dir.grade(&["--roster", "roster.csv", "--out", "single", "class"]).success();
    for out in ["shard-{}", "shared"] {
        let mut parallel = Command::new("parallel");
        parallel
            .current_dir(dir.path(""))
            .env("HOME", dir.path(""))
            .env("REFEREE_CACHE", dir.path(".cache"))
            .args(["--will-cite", "-q"])
            .arg(binary());
        parallel.args([
            "grade",
            "-a",
            "quick",
            "--roster",
            "roster.csv",
            "--shard",
            "{}/3",
            "--out",
            out,
            "class",
            ":::",
            "1",
            "2",
            "3",
        ]);
        assert!(parallel.output().expect("GNU parallel is installed").status.success());
    }
    dir.referee(&["report", "shard-1", "shard-3"]).assert().code(2).stderr(contains("shard 2/3 is missing"));
    assert!(!dir.path("grades").exists());
    dir.referee(&["report", "shard-3", "shard-1", "shard-2"]).assert().success();
    dir.referee(&["report", "--out", "shared", "shared"]).assert().success();
    let own = (0..7).flat_map(|id| {
        ["results/s_.json", "feedback/s_.txt", "feedback/s_.html"].map(|file| file.replace('_', &id.to_string()))
    });
    for file in own.chain(["gradebook.csv", "index.html", "junit.xml", "class.json"].map(str::to_owned)) {
        for merged in ["grades", "shared"] {
            assert_eq!(dir.read(&format!("{merged}/{file}")), dir.read(&format!("single/{file}")), "{file}");
        }
    }

    dir.grade(&["--out", "bare", "class"]).success();
    for options in [&["--roster", "roster.csv"][..], &[]] {
        dir.referee(&["report", "--out", "named", "bare"]).args(options).assert().success();
        assert_eq!(dir.read("named/gradebook.csv"), dir.read("single/gradebook.csv"));
    }

    dir.edit("quick/assignment.toml", "points = 60", "points = 50");
    dir.grade(&["--shard", "2/3", "--out", "shard-2", "class"]).success();
    dir.referee(&["report", "shard-1", "shard-2", "shard-3"]).assert().code(2).stderr(contains("another version"));
    dir.grade(&["--shard", "0/3", "class"]).code(2);
}

#[test]
fn sections_that_were_graded_apart_keep_their_teams_and_are_not_graded_again_as_one_of_them() {
    let dir = course::dir();
    dir.write("first/al/main.sh", NO_UNDO);
    course::export(&dir, &[("bo", RIGHT, "2026-03-03 05:05:09 Z", "")]);
    dir.edit("export/submission_metadata.yml", "  :created_at", "  - :sid: cy\n  :created_at");
    dir.grade(&["--out", "one", "first"]).success();
    dir.grade(&["--out", "two", "export"]).success();
    dir.referee(&["report", "one", "two"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["al graded 70", "bo graded 100", "cy graded 100"]);
    assert!(!dir.read("grades/attention.csv").contains("identical"));
    // The marking page would grade these submissions after an answer, and so drop the other section.
    assert!(dir.json("grades/class.json")["graded_with"].is_null());
}

#[test]
fn results_that_earlier_releases_stored_are_still_read() {
    let dir = TestDir::new();
    dir.copy("results/schema-1", "old");
    dir.referee(&["report", "old"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["casey graded 97.85"]);
    assert_eq!(dir.json("grades/results/casey.json"), dir.json("old/results/casey.json"));
    assert!(dir.read("grades/feedback/casey.html").contains("returned true, expected false"));

    dir.edit("old/results/casey.json", "\"schema\": 1", "\"schema\": 2");
    dir.referee(&["report", "old"]).assert().code(2).stderr(contains("upgrade referee"));
    dir.write("old/results/casey.json", "{\n\"schema\": ");
    dir.referee(&["report", "old"]).assert().code(2).stderr(contains("casey.json:2: "));
}
