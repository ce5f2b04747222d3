//! An instructor's week, from the LMS's export to the file that goes back.

use std::process::Stdio;
use std::time::Duration;

use predicates::str::contains;

use crate::needs;
use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{TestDir, binary, check};

const SOLUTION: &str = "def mean(scores: list[int]):\n    return sum(scores) / len(scores) if scores else 0\n\ndef top(scores: list[int]):\n    return max(scores)\n";
const STUDENTS: [&str; 5] = ["Ada Amber", "Bo Birch", "Cy Cedar", "Di Dune", "Ed Elm"];
const UPLOAD_HEADER: &str = "OrgDefinedId,Username,Lab 1 Points Grade <Numeric MaxPoints:11>,End-of-Line Indicator\n";
const HEADER: &str =
    "OrgDefinedId,Username,Last Name,First Name,Lab 1 Points Grade <Numeric MaxPoints:11>,End-of-Line Indicator\n";

fn hand_in(dir: &TestDir, number: usize, time: &str, source: &str) {
    let folder = format!("export/4{number}-9 - {} - {time}", STUDENTS[number]);
    dir.write(&format!("{folder}/marks.py"), format!("{source}# {number}\n"));
}

fn attention(dir: &TestDir) -> Vec<Vec<String>> {
    csv::Reader::from_path(dir.path("grades/attention.csv")).unwrap().into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn no_mark_or_comment_is_lost_between_the_export_and_the_upload() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/marks.py", SOLUTION);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.append("task/assignment.toml", "\n[[manual]]\nname = \"design\"\npoints = 10\n");
    let usual = SOLUTION.replace("else 0", "else None");
    for number in 0..3 {
        hand_in(&dir, number, "Mar 1, 2026 926 PM", &usual);
    }
    hand_in(&dir, 3, "Mar 2, 2026 1205 AM", SOLUTION);
    let row = |(number, name): (usize, &&str)| {
        format!("#00{number},#u{number},{},{},,#\n", &name[3..].trim(), &name[..3].trim())
    };
    dir.write("sheet.csv", HEADER.to_owned() + &STUDENTS.iter().enumerate().map(row).collect::<String>());
    dir.write("policy.toml", "timezone = \"America/New_York\"\ndue = \"2026-03-01\"\nlate_percent_per_day = 10\n");
    let grade = ["grade", "-a", "task", "--grade-column", "Lab 1", "export"];

    // Nobody goes into the upload while a row is pending.
    dir.referee(&grade).args(["--roster", "sheet.csv", "--policy", "policy.toml"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["004 missing", "40 pending", "41 pending", "42 pending", "43 pending"]);
    assert_eq!(dir.read("grades/brightspace.csv"), UPLOAD_HEADER);
    assert!(dir.read("grades/feedback/40.txt").contains("design       pending / 10"));

    // The class outvotes the solution.
    let question = &dir.json("grades/questions.json")[0];
    assert_eq!((&question["example"], &question["students"]), (&"mean([])\n".into(), &["40", "41", "42"].into()));
    assert!(dir.read("grades/index.html").contains("only right answer of mean"));
    dir.referee(&["answer", "-a", "task", "answer=free"]).assert().success();

    // One assistant fills in the sheet and saves it from a spreadsheet. The run that reads it is killed.
    let filled =
        dir.read("grades/marks.csv").replace(',', ";").replacen(";;;\n", ";7,5;-5;\"Tidy; <b>but</b> long\"\n", 1);
    let filled = format!("\u{feff}{}", filled.replacen(";;;\n", ";10;;\n", 1).replace('\n', "\r\n"));
    dir.write("grades/marks.csv", &filled);
    let mut run = dir.process(binary(), &grade);
    let mut run =
        run.args(["--marks", "grades/marks.csv"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !dir.path("grades/decisions.jsonl").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    let _ = run.kill();
    run.wait().unwrap();
    dir.referee(&grade).assert().success();
    assert_eq!(marks(&dir, "grades"), ["004 missing", "40 graded 102.5", "41 graded 110", "42 pending", "43 pending"]);
    assert_eq!(dir.read("grades/marks.csv"), filled);

    // Another assistant may not disagree.
    let report = |sheet: &str| {
        dir.write("second.csv", sheet);
        dir.referee(&["report", "--marks", "second.csv", "grades"]).assert()
    };
    report("id,design\n41,9\n42,8\n").code(2).stderr(contains("second.csv:2")).stderr(contains("marks.csv:3 gives 10"));
    report("id,design\n41,10\n42,8\n003,10\n").success();
    let page = dir.read("grades/feedback/40.html");
    assert!(page.contains("Tidy; &lt;b&gt;but") && page.contains("return max(scores)"), "{page}");

    // A resubmission keeps its mark by hand, which is flagged.
    hand_in(&dir, 0, "Mar 1, 2026 1130 PM", SOLUTION);
    dir.referee(&grade).args(["--marks", "grades/marks.csv"]).assert().success();
    assert!(attention(&dir).iter().any(|row| row[0] == "40" && row[1] == "manual/design"), "{:?}", attention(&dir));
    assert!(dir.read("grades/feedback/40.txt").contains("Comment: Tidy; <b>but</b> long"));
    let rows = "#000,#u0,10.25,#\n#001,#u1,11,#\n#002,#u2,10.8,#\n#003,#u3,9.9,#\n";
    assert_eq!(dir.read("grades/brightspace.csv"), format!("{UPLOAD_HEADER}{rows}"));
}

#[test]
fn marks_by_hand_merge_across_shards_and_go_back_to_blackboard() {
    let dir = course::dir();
    dir.append("quick/assignment.toml", "manual = [{ name = \"design\", points = 20 }]\n");
    for (name, program) in [("al", RIGHT), ("bo", NO_UNDO)] {
        dir.write(&format!("export/Lab_{name}_attempt_2026-03-01-21-26-05_main.sh"), program);
    }
    let sheet = "\u{feff}\"Last Name\"\t\"Username\"\t\"Lab [Total Pts: 12 Score] |27\"\r\n\"Lee\"\t\"al\"\t\"\"\r\n\"Oak\"\t\"bo\"\t\"\"\r\n";
    dir.write("sheet.xls", sheet.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for (shard, row) in [("1", "al,20"), ("2", "bo,5")] {
        let marks = format!("{shard}.csv");
        let part = format!("{shard}/2");
        dir.write(&marks, format!("id,design\n{row}\n"));
        dir.grade(&["export", "--shard", &part, "--out", shard, "--marks", &marks]).success();
    }
    dir.referee(&["report", "--roster", "sheet.xls", "--grade-column", "Lab", "1", "2"]).assert().success();
    assert_eq!(dir.read("grades/blackboard.csv"), "Username,Lab [Total Pts: 12 Score] |27\nal,12\nbo,7.5\n");
}

#[test]
fn zeros_copies_and_an_override_of_earlier_work_are_listed() {
    let dir = course::dir();
    for (id, program) in [("al", RIGHT), ("bo", NO_UNDO), ("cy", NO_UNDO), ("di", "")] {
        dir.write(&format!("class/{id}/main.sh"), program);
    }
    dir.write(
        "policy.toml",
        "[[override]]\nstudent = \"al\"\ncheck = \"scenario/undo\"\nscore = 0\nreason = \"It is copied.\"\n",
    );
    dir.grade(&["class", "--policy", "policy.toml"]).success();
    assert_eq!(
        check(&dir.json("grades/results/al.json"), "scenario/undo")["message"],
        "the staff set this to 0: It is copied."
    );
    let listed = || attention(&dir).into_iter().map(|row| row[..2].join(" ")).collect::<Vec<_>>();
    assert_eq!(listed(), ["di ", "bo ", "cy "]);
    dir.append("class/al/main.sh", "# Again.\n");
    dir.grade(&["class"]).success();
    assert_eq!(listed()[0], "al scenario/undo");
}
