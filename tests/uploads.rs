//! What students really hand in: other archives, other names, and clutter beside a good program.

use std::path::Path;

use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks, zip};
use crate::support::{SOLUTION, TestDir, losses, lost_ids};

fn tar(dir: &TestDir, arguments: &[&str]) {
    assert!(dir.process(Path::new("tar"), arguments).status().unwrap().success());
}

/// Relabels the one entry of a zip. A short Deflate stream is a valid Deflate64 stream too.
fn as_deflate64(mut zip: Vec<u8>) -> Vec<u8> {
    let directory = zip.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    for method in [8, directory + 10] {
        assert_eq!(zip[method], 8);
        zip[method] = 9;
    }
    zip
}

#[test]
fn tar_files_and_deflate64_are_read_and_other_archives_are_named() {
    let dir = course::dir();
    dir.write("work/main.sh", RIGHT);
    dir.write("class/deflate64.zip", as_deflate64(zip([("main.sh", RIGHT)])));
    dir.write("class/seven/work.7z", "7z");
    dir.write("class/rar.rar", "Rar!");
    dir.write("class/beside/main.sh", NO_UNDO);
    dir.write("class/beside/final.rar", "Rar!");
    dir.write("class/inner/notes.txt", "");
    tar(&dir, &["czf", "class/gz.tar.gz", "-C", "work", "."]);
    tar(&dir, &["czf", "class/inner/work.TGZ", "work"]);
    tar(&dir, &["cf", "class/plain.tar.gz", "work"]);
    let whole = std::fs::read(dir.path("class/gz.tar.gz")).unwrap();
    dir.write("class/cut.tar.gz", &whole[..whole.len() / 2]);
    tar(&dir, &["czf", "class.tar.gz", "class"]);
    for class in ["class", "class.tar.gz"] {
        dir.grade(&[class])
            .success()
            .stderr(contains("warning: seven earns nothing, because work.7z cannot be opened"))
            .stderr(contains("warning: rar earns nothing"))
            .stderr(contains("warning: cut earns nothing"))
            .stderr(contains("warning: beside: final.rar cannot be opened"));
        let scores = [
            ("beside", 70),
            ("cut", 0),
            ("deflate64", 100),
            ("gz", 100),
            ("inner", 100),
            ("plain", 100),
            ("rar", 0),
            ("seven", 0),
        ];
        assert_eq!(marks(&dir, "grades"), scores.map(|(id, score)| format!("{id} graded {score}")));
    }
    for (id, file) in [("seven", "work.7z"), ("rar", "rar.rar"), ("beside", "final.rar")] {
        assert!(dir.read(&format!("grades/feedback/{id}.txt")).contains(file), "{id}");
    }
}

#[test]
fn a_tar_file_that_expands_past_the_limit_is_refused() {
    let dir = course::dir();
    dir.write("work/main.sh", RIGHT);
    std::fs::File::create(dir.path("work/zeros")).unwrap().set_len(129 << 20).unwrap();
    tar(&dir, &["czf", "pat.tgz", "work"]);
    let record = dir.check(&["-a", "quick", "pat.tgz"]);
    assert!(losses(&record)[0]["message"].as_str().unwrap().contains("limit of 128 MB"));
}

#[test]
fn a_file_that_was_saved_as_text_is_misnamed_and_not_missing() {
    let dir = course::dir();
    dir.copy(SOLUTION, "pat");
    std::fs::rename(dir.path("pat/Rook.cpp"), dir.path("pat/Rook.cpp.txt")).unwrap();
    dir.write("pat/Pawn.cpp.txt", "an old draft");
    let record = dir.check(&["pat"]);
    assert_eq!(lost_ids(&record), ["build/files"]);
    assert!(losses(&record)[0]["message"].as_str().unwrap().contains("Rook.cpp.txt must be named Rook.cpp"));

    dir.write("sam/main.sh.txt", RIGHT);
    assert_eq!(dir.check(&["-a", "quick", "sam"])["score"], 100.0);
}

#[test]
fn clutter_beside_a_good_program_costs_nothing() {
    let dir = course::dir();
    dir.edit("quick/assignment.toml", ", run = \"sh main.sh\"", "");
    let board = "int answer(void)\n{\n    return 1;\n}\n";
    dir.write("pat/board.c", board);
    dir.write(
        "pat/main.c",
        "#include <stdio.h>\nint answer(void);\n\
         int main(void) { char line[99]; while (fgets(line, 99, stdin) && answer()) puts(\"done\"); }\n",
    );
    for copy in ["board - Copy.c", "board_old.c"] {
        dir.write(&format!("pat/{copy}"), board);
    }
    dir.write("pat/env/pyvenv.cfg", "home = /usr/bin\n");
    dir.write("pat/env/lib/site-packages/speedups.c", "#include <Python.h>\n");
    for number in 0..20 {
        dir.write(&format!("pat/screenshots/{number}.png"), vec![number; 900 << 10]);
    }
    let record = dir.check(&["-a", "quick", "pat"]);
    assert_eq!(record["score"], 100.0, "{record:#}");
    let repairs = record["repairs"].to_string();
    assert!(repairs.contains("left out board - Copy.c") && repairs.contains("left out screenshots/"), "{repairs}");
}
